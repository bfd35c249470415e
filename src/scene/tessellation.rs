//! Cuts huge triangles up around small things that lie on them.
//!
//! A point on a triangle is only as exact as its corners' coordinates, so a coin on a ground of 20 km would have a ragged shadow.
//! Whether an edge is cut depends on its two ends alone, so triangles that share it stay joined.

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

use super::model::union_of;
use super::{Model, Primitive};

/// An edge may be this many times as long as the small things are wide.
const LONGEST_EDGE: f32 = 256.0;

impl Model {
    /// `bounds` are those of the objects.
    pub(super) fn cut_up_huge_triangles(&mut self, bounds: &[[Vec3; 2]]) {
        let size = |[low, high]: [Vec3; 2]| (high - low).max_element();
        let whole = union_of(bounds).map_or(0.0, size);
        let small: Vec<[Vec3; 2]> =
            bounds.iter().copied().filter(|&own| size(own) * 4.0 * LONGEST_EDGE < whole).collect();
        let Some(detail) = union_of(&small).filter(|&all| size(all) * 4.0 * LONGEST_EDGE < whole) else { return };
        let (focus, shortest) = (detail[0].midpoint(detail[1]), (size(detail) * LONGEST_EDGE).max(whole * 1e-6));

        let mut uses = vec![0; self.meshes.len()];
        self.objects.iter().for_each(|object| uses[object.mesh] += 1);
        for (object, _) in
            self.objects.iter().zip(bounds).filter(|(object, own)| uses[object.mesh] == 1 && size(**own) > shortest)
        {
            let is_too_long = |ends: [Vec3; 2]| is_too_long(ends, object.world_from_object, focus, shortest);
            self.meshes[object.mesh].iter_mut().for_each(|primitive| cut_up(primitive, is_too_long));
        }
    }
}

/// A triangle around the focus has an edge that is longer than its distance from it.
fn is_too_long(ends: [Vec3; 2], world_from_object: Affine3A, focus: Vec3, shortest: f32) -> bool {
    let [a, b] = ends.map(|end| world_from_object.transform_point3(end));
    a.distance(b) > shortest.max(a.midpoint(b).distance(focus))
}

fn cut_up(primitive: &mut Primitive, is_too_long: impl Fn([Vec3; 2]) -> bool) {
    let mut pending = std::mem::take(&mut primitive.triangles);
    let mut middles: FxHashMap<[u32; 2], u32> = FxHashMap::default();
    while let Some(triangle) = pending.pop() {
        let turned = |first: usize| [0, 1, 2].map(|corner| triangle[(first + corner) % 3]);
        let ends = |&[a, b, _]: &[u32; 3]| [a, b].map(|vertex| primitive.positions[vertex as usize]);
        let length = |turn: &[u32; 3]| ends(turn)[0].distance_squared(ends(turn)[1]).to_bits();
        let Some([a, b, c]) = (0..3).map(turned).filter(|turn| is_too_long(ends(turn))).max_by_key(length) else {
            primitive.triangles.push(triangle);
            continue;
        };
        let middle = *middles.entry([a.min(b), a.max(b)]).or_insert_with(|| primitive.add_vertex_between(a, b));
        pending.extend([[a, middle, c], [middle, b, c]]);
    }
}
