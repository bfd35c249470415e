//! Builds compressed 8-wide trees with obvhs.

use glam::Vec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::ploc::PlocBuilder;
use obvhs::{BvhBuildParams, splits};

use super::model::{bounds_of, boxes_meet};
use crate::abi::{BvhNode, PRIMITIVE_INSTANCE, Triangle};

/// Past this many primitives, waiting for a better tree costs more than it saves.
const MOST_FOR_A_CAREFUL_BUILD: usize = 800_000;
/// A larger tree is built in pieces of at most this size, which fit in a core's cache and share no work.
const PIECE: usize = 1 << 16;

#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<BvhNode>,
    pub primitives: Vec<Triangle>,
    pub depth: u32,
}

impl Tree {
    /// An instance is given as a triangle whose corners span its box. Those come after the real ones.
    pub fn build(mut primitives: Vec<Triangle>) -> Self {
        let nodes = match primitives.len() {
            0 => vec![BvhNode::default()],
            1..=MOST_FOR_A_CAREFUL_BUILD => {
                let (boxes, indices) = split_boxes(&primitives);
                let (nodes, order) = build_nodes(&boxes, indices, BvhBuildParams::medium_build(), 3);
                primitives = order.iter().map(|&index| primitives[index as usize]).collect();
                nodes
            }
            _ => join(&build_pieces(&mut primitives, 0)),
        };
        Self { depth: depth(&nodes), nodes, primitives }
    }

    /// For a few triangles. It has no more nodes or primitives than there are of them.
    pub fn without_splits(mut primitives: Vec<Triangle>) -> Self {
        let nodes = if primitives.is_empty() { Vec::new() } else { build_pieces(&mut primitives, 0).remove(0).nodes };
        Self { depth: depth(&nodes), nodes, primitives }
    }

    /// Moves the tree to the end of shared buffers, and returns its root.
    pub fn append_to(self, nodes: &mut Vec<BvhNode>, primitives: &mut Vec<Triangle>) -> u32 {
        let (root, first) = (nodes.len() as u32, primitives.len() as u32);
        nodes.extend(self.nodes.iter().map(|node| node.moved(root, first)));
        if primitives.is_empty() {
            *primitives = self.primitives
        } else {
            primitives.extend(self.primitives)
        }
        root
    }
}

impl BvhNode {
    pub fn moved(&self, by_nodes: u32, by_primitives: u32) -> Self {
        Self {
            first_child: self.first_child + by_nodes,
            first_primitive: self.first_primitive + by_primitives,
            ..*self
        }
    }

    pub(super) fn slots(&self) -> [u8; 8] {
        bytemuck::cast([self.slots_low, self.slots_high])
    }

    pub(super) fn is_inner(&self, child: usize) -> bool {
        self.exponents_and_inner_mask >> (24 + child) & 1 != 0
    }

    /// It is wider than any rounding.
    pub(super) fn child_box(&self, child: usize) -> [Vec3; 2] {
        let exponents = self.exponents_and_inner_mask.to_le_bytes();
        let cell = Vec3::from_array([0, 1, 2].map(|axis| f32::from_bits(u32::from(exponents[axis]) << 23)));
        let planes: [[u8; 16]; 3] = bytemuck::cast([self.planes_x, self.planes_y, self.planes_z]);
        let plane = |at: usize| self.corner + cell * Vec3::from_array(planes.map(|axis| f32::from(axis[at])));
        let margin = cell / 128.0 + self.corner.abs() * 4e-7;
        [plane(child) - margin, plane(8 + child) + margin]
    }
}

/// Visits the primitives of each leaf below `root` that meets a box.
pub(super) fn for_each_in_box(nodes: &[BvhNode], root: u32, bounds: [Vec3; 2], visit: &mut impl FnMut(u32)) {
    let node = &nodes[root as usize];
    let mut next_child = node.first_child;
    for (child, slot) in node.slots().map(u32::from).into_iter().enumerate().filter(|(_, slot)| *slot != 0) {
        let is_met = boxes_meet(bounds, node.child_box(child));
        if node.is_inner(child) {
            next_child += 1;
            if is_met {
                for_each_in_box(nodes, next_child - 1, bounds, visit);
            }
        } else if is_met {
            (0..(slot >> 5).count_ones()).for_each(|index| visit(node.first_primitive + (slot & 31) + index));
        }
    }
}

/// Also returns the `indices` in the order of the leaves.
fn build_nodes(boxes: &[Aabb], indices: Vec<u32>, params: BvhBuildParams, leaf_size: u32) -> (Vec<BvhNode>, Vec<u32>) {
    let mut binary = PlocBuilder::with_capacity(boxes.len()).build(
        params.ploc_search_distance,
        boxes,
        indices,
        params.sort_precision,
        params.search_depth_threshold,
    );
    binary.uses_spatial_splits = true;
    ReinsertionOptimizer::default().run(&mut binary, params.reinsertion_batch_ratio, None);
    let wide = bvh2_to_cwbvh(&binary, leaf_size, true, false);
    (bytemuck::pod_collect_to_vec(&wide.nodes), wide.primitive_indices)
}

