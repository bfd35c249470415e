//! The chosen pixel: its samples, one sample's path, and its random numbers.

use eframe::egui::{self, Button, CollapsingHeader, Grid, RichText, Slider, Ui};
use egui_plot::{GridMark, Plot, Points};

use super::messages::source_link;
use crate::render::{Focus, PATTERN_SAMPLES, brightness};
use crate::trace::{Datum, Pattern, Replay, Vertex};
use crate::ui::commands::Command;
use crate::ui::session::Session;
use crate::ui::widgets::theme;
use crate::ui::widgets::{self, paragraph};

const LIST_HEIGHT: f32 = 118.0;
/// A subsurface walk has hundreds of vertices.
const VERTICES_OPEN: usize = 3;

pub struct ReplayPanel {
    sorts_by_brightness: bool,
    axes: [usize; 2],
    points: u32,
}

impl Default for ReplayPanel {
    fn default() -> Self {
        Self { sorts_by_brightness: true, axes: [0, 1], points: 64 }
    }
}

/// Once the worker has found the sample, that one stays chosen, through more samples and through reloads.
pub fn settle_focus(session: &mut Session) {
    let Some(replay) = &session.status.replay else { return };
    let is_the_answer = match session.request.focus {
        Some(Focus::Pixel { at, sample }) => at == replay.pixel && sample.is_none(),
        Some(Focus::FirstInvalid) => true,
        None => false,
    };
    if is_the_answer && session.request.focus == Some(replay.focus) {
        session.request.focus = Some(Focus::Pixel { at: replay.pixel, sample: Some(replay.path.sample) });
    }
}

impl ReplayPanel {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
        session.hovered_vertex = None;
        let replay = session.status.replay.clone();
        ui.horizontal(|ui| {
            Command::ForgetPixel.button(
                ui,
                Button::new("Done"),
                "Forgets the pixel, and leaves the debug build",
                asked,
            );
            let Some(Replay { pixel: [x, y], path, .. }) = replay.as_deref() else { return };
            let label = ui.label(RichText::new(format!("Pixel {x}, {y}, sample")).color(theme::TEXT_STRONG));
            let mut sample = path.sample;
            let field = ui.add(
                widgets::number_field(&mut sample)
                    .range(0..=crate::settings::MOST_SAMPLES - 1)
                    .speed(0.1)
                    .update_while_editing(false),
            );
            if field.labelled_by(label.id).on_hover_text("Any sample, also one that has not been rendered.").changed() {
                session.request.focus = Some(Focus::Pixel { at: [*x, *y], sample: Some(sample) });
            }
        });
        let Some(replay) = replay else {
            ui.weak("Waiting for the debug build…");
            return;
        };
        self.samples(ui, session, &replay);
        ui.separator();
        egui::ScrollArea::vertical().id_salt("path").auto_shrink(false).show(ui, |ui| {
            let warnings = [
                replay.inexact.clone(),
                replay.pattern_warning.clone(),
                replay.path.is_cut_short.then(|| "The path is too long to list whole.".to_owned()),
            ];
            warnings
                .into_iter()
                .flatten()
                .for_each(|warning| paragraph(ui, RichText::new(warning).color(theme::EXPERIMENTAL)));
            if let Some(origin) = replay.origin_of_invalid() {
                let site = &origin.entry.site;
                source_link(ui, session, RichText::new(origin.to_string()).color(theme::ERROR), &site.file, site.line);
            }
            CollapsingHeader::new("Sample pattern").show_unindented(ui, |ui| self.pattern(ui, &replay.pattern));
            vertices(ui, session, &replay);
        });
    }

    fn samples(&mut self, ui: &mut Ui, session: &mut Session, replay: &Replay) {
        ui.horizontal(|ui| {
            ui.weak(format!("{} so far", replay.radiances.len()));
            ui.selectable_value(&mut self.sorts_by_brightness, true, "Brightest first")
                .on_hover_text("Invalid ones come before all.");
            ui.selectable_value(&mut self.sorts_by_brightness, false, "In order")
                .on_hover_text("As they were rendered.");
        });
        let total: f32 =
            replay.radiances.iter().map(|&radiance| brightness(radiance)).filter(|value| value.is_finite()).sum();
        let height = ui.text_style_height(&egui::TextStyle::Monospace);
        ui.scope(|ui| {
            (ui.spacing_mut().interact_size.y, ui.spacing_mut().button_padding.y, ui.spacing_mut().item_spacing.y) =
                (height, 0.0, 1.0);
            let list =
                egui::ScrollArea::vertical().id_salt("samples").max_height(LIST_HEIGHT).auto_shrink([false, true]);
            list.show_rows(ui, height, replay.radiances.len(), |ui, visible| {
                for sample in
                    visible.map(|row| if self.sorts_by_brightness { replay.brightest_first[row] } else { row as u32 })
                {
                    let radiance = replay.radiances[sample as usize];
                    let text = RichText::new(format!("{sample:>5}  {}", Datum::from(radiance))).monospace();
                    let row = Button::selectable(
                        sample == replay.path.sample,
                        text.color(if radiance.is_finite() { theme::TEXT } else { theme::ERROR }),
                    );
                    let share = format!(
                        "{:.1}% of the pixel's light",
                        100.0 * brightness(radiance) / total.max(f32::MIN_POSITIVE)
                    );
                    if ui
                        .add(row.truncate())
                        .on_hover_text(if radiance.is_finite() { &share } else { "It was dropped." })
                        .clicked()
                    {
                        session.request.focus = Some(Focus::Pixel { at: replay.pixel, sample: Some(sample) });
                    }
                }
            });
        });
    }

    fn pattern(&mut self, ui: &mut Ui, pattern: &Pattern) {
        let Some(last) = pattern.dimensions.len().checked_sub(1) else { return };
        for (axis, label) in self.axes.iter_mut().zip(["Across", "Up"]) {
            *axis = last.min(*axis);
            widgets::control_row(ui, label, "One of the numbers that each sample draws.", false, |ui| {
                widgets::choice(ui, label, &pattern.dimensions[*axis].0, |ui| {
                    pattern
                        .dimensions
                        .iter()
                        .enumerate()
                        .for_each(|(index, (name, _))| _ = ui.selectable_value(axis, index, name));
                })
            });
        }
        ui.add(Slider::new(&mut self.points, 1..=PATTERN_SAMPLES).logarithmic(true).text("samples"));

        let [across, up] = self.axes.map(|axis| &pattern.dimensions[axis].1);
        let points: Vec<[f64; 2]> = across.iter().zip(up).take(self.points as usize).map(|(&x, &y)| [x, y]).collect();
        let eighths = |_| (0..=8).map(|line| GridMark { value: f64::from(line) / 8.0, step_size: 1.0 }).collect();
        let plot = Plot::new("pattern")
            .view_aspect(1.0)
            .default_x_bounds(0.0, 1.0)
            .default_y_bounds(0.0, 1.0)
            .show_axes(false);
        let plot = plot.x_grid_spacer(eighths).y_grid_spacer(eighths).grid_color(theme::CONTROL_HOVERED);
        plot.allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .show(ui, |plot| plot.points(Points::new("", points).radius(1.8).color(theme::ACCENT)));
    }
}

