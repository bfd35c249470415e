//! Builds the four-wide tree that `kernels/light/tree.h` walks.

use glam::Vec3;

use super::model::bounds_of;
use crate::abi::{Emitter, LIGHT_LEAF, LightCluster, LightNode, NONE};

const BINS: usize = 16;

pub struct Source {
    pub emitter: u32,
    pub corners: [Vec3; 3],
    pub normal: Vec3,
    pub power: f32,
    pub double_sided: bool,
    /// No ray can hit it, so light that the tree gives no chance is lost.
    pub is_a_lamp: bool,
}

impl Source {
    fn center(&self) -> Vec3 {
        self.corners.iter().sum::<Vec3>() / 3.0
    }
}

/// Also tells each emitter its slot.
pub fn build(sources: &mut [Source], emitters: &mut [Emitter]) -> Vec<LightNode> {
    let mut nodes: Vec<LightNode> = Vec::new();
    let mut pending = vec![(sources, NONE)];
    while let Some((sources, parent_slot)) = pending.pop().filter(|(sources, _)| !sources.is_empty()) {
        let index = nodes.len() as u32;
        if parent_slot != NONE {
            nodes[parent_slot as usize / 4].children[parent_slot as usize % 4] = index;
        }
        let mut node = LightNode { parent_slot, ..LightNode::default() };
        for (child, group) in split_in_four(sources).into_iter().enumerate() {
            let (slot, double_sided) = (index * 4 + child as u32, group.iter().any(|source| source.double_sided));
            node.count += 1;
            node.double_sided |= u32::from(double_sided) << child;
            node.clusters[child] = cluster(group, double_sided);
            if let [only] = &*group {
                node.children[child] = only.emitter | LIGHT_LEAF;
                emitters[only.emitter as usize].slot = slot;
            } else {
                pending.push((group, slot));
            }
        }
        nodes.push(node);
    }
    nodes
}

fn cluster(sources: &[Source], double_sided: bool) -> LightCluster {
    let power: f64 = sources.iter().map(|source| f64::from(source.power)).sum();
    let mean = |value: &dyn Fn(&Source) -> Vec3| {
        let sum: glam::DVec3 = sources.iter().map(|source| value(source).as_dvec3() * f64::from(source.power)).sum();
        (sum / power.max(f64::MIN_POSITIVE)).as_vec3()
    };
    // Where both sides shine, opposite normals agree.
    let side = |source: &Source| if double_sided { source.normal.dot(sources[0].normal).signum() } else { 1.0 };
    let center = mean(&Source::center);
    let radius = sources
        .iter()
        .flat_map(|source| source.corners)
        .map(|corner| corner.distance_squared(center))
        .fold(0.0, f32::max)
        .sqrt();
    let mut mean_normal = mean(&|source| source.normal * side(source));
    // The kernel takes a cluster with a unit normal to be flat, and dark behind its centre. But a member that lies further
    // back lights that place. A shorter normal leaves some light for all directions.
    if sources.len() > 1 {
        let depth = sources.iter().map(|source| (center - source.center()).dot(mean_normal)).fold(0.0, f32::max);
        let longest = if sources.iter().any(|source| source.is_a_lamp) { 0.99 } else { 1.0 };
        mean_normal = mean_normal.clamp_length_max(longest - 0.7 * (depth / radius.max(f32::MIN_POSITIVE)).min(1.0));
    }
    LightCluster { center, radius, mean_normal, power: power as f32 }
}

fn split_in_four(sources: &mut [Source]) -> Vec<&mut [Source]> {
    let mut groups = vec![sources];
    while groups.len() < 4 {
        let Some(largest) =
            (0..groups.len()).filter(|&index| groups[index].len() > 1).max_by_key(|&index| groups[index].len())
        else {
            break;
        };
        let (left, right) = split_in_two(groups.remove(largest));
        groups.splice(largest..largest, [left, right]);
    }
    groups
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: [Vec3; 2],
    power: f32,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { bounds: [Vec3::INFINITY, Vec3::NEG_INFINITY], power: 0.0, count: 0 };

    fn merge(self, other: &Self) -> Self {
        Self {
            bounds: [self.bounds[0].min(other.bounds[0]), self.bounds[1].max(other.bounds[1])],
            power: self.power + other.power,
            count: self.count + other.count,
        }
    }

    /// A bright, wide cluster is the one whose estimate is most often wrong.
    fn cost(&self) -> f32 {
        self.power * self.bounds[0].distance_squared(self.bounds[1])
    }
}

fn split_in_two(sources: &mut [Source]) -> (&mut [Source], &mut [Source]) {
    let [low, high] = bounds_of(sources.iter().map(Source::center));
    let bin_of = |source: &Source, axis: usize| {
        (((source.center() - low) / (high - low))[axis] * BINS as f32).clamp(0.0, BINS as f32 - 1.0) as usize
    };

    let mut bins = [[Bin::EMPTY; BINS]; 3];
    for source in sources.iter() {
        let own = Bin { bounds: bounds_of(source.corners.into_iter()), power: source.power, count: 1 };
        for (axis, bins) in bins.iter_mut().enumerate() {
            bins[bin_of(source, axis)] = bins[bin_of(source, axis)].merge(&own);
        }
    }
    let cuts =
        (0..3).flat_map(|axis| (1..BINS).map(move |cut| (axis, cut))).filter(|&(axis, cut)| bins[axis][cut].count > 0);
    let priced = cuts.filter_map(|(axis, cut)| {
        let [left, right] =
            [&bins[axis][..cut], &bins[axis][cut..]].map(|side| side.iter().fold(Bin::EMPTY, Bin::merge));
        (left.count > 0).then(|| (left.cost() + right.cost(), axis, left.count))
    });
    let (_, axis, middle) = priced.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, 0, sources.len() / 2));
    sources.select_nth_unstable_by(middle, |a, b| a.center()[axis].total_cmp(&b.center()[axis]));
    sources.split_at_mut(middle)
}
