//! Whether a scene's own lights show it. Only a picture can tell a lamp in a room from a glowing button on a model.
//!
//! It takes a few thumbnails with the kernels that are linked in. So the answer does not depend on the device, the settings or any edit.

use std::time::Duration;

use anyhow::Result;
use glam::Vec3;

use super::{Job, Renderer};
use crate::abi::View;
use crate::device::{self, Backend, Binary};
use crate::image::luminance;
use crate::scene::{Dressing, Environment, Scene};
use crate::settings::{Camera, Overrides, Schema, Settings, Viewpoint};

const SETTINGS: &str = "samples = 32\nadaptive = false\nmax_bounces = 6\nfilter = 'box'";
const SIZE: [u32; 2] = [32, 20];
const MOST_CAMERA_STOPS: usize = 24;
/// A screen shows less luminance than this as black, or nearly so.
const DARK: f32 = 0.01;
/// The share of the surfaces in view that must reflect light. Whoever placed a camera may want a dark scene, and a bare model must be seen whole.
const ENOUGH_FOR_A_CAMERA: f32 = 0.05;
const ENOUGH_FOR_A_MODEL: f32 = 0.4;
/// A subject that glows by itself needs no other light if this much of it shows.
const ENOUGH_GLOW: f32 = 0.75;

/// The first view in which they do. It runs kernels, so call it in a child process.
pub fn lit_view(scene: &Scene) -> Result<Option<Camera>> {
    let mut renderer = Renderer::new(device::open(&device::list(Backend::Cpu)[0])?, Duration::from_millis(50));
    let dressing = Dressing::new(scene, &Overrides::default());
    renderer.stage.load(&Binary::Linked { experimental: false }, &Schema::shipped().pipeline, None)?;
    renderer.stage.copy_geometry(scene)?;
    renderer.stage.set_dressing(scene, &dressing)?;
    renderer.stage.set_environment(&Environment::default(), false)?;
    let settings = Settings::resolve(&Schema::shipped(), &SETTINGS.parse()?);

    // Each view has the share that is enough, and whether a surface that glows counts as lit.
    let mut views: Vec<(Viewpoint, f32, bool)> =
        scene.camera_stops.iter().take(MOST_CAMERA_STOPS).map(|&stop| (stop, ENOUGH_FOR_A_CAMERA, true)).collect();
    if views.is_empty() {
        // A room may be open on any side, and is lit if its walls are.
        let framing = scene.framing();
        let from = |side: Vec3| Camera { position: framing.target + (side * framing.distance()).as_dvec3(), ..framing };
        views.push((framing.into(), ENOUGH_FOR_A_MODEL, true));
        views.extend(
            Vec3::AXES
                .into_iter()
                .flat_map(|axis| [axis, -axis])
                .map(|side| (from(side).into(), ENOUGH_FOR_A_MODEL, false)),
        );
    }
    for (viewpoint, enough, counts_glow) in views {
        renderer.start(&Job::new(&settings, SIZE, viewpoint.relative_to(scene.origin)))?;
        renderer.finish()?;
        let (light, objects) = (renderer.picture(View::COMBINED)?, renderer.picture(View::OBJECT)?);
        let albedos = renderer.picture(View::ALBEDO)?;
        let is_lit = |((&light, object), albedo): ((&Vec3, &Vec3), Vec3)| {
            let part = dressing.parts.get((object.y as usize).checked_sub(1)?)?;
            let glows = dressing.materials[part.material as usize].emission != Vec3::ZERO;
            // No light would show a black surface.
            let shows = luminance(light) > DARK;
            (shows || luminance(albedo) > DARK).then_some([shows && !glows, shows && counts_glow])
        };
        let surfaces: Vec<[bool; 2]> =
            light.pixels.iter().zip(&objects.pixels).zip(albedos.pixels).filter_map(is_lit).collect();
        let share =
            |kind: usize| surfaces.iter().filter(|surface| surface[kind]).count() as f32 / surfaces.len() as f32;
        if share(0) > enough || share(1) > ENOUGH_GLOW {
            return Ok(Some(viewpoint.camera));
        }
    }
    Ok(None)
}
