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

/// A scene in a folder of this name came from someone else, and reads nothing outside it.
pub const CONFINED_FOLDER: &str = "pack-contents";

pub struct Sources<'a> {
    folder: &'a Path,
    bound: Option<PathBuf>,
    used: Mutex<Vec<UsedFile>>,
}

impl<'a> Sources<'a> {
    pub fn beside(scene: &'a Path) -> Self {
        let bound = scene.ancestors().find(|folder| folder.ends_with(CONFINED_FOLDER));
        let bound = bound.map(|folder| folder.canonicalize().unwrap_or_else(|_| folder.to_owned()));
        Self { folder: files::folder_of(scene), bound, used: Mutex::default() }
    }

    pub fn has(&self, reference: &str) -> bool {
        self.find(&as_path(reference)).is_some()
    }

    /// Exporters write paths of the author's machine, so a file is also looked for by its name alone, in any letter case.
    fn find(&self, given: &Path) -> Option<PathBuf> {
        let name = given.file_name()?;
        let namesake_in = |folder: &Path| {
            let mut entries = self.folder.join(folder).read_dir().ok()?.flatten();
            entries
                .find(|entry| entry.file_name().eq_ignore_ascii_case(name))
                .map(|entry| folder.join(entry.file_name()))
        };
        let folders = [files::folder_of(given), last_folder(given), Path::new(""), Path::new("textures")];
        let mut places = [given.to_owned()].into_iter().chain(folders.into_iter().filter_map(namesake_in));
        places.find(|place| self.folder.join(place).is_file() && self.allows(place))
    }

    fn allows(&self, place: &Path) -> bool {
        let is_inside = |bound| self.folder.join(place).canonicalize().is_ok_and(|path| path.starts_with(bound));
        self.bound.as_ref().is_none_or(is_inside)
    }

    pub fn read(&self, reference: &str) -> Result<Vec<u8>> {
        let given = as_path(reference);
        let name = PathBuf::from(given.file_name().unwrap_or_default());
        let place = self.find(&given).unwrap_or(if self.bound.is_some() { name.clone() } else { given });
        let path = self.folder.join(&place);
        let used = UsedFile {
            stamp: Stamp::of(&path),
            path: path.clone(),
            relative: if place.is_relative() { place } else { last_folder(&place).join(name) },
        };
        self.used.lock().unwrap_or_else(PoisonError::into_inner).push(used);
        ensure!(path.is_file(), "{path:?} is missing. Keep it beside the scene, or export a .glb");
        Ok(fs_err::read(path)?)
    }

    pub fn into_used(self) -> Vec<UsedFile> {
        let mut used = self.used.into_inner().unwrap_or_else(PoisonError::into_inner);
        used.sort_by(|one, other| one.relative.cmp(&other.relative));
        used.dedup();
        used
    }
}

fn as_path(reference: &str) -> PathBuf {
    reference.trim().trim_matches('"').replace('\\', "/").into()
}

fn last_folder(path: &Path) -> &Path {
    Path::new(files::folder_of(path).file_name().unwrap_or_default())
}
