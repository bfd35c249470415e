//! The Compare workspace: chooses the two sides, keeps them refining, and gives the verdict.

pub mod ab_view;

use std::path::Path;

use anyhow::{Context as _, Result};
use eframe::egui::{Button, Grid, RichText, ScrollArea, Stroke, Ui};
use egui_plot::{Legend, Line, Points, Polygon};

use self::ab_view::{AbView, Mode};
use super::app::Workspace;
use super::commands::Command;
use super::files::dialogs::Purpose;
use super::picture::pointer::Intent;
use super::session::{Session, Version};
use super::widgets::{self, paragraph};
use super::widgets::{charts, theme};
use crate::compare::figure::{Figure, MOST_CROPS};
use crate::compare::{self, Band, Live, Region, SIDES, Summary, Tone, Wish};
use crate::settings::{Affects, Settings};
use crate::source::KernelTree;

#[derive(Default)]
pub struct Contest {
    live: Option<Live>,
    is_finished: bool,
    failure: Option<String>,
    pub view: AbView,
}

/// B is what the window shows. A is that with the shipped kernels if they have been edited, and otherwise with the supported features.
fn versions(session: &Session) -> [Version; 2] {
    let now = session.current_version();
    let mut usual = Version { label: "The shipped kernels".to_owned(), tree: KernelTree::shipped(), ..now.clone() };
    if usual.tree == now.tree {
        usual.label = "Supported".to_owned();
        usual.settings.insert("feature_set".to_owned(), "supported".into());
    }
    let [a, b] = session.pinned.clone();
    [a.unwrap_or(usual), b.unwrap_or(now)]
}

/// What B has otherwise than A, and whether that is meant to change the look.
fn differences([a, b]: &[Version; 2], session: &Session) -> (Vec<String>, bool) {
    let [before, after] = [a, b].map(|version| Settings::resolve(&session.status.schema, &version.settings));
    let (mut changes, changes_the_look) = compare::differences(&before, &after);
    let subdivides = before.is_experimental() != after.is_experimental()
        && session.preset().objects.values().any(|object| object.subdivision > 0);
    // The feature set alone changes no picture, and goes without saying beside a feature.
    if changes.len() > 1 || subdivides {
        changes.retain(|change| !change.starts_with("Feature set"));
    }
    changes.extend(subdivides.then(|| "Subdivision".to_owned()));
    changes.extend(b.device.iter().filter(|_| a.device != b.device).map(|device| device.label()));
    changes.extend((a.compiler_flags != b.compiler_flags).then(|| "compiler flags".to_owned()));
    changes.extend(b.tree.changed_files(&a.tree).into_iter().map(str::to_owned));
    (changes, changes_the_look || subdivides)
}

impl Contest {
    /// At the end of a frame, when the edits are known.
    pub fn follow(&mut self, session: &mut Session) {
        if session.workspace != Workspace::Compare || session.status.device.is_none() || session.opening.is_some() {
            (self.live, self.view.report, self.failure) = (None, None, None);
            return;
        }
        let requests = versions(session).map(|mut version| {
            // The exposure and the sample limit must not start it again.
            let restarts = |affects: Affects| affects <= Affects::Samples || affects == Affects::Speed;
            version
                .settings
                .retain(|name, _| session.status.schema.find(name).is_none_or(|setting| restarts(setting.affects())));
            session.request_for(&version)
        });
        let wish = Wish {
            requests,
            is_paused: session.request.is_paused || session.is_timing,
            denoises: session.settings.flag("denoise"),
            wants_flip: self.view.mode == Mode::Perceived,
            samples: session.settings.count("samples"),
        };
        let live = self.live.get_or_insert_with(|| Live::start(session.config.clone(), wish.clone(), session.waker()));
        live.ask(wish);
        match live.latest() {
            Some(Ok((report, is_last))) => {
                (self.view.report, self.is_finished, self.failure) = (Some(report), is_last, None)
            }
            Some(Err(error)) => (self.view.report, self.failure) = (None, Some(format!("{error:#}"))),
            None => {}
        }
        if let Some(path) = session.figure_to_save.take() {
            let started = self.save_figure(&path, session);
            session.report_failure(started);
        }
    }

