//! What is remembered between runs.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::files::{self, Folders};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preferences {
    /// The id of the device that was last picked.
    pub device: Option<String>,
    /// The knobs' values that `tune` has kept, by device id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub tuning: BTreeMap<String, toml::Table>,
    /// Those that have been saved or opened, for the preset browser.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub presets: Vec<PathBuf>,
    /// The other machines whose devices the window lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hosts: Vec<String>,
    /// What a newer release stored.
    #[serde(flatten)]
    other: toml::Table,
}

impl Preferences {
    fn path(folders: &Folders) -> PathBuf {
        folders.config.join("preferences.toml")
    }

    pub fn load(folders: &Folders) -> Result<Self> {
        let path = Self::path(folders);
        if !path.exists() {
            return Ok(Self::default());
        }
        toml::from_str(&files::decode_text(&fs_err::read(&path)?))
            .with_context(|| format!("Cannot read {path:?}. Correct or delete it"))
    }

    /// Reads the file again first, under a lock, since another window may be changing it too.
    pub fn change(folders: &Folders, change: impl FnOnce(&mut Self)) -> Result<()> {
        fs_err::create_dir_all(&folders.config)?;
        let lock = fs_err::File::create(Self::path(folders).with_extension("lock"))?;
        // Some network drives have no locks.
        lock.file().lock().ok();
        let mut preferences = Self::load(folders)?;
        change(&mut preferences);
        files::write_own_file(&Self::path(folders), toml::to_string(&preferences)?.as_bytes())
    }
}
