//! The lab's Tune tab: chooses knobs, runs the sweep on a thread, and plots it.

use std::collections::BTreeSet;

use anyhow::Result;
use crossbeam_channel::{Receiver, TryRecvError};
use eframe::egui::{self, Button, Checkbox, Context, DragValue, Label, Panel, ProgressBar, RichText, Ui};
use egui_plot::{Bar, BarChart, GridMark, Line};

use super::session::Session;
use super::{plots, theme};
use crate::settings::{Preferences, value_text};
use crate::tune::{self, Knob, Plan, Report};

const PLOT_HEIGHT: f32 = 130.0;
const PLOTS_ACROSS: usize = 3;

enum News {
    Progress(Option<Report>),
    End(Result<Report>),
}

#[derive(Default)]
pub struct Tuner {
    left_out: BTreeSet<String>,
    plan: Plan,
    /// Dropping the receiver stops the sweep. The flag is whether the render was paused before it.
    running: Option<(Receiver<News>, bool)>,
    report: Option<Report>,
}

impl Tuner {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn receive(&mut self, session: &mut Session) {
        while let Some((news, _)) = &self.running {
            match news.try_recv() {
                Ok(News::Progress(report)) => self.report = report,
                Ok(News::End(outcome)) => session.report_failure(outcome.map(|report| self.report = Some(report))),
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => self.stop(session),
            }
        }
    }

    fn start(&mut self, knobs: Vec<String>, session: &mut Session) {
        let plan = Plan { knobs: knobs.into_iter().map(|name| (name, Vec::new())).collect(), ..self.plan.clone() };
        let (mut request, config, window) = (session.request.clone(), session.config.clone(), session.window.clone());
        (request.preset.device, request.insists_on_device) =
            (session.status.device.as_ref().map(|device| device.id.clone()), true);
        let (sender, news) = crossbeam_channel::unbounded();
        std::thread::spawn(move || {
            let wake = || window.get().into_iter().for_each(Context::request_repaint);
            let mut last_sent = None;
            let outcome = tune::run(config, request, &plan, |report| {
                sender.send(News::Progress(report.cloned())).map_err(|_| anyhow::anyhow!("It was stopped."))?;
                // Drawing takes time from the device, so the window wakes only between runs.
                if std::mem::replace(&mut last_sent, report.map(|report| report.runs)) != last_sent {
                    wake();
                }
                Ok(())
            });
            sender.send(News::End(outcome)).ok();
            drop(sender);
            wake();
        });
        (self.running, self.report) = (Some((news, std::mem::replace(&mut session.request.is_paused, true))), None);
    }

    fn stop(&mut self, session: &mut Session) {
        if let Some((_, was_paused)) = self.running.take() {
            session.request.is_paused = was_paused;
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let panel =
            Panel::left("knobs").frame(egui::Frame::new()).resizable(false).exact_size(theme::SETTINGS_WIDTH * 0.6);
        panel.show(ui, |ui| egui::ScrollArea::vertical().show(ui, |ui| self.controls(ui, session)));
        egui::CentralPanel::default().show(ui, |ui| {
            self.summary(ui, session);
            let Some(report) = &self.report else { return };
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

        if self.is_running() {
            if ui.button("Stop").on_hover_text("Ends the sweep.").clicked() {
                self.stop(session);
            }
            ui.disable();
        } else {
            let button = ui.add_enabled(!chosen.is_empty(), Button::new("Start the sweep").selected(true));
            if button
                .on_hover_text("Pauses the render, and times each value on this scene.")
                .on_disabled_hover_text("Choose a knob.")
                .clicked()
            {
                self.start(chosen.clone(), session);
            }
        }
        ui.horizontal(|ui| {
            ui.add(DragValue::new(&mut self.plan.repeats).range(2..=100).speed(0.1).suffix(" runs"))
                .on_hover_text("Of each value.");
            ui.add(DragValue::new(&mut self.plan.seconds).range(0.01..=60.0).speed(0.01).prefix("of ").suffix(" s"))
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
        let [done, all] = self.report.as_ref().map_or([0, 1], |report| report.runs);
        match &self.report {
            _ if self.is_running() => {
                _ = ui.add(ProgressBar::new(done as f32 / all as f32).desired_height(theme::GAP).fill(theme::ACCENT))
            }
            Some(report) if done == all => {
                ui.add(Label::new(RichText::new(report.verdict()).color(theme::TEXT_STRONG)).wrap().selectable(true));
                let help = format!("Makes these the values of {}, in every scene.", report.device.label());
                if !report.keepable().is_empty() && ui.button("Keep for this device").on_hover_text(help).clicked() {
                    report.keepable().keys().for_each(|name| _ = session.request.preset.settings.remove(name));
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
    let plot = plots::still_plot(ui, &format!("Samples a second, by {}", knob.name))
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
