//! Saves a pack, and asks first if it would take files that the user has not chosen.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, ensure};
use eframe::egui::Context;

use super::consent::Consent;
use crate::bundle::Contents;
use crate::explorer::{Activity, ProblemKind};
use crate::shot::FileRole;
use crate::source::KernelTree;
use crate::ui::session::Session;

pub struct PendingPack {
    path: PathBuf,
    contents: Contents,
}

impl Session {
    pub fn save_pack(&mut self, path: &Path) {
        match self.gather_pack(path) {
            Ok(pack) if pack.contents.outside.is_empty() => self.write_pack(pack),
            Ok(pack) => self.pack_to_confirm = Some(pack),
            Err(refusal) => self.report(Err(refusal)),
        }
    }

    fn gather_pack(&self, path: &Path) -> Result<PendingPack> {
        let is_loading = self.status.activity == Some(Activity::Loading);
        self.status.scene.as_ref().filter(|_| !is_loading).context("The scene has not loaded yet.")?;
        // A file that could not be decoded may be anything.
        let is_readable = self
            .status
            .problems
            .iter()
            .all(|problem| !matches!(problem.kind, ProblemKind::Scene | ProblemKind::Environment));
        ensure!(is_readable, "Nothing is packed, since one of the files cannot be read. Choose another in its place.");
        self.files().check_outputs(&[path])?;
        let files = self.files().with(self.chosen_files.iter().chain(&self.work().path), FileRole::Document);
        Ok(PendingPack { path: path.to_owned(), contents: Contents::gather(&self.as_shown(), &self.settings, &files)? })
    }

    fn write_pack(&mut self, PendingPack { path, contents }: PendingPack) {
        let kernels = self.current_version().tree;
        self.report(Ok("Packing…".to_owned()));
        let log = self.config.launcher.log.clone();
        let write = move || {
            contents.write(&path, &kernels)?;
            contents.files.values().for_each(|file| log(&format!("Packed {}", file.display())));
            let edits = if kernels == KernelTree::shipped() { "" } else { ", with the kernel edits," };
            match contents.missing.join(", ").as_str() {
                "" => Ok(format!("Packed everything{edits} into {}. The log lists the files.", path.display())),
                missing => Err(anyhow!("Packed {path:?}, without what is missing here too: {missing}.")),
            }
        };
        self.in_background(write, Self::report);
    }
}

pub fn ask(context: &Context, session: &mut Session) {
    let Some(pack) = &session.pack_to_confirm else { return };
    let files: Vec<_> = pack.contents.outside.iter().map(|file| file.to_string_lossy()).collect();
    let consent = Consent {
        heading: "These files lie elsewhere",
        reason: "The scene or the preset needs them, but they are outside its folder. Whoever gets the pack gets them too.",
        lines: &files.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
        list_height: 160.0,
        refusal: "Cancel",
        agreement: "Pack them too",
    };
    let Some(agrees) = consent.ask(context) else { return };
    if let Some(pack) = session.pack_to_confirm.take().filter(|_| agrees) {
        session.write_pack(pack);
    }
}
