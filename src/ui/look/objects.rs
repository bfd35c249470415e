//! The Objects tab: the list of objects, and the selected one's material and overrides.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Weak};

use eframe::egui::{self, Button, RichText, TextEdit, Ui};

use super::gizmo::Gizmo;
use super::{lights, material, placement};
use crate::document::Edit;
use crate::scene::Dressing;
use crate::settings::{ObjectOverride, RayKind};
use crate::ui::commands::Command;
use crate::ui::files::dialogs::Purpose;
use crate::ui::session::Session;
use crate::ui::widgets;
use crate::ui::widgets::theme;

/// What the selected object's controls need of the panel's height. The list has the rest.
const CONTROLS_HEIGHT: f32 = 560.0;

/// By name, as the preset has them, so that it outlasts a reload.
#[derive(Default)]
pub struct Selection {
    pub object: String,
    pub material: String,
    pub edits_one_object: bool,
    /// An object of an added model is otherwise moved with all of that model.
    pub moves_one_object: bool,
    pub gizmo: Gizmo,
    search: String,
    /// The list is yet to scroll to it.
    is_new: bool,
    index: Index,
}

/// Made once for each dressing, since a scene can have a million objects.
#[derive(Default)]
struct Index {
    of: Weak<Dressing>,
    /// For each name of an object, a part with each name of a material.
    parts: BTreeMap<String, BTreeMap<String, usize>>,
}

impl Selection {
    pub fn select(&mut self, object: &str, material: &str) {
        (self.object, self.material, self.edits_one_object, self.is_new) =
            (object.to_owned(), material.to_owned(), false, true);
    }

    /// The name of the selected object's material.
    pub fn material_in<'a>(&self, dressing: &'a Dressing) -> Option<&'a str> {
        let worn = (0..).map_while(|part| dressing.names_of_part(part)).filter(|[object, _]| *object == self.object);
        worn.map(|[_, material]| material).min_by_key(|material| *material != self.material)
    }

    fn follow(&mut self, dressing: &Arc<Dressing>) {
        if self.index.of.as_ptr() != Arc::as_ptr(dressing) {
            self.index = Index { of: Arc::downgrade(dressing), parts: BTreeMap::new() };
            let mut seen = BTreeSet::new();
            for (part, names) in (0..)
                .map_while(|part| Some((part, dressing.names_of_part(part)?)))
                .filter(|(_, names)| seen.insert(*names))
            {
                self.index.parts.entry(names[0].to_owned()).or_default().insert(names[1].to_owned(), part);
            }
        }
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    let Some((_, dressing)) = session.status.scene.clone() else { return };
    session.selection.follow(&dressing);
    list(ui, session);
    let add = Command::Browse(Purpose::AddModel);
    add.button(ui, Button::new(add.name()), "Puts another file's objects beside these", asked);
    ui.separator();
    egui::ScrollArea::vertical().id_salt("object").auto_shrink(false).show(ui, |ui| controls(ui, session, &dressing));
}

fn controls(ui: &mut Ui, session: &mut Session, dressing: &Dressing) {
    let name = session.selection.object.clone();
    if session.preset().lights.contains_key(&name) {
        return lights::controls(ui, session);
    }

    let Selection { material: chosen, index, .. } = &mut session.selection;
    let Some(materials) = index.parts.get(&name) else {
        return widgets::paragraph(
            ui,
            RichText::new("Click an object in the picture or in the list, to change its material or to move it.")
                .weak(),
        );
    };
    let Some((worn, &part)) = materials.get_key_value(chosen).or(materials.first_key_value()) else { return };
    let (worn, part) = (worn.clone(), &dressing.parts[part]);
    widgets::control_row(ui, "Material", &format!("{worn}: the one that the rows below edit."), false, |ui| {
        widgets::choice(ui, "material", &worn, |ui| {
            materials.keys().for_each(|name| _ = ui.selectable_value(chosen, name.clone(), name))
        })
    });
    let is_shared = index.parts.values().filter(|materials| materials.contains_key(&worn)).nth(1).is_some();
    material::show(ui, session, &dressing.objects[part.object as usize], dressing, part.material as usize, is_shared);
    ui.separator();
    placement::show(ui, session);
    let before = session.preset().objects.get(&name).cloned().unwrap_or_default();
    let mut change = before.clone();
    rows(ui, &mut change);
    if change != before {
        let (needs_experimental, edit) = (change.subdivision > before.subdivision, Edit::Object(name, change));
        session.edit(if needs_experimental { edit.with_experimental() } else { edit });
    }
}

