//! `compare`, and how far its verdict can be trusted.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use glam::Vec3;
use kernelscope::abi::View;
use kernelscope::compare::{Evidence, FALSE_ALARM_RATE, Look, Region, Run, Verdict};
use kernelscope::device::{self, Backend, Binary};
use kernelscope::image::display::Display;
use kernelscope::image::{self, Picture};
use kernelscope::render::{Job, Renderer};
use kernelscope::scene::{Dressing, Environment, Scene, builtin};

use crate::support::*;

const SIZE: [u32; 2] = [32, 16];

/// Real renders with their fireflies, each with its own seed.
static RENDERS: LazyLock<Vec<Arc<Picture>>> = LazyLock::new(|| {
    let mut scene = Scene::pack(builtin::scene("alcove").unwrap()).unwrap();
    let mut renderer = Renderer::new(device::open(&device::list(Backend::Cpu)[0]).unwrap(), Duration::from_millis(50));
    renderer
        .stage
        .load(&Binary::Linked { experimental: false }, &kernelscope::settings::Schema::shipped().pipeline, None)
        .unwrap();
    renderer.stage.set_geometry(&mut scene).unwrap();
    renderer.stage.set_dressing(&scene, &Dressing::new(&scene, &Default::default())).unwrap();
    renderer.stage.set_environment(&Environment::default(), false).unwrap();
    let render = |seed: u32| {
        renderer
            .start(&Job::new(&settings(&format!("samples = 8\nseed = {seed}")), SIZE, scene.camera().into()))
            .unwrap();
        renderer.finish().unwrap();
        Arc::new(renderer.picture(View::COMBINED).unwrap())
    };
    (0..300).map(render).collect()
});

/// `make_b` gets A's picture and another. The times are made up, with a spread of 6%.
fn verdict(random: &mut fastrand::Rng, make_b: impl Fn(&Picture, &Picture) -> (Picture, f64)) -> Verdict {
    let mut evidence = Evidence::new(SIZE);
    let mut renders = random.choose_multiple(RENDERS.iter(), 20);
    random.shuffle(&mut renders);
    for pair in renders.chunks(2) {
        let (b, seconds) = make_b(pair[0], pair[1]);
        let run = |(picture, seconds): (Arc<Picture>, f64)| {
            let look = Look { picture, seconds: seconds * (0.9 + 0.2 * random.f64()) };
            Run { early: look.clone(), last: look }
        };
        evidence.add([(pair[0].clone(), 1.0), (Arc::new(b), seconds)].map(run));
    }
    evidence.verdict().unwrap()
}

fn scaled(picture: &Picture, factor: impl Fn(u32, u32) -> Vec3) -> Picture {
    Picture::from_fn(picture.width, picture.height, |x, y| picture.at(x, y) * factor(x, y))
}

/// With seeds that the sides do not share, which is the hardest case.
#[test]
fn a_against_a_raises_no_alarm_beyond_the_stated_rate() {
    let (mut random, trials) = (fastrand::Rng::with_seed(1), 1000);
    let verdicts: Vec<Verdict> = (0..trials).map(|_| verdict(&mut random, |_, other| (other.clone(), 1.0))).collect();
    let rate = |is_alarm: fn(&&Verdict) -> bool| verdicts.iter().filter(is_alarm).count() as f64 / f64::from(trials);
    assert!(rate(|verdict| verdict.bias.is_some()) <= FALSE_ALARM_RATE);
    assert!(rate(|verdict| verdict.is_slower() || verdict.is_faster()) <= FALSE_ALARM_RATE);
    // The interval itself is exact, so allow three standard errors of this count.
    assert!(rate(|verdict| verdict.speed_up.low > 1.0 || verdict.speed_up.high < 1.0) <= 2.0 * FALSE_ALARM_RATE);
}