fn vertices(ui: &mut Ui, session: &mut Session, replay: &Replay) {
    let earlier = session.status.earlier_replay.clone();
    let faulty = replay.origin_of_invalid().map(|origin| origin.vertex);
    for (index, vertex) in replay.path.vertices.iter().enumerate() {
        let before = earlier.as_ref().map(|earlier| earlier.path.vertices.get(index));
        let has_changed =
            before.is_some_and(|before| vertex.entries.keys().any(|name| vertex.change_from(before, name).is_some()));
        let color = if faulty == Some(index) {
            theme::ERROR
        } else if has_changed {
            theme::EXPERIMENTAL
        } else {
            theme::TEXT_STRONG
        };
        let branch = if index > 1 && vertex.parent == Some(0) { "Branch: " } else { "" };
        let header = CollapsingHeader::new(RichText::new(format!("{index}  {branch}{}", vertex.title())).color(color));
        let header = header
            .id_salt((index, faulty == Some(index)))
            .default_open((1..VERTICES_OPEN).contains(&index) || faulty == Some(index));
        let section = ui.scope(|ui| header.show_unindented(ui, |ui| entries(ui, session, index, vertex, before)));
        if ui.rect_contains_pointer(section.response.rect) {
            session.hovered_vertex = Some(index);
        }
    }
}

/// `before` is the same vertex before the last change, if there has been one.
fn entries(ui: &mut Ui, session: &mut Session, index: usize, vertex: &Vertex, before: Option<Option<&Vertex>>) {
    Grid::new(("vertex", index))
        .min_row_height(0.0)
        .min_col_width(theme::LABEL_WIDTH - theme::GAP)
        .spacing([4.0, 2.0])
        .show(ui, |ui| {
            for (name, entry) in &vertex.entries {
                source_link(ui, session, RichText::new(name).small().weak(), &entry.site.file, entry.site.line);
                let change = before.and_then(|before| vertex.change_from(before, name));
                let color = if change.is_some() { theme::EXPERIMENTAL } else { theme::TEXT };
                let value =
                    ui.add(egui::Label::new(RichText::new(entry.datum.to_string()).small().color(color)).extend());
                ui.end_row();
                value.on_hover_text(entry.datum.json().to_string());
                if let Some(was) = change {
                    ui.label("");
                    ui.label(RichText::new(format!("was {was}")).small().color(theme::TEXT_FAINT));
                    ui.end_row();
                }
            }
        });
}
