//! The bar that plays an animation or a turntable.

use eframe::egui::{Button, Slider, Ui, vec2};

use crate::document::Edit;
use crate::ui::session::Session;
use crate::ui::widgets;
use crate::ui::widgets::theme;

const USUAL_TURN: u32 = 120;

/// Nothing if nothing moves.
pub fn last_frame(session: &Session) -> Option<f64> {
    let scene = session.status.scene.as_ref().map(|(scene, _)| scene).filter(|scene| scene.is_animated);
    let of_clip = scene.map(|scene| (scene.duration * session.settings.number("frame_rate")).ceil() as u32);
    of_clip.max(session.preset().turntable.map(|frames| frames - 1)).map(|last| f64::from(last.clamp(1, 1_000_000)))
}

pub fn turntable(ui: &mut Ui, session: &mut Session) {
    let before = session.preset().turntable;
    let mut turns = before.is_some();
    widgets::value_row(
        ui,
        "Turntable",
        "Turns the scene before the camera and the lights.",
        &mut turns,
        false,
        widgets::switch,
    );
    let mut frames = turns.then_some(before.unwrap_or(USUAL_TURN));
    if let Some(frames) = &mut frames {
        widgets::value_row(ui, "One turn takes", "In frames.", frames, USUAL_TURN, |ui, frames| {
            widgets::plain_number(ui, frames, [2.0, 1e6], " frames")
        });
    }
    if frames != before {
        session.edit(Edit::Turntable(frames));
    }
}

pub fn play_or_stop(session: &mut Session) {
    match session.playhead.take() {
        Some(frame) => session.set("frame", frame.floor()),
        None => session.playhead = last_frame(session).map(|_| session.settings.number("frame").into()),
    }
}

/// Once a frame. It keeps time, and skips the frames that there is no time to render.
pub fn advance(ui: &Ui, session: &mut Session) {
    let rate = session.settings.number("frame_rate");
    let step = f64::from(ui.input(|input| input.unstable_dt).min(0.5) * rate);
    session.playhead = session.playhead.zip(last_frame(session)).map(|(frame, last)| (frame + step) % (last + 1.0));
    if session.playhead.is_some() {
        ui.ctx().request_repaint_after_secs(rate.recip());
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, last: f64) {
    ui.horizontal_centered(|ui| {
        let is_playing = session.playhead.is_some();
        let button =
            Button::new(if is_playing { "Stop" } else { "Play" }).selected(is_playing).min_size(vec2(52.0, 0.0));
        if ui.add(button).on_hover_text("Plays the animation in a loop (Enter).").clicked() {
            play_or_stop(session);
        }
        let (label, before) = (ui.weak("Frame"), f64::from(session.settings.number("frame")));
        let mut frame = before;
        ui.spacing_mut().slider_width = ui.available_width() - 2.0 * (theme::NUMBER_WIDTH + theme::GAP);
        let rail = Slider::new(&mut frame, 0.0..=last)
            .clamping(eframe::egui::SliderClamping::Edits)
            .step_by(1.0)
            .show_value(false);
        ui.add(rail).labelled_by(label.id).on_hover_text("Poses the scene.");
        widgets::labelled_cell(ui, theme::NUMBER_WIDTH, &label, |ui| {
            widgets::plain_number(ui, &mut frame, [0.0, 1e6], "")
        });
        ui.weak(format!("of {last}"));
        if frame != before {
            session.playhead = None;
            session.set("frame", frame);
        }
    });
}
