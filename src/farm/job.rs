//! What tells one render from another, for checkpoints and parts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::explorer::Request;
use crate::files::{self, Stamp};
use crate::scene::UsedFile;
use crate::settings::{Asset, ONLY_FOR_SHOW, Preset, Setting, Settings};
use crate::source::KernelTree;

/// Made before the render reads anything.
pub struct Job {
    pub request: Request,
    settings: Settings,
    tree: Arc<KernelTree>,
    stamps: Vec<(PathBuf, Stamp)>,
    id: Option<String>,
}

impl Job {
    pub fn new(request: &Request, settings: Settings) -> Result<Self> {
        let tree = KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?;
        let stamps = request.preset.paths().map(|path| (path.to_owned(), Stamp::of(path))).collect();
        Ok(Self { request: request.clone(), settings, tree, stamps, id: None })
    }

    /// Its samples are to be shared out, so it goes without whatever looks at the whole picture.
    pub fn for_sharing(request: &Request, settings: &Settings) -> Result<Self> {
        let request = request.without_limits().with([("adaptive", false.into())]);
        Self::new(&request, request.settings(settings.schema(), None))
    }

    /// The same for the same samples, on any machine and in any release: files count by their contents, and defaults not at all.
    /// The first call reads every file, and fails if one is no longer what the render has read.
    pub fn id(&mut self, used: &[UsedFile]) -> Result<String> {
        let id = self.id.take().map_or_else(|| self.hash(used), Ok)?;
        Ok(self.id.insert(id).clone())
    }

    fn hash(&self, used: &[UsedFile]) -> Result<String> {
        let Self { request, settings, tree, stamps, .. } = self;
        for (path, stamp) in used.iter().map(|file| (file.path.clone(), file.stamp)).chain(stamps.clone()) {
            ensure!(Stamp::of(&path) == stamp, "{path:?} changed while the render started. Start it again.");
        }
        let hash_of = |path: &Path| files::hash(path).map(|hash| hash.to_string());
        let matters = |setting: &&Setting| {
            !setting.is_knob()
                && !ONLY_FOR_SHOW.contains(&setting.name.as_str())
                && settings.table()[&setting.name] != setting.default
        };
        let changed = settings
            .schema()
            .iter()
            .filter(matters)
            .map(|setting| (setting.name.clone(), settings.table()[&setting.name].clone()));
        let (name, description, backdrop) =
            (String::new(), String::new(), request.preset.photograph().map(|_| Asset::builtin("any")));
        let mut preset = Preset {
            version: 0,
            name,
            description,
            backdrop,
            device: None,
            settings: changed.collect(),
            ..request.preset.clone()
        };
        for path in preset.paths_mut().into_iter().flatten() {
            *path = hash_of(path)?.into();
        }

        let is_referred_to = |file: &&UsedFile| stamps.iter().all(|(path, _)| *path != file.path);
        let named =
            |file: &UsedFile| Some((file.relative.to_string_lossy().replace('\\', "/"), hash_of(&file.path).ok()?));
        let files: std::collections::BTreeSet<_> = used.iter().filter(is_referred_to).filter_map(named).collect();
        let edits = (*tree != KernelTree::shipped()).then(|| tree.hash());
        let facts =
            serde_json::json!([toml::to_string(&preset)?, files, edits, request.compiler_flags, request.painted]);
        Ok(blake3::hash(facts.to_string().as_bytes()).to_hex()[..16].to_owned())
    }
}
