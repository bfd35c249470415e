//! Tests of solids and lamps that touch, overlap, or hold one another.

use std::f64::consts::PI;

use anyhow::Result;
use glam::{Affine3A, Vec3};

use super::Test;
use super::bench::{Bench, alone, at, front_view, misses, uniform_sky};
use crate::abi::Material;
use crate::scene::{Model, shapes};

pub const TESTS: &[Test] = &[
    ("contact: glass refracts by the indices on both sides", indices),
    ("contact: a dozen media overlap", many_media),
    ("contact: lamps in one place shine once", overlapping_lamps),
];

/// Slabs across the view, each with its material and the heights of its two faces. Each is narrower than the one before.
fn slabs(slabs: impl IntoIterator<Item = (Material, [f32; 2])>) -> Model {
    let mut model = front_view(0.01);
    for (number, (material, [near, far])) in slabs.into_iter().enumerate() {
        let width = 9.0 - 0.25 * number as f32;
        model.add(
            "Slab",
            shapes::cube(),
            material,
            at([0.3, 0.1, near.midpoint(far)], [width, width, (near - far) / 2.0]),
        );
    }
    model
}

/// What gets through parallel faces between these indices, head on, with every reflection back and forth.
fn transmittance(indices: &[f64]) -> f64 {
    let odds_of_reflection = |pair: &[f64]| (pair[0] - pair[1]).powi(2) / (4.0 * pair[0] * pair[1]);
    1.0 / (1.0 + indices.windows(2).map(odds_of_reflection).sum::<f64>())
}

fn indices(bench: &mut Bench) -> Result<String> {
    let glass = |ior: f32| Material { ior, ..Material::glass(Vec3::ONE, 0.0) };
    let cases: [(_, _, &[f64]); 5] = [
        ("water in glass", [(1.5, [1.0, -1.0]), (1.33, [0.5, -0.5])], &[1.0, 1.5, 1.33, 1.5, 1.0]),
        ("a bubble", [(2.0, [1.0, -1.0]), (1.0, [0.5, -0.5])], &[1.0, 2.0, 1.0, 2.0, 1.0]),
        ("touching", [(1.5, [1.0, 0.0]), (2.4, [0.0, -1.0])], &[1.0, 1.5, 2.4, 1.0]),
        ("overlapping", [(2.4, [1.0, -0.1]), (1.5, [0.1, -1.0])], &[1.0, 2.4, 1.5, 1.0]),
        ("apart", [(2.4, [1.0, 0.01]), (1.5, [-0.01, -1.0])], &[1.0, 2.4, 1.0, 1.5, 1.0]),
    ];
    misses(cases.map(|(what, solids, indices)| {
        let mut model = slabs(solids.map(|(ior, span)| (glass(ior), span)));
        model.add("Lamp", shapes::square(), Material::lamp(Vec3::ONE), at([0.0, 0.0, -2.0], [1.0; 3]));
        bench.show(model, uniform_sky(0.0))?;
        bench.estimate("")?.expect(what, transmittance(indices), 0.005)
    }))
}

fn many_media(bench: &mut Bench) -> Result<String> {
    let ink = Material::fog(Vec3::splat(0.05), Vec3::ZERO, 0.0);
    let spans = (0..12).map(|number| [2.0 - 0.1 * number as f32, -0.1 * number as f32]);
    bench.show(slabs(spans.map(|span| (ink, span))), uniform_sky(1.0))?;
    misses([bench.estimate("")?.expect("the sky", (-0.05 * 2.0 * 12.0_f64).exp(), 0.003)])
}

fn overlapping_lamps(bench: &mut Bench) -> Result<String> {
    // The form factor of a square that is twice as wide as it is far away.
    let expected = 4.0 / PI * 0.5_f64.sqrt() * 0.5_f64.sqrt().atan();
    let cases = [
        ("twins", [(0.0, 1.0); 2]),
        ("a patch", [(0.0, 1.0), (0.25, 0.5)]),
        ("two halves", [(-0.25, 0.75), (0.25, 0.75)]),
    ];
    misses(cases.map(|(what, lamps)| {
        let mut model = alone(shapes::square(), Material::lambert(Vec3::ONE), 0.01);
        for (middle, half_width) in lamps {
            let place = Affine3A::from_scale(Vec3::splat(6.0)) * at([middle, 0.0, 1.0], [half_width, -1.0, -1.0]);
            model.add("Lamp", shapes::square(), Material::lamp(Vec3::ONE), place);
        }
        bench.show(model, uniform_sky(0.0))?;
        bench.estimate("")?.expect(what, expected, 0.005)
    }))
}
