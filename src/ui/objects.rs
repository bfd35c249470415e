//! One object's overrides: which rays see it, whether it catches shadows, and its subdivision.

use std::collections::BTreeSet;

use eframe::egui::{self, DragValue, RichText, Ui};

use super::session::Session;
use super::{theme, widgets};
use crate::settings::{ObjectOverride, RayKind};

/// Of the list that drops down.
const LIST_HEIGHT: f32 = 180.0;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let Some((scene, _)) = session.status.scene.clone() else { return };
    let changes = &mut session.request.preset.objects;
    let memory = ui.make_persistent_id("chosen object");
    let exists = |name: &String| scene.objects.iter().any(|object| object.name == *name);
    let remembered = ui.data(|data| data.get_temp::<String>(memory)).filter(exists);
    // One that the preset changes is the likeliest to be wanted.
    let first =
        || changes.keys().find(|name| exists(name)).or(scene.objects.first().map(|object| &object.name)).cloned();
    let Some(mut name) = remembered.or_else(first) else { return };

    widgets::control_row(ui, "Object", "The rows below are for every object with this name.", false, |ui| {
        widgets::choice(ui, "object", name.clone(), |ui| {
            let names = Vec::from_iter(scene.objects.iter().map(|object| &object.name).collect::<BTreeSet<_>>());
            egui::ScrollArea::vertical().max_height(LIST_HEIGHT).show_rows(
                ui,
                theme::ROW_HEIGHT,
                names.len(),
                |ui, visible| {
                    for &choice in &names[visible] {
                        let color = if changes.contains_key(choice) { theme::ACCENT } else { theme::TEXT };
                        ui.selectable_value(&mut name, choice.clone(), RichText::new(choice).color(color));
                    }
                },
            );
        })
    });
    ui.data_mut(|data| data.insert_temp(memory, name.clone()));

    let before = changes.get(&name).cloned().unwrap_or_default();
    let mut change = before.clone();
    rows(ui, &mut change);
    if change != before {
        changes.insert(name, change);
        changes.retain(|_, change| *change != ObjectOverride::default());
    }
}

fn rows(ui: &mut Ui, change: &mut ObjectOverride) {
    let mut switch = |label: &str, help: &str, is_on: &mut bool, default: bool| {
        if widgets::control_row(ui, label, help, *is_on != default, |ui| ui.checkbox(is_on, "")) {
            *is_on = default;
        }
    };
    switch("Hidden", "Takes it out of the scene, with its light and its shadow.", &mut change.hidden, false);
    for kind in RayKind::ALL {
        let mut is_seen = !change.hidden_from.contains(&kind);
        switch(&format!("{kind:?} rays"), "Whether rays of this kind see it.", &mut is_seen, true);
        if is_seen {
            change.hidden_from.remove(&kind)
        } else {
            change.hidden_from.insert(kind)
        };
    }
    let help =
        "It shows only the shadows that fall on it, and the background becomes transparent, to lay onto a photograph.";
    switch("Shadow catcher", help, &mut change.shadow_catcher, false);

    let (label, level) = (RichText::new("Subdivision").color(theme::EXPERIMENTAL), &mut change.subdivision);
    let help = "Smooths the mesh. Each level makes four triangles of one. It needs Experimental.";
    let is_reset = widgets::control_row(ui, label, help, *level > 0, |ui| {
        ui.add(
            DragValue::new(level).range(0..=ObjectOverride::MOST_SUBDIVISION).speed(0.03).update_while_editing(false),
        )
    });
    if is_reset {
        *level = 0;
    }
}
