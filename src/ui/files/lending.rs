//! Asks which parts of a preset to put onto the open scene, and what to do if the preset's own scene is missing.

use std::path::{Path, PathBuf};

use eframe::egui::{Button, Context, Id, Modal};

use super::dialogs::Purpose;
use crate::document::Parts;
use crate::settings::{Asset, Preset, Work};
use crate::ui::commands::Command;
use crate::ui::session::Session;
use crate::ui::widgets;
use crate::ui::widgets::theme;

pub struct Offer {
    preset: Preset,
    path: Option<PathBuf>,
    parts: Parts,
}

impl Offer {
    pub fn new(preset: Preset, path: Option<PathBuf>) -> Self {
        Self { preset, path, parts: Parts::ALL }
    }
}

impl Session {
    pub fn offer_preset_at(&mut self, path: &Path) {
        let offered = Preset::open(path).map(|preset| self.offer = Some(Offer::new(preset, None)));
        self.report_failure(offered);
    }

    /// Opens the offered preset with this file as its scene, which is an unsaved change to it.
    pub fn locate_scene(&mut self, scene: &Path) {
        let Some(Offer { preset, path, .. }) = self.offer.take() else { return };
        self.chosen_files.push(scene.to_owned());
        let mut work = Work::new(preset, path);
        work.preset.scene = Asset::File(crate::files::real_path(scene));
        self.open_work(work);
    }
}

pub fn ask(context: &Context, session: &mut Session, asked: &mut Vec<Command>) {
    let (open_name, has_a_scene) = (session.preset().scene.short_name(), session.status.scene.is_some());
    let Some(Offer { preset, parts, .. }) = &mut session.offer else { return };
    let modal = Modal::new(Id::unique("lending")).show(context, |ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        ui.heading(format!("Apply {} to {open_name}", preset.name));
        let is_missing = matches!(&preset.scene, Asset::File(path) if !path.exists());
        if is_missing {
            widgets::paragraph(
                ui,
                format!("Its own scene, {}, is missing. Locate that, or use the open one.", preset.scene.short_name()),
            );
        }
        for (is_taken, name, help) in [
            (&mut parts.features, "Features", "The feature set, and each feature with its settings."),
            (
                &mut parts.lights,
                "Lights and environment",
                "They are fitted to this scene and this view, and replace the lights that you added.",
            ),
            (&mut parts.stage, "Stage", "The ground, the photograph and the turntable."),
            (&mut parts.materials, "Materials", "By their names. If none match, the selected object gets the first."),
        ] {
            ui.checkbox(is_taken, name).on_hover_text(help);
        }
        ui.add_space(theme::GAP);
        let buttons = ui.horizontal(|ui| {
            let apply = ui.add_enabled(has_a_scene, Button::new("Apply to the open scene").selected(true));
            if is_missing {
                Command::Browse(Purpose::LocateScene).button(
                    ui,
                    Button::new(Purpose::LocateScene.command_name()),
                    "Opens the preset with that file",
                    asked,
                );
            }
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            apply.on_disabled_hover_text("No scene has loaded.").clicked()
        });
        buttons.inner
    });
    if let Some(Offer { preset, parts, .. }) =
        session.offer.take_if(|_| modal.inner || modal.should_close()).filter(|_| modal.inner)
    {
        session.borrow_from(&preset, parts);
    }
}
