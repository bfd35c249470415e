//! A scene's file and the models that a preset adds, read once, and then posed and placed as often as wanted.

use anyhow::{Result, anyhow};
use glam::{Affine3A, DVec3, Vec3};

use super::model::{bounds_of, union_of};
use super::{Model, Scene, SceneFile, import_with};
use crate::abi::NONE;
use crate::files::Stamp;
use crate::settings::{AddedModel, Asset, Camera, ParameterSource, Placement, Shaping};

#[derive(Clone)]
pub struct Assembly {
    name: String,
    pub main: Model,
    added: Vec<Model>,
}

impl Assembly {
    /// Importers can panic on a bad file, so call this in a child process.
    pub fn read(scene: &Asset, models: &[AddedModel], parameters: &[ParameterSource]) -> Result<Self> {
        let mut assembly = Self { name: scene.to_string(), main: import_with(scene, parameters)?, added: Vec::new() };
        for (AddedModel { file, .. }, number) in models.iter().zip(1..) {
            let own = if let Asset::File(path) = file { Some(path) } else { None }.map(|path| SceneFile {
                path: path.clone(),
                stamp: Stamp::of(path),
                relative: path.file_name().unwrap_or_default().into(),
                is_used: true,
                model: number,
            });
            let mut model = import_with(file, parameters)?;
            assembly
                .main
                .files
                .extend(model.files.drain(..).map(|file| SceneFile { model: number, ..file }).chain(own));
            assembly.added.push(model);
        }
        Ok(assembly)
    }

    pub fn is_animated(&self) -> bool {
        self.main.is_animated() || self.added.iter().any(Model::is_animated)
    }

    pub fn pack(self, shaping: &Shaping) -> Result<Scene> {
        let (is_animated, Self { name, main: mut model, added }) = (self.is_animated(), self);
        let posed = |model: &mut Model, time: f32, shutter: f32| {
            model.pose(time, shutter);
            if shaping.is_z_up {
                model.stand_up();
            }
        };
        // A view that followed the moving things would hide their motion.
        if (is_animated || !shaping.placements.is_empty()) && model.camera.is_none() && model.cameras.is_empty() {
            let mut still = Model {
                meshes: model.meshes.clone(),
                objects: model.objects.clone(),
                origin: model.origin,
                ..Model::default()
            };
            still.mesh_tracks.clone_from(&model.mesh_tracks);
            posed(&mut still, 0.0, 0.0);
            model.camera =
                union_of(&still.object_bounds()).map(|bounds| Camera::framing(bounds).moved_by(still.origin));
        }
        posed(&mut model, shaping.time, shaping.shutter);
        for (index, (mut other, wishes)) in added.into_iter().zip(&shaping.models).enumerate() {
            other.pose(0.0, 0.0);
            let place = other.place_beside(&model, wishes);
            other.pose(shaping.time, shaping.shutter);
            model.append(other, place, &AddedModel::prefix(index));
        }
        model.move_objects(shaping);
        let packed =
            model.subdivide(&shaping.subdivision, crate::system::free_memory()).and_then(|()| Scene::pack(model));
        let scene = packed.map_err(|cause| anyhow!("Cannot open the scene {name:?}: {cause}."))?;
        Ok(Scene { is_animated, ..scene })
    }
}

/// `pivot` is the point that stays where it is, apart from the offset.
fn transform_of(placement: &Placement, pivot: Vec3, offset: DVec3) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        Vec3::splat(placement.scale),
        placement.rotation(),
        pivot + offset.as_vec3(),
    ) * Affine3A::from_translation(-pivot)
}

impl Model {
    /// From this model's coordinates to those of `main`.
    fn place_beside(&self, main: &Self, AddedModel { is_fitted, placement, .. }: &AddedModel) -> Affine3A {
        let [low, high] = union_of(&self.object_bounds()).unwrap_or_default();
        if !is_fitted {
            return transform_of(placement, low.midpoint(high), placement.offset + self.origin - main.origin);
        }
        let size = (high - low).max_element().max(f32::MIN_POSITIVE);
        let fit = Affine3A::from_scale(Vec3::splat(size.recip()))
            * Affine3A::from_translation(-low.midpoint(high).with_y(low.y));
        transform_of(placement, Vec3::ZERO, placement.offset - main.origin) * fit
    }

    /// Both must have been posed. The other's cameras are left out.
    fn append(&mut self, other: Self, place: Affine3A, prefix: &str) {
        let (first_mesh, first_material) = (self.meshes.len(), self.materials.len());
        let (first_texture, first_texel) = (self.textures.len() as u32, self.texels.len() as u32);
        let scale = place.matrix3.x_axis.length();
        for (name, mut material) in other.materials {
            material
                .textures_mut()
                .into_iter()
                .filter(|texture| **texture != NONE)
                .for_each(|texture| *texture += first_texture);
            material.subsurface_radius *= scale;
            (material.absorption, material.scattering) = (material.absorption / scale, material.scattering / scale);
            self.materials.push((format!("{prefix}{name}"), material));
        }
        for (material, mut given) in other.parameters {
            given.values_mut().filter_map(|one| one.texture.as_mut()).for_each(|texture| *texture += first_texture);
            self.parameters.insert(first_material + material, given);
        }
        for mut mesh in other.meshes {
            mesh.iter_mut().for_each(|primitive| primitive.material += first_material);
            self.meshes.push(mesh);
        }
        for mut object in other.objects {
            (object.name, object.mesh) = (format!("{prefix}{}", object.name), object.mesh + first_mesh);
            object.transform(place);
            self.objects.push(object);
        }
        for mut lamp in other.lamps {
            let own = &mut lamp.at_rest;
            (own.position, own.direction) =
                (place.transform_point3(own.position), place.transform_vector3(own.direction) / scale);
            own.intensity *= if own.is_distant == 0 { scale * scale } else { 1.0 };
            own.inverse_range /= scale;
            self.lamps.push(lamp);
        }
        self.textures.extend(
            other
                .textures
                .into_iter()
                .map(|own| crate::abi::Texture { first_texel: own.first_texel + first_texel, ..own }),
        );
        self.texels.extend(other.texels);
        self.warnings.extend(other.warnings.into_iter().map(|warning| format!("{prefix}{warning}")));
        self.duration = self.duration.max(other.duration);
    }

    fn move_objects(&mut self, shaping: &Shaping) {
        for object in &mut self.objects {
            let Some(placement) = shaping.placements.get(&object.name) else { continue };
            let points = self.meshes[object.mesh].iter().flat_map(super::Primitive::used_positions);
            let [low, high] = bounds_of(points.map(|point| object.world_from_object.transform_point3(point)));
            object.transform(transform_of(placement, low.midpoint(high), placement.offset));
        }
    }
}
