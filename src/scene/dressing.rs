//! A scene's materials and objects, with a preset's overrides applied.

use std::collections::{BTreeSet, HashMap};

use glam::Vec3;

use super::additions::{Addition, additions};
use super::bvh::Tree;
use super::model::bounds_of;
use super::{ObjectInfo, Scene};
use crate::abi::{self, Material, NONE, Part, SceneFeatures, Triangle};
use crate::settings::{ObjectOverride, Overrides, suggestion};

/// Each list has the scene's own first, and then what the preset adds.
#[derive(Debug, Default)]
pub struct Dressing {
    pub objects: Vec<ObjectInfo>,
    pub materials: Vec<Material>,
    pub material_names: Vec<String>,
    pub parts: Vec<Part>,
    /// How many faces each part has.
    pub(super) part_faces: Vec<u32>,
    pub added: Tree,
    /// By anything but the added lights.
    pub is_lit: bool,
    /// All but the environment's.
    pub features: SceneFeatures,
    /// The names of the visible materials that scatter below their surface.
    pub subsurface_materials: BTreeSet<String>,
    /// The objects with such a material whose surface has holes.
    pub open_subsurface_objects: BTreeSet<String>,
    /// The boxes of the closed objects that hold a medium, in which the camera may be.
    pub medium_bounds: Vec<[Vec3; 2]>,
    pub warnings: Vec<String>,
}

impl Dressing {
    pub fn new(scene: &Scene, overrides: &Overrides) -> Self {
        let mut dressing = Self {
            objects: scene.objects.clone(),
            materials: scene.materials.clone(),
            material_names: scene.material_names.clone(),
            parts: scene.parts.clone(),
            part_faces: scene.part_faces.clone(),
            features: scene.features,
            is_lit: scene.is_lit_by_its_lamps(),
            ..Self::default()
        };
        dressing.features.set(SceneFeatures::ALPHA, overrides.is_transparent);
        dressing.features.set(SceneFeatures::LENS, overrides.has_lens);
        let additions = additions(scene, overrides);
        dressing.add(scene, &additions);
        dressing.override_materials(overrides);

        let mut own_materials: HashMap<(u32, u32), u32> = HashMap::new();
        let (unchanged, mut open_media) = (ObjectOverride::default(), BTreeSet::new());
        for part in &mut dressing.parts {
            let (object, name) =
                (&dressing.objects[part.object as usize], dressing.material_names[part.material as usize].clone());
            let addition = (part.object as usize).checked_sub(scene.objects.len()).map(|index| &additions[index]);
            let wishes = overrides.objects.get(&object.name).unwrap_or(&unchanged);
            if wishes.hidden {
                dressing.features |= SceneFeatures::VISIBILITY;
                continue;
            }
            if let Some(change) = &wishes.material {
                part.material = *own_materials.entry((part.object, part.material)).or_insert_with(|| {
                    dressing.materials.push(dressing.materials[part.material as usize].overridden(change, object.size));
                    dressing.material_names.push(name.clone());
                    dressing.materials.len() as u32 - 1
                });
            }

            let material = &dressing.materials[part.material as usize];
            dressing.features |= material.features() | set_visibility(part, material, wishes, object.is_closed);
            dressing.is_lit |= material.emits() && addition.is_none();
            if addition.is_some_and(|addition| !addition.is_seen_by_the_camera) {
                part.visibility &= !abi::RAY_CAMERA;
                dressing.features |= SceneFeatures::VISIBILITY;
            }
            if material.has_medium() {
                if object.is_closed {
                    dressing.medium_bounds.push(object.bounds)
                } else {
                    _ = open_media.insert(&object.name)
                }
            }
            if material.subsurface > 0.0 {
                dressing.subsurface_materials.insert(name);
                dressing.open_subsurface_objects.extend((!object.is_closed).then(|| object.name.clone()));
            }
        }

        if let Some(name) = open_media.first() {
            let others =
                if open_media.len() > 1 { format!(" and {} more", open_media.len() - 1) } else { String::new() };
            dressing
                .warnings
                .push(format!("The medium may leak out of {name:?}{others}. Close the holes in the mesh."));
        }
        let object_names = dressing.objects.iter().map(|object| &object.name);
        dressing.warnings.extend(unknown("material", overrides.materials.keys(), dressing.material_names.iter()));
        dressing.warnings.extend(unknown("object", overrides.objects.keys(), object_names));
        dressing
    }

