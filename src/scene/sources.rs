//! The files that a scene refers to. They are listed as they are read, for reloading and for packing.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::files::{self, Stamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UsedFile {
    pub path: PathBuf,
    /// From before it was read.
    pub stamp: Stamp,
    /// Where a copy of the scene would find it, from its own folder.
    pub relative: PathBuf,
}

pub struct Sources<'a> {
    folder: &'a Path,
    used: Mutex<Vec<UsedFile>>,
}

impl<'a> Sources<'a> {
    pub fn beside(scene: &'a Path) -> Self {
        Self { folder: files::folder_of(scene), used: Mutex::default() }
    }

    /// Exporters write paths of the author's machine, so a file is also looked for by its name alone, in any letter case.
    pub fn read(&self, reference: &str) -> Result<Vec<u8>> {
        let given = PathBuf::from(reference.trim().trim_matches('"').replace('\\', "/"));
        let name = PathBuf::from(given.file_name().unwrap_or_default());
        let namesake_in = |folder: &Path| {
            let mut entries = self.folder.join(folder).read_dir().ok()?.flatten();
            entries
                .find(|entry| entry.file_name().eq_ignore_ascii_case(&name))
                .map(|entry| folder.join(entry.file_name()))
        };
        let nearby =
            [files::folder_of(&given), Path::new(""), Path::new("textures")].into_iter().filter_map(namesake_in);
        let found = [given.clone()].into_iter().chain(nearby).find(|place| self.folder.join(place).is_file());

        let place = found.unwrap_or(given);
        let path = self.folder.join(&place);
        let used = UsedFile {
            stamp: Stamp::of(&path),
            path: path.clone(),
            relative: if place.is_relative() { place } else { name },
        };
        self.used.lock().unwrap_or_else(PoisonError::into_inner).push(used);
        ensure!(path.is_file(), "{path:?} is missing. Keep it beside the scene, or export a .glb");
        Ok(fs_err::read(path)?)
    }

    pub fn into_used(self) -> Vec<UsedFile> {
        self.used.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
