//! Where the selected object or model stands: its fields, and the edit that moves it.

use eframe::egui::Ui;
use glam::{DVec3, Vec3};

use super::gizmo::Mode;
use crate::document::Edit;
use crate::scene::ObjectInfo;
use crate::settings::{AddedModel, ObjectOverride, Placement};
use crate::ui::session::Session;
use crate::ui::widgets::{self, Scale};

fn model_of_selection(session: &Session) -> Option<usize> {
    (0..session.preset().models.len()).find(|&index| session.selection.object.starts_with(&AddedModel::prefix(index)))
}

fn moved_model(session: &Session) -> Option<usize> {
    model_of_selection(session).filter(|_| !session.selection.moves_one_object)
}

/// The selected object, or all of its model. The ground and the lights are not among them.
pub fn moved_objects(session: &Session) -> impl Iterator<Item = &ObjectInfo> {
    let prefix = moved_model(session).map(AddedModel::prefix);
    let is_moved = move |object: &&ObjectInfo| {
        prefix.as_ref().map_or(object.name == session.selection.object, |prefix| object.name.starts_with(prefix))
    };
    session.status.scene.iter().flat_map(|(scene, _)| &scene.objects).filter(is_moved)
}

/// Their middle in the file's own coordinates, and their radius.
pub fn ball(session: &Session) -> Option<(DVec3, f32)> {
    let [low, high] =
        moved_objects(session).map(|object| object.bounds).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
    Some((session.status.scene.as_ref()?.0.in_file(low.midpoint(high)), low.distance(high) / 2.0))
}

pub fn current(session: &Session) -> Placement {
    let of_object = || session.preset().objects.get(&session.selection.object)?.placement;
    moved_model(session).map(|index| session.preset().models[index].placement).or_else(of_object).unwrap_or_default()
}

pub fn set(session: &mut Session, placement: Placement) {
    let (preset, name) = (session.preset(), session.selection.object.clone());
    if placement != current(session) && placement.validate(&name).is_ok() {
        session.edit(match moved_model(session) {
            Some(index) => Edit::Model(index, AddedModel { placement, ..preset.models[index].clone() }),
            None => Edit::Object(
                name.clone(),
                ObjectOverride { placement: Some(placement), ..preset.objects.get(&name).cloned().unwrap_or_default() },
            ),
        });
    }
}

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some((_, radius)) = ball(session) else { return };
    mode_picker(ui, session);
    if let Some(index) = model_of_selection(session) {
        let help = "Otherwise all of the added model moves together.";
        widgets::value_row(ui, "Move it alone", help, &mut session.selection.moves_one_object, false, widgets::switch);
        if ui.button("Remove the model").on_hover_text("Undo brings it back.").clicked() {
            session.selection.object.clear();
            return session.edit(Edit::RemoveModel(index));
        }
    }
    let (mut placement, is_a_model) = (current(session), moved_model(session).is_some());
    // An added model has no place of its own to go back to.
    let usual = if is_a_model { Placement { turn: Vec3::ZERO, ..placement } } else { Placement::default() };
    widgets::value_row(ui, "Moved by", "In metres.", &mut placement.offset, usual.offset, |ui, offset| {
        widgets::point(ui, offset, radius / 100.0)
    });
    let mut turn = placement.turn.as_dvec3();
    widgets::value_row(ui, "Turned by", "In degrees, about each axis.", &mut turn, DVec3::ZERO, |ui, turn| {
        widgets::point(ui, turn, 0.5)
    });
    placement.turn = turn.as_vec3();
    widgets::value_row(
        ui,
        if is_a_model { "Size" } else { "Scale" },
        "It grows evenly.",
        &mut placement.scale,
        usual.scale,
        |ui, scale| match is_a_model {
            true => widgets::length(ui, scale, Scale::logarithmic(1e-3, 1e3)),
            false => widgets::slider(ui, scale, Scale::logarithmic(0.01, 100.0)),
        },
    );
    set(session, placement);
    ui.separator();
}

pub fn mode_picker(ui: &mut Ui, session: &mut Session) {
    ui.horizontal(|ui| {
        widgets::cell(ui, crate::ui::widgets::theme::LABEL_WIDTH, |ui| ui.label("Handles"));
        ui.spacing_mut().button_padding.x = 5.0;
        for mode in Mode::ALL {
            ui.selectable_value(&mut session.selection.gizmo.mode, mode, format!("{mode:?}"))
                .on_hover_text("What the handles in the picture do (G).");
        }
    });
}
