//! The ways in which a picture is not quite what was asked for.

use std::collections::BTreeSet;

use super::assets::World;
use super::{Mode, Request};
use crate::abi::MEDIA_CAPACITIES;
use crate::device::{Binary, Build, DeviceInfo, Recipe, Toolchain};
use crate::scene::first_few;
use crate::settings::Applies;
use crate::shot::Shot;
use crate::source::Diagnostic;

/// The window's feature cards and banners say what is withheld or shown as diffuse, and mend it with a click.
pub fn notices(
    request: &Request,
    shot: &Shot,
    device: Option<&DeviceInfo>,
    world: Option<&World>,
    mode: Mode,
) -> Vec<String> {
    let settings = &shot.settings;
    let unknown: Vec<&String> =
        request.preset.settings.keys().filter(|name| settings.schema().find(name).is_none()).collect();
    let explain = |name: &String| settings.schema().get(name).err().map(|error| error.to_string()).unwrap_or_default();
    let mut notices = first_few(unknown.into_iter().map(|name| explain(name) + " It is kept, and has no effect."));
    notices.extend_from_slice(settings.refusals());
    let located = |warning: &Diagnostic| format!("{}:{}: {}", warning.file, warning.line, warning.message);
    notices.extend(first_few(settings.schema().warnings.iter().map(located)));
    notices.extend(settings.withheld().iter().filter(|_| mode != Mode::Window).map(ToString::to_string));
    if device.is_some_and(|device| matches!(device.toolchain, Toolchain::Cubins { .. })) {
        let compiled_in = settings
            .schema()
            .iter()
            .filter(|setting| setting.applies == Applies::Tuning || setting.name == "fast_math");
        let changed = compiled_in.filter(|setting| settings.table()[&setting.name] != *settings.default_of(setting));
        let names = changed.map(|setting| setting.name.clone()).chain(request.compiler_flags.clone()).collect();
        notices.extend(
            listed(&names).map(|names| format!("Prebuilt cubins ignore {names}. Install NVRTC to compile with them.")),
        );
    }
    if !settings.is_experimental() && mode != Mode::Window {
        let names =
            request.preset.objects.iter().filter(|(_, object)| object.subdivision > 0).map(|(name, _)| name.clone());
        notices.extend(
            listed(&names.collect())
                .map(|names| format!("Not subdivided: {names}. Add --set feature_set=experimental.")),
        );
    }
    let Some(World { scene, dressing, environment, .. }) = world else { return notices };
    notices.extend(scene.warnings.iter().chain(&dressing.warnings).chain(&environment.warnings).cloned());
    notices.extend(dressing.parameters.warnings(&settings.schema().pipeline));

    if shot.staging.environment.is_none() && !dressing.is_lit && scene.has_lights() {
        notices.push(
            "The scene's own lights leave it nearly black, so the studio lights it too. Choose the environment \"none\" to see it without."
                .to_owned(),
        );
    }
    let has_camera = |name: &&String| scene.cameras.iter().any(|(known, _)| known == *name);
    notices.extend(
        request
            .preset
            .scene_camera
            .iter()
            .filter(|name| !has_camera(name))
            .map(|name| format!("The scene has no camera {name:?}.")),
    );

    if settings.flag("subsurface") {
        notices.extend(
            listed(&dressing.open_subsurface_objects)
                .map(|names| format!("Subsurface light leaks out of meshes that are not closed: {names}.")),
        );
    } else if mode != Mode::Window {
        let fix = if settings.is_experimental() {
            "Turn on Subsurface"
        } else {
            "Switch to Experimental and turn on Subsurface"
        };
        notices.extend(
            listed(&dressing.subsurface_materials)
                .map(|names| format!("Shown as diffuse: {names}. {fix} to let light into them.")),
        );
    }
    notices
}

fn listed(names: &BTreeSet<String>) -> Option<String> {
    const SHOWN: usize = 4;
    let shown = names.iter().take(SHOWN).map(String::as_str).collect::<Vec<_>>().join(", ");
    (!names.is_empty())
        .then(|| if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown })
}

/// A build that was made for no scene in particular keeps track of only so many media.
pub fn of_build((recipe, build): &(Recipe, Build)) -> Option<String> {
    let (is_general, most) = (!matches!(build.binary, Binary::File(_)), MEDIA_CAPACITIES[1]);
    (is_general && !recipe.fits_a_general_build()).then(|| {
        format!("Ready-made kernels count only {most} media and glass solids in one place, and this scene may have more. Install this device's compiler.")
    })
}
