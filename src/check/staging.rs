//! Tests of lamps, added lights and ground, the lens, the region and the transparent background.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use glam::{DVec3, Vec3, vec3};

use super::Test;
use super::bench::{Bench, alone, at, misses, uniform_sky};
use crate::abi::{Lamp, Material, View};
use crate::scene::{Animated, Model, shapes};
use crate::settings::{Camera, Ground, Light, Overrides};

pub const TESTS: &[Test] = &[
    ("lamps: point, spot and sun, alone and together", lamps),
    ("an added light has its brightness, and an added ground its place", additions),
    ("a lens blurs an edge by its circle of confusion", lens),
    ("a region alone is sampled, and a transparent background has no alpha", framing),
];

/// So little of it is seen that its light is even.
fn white_wall() -> Model {
    alone(shapes::square(), Material::lambert(Vec3::ONE), 0.01)
}

fn lamps(bench: &mut Bench) -> Result<String> {
    let point = Lamp {
        position: vec3(0.0, 1.2, 1.6),
        intensity: Vec3::splat(8.0),
        direction: Vec3::NEG_Z,
        cone_offset: 1.0,
        ..Lamp::default()
    };
    // The wall is at a cosine of 0.8, which is half way through this cone's fade.
    let (spot, sun) = (
        Lamp { cone_scale: 5.0, cone_offset: -3.5, ..point },
        Lamp { is_distant: 1, direction: vec3(0.8, 0.0, -0.6), ..point },
    );
    let cases = [
        ("point", vec![point], 0.0, 1.6),
        ("spot", vec![spot], 0.0, 0.4),
        ("sun", vec![sun], 0.0, 4.8),
        ("all under a sky", vec![point, spot, sun], 1.0, 6.8 + PI),
    ];
    misses(cases.map(|(what, lamps, sky, irradiance)| {
        let lamps = lamps.into_iter().map(|at_rest| Animated { at_rest, track: None }).collect();
        bench.show(Model { lamps, ..white_wall() }, uniform_sky(sky))?;
        bench.estimate("")?.expect(what, irradiance / PI, 0.005)
    }))
}

fn additions(bench: &mut Bench) -> Result<String> {
    // It hangs right before the camera, which does not see it.
    let light = Light {
        kind: None,
        cone: None,
        position: DVec3::Z * 4.0,
        target: DVec3::ZERO,
        size: 0.1,
        brightness: 0.7,
        color: Vec3::ONE,
        visible: false,
    };
    bench.show_dressed(
        white_wall(),
        uniform_sky(0.0),
        &Overrides { lights: [("Key".to_owned(), light)].into(), ..Overrides::default() },
    )?;
    let lit = bench.estimate("")?.expect("the light", 0.7, 0.005);

    // A wall sees the sky in one half, and in the other a ground of albedo 0.3.
    let grounded = Overrides { ground: Some(Ground { height: Some(-0.5), sweep: None }), ..Overrides::default() };
    let mut model = white_wall();
    model.objects[0].world_from_object = at([0.0; 3], [0.01; 3]);
    model.add("Far corner", shapes::cube(), Material::lambert(Vec3::ONE), at([0.0, 0.0, -9.0], [0.01; 3]));
    bench.show_dressed(model, uniform_sky(1.0), &grounded)?;
    misses([lit, bench.estimate("")?.expect("the ground", 0.65, 0.005)])
}

fn lens(bench: &mut Bench) -> Result<String> {
    // A shining half plane at a distance of 5. Focused at 10, a lens of radius 1 sees a disc of radius 0.5 on it.
    let mut share_at = |what: &str, x: f32, focus: f32, expected: f64| {
        let camera = Camera {
            aperture: 2.0,
            focus: Some(DVec3::Z * f64::from(5.0 - focus)),
            ..Camera::looking(vec3(x, 0.0, 5.0), Vec3::X * x, 0.01)
        };
        let mut model = Model { camera: Some(camera), ..Model::default() };
        model.add("Half", shapes::square(), Material::lamp(Vec3::ONE), at([9.0, 0.0, 0.0], [9.0; 3]));
        bench.show_dressed(model, uniform_sky(0.0), &Overrides { has_lens: true, ..Overrides::default() })?;
        bench.estimate("")?.expect(what, expected, 0.005)
    };
    let beyond_half_a_radius = 1.0 / 3.0 - 0.75_f64.sqrt() / (2.0 * PI);
    misses([
        share_at("in focus", 0.01, 5.0, 1.0),
        share_at("on the edge", 0.0, 10.0, 0.5),
        share_at("inside it", 0.25, 10.0, 1.0 - beyond_half_a_radius),
    ])
}

fn framing(bench: &mut Bench) -> Result<String> {
    let model = alone(shapes::square(), Material::lamp(Vec3::ONE), 4.0);
    bench.show_dressed(model, uniform_sky(1.0), &Overrides { is_transparent: true, ..Overrides::default() })?;
    let whole = bench.render("samples=4")?;
    let seen = [(2, 2), (12, 12)].map(|(x, y)| (whole.at(x, y).x, whole.alpha_at((y * 24 + x) as usize)));
    ensure!(seen == [(0.0, 0.0), (1.0, 1.0)], "the background and the square have the light and alpha {seen:?}");
    let depth = bench.renderer.picture(View(crate::abi::Name::of("depth")))?.at(12, 12).x;
    ensure!((depth - 5.0).abs() < 1e-5, "the square is at a depth of {depth}, not 5");

    bench
        .run("samples=96 adaptive=true force_unconverged=true region_left=0.75 region_right=0.25 region_bottom=0.5")?;
    let (progress, samples) = (bench.renderer.progress(), bench.renderer.picture(View::SAMPLES)?);
    let counts = (progress.total_samples, progress.active_pixels, samples.at(6, 11).x, samples.at(5, 11).x);
    ensure!(counts == (144 * 96, Some(144), 96.0, 0.0), "a region of 12 x 12 pixels gives the counts {counts:?}");
    Ok("144 of 576 pixels".to_owned())
}
