//! What is drawn over the picture: the replayed paths, and the values of magnified pixels.

use eframe::egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, StrokeKind, vec2};
use glam::{DVec3, Vec3};

use super::magnifier::Place;
use crate::abi::PathStage;
use crate::image::Picture;
use crate::settings::Camera;
use crate::trace::{Datum, Path, Replay};
use crate::ui::widgets::theme;

/// From this size in points on, a pixel has room for its values.
const LABELLED_PIXEL: f32 = 60.0;

pub fn pixel_values(painter: &Painter, place: Place, picture: &Picture) {
    if place.pixel_side() < LABELLED_PIXEL || picture.size() != place.size {
        return;
    }
    let ([left, top], [right, bottom]) =
        (place.pixel_at(painter.clip_rect().min), place.pixel_at(painter.clip_rect().max));
    for (x, y) in (top..=bottom).flat_map(|y| (left..=right).map(move |x| (x, y))) {
        let text = Datum::from(picture.at(x, y)).to_string().replace(' ', "\n");
        label(painter, place.area_of([x, y], [x + 1, y + 1]).center(), Align2::CENTER_CENTER, &text);
    }
}

/// Readable on any picture.
pub fn label(painter: &Painter, at: Pos2, anchor: Align2, text: &str) {
    let galley = painter.layout_no_wrap(text.to_owned(), FontId::monospace(11.0), theme::TEXT_STRONG);
    let area = anchor.anchor_size(at, galley.size());
    painter.rect_filled(area.expand(2.0), 3.0, theme::SHADE);
    painter.galley(area.min, galley, theme::TEXT_STRONG);
}

pub fn chosen_pixel(painter: &Painter, place: Place, [x, y]: [u32; 2]) {
    let pixel = place.area_of([x, y], [x + 1, y + 1]);
    let mark = pixel.expand((5.0 - pixel.width() / 2.0).max(0.0));
    painter.rect_stroke(mark, 0.0, Stroke::new(3.0, theme::SHADE), StrokeKind::Outside);
    painter.rect_stroke(mark, 0.0, Stroke::new(1.5, theme::TEXT_STRONG), StrokeKind::Outside);
}

/// `reach` is how far to draw a ray that meets nothing.
pub fn paths(painter: &Painter, place: Place, replay: &Replay, reach: f32, hovered: Option<usize>) {
    let pen = |is_chosen: bool| Pen { painter, place, camera: replay.camera, reach, is_chosen };
    replay.other_paths.iter().filter(|path| path.sample != replay.path.sample).for_each(|path| pen(false).path(path));
    pen(true).path(&replay.path);
    for (index, vertex) in replay.path.vertices.iter().enumerate().skip(1) {
        let Some([point, _]) =
            vertex.vector("position").and_then(|position| on_screen(&replay.camera, place, [position; 2]))
        else {
            continue;
        };
        let (is_hovered, is_step) = (hovered == Some(index), &*vertex.stage.0 == "subsurface");
        painter.circle(
            point,
            if is_hovered {
                6.0
            } else if is_step {
                1.5
            } else {
                3.0
            },
            theme::TEXT_STRONG,
            Stroke::new(1.0, theme::SHADE),
        );
        if is_hovered || !(is_step || (index > 1 && vertex.parent == Some(0))) {
            label(painter, point + vec2(9.0, -6.0), Align2::LEFT_BOTTOM, &index.to_string());
        }
    }
}

struct Pen<'a> {
    painter: &'a Painter,
    place: Place,
    camera: Camera,
    reach: f32,
    is_chosen: bool,
}

impl Pen<'_> {
    fn path(&self, path: &Path) {
        // Where each vertex is, or else the last one before it that has a place.
        let mut places: Vec<Option<(Vec3, Option<Vec3>)>> = Vec::new();
        for vertex in &path.vertices {
            let from = vertex.parent.and_then(|parent| places[parent]);
            let far = from
                .filter(|_| vertex.stage == PathStage::BACKGROUND)
                .and_then(|(start, direction)| Some(start + direction? * self.reach));
            let position = vertex.vector("position");
            if let (Some((start, _)), Some(end)) = (from, position.or(far)) {
                self.line([start, end], if &*vertex.stage.0 == "subsurface" { theme::WALK } else { theme::ACCENT });
            }
            let distant = || Some(position? + vertex.vector("light_direction")? * self.reach);
            let light = vertex.vector("light_position").or_else(distant).zip(vertex.vector("light_transmittance"));
            if let (Some(start), Some((end, transmittance)), true) = (position, light, self.is_chosen) {
                self.line([start, end], if transmittance == Vec3::ZERO { theme::ERROR } else { theme::EXPERIMENTAL });
            }
            places.push(position.map(|position| (position, vertex.vector("direction"))).or(from));
        }
    }

    fn line(&self, ends: [Vec3; 2], color: Color32) {
        let Some(ends) = on_screen(&self.camera, self.place, ends) else { return };
        if self.is_chosen {
            self.painter.line_segment(ends, Stroke::new(3.5, theme::SHADE));
        }
        self.painter.line_segment(
            ends,
            if self.is_chosen { Stroke::new(1.6, color) } else { Stroke::new(1.0, color.gamma_multiply(0.35)) },
        );
    }
}

/// The part that is in front of the camera.
pub fn on_screen(camera: &Camera, place: Place, ends: [impl Into<DVec3>; 2]) -> Option<[Pos2; 2]> {
    let [a, b] = ends.map(|end| camera.project(end.into()));
    let near = a.z.max(b.z) * 0.01;
    let clipped = [(a, b), (b, a)]
        .map(|(end, other)| if end.z < near { end.lerp(other, (near - end.z) / (other.z - end.z)) } else { end });
    let points = clipped.map(|end| place.rect.center() + vec2(end.x, -end.y) / end.w * place.rect.height() / 2.0);
    (near > 0.0 && points.iter().all(|point| point.is_finite())).then_some(points)
}