fn list(ui: &mut Ui, session: &mut Session) {
    let (selection, preset) = (&mut session.selection, session.document.preset());
    let help = "Finds objects by their names or their materials'. You can also click one in the picture.";
    widgets::value_row(ui, "Find an object", help, &mut selection.search, String::new(), |ui, text| {
        ui.add(TextEdit::singleline(text))
    });
    let search = selection.search.to_lowercase();
    let matches = |name: &String| search.is_empty() || name.to_lowercase().contains(&search);
    let found: Vec<_> = selection
        .index
        .parts
        .iter()
        .filter(|(name, materials)| matches(name) || materials.keys().any(matches))
        .collect();

    let row_height = theme::ROW_HEIGHT + ui.spacing().item_spacing.y;
    let kept_free =
        if selection.index.parts.contains_key(&selection.object) { CONTROLS_HEIGHT } else { 4.0 * row_height };
    let height = (ui.available_height() - kept_free).max(4.5 * row_height);
    let mut area = egui::ScrollArea::vertical().id_salt("objects").max_height(height).auto_shrink([false, true]);
    if let Some(row) = std::mem::take(&mut selection.is_new)
        .then(|| found.iter().position(|(name, _)| **name == selection.object))
        .flatten()
    {
        area = area.vertical_scroll_offset(row.saturating_sub(2) as f32 * row_height);
    }
    area.show_rows(ui, theme::ROW_HEIGHT, found.len(), |ui, visible| {
        for &(name, materials) in &found[visible] {
            let is_edited = preset.objects.contains_key(name)
                || materials.keys().any(|material| preset.materials.contains_key(material));
            let (is_selected, text) = (*name == selection.object, RichText::new(name));
            let text = if is_edited && !is_selected { text.color(theme::ACCENT) } else { text };
            if ui.add(Button::selectable(is_selected, text).truncate()).on_hover_text(name).clicked() {
                // The first selection shortens the list, which may hide its row.
                selection.is_new = !selection.index.parts.contains_key(&selection.object);
                (selection.object, selection.edits_one_object) = (name.clone(), false);
            }
        }
    });
}

fn rows(ui: &mut Ui, change: &mut ObjectOverride) {
    let help =
        "It shows only the shadows that fall on it, and the background becomes transparent, to lay onto a photograph.";
    widgets::value_row(ui, "Shadow catcher", help, &mut change.shadow_catcher, false, widgets::switch);
    let label = RichText::new("Subdivision").color(theme::EXPERIMENTAL);
    widgets::value_row(
        ui,
        label,
        "Smooths the mesh. Each level makes four triangles of one.",
        &mut change.subdivision,
        0,
        |ui, level| {
            ui.add(
                widgets::number_field(level)
                    .range(0..=ObjectOverride::MOST_SUBDIVISION)
                    .speed(0.03)
                    .update_while_editing(false),
            )
        },
    );
    widgets::value_row(
        ui,
        "Hidden",
        "Takes it out of the scene, with its light and its shadow.",
        &mut change.hidden,
        false,
        widgets::switch,
    );
    widgets::section(ui, "Seen by", false, |ui| {
        for kind in RayKind::ALL {
            let mut is_seen = !change.hidden_from.contains(&kind);
            widgets::value_row(
                ui,
                format!("{kind:?} rays"),
                "Whether rays of this kind see it.",
                &mut is_seen,
                true,
                widgets::switch,
            );
            change.hidden_from.remove(&kind);
            change.hidden_from.extend((!is_seen).then_some(kind));
        }
    });
}
