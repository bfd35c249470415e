//! What a preset adds to a scene: a ground, area lights, and lamps.

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, PI};

use glam::{DVec3, Quat, Vec3, vec3};

use super::Scene;
use crate::abi::{Lamp, Material};
use crate::settings::{Ground, Light, LightKind, Overrides};

/// Its object's name, and its material's.
pub const GROUND: &str = "Ground plane";
/// So many that the steps in a sweep's shading do not show.
const SWEEP_STRIPS: usize = 94;
pub const MOST_ADDED_TRIANGLES: usize = 2 * (Light::MOST + SWEEP_STRIPS + 2);
/// Half its side, in radii of the scene.
const GROUND_REACH: f32 = 100.0;
/// In the same unit: where a sweep leaves the floor, its curve's radius, and the wall's height.
const SWEEP: [f32; 3] = [1.5, 1.5, 8.0];
/// A light in a room is near to other things than its target, and its light comes back from every wall.
const INDOOR_BRIGHTNESS: f32 = 0.3;
/// The share of a spot's angle that is fully lit.
const SPOT_CORE: f32 = 0.8;

pub(super) struct Addition<'a> {
    pub name: &'a str,
    /// The corners of each are anticlockwise, seen from the front.
    pub quads: Vec<[Vec3; 4]>,
    pub material: Material,
    pub is_seen_by_the_camera: bool,
}

/// From the file's own space to the kernels', as a turntable has it now.
fn staged(scene: &Scene, overrides: &Overrides, point: DVec3) -> Vec3 {
    let turned = scene.middle() + Quat::from_rotation_y(overrides.turn).as_dquat() * (point - scene.middle());
    (if overrides.turn == 0.0 { point } else { turned } - scene.origin).as_vec3()
}

pub(super) fn additions<'a>(scene: &Scene, overrides: &'a Overrides) -> Vec<Addition<'a>> {
    let ground = overrides.ground.iter().map(|ground| Addition {
        name: GROUND,
        quads: ground_quads(scene, ground, overrides.turn),
        material: Material::lambert(Vec3::splat(0.3)),
        is_seen_by_the_camera: true,
    });
    let lights = overrides.lights.iter().filter(|(_, light)| light.kind() == LightKind::Area).map(|(name, light)| {
        let radiance = PI * light.brightness * light.distance().powi(2) / light.size.powi(2);
        Addition {
            name,
            quads: vec![light.corners().map(|corner| staged(scene, overrides, corner))],
            material: Material::lamp(light.color * radiance),
            is_seen_by_the_camera: light.visible,
        }
    });
    ground.chain(lights.take(Light::MOST)).collect()
}

fn ground_quads(scene: &Scene, ground: &Ground, turn: f32) -> Vec<[Vec3; 4]> {
    let ([low, high], [start, bend, top]) = (scene.bounds, SWEEP);
    // A little lower, so that it does not coincide with a flat underside.
    let level = ground.height.map_or(low.y - 2e-4 * scene.radius(), |height| (height - scene.origin.y) as f32);
    let curve = (0..=SWEEP_STRIPS).map(|step| {
        let (sine, cosine) = (FRAC_PI_2 * step as f32 / SWEEP_STRIPS as f32).sin_cos();
        [bend * (1.0 - cosine), -start - bend * sine]
    });
    // Heights and depths, from the front to the back.
    let profile: Vec<[f32; 2]> = match ground.sweep {
        Some(_) => [[0.0, GROUND_REACH]].into_iter().chain(curve).chain([[top, -start - bend]]).collect(),
        None => vec![[0.0, GROUND_REACH], [0.0, -GROUND_REACH]],
    };
    let facing = Quat::from_rotation_y(ground.sweep.map_or(0.0, |angle| angle.to_radians() + turn));
    let point = |side: f32, [y, z]: [f32; 2]| {
        low.midpoint(high).with_y(level) + facing * vec3(side * GROUND_REACH, y, z) * scene.radius()
    };
    profile
        .windows(2)
        .map(|ends| [point(-1.0, ends[0]), point(1.0, ends[0]), point(1.0, ends[1]), point(-1.0, ends[1])])
        .collect()
}

