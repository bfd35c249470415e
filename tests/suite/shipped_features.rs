//! The shipped feature folders, against known answers and on every device.

use std::process::Stdio;

use glam::DVec3;
use kernelscope::settings::{Schema, value_text};
use serde_json::{Value, json};

use crate::agreement::assert_blocks_agree;
use crate::declarations::write_square;
use crate::support::*;

const CACHE: &str = "--set feature_set=experimental --set radiance_cache=true";

fn black_with(extensions: Value) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0}, "extensions": extensions})
}

#[test]
fn a_quarter_wave_film_reflects_what_optics_says() {
    let sandbox = Sandbox::new();
    let reflectance = |ior: f64, quarter_waves: f64| {
        let film = json!({"iridescenceFactor": 1, "iridescenceIor": ior, "iridescenceThicknessMaximum": quarter_waves * 545.0 / (4.0 * ior)});
        write_square(&sandbox, black_with(json!({"KHR_materials_iridescence": film})));
        sandbox.render("square.gltf --environment sky.pfm --samples 4").mean().y
    };
    // On glass of 1.5 it is ((1.5 - n²) / (1.5 + n²))², and a half wave changes nothing.
    assert!(reflectance(1.5_f64.sqrt(), 1.0) < 0.001);
    assert!((reflectance(2.0, 1.0) - 0.2066).abs() < 0.003);
    assert!((reflectance(1.3, 2.0) - 0.04).abs() < 0.002);
}

#[test]
fn anisotropy_stretches_a_highlight_along_the_turned_tangent() {
    let sandbox = Sandbox::new();
    // A lamp close above the square's middle, which is 5.5 pixels from each edge.
    let highlight = |rotation: f64| {
        let brushed = json!({"KHR_materials_anisotropy": {"anisotropyStrength": 0.7, "anisotropyRotation": rotation}});
        write_square(&sandbox, json!({"pbrMetallicRoughness": {"roughnessFactor": 0.25}, "extensions": brushed}));
        let mut scene: Value = serde_json::from_str(&sandbox.read("square.gltf")).unwrap();
        scene["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 100}]}});
        scene["nodes"][1]["extensions"] = json!({"KHR_lights_punctual": {"light": 0}});
        sandbox.write("square.gltf", scene.to_string());
        let picture = sandbox.render("square.gltf --environment none --size 11x11 --samples 16");
        [(10, 5), (5, 0), (9, 1), (1, 1)].map(|(x, y)| picture.at(x, y).x)
    };
    let [right, above, ..] = highlight(0.0);
    assert!(right > 20.0 * above, "{right} {above}");
    // glTF turns it anticlockwise, from the tangent to the bitangent, which runs up the image.
    let [.., up_right, up_left] = highlight(std::f64::consts::FRAC_PI_4);
    assert!(up_right > 20.0 * up_left, "{up_right} {up_left}");
}

#[test]
fn dispersion_bends_blue_the_most() {
    let sandbox = Sandbox::new();
    let glass = json!({
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1},
        "KHR_materials_dispersion": {"dispersion": 10}
    });
    write_square(&sandbox, black_with(glass));
    // Black glass shows only what it reflects: ((n - 1) / (n + 1))², with n = 1.47, 1.56 and 1.74 by Cauchy's law.
    let reflected = sandbox.render("square.gltf --environment sky.pfm --samples 4096 --set adaptive=false").mean();
    assert!((reflected / DVec3::new(0.0361, 0.0489, 0.0741) - 1.0).abs().max_element() < 0.03, "{reflected}");
}

#[test]
fn public_files_use_these_extensions_without_a_warning() {
    for (file, feature) in [("AnisotropyStrengthTest.glb", "anisotropy"), ("IridescenceSuzanne.glb", "iridescence")] {
        let Some(path) = shared(&format!("formats/gltf/{file}")) else { return };
        let (sandbox, job) =
            (Sandbox::new(), format!("'{}' --environment builtin:studio --size 48x32 --samples 8", path.display()));
        assert!(
            !sandbox
                .says(&format!("render {job} --device cpu --out a.png"))
                .to_lowercase()
                .contains(&format!("materials_{feature}"))
        );
        assert_ne!(sandbox.render(&job), sandbox.render(&format!("{job} --set {feature}=false")));
    }
}

#[test]
fn the_radiance_cache_resumes_exactly_and_says_what_it_cannot_do() {
    let sandbox = Sandbox::new();
    let job = format!("builtin:alcove --device cpu --size 48x32 --samples 600 {CACHE}");
    sandbox.succeeds(&format!("render {job} --out whole.pfm --report report.json"));
    assert_eq!(sandbox.report()["biased"], json!(["radiance_cache"]));

    let mut render = sandbox
        .command(&format!("render {job} --checkpoint-every 0.05 --out cut.pfm"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| crate::farm::checkpoint(&sandbox).is_some());
    render.kill().unwrap();
    render.wait().unwrap();
    assert_mentions(&sandbox.says(&format!("render {job} --out cut.pfm")), &["Resuming"]);
    assert_eq!(sandbox.picture("cut.pfm"), sandbox.picture("whole.pfm"));

    sandbox.fails(
        &format!("render {job} --part 1/2 --out a.exr"),
        2,
        &["features/radiance_cache/feature.toml:", "cache_grid", "whole"],
    );
    assert_mentions(
        &sandbox.with_compiler().says(&format!("trace {job} --pixel 9,9 --sample 0")),
        &["may differ from the render"],
    );
}

fn assert_each_feature_agrees_with_the_cpu(device: &str) {
    let sandbox = Sandbox::new().with_compiler();
    for feature in &Schema::shipped().features {
        let (name, on) = feature.switch();
        let job = format!("{} --size 48x32 --samples 48 --set {name}={}", feature.name, value_text(&on));
        let expected = sandbox.render(&format!("{job} --device cpu --set kernel=mega"));
        for (device, kernel) in [("cpu", "split"), (device, "mega"), (device, "split")] {
            let picture = sandbox.render(&format!("{job} --device {device} --set kernel={kernel}"));
            assert_blocks_agree(&expected, &picture, &format!("{} on {device}, {kernel}", feature.name));
        }
    }
}

#[test]
#[ignore = "slow tier"]
fn each_features_preset_agrees_on_opencl_in_both_kernels() {
    opencl().into_iter().for_each(|device| assert_each_feature_agrees_with_the_cpu(&device.id));
}

#[test]
fn each_features_preset_agrees_on_an_nvidia_card_in_both_kernels() {
    nvidia_card().into_iter().flatten().for_each(|device| assert_each_feature_agrees_with_the_cpu(&device.id));
}
