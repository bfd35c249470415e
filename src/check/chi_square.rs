//! Tests that a sampler of directions follows the density that it claims.

use std::f32::consts::{PI, TAU};

use anyhow::{Result, ensure};
use glam::{Vec3, Vec4, Vec4Swizzles};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::bench::Bench;

/// Cells of equal area. An odd count keeps their edges off the axes.
const ROWS: usize = 15;
const COLUMNS: usize = 31;
/// Points a side with which a cell's density is integrated.
const FINE: usize = 48;
const SAMPLES: usize = 200_000;
/// Cells that expect fewer are pooled.
const FEWEST_EXPECTED: f64 = 5.0;
/// 1% for the whole suite, shared among its cases, of which there are about 50.
const SIGNIFICANCE: f64 = 0.01 / 50.0;

/// `probes` are the sampler's and the density's, and `extra` is each query's fourth number. Returns the p-value.
pub fn test(bench: &mut Bench, what: &str, probes: [u32; 2], extra: f32) -> Result<String> {
    let stage = &mut bench.renderer.stage;
    let mut random = fastrand::Rng::with_seed(1);
    let numbers: Vec<Vec4> = (0..SAMPLES).map(|_| Vec4::new(random.f32(), random.f32(), random.f32(), extra)).collect();
    let samples: Vec<Vec4> = stage.probe(probes[0], &numbers)?.into_iter().filter(|sample| sample.w != 0.0).collect();
    ensure!(
        samples.len() > SAMPLES / 4 && samples.iter().all(|sample| sample.is_finite()),
        "{what}: its samples are missing or not finite"
    );

    // A direction on an edge of the density can round to the wrong side.
    let again = stage.probe(probes[1], &samples.iter().map(|sample| sample.with_w(extra)).collect::<Vec<_>>())?;
    let mismatches = samples.iter().zip(&again).filter(|(sample, again)| again.w < sample.w * 0.99).count();
    ensure!(
        mismatches < SAMPLES / 1000,
        "{what}: {mismatches} samples claim a higher density than their direction has"
    );

    let mut observed = [0.0; ROWS * COLUMNS];
    samples.iter().for_each(|sample| observed[cell_of(sample.xyz())] += 1.0);
    let points: Vec<Vec4> =
        (0..ROWS * COLUMNS * FINE * FINE).map(|index| point_in_cell(index, &mut random).extend(extra)).collect();
    let per_point = 4.0 * f64::from(PI) / points.len() as f64 * SAMPLES as f64;
    let densities = stage.probe(probes[1], &points)?;
    let expected =
        densities.chunks(FINE * FINE).map(|cell| cell.iter().map(|point| f64::from(point.w)).sum::<f64>() * per_point);

    let (mut cells, sparse): (Vec<(f64, f64)>, Vec<_>) =
        observed.into_iter().zip(expected).partition(|&(_, expected)| expected >= FEWEST_EXPECTED);
    let (pooled_observed, pooled_expected) =
        sparse.iter().fold((0.0, 0.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
    cells.push((pooled_observed, f64::max(pooled_expected, 1.0)));
    let statistic: f64 = cells.iter().map(|(observed, expected)| (observed - expected).powi(2) / expected).sum();
    let p = ChiSquared::new(cells.len() as f64)?.sf(statistic);
    ensure!(
        p > SIGNIFICANCE,
        "{what} does not follow its density: chi-square is {statistic:.0} over {} cells",
        cells.len()
    );
    Ok(format!("{what} p={p:.2}"))
}

fn cell_of(direction: Vec3) -> usize {
    let row = ((direction.z + 1.0) / 2.0 * ROWS as f32) as usize;
    let column = ((direction.y.atan2(direction.x) / TAU + 0.5) * COLUMNS as f32) as usize;
    row.min(ROWS - 1) * COLUMNS + column.min(COLUMNS - 1)
}

fn point_in_cell(index: usize, random: &mut fastrand::Rng) -> Vec3 {
    let (cell, fine) = (index / (FINE * FINE), index % (FINE * FINE));
    let mut along =
        |cell: usize, fine: usize, cells: usize| ((cell * FINE + fine) as f32 + random.f32()) / (cells * FINE) as f32;
    let z = 2.0 * along(cell / COLUMNS, fine / FINE, ROWS) - 1.0;
    let (sine, cosine) = ((along(cell % COLUMNS, fine % FINE, COLUMNS) - 0.5) * TAU).sin_cos();
    let radius = (1.0 - z * z).max(0.0).sqrt();
    Vec3::new(radius * cosine, radius * sine, z)
}
