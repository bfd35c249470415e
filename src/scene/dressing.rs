//! A scene's materials and objects, with a preset's overrides applied.

use std::collections::{BTreeSet, HashMap, HashSet};

use glam::Vec3;

use super::additions::{Addition, additions, lamps};
use super::bvh::Tree;
use super::coincidence::{GlassSurvey, coincide};
use super::model::{bounds_of, boxes_meet};
use super::solids::overlap_depth;
use super::{ObjectInfo, Parameters, Scene, first_few};
use crate::abi::{self, MEDIA_CAPACITIES, Material, NONE, Part, SceneFeatures, Triangle};
use crate::settings::{ObjectOverride, Overrides, suggestion};

/// A material that the preset makes shine lights the scene if its radiance, times the square of its object's size in radii
/// of the scene, is above this.
const LEAST_ADDED_LIGHT: f32 = 0.1;

/// Each list has the scene's own first, and then what the preset adds.
#[derive(Debug, Default)]
pub struct Dressing {
    pub objects: Vec<ObjectInfo>,
    pub materials: Vec<Material>,
    pub material_names: Vec<String>,
    pub parameters: Parameters,
    pub parts: Vec<Part>,
    /// How many faces each part has.
    pub(super) part_faces: Vec<u32>,
    pub added: Tree,
    pub lamps: Vec<abi::Lamp>,
    /// Whether the scene's own lights, and the materials that the preset makes shine, are enough to see it by.
    pub is_lit: bool,
    /// All but the environment's.
    pub features: SceneFeatures,
    /// The names of the visible materials that scatter below their surface.
    pub subsurface_materials: BTreeSet<String>,
    /// The objects with such a material whose surface has holes.
    pub open_subsurface_objects: BTreeSet<String>,
    /// The boxes of the closed objects whose inside matters, in which the camera may be.
    pub medium_bounds: Vec<[Vec3; 2]>,
    pub warnings: Vec<String>,
}

