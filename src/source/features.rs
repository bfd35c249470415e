//! Puts a feature's folder into a user's kernels, and takes it out again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::KernelTree;
use super::tree::Files;
use crate::files;

const REMOVED: &str = ".removed";

impl KernelTree {
    /// Those that are not shipped.
    pub fn own_features(&self) -> BTreeSet<&str> {
        let shipped = Self::shipped();
        self.feature_files().filter(|(_, file)| shipped.file(file).is_none()).map(|(name, _)| name).collect()
    }

    fn files_of(&self, feature: &str) -> Files {
        self.files
            .iter()
            .filter(|(name, _)| Self::feature_of(name) == Some(feature))
            .map(|(name, text)| (name.clone(), text.clone()))
            .collect()
    }

    /// These kernels, with those features of `other`.
    pub fn with_features_of(&self, other: &Self, features: &[&str]) -> Self {
        Self::new(self.files.clone().into_iter().chain(features.iter().flat_map(|name| other.files_of(name))).collect())
    }

    /// Copies one of this tree's features into a kernel folder. It is code, so call this only once the user has agreed.
    pub fn install_feature(&self, feature: &str, folder: &Path) -> Result<()> {
        fs_err::create_dir_all(folder)?;
        let (new, there) = (self.files_of(feature), Self::read(folder)?.files_of(feature));
        ensure!(
            there.is_empty() || there == new,
            "{folder:?} has another feature named {feature}. Remove that one first."
        );
        // Its declarations go last, so that a window that watches the folder never sees half a feature.
        let mut new = Vec::from_iter(new);
        new.sort_by_key(|(name, _)| name.ends_with("/feature.toml"));
        new.iter().try_for_each(|(name, text)| files::write_own_file(&folder.join(name), text.as_bytes()))
    }

    /// Returns where its files have gone.
    pub fn remove_feature(feature: &str, folder: &Path) -> Result<PathBuf> {
        let tree = Self::read(folder)?;
        let own = tree.own_features();
        ensure!(
            own.contains(feature),
            "{folder:?} has no feature {feature:?} of its own. Its own are {own:?}, and a shipped one is turned off by its setting."
        );
        let free =
            (1..).map(|number| folder.join(REMOVED).join(format!("{feature}-{number}"))).find(|place| !place.exists());
        let place = free.unwrap_or_default();
        fs_err::create_dir_all(folder.join(REMOVED))?;
        fs_err::rename(folder.join("features").join(feature), &place)?;
        Ok(place)
    }
}
