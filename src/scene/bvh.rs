//! Builds compressed 8-wide trees with obvhs.

use glam::Vec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::ploc::PlocBuilder;
use obvhs::{BvhBuildParams, splits};

use super::model::bounds_of;
use crate::abi::{BvhNode, Triangle};

/// Past this many primitives, waiting for a better tree costs more than it saves.
const MOST_FOR_A_CAREFUL_BUILD: usize = 1_500_000;

pub struct Tree {
    pub nodes: Vec<BvhNode>,
    pub primitives: Vec<Triangle>,
    pub depth: u32,
}

impl Tree {
    /// An instance is given as a triangle whose corners span its box. Those come after the `triangles` real ones.
    pub fn build(primitives: &[Triangle], triangles: usize) -> Self {
        if primitives.is_empty() {
            return Self { nodes: vec![BvhNode::default()], primitives: Vec::new(), depth: 1 };
        }
        let params = if primitives.len() > MOST_FOR_A_CAREFUL_BUILD {
            BvhBuildParams::very_fast_build()
        } else {
            BvhBuildParams::medium_build()
        };
        let (mut boxes, mut indices) = split_boxes(&primitives[..triangles]);
        boxes.extend(primitives[triangles..].iter().map(bounding_box));
        indices.extend(triangles as u32..primitives.len() as u32);

        let mut binary = PlocBuilder::with_capacity(boxes.len()).build(
            params.ploc_search_distance,
            &boxes,
            indices,
            params.sort_precision,
            params.search_depth_threshold,
        );
        binary.uses_spatial_splits = true;
        ReinsertionOptimizer::default().run(&mut binary, params.reinsertion_batch_ratio, None);
        let wide = bvh2_to_cwbvh(&binary, 3, true, false);

        let nodes: Vec<BvhNode> = bytemuck::pod_collect_to_vec(&wide.nodes);
        let primitives = wide.primitive_indices.iter().map(|&index| primitives[index as usize]).collect();
        Self { depth: depth(&nodes), nodes, primitives }
    }

    /// Moves the tree to the end of shared buffers, and returns its root.
    pub fn append_to(self, nodes: &mut Vec<BvhNode>, primitives: &mut Vec<Triangle>) -> u32 {
        let (root, first) = (nodes.len() as u32, primitives.len() as u32);
        nodes.extend(self.nodes.iter().map(|node| BvhNode {
            first_child: node.first_child + root,
            first_primitive: node.first_primitive + first,
            ..*node
        }));
        primitives.extend(self.primitives);
        root
    }
}

fn bounding_box(primitive: &Triangle) -> Aabb {
    let [low, high] = bounds_of(primitive.corners().into_iter());
    Aabb::new(low.into(), high.into())
}

/// Long slanted triangles get several tight boxes instead of one loose one.
fn split_boxes(triangles: &[Triangle]) -> (Vec<Aabb>, Vec<u32>) {
    let mut boxes: Vec<Aabb> = triangles.iter().map(bounding_box).collect();
    let mut indices: Vec<u32> = (0..triangles.len() as u32).collect();
    if triangles.len() <= MOST_FOR_A_CAREFUL_BUILD {
        let corners = |triangle: &Triangle| {
            let [v0, v1, v2] = triangle.corners().map(Vec3::into);
            obvhs::triangle::Triangle { v0, v1, v2 }
        };
        let corners: Vec<_> = triangles.iter().map(corners).collect();
        let areas = boxes.iter().map(Aabb::half_area);
        let (mean, largest) = (areas.clone().sum::<f32>() / triangles.len() as f32, areas.fold(0.0, f32::max));
        splits::split_aabbs_preset(&mut boxes, &mut indices, &corners, mean, largest);
    }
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
