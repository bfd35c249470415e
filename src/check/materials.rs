//! Tests of materials and textures. In a furnace, a uniform sky of 1, whatever absorbs nothing is invisible.

use anyhow::{Result, ensure};
use glam::{Affine3A, Quat, Vec3};

use super::Test;
use super::bench::{Bench, alone, ball, front_view, misses, uniform_sky};
use crate::abi::{self, Material, Texture, View};
use crate::scene::{Model, shapes};

pub const TESTS: &[Test] = &[
    ("furnace: diffuse", diffuse),
    ("furnace: white metal", metal),
    ("furnace: coats, blends and glass", blends),
    ("furnace: clear coats and sheen", layers),
    ("an unlit material shows its colour, and lights nothing", unlit),
    ("colour textures are sRGB, and data textures linear", textures),
    ("cut-outs cost no bounce, and cast the right shadow", cut_outs),
    ("normal maps lose no light", normal_maps),
];

fn furnace(bench: &mut Bench, what: &str, material: Material, expected: f64, tolerance: f64) -> Result<String> {
    bench.show(ball(material), uniform_sky(1.0))?;
    bench.estimate("")?.expect(what, expected, tolerance)
}

fn diffuse(bench: &mut Bench) -> Result<String> {
    misses([0.5, 1.0].map(|albedo| {
        furnace(bench, &format!("albedo {albedo}"), Material::lambert(Vec3::splat(albedo)), albedo.into(), 0.005)
    }))
}

fn metal(bench: &mut Bench) -> Result<String> {
    misses([0.0, 0.25, 0.5, 1.0].map(|roughness| {
        furnace(bench, &format!("roughness {roughness}"), Material::metal(Vec3::ONE, roughness), 1.0, 0.01)
    }))
}

fn blends(bench: &mut Bench) -> Result<String> {
    let cases = [0.0, 0.5, 1.0].into_iter().flat_map(|roughness| {
        let (plastic, glass) = (Material::plastic(Vec3::ONE, roughness), Material::glass(Vec3::ONE, roughness));
        let kinds = [
            ("plastic", plastic),
            ("half metal", Material { metallic: 0.5, ..plastic }),
            ("glass", glass),
            ("thin glass", Material { thin: 1, ..glass }),
            ("index 1", Material { ior: 1.0, ..glass }),
        ];
        kinds.map(|(name, material)| (format!("{name} {roughness}"), material))
    });
    misses(cases.map(|(name, material)| furnace(bench, &name, material, 1.0, 0.03)))
}

fn layers(bench: &mut Bench) -> Result<String> {
    let cases = [0.0, 0.3, 1.0].into_iter().flat_map(|roughness| {
        let coated = |base: Material| Material { coat: 1.0, coat_roughness: roughness, ..base };
        let kinds = [
            ("coated plastic", coated(Material::plastic(Vec3::ONE, 0.5))),
            ("coated mirror", coated(Material::metal(Vec3::ONE, 0.0))),
            ("cloth", Material { sheen_color: Vec3::ONE, sheen_roughness: roughness, ..Material::lambert(Vec3::ONE) }),
        ];
        kinds.map(|(name, material)| (format!("{name} {roughness}"), material))
    });
    let mut figures: Vec<_> = cases.map(|(name, material)| furnace(bench, &name, material, 1.0, 0.01)).collect();
    bench.show(
        alone(shapes::square(), Material { coat: 1.0, ..Material::lambert(Vec3::ZERO) }, 0.2),
        uniform_sky(1.0),
    )?;
    figures.push(bench.estimate("")?.expect("a coat on black, head on", 0.04, 0.005));
    misses(figures)
}

fn unlit(bench: &mut Bench) -> Result<String> {
    let (color, mut figures) = (Vec3::new(0.2, 0.4, 0.8), Vec::new());
    let unlit = Material { unlit: 1, ..Material::lambert(color) };
    for (what, subject, expected) in [
        ("itself", unlit, color),
        ("in a mirror", Material::metal(Vec3::ONE, 0.0), color),
        ("on white", Material::lambert(Vec3::ONE), Vec3::ZERO),
        ("in red plastic", Material::plastic(Vec3::X, 0.1), color * 0.04),
    ] {
        let mut model = alone(shapes::square(), subject, 0.2);
        model.add("Room", shapes::cube(), unlit, Affine3A::from_scale(Vec3::splat(9.0)));
        bench.show(model, uniform_sky(1.0))?;
        let is_exact = subject.specular == 0.0 || subject.roughness == 0.0;
        let mut estimate = bench.estimate(if is_exact { "samples=4" } else { "" })?;
        estimate.mean += 1.0;
        figures.push(estimate.expect(what, expected + 1.0, if is_exact { 1e-4 } else { 1e-3 }));
    }
    misses(figures)
}

