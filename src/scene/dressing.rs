//! A scene's materials and objects, with a preset's overrides applied.

use std::collections::{BTreeSet, HashMap};

use glam::Vec3;

use super::Scene;
use crate::abi::{self, Material, Part, SceneFeatures};
use crate::settings::{ObjectOverride, Overrides, suggestion};

#[derive(Debug)]
pub struct Dressing {
    pub materials: Vec<Material>,
    pub parts: Vec<Part>,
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
            materials: overridden_materials(scene, overrides),
            parts: scene.parts.clone(),
            features: scene.features,
            subsurface_materials: BTreeSet::new(),
            open_subsurface_objects: BTreeSet::new(),
            medium_bounds: Vec::new(),
            warnings: Vec::new(),
        };

        let mut own_materials: HashMap<(u32, u32), u32> = HashMap::new();
        let (unchanged, mut open_media) = (ObjectOverride::default(), BTreeSet::new());
        for part in &mut dressing.parts {
            let (object, name) = (&scene.objects[part.object as usize], &scene.material_names[part.material as usize]);
            let wishes = overrides.objects.get(&object.name).unwrap_or(&unchanged);
            if wishes.hidden {
                dressing.features |= SceneFeatures::VISIBILITY;
                continue;
            }
            if let Some(change) = &wishes.material {
                part.material = *own_materials.entry((part.object, part.material)).or_insert_with(|| {
                    dressing.materials.push(dressing.materials[part.material as usize].overridden(change, object.size));
                    dressing.materials.len() as u32 - 1
                });
            }

            let material = &dressing.materials[part.material as usize];
            dressing.features |= material.features() | set_visibility(part, material, wishes, object.is_closed);
            if material.has_medium() {
                if object.is_closed {
                    dressing.medium_bounds.push(object.bounds)
                } else {
                    _ = open_media.insert(&object.name)
                }
            }
            if material.subsurface > 0.0 {
                dressing.subsurface_materials.insert(name.clone());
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
        dressing.warn_of_unknown("material", overrides.materials.keys(), scene.material_names.iter());
        dressing.warn_of_unknown("object", overrides.objects.keys(), scene.objects.iter().map(|object| &object.name));
        dressing
    }

    fn warn_of_unknown<'a>(
        &mut self,
        kind: &str,
        wanted: impl Iterator<Item = &'a String>,
        known: impl Iterator<Item = &'a String> + Clone,
    ) {
        for name in wanted.filter(|&name| !known.clone().any(|known| known == name)) {
            let hint = suggestion(name, known.clone().map(String::as_str));
            self.warnings
                .push(format!("The preset changes the {kind} {name:?}, which this scene does not have.{hint}"));
        }
    }
}

/// Returns the features that the kernels need for it.
fn set_visibility(part: &mut Part, material: &Material, wishes: &ObjectOverride, is_closed: bool) -> SceneFeatures {
    let seen = wishes.visibility();
    let when = |holds: bool, bits: u32| if holds { bits } else { 0 };
    let is_boundary = material.only_bounds_a_medium();
    part.visibility = if is_boundary { abi::RAY_BOUNDARY } else { seen }
        | when(wishes.shadow_catcher || material.emits(), seen << abi::UNSHADOWED_SHIFT)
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
        (SceneFeatures::VISIBILITY | SceneFeatures::CATCHERS, wishes.shadow_catcher),
    ];
    uses.into_iter().filter_map(|(features, is_used)| is_used.then_some(features)).collect()
}

fn overridden_materials(scene: &Scene, overrides: &Overrides) -> Vec<Material> {
    // A look's radius follows the largest object that wears it.
    let mut sizes = vec![0.0_f32; scene.materials.len()];
    for part in &scene.parts {
        let size = &mut sizes[part.material as usize];
        *size = size.max(scene.objects[part.object as usize].size);
    }
    let apply = |((material, name), size): ((&Material, &String), f32)| {
        overrides.materials.get(name).map_or(*material, |change| material.overridden(change, size))
    };
    scene.materials.iter().zip(&scene.material_names).zip(sizes).map(apply).collect()
}
