//! The A | B panel: chooses the two sides, runs them, and gives the verdict.

use eframe::egui::{RichText, ScrollArea, Ui};

use super::ab_view::{AbView, Mode};
use super::session::{Session, Version};
use super::theme;
use super::timed::{self, Timed};
use super::widgets::{self, paragraph};
use crate::compare::{self, Budget, Curve, Plan, Report, SIDES};
use crate::settings::{Affects, Settings, value_text};
use crate::shot::Identity;
use crate::source::KernelTree;

pub struct Contest {
    is_equal_time: bool,
    seconds: f64,
    samples: u32,
    seeds: u32,
    draws_curves: bool,
    run: Timed<Report>,
    /// What that run was asked, and whether something else is being asked by now.
    question: Option<Question>,
    is_out_of_date: bool,
    pub view: AbView,
}

impl Default for Contest {
    fn default() -> Self {
        let (run, view) = Default::default();
        Self {
            is_equal_time: true,
            seconds: Plan::SECONDS,
            samples: 16,
            seeds: Plan::SEEDS,
            draws_curves: true,
            run,
            question: None,
            is_out_of_date: false,
            view,
        }
    }
}

/// Unless they are pinned, A has the shipped kernels, and B is what the window shows.
fn versions(session: &Session) -> [Version; 2] {
    let shipped =
        Version { label: "The shipped kernels".to_owned(), tree: KernelTree::shipped(), ..session.current_version() };
    let [a, b] = session.pinned.clone();
    [a.unwrap_or(shipped), b.unwrap_or_else(|| session.current_version())]
}

#[derive(PartialEq)]
struct Question {
    subject: Identity,
    versions: [Version; 2],
}

impl Question {
    fn new(session: &Session) -> Self {
        let mut versions = versions(session);
        versions.iter_mut().for_each(|version| {
            version.settings.retain(|name, _| {
                session.status.schema.find(name).is_none_or(|setting| setting.affects() <= Affects::Speed)
            })
        });
        Self { subject: session.subject(), versions }
    }
}

/// What B has otherwise than A.
fn differences([a, b]: &[Version; 2], session: &Session) -> Vec<String> {
    let [before, after] = [a, b].map(|version| Settings::resolve(&session.status.schema, &version.settings));
    let settings = after.table().iter().filter(|(name, value)| before.table()[*name] != **value);
    let device = b.device.iter().filter(|_| a.device != b.device).map(|device| device.label());
    let flags = (a.compiler_flags != b.compiler_flags).then(|| "compiler flags".to_owned());
    let files = b.tree.changed_files(&a.tree).into_iter().map(str::to_owned);
    device
        .chain(settings.filter_map(|(name, value)| {
            Some(format!("{} {}", session.status.schema.get(name).ok()?.label, value_text(value)))
        }))
        .chain(flags)
        .chain(files)
        .collect()
}

impl Contest {
    /// At the start of a frame.
    pub fn receive(&mut self, session: &mut Session) {
        self.run.receive(session);
        self.view.report = self.run.latest.take().or(self.view.report.take());
        let is_out_of_date = self.question.as_ref().is_some_and(|question| *question != Question::new(session));
        if is_out_of_date && !self.is_out_of_date {
            self.view.mode = Mode::Live;
        }
        self.is_out_of_date = is_out_of_date;
    }

    /// Supported against what the window shows.
    pub fn judge_experimental(&mut self, session: &mut Session) {
        let mut supported = Version { label: "Supported".to_owned(), ..session.current_version() };
        supported.settings.insert("feature_set".to_owned(), "supported".into());
        // An A of another look is no reference for B.
        (session.pinned, self.draws_curves, self.seeds) = ([Some(supported), None], false, 4);
        if !self.run.is_running() && !session.is_timing {
            self.start(session);
        }
    }

    fn start(&mut self, session: &mut Session) {
        let is_same_subject = self.question.as_ref().is_some_and(|question| question.subject == session.subject());
        let last_reference = self.view.report.as_ref().and_then(|report| report.reference.as_ref());
        let last_reference = last_reference.filter(|picture| is_same_subject && picture.size() == session.size());
        let reference = match session.valid_reference().or(last_reference) {
            _ if !self.draws_curves => compare::Reference::Without,
            Some(picture) => compare::Reference::Given(picture.clone()),
            None => compare::Reference::Rendered,
        };
        let budget = if self.is_equal_time { Budget::Seconds(self.seconds) } else { Budget::Samples(self.samples) };
        let plan = Plan { budget, seeds: self.seeds.next_multiple_of(2), reference };
        let (config, requests) =
            (session.config.clone(), versions(session).map(|version| session.request_for(&version)));
        (self.question, self.view.report, self.view.mode) = (Some(Question::new(session)), None, Mode::Wipe);
        self.run.start(session, move |on_progress| compare::run(&config, &requests, &plan, on_progress));
    }

