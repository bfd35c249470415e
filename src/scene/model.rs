//! A scene as importers and generators describe it.

use glam::{Affine3A, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Animated, Track, UsedFile};
use crate::abi::{Lamp, Material, Texture};
use crate::settings::Camera;

/// Triangles with one material. Each attribute is empty, or has a value for each position.
#[derive(Clone, Default)]
pub struct Primitive {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: [Vec<Vec2>; 2],
    pub colors: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
    pub material: usize,
}

#[derive(Clone)]
pub struct Object {
    pub name: String,
    pub mesh: usize,
    pub world_from_object: Affine3A,
    /// If it is animated.
    pub track: Option<Track<Affine3A>>,
    /// Through the exposure, if it moves then. [`Model::pose`] takes them from the track.
    pub poses: Vec<Affine3A>,
}

#[derive(Clone, Default)]
pub struct Model {
    pub meshes: Vec<Vec<Primitive>>,
    pub objects: Vec<Object>,
    pub materials: Vec<(String, Material)>,
    pub textures: Vec<Texture>,
    pub texels: Vec<u32>,
    /// The view of a scene that has no cameras, if it is not to be framed.
    pub camera: Option<Camera>,
    pub cameras: Vec<(String, Animated<Camera>)>,
    pub lamps: Vec<Animated<Lamp>>,
    /// For the meshes that change their shape.
    pub mesh_tracks: Vec<(usize, Track<Vec<Primitive>>)>,
    pub files: Vec<UsedFile>,
    pub warnings: Vec<String>,
}

impl Model {
    /// For a file that holds one mesh and no material.
    pub(super) fn of_shape(name: &str, shape: Primitive) -> Self {
        let (mut model, material) = (Self::default(), Material::unspecified(!shape.colors.is_empty()));
        model.add(name, shape, material, Affine3A::IDENTITY);
        model
    }

    /// Turns a posed model whose z is up, so that y is.
    pub(super) fn stand_up(&mut self) {
        let turn = glam::Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y);
        let places =
            self.objects.iter_mut().flat_map(|object| object.poses.iter_mut().chain([&mut object.world_from_object]));
        places.for_each(|place| *place = Affine3A::from_mat3(turn) * *place);
        let cameras = self.cameras.iter_mut().map(|(_, camera)| &mut camera.at_rest).chain(&mut self.camera);
        let of_lamps = self.lamps.iter_mut().flat_map(|lamp| [&mut lamp.at_rest.position, &mut lamp.at_rest.direction]);
        let vectors =
            cameras.flat_map(|camera| [&mut camera.position, &mut camera.target, &mut camera.up]).chain(of_lamps);
        vectors.for_each(|vector| *vector = turn * *vector);
    }

    pub fn add_material(&mut self, name: &str, material: Material) -> usize {
        self.materials.push((name.to_owned(), material));
        self.materials.len() - 1
    }

    pub fn add_mesh(&mut self, shape: Primitive, material: usize) -> usize {
        self.meshes.push(vec![Primitive { material, ..shape }]);
        self.meshes.len() - 1
    }

    pub fn place(&mut self, name: &str, mesh: usize, world_from_object: Affine3A) {
        self.objects.push(Object { name: name.to_owned(), mesh, world_from_object, track: None, poses: Vec::new() });
    }

    /// An object with a mesh and a material of its own, which share its name.
    pub fn add(&mut self, name: &str, shape: Primitive, material: Material, world_from_object: Affine3A) {
        let material = self.add_material(name, material);
        let mesh = self.add_mesh(shape, material);
        self.place(name, mesh, world_from_object);
    }

    pub fn mesh_triangles(&self, mesh: usize) -> u64 {
        self.meshes[mesh].iter().map(|primitive| primitive.triangles.len() as u64).sum()
    }

    /// With each instance counted.
    pub fn triangle_count(&self) -> u64 {
        self.objects.iter().map(|object| self.mesh_triangles(object.mesh)).sum()
    }

    /// The exact box around each object's triangles, in world space. It is inside out for an object that has none.
    pub fn object_bounds(&self) -> Vec<[Vec3; 2]> {
        let points: Vec<Vec<Vec3>> =
            self.meshes.par_iter().map(|mesh| mesh.iter().flat_map(Primitive::used_positions).collect()).collect();
        let bound = |object: &Object| {
            bounds_of(points[object.mesh].iter().map(|&point| object.world_from_object.transform_point3(point)))
        };
        self.objects.par_iter().map(bound).collect()
    }

    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        union_of(&self.object_bounds())
    }

    /// Warns of each loss that matters. Returns the bounds of the objects that are left.
    pub fn drop_what_cannot_be_traced(&mut self) -> Vec<[Vec3; 2]> {
        let not_finite: usize = self.meshes.par_iter_mut().flatten().map(Primitive::clean).sum();
        if not_finite > 0 {
            self.warnings.push(format!("{not_finite} triangles have corners that are not finite, and are left out."));
        }
        self.meshes.iter_mut().for_each(|mesh| mesh.retain(|primitive| !primitive.triangles.is_empty()));

        let mut kept = Vec::new();
        for ([low, high], object) in self.object_bounds().into_iter().zip(std::mem::take(&mut self.objects)) {
            let is_within_reach =
                object.world_from_object.is_finite() && low.abs().max(high.abs()).max_element() < MAX_COORDINATE;
            // A scale of 0 is how files hide an object.
            if is_within_reach && low != high {
                kept.push([low, high]);
                self.objects.push(object);
            } else if !is_within_reach && !self.meshes[object.mesh].is_empty() {
                self.warnings.push(format!(
                    "The object {:?} is placed beyond {MAX_COORDINATE:e}, and is left out.",
                    object.name
                ));
            }
        }
        if self.objects.is_empty() {
            self.warnings.push("The scene has no triangles.".to_owned());
        }
        kept
    }
}

pub(super) fn bounds_of(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    let [low, high] =
        points.map(glam::Vec3A::from).fold([glam::Vec3A::INFINITY, glam::Vec3A::NEG_INFINITY], |[low, high], point| {
            [low.min(point), high.max(point)]
        });
    [low.into(), high.into()]
}

pub(super) fn union_of(boxes: &[[Vec3; 2]]) -> Option<[Vec3; 2]> {
    Some(bounds_of(boxes.iter().flatten().copied().filter(|corner| corner.is_finite())))
        .filter(|[low, _]| low.is_finite())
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

    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        triangle.map(|index| self.positions[index as usize])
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

/// Beyond this, the products in the triangle test overflow.
const MAX_COORDINATE: f32 = 1e12;
