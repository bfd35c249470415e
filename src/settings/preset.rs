//! Presets: everything that decides a picture, as readable TOML.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use toml::Table;

use super::{AUTO, AddedModel, Asset, Camera, Ground, Light, MaterialOverride, ObjectOverride, Settings, line_of};
use crate::files;
use crate::source::KernelTree;

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/presets");

/// Each format only adds to the one before.
const VERSION: u32 = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub version: u32,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    pub scene: Asset,
    /// If absent: the built-in studio sky for a scene that its own lights leave black, and black for any other.
    pub environment: Option<Asset>,
    /// In degrees.
    pub environment_blur: Option<f32>,
    /// The frames in which the scene turns once.
    pub turntable: Option<u32>,
    /// An id or a back end. Where it is missing, the best usable device stands in.
    pub device: Option<String>,
    /// A photograph that PNG files and the window show behind the picture.
    pub backdrop: Option<Asset>,
    /// Which of the scene's cameras, if not the first.
    pub scene_camera: Option<String>,
    /// If absent, the scene's own.
    pub camera: Option<Camera>,
    /// Whatever is left out has its default. A name that the kernels do not declare is kept.
    #[serde(default)]
    pub settings: Table,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub materials: BTreeMap<String, MaterialOverride>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub objects: BTreeMap<String, ObjectOverride>,
    pub ground: Option<Ground>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lights: BTreeMap<String, Light>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<AddedModel>,
}

impl Preset {
    /// It starts the comment in a picture's note that lists the kernel files that were edited.
    pub const EDITED_KERNELS: &str = "# Rendered with edits to the kernel files ";

    /// A scene as it is, with default settings.
    pub fn for_scene(scene: Asset) -> Self {
        Self {
            version: VERSION,
            name: scene.short_name(),
            description: String::new(),
            scene,
            environment: None,
            environment_blur: None,
            turntable: None,
            models: Vec::new(),
            device: None,
            backdrop: None,
            scene_camera: None,
            camera: None,
            ground: None,
            lights: BTreeMap::new(),
            settings: Table::new(),
            materials: BTreeMap::new(),
            objects: BTreeMap::new(),
        }
    }

    /// The presets that are built into the program, by the names of their files or of their features.
    pub fn shipped() -> BTreeMap<String, Self> {
        let parse = |text: &str| Self::parse(text).expect("the shipped presets are tested");
        let own = SHIPPED.files().filter(|file| Self::is_preset(file.path()));
        let own = own.map(|file| {
            (file.path().with_extension("").display().to_string(), parse(&files::decode_text(file.contents())))
        });
        let kernels = KernelTree::shipped();
        let of_a_feature = |(name, _): (&str, &str)| {
            Some((name.to_owned(), parse(kernels.file(&format!("features/{name}/preset.toml"))?)))
        };
        own.chain(kernels.feature_files().filter_map(of_a_feature)).collect()
    }

    /// What opens when nothing is named.
    pub fn first() -> Self {
        Self::shipped().remove("studio").expect("the shipped presets are tested")
    }

