//! The tests that every lobe can have: that it samples its own density, makes no energy, and is reciprocal.

use std::f32::consts::{FRAC_PI_2, TAU};

use anyhow::{Result, bail, ensure};
use glam::{Vec3, Vec4, Vec4Swizzles};
use serde::{Deserialize, Serialize};

use super::bench::Bench;
use super::chi_square;
use crate::abi::{PROBE_BSDF_SAMPLE, PROBE_BSDF_VALUE, PROBE_BSDF_WEIGHT};
use crate::settings::TestDeclaration;

pub const PROBES: [u32; 2] = [PROBE_BSDF_SAMPLE, PROBE_BSDF_VALUE];
/// In place of a lobe's number.
pub const ALL: f32 = -1.0;

const ALBEDO_ANGLES: usize = 18;
const ALBEDO_SAMPLES: usize = 1 << 14;
const SHAPE_POINTS: usize = 720;
/// In degrees from the normal.
const SHAPE_ANGLES: [f32; 3] = [0.0, 45.0, 75.0];
const RECIPROCITY_DIRECTIONS: usize = 24;
/// Pairs in which either value is below this share of the largest are too near to rounding to judge.
const LEAST_JUDGED: f32 = 1e-4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LobePlot {
    pub test: String,
    /// For a few angles of view: the value, with the light's cosine, at even steps around the plane of incidence.
    /// The steps start at the normal and go away from the viewer first.
    pub shapes: Vec<(f32, Vec<f32>)>,
    /// By the angle of view in degrees: the albedo of the lobe, and that of the whole material.
    pub albedos: Vec<(f32, [Vec3; 2])>,
}

/// It is from inside if the cosine is negative. It lies off the axes, where a slip in a frame would not show.
pub fn view_at(cosine: f32) -> Vec3 {
    (glam::Vec2::from_angle(-0.4 * TAU) * (1.0 - cosine * cosine).sqrt()).extend(cosine)
}

/// The material is on the bench.
pub fn test(bench: &mut Bench, name: &str, lobe: usize, declared: &TestDeclaration, settings: &str) -> Result<String> {
    bench.use_settings(settings)?;
    let lobe = lobe as f32;
    let plot = plot(bench, name, lobe)?;
    bench.plot = Some(plot.clone());
    if let Some((angle, _)) = plot.albedos.iter().find(|(_, [own, _])| !own.is_finite()) {
        bail!("some of its samples are NaN or infinite, seen at {angle} degrees");
    }
    ensure!(
        plot.albedos.iter().any(|(_, [own, _])| own.max_element() > 0.0),
        "the lobe scatters nothing in this material. Give the test a `material` that has it"
    );
    let mut largest = 0.0_f32;
    for &(angle, albedos) in &plot.albedos {
        for (what, albedo) in ["the lobe", "the whole material"].into_iter().zip(albedos) {
            let is_sound = albedo.min_element() >= 0.0 && albedo.max_element() <= 1.0 + 2.0 * declared.tolerance as f32;
            ensure!(is_sound, "energy: {what} returns {albedo:.3} of the light, seen at {angle} degrees");
            largest = largest.max(albedo.max_element());
        }
    }
    let energy = format!("albedo at most {largest:.3}");
    // A smooth lobe has neither a density nor values.
    if bench.renderer.stage.probe(PROBE_BSDF_SAMPLE, &numbers(lobe))?.iter().all(|sample| sample.w == 0.0) {
        return Ok(format!("{energy}; it is smooth"));
    }

    let mut figures = vec![energy];
    for cosine in [0.9, 0.3] {
        bench.renderer.stage.probe_from(view_at(cosine));
        figures.push(chi_square::test(bench, &format!("chi-square at cosine {cosine}"), PROBES, lobe)?);
    }
    figures.push(reciprocity(bench, lobe, declared)?);
    Ok(figures.join(", "))
}

/// A lattice in three dimensions, which gives an albedo to three digits with few points.
fn numbers(lobe: f32) -> Vec<Vec4> {
    let point = |index: usize| {
        let along = |step: f64| ((index as f64 + 0.5) * step).fract() as f32;
        Vec4::new(along(1.0 / ALBEDO_SAMPLES as f64), along(0.754_877_666), along(0.569_840_291), lobe)
    };
    (0..ALBEDO_SAMPLES).map(point).collect()
}

