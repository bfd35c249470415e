//! Opening and saving: scenes, presets, pictures, packs and the clipboard.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow};
use eframe::egui::Context;

use super::session::Session;
use super::thumbnails;
use crate::bundle::{self, Unpacked};
use crate::explorer::{Action, Activity, Problem, ProblemKind};
use crate::image::{self, Format};
use crate::settings::{Asset, KeptWork, Preferences, Preset, REGION, Work};
use crate::shot::JobFiles;
use crate::source::KernelTree;

impl Session {
    /// By its extension. A picture is a preset if it carries one, and otherwise an environment or a photograph.
    pub fn open(&mut self, path: &Path) {
        self.chosen_files.push(path.to_owned());
        let asset = Asset::File(path.to_owned());
        let opened = if Preset::is_preset(path) {
            Preset::load(path).map(|preset| self.open_preset(preset, Some(path.to_owned())))
        } else if image::is_picture(path) {
            Preset::in_picture(path).map(|preset| match preset {
                Some(preset) => self.open_borrowed(preset),
                None if image::holds_floats(path) => self.change_files(|preset| preset.environment = Some(asset)),
                None => self.change_files(|preset| preset.backdrop = Some(asset)),
            })
        } else if bundle::is_pack(path) {
            let (path, folders) = (path.to_owned(), self.config.folders.clone());
            self.report(Ok("Unpacking…".to_owned()));
            self.in_background(move || Unpacked::open(&path, &folders), Self::open_pack);
            Ok(())
        } else {
            self.open_scene(asset);
            Ok(())
        };
        self.report_failure(opened);
    }

    pub fn open_preset(&mut self, preset: Preset, path: Option<PathBuf>) {
        path.iter().for_each(|path| self.list_among_own(path));
        self.open_work(Work::new(preset, path));
    }

    /// The device stays, unless the preset names one.
    pub fn open_work(&mut self, mut work: Work) {
        work.preset.device = work.preset.device.or_else(|| self.request.preset.device.clone());
        if work.preset.scene != self.request.preset.scene {
            (self.request.focus, self.reference, self.selection) = Default::default();
        }
        let before = self.work();
        self.take_up(work);
        self.before_opening.get_or_insert(before);
        self.act(Action::Reopen);
        (self.request.is_paused, self.note) = (false, None);
    }

    /// A bad file gives way to what was open. A preset that lacks only its sky opens, so that another can be chosen.
    pub(super) fn finish_opening(&mut self) {
        let Some(before) = self.before_opening.as_ref().filter(|_| self.is_current()) else { return };
        let (old, new, is_edit) = (&before.preset, &self.request.preset, before.is_of_the_same_file(&self.work()));
        let is_of_a_new_file = |problem: &&Problem| match problem.kind {
            ProblemKind::Scene => old.scene != new.scene,
            ProblemKind::Environment => is_edit && (old.environment != new.environment || old.backdrop != new.backdrop),
            _ => false,
        };
        let failure = self.status.problems.iter().find(is_of_a_new_file).map(|problem| problem.message.clone());
        let is_loading = self.status.activity == Some(Activity::Loading);
        match (self.before_opening.take_if(|_| failure.is_some() || !is_loading), failure) {
            (Some(before), Some(failure)) => {
                self.take_up(before);
                self.report(Err(anyhow!(failure)));
            }
            (Some(before), None) if !is_edit => self.set_aside(before),
            _ => {}
        }
    }

    /// The preset browser then lists it. A look around is not worth a card.
    pub(super) fn set_aside(&mut self, work: Work) {
        if (Work { preset: Preset { camera: work.origin.camera, ..work.preset.clone() }, ..work.clone() }).is_unsaved()
        {
            let kept = KeptWork { file: KeptWork::new_file(&self.config.folders), kernel_folder: None, work };
            self.report_failure(kept.write());
            self.aside.push(kept);
        }
    }

    /// The settings stay, and so does an environment from a file. Dropping the open scene again keeps every edit.
    fn open_scene(&mut self, scene: Asset) {
        let (mut work, old) = (Work::new(Preset::for_scene(scene), None), &self.request.preset);
        if work.preset.scene == old.scene {
            return self.change_files(|_| ());
        }
        work.preset.environment =
            old.environment.clone().filter(|environment| matches!(environment, Asset::File(path) if path.is_file()));
        work.preset.settings.clone_from(&old.settings);
        work.preset.settings.retain(|name, _| name != "up_axis" && !REGION.contains(&name));
        self.open_preset(work.preset, None);
    }

    /// An edit that is taken back if a file turns out to be bad.
    pub fn change_files(&mut self, change: impl FnOnce(&mut Preset)) {
        let mut work = self.work();
        change(&mut work.preset);
        work.preset.make_paths_absolute();
        let is_new = |path: &&Path| self.request.preset.paths().all(|old| old != *path);
        self.chosen_files.extend(work.preset.paths().filter(is_new).map(Path::to_owned).collect::<Vec<_>>());
        self.open_work(work);
    }

