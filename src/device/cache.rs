//! Compiled kernels on disk. Each entry is a binary, and a note with the binary's hash and the compiler's log.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use crate::files;

/// Beyond this, the entries that were used the longest ago go.
const MOST_FILES: usize = 1000;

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

    fn paths(&self, key: &str) -> [PathBuf; 2] {
        ["bin", "log"].map(|extension| self.folder.join(key).with_extension(extension))
    }

    /// The binary's path and the log. A damaged entry counts as absent.
    pub fn find(&self, key: &str) -> Option<(PathBuf, String)> {
        let [binary, note] = self.paths(key);
        let note_text = fs::read_to_string(&note).ok()?;
        let (hash, log) = note_text.split_once('\n')?;
        if blake3::hash(&fs::read(&binary).ok()?).to_hex().as_str() != hash {
            return None;
        }
        for used in [&binary, &note] {
            fs::File::open(used).and_then(|file| file.set_modified(SystemTime::now())).ok();
        }
        Some((binary, log.to_owned()))
    }

    pub fn store(&self, key: &str, bytes: &[u8], log: &str) -> Result<PathBuf> {
        let [binary, note] = self.paths(key);
        files::write_atomically(&binary, bytes).with_context(|| self.way_out())?;
        files::write_atomically(&note, format!("{}\n{log}", blake3::hash(bytes)).as_bytes())
            .with_context(|| self.way_out())?;
        self.prune();
        Ok(binary)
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
