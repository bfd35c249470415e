//! The bottom line: progress on the left, and the state of the kernels on the right.

use std::time::Duration;

use eframe::egui::{self, Align, Button, Label, Layout, ProgressBar, RichText, Ui};
use thousands::Separable;

use super::commands::Command;
use super::self_tests::SelfTests;
use super::session::Session;
use super::theme;
use crate::explorer::{Action, Activity};

const CLOCK_TICK: Duration = Duration::from_millis(100);

pub fn show(ui: &mut Ui, session: &mut Session, self_tests: &SelfTests, asked: &mut Vec<Command>) {
    let progress = session.status.progress;
    ui.horizontal_centered(|ui| {
        let fill = if progress.end.is_some() { theme::GOOD } else { theme::ACCENT };
        ui.add(
            ProgressBar::new(progress.fraction())
                .desired_width(theme::PROGRESS_WIDTH)
                .desired_height(theme::GAP)
                .fill(fill),
        );
        let paused = if session.request.is_paused { "Paused at " } else { "" };
        let state = progress
            .ending()
            .unwrap_or_else(|| format!("{paused}{} / {} samples", progress.samples, progress.sample_limit));
        ui.label(RichText::new(state).color(theme::TEXT_STRONG));

        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            kernel_state(ui, session);
            self_tests.show_lights(ui);
            if progress.invalid_samples > 0 {
                let text =
                    RichText::new(format!("Invalid samples: {}", progress.invalid_samples.separate_with_commas()))
                        .color(theme::ERROR);
                let help = "They were NaN or infinite, and were dropped. Click to go to the first";
                Command::FirstInvalid.button(ui, Button::new(text), help, asked);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(progress.summary()).weak()).truncate())
            });
        });
    });
}

fn kernel_state(ui: &mut Ui, session: &mut Session) {
    let kernel = &session.status.kernel;
    let (text, color): (String, egui::Color32) = match session.status.activity {
        Some(Activity::Compiling { since }) => {
            ui.ctx().request_repaint_after(CLOCK_TICK);
            if ui.button("Cancel").on_hover_text("Stops the compiler.").clicked() {
                session.act(Action::CancelCompile);
            }
            (format!("Compiling {:.1} s", since.elapsed().as_secs_f32()), theme::ACCENT)
        }
        Some(activity) => (format!("{activity}…"), theme::ACCENT),
        None if kernel.is_stale => ("Kernel stale".to_owned(), theme::ERROR),
        None if kernel.running.is_none() => ("No kernel".to_owned(), theme::TEXT_WEAK),
        None => (
            kernel.reload_time.map_or("Kernel ✓".to_owned(), |time| format!("Kernel ✓ {:.1} s", time.as_secs_f32())),
            theme::GOOD,
        ),
    };
    ui.colored_label(color, text)
        .on_hover_text("The state of the kernels, and the time from the last save to its picture.");
    if session.status.kernel.running.as_ref().is_some_and(|running| running.0.is_debug) {
        ui.colored_label(theme::EXPERIMENTAL, "Debug build")
            .on_hover_text("It is slower. A chosen pixel, a painted view, a counter or an assertion needs it.");
    }
}
