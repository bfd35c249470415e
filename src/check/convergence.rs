//! Tests of the film and of adaptive sampling.

use anyhow::{Result, ensure};
use glam::{Affine3A, Vec3, vec3};

use super::Test;
use super::bench::{Bench, alone, ball, front_view, uniform_sky};
use crate::abi::{Material, View};
use crate::render::End;
use crate::scene::{Model, builtin, shapes};

pub const TESTS: &[Test] = &[
    ("the forced active count equals the pixel count", forced_count),
    ("the active count equals the active mask", count_matches_mask),
    ("checks follow the schedule, and a plain picture converges", schedule),
    ("every pixel gets exactly its samples", even_work),
    ("a continued render equals a straight one", continuing),
    ("a lower threshold wakes pixels up", retesting),
    ("adaptive sampling keeps dim areas", dim_areas),
    ("invalid samples are dropped and counted", invalid_samples),
    ("a million samples do not drift", drift),
];

fn forced_count(bench: &mut Bench) -> Result<String> {
    bench.show(front_view(1.0), uniform_sky(0.5))?;
    let mut cases = 0;
    for (block_size, subgroups) in [1, 20, 32, 96, 256, 1024].into_iter().flat_map(|size| [(size, true), (size, false)])
    {
        for (width, height) in [(1, 1), (33, 1), (67, 31), (64, 48)] {
            let case = format!("width={width} height={height} block_size={block_size} subgroups={subgroups}");
            bench.run(&format!("{case} adaptive=true adaptive_threshold=1 samples=48 force_unconverged=true"))?;
            let counts: Vec<u32> = bench.renderer.checks().iter().map(|check| check.active_pixels).collect();
            ensure!(
                counts == [width * height; 2],
                "with {case} the kernel counted {counts:?} of {} pixels",
                width * height
            );
            ensure!(
                bench.renderer.picture(View::SAMPLES)?.pixels.iter().all(|samples| samples.x == 48.0),
                "with {case} some pixels missed samples"
            );
            cases += 1;
        }
    }
    Ok(format!("{cases} sizes of picture and block"))
}

/// A noisy ball in front of a sky of exactly 0.5.
fn ball_in_plain_sky(bench: &mut Bench) -> Result<()> {
    let mut model = alone(shapes::sphere(16), Material::metal(Vec3::splat(0.8), 0.6), 4.0);
    model.add(
        "Lamp",
        shapes::cube(),
        Material::lamp(Vec3::splat(20.0)),
        Affine3A::from_translation(vec3(4.0, 3.5, 3.0)),
    );
    bench.show(model, uniform_sky(0.5))
}

fn count_matches_mask(bench: &mut Bench) -> Result<String> {
    ball_in_plain_sky(bench)?;
    let mut counts = Vec::new();
    for subgroups in [true, false] {
        let picture = bench.render(&format!("width=67 height=45 adaptive=true samples=96 subgroups={subgroups}"))?;
        let (mask, samples) = (bench.renderer.picture(View::ACTIVE)?, bench.renderer.picture(View::SAMPLES)?);
        let active = mask.pixels.iter().filter(|flag| flag.x == 1.0).count() as u32;
        let counted = bench.renderer.progress().active_pixels;
        ensure!(active > 0 && counted == Some(active), "the kernel counted {counted:?}, and the mask has {active}");

        for (x, y) in (0..45).flat_map(|y: u32| (0..67).map(move |x: u32| (x, y))) {
            let mut around = (y.saturating_sub(1)..(y + 2).min(45))
                .flat_map(|y| (x.saturating_sub(1)..(x + 2).min(67)).map(move |x| (x, y)));
            ensure!(
                around.any(|(x, y)| mask.at(x, y).x == 1.0) == (mask.at(x, y).x > 0.0),
                "the filters are wrong at {x}, {y}"
            );
        }
        ensure!(
            samples.at(0, 44).x == 80.0 && picture.at(0, 44) == Vec3::splat(0.5),
            "the sky reads {} after {} samples",
            picture.at(0, 44),
            samples.at(0, 44).x
        );
        counts.push(active);
    }
    Ok(format!("{counts:?} active"))
}

fn schedule(bench: &mut Bench) -> Result<String> {
    for (sky, threshold, expected) in [(0.0, 0.1, 48), (0.5, 0.01, 80), (2.0, 0.001, 144)] {
        bench.show(front_view(1.0), uniform_sky(sky))?;
        bench.render(&format!("adaptive=true samples=1000 adaptive_threshold={threshold}"))?;
        let progress = bench.renderer.progress();
        ensure!(
            progress.end == Some(End::Converged) && progress.most_samples == expected,
            "at {threshold} it ended as {:?}, and should converge after {expected}",
            progress.ending()
        );
    }
    Ok("after 48, 80 and 144 samples".to_owned())
}

