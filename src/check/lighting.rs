//! Tests of emitters, the environment and the bounce count.

use anyhow::{Result, ensure};
use glam::{Affine3A, Vec3, Vec4, vec3};

use super::Test;
use super::bench::{Bench, alone, at, ball, front_view, misses, uniform_sky};
use crate::abi::{self, Material};
use crate::image::Picture;
use crate::scene::{Model, builtin, shapes};
use crate::settings::Camera;

pub const TESTS: &[Test] = &[
    ("a closed box sums its bounces", closed_box),
    ("a square lamp gives its form factor", form_factor),
    ("light sampling changes only the noise", light_sampling),
    ("the environment's poles, seam and rotation", environment_lookup),
    ("a shadow turns with the environment", turning_shadow),
    ("bad environment texels give a finite picture", bad_texels),
    ("half-float images give the same light", half_images),
    ("the clamp keeps the hue, and spares direct light", clamp),
];

/// Walls that emit 1 and reflect half give 1 + 1/2 + 1/4 and so on.
fn closed_box(bench: &mut Bench) -> Result<String> {
    let walls = Material { emission: Vec3::ONE, double_sided: 1, ..Material::lambert(Vec3::splat(0.5)) };
    let camera = Some(Camera::looking(vec3(0.2, 0.1, 0.5), vec3(-1.0, -0.6, -1.0), 80.0));
    bench.show(Model { camera, ..alone(shapes::cube(), walls, 1.0) }, uniform_sky(100.0))?;
    let cases = [(0, 1.5), (1, 1.75), (3, 1.9375), (256, 2.0)];
    misses(cases.map(|(bounces, expected)| {
        bench.estimate(&format!("max_bounces={bounces}"))?.expect(&format!("{bounces} bounces"), expected, 0.003)
    }))
}

/// The middle of a white floor, one half-width under a lamp of radiance 1.
fn form_factor(bench: &mut Bench) -> Result<String> {
    let expected = 4.0 / std::f64::consts::PI * 0.5_f64.sqrt() * 0.5_f64.sqrt().atan();
    let mut lit = |what: &str, scale: Vec3, double_sided: u32| {
        let mut model = alone(shapes::square(), Material::lambert(Vec3::ONE), 0.01);
        model.add(
            "Lamp",
            shapes::square(),
            Material { double_sided, ..Material::lamp(Vec3::ONE) },
            Affine3A::from_translation(Vec3::Z * 6.0) * Affine3A::from_scale(scale * 6.0),
        );
        bench.show(model, uniform_sky(0.0))?;
        let estimate = bench.estimate("max_bounces=0")?;
        if scale.z > 0.0 && double_sided == 0 {
            ensure!(estimate.mean.max_element() == 0.0, "a one-sided lamp shines from its back");
            return Ok(format!("{what} 0%"));
        }
        estimate.expect(what, expected, 0.003)
    };
    misses([
        lit("facing", vec3(1.0, -1.0, -1.0), 0),
        lit("mirrored", vec3(-1.0, -1.0, -1.0), 0),
        lit("double-sided", Vec3::ONE, 1),
        lit("facing away", Vec3::ONE, 0),
    ])
}

/// Glossy and glass things under lamps and a sky with a bright side.
pub fn show_still_life(bench: &mut Bench, ball_material: Material) -> Result<()> {
    let (model, sky) = still_life(ball_material);
    bench.show(model, sky)
}

pub fn still_life(ball_material: Material) -> (Model, Picture) {
    let mut model = alone(shapes::sphere(24), ball_material, 3.5);
    let at = |x: f32, y: f32, z: f32, size: f32| at([x, y, z], [size; 3]);
    model.add("Wall", shapes::square(), Material::plastic(vec3(0.6, 0.5, 0.4), 0.5), at(0.0, 0.0, -1.2, 4.0));
    model.add("Glass", shapes::sphere(16), Material::glass(Vec3::ONE, 0.4), at(-1.2, -1.2, 0.0, 0.5));
    model.add(
        "Warm lamp",
        shapes::cube(),
        Material { double_sided: 1, ..Material::lamp(vec3(3.0, 2.0, 1.0)) },
        at(3.0, 1.0, 2.0, 1.0),
    );
    model.add("Cool lamp", shapes::sphere(8), Material::lamp(vec3(1.0, 2.0, 4.0)), at(-1.0, 3.0, 1.0, 1.0));
    (model, Picture::from_fn(16, 8, |x, y| Vec3::splat(if x < 4 && y < 5 { 1.5 } else { 0.1 })))
}

fn light_sampling(bench: &mut Bench) -> Result<String> {
    show_still_life(bench, Material::metal(Vec3::splat(0.9), 0.4))?;
    misses([0, 90].map(|rotation| {
        let without = bench.estimate(&format!("environment_rotation={rotation} samples=256 light_sampling=false"))?;
        bench.estimate(&format!("environment_rotation={rotation} samples=128"))?.expect(
            &format!("turned by {rotation}"),
            without,
            0.01,
        )
    }))
}

