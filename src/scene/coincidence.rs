//! Finds emitters and glass that lie in the same place as other faces. Only then do the kernels pay for telling them apart.

use glam::Vec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Scene;
use super::bvh::for_each_in_box;
use super::model::{bounds_of, boxes_meet};
use crate::abi::{self, NONE, SceneFeatures};

/// Of a scene with more emissive faces than this, only the largest are looked at.
const MOST_SEARCHED: usize = 100_000;
/// Past either of these, glass is taken to touch whatever its box does.
const MOST_GLASS_FACES: usize = 500_000;
const MOST_BOX_PAIRS: usize = 10_000_000;
/// An object with more neighbours than this has all its faces searched.
const MOST_NEIGHBOURS: usize = 32;

/// What is known of the glass in the scene's own file. Boxes alone cannot tell, since those of round things overlap.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct GlassSurvey {
    /// No object of glass reaches into another.
    pub is_apart: bool,
    /// None of its faces lies in the same place as another.
    pub touches_nothing: bool,
}

/// Whether two triangles lie in one plane, within rounding, and share some area there.
pub fn coincide(one: [Vec3; 3], other: [Vec3; 3]) -> bool {
    let perpendicular = |[a, b, c]: [Vec3; 3]| (b - a).as_dvec3().cross((c - a).as_dvec3());
    let (large, small) = if perpendicular(one).length_squared() >= perpendicular(other).length_squared() {
        (one, other)
    } else {
        (other, one)
    };
    let normal = perpendicular(large).normalize_or_zero();
    let [low, high] = bounds_of(one.into_iter().chain(other));
    let rounding = (low.abs().max(high.abs()) * 2e-6).as_dvec3();
    let gap = |corner: &Vec3| (corner.as_dvec3() - large[0].as_dvec3()).dot(normal).abs();
    if normal.length_squared() == 0.0
        || small.iter().any(|corner| gap(corner) > normal.abs().dot(rounding) + 1e-2 * rounding.max_element())
    {
        return false;
    }
    // Two convex shapes that do not overlap have an edge that keeps them apart.
    let keeps_out = |own: [Vec3; 3], other: [Vec3; 3]| {
        (0..3).any(|edge| {
            let [from, to] = [own[edge], own[(edge + 1) % 3]].map(|corner| corner.as_dvec3());
            let inward = perpendicular(own).cross(to - from).normalize_or_zero();
            other.iter().all(|corner| (corner.as_dvec3() - from).dot(inward) <= rounding.max_element())
        })
    };
    !keeps_out(large, small) && !keeps_out(small, large)
}

