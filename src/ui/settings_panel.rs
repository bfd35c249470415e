//! The left panel: a control for each setting in `options.toml`.

use eframe::egui::{self, DragValue, Response, RichText, Slider, SliderClamping, Ui};

use super::commands::Command;
use super::session::Session;
use super::{objects, scene_panel, theme, widgets};
use crate::settings::{AUTO, Kind, Setting, Tier, Value};

/// These have their controls in the bars.
const ELSEWHERE: [&str; 2] = ["feature_set", "exposure"];
/// An artist does not need these to begin with.
const FOLDED: [&str; 4] = ["Light paths", "Animation", "Film", "Kernel tuning"];

pub fn show(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    let schema = session.settings.schema().clone();
    let mut groups = schema.groups();
    // What a developer has just added comes first.
    groups.sort_by_key(|&group| group != "Playground");

    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for group in groups {
            widgets::section(ui, group, !FOLDED.contains(&group), |ui| {
                if group == "World" {
                    scene_panel::environment(ui, session, asked);
                }
                for setting in schema
                    .iter()
                    .filter(|setting| setting.group == group && !ELSEWHERE.contains(&setting.name.as_str()))
                {
                    row(ui, session, setting);
                }
            });
            match group {
                "Features" => {
                    widgets::section(ui, "Materials", true, |ui| scene_panel::materials(ui, session));
                    widgets::section(ui, "Objects", false, |ui| objects::show(ui, session));
                }
                "World" => widgets::section(ui, "Camera", false, |ui| scene_panel::camera(ui, session)),
                _ => {}
            }
        }
    });
}

/// It shows what was asked for, even where the feature set withholds that. A notice then says why.
fn row(ui: &mut Ui, session: &mut Session, setting: &Setting) {
    if session.settings.unmet_need(setting).is_some() {
        return;
    }
    let wish = session.request.preset.settings.get(&setting.name);
    // A knob shows the device's value, unless Auto is one of its choices.
    let auto = Value::from(AUTO);
    let default = if setting.default == auto { &auto } else { session.settings.default_of(setting) };
    let accepted = wish.map(|wish| {
        setting.accept(wish).ok().map(|value| if value == auto && setting.is_knob() { default.clone() } else { value })
    });
    let is_changed = accepted.as_ref().is_some_and(|accepted| accepted.as_ref() != Some(default));
    let before = accepted.flatten().unwrap_or_else(|| default.clone());
    let lacked = setting
        .ability
        .as_ref()
        .filter(|ability| session.status.device.as_ref().is_some_and(|device| !device.has(ability)));
    let help = match lacked {
        Some(ability) => format!("This device has no {ability}. Choose another device to use this."),
        None => format!("{}\n\nIn presets and --set: {}", setting.help, setting.name),
    };

    let is_amber = setting.tier == Tier::Experimental || setting.is_experimental(&before);
    let label = RichText::new(&setting.label).color(if is_amber { theme::EXPERIMENTAL } else { theme::TEXT });
    let mut value = before.clone();
    let is_reset = widgets::control_row(ui, label, &help, is_changed, |ui| {
        if lacked.is_some() {
            ui.disable();
        }
        control(ui, setting, &mut value)
    });
    if is_reset {
        session.request.preset.settings.remove(&setting.name);
    } else if value != before {
        session.set(&setting.name, value);
    }
}

/// For a bar, where there is no column of labels to line up with.
pub fn compact_row(ui: &mut Ui, session: &mut Session, setting: &Setting) {
    let label = ui.weak(&setting.label);
    let mut value = session.settings.table()[&setting.name].clone();
    widgets::cell(ui, theme::PROGRESS_WIDTH, |ui| control(ui, setting, &mut value))
        .labelled_by(label.id)
        .on_hover_text(&setting.help);
    if value != setting.default && widgets::reset_button(ui, &setting.label).clicked() {
        value = setting.default.clone();
    }
    if value != session.settings.table()[&setting.name] {
        session.set(&setting.name, value);
    }
}

fn control(ui: &mut Ui, setting: &Setting, value: &mut Value) -> Response {
    match value {
        Value::Boolean(on) => ui.checkbox(on, ""),
        Value::Integer(number) => {
            let (response, step) = (slider(ui, setting, number), setting.step.map_or(1, |step| i64::from(step.get())));
            *number = (*number + step / 2) / step * step;
            response
        }
        Value::Float(number) => slider(ui, setting, number),
        _ => widgets::choice(ui, &setting.name, setting.choice_label(value.as_str().unwrap_or_default()), |ui| {
            for choice in &setting.choices {
                let color =
                    if setting.experimental_choices.contains(choice) { theme::EXPERIMENTAL } else { theme::TEXT };
                ui.selectable_value(
                    value,
                    choice.as_str().into(),
                    RichText::new(setting.choice_label(choice)).color(color),
                );
            }
        }),
    }
}

fn slider<T: egui::emath::Numeric>(ui: &mut Ui, setting: &Setting, number: &mut T) -> Response {
    let [low, high] = setting.range.unwrap_or_default();
    let range = T::from_f64(low)..=T::from_f64(high);
    ui.spacing_mut().slider_width = ui.available_width() - theme::NUMBER_WIDTH - ui.spacing().item_spacing.x;
    let rail = Slider::new(number, range.clone())
        .clamping(SliderClamping::Edits)
        .logarithmic(setting.logarithmic)
        .show_value(false);
    let is_whole = setting.kind == Kind::Int;
    ui.add(rail.smallest_positive(if is_whole { 1.0 } else { (high * 1e-4).min(0.1) })).on_hover_text(&setting.help);

    let speed = if let Some(step) = setting.step {
        f64::from(step.get()) / 8.0
    } else if setting.logarithmic {
        (number.to_f64() * 0.01).max(if is_whole { 0.1 } else { high * 1e-5 })
    } else {
        (high - low) / 500.0
    };
    // Typing 2048 must not render 2, 20 and 204 on the way.
    let field =
        DragValue::new(number).range(range).speed(speed).update_while_editing(false).clamp_existing_to_range(false);
    ui.spacing_mut().button_padding.x = 2.0;
    ui.add_sized(
        [theme::NUMBER_WIDTH, theme::ROW_HEIGHT],
        field.custom_formatter(|value, _| egui::emath::format_with_decimals_in_range(value, 0..=4)),
    )
}
