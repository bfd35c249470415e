//! Tests that the split kernel gives the megakernel's picture.

use anyhow::{Result, ensure};
use glam::{Affine3A, Vec3, vec3};

use super::Test;
use super::bench::{Bench, alone, at};
use crate::abi::{self, Material, View};
use crate::image::disagreement;
use crate::scene::{builtin, shapes};
use crate::settings::{ObjectOverride, RayKind};

pub const TESTS: &[Test] = &[
    ("split: it gives the megakernel's picture, with every feature", same_picture),
    ("split: neither its slots nor its sorting change a bit", scheduling),
];

const EVERYTHING: &str = "feature_set=experimental subsurface=true integrator=branched sampler=cmj half_images=true";

fn show_everything(bench: &mut Bench, catches_shadows: bool) -> Result<()> {
    let mut model =
        alone(shapes::sphere(12), Material::plastic(vec3(0.8, 0.5, 0.3), 0.3).with_subsurface(Vec3::splat(0.3)), 5.0);
    let veil = Material { alpha_mode: abi::ALPHA_BLEND, alpha: 0.4, ..Material::lambert(Vec3::splat(0.7)) };
    let wine = Material { ior: 1.4, roughness: 0.2, ..Material::fog(vec3(0.2, 2.0, 1.0), Vec3::splat(0.5), 0.0) };
    model.add(
        "Wall",
        shapes::square(),
        Material::plastic(Vec3::splat(0.6), 0.5),
        at([0.0, -1.0, -1.2], [3.0, 2.5, 1.0]),
    );
    model.add("Veil", shapes::square(), veil, at([1.0, 1.0, 1.5], [1.0; 3]));
    model.add("Wine", shapes::sphere(8), wine, at([-1.6, -1.4, 0.0], [0.7; 3]));
    model.add(
        "Fog",
        shapes::cube(),
        Material::fog(Vec3::splat(0.01), Vec3::splat(0.05), 0.4),
        at([-2.0, 0.0, 2.0], [2.0, 3.0, 4.0]),
    );
    model.add("Lamp", shapes::cube(), Material::lamp(Vec3::splat(8.0)), at([2.0, 2.0, 3.0], [0.4; 3]));
    model.add("Mover", shapes::cube(), Material::metal(Vec3::splat(0.9), 0.3), Affine3A::IDENTITY);
    model.animate_last(|time| at([1.5, time - 1.5, 0.0], [0.4; 3]) * Affine3A::from_rotation_y(time));
    model.pose(0.0, 1.0);

    let wall = ObjectOverride { shadow_catcher: catches_shadows, ..ObjectOverride::default() };
    let lamp = ObjectOverride { hidden_from: [RayKind::Camera, RayKind::Glossy].into(), ..ObjectOverride::default() };
    bench.show_with(model, builtin::sky("studio")?, [("Wall", wall), ("Lamp", lamp)])
}

/// The compiler may round each kernel differently, which sends a rare path another way.
fn same_picture(bench: &mut Bench) -> Result<String> {
    let mut shares = Vec::new();
    for (settings, catches_shadows) in [("", false), ("", true), (EVERYTHING, false), (EVERYTHING, true)] {
        show_everything(bench, catches_shadows)?;
        let mut render = |kernel: &str| -> Result<_> {
            let picture =
                bench.render(&format!("{settings} width=48 height=48 samples=4 max_bounces=12 kernel={kernel}"))?;
            Ok([picture, bench.renderer.picture(View::ALPHA)?, bench.renderer.picture(View::NORMAL)?])
        };
        let mut same = 1.0_f64;
        for (mega, split) in render("mega")?.iter().zip(render("split")?) {
            let matching = mega
                .pixels
                .iter()
                .zip(&split.pixels)
                .filter(|(a, b)| a.abs_diff_eq(**b, 1e-3 * (0.1 + a.max_element())));
            same = same.min(matching.count() as f64 / mega.pixels.len() as f64);
            ensure!(same >= 0.99, "with {settings:?} only {:.1}% of the pixels are the same", same * 100.0);
            disagreement(mega, &split).map_or(Ok(()), |place| Err(anyhow::anyhow!("with {settings:?} {place}")))?;
        }
        shares.push(format!("{:.2}%", same * 100.0));
    }
    Ok(format!("{} of the pixels are the same", shares.join(", ")))
}

fn scheduling(bench: &mut Bench) -> Result<String> {
    show_everything(bench, true)?;
    let settings = format!(
        "{EVERYTHING} kernel=split width=13 height=7 max_bounces=4 samples=60 adaptive=true adaptive_threshold=0.1"
    );
    let expected = bench.render(&settings)?;
    for case in [
        "split_paths=77",
        "sort_by_material=true",
        "sort_by_material=true split_paths=500 queue_block_size=96 subgroups=false",
    ] {
        ensure!(bench.render(&format!("{settings} {case}"))? == expected, "{case} changes the picture");
    }
    Ok("bit for bit".to_owned())
}
