//! Tests of the random numbers, and of each sampler against its density.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use glam::{Affine3A, Quat, Vec3, Vec4, vec3};

use super::bench::{Bench, ball, front_view, uniform_sky};
use super::{Test, chi_square, lobes};
use crate::abi::{self, Material};
use crate::image::Picture;
use crate::scene::shapes;

pub const TESTS: &[Test] = &[
    ("Sobol points are stratified, and draws independent", sobol),
    ("CMJ is uniform for any set size, and when stopped early", cmj),
    ("chi-square of the materials", materials),
    ("chi-square of the lights", lights),
    ("chi-square of the phase function", phase),
];

/// The first `count` points of each of `patterns` patterns. Each has one draw in x and y, and another in z and w.
fn points(bench: &mut Bench, patterns: u32, count: u32) -> Result<Vec<Vec4>> {
    let queries: Vec<Vec4> = (0..patterns * count)
        .map(|index| Vec4::new((index / count) as f32, (index % count) as f32, 0.0, 0.0))
        .collect();
    let points = bench.renderer.stage.probe(abi::PROBE_PATTERN, &queries)?;
    ensure!(
        points.iter().all(|point| point.min_element() >= 0.0 && point.max_element() < 1.0),
        "a point is outside [0, 1)"
    );
    Ok(points)
}

fn fills_grid(points: &[Vec4], columns: usize) -> bool {
    let rows = points.len() / columns;
    points
        .iter()
        .map(|point| ((point.x * columns as f32) as u32, (point.y * rows as f32) as u32))
        .collect::<HashSet<_>>()
        .len()
        == points.len()
}

/// Within 4.5 standard errors of as many independent points, whose deviation is at most a half.
fn expect_mean(points: &[Vec4], what: &str, expected: f64, value: impl Fn(&Vec4) -> f32) -> Result<()> {
    let mean = points.iter().map(|point| f64::from(value(point))).sum::<f64>() / points.len() as f64;
    ensure!(
        (mean - expected).abs() < 4.5 * 0.5 / (points.len() as f64).sqrt(),
        "{what} averages {mean:.4}, not {expected}"
    );
    Ok(())
}

fn expect_uniform(points: &[Vec4]) -> Result<()> {
    expect_mean(points, "x", 0.5, |point| point.x)?;
    expect_mean(points, "y", 0.5, |point| point.y)?;
    expect_mean(points, "x * y", 0.25, |point| point.x * point.y)?;
    for quadrant in [(false, false), (false, true), (true, false), (true, true)] {
        let is_inside = |point: &Vec4| f32::from((point.x < 0.5, point.y < 0.5) == quadrant);
        expect_mean(points, "the share of a quadrant", 0.25, is_inside)?;
    }
    expect_mean(points, "the product of two draws", 0.25, |point| point.x * point.z)
}

fn sobol(bench: &mut Bench) -> Result<String> {
    bench.show(front_view(1.0), uniform_sky(1.0))?;
    bench.use_settings("sampler=sobol")?;
    for pattern in points(bench, 32, 256)?.chunks(256) {
        ensure!((0..=8).all(|power| fills_grid(pattern, 1 << power)), "256 points do not fill every grid of 256 cells");
    }
    // One long pattern, in which two draws that moved together could not average out.
    expect_uniform(&points(bench, 1, 1 << 16)?)?;
    expect_uniform(&points(bench, 1 << 16, 1)?)?;
    bench.use_settings("sampler=random")?;
    expect_uniform(&points(bench, 256, 256)?)?;
    Ok("256 points fill all 9 grids".to_owned())
}