/// The scene's own, apart from those whose place a light of the preset takes, and then the preset's.
pub(super) fn lamps(scene: &Scene, overrides: &Overrides) -> Vec<Lamp> {
    let is_kept = |&(index, _): &(usize, &Lamp)| {
        overrides.lights.is_empty() || !overrides.lights.contains_key(&Light::name_of_lamp(index))
    };
    let added = overrides.lights.values().filter(|light| light.kind() != LightKind::Area).map(|light| {
        let [position, target] = [light.position, light.target].map(|point| staged(scene, overrides, point));
        let is_distant = light.kind() == LightKind::Sun;
        let [core, rim] =
            [SPOT_CORE, 1.0].map(|share| (share * light.cone.unwrap_or(Light::USUAL_CONE) / 2.0).to_radians().cos());
        let cone_scale = if light.kind() == LightKind::Spot { 1.0 / (core - rim).max(1e-6) } else { 0.0 };
        Lamp {
            position,
            direction: (target - position).normalize_or(Vec3::NEG_Y),
            is_distant: is_distant.into(),
            intensity: light.color * PI * light.brightness * if is_distant { 1.0 } else { light.distance().powi(2) },
            cone_scale,
            cone_offset: if light.kind() == LightKind::Spot { -rim * cone_scale } else { 1.0 },
            ..Lamp::default()
        }
    });
    let own = scene.lamps.iter().enumerate().filter(is_kept).map(|(_, lamp)| *lamp);
    own.chain(added.filter(|lamp| lamp.intensity.max_element() > 0.0)).collect()
}

impl Scene {
    /// Its lamps as a preset would state them, so that they can be edited.
    pub fn lamps_as_lights(&self) -> BTreeMap<String, Light> {
        let light = |(index, lamp): (usize, &Lamp)| {
            let kind = [LightKind::Point, LightKind::Spot][usize::from(lamp.cone_scale != 0.0)];
            let kind = if lamp.is_distant != 0 { LightKind::Sun } else { kind };
            let (step, strongest) = (lamp.direction * self.radius() / 2.0, lamp.intensity.max_element());
            let position =
                if kind == LightKind::Sun { self.middle() - step.as_dvec3() } else { self.in_file(lamp.position) };
            let light = Light {
                kind: Some(kind),
                cone: (kind == LightKind::Spot)
                    .then(|| (2.0 * (-lamp.cone_offset / lamp.cone_scale).acos().to_degrees()).clamp(0.01, 180.0)),
                position,
                target: position + step.as_dvec3(),
                size: self.radius() / 10.0,
                brightness: strongest / PI / if kind == LightKind::Sun { 1.0 } else { step.length_squared() },
                color: lamp.intensity / strongest,
                visible: false,
            };
            (Light::name_of_lamp(index), light)
        };
        self.lamps.iter().enumerate().take(Light::MOST).map(light).collect()
    }

    /// The share of the way between two points of the file's own space that is free of surfaces.
    pub fn free_share(&self, from: DVec3, to: DVec3) -> f64 {
        let ([from, to], mut nearest) = ([from, to].map(|point| (point - self.origin).as_vec3()), 1.0_f32);
        self.for_each_near([from, to, to], &mut |_, _, [a, b, c]| {
            let solved = glam::Mat3::from_cols(from - to, b - a, c - a).inverse() * (from - a);
            if solved.min_element() >= 0.0 && solved.y + solved.z <= 1.0 && solved.is_finite() {
                nearest = nearest.min(solved.x);
            }
        });
        nearest.into()
    }

    /// Where `camera` is in a room, this brings a light in from beyond its walls.
    pub fn bring_indoors(&self, light: Light, camera: &crate::settings::Camera) -> Light {
        if !self.surrounds(camera.position) || light.kind() == LightKind::Sun {
            return light;
        }
        let ahead = self.free_share(camera.position, camera.target);
        let (target, open_air) =
            (camera.position.lerp(camera.target, ahead), camera.position.lerp(camera.target, 0.6 * ahead));
        let wanted = open_air + (light.position - light.target).normalize() * target.distance(camera.position);
        let position = open_air.lerp(wanted, 0.6 * self.free_share(open_air, wanted));
        let size = (light.size / light.distance()).min(0.3) * position.distance(open_air) as f32;
        Some(Light { position, target, size, brightness: INDOOR_BRIGHTNESS * light.brightness, ..light })
            .filter(|moved| moved.validate("").is_ok())
            .unwrap_or(light)
    }
}