/// A square with one texel, which is texture 0.
fn textured_square(material: Material, texel: [u8; 4]) -> Model {
    let texture = Texture { width: 1, height: 1, ..Texture::unmoved() };
    Model { textures: vec![texture], texels: vec![u32::from_le_bytes(texel)], ..alone(shapes::square(), material, 0.2) }
}

fn textures(bench: &mut Bench) -> Result<String> {
    // One image is both the colour and the roughness, under a sky in which roughness shows.
    let textured = Material { base_color_texture: 0, metallic_roughness_texture: 0, ..Material::metal(Vec3::ONE, 1.0) };
    let plain = Material { metallic: 0.50196, ..Material::metal(Vec3::splat(0.21586), 0.50196) };
    let mut estimate = |material: Material| {
        bench.show(textured_square(material, [128; 4]), crate::scene::builtin::sky("studio")?)?;
        bench.estimate("environment_rotation=54")
    };
    let expected = estimate(plain)?;
    let figure = estimate(textured)?.expect("byte 128", expected, 0.005);
    let albedo = bench.renderer.picture(View::ALBEDO)?.at(5, 5).x;
    ensure!((albedo - 0.2159).abs() < 2e-4, "byte 128 reads {albedo} as a colour, not 0.2159");

    // A gloss texture makes glass rough, whatever its factor says.
    let frosted = Material { gloss_texture: 0, thin: 1, ..Material::glass(Vec3::ONE, 0.0) };
    bench.show(textured_square(frosted, [128; 4]), uniform_sky(1.0))?;
    misses([figure, bench.estimate("")?.expect("glass with a gloss texture", 1.0, 0.03)])
}

fn cut_outs(bench: &mut Bench) -> Result<String> {
    // A grey floor under a white sky, seen and lit through black cards that cover all of that sky.
    let mut through = |what: &str, cards: u32, alpha_mode: u32, alpha: f32, expected: f64| {
        let mut model = alone(shapes::square(), Material::lambert(Vec3::splat(0.5)), 0.2);
        for card in 0..cards {
            let place = Affine3A::from_scale_rotation_translation(
                Vec3::splat(1e3),
                Quat::IDENTITY,
                Vec3::Z * (0.1 + 0.01 * card as f32),
            );
            model.add(
                "Card",
                shapes::square(),
                Material { alpha_mode, alpha, alpha_cutoff: 0.5, ..Material::lambert(Vec3::ZERO) },
                place,
            );
        }
        bench.show(model, uniform_sky(1.0))?;
        let mut estimate = bench.estimate("max_bounces=1")?;
        // So that black can be held to a relative tolerance too.
        estimate.mean += 1.0;
        estimate.expect(what, expected + 1.0, 0.003)
    };
    misses([
        through("32 clear cards", 32, abi::ALPHA_MASK, 0.0, 0.5),
        through("alpha 0.49", 1, abi::ALPHA_MASK, 0.49, 0.5),
        through("alpha 0.5", 1, abi::ALPHA_MASK, 0.5, 0.0),
        through("a blend of 0.5", 1, abi::ALPHA_BLEND, 0.5, 0.125),
    ])
}

fn normal_maps(bench: &mut Bench) -> Result<String> {
    let mirror = Material { normal_texture: 0, ..Material::metal(Vec3::ONE, 0.0) };
    for tilted in [[218, 128, 218, 255], [37, 128, 218, 255]] {
        let mut model = Model { camera: front_view(0.1).camera, ..textured_square(mirror, tilted) };
        model.objects[0].world_from_object = Affine3A::from_rotation_y(80_f32.to_radians());
        bench.show(model, uniform_sky(1.0))?;
        let darkest = bench.render("")?.pixels.iter().map(|pixel| pixel.x).fold(1.0, f32::min);
        ensure!(darkest > 0.9, "a mirror with normals tilted by 45 degrees, seen at 80, has a pixel of {darkest}");
    }

    let mut estimate = |normal_texture: u32| {
        bench.show(
            textured_square(Material { normal_texture, ..Material::lambert(Vec3::ONE) }, [128, 128, 255, 255]),
            crate::scene::builtin::sky("studio")?,
        )?;
        bench.estimate("")
    };
    let without = estimate(abi::NONE)?;
    misses([estimate(0)?.expect("a flat map", without, 0.01)])
}
