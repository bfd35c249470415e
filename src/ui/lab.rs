//! The kernel lab: a window with the builds' figures and the tuner.

use eframe::egui::Context;

use super::commands::Command;
use super::session::Session;
use super::tuner::Tuner;
use super::{builds, theme, widgets};

#[derive(Default)]
pub struct Lab {
    shows_tuner: bool,
    tuner: Tuner,
}

impl Lab {
    pub fn show(&mut self, context: &Context, session: &mut Session, is_open: &mut bool) {
        self.tuner.sweep.receive(session);
        // A compile beside a measurement would disturb its timings.
        session.request.compares_feature_sets = *is_open && !self.shows_tuner && !session.is_timing;
        widgets::floating(Command::Lab.name(), context).open(is_open).default_size(theme::LAB_SIZE).show(
            context,
            |ui| {
                ui.horizontal(|ui| {
                    ui.selectable_value(&mut self.shows_tuner, false, "Builds").on_hover_text("What the kernels cost.");
                    ui.selectable_value(&mut self.shows_tuner, true, "Tune")
                        .on_hover_text("Finds the fastest settings.");
                });
                ui.separator();
                if self.shows_tuner { self.tuner.show(ui, session) } else { builds::show(ui, session) }
            },
        );
    }
}
