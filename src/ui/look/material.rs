//! The selected material's controls. Each shows the value in use, and an edit stores just that field.

use eframe::egui::{Response, RichText, Ui};
use glam::Vec3;

use crate::abi::Material;
use crate::document::Edit;
use crate::scene::{Dressing, ObjectInfo};
use crate::settings::{Amount, Asset, Look, MaterialOverride, ObjectOverride, ParameterKind, Settings, Tier};
use crate::ui::session::Session;
use crate::ui::widgets::{self, Scale};
use crate::ui::widgets::{color, theme};

/// `index` is that of the material as it renders, in `dressing`. `is_shared` if other objects wear it too.
pub fn show(
    ui: &mut Ui,
    session: &mut Session,
    object: &ObjectInfo,
    dressing: &Dressing,
    index: usize,
    is_shared: bool,
) {
    let (name, now) = (&dressing.material_names[index], &dressing.materials[index]);
    let of_object = session.preset().objects.get(&object.name).cloned().unwrap_or_default();
    let own = of_object.material.clone();
    let is_own = &mut session.selection.edits_one_object;
    *is_own |= own.is_some();
    if is_shared || *is_own {
        let help = "Other objects share this material. With this on, your edits leave them as they are.";
        widgets::value_row(ui, "This object only", help, is_own, false, widgets::switch);
    }
    let is_own = *is_own;
    let before = if is_own { own } else { session.preset().materials.get(name).cloned() }.unwrap_or_default();
    let mut change = before.clone();
    rows(ui, &mut change, now, now.has_textures() || dressing.parameters.has_textures(index), object);

    let mut edits =
        declared_rows(ui, &session.settings, &mut change, |name| dressing.parameters.get(index, name).value);
    let own = is_own.then(|| change.clone()).filter(|own| *own != MaterialOverride::default());
    if own != of_object.material {
        edits.push(Edit::Object(object.name.clone(), ObjectOverride { material: own, ..of_object }));
    }
    if !is_own && change != before {
        edits.push(Edit::Material(name.to_owned(), change.clone()));
    }
    // The automatic environment would go black once something shines.
    let has_the_studio = session.preset().environment.is_none()
        && session.status.scene.as_ref().is_some_and(|(_, dressing)| !dressing.is_lit);
    if change.emission != before.emission && has_the_studio {
        edits.push(Edit::Environment(Some(Asset::builtin("studio"))));
    }
    let wants_subsurface = (change.look.is_some_and(Look::has_subsurface) && change.look != before.look)
        || change.subsurface > before.subsurface.or(Some(0.0));
    if wants_subsurface && !session.settings.flag("subsurface") {
        edits.push(Edit::set("subsurface", true).with_experimental());
        session.report(Ok("Turned on Subsurface, which is experimental, to let light into the material.".to_owned()));
    }
    if !edits.is_empty() {
        session.edit(Edit::Several(edits));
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
            let response = color::swatch(ui, &mut tint);
            *value = if response.changed() { split(tint).1 * amount } else { *value };
            response
        });
    }
}

fn rows(ui: &mut Ui, change: &mut MaterialOverride, now: &Material, has_textures: bool, object: &ObjectInfo) {
    let amber = |label: &str| RichText::new(label).color(theme::EXPERIMENTAL);
    let (mut look, describe) =
        (change.look, |look: Option<Look>| look.map_or("Its own".to_owned(), |look| format!("{look:?}")));
    widgets::value_row(
        ui,
        "Ready-made",
        "Starts again from a common material. Those in amber let light travel inside, and Skin keeps the colour texture.",
        &mut look,
        None,
        |ui, look| {
            widgets::choice(ui, "look", describe(*look), |ui| {
                [None].into_iter().chain(Look::ALL.map(Some)).for_each(|choice| {
                    _ = ui.selectable_value(
                        look,
                        choice,
                        if choice.is_some_and(Look::has_subsurface) {
                            amber(&describe(choice))
                        } else {
                            describe(choice).into()
                        },
                    )
                });
            })
        },
    );
    if look != change.look {
        *change = MaterialOverride { look, ..MaterialOverride::default() };
    }

    if has_textures || change.textures.is_some() {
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
        color::swatch,
    );
    field(ui, "Roughness", "0 is polished, and 1 is matt.", &mut change.roughness, now.roughness, share);
    field(ui, "Metal", "Metal covers glass and subsurface.", &mut change.metallic, now.metallic, share);
    field(
        ui,
        "Sheen",
        "The colour of cloth's fibres, which shows at the outline. Black is off.",
        &mut change.sheen_color,
        now.sheen_color,
        color::swatch,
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
        amber("Subsurface"),
        "The share of light that travels below the surface.",
        &mut change.subsurface,
        now.subsurface,
        share,
    );
    if change.subsurface.unwrap_or(now.subsurface) > 0.0 {
        field(
            ui,
            amber("Inner colour"),
            "The colour that it takes on there.",
            &mut change.subsurface_color,
            now.subsurface_color,
            color::swatch,
        );
        let reach = format!("How far light travels. This object is {:.3} m across.", object.size);
        let (help, scale) = (
            [&reach, "Which colours travel the furthest."],
            Scale { unit: " m", ..Scale::logarithmic(object.size * 1e-4, object.size) },
        );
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

/// The parameters that the kernels declare. Returns the edits that turn on the feature of one that is changed.
fn declared_rows(
    ui: &mut Ui,
    settings: &Settings,
    change: &mut MaterialOverride,
    given: impl Fn(&str) -> Option<Amount>,
) -> Vec<Edit> {
    let (schema, mut stored, mut edits) = (settings.schema(), change.parameters.take().unwrap_or_default(), Vec::new());
    for parameter in schema.pipeline.parameters.iter().filter(|parameter| parameter.is.kind != ParameterKind::Texture) {
        let (name, declared) = (parameter.name, &parameter.is);
        let feature = parameter.feature.map(|index| &schema.features[index]);
        // The rest of a feature's parameters show once the one that it is used by is set.
        let lead = feature.and_then(|feature| feature.is.used_by).filter(|lead| *lead != name);
        if lead.is_some_and(|lead| given(&lead).unwrap_or_default() == Amount::default()) {
            continue;
        }
        let is_experimental = feature.is_some_and(|feature| feature.is.tier == Tier::Experimental);
        let label = RichText::new(declared.label.clone().unwrap_or_else(|| name.label()));
        let label = if is_experimental { label.color(theme::EXPERIMENTAL) } else { label };
        let before = stored.remove(&*name);
        let (mut value, now) = (before, Amount(declared.accept(given(&name).unwrap_or(declared.default))));
        field(ui, label, &declared.help, &mut value, now, |ui, Amount(value)| match declared.kind {
            ParameterKind::Color => color::swatch(ui, value),
            _ => {
                let [low, high] = declared.slider.unwrap_or(declared.range);
                let response = widgets::slider(ui, &mut value.x, Scale::even(low, high));
                *value = Vec3::splat(value.x);
                response
            }
        });
        stored.extend(value.map(|value| (name.into(), value)));
        if let Some(feature) =
            feature.filter(|feature| value.is_some() && value != before && !feature.is_in(settings.features()))
        {
            let (setting, on) = feature.switch();
            edits.push(if is_experimental {
                Edit::set(&setting, on).with_experimental()
            } else {
                Edit::set(&setting, on)
            });
        }
    }
    change.parameters = Some(stored).filter(|stored| !stored.is_empty());
    edits
}