fn cmj(bench: &mut Bench) -> Result<String> {
    bench.show(front_view(1.0), uniform_sky(1.0))?;
    let choose = |bench: &mut Bench, size: u32| {
        bench.use_settings(&format!("feature_set=experimental sampler=cmj cmj_set_size={size}"))
    };
    for size in [1, 2, 3, 7, 17, 1000] {
        choose(bench, size)?;
        expect_uniform(&points(bench, 200_000 / size, size)?)
            .map_err(|error| error.context(format!("in sets of {size}")))?;
    }
    choose(bench, 1024)?;
    expect_uniform(&points(bench, 12_500, 16)?).map_err(|error| error.context("in the first 16 of 1024"))?;

    choose(bench, 64)?;
    let two_sets = points(bench, 1, 128)?;
    ensure!(
        two_sets.chunks(64).all(|set| [1, 8, 64].into_iter().all(|columns| fills_grid(set, columns))),
        "a set of 64 is not stratified"
    );
    ensure!(two_sets[..64].iter().all(|point| !two_sets[64..].contains(point)), "the second set repeats the first");
    Ok("sets of 1, 2, 3, 7, 17 and 1000".to_owned())
}

fn materials(bench: &mut Bench) -> Result<String> {
    let color = vec3(0.8, 0.5, 0.2);
    let cases = [
        ("diffuse", Material::lambert(color), 0.7),
        ("metal", Material::metal(color, 0.5), 0.7),
        ("grazing metal", Material::metal(color, 0.8), 0.15),
        ("plastic", Material::plastic(color, 0.45), 0.4),
        ("glass", Material::glass(color, 0.6), 0.6),
        ("glass from inside", Material::glass(color, 0.6), -0.75),
        ("thin glass", Material { thin: 1, ..Material::glass(color, 0.5) }, 0.6),
        ("blend", Material { metallic: 0.3, transmission: 0.5, ..Material::plastic(color, 0.65) }, 0.5),
    ];
    let test = |(name, material, cosine): (&str, Material, f32)| {
        bench.show(ball(material), uniform_sky(1.0))?;
        bench.use_settings("")?;
        bench.renderer.stage.probe_from(lobes::view_at(cosine));
        chi_square::test(bench, name, lobes::PROBES, lobes::ALL)
    };
    Ok(cases.into_iter().map(test).collect::<Result<Vec<_>>>()?.join(", "))
}

fn lights(bench: &mut Bench) -> Result<String> {
    lights_under(bench, "")
}

pub fn lights_under(bench: &mut Bench, settings: &str) -> Result<String> {
    // Lamps of many sizes and powers around the receiver, none in front of another.
    let mut lamps = front_view(1.0);
    for index in 0..18 {
        let turn =
            Quat::from_rotation_z(index as f32 * 0.698) * Quat::from_rotation_x(if index < 9 { 1.25 } else { 0.7 });
        let distance = 1.0 + (index % 4) as f32;
        let place = Affine3A::from_scale_rotation_translation(
            vec3(0.16, -0.2, -1.0) * distance,
            turn,
            turn * Vec3::Z * distance,
        );
        lamps.add(
            "Lamp",
            shapes::square(),
            Material { double_sided: index % 2, ..Material::lamp(Vec3::splat(1.0 + (index % 5) as f32)) },
            place,
        );
    }
    let sky = Picture::from_fn(37, 19, |x, y| {
        Vec3::splat(
            if (x * 7 + y * 3) % 11 == 0 { 6.0 } else { (x % 3) as f32 * 0.4 } * f32::from((2..17).contains(&y)),
        )
    });

    let cases = [
        ("environment", front_view(1.0), sky.clone()),
        ("light tree", lamps.clone(), uniform_sky(0.0)),
        ("both", lamps, sky),
    ];
    let test = |(name, model, sky)| {
        bench.show(model, sky)?;
        bench.use_settings(&format!("environment_rotation=40 {settings}"))?;
        chi_square::test(bench, name, [abi::PROBE_LIGHT_SAMPLE, abi::PROBE_LIGHT_DENSITY], 0.0)
    };
    Ok(cases.into_iter().map(test).collect::<Result<Vec<_>>>()?.join(", "))
}

fn phase(bench: &mut Bench) -> Result<String> {
    bench.show(front_view(1.0), uniform_sky(1.0))?;
    bench.use_settings("")?;
    let test =
        |g: f32| chi_square::test(bench, &format!("g={g}"), [abi::PROBE_PHASE_SAMPLE, abi::PROBE_PHASE_DENSITY], g);
    Ok([-0.4, 0.0, 0.7].into_iter().map(test).collect::<Result<Vec<_>>>()?.join(", "))
}
