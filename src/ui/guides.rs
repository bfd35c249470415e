//! What is drawn over the picture for editing: the region, the selected object's box, the lights and the focus.

use eframe::egui::{Align2, CursorIcon, Painter, Rect, Sense, Stroke, StrokeKind, Ui, Vec2, vec2};
use glam::{DVec3, Vec3};

use super::magnifier::Place;
use super::overlay::{label, on_screen};
use super::session::Session;
use super::settings_panel::Tab;
use super::{pointer, theme};
use crate::settings::{AreaLight, Camera};

const HANDLE_RADIUS: f32 = 6.0;
/// Of objects that share the selected name.
const MOST_BOXES: usize = 64;
/// The share of each of a box's edges that is drawn, from either end.
const BRACKET: f32 = 0.12;

pub fn show(ui: &Ui, painter: &Painter, place: Place, session: &mut Session) {
    if let Some(region) = session.pointer.dragged_region.or_else(|| pointer::region(session)) {
        let area = Rect::from_min_max(
            place.rect.lerp_inside(region.min.to_vec2()),
            place.rect.lerp_inside(region.max.to_vec2()),
        );
        painter.rect_stroke(area, 0.0, Stroke::new(1.0, theme::ACCENT), StrokeKind::Outside);
    }
    if session.status.frame.as_ref().is_some_and(|frame| frame.is_denoised()) {
        label(
            painter,
            place.rect.intersect(painter.clip_rect()).right_top() + vec2(-10.0, 10.0),
            Align2::RIGHT_TOP,
            "Denoised",
        );
    }
    let Some(camera) = session.camera() else { return };
    let view = View { painter, place, camera };
    match session.tab {
        Tab::Look => view.selected_boxes(session),
        Tab::Stage => {
            if let Some([point, _]) = camera.focus.and_then(|focus| on_screen(&camera, place, [focus; 2])) {
                painter.circle_stroke(point, HANDLE_RADIUS, Stroke::new(1.0, theme::TEXT_STRONG));
            }
            for (name, light) in &mut session.request.preset.lights {
                if view.light(ui, name, light, *name == session.selection.object) {
                    session.selection.object.clone_from(name);
                }
            }
        }
        Tab::Render => {}
    }
}

struct View<'a> {
    painter: &'a Painter,
    place: Place,
    camera: Camera,
}

impl View<'_> {
    fn line(&self, ends: [DVec3; 2], stroke: Stroke) {
        on_screen(&self.camera, self.place, ends)
            .into_iter()
            .for_each(|ends| _ = self.painter.line_segment(ends, stroke));
    }

    fn selected_boxes(&self, session: &Session) {
        let Some((scene, dressing)) = &session.status.scene else { return };
        for object in dressing.objects.iter().filter(|object| object.name == session.selection.object).take(MOST_BOXES)
        {
            let corner = |index: usize| {
                scene.in_file(Vec3::new(
                    object.bounds[index & 1].x,
                    object.bounds[index >> 1 & 1].y,
                    object.bounds[index >> 2].z,
                ))
            };
            for (from, to) in (0..8).flat_map(|index| [1, 2, 4].map(|axis| (corner(index), corner(index ^ axis)))) {
                self.line([from, from.lerp(to, BRACKET.into())], Stroke::new(1.5, theme::ACCENT));
            }
        }
    }

    /// Its dot can be dragged, and stays at the picture's edge when the light is beyond it. Returns whether it was touched.
    fn light(&self, ui: &Ui, name: &str, light: &mut AreaLight, is_selected: bool) -> bool {
        let (color, corners) = (if is_selected { theme::EXPERIMENTAL } else { theme::TEXT }, light.corners());
        (0..4).for_each(|side| self.line([corners[side], corners[(side + 1) % 4]], Stroke::new(1.0, color)));
        let Some([target, point]) = on_screen(&self.camera, self.place, [light.target, light.position]) else {
            return false;
        };
        let room = self.place.rect.intersect(self.painter.clip_rect()).shrink(3.0 * HANDLE_RADIUS);
        let (target, reach) = (room.clamp(target), point - room.clamp(target));
        let inside =
            [0, 1].map(|axis| if reach[axis] == 0.0 { 1.0 } else { (room.clamp(point) - target)[axis] / reach[axis] });
        let dot = target + reach * inside[0].min(inside[1]).min(1.0);
        self.painter.line_segment([dot, dot.lerp(target, 0.15)], Stroke::new(1.0, color));
        self.painter.circle(dot, HANDLE_RADIUS, color, Stroke::new(1.5, theme::SHADE));

        let handle = ui.interact(
            Rect::from_center_size(dot, Vec2::splat(4.0 * HANDLE_RADIUS)),
            ui.make_persistent_id(name),
            Sense::click_and_drag(),
        );
        handle.widget_info(|| {
            eframe::egui::WidgetInfo::labeled(eframe::egui::Role::Button, true, format!("Move {name}"))
        });
        let drag = glam::vec2(handle.drag_delta().x, handle.drag_delta().y) / self.place.rect.height();
        // A light beside the camera would hardly move, and one behind it would move backwards.
        let anchor = if room.contains(point) { light.position } else { light.target };
        let moved = AreaLight { position: light.position + self.camera.step_for(drag, anchor), ..*light };
        *light = if moved.validate(name).is_ok() { moved } else { *light };
        let handle = handle.on_hover_cursor(CursorIcon::Grab).on_hover_text(name);
        handle.clicked() || handle.dragged()
    }
}
