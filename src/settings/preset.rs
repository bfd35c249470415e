//! Presets: everything that decides a picture, as readable TOML.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use toml::Table;

use super::{AUTO, Asset, Camera, MaterialOverride, ObjectOverride, Overrides, Settings, line_of};
use crate::files;

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/presets");

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Preset {
    pub version: u32,
    #[serde(default)]
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    pub scene: Asset,
    /// If absent: the built-in studio sky for a scene with no light, and black for any other.
    pub environment: Option<Asset>,
    /// An id or a back end. Where it is missing, the best usable device stands in.
    pub device: Option<String>,
    /// If absent, the scene's own.
    pub camera: Option<Camera>,
    /// Whatever is left out has its default. A name that the kernels do not declare is kept.
    #[serde(default)]
    pub settings: Table,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub materials: BTreeMap<String, MaterialOverride>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub objects: BTreeMap<String, ObjectOverride>,
}

impl Preset {
    /// A scene as it is, with default settings.
    pub fn for_scene(scene: Asset) -> Self {
        Self {
            version: VERSION,
            name: scene.short_name(),
            description: String::new(),
            scene,
            environment: None,
            device: None,
            camera: None,
            settings: Table::new(),
            materials: BTreeMap::new(),
            objects: BTreeMap::new(),
        }
    }

    /// The presets that are built into the program, by their files' names.
    pub fn shipped() -> BTreeMap<String, Self> {
        let parse = |file: &include_dir::File| {
            let preset = Self::parse(&files::decode_text(file.contents())).expect("the shipped presets are tested");
            (file.path().with_extension("").display().to_string(), preset)
        };
        SHIPPED.files().filter(|file| Self::is_preset(file.path())).map(parse).collect()
    }

    /// What opens when nothing is named.
    pub fn first() -> Self {
        Self::shipped().remove("studio").expect("the shipped presets are tested")
    }

    pub fn is_preset(path: &Path) -> bool {
        files::extension_of(path) == "toml"
    }

    /// A preset's file, a shipped preset's name, or else a scene.
    pub fn open(argument: &Path) -> Result<Self> {
        if Self::is_preset(argument) {
            return Self::load(argument);
        }
        let text = argument.to_string_lossy().into_owned();
        if !argument.is_file() && argument.extension().is_none() && !text.contains(':') {
            let mut shipped = Self::shipped();
            return shipped.remove(&text.to_lowercase()).ok_or_else(|| {
                let names: Vec<&str> = shipped.keys().map(String::as_str).collect();
                anyhow!(
                    "{text:?} is neither a file nor a shipped preset ({}).{}",
                    names.join(", "),
                    super::suggestion(&text, names.clone())
                )
            });
        }
        let mut preset = Self::for_scene(text.into());
        preset.map_paths(real_path);
        Ok(preset)
    }

    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path)
            .map_err(|cause| anyhow!("Cannot open the preset {path:?}: {}. Check the path.", cause.kind()))?;
        let mut preset = Self::parse(&files::decode_text(&bytes))
            .map_err(|cause| anyhow!("Cannot open the preset {path:?}: {cause}."))?;
        let folder = real_path(files::folder_of(path));
        preset.map_paths(|asset| real_path(&folder.join(asset.to_string_lossy().replace('\\', "/"))));
        if preset.name.is_empty() {
            preset.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(preset)
    }

    fn parse(text: &str) -> Result<Self> {
        let located = |error: toml::de::Error| {
            anyhow!("line {}: {}. Correct that line", line_of(text, error.span()), error.message().trim())
        };
        // A newer version may hold fields that are errors to this one.
        let version = toml::from_str::<Table>(text).map_err(located)?.get("version").and_then(toml::Value::as_integer);
        ensure!(version.is_some(), "it has no `version = {VERSION}` line. Put one at the top, with no quotes");
        ensure!(
            version <= Some(VERSION.into()),
            "it is in format {}, and this kernelscope reads up to {VERSION}. Upgrade kernelscope",
            version.unwrap_or(0)
        );

        let preset: Self = toml::from_str(text).map_err(located)?;
        preset.camera.as_ref().map_or(Ok(()), Camera::validate)?;
        preset.objects.iter().try_for_each(|(name, object)| object.validate(name))?;
        let of_objects = preset.objects.iter().filter_map(|(name, object)| Some((name, object.material.as_ref()?)));
        preset.materials.iter().chain(of_objects).try_for_each(|(name, material)| material.validate(name))?;
        Ok(preset)
    }

    /// Writes every setting, so that a later change of a default cannot change the picture.
    /// Files are named relative to the preset, so that they can move together.
    pub fn save(&self, path: &Path, settings: &Settings) -> Result<()> {
        let mut stored = Self { version: VERSION, settings: settings.table().clone(), ..self.clone() };
        // Whoever opens it gets the tuning of their own device.
        stored.settings.extend(settings.schema().knobs().map(|knob| (knob.name.clone(), AUTO.into())));
        // What was asked for is kept, also where these kernels or this feature set do not grant it.
        for (name, wish) in &self.settings {
            let tidied = settings.schema().get(name).and_then(|setting| setting.accept(wish));
            stored.settings.insert(name.clone(), tidied.unwrap_or_else(|_| wish.clone()));
        }
        let folder = real_path(files::folder_of(path));
        stored.map_paths(|asset| {
            let relative = pathdiff::diff_paths(real_path(asset), &folder).unwrap_or_else(|| asset.to_owned());
            relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
        });
        files::write_atomically(path, toml::to_string(&stored)?.as_bytes())
    }

    pub fn overrides(&self) -> Overrides {
        Overrides { materials: self.materials.clone(), objects: self.objects.clone() }
    }

    fn map_paths(&mut self, change: impl Fn(&Path) -> PathBuf) {
        for asset in std::iter::once(&mut self.scene).chain(&mut self.environment) {
            asset.map_path(&change);
        }
    }
}

/// Absolute and without `..`, where the file's folder exists. A link to the file itself keeps its name.
fn real_path(path: &Path) -> PathBuf {
    let real = match path.file_name().filter(|_| !path.is_dir()) {
        Some(name) => files::folder_of(path).canonicalize().map(|folder| folder.join(name)),
        None => path.canonicalize(),
    };
    real.unwrap_or_else(|_| path.to_owned())
}
