//! The Tune tab: chooses knobs, runs the sweep on a thread, and plots it.

use std::collections::BTreeSet;

use eframe::egui::{self, Checkbox, Label, Panel, RichText, Ui};
use egui_plot::{Bar, BarChart, GridMark, Line};

use crate::document::Edit;
use crate::settings::{Preferences, value_text};
use crate::tune::{self, Knob, Plan, Report};
use crate::ui::session::Session;
use crate::ui::timed::{self, Timed};
use crate::ui::widgets;
use crate::ui::widgets::{charts, theme};

const PLOT_HEIGHT: f32 = 130.0;
const PLOTS_ACROSS: usize = 3;

#[derive(Default)]
pub struct Tuner {
    left_out: BTreeSet<String>,
    plan: Plan,
    pub sweep: Timed<Report>,
}

impl Tuner {
    fn start(&mut self, knobs: Vec<String>, session: &mut Session) {
        let plan = Plan { knobs: knobs.into_iter().map(|name| (name, Vec::new())).collect(), ..self.plan.clone() };
        let (config, request) = (session.config.clone(), session.request_for(&session.current_version()));
        self.sweep.start(session, move |on_progress| tune::run(&config, &request, &plan, on_progress));
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let panel =
            Panel::left("knobs").frame(egui::Frame::new()).resizable(false).exact_size(theme::SETTINGS_WIDTH * 0.6);
        panel.show(ui, |ui| egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.controls(ui, session)));
        egui::CentralPanel::default().show(ui, |ui| {
            self.summary(ui, session);
            let Some(report) = &self.sweep.latest else { return };
            egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                for row in report.knobs.chunks(PLOTS_ACROSS) {
                    ui.columns(PLOTS_ACROSS, |columns| {
                        columns.iter_mut().zip(row).for_each(|(ui, knob)| plot(ui, report, knob))
                    });
                }
                for trial in report.trials.iter().filter(|trial| trial.rejection.is_some()) {
                    ui.add(
                        Label::new(
                            RichText::new(format!("{} was {}", trial.name(), trial.outcome())).color(theme::ERROR),
                        )
                        .wrap(),
                    );
                }
            });
        });
    }

    fn controls(&mut self, ui: &mut Ui, session: &mut Session) {
        let Some(device) = session.status.device.clone() else { return };
        let (settings, mut chosen) = (session.settings.clone(), Vec::new());
        let (mut usable, others): (Vec<_>, Vec<_>) = settings
            .schema()
            .knobs()
            .map(|knob| (knob, tune::obstacle(knob, &settings, &device)))
            .partition(|(_, obstacle)| obstacle.is_none());
        chosen.extend(usable.iter().map(|(knob, _)| knob.name.clone()).filter(|name| !self.left_out.contains(name)));

        let help = "Pauses the render, and times each value on this scene.";
        if self.sweep.button(ui, session, "Start the sweep", help, chosen.is_empty().then_some("Choose a knob.")) {
            self.start(chosen.clone(), session);
        }
        if self.sweep.is_running() {
            ui.disable();
        }
        ui.horizontal(|ui| {
            ui.add(widgets::number_field(&mut self.plan.repeats).range(2..=100).speed(0.1).suffix(" runs"))
                .on_hover_text("Of each value.");
            ui.add(
                widgets::number_field(&mut self.plan.seconds).range(0.01..=60.0).speed(0.01).prefix("of ").suffix(" s"),
            )
            .on_hover_text("Longer runs vary less.");
        });
        usable.extend(others);
        for (knob, obstacle) in usable {
            let mut is_chosen = chosen.contains(&knob.name);
            let checkbox = ui.add_enabled(obstacle.is_none(), Checkbox::new(&mut is_chosen, &knob.label));
            if checkbox.on_hover_text(&knob.help).on_disabled_hover_text(obstacle.unwrap_or_default()).changed() {
                if is_chosen {
                    self.left_out.remove(&knob.name)
                } else {
                    self.left_out.insert(knob.name.clone())
                };
            }
        }
    }

    fn summary(&self, ui: &mut Ui, session: &mut Session) {
        match &self.sweep.latest {
            latest if self.sweep.is_running() => timed::progress_bar(ui, latest.as_ref().map(|report| report.runs)),
            Some(report) if report.runs[0] == report.runs[1] => {
                ui.add(Label::new(RichText::new(report.verdict()).color(theme::TEXT_STRONG)).wrap().selectable(true));
                let help = format!("Makes these the values of {}, in every scene.", report.device.label());
                if !report.keepable().is_empty() && ui.button("Keep for this device").on_hover_text(help).clicked() {
                    session.edit(Edit::Several(report.keepable().keys().map(|name| Edit::reset(name)).collect()));
                    session.adopt_kept_tuning(report.keep(&session.config.folders));
                }
            }
            Some(_) => _ = ui.weak("The sweep was stopped, so it has no verdict."),
            None => {
                _ = ui.weak(
                    "Each knob is timed with each of its values, and a value whose picture disagrees is rejected.",
                )
            }
        }

        let Some(id) = session.status.device.as_ref().map(|device| device.id.clone()) else { return };
        let Some(changes) = session.request.kept_tuning.get(&id).cloned() else { return };
        ui.horizontal_wrapped(|ui| {
            ui.weak(format!("Kept: {}", tune::Trial { changes, ..Default::default() }.name()));
            if ui.button("Forget").on_hover_text("Goes back to the values in options.toml.").clicked() {
                session.adopt_kept_tuning(Preferences::change(&session.config.folders, |preferences| {
                    _ = preferences.tuning.remove(&id)
                }));
            }
        });
    }
}

/// A bar for each value's median, and a line from its slowest run to its fastest. The current value is grey.
fn plot(ui: &mut Ui, report: &Report, knob: &Knob) {
    let count = knob.values.len();
    let plot = charts::still_plot(ui, &format!("Samples a second, by {}", knob.label.to_lowercase()))
        .height(PLOT_HEIGHT)
        .show_grid([false, true]);
    let plot = plot.include_x(-0.6).include_x(count as f64 - 0.4).show_crosshair(false);
    let plot = plot
        .x_grid_spacer(|_| (0..count).map(|index| GridMark { value: index as f64, step_size: count as f64 }).collect());
    let plot =
        plot.x_axis_formatter(|mark, _| knob.values.get(mark.value as usize).map(value_text).unwrap_or_default());
    plot.show(ui, |plot| {
        for (place, value) in (0..).map(f64::from).zip(&knob.values) {
            let trial = report.trial(knob, value);
            let Some([slowest, median, fastest]) = trial.spread() else { continue };
            let bar = Bar::new(place, median).width(0.6).fill(if *value == knob.current {
                theme::CONTROL_HOVERED
            } else {
                theme::ACCENT_FILL
            });
            let text = format!("{}: {}", value_text(value), trial.outcome());
            plot.bar_chart(
                BarChart::new("", vec![bar]).color(theme::LINE).element_formatter(Box::new(move |_, _| text.clone())),
            );
            plot.line(
                Line::new("", vec![[place, slowest], [place, fastest]])
                    .color(theme::TEXT_STRONG)
                    .width(2.0)
                    .allow_hover(false),
            );
        }
    });
}
