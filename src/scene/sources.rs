//! Finds the files that a scene refers to, and lists them as they are read.

use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use memmap2::Mmap;
use serde::{Deserialize, Serialize};

use crate::files::{self, Stamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SceneFile {
    pub path: PathBuf,
    /// The stamp is taken before the file is read.
    pub stamp: Stamp,
    /// Where a copy of the scene would find it, from its own folder.
    pub relative: PathBuf,
    /// It was decoded, and is a part of the picture. A scene can name any file, so only these are passed on.
    pub is_used: bool,
    /// 0 for the scene's own, and then a number for each model that a preset adds.
    pub model: usize,
}

/// A scene in a folder of this name came from someone else, and reads nothing outside it.
pub const CONFINED_FOLDER: &str = "pack-contents";
/// Where exporters and model shops put textures, from the scene's folder.
const TEXTURE_FOLDERS: [&str; 6] = ["textures", "texture", "tex", "maps", "images", "../textures"];

/// A folder's entries, by their names in lower case.
type Listing = HashMap<String, Vec<OsString>>;

pub struct Sources<'a> {
    folder: &'a Path,
    bound: Option<PathBuf>,
    listings: Mutex<HashMap<PathBuf, Arc<Listing>>>,
    read: Mutex<BTreeMap<PathBuf, SceneFile>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Sources<'a> {
    pub fn beside(scene: &'a Path) -> Self {
        let bound = scene.ancestors().find(|folder| folder.ends_with(CONFINED_FOLDER));
        let bound = bound.map(|folder| folder.canonicalize().unwrap_or_else(|_| folder.to_owned()));
        Self { folder: files::folder_of(scene), bound, listings: Mutex::default(), read: Mutex::default() }
    }

    /// The place, from the scene's folder, of the file that `reference` means. It is written in a file that lies in `base`.
    /// If there is no such file, this is where it is expected.
    ///
    /// Exporters write paths of the author's machine, in any letter case. The file that matches most of the path's end wins.
    pub fn locate(&self, base: &Path, reference: &str) -> PathBuf {
        let given = reference.trim().trim_matches('"').replace('\\', "/");
        let parts: Vec<&str> = given.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let as_written = base.join(if given.starts_with('/') { PathBuf::from(&given) } else { parts.iter().collect() });
        if self.has(&as_written) {
            return as_written;
        }
        let usual = TEXTURE_FOLDERS.iter().flat_map(|folder| self.follow(PathBuf::new(), folder.split('/')));
        let starts: Vec<PathBuf> = [base.to_owned(), PathBuf::new()].into_iter().chain(usual).collect();
        let ends = (0..parts.len()).flat_map(|skipped| starts.iter().map(move |start| (start, skipped)));
        let mut places = ends.flat_map(|(start, skipped)| self.follow(start.clone(), parts[skipped..].iter().copied()));
        let expected = || if self.bound.is_some() { parts.last().unwrap_or(&"").into() } else { as_written };
        places.find(|place| self.has(place)).unwrap_or_else(expected)
    }

    pub fn has(&self, place: &Path) -> bool {
        let path = self.folder.join(place);
        path.is_file()
            && self.bound.as_ref().is_none_or(|bound| path.canonicalize().is_ok_and(|path| path.starts_with(bound)))
    }

    /// Every way down from `place` by these names. An entry that is spelt exactly so comes before one in another letter case.
    fn follow<'n>(&self, place: PathBuf, names: impl Iterator<Item = &'n str>) -> Vec<PathBuf> {
        /// Links can lead in circles, with more ways at each turn.
        const MOST_WAYS: usize = 16;
        let step = |place: &PathBuf, name: &str| {
            let mut namesakes = match name {
                ".." => vec![name.into()],
                _ => self.list(place).get(&name.to_lowercase()).cloned().unwrap_or_default(),
            };
            namesakes.sort_by_cached_key(|entry| (spelt(entry) != name, entry.clone()));
            namesakes.into_iter().map(|entry| place.join(entry)).collect::<Vec<_>>()
        };
        names.fold(vec![place], |places, name| {
            places.iter().flat_map(|place| step(place, name)).take(MOST_WAYS).collect()
        })
    }

    fn list(&self, place: &Path) -> Arc<Listing> {
        let read = || {
            let mut listing = Listing::new();
            for entry in self.folder.join(place).read_dir().into_iter().flatten().flatten() {
                listing.entry(spelt(&entry.file_name()).to_lowercase()).or_default().push(entry.file_name());
            }
            Arc::new(listing)
        };
        lock(&self.listings).entry(place.to_owned()).or_insert_with(read).clone()
    }

    /// The file is mapped, so that its header can be judged before the rest is read.
    pub fn read(&self, place: &Path) -> Result<Mmap> {
        let path = self.list_as_named(place);
        ensure!(self.has(place), "{path:?} is missing. Keep it beside the scene, or export a .glb");
        // SAFETY: if the file is written meanwhile, this child may fail. The scene is then loaded again.
        Ok(unsafe { Mmap::map(fs_err::File::open(path)?.file()) }?)
    }

    /// For a file that the scene names and may not need. No output may replace it.
    pub fn protect(&self, place: &Path) {
        if self.has(place) {
            self.list_as_named(place);
        }
    }

    fn list_as_named(&self, place: &Path) -> PathBuf {
        let path = self.folder.join(place);
        let last_folder = Path::new(files::folder_of(place).file_name().unwrap_or_default());
        let relative = if place.is_relative() {
            place.to_owned()
        } else {
            last_folder.join(place.file_name().unwrap_or_default())
        };
        let file = SceneFile { stamp: Stamp::of(&path), path: path.clone(), relative, is_used: false, model: 0 };
        lock(&self.read).entry(place.to_owned()).or_insert(file);
        path
    }

    /// Call this once a file that was read has turned out to be what the scene needs.
    pub fn mark_used(&self, place: &Path) {
        lock(&self.read).entry(place.to_owned()).and_modify(|file| file.is_used = true);
    }

    pub fn into_files(self) -> Vec<SceneFile> {
        std::mem::take(&mut *lock(&self.read)).into_values().collect()
    }
}

/// A file's name as the text of a scene gives it.
fn spelt(name: &OsStr) -> String {
    files::spell_out(name.as_encoded_bytes()).into_owned()
}