#[test]
fn a_planted_bias_is_found_where_it_is() {
    let mut random = fastrand::Rng::with_seed(2);
    let everywhere = verdict(&mut random, |a, _| (scaled(a, |_, _| Vec3::splat(1.01)), 1.0));
    assert_mentions(&everywhere.to_string(), &["B is 1.0% brighter (", "over the whole picture"]);

    let in_a_corner = |x: u32, y: u32| if x >= 24 && y >= 8 { Vec3::new(1.0, 1.0, 0.97) } else { Vec3::ONE };
    let bias = verdict(&mut random, |a, _| (scaled(a, in_a_corner), 1.0)).bias.unwrap();
    assert_eq!(bias.region, Some(Region { left: 24, top: 8, right: 32, bottom: 16 }));
    assert_mentions(&bias.to_string(), &["3.0% darker in blue"]);
}

#[test]
fn time_and_noise_count_alike() {
    let mut random = fastrand::Rng::with_seed(3);
    let slower = verdict(&mut random, |a, _| (a.clone(), 2.0));
    assert!(slower.is_slower() && (slower.speed_up.low..slower.speed_up.high).contains(&0.5), "{slower}");

    let halfway =
        |a: &Picture, other: &Picture| Picture::from_fn(a.width, a.height, |x, y| a.at(x, y).midpoint(other.at(x, y)));
    let cleaner = verdict(&mut random, |a, other| (halfway(a, other), 0.5));
    assert!(cleaner.is_faster() && (cleaner.speed_up.low..cleaner.speed_up.high).contains(&4.0), "{cleaner}");
    assert_mentions(&cleaner.to_string(), &["B reaches equal noise", "as fast as A", "No bias found above"]);
}

/// Both sides' noise falls as the samples to the power 1.5, and B's samples take 16 times as long.
#[test]
fn noise_that_falls_faster_than_time_does_not_inflate_the_verdict() {
    let (mut random, mut evidence) = (fastrand::Rng::with_seed(4), Evidence::new([64, 64]));
    let mut look = |samples: f32, seconds: f64| {
        let pixels = (0..64 * 64).map(|_| Vec3::splat(1.0 + (random.f32() - 0.5) * samples.powf(-0.75))).collect();
        Look { picture: Arc::new(Picture::opaque(64, 64, pixels)), seconds }
    };
    for _ in 0..10 {
        evidence.add([256.0, 16.0].map(|samples| Run { early: look(samples / 4.0, 0.25), last: look(samples, 1.0) }));
    }
    let speed_up = evidence.verdict().unwrap().speed_up;
    assert!((speed_up.low..speed_up.high).contains(&(1.0 / 16.0)) && speed_up.high < 1.0 / 14.0, "{speed_up:?}");
}

#[test]
fn lost_shadows_are_a_bias_although_only_alpha_holds_them() {
    let sandbox = Sandbox::new();
    sandbox.export_kernels();
    sandbox.edit("kernels/film/alpha.h", "sum.y < sum.z ? sum.y / sum.z : 1.0f", "1.0f");
    let compare = "compare catcher catcher --device cpu --size 32x18 --samples 16 --kernels-b kernels --fail-on bias";
    sandbox.fails(compare, 1, &["biased"]);
}

