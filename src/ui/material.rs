//! The selected material's controls. Each shows the value in use, and an edit stores just that field.

use eframe::egui::{Response, RichText, Ui};
use glam::Vec3;

use super::session::Session;
use super::theme;
use super::widgets::{self, Scale};
use crate::abi::Material;
use crate::scene::ObjectInfo;
use crate::settings::{Asset, Look, MaterialOverride};

/// `now` is the material as it renders. `is_shared` if other objects wear it too.
pub fn show(ui: &mut Ui, session: &mut Session, object: &ObjectInfo, name: &str, now: &Material, is_shared: bool) {
    let preset = &mut session.request.preset;
    let own = preset.objects.get(&object.name).and_then(|change| change.material.clone());
    let is_own = &mut session.selection.edits_one_object;
    *is_own |= own.is_some();
    if is_shared || *is_own {
        let help = "Other objects share this material. With this on, your edits leave them as they are.";
        widgets::value_row(ui, "This object only", help, is_own, false, widgets::switch);
    }
    let is_own = *is_own;
    let before = if is_own { own } else { preset.materials.get(name).cloned() }.unwrap_or_default();
    let mut change = before.clone();
    rows(ui, &mut change, now, object);

    preset.change_object(&object.name, |own| own.material = is_own.then(|| change.clone()));
    if !is_own && change != before {
        preset.materials.insert(name.to_owned(), change.clone());
        preset.materials.retain(|_, change| *change != MaterialOverride::default());
    }
    // The automatic environment would go black once something shines.
    if change.emission != before.emission && session.status.scene.as_ref().is_some_and(|(_, dressing)| !dressing.is_lit)
    {
        preset.environment.get_or_insert(Asset::builtin("studio"));
    }
    let wants_subsurface =
        (change.look.is_some() && change.look != before.look) || change.subsurface > before.subsurface.or(Some(0.0));
    if wants_subsurface && !session.settings.flag("subsurface") {
        session.set("feature_set", "experimental");
        session.set("subsurface", true);
        session.report(Ok("Turned on Subsurface, which is experimental, to let light into the material.".to_owned()));
    }
}

/// A row for a field that is absent until it is edited.
fn field<T: Copy + PartialEq>(
    ui: &mut Ui,
    label: impl Into<RichText>,
    help: &str,
    stored: &mut Option<T>,
    now: T,
    control: impl FnOnce(&mut Ui, &mut T) -> Response,
) {
    let before = stored.unwrap_or(now);
    let mut value = before;
    if widgets::control_row(ui, label, help, stored.is_some(), |ui| control(ui, &mut value)) {
        *stored = None;
    } else if value != before {
        *stored = Some(value);
    }
}

fn share(ui: &mut Ui, value: &mut f32) -> Response {
    widgets::slider(ui, value, Scale::SHARE)
}

/// A colour that may exceed 1, as its largest channel and then as a tint.
fn amount_and_tint(
    ui: &mut Ui,
    labels: [RichText; 2],
    help: [&str; 2],
    stored: &mut Option<Vec3>,
    now: Vec3,
    scale: Scale,
) {
    let split =
        |value: Vec3| (value.max_element(), if value == Vec3::ZERO { Vec3::ONE } else { value / value.max_element() });
    let [amount_label, tint_label] = labels;
    field(ui, amount_label, help[0], stored, now, |ui, value| {
        let (mut amount, tint) = split(*value);
        let response = widgets::slider(ui, &mut amount, scale);
        *value = if amount == value.max_element() { *value } else { tint * amount };
        response
    });
    if stored.unwrap_or(now) != Vec3::ZERO {
        field(ui, tint_label, help[1], stored, now, |ui, value| {
            let (amount, mut tint) = split(*value);
            let response = widgets::color(ui, &mut tint);
            *value = if response.changed() { split(tint).1 * amount } else { *value };
            response
        });
    }
}

