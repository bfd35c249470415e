//! The built-in environments.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

use crate::image::Picture;

fn paint(radiance: impl Fn(Vec3) -> Vec3) -> Picture {
    let (width, height) = (512, 256);
    Picture::from_fn(width, height, |x, y| {
        let (azimuth, polar) = (((x as f32 + 0.5) / width as f32 - 0.5) * TAU, (y as f32 + 0.5) / height as f32 * PI);
        radiance(vec3(polar.sin() * azimuth.cos(), polar.cos(), polar.sin() * azimuth.sin()))
    })
}

/// 1 inside a rectangle around `center`, with a soft edge. Its half sizes are tangents of angles.
fn softbox(direction: Vec3, center: Vec3, half_width: f32, half_height: f32) -> f32 {
    let center = center.normalize();
    let right = center.cross(Vec3::Y).normalize();
    let on_plane = direction / direction.dot(center).max(1e-3);
    let inside = |axis: Vec3, half: f32| ((half - on_plane.dot(axis).abs()) * 25.0).clamp(0.0, 1.0);
    inside(right, half_width) * inside(right.cross(center), half_height) * f32::from(direction.dot(center) > 0.0)
}

/// A warm key, a cool fill and a strip behind, in a dim grey room.
pub fn studio() -> Picture {
    paint(|direction| {
        vec3(0.10, 0.11, 0.13) * (1.2 + direction.y)
            + vec3(4.6, 4.25, 3.8) * softbox(direction, vec3(-0.75, 0.8, 0.55), 0.48, 0.38)
            + vec3(1.3, 1.6, 2.1) * softbox(direction, vec3(1.0, 0.35, 0.45), 0.25, 0.45)
            + vec3(3.6, 3.6, 3.8) * softbox(direction, vec3(0.45, 0.9, -0.6), 0.55, 0.16)
    })
}

pub fn sunset() -> Picture {
    let sun = vec3(-0.8, 0.27, -0.35).normalize();
    paint(|direction| {
        let sky = vec3(0.95, 0.62, 0.42).lerp(vec3(0.13, 0.25, 0.58), direction.y.max(0.0).powf(0.45));
        let ground = vec3(0.10, 0.08, 0.07);
        let nearness = direction.dot(sun);
        let glow = vec3(1.6, 0.8, 0.3) * nearness.max(0.0).powi(16)
            + vec3(1500.0, 980.0, 520.0) * ((nearness - 0.9994) * 5000.0).clamp(0.0, 1.0);
        ground.lerp(sky + glow, (direction.y * 30.0 + 1.0).clamp(0.0, 1.0))
    })
}
