//! A and B in the place of the picture.

use std::sync::Arc;

use eframe::egui::{Align2, CursorIcon, Painter, Rect, Role, Sense, Stroke, StrokeKind, Ui, WidgetInfo, pos2, vec2};

use crate::compare::{Region, Report, SIDES};
use crate::image::Picture;
use crate::image::display::Display;
use crate::ui::look::guides;
use crate::ui::picture::magnifier::Place;
use crate::ui::picture::overlay;
use crate::ui::picture::presenter::{Presenter, Style};
use crate::ui::session::Session;
use crate::ui::widgets::theme;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Wipe,
    Alternate,
    SideBySide,
    Difference,
    Perceived,
}

const MODES: [(Mode, &str, &str); 5] = [
    (Mode::Wipe, "Wipe", "A on the left of a line that you can drag, and B on its right."),
    (Mode::Alternate, "One at a time", "Click the picture for the other."),
    (Mode::SideBySide, "Side by side", "A and B, magnified together."),
    (Mode::Difference, "Difference", "B less A. Orange is brighter, and blue is darker."),
    (Mode::Perceived, "Perceived", "How much the difference shows to the eye, from 0 to 1, by the FLIP metric."),
];

pub struct AbView {
    pub report: Option<Report>,
    /// Where B is biased.
    pub marked: Option<Region>,
    pub mode: Mode,
    /// From 0 to 1, across the room for the picture.
    wipe: f32,
    alternate_side: usize,
    /// A, B, and their difference.
    presenters: [Presenter; 3],
}

impl Default for AbView {
    fn default() -> Self {
        Self {
            report: None,
            marked: None,
            mode: Mode::Wipe,
            wipe: 0.5,
            alternate_side: 0,
            presenters: Default::default(),
        }
    }
}

impl AbView {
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

    /// Returns the place of the picture under the pointer, or nothing if the sides have none yet.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        painter: &Painter,
        session: &Session,
        place_in: impl Fn(Rect, [u32; 2]) -> Place,
    ) -> Option<Place> {
        let report = self.report.clone()?;
        let (pictures, area) = (report.pictures.as_ref()?, painter.clip_rect());
        let (whole, single) =
            (place_in(area, if report.is_preview { session.size() } else { pictures[0].size() }), self.single());
        let mut paint = |presenter: usize, clip: Rect, place: Place, picture: &Arc<Picture>, display: Display| {
            let (painter, backdrop) = (painter.with_clip_rect(clip), session.status.backdrop.clone());
            let style = Style {
                display,
                uses_false_color: false,
                is_smooth: report.is_preview || place.is_smooth(),
                backdrop,
                tinted_by: None,
            };
            self.presenters[presenter].paint(&painter, place.rect, picture, style);
            overlay::pixel_values(&painter, place, picture);
            if let Some(region) = self.marked {
                let marked = place.area_of([region.left, region.top], [region.right, region.bottom]);
                painter.rect_stroke(marked, 0.0, Stroke::new(2.0, theme::ERROR), StrokeKind::Inside);
            }
            if let Some(name) = SIDES.get(presenter) {
                let seen = clip.intersect(place.rect).shrink(theme::GAP);
                let (corner, anchor) =
                    [(seen.left_bottom(), Align2::LEFT_BOTTOM), (seen.right_bottom(), Align2::RIGHT_BOTTOM)][presenter];
                overlay::label(&painter, corner, anchor, name);
            }
        };
        if let Some((picture, display)) = single {
            paint(2, area, whole, &picture, display);
            return Some(whole);
        }

        let halves: [Rect; 2] = match self.mode {
            Mode::Alternate => [0, 1].map(|side| if side == self.alternate_side { area } else { Rect::NOTHING }),
            Mode::SideBySide => area.split_left_right_at_fraction(0.5).into(),
            _ => area.split_left_right_at_fraction(self.wipe).into(),
        };
        let places = halves.map(|half| if self.mode == Mode::SideBySide { place_in(half, whole.size) } else { whole });
        (0..2).for_each(|side| paint(side, halves[side], places[side], &pictures[side], session.settings.display()));
        if report.is_denoised {
            guides::mark_denoised(painter, places[1]);
        }

        if self.mode == Mode::Alternate {
            self.alternate_side ^=
                usize::from(ui.rect_contains_pointer(area) && ui.input(|input| input.pointer.primary_clicked()));
        } else if self.mode != Mode::SideBySide {
            let grip = pos2(halves[0].right(), area.center().y);
            painter.vline(grip.x, whole.rect.y_range(), Stroke::new(1.5, theme::TEXT_STRONG));
            painter.circle(grip, 7.0, theme::TEXT_STRONG, Stroke::new(1.5, theme::SHADE));
            let handle = ui.interact(
                Rect::from_center_size(grip, vec2(2.0 * theme::GAP, area.height())),
                eframe::egui::Id::unique("wipe"),
                Sense::drag(),
            );
            handle.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Line of the wipe"));
            self.wipe = (self.wipe
                + handle.on_hover_cursor(CursorIcon::ResizeHorizontal).drag_delta().x / area.width())
            .clamp(0.01, 0.99);
        }
        Some(places[usize::from(ui.rect_contains_pointer(halves[1]))])
    }
}
