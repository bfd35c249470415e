//! Unfolds an OpenEXR cube map into an equirectangular picture.

use std::f32::consts::{PI, TAU};

use anyhow::{Result, ensure};
use glam::{Vec3, vec2, vec3};
use rayon::prelude::*;

use super::Picture;

/// The faces lie from top to bottom in the order +x, -x, +y, -y, +z, -z. The centres of their outer texels are on the cube's edges.
pub fn unfold(cube: &Picture) -> Result<Picture> {
    let side = cube.width;
    ensure!(cube.height == 6 * side, "it is marked as a cube map, and is not six times as high as it is wide");
    // No texel is skipped at this size, unless the limit on pictures is reached.
    let height = (3 * side).clamp(128, 8192);
    let texel = |index: u32| {
        let (u, v) = ((index % (2 * height)) as f32 + 0.5, (index / (2 * height)) as f32 + 0.5);
        let (azimuth, from_pole) = ((u / (2 * height) as f32 - 0.5) * TAU, v / height as f32 * PI);
        let direction = vec3(from_pole.sin() * azimuth.cos(), from_pole.cos(), from_pole.sin() * azimuth.sin());
        let (axis, Vec3 { x, y, z }) = (direction.abs().max_position(), direction / direction.abs().max_element());
        let face = 2 * axis + usize::from(direction[axis] < 0.0);
        let in_face = [vec2(z, -y), vec2(-z, -y), vec2(x, -z), vec2(x, z), vec2(-x, -y), vec2(x, -y)][face];
        cube.blend_at((in_face + 1.0) / 2.0 * (side - 1) as f32 + vec2(0.0, (face as u32 * side) as f32))
    };
    Ok(Picture::opaque(2 * height, height, (0..2 * height * height).into_par_iter().map(texel).collect()))
}
