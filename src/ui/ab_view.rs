//! A and B in the place of the live picture.

use std::sync::Arc;

use eframe::egui::{Align2, CursorIcon, Painter, Rect, Sense, Stroke, StrokeKind, Ui, pos2, vec2};

use super::magnifier::Place;
use super::presenter::{Presenter, Style};
use super::session::Session;
use super::{overlay, theme};
use crate::compare::{Report, SIDES};
use crate::image::Picture;
use crate::image::display::Display;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Live,
    Wipe,
    Flip,
    SideBySide,
    Difference,
    Perceived,
}

const MODES: [(Mode, &str, &str); 6] = [
    (Mode::Live, "Live", "Back to the render."),
    (Mode::Wipe, "Wipe", "A on the left of a line that you can drag, and B on its right."),
    (Mode::Flip, "Flip", "One at a time. Click the picture for the other."),
    (Mode::SideBySide, "Side by side", "A and B, magnified together."),
    (Mode::Difference, "Difference", "B less A, over all seeds. Orange is brighter, and blue is darker."),
    (Mode::Perceived, "FLIP", "How much the difference shows to the eye, from 0 to 1."),
];

pub struct AbView {
    pub report: Option<Report>,
    pub mode: Mode,
    /// From 0 to 1, across the room for the picture.
    wipe: f32,
    flipped_side: usize,
    /// A, B, and their difference.
    presenters: [Presenter; 3],
}

impl Default for AbView {
    fn default() -> Self {
        Self { report: None, mode: Mode::Live, wipe: 0.5, flipped_side: 0, presenters: Default::default() }
    }
}

impl AbView {
    pub fn is_showing(&self) -> bool {
        self.mode != Mode::Live && self.report.as_ref().is_some_and(|report| report.pictures.is_some())
    }

    pub fn picker(&mut self, ui: &mut Ui) {
        MODES
            .into_iter()
            .for_each(|(mode, name, help)| _ = ui.selectable_value(&mut self.mode, mode, name).on_hover_text(help));
    }

    /// The picture of how they differ, in a mode that shows one.
    fn single(&self) -> Option<(Arc<Picture>, Display)> {
        let report = self.report.as_ref()?;
        match self.mode {
            Mode::Difference => report.difference.clone(),
            Mode::Perceived => report.flip.clone().map(|flip| (flip, Display::heat_up_to(1.0))),
            _ => None,
        }
    }

    pub fn display(&self) -> Option<Display> {
        self.single().map(|(_, display)| display)
    }

    /// Returns the place of the picture under the pointer, or nothing if the live one is wanted.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        painter: &Painter,
        session: &Session,
        place_in: impl Fn(Rect, [u32; 2]) -> Place,
    ) -> Option<Place> {
        let report = self.report.clone().filter(|_| self.is_showing())?;
        let (pictures, area) = (report.pictures.as_ref()?, painter.clip_rect());
        let whole = place_in(area, pictures[0].size());
        let region = report.verdict.as_ref().and_then(|verdict| verdict.bias.as_ref()?.region);
        let single = self.single();
        let mut paint = |presenter: usize, clip: Rect, place: Place, picture: &Arc<Picture>, display: Display| {
            let painter = painter.with_clip_rect(clip);
            self.presenters[presenter].paint(
                &painter,
                place.rect,
                picture,
                Style { display, uses_false_color: false, is_preview: false, backdrop: None },
            );
            overlay::pixel_values(&painter, place, picture);
            if let Some(region) = region {
                let marked = place.area_of([region.left, region.top], [region.right, region.bottom]);
                painter.rect_stroke(marked, 0.0, Stroke::new(2.0, theme::ERROR), StrokeKind::Inside);
            }
            if let Some(name) = SIDES.get(presenter) {
                let (corner, anchor) =
                    [(clip.left_bottom(), Align2::LEFT_BOTTOM), (clip.right_bottom(), Align2::RIGHT_BOTTOM)][presenter];
                let text = format!("{name}: {} samples", report.samples[presenter]);
                overlay::label(&painter, corner + vec2([8.0, -8.0][presenter], -8.0), anchor, &text);
            }
        };
        if let Some((picture, display)) = single {
            paint(2, area, whole, &picture, display);
            return Some(whole);
        }

        let halves: [Rect; 2] = match self.mode {
            Mode::Flip => [0, 1].map(|side| if side == self.flipped_side { area } else { Rect::NOTHING }),
            Mode::SideBySide => area.split_left_right_at_fraction(0.5).into(),
            _ => area.split_left_right_at_fraction(self.wipe).into(),
        };
        let places = halves.map(|half| if self.mode == Mode::SideBySide { place_in(half, whole.size) } else { whole });
        (0..2).for_each(|side| paint(side, halves[side], places[side], &pictures[side], session.settings.display()));

        if self.mode == Mode::Flip {
            self.flipped_side ^=
                usize::from(ui.rect_contains_pointer(area) && ui.input(|input| input.pointer.primary_clicked()));
        } else {
            painter.vline(halves[0].right(), area.y_range(), Stroke::new(1.5, theme::TEXT_STRONG));
        }
        if self.mode == Mode::Wipe {
            let handle =
                Rect::from_center_size(pos2(halves[0].right(), area.center().y), vec2(2.0 * theme::GAP, area.height()));
            let handle = ui.allocate_rect(handle, Sense::drag()).on_hover_cursor(CursorIcon::ResizeHorizontal);
            self.wipe = (self.wipe + handle.drag_delta().x / area.width()).clamp(0.01, 0.99);
        }
        Some(places[usize::from(ui.rect_contains_pointer(halves[1]))])
    }
}
