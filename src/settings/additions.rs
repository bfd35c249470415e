//! What a preset can add to its scene.

use anyhow::{Result, ensure};
use glam::{DVec3, EulerRot, Quat, Vec3, vec3};
use serde::{Deserialize, Serialize};

use super::{Asset, Camera};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ground {
    /// If absent, the scene stands on it.
    pub height: Option<f64>,
    /// If given, it curves up into a wall, which faces this many degrees around the vertical from +Z.
    pub sweep: Option<f32>,
}

/// How an object or a model is moved from where its file has it. It turns and grows about its own middle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Placement {
    pub offset: DVec3,
    /// In degrees about each axis: first Z, then X, then Y.
    pub turn: Vec3,
    pub scale: f32,
}

impl Default for Placement {
    fn default() -> Self {
        Self { offset: DVec3::ZERO, turn: Vec3::ZERO, scale: 1.0 }
    }
}

impl Placement {
    pub fn rotation(&self) -> Quat {
        let [x, y, z] = self.turn.to_array().map(f32::to_radians);
        Quat::from_euler(EulerRot::YXZ, y, x, z)
    }

    pub fn turned_by(self, turn: Quat) -> Self {
        let (y, x, z) = (turn * self.rotation()).to_euler(EulerRot::YXZ);
        Self { turn: vec3(x, y, z).map(f32::to_degrees), ..self }
    }

    pub fn validate(&self, name: &str) -> Result<()> {
        let is_valid =
            self.offset.abs().max_element() < 1e12 && self.turn.is_finite() && (1e-9..=1e9).contains(&self.scale);
        ensure!(is_valid && self.offset.is_finite(), "the placement of {name:?} must be finite, with a scale above 0");
        Ok(())
    }
}

/// A further file whose objects join the scene's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddedModel {
    pub file: Asset,
    /// It is first made one unit across, and stood on the origin. So its file's units do not matter.
    #[serde(default)]
    pub is_fitted: bool,
    #[serde(default)]
    pub placement: Placement,
}

impl AddedModel {
    pub const MOST: usize = 64;

    /// What the names of a model's objects and materials start with. `index` counts from 0.
    pub fn prefix(index: usize) -> String {
        format!("Model {}: ", index + 2)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum LightKind {
    Area,
    Point,
    Spot,
    Sun,
}

impl LightKind {
    pub const ALL: [Self; 4] = [Self::Area, Self::Point, Self::Spot, Self::Sun];
}

/// It shines towards its target. An area light is a square, and the other kinds have no size.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Light {
    /// If absent, it is an area light.
    pub kind: Option<LightKind>,
    /// The full angle of a spot, in degrees.
    pub cone: Option<f32>,
    pub position: DVec3,
    pub target: DVec3,
    /// An area light's side.
    #[serde(default = "one")]
    pub size: f32,
    /// At 1, a white surface at the target reads about 1, however large or far the light is.
    pub brightness: f32,
    #[serde(default = "white")]
    pub color: Vec3,
    /// To the camera. Reflections always show it.
    #[serde(default)]
    pub visible: bool,
}

const OWN_LAMP: &str = "Scene's lamp ";

fn one() -> f32 {
    1.0
}

fn white() -> Vec3 {
    Vec3::ONE
}

impl Light {
    pub const MOST: usize = 256;
    /// In radii of the subject.
    pub const RIG_DISTANCE: f32 = 3.5;
    pub const USUAL_CONE: f32 = 45.0;

    pub fn kind(&self) -> LightKind {
        self.kind.unwrap_or(LightKind::Area)
    }

    /// The name under which a preset can put a light in the place of one of the scene's own lamps.
    pub fn name_of_lamp(index: usize) -> String {
        format!("{OWN_LAMP}{}", index + 1)
    }

    pub fn is_name_of_a_lamp(name: &str) -> bool {
        name.starts_with(OWN_LAMP)
    }

    /// Key, fill and rim, around what `camera` looks at, for a subject of this `radius`.
    pub fn rig(camera: &Camera, radius: f32) -> [(&'static str, Self); 3] {
        let towards_camera = camera.azimuth();
        let light = |around: f32, above: f32, size: f32, brightness: f32, color: Vec3| {
            let mut light = Self {
                kind: None,
                cone: None,
                position: camera.position,
                target: camera.target,
                size: size * radius,
                brightness,
                color,
                visible: false,
            };
            light.move_to([towards_camera + around, above], Self::RIG_DISTANCE * radius);
            light
        };
        [
            ("Key light", light(-45.0, 40.0, 1.5, 0.9, vec3(1.0, 0.95, 0.88))),
            ("Fill light", light(60.0, 25.0, 2.5, 0.2, vec3(0.85, 0.92, 1.0))),
            ("Rim light", light(155.0, 35.0, 1.0, 1.1, Vec3::ONE)),
        ]
    }

    pub(super) fn angles_of(offset: DVec3) -> [f32; 2] {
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
            self.kind() != LightKind::Area || (1e-5..=1e3).contains(&(self.size / distance)),
            "the size of {name:?} must be from 0.00001 to 1000 times its distance"
        );
        ensure!(
            self.cone.is_none_or(|cone| cone > 0.0 && cone <= 180.0),
            "the cone of {name:?} must be above 0, and at most 180"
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
