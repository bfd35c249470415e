//! A shot is a preset resolved once into all that decides a picture. Whoever asks whether two pictures are the same asks here.

mod changes;
mod job_files;

pub use changes::changes_between;
pub use job_files::{FileRole, JobFile, JobFiles};

use std::sync::Arc;

use serde::Serialize;

use crate::scene::{Dressing, Scene};
use crate::settings::{
    AddedModel, Affects, Asset, Camera, Overrides, Preset, Settings, Shaping, SkyShaping, Table, Viewpoint,
};

#[derive(Clone, Debug)]
pub struct Shot {
    pub staging: Staging,
    pub shaping: Shaping,
    /// It lies behind the picture, and changes no sample.
    pub photograph: Option<Asset>,
    pub settings: Settings,
}

/// What a shot takes from its preset, apart from the settings.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Staging {
    pub scene: Asset,
    /// If absent, [`Shot::environment`] chooses.
    pub environment: Option<Asset>,
    pub environment_blur: Option<f32>,
    pub models: Vec<AddedModel>,
    pub scene_camera: Option<String>,
    /// It takes the place of the scene's.
    pub camera: Option<Camera>,
    pub overrides: Arc<Overrides>,
}

/// Equal for two shots that are the same, as far as was asked.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Identity {
    pub staging: Staging,
    settings: Table,
}

impl Shot {
    pub fn new(preset: &Preset, settings: Settings) -> Self {
        let photograph = preset.photograph().cloned();
        let turn = Self::turn(preset, &settings);
        let rotation = f64::from(settings.number("environment_rotation") + turn.to_degrees());
        let settings = settings.with((turn != 0.0).then(|| ("environment_rotation", rotation.into())));
        let overrides = Arc::new(Overrides {
            turn,
            materials: preset.materials.clone(),
            objects: preset.objects.clone(),
            lights: preset.lights.clone(),
            ground: preset.ground,
            is_transparent: settings.flag("transparent") || photograph.is_some(),
            has_lens: preset.camera.is_some_and(|camera| camera.aperture > 0.0),
        });
        let (scene, environment) = (preset.scene.clone(), preset.environment.clone());
        let staging = Staging {
            scene,
            environment,
            environment_blur: preset.environment_blur,
            models: preset.models.clone(),
            scene_camera: preset.scene_camera.clone(),
            camera: preset.camera,
            overrides,
        };
        Self { staging, shaping: Shaping::new(preset, &settings), photograph, settings }
    }

    /// As [`Overrides::turn`].
    pub fn turn(preset: &Preset, settings: &Settings) -> f32 {
        preset
            .turntable
            .map_or(0.0, |frames| -std::f32::consts::TAU * (settings.number("frame") / frames as f32).fract())
    }

    pub fn sky_shaping(&self) -> SkyShaping {
        SkyShaping {
            mis_compensation: self.settings.number("mis_compensation"),
            blur: self.staging.environment_blur.unwrap_or(0.0),
        }
    }

    /// It leaves out the settings that affect less than `least`.
    pub fn identity(&self, least: Affects) -> Identity {
        Identity { staging: self.staging.clone(), settings: self.settings.affecting(least) }
    }

    /// The stated one. Otherwise a scene that its own lights leave black gets the studio, which needs the dressed scene to tell.
    pub fn environment(&self, dressing: Option<&Dressing>) -> Option<Asset> {
        let automatic = |dressing: &Dressing| if dressing.is_lit { Asset::Nothing } else { Asset::builtin("studio") };
        self.staging.environment.clone().or_else(|| dressing.map(automatic))
    }

    /// In the file's own coordinates.
    pub fn viewpoint(&self, scene: &Scene) -> Viewpoint {
        let viewpoint = scene.viewpoint_of(self.staging.camera, self.staging.scene_camera.as_deref());
        match self.staging.overrides.turn {
            0.0 => viewpoint,
            turn => {
                Viewpoint { depth_range: viewpoint.depth_range, ..viewpoint.camera.turned(turn, scene.middle()).into() }
            }
        }
    }
}
