//! Opening and saving: scenes, presets, pictures, packs and the clipboard.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use eframe::egui::Context;

use super::lending::Offer;
use super::thumbnails;
use crate::bundle::{self, Unpacked};
use crate::document::{self, Edit, Parts, Subject};
use crate::explorer::{Action, Activity, Problem, ProblemKind, Request};
use crate::settings::{AddedModel, Asset, KeptWork, Placement, Preferences, Preset, REGION, Work};
use crate::shot::JobFiles;
use crate::source::KernelTree;
use crate::ui::session::Session;
use crate::{files, image};

/// A file that is being read. The step that named it stays open, and is taken back if the file is bad.
pub struct Opening {
    before: Work,
    /// The lights and the stage of what was open, which a bare model gets once its size is known.
    rig: Option<Preset>,
}

impl Session {
    /// By its extension. A picture is a preset if it carries one, and otherwise an environment or a photograph.
    pub fn open(&mut self, path: &Path) {
        self.chosen_files.push(path.to_owned());
        let asset = Asset::File(files::real_path(path));
        let opened = if Preset::is_preset(path) {
            Preset::load(path).map(|preset| match &preset.scene {
                Asset::File(scene) if !scene.exists() => self.offer = Some(Offer::new(preset, Some(path.to_owned()))),
                _ => self.open_preset(preset, Some(path.to_owned())),
            })
        } else if image::is_picture(path) {
            Preset::in_picture(path).map(|preset| match preset {
                Some(preset) => {
                    self.open_borrowed(preset);
                    Preset::kernel_edits_in(path).into_iter().for_each(|warning| self.report(Ok(warning)));
                }
                None if image::holds_floats(path) => self.change_files(Edit::Environment(Some(asset))),
                None => self.change_files(Edit::Photograph(Some(asset))),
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

    pub fn open_work(&mut self, work: Work) {
        self.begin_opening();
        self.switch(|document| document.open(work));
    }

    /// An edit that is taken back if a file turns out to be bad.
    pub fn change_files(&mut self, edit: Edit) {
        self.begin_opening();
        let before = self.preset().clone();
        self.edit(edit);
        let is_new = |path: &&Path| before.paths().all(|old| old != *path);
        self.chosen_files.extend(self.document.preset().paths().filter(is_new).map(Path::to_owned));
    }

    fn begin_opening(&mut self) {
        if self.opening.is_none() {
            self.document.end_step();
            self.opening = Some(Opening { before: self.work().clone(), rig: None });
        }
        self.act(Action::Reopen);
        (self.request.is_paused, self.note, self.playhead) = (false, None, None);
    }

    /// For whatever may put another file's work in the document.
    fn switch(&mut self, change: impl FnOnce(&mut document::Document)) {
        let before = self.work().clone();
        change(&mut self.document);
        let work = self.work().clone();
        if work.preset.scene != before.preset.scene {
            (self.request.focus, self.reference, self.selection) = Default::default();
        }
        if !work.is_of_the_same_file(&before) {
            self.leave_pack_kernels();
        }
        self.aside.extract_if(.., |kept| kept.work == work).for_each(|kept| kept.discard());
    }

    /// By -1 or 1.
    pub fn step_through_history(&mut self, by: isize) {
        let (before, was_opening) = (self.work().clone(), self.opening.take().is_some());
        self.switch(|document| _ = if by < 0 { document.undo() } else { document.redo() });
        if !was_opening && !self.work().is_of_the_same_file(&before) {
            self.set_aside(before);
        }
    }

    /// A bad file gives way to what was open. A preset that lacks only its sky opens, so that another can be chosen.
    pub(in crate::ui) fn finish_opening(&mut self) {
        let Some(Opening { before, .. }) = self.opening.as_ref().filter(|_| self.is_current()) else { return };
        let (old, new, is_edit) = (&before.preset, self.preset(), before.is_of_the_same_file(self.work()));
        let is_of_a_new_file = |problem: &&Problem| match problem.kind {
            ProblemKind::Scene => old.scene != new.scene || old.models != new.models,
            ProblemKind::Environment => is_edit && (old.environment != new.environment || old.backdrop != new.backdrop),
            _ => false,
        };
        let failure = self.status.problems.iter().find(is_of_a_new_file).map(|problem| problem.message.clone());
        let is_loading = self.status.activity == Some(Activity::Loading);
        let Some(Opening { before, rig }) = self.opening.take_if(|_| failure.is_some() || !is_loading) else { return };
        if let Some(failure) = failure {
            self.switch(document::Document::cancel_step);
            return self.report(Err(anyhow!(failure)));
        }
        let Some((scene, dressing)) = self.status.scene.clone() else { return };
        if let Some(rig) = rig.filter(|_| scene.cameras.is_empty() && !dressing.is_lit) {
            self.borrow_from(&rig, Parts::RIG);
        }
        let has_a_new_model = is_edit && self.preset().models.len() > before.preset.models.len();
        if let Some(camera) = self.camera().filter(|_| has_a_new_model) {
            let prefix = AddedModel::prefix(self.preset().models.len() - 1);
            let first = dressing.objects.iter().find(|object| object.name.starts_with(&prefix));
            first.into_iter().for_each(|object| self.selection.select(&object.name, ""));
            if scene.cameras.is_empty() {
                self.edit(Edit::Camera(Some(camera.framed_on(scene.middle(), 0.8 * scene.radius()))));
            }
        }
        if !is_edit {
            self.set_aside(before);
        }
    }

    pub fn borrow_from(&mut self, lender: &Preset, parts: Parts) {
        let (Some(camera), Some((scene, dressing))) = (self.camera(), self.status.scene.clone()) else { return };
        let selected_material = self
            .selection
            .material_in(&dressing)
            .or(scene.material_names.first().map(String::as_str))
            .unwrap_or_default();
        let subject = Subject { preset: self.preset(), scene: &scene, camera, selected_material };
        self.edit(document::borrow(lender, parts, &subject, &self.status.schema));
    }

    /// It gets the scene's size and stands beside it. In a scene with a camera of its own, it stands on what is in view.
    pub fn add_model(&mut self, path: &Path) {
        let (Some(camera), Some((scene, _))) = (self.eye(), self.status.scene.clone()) else { return };
        if self.preset().models.len() >= AddedModel::MOST {
            return self.report(Err(anyhow!("There is no room for more models. Join some in one file.")));
        }
        let ([low, high], right) = (scene.bounds, camera.for_kernels().right.with_y(0.0).normalize_or(glam::Vec3::X));
        let (offset, scale) = if scene.cameras.is_empty() && camera.half_height() > 0.4 * scene.radius() {
            let size = (high - low).max_element();
            (
                scene.in_file(
                    low.midpoint(high).with_y(low.y) + right * ((high - low).dot(right.abs()) + 1.1 * size) / 2.0,
                ),
                size,
            )
        } else {
            let ahead = camera.position.lerp(camera.target, 0.75 * scene.free_share(camera.position, camera.target));
            let below = ahead.with_y(scene.in_file(low).y);
            (ahead.lerp(below, scene.free_share(ahead, below)), 0.7 * camera.project(ahead).w)
        };
        let placement = Placement { offset, scale: scale.clamp(1e-6, 1e6), ..Placement::default() };
        let model = AddedModel { file: Asset::File(files::real_path(path)), is_fitted: true, placement };
        self.change_files(Edit::Model(self.preset().models.len(), model));
    }

    /// The preset browser then lists it. A look around is not worth a card.
    pub(in crate::ui) fn set_aside(&mut self, work: Work) {
        if (Work { preset: Preset { camera: work.origin.camera, ..work.preset.clone() }, ..work.clone() }).is_unsaved()
        {
            let kept = KeptWork { file: KeptWork::new_file(&self.config.folders), kernel_folder: None, work };
            self.report_failure(kept.write());
            self.aside.push(kept);
        }
    }

    /// The settings stay. A bare model also keeps the rig, and a scene with its own lights or camera drops all of it.
    /// Dropping the open scene again keeps every edit.
    fn open_scene(&mut self, scene: Asset) {
        let (mut preset, old) = (Preset::for_scene(scene), Preset { camera: self.camera(), ..self.preset().clone() });
        if preset.scene == old.scene {
            return self.begin_opening();
        }
        let has_a_rig = !old.lights.is_empty() || old.ground.is_some();
        let is_left_behind = |name: &str| {
            ["up_axis", "frame"].contains(&name) || REGION.contains(&name) || name.starts_with("environment_")
        };
        preset.settings.extend(old.settings.clone().into_iter().filter(|(name, _)| !is_left_behind(name)));
        preset.environment = old
            .environment
            .clone()
            .filter(|environment| !has_a_rig && matches!(environment, Asset::File(path) if path.is_file()));
        self.open_preset(preset, None);
        if let Some(opening) = &mut self.opening {
            opening.rig = has_a_rig.then_some(old);
        }
    }

    /// For one that came without its files.
    fn open_borrowed(&mut self, mut preset: Preset) {
        let missing = preset.make_do_with(self.preset());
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
    pub(in crate::ui) fn leave_pack_kernels(&mut self) {
        let packs = bundle::home(&self.config.folders);
        if self.request.kernel_folder.as_ref().is_some_and(|folder| folder.starts_with(packs)) {
            self.request.kernel_folder = self.own_kernel_folder.take();
        }
    }

    pub(in crate::ui) fn offer_kernels_of(&mut self, pack: Unpacked) {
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
    pub(in crate::ui) fn as_shown(&self) -> Preset {
        let has_cameras = self.status.scene.as_ref().is_some_and(|(scene, _)| !scene.cameras.is_empty());
        let camera = if has_cameras { self.preset().camera } else { self.camera() };
        Preset { camera, device: self.status.device.as_ref().map(|device| device.id.clone()), ..self.preset().clone() }
    }

    pub fn save_preset(&mut self, path: &Path) {
        let shown = self.as_shown();
        let saved =
            self.files().check_outputs(&[path]).and_then(|()| self.document.save(path, shown, &self.settings)).map(
                |()| {
                    self.list_among_own(path);
                    thumbnails::keep(self, path);
                    format!("Saved the preset to {}", path.display())
                },
            );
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
    pub(in crate::ui) fn files(&self) -> JobFiles {
        let of_scene = self.status.scene.as_ref().map_or(&[][..], |(scene, _)| &scene.files);
        Request { preset: self.preset().clone(), ..self.request.clone() }.files().with_scene_files(of_scene)
    }
}
