//! The handles in the picture that move, turn and scale what is selected.

use std::f32::consts::TAU;

use eframe::egui::{CursorIcon, Painter, Pos2, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo};
use glam::{DVec3, Quat, Vec3};

use crate::settings::Camera;
use crate::ui::picture::magnifier::Place;
use crate::ui::picture::overlay::on_screen;
use crate::ui::widgets::theme;

/// In points.
const REACH: f32 = 70.0;
const HANDLE_RADIUS: f32 = 6.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Move,
    Turn,
    Scale,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Move, Self::Turn, Self::Scale];
}

#[derive(Default)]
pub struct Gizmo {
    pub mode: Mode,
    /// During a drag. The scene follows a moment later, and the handles must not wait for it.
    held_at: Option<DVec3>,
}

/// What this frame's drag asks for.
pub struct Change {
    pub step: DVec3,
    pub turn: Quat,
    pub factor: f32,
}

impl Gizmo {
    pub fn show(&mut self, ui: &Ui, painter: &Painter, place: Place, camera: &Camera, middle: DVec3) -> Option<Change> {
        let middle = self.held_at.take().unwrap_or(middle);
        let reach = camera.project(middle).w * 2.0 * REACH / place.rect.height();
        let at =
            |offset: Vec3| on_screen(camera, place, [middle + (offset * reach).as_dvec3(); 2]).map(|[point, _]| point);
        let (center, mut change) = (at(Vec3::ZERO).filter(|&center| painter.clip_rect().contains(center))?, None);
        let none = Change { step: DVec3::ZERO, turn: Quat::IDENTITY, factor: 1.0 };
        for (index, (axis, color)) in Vec3::AXES.into_iter().zip(theme::CHANNELS).enumerate() {
            let (stroke, first) =
                (Stroke::new(2.0, color), (Vec3::AXES[(index + 1) % 3] + Vec3::AXES[(index + 2) % 3]).normalize());
            // Where the handle is, and the way that it goes for one unit of its change.
            let (tip, along) = if self.mode == Mode::Turn { (first, axis.cross(first)) } else { (axis, axis) };
            let (point, way) = (at(tip)?, (at(tip + along * 0.01)? - at(tip)?) * 100.0);
            if self.mode == Mode::Turn {
                painter.line(
                    (0..=48)
                        .filter_map(|step| at(Quat::from_axis_angle(axis, TAU * step as f32 / 48.0) * first))
                        .collect(),
                    stroke,
                );
            } else {
                painter.line_segment([center, point], stroke);
            }
            if self.mode == Mode::Scale {
                painter.rect_filled(Rect::from_center_size(point, Vec2::splat(2.6 * HANDLE_RADIUS)), 1.0, color);
            }
            let name = format!(
                "{:?} {} {}",
                self.mode,
                if self.mode == Mode::Turn { "about" } else { "along" },
                ["X", "Y", "Z"][index]
            );
            if let Some(drag) = handle(ui, painter, point, &name, color) {
                // An axis that points at the camera would move without bound.
                let amount = drag.dot(way) / way.length_sq().max(0.1 * REACH * REACH);
                change = Some(match self.mode {
                    Mode::Move => Change { step: (axis * amount * reach).as_dvec3(), ..none },
                    Mode::Turn => Change { turn: Quat::from_axis_angle(axis, amount), ..none },
                    Mode::Scale => Change { factor: (amount / 2.0).exp(), ..none },
                });
            }
        }
        self.held_at = change.as_ref().map(|change| middle + change.step);
        change
    }
}

/// A dot to take hold of. Returns this frame's drag, for as long as it is pressed.
pub fn handle(ui: &Ui, painter: &Painter, point: Pos2, name: &str, color: eframe::egui::Color32) -> Option<Vec2> {
    let area = Rect::from_center_size(point, Vec2::splat(4.0 * HANDLE_RADIUS));
    let response = ui.interact(area, eframe::egui::Id::unique(name), Sense::drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, name));
    painter.circle(
        point,
        HANDLE_RADIUS + if response.hovered() { 2.0 } else { 0.0 },
        color,
        Stroke::new(1.5, theme::SHADE),
    );
    let response = response.on_hover_cursor(CursorIcon::Grab).on_hover_text(name);
    response.dragged().then(|| response.drag_delta())
}