fn environment_lookup(bench: &mut Bench) -> Result<String> {
    let mut look = |sky: &Picture, towards: Vec3, rotation: u32| -> Result<Vec3> {
        let camera = Some(Camera { orthographic_height: Some(1.0), ..Camera::looking(Vec3::ZERO, towards, 35.0) });
        bench.show(Model { camera, ..Model::default() }, sky.clone())?;
        Ok(bench.render(&format!("width=1 height=1 samples=1 environment_rotation={rotation}"))?.at(0, 0))
    };
    let top_row = Picture::from_fn(8, 4, |_, y| Vec3::splat(f32::from(y == 0)));
    ensure!(
        look(&top_row, Vec3::NEG_Y, 0)? == Vec3::ZERO && look(&top_row, Vec3::Y, 0)? == Vec3::ONE,
        "one pole leaks into the other"
    );

    // Red is u, and green is smooth across the seam.
    let chart = Picture::from_fn(64, 4, |x, _| {
        vec3((x as f32 + 0.5) / 64.0, 2.0 + (x as f32 / 64.0 * std::f32::consts::TAU).sin(), 0.0)
    });
    for (towards, rotation, u) in
        [(Vec3::X, 0, 0.5), (Vec3::Z, 0, 0.75), (Vec3::NEG_Z, 0, 0.25), (Vec3::NEG_Z, 90, 0.5)]
    {
        let seen = look(&chart, towards, rotation)?.x;
        ensure!((seen - u).abs() < 1e-3, "towards {towards}, turned by {rotation}, u is {seen} and not {u}");
    }
    let tear = (look(&chart, vec3(-1.0, 0.0, 1e-4), 0)?.y - look(&chart, vec3(-1.0, 0.0, -1e-4), 0)?.y).abs();
    ensure!(tear < 1e-3, "the seam tears by {tear}");
    Ok(format!("the seam's sides differ by {tear:.5}"))
}

/// A low sun over +x, and a post on a floor that is seen from above, with -z at the top.
fn turning_shadow(bench: &mut Bench) -> Result<String> {
    let camera =
        Camera { orthographic_height: Some(6.0), up: Vec3::NEG_Z, ..Camera::looking(Vec3::Y * 9.0, Vec3::ZERO, 35.0) };
    let mut model = Model { camera: Some(camera), ..Model::default() };
    model.add("Floor", shapes::cube(), Material::lambert(Vec3::ONE), at([0.0, -1.0, 0.0], [9.0, 1.0, 9.0]));
    model.add("Post", shapes::cube(), Material::lambert(Vec3::ZERO), at([0.0, 2.0, 0.0], [0.9, 2.0, 0.9]));
    bench.show(model, Picture::from_fn(65, 32, |x, y| Vec3::splat(if (x, y) == (32, 10) { 1000.0 } else { 0.0 })))?;
    for (rotation, expected) in [(0, [0, 1]), (90, [1, 2])] {
        let picture = bench.render(&format!("width=3 height=3 max_bounces=0 environment_rotation={rotation}"))?;
        let brightness = |&[x, y]: &[u32; 2]| (picture.at(x, y).x * 1e4) as u32;
        let darkest = [[0, 1], [2, 1], [1, 0], [1, 2]].into_iter().min_by_key(brightness);
        ensure!(
            darkest == Some(expected),
            "turned by {rotation}, the shadow is in pixel {darkest:?}, not {expected:?}"
        );
    }
    Ok("from -x to +z".to_owned())
}

fn bad_texels(bench: &mut Bench) -> Result<String> {
    let mut sky = builtin::sky("studio")?;
    for (texel, value) in sky.pixels[40_000..].iter_mut().zip([f32::NAN, f32::INFINITY, -3.0, 100_000.0]) {
        *texel = Vec3::splat(value);
    }
    bench.show(ball(Material::plastic(Vec3::ONE, 0.3)), sky)?;
    let mean = bench.render("")?.mean();
    ensure!(mean.is_finite() && mean.min_element() > 0.0, "the picture's mean is {mean}");

    bench.show(ball(Material::plastic(Vec3::ONE, 0.3)), uniform_sky(0.0))?;
    ensure!(bench.render("")?.mean().max_element() == 0.0, "a black sky gives light");
    bench.show(front_view(1.0), uniform_sky(100_000.0))?;
    ensure!(bench.render("samples=1")?.at(0, 0).x == 100_000.0, "a texel of 100,000 does not survive");
    Ok(format!("the mean is {:.2}", mean.x))
}

fn half_images(bench: &mut Bench) -> Result<String> {
    let mut sky = builtin::sky("sunset")?;
    sky.pixels[30_000] = Vec3::splat(200_000.0);
    bench.show(alone(shapes::sphere(24), Material::plastic(Vec3::splat(0.5), 0.5), 4.0), sky)?;
    let (full, half) = (bench.render("")?, bench.render("half_images=true")?);
    let miss = full
        .pixels
        .iter()
        .zip(&half.pixels)
        .map(|(full, half)| (half / full - 1.0).abs().max_element())
        .fold(0.0, f32::max);
    ensure!(miss > 0.0 && miss < 0.002, "the worst pixel is off by {:.3}%", miss * 100.0);
    Ok(format!("the worst pixel is off by {:.3}%", miss * 100.0))
}

fn clamp(bench: &mut Bench) -> Result<String> {
    bench.show(ball(Material::lambert(Vec3::ONE)), uniform_sky(50.0))?;
    let direct = bench.estimate("clamp=10 max_bounces=0")?.expect("direct light", 50.0, 0.01);
    let clamped = bench.renderer.stage.probe(abi::PROBE_CLAMP, &[Vec4::new(100.0, 50.0, 0.0, 1.0)])?[0].truncate();
    ensure!(clamped.abs_diff_eq(vec3(10.0, 5.0, 0.0), 1e-4), "(100, 50, 0) became {clamped}");
    misses([direct])
}
