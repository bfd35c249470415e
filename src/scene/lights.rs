//! The emissive faces and the lamps of a dressed scene, as lights to sample.

use anyhow::Result;
use glam::Vec3;

use super::light_tree::{self, Source};
use super::{Dressing, Scene, limits};
use crate::abi::{self, Emitter, Lamp, LightNode, NONE, Part};
use crate::image::luminance;

/// "Sample all lights" visits each group at every camera hit. With more emissive objects, neighbours share one.
const MAX_GROUPS: usize = 64;

#[derive(Default)]
pub struct Lights {
    /// The dressing's parts, each pointing at its emitters.
    pub parts: Vec<Part>,
    pub emitters: Vec<Emitter>,
    pub nodes: Vec<LightNode>,
    /// The first emitter of each group, and then the number of emitters.
    pub groups: Vec<u32>,
}

impl Lights {
    pub fn new(scene: &Scene, dressing: &Dressing) -> Result<Self> {
        let mut lights = Self { parts: dressing.parts.clone(), ..Self::default() };
        let emits =
            |part: &Part| part.visibility & abi::RAY_ANY != 0 && dressing.materials[part.material as usize].emits();
        let emissive: Vec<usize> = (0..lights.parts.len()).filter(|&index| emits(&lights.parts[index])).collect();
        let count: u64 = emissive.iter().map(|&index| u64::from(dressing.part_faces[index])).sum();
        limits::emitters(count)?;

        let (mut sources, mut object_starts) = (Vec::new(), Vec::new());
        for object_parts in emissive.chunk_by(|&a, &b| dressing.parts[a].object == dressing.parts[b].object) {
            object_starts.push(lights.emitters.len() as u32);
            for &index in object_parts {
                lights.add_part(scene, dressing, index, &mut sources);
            }
        }
        for (index, lamp) in (0..).zip(&dressing.lamps) {
            object_starts.push(lights.emitters.len() as u32);
            sources.push(lamp_source(scene, lamp, lights.emitters.len() as u32));
            lights.emitters.push(Emitter { part: NONE, face: index, ..Emitter::default() });
        }
        lights.groups = object_starts
            .iter()
            .step_by(object_starts.len().div_ceil(MAX_GROUPS).max(1))
            .copied()
            .chain([lights.emitters.len() as u32])
            .collect();
        for group in lights.groups.windows(2).map(|ends| ends[0] as usize..ends[1] as usize) {
            share_power(&mut lights.emitters[group.clone()], &sources[group]);
        }
        lights.nodes = light_tree::build(&mut sources, &mut lights.emitters);
        Ok(lights)
    }

    fn add_part(&mut self, scene: &Scene, dressing: &Dressing, index: usize, sources: &mut Vec<Source>) {
        let first = self.emitters.len();
        self.parts[index].first_emitter = first as u32;
        let part = self.parts[index];
        let instance = scene.instances.get(part.instance as usize);
        let own_corners = |face: u32| dressing.corners(scene, face);

        for face in part.first_face..part.first_face + dressing.part_faces[index] {
            let [a, b, c] = own_corners(face)
                .map(|corner| instance.map_or(corner, |instance| instance.world_from_object.point(corner)));
            let perpendicular = (b - a).as_dvec3().cross((c - a).as_dvec3())
                * instance.map_or(1.0, |instance| instance.handedness.into());
            let margin = 1e-6 * a.abs().max(b.abs()).max(c.abs()).max_element();
            let (normal, area) = (perpendicular.normalize_or_zero().as_vec3(), perpendicular.length() as f32 / 2.0);
            self.emitters.push(Emitter {
                a,
                b,
                c,
                normal,
                area,
                margin,
                face,
                material: part.material,
                part: index as u32,
                ..Emitter::default()
            });
        }

        let (material, emitters) = (&dressing.materials[part.material as usize], &self.emitters[first..]);
        let hides_its_inside = dressing.objects[part.object as usize].is_closed
            && !material.is_see_through()
            && material.transmission == 0.0
            && is_small_solid(scene, emitters);
        let double_sided = material.double_sided != 0 && !hides_its_inside;
        sources.extend(emitters.iter().zip(first as u32..).map(|(emitter, index)| Source {
            emitter: index,
            corners: [emitter.a, emitter.b, emitter.c],
            normal: emitter.normal,
            power: luminance(material.emission) * emitter.area,
            double_sided,
            is_a_lamp: false,
        }));

        if instance.is_some_and(|instance| instance.first_pose != NONE) {
            let [low, high] = dressing.objects[part.object as usize].bounds;
            for emitter in &mut self.emitters[first..] {
                [emitter.a, emitter.b, emitter.c] = own_corners(emitter.face);
                emitter.margin = 2e-6 * low.abs().max(high.abs()).max_element();
            }
        }
    }
}

/// To the tree it is a ball that shines evenly, a quarter of whose power goes each way. A sun is one far away,
/// and a spot is a panel.
fn lamp_source(scene: &Scene, lamp: &Lamp, emitter: u32) -> Source {
    let far = 100.0 * scene.radius();
    // A cone that is wider than a half space shines behind its panel too.
    let is_spot = lamp.cone_scale > 0.0 && lamp.cone_offset <= 1e-4;
    let (position, gain) = match lamp.is_distant {
        0 => (lamp.position, if is_spot { 1.0 } else { 4.0 }),
        _ => (scene.bounds[0].midpoint(scene.bounds[1]) - lamp.direction * far, 4.0 * far * far),
    };
    // A sun's direction is the same everywhere, so its stand-in is as wide as the scene.
    let spread =
        if lamp.is_distant != 0 { lamp.direction.any_orthonormal_vector() * 2.0 * scene.radius() } else { Vec3::ZERO };
    Source {
        emitter,
        corners: [position - spread, position, position + spread],
        normal: if is_spot { lamp.direction } else { Vec3::ZERO },
        power: luminance(lamp.intensity) * gain,
        double_sided: false,
        is_a_lamp: true,
    }
}

/// The inside of a closed lamp lights nothing, so half of its samples can be saved. If that guess is wrong,
/// paths still find the inside by themselves and the picture is the same.
fn is_small_solid(scene: &Scene, emitters: &[Emitter]) -> bool {
    let origin = emitters.first().map_or(Vec3::ZERO, |emitter| emitter.a);
    let volume: f32 =
        emitters.iter().map(|emitter| (emitter.a - origin).dot(emitter.normal) * emitter.area / 3.0).sum();
    volume > 0.0 && volume < 0.1 * (scene.bounds[1] - scene.bounds[0]).element_product()
}

fn share_power(emitters: &mut [Emitter], sources: &[Source]) {
    let total = sources.iter().map(|source| f64::from(source.power)).sum::<f64>().max(f64::MIN_POSITIVE);
    let mut sum = 0.0;
    for (emitter, source) in emitters.iter_mut().zip(sources) {
        emitter.power_before = (sum / total) as f32;
        sum += f64::from(source.power);
        emitter.power_through = (sum / total) as f32;
    }
}
