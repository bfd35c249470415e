//! Every colour and size of the window, by its role.

use std::sync::Arc;

use eframe::egui::{
    self, Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin, Stroke, TextStyle,
    Theme, vec2,
};

pub const STAGE: Color32 = Color32::from_gray(14);
pub const WELL: Color32 = Color32::from_gray(20);
pub const PANEL: Color32 = Color32::from_gray(29);
pub const CARD: Color32 = Color32::from_gray(37);
pub const CONTROL: Color32 = Color32::from_gray(47);
pub const CONTROL_HOVERED: Color32 = Color32::from_gray(62);
pub const LINE: Color32 = Color32::from_gray(44);
pub const TEXT: Color32 = Color32::from_gray(214);
pub const TEXT_STRONG: Color32 = Color32::from_gray(245);
pub const TEXT_WEAK: Color32 = Color32::from_gray(146);
pub const TEXT_FAINT: Color32 = Color32::from_gray(104);
pub const ACCENT: Color32 = Color32::from_rgb(96, 165, 250);
pub const ACCENT_FILL: Color32 = Color32::from_rgb(42, 92, 160);
pub const EXPERIMENTAL: Color32 = Color32::from_rgb(245, 184, 74);
pub const EXPERIMENTAL_FILL: Color32 = Color32::from_rgb(140, 92, 14);
pub const GOOD: Color32 = Color32::from_rgb(110, 205, 150);
pub const ERROR: Color32 = Color32::from_rgb(250, 128, 118);
pub const ERROR_FILL: Color32 = Color32::from_rgb(92, 30, 28);
/// Behind what is drawn over the picture.
pub const SHADE: Color32 = Color32::from_black_alpha(170);
pub const WALK: Color32 = Color32::from_rgb(236, 132, 200);
/// Over the pixels that are still active.
pub const TINT: Color32 = Color32::from_rgba_premultiplied(110, 16, 70, 120);
pub const SIDES: [Color32; 2] = [ACCENT, EXPERIMENTAL];
pub const CHANNELS: [Color32; 3] = [ERROR, GOOD, ACCENT];
/// Behind a picture with alpha. Light, so that caught shadows show.
pub const CHECKS: [Color32; 2] = [Color32::from_gray(190), Color32::from_gray(172)];
pub const CHECKS_ACROSS: usize = 64;
/// For lines that share a plot.
pub const SERIES: [Color32; 8] =
    [TEXT, ACCENT, Color32::from_rgb(94, 220, 220), Color32::from_rgb(176, 148, 250), GOOD, ERROR, EXPERIMENTAL, WALK];

pub const GAP: f32 = 8.0;
pub const ROW_HEIGHT: f32 = 22.0;
pub const LABEL_WIDTH: f32 = 118.0;
pub const NUMBER_WIDTH: f32 = 56.0;
pub const SETTINGS_WIDTH: f32 = 300.0;
pub const INSPECTOR_WIDTH: f32 = 308.0;
pub const PLOTS_HEIGHT: f32 = 210.0;
pub const BAR_HEIGHT: f32 = 36.0;
pub const PROGRESS_WIDTH: f32 = 120.0;
pub const LAB_SIZE: [f32; 2] = [940.0, 480.0];
pub const DIALOG_WIDTH: f32 = 520.0;

pub fn panel() -> Frame {
    Frame::new().fill(PANEL).inner_margin(Margin::symmetric(10, 7))
}

/// For what floats over the picture.
pub fn banner(fill: Color32) -> Frame {
    Frame::new().fill(fill).corner_radius(5).inner_margin(Margin::symmetric(10, 6))
}

pub fn apply(context: &egui::Context) {
    let mut fonts = FontDefinitions::default();
    fonts.font_data.insert("Inter".to_owned(), Arc::new(FontData::from_static(crate::FONT)));
    fonts.families.entry(FontFamily::Proportional).or_default().insert(0, "Inter".to_owned());
    context.set_fonts(fonts);

    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        let sizes =
            [(TextStyle::Body, 13.0), (TextStyle::Button, 13.0), (TextStyle::Small, 11.0), (TextStyle::Heading, 15.0)];
        style.text_styles.extend(sizes.map(|(role, size)| (role, FontId::proportional(size))));
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = ROW_HEIGHT;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.tooltip_width = 340.0;
        // A floating bar would cover the reset arrows.
        style.spacing.scroll =
            egui::style::ScrollStyle { bar_width: 5.0, bar_inner_margin: 2.0, ..egui::style::ScrollStyle::solid() };
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, WELL);
        (visuals.warn_fg_color, visuals.error_fg_color, visuals.weak_text_color) =
            (EXPERIMENTAL, ERROR, Some(TEXT_WEAK));
        visuals.selection.bg_fill = ACCENT_FILL;
        visuals.selection.stroke = Stroke::new(1.0, TEXT_STRONG);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        visuals.indent_has_left_vline = false;

        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
        let states = [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, CONTROL, TEXT),
            (&mut widgets.open, CONTROL, TEXT_STRONG),
            (&mut widgets.hovered, CONTROL_HOVERED, TEXT_STRONG),
            (&mut widgets.active, CONTROL_HOVERED, TEXT_STRONG),
        ];
        for (state, fill, text) in states {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color, state.corner_radius) =
                (fill, fill, text, CornerRadius::same(4));
        }
    });
}
