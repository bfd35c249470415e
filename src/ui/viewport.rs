//! The picture, the mouse on it, and the bar below it.

use eframe::egui::emath::GuiRounding;
use eframe::egui::{
    self, Align, Align2, Color32, ComboBox, Layout, PointerButton, Rect, Response, RichText, Sense, Ui, Vec2, pos2,
    vec2,
};

use super::presenter::Presenter;
use super::session::Session;
use super::{inspector, messages, settings_panel, theme};
use crate::abi::View;
use crate::image::display::{Display, heat};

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
    fn name(self) -> &'static str {
        match self {
            Self::Window => "Window size",
            Self::OutputFitted => "Output, fitted",
            Self::OutputActual => "Output, 100%",
        }
    }
}

pub fn view_name(view: View) -> &'static str {
    match view {
        View::Combined => "Combined",
        View::Active => "Active pixels",
        View::Samples => "Samples a pixel",
        View::Error => "Error estimate",
        View::Normal => "Normal",
        View::Albedo => "Albedo",
        View::Invalid => "Invalid samples",
        View::Alpha => "Alpha",
    }
}

pub struct Viewport {
    mode: SizeMode,
    presenter: Presenter,
}

impl Viewport {
    pub fn new(mode: SizeMode) -> Self {
        Self { mode, presenter: Presenter::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let scale = ui.pixels_per_point();
        let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::drag());
        let area = area.round_to_pixels(scale);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Picture"));
        let painter = ui.painter_at(area);
        painter.rect_filled(area, 0.0, theme::STAGE);

        let room = [area.width(), area.height()].map(|side| (side * scale).round().max(1.0) as u32);
        session.request.size = (self.mode == SizeMode::Window).then_some(room);
        let [width, height] = session.request.size.unwrap_or(session.settings.size());
        let actual = vec2(width as f32, height as f32) / scale;
        let shown =
            if self.mode == SizeMode::OutputFitted { actual * (area.size() / actual).min_elem() } else { actual };
        // On whole pixels, or a picture at 100% would blur.
        let place = Rect::from_min_size((area.center() - shown / 2.0).round_to_pixels(scale), shown);

        let frame = session.status.frame.clone();
        match frame.as_ref().and_then(|frame| self.presenter.texture(ui.ctx(), frame, frame.display(&session.settings)))
        {
            Some(texture) => {
                _ = painter.image(
                    texture.id(),
                    place,
                    Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                    Color32::WHITE,
                )
            }
            None => {
                let waiting = session.status.activity.map(|activity| format!("{activity}…")).unwrap_or_default();
                painter.text(
                    area.center(),
                    Align2::CENTER_CENTER,
                    waiting,
                    egui::TextStyle::Heading.resolve(ui.style()),
                    theme::TEXT_WEAK,
                );
            }
        }

        move_camera(ui, &response, place.height(), session);
        if let Some(pointer) = response.hover_pos().filter(|pointer| place.contains(*pointer) && !response.dragged()) {
            let at = (pointer - place.min) / place.size() * actual * scale;
            session.request.watched_pixel = Some([(at.x as u32).min(width - 1), (at.y as u32).min(height - 1)]);
        }
        messages::show_banners(ui, area, session);
    }

    pub fn show_bar(&mut self, ui: &mut Ui, session: &mut Session) {
        ui.horizontal_centered(|ui| {
            let label = ui.weak("Show");
            let picker = ComboBox::from_id_salt("view")
                .width(130.0)
                .selected_text(view_name(session.request.view))
                .show_ui(ui, |ui| {
                    View::ALL
                        .into_iter()
                        .for_each(|view| _ = ui.selectable_value(&mut session.request.view, view, view_name(view)));
                });
            picker.response.labelled_by(label.id).on_hover_text("What the picture shows (keys 1 to 8).");

            let sizes = ComboBox::from_id_salt("size").width(120.0).selected_text(self.mode.name()).show_ui(ui, |ui| {
                for mode in [SizeMode::Window, SizeMode::OutputFitted, SizeMode::OutputActual] {
                    ui.selectable_value(&mut self.mode, mode, mode.name());
                }
            });
            sizes
                .response
                .on_hover_text("Renders a pixel for each of the screen's, or at the width and height under Film.");
            ui.add_space(theme::GAP);
            legend(ui, session);

            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(([x, y], values)) = &session.status.pixel {
                    let value = inspector::value_text(session.request.view, values);
                    ui.add(
                        egui::Label::new(RichText::new(format!("{x}, {y}:  {value}")).monospace().weak()).truncate(),
                    );
                }
            });
        });
    }
}

/// What the colours of the view mean. For light, that is the exposure.
fn legend(ui: &mut Ui, session: &mut Session) {
    match (session.request.view, session.status.frame.as_ref().map(|frame| frame.display(&session.settings))) {
        (View::Combined, _) => {
            if let Ok(exposure) = session.settings.schema().get("exposure").cloned() {
                settings_panel::compact_row(ui, session, &exposure);
            }
        }
        (View::Active, _) => _ = ui.weak("White is active, grey is kept awake by a neighbour"),
        (View::Invalid, _) => _ = ui.weak("White has had a NaN or infinite sample"),
        (View::Alpha, _) => _ = ui.weak("Black lets a photograph through. It needs a shadow catcher"),
        (_, Some(Display::Heat { high })) => {
            ui.weak("0");
            let (bar, _) = ui.allocate_exact_size(vec2(96.0, theme::GAP), Sense::hover());
            for step in 0..48 {
                let ([r, g, b], left) = (heat(step as f32 / 47.0), bar.min + Vec2::X * 2.0 * step as f32);
                ui.painter().rect_filled(
                    Rect::from_min_size(left, vec2(2.5, bar.height())),
                    0.0,
                    Color32::from_rgb(r, g, b),
                );
            }
            ui.weak(high.to_string());
        }
        _ => {}
    }
}

fn move_camera(ui: &Ui, response: &Response, picture_height: f32, session: &mut Session) {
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
    let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / SCROLL_TO_DOUBLE).exp2());
    if response.hovered() && factor != 1.0 {
        camera.zoom(factor);
    }
    if camera != before {
        session.request.preset.camera = Some(camera);
    }
}
