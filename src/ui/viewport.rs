//! The picture, and the mouse on it.

use eframe::egui::emath::GuiRounding;
use eframe::egui::{
    self, Align, Align2, Layout, Painter, PointerButton, Rect, Response, RichText, Sense, Ui, UiBuilder,
};

use super::ab_view::AbView;
use super::magnifier::{Magnifier, Place};
use super::presenter::{Presented, Presenter, Style};
use super::session::Session;
use super::{guides, inspector, messages, overlay, pointer, theme};
use crate::abi::View;
use crate::image::levels::Levels;
use crate::render::Focus;

/// Radians for a drag across the picture's height.
const ORBIT_SPEED: f32 = 3.0;
/// Points of scrolling that double the subject's size.
const SCROLL_TO_DOUBLE: f32 = 400.0;

#[derive(Clone, Copy, PartialEq)]
pub enum SizeMode {
    Window,
    OutputFitted,
    OutputActual,
}

impl SizeMode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Window => "Window size",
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

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, compared: &mut AbView, click_replays: bool) {
        let scale = ui.pixels_per_point();
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        let area = area.round_to_pixels(scale);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Picture"));
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 0.0, theme::STAGE);

        // A reference and a chosen pixel each belong to one size, whatever the window does meanwhile.
        let reference = session.valid_reference().map(|reference| reference.size());
        let held = reference.or(session.request.size.filter(|_| session.request.focus.is_some()));
        let room = [area.width(), area.height()].map(|side| (side * scale).round().max(1.0) as u32);
        session.request.size = held.or((self.mode == SizeMode::Window).then_some(room));
        let fit = match self.mode {
            SizeMode::OutputFitted => [0.0, f32::INFINITY],
            SizeMode::Window if held.is_some() || compared.is_showing() => [0.0, 1.0],
            _ => [1.0, 1.0],
        };

        let (magnifier, mut is_drag_taken) = (self.magnifier, false);
        let place_in = |area, size| magnifier.place(area, size, fit, scale);
        let place = compared.show(ui, &painter, session, place_in).unwrap_or_else(|| {
            let place = place_in(area, session.size());
            self.paint(&painter, place, session);
            guides::show(ui, &painter, place, session);
            is_drag_taken = pointer::follow(ui, &response, place, click_replays, session);
            if response.hovered() {
                show_watched_pixel(ui, area, session);
            }
            place
        });
        let wheel = ui.input(|input| (input.smooth_scroll_delta().y / SCROLL_TO_DOUBLE).exp2());
        let moves_the_picture = magnifier.is_active() || compared.is_showing();
        let magnification = ui.input(|input| input.zoom_delta()) * if moves_the_picture { wheel * wheel } else { 1.0 };
        if let Some(pointer) = response.hover_pos().filter(|_| magnification != 1.0) {
            self.magnifier.zoom(magnification, place, pointer);
        }
        if magnifier.is_active() && !is_drag_taken {
            self.magnifier.pan(response.drag_delta(), place);
        } else if !moves_the_picture && !is_drag_taken {
            move_camera(ui, &response, place.rect.height(), wheel, session);
        }
        messages::show_banners(ui, area, session);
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
            is_preview: frame.is_preview,
            backdrop: session.status.backdrop.clone(),
        };
        self.presenter.paint(painter, place.rect, &frame.picture, style);
        overlay::pixel_values(painter, place, &frame.picture);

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
        [session.request.view, View::Samples, View::Error].map(|view| inspector::value_text(view, values));
    let text = RichText::new(format!("{x}, {y}:  {value}  ·  samples {samples}, error {error}")).monospace();
    let corner = UiBuilder::new().max_rect(area.shrink(theme::GAP)).layout(Layout::bottom_up(Align::Min));
    ui.new_child(corner).label(text.color(theme::TEXT_STRONG).background_color(theme::SHADE));
}

fn move_camera(ui: &Ui, response: &Response, picture_height: f32, wheel: f32, session: &mut Session) {
    let Some(mut camera) = session.camera() else { return };
    let before = camera;
    let drag = glam::vec2(response.drag_delta().x, response.drag_delta().y) / picture_height;
    if drag != glam::Vec2::ZERO {
        if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
            camera.orbit(drag * ORBIT_SPEED);
        } else {
            camera.pan(drag);
        }
    }
    if response.hovered() && wheel != 1.0 {
        camera.zoom(wheel);
    }
    if camera != before {
        session.request.preset.camera = Some(camera);
    }
}
