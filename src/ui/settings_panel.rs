//! The left panel: a control for each setting in `options.toml`, and the tabs that edit the scene.

use eframe::egui::{self, Response, RichText, Ui};

use super::commands::Command;
use super::session::Session;
use super::{camera_panel, lights, objects, presets, scene_panel, theme, widgets};
use crate::settings::{AUTO, REGION, Setting, Tier, Value};

const IN_THE_BARS: [&str; 2] = ["feature_set", "exposure"];
/// An artist does not need these to begin with.
const FOLDED: [&str; 3] = ["Light paths", "Animation", "Kernel tuning"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Render,
    Look,
    Stage,
}

pub fn show(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        let tabs = [
            (Tab::Render, "Features, sampling and output."),
            (Tab::Look, "Objects and their materials."),
            (Tab::Stage, "Lights, surroundings and the camera."),
        ];
        for (tab, help) in tabs {
            ui.selectable_value(&mut session.tab, tab, format!("{tab:?}")).on_hover_text(help);
        }
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| presets::show_changes(ui, session));
    });
    ui.separator();
    egui::ScrollArea::vertical().id_salt(session.tab as u8).auto_shrink(false).show(ui, |ui| match session.tab {
        Tab::Render => render_tab(ui, session, asked),
        Tab::Look => objects::show(ui, session),
        Tab::Stage => {
            widgets::section(ui, "Lights", true, |ui| lights::show(ui, session));
            group(ui, session, "World", asked);
            widgets::section(ui, "Camera", true, |ui| camera_panel::show(ui, session));
            group(ui, session, "Animation", asked);
        }
    });
}

fn render_tab(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    let schema = session.settings.schema().clone();
    let mut groups = schema.groups();
    groups.retain(|group| !["World", "Animation"].contains(group));
    // What a developer has just added comes first.
    groups.sort_by_key(|&group| (group != "Playground", FOLDED.contains(&group)));
    groups.into_iter().for_each(|name| group(ui, session, name, asked));
}

fn group(ui: &mut Ui, session: &mut Session, name: &str, asked: &mut Vec<Command>) {
    let schema = session.settings.schema().clone();
    widgets::section(ui, name, !FOLDED.contains(&name), |ui| {
        if name == "World" {
            scene_panel::environment(ui, session, asked);
        }
        let has_a_row = |name: &str| !IN_THE_BARS.contains(&name) && !REGION.contains(&name);
        for setting in schema.iter().filter(|setting| setting.group == name && has_a_row(&setting.name)) {
            row(ui, session, setting);
        }
        match name {
            "Features" if session.settings.is_experimental() => Command::WorthIt.button(
                ui,
                egui::Button::new(Command::WorthIt.name()),
                "Renders this view with and without the experimental features, side by side, with what each costs",
                asked,
            ),
            "World" => scene_panel::ground_and_backdrop(ui, session, asked),
            "Film" => scene_panel::region(ui, session),
            _ => {}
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
    let scale = widgets::Scale { range: setting.range.unwrap_or_default(), is_logarithmic: setting.logarithmic, step };
    match value {
        Value::Boolean(on) => ui.checkbox(on, ""),
        Value::Integer(number) => {
            let (response, step) =
                (widgets::slider(ui, number, scale), setting.step.map_or(1, |step| i64::from(step.get())));
            *number = (*number + step / 2) / step * step;
            response
        }
        Value::Float(number) => widgets::slider(ui, number, scale),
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
