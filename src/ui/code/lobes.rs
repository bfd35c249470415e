//! The plots that the self-tests make of each lobe: its shape, and its albedo by the angle of view.

use std::f64::consts::TAU;

use eframe::egui::Ui;
use egui_plot::Line;

use super::self_tests::SelfTests;
use crate::ui::widgets::{self, charts, theme};

/// `chosen` is the name of the test that is shown.
pub fn show(ui: &mut Ui, self_tests: &mut SelfTests, chosen: &mut String) {
    let plots = self_tests.plots();
    let Some(plot) = plots.iter().find(|plot| plot.test == *chosen).or(plots.last()) else {
        ui.weak(if self_tests.is_on {
            "Waiting for the lobes' self-tests…"
        } else {
            "The self-tests plot each lobe that declares one."
        });
        ui.checkbox(&mut self_tests.is_on, "Run the self-tests").on_hover_text("They run again after each save.");
        return;
    };
    widgets::choice(ui, "lobe", &plot.test, |ui| {
        plots.iter().for_each(|plot| _ = ui.selectable_value(chosen, plot.test.clone(), &plot.test))
    })
    .on_hover_text("The test whose material is plotted.");
    ui.columns_const(|[left, right]| {
        let shapes =
            charts::still_plot(left, "Shape, seen from the left at 0°, 45° and 75°").data_aspect(1.0).show_axes(false);
        shapes.show(left, |lines| {
            for ((degrees, values), color) in plot.shapes.iter().zip(theme::SERIES) {
                let peak = values.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
                let point = |(step, value): (usize, &f32)| {
                    let (sine, cosine) = (TAU * (step as f64 + 0.5) / values.len() as f64).sin_cos();
                    [sine, cosine].map(|part| part * f64::from(value / peak))
                };
                lines.line(
                    Line::new(format!("{degrees}°"), values.iter().enumerate().map(point).collect::<Vec<_>>())
                        .color(color),
                );
            }
        });
        let line = |(channel, color)| {
            let points = plot.albedos.iter().map(|(degrees, [own, _])| [*degrees, own[channel]].map(f64::from));
            Line::new("", points.collect::<Vec<_>>()).color(color)
        };
        charts::curves(
            right,
            "Albedo, by the angle of view",
            "°",
            theme::CHANNELS.into_iter().enumerate().map(line).collect(),
        );
    });
}
