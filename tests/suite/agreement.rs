use std::time::Duration;

use glam::DVec4;
use kernelscope::abi::View;
use kernelscope::device::{self, Backend, DeviceInfo, Recipe};
use kernelscope::image::Picture;
use kernelscope::render::{Job, Renderer};
use kernelscope::scene::{Dressing, Environment, Scene, builtin};
use kernelscope::source::KernelTree;

use crate::support::*;

#[test]
fn the_self_tests_pass_on_the_cpu() {
    assert_mentions(
        &Sandbox::new().succeeds("check --device cpu"),
        &["ok      the forced active count", "tests passed"],
    );
}

const CHANGES: [&str; 19] = [
    "",
    "subsurface = true",
    "subsurface = true\nsubsurface_scale = 4\nsubsurface_steps = 3",
    "sampler = 'cmj'\ncmj_set_size = 7",
    "sampler = 'random'",
    "integrator = 'branched'",
    "integrator = 'branched'\nsample_all_lights = false\nlight_samples = 3",
    "integrator = 'branched'\nsampler = 'cmj'\nsubsurface = true",
    "max_bounces = 0",
    "light_sampling = false",
    "clamp = 0.5",
    "filter = 'tent'",
    "environment_rotation = 90\nenvironment_strength = 2",
    "adaptive_threshold = 0.3",
    "roulette_after = 0",
    "roulette_after = 0\nroulette_on_mirrors = true",
    "first_sample = 1000",
    "seed = 3",
    "filter = 'box'",
];

/// With one general build, which reads every setting at run time.
fn render_each_change(device: &DeviceInfo) -> Vec<Picture> {
    let with = |change: &str| settings(&format!("feature_set = 'experimental'\nsamples = 64\n{change}"));
    let mut scene = Scene::pack(builtin::scene("studio").unwrap()).unwrap();
    let recipe = Recipe::new(&KernelTree::shipped(), &with(""), None);
    let build = recipe.linked_build(device).unwrap_or_else(|| recipe.job(device).run(&build_cache()).unwrap());

    let mut renderer = Renderer::new(device::open(device).unwrap(), Duration::from_millis(50));
    renderer.stage.load(&build.binary, &kernelscope::settings::Schema::shipped().pipeline, None).unwrap();
    renderer.stage.set_geometry(&mut scene).unwrap();
    renderer.stage.set_dressing(&scene, &Dressing::new(&scene, &Default::default())).unwrap();
    renderer.stage.set_environment(&Environment::new(builtin::sky("studio").unwrap(), 1.0), false).unwrap();
    let render = |change: &str| {
        renderer.start(&Job::new(&with(change), [48, 32], scene.camera().into())).unwrap();
        renderer.finish().unwrap();
        renderer.picture(View::COMBINED).unwrap()
    };
    CHANGES.map(render).into()
}

/// The mean difference in each 16 x 16 block must be within 4 of its standard errors, or under 0.1% for rounding.
pub fn assert_blocks_agree(a: &Picture, b: &Picture, what: &str) {
    assert_eq!(a.alpha.len(), b.alpha.len(), "{what}");
    let value = |picture: &Picture, index: usize| picture.pixels[index].extend(picture.alpha_at(index)).as_dvec4();
    for (left, top) in (0..a.width).step_by(16).flat_map(|x| (0..a.height).step_by(16).map(move |y| (x, y))) {
        let pixels = || (0..256).map(|index| ((top + index / 16) * a.width + left + index % 16) as usize);
        let differences: Vec<DVec4> = pixels().map(|index| value(a, index) - value(b, index)).collect();
        let mean = differences.iter().sum::<DVec4>() / 256.0;
        let squares: DVec4 = differences.iter().map(|difference| (*difference - mean).powf(2.0)).sum();
        let error = (squares / (256.0 * 255.0)).powf(0.5);
        let level = pixels().map(|index| value(a, index)).sum::<DVec4>() / 256.0;
        assert!(
            (level.min_element() > 0.0 || !a.alpha.is_empty()) && mean.abs().cmple(4.0 * error + 0.001 * level).all(),
            "{what}: the block at {left}, {top} is off by {mean} of {level}"
        );
    }
}

#[test]
#[should_panic(expected = "is off by")]
fn pictures_that_differ_only_in_alpha_do_not_agree() {
    let shadow = |alpha| Picture { alpha: vec![alpha; 256], ..Picture::from_fn(16, 16, |_, _| glam::Vec3::ZERO) };
    assert_blocks_agree(&shadow(0.5), &shadow(0.4), "shadows");
}

#[test]
fn each_setting_has_an_effect() {
    let pictures = render_each_change(&usable(Backend::Cpu).unwrap());
    for (change, picture) in CHANGES.iter().zip(&pictures).skip(1) {
        assert_ne!(*picture, pictures[0], "{change} has no effect");
    }
}

