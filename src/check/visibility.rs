//! Tests of which rays see what, and of shadows through blended surfaces.

use anyhow::{Result, ensure};
use glam::Vec3;

use super::Test;
use super::bench::{Bench, alone, at, misses, uniform_sky};
use crate::abi::{self, Material};
use crate::scene::{Model, shapes};
use crate::settings::{ObjectOverride, RayKind};

pub const TESTS: &[Test] = &[
    ("visibility: each kind of ray has its own bit", kinds),
    ("visibility: a lamp lights only the lobes that see it", lamp_lobes),
    ("transparent shadows are the exact product of the layers", layers),
];

fn hidden_from(kinds: &[RayKind]) -> ObjectOverride {
    ObjectOverride { hidden_from: kinds.iter().copied().collect(), ..ObjectOverride::default() }
}

/// A white floor under a small lamp, which the camera looks past.
fn lamplit_floor() -> Model {
    let mut model = alone(shapes::square(), Material::lambert(Vec3::ONE), 0.01);
    model.add("Lamp", shapes::square(), Material::lamp(Vec3::splat(1e6)), at([0.0, 0.0, 10.0], [0.01, -0.01, -1.0]));
    model
}

fn kinds(bench: &mut Bench) -> Result<String> {
    // The subject fills the picture. A black card lies wherever one kind of ray goes next.
    let with_card = |mut model: Model, z: f32| {
        model.add("Card", shapes::square(), Material::lambert(Vec3::ZERO), at([0.0, 0.0, z], [1e4, 1e4, 1.0]));
        model
    };
    let subject = |material: Material| alone(shapes::square(), material, 0.5);
    let pane = Material { thin: 1, ior: 1.0, ..Material::glass(Vec3::ONE, 0.0) };
    let cases = [
        (RayKind::Camera, with_card(subject(Material::lamp(Vec3::ONE)), 1.0), 0.0, ""),
        (RayKind::Diffuse, with_card(subject(Material::lambert(Vec3::ONE)), 6.0), 1.0, "light_sampling=false"),
        (RayKind::Glossy, with_card(subject(Material::metal(Vec3::ONE, 0.0)), 6.0), 1.0, ""),
        (RayKind::Transmission, with_card(subject(pane), -1.0), 1.0, ""),
        (RayKind::Shadow, with_card(lamplit_floor(), 6.0), 0.0, "max_bounces=0"),
    ];
    misses(cases.map(|(kind, model, sky, settings)| {
        let others: Vec<RayKind> = RayKind::ALL.into_iter().filter(|other| *other != kind).collect();
        bench.show_with(model.clone(), uniform_sky(sky), [("Card", hidden_from(&others))])?;
        let blocked = bench.render(settings)?.mean().x;
        ensure!(blocked < 0.002, "a card that only {kind:?} rays see lets {blocked:.3} through");
        bench.show_with(model, uniform_sky(sky), [("Card", hidden_from(&[kind]))])?;
        let expected = if kind == RayKind::Shadow { 4.0 / std::f64::consts::PI } else { 1.0 };
        bench.estimate(settings)?.expect(&format!("{kind:?}"), expected, 0.003)
    }))
}

/// Half metal, so that each direction holds both lobes. Its diffuse lobe alone has a known answer.
fn lamp_lobes(bench: &mut Bench) -> Result<String> {
    let mut model =
        alone(shapes::square(), Material { metallic: 0.5, roughness: 0.6, ..Material::lambert(Vec3::ONE) }, 0.5);
    model.add(
        "Lamp",
        shapes::cube(),
        Material { double_sided: 1, ..Material::lamp(Vec3::ONE) },
        at([0.0; 3], [8.0; 3]),
    );
    let cases = [(RayKind::Glossy, true), (RayKind::Glossy, false), (RayKind::Diffuse, true)];
    misses(cases.map(|(kind, samples_lights)| {
        bench.show_with(model.clone(), uniform_sky(0.0), [("Lamp", hidden_from(&[kind]))])?;
        bench.estimate(&format!("light_sampling={samples_lights}"))?.expect(&format!("without {kind:?}"), 0.5, 0.01)
    }))
}

/// More layers than one pass records, and some in the very same place. A single sample must be right.
fn layers(bench: &mut Bench) -> Result<String> {
    let mut figures = Vec::new();
    for cards in [1, 8, 9, 30] {
        let mut model = lamplit_floor();
        for card in 0..cards {
            let material = Material { alpha_mode: abi::ALPHA_BLEND, alpha: 0.1, ..Material::lambert(Vec3::ZERO) };
            model.add(
                "Card",
                shapes::square(),
                material,
                at([0.3, 0.1, 6.0 + 0.1 * (card / 3) as f32], [2.0, 2.0, 1.0]),
            );
        }
        bench.show(model, uniform_sky(0.0))?;
        let expected = 4.0 / std::f32::consts::PI * 0.9_f32.powi(cards);
        let picture = bench.render("samples=1 max_bounces=0")?;
        let miss = picture.pixels.iter().map(|pixel| (pixel.x / expected - 1.0).abs()).fold(0.0, f32::max);
        ensure!(miss < 1e-3, "under {cards} cards a pixel is off by {:.1}%", miss * 100.0);
        figures.push(Ok(format!("{cards} cards {:.3}%", miss * 100.0)));
    }
    misses(figures)
}