impl Dressing {
    pub fn new(scene: &Scene, overrides: &Overrides) -> Self {
        let mut dressing = Self {
            objects: scene.objects.clone(),
            materials: scene.materials.clone(),
            material_names: scene.material_names.clone(),
            parameters: Parameters { given: scene.parameters.clone(), materials: 0 },
            parts: scene.parts.clone(),
            part_faces: scene.part_faces.clone(),
            features: scene.features,
            lamps: lamps(scene, overrides),
            ..Self::default()
        };
        dressing.features.set(SceneFeatures::ALPHA, overrides.is_transparent);
        dressing.features.set(SceneFeatures::LENS, overrides.has_lens);
        dressing.features.set(SceneFeatures::LAMPS | SceneFeatures::EMITTERS, !dressing.lamps.is_empty());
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
                    dressing.parameters.change(part.material as usize, dressing.materials.len() - 1, change);
                    dressing.material_names.push(name.clone());
                    dressing.materials.len() as u32 - 1
                });
            }

            let material = &dressing.materials[part.material as usize];
            dressing.features |= material.features() | set_visibility(part, material, wishes, object.is_closed);
            if dressing.parameters.has_textures(part.material as usize) {
                dressing.features |= SceneFeatures::ATTRIBUTES;
            }
            part.index = if material.is_solid_glass() && part.volume > 0.0 { material.ior } else { 0.0 };
            if part.index > 0.0 {
                part.visibility |= abi::RAY_ENCLOSURE;
            }
            if addition.is_some_and(|addition| !addition.is_seen_by_the_camera) {
                part.visibility &= !abi::RAY_CAMERA;
                dressing.features |= SceneFeatures::VISIBILITY;
            }
            if material.has_medium() && !object.is_closed {
                open_media.insert(&object.name);
            }
            if material.subsurface > 0.0 {
                dressing.subsurface_materials.insert(name);
                dressing.open_subsurface_objects.extend((!object.is_closed).then(|| object.name.clone()));
            }
        }

        dressing.parameters.materials = dressing.materials.len();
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
        dressing.survey_solids(scene);
        dressing.survey_emitters(scene);
        dressing
    }

    fn visible_parts(&self) -> impl Iterator<Item = (usize, &Part, &Material)> {
        let parts = self.parts.iter().enumerate().filter(|(_, part)| part.visibility != 0);
        parts.map(|(index, part)| (index, part, &self.materials[part.material as usize]))
    }

    /// Finds whether glass may touch other things, and how many solids a path must keep track of.
    fn survey_solids(&mut self, scene: &Scene) {
        let boxes_of = |is_wanted: &dyn Fn(&Part, &Material) -> bool| -> Vec<([Vec3; 2], u32)> {
            let wanted = self.visible_parts().filter(|(_, part, material)| is_wanted(part, material));
            let objects = BTreeSet::from_iter(wanted.map(|(_, part, _)| part.object as usize));
            objects.into_iter().map(|index| (self.objects[index].bounds, self.objects[index].depth)).collect()
        };
        let has_solid_glass = self.parts.iter().any(|part| part.index > 0.0);
        let is_glass = |_: &Part, material: &Material| material.transmission > 0.0 && !material.only_bounds_a_medium();
        let is_as_in_file = self
            .visible_parts()
            .all(|(index, part, material)| !is_glass(part, material) || scene.is_glass_in_file(index));
        let known = if is_as_in_file { scene.glass } else { GlassSurvey::default() };
        let shells = boxes_of(&is_glass);
        let nests = has_solid_glass
            && if known.is_apart { shells.iter().any(|&(_, depth)| depth > 1) } else { overlap_depth(&shells) > 1 };
        let is_tracked = |part: &Part, material: &Material| material.has_medium() || (nests && part.index > 0.0);
        let depth = overlap_depth(&boxes_of(&is_tracked)) as usize;
        let enclosing =
            boxes_of(&|part, material| is_tracked(part, material) && part.visibility & abi::RAY_ENCLOSURE != 0);
        let glass = boxes_of(&|part, _| part.index > 0.0);
        let meets_glass = |(index, part, _): (usize, &Part, &Material)| {
            let touches =
                |&(bounds, _): &([Vec3; 2], u32)| boxes_meet(bounds, self.objects[part.object as usize].bounds);
            let is_known_not_to = known.touches_nothing && index < scene.parts.len();
            !is_known_not_to && part.index == 0.0 && (glass.len() > MEDIA_CAPACITIES[2] || glass.iter().any(touches))
        };
        let touches = nests || (has_solid_glass && self.visible_parts().any(meets_glass));

        self.medium_bounds = enclosing.into_iter().map(|(bounds, _)| bounds).collect();
        self.features |= SceneFeatures::where_used([
            (SceneFeatures::NESTING, nests),
            (SceneFeatures::COINCIDENCE, touches),
            (SceneFeatures::DEEP_MEDIA, depth > MEDIA_CAPACITIES[0]),
            (SceneFeatures::VERY_DEEP_MEDIA, depth > MEDIA_CAPACITIES[1]),
        ]);
        if depth > MEDIA_CAPACITIES[2] {
            let most = MEDIA_CAPACITIES[2];
            self.warnings.push(format!(
                "Up to {depth} media and glass solids overlap, and only {most} count in one place. Join some."
            ));
        }
    }

    /// The scene has searched its own emitters for overlaps, and judged their light. This adds those of the preset.
    fn survey_emitters(&mut self, scene: &Scene) {
        let shone = |index: usize| scene.parts.get(index).map(|own| scene.materials[own.material as usize].emission);
        let (mut has_own_light, mut added_light, mut newly_emissive) = (!scene.lamps.is_empty(), 0.0, Vec::new());
        for (index, part, material) in self.visible_parts().filter(|(.., material)| material.emits()) {
            let Some(before) = shone(index) else { continue };
            has_own_light |= before != Vec3::ZERO;
            let share = self.objects[part.object as usize].size / scene.radius();
            added_light += (material.emission - before).max_element().max(0.0) * share * share;
            newly_emissive.extend((before == Vec3::ZERO).then_some(index));
        }
        self.is_lit = (has_own_light && scene.is_lit != Some(false)) || added_light > LEAST_ADDED_LIGHT;

        let added = self
            .added
            .primitives
            .iter()
            .filter(|one| self.materials[self.parts[one.part as usize].material as usize].emits());
        let is_covered = |one: &&Triangle| {
            self.added.primitives.iter().any(|other| other.part != one.part && coincide(one.corners(), other.corners()))
        };
        newly_emissive.extend(added.filter(is_covered).map(|one| one.part as usize));
        newly_emissive.into_iter().for_each(|index| self.parts[index].overlaps_an_emitter = 1);
        if self.parts.iter().any(|part| part.overlaps_an_emitter != 0) {
            self.features |= SceneFeatures::COINCIDENCE | SceneFeatures::OVERLAPPING_EMITTERS;
        }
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
        for Addition { name, quads, material, .. } in additions {
            let (first_face, part) = ((scene.face_triangles.len() + triangles.len()) as u32, self.parts.len() as u32);
            let halves = quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).zip(first_face..);
            triangles.extend(halves.map(|([a, b, c], face)| Triangle {
                a,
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
                solid: part,
                ..Part::default()
            });
            self.part_faces.push(2 * quads.len() as u32);
            let bounds = bounds_of(quads.iter().flatten().copied());
            self.objects.push(ObjectInfo {
                name: name.to_string(),
                size: scene.radius(),
                is_closed: false,
                bounds,
                depth: 1,
            });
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
        for (index, (name, size)) in self.material_names.iter().zip(sizes).enumerate() {
            if let Some(change) = overrides.materials.get(name) {
                self.materials[index] = self.materials[index].overridden(change, size);
                self.parameters.change(index, index, change);
            }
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
    let all: HashSet<&String> = known.clone().collect();
    first_few(wanted.filter(|name| !all.contains(name)).collect::<Vec<_>>().into_iter().map(warn))
}

/// Returns the features that the kernels need for it.
fn set_visibility(part: &mut Part, material: &Material, wishes: &ObjectOverride, is_closed: bool) -> SceneFeatures {
    let seen = wishes.visibility();
    let when = |holds: bool, bits: u32| if holds { bits } else { 0 };
    let is_boundary = material.only_bounds_a_medium();
    part.visibility = if is_boundary { abi::RAY_BOUNDARY } else { seen }
        | when((wishes.shadow_catcher || material.emits()) && !is_boundary, seen << abi::UNSHADOWED_SHIFT)
        | when(material.has_medium() && (is_closed || part.volume > 0.0), abi::RAY_ENCLOSURE);
    // A medium that is part of the photograph dims both of a catcher's paths.
    part.medium_visibility =
        when(material.has_medium(), seen | when(wishes.shadow_catcher, seen << abi::UNSHADOWED_SHIFT));
    part.catches_shadows = wishes.shadow_catcher.into();

    let lobes = abi::RAY_DIFFUSE | abi::RAY_GLOSSY | abi::RAY_TRANSMISSION;
    SceneFeatures::where_used([
        (SceneFeatures::VISIBILITY, seen != abi::RAY_ANY),
        (SceneFeatures::LOBE_VISIBILITY, seen & lobes != lobes),
        (SceneFeatures::VISIBILITY | SceneFeatures::BOUNDARIES, is_boundary),
        (SceneFeatures::BOUNDARIES, material.has_medium() && ![0, abi::RAY_ANY].contains(&seen)),
        (SceneFeatures::VISIBILITY | SceneFeatures::CATCHERS | SceneFeatures::ALPHA, wishes.shadow_catcher),
    ])
}
