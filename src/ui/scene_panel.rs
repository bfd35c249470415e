//! The left panel's controls for what surrounds the scene, and for the region.

use eframe::egui::Ui;

use super::commands::Command;
use super::dialogs::Purpose;
use super::pointer::Intent;
use super::session::Session;
use super::widgets;
use crate::scene::{GROUND, builtin};
use crate::settings::{Asset, Ground, ObjectOverride, REGION};

pub fn environment(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    let before = session.request.preset.environment.clone();
    let mut chosen = before.clone();
    let describe = |choice: &Option<Asset>| choice.as_ref().map_or("Automatic".to_owned(), Asset::short_name);
    let help = "The light around the scene. Automatic is the studio for a scene with no lamp, and otherwise black.";
    let is_reset = widgets::control_row(ui, "Environment", help, before.is_some(), |ui| {
        widgets::choice(ui, "environment", describe(&before), |ui| {
            for choice in [None, Some(Asset::Nothing)]
                .into_iter()
                .chain(builtin::SKIES.iter().map(|(name, _)| Some(Asset::builtin(name))))
            {
                let text = describe(&choice);
                ui.selectable_value(&mut chosen, choice, text);
            }
            Command::Browse(Purpose::OpenEnvironment).menu_item(ui, false, asked);
        })
    });
    if is_reset || chosen != before {
        session.change_files(|preset| preset.environment = chosen.filter(|_| !is_reset));
    }
}

pub fn ground_and_backdrop(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    let Some((scene, _)) = session.status.scene.clone() else { return };
    let preset = &mut session.request.preset;
    let mut has_ground = preset.ground.is_some();
    widgets::value_row(
        ui,
        GROUND,
        "A floor under the scene. Click it to change its material.",
        &mut has_ground,
        false,
        widgets::switch,
    );
    if preset.ground.is_some() && !has_ground {
        preset.remove_addition(GROUND);
    }
    preset.ground = has_ground.then(|| preset.ground.unwrap_or_default());
    if let Some(Ground { height }) = &mut preset.ground {
        let lowest = scene.in_file(scene.bounds[0]).y;
        let mut level = height.unwrap_or(lowest);
        let field = |ui: &mut Ui, level: &mut f64| {
            ui.add(
                widgets::number_field(level)
                    .range(-1e9..=1e9)
                    .speed(scene.radius() / 300.0)
                    .update_while_editing(false),
            )
        };
        widgets::value_row(ui, "Ground height", "At first the scene stands on it.", &mut level, lowest, field);
        *height = (level != lowest).then_some(level);

        let mut catches = preset.objects.get(GROUND).is_some_and(|ground| ground.shadow_catcher);
        let help = "The ground shows only the shadows that fall on it, over a photograph or a transparent background.";
        widgets::value_row(ui, "Only its shadows", help, &mut catches, false, widgets::switch);
        preset.change_object(GROUND, |ground: &mut ObjectOverride| ground.shadow_catcher = catches);
    }

    let name = preset.photograph().map_or("Choose…".to_owned(), Asset::short_name);
    let help = "Goes behind the picture, in the window and in PNG files. You can also drop one on the window.";
    let button = |ui: &mut Ui| {
        let response = ui.add(eframe::egui::Button::new(name).truncate());
        asked.extend(response.clicked().then_some(Command::Browse(Purpose::OpenBackdrop)));
        response
    };
    if widgets::control_row(ui, "Photograph", help, preset.backdrop.is_some(), button) {
        preset.backdrop = None;
    }
}

pub fn region(ui: &mut Ui, session: &mut Session) {
    let is_set = super::pointer::region(session).is_some();
    let help = &format!("Renders only a part of the picture.\n\nIn presets and --set: {}", REGION.join(", "));
    if widgets::control_row(ui, "Region", help, is_set, |ui| session.pointer.toggle(ui, Intent::Region, "Drag one out"))
    {
        session.request.preset.settings.retain(|name, _| !REGION.contains(&name));
    }
}
