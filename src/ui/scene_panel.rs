//! The left panel's controls that are not settings: the materials' looks, the environment and the camera.

use std::collections::BTreeSet;

use eframe::egui::{self, DragValue, RichText, Ui};

use super::commands::Command;
use super::dialogs::Purpose;
use super::session::Session;
use super::{theme, widgets};
use crate::scene::builtin;
use crate::settings::{Asset, Look, MaterialOverride};

/// More materials than this scroll by themselves.
const MATERIAL_ROWS: f32 = 6.5;

pub fn materials(ui: &mut Ui, session: &mut Session) {
    let Some((scene, dressing)) = session.status.scene.clone() else { return };
    let mut names: Vec<&String> = scene.material_names.iter().collect::<BTreeSet<_>>().into_iter().collect();
    names.sort_by_cached_key(|name| name.to_lowercase());
    let height = MATERIAL_ROWS * (theme::ROW_HEIGHT + ui.spacing().item_spacing.y);

    egui::ScrollArea::vertical().id_salt("materials").max_height(height).show_rows(
        ui,
        theme::ROW_HEIGHT,
        names.len(),
        |ui, visible| {
            for &name in &names[visible] {
                let before = session.request.preset.materials.get(name).and_then(|change| change.look);
                let (mut look, scatters) = (before, dressing.subsurface_materials.contains(name));
                let describe = |look: Option<Look>| look.map_or("Its own".to_owned(), |look| format!("{look:?}"));
                let label = RichText::new(name).color(if scatters { theme::EXPERIMENTAL } else { theme::TEXT });
                let help = format!(
                    "Makes the material {name:?} skin, wax or jade, which need Subsurface to be more than diffuse."
                );
                let is_reset = widgets::control_row(ui, label, &help, before.is_some(), |ui| {
                    widgets::choice(ui, name, describe(before), |ui| {
                        for choice in [None].into_iter().chain(Look::ALL.map(Some)) {
                            ui.selectable_value(&mut look, choice, describe(choice));
                        }
                    })
                });
                if is_reset || look != before {
                    let changes = &mut session.request.preset.materials;
                    changes.entry(name.clone()).or_default().look = look.filter(|_| !is_reset);
                    changes.retain(|_, change| *change != MaterialOverride::default());
                }
            }
        },
    );
}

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
        session.open_environment(chosen.filter(|_| !is_reset));
    }
}

pub fn camera(ui: &mut Ui, session: &mut Session) {
    let (Some(before), Some((scene, _))) = (session.camera(), &session.status.scene) else { return };
    let (mut camera, own) = (before, scene.camera());
    let speed = before.position.distance(before.target) / 300.0;

    let points = [
        ("Position", "Where the camera is.", &mut camera.position, own.position),
        ("Target", "What it looks at and orbits around.", &mut camera.target, own.target),
    ];
    for (label, help, point, own) in points {
        let is_reset = widgets::control_row(ui, label, help, *point != own, |ui| {
            ui.spacing_mut().button_padding.x = 2.0;
            let width = (ui.available_width() - 2.0 * ui.spacing().item_spacing.x) / 3.0;
            let [x, y, z] = [0, 1, 2].map(|axis| {
                ui.add_sized(
                    [width, theme::ROW_HEIGHT],
                    DragValue::new(&mut point[axis]).speed(speed).update_while_editing(false),
                )
            });
            x | y | z
        });
        if is_reset {
            *point = own;
        }
    }
    let is_reset = widgets::control_row(
        ui,
        "Field of view",
        "From the bottom of the picture to its top.",
        camera.field_of_view != own.field_of_view,
        |ui| {
            let field = DragValue::new(&mut camera.field_of_view)
                .range(0.1..=170.0)
                .clamp_existing_to_range(false)
                .speed(0.2)
                .suffix("°");
            ui.add_enabled(before.orthographic_height.is_none(), field)
                .on_disabled_hover_text("This camera is orthographic.")
        },
    );
    if is_reset {
        camera.field_of_view = own.field_of_view;
    }
    if camera != before && camera.validate().is_ok() {
        session.request.preset.camera = Some(camera);
    }
}
