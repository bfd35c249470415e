//! The small plots that every panel draws with.

use eframe::egui::Ui;
use egui_plot::{GridInput, GridMark, HoverPosition, Line, Plot};
use thousands::Separable;

use super::theme;
use crate::explorer::Status;

/// More points than this are thinned, since a long render has tens of thousands of checks.
const MOST_POINTS: usize = 600;

/// By sample. Every pixel is active until the first count.
pub fn active_pixels(status: &Status) -> Vec<[f64; 2]> {
    let (checks, progress) = (&status.history.checks, status.progress);
    let thinned = checks.iter().step_by(checks.len() / MOST_POINTS + 1).chain(checks.last());
    let counts = thinned.map(|check| [check.samples, check.active_pixels]);
    let uncounted_until = if checks.is_empty() { progress.samples } else { 0 };
    [0, uncounted_until]
        .map(|samples| [samples, progress.rendered_pixels])
        .into_iter()
        .chain(counts)
        .map(|point| point.map(f64::from))
        .collect()
}

/// A plot from 0 up, which the mouse cannot move.
pub fn still_plot<'a>(ui: &mut Ui, title: &str) -> Plot<'a> {
    bare_plot(ui, title).include_y(0.0).include_y(1.0)
}

fn bare_plot<'a>(ui: &mut Ui, title: &str) -> Plot<'a> {
    ui.weak(title);
    ui.style_mut().override_text_style = Some(eframe::egui::TextStyle::Small);
    let plot = Plot::new(title).set_margin_fraction([0.0, 0.08].into());
    let plot = plot
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false);
    let plot = plot.y_grid_spacer(round_steps).grid_spacing(1.0..=20.0);
    plot.grid_color(theme::CONTROL_HOVERED)
        .y_axis_min_width(38.0)
        .y_axis_formatter(|mark: GridMark, _| brief(mark.value))
}

pub fn curves(ui: &mut Ui, title: &str, x_unit: &str, lines: Vec<Line>) {
    let plot = still_plot(ui, title)
        .include_x(0.0)
        .include_x(1.0)
        .x_grid_spacer(round_steps)
        .x_axis_formatter(|mark, _| brief(mark.value));
    let plot = plot.label_formatter(|hovered| match hovered {
        HoverPosition::NearDataPoint { plot_name, position, .. } => Some(format!(
            "{plot_name} {} at {} {x_unit}",
            ((position.y * 100.0).round() / 100.0).separate_with_commas(),
            (position.x * 10.0).round() / 10.0
        )),
        HoverPosition::Elsewhere { .. } => None,
    });
    plot.show(ui, |plot| lines.into_iter().for_each(|line| plot.line(thin(line))));
}

/// The lines hold the base-10 logarithms of their points.
pub fn log_curves(ui: &mut Ui, title: &str, lines: Vec<Line>) {
    log_plot(ui, title).show(ui, |plot| lines.into_iter().for_each(|line| plot.line(thin(line))));
}

pub fn log_plot<'a>(ui: &mut Ui, title: &str) -> Plot<'a> {
    let power = |mark: GridMark, _: &_| brief(10_f64.powf(mark.value));
    let plot = bare_plot(ui, title)
        .x_grid_spacer(decades)
        .y_grid_spacer(decades)
        .x_axis_formatter(power)
        .y_axis_formatter(power);
    plot.label_formatter(|hovered| match hovered {
        HoverPosition::NearDataPoint { plot_name, position, .. } => {
            Some(format!("{plot_name}: {} at {}", brief(10_f64.powf(position.y)), brief(10_f64.powf(position.x))))
        }
        HoverPosition::Elsewhere { .. } => None,
    })
}

/// Powers of ten, and their doubles and halves where there are few.
fn decades(input: GridInput) -> Vec<GridMark> {
    let (low, high) = input.bounds;
    let factors: &[f64] = match high - low {
        ..0.7 => &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0],
        ..2.2 => &[1.0, 2.0, 5.0],
        _ => &[1.0],
    };
    let values = (low.floor() as i32..=high.ceil() as i32)
        .flat_map(|power| factors.iter().map(move |factor| f64::from(power) + factor.log10()));
    values
        .take(100)
        .filter(|value| (low..=high).contains(value))
        .map(|value| GridMark { value, step_size: high - low })
        .collect()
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

/// To three digits, such as 0.25, 250k or 1e-5.
pub fn brief(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    let unit = [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| rounded.abs() >= *unit);
    match unit {
        Some((unit, suffix)) => format!("{}{suffix}", (rounded / unit) as f32),
        None if rounded != 0.0 && rounded.abs() < 1e-3 => format!("{rounded:e}"),
        None => rounded.to_string(),
    }
}

/// egui_plot would merge points of one pixel column into a band, which draws a step as a solid wedge.
fn thin(line: Line) -> Line {
    line.width(1.5).allow_band(false)
}
