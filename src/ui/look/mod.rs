//! The Look workspace's panel: the objects and their materials, or the stage around them.

pub mod camera;
pub mod gizmo;
pub mod guides;
pub mod lights;
pub mod material;
pub mod objects;
pub mod placement;
pub mod surroundings;
pub mod timeline;

use eframe::egui::{ScrollArea, Ui};

use super::commands::Command;
use super::session::Session;
use super::{settings_panel, widgets};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Objects,
    Stage,
}

pub fn show(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    ui.horizontal(|ui| {
        for (tab, help) in
            [(Tab::Objects, "Objects and their materials."), (Tab::Stage, "Lights, surroundings and the camera.")]
        {
            ui.selectable_value(&mut session.tab, tab, format!("{tab:?}")).on_hover_text(help);
        }
    });
    ui.separator();
    if session.tab == Tab::Objects {
        return objects::show(ui, session, asked);
    }
    ScrollArea::vertical().id_salt("stage").auto_shrink(false).show(ui, |ui| {
        widgets::section(ui, "Lights", true, |ui| lights::show(ui, session));
        widgets::section(ui, "World", true, |ui| {
            surroundings::environment(ui, session, asked);
            settings_panel::rows(ui, session, "World");
            surroundings::ground_and_backdrop(ui, session, asked);
        });
        widgets::section(ui, "Animation", true, |ui| {
            timeline::turntable(ui, session);
            if timeline::last_frame(session).is_some() {
                settings_panel::rows(ui, session, "Animation");
            }
        });
        widgets::section(ui, "Camera", true, |ui| camera::show(ui, session));
    });
}
