//! Planted faults, each caught and located with the debugging tools alone. The tutorial's test has a fifth, the count.

use serde_json::Value;

use crate::debugging::devices;
use crate::support::*;

const SCENE: &str = "builtin:alcove --device cpu --size 32x24";

fn planted(file: &str, right: &str, wrong: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.export_kernels();
    sandbox.edit(&format!("kernels/{file}"), right, wrong);
    sandbox
}

fn line_of(sandbox: &Sandbox, file: &str, text: &str) -> usize {
    1 + sandbox.read(&format!("kernels/{file}")).lines().position(|line| line.contains(text)).unwrap()
}

#[test]
fn a_missing_cosine_in_a_density() {
    let sandbox = planted("closure/diffuse.h", "(cosine / PI), cosine / PI)", "(cosine / PI), 1.0f / PI)");
    let compare = format!("compare builtin:alcove {SCENE} --kernels-b kernels --samples 16 --fail-on bias");
    let output = sandbox.command(&compare).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&output.stdout), &["% darker"]);

    // The same sample takes the same way, and the values that differ at its first surface say what is wrong.
    let first_surface = |kernels: &str| {
        sandbox.json(&format!("trace {SCENE} {kernels} --pixel 16,8 --sample 3 --json"))["vertices"][1].clone()
    };
    let (right, wrong) = (first_surface(""), first_surface("--kernels kernels"));
    assert_eq!(wrong["lobe"], "diffuse");
    let cosine = crate::debugging::vector(&wrong["direction"]).dot(crate::debugging::vector(&wrong["normal"]));
    let pdf = |vertex: &Value| vertex["pdf"].as_f64().unwrap() as f32;
    assert!((pdf(&right) / pdf(&wrong) - cosine).abs() < 1e-3 && cosine < 0.99, "{right:#} {wrong:#}");
}

#[test]
fn a_nan_at_grazing_angles() {
    let facet = "  const Facet facet = {dot(v, h), visible * jacobian,";
    let wrong = "  const float fade = sqrt(v.z - 0.15f);\n  const Facet facet = {dot(v, h), visible * jacobian * fade,";
    let sandbox = planted("closure/ggx.h", facet, wrong);
    let trace = |device: &str| {
        sandbox.json(&format!(
            "trace glass --size 32x24 --samples 8 --device {device} --kernels kernels --first-invalid --json"
        ))
    };
    for device in devices() {
        let found = trace(&device);
        assert_eq!(found["invalid"]["stage"], "surface", "{found:#}");
        assert_mentions(&found["radiance"].to_string(), &["NaN"]);
    }
    sandbox.edit("kernels/closure/ggx.h", "0.15f);", "0.15f);\n  DEBUG_PROBE(\"fade\", fade);");
    let invalid = &trace("cpu")["invalid"];
    assert_eq!([&invalid["name"], &invalid["file"]], ["fade", "closure/ggx.h"]);
    assert_eq!(invalid["line"], line_of(&sandbox, "closure/ggx.h", "DEBUG_PROBE"));
}

#[test]
fn correlated_sample_dimensions() {
    let sandbox = planted(
        "sample/sampler.h",
        "vertex * DRAW_COUNT + draw",
        "vertex * DRAW_COUNT + (draw == DRAW_ROULETTE ? (uint)DRAW_DIRECTION : draw)",
    );
    let warnings = |kernels: &str| {
        let output = sandbox.command(&format!("trace {SCENE} {kernels} --pixel 3,3 --sample 0")).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    assert_mentions(&warnings("--kernels kernels"), &["direction.x and roulette.x are correlated (1.00)"]);
    for sampler in ["sobol", "random", "cmj --set feature_set=experimental"] {
        assert_eq!(warnings(&format!("--set sampler={sampler}")), "");
    }
}

#[test]
fn a_write_out_of_bounds() {
    let write = "  kg->sample_radiance[work + 1] = with_w(radiance, 0.0f);";
    let sandbox = planted("film/records.h", "  kg->sample_radiance[work] = with_w(radiance, 0.0f);", write);
    let render = |device: &str| {
        format!("render builtin:alcove --size 8x4 --samples 1 --device {device} --kernels kernels --out a.exr")
    };
    for device in devices() {
        let guarded = render(&device) + " --set debug_build=on";
        sandbox.fails(&guarded, 1, &["trace_paths wrote up to 16 bytes past the end of kg->sample_radiance"]);
    }
    sandbox.edit("kernels/film/records.h", write, &format!("  DEBUG_ASSERT(work + 1 < launch_size(kg));\n{write}"));
    let place = format!("film/records.h:{}", line_of(&sandbox, "film/records.h", "DEBUG_ASSERT"));
    sandbox.fails(&render("cpu"), 1, &[&place, "pixel 7,3, sample 0"]);
}

/// No scheduler has a copy of its own.
#[test]
#[ignore = "slow tier"]
fn a_broken_ray_stage_or_primitive_test_shows_in_every_scheduler() {
    let faults = [
        ("integrator/intersect.h", "  path->hit = hit;\n", "  path->hit = hit;\n  path->hit.triangle = NONE;\n"),
        ("geometry/primitive.h", "return triangle_intersect(", "return false && triangle_intersect("),
    ];
    for (file, right, wrong) in faults {
        let sandbox = planted(file, right, wrong);
        write_glow(&sandbox);
        assert_eq!(sandbox.render("glow.gltf --environment none --samples 1").at(3, 3).x, 0.5);
        let schedulers = ["kernel=mega", "kernel=split", "debug_build=on"];
        for (device, setting) in devices().flat_map(|device| schedulers.map(|setting| (device.clone(), setting))) {
            let job =
                format!("glow.gltf --environment none --samples 1 --kernels kernels --device {device} --set {setting}");
            assert_eq!(sandbox.render(&job).mean().max_element(), 0.0, "{file}: {job}");
        }
    }
}
