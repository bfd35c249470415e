//! What a preset adds to a scene: a ground plane and area lights. Each is a square of two triangles.

use std::f32::consts::PI;

use glam::{Vec3, vec3};

use super::Scene;
use crate::abi::Material;
use crate::settings::{AreaLight, Overrides};

/// Its object's name, and its material's.
pub const GROUND: &str = "Ground plane";
pub const MOST_ADDED_TRIANGLES: usize = 2 * (AreaLight::MOST + 1);
/// Half its side, in radii of the scene.
const GROUND_REACH: f32 = 100.0;

pub(super) struct Addition<'a> {
    pub name: &'a str,
    /// Anticlockwise, seen from the front.
    pub corners: [Vec3; 4],
    pub material: Material,
    pub is_seen_by_the_camera: bool,
}

pub(super) fn additions<'a>(scene: &Scene, overrides: &'a Overrides) -> Vec<Addition<'a>> {
    let ground = overrides.ground.iter().map(|ground| {
        let [low, high] = scene.bounds;
        // A little lower, so that it does not coincide with a flat underside.
        let middle = low
            .midpoint(high)
            .with_y(ground.height.map_or(low.y - 2e-4 * scene.radius(), |height| (height - scene.origin.y) as f32));
        let corners = [(-1.0, 1.0), (1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)]
            .map(|(x, z)| middle + vec3(x, 0.0, z) * GROUND_REACH * scene.radius());
        Addition { name: GROUND, corners, material: Material::lambert(Vec3::splat(0.3)), is_seen_by_the_camera: true }
    });
    let lights = overrides.lights.iter().map(|(name, light)| {
        let radiance = PI * light.brightness * light.distance().powi(2) / light.size.powi(2);
        Addition {
            name,
            corners: light.corners().map(|corner| (corner - scene.origin).as_vec3()),
            material: Material::lamp(light.color * radiance),
            is_seen_by_the_camera: light.visible,
        }
    });
    ground.chain(lights).take(MOST_ADDED_TRIANGLES / 2).collect()
}
