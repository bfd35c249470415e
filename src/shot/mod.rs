//! A shot is a preset resolved once into all that decides a picture. Whoever asks whether two pictures are the same asks here.

mod changes;
mod job_files;

pub use changes::changes_between;
pub use job_files::{FileRole, JobFile, JobFiles};

use std::sync::Arc;

use serde::Serialize;

use crate::scene::{Dressing, Scene};
use crate::settings::{Affects, Asset, Camera, Overrides, Preset, Settings, Shaping, Table, Viewpoint};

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
        let overrides = Arc::new(Overrides {
            materials: preset.materials.clone(),
            objects: preset.objects.clone(),
            lights: preset.lights.clone(),
            ground: preset.ground,
            is_transparent: settings.flag("transparent") || photograph.is_some(),
            has_lens: preset.camera.is_some_and(|camera| camera.aperture > 0.0),
        });
        let (scene, environment) = (preset.scene.clone(), preset.environment.clone());
        let staging =
            Staging { scene, environment, scene_camera: preset.scene_camera.clone(), camera: preset.camera, overrides };
        Self { staging, shaping: Shaping::new(preset, &settings), photograph, settings }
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
        scene.viewpoint_of(self.staging.camera, self.staging.scene_camera.as_deref())
    }
}
