//! The ways in which a picture is not quite what was asked for.

use std::collections::BTreeSet;

use super::Request;
use super::assets::World;
use crate::device::{DeviceInfo, Toolchain};
use crate::settings::{Applies, Settings};

pub fn notices(
    request: &Request,
    settings: &Settings,
    device: Option<&DeviceInfo>,
    world: Option<&World>,
) -> Vec<String> {
    let unknown = request
        .preset
        .settings
        .keys()
        .filter_map(|name| settings.schema().get(name).err())
        .map(|error| format!("{error} It is kept, and has no effect."));
    let mut notices: Vec<String> = unknown.chain(settings.refusals().iter().cloned()).collect();
    notices.extend(settings.withheld().iter().map(ToString::to_string));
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
    if !settings.is_experimental() {
        let names =
            request.preset.objects.iter().filter(|(_, object)| object.subdivision > 0).map(|(name, _)| name.clone());
        notices.extend(
            listed(&names.collect()).map(|names| {
                format!("Not subdivided: {names}. Switch to Experimental (--set feature_set=experimental).")
            }),
        );
    }
    let Some(World { scene, dressing, environment, .. }) = world else { return notices };
    notices.extend(scene.warnings.iter().chain(&dressing.warnings).chain(&environment.warnings).cloned());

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
    } else {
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
