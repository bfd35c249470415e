//! Triangles with one material, and what makes them fit to be traced.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

type FxIndexSet<T> = indexmap::IndexSet<T, FxBuildHasher>;

/// Beyond this, the products in the triangle test overflow.
pub(super) const MAX_COORDINATE: f32 = 1e12;

/// Each attribute is empty, or has a value for each position.
#[derive(Clone, Default)]
pub struct Primitive {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: [Vec<Vec2>; 2],
    pub colors: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
    pub material: usize,
}

/// Equal for equal positions, so that vertices which a seam splits count as one.
pub(super) fn position_key(position: Vec3) -> [u32; 3] {
    (position + Vec3::ZERO).to_array().map(f32::to_bits)
}

/// For sums over edges and triangles that must cancel or match exactly.
fn edge_hash(from: Vec3, to: Vec3) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&[position_key(from), position_key(to)]))
}

/// The sum over a triangle's edges, whichever corner comes first.
fn triangle_hash([a, b, c]: [Vec3; 3]) -> u64 {
    edge_hash(a, b).wrapping_add(edge_hash(b, c)).wrapping_add(edge_hash(c, a))
}

impl Primitive {
    /// For a vertex colour that is stored as sRGB.
    pub(super) fn linear_color(encoded: Vec3) -> Vec4 {
        encoded.map(|level| fast_srgb8::srgb8_to_f32((level * 255.0).round() as u8)).extend(1.0)
    }

    /// Some programs write colours as floats from 0 to 255. This is the value that stands for white among these.
    pub(super) fn white_level(mut levels: impl Iterator<Item = f32>) -> f32 {
        if levels.any(|level| level >= 2.0) { 255.0 } else { 1.0 }
    }

    /// The triangles of a strip, all wound alike.
    pub(super) fn strip(indices: &[u32]) -> impl Iterator<Item = [u32; 3]> {
        indices.windows(3).enumerate().map(|(i, v)| if i % 2 == 0 { [v[0], v[1], v[2]] } else { [v[0], v[2], v[1]] })
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.positions[index as usize])
    }

    /// Returns the index of a new vertex that is half way between two others in every attribute.
    pub(super) fn add_vertex_between(&mut self, a: u32, b: u32) -> u32 {
        fn add<T: Copy>(values: &mut Vec<T>, [a, b]: [u32; 2], between: fn(T, T) -> T) {
            if !values.is_empty() {
                values.push(between(values[a as usize], values[b as usize]));
            }
        }
        add(&mut self.positions, [a, b], Vec3::midpoint);
        add(&mut self.normals, [a, b], Vec3::midpoint);
        add(&mut self.colors, [a, b], Vec4::midpoint);
        self.uvs.iter_mut().for_each(|uvs| add(uvs, [a, b], Vec2::midpoint));
        self.positions.len() as u32 - 1
    }

    pub(super) fn used_positions(&self) -> impl Iterator<Item = Vec3> {
        let mut is_used = vec![false; self.positions.len()];
        self.triangles.iter().flatten().for_each(|&index| is_used[index as usize] = true);
        self.positions
            .iter()
            .zip(is_used)
            .filter(|(position, is_used)| *is_used && position.is_finite())
            .map(|(&position, _)| position)
    }

    /// Some exporters give each of a mesh's materials all of its vertices.
    pub(super) fn without_unused_vertices(self) -> Self {
        fn pick<T: Copy>(values: &[T], used: &FxIndexSet<u32>) -> Vec<T> {
            used.iter().filter_map(|&index| values.get(index as usize).copied()).collect()
        }
        if self.positions.len() <= 3 * self.triangles.len() {
            return self;
        }
        let mut used = FxIndexSet::default();
        Self {
            triangles: self
                .triangles
                .iter()
                .map(|corners| corners.map(|index| used.insert_full(index).0 as u32))
                .collect(),
            positions: pick(&self.positions, &used),
            normals: pick(&self.normals, &used),
            uvs: self.uvs.each_ref().map(|uvs| pick(uvs, &used)),
            colors: pick(&self.colors, &used),
            material: self.material,
        }
    }

    /// Gives them normals that are averaged over the faces around each position.
    pub fn smooth_together(primitives: &mut [Self]) {
        let mut sums: FxHashMap<[u32; 3], Vec3> = FxHashMap::default();
        for primitive in primitives.iter() {
            for [a, b, c] in primitive.triangles.iter().map(|&triangle| primitive.corners(triangle)) {
                for corner in [a, b, c] {
                    *sums.entry(position_key(corner)).or_default() += (b - a).cross(c - a);
                }
            }
        }
        let normal =
            |&position: &Vec3| sums.get(&position_key(position)).map_or(Vec3::Y, |sum| sum.normalize_or(Vec3::Y));
        primitives
            .iter_mut()
            .for_each(|primitive| primitive.normals = primitive.positions.iter().map(normal).collect());
    }

    /// 0 if every edge is also walked the other way, as in a closed surface. It adds up over primitives.
    pub(super) fn open_edges_hash(&self) -> u64 {
        let both_ways = |[a, b, c]: [Vec3; 3]| triangle_hash([a, b, c]).wrapping_sub(triangle_hash([c, b, a]));
        self.triangles.par_iter().map(|&triangle| both_ways(self.corners(triangle))).reduce(|| 0, u64::wrapping_add)
    }

    /// Drops what no ray can hit and what stalls the BVH builder: collapsed, non-finite and repeated triangles.
    /// Rebuilds normals that have no direction. Returns how many triangles were not finite.
    pub(super) fn clean(&mut self) -> usize {
        let mut triangles = std::mem::take(&mut self.triangles);
        let before = triangles.len();
        triangles.retain(|&triangle| {
            self.corners(triangle).iter().all(|corner| corner.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all())
        });
        let not_finite = before - triangles.len();

        // Sorting finds the few repeats sooner than a set of all triangles would.
        let hash = |&triangle: &[u32; 3]| triangle_hash(self.corners(triangle));
        let mut hashes: Vec<u64> = triangles.par_iter().map(hash).collect();
        hashes.par_sort_unstable();
        let mut repeats: FxHashMap<u64, bool> =
            hashes.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| (pair[0], false)).collect();
        triangles.retain(|triangle| {
            let [a, b, c] = self.corners(*triangle);
            let was_seen = !repeats.is_empty()
                && repeats.get_mut(&hash(triangle)).is_some_and(|was_seen| std::mem::replace(was_seen, true));
            a != b && b != c && c != a && !was_seen
        });
        self.triangles = triangles;

        if self.normals.iter().any(|normal| normal.try_normalize().is_none()) {
            let given = std::mem::take(&mut self.normals);
            Self::smooth_together(std::slice::from_mut(self));
            self.normals.iter_mut().zip(given).for_each(|(rebuilt, given)| *rebuilt = given.normalize_or(*rebuilt));
        }
        not_finite
    }
}
