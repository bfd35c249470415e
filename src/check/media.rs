//! Tests of absorbing and scattering media.

use anyhow::Result;
use glam::{Affine3A, Vec3, vec3};

use super::Test;
use super::bench::{Bench, alone, at, ball, front_view, misses, uniform_sky};
use crate::abi::Material;
use crate::scene::{Model, shapes};
use crate::settings::{Camera, ObjectOverride, RayKind};

pub const TESTS: &[Test] = &[
    ("media: Beer's law, from outside, inside and in shadows", beer),
    ("media: a dense one gives no NaN, and a hidden one is entered and left", awkward),
    ("media: a furnace", furnace),
    ("media: single scattering in a slab", single_scattering),
    ("media: light sampling changes only the noise", light_sampling),
];

const ABSORPTION: Vec3 = vec3(0.2, 0.5, 1.5);

fn beer(bench: &mut Bench) -> Result<String> {
    let (ink, through) = (Material::fog(ABSORPTION, Vec3::ZERO, 0.0), |length: f32| (-ABSORPTION * length).exp());
    let slabs = |material: Material, spans: &[[f32; 2]]| {
        let mut model = front_view(0.01);
        for [near, far] in spans {
            model.add(
                "Slab",
                shapes::cube(),
                material,
                at([0.3, 0.1, near.midpoint(*far)], [9.0, 9.0, (near - far) / 2.0]),
            );
        }
        model
    };
    let narrow = Some(Camera::looking(Vec3::Z * 5.0, Vec3::ZERO, 0.1));
    let many: Vec<[f32; 2]> = (0..10).map(|index| [0.1 - 0.3 * index as f32, -0.3 * index as f32]).collect();
    // Glass of index 1.5 reflects 4% at each face, also back and forth inside.
    let (glass, inside) = (Material { ior: 1.5, ..ink }, through(2.0));
    let of_glass = 0.04 + 0.96 * 0.96 * inside / (1.0 - 0.04 * inside);

    let mut shadowed = slabs(ink, &[[8.0, 7.0]]);
    shadowed.add("Floor", shapes::square(), Material::lambert(Vec3::ONE), Affine3A::IDENTITY);
    shadowed.add("Lamp", shapes::square(), Material::lamp(Vec3::splat(1e6)), at([0.0, 0.0, 10.0], [0.01, -0.01, -1.0]));
    let cases = [
        ("a slab", slabs(ink, &[[1.0, -1.0]]), 1.0, through(2.0)),
        ("ten slabs", slabs(ink, &many), 1.0, through(1.0)),
        ("an overlap", slabs(ink, &[[1.0, -0.5], [0.5, -1.0]]), 1.0, through(3.0)),
        ("from inside", slabs(ink, &[[6.0, 3.5], [1.0, 0.5]]), 1.0, through(2.0)),
        ("from inside, in perspective", Model { camera: narrow, ..slabs(ink, &[[6.0, 3.5]]) }, 1.0, through(1.5)),
        ("glass", slabs(glass, &[[1.0, -1.0]]), 1.0, of_glass),
        ("a shadow", shadowed, 0.0, through(1.0) * 4.0 / std::f32::consts::PI),
    ];
    misses(cases.map(|(what, model, sky, expected)| {
        bench.show(model, uniform_sky(sky))?;
        bench.estimate("")?.expect(what, expected, 0.003)
    }))
}

