//! The left panel: the feature cards, and a control for each setting in `options.toml`.

use eframe::egui::{self, Response, RichText, Ui};

use super::commands::Command;
use super::features::{self, Features};
use super::files::dialogs::Purpose;
use super::files::presets;
use super::picture::pointer::{self, Intent};
use super::session::Session;
use super::widgets;
use super::widgets::theme;
use crate::document::Edit;
use crate::settings::{AUTO, REGION, Setting, Tier, Value};

const IN_THE_BARS: [&str; 3] = ["feature_set", "exposure", "frame"];
/// An artist does not need these to begin with.
const FOLDED: [&str; 3] = ["Light paths", "Patterns", "Kernel tuning"];
/// Their exact values matter, which a rail cannot give.
const TYPED: [(&str, &str); 5] =
    [("seed", ""), ("first_sample", ""), ("width", " px"), ("height", " px"), ("frame_rate", "")];

pub fn show(ui: &mut Ui, session: &mut Session, features: &mut Features, asked: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("Features").color(theme::TEXT_STRONG));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| presets::show_changes(ui, session));
    });
    egui::ScrollArea::vertical().id_salt("settings").auto_shrink(false).show(ui, |ui| {
        let schema = session.settings.schema().clone();
        let mut groups = schema.groups();
        groups.retain(|group| !["World", "Animation"].contains(group));
        // What a developer has just added comes first, and the cards stand for most of the features' own rows.
        groups.sort_by_key(|&group| (group != "Playground", FOLDED.contains(&group) || group == "Features"));
        let (playground, others) = groups.split_at(groups.iter().take_while(|group| **group == "Playground").count());
        playground.iter().for_each(|name| section(ui, session, name, asked));
        features.show(ui, session);
        ui.separator();
        others.iter().for_each(|name| section(ui, session, name, asked));
    });
}

fn section(ui: &mut Ui, session: &mut Session, group: &str, asked: &mut Vec<Command>) {
    let title = if group == "Features" { "Patterns" } else { group };
    widgets::section(ui, title, !FOLDED.contains(&title), |ui| {
        rows(ui, session, group);
        if group == "Film" {
            region(ui, session);
            if session.status.frame.as_ref().is_some_and(|frame| matches!(frame.denoised, Some(Err(_)))) {
                let locate = Command::Browse(Purpose::LocateDenoiser);
                locate.button(
                    ui,
                    egui::Button::new(locate.name()),
                    "Blender has one, and so has Open Image Denoise",
                    asked,
                );
            }
        }
    });
}

/// Those of a group that have no place on a card or in a bar.
pub fn rows(ui: &mut Ui, session: &mut Session, group: &str) {
    let schema = session.settings.schema().clone();
    let is_on_a_card = |setting: &Setting| {
        let needs_a_feature = |(name, value): (&String, &Value)| {
            schema.find(name).is_some_and(|needed| features::is_a_switch(needed) || needed.is_experimental(value))
        };
        features::is_a_switch(setting) || (setting.needs.iter().any(needs_a_feature) && !setting.is_knob())
    };
    let has_a_row = |setting: &&Setting| {
        setting.group == group
            && !is_on_a_card(setting)
            && !IN_THE_BARS.iter().chain(&REGION).any(|name| *name == setting.name)
    };
    schema.iter().filter(has_a_row).for_each(|setting| row(ui, session, setting));
}

fn region(ui: &mut Ui, session: &mut Session) {
    let (is_set, help) = (pointer::region(session).is_some(), "Renders only a part of the picture.");
    if widgets::control_row(ui, "Region", help, is_set, |ui| session.pointer.toggle(ui, Intent::Region, "Drag one out"))
    {
        session.edit(Edit::Several(REGION.map(Edit::reset).into()));
    }
}

/// It shows what was asked for, even where the feature set withholds that. A banner then says why.
pub fn row(ui: &mut Ui, session: &mut Session, setting: &Setting) {
    if session.settings.unmet_need(setting).is_some() {
        return;
    }
    let wish = session.preset().settings.get(&setting.name);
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
        None => setting.help.clone(),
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
        session.edit(Edit::reset(&setting.name));
    } else if value != before {
        let (needs_experimental, edit) = (setting.is_experimental(&value), Edit::set(&setting.name, value));
        session.edit(if needs_experimental { edit.with_experimental() } else { edit });
    }
}

/// For a bar, where there is no column of labels to line up with.
pub fn compact_row(ui: &mut Ui, session: &mut Session, setting: &Setting) {
    let label = ui.weak(&setting.label);
    let mut value = session.settings.table()[&setting.name].clone();
    widgets::labelled_cell(ui, theme::PROGRESS_WIDTH, &label, |ui| control(ui, setting, &mut value))
        .on_hover_text(&setting.help);
    if value != setting.default && widgets::reset_button(ui, &setting.label).clicked() {
        value = setting.default.clone();
    }
    if value != session.settings.table()[&setting.name] {
        session.set(&setting.name, value);
    }
}

fn control(ui: &mut Ui, setting: &Setting, value: &mut Value) -> Response {
    let step = setting.step.map(|step| step.get().into());
    let scale = widgets::Scale {
        range: setting.range.unwrap_or_default(),
        is_logarithmic: setting.logarithmic,
        step,
        unit: if setting.name == "environment_rotation" { "°" } else { "" },
    };
    let typed = TYPED.iter().find(|(name, _)| *name == setting.name).map(|(_, unit)| unit);
    match (value, typed) {
        (Value::Boolean(on), _) => ui.checkbox(on, ""),
        (Value::Integer(number), Some(unit)) => widgets::plain_number(ui, number, scale.range, unit),
        (Value::Float(number), Some(unit)) => widgets::plain_number(ui, number, scale.range, unit),
        (Value::Integer(number), _) => {
            let (response, step) =
                (widgets::slider(ui, number, scale), setting.step.map_or(1, |step| i64::from(step.get())));
            *number = (*number + step / 2) / step * step;
            response
        }
        (Value::Float(number), _) => widgets::slider(ui, number, scale),
        (value, _) => {
            widgets::choice(ui, &setting.name, setting.choice_label(value.as_str().unwrap_or_default()), |ui| {
                for choice in &setting.choices {
                    let color =
                        if setting.experimental_choices.contains(choice) { theme::EXPERIMENTAL } else { theme::TEXT };
                    ui.selectable_value(
                        value,
                        choice.as_str().into(),
                        RichText::new(setting.choice_label(choice)).color(color),
                    );
                }
            })
        }
    }
}
