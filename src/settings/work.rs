//! What a window has open, kept on disk as it changes, so that neither closing nor a crash loses it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Preset;
use crate::files::{self, Folders};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    /// Where the preset came from, or was last saved.
    pub path: Option<PathBuf>,
    pub preset: Preset,
    /// The preset as it was then.
    pub origin: Preset,
}

impl Work {
    pub fn new(mut preset: Preset, path: Option<PathBuf>) -> Self {
        preset.make_paths_absolute();
        Self { path, origin: preset.clone(), preset }
    }

    /// Also when neither has been saved yet.
    pub fn is_of_the_same_file(&self, other: &Self) -> bool {
        self.path == other.path && self.origin == other.origin
    }

    pub fn is_unsaved(&self) -> bool {
        Preset { device: self.origin.device.clone(), ..self.preset.clone() } != self.origin
    }
}

/// Each window writes a file of its own, so that two never overwrite each other's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptWork {
    #[serde(skip)]
    pub file: PathBuf,
    pub kernel_folder: Option<PathBuf>,
    pub work: Work,
}

impl KeptWork {
    fn folder(folders: &Folders) -> PathBuf {
        folders.config.join("work")
    }

    pub fn new_file(folders: &Folders) -> PathBuf {
        Self::folder(folders).join(format!("{:016x}.toml", fastrand::u64(..)))
    }

    /// The latest first. A file that this release cannot read is left alone.
    pub fn all(folders: &Folders) -> Vec<Self> {
        let read = |file: &Path| {
            Some(Self { file: file.to_owned(), ..toml::from_str(&std::fs::read_to_string(file).ok()?).ok()? })
        };
        let files = Self::folder(folders).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut all: Vec<Self> = files.filter(|file| Preset::is_preset(file)).filter_map(|file| read(&file)).collect();
        all.sort_by_cached_key(|kept| std::cmp::Reverse(kept.file.metadata().and_then(|about| about.modified()).ok()));
        all
    }

    pub fn write(&self) -> Result<()> {
        files::write_own_file(&self.file, toml::to_string(self)?.as_bytes())
    }

    pub fn discard(&self) {
        std::fs::remove_file(&self.file).ok();
    }
}
