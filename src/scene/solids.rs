//! Which of a mesh's primitives enclose a volume, and how many such solids can lie in one place.

use glam::{DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Primitive;
use super::model::{bounds_of, boxes_meet};
use super::primitive::position_key;
use crate::abi::MEDIA_CAPACITIES;

/// A surface whose holes are less than this share of its area still has an inside, as most scans do.
const LARGEST_HOLES: f64 = 0.1;
/// More boxes than this are not compared in pairs.
const MOST_COMPARED: usize = 2000;

#[derive(Clone, Copy)]
pub struct Solid {
    /// The first of the primitives that enclose it together.
    pub first: usize,
    /// It is 0 for an open surface, and negative for one that is inside out.
    pub volume: f32,
}

pub struct MeshSolids {
    /// The mesh as a whole has no border.
    pub is_closed: bool,
    /// For each primitive.
    pub solids: Vec<Solid>,
    /// The most of its own shells that a point can be in.
    pub depth: u32,
}

impl MeshSolids {
    /// A primitive that is closed by itself is a solid, and all the others together may be one more.
    /// A large mesh that light cannot get into is not worth taking apart into its shells. A preset can still make it glass.
    pub fn of(mesh: &[Primitive], lets_light_in: bool) -> Self {
        let borders: Vec<u64> = mesh.iter().map(Primitive::open_edges_hash).collect();
        let open: Vec<usize> = (0..mesh.len()).filter(|&index| borders[index] != 0).collect();
        let rest = open.first().map(|&first| Solid { first, volume: volume(open.iter().map(|&index| &mesh[index])) });
        let own = |first: usize| Solid { first, volume: volume([&mesh[first]].into_iter()) };
        let is_small = mesh.iter().map(|primitive| primitive.triangles.len()).sum::<usize>() < 20_000;
        Self {
            is_closed: borders.iter().copied().fold(0, u64::wrapping_add) == 0,
            solids: (0..mesh.len())
                .map(|index| rest.filter(|_| borders[index] != 0).unwrap_or_else(|| own(index)))
                .collect(),
            depth: if lets_light_in || is_small {
                overlap_depth(&shell_boxes(mesh))
            } else {
                MEDIA_CAPACITIES[0] as u32
            },
        }
    }
}

fn volume<'a>(primitives: impl Iterator<Item = &'a Primitive> + Clone) -> f32 {
    let apex = primitives.clone().flat_map(|one| one.triangles.first().map(|&first| one.corners(first)[0])).next();
    let measure = |primitive: &Primitive| {
        let of_triangle = |&triangle: &[u32; 3]| {
            let [a, b, c] = primitive.corners(triangle).map(|corner| (corner - apex.unwrap_or_default()).as_dvec3());
            let perpendicular = (b - a).cross(c - a) / 2.0;
            (perpendicular, perpendicular.length(), a.dot(perpendicular) / 3.0)
        };
        // The sums are taken in a fixed order, since equal solids must come out equal on every machine.
        let of_chunk = |chunk: &[[u32; 3]]| chunk.iter().map(of_triangle).fold(Default::default(), add);
        primitive.triangles.par_chunks(1 << 14).map(of_chunk).collect::<Vec<_>>()
    };
    // The vector areas of a closed surface cancel, so what is left of them is that of the holes.
    let (holes, area, volume) = primitives.flat_map(measure).fold(Default::default(), add);
    if holes.length() < LARGEST_HOLES * area && volume.abs() > 1e-7 * area.powf(1.5) { volume as f32 } else { 0.0 }
}

fn add(one: (DVec3, f64, f64), other: (DVec3, f64, f64)) -> (DVec3, f64, f64) {
    (one.0 + other.0, one.1 + other.1, one.2 + other.2)
}

/// The box of each connected piece of each primitive, with a depth of 1.
fn shell_boxes(mesh: &[Primitive]) -> Vec<([Vec3; 2], u32)> {
    let mut boxes = Vec::new();
    for primitive in mesh {
        let mut first_at = FxHashMap::default();
        let first = |(&position, index): (&Vec3, u32)| *first_at.entry(position_key(position)).or_insert(index);
        let mut parents: Vec<u32> = primitive.positions.iter().zip(0..).map(first).collect();
        let root = |parents: &mut [u32], mut vertex: u32| {
            while parents[vertex as usize] != vertex {
                parents[vertex as usize] = parents[parents[vertex as usize] as usize];
                vertex = parents[vertex as usize];
            }
            vertex
        };
        for triangle in &primitive.triangles {
            let [a, b, c] = triangle.map(|vertex| root(&mut parents, vertex));
            (parents[b as usize], parents[c as usize]) = (a, a);
        }
        let mut shells: FxHashMap<u32, [Vec3; 2]> = FxHashMap::default();
        for &triangle in &primitive.triangles {
            let corners = primitive.corners(triangle);
            let shell = shells.entry(root(&mut parents, triangle[0])).or_insert([corners[0]; 2]);
            *shell = bounds_of(corners.into_iter().chain(*shell));
        }
        boxes.extend(shells.into_values().map(|bounds| (bounds, 1)));
    }
    boxes
}

/// At least the most that the depths of these boxes add up to in any one place.
pub fn overlap_depth(boxes: &[([Vec3; 2], u32)]) -> u32 {
    if boxes.len() > MOST_COMPARED {
        return MEDIA_CAPACITIES[1] as u32;
    }
    // Boxes that overlap have the low corner of their overlap in common, whose x is that of one of them.
    let depth_at = |&(own, _): &([Vec3; 2], u32)| {
        let side = [own[0], own[1].with_x(own[0].x)];
        let met: Vec<_> = boxes.iter().filter(|(other, _)| boxes_meet(side, *other)).collect();
        let across = |axis: usize| {
            let holds = |level: f32, [low, high]: [Vec3; 2]| {
                boxes_meet([Vec3::splat(level); 2], [low[axis], high[axis]].map(Vec3::splat))
            };
            let at_level =
                |level: f32| met.iter().filter(|(other, _)| holds(level, *other)).map(|(_, depth)| depth).sum::<u32>();
            met.iter().map(|(other, _)| at_level(other[0][axis])).max().unwrap_or(0)
        };
        if met.len() > 4 * MEDIA_CAPACITIES[2] { MEDIA_CAPACITIES[2] as u32 } else { across(1).min(across(2)) }
    };
    boxes.iter().map(depth_at).max().unwrap_or(0)
}
