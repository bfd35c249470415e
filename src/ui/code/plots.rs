//! The bottom panel's plots: convergence, the split kernel's stages, the histogram, counters and error, and the builds and the tuner.

use eframe::egui::{Color32, RichText, Ui};
use egui_plot::{GridMark, Line};
use thousands::Separable;

use super::errors::Errors;
use super::self_tests::SelfTests;
use super::tuner::Tuner;
use super::{builds, lobes};
use crate::explorer::Status;
use crate::image::levels::{BINS, Levels};
use crate::render::{StageWork, StageWorks};
use crate::source::KernelTree;
use crate::ui::app::Workspace;
use crate::ui::commands::Command;
use crate::ui::session::Session;
use crate::ui::widgets::charts::{self, curves};
use crate::ui::widgets::theme;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tab {
    #[default]
    Convergence,
    Stages,
    Histogram,
    Counters,
    Error,
    Lobes,
    Builds,
    Tune,
}

#[derive(Default)]
pub struct Plots {
    pub tab: Tab,
    /// The tab that was last brought forward because something new had turned up in it.
    offered: Tab,
    errors: Errors,
    tuner: Tuner,
    plotted_lobe: String,
}

impl Plots {
    /// At the start of a frame.
    pub fn receive(&mut self, session: &mut Session) {
        self.errors.receive(session);
        self.tuner.sweep.receive(session);
        // A compile beside a measurement would disturb its timings.
        session.request.compares_feature_sets =
            session.workspace == Workspace::Code && self.tab == Tab::Builds && !session.is_timing;
    }

    /// The tab that is showing leaves no room for the problems beside it.
    pub fn is_wide(&self) -> bool {
        matches!(self.tab, Tab::Builds | Tab::Tune)
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        levels: Option<&Levels>,
        self_tests: &mut SelfTests,
        asked: &mut Vec<Command>,
    ) {
        if let Some(running) = &session.status.kernel.running {
            let has_own_counters =
                running.0.tree.tools().counters().len() > KernelTree::shipped().tools().counters().len();
            let apt = if has_own_counters {
                Tab::Counters
            } else if running.0.split {
                Tab::Stages
            } else {
                Tab::Convergence
            };
            self.tab = if std::mem::replace(&mut self.offered, apt) == apt { self.tab } else { apt };
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.x = 5.0;
            for (tab, name, help) in [
                (Tab::Convergence, "Convergence", "Active pixels and speed."),
                (Tab::Error, "Error", "Against a reference, with a line for each run."),
                (Tab::Histogram, "Histogram", "Of the view that is showing."),
                (Tab::Counters, "Counters", "Each DEBUG_COUNT in the kernels."),
                (Tab::Stages, "Stages", "The split kernel's launches."),
                (Tab::Lobes, "Lobes", "Each lobe's shape and albedo."),
                (Tab::Builds, "Builds", "What the kernels cost."),
                (Tab::Tune, "Tune", "Finds the fastest settings."),
            ] {
                ui.selectable_value(&mut self.tab, tab, name).on_hover_text(help);
            }
        });
        match self.tab {
            Tab::Convergence => convergence(ui, &session.status),
            Tab::Stages => stages(ui, &session.status),
            Tab::Histogram => levels.into_iter().for_each(|levels| histogram(ui, levels)),
            Tab::Counters => counters(ui, session),
            Tab::Error => self.errors.show(ui, session, asked),
            Tab::Lobes => lobes::show(ui, self_tests, &mut self.plotted_lobe),
            Tab::Builds => builds::show(ui, session),
            Tab::Tune => self.tuner.show(ui, session),
        }
    }
}

/// Each item has a name, its line's colour, and a tooltip.
fn legend(ui: &mut Ui, items: impl Iterator<Item = (String, Color32, String)>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().interact_size.y = 0.0;
        items
            .for_each(|(name, color, help)| _ = ui.label(RichText::new(name).small().color(color)).on_hover_text(help));
    });
}

