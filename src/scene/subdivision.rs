//! Loop subdivision. Points are joined by position, so a seam in the UVs or between materials opens no crack.
//! Open borders stay where they are, and UVs and colours are interpolated within each triangle.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use glam::Vec3;
use rustc_hash::FxHashMap;
use thousands::Separable;

use super::limits::MOST_TRIANGLES;
use super::primitive::position_key;
use super::{Model, Primitive};

/// At the peak of an import, with the BVH's builder.
const BYTES_A_TRIANGLE: u64 = 450;

type Point = [u32; 3];

impl Model {
    /// `levels` go by the objects' names. It refuses before it starts if the result needs more than `free_bytes`.
    pub fn subdivide(&mut self, levels: &BTreeMap<String, u32>, free_bytes: u64) -> Result<()> {
        // Objects that share a mesh and a level share the result.
        let mut users: BTreeMap<(usize, u32), Vec<usize>> = BTreeMap::new();
        for (index, object) in self.objects.iter().enumerate() {
            levels
                .get(&object.name)
                .into_iter()
                .for_each(|&level| users.entry((object.mesh, level)).or_default().push(index));
        }
        let size =
            |&(mesh, level): &(usize, u32)| self.mesh_triangles(mesh).saturating_mul(4_u64.saturating_pow(level));
        let Some((largest, objects)) = users.iter().max_by_key(|(key, _)| size(key)) else { return Ok(()) };
        let triangles = users.keys().map(size).fold(0, u64::saturating_add);
        let bytes = triangles.saturating_mul(BYTES_A_TRIANGLE);
        ensure!(
            bytes <= free_bytes && triangles <= MOST_TRIANGLES,
            "subdivision would make {} triangles and take {}. The limit is {} triangles, and {} is free. \
             Lower the level of {:?} from {}",
            triangles.separate_with_commas(),
            ByteSize(bytes),
            MOST_TRIANGLES.separate_with_commas(),
            ByteSize(free_bytes),
            self.objects[objects[0]].name,
            largest.1
        );

        for ((mesh, level), objects) in users {
            let mut finer = self.meshes[mesh].clone();
            finer.iter_mut().for_each(|primitive| _ = primitive.clean());
            (0..level).for_each(|_| refine(&mut finer));
            Primitive::smooth_together(&mut finer);
            objects.into_iter().for_each(|object| self.objects[object].mesh = self.meshes.len());
            self.meshes.push(finer);
        }
        Ok(())
    }
}

#[derive(Default)]
struct Edge {
    faces: u32,
    /// Of the corners that face it.
    opposite_sum: Vec3,
}

#[derive(Default)]
struct Ring {
    count: u32,
    sum: Vec3,
    /// On a border, or where more than two faces meet at an edge.
    is_pinned: bool,
}

fn edge_key(a: Vec3, b: Vec3) -> [Point; 2] {
    let (a, b) = (position_key(a), position_key(b));
    [a.min(b), a.max(b)]
}

fn refine(mesh: &mut [Primitive]) {
    let mut edges: FxHashMap<[Point; 2], Edge> = FxHashMap::default();
    for [a, b, c] in
        mesh.iter().flat_map(|primitive| primitive.triangles.iter().map(|&triangle| primitive.corners(triangle)))
    {
        for (from, to, opposite) in [(a, b, c), (b, c, a), (c, a, b)] {
            let edge = edges.entry(edge_key(from, to)).or_default();
            (edge.faces, edge.opposite_sum) = (edge.faces + 1, edge.opposite_sum + opposite);
        }
    }
    let mut rings: FxHashMap<Point, Ring> = FxHashMap::default();
    for (&[a, b], edge) in &edges {
        for (point, neighbour) in [(a, b), (b, a)] {
            let ring = rings.entry(point).or_default();
            ring.count += 1;
            ring.sum += Vec3::from_array(neighbour.map(f32::from_bits));
            ring.is_pinned |= edge.faces != 2;
        }
    }

    for primitive in mesh {
        let corners = primitive.positions.len();
        split_triangles(primitive, &edges);
        for position in &mut primitive.positions[..corners] {
            if let Some(ring) = rings.get(&position_key(*position)).filter(|ring| !ring.is_pinned) {
                // Warren's weights.
                let pull = if ring.count == 3 { 9.0 / 16.0 } else { 3.0 / 8.0 };
                *position = position.lerp(ring.sum / ring.count as f32, pull);
            }
        }
    }
}

/// Adds a vertex on each edge. The two sides of a seam each get their own, at the very same position.
fn split_triangles(primitive: &mut Primitive, edges: &FxHashMap<[Point; 2], Edge>) {
    let coarse = std::mem::take(&mut primitive.triangles);
    let mut middles: FxHashMap<[u32; 2], u32> = FxHashMap::default();
    let mut add_middle = |[a, b]: [u32; 2]| {
        let (from, to) = (primitive.positions[a as usize], primitive.positions[b as usize]);
        let (edge, middle) = (&edges[&edge_key(from, to)], primitive.add_vertex_between(a, b));
        if edge.faces == 2 {
            primitive.positions[middle as usize] = (from + to) * 0.375 + edge.opposite_sum * 0.125;
        }
        middle
    };
    let split = |[a, b, c]: [u32; 3]| {
        let [ab, bc, ca] = [(a, b), (b, c), (c, a)]
            .map(|(from, to)| *middles.entry([from.min(to), from.max(to)]).or_insert_with(|| add_middle([from, to])));
        [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
    };
    primitive.triangles = coarse.into_iter().flat_map(split).collect();
}
