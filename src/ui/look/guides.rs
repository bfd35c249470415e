//! What is drawn over the picture for editing: the region, the selected object's box, the lights and the focus.

use eframe::egui::{Align2, Painter, Rect, Stroke, StrokeKind, Ui, vec2};
use glam::{DVec3, Vec3};

use super::Tab;
use super::gizmo::{self, Change};
use super::{lights, placement};
use crate::document::Edit;
use crate::settings::{Camera, Light, LightKind, Placement};
use crate::ui::picture::magnifier::Place;
use crate::ui::picture::overlay::{label, on_screen};
use crate::ui::picture::pointer;
use crate::ui::session::Session;
use crate::ui::widgets::theme;

/// Of objects that share the selected name.
const MOST_BOXES: usize = 64;
/// The share of each of a box's edges that is drawn, from either end.
const BRACKET: f32 = 0.12;

/// `share` is in shares of the picture.
pub fn frame(painter: &Painter, place: Place, share: Rect) {
    let area =
        Rect::from_min_max(place.rect.lerp_inside(share.min.to_vec2()), place.rect.lerp_inside(share.max.to_vec2()));
    painter.rect_stroke(area, 0.0, Stroke::new(1.5, theme::ACCENT), StrokeKind::Outside);
}

pub fn mark_denoised(painter: &Painter, place: Place) {
    label(
        painter,
        place.rect.intersect(painter.clip_rect()).right_top() + vec2(-10.0, 10.0),
        Align2::RIGHT_TOP,
        "Denoised",
    );
}

/// The selection's box and handles, or on the stage those of the lights.
pub fn show(ui: &Ui, painter: &Painter, place: Place, session: &mut Session) {
    let (Some(camera), Some(eye)) = (session.camera(), session.eye()) else { return };
    if pointer::is_picking(session) || session.playhead.is_some() {
        return;
    }
    let (view, selected) = (View { painter, place, camera }, session.selection.object.clone());
    if session.tab == Tab::Objects && !session.preset().lights.contains_key(&selected) {
        View { camera: eye, ..view }.selected_boxes(session);
        let change = placement::ball(session)
            .and_then(|(middle, _)| session.selection.gizmo.show(ui, painter, place, &eye, middle));
        if let Some(Change { step, turn, factor }) = change {
            let before = placement::current(session);
            let turned = if turn.is_near_identity() { before } else { before.turned_by(turn) };
            placement::set(session, Placement { offset: before.offset + step, scale: before.scale * factor, ..turned });
        }
        return;
    }
    if let Some([point, _]) = camera.focus.and_then(|focus| on_screen(&camera, place, [focus; 2])) {
        painter.circle_stroke(point, 6.0, Stroke::new(1.0, theme::TEXT_STRONG));
    }
    for (name, before) in lights::all(session) {
        let mut light = before;
        if view.light(ui, &name, &mut light, name == selected) {
            session.selection.object.clone_from(&name);
        }
        if let Some(Change { step, turn, factor }) = (name == selected)
            .then(|| session.selection.gizmo.show(ui, painter, place, &camera, before.position))
            .flatten()
        {
            let (position, aim) = (light.position + step, turn.as_dquat() * (light.target - light.position));
            let cone = (light.kind() == LightKind::Spot)
                .then(|| (light.cone.unwrap_or(Light::USUAL_CONE) * factor).min(180.0));
            light = Light {
                position,
                target: if step == DVec3::ZERO { position + aim } else { light.target },
                size: light.size * factor,
                cone,
                ..light
            };
        }
        if light != before && light.validate(&name).is_ok() {
            session.edit(Edit::Light(name, Some(light)));
        }
    }
}

#[derive(Clone, Copy)]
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
        let Some((scene, _)) = &session.status.scene else { return };
        for object in placement::moved_objects(session).take(MOST_BOXES) {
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
    fn light(&self, ui: &Ui, name: &str, light: &mut Light, is_selected: bool) -> bool {
        let (color, corners) = (if is_selected { theme::EXPERIMENTAL } else { theme::TEXT }, light.corners());
        (0..4)
            .filter(|_| light.kind() == LightKind::Area)
            .for_each(|side| self.line([corners[side], corners[(side + 1) % 4]], Stroke::new(1.0, color)));
        let Some([target, point]) = on_screen(&self.camera, self.place, [light.target, light.position]) else {
            return false;
        };
        let room = self.place.rect.intersect(self.painter.clip_rect()).shrink(18.0);
        let (target, reach) = (room.clamp(target), point - room.clamp(target));
        let inside =
            [0, 1].map(|axis| if reach[axis] == 0.0 { 1.0 } else { (room.clamp(point) - target)[axis] / reach[axis] });
        let dot = target + reach * inside[0].min(inside[1]).min(1.0);
        self.painter.line_segment([dot, dot.lerp(target, 0.15)], Stroke::new(1.0, color));
        let Some(drag) = gizmo::handle(ui, self.painter, dot, &format!("Move {name}"), color) else { return false };
        let drag = glam::vec2(drag.x, drag.y) / self.place.rect.height();
        // A light beside the camera would hardly move, and one behind it would move backwards.
        let anchor = if room.contains(point) { light.position } else { light.target };
        light.position += self.camera.step_for(drag, anchor);
        true
    }
}
