//! The camera's controls.

use eframe::egui::Ui;

use crate::document::Edit;
use crate::ui::picture::pointer::Intent;
use crate::ui::session::Session;
use crate::ui::widgets::{self, Scale};

/// The far end of the scale stands for a pinhole.
const PINHOLE: f32 = 64.0;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let (Some(before), Some((scene, _))) = (session.camera(), session.status.scene.clone()) else { return };
    if let [(first, _), _, ..] = &scene.cameras[..] {
        let current = session.preset().scene_camera.clone().unwrap_or_else(|| first.clone());
        widgets::control_row(ui, "Scene's camera", "The file has several.", false, |ui| {
            widgets::choice(ui, "camera", &current, |ui| {
                for (name, _) in &scene.cameras {
                    if ui.selectable_label(*name == current, name).clicked() {
                        session.edit(Edit::SceneCamera((name != first).then(|| name.clone())));
                    }
                }
            })
        });
    }

    let (mut camera, own) = (before, scene.viewpoint_of(None, session.preset().scene_camera.as_deref()).camera);
    let distance = before.distance();
    let point = |ui: &mut Ui, point: &mut glam::DVec3| widgets::point(ui, point, distance / 300.0);
    widgets::value_row(ui, "Position", "Where the camera is, in metres.", &mut camera.position, own.position, point);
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
    camera.orthographic_height =
        is_parallel.then(|| 2.0 * before.half_height()).map(|fitting| before.orthographic_height.unwrap_or(fitting));
    let mut focal_length = before.focal_length();
    let help = if is_parallel {
        "This camera is orthographic.".to_owned()
    } else {
        format!("On full-frame film. It sees {:.1}° from bottom to top.", before.field_of_view)
    };
    widgets::value_row(ui, "Focal length", &help, &mut focal_length, own.focal_length(), |ui, length| {
        if is_parallel {
            ui.disable();
        }
        widgets::slider(ui, length, Scale { unit: " mm", ..Scale::logarithmic(8.0, 400.0) })
    });
    if focal_length == own.focal_length() && focal_length != before.focal_length() {
        camera.field_of_view = own.field_of_view;
    } else if focal_length != before.focal_length() {
        camera.set_focal_length(focal_length);
    }
    let stop_before = (before.focal_length() / 1000.0 / before.aperture).min(PINHOLE);
    let mut stop = stop_before;
    let help = "The focal length over the lens's diameter. A lower one blurs more of what is out of focus, and 64 is a pinhole.";
    widgets::value_row(ui, "F-stop", help, &mut stop, PINHOLE, |ui, stop| {
        // A model whose units are not metres may need a lens that no real one matches.
        widgets::slider(ui, stop, Scale::logarithmic((before.focal_length() / 200.0 / distance).min(1.0), PINHOLE))
    });
    if stop != stop_before {
        camera.aperture = if stop < PINHOLE { camera.focal_length() / 1000.0 / stop } else { 0.0 };
    }
    let help = "The point that is sharp. At first it is the target.";
    widgets::value_row(ui, "Focus", help, &mut camera.focus, None, |ui, _| {
        session.pointer.toggle(ui, Intent::Focus, "Pick a point")
    });

    if camera != before && camera.validate().is_ok() {
        session.edit(Edit::Camera(Some(camera).filter(|camera| *camera != own)));
    }
}
