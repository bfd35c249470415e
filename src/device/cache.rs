//! Compiled kernels on disk. Each entry is a binary, a note about it, and perhaps its listing.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::build::CompilerOutput;
use super::{Binary, Build, Figures};
use crate::files;

/// Beyond this, the entries that were used the longest ago go.
const MOST_FILES: usize = 1000;

#[derive(Serialize, Deserialize)]
struct Note {
    binary_hash: String,
    log: String,
    figures: Figures,
}

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn open(cache_folder: &Path) -> Result<Self> {
        let cache = Self { folder: cache_folder.join("builds") };
        fs::create_dir_all(&cache.folder).with_context(|| cache.way_out())?;
        Ok(cache)
    }

    fn way_out(&self) -> String {
        format!(
            "Cannot keep compiled kernels in {:?}. Set KERNELSCOPE_HOME to a folder that can be written to",
            self.folder
        )
    }

    fn paths(&self, key: &str) -> [PathBuf; 3] {
        ["bin", "json", "s"].map(|extension| self.folder.join(key).with_extension(extension))
    }

    fn build(&self, key: &str, note: Note) -> Build {
        let [binary, _, listing] = self.paths(key);
        let listing = listing.exists().then_some(listing);
        Build { log: note.log, figures: Some(note.figures), listing, ..Build::ready_made(Binary::File(binary), key) }
    }

    /// A damaged entry counts as absent.
    pub fn find(&self, key: &str) -> Option<Build> {
        let [binary, note, _] = self.paths(key);
        let note: Note = serde_json::from_slice(&fs::read(note).ok()?).ok()?;
        if blake3::hash(&fs::read(binary).ok()?).to_string() != note.binary_hash {
            return None;
        }
        for used in self.paths(key) {
            fs::File::options().append(true).open(used).and_then(|file| file.set_modified(SystemTime::now())).ok();
        }
        Some(self.build(key, note))
    }

    pub fn store(&self, key: &str, output: CompilerOutput, figures: Figures) -> Result<Build> {
        let [binary, note_path, listing] = self.paths(key);
        let note = Note { binary_hash: blake3::hash(&output.binary).to_string(), log: output.log, figures };
        let contents = [
            (binary, Some(output.binary)),
            (listing, output.listing.map(String::into_bytes)),
            (note_path, Some(serde_json::to_vec(&note)?)),
        ];
        for (path, bytes) in contents {
            bytes.map_or(Ok(()), |bytes| files::write_atomically(&path, &bytes)).with_context(|| self.way_out())?;
        }
        self.prune();
        Ok(self.build(key, note))
    }

    /// For a compiler's temporary files. What a cancelled compile leaves is pruned with the rest.
    pub fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::tempdir_in(&self.folder).with_context(|| self.way_out())
    }

    /// Another process may be pruning too, so failures mean nothing.
    fn prune(&self) {
        let mut entries: Vec<fs::DirEntry> = self.folder.read_dir().into_iter().flatten().flatten().collect();
        entries.sort_by_cached_key(|entry| std::cmp::Reverse(entry.metadata().and_then(|about| about.modified()).ok()));
        for old in entries.iter().skip(MOST_FILES) {
            fs::remove_file(old.path()).or_else(|_| fs::remove_dir_all(old.path())).ok();
        }
    }
}
