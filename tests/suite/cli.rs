use std::io::{BufRead, BufReader};
use std::process::Stdio;

use glam::Vec3;
use kernelscope::device::Backend;
use kernelscope::image;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn linear_half_is_188_in_a_png_and_half_in_the_float_formats() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    for name in ["a.png", "a.exr", "a.PFM"] {
        sandbox.succeeds(&format!(
            "render glow.gltf --device cpu --size 5x3 --samples 4 --set view_transform=srgb --out {name}"
        ));
    }
    assert_eq!(::image::open(sandbox.path("a.png")).unwrap().into_rgb8().into_raw(), [188; 45]);
    for name in ["a.exr", "a.PFM"] {
        assert_eq!(image::read(&sandbox.path(name)).unwrap().pixels, [Vec3::splat(0.5); 15]);
    }
    // A data view gets no gamma: the normal (0, 0, 1) is (0.5, 0.5, 1).
    sandbox.succeeds("render glow.gltf --device cpu --size 1x1 --samples 1 --view normal --out n.png");
    assert_eq!(::image::open(sandbox.path("n.png")).unwrap().into_rgb8().into_raw(), [128, 128, 255]);
}

#[test]
fn the_report_lists_each_convergence_check() {
    let sandbox = Sandbox::new().with_own_cache();
    write_glow(&sandbox);
    sandbox.render("glow.gltf --size 67x31 --samples 112 --set force_unconverged=true --set block_size=96");
    let report = sandbox.report();
    assert_eq!(report["active_pixels"], json!([2077, 2077, 2077]));
    assert_eq!([&report["pixels"], &report["samples"], &report["invalid_samples"]], [2077, 112, 0]);
    assert!(report["device"].as_str().unwrap().starts_with("cpu:"));
    assert!(report["build"].as_str().unwrap().starts_with("supported-specialised-"));
    assert!(report["compile_seconds"].as_f64().unwrap() > 0.0 && report["seconds"].as_f64().unwrap() > 0.0);

    sandbox.render("glow.gltf --samples 1000");
    let report = sandbox.report();
    assert_eq!(
        (&report["active_pixels"], &report["samples"], &report["compile_seconds"]),
        (&json!([0]), &json!(80), &json!(0.0))
    );
}

#[test]
fn a_seed_gives_the_same_picture_and_another_gives_other_noise() {
    let sandbox = Sandbox::new();
    let render = |seed: u32| sandbox.render(&format!("builtin:alcove --samples 8 --seed {seed}"));
    assert_eq!(render(1), render(1));
    assert_ne!(render(1), render(2));
}

#[test]
fn wrong_usage_is_named_and_exits_with_2() {
    let sandbox = Sandbox::new();
    sandbox.fails("rendr --out a.png", 2, &["Did you mean \"render\""]);
    let cases: [(&str, &[&str]); 14] = [
        ("--set max_bonces=3", &["max_bonces", "Did you mean \"max_bounces\""]),
        ("--set threshold=0.1", &["Did you mean \"adaptive_threshold\""]),
        ("--set sampler=sobel", &["sampler", "Did you mean \"sobol\""]),
        ("--set clamp=0,5", &["clamp", "0,5", "point"]),
        ("--set clamp=nan", &["clamp", "from 0 to"]),
        ("--set max_bounces=2.5", &["whole number"]),
        ("--set adaptive", &["KEY=VALUE"]),
        ("--samples 0", &["samples", "from 1 to 1048576"]),
        ("--size 640", &["WIDTHxHEIGHT"]),
        ("--size 100000x100000", &["limit"]),
        ("--device cdua", &["Did you mean \"cuda\""]),
        ("--set subsurface=true", &["subsurface", "feature_set=experimental"]),
        ("--set sampler=cmj", &["cmj", "feature_set=experimental"]),
        ("--set integrator=branched", &["branched", "feature_set=experimental"]),
    ];
    for (arguments, mentions) in cases {
        sandbox.fails(&format!("render --out a.png {arguments}"), 2, mentions);
    }
    sandbox.fails("render --out a.tiff", 2, &["a.tiff", ".png, .exr or .pfm"]);
    sandbox.fails("render --out a.png --watch", 2, &["kernels export"]);
}

