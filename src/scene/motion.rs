//! Animation: where things are at a time, and while the shutter is open.

use std::sync::Arc;

use glam::Affine3A;
use rayon::prelude::*;

use super::Model;
use crate::abi::MOTION_STEPS;

/// A value at any time, in seconds.
pub type Track<T> = Arc<dyn Fn(f32) -> T + Send + Sync>;

impl Model {
    /// Animates the object that was placed last.
    pub fn animate_last(&mut self, track: impl Fn(f32) -> Affine3A + Send + Sync + 'static) {
        if let Some(object) = self.objects.last_mut() {
            object.track = Some(Arc::new(track));
        }
    }

    pub fn is_animated(&self) -> bool {
        self.camera_track.is_some() || self.objects.iter().any(|object| object.track.is_some())
    }

    /// For an exposure of `shutter` seconds around `time`. The camera stands still, where it is at `time`.
    pub fn pose(&mut self, time: f32, shutter: f32) {
        let posed = self.camera_track.as_ref().map(|track| track(time));
        self.camera = posed.filter(|camera| camera.validate().is_ok()).or(self.camera);

        self.objects.par_iter_mut().for_each(|object| {
            let Some(track) = &object.track else { return };
            let at_step = |step: u32| track(time + shutter * (step as f32 / MOTION_STEPS as f32 - 0.5));
            let (middle, poses): (_, Vec<Affine3A>) = (track(time), (0..=MOTION_STEPS).map(at_step).collect());
            let moves = poses.iter().any(|pose| *pose != middle);
            // A moving object is an instance, which rays enter through the inverse.
            let is_traceable = middle.inverse().is_finite() && poses.iter().all(Affine3A::is_finite);
            (object.world_from_object, object.poses) = (middle, if moves && is_traceable { poses } else { Vec::new() });
        });
    }
}
