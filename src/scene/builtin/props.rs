//! The things in the built-in scenes. Each stands on y = 0.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3, vec2, vec3};

use crate::abi::Material;
use crate::scene::shapes::{self, lathe, spline};
use crate::scene::{Model, Primitive};

/// Keeps things clear of the floor, since two surfaces in one place have no defined order.
const CLEARANCE: f32 = 0.001;

pub fn standing(x: f32, z: f32, scale: f32) -> Affine3A {
    placed(vec3(x, CLEARANCE, z), Vec3::splat(scale), 0.0)
}

/// `turn` is about the vertical, in radians.
pub fn placed(at: Vec3, scale: Vec3, turn: f32) -> Affine3A {
    Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_y(turn), at)
}

pub fn add_ball(model: &mut Model, name: &str, material: Material, x: f32, z: f32, radius: f32) {
    model.add(name, shapes::sphere(64), material, standing(x, z, radius) * Affine3A::from_translation(Vec3::Y));
}

/// A rectangular lamp at `at` that faces `target`.
pub fn add_panel(model: &mut Model, name: &str, emission: Vec3, at: Vec3, target: Vec3, half_size: [f32; 2]) {
    let facing = (target - at).normalize();
    let right = Vec3::Y.cross(facing).normalize_or(Vec3::X);
    let axes = glam::Mat3::from_cols(right * half_size[0], facing.cross(right) * half_size[1], facing);
    model.add(name, shapes::square(), Material::lamp(emission), Affine3A::from_mat3_translation(axes, at));
}

pub fn floor(half_size: f32) -> Primitive {
    shapes::faceted(shapes::surface([1, 1], [false; 2], |u, v| vec3(2.0 * u - 1.0, 0.0, 1.0 - 2.0 * v) * half_size))
}

/// A floor that curves up into a wall, as a photographer's paper does.
pub fn backdrop() -> Primitive {
    let profile = [[9.0, 0.0], [3.0, 0.0], [-2.0, 0.0], [-6.0, 0.0], [-6.0, 4.0], [-6.0, 5.0]];
    shapes::surface([1, 72], [false; 2], |u, v| {
        let at = spline(&profile, v);
        vec3(24.0 * u - 12.0, at.y, at.x)
    })
}

fn turned(profile: &[[f32; 2]], segments: u32) -> Primitive {
    lathe([segments, profile.len() as u32 * 5], |v, _| spline(profile, v))
}

/// 1 in radius and `height` tall, with rounded edges.
pub fn plinth(height: f32) -> Primitive {
    let (top, edge) = (height, 0.03);
    let profile = [
        [0.0, 0.0],
        [0.9, 0.0],
        [1.0 - edge, 0.0],
        [1.0, 0.0],
        [1.0, edge],
        [1.0, top - edge],
        [1.0, top],
        [1.0 - edge, top],
        [0.9, top],
        [0.0, top],
    ];
    turned(&profile, 96)
}

/// A trefoil of twisted rope, with its lowest point 0.95 below its middle.
pub fn rope_knot() -> Primitive {
    shapes::knot([2.0, 3.0], [40, 440], |along, around| 0.175 + 0.035 * ((around * 4.0 + along * 15.0) * TAU).cos())
}

/// A twisted, fluted candle, 1 tall, with a hollow top whose thin rim glows.
pub fn candle() -> Primitive {
    let profile = [
        [0.0, 0.0],
        [0.2, 0.0],
        [0.27, 0.0],
        [0.27, 0.08],
        [0.26, 0.35],
        [0.25, 0.65],
        [0.25, 0.94],
        [0.24, 1.02],
        [0.2, 0.97],
        [0.15, 0.88],
        [0.0, 0.87],
    ];
    lathe([96, 88], |v, angle| {
        let at = spline(&profile, v);
        vec2(at.x * (1.0 + 0.11 * (8.0 * angle + 9.0 * at.y).cos()), at.y)
    })
}

/// A ball with deep ridges, as a sea urchin's shell has. It is 1 in radius.
pub fn urchin() -> Primitive {
    lathe([168, 72], |v, angle| {
        let (ring, height) = ((v * PI).sin().max(0.0), -(v * PI).cos());
        vec2(ring * (0.86 + 0.17 * ring * (12.0 * angle + 4.0 * height).cos()), 0.9 * (height + 1.0))
    })
}

/// 1 tall.
pub fn goblet() -> Primitive {
    let outside = [
        [0.0, 0.0],
        [0.2, 0.0],
        [0.24, 0.0],
        [0.24, 0.022],
        [0.04, 0.035],
        [0.018, 0.12],
        [0.018, 0.36],
        [0.05, 0.44],
        [0.27, 0.52],
        [0.28, 0.76],
        [0.21, 0.99],
    ];
    let inside = [[0.205, 1.003], [0.198, 0.99], [0.266, 0.76], [0.255, 0.535], [0.05, 0.465], [0.0, 0.465]];
    turned(&[&outside[..], &inside[..]].concat(), 64)
}

/// A chess pawn, 1 tall.
pub fn pawn() -> Primitive {
    let base =
        [[0.0, 0.0], [0.25, 0.0], [0.31, 0.0], [0.31, 0.09], [0.24, 0.11], [0.27, 0.17], [0.13, 0.25], [0.08, 0.56]];
    let head = [[0.21, 0.59], [0.21, 0.63], [0.06, 0.66], [0.18, 0.73], [0.19, 0.9], [0.09, 1.0], [0.0, 1.0]];
    turned(&[&base[..], &head[..]].concat(), 56)
}