#[test]
fn failures_are_named_and_leave_the_old_picture() {
    let sandbox = Sandbox::new();
    sandbox.write("a.png", "the old picture");
    sandbox.write("sky.hdr", "not a picture");
    let cases: [(&str, &[&str]); 7] = [
        ("missing.glb", &["missing.glb", "no such file"]),
        ("model.fbx", &["model.fbx", "glTF"]),
        ("lanters", &["Did you mean \"lanterns\""]),
        ("builtin:alcov", &["Did you mean \"alcove\""]),
        ("--environment sky.hdr", &["sky.hdr", "EXR"]),
        ("--kernels nowhere", &["nowhere", "kernels export"]),
        ("--report no/such/report.json", &["no/such/report.json"]),
    ];
    for (arguments, mentions) in cases {
        sandbox.fails(&format!("render --device cpu --out a.png {arguments}"), 1, mentions);
    }
    sandbox.fails("render --device cuda:no-such-card --out a.png", 1, &["cuda:no-such-card", "kernelscope devices"]);
    assert_eq!(sandbox.read("a.png"), "the old picture");
}

#[test]
fn exported_kernels_can_be_edited_and_are_never_overwritten() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.succeeds("kernels export kernels");
    sandbox.set_playground("return radiance * GAIN;");
    sandbox.fails("kernels export kernels", 1, &["not empty"]);

    sandbox.fails(
        "render glow.gltf --device cpu --kernels kernels --out a.png",
        1,
        &["playground.h:15", "GAIN", "return radiance * GAIN;"],
    );
    let picture = sandbox.render("glow.gltf --kernels kernels --compiler-flag '-DGAIN=(1.0f + 2.0f)'");
    assert_eq!(picture.at(0, 0), Vec3::splat(1.5));
}

#[test]
fn a_nan_is_dropped_and_counted_and_printf_reaches_the_log() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.export_kernels();
    sandbox.set_playground(r#"if (x == 2 && y == 1 && sample == 0) printf("red is %.2f\n", radiance.x); return sample == 1 ? splat(sqrt(-radiance.x)) : radiance;"#);

    for device in ["cpu".to_owned()].into_iter().chain(opencl().map(|device| device.id)) {
        let arguments = format!(
            "render glow.gltf --device {device} --kernels kernels --size 4x2 --samples 3 --out out.pfm --report report.json"
        );
        let output = sandbox.command(&arguments).output().unwrap();
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &["red is 0.50", "8 samples were NaN"]);
        assert_eq!(succeeded(output), "");
        assert_eq!(sandbox.report()["invalid_samples"], 8);
        assert_eq!(image::read(&sandbox.path("out.pfm")).unwrap().pixels, [Vec3::splat(0.5); 8]);
    }

    sandbox.set_playground("return splat(sqrt(-radiance.x));");
    assert_eq!(sandbox.render("glow.gltf --kernels kernels").at(0, 0), Vec3::ZERO);
    assert_eq!(sandbox.report()["active_pixels"], json!([0]));
}

#[test]
fn it_renders_with_no_compiler() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    let run = |arguments: &str| {
        let arguments =
            format!("render glow.gltf --device cpu --size 2x2 --out out.pfm --report report.json {arguments}");
        sandbox.command(&arguments).env("CXX", "no-such-compiler").output().unwrap()
    };
    succeeded(run("--set feature_set=experimental --set sampler=cmj"));
    assert_eq!(sandbox.report()["build"], "experimental-general-linked");
    assert_eq!(image::read(&sandbox.path("out.pfm")).unwrap().at(1, 1), Vec3::splat(0.5));

    sandbox.export_kernels();
    sandbox.set_playground("return radiance * 2.0f;");
    assert_mentions(&String::from_utf8_lossy(&run("--kernels kernels").stderr), &["no-such-compiler", "install g++"]);
}

