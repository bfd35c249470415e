//! The camera as users store and move it.

use anyhow::{Result, ensure};
use glam::{DVec3, Quat, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::abi;

/// Its points are in double precision, since a scene may lie at map coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Camera {
    pub position: DVec3,
    /// The point that it looks at and orbits around.
    pub target: DVec3,
    #[serde(default = "default_up")]
    pub up: Vec3,
    /// Vertical, in degrees. It stays fixed when the picture's shape changes.
    #[serde(default = "default_field_of_view")]
    pub field_of_view: f32,
    /// If given, the camera is orthographic and sees this much from bottom to top.
    pub orthographic_height: Option<f32>,
    /// The lens's diameter, in the scene's units. At 0 everything is sharp.
    #[serde(default)]
    pub aperture: f32,
    /// A point that is sharp. If absent, the target is.
    pub focus: Option<DVec3>,
}

/// A camera, with what only one from a scene's file has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewpoint {
    pub camera: Camera,
    /// The nearest and the furthest that it sees.
    pub depth_range: [f32; 2],
    /// If it moves while the shutter is open, where its poses start among the scene's. Otherwise NONE.
    pub first_pose: u32,
}

impl From<Camera> for Viewpoint {
    fn from(camera: Camera) -> Self {
        Self { camera, depth_range: [0.0, f32::MAX], first_pose: abi::NONE }
    }
}

impl Viewpoint {
    /// As the kernels see it, whose coordinates count from the scene's origin.
    pub fn relative_to(self, origin: DVec3) -> Self {
        Self { camera: self.camera.moved_by(-origin), ..self }
    }

    pub fn for_kernels(&self) -> abi::Camera {
        let ([near_plane, far_plane], first_pose) = (self.depth_range, self.first_pose);
        abi::Camera { near_plane, visible_depth: far_plane - near_plane, first_pose, ..self.camera.for_kernels() }
    }

    /// Whether any of its rays may start within a box, in a picture that is `aspect` times as wide as it is high.
    pub fn may_start_in(&self, [low, high]: [Vec3; 2], aspect: f32) -> bool {
        let axes = self.for_kernels();
        // The pixel filter reaches a little past the picture's edge.
        let half_height = 2.0 * (axes.half_height + axes.half_slope * axes.near_plane);
        let reach = axes.right.abs() * (half_height * aspect + axes.lens_radius)
            + axes.up.abs() * (half_height + axes.lens_radius);
        let middle = axes.position + axes.forward * axes.near_plane;
        self.first_pose != abi::NONE || ((middle + reach).cmpge(low) & (middle - reach).cmple(high)).all()
    }
}

fn default_up() -> Vec3 {
    Vec3::Y
}

fn default_field_of_view() -> f32 {
    35.0
}

impl Camera {
    pub fn looking(position: impl Into<DVec3>, target: impl Into<DVec3>, field_of_view: f32) -> Self {
        Self {
            position: position.into(),
            target: target.into(),
            up: default_up(),
            field_of_view,
            orthographic_height: None,
            aperture: 0.0,
            focus: None,
        }
    }

    /// Of the ball around a box, or 1 if that is a point.
    pub fn radius_of([low, high]: [Vec3; 2]) -> f32 {
        Some(low.distance(high) / 2.0).filter(|&radius| radius > 0.0).unwrap_or(1.0)
    }

    /// A three-quarter view of a box.
    pub fn framing([low, high]: [Vec3; 2]) -> Self {
        let distance = Self::radius_of([low, high]) / (default_field_of_view().to_radians() / 2.0).sin();
        let center = low.midpoint(high);
        Self::looking(center + Vec3::new(0.45, 0.35, 1.0).normalize() * distance, center, default_field_of_view())
    }

    pub fn moved_by(self, step: DVec3) -> Self {
        Self {
            position: self.position + step,
            target: self.target + step,
            focus: self.focus.map(|focus| focus + step),
            ..self
        }
    }

    /// From its target.
    pub fn distance(&self) -> f32 {
        self.position.distance(self.target) as f32
    }

    /// In degrees around its target, from +Z.
    pub fn azimuth(&self) -> f32 {
        super::Light::angles_of(self.position - self.target)[0]
    }

    /// Half the height that it sees at its target.
    pub fn half_height(&self) -> f32 {
        self.project(self.target).w
    }

    /// In millimetres, on film that is 24 high.
    pub fn focal_length(&self) -> f32 {
        12.0 / (self.field_of_view.to_radians() / 2.0).tan()
    }

    pub fn set_focal_length(&mut self, millimetres: f32) {
        self.field_of_view = 2.0 * (12.0 / millimetres).atan().to_degrees();
    }

    /// Takes it by `angle` radians around the vertical through `pivot`.
    pub fn turned(self, angle: f32, pivot: DVec3) -> Self {
        let turn = Quat::from_rotation_y(angle);
        let around = |point: DVec3| pivot + turn.as_dquat() * (point - pivot);
        Self {
            position: around(self.position),
            target: around(self.target),
            focus: self.focus.map(around),
            up: turn * self.up,
            ..self
        }
    }

