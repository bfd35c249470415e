//! Tests of motion blur and of subdivision.

use anyhow::{Result, ensure};
use glam::{Affine3A, Vec3};

use super::Test;
use super::bench::{Bench, alone, at, front_view, misses, uniform_sky};
use crate::abi::Material;
use crate::scene::shapes;

pub const TESTS: &[Test] = &[
    ("motion: a moving square has its exact coverage", moving_square),
    ("motion: a spinning bar sweeps a disc", spinning_bar),
    ("motion: a moving lamp lights from all along its way", moving_lamp),
    ("subdivision: a closed mesh stays closed, and an open one keeps its outline", subdivision),
];

/// A square of side 2 moves by 2. It covers its middle all the time, and falls off to nothing 2 away on each side.
fn moving_square(bench: &mut Bench) -> Result<String> {
    let mut model = alone(shapes::square(), Material::lamp(Vec3::ONE), 0.25);
    model.animate_last(|time| Affine3A::from_translation(Vec3::X * (time - 3.0) * 4.0));
    model.pose(3.0, 0.5);
    bench.show(model, uniform_sky(0.0))?;
    let picture = bench.render("width=24 height=1 samples=4096")?;
    let expected = |column: u32| (1.0 - ((column as f32 - 11.5) * 0.25).abs() / 2.0).max(0.0);
    let miss = (0..24).map(|column| (picture.at(column, 0).x - expected(column)).abs()).fold(0.0, f32::max);
    ensure!(miss < 0.015, "a pixel's coverage is off by {miss:.3}");
    Ok(format!("the worst pixel is off by {miss:.4}"))
}

/// In half a turn, a point at radius r is covered for 2 asin(half the width / r) / pi of the time.
fn spinning_bar(bench: &mut Bench) -> Result<String> {
    let mut model = alone(shapes::square(), Material::lamp(Vec3::ONE), 0.001);
    model.animate_last(|time| {
        at([-0.5, 0.0, 0.0], [1.0; 3]) * Affine3A::from_rotation_z(time) * at([0.0; 3], [1.0, 0.25, 1.0])
    });
    model.pose(0.2, std::f32::consts::PI);
    bench.show(model, uniform_sky(0.0))?;
    misses([bench.estimate("")?.expect("at twice its half width", 1.0 / 3.0, 0.005)])
}

/// A small lamp at height 10 passes over a floor, from 45 degrees on one side to 45 on the other.
fn moving_lamp(bench: &mut Bench) -> Result<String> {
    let mut model = alone(shapes::square(), Material::lambert(Vec3::ONE), 0.01);
    model.add("Lamp", shapes::square(), Material::lamp(Vec3::splat(1e6)), Affine3A::IDENTITY);
    model.animate_last(|time| at([20.0 * time, 0.0, 10.0], [-0.01, -0.01, -1.0]));
    model.pose(0.0, 1.0);
    bench.show(model, uniform_sky(0.0))?;
    // The mean of the fourth power of the cosine, over that way.
    let expected = 4.0 / std::f64::consts::PI * (0.25 + std::f64::consts::PI / 8.0);
    let settings = ["", "feature_set=experimental integrator=branched"];
    misses(settings.map(|settings| {
        bench.estimate(settings)?.expect(if settings.is_empty() { "plain" } else { "branched" }, expected, 0.003)
    }))
}

fn subdivision(bench: &mut Bench) -> Result<String> {
    let levels = [("Subject".to_owned(), 3)].into();
    // The camera is inside. The ball has a seam in its UVs, and poles at which many vertices meet.
    let mut shell = front_view(1.0);
    shell.add("Subject", shapes::sphere(8), Material::lambert(Vec3::ONE), at([0.0; 3], [9.0; 3]));
    shell.subdivide(&levels, u64::MAX)?;
    bench.show(shell, uniform_sky(1.0))?;
    let leaked = bench.render("max_bounces=16 roulette_after=16")?.mean().x;
    ensure!(leaked == 0.0, "{leaked:e} of the sky leaks in");

    let mut sheet = alone(shapes::square(), Material::lamp(Vec3::ONE), 4.0);
    sheet.subdivide(&levels, u64::MAX)?;
    ensure!(sheet.triangle_count() == 128, "2 triangles became {}, and not 128", sheet.triangle_count());
    bench.show(sheet, uniform_sky(0.0))?;
    misses([bench.estimate("")?.expect("a square's area", 0.25, 0.001)])
}
