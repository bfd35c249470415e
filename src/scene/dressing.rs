//! A scene's materials and objects, with a preset's overrides applied.

use std::collections::{BTreeSet, HashMap};

use super::Scene;
use crate::abi::{Material, Part, SceneFeatures};
use crate::settings::{Overrides, suggestion};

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
            warnings: Vec::new(),
        };

        let mut own_materials: HashMap<(u32, u32), u32> = HashMap::new();
        for part in &mut dressing.parts {
            let (object, name) = (&scene.objects[part.object as usize], &scene.material_names[part.material as usize]);
            let wishes = overrides.objects.get(&object.name);
            if wishes.is_some_and(|wishes| wishes.hidden) {
                part.hidden = 1;
                dressing.features |= SceneFeatures::HIDDEN_OBJECTS;
                continue;
            }
            if let Some(change) = wishes.and_then(|wishes| wishes.material.as_ref()) {
                part.material = *own_materials.entry((part.object, part.material)).or_insert_with(|| {
                    dressing.materials.push(dressing.materials[part.material as usize].overridden(change, object.size));
                    dressing.materials.len() as u32 - 1
                });
            }

            let material = &dressing.materials[part.material as usize];
            dressing.features |= material.features();
            if material.subsurface > 0.0 {
                dressing.subsurface_materials.insert(name.clone());
                dressing.open_subsurface_objects.extend((!object.is_closed).then(|| object.name.clone()));
            }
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
