//! A scene as importers and generators describe it.

use glam::{Affine3A, DVec3, Vec3};
use rayon::prelude::*;

use super::primitive::MAX_COORDINATE;
use super::{Animated, GivenParameters, Primitive, SceneFile, Track};
use crate::abi::{Lamp, Material, Texture};
use crate::settings::Camera;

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

impl Object {
    /// It must have been posed.
    pub(super) fn transform(&mut self, by: Affine3A) {
        self.poses.iter_mut().chain([&mut self.world_from_object]).for_each(|place| *place = by * *place);
    }
}

#[derive(Clone)]
pub struct ModelCamera {
    pub name: String,
    pub view: Animated<Camera>,
    /// The nearest and the furthest that it sees.
    pub depth_range: [f32; 2],
    /// Through the exposure, if it moves then.
    pub poses: Vec<Camera>,
}

#[derive(Clone, Default)]
pub struct Model {
    /// The point of the file's own space from which all positions here count.
    pub origin: DVec3,
    pub meshes: Vec<Vec<Primitive>>,
    pub objects: Vec<Object>,
    pub materials: Vec<(String, Material)>,
    pub parameters: GivenParameters,
    pub textures: Vec<Texture>,
    pub texels: Vec<u32>,
    /// The view of a scene that has no cameras, if it is not to be framed.
    pub camera: Option<Camera>,
    pub cameras: Vec<ModelCamera>,
    pub lamps: Vec<Animated<Lamp>>,
    /// For the meshes that change their shape.
    pub mesh_tracks: Vec<(usize, Track<Vec<Primitive>>)>,
    /// The time of its animation's last key, in seconds.
    pub duration: f32,
    pub files: Vec<SceneFile>,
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
        self.objects.iter_mut().for_each(|object| object.transform(Affine3A::from_mat3(turn)));
        let of_lamps = self.lamps.iter_mut().flat_map(|lamp| [&mut lamp.at_rest.position, &mut lamp.at_rest.direction]);
        of_lamps.for_each(|vector| *vector = turn * *vector);
        let turned = move |camera: Camera| {
            let [position, target] = [camera.position, camera.target].map(|point| turn.as_dmat3() * point);
            Camera { position, target, up: turn * camera.up, ..camera }
        };
        for camera in &mut self.cameras {
            (camera.view, camera.poses) = (camera.view.map(turned), camera.poses.iter().copied().map(turned).collect());
        }
        (self.camera, self.origin) = (self.camera.map(turned), turn.as_dmat3() * self.origin);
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

    /// In the file's own coordinates.
    pub fn bounds(&self) -> Option<[Vec3; 2]> {
        union_of(&self.object_bounds()).map(|bounds| bounds.map(|corner| corner + self.origin.as_vec3()))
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

/// Boxes that only touch count, within rounding.
pub(super) fn boxes_meet([low, high]: [Vec3; 2], other: [Vec3; 2]) -> bool {
    let margin = 2e-6 * low.abs().max(high.abs()).max_element();
    (low - margin).cmple(other[1]).all() && (high + margin).cmpge(other[0]).all()
}
