//! The curves of active pixels and of speed, and those of the split kernel's stages.

use eframe::egui::{RichText, Ui};
use egui_plot::{GridInput, GridMark, Line, Plot};
use thousands::Separable;

use super::theme;
use crate::abi::PathStage;
use crate::explorer::Status;
use crate::render::StageWork;

/// More points than this are thinned, since a long render has tens of thousands of checks.
const MOST_POINTS: usize = 600;

#[derive(Default)]
pub struct Plots {
    hides_stages: bool,
}

impl Plots {
    pub fn show(&mut self, ui: &mut Ui, status: &Status) {
        let Some(work) = status.progress.stages else { return convergence(ui, status) };
        let used: Vec<PathStage> = PathStage::ALL.into_iter().filter(|&stage| work[stage as usize].paths > 0).collect();
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.hides_stages, false, "Stages").on_hover_text("The split kernel's launches.");
            ui.selectable_value(&mut self.hides_stages, true, "Convergence").on_hover_text("Active pixels and speed.");
            let all_seconds: f64 = work.iter().map(|work| work.seconds).sum();
            for &stage in used.iter().filter(|_| !self.hides_stages) {
                let share = 100.0 * work[stage as usize].seconds / all_seconds;
                ui.label(RichText::new(format!("{stage:?}")).small().color(theme::SERIES[stage as usize]))
                    .on_hover_text(format!("{share:.0}% of the time so far"));
            }
        });
        if self.hides_stages { convergence(ui, status) } else { stages(ui, status, &used) }
    }
}

fn stages(ui: &mut Ui, status: &Status, used: &[PathStage]) {
    let lines = |total: fn(StageWork) -> f64| {
        let line = |&stage: &PathStage| {
            let work = status.history.stages.iter().map(|(seconds, work)| (*seconds, work[stage as usize]));
            let mean = |(before, (seconds, now)): (StageWork, (f64, StageWork))| {
                (now.launches > before.launches)
                    .then(|| [seconds, (total(now) - total(before)) / (now.launches - before.launches) as f64])
            };
            let earlier = [StageWork::default()].into_iter().chain(work.clone().map(|(_, work)| work));
            Line::new(format!("{stage:?}"), earlier.zip(work).filter_map(mean).collect::<Vec<_>>())
                .color(theme::SERIES[stage as usize])
        };
        used.iter().map(line).collect()
    };
    ui.columns_const(|[left, right]| {
        curves(left, "Microseconds a launch, by time", "s", lines(|work| work.seconds * 1e6));
        curves(right, "Queue length, by time", "s", lines(|work| work.paths as f64));
    });
}

fn convergence(ui: &mut Ui, status: &Status) {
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
    curves(ui, title, x_unit, vec![Line::new("", points).color(theme::ACCENT).fill(0.0).fill_alpha(0.08)]);
}

/// A plot from 0 up, which the mouse cannot move.
pub fn still_plot<'a>(ui: &mut Ui, title: &str) -> Plot<'a> {
    ui.weak(title);
    ui.style_mut().override_text_style = Some(eframe::egui::TextStyle::Small);
    let plot = Plot::new(title).include_y(0.0).include_y(1.0).set_margin_fraction([0.0, 0.08].into());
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

fn curves(ui: &mut Ui, title: &str, x_unit: &str, lines: Vec<Line>) {
    let plot = still_plot(ui, title).include_x(0.0).include_x(1.0).x_grid_spacer(round_steps);
    let plot = plot.label_formatter(|hovered| match hovered {
        egui_plot::HoverPosition::NearDataPoint { plot_name, position, .. } => Some(format!(
            "{plot_name} {} at {} {x_unit}",
            position.y.round().separate_with_commas(),
            (position.x * 10.0).round() / 10.0
        )),
        egui_plot::HoverPosition::Elsewhere { .. } => None,
    });
    plot.show(ui, |plot| lines.into_iter().for_each(|line| plot.line(line.width(1.5))));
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