fn plot(bench: &mut Bench, name: &str, lobe: f32) -> Result<LobePlot> {
    let stage = &mut bench.renderer.stage;
    let mut plot = LobePlot { test: name.to_owned(), shapes: Vec::new(), albedos: Vec::new() };
    for angle in (0..ALBEDO_ANGLES).map(|step| 90.0 * step as f32 / ALBEDO_ANGLES as f32) {
        stage.probe_from(view_at(angle.to_radians().cos()));
        let mut albedo = |lobe: f32| -> Result<Vec3> {
            let weights = stage.probe(PROBE_BSDF_WEIGHT, &numbers(lobe))?;
            Ok(weights.iter().map(|weight| weight.xyz()).sum::<Vec3>() / ALBEDO_SAMPLES as f32)
        };
        plot.albedos.push((angle, [albedo(lobe)?, albedo(ALL)?]));
    }
    for angle in SHAPE_ANGLES {
        stage.probe_from(view_at(angle.to_radians().cos()));
        let away = -view_at(0.0);
        let around = (0..SHAPE_POINTS).map(|step| (TAU * (step as f32 + 0.5) / SHAPE_POINTS as f32).sin_cos());
        let queries: Vec<Vec4> = around.map(|(sine, cosine)| (away * sine + Vec3::Z * cosine).extend(lobe)).collect();
        let values = stage.probe(PROBE_BSDF_VALUE, &queries)?;
        plot.shapes.push((angle, values.iter().map(|value| value.xyz().element_sum() / 3.0).collect()));
    }
    Ok(plot)
}

/// Swapping the view and the light must not change the value. If the lobe is scaled by a function of the view,
/// that cancels in the product of the values around any three directions.
fn reciprocity(bench: &mut Bench, lobe: f32, declared: &TestDeclaration) -> Result<String> {
    let mut random = fastrand::Rng::with_seed(1);
    let direction = |_| {
        let (sine, cosine) = (0.9 * FRAC_PI_2 * random.f32()).sin_cos();
        (glam::Vec2::from_angle(TAU * random.f32()) * sine).extend(cosine).extend(lobe)
    };
    let directions: Vec<Vec4> = (0..RECIPROCITY_DIRECTIONS).map(direction).collect();
    let row = |view: &Vec4| -> Result<Vec<Vec3>> {
        bench.renderer.stage.probe_from(view.xyz());
        let values = bench.renderer.stage.probe(PROBE_BSDF_VALUE, &directions)?;
        Ok(values.iter().zip(&directions).map(|(value, light)| value.xyz() / light.z).collect())
    };
    let values: Vec<Vec<Vec3>> = directions.iter().map(row).collect::<Result<_>>()?;
    let least =
        Vec3::splat(LEAST_JUDGED * values.iter().flatten().map(|value| value.max_element()).fold(0.0, f32::max));
    let ratio = |a: usize, b: usize| values[a][b].max(least) / values[b][a].max(least);
    let is_judged = |a: usize, b: usize| values[a][b].max(values[b][a]).cmpgt(2.0 * least);

    let mut worst = 0.0_f32;
    for (a, b) in (0..directions.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let c = (a + 1) % directions.len();
        let (ratio, is_judged) = match declared.scaled_by_view {
            true => (ratio(a, b) * ratio(b, c) * ratio(c, a), is_judged(a, b) & is_judged(b, c) & is_judged(c, a)),
            false => (ratio(a, b), is_judged(a, b)),
        };
        let miss = Vec3::select(is_judged, (ratio - 1.0).abs(), Vec3::ZERO).max_element();
        ensure!(
            f64::from(miss) <= declared.tolerance,
            "reciprocity: swapping {:.2} and {:.2} changes its value by {:.1}%.{}",
            directions[a].xyz(),
            directions[b].xyz(),
            100.0 * miss,
            if declared.scaled_by_view {
                ""
            } else {
                " If it lies under a layer, or makes up for lost energy, add scaled_by_view = true"
            }
        );
        worst = worst.max(miss);
    }
    Ok(format!("reciprocal within {:.2}%", 100.0 * worst))
}