impl Scene {
    pub(super) fn find_coincident_emitters(&mut self) {
        let emits = |part: u32| self.materials[self.parts[part as usize].material as usize].emits();
        let corners = |&face: &(u32, u32)| self.face_in_world(face);
        let mut faces: Vec<(u32, u32)> = (0..self.parts.len() as u32)
            .filter(|&part| emits(part))
            .flat_map(|part| self.faces_of(part))
            .take(100 * MOST_SEARCHED)
            .collect();
        if faces.len() > MOST_SEARCHED {
            let size = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).length_squared().to_bits();
            faces.sort_by_cached_key(|face| std::cmp::Reverse(size(corners(face))));
            faces.truncate(MOST_SEARCHED);
        }
        let neighbours = |face: &(u32, u32)| {
            let (own, number) = (corners(face), self.parts[face.0 as usize].first_face + face.1);
            let mut pairs = Vec::new();
            self.for_each_near(own, &mut |part, other_face, other| {
                if (part, other_face) != (face.0, number) && coincide(own, other) {
                    pairs.push([face.0, part]);
                }
            });
            pairs.dedup();
            pairs
        };
        let pairs: Vec<[u32; 2]> = faces.par_iter().flat_map_iter(neighbours).collect();
        self.features.set(SceneFeatures::COINCIDENCE, !pairs.is_empty());
        let overlapping: Vec<u32> = pairs.into_iter().filter(|pair| emits(pair[1])).flatten().collect();
        overlapping.into_iter().for_each(|part| self.parts[part as usize].overlaps_an_emitter = 1);
    }

    pub(super) fn is_glass_in_file(&self, part: usize) -> bool {
        self.parts.get(part).is_some_and(|part| self.materials[part.material as usize].transmission > 0.0)
    }

    pub(super) fn survey_glass(&self) -> GlassSurvey {
        let glass: Vec<usize> = (0..self.parts.len()).filter(|&part| self.is_glass_in_file(part)).collect();
        if self.features.contains(SceneFeatures::MOTION) || glass.len() * self.parts.len() > MOST_BOX_PAIRS {
            return GlassSurvey::default();
        }
        let bounds = |part: usize| self.objects[self.parts[part].object as usize].bounds;
        let (mut faces, mut may_hold_glass) = (Vec::new(), false);
        for &part in &glass {
            let [low, high] = bounds(part);
            let neighbours: Vec<usize> = (0..self.parts.len())
                .filter(|&other| other != part && boxes_meet([low, high], bounds(other)))
                .collect();
            // One solid can lie in another with no faces near each other.
            may_hold_glass |= neighbours.iter().any(|&other| {
                self.is_glass_in_file(other) && low.cmple(bounds(other)[0]).all() && high.cmpge(bounds(other)[1]).all()
            });
            let has_neighbours = |&face: &(u32, u32)| {
                let own = bounds_of(self.face_in_world(face).into_iter());
                neighbours.len() > MOST_NEIGHBOURS || neighbours.iter().any(|&other| boxes_meet(own, bounds(other)))
            };
            faces.extend(self.faces_of(part as u32).filter(has_neighbours).take(MOST_GLASS_FACES + 1));
            if faces.len() > MOST_GLASS_FACES {
                return GlassSurvey::default();
            }
        }
        let contacts = |&face: &(u32, u32)| {
            let (own, mut meets_glass, mut touches) = (self.face_in_world(face), false, false);
            self.for_each_near(own, &mut |part, _, other| {
                if part != face.0 && boxes_meet(bounds_of(own.into_iter()), bounds_of(other.into_iter())) {
                    meets_glass |= self.is_glass_in_file(part as usize);
                    touches = touches || coincide(own, other);
                }
            });
            (meets_glass, touches)
        };
        let (meets_glass, touches) =
            faces.par_iter().map(contacts).reduce(Default::default, |a, b| (a.0 || b.0, a.1 || b.1));
        GlassSurvey { is_apart: !meets_glass && !may_hold_glass, touches_nothing: !touches }
    }

    /// Each is the part, and its own number in that.
    fn faces_of(&self, part: u32) -> impl Iterator<Item = (u32, u32)> + use<> {
        (0..self.part_faces[part as usize]).map(move |face| (part, face))
    }

    fn face_in_world(&self, (part, face): (u32, u32)) -> [Vec3; 3] {
        let part = &self.parts[part as usize];
        self.corners_in_world(part.instance, self.face_triangles[(part.first_face + face) as usize])
    }

    fn corners_in_world(&self, instance: u32, triangle: u32) -> [Vec3; 3] {
        let corners = self.triangles[triangle as usize].corners();
        self.instances
            .get(instance as usize)
            .map_or(corners, |placed| corners.map(|corner| placed.world_from_object.point(corner)))
    }

    /// Visits the part, the face and the corners of each triangle near this one.
    pub(super) fn for_each_near(&self, corners: [Vec3; 3], visit: &mut impl FnMut(u32, u32, [Vec3; 3])) {
        let mut trees = vec![NONE];
        while let Some(instance) = trees.pop() {
            let placed = self.instances.get(instance as usize);
            let in_tree = corners.map(|corner| placed.map_or(corner, |placed| placed.object_from_world.point(corner)));
            let (root, first_part) = placed.map_or((0, 0), |placed| (placed.root, placed.first_part));
            for_each_in_box(&self.nodes, root, bounds_of(in_tree.into_iter()), &mut |index| match &self.triangles
                [index as usize]
            {
                inner if inner.kind == abi::PRIMITIVE_INSTANCE => trees.push(inner.face),
                met => visit(first_part + met.part, met.face, self.corners_in_world(instance, index)),
            });
        }
    }
}
