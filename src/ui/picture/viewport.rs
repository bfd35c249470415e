//! The picture, and the mouse on it.

use eframe::egui::emath::GuiRounding;
use eframe::egui::{self, Align, Align2, Layout, Painter, Rect, RichText, Sense, Ui, UiBuilder};

use super::magnifier::{Magnifier, Place};
use super::presenter::{Presented, Presenter, Style};
use super::{navigation, overlay, pointer};
use crate::abi::View;
use crate::image::levels::Levels;
use crate::render::Focus;
use crate::ui::app::Workspace;
use crate::ui::code::inspector;
use crate::ui::compare::ab_view::AbView;
use crate::ui::look::guides;
use crate::ui::session::Session;
use crate::ui::widgets::theme;

/// What a CPU renders for each of its cores, unless it is told otherwise. The first check then comes within half a minute.
const PIXELS_A_CORE: f32 = 90_000.0;
/// Points of scrolling that double the subject's size.
const SCROLL_TO_DOUBLE: f32 = 400.0;

#[derive(Clone, Copy, PartialEq)]
pub enum SizeMode {
    Automatic,
    Screen,
    OutputFitted,
    OutputActual,
}

impl SizeMode {
    pub const ALL: [Self; 4] = [Self::Automatic, Self::Screen, Self::OutputFitted, Self::OutputActual];

    pub fn name(self) -> &'static str {
        match self {
            Self::Automatic => "Automatic size",
            Self::Screen => "Screen size",
            Self::OutputFitted => "Output, fitted",
            Self::OutputActual => "Output, 100%",
        }
    }
}

pub struct Viewport {
    pub mode: SizeMode,
    pub magnifier: Magnifier,
    pub uses_false_color: bool,
    presenter: Presenter,
}

impl Viewport {
    pub fn new(mode: SizeMode) -> Self {
        Self { mode, magnifier: Magnifier::default(), uses_false_color: false, presenter: Presenter::default() }
    }

    pub fn presented(&self) -> Option<&Presented> {
        self.presenter.presented.as_ref()
    }

    pub fn levels(&self) -> Option<&Levels> {
        self.presented().map(|presented| &presented.levels)
    }

    /// It has the output's aspect, and depends on the window alone. So no panel restarts the render.
    fn size_to_render(&self, ui: &Ui, session: &Session) -> Option<[u32; 2]> {
        let around = egui::vec2(theme::SETTINGS_WIDTH + theme::INSPECTOR_WIDTH, 3.0 * theme::BAR_HEIGHT);
        let room = ((ui.ctx().content_rect().size() - around) * ui.pixels_per_point()).floor();
        let output = egui::Vec2::from(session.settings.size().map(|side| side as f32));
        let is_slow =
            self.mode == SizeMode::Automatic && session.status.device.as_ref().is_none_or(|device| !device.is_gpu);
        let affordable = if is_slow { PIXELS_A_CORE * rayon::current_num_threads() as f32 } else { f32::INFINITY };
        let scale = (room / output).min_elem().min((affordable / (output.x * output.y)).sqrt());
        matches!(self.mode, SizeMode::Automatic | SizeMode::Screen)
            .then(|| [output.x, output.y].map(|side| (side * scale).round().max(1.0) as u32))
    }

