//! Every change that can be made to a preset.

use crate::settings::{AddedModel, Asset, Camera, Ground, Light, MaterialOverride, ObjectOverride, Preset, Value};

/// `None` takes a value back to what the scene or the default has.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    Setting(String, Option<Value>),
    Camera(Option<Camera>),
    /// It also drops the preset's own camera.
    SceneCamera(Option<String>),
    Material(String, MaterialOverride),
    Object(String, ObjectOverride),
    /// Removing a light or the ground also removes its overrides.
    Light(String, Option<Light>),
    Ground(Option<Ground>),
    Environment(Option<Asset>),
    EnvironmentBlur(Option<f32>),
    Photograph(Option<Asset>),
    Turntable(Option<u32>),
    /// One past the last adds a model.
    Model(usize, AddedModel),
    RemoveModel(usize),
    Description(String),
    /// All but the device.
    Replace(Box<Preset>),
    Several(Vec<Edit>),
}

impl Edit {
    pub fn set(name: &str, value: impl Into<Value>) -> Self {
        Self::Setting(name.to_owned(), Some(value.into()))
    }

    pub fn reset(name: &str) -> Self {
        Self::Setting(name.to_owned(), None)
    }

    /// This edit of an experimental feature, and the feature set that it needs.
    pub fn with_experimental(self) -> Self {
        Self::Several(vec![self, Self::set("feature_set", "experimental")])
    }

    pub fn apply_to(self, preset: &mut Preset) {
        match self {
            Self::Setting(name, Some(value)) => _ = preset.settings.insert(name, value),
            Self::Setting(name, None) => _ = preset.settings.remove(&name),
            Self::Camera(camera) => preset.camera = camera,
            Self::SceneCamera(name) => (preset.scene_camera, preset.camera) = (name, None),
            Self::Material(name, change) if change == MaterialOverride::default() => _ = preset.materials.remove(&name),
            Self::Material(name, change) => _ = preset.materials.insert(name, change),
            Self::Object(name, change) => preset.change_object(&name, |object| *object = change),
            Self::Light(name, Some(light)) => _ = preset.lights.insert(name, light),
            Self::Light(name, None) => preset.remove_addition(&name),
            Self::Ground(Some(ground)) => preset.ground = Some(ground),
            Self::Ground(None) => {
                preset.ground.take().iter().for_each(|_| preset.remove_addition(crate::scene::GROUND))
            }
            Self::Environment(environment) => preset.environment = environment,
            Self::EnvironmentBlur(blur) => preset.environment_blur = blur,
            Self::Photograph(photograph) => preset.backdrop = photograph,
            Self::Turntable(frames) => preset.turntable = frames,
            Self::Model(index, model) => match preset.models.get_mut(index) {
                Some(own) => *own = model,
                None => preset.models.push(model),
            },
            Self::RemoveModel(index) => remove_model(preset, index),
            Self::Description(text) => preset.description = text,
            Self::Replace(other) => *preset = Preset { device: preset.device.take(), ..*other },
            Self::Several(edits) => edits.into_iter().for_each(|edit| edit.apply_to(preset)),
        }
    }
}

/// The models after it move up, and the names in their overrides with them.
fn remove_model(preset: &mut Preset, removed: usize) {
    let count = preset.models.len();
    if removed >= count {
        return;
    }
    preset.models.remove(removed);
    let renamed = |name: String| match (removed..count)
        .find_map(|index| Some((index, name.strip_prefix(&AddedModel::prefix(index))?)))
    {
        Some((index, rest)) => (index > removed).then(|| AddedModel::prefix(index - 1) + rest),
        None => Some(name),
    };
    preset.objects = std::mem::take(&mut preset.objects)
        .into_iter()
        .filter_map(|(name, change)| Some((renamed(name)?, change)))
        .collect();
    preset.materials = std::mem::take(&mut preset.materials)
        .into_iter()
        .filter_map(|(name, change)| Some((renamed(name)?, change)))
        .collect();
}
