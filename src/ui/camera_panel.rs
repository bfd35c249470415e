//! The camera's controls.

use eframe::egui::Ui;

use super::pointer::Intent;
use super::session::Session;
use super::widgets::{self, Scale};

pub fn show(ui: &mut Ui, session: &mut Session) {
    let (Some(before), Some((scene, _))) = (session.camera(), session.status.scene.clone()) else { return };
    let preset = &mut session.request.preset;
    if let [(first, _), _, ..] = &scene.cameras[..] {
        let current = preset.scene_camera.clone().unwrap_or_else(|| first.clone());
        widgets::control_row(ui, "Scene's camera", "The file has several.", false, |ui| {
            widgets::choice(ui, "camera", &current, |ui| {
                for (name, _) in &scene.cameras {
                    if ui.selectable_label(*name == current, name).clicked() {
                        (preset.scene_camera, preset.camera) = ((name != first).then(|| name.clone()), None);
                    }
                }
            })
        });
    }

    let (mut camera, own) = (before, scene.viewpoint_of(None, preset.scene_camera.as_deref()).camera);
    let distance = before.distance();
    let point = |ui: &mut Ui, point: &mut glam::DVec3| widgets::point(ui, point, distance / 300.0);
    widgets::value_row(ui, "Position", "Where the camera is.", &mut camera.position, own.position, point);
    widgets::value_row(ui, "Target", "What it looks at and orbits around.", &mut camera.target, own.target, point);
    let mut is_parallel = before.orthographic_height.is_some();
    widgets::value_row(
        ui,
        "Orthographic",
        "Things keep their size at any distance.",
        &mut is_parallel,
        own.orthographic_height.is_some(),
        widgets::switch,
    );
    camera.orthographic_height = is_parallel
        .then(|| 2.0 * before.project(before.target).w)
        .map(|fitting| before.orthographic_height.unwrap_or(fitting));
    widgets::value_row(
        ui,
        "Field of view",
        "From the bottom of the picture to its top.",
        &mut camera.field_of_view,
        own.field_of_view,
        |ui, angle| {
            let field =
                widgets::number_field(angle).range(0.1..=170.0).clamp_existing_to_range(false).speed(0.2).suffix("°");
            ui.add_enabled(!is_parallel, field).on_disabled_hover_text("This camera is orthographic.")
        },
    );
    let help = "The lens's diameter, in the scene's units. The wider it is, the more it blurs what is out of focus.";
    widgets::value_row(ui, "Aperture", help, &mut camera.aperture, 0.0, |ui, width| {
        widgets::slider(ui, width, Scale::even(0.0, 0.2 * distance))
    });
    let help = "The point that is sharp. At first it is the target.";
    widgets::value_row(ui, "Focus", help, &mut camera.focus, None, |ui, _| {
        session.pointer.toggle(ui, Intent::Focus, "Pick a point")
    });

    if camera != before && camera.validate().is_ok() {
        session.request.preset.camera = Some(camera).filter(|camera| *camera != own);
    }
}