    pub fn restart(&mut self) {
        self.live = None;
    }

    fn save_figure(&self, path: &Path, session: &Session) -> Result<()> {
        session.files().check_outputs(&[path])?;
        let report = self
            .view
            .report
            .clone()
            .filter(|report| !report.is_preview)
            .context("Both sides need a sample first. Export again in a moment.")?;
        let (versions, size) = (versions(session), report.pictures.as_ref().map_or([1; 2], |[a, _]| a.size()));
        let (changes, is_meant_to_differ) = differences(&versions, session);
        let names = [
            versions[0].label.clone(),
            if changes.is_empty() { versions[1].label.clone() } else { changes.join(", ") },
        ];
        let in_pixels = |crop: &eframe::egui::Rect| {
            let [left, top] = [0, 1].map(|axis| ((crop.min[axis] * size[axis] as f32) as u32).min(size[axis] - 1));
            let [right, bottom] =
                [0, 1].map(|axis| ((crop.max[axis] * size[axis] as f32).ceil() as u32).min(size[axis]));
            Region { left, top, right, bottom }
        };
        let (crops, title) = (session.pointer.crops.iter().map(in_pixels).collect(), session.preset().name.clone());
        let (path, display, photograph) =
            (path.to_owned(), session.settings.display(), session.status.backdrop.clone());
        let write = move || {
            let summary = Summary::new(&report, is_meant_to_differ);
            Figure { report: &report, summary, title, names, crops, display, photograph: photograph.as_deref() }
                .write(&path)?;
            Ok(format!("Saved the figure to {}", path.display()))
        };
        session.in_background(write, Session::report);
        Ok(())
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
        let versions = versions(session);
        let (changes, is_meant_to_differ) = differences(&versions, session);
        let summary = self.view.report.as_ref().map(|report| Summary::new(report, is_meant_to_differ));
        let is_biased = summary.as_ref().is_some_and(|summary| summary.picture.1 == Tone::Bad);
        self.view.marked = self
            .view
            .report
            .as_ref()
            .filter(|_| is_biased)
            .and_then(|report| report.verdict.as_ref()?.bias.as_ref()?.region);

        let plot_width = (ui.available_width() * 0.38).min(520.0);
        let plot = eframe::egui::Panel::right("curves")
            .frame(eframe::egui::Frame::new().inner_margin(eframe::egui::Margin { left: 10, ..Default::default() }));
        plot.resizable(false)
            .exact_size(plot_width)
            .show(ui, |ui| summary.iter().for_each(|summary| curves(ui, summary)));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.verdict(ui, summary.as_ref());
            table(ui, session, &versions, summary.as_ref());
            let text = match changes.is_empty() {
                true => {
                    "They are the same. Turn on a feature at the left, or pin A and then change anything.".to_owned()
                }
                false => format!("B differs by: {}", changes.join(", ")),
            };
            paragraph(ui, RichText::new(text).weak());
            self.view
                .report
                .iter()
                .flat_map(|report| &report.notices)
                .for_each(|notice| paragraph(ui, RichText::new(notice).color(theme::EXPERIMENTAL)));
            ui.horizontal(|ui| export_buttons(ui, session, asked));
        });
    }

    fn verdict(&self, ui: &mut Ui, summary: Option<&Summary>) {
        let color = |tone: Tone, plain| match tone {
            Tone::Plain => plain,
            Tone::Good => theme::GOOD,
            Tone::Bad => theme::ERROR,
        };
        let waiting = self
            .failure
            .clone()
            .map_or(("Compiling both sides…".to_owned(), Tone::Plain), |failure| (failure, Tone::Bad));
        let (speed, tone) = summary.map_or(&waiting, |summary| &summary.speed);
        paragraph(ui, RichText::new(speed).heading().color(color(*tone, theme::TEXT_STRONG)));
        let (picture, tone) = summary.map_or(("", Tone::Plain), |summary| (&summary.picture.0, summary.picture.1));
        let state = if summary.is_some() && self.is_finished { "Both sides are finished." } else { "" };
        paragraph(
            ui,
            RichText::new(if picture.is_empty() { " ".to_owned() } else { format!("{picture}. {state}") })
                .color(color(tone, theme::TEXT)),
        );
    }
}