fn assert_agrees_with_the_cpu_on_each_setting(device: DeviceInfo) {
    let on_cpu = render_each_change(&usable(Backend::Cpu).unwrap());
    for ((change, expected), picture) in CHANGES.iter().zip(&on_cpu).zip(render_each_change(&device)) {
        assert_blocks_agree(expected, &picture, &format!("{change} on {}", device.id));
    }
}

#[test]
#[ignore = "slow tier"]
fn opencl_agrees_on_each_setting() {
    opencl().into_iter().for_each(assert_agrees_with_the_cpu_on_each_setting);
}

#[test]
fn an_nvidia_card_agrees_on_each_setting() {
    nvidia_card().into_iter().flatten().for_each(assert_agrees_with_the_cpu_on_each_setting);
}

fn assert_builds_agree(preset: &str) {
    let sandbox = Sandbox::new().with_own_cache();
    // As EXR, since a caught shadow is in the alpha.
    let render = |compiler: &str| {
        let arguments =
            format!("render {preset} --device cpu --size 48x32 --samples 8 --out a.exr --report report.json");
        succeeded(sandbox.command(&arguments).env("CXX", compiler).output().unwrap());
        assert_eq!(sandbox.report()["invalid_samples"], 0, "{preset}");
        sandbox.picture("a.exr")
    };
    let specialised = render("c++");
    assert!(sandbox.report()["compile_seconds"].as_f64().unwrap() > 0.0);
    assert_blocks_agree(&specialised, &render("no-such-compiler"), preset);
}

#[test]
fn the_catchers_specialised_build_agrees_with_the_linked_one() {
    assert_builds_agree("catcher");
}

#[test]
#[ignore = "slow tier"]
fn each_presets_specialised_build_agrees_with_the_linked_one() {
    kernelscope::settings::Preset::shipped().keys().for_each(|preset| assert_builds_agree(preset));
}

#[test]
#[ignore = "slow tier"]
fn settings_that_need_a_build_of_their_own_change_no_picture() {
    let sandbox = Sandbox::new().with_own_cache();
    let job = "subsurface --size 48x32 --samples 16";
    let plain = sandbox.render(job);
    for device in crate::debugging::devices() {
        let changed = sandbox.render(&format!("{job} --device {device} --set fast_math=false --set half_images=true"));
        assert_ne!(changed, plain);
        assert_blocks_agree(&plain, &changed, &device);
    }
}

#[test]
#[ignore = "slow tier"]
fn built_in_functions_and_the_albedo_table_give_known_answers_in_every_language() {
    let answers: [(&str, [f32; 3]); 13] = [
        ("clamp(v, 0.0f, 1.0f)", [0.0, 0.25, 1.0]),
        ("sign(v) * round(v)", [2.0, 0.0, 4.0]),
        ("floor(v) + ceil(v)", [-3.0, 1.0, 8.0]),
        ("step(splat(0.25f), v)", [0.0, 1.0, 1.0]),
        ("smoothstep(0.0f, 1.0f, v)", [0.0, 0.15625, 1.0]),
        ("pow(fabs(v), splat(2.0f))", [2.25, 0.0625, 16.0]),
        ("fmod(v, splat(1.0f))", [-0.5, 0.25, 0.0]),
        ("log2(exp2(v))", [-1.5, 0.25, 4.0]),
        ("tanh(v)", [-0.90515, 0.24492, 0.99933]),
        ("sin(v) * sin(v) + cos(v) * cos(v)", [1.0; 3]),
        ("mix(splat(0.0f), v, v)", [2.25, 0.0625, 16.0]),
        ("make_float3(distance(v, -v), min(v.x, v.y), max(v.x, v.y))", [8.55862, -1.5, 0.25]),
        // Uncompensated GGX at roughness 1, seen head on, returns 1 - ln 2.
        ("splat(reflection_albedo(kg, 1.0f, 1.0f).x + reflection_albedo(kg, 1.0f, 1.0f).y)", [0.30685; 3]),
    ];
    let sandbox = Sandbox::new();
    sandbox.export_kernels();
    let cases: String =
        answers.iter().enumerate().map(|(x, (code, _))| format!("if (x == {x}) return 10.0f + {code};\n")).collect();
    let body = format!("const float3 v = make_float3(-1.5f, 0.25f, 4.0f) * (float)(sample + 1);\n{cases}return v;");
    sandbox.write("kernels/playground.h", "#include \"closure/albedo.h\"\n".to_owned() + &playground(&body));
    for device in crate::debugging::devices() {
        let picture = sandbox.render(&format!("builtin:alcove --kernels kernels --device {device} --samples 1"));
        for (x, (code, expected)) in (0..).zip(answers) {
            let found = picture.at(x, 0) - 10.0;
            assert!(found.abs_diff_eq(expected.into(), 2e-3), "{code} is {found} on {device}");
        }
    }
    let tree = KernelTree::read(&sandbox.path("kernels")).unwrap().into();
    let compile = |card| Recipe::new(&tree, &settings(""), None).job(&card).run(&build_cache()).unwrap();
    crate::builds::cuda_card(90).map(compile);
}
