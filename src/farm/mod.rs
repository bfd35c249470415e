//! Renders that outlast a process, or that several devices or machines share.

pub mod checkpoint;
mod part;
mod sum;
mod team;

pub use part::{Part, merge};
pub use team::render_together;

use std::path::Path;

use anyhow::Result;

use crate::explorer::Request;
use crate::scene::UsedFile;
use crate::settings::{Asset, Preset, Setting, Settings};
use crate::source::KernelTree;

/// They change no sample.
const ONLY_FOR_SHOW: [&str; 7] =
    ["exposure", "view_transform", "denoise", "passes", "time_limit", "kernel_timeout", "debug_build"];

/// What a share of the samples goes without: each of these looks at the whole picture.
pub fn without_stopping_early(request: &Request) -> Request {
    request.without_limits().with([("adaptive".to_owned(), false.into())])
}

/// The same for the same samples, on any machine and in any release: files count by their contents, and defaults not at all.
pub fn job_id(request: &Request, settings: &Settings, used: &[UsedFile]) -> Result<String> {
    let hash_of = |path: &Path| -> Result<String> {
        Ok(blake3::Hasher::new().update_reader(fs_err::File::open(path)?)?.finalize().to_string())
    };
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

    let mut files: Vec<String> = used.iter().filter_map(|file| hash_of(&file.path).ok()).collect();
    files.sort();
    let tree = KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?;
    let edits = (tree != KernelTree::shipped()).then(|| tree.hash());
    let facts = serde_json::json!([toml::to_string(&preset)?, files, edits, request.compiler_flags, request.painted]);
    Ok(blake3::hash(facts.to_string().as_bytes()).to_hex()[..16].to_owned())
}