    /// A JPEG, by the name that [`Self::shipped`] gives.
    pub fn shipped_thumbnail(name: &str) -> Option<&'static [u8]> {
        SHIPPED.get_file(format!("thumbnails/{name}.jpg")).map(include_dir::File::contents)
    }

    pub fn is_preset(path: &Path) -> bool {
        files::extension_of(path) == "toml"
    }

    /// The format that `text` is in, if that is newer than this release reads.
    pub(super) fn newer_format(text: &str) -> Option<i64> {
        toml::from_str::<Table>(text).ok()?.get("version")?.as_integer().filter(|&version| version > VERSION.into())
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        let located = |error: toml::de::Error| {
            let line = line_of(text, error.span());
            // In double quotes, TOML takes a backslash for the start of an escape.
            let is_a_windows_path = error.message().contains("escape") || error.message().contains("unicode");
            if is_a_windows_path && text.lines().nth(line - 1).is_some_and(|line| line.contains('\\')) {
                return windows_path(line);
            }
            anyhow!("line {line}: {}. Correct that line", error.message().trim())
        };
        // A newer version may hold fields that are errors to this one.
        if let Some(version) = Self::newer_format(text) {
            bail!("it is in format {version}, and this kernelscope reads up to {VERSION}. Upgrade kernelscope");
        }
        let version = toml::from_str::<Table>(text).map_err(located)?.get("version").and_then(toml::Value::as_integer);
        ensure!(version.is_some(), "it has no `version = {VERSION}` line. Put one at the top, with no quotes");

        let preset: Self = toml::from_str(text).map_err(located)?;
        // A path such as "textures\new.hdr" is valid TOML, with a line break in it.
        if preset.paths().any(|path| path.to_string_lossy().contains(char::is_control)) {
            return Err(windows_path(1 + text.lines().position(|line| line.contains('\\')).unwrap_or(0)));
        }
        ensure!(preset.lights.len() <= Light::MOST, "it has more than {} lights. Put them in the scene", Light::MOST);
        preset.lights.iter().try_for_each(|(name, light)| light.validate(name))?;
        ensure!(
            preset.ground.and_then(|ground| ground.height).is_none_or(|height| height.abs() < 1e12),
            "the ground's height must be finite"
        );
        ensure!(
            preset.ground.and_then(|ground| ground.sweep).is_none_or(f32::is_finite),
            "the ground's sweep must be finite"
        );
        ensure!(
            preset.environment_blur.is_none_or(|blur| (0.0..=90.0).contains(&blur)),
            "environment_blur must be from 0 to 90"
        );
        ensure!(preset.turntable != Some(0), "the turntable must take at least 1 frame");
        ensure!(
            preset.models.len() <= AddedModel::MOST,
            "it adds more than {} models. Put them in the scene",
            AddedModel::MOST
        );
        preset.models.iter().try_for_each(|model| model.placement.validate(&model.file.short_name()))?;
        preset.camera.as_ref().map_or(Ok(()), Camera::validate)?;
        preset.objects.iter().try_for_each(|(name, object)| object.validate(name))?;
        let of_objects = preset.objects.iter().filter_map(|(name, object)| Some((name, object.material.as_ref()?)));
        preset.materials.iter().chain(of_objects).try_for_each(|(name, material)| material.validate(name))?;
        Ok(preset)
    }

    /// With every setting, so that a later change of a default cannot change the picture.
    pub fn complete(&self, settings: &Settings) -> Self {
        let mut stored = Self { version: self.least_version(), settings: settings.table().clone(), ..self.clone() };
        // Whoever opens it gets the tuning of their own device.
        stored.settings.extend(settings.schema().knobs().map(|knob| (knob.name.clone(), AUTO.into())));
        // What was asked for is kept, also where these kernels or this feature set do not grant it.
        for (name, wish) in &self.settings {
            let tidied = settings.schema().find(name).and_then(|setting| setting.accept(wish).ok());
            stored.settings.insert(name.clone(), tidied.unwrap_or_else(|| wish.clone()));
        }
        stored
    }

    /// A preset that uses nothing of the newest format is saved in the one before, which more people can open.
    fn least_version(&self) -> u32 {
        let mut materials =
            self.materials.values().chain(self.objects.values().filter_map(|object| object.material.as_ref()));
        let needs_the_newest = self.environment_blur.is_some()
            || self.turntable.is_some()
            || !self.models.is_empty()
            || self.ground.is_some_and(|ground| ground.sweep.is_some())
            || self.lights.values().any(|light| light.kind.is_some() || light.cone.is_some())
            || self.objects.values().any(|object| object.placement.is_some())
            || materials.any(|one| one.parameters.is_some() || one.look.is_some_and(|look| !look.has_subsurface()));
        if needs_the_newest { VERSION } else { VERSION - 1 }
    }

    /// An override that ends up changing nothing is dropped.
    pub fn change_object(&mut self, name: &str, change: impl FnOnce(&mut ObjectOverride)) {
        let mut object = self.objects.remove(name).unwrap_or_default();
        change(&mut object);
        object.material.take_if(|material| *material == MaterialOverride::default());
        object.placement.take_if(|placement| *placement == super::Placement::default());
        self.objects.extend((object != ObjectOverride::default()).then(|| (name.to_owned(), object)));
    }

    /// A light or the ground, with its overrides.
    pub fn remove_addition(&mut self, name: &str) {
        self.lights.remove(name);
        self.objects.remove(name);
        self.materials.remove(name);
    }

    pub fn photograph(&self) -> Option<&Asset> {
        self.backdrop.as_ref().filter(|&backdrop| *backdrop != Asset::Nothing)
    }

    /// The scene, the environment, the backdrop and the added models, where they are files.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let assets = [Some(&self.scene), self.environment.as_ref(), self.backdrop.as_ref()].into_iter().flatten();
        assets
            .chain(self.models.iter().map(|model| &model.file))
            .filter_map(|asset| if let Asset::File(path) = asset { Some(path.as_path()) } else { None })
    }

    /// The same, each in its place in that order.
    pub fn paths_mut(&mut self) -> Vec<Option<&mut PathBuf>> {
        let assets = [Some(&mut self.scene), self.environment.as_mut(), self.backdrop.as_mut()].into_iter();
        let assets = assets.chain(self.models.iter_mut().map(|model| Some(&mut model.file)));
        assets.map(|asset| if let Some(Asset::File(path)) = asset { Some(path) } else { None }).collect()
    }
}

fn windows_path(line: usize) -> anyhow::Error {
    anyhow!(
        "line {line}: a backslash starts an escape within double quotes. Write the path with / or in 'single quotes'"
    )
}
