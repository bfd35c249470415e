//! Problems, notices and the log.

use eframe::egui::{self, Align, CursorIcon, Label, Layout, RichText, Sense, Ui};

use super::self_tests::SelfTests;
use crate::explorer::Problem;
use crate::trace::Fault;
use crate::ui::session::Session;
use crate::ui::widgets::paragraph;
use crate::ui::widgets::theme;
use crate::ui::{Log, widgets};

/// After the first few, a compiler's errors follow from those.
const MOST_DIAGNOSTICS: usize = 20;

pub struct Messages {
    log: Log,
    shows_log: bool,
    had_problems: bool,
}

impl Messages {
    pub fn new(log: Log) -> Self {
        Self { log, shows_log: false, had_problems: false }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, self_tests: &SelfTests) {
        let (problems, notices) = (session.status.problems.clone(), session.status.notices.clone());
        let faults: Vec<Fault> = session.status.observations.iter().flat_map(|seen| seen.faults.clone()).collect();
        let failed_tests = self_tests.failures();
        let errors = problems.len() + faults.len() + failed_tests.len();
        self.shows_log &= self.had_problems || errors == 0;
        self.had_problems = errors > 0;

        let counted = |name: &str, count: usize| if count == 0 { name.to_owned() } else { format!("{name} ({count})") };
        let mut lines = self.log.lines();
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.shows_log, false, counted("Problems", errors + notices.len()))
                .on_hover_text("Errors, and ways in which the picture differs from what was asked.");
            ui.selectable_value(&mut self.shows_log, true, counted("Log", lines.len()))
                .on_hover_text("What kernels and compilers print.");
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if self.shows_log && ui.button("Clear").on_hover_text("Empties the log.").clicked() {
                    lines.clear();
                }
            });
        });
        if self.shows_log {
            return widgets::lines(ui, "log", true, lines.len(), |index| &lines[index]);
        }

        egui::ScrollArea::vertical().id_salt("problems").auto_shrink(false).show(ui, |ui| {
            problems.iter().for_each(|problem| show_problem(ui, session, problem));
            faults.iter().for_each(|fault| show_fault(ui, session, fault));
            failed_tests.iter().for_each(|failure| paragraph(ui, RichText::new(failure).color(theme::ERROR)));
            notices.iter().for_each(|notice| paragraph(ui, RichText::new(notice).color(theme::EXPERIMENTAL)));
            if errors == 0 && notices.is_empty() {
                ui.weak("Nothing to report.");
            }
        });
    }
}

/// A click opens the file at that line.
pub fn source_link(ui: &mut Ui, session: &mut Session, text: RichText, file: &str, line: usize) {
    let link = ui.add(Label::new(text).wrap().sense(Sense::click())).on_hover_cursor(CursorIcon::PointingHand);
    if link.on_hover_text(format!("Opens {file} at line {line} in your editor.")).clicked() {
        session.open_in_editor(file, line);
    }
}

fn show_fault(ui: &mut Ui, session: &mut Session, fault: &Fault) {
    let text = RichText::new(&fault.message).color(theme::ERROR);
    match &fault.site {
        Some(site) => source_link(ui, session, text, &site.file, site.line),
        None => paragraph(ui, text),
    }
    if fault.focus().is_some()
        && ui.button("Replay it").on_hover_text("Lists the path on which it first failed.").clicked()
    {
        session.request.focus = fault.focus();
    }
}

fn show_problem(ui: &mut Ui, session: &mut Session, problem: &Problem) {
    if problem.diagnostics.is_empty() {
        paragraph(ui, RichText::new(&problem.message).color(theme::ERROR));
    }
    for diagnostic in problem.diagnostics.iter().take(MOST_DIAGNOSTICS) {
        let color = if diagnostic.is_error { theme::ERROR } else { theme::EXPERIMENTAL };
        let text =
            RichText::new(format!("{}:{}: {}", diagnostic.file, diagnostic.line, diagnostic.message)).color(color);
        source_link(ui, session, text, &diagnostic.file, diagnostic.line);
        paragraph(ui, RichText::new(&diagnostic.source_line).monospace().background_color(theme::WELL));
    }
}