    /// Returns the room that it has taken.
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, compared: &mut AbView) -> Rect {
        let scale = ui.pixels_per_point();
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let area = area.round_to_pixels(scale);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Picture"));
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 0.0, theme::STAGE);

        // A reference and a chosen pixel each belong to one size, whatever the window does meanwhile.
        let reference = session.valid_reference().map(|reference| reference.size());
        let held = reference.or(session.request.size.filter(|_| session.request.focus.is_some()));
        session.request.size = held.or_else(|| self.size_to_render(ui, session));
        let (magnifier, keeps_its_size) = (self.magnifier, self.mode == SizeMode::OutputActual);
        let place_in = |area: Rect, size: [u32; 2]| {
            // Within a pixel of the room, it is not stretched, which would blur it.
            let spare = (area.size() * scale - egui::Vec2::from(size.map(|side| side as f32))).min_elem();
            magnifier.place(
                area,
                size,
                if keeps_its_size || spare.abs() < 2.0 { [1.0, 1.0] } else { [0.0, f32::INFINITY] },
                scale,
            )
        };
        let place = compared.show(ui, &painter, session, place_in).unwrap_or_else(|| {
            let place = place_in(area, session.size());
            self.paint(&painter, place, session);
            place
        });
        let crops = session.pointer.crops.iter().copied().filter(|_| session.workspace == Workspace::Compare);
        crops
            .chain(session.pointer.dragged_region)
            .chain(pointer::region(session))
            .for_each(|share| guides::frame(&painter, place, share));
        if session.workspace == Workspace::Look {
            guides::show(ui, &painter.with_clip_rect(place.rect), place, session);
        }
        let is_drag_taken = pointer::follow(ui, &response, place, session);
        if response.hovered() && session.workspace == Workspace::Code {
            show_watched_pixel(ui, area, session);
        }
        let wheel = ui.input(|input| (input.smooth_scroll_delta().y / SCROLL_TO_DOUBLE).exp2());
        let moves_the_picture = magnifier.is_active();
        let magnification = ui.input(|input| input.zoom_delta()) * if moves_the_picture { wheel * wheel } else { 1.0 };
        if let Some(pointer) = response.hover_pos().filter(|_| magnification != 1.0) {
            self.magnifier.zoom(magnification, place, pointer);
        }
        if magnifier.is_active() && !is_drag_taken {
            self.magnifier.pan(response.drag_delta(), place);
        } else if !moves_the_picture && !is_drag_taken {
            navigation::follow(ui, &response, place, wheel, session);
        }
        area
    }

    fn paint(&mut self, painter: &Painter, place: Place, session: &Session) {
        let Some(frame) = &session.status.frame else {
            let waiting = session.status.activity.map(|activity| format!("{activity}…")).unwrap_or_default();
            let font = egui::TextStyle::Heading.resolve(&painter.ctx().global_style());
            painter.text(place.rect.center(), Align2::CENTER_CENTER, waiting, font, theme::TEXT_WEAK);
            return;
        };
        let style = Style {
            display: frame.display(&session.settings),
            uses_false_color: self.uses_false_color,
            is_smooth: frame.is_preview || place.is_smooth(),
            tinted_by: session.request.wants_active_pixels.then(|| frame.clone()),
            backdrop: session.status.backdrop.clone(),
        };
        self.presenter.paint(painter, place.rect, &frame.picture, style);
        overlay::pixel_values(painter, place, &frame.picture);
        if frame.is_denoised() {
            guides::mark_denoised(painter, place);
        }
        if let Some(Focus::Pixel { at, .. }) = session.request.focus {
            overlay::chosen_pixel(painter, place, at);
        }
        if let Some(replay) = &session.status.replay {
            let reach = replay.camera.distance() / 3.0;
            overlay::paths(painter, place, replay, reach, session.hovered_vertex);
        }
    }
}

fn show_watched_pixel(ui: &mut Ui, area: Rect, session: &Session) {
    let Some(([x, y], values)) = &session.status.pixel else { return };
    let [value, samples, error] =
        [session.request.view, View::SAMPLES, View::ERROR].map(|view| inspector::value_text(view, values));
    let text = RichText::new(format!("{x}, {y}:  {value}  ·  samples {samples}, error {error}")).monospace();
    let corner = UiBuilder::new()
        .id_salt("watched pixel")
        .max_rect(area.shrink(theme::GAP))
        .layout(Layout::bottom_up(Align::Min));
    ui.new_child(corner).label(text.color(theme::TEXT_STRONG).background_color(theme::SHADE));
}
