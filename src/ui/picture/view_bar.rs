//! The bar below the picture: what it shows, and what its colours mean.

use eframe::egui::{Button, Color32, ComboBox, Rect, Sense, Ui, Vec2, vec2};

use super::viewport::{SizeMode, Viewport};
use crate::abi::View;
use crate::image::display::{Display, heat, signed};
use crate::ui::app::Workspace;
use crate::ui::commands::Command;
use crate::ui::compare::ab_view::AbView;
use crate::ui::session::Session;
use crate::ui::settings_panel;
use crate::ui::widgets::{charts, theme};

/// The one shipped view that needs NVIDIA's warps.
const ACTIVE_LANES: &str = "Active lanes";

pub fn show(
    ui: &mut Ui,
    session: &mut Session,
    viewport: &mut Viewport,
    compared: &mut AbView,
    asked: &mut Vec<Command>,
) {
    ui.horizontal_centered(|ui| {
        if viewport.magnifier.is_active() {
            let button = Button::new(format!("{:.0}x", viewport.magnifier.factor)).selected(true);
            Command::WholePicture.button(ui, button, "Drag to move the picture. Click here to see it whole", asked);
        }
        if session.workspace == Workspace::Compare {
            compared.picker(ui);
            return compared.display().into_iter().for_each(|display| color_scale(ui, display));
        }
        view_picker(ui, session);
        size_picker(ui, session, &mut viewport.mode);
        let button = Button::new("Active").selected(session.request.wants_active_pixels);
        Command::TintActive.button(ui, button, "Tints the pixels that are still too noisy", asked);
        if session.workspace == Workspace::Code {
            let button = Button::new(Command::FalseColor.name()).selected(viewport.uses_false_color);
            Command::FalseColor.button(
                ui,
                button,
                "Shows the mean of the channels over the picture's own range",
                asked,
            );
        }
        legend(ui, session, viewport.presented().map(|presented| presented.display));
    });
}

fn view_picker(ui: &mut Ui, session: &mut Session) {
    let (label, tree) =
        (ui.weak("Show"), session.status.kernel.saved.clone().unwrap_or_else(crate::source::KernelTree::shipped));
    let has_warps = session.status.device.as_ref().is_some_and(|device| device.architecture.is_some());
    let pipeline = session.settings.schema().pipeline.clone();
    let views: Vec<_> = pipeline.shown_views(session.settings.features()).collect();
    let request = &mut session.request;
    // A feature's view goes when the feature is turned off.
    let shown = views.iter().find(|view| view.view() == request.view).map(|view| view.label());
    request.view = shown.as_ref().map_or(View::COMBINED, |_| request.view);
    request.painted.take_if(|name| tree.tools().view_number(name).is_none());

    let mut chosen = (request.view, request.painted.clone());
    let picker = ComboBox::from_id_salt("view").width(106.0).height(f32::INFINITY).truncate();
    let picker = picker.selected_text(request.painted.clone().or(shown).unwrap_or_default()).show_ui(ui, |ui| {
        for view in &views {
            let item = ui.selectable_value(&mut chosen, (view.view(), None), view.label());
            if !view.is.help.is_empty() {
                item.on_hover_text(&view.is.help);
            }
        }
        ui.separator();
        for name in tree.tools().views() {
            let item = ui.add_enabled(
                has_warps || name != ACTIVE_LANES,
                Button::selectable(chosen.1.as_deref() == Some(name), name),
            );
            if item
                .on_hover_text("Renders this in place of the light.")
                .on_disabled_hover_text("It needs an NVIDIA card.")
                .clicked()
            {
                chosen = (View::COMBINED, Some(name.to_owned()));
            }
        }
    });
    picker.response.labelled_by(label.id).on_hover_text("What the picture shows (keys 1 to 9).");
    (request.view, request.painted) = chosen;
}

fn size_picker(ui: &mut Ui, session: &mut Session, mode: &mut SizeMode) {
    let picker = ComboBox::from_id_salt("size").width(110.0).selected_text(mode.name()).show_ui(ui, |ui| {
        for choice in SizeMode::ALL {
            if ui.selectable_value(mode, choice, choice.name()).changed() {
                session.request.focus = None;
            }
        }
    });
    let [width, height] = session.size();
    picker.response.widget_info(|| eframe::egui::WidgetInfo::labeled(eframe::egui::Role::ComboBox, true, "Size"));
    picker.response.on_hover_text(format!(
        "It renders {width} x {height} now. Automatic gives a slow device fewer pixels than the screen has, and Output is the size under Film (Z)."
    ));
}

/// What the colours of the view mean. For light, that is the exposure.
fn legend(ui: &mut Ui, session: &mut Session, display: Option<Display>) {
    match (session.request.view, display) {
        (_, Some(display @ Display::Heat(_))) => color_scale(ui, display),
        (View::COMBINED, Some(Display::Data { low, high })) => {
            _ = ui.weak(format!("{} to {}", charts::brief(low.into()), charts::brief(high.into())))
        }
        (View::COMBINED, _) => {
            if let Ok(exposure) = session.settings.schema().get("exposure").cloned() {
                settings_panel::compact_row(ui, session, &exposure);
            }
        }
        (View::ACTIVE, _) => _ = ui.weak("White is active, grey is kept awake by a neighbour"),
        (View::INVALID, _) => _ = ui.weak("White has had a NaN or infinite sample"),
        (View::ALPHA, _) => _ = ui.weak("Black lets a photograph through. It needs Transparent, or a shadow catcher"),
        _ => {}
    }
}

fn color_scale(ui: &mut Ui, display: Display) {
    let (low, high, color): (f32, f32, fn(f32) -> [u8; 3]) = match display {
        Display::Heat(scale) => (scale.low, scale.high, heat),
        Display::Signed { high } => (-high, high, |share| signed(2.0 * share - 1.0)),
        _ => return,
    };
    ui.weak(charts::brief(low.into()));
    let (bar, _) = ui.allocate_exact_size(vec2(96.0, theme::GAP), Sense::hover());
    for step in 0..48 {
        let ([r, g, b], left) = (color(step as f32 / 47.0), bar.min + Vec2::X * 2.0 * step as f32);
        ui.painter().rect_filled(Rect::from_min_size(left, vec2(2.5, bar.height())), 0.0, Color32::from_rgb(r, g, b));
    }
    ui.weak(charts::brief(high.into()));
}