    /// While A and B are in the place of the live picture, or on their way there.
    pub fn curves(&self) -> &[Curve] {
        self.view.report.as_ref().filter(|_| self.view.mode != Mode::Live).map_or(&[], |report| &report.curves)
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            sides(ui, session);
            ui.separator();
            ui.add_enabled_ui(!self.run.is_running(), |ui| self.controls(ui));
            if self.run.button(ui, session, "Compare", "Pauses the render, and runs the two sides in turn.", None) {
                self.start(session);
            }
            ui.separator();
            self.outcome(ui, session);
        });
    }

    fn controls(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.is_equal_time, true, "Equal time")
                .on_hover_text("Each side takes the samples that fit.");
            ui.selectable_value(&mut self.is_equal_time, false, "Equal samples")
                .on_hover_text("Each side takes as long as it needs.");
        });
        ui.horizontal(|ui| {
            let budget = match self.is_equal_time {
                true => widgets::number_field(&mut self.seconds).range(0.001..=600.0).speed(0.01).suffix(" s"),
                false => widgets::number_field(&mut self.samples)
                    .range(1..=crate::settings::MOST_SAMPLES)
                    .speed(0.2)
                    .suffix(" samples"),
            };
            ui.add(budget).on_hover_text("For each run.");
            ui.add(widgets::number_field(&mut self.seeds).range(4..=200).speed(0.1).suffix(" seeds"))
                .on_hover_text("More make the verdict surer.");
            ui.checkbox(&mut self.draws_curves, "Curves")
                .on_hover_text("They need a reference. If there is none, A renders one first.");
        });
    }

    fn outcome(&mut self, ui: &mut Ui, session: &Session) {
        if self.run.is_running() {
            timed::progress_bar(ui, self.view.report.as_ref().map(|report| report.runs));
        }
        let Some(report) = self.view.report.clone() else {
            ui.weak(if self.run.is_running() { "Compiling, and rendering any reference…" } else { "" });
            return;
        };
        if self.is_out_of_date {
            ui.colored_label(theme::EXPERIMENTAL, "Out of date: a side or the scene has changed.");
        }
        if let Some(verdict) = &report.verdict {
            let color = if self.is_out_of_date {
                theme::TEXT_FAINT
            } else if verdict.bias.is_some() || verdict.is_slower() {
                theme::ERROR
            } else if verdict.is_faster() {
                theme::GOOD
            } else {
                theme::TEXT_STRONG
            };
            paragraph(ui, RichText::new(verdict.to_string()).heading().color(color));
        }
        let news = report.notices.iter().filter(|notice| !session.status.notices.contains(notice));
        news.for_each(|notice| paragraph(ui, RichText::new(notice).small().color(theme::EXPERIMENTAL)));
        if self.view.mode == Mode::Live
            && ui.button("Show A and B").on_hover_text("In place of the live picture.").clicked()
        {
            self.view.mode = Mode::Wipe;
        }
    }
}

fn sides(ui: &mut Ui, session: &mut Session) {
    let versions = versions(session);
    for (side, version) in versions.iter().enumerate() {
        ui.horizontal(|ui| {
            ui.label(RichText::new(SIDES[side]).heading().color(theme::SIDES[side]));
            let help = "Keeps the settings, the device and the kernels as they are now. Then change any of them.";
            if ui.button(format!("Pin as {}", SIDES[side])).on_hover_text(help).clicked() {
                session.pinned[side] = Some(Version { label: "Pinned".to_owned(), ..session.current_version() });
            }
            ui.label(&version.label);
            if session.pinned[side].is_some() && widgets::reset_button(ui, SIDES[side]).clicked() {
                session.pinned[side] = None;
            }
        });
        ui.small(version.device.as_ref().map(|device| device.label()).unwrap_or_default());
    }
    let differences = differences(&versions, session);
    let text = if differences.is_empty() {
        "They are the same.".to_owned()
    } else {
        format!("B differs by: {}", differences.join(", "))
    };
    paragraph(ui, RichText::new(text).weak());
}