fn histogram(ui: &mut Ui, levels: &Levels) {
    let plot =
        charts::still_plot(ui, "Percent of the pixels, by value").include_x(0.0).include_x(1.0).show_crosshair(false);
    let plot = plot.x_grid_spacer(|_| {
        (0..5).map(|fifth| GridMark { value: 0.1 + 0.2 * f64::from(fifth), step_size: 1.0 }).collect()
    });
    plot.x_axis_formatter(|mark, _| charts::brief(levels.scale.value(mark.value as f32).into())).show(ui, |plot| {
        for (bins, color) in levels.bins.iter().zip(if levels.is_grey { &[theme::TEXT][..] } else { &theme::CHANNELS })
        {
            let points =
                (0..).zip(bins).map(|(bin, share)| [(f64::from(bin) + 0.5) / BINS as f64, 100.0 * f64::from(*share)]);
            plot.line(
                Line::new("", points.collect::<Vec<_>>()).color(*color).fill(0.0).fill_alpha(0.1).allow_hover(false),
            );
        }
    });
}

fn counters(ui: &mut Ui, session: &mut Session) {
    let Some(now) = session.status.observations.clone() else {
        ui.weak("Counters need a debug build. Add DEBUG_COUNT(\"Name\", 1); to a kernel, or:");
        if ui.button("Use the debug build").on_hover_text("Sets Debug build, under Kernel tuning.").clicked() {
            session.set("debug_build", "on");
        }
        return;
    };
    let (history, color) =
        (&session.status.history.counts, |index: usize| theme::SERIES[(index + 1) % theme::SERIES.len()]);
    legend(
        ui,
        now.counters.iter().enumerate().map(|(index, counter)| {
            let mean = charts::brief(counter.total as f64 / now.samples.max(1) as f64);
            (
                format!("{} {mean}", counter.name),
                color(index),
                format!("{} in all", counter.total.separate_with_commas()),
            )
        }),
    );
    let line = |(index, counter): (usize, &crate::trace::Counter)| {
        let points = history.windows(2).filter_map(|pair| {
            let [(_, before), (seconds, after)] = pair else { return None };
            let added = after.counters.get(index)?.total.checked_sub(before.counters.get(index)?.total)?;
            Some([
                *seconds,
                added as f64 / after.samples.checked_sub(before.samples).filter(|&samples| samples > 0)? as f64,
            ])
        });
        Line::new(&counter.name, points.collect::<Vec<_>>()).color(color(index))
    };
    curves(ui, "For each sample, by time", "s", now.counters.iter().enumerate().map(line).collect());
}

fn stages(ui: &mut Ui, status: &Status) {
    let Some(StageWorks(work)) = status.progress.stages else {
        ui.weak("Stages are launches of their own only in the split kernel. Choose it under Kernel tuning.");
        return;
    };
    let stages = &status.schema.pipeline.stages;
    let used: Vec<usize> = (0..stages.len()).filter(|&stage| work[stage].paths > 0).collect();
    let color = |stage: usize| theme::SERIES[stage % theme::SERIES.len()];
    let all_seconds: f64 = work.iter().map(|work| work.seconds).sum();
    legend(
        ui,
        used.iter().map(|&stage| {
            let share = 100.0 * work[stage].seconds / all_seconds;
            (
                format!("{} {share:.0}%", stages[stage].name.label()),
                color(stage),
                "Its share of the time so far.".to_owned(),
            )
        }),
    );
    let lines = |total: fn(StageWork) -> f64| {
        let line = |&stage: &usize| {
            let work = status.history.stages.iter().map(|(seconds, work)| (*seconds, work.0[stage]));
            let mean = |(before, (seconds, now)): (StageWork, (f64, StageWork))| {
                (now.launches > before.launches)
                    .then(|| [seconds, (total(now) - total(before)) / (now.launches - before.launches) as f64])
            };
            let earlier = [StageWork::default()].into_iter().chain(work.clone().map(|(_, work)| work));
            Line::new(stages[stage].name.label(), earlier.zip(work).filter_map(mean).collect::<Vec<_>>())
                .color(color(stage))
        };
        used.iter().map(line).collect()
    };
    ui.columns_const(|[left, right]| {
        curves(left, "Microseconds a launch, by time", "s", lines(|work| work.seconds * 1e6));
        curves(right, "Queue length, by time", "s", lines(|work| work.paths as f64));
    });
}

fn convergence(ui: &mut Ui, status: &Status) {
    ui.columns_const(|[left, right]| {
        curve(left, "Active pixels, by sample", "samples", charts::active_pixels(status));
        curve(right, "Samples a second, by time", "s", status.history.speeds.clone());
    });
}

fn curve(ui: &mut Ui, title: &str, x_unit: &str, points: Vec<[f64; 2]>) {
    curves(ui, title, x_unit, vec![Line::new("", points).color(theme::ACCENT).fill(0.0).fill_alpha(0.08)]);
}