fn awkward(bench: &mut Bench) -> Result<String> {
    // Across this ball, light falls through the smallest floats to 0.
    let glass = |absorption: Vec3| Material { ior: 1.5, ..Material::fog(absorption, Vec3::ZERO, 0.0) };
    bench.show(ball(glass(vec3(48.0, 200.0, 300.0))), uniform_sky(1.0))?;
    bench.render("")?;

    // Paths enter the pane and never meet its back. The wall behind it reads as it does without the ink.
    let mut wall_behind = |absorption: Vec3| {
        let mut model = alone(shapes::square(), Material::lambert(Vec3::splat(0.5)), 0.01);
        model.add("Pane", shapes::cube(), glass(absorption), at([0.0, 0.0, 3.0], [0.02; 3]));
        model.add("Lamp", shapes::cube(), Material::lamp(Vec3::splat(9.0)), at([3.0, 0.0, 2.0], [1.0; 3]));
        let hidden = ObjectOverride { hidden_from: [RayKind::Transmission].into(), ..ObjectOverride::default() };
        bench.show_with(model, uniform_sky(0.0), [("Pane", hidden)])?;
        bench.estimate("")
    };
    let clear = wall_behind(Vec3::ZERO)?;
    let mut figures = vec![wall_behind(ABSORPTION)?.expect("behind a hidden pane", clear, 0.01)];

    // The wall and its lamp are in a tank that the camera does not see, from outside it or from inside.
    for (what, reach) in [("into a hidden tank", 4.0), ("within one", 9.0)] {
        let mut wall_in = |absorption: Vec3| {
            let mut model = alone(shapes::square(), Material::lambert(Vec3::ONE), 0.01);
            model.add("Tank", shapes::cube(), glass(absorption), at([0.0; 3], [reach; 3]));
            model.add("Lamp", shapes::cube(), Material::lamp(Vec3::splat(1e6)), at([1.2, 0.0, 1.6], [0.002; 3]));
            let hidden = ObjectOverride { hidden_from: [RayKind::Camera].into(), ..ObjectOverride::default() };
            bench.show_with(model, uniform_sky(0.0), [("Tank", hidden)])?;
            bench.estimate("max_bounces=0")
        };
        let expected = wall_in(Vec3::ZERO)?.mean.as_vec3() * (-2.0 * ABSORPTION).exp();
        figures.push(wall_in(ABSORPTION)?.expect(what, expected, 0.01));
    }
    misses(figures)
}

fn furnace(bench: &mut Bench) -> Result<String> {
    let fog = |anisotropy: f32| Material::fog(Vec3::ZERO, vec3(1.0, 1.5, 2.0), anisotropy);
    let mut around_camera = alone(shapes::sphere(16), Material::lambert(Vec3::ONE), 3.0);
    around_camera.add("Fog", shapes::cube(), Material::fog(Vec3::ZERO, Vec3::splat(0.2), 0.0), at([0.0; 3], [6.0; 3]));
    let cases = [
        ("even", ball(fog(0.0))),
        ("forward", ball(fog(0.8))),
        ("in glass", ball(Material { ior: 1.4, ..fog(-0.3) })),
        ("around the camera", around_camera),
    ];
    misses(cases.map(|(what, model)| {
        bench.show(model, uniform_sky(1.0))?;
        bench.estimate("")?.expect(what, 1.0, 0.01)
    }))
}

/// A slab in a black world, lit and seen head on. Light that turns right round, once, has a closed form.
fn single_scattering(bench: &mut Bench) -> Result<String> {
    let scattering = vec3(0.3, 0.6, 0.9);
    misses([0.0, -0.5_f32].map(|g| {
        let mut model = alone(shapes::cube(), Material::fog(ABSORPTION, scattering, g), 0.01);
        model.add("Sun", shapes::square(), Material::lamp(Vec3::splat(1e8)), at([0.0, 0.0, 2e4], [1.0, -1.0, -1.0]));
        bench.show(model, uniform_sky(0.0))?;
        let (extinction, phase) =
            (ABSORPTION + scattering, (1.0 - g) / (4.0 * std::f32::consts::PI * (1.0 + g).powi(2)));
        let expected = scattering * phase * (1.0 - (-4.0 * extinction).exp()) / (2.0 * extinction);
        bench.estimate("max_bounces=0")?.expect(&format!("g={g}"), expected, 0.005)
    }))
}

fn light_sampling(bench: &mut Bench) -> Result<String> {
    let mut model = alone(
        shapes::sphere(16),
        Material { ior: 1.3, roughness: 0.4, ..Material::fog(ABSORPTION, Vec3::ONE, 0.0) },
        4.0,
    );
    model.add(
        "Fog",
        shapes::cube(),
        Material::fog(Vec3::splat(0.05), vec3(0.2, 0.3, 0.4), 0.5),
        at([0.0; 3], [2.0; 3]),
    );
    model.add("Lamp", shapes::cube(), Material::lamp(Vec3::splat(3.0)), at([3.5, 0.0, 0.0], [1.0, 3.0, 3.0]));
    bench.show(model, uniform_sky(0.3))?;
    let without = bench.estimate("light_sampling=false samples=256")?;
    misses([bench.estimate("samples=128")?.expect("with it", without, 0.01)])
}