fn table(ui: &mut Ui, session: &mut Session, versions: &[Version; 2], summary: Option<&Summary>) {
    const HELP: [&str; 3] =
        ["Spent on its picture.", "For each pixel, with no adaptive sampling.", "The typical error of a pixel."];
    Grid::new("sides").spacing([16.0, 3.0]).min_col_width(0.0).min_row_height(0.0).show(ui, |ui| {
        (0..2).for_each(|_| _ = ui.label(""));
        Summary::COLUMNS.into_iter().zip(HELP).for_each(|(heading, help)| _ = ui.weak(heading).on_hover_text(help));
        ui.end_row();
        for (side, version) in versions.iter().enumerate() {
            ui.label(RichText::new(SIDES[side]).color(theme::SIDES[side]));
            ui.label(&version.label)
                .on_hover_text(version.device.as_ref().map(|device| device.label()).unwrap_or_default());
            (0..HELP.len())
                .for_each(|column| _ = ui.label(summary.map_or("–", |summary| &summary.table[side][column])));
            ui.horizontal(|ui| {
                let help = "Keeps the settings, the device and the kernels as they are now. Then change any of them.";
                if ui.button(format!("Pin as {}", SIDES[side])).on_hover_text(help).clicked() {
                    session.pinned[side] = Some(Version { label: "Pinned".to_owned(), ..session.current_version() });
                }
                if session.pinned[side].is_some() && widgets::reset_button(ui, SIDES[side]).clicked() {
                    session.pinned[side] = None;
                }
            });
            ui.end_row();
        }
    });
}

fn export_buttons(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    for purpose in [Purpose::SaveFigure, Purpose::SavePage] {
        let help = "Both pictures, the crops, the difference, the plot and the numbers, in one file";
        Command::Browse(purpose).button(ui, Button::new(purpose.command_name()), help, asked);
    }
    let add = ui
        .add_enabled_ui(session.pointer.crops.len() < MOST_CROPS, |ui| {
            session.pointer.toggle(ui, Intent::Crop, "Add a crop")
        })
        .inner;
    add.on_hover_text("A part for the figure to enlarge. With none, it takes where the sides differ most.")
        .on_disabled_hover_text("The figure has no room for more.");
    if !session.pointer.crops.is_empty() && widgets::reset_button(ui, "the crops").clicked() {
        session.pointer.crops.clear();
    }
}

/// A mean curve for each side, in the band of its seeds.
fn curves(ui: &mut Ui, summary: &Summary) {
    if summary.bands.iter().all(Vec::is_empty) {
        ui.weak("The curves start once each side has 8 samples.");
        return;
    }
    let plot = charts::log_plot(ui, summary.plot_title).set_margin_fraction([0.1, 0.15].into());
    plot.legend(Legend::default()).show(ui, |plot| {
        for (side, bands) in summary.bands.iter().enumerate() {
            let (color, point) =
                (theme::SIDES[side], |band: &Band, which: usize| [band.seconds.log10(), band.errors[which].log10()]);
            for pair in bands.windows(2) {
                let corners = vec![point(&pair[0], 0), point(&pair[1], 0), point(&pair[1], 2), point(&pair[0], 2)];
                plot.polygon(
                    Polygon::new("", corners)
                        .fill_color(color.gamma_multiply(0.25))
                        .stroke(Stroke::NONE)
                        .allow_hover(false),
                );
            }
            let means: Vec<[f64; 2]> = bands.iter().map(|band| point(band, 1)).collect();
            plot.points(Points::new(SIDES[side], means.clone()).color(color).radius(2.5));
            plot.line(Line::new(SIDES[side], means).color(color).width(1.5));
        }
    });
}
