//! Error against a reference, by time and by samples, with a line for each run.

use std::sync::{Arc, Weak};

use eframe::egui::{Button, Color32, Ui};
use egui_plot::Line;

use crate::abi::View;
use crate::compare::{self, Point};
use crate::document::Edit;
use crate::explorer::Runner;
use crate::image::{Picture, metrics};
use crate::ui::commands::Command;
use crate::ui::files::dialogs::Purpose;
use crate::ui::session::{Reference, Session};
use crate::ui::timed::Timed;
use crate::ui::widgets;
use crate::ui::widgets::{charts, theme};

struct Run {
    film: u64,
    name: String,
    points: Vec<Point>,
}

pub struct Errors {
    /// The latest last.
    runs: Vec<Run>,
    /// What those were measured against.
    measured_against: Weak<Picture>,
    rendering: Timed<Reference>,
    reference_seconds: f64,
}

impl Default for Errors {
    fn default() -> Self {
        Self { runs: Vec::new(), measured_against: Weak::new(), rendering: Timed::default(), reference_seconds: 20.0 }
    }
}

impl Errors {
    /// At the start of a frame.
    pub fn receive(&mut self, session: &mut Session) {
        self.rendering.receive(session);
        session.reference = self.rendering.latest.take().or(session.reference.take());
        let (Some(reference), Some(frame)) = (session.valid_reference(), &session.status.frame) else { return };
        if !std::mem::replace(&mut self.measured_against, Arc::downgrade(reference)).ptr_eq(&self.measured_against) {
            self.runs.clear();
        }
        let is_light = frame.view == View::COMBINED && frame.paint.is_none() && !frame.is_preview;
        if !is_light
            || frame.picture.size() != reference.size()
            || frame.film != session.status.film
            || !session.is_current()
        {
            return;
        }
        if self.runs.last().is_none_or(|run| run.film != frame.film) {
            let save = session.status.kernel.saves.last().map_or(0, |save| save.number);
            self.runs.drain(..self.runs.len().saturating_sub(theme::SERIES.len() - 1));
            self.runs.push(Run {
                film: frame.film,
                name: format!("Run {}, save {save}", frame.film),
                points: Vec::new(),
            });
        }
        let (seconds, samples) = (frame.progress.seconds, frame.progress.samples);
        if let Some(run) =
            self.runs.last_mut().filter(|run| run.points.last().is_none_or(|last| last.samples < samples))
        {
            run.points.push(Point {
                samples,
                seconds,
                relative_mse: metrics::relative_mse(reference, &frame.picture.over_grey()),
            });
        }
    }

    fn controls(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
        let Some(camera) = session.reference.as_ref().map(|reference| reference.subject.staging.camera) else {
            if self.rendering.button(
                ui,
                session,
                "Render a reference",
                "With these settings, and a seed of its own.",
                None,
            ) {
                let (config, request, seconds) =
                    (session.config.clone(), session.request_for(&session.current_version()), self.reference_seconds);
                let subject = session.subject();
                self.rendering.start(session, move |on_progress| {
                    let picture =
                        compare::reference(&mut Runner::start(&config, &request), seconds, &mut || on_progress(None))?;
                    Ok(Reference { picture, subject })
                });
            }
            ui.add(widgets::number_field(&mut self.reference_seconds).range(0.01..=3600.0).prefix("for ").suffix(" s"));
            let load = Command::Browse(Purpose::OpenReference);
            return asked.extend(
                ui.add(Button::new(load.name()))
                    .on_hover_text("A clean picture of this view.")
                    .clicked()
                    .then_some(load),
            );
        };
        if ui.button("Drop the reference").on_hover_text("The picture then follows the window's size again.").clicked()
        {
            session.reference = None;
        }
        if session.valid_reference().is_none() {
            ui.colored_label(theme::EXPERIMENTAL, "It shows another view or scene.");
        }
        if camera != session.camera()
            && ui.button("Back to its camera").on_hover_text("No error is measured from elsewhere.").clicked()
        {
            session.edit(Edit::Camera(camera));
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
        ui.horizontal(|ui| self.controls(ui, session, asked));
        let color = |run: &Run| theme::SERIES[run.film as usize % theme::SERIES.len()];
        if session.reference.is_some() {
            plot(ui, &self.runs.iter().map(|run| (run.name.clone(), color(run), &run.points[..])).collect::<Vec<_>>());
        }
    }
}

fn plot(ui: &mut Ui, curves: &[(String, Color32, &[Point])]) {
    let lines = |along: fn(&Point) -> f64| {
        let line = |(name, color, points): &(String, Color32, &[Point])| {
            let points = points
                .iter()
                .filter(|point| point.relative_mse > 0.0)
                .map(|point| [along(point).log10(), point.relative_mse.log10()]);
            Line::new(name, points.collect::<Vec<_>>()).color(*color)
        };
        curves.iter().map(line).collect()
    };
    ui.columns_const(|[left, right]| {
        charts::log_curves(left, "Relative MSE, by seconds", lines(|point| point.seconds));
        charts::log_curves(right, "Relative MSE, by samples", lines(|point| point.samples.into()));
    });
}