fn even_work(bench: &mut Bench) -> Result<String> {
    bench.show(ball(Material::lambert(Vec3::ONE)), uniform_sky(1.0))?;
    for (size, samples) in [("width=1 height=1", 777), ("width=67 height=31", 37)] {
        bench.render(&format!("{size} samples={samples}"))?;
        ensure!(
            bench.renderer.picture(View::SAMPLES)?.pixels.iter().all(|got| got.x == samples as f32),
            "with {size} the counts are uneven"
        );
    }
    Ok("1 x 1 and 67 x 31".to_owned())
}

fn continuing(bench: &mut Bench) -> Result<String> {
    ball_in_plain_sky(bench)?;
    let straight = bench.render("samples=64")?;
    bench.render("samples=27")?;
    let job = bench.job("samples=64")?;
    bench.renderer.continue_with(&job);
    bench.renderer.finish()?;
    ensure!(bench.renderer.picture(View::COMBINED)? == straight, "27 and then 37 samples differ from 64");
    Ok("bit for bit".to_owned())
}

fn retesting(bench: &mut Bench) -> Result<String> {
    ball_in_plain_sky(bench)?;
    bench.render("adaptive=true samples=256 adaptive_threshold=0.1")?;
    let (before, first) = (bench.renderer.picture(View::SAMPLES)?, bench.renderer.progress());
    let job = bench.job("adaptive=true samples=256 adaptive_threshold=0.002")?;
    bench.renderer.continue_with(&job);
    bench.renderer.finish()?;

    let (after, second) = (bench.renderer.picture(View::SAMPLES)?, bench.renderer.progress());
    ensure!(
        before.pixels.iter().zip(&after.pixels).all(|(before, after)| before.x < after.x || after.x == 256.0),
        "some pixels were not tested again"
    );
    ensure!(
        second.most_samples == 256 && second.total_samples > first.total_samples,
        "it ended at {} samples",
        second.most_samples
    );
    Ok(format!("{:.0} samples a pixel became {:.0}", before.mean().x, after.mean().x))
}

/// Without light sampling, about one path in a hundred finds the lamp.
fn dim_areas(bench: &mut Bench) -> Result<String> {
    let mut model = alone(shapes::square(), Material::lambert(Vec3::ONE), 0.1);
    model.add(
        "Lamp",
        shapes::square(),
        Material { double_sided: 1, ..Material::lamp(Vec3::splat(10.0)) },
        Affine3A::from_translation(Vec3::Z * 11.2),
    );
    bench.show(model, uniform_sky(0.0))?;
    let settings = "width=16 height=16 samples=1024 light_sampling=false sampler=random";
    let (full, adaptive) = (bench.estimate(settings)?, bench.estimate(&format!("{settings} adaptive=true"))?);
    let (miss, error) = ((adaptive.mean - full.mean).x.abs(), full.error.hypot(adaptive.error));
    ensure!(
        miss <= 4.0 * error,
        "the block reads {:.4}, and {:.4} without adaptive sampling",
        adaptive.mean.x,
        full.mean.x
    );
    Ok(format!("within {:.1} standard errors", miss / error))
}

/// An infinite lamp covers the left half of the only pixel.
fn invalid_samples(bench: &mut Bench) -> Result<String> {
    let mut model: Model = front_view(1.0);
    model.add("Lamp", shapes::square(), Material::lamp(Vec3::INFINITY), Affine3A::from_translation(-Vec3::X));
    bench.show(model, uniform_sky(1.0))?;
    bench.run("width=1 height=1 samples=64")?;
    let (value, invalid) =
        (bench.renderer.picture(View::COMBINED)?.at(0, 0), bench.renderer.progress().invalid_samples);
    ensure!(
        invalid == 32 && value.abs_diff_eq(Vec3::ONE, 1e-6),
        "{invalid} of 64 samples were counted, and the pixel reads {value}; expected 32 and 1"
    );

    for (name, generate) in builtin::SCENES {
        bench.show(generate(), builtin::sky("studio")?)?;
        bench
            .render("width=64 height=36 samples=16 feature_set=experimental subsurface=true")
            .map_err(|error| error.context(format!("in the scene {name}")))?;
    }
    Ok("32 of 64, and none in the built-in scenes".to_owned())
}

fn drift(bench: &mut Bench) -> Result<String> {
    bench.show(front_view(1.0), uniform_sky(0.1))?;
    let mean = bench.render("width=1 height=1 samples=1048576")?.at(0, 0).x;
    ensure!((mean - 0.1).abs() < 1e-4, "0.1 became {mean}");
    Ok(format!("0.1 reads {mean}"))
}