#[test]
fn two_pictures_give_their_errors() {
    let sandbox = Sandbox::new();
    let write = |name: &str, width: u32, color: Vec3| {
        image::write(&sandbox.path(name), &Picture::from_fn(width, 8, |_, _| color), Display::SRGB).unwrap()
    };
    write("a.exr", 8, Vec3::splat(0.5));
    write("b.pfm", 8, Vec3::new(0.5, 0.5, 0.25));
    let errors = sandbox.json("compare a.exr b.pfm --json --difference d.pfm --flip f.png");
    assert_eq!(errors["mse"], 0.0625 / 3.0);
    assert!((errors["relative_mse"].as_f64().unwrap() - 0.0625 / 3.0 / 0.26).abs() < 1e-7);
    assert!((0.1..1.0).contains(&errors["flip"].as_f64().unwrap()));
    assert_eq!(image::read(&sandbox.path("d.pfm")).unwrap().at(1, 1), Vec3::new(0.0, 0.0, -0.25));

    write("black.png", 8, Vec3::ZERO);
    write("black.exr", 8, Vec3::ZERO);
    for same in ["a.exr a.exr", "black.png black.png", "black.exr black.png"] {
        let errors = sandbox.json(&format!("compare {same} --json --fail-on bias"));
        assert!(errors["mse"] == 0.0 && errors["flip"] == 0.0, "{same}");
    }
    write("wide.png", 9, Vec3::ONE);
    write("nan.pfm", 8, Vec3::NAN);
    sandbox.fails("compare a.exr b.pfm --fail-on bias", 1, &["biased"]);
    sandbox.fails("compare a.exr wide.png", 1, &["wide.png", "9 x 8"]);
    sandbox.fails("compare a.exr nan.pfm", 1, &["nan.pfm", "NaN"]);
    sandbox.fails("compare a.exr studio", 2, &["two pictures, or two presets"]);
}

#[test]
fn two_presets_give_a_verdict_and_curves() {
    let sandbox = Sandbox::new();
    sandbox.export_kernels();
    sandbox.set_playground("return radiance * 1.01f;");
    let compare = |more: &str| format!("compare builtin:alcove builtin:alcove --device cpu --size 32x24 {more}");
    let same = sandbox.json(&compare("--samples 12 --seeds 4 --fail-on bias --curves c.csv --json"));
    assert!(same["bias"].is_null() && same["flip"] == 0.0 && same["a"]["noise"] == same["b"]["noise"], "{same}");
    let rows: Vec<(String, u32, u32, f64, f64)> =
        csv::Reader::from_path(sandbox.path("c.csv")).unwrap().deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 2 * 4 * [1, 2, 3, 4, 8, 12].len());
    assert!(rows.chunks(6).all(|curve| curve[5].2 == 12 && curve[5].3 > curve[0].3), "{rows:?}");
    assert!(rows.chunks(6).filter(|curve| curve[5].4 < curve[0].4).count() >= 6, "{rows:?}");

    let biased = sandbox.json(&compare("--samples 8 --kernels-b kernels --json"));
    assert!((biased["bias"]["share"]["value"].as_f64().unwrap() - 0.01).abs() < 1e-4, "{biased}");

    // A hundred times the time, which no load on the machine can hide.
    sandbox.set_playground("for (volatile int i = 0; i < 300000; i = i + 1) {} return radiance;");
    sandbox.fails(&compare("--samples 1 --kernels-b kernels --fail-on slowdown"), 1, &["slower"]);
    let at_equal_time = sandbox.json(&compare("--seconds 0.1 --seeds 4 --kernels-b kernels --json"));
    assert!(at_equal_time["a"]["samples"].as_u64() > at_equal_time["b"]["samples"].as_u64());
}

#[test]
fn each_trick_against_noise_passes_the_bias_verdict() {
    let sandbox = Sandbox::new();
    let preset = |name: &str, scene: &str, change: &str| {
        sandbox.write(
            name,
            format!("version = 2\nscene = 'builtin:{scene}'\nenvironment = 'builtin:studio'\n[settings]\n{change}"),
        )
    };
    let tricks = [
        ("metals", "mis_compensation = 0"),
        ("glassware", "roulette_on_mirrors = true"),
        ("glassware", "roulette_after = 1024"),
        ("metals", "sampler = 'random'"),
    ];
    for (scene, without) in tricks {
        preset("a.toml", scene, without);
        preset("b.toml", scene, "");
        let verdict =
            sandbox.json("compare a.toml b.toml --device cpu --size 48x32 --samples 32 --fail-on bias --json");
        assert!(verdict["bias"].is_null() && verdict["a"]["noise"] != verdict["b"]["noise"], "{without}: {verdict}");
    }
}