fn rows(ui: &mut Ui, change: &mut MaterialOverride, now: &Material, object: &ObjectInfo) {
    let amber = |label: &str| RichText::new(label).color(theme::EXPERIMENTAL);
    let (mut look, describe) =
        (change.look, |look: Option<Look>| look.map_or("Its own".to_owned(), |look| format!("{look:?}")));
    widgets::value_row(
        ui,
        amber("Ready-made"),
        "Starts again from a material that light travels into.",
        &mut look,
        None,
        |ui, look| {
            widgets::choice(ui, "look", describe(*look), |ui| {
                [None]
                    .into_iter()
                    .chain(Look::ALL.map(Some))
                    .for_each(|choice| _ = ui.selectable_value(look, choice, describe(choice)));
            })
        },
    );
    if look != change.look {
        *change = MaterialOverride { look, ..MaterialOverride::default() };
    }

    if now.has_textures() || change.textures.is_some() {
        field(
            ui,
            "Textures",
            "They multiply the values below. Bumps and holes stay either way.",
            &mut change.textures,
            true,
            widgets::switch,
        );
    }
    if now.unlit != 0 || change.unlit.is_some() {
        field(
            ui,
            "Unlit",
            "It shows its base colour as it is, whatever the light.",
            &mut change.unlit,
            now.unlit != 0,
            widgets::switch,
        );
    }
    field(
        ui,
        "Base colour",
        "Of the surface, the metal or the glass.",
        &mut change.base_color,
        now.base_color,
        widgets::color,
    );
    field(ui, "Roughness", "0 is polished, and 1 is matt.", &mut change.roughness, now.roughness, share);
    field(ui, "Metal", "Metal covers glass and subsurface.", &mut change.metallic, now.metallic, share);
    field(
        ui,
        "Sheen",
        "The colour of cloth's fibres, which shows at the outline. Black is off.",
        &mut change.sheen_color,
        now.sheen_color,
        widgets::color,
    );
    field(ui, "Clear coat", "A layer of varnish on top.", &mut change.coat, now.coat, share);

    let had_glass = change.transmission.unwrap_or(now.transmission) > 0.0;
    field(ui, "Glass", "The share of light that passes through.", &mut change.transmission, now.transmission, share);
    if change.transmission.unwrap_or(now.transmission) > 0.0 {
        if !had_glass {
            change.thin = Some(!object.is_closed);
        }
        field(
            ui,
            "Thin",
            "A sheet, such as a window pane, does not bend the light.",
            &mut change.thin,
            now.thin != 0,
            widgets::switch,
        );
    }
    field(
        ui,
        "IOR",
        "The index of refraction: 1.33 for water, 1.5 for glass.",
        &mut change.ior,
        now.ior,
        |ui, index| widgets::slider(ui, index, Scale::even(1.0, 3.0)),
    );
    let help = ["The light that it gives off. 1 is as bright as white.", "Of that light."];
    amount_and_tint(
        ui,
        ["Emission".into(), "Emission colour".into()],
        help,
        &mut change.emission,
        now.emission,
        Scale::logarithmic(0.0, 1000.0),
    );

    field(
        ui,
        amber("Subsurface share"),
        "The share of light that travels below the surface.",
        &mut change.subsurface,
        now.subsurface,
        share,
    );
    if change.subsurface.unwrap_or(now.subsurface) > 0.0 {
        field(
            ui,
            amber("Subsurface colour"),
            "The colour that it takes on there.",
            &mut change.subsurface_color,
            now.subsurface_color,
            widgets::color,
        );
        let reach = format!("How far light travels, in the scene's units. This object is {:.3} across.", object.size);
        let (help, scale) =
            ([&reach, "Which colours travel the furthest."], Scale::logarithmic(object.size * 1e-4, object.size));
        amount_and_tint(
            ui,
            [amber("Radius"), amber("Radius tint")],
            help,
            &mut change.subsurface_radius,
            now.subsurface_radius,
            scale,
        );
    }
}
