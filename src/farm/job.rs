//! What tells one render from another, for checkpoints and parts.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::explorer::Request;
use crate::files;
use crate::scene::SceneFile;
use crate::settings::{Affects, Asset, Settings};
use crate::shot::{FileRole, JobFiles, Shot, Staging};
use crate::source::KernelTree;

/// It is made before the render reads anything.
pub struct Job {
    pub request: Request,
    pub shot: Shot,
    files: JobFiles,
    tree: Arc<KernelTree>,
    id: Option<String>,
}

impl Job {
    pub fn new(request: &Request, settings: &Settings) -> Result<Self> {
        let (files, shot) = (JobFiles::of(&request.preset), request.shot(settings.schema(), None));
        let tree = KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?;
        Ok(Self { request: request.clone(), shot, files, tree, id: None })
    }

    /// Its samples are to be shared out, so it goes without whatever looks at the whole picture.
    pub fn for_sharing(request: &Request, settings: &Settings) -> Result<Self> {
        Self::new(&request.without_limits().with([("adaptive", false.into())]), settings)
    }

    /// It is the same for the same samples on any machine, since files count by their contents. Another release has other ids.
    /// The first call reads every file, and fails if one is no longer what the render has read.
    pub fn id(&mut self, of_scene: &[SceneFile]) -> Result<String> {
        let id = self.id.take().map_or_else(|| self.hash(of_scene), Ok)?;
        Ok(self.id.insert(id).clone())
    }

    fn hash(&self, of_scene: &[SceneFile]) -> Result<String> {
        let files = self.files.clone().with_scene_files(of_scene);
        if let Some(file) = files.changed() {
            bail!("{:?} changed while the render started. Start it again.", file.path);
        }
        let mut contents = BTreeSet::new();
        for file in files.iter() {
            let name = match &file.role {
                FileRole::OfScene { relative, is_used: true, model } => {
                    format!("{model}/{}", relative.display()).replace('\\', "/")
                }
                role @ (FileRole::Scene | FileRole::Environment) => format!("{role:?}"),
                _ => continue,
            };
            contents.insert((name, files::hash(&file.path)?.to_string()));
        }
        let mut identity = self.shot.identity(Affects::Amount);
        let Staging { scene, environment, models, .. } = &mut identity.staging;
        for asset in [scene].into_iter().chain(environment).chain(models.iter_mut().map(|model| &mut model.file)) {
            if let Asset::File(path) = asset {
                path.clear();
            }
        }
        let Request { compiler_flags, painted, .. } = &self.request;
        let facts =
            serde_json::json!([super::release(), identity, contents, self.tree.hash(), compiler_flags, painted]);
        Ok(blake3::hash(facts.to_string().as_bytes()).to_hex()[..16].to_owned())
    }
}
