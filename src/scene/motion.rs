//! Animation: where things are at a time, and while the shutter is open.

use std::sync::Arc;

use glam::Affine3A;
use rayon::prelude::*;

use super::Model;
use crate::abi::MOTION_STEPS;

/// A value at any time, in seconds.
pub type Track<T> = Arc<dyn Fn(f32) -> T + Send + Sync>;

/// A value as the file stores it, and its track if it has one.
#[derive(Clone, Default)]
pub struct Animated<T> {
    pub at_rest: T,
    pub track: Option<Track<T>>,
}

impl<T: Copy + 'static> Animated<T> {
    pub fn at(&self, time: Option<f32>) -> T {
        self.track.as_ref().zip(time).map_or(self.at_rest, |(track, time)| track(time))
    }

    pub fn map<U>(&self, change: impl Fn(T) -> U + Send + Sync + 'static) -> Animated<U> {
        let at_rest = change(self.at_rest);
        Animated {
            at_rest,
            track: self.track.clone().map(|track| Arc::new(move |time| change(track(time))) as Track<U>),
        }
    }
}

impl Model {
    /// Animates the object that was placed last.
    pub fn animate_last(&mut self, track: impl Fn(f32) -> Affine3A + Send + Sync + 'static) {
        if let Some(object) = self.objects.last_mut() {
            object.track = Some(Arc::new(track));
        }
    }

    pub fn is_animated(&self) -> bool {
        self.cameras.iter().any(|camera| camera.view.track.is_some())
            || self.lamps.iter().any(|lamp| lamp.track.is_some())
            || self.objects.iter().any(|object| object.track.is_some())
            || !self.mesh_tracks.is_empty()
    }

    /// For an exposure of `shutter` seconds around `time`. Lamps and shapes stand still, as they are at `time`.
    pub fn pose(&mut self, time: f32, shutter: f32) {
        let steps = || (0..=MOTION_STEPS).map(move |step| time + shutter * (step as f32 / MOTION_STEPS as f32 - 0.5));
        for camera in &mut self.cameras {
            let view = &camera.view;
            let at =
                |time: f32| Some(view.at(Some(time))).filter(|posed| posed.validate().is_ok()).unwrap_or(view.at_rest);
            let (middle, poses): (_, Vec<_>) = (at(time), steps().map(at).collect());
            camera.poses = if poses.iter().any(|pose| *pose != middle) { poses } else { Vec::new() };
            camera.view.at_rest = middle;
        }
        self.lamps.iter_mut().for_each(|lamp| lamp.at_rest = lamp.at(Some(time)));
        self.mesh_tracks.iter().for_each(|(mesh, track)| self.meshes[*mesh] = track(time));

        self.objects.par_iter_mut().for_each(|object| {
            let Some(track) = &object.track else { return };
            let (middle, poses): (_, Vec<Affine3A>) = (track(time), steps().map(&**track).collect());
            let moves = poses.iter().any(|pose| *pose != middle);
            // A moving object is an instance, which rays enter through the inverse.
            let is_traceable = middle.inverse().is_finite() && poses.iter().all(Affine3A::is_finite);
            (object.world_from_object, object.poses) = (middle, if moves && is_traceable { poses } else { Vec::new() });
        });
    }
}