    /// For one that came without its files.
    fn open_borrowed(&mut self, mut preset: Preset) {
        let missing = preset.make_do_with(&self.request.preset);
        self.open_preset(preset, None);
        self.report(match missing.join(", ").as_str() {
            "" => Ok("Restored the settings.".to_owned()),
            names => Err(anyhow!(
                "Restored the settings, but kept what was open in place of {names}. Open that first, or ask for a pack."
            )),
        });
    }

    fn open_pack(&mut self, unpacked: Result<Unpacked>) {
        let opened = unpacked.map(|pack| {
            self.open_preset(pack.preset.clone(), None);
            self.offer_kernels_of(pack);
        });
        self.report_failure(opened);
    }

    /// They belong to their pack, and give way to the user's own again.
    pub(super) fn leave_pack_kernels(&mut self) {
        let packs = bundle::home(&self.config.folders);
        if self.request.kernel_folder.as_ref().is_some_and(|folder| folder.starts_with(packs)) {
            self.request.kernel_folder = self.own_kernel_folder.take();
        }
    }

    pub(super) fn offer_kernels_of(&mut self, pack: Unpacked) {
        self.leave_pack_kernels();
        let own = KernelTree::in_folder_or_shipped(self.request.kernel_folder.as_deref());
        if own.is_ok_and(|own| own != KernelTree::shipped()) {
            self.report(Err(anyhow!("Your own kernel edits are in use, so the picture may differ from the sender's.")));
        }
        self.unpacked = pack.kernel_edits().map(|_| pack);
    }

    pub fn paste(&mut self, text: &str) {
        let pasted = Preset::from_pasted(text).map(|preset| self.open_borrowed(preset));
        self.report_failure(pasted);
    }

    pub fn copy(&mut self, context: &Context) {
        let copied = self.as_shown().text(&self.settings).map(|text| context.copy_text(text));
        self.report(copied.map(|()| "Copied the preset as text.".to_owned()));
    }

    /// A view that only frames the scene is pinned down. A camera of the scene's own is still followed.
    pub(super) fn as_shown(&self) -> Preset {
        let has_cameras = self.status.scene.as_ref().is_some_and(|(scene, _)| !scene.cameras.is_empty());
        let camera = if has_cameras { self.request.preset.camera } else { self.camera() };
        Preset {
            camera,
            device: self.status.device.as_ref().map(|device| device.id.clone()),
            ..self.request.preset.clone()
        }
    }

    pub fn save_preset(&mut self, path: &Path) {
        let mut preset = self.as_shown();
        if self.preset_path.as_deref() != Some(path) {
            preset.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            // That of the preset that it grew from no longer fits.
            if preset.description == self.origin.description {
                preset.description.clear();
            }
        }
        let saved = self.files().check_outputs(&[path]).and_then(|()| preset.save(path, &self.settings)).map(|()| {
            (self.request.preset.name, self.request.preset.description) = (preset.name, preset.description);
            self.take_up(Work::new(self.request.preset.clone(), Some(path.to_owned())));
            self.list_among_own(path);
            thumbnails::keep(self, path);
            format!("Saved the preset to {}", path.display())
        });
        self.report(saved);
    }

    fn list_among_own(&mut self, path: &Path) {
        let Ok(path) = std::path::absolute(path) else { return };
        let listed = Preferences::change(&self.config.folders, |preferences| {
            preferences.presets.retain(|other| *other != path);
            preferences.presets.insert(0, path);
        });
        self.report_failure(listed);
    }

    /// All that the open work reads.
    pub(super) fn files(&self) -> JobFiles {
        let of_scene = self.status.scene.as_ref().map_or(&[][..], |(scene, _)| &scene.files);
        self.request.files().with_scene_files(of_scene)
    }

    /// The picture that is showing.
    pub fn save_picture(&mut self, path: &Path) {
        if let Err(refusal) = self.files().check_outputs(&[path]) {
            return self.report(Err(refusal));
        }
        self.picture_to_save = Some(path.to_owned());
        self.request.wants_passes =
            self.settings.flag("passes") && Format::of(path).is_ok_and(|format| format == Format::Exr);
        self.save_waiting_picture();
    }

    pub(super) fn save_waiting_picture(&mut self) {
        let frame = self.status.frame.clone().filter(|frame| !frame.is_preview && frame.film == self.status.film);
        let is_ready = frame.as_ref().is_some_and(|frame| !self.request.wants_passes || !frame.passes.is_empty());
        let will_never_be = self.is_current() && self.status.is_settled;
        let Some(path) = self.picture_to_save.clone() else { return };
        if !is_ready && !will_never_be {
            return;
        }
        (self.picture_to_save, self.request.wants_passes) = (None, false);
        let (preset, settings, backdrop) = (self.as_shown(), self.settings.clone(), self.status.backdrop.clone());
        let save = move || {
            let frame = frame.context("There is no full picture yet. Let the render take a sample, and save again.")?;
            frame.save(&path, &preset, &settings, backdrop.as_deref())?;
            Ok(format!(
                "Saved the picture{} to {}",
                if frame.is_denoised() { ", denoised," } else { "" },
                path.display()
            ))
        };
        self.in_background(save, Self::report);
    }
}
