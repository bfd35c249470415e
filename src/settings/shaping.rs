//! The part of a preset that changes a scene's geometry, and so its BVH.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{AddedModel, ParameterSource, Placement, Preset, Settings};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shaping {
    /// In seconds: the middle of the exposure, and its length.
    pub time: f32,
    pub shutter: f32,
    pub is_z_up: bool,
    /// The preset states no environment, so the import also judges whether the scene's own lights are enough.
    pub judges_light: bool,
    /// By the objects' names.
    pub subdivision: BTreeMap<String, u32>,
    pub placements: BTreeMap<String, Placement>,
    pub models: Vec<AddedModel>,
    pub parameters: Vec<ParameterSource>,
}

/// What changes an environment's texels and tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SkyShaping {
    pub mis_compensation: f32,
    /// In degrees.
    pub blur: f32,
}

impl Shaping {
    pub fn new(preset: &Preset, settings: &Settings) -> Self {
        let seconds = |frames: &str| settings.number(frames) / settings.number("frame_rate");
        let levels = preset.objects.iter().map(|(name, object)| (name.clone(), object.subdivision));
        Self {
            time: seconds("frame"),
            shutter: seconds("shutter"),
            judges_light: preset.environment.is_none(),
            is_z_up: settings.choice("up_axis") == "z",
            subdivision: levels.filter(|&(_, level)| level > 0 && settings.is_experimental()).collect(),
            placements: preset
                .objects
                .iter()
                .filter_map(|(name, object)| Some((name.clone(), object.placement?)))
                .collect(),
            models: preset.models.clone(),
            parameters: settings.schema().pipeline.parameter_sources(),
        }
    }

    pub fn moves_things(&self) -> bool {
        !self.placements.is_empty() || !self.models.is_empty()
    }

    /// Whether the two differ only in the time, and in where things stand.
    pub fn is_a_step_from(&self, other: &Self) -> bool {
        let files = |shaping: &Self| shaping.models.iter().map(|model| model.file.clone()).collect::<Vec<_>>();
        (self.is_z_up, self.judges_light, &self.subdivision, &self.parameters, files(self))
            == (other.is_z_up, other.judges_light, &other.subdivision, &other.parameters, files(other))
    }
}
