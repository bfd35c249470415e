//! Tests of subsurface scattering and branched paths.

use anyhow::{Result, ensure};
use glam::{Affine3A, Vec3, vec3};

use super::Test;
use super::bench::{Bench, alone, ball, misses, uniform_sky};
use super::lighting::show_still_life;
use crate::abi::Material;
use crate::scene::shapes;

pub const TESTS: &[Test] = &[
    ("furnace: subsurface", furnace),
    ("subsurface is diffuse at radius 0, and under Supported", diffuse),
    ("subsurface light crosses a thin slab", slab),
    ("subsurface walks survive open and overlapping meshes", awkward_meshes),
    ("branched paths give the plain picture", branched),
];

const SUBSURFACE: &str = "feature_set=experimental subsurface=true";

fn scattering(color: Vec3, radius: Vec3) -> Material {
    Material::lambert(color).with_subsurface(radius)
}

fn furnace(bench: &mut Bench) -> Result<String> {
    let cases = [
        ("white", 1.0, vec3(0.3, 0.1, 0.03), 0.01),
        ("dense white", 1.0, Vec3::splat(0.005), 0.01),
        ("dense grey", 0.5, Vec3::splat(0.005), 0.05),
    ];
    let whole = cases.map(|(what, color, radius, tolerance)| {
        bench.show(ball(scattering(Vec3::splat(color), radius)), uniform_sky(1.0))?;
        bench.estimate(&format!("{SUBSURFACE} samples=32"))?.expect(what, f64::from(color), tolerance)
    });
    // The picture spans the outer tenth of the radius.
    let mut rim = alone(shapes::sphere(48), scattering(Vec3::ONE, cases[0].2), 0.1);
    rim.objects[0].world_from_object = Affine3A::from_translation(Vec3::X * 0.95);
    bench.show(rim, uniform_sky(1.0))?;
    misses(whole.into_iter().chain([bench.estimate(&format!("{SUBSURFACE} samples=32"))?.expect("its rim", 1.0, 0.03)]))
}

fn diffuse(bench: &mut Bench) -> Result<String> {
    let color = vec3(0.8, 0.5, 0.3);
    let mut render =
        |material: Material, settings: &str| show_still_life(bench, material).and_then(|()| bench.estimate(settings));
    let plain = render(Material::lambert(color), "")?;
    misses([
        render(scattering(color, Vec3::ZERO), SUBSURFACE)?.expect("radius 0", plain, 0.005),
        render(scattering(color, Vec3::ONE), "feature_set=supported")?.expect("Supported", plain, 0.005),
    ])
}

/// Black scatters nothing, so a slab passes 2 E3(depth) of the diffuse light behind it, E3 being the exponential integral.
fn slab(bench: &mut Bench) -> Result<String> {
    let mut model = alone(shapes::cube(), scattering(Vec3::ZERO, vec3(0.2, 0.1, 0.05)), 0.1);
    model.objects[0].world_from_object = Affine3A::from_scale(vec3(50.0, 50.0, 0.05));
    bench.show(model, uniform_sky(1.0))?;
    let expected = super::bench::Estimate { mean: glam::dvec3(0.443_21, 0.219_38, 0.060_27), error: 0.0 };
    misses([bench.estimate(&format!("{SUBSURFACE} samples=128"))?.expect("depths of 0.5, 1 and 2", expected, 0.01)])
}

fn awkward_meshes(bench: &mut Bench) -> Result<String> {
    let material = scattering(Vec3::splat(0.8), Vec3::splat(0.1));
    let mut overlapping = ball(material);
    overlapping.add("Twin", shapes::sphere(24), material, Affine3A::from_translation(Vec3::X * 0.6));
    let means = [alone(shapes::square(), material, 1.0), overlapping].map(|model| {
        bench.show(model, uniform_sky(1.0))?;
        let mean = bench.render(SUBSURFACE)?.mean().x;
        ensure!((0.3..1.0).contains(&mean), "a material of 0.8 reads {mean:.3}");
        Ok(format!("{mean:.2}"))
    });
    Ok(format!("they read {}", means.into_iter().collect::<Result<Vec<_>>>()?.join(" and ")))
}

fn branched(bench: &mut Bench) -> Result<String> {
    show_still_life(bench, Material::plastic(vec3(0.8, 0.5, 0.3), 0.3).with_subsurface(vec3(0.4, 0.2, 0.1)))?;
    let mut figures = Vec::new();
    for subsurface in [false, true] {
        let common = format!("feature_set=experimental subsurface={subsurface}");
        let plain = bench.estimate(&format!("{common} samples=128"))?;
        for (count, sampler) in [1, 3, 8].into_iter().flat_map(|count| [(count, "sobol"), (count, "cmj")]) {
            let all_lights = (count == 8) == (sampler == "cmj");
            let counts = ["diffuse", "glossy", "transmission", "subsurface", "light"]
                .map(|lobe| format!("{lobe}_samples={count}"))
                .join(" ");
            let settings = format!(
                "{common} integrator=branched {counts} sampler={sampler} sample_all_lights={all_lights} samples={}",
                64 / count + 3
            );
            figures.push(bench.estimate(&settings)?.expect(&format!("{count} with {sampler}"), plain, 0.01));
        }
    }
    misses(figures)
}
