//! Unpacks the compressed tree for a CPU, which has the memory for floats and lacks the time to decode bytes.

use glam::Vec3A;

use crate::abi::{BvhNode, PlainNode, Triangle};

type Bounds = [Vec3A; 2];

const EMPTY: Bounds = [Vec3A::splat(1e30), Vec3A::splat(-1e30)];

fn union([low, high]: Bounds, other: Bounds) -> Bounds {
    [low.min(other[0]), high.max(other[1])]
}

/// Each box shrinks to what is in it, so a ray that leaves a wall no longer starts inside that wall's box.
/// The result lies `behind` that many nodes and triangles.
pub fn plain_nodes(nodes: &[BvhNode], triangles: &[Triangle], behind: [u32; 2]) -> Vec<PlainNode> {
    let mut plain: Vec<PlainNode> = bytemuck::zeroed_vec(nodes.len());
    let mut bounds = vec![EMPTY; nodes.len()];
    // Children come after their parents.
    for (index, node) in nodes.iter().enumerate().rev() {
        let slots = node.slots().map(u32::from);
        let (mut planes, mut next_child) = ([0.0; 48], node.first_child as usize);
        for (child, slot) in slots.into_iter().enumerate() {
            let contents = if node.is_inner(child) {
                next_child += 1;
                bounds[next_child - 1]
            } else {
                let held =
                    &triangles[(node.first_primitive + (slot & 31)) as usize..][..(slot >> 5).count_ones() as usize];
                held.iter().flat_map(Triangle::corners).fold(EMPTY, |all, corner| union(all, [corner.into(); 2]))
            };
            // A triangle that was split reaches beyond its box.
            let stored = node.child_box(child).map(Vec3A::from);
            let [low, high] = if slot == 0 { EMPTY } else { [contents[0].max(stored[0]), contents[1].min(stored[1])] };
            bounds[index] = union(bounds[index], [low, high]);
            for axis in 0..3 {
                (planes[16 * axis + child], planes[16 * axis + 8 + child]) = (low[axis], high[axis]);
            }
        }
        let BvhNode { exponents_and_inner_mask, first_child, first_primitive, .. } = node.moved(behind[0], behind[1]);
        plain[index] =
            PlainNode { planes, slots, exponents_and_inner_mask, first_child, first_primitive, padding: [0; 5] };
    }
    plain
}
