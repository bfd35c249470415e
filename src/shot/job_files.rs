//! The one list of the files that a job reads. Its id, its pack, watching for changes, and the check of its outputs all use this.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files::{self, Stamp};
use crate::scene::SceneFile;
use crate::settings::{Asset, Preset};
use crate::source::KernelTree;

#[derive(Clone, Debug, PartialEq)]
pub enum FileRole {
    /// What the user opened, such as a preset or a pack.
    Document,
    Scene,
    /// One that the scene's own file refers to, as [`SceneFile`] describes it.
    OfScene {
        relative: PathBuf,
        is_used: bool,
        model: usize,
    },
    Environment,
    Photograph,
    Kernel,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JobFile {
    pub path: PathBuf,
    /// The stamp is taken before the file is read.
    pub stamp: Stamp,
    pub role: FileRole,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JobFiles(Vec<JobFile>);

impl JobFiles {
    /// Those that a preset names. Only a loaded scene tells which others it refers to.
    pub fn of(preset: &Preset) -> Self {
        let scenes = [&preset.scene].into_iter().chain(preset.models.iter().map(|model| &model.file));
        scenes
            .fold(Self::default(), |files, scene| files.with_asset(Some(scene), FileRole::Scene))
            .with_asset(preset.environment.as_ref(), FileRole::Environment)
            .with_asset(preset.backdrop.as_ref(), FileRole::Photograph)
    }

    pub fn with_asset(self, asset: Option<&Asset>, role: FileRole) -> Self {
        self.with(asset.and_then(|asset| if let Asset::File(path) = asset { Some(path) } else { None }), role)
    }

    pub fn with(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>, role: FileRole) -> Self {
        let listed = |path: &Path| JobFile { path: path.to_owned(), stamp: Stamp::of(path), role: role.clone() };
        self.0.extend(paths.into_iter().map(|path| listed(path.as_ref())));
        self
    }

    pub fn with_kernels(self, folder: Option<&Path>, tree: &KernelTree) -> Self {
        self.with(
            folder.into_iter().flat_map(|folder| tree.file_names().map(|name| folder.join(name))),
            FileRole::Kernel,
        )
    }

    /// They take the place of any that an earlier reading of the scene gave.
    pub fn with_scene_files(mut self, of_scene: &[SceneFile]) -> Self {
        self.0.retain(|file| !matches!(file.role, FileRole::OfScene { .. }));
        self.0.extend(of_scene.iter().cloned().map(|SceneFile { path, stamp, relative, is_used, model }| JobFile {
            path,
            stamp,
            role: FileRole::OfScene { relative, is_used, model },
        }));
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = &JobFile> {
        self.0.iter()
    }

    /// The same files, as they are on disk now.
    pub fn stamped_again(&self) -> Self {
        self.iter().map(|file| JobFile { stamp: Stamp::of(&file.path), ..file.clone() }).collect()
    }

    /// The first that is no longer what was read.
    pub fn changed(&self) -> Option<&JobFile> {
        self.iter().find(|file| Stamp::of(&file.path) != file.stamp)
    }

    /// Fails if one of `outputs` would replace one of these files, or another output.
    pub fn check_outputs(&self, outputs: &[&Path]) -> Result<()> {
        let mut taken: HashSet<PathBuf> = self.iter().map(|file| files::link_target(&file.path)).collect();
        for output in outputs.iter().filter(|output| !files::is_a_stream(output)) {
            let is_free = taken.insert(files::link_target(output));
            ensure!(is_free, "{output:?} is one of this job's other files, and would be lost. Write to another name.");
        }
        Ok(())
    }
}

impl FromIterator<JobFile> for JobFiles {
    fn from_iter<I: IntoIterator<Item = JobFile>>(files: I) -> Self {
        Self(files.into_iter().collect())
    }
}
