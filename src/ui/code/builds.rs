//! The figures of both feature sets side by side, each with its change since the previous build.

use eframe::egui::{self, Button, Grid, RichText, Ui};

use crate::abi::Kernel;
use crate::device::{Backend, Figure, Figures};
use crate::explorer::Request;
use crate::ui::session::Session;
use crate::ui::widgets::theme;

const SETS: [(&str, egui::Color32); 2] = [("Supported", theme::ACCENT), ("Experimental", theme::EXPERIMENTAL)];
const ENTRY_HELP: [&str; 5] = [
    "For each thread.",
    "Bytes that the code stores because its registers ran out.",
    "The stack of each thread, with its spills.",
    "For each block.",
    "The share of the card's threads that can run at once, given the registers, shared memory and block size.",
];

pub fn show(ui: &mut Ui, session: &mut Session) {
    let comparison = session.status.kernel.comparison.clone();
    let [latest, previous] = [&comparison.latest, &comparison.previous]
        .map(|builds| builds.each_ref().map(|build| build.as_ref().and_then(|build| build.1.figures.as_ref())));
    let is_cpu = session.status.device.as_ref().is_none_or(|device| device.backend == Backend::Cpu);
    let has_ptx = session.status.device.as_ref().is_some_and(|device| device.architecture.is_some());

    Grid::new("builds").min_col_width(theme::LABEL_WIDTH).show(ui, |ui| {
        ui.weak(if comparison.is_compiling { "Compiling…" } else { "" });
        Figures::default().of_the_build().iter().for_each(|figure| _ = ui.weak(figure.label));
        ui.end_row();
        for (set, (name, color)) in SETS.into_iter().enumerate() {
            ui.colored_label(color, name);
            cells(
                ui,
                latest[set].map(Figures::of_the_build),
                previous[set].map(Figures::of_the_build),
                0..Figures::default().of_the_build().len(),
            );
            let title = format!("{name} {}", if has_ptx { "PTX" } else { "assembly" });
            let path = comparison.latest[set].as_ref().and_then(|build| build.1.listing.as_ref());
            let why_not = if is_cpu || has_ptx {
                "This build has not been compiled here."
            } else {
                "This driver does not give its assembly."
            };
            let button = ui
                .add_enabled(path.is_some(), Button::new(&title))
                .on_hover_text("What the compiler made of the kernels.");
            if let Some(path) = path.filter(|_| button.on_disabled_hover_text(why_not).clicked()) {
                let opened = fs_err::read_to_string(path).map(|text| session.text_window.open(&title, &text));
                session.report_failure(opened.map_err(Into::into));
            }
            ui.end_row();
        }
    });
    ui.separator();

    let (settings, split) = (&session.settings, session.settings.is_split());
    // The previous build may have had another block size.
    let [latest_settings, previous_settings] = [&comparison.latest, &comparison.previous].map(|builds| {
        builds.each_ref().map(|build| {
            let constants = build.iter().flat_map(|build| build.0.constants.clone());
            Request { preset: session.preset().clone(), ..session.request.clone() }
                .with(constants)
                .settings(settings.schema(), session.status.device.as_ref())
        })
    });
    let of_entry =
        |kernel: Kernel, set: usize| latest[set].map(|figures| figures.of_an_entry(kernel, &latest_settings[set]));
    // Most back ends report few of the figures, and of few entry points.
    let knows = |kernel: Kernel, column: usize| {
        (0..SETS.len()).any(|set| of_entry(kernel, set).is_some_and(|figures| figures[column].is_known()))
    };
    let kernels: Vec<Kernel> = (settings.schema().pipeline.kernels(u64::MAX, &[split]).into_iter())
        .filter(|&kernel| (0..ENTRY_HELP.len()).any(|column| knows(kernel, column)))
        .collect();
    let columns: Vec<usize> =
        (0..ENTRY_HELP.len()).filter(|&column| kernels.iter().any(|&kernel| knows(kernel, column))).collect();
    egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        Grid::new("entry points").striped(true).min_col_width(theme::NUMBER_WIDTH + 2.0 * theme::GAP).show(ui, |ui| {
            ui.weak(if kernels.is_empty() { "" } else { "Entry point" });
            let labels = Figures::default().of_an_entry(Kernel::TRACE_PATHS, settings).map(|figure| figure.label);
            for (name, color) in SETS {
                columns.iter().for_each(|&column| {
                    _ = ui.colored_label(color, labels[column]).on_hover_text(format!("{name}. {}", ENTRY_HELP[column]))
                });
            }
            ui.end_row();
            for &kernel in &kernels {
                ui.monospace(&*kernel.name);
                for set in 0..SETS.len() {
                    let before = previous[set].map(|figures| figures.of_an_entry(kernel, &previous_settings[set]));
                    cells(ui, of_entry(kernel, set), before, columns.iter().copied());
                }
                ui.end_row();
            }
        });
    });
}

fn cells<const N: usize>(
    ui: &mut Ui,
    latest: Option<[Figure; N]>,
    previous: Option<[Figure; N]>,
    columns: impl Iterator<Item = usize>,
) {
    for index in columns {
        let figure = latest.map(|figures| figures[index]);
        ui.horizontal(|ui| {
            match figure.filter(|figure| figure.is_known()) {
                Some(figure) => ui.label(figure.to_string()),
                None => ui.label(RichText::new("–").color(theme::TEXT_FAINT)),
            };
            if let Some((change, is_better)) =
                figure.zip(previous).and_then(|(figure, previous)| figure.change_from(previous[index]))
            {
                ui.label(RichText::new(change).small().color(if is_better { theme::GOOD } else { theme::ERROR }))
                    .on_hover_text("Since the previous build.");
            }
        });
    }
}
