//! Tests of the shadow catcher.

use anyhow::{Result, ensure};
use glam::{Affine3A, Vec3, vec3};

use super::Test;
use super::bench::{Bench, alone, at, uniform_sky};
use crate::abi::Material;
use crate::image::Picture;
use crate::scene::{Model, builtin, shapes};
use crate::settings::ObjectOverride;

pub const TESTS: &[Test] = &[
    ("catcher: with nothing to cast a shadow, it is invisible", invisible),
    ("catcher: its alpha is the share of the light that is lost", shadow),
    ("catcher: the count of possible splits", splits),
];

const BRANCHED: &str = "feature_set=experimental integrator=branched diffuse_samples=3";

fn show(bench: &mut Bench, model: Model, sky: Picture) -> Result<()> {
    bench.show_with(model, sky, [("Subject", ObjectOverride { shadow_catcher: true, ..ObjectOverride::default() })])
}

/// The catcher is glossy, shadows itself, and has a lamp, a sky and an unlit part.
fn invisible(bench: &mut Bench) -> Result<String> {
    let mut model =
        alone(shapes::knot([2.0, 3.0], [8, 60], |_, _| 0.2), Material::plastic(vec3(0.8, 0.5, 0.3), 0.3), 2.5);
    model.add("Lamp", shapes::cube(), Material::lamp(Vec3::splat(5.0)), at([4.0, 0.0, 2.0], [1.0; 3]));
    let unlit = Material { unlit: 1, ..Material::lambert(Vec3::ONE) };
    model.add("Subject", shapes::square(), unlit, at([0.0, 0.0, 6.0], [4.0; 3]));
    show(bench, model, builtin::sky("studio")?)?;
    for settings in ["", BRANCHED] {
        let picture = bench.render(&format!("{settings} samples=16"))?;
        let most = picture.alpha.iter().copied().reduce(f32::max);
        ensure!(
            most == Some(0.0) && picture.mean().max_element() == 0.0,
            "with {settings:?} its alpha reaches {most:?}"
        );
    }
    Ok("alpha and colour are exactly 0".to_owned())
}

/// A black square hides its form factor of an even sky. An object beside the catcher keeps its colour.
fn shadow(bench: &mut Bench) -> Result<String> {
    let mut model = alone(shapes::square(), Material::lambert(Vec3::splat(0.4)), 0.01);
    model.add("Card", shapes::square(), Material::lambert(Vec3::ZERO), at([0.0, 0.0, 6.0], [6.0, 6.0, 1.0]));
    model.add("Glow", shapes::square(), Material::lamp(Vec3::splat(0.7)), at([-1.0, 0.0, 1e-5], [1.0; 3]));
    show(bench, model, uniform_sky(2.0))?;
    let expected = 4.0 / std::f32::consts::PI * 0.5_f32.sqrt() * 0.5_f32.sqrt().atan();
    let mut seen = Vec::new();
    for settings in ["", BRANCHED] {
        let picture = bench.render(&format!("{settings} width=2 height=1 samples=16384"))?;
        let [glow, caught] = [0, 1].map(|index| picture.pixels[index].extend(picture.alpha_at(index)));
        ensure!(glow.abs_diff_eq(Vec3::splat(0.7).extend(1.0), 1e-3), "with {settings:?} an object reads {glow}");
        ensure!(
            caught.abs_diff_eq(Vec3::ZERO.extend(expected), 0.005),
            "with {settings:?} the shadow reads {caught}, and not {expected}"
        );
        seen.push(format!("{:.4}", caught.w));
    }
    Ok(format!("{} for {expected:.4}", seen.join(" and ")))
}

/// The catcher fills the left half of the picture.
fn splits(bench: &mut Bench) -> Result<String> {
    let mut model = alone(shapes::square(), Material::lambert(Vec3::ONE), 0.5);
    model.objects[0].world_from_object = Affine3A::from_translation(-Vec3::X * 1.0001);
    show(bench, model, uniform_sky(1.0))?;
    for case in ["block_size=20", "block_size=96 subgroups=false", "block_size=1024"] {
        let job = bench.job(&format!("width=66 height=31 samples=4 {case}"))?;
        bench.renderer.start(&job)?;
        let at_first = bench.renderer.progress().possible_splits;
        bench.renderer.finish()?;
        let counts = [at_first, bench.renderer.progress().possible_splits];
        ensure!(counts == [Some(66 * 31), Some(33 * 31)], "with {case} it counted {counts:?} before and after");
    }
    Ok("all 2046 pixels at first, and then the 1023 on the catcher".to_owned())
}