#[test]
fn a_crash_fails_a_plain_render() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.export_kernels();
    sandbox.set_playground("__builtin_trap();");
    sandbox.fails("render glow.gltf --device cpu --kernels kernels --out a.png", 1, &["crashed"]);
    assert!(!sandbox.path("a.png").exists());
}

#[test]
fn watch_follows_saves_and_survives_errors() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.export_kernels();
    let mut command =
        sandbox.command("render glow.gltf --device cpu --kernels kernels --size 2x2 --out out.pfm --watch");
    let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
    let (forward, lines) = crossbeam_channel::unbounded();
    let errors = BufReader::new(process.stderr.take().unwrap());
    std::thread::spawn(move || errors.lines().map_while(Result::ok).try_for_each(|line| forward.send(line)));
    let value_after = |start: &str| {
        while !lines.recv_timeout(PATIENCE).ok()?.starts_with(start) {}
        Some(image::read(&sandbox.path("out.pfm")).ok()?.at(0, 0).x)
    };

    let mut seen = vec![value_after("Wrote")];
    for (body, message) in [
        ("oops", "error"),
        ("return radiance * 4.0f;", "Wrote"),
        ("__builtin_trap();", "error"),
        ("return radiance * 2.0f;", "Wrote"),
    ] {
        sandbox.set_playground(body);
        seen.push(value_after(message));
    }
    process.kill().unwrap();
    process.wait().unwrap();
    assert_eq!(seen, [0.5, 0.5, 2.0, 2.0, 1.0].map(Some));
}

#[test]
fn inspect_counts_instances_in_world_space() {
    let sandbox = Sandbox::new();
    let mut scene = square_gltf();
    scene["nodes"][1] = json!({"translation": [10, 0, 0], "children": [2]});
    scene["nodes"].as_array_mut().unwrap().push(json!({"mesh": 0, "scale": [2, 3, 1]}));
    scene["extensionsUsed"] = json!(["KHR_materials_variants"]);
    sandbox.write("two.gltf", scene.to_string());

    let summary: Value = serde_json::from_str(&sandbox.succeeds("inspect two.gltf --json")).unwrap();
    assert_eq!((&summary["triangles"], &summary["bounds"]), (&json!(4), &json!([[-1.0, -3.0, 0.0], [12.0, 3.0, 0.0]])));
    assert_mentions(&summary["warnings"].to_string(), &["KHR_materials_variants"]);
}

/// Cycles once had this very fault.
#[test]
#[ignore = "slow tier"]
fn check_catches_a_count_that_is_added_once_per_block() {
    let sandbox = Sandbox::new();
    sandbox.export_kernels();
    sandbox.write(
        "kernels/parallel/count.h",
        sandbox.read("kernels/parallel/count.h").replace("warp_lane(kg, thread) == 0", "thread->in_block == 0"),
    );
    let output = sandbox.command("check --device cpu --kernels kernels --only forced").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["FAILED", "block_size=96", "counted [32, 32] of 33"]);
}

#[test]
#[ignore = "slow tier"]
fn bench_gives_a_speed_and_each_wait() {
    let sandbox = Sandbox::new().with_compiler();
    write_glow(&sandbox);
    let report = sandbox.json("bench glow.gltf --device cpu --size 160x160 --seconds 0.05 --json");
    let has_two_devices = [Backend::Cuda, Backend::OpenCl].into_iter().any(|backend| usable(backend).is_some());
    let timings = report["timings"].as_array().unwrap();
    assert!(
        timings.len() == 10 + usize::from(has_two_devices)
            && timings.iter().all(|timing| timing["value"].as_f64().unwrap() > 0.0),
        "{report}"
    );
    assert_mentions(&report.to_string(), &["glow.gltf", "save to new picture"]);
}
