//! Presets in files, in pictures and on the clipboard, and how each of those names the scene's files.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::{Asset, Preset, Settings};
use crate::files::{self, real_path};
use crate::image;

impl Preset {
    /// A preset's file, a picture that carries one, a shipped preset's name, or else a scene.
    pub fn open(argument: &Path) -> Result<Self> {
        if Self::is_preset(argument) {
            return Self::load(argument);
        }
        if image::is_picture(argument) {
            return Self::in_picture(argument)?.with_context(|| {
                format!("{argument:?} carries no preset. To light a scene with it, give it as --environment.")
            });
        }
        let text = argument.to_string_lossy().into_owned();
        if !argument.is_file() && argument.extension().is_none() && !text.contains(':') {
            return Self::shipped().remove(&text.to_lowercase()).ok_or_else(|| {
                let names = Vec::from_iter(Self::shipped().into_keys()).join(", ");
                anyhow!("{text:?} is neither a file nor a shipped preset ({names}).{}", Self::suggestion(&text, []))
            });
        }
        let mut preset = Self::for_scene(text.into());
        preset.make_paths_absolute();
        Ok(preset)
    }

    /// The shipped preset's name, or the one of `others`, that a word may have been meant for.
    pub fn suggestion<'a>(word: &str, others: impl IntoIterator<Item = &'a str>) -> String {
        let names: Vec<String> = others.into_iter().map(str::to_owned).chain(Self::shipped().into_keys()).collect();
        super::suggestion(word, names.iter().map(String::as_str))
    }

    pub fn load(path: &Path) -> Result<Self> {
        let read = files::read_file(path).and_then(|bytes| Self::read_from(&files::decode_text(&bytes), path));
        read.map_err(|cause| anyhow!("Cannot open the preset {path:?}: {cause}."))
    }

    /// Nothing if another program saved the picture.
    pub fn in_picture(path: &Path) -> Result<Option<Self>> {
        let read = image::read_note(path).and_then(|note| note.map(|text| Self::read_from(&text, path)).transpose());
        read.map_err(|cause| anyhow!("Cannot open the picture {path:?}: {cause}."))
    }

    /// A warning, if the picture was rendered with edited kernels, which it does not hold.
    pub fn kernel_edits_in(picture: &Path) -> Option<String> {
        let note = image::is_picture(picture).then(|| image::read_note(picture).ok()?).flatten()?;
        let files =
            note.lines().find_map(|line| line.strip_prefix(Self::EDITED_KERNELS))?.replace(char::is_control, "");
        Some(format!(
            "This picture was rendered with edits to the kernel files {files}. It does not hold them, and a pack would."
        ))
    }

    pub fn from_pasted(text: &str) -> Result<Self> {
        // Chat programs and forums wrap it in a fence.
        let lines: Vec<&str> =
            text.lines().map(|line| if line.trim_start().starts_with("```") { "" } else { line }).collect();
        Self::read_from(&lines.join("\n"), Path::new("Pasted"))
            .map_err(|cause| anyhow!("The pasted text is not a preset: {cause}."))
    }

    /// Its paths start at the folder of `path`.
    fn read_from(text: &str, path: &Path) -> Result<Self> {
        let (mut preset, folder) = (Self::parse(text)?, real_path(files::folder_of(path)));
        preset.map_paths(|asset| real_path(&folder.join(asset.to_string_lossy().replace('\\', "/"))));
        if preset.name.is_empty() {
            preset.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(preset)
    }

    /// Files are named relative to the preset, so that they can move together.
    pub fn save(&self, path: &Path, settings: &Settings) -> Result<()> {
        let there = std::fs::read(path).unwrap_or_default();
        ensure!(
            Self::newer_format(&files::decode_text(&there)).is_none(),
            "{path:?} is from a newer kernelscope, and is left as it is. Save under another name."
        );
        let folder = real_path(files::folder_of(path));
        let text =
            self.text_with(settings, |asset| pathdiff::diff_paths(asset, &folder).unwrap_or_else(|| asset.to_owned()))?;
        files::write_atomically(path, text.as_bytes())
    }

    /// For the clipboard.
    pub fn text(&self, settings: &Settings) -> Result<String> {
        self.text_with(settings, Path::to_owned)
    }

    /// For the picture at `path`. It tells nothing of the author's machine: a file that is not nearby is only named.
    pub fn text_for_picture(&self, path: &Path, settings: &Settings) -> Result<String> {
        let (folder, home) = (real_path(files::folder_of(path)), std::env::home_dir().map(|home| real_path(&home)));
        let nearby = |asset: &Path| {
            let relative = pathdiff::diff_paths(asset, &folder)?;
            let steps_up = relative.components().filter(|part| *part == Component::ParentDir).count();
            let shared = folder.ancestors().nth(steps_up).filter(|shared| shared.parent().is_some())?;
            let spells_home = home.as_ref().is_some_and(|home| asset.starts_with(home) && !shared.starts_with(home));
            (steps_up <= 2 && !spells_home && relative.is_relative()).then_some(relative)
        };
        let anonymous = Self { device: None, ..self.clone() };
        anonymous
            .text_with(settings, |asset| nearby(asset).unwrap_or_else(|| asset.file_name().unwrap_or_default().into()))
    }

    fn text_with(&self, settings: &Settings, name: impl Fn(&Path) -> PathBuf) -> Result<String> {
        let mut stored = self.complete(settings);
        stored.map_paths(|asset| {
            name(&real_path(asset)).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
        });
        Ok(toml::to_string(&stored)?)
    }

    /// Where one of its files is missing, takes what `open` has there. Returns the names of those that differ.
    pub fn make_do_with(&mut self, open: &Self) -> Vec<String> {
        let name_if_missing = |path: Option<&mut PathBuf>| {
            Some(path.filter(|path| !path.exists())?.file_name()?.to_string_lossy().into_owned())
        };
        let missing: Vec<Option<String>> = self.paths_mut().into_iter().map(name_if_missing).collect();
        let [scene, environment, backdrop] = [0, 1, 2].map(|place| missing[place].is_some());
        // The models after a missing one keep their numbers.
        self.models
            .iter_mut()
            .zip(&missing[3..])
            .filter(|(_, name)| name.is_some())
            .for_each(|(model, _)| model.file = Asset::Nothing);
        if scene {
            self.scene = open.scene.clone();
        }
        if environment {
            self.environment = open.environment.clone();
        }
        if backdrop {
            self.backdrop = open.backdrop.clone();
        }
        let is_replaced = |(name, now): (Option<String>, Option<&mut PathBuf>)| {
            name.filter(|name| now.is_none_or(|now| !now.ends_with(name)))
        };
        missing.into_iter().zip(self.paths_mut()).filter_map(is_replaced).collect()
    }

    pub fn make_paths_absolute(&mut self) {
        self.map_paths(real_path);
    }

    fn map_paths(&mut self, change: impl Fn(&Path) -> PathBuf) {
        self.paths_mut().into_iter().flatten().for_each(|path| *path = change(path));
    }
}