    /// Its object's and its material's.
    pub fn names_of_part(&self, part: usize) -> Option<[&str; 2]> {
        let part = self.parts.get(part)?;
        Some([&self.objects[part.object as usize].name, &self.material_names[part.material as usize]])
    }

    /// In the space of its instance, if it has one.
    pub(super) fn corners(&self, scene: &Scene, face: u32) -> [Vec3; 3] {
        let own = scene.face_triangles.get(face as usize).map(|&index| &scene.triangles[index as usize]);
        own.or_else(|| self.added.primitives.iter().find(|added| added.face == face))
            .map_or([Vec3::ZERO; 3], Triangle::corners)
    }

    fn add(&mut self, scene: &Scene, additions: &[Addition]) {
        let mut triangles = Vec::new();
        for Addition { name, corners: [a, b, c, d], material, .. } in additions {
            let (first_face, part) = ((scene.face_triangles.len() + triangles.len()) as u32, self.parts.len() as u32);
            let halves = [(*b, *c, first_face), (*c, *d, first_face + 1)];
            triangles.extend(halves.map(|(b, c, face)| Triangle {
                a: *a,
                b,
                c,
                face,
                part,
                kind: abi::PRIMITIVE_OPAQUE,
            }));
            let (object, own_material) = (self.objects.len() as u32, self.materials.len() as u32);
            self.parts.push(Part {
                material: own_material,
                object,
                first_face,
                first_emitter: NONE,
                instance: NONE,
                ..Part::default()
            });
            self.part_faces.push(2);
            let bounds = bounds_of([*a, *b, *c, *d].into_iter());
            self.objects.push(ObjectInfo { name: name.to_string(), size: scene.radius(), is_closed: false, bounds });
            self.materials.push(*material);
            self.material_names.push(name.to_string());
            self.features |= SceneFeatures::ADDITIONS;
        }
        self.added = Tree::without_splits(triangles);
    }

    fn override_materials(&mut self, overrides: &Overrides) {
        // A look's radius follows the largest object that wears it.
        let mut sizes = vec![0.0_f32; self.materials.len()];
        for part in &self.parts {
            let size = &mut sizes[part.material as usize];
            *size = size.max(self.objects[part.object as usize].size);
        }
        for ((material, name), size) in self.materials.iter_mut().zip(&self.material_names).zip(sizes) {
            *material = overrides.materials.get(name).map_or(*material, |change| material.overridden(change, size));
        }
    }
}

fn unknown<'a>(
    kind: &str,
    wanted: impl Iterator<Item = &'a String>,
    known: impl Iterator<Item = &'a String> + Clone,
) -> Vec<String> {
    let warn = |name: &String| {
        let hint = suggestion(name, known.clone().map(String::as_str));
        format!("The preset changes the {kind} {name:?}, which this scene does not have.{hint}")
    };
    wanted.filter(|&name| !known.clone().any(|known| known == name)).map(warn).collect()
}

/// Returns the features that the kernels need for it.
fn set_visibility(part: &mut Part, material: &Material, wishes: &ObjectOverride, is_closed: bool) -> SceneFeatures {
    let seen = wishes.visibility();
    let when = |holds: bool, bits: u32| if holds { bits } else { 0 };
    let is_boundary = material.only_bounds_a_medium();
    part.visibility = if is_boundary { abi::RAY_BOUNDARY } else { seen }
        | when((wishes.shadow_catcher || material.emits()) && !is_boundary, seen << abi::UNSHADOWED_SHIFT)
        | when(material.has_medium() && is_closed, abi::RAY_ENCLOSURE);
    // A medium that is part of the photograph dims both of a catcher's paths.
    part.medium_visibility =
        when(material.has_medium(), seen | when(wishes.shadow_catcher, seen << abi::UNSHADOWED_SHIFT));
    part.catches_shadows = wishes.shadow_catcher.into();

    let lobes = abi::RAY_DIFFUSE | abi::RAY_GLOSSY | abi::RAY_TRANSMISSION;
    let uses = [
        (SceneFeatures::VISIBILITY, seen != abi::RAY_ANY),
        (SceneFeatures::LOBE_VISIBILITY, seen & lobes != lobes),
        (SceneFeatures::VISIBILITY | SceneFeatures::BOUNDARIES, is_boundary),
        (SceneFeatures::BOUNDARIES, material.has_medium() && ![0, abi::RAY_ANY].contains(&seen)),
        (SceneFeatures::VISIBILITY | SceneFeatures::CATCHERS | SceneFeatures::ALPHA, wishes.shadow_catcher),
    ];
    uses.into_iter().filter_map(|(features, is_used)| is_used.then_some(features)).collect()
}
