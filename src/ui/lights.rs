//! Adding area lights, and the controls of the selected one.

use eframe::egui::{Button, Ui};
use glam::Vec3;

use super::session::Session;
use super::widgets::{self, Scale};
use crate::settings::AreaLight;

/// What the rig leaves of the environment, so that its own light shapes the subject.
const DIMMED_ENVIRONMENT: f64 = 0.25;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let (Some(camera), Some((scene, _))) = (session.camera(), session.status.scene.clone()) else { return };
    // What is in view, since a scene may have a vast floor.
    let rig = AreaLight::rig(&camera, scene.radius().min(camera.project(camera.target).w));
    let lights = &session.request.preset.lights;
    let (has_room, has_rig) =
        (lights.len() + rig.len() <= AreaLight::MOST, rig.iter().all(|(name, _)| lights.contains_key(*name)));
    ui.horizontal(|ui| {
        let mut button = |label: &str, help: &str| {
            ui.add_enabled(has_room, Button::new(label))
                .on_hover_text(help)
                .on_disabled_hover_text("There is no room for more lights.")
                .clicked()
        };
        if button(
            if has_rig { "Reset the rig" } else { "Add key, fill and rim" },
            "Three lights around this view. It also dims the environment.",
        ) {
            session.request.preset.lights.extend(rig.map(|(name, light)| (name.to_owned(), light)));
            session.selection.object = rig[0].0.to_owned();
            if session.settings.number("environment_strength") == 1.0 {
                session.set("environment_strength", DIMMED_ENVIRONMENT);
            }
        }
        if button("Add a light", "One more, beside the camera.") {
            let lights = &mut session.request.preset.lights;
            let name = (1..)
                .map(|number| format!("Light {number}"))
                .find(|name| !lights.contains_key(name))
                .unwrap_or_default();
            lights.insert(name.clone(), AreaLight { color: Vec3::ONE, ..rig[0].1 });
            session.selection.object = name;
        }
    });
    ui.horizontal_wrapped(|ui| {
        for name in session.request.preset.lights.keys() {
            ui.selectable_value(&mut session.selection.object, name.clone(), name)
                .on_hover_text("Drag its dot in the picture, or use the sliders.");
        }
    });
    controls(ui, session);
}

/// Nothing unless a light is selected.
pub fn controls(ui: &mut Ui, session: &mut Session) {
    let (name, Some((scene, _))) = (session.selection.object.clone(), &session.status.scene) else { return };
    let Some(&before) = session.request.preset.lights.get(&name) else { return };
    let (mut light, usual, radius) =
        (before, session.origin.lights.get(&name).copied().unwrap_or(before), scene.radius());
    let mut number = |label: &str, help: &str, value: &mut f32, usual: f32, scale: Scale| {
        widgets::value_row(ui, label, help, value, usual, |ui, value| widgets::slider(ui, value, scale));
    };
    let place_of = |light: &AreaLight| (light.angles(), light.distance());
    let (([mut around, mut above], mut distance), (usual_angles, usual_distance)) =
        (place_of(&before), place_of(&usual));
    number(
        "Brightness",
        "At 1, a white surface at its target is about white, at any size or distance.",
        &mut light.brightness,
        usual.brightness,
        Scale::logarithmic(0.0, 100.0),
    );
    number(
        "Size",
        "Its side, in the scene's units. A larger light casts softer shadows.",
        &mut light.size,
        usual.size,
        Scale::logarithmic(radius / 300.0, 10.0 * radius),
    );
    number("Around", "In degrees, around its target.", &mut around, usual_angles[0], Scale::even(-180.0, 180.0));
    number("Above", "In degrees, above its target.", &mut above, usual_angles[1], Scale::even(-89.0, 89.0));
    number(
        "Distance",
        "From its target, in the scene's units.",
        &mut distance,
        usual_distance,
        Scale::logarithmic(radius / 30.0, 30.0 * radius),
    );
    if ([around, above], distance) != place_of(&before) {
        light.move_to([around, above], distance);
    }
    widgets::value_row(
        ui,
        "Aimed at",
        "The point that it shines towards.",
        &mut light.target,
        usual.target,
        |ui, point| widgets::point(ui, point, radius / 300.0),
    );
    widgets::value_row(ui, "Colour", "Of its light.", &mut light.color, usual.color, widgets::color);
    widgets::value_row(
        ui,
        "In view",
        "Whether the camera sees the light itself.",
        &mut light.visible,
        usual.visible,
        widgets::switch,
    );

    if ui.button("Remove the light").on_hover_text("Undo brings it back.").clicked() {
        session.request.preset.remove_addition(&name);
    } else if light.validate(&name).is_ok() {
        session.request.preset.lights.insert(name, light);
    }
}
