//! What goes into a pack. A scene or a preset from someone else can name any file of the user's, so nothing is taken on its word.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{KERNELS, PRESET};
use crate::files;
use crate::scene::CONFINED_FOLDER;
use crate::settings::{Preset, Settings};
use crate::shot::{FileRole, JobFile, JobFiles};
use crate::source::{KernelTree, Overlay};

pub struct Contents {
    preset: Preset,
    /// By its name in the pack: where each file really is.
    pub files: BTreeMap<String, PathBuf>,
    /// Those of them that the user has not chosen, and that lie outside the folders of the scene and the preset. Ask before writing.
    pub outside: Vec<PathBuf>,
    /// Those that the scene needs, and that are missing here too.
    pub missing: Vec<String>,
}

impl Contents {
    /// The preset's own files must have been decoded. The user has named the documents among `job` themselves.
    pub fn gather(preset: &Preset, settings: &Settings, job: &JobFiles) -> Result<Self> {
        let of_scene = || {
            job.iter().filter_map(|file| match &file.role {
                FileRole::OfScene { relative, is_used, model } => Some((file, relative.as_path(), *model, *is_used)),
                _ => None,
            })
        };
        let used = || of_scene().filter(|(.., is_used)| *is_used);
        // The scene lies as deep as its references climb, and the folders above it get no real names.
        let climb = |relative: &Path| relative.components().filter(|part| *part == Component::ParentDir).count();
        let folder_of_model = |model: usize| {
            let depth = used().filter(|(_, _, own, _)| *own == model).map(|(_, relative, ..)| climb(relative)).max();
            (if model == 0 { "scene".to_owned() } else { format!("model-{model}") }) + &"/_".repeat(depth.unwrap_or(0))
        };
        let scene_folders: Vec<String> = (0..=preset.models.len()).map(folder_of_model).collect();

        let (mut stored, mut files) = (Preset { device: None, ..preset.complete(settings) }, BTreeMap::new());
        let mut place = |folder: &str, relative: &Path, source: &Path| {
            let (name, source) = (entry_name(folder, relative), files::link_target(source));
            let other = files.insert(name.clone(), source.clone()).filter(|other| *other != source);
            ensure!(other.is_none(), "Cannot pack {source:?}: another of the scene's files has its name. Rename one.");
            Ok(name)
        };
        let folders = [&scene_folders[0], "environment", "backdrop"]
            .into_iter()
            .chain(scene_folders[1..].iter().map(String::as_str));
        for (asset, folder) in stored.paths_mut().into_iter().zip(folders) {
            let Some(asset) = asset else { continue };
            *asset = place(folder, asset.file_name().unwrap_or_default().as_ref(), asset)?.into();
        }
        used()
            .try_for_each(|(file, relative, model, _)| place(&scene_folders[model], relative, &file.path).map(drop))?;

        let reach = Reach::of(job);
        let outside = files.values().filter(|file| !reach.covers(file)).cloned().collect();
        let missing = of_scene()
            .filter(|(file, ..)| !file.path.is_file())
            .map(|(_, relative, ..)| relative.display().to_string());
        Ok(Self { preset: stored, files, outside, missing: missing.collect() })
    }

    pub fn write(&self, path: &Path, kernels: &KernelTree) -> Result<()> {
        if let Some(conflict) = kernels.first_conflict() {
            anyhow::bail!("Cannot pack the kernels:\n{conflict}");
        }
        let mut texts = vec![(PRESET.to_owned(), toml::to_string(&self.preset)?)];
        texts.extend(
            Overlay::edits_of(kernels).stored().map(|(name, text)| (format!("{KERNELS}/{name}"), text.to_string())),
        );
        files::fill_atomically(path, |file| {
            let options = SimpleFileOptions::default().compression_level(Some(1)).large_file(true);
            let mut zip = ZipWriter::new(io::BufWriter::new(file));
            for (name, text) in texts {
                zip.start_file(name, options)?;
                zip.write_all(text.as_bytes())?;
            }
            for (name, source) in &self.files {
                zip.start_file(name, options)?;
                io::copy(&mut File::open(source)?, &mut zip)?;
            }
            zip.finish()?.flush()
        })
    }
}

/// The files and folders that the user has had in mind. All are real paths, so a link leads out of none.
struct Reach {
    chosen: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Reach {
    fn of(job: &JobFiles) -> Self {
        let with_role = |role: FileRole| job.iter().filter(move |file| file.role == role);
        let folder = |file: &JobFile| files::link_target(files::folder_of(&file.path));
        let holds_a_preset =
            |file: &&JobFile| Preset::is_preset(&file.path) || matches!(Preset::in_picture(&file.path), Ok(Some(_)));
        let mut reach = Self {
            chosen: with_role(FileRole::Document).map(|file| files::link_target(&file.path)).collect(),
            folders: with_role(FileRole::Document).filter(holds_a_preset).map(folder).collect(),
        };
        // What came in a pack can go on in another.
        let unpacked =
            job.iter().flat_map(|file| file.path.ancestors().find(|folder| folder.ends_with(CONFINED_FOLDER)));
        reach.folders.extend(unpacked.take(1).map(files::link_target));
        reach.folders.extend(with_role(FileRole::Scene).map(folder));
        reach
    }

    /// A scene may lie in the home folder, where the hidden files hold keys.
    fn covers(&self, file: &Path) -> bool {
        let is_in_view = |inside: &Path| !inside.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        self.chosen.iter().any(|chosen| chosen == file)
            || self.folders.iter().any(|folder| file.strip_prefix(folder).is_ok_and(is_in_view))
    }
}

fn entry_name(folder: &str, relative: &Path) -> String {
    let mut parts: Vec<String> = folder.split('/').map(str::to_owned).collect();
    for part in relative.components() {
        match part {
            Component::Normal(name) => parts.push(files::spell_out(name.as_encoded_bytes()).into_owned()),
            Component::ParentDir => _ = parts.pop(),
            _ => {}
        }
    }
    parts.join("/")
}