    /// Looks at a ball from where it is looking now, and from so far that the ball fills the picture's height.
    pub fn framed_on(self, center: DVec3, radius: f32) -> Self {
        let distance = radius / (self.field_of_view.to_radians() / 2.0).sin();
        let position = center + (self.position - self.target).normalize() * f64::from(distance);
        Self { position, target: center, orthographic_height: self.orthographic_height.map(|_| 2.0 * radius), ..self }
    }

    /// Turns where it stands, as a head does, by radians.
    pub fn look_around(&mut self, by: Vec2) {
        let position = self.position;
        self.orbit(by);
        (self.target, self.position) = (self.target + position - self.position, position);
    }

    /// Moves right, straight up, and ahead.
    pub fn fly(&mut self, step: Vec3) {
        let axes = self.for_kernels();
        let step = (axes.right * step.x + Vec3::Y * step.y + axes.forward * step.z).as_dvec3();
        (self.position, self.target) = (self.position + step, self.target + step);
    }

    pub fn validate(&self) -> Result<()> {
        ensure!(
            self.position.as_vec3().is_finite() && (self.target - self.position).as_vec3().try_normalize().is_some(),
            "the camera's position and target must be finite, and differ"
        );
        ensure!(
            self.field_of_view > 0.0 && self.field_of_view < 180.0,
            "the camera's field_of_view must be between 0 and 180 degrees"
        );
        ensure!(
            self.orthographic_height.is_none_or(|height| height > 0.0 && height.is_finite()),
            "the camera's orthographic_height must be above 0"
        );
        ensure!(
            (0.0..1e12).contains(&self.aperture) && self.focus.is_none_or(DVec3::is_finite),
            "the camera's aperture must be 0 or more, and its focus finite"
        );
        Ok(())
    }

    pub fn for_kernels(&self) -> abi::Camera {
        let forward = (self.target - self.position).normalize().as_vec3();
        // Straight up or down, any roll will do.
        let right = forward.cross(self.up).normalize_or(forward.any_orthonormal_vector());
        abi::Camera {
            position: self.position.as_vec3(),
            forward,
            right,
            up: right.cross(forward),
            half_slope: if self.orthographic_height.is_some() {
                0.0
            } else {
                (self.field_of_view.to_radians() / 2.0).tan()
            },
            half_height: self.orthographic_height.unwrap_or(0.0) / 2.0,
            lens_radius: self.aperture / 2.0,
            // The camera may have moved past it.
            focus_distance: self
                .focus
                .map(|focus| (focus - self.position).as_vec3().dot(forward))
                .filter(|&ahead| ahead > 0.0)
                .unwrap_or(self.distance()),
            near_plane: 0.0,
            visible_depth: f32::MAX,
            first_pose: abi::NONE,
        }
    }

    /// Where a point is in the picture: x and y from its middle in half heights, with y up, over w. Behind, z is negative.
    pub fn project(&self, point: DVec3) -> glam::Vec4 {
        let (axes, offset) = (self.for_kernels(), (point - self.position).as_vec3());
        let depth = offset.dot(axes.forward);
        glam::vec4(offset.dot(axes.right), offset.dot(axes.up), depth, axes.half_height + axes.half_slope * depth)
    }

    /// Turns about the vertical and tilts, around the target, by radians.
    pub fn orbit(&mut self, by: Vec2) {
        let axes = self.for_kernels();
        let turn = Quat::from_rotation_y(-by.x) * Quat::from_axis_angle(axes.right, -by.y);
        self.position = self.target + turn.as_dquat() * (self.position - self.target);
        self.up = turn * axes.up;
    }

    /// How far a point must move to follow a drag, measured in picture heights with y down.
    pub fn step_for(&self, drag: Vec2, point: DVec3) -> DVec3 {
        let axes = self.for_kernels();
        ((axes.right * drag.x - axes.up * drag.y) * 2.0 * self.project(point).w).as_dvec3()
    }

    /// Slides so that the target follows a drag.
    pub fn pan(&mut self, by: Vec2) {
        let step = -self.step_for(by, self.target);
        self.position += step;
        self.target += step;
    }

    /// Makes the target look `factor` times as large. What lies at `anchor` stays there: it counts picture heights from the middle, with y down.
    pub fn zoom(&mut self, factor: f32, anchor: Vec2) {
        let mut zoomed = *self;
        zoomed.pan(anchor * (1.0 / factor - 1.0));
        match &mut zoomed.orthographic_height {
            Some(height) => *height /= factor,
            None => zoomed.position = zoomed.target + (self.position - self.target) / f64::from(factor),
        }
        if zoomed.validate().is_ok() {
            *self = zoomed;
        }
    }
}
