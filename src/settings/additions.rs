//! What a preset can add to its scene.

use anyhow::{Result, ensure};
use glam::{DVec3, EulerRot, Quat, Vec3, vec3};
use serde::{Deserialize, Serialize};

use super::Camera;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ground {
    /// If absent, the scene stands on it.
    pub height: Option<f64>,
}

/// A square that shines towards its target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AreaLight {
    pub position: DVec3,
    pub target: DVec3,
    /// Its side.
    pub size: f32,
    /// At 1, a white surface at the target reads about 1, however large or far the light is.
    pub brightness: f32,
    #[serde(default = "white")]
    pub color: Vec3,
    /// To the camera. Reflections always show it.
    #[serde(default)]
    pub visible: bool,
}

fn white() -> Vec3 {
    Vec3::ONE
}

impl AreaLight {
    pub const MOST: usize = 256;

    /// Key, fill and rim, around what `camera` looks at, for a subject of this `radius`.
    pub fn rig(camera: &Camera, radius: f32) -> [(&'static str, Self); 3] {
        let towards_camera = Self::angles_of(camera.position - camera.target)[0];
        let light = |around: f32, above: f32, size: f32, brightness: f32, color: Vec3| {
            let mut light = Self {
                position: camera.position,
                target: camera.target,
                size: size * radius,
                brightness,
                color,
                visible: false,
            };
            light.move_to([towards_camera + around, above], 3.5 * radius);
            light
        };
        [
            ("Key light", light(-45.0, 40.0, 1.5, 0.9, vec3(1.0, 0.95, 0.88))),
            ("Fill light", light(60.0, 25.0, 2.5, 0.2, vec3(0.85, 0.92, 1.0))),
            ("Rim light", light(155.0, 35.0, 1.0, 1.1, Vec3::ONE)),
        ]
    }

    fn angles_of(offset: DVec3) -> [f32; 2] {
        let offset = offset.as_vec3();
        [offset.x.atan2(offset.z), offset.y.atan2(offset.x.hypot(offset.z))].map(f32::to_degrees)
    }

    /// In degrees: around the target, and above it.
    pub fn angles(&self) -> [f32; 2] {
        Self::angles_of(self.position - self.target)
    }

    /// From its target.
    pub fn distance(&self) -> f32 {
        self.position.distance(self.target) as f32
    }

    pub fn move_to(&mut self, [around, above]: [f32; 2], distance: f32) {
        self.position = self.target + (turn_by([around, above]) * Vec3::Z * distance).as_dvec3();
    }

    /// Anticlockwise, seen from the target.
    pub fn corners(&self) -> [DVec3; 4] {
        let turn = turn_by(self.angles());
        [(1.0, -1.0), (-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
            .map(|(x, y)| self.position + (turn * vec3(x, y, 0.0) * (self.size / 2.0)).as_dvec3())
    }

    pub fn validate(&self, name: &str) -> Result<()> {
        let distance = self.distance();
        ensure!(distance > 0.0 && distance < 1e12, "the position and target of {name:?} must be finite, and differ");
        ensure!(
            (1e-5..=1e3).contains(&(self.size / distance)),
            "the size of {name:?} must be from 0.00001 to 1000 times its distance"
        );
        let is_within = |value: &f32| (0.0..=1e6).contains(value);
        ensure!(
            self.color.extend(self.brightness).to_array().iter().all(is_within),
            "the brightness and color of {name:?} must be from 0 to 1000000"
        );
        Ok(())
    }
}

fn turn_by([around, above]: [f32; 2]) -> Quat {
    Quat::from_euler(EulerRot::YXZ, around.to_radians(), -above.to_radians(), 0.0)
}
