//! Adding lights, and the controls of the selected one.

use std::collections::BTreeMap;

use eframe::egui::{Button, Ui};
use glam::Vec3;

use crate::document::Edit;
use crate::settings::{Light, LightKind};
use crate::ui::session::Session;
use crate::ui::widgets::color;
use crate::ui::widgets::{self, Scale};

/// What the rig leaves of the environment, so that its own light shapes the subject.
const DIMMED_ENVIRONMENT: f64 = 0.25;

/// The scene's own lamps and the preset's lights. Editing a lamp puts a light of the same name in its place.
pub fn all(session: &Session) -> BTreeMap<String, Light> {
    let own = session.status.scene.iter().flat_map(|(scene, _)| scene.lamps_as_lights());
    own.chain(session.preset().lights.clone()).collect()
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    let (Some(camera), Some((scene, _))) = (session.camera(), session.status.scene.clone()) else { return };
    // What is in view, since a scene may have a vast floor.
    let rig = Light::rig(&camera, scene.radius().min(camera.half_height()));
    let lights = session.preset().lights.clone();
    let has_room = lights.len() + rig.len() <= Light::MOST;
    let button = |ui: &mut Ui, label: &str, help: &str| {
        let response = ui.add_enabled(has_room, Button::new(label));
        response.on_hover_text(help).on_disabled_hover_text("There is no room for more lights.").clicked()
    };
    let has_rig = rig.iter().all(|(name, _)| lights.contains_key(*name));
    if button(
        ui,
        if has_rig { "Reset the rig" } else { "Add key, fill and rim" },
        "Three lights around this view. It also dims the environment.",
    ) {
        let mut edits =
            Vec::from(rig.map(|(name, light)| Edit::Light(name.to_owned(), Some(scene.bring_indoors(light, &camera)))));
        edits.extend(
            (session.settings.number("environment_strength") == 1.0)
                .then(|| Edit::set("environment_strength", DIMMED_ENVIRONMENT)),
        );
        session.edit(Edit::Several(edits));
        session.selection.object = rig[0].0.to_owned();
    }
    ui.horizontal(|ui| {
        ui.weak("Add");
        for kind in LightKind::ALL {
            if button(ui, &format!("{kind:?}"), "One more light, aimed at what is in view.") {
                let name = (1..)
                    .map(|number| format!("{kind:?} {number}"))
                    .find(|name| !lights.contains_key(name))
                    .unwrap_or_default();
                let mut light = Light { kind: (kind != LightKind::Area).then_some(kind), color: Vec3::ONE, ..rig[0].1 };
                // Each gets a place of its own, away from the rig's.
                light.move_to([camera.azimuth() + 25.0 - 47.0 * (lights.len() % 4) as f32, 48.0], light.distance());
                session.edit(Edit::Light(name.clone(), Some(scene.bring_indoors(light, &camera))));
                session.selection.object = name;
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        for name in all(session).keys() {
            ui.selectable_value(&mut session.selection.object, name.clone(), name)
                .on_hover_text("Drag its dot in the picture, or use the sliders.");
        }
    });
    if all(session).contains_key(&session.selection.object) {
        super::placement::mode_picker(ui, session);
    }
    controls(ui, session);
}

/// Nothing unless a light is selected.
pub fn controls(ui: &mut Ui, session: &mut Session) {
    let (name, Some((scene, _))) = (session.selection.object.clone(), &session.status.scene) else { return };
    let Some(&before) = all(session).get(&name) else { return };
    let in_file = scene.lamps_as_lights().remove(&name);
    let usual = session.work().origin.lights.get(&name).copied().or(in_file).unwrap_or(before);
    let (mut light, radius, kind) = (before, scene.radius(), before.kind());
    let metres = |low: f32, high: f32| Scale { unit: " m", ..Scale::logarithmic(low, high) };
    let mut number = |label: &str, help: &str, value: &mut f32, usual: f32, scale: Scale| {
        widgets::value_row(ui, label, help, value, usual, |ui, value| widgets::slider(ui, value, scale));
    };
    let place_of = |light: &Light| (light.angles(), light.distance());
    let (([mut around, mut above], mut distance), (usual_angles, usual_distance)) =
        (place_of(&before), place_of(&usual));
    number(
        "Brightness",
        "At 1, a white surface at its target is about white, at any size or distance.",
        &mut light.brightness,
        usual.brightness,
        Scale::logarithmic(0.0, 100.0),
    );
    if kind == LightKind::Area {
        number(
            "Size",
            "Its side. A larger light casts softer shadows.",
            &mut light.size,
            usual.size,
            metres(radius / 300.0, 10.0 * radius),
        );
    }
    if kind == LightKind::Spot {
        let [mut cone, usual] = [before, usual].map(|light| light.cone.unwrap_or(Light::USUAL_CONE));
        number("Cone", "The full angle that it lights.", &mut cone, usual, Scale::degrees(1.0, 180.0));
        light.cone = Some(cone).filter(|&cone| before.cone.is_some() || cone != Light::USUAL_CONE);
    }
    number("Around", "Around its target.", &mut around, usual_angles[0], Scale::degrees(-180.0, 180.0));
    number("Above", "Above its target.", &mut above, usual_angles[1], Scale::degrees(-89.0, 89.0));
    if kind != LightKind::Sun {
        number("Distance", "From its target.", &mut distance, usual_distance, metres(radius / 30.0, 30.0 * radius));
    }
    if ([around, above], distance) != place_of(&before) {
        light.move_to([around, above], distance);
    }
    let help = "The point that it shines towards, in metres.";
    widgets::value_row(ui, "Aimed at", help, &mut light.target, usual.target, |ui, point| {
        widgets::point(ui, point, radius / 300.0)
    });
    widgets::value_row(ui, "Colour", "Of its light.", &mut light.color, usual.color, color::swatch);
    if kind == LightKind::Area {
        widgets::value_row(
            ui,
            "In view",
            "Whether the camera sees the light itself.",
            &mut light.visible,
            usual.visible,
            widgets::switch,
        );
    }

    let label = if in_file.is_some() { "As the file has it" } else { "Remove the light" };
    if session.preset().lights.contains_key(&name)
        && ui.button(label).on_hover_text("Undo brings your settings back.").clicked()
    {
        session.edit(Edit::Light(name, None));
    } else if light != before
        && light.validate(&name).is_ok()
        && (session.preset().lights.len() < Light::MOST || session.preset().lights.contains_key(&name))
    {
        session.edit(Edit::Light(name, Some(light)));
    }
}
