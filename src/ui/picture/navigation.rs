//! Moves the camera with the mouse and the keys.

use eframe::egui::{Event, Id, Key, PointerButton, Response, Ui};
use glam::{Vec2, Vec3, vec2};

use super::magnifier::Place;
use crate::document::Edit;
use crate::ui::look::placement;
use crate::ui::session::Session;

/// Radians for a drag across the picture's height, and for a second of an arrow key.
const ORBIT_SPEED: f32 = 3.0;
const TURN_SPEED: f32 = 1.2;

/// `wheel` is how many times as large the subject is to look.
pub fn follow(ui: &Ui, response: &Response, place: Place, wheel: f32, session: &mut Session) {
    let (Some(mut camera), Some((scene, _))) = (session.camera(), &session.status.scene) else { return };
    let (before, in_heights) = (camera, |points: eframe::egui::Vec2| vec2(points.x, points.y) / place.rect.height());
    let (modifiers, seconds) = ui.input(|input| (input.modifiers, input.stable_dt.min(0.1)));
    let held = held_keys(ui);
    let axis = |less: Key, more: Key| f32::from(held.contains(&more)) - f32::from(held.contains(&less));
    let step = Vec3::new(axis(Key::A, Key::D), axis(Key::Q, Key::E), axis(Key::S, Key::W));
    // The arrows also move the focus between controls.
    let turn = if response.hovered() {
        vec2(axis(Key::ArrowLeft, Key::ArrowRight), axis(Key::ArrowUp, Key::ArrowDown))
    } else {
        Vec2::ZERO
    };
    if step != Vec3::ZERO || turn != Vec2::ZERO {
        ui.ctx().request_repaint();
        camera.fly(step * seconds * camera.distance().min(scene.radius()) * if modifiers.shift { 1.5 } else { 0.4 });
        camera.look_around(turn * seconds * TURN_SPEED);
    }

    let drag = in_heights(response.drag_delta());
    if drag == Vec2::ZERO {
    } else if modifiers.alt || step != Vec3::ZERO {
        camera.look_around(drag * camera.field_of_view.to_radians());
    } else if response.dragged_by(PointerButton::Primary) && !modifiers.shift {
        camera.orbit(drag * ORBIT_SPEED);
    } else {
        camera.pan(drag);
    }
    if let Some(pointer) = response.hover_pos().filter(|_| wheel != 1.0) {
        camera.zoom(wheel, in_heights(pointer - place.rect.center()));
    }
    if camera != before && camera.validate().is_ok() {
        session.edit(Edit::Camera(Some(camera)));
    }
}

/// Those that were pressed by themselves. The S of Ctrl+S may be let go after the Ctrl, and must not fly the camera.
fn held_keys(ui: &Ui) -> Vec<Key> {
    let (id, mut held) = (Id::unique("held keys"), Vec::new());
    if !ui.ctx().text_edit_focused() && ui.memory(|memory| memory.top_modal_layer().is_none()) {
        held = ui.data(|data| data.get_temp(id)).unwrap_or_default();
        ui.input(|input| {
            let by_itself = |event: &Event| match event {
                Event::Key { key, pressed: true, repeat: false, modifiers, .. } if !modifiers.command => Some(*key),
                _ => None,
            };
            held.extend(input.events.iter().filter_map(by_itself));
            held.retain(|key| input.key_down(*key));
        });
    }
    ui.data_mut(|data| data.insert_temp(id, held.clone()));
    held
}

/// Or the whole scene, if nothing is selected.
pub fn frame_selection(session: &mut Session) {
    let (Some(camera), Some((scene, _))) = (session.camera(), &session.status.scene) else { return };
    let (middle, radius) = placement::ball(session).unwrap_or((scene.middle(), scene.radius()));
    let framed =
        Some(camera.framed_on(session.before_camera(middle), radius)).filter(|framed| framed.validate().is_ok());
    framed.into_iter().for_each(|framed| session.edit(Edit::Camera(Some(framed))));
}