struct Piece {
    bounds: Aabb,
    nodes: Vec<BvhNode>,
}

/// Halves the primitives across their longest side until they are few enough, and sorts them in place.
fn build_pieces(primitives: &mut [Triangle], first: u32) -> Vec<Piece> {
    if primitives.len() <= PIECE {
        let boxes: Vec<Aabb> = primitives.iter().map(bounding_box).collect();
        let (nodes, order) =
            build_nodes(&boxes, (0..boxes.len() as u32).collect(), BvhBuildParams::very_fast_build(), 3);
        let sorted: Vec<Triangle> = order.iter().map(|&index| primitives[index as usize]).collect();
        primitives.copy_from_slice(&sorted);
        let bounds = boxes.iter().fold(Aabb::INVALID, |all, one| all.union(one));
        return vec![Piece { bounds, nodes: nodes.iter().map(|node| node.moved(0, first)).collect() }];
    }
    let [low, high] = bounds_of(primitives.iter().step_by(61).map(|primitive| primitive.a));
    let (axis, middle) = ((high - low).max_position(), primitives.len() / 2);
    primitives.select_nth_unstable_by(middle, |one, other| one.a[axis].total_cmp(&other.a[axis]));
    let (left, right) = primitives.split_at_mut(middle);
    let (mut pieces, others) = rayon::join(|| build_pieces(left, first), || build_pieces(right, first + middle as u32));
    pieces.extend(others);
    pieces
}

/// Builds a tree over the pieces, and puts each one's root in the place of its leaf.
fn join(pieces: &[Piece]) -> Vec<BvhNode> {
    let boxes: Vec<Aabb> = pieces.iter().map(|piece| piece.bounds).collect();
    let (top, order) = build_nodes(&boxes, (0..boxes.len() as u32).collect(), BvhBuildParams::medium_build(), 1);
    let mut nodes = vec![BvhNode::default()];
    let mut pending = vec![(0, top[0])];
    while let Some((place, node)) = pending.pop() {
        let (first_child, mut slots, mut inner) = (nodes.len(), node.slots(), top[node.first_child as usize..].iter());
        let children: Vec<usize> = (0..8).filter(|&child| slots[child] != 0).collect();
        nodes.resize(first_child + children.len(), BvhNode::default());
        for (place, &child) in (first_child..).zip(&children) {
            if node.is_inner(child) {
                pending.extend(inner.next().map(|&inner| (place, inner)));
            } else {
                let piece = &pieces[order[(node.first_primitive + u32::from(slots[child] & 31)) as usize] as usize];
                let offset = nodes.len() as u32 - 1;
                nodes[place] = piece.nodes[0].moved(offset, 0);
                nodes.extend(piece.nodes[1..].iter().map(|node| node.moved(offset, 0)));
                slots[child] = 0b10_0000 | (24 + child as u8);
            }
        }
        let [slots_low, slots_high] = bytemuck::cast(slots);
        let exponents_and_inner_mask =
            children.iter().fold(node.exponents_and_inner_mask, |mask, child| mask | 1 << (24 + child));
        nodes[place] = BvhNode {
            first_child: first_child as u32,
            first_primitive: 0,
            slots_low,
            slots_high,
            exponents_and_inner_mask,
            ..node
        };
    }
    nodes
}

fn bounding_box(primitive: &Triangle) -> Aabb {
    let [low, high] = bounds_of(primitive.corners().into_iter());
    Aabb::new(low.into(), high.into())
}

/// Long slanted triangles get several tight boxes instead of one loose one.
fn split_boxes(primitives: &[Triangle]) -> (Vec<Aabb>, Vec<u32>) {
    let (triangles, instances) =
        primitives.split_at(primitives.partition_point(|primitive| primitive.kind != PRIMITIVE_INSTANCE));
    let mut boxes: Vec<Aabb> = triangles.iter().map(bounding_box).collect();
    let mut indices: Vec<u32> = (0..triangles.len() as u32).collect();
    let corners = |triangle: &Triangle| {
        let [v0, v1, v2] = triangle.corners().map(Vec3::into);
        obvhs::triangle::Triangle { v0, v1, v2 }
    };
    let corners: Vec<_> = triangles.iter().map(corners).collect();
    let areas = boxes.iter().map(Aabb::half_area);
    let (mean, largest) = (areas.clone().sum::<f32>() / triangles.len() as f32, areas.fold(0.0, f32::max));
    splits::split_aabbs_preset(&mut boxes, &mut indices, &corners, mean, largest);
    boxes.extend(instances.iter().map(bounding_box));
    indices.extend(triangles.len() as u32..primitives.len() as u32);
    (boxes, indices)
}

/// Children come after their parents, so one pass finds every node's level.
fn depth(nodes: &[BvhNode]) -> u32 {
    let mut levels = vec![1; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        let (first, count) = (node.first_child as usize, (node.exponents_and_inner_mask >> 24).count_ones() as usize);
        let below = levels[index] + 1;
        levels[first..first + count].fill(below);
    }
    levels.into_iter().max().unwrap_or(1)
}
