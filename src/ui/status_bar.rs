//! The bottom line: progress on the left, and the state of the kernels on the right.

use std::time::Duration;

use eframe::egui::{self, Align, Button, Label, Layout, ProgressBar, RichText, Ui};
use thousands::Separable;

use super::app::Workspace;
use super::code::self_tests::SelfTests;
use super::commands::Command;
use super::session::Session;
use super::widgets;
use super::widgets::{charts, theme};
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
        let paused = if session.request.is_paused || session.is_timing { "Paused at " } else { "" };
        let state = progress.ending().unwrap_or_else(|| {
            format!("{paused}{} / {}", progress.samples, crate::render::samples_text(progress.sample_limit))
        });
        let is_comparing = session.workspace == Workspace::Compare && paused.is_empty();
        ui.label(
            RichText::new(if is_comparing {
                format!("Comparing. The render waits at {}", progress.samples)
            } else {
                state
            })
            .color(theme::TEXT_STRONG),
        );

        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            kernel_state(ui, session);
            self_tests.show_lights(ui);
            notices(ui, session);
            if progress.invalid_samples > 0 {
                let text =
                    RichText::new(format!("Invalid samples: {}", progress.invalid_samples.separate_with_commas()))
                        .color(theme::ERROR);
                let help = "They were NaN or infinite, and were dropped. Click to go to the first";
                Command::FirstInvalid.button(ui, Button::new(text), help, asked);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                sparkline(ui, session);
                ui.add(Label::new(RichText::new(progress.summary()).weak()).truncate())
            });
        });
    });
}

/// The active pixels, by sample.
fn sparkline(ui: &mut Ui, session: &Session) {
    let (area, response) = ui.allocate_exact_size(egui::vec2(90.0, 20.0), egui::Sense::hover());
    response.on_hover_text(
        "The pixels that are still too noisy, as the samples add up. None stops before its minimum of samples.",
    );
    let points = charts::active_pixels(&session.status);
    let [most_samples, all] =
        points.iter().fold([1.0_f64; 2], |most, point| [most[0].max(point[0]), most[1].max(point[1])]);
    let place = |[samples, active]: &[f64; 2]| {
        area.shrink(2.0).lerp_inside(egui::vec2((samples / most_samples) as f32, 1.0 - (active / all) as f32))
    };
    ui.painter().rect_filled(area, 3.0, theme::WELL);
    ui.painter().line(points.iter().map(place).collect(), egui::Stroke::new(1.5, theme::ACCENT));
}

/// The Code workspace lists them itself.
fn notices(ui: &mut Ui, session: &Session) {
    let notices = &session.status.notices;
    if notices.is_empty() || session.workspace == Workspace::Code {
        return;
    }
    let text =
        RichText::new(if notices.len() == 1 { "1 notice".to_owned() } else { format!("{} notices", notices.len()) });
    let response = ui.button(text.color(theme::EXPERIMENTAL)).on_hover_text(&notices[0]);
    egui::Popup::menu(&response).show(|ui| {
        ui.set_width(theme::DIALOG_WIDTH);
        egui::ScrollArea::vertical()
            .max_height(theme::LAB_SIZE[1])
            .show(ui, |ui| notices.iter().for_each(|notice| widgets::paragraph(ui, notice)));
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
        Some(Activity::Loading) if session.playhead.is_some() => ("Playing".to_owned(), theme::ACCENT),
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
