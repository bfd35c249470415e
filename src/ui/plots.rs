//! The curves of active pixels and of speed.

use eframe::egui::Ui;
use egui_plot::{GridInput, GridMark, Line, Plot};
use thousands::Separable;

use super::theme;
use crate::explorer::Status;

/// More points than this are thinned, since a long render has tens of thousands of checks.
const MOST_POINTS: usize = 600;

pub fn show(ui: &mut Ui, status: &Status) {
    let (checks, progress) = (&status.history.checks, status.progress);
    // Every pixel is active until the first check.
    let thinned = checks.iter().step_by(checks.len() / MOST_POINTS + 1).chain(checks.last());
    let counts = thinned.map(|check| [f64::from(check.samples), f64::from(check.active_pixels)]);
    let unchecked_until = checks.first().map_or(progress.samples, |first| first.samples);
    let active = [0, unchecked_until]
        .map(|samples| [f64::from(samples), f64::from(progress.pixels)])
        .into_iter()
        .chain(counts)
        .collect();

    ui.columns_const(|[left, right]| {
        curve(left, "Active pixels, by sample", "samples", active);
        curve(right, "Samples a second, by time", "s", status.history.speeds.clone());
    });
}

fn curve(ui: &mut Ui, title: &str, x_unit: &str, points: Vec<[f64; 2]>) {
    ui.weak(title);
    let plot = Plot::new(title)
        .include_x(0.0)
        .include_x(1.0)
        .include_y(0.0)
        .include_y(1.0)
        .set_margin_fraction([0.0, 0.08].into());
    let plot = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false);
    let plot = plot.x_grid_spacer(round_steps).y_grid_spacer(round_steps).grid_spacing(1.0..=20.0);
    let plot = plot
        .grid_color(theme::CONTROL_HOVERED)
        .y_axis_min_width(38.0)
        .y_axis_formatter(|mark: GridMark, _| brief(mark.value));
    let plot = plot.label_formatter(|hovered| match hovered {
        egui_plot::HoverPosition::NearDataPoint { position, .. } => Some(format!(
            "{} at {} {x_unit}",
            position.y.round().separate_with_commas(),
            (position.x * 10.0).round() / 10.0
        )),
        egui_plot::HoverPosition::Elsewhere { .. } => None,
    });
    ui.style_mut().override_text_style = Some(eframe::egui::TextStyle::Small);
    plot.show(ui, |plot| {
        plot.line(Line::new(title, points).color(theme::ACCENT).width(1.5).fill(0.0).fill_alpha(0.08))
    });
}

/// Two to five marks, a step of 1, 2 or 5 apart. The plot's own choice leaves a plot this small with one label.
fn round_steps(input: GridInput) -> Vec<GridMark> {
    let rough = input.bounds.1.max(1e-9) / 4.5;
    let power = 10_f64.powf(rough.log10().floor());
    let step =
        [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|&step| step >= rough).unwrap_or(10.0 * power);
    // The plot fades a label by its step's width on screen, so claim a wide one.
    (0..=(input.bounds.1 / step) as u32)
        .map(|index| GridMark { value: f64::from(index) * step, step_size: input.bounds.1 })
        .collect()
}

/// Such as 250k or 1.5M.
fn brief(value: f64) -> String {
    let (unit, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| value >= *unit).unwrap_or((1.0, ""));
    if value < 0.0 { String::new() } else { format!("{}{suffix}", (value / unit) as f32) }
}
