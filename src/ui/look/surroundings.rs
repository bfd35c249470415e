//! The controls for what surrounds the scene.

use eframe::egui::{Button, Ui};

use crate::document::Edit;
use crate::scene::{GROUND, builtin};
use crate::settings::{Asset, Ground};
use crate::ui::commands::Command;
use crate::ui::files::dialogs::Purpose;
use crate::ui::session::Session;
use crate::ui::widgets::{self, Scale};

pub fn environment(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    let before = session.preset().environment.clone();
    let mut chosen = before.clone();
    let describe = |choice: &Option<Asset>| choice.as_ref().map_or("Automatic".to_owned(), Asset::short_name);
    let help = "The light around the scene. Automatic is the studio, unless the scene's own lights show it.";
    widgets::value_row(ui, "Environment", help, &mut chosen, None, |ui, chosen| {
        widgets::choice(ui, "environment", describe(&before), |ui| {
            let skies = builtin::SKIES.iter().map(|(name, _)| Some(Asset::builtin(name)));
            for choice in [None, Some(Asset::Nothing)].into_iter().chain(skies) {
                ui.selectable_value(chosen, choice.clone(), describe(&choice));
            }
            Command::Browse(Purpose::OpenEnvironment).menu_item(ui, false, asked);
        })
    });
    if chosen != before {
        session.change_files(Edit::Environment(chosen));
    }
    let before = session.preset().environment_blur.unwrap_or(0.0);
    let mut blur = before;
    let help = "Blurs the environment, and so also its reflections and its shadows.";
    widgets::value_row(ui, "Blur", help, &mut blur, 0.0, |ui, blur| {
        widgets::slider(ui, blur, Scale::degrees(0.0, 30.0))
    });
    if blur != before {
        session.edit(Edit::EnvironmentBlur((blur > 0.0).then_some(blur)));
    }
}

pub fn ground_and_backdrop(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    let (Some(camera), Some((scene, _))) = (session.camera(), session.status.scene.clone()) else { return };
    let before = session.preset().ground;
    let mut ground = before;
    let describe = |ground: &Option<Ground>| {
        ground.map_or("None", |ground| if ground.sweep.is_some() { "Swept" } else { "Plain" })
    };
    let help = "A floor under the scene. A swept one curves up into a wall behind it. Click it to change its material.";
    widgets::value_row(ui, "Ground", help, &mut ground, None, |ui, ground| {
        widgets::choice(ui, "ground", describe(&before), |ui| {
            let with = |sweep| Some(Ground { sweep, ..before.unwrap_or_default() });
            for choice in
                [None, with(None), with(before.and_then(|ground| ground.sweep).or(Some(camera.azimuth().round())))]
            {
                ui.selectable_value(ground, choice, describe(&choice));
            }
        })
    });
    if let Some(Ground { height, sweep }) = &mut ground {
        let lowest = scene.in_file(scene.bounds[0]).y;
        let mut level = height.unwrap_or(lowest);
        widgets::value_row(ui, "Ground height", "At first the scene stands on it.", &mut level, lowest, |ui, level| {
            ui.add(
                widgets::number_field(level)
                    .range(-1e9..=1e9)
                    .speed(scene.radius() / 300.0)
                    .suffix(" m")
                    .update_while_editing(false),
            )
        });
        *height = (level != lowest).then_some(level);
        if let Some(angle) = sweep {
            let control = |ui: &mut Ui, angle: &mut f32| widgets::slider(ui, angle, Scale::degrees(-180.0, 180.0));
            widgets::value_row(
                ui,
                "Wall faces",
                "Reset turns it to the camera.",
                angle,
                camera.azimuth().round(),
                control,
            );
        }

        let own = session.preset().objects.get(GROUND).cloned().unwrap_or_default();
        let mut change = own.clone();
        let help = "The ground shows only the shadows that fall on it, over a photograph or a transparent background.";
        widgets::value_row(ui, "Only its shadows", help, &mut change.shadow_catcher, false, widgets::switch);
        if change != own {
            session.edit(Edit::Object(GROUND.to_owned(), change));
        }
    }
    if ground != before {
        session.edit(Edit::Ground(ground));
    }

    let name = session.preset().photograph().map_or("Choose…".to_owned(), Asset::short_name);
    let help = "Goes behind the picture, in the window and in PNG files. You can also drop one on the window.";
    let button = |ui: &mut Ui| {
        let response = ui.add(Button::new(name).truncate());
        asked.extend(response.clicked().then_some(Command::Browse(Purpose::OpenBackdrop)));
        response
    };
    if widgets::control_row(ui, "Photograph", help, session.preset().backdrop.is_some(), button) {
        session.edit(Edit::Photograph(None));
    }
}
