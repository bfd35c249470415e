//! `trace`, and the tools that kernels can use.

use glam::Vec3;
use kernelscope::device::{Backend, Recipe};
use kernelscope::source::KernelTree;
use serde_json::{Value, json};

use crate::support::*;

pub fn vector(json: &Value) -> Vec3 {
    serde_json::from_value(json.clone()).unwrap()
}

pub fn devices() -> impl Iterator<Item = String> {
    [usable(Backend::Cpu), opencl(), usable(Backend::Cuda)].into_iter().flatten().map(|device| device.id)
}

fn vertices(trace: &Value) -> &Vec<Value> {
    trace["vertices"].as_array().unwrap()
}

#[test]
fn a_replay_is_the_rendered_sample_and_its_contributions_add_up() {
    assert_replays_add_up(devices().take(1));
}

#[test]
#[ignore = "slow tier"]
fn replays_add_up_on_the_other_devices() {
    assert_replays_add_up(devices().skip(1));
}

fn assert_replays_add_up(devices: impl Iterator<Item = String>) {
    let sandbox = Sandbox::new().with_compiler();
    let cases = ["subsurface --set integrator=branched", "volume --set kernel=split"];
    for (device, case) in devices.flat_map(|device| cases.map(|case| (device.clone(), case))) {
        let options = format!("{case} --device {device} --size 16x9 --seed 7");
        let picture = sandbox.render(&format!("{options} --samples 2"));
        for [x, y] in [[8, 4], [3, 7]] {
            let traces =
                [0, 1].map(|sample| sandbox.json(&format!("trace {options} --pixel {x},{y} --sample {sample} --json")));
            let (replayed, rendered) =
                (vector(&traces[0]["radiance"]).midpoint(vector(&traces[1]["radiance"])), picture.at(x, y));
            assert!(
                replayed.abs_diff_eq(rendered, 1e-3 * rendered.max_element()),
                "{options}: {replayed} for {rendered}"
            );

            let sum: Vec3 =
                vertices(&traces[0]).iter().filter_map(|vertex| vertex.get("contribution")).map(vector).sum();
            assert!(sum.abs_diff_eq(vector(&traces[0]["radiance"]), 1e-5 * (1.0 + sum.max_element())), "{options}");
            assert!(vertices(&traces[0]).last().unwrap()["end"].is_string(), "{options}");
        }
    }
}

#[test]
fn a_trace_names_what_it_meets_and_shows_branches_and_walks() {
    let sandbox = Sandbox::new().with_compiler();
    let options =
        "subsurface --device cpu --size 16x9 --pixel 8,4 --set integrator=branched --set subsurface_samples=3";
    let trace = sandbox.json(&format!("trace {options} --sample 0 --json"));
    let branches: Vec<&Value> = vertices(&trace).iter().filter(|vertex| vertex["parent"] == 0).collect();
    assert!(
        branches.iter().all(|vertex| vertex["position"] == branches[0]["position"] && vertex["material"] == "Jade"),
        "{trace:#}"
    );
    assert_eq!(branches.iter().filter(|vertex| vertex["lobe"] == "subsurface").count(), 3);
    assert!(vertices(&trace).iter().filter(|vertex| vertex["stage"] == "subsurface").count() >= 3);
    assert!(vertices(&trace).iter().any(|vertex| vertex["light"].is_string() && vertex["light_mis_weight"].is_f64()));

    let brightest = sandbox.json(&format!("trace {options} --samples 4 --json"));
    let level = |trace: &Value| kernelscope::image::luminance(vector(&trace["radiance"]));
    assert!(
        (0..4)
            .all(|sample| level(&sandbox.json(&format!("trace {options} --sample {sample} --json")))
                <= level(&brightest))
    );
    assert_mentions(
        &sandbox.succeeds(&format!("trace {options} --sample 0")),
        &["Pixel 8,4, sample 0", "a new branch", "throughput"],
    );

    sandbox.fails("trace --size 16x9 --pixel 16,0", 2, &["16,0", "16 x 9"]);
    sandbox.fails("trace --pixel 3", 2, &["X,Y"]);
    write_glow(&sandbox);
    sandbox.fails("trace glow.gltf --device cpu --size 4x4 --samples 2 --first-invalid", 1, &["No sample is NaN"]);
}

/// `helper` has no `kg`, and the comment must not count as a use.
const TOOLS: &str = r#"#pragma once
#include "util/math.h"
enum { MOOD_CALM, MOOD_WILD };
KS_INLINE void helper(void);
KS_INLINE void helper(void) { DEBUG_COUNT("Calls", 3); }
KS_INLINE float twice(const float x)
{
  /* DEBUG_COUNT("Never", 1); */
  helper();
  DEBUG_PROBE("input", x);
  return 2.0f * x;
}
KS_FUNC float3 playground(const KernelGlobals *kg, float3 radiance, const uint x, const uint y, const uint sample)
{
  DEBUG_VIEW("Place", make_float2((float)x, (float)y));
  DEBUG_VIEW("Place", splat(9.0f));
  DEBUG_MEAN("Middle", 1);
  DEBUG_MEAN("Middle", 2.0f);
  DEBUG_PROBE("mood", MOOD_WILD);
  DEBUG_PROBE("below", -(int)x);
  DEBUG_ASSERT(x != 5 || y != 2 || sample != 1 || OPTION(seed) == 0);
  return splat(twice(radiance.x));
}
"#;

#[test]
fn each_tool_is_one_line_on_every_device() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.export_kernels();
    sandbox.write("kernels/playground.h", TOOLS.replace("KS_INLINE float twice", "KS_RARE float twice"));
    for device in devices() {
        let options = format!("glow.gltf --kernels kernels --device {device} --size 8x4 --samples 2");
        assert_eq!(sandbox.render(&options).at(0, 0).x, 1.0);
        let counters = &sandbox.report()["counters"];
        assert_eq!((&counters["Calls"], counters.get("Never")), (&json!(3 * 8 * 4 * 2), None));

        let painted = |name: &str| sandbox.render(&format!("{options} --paint '{name}'")).at(5, 2);
        assert_eq!(
            ["Place", "Middle", "Calls"].map(painted),
            [Vec3::new(5.0, 2.0, 0.0), Vec3::splat(1.5), Vec3::splat(3.0)]
        );
        assert_eq!([painted("BVH steps").x, painted("Path length").x], [1.0, 0.0]);

        let trace = sandbox.json(&format!("trace {options} --seed 1 --pixel 5,2 --sample 1 --json"));
        let last = vertices(&trace).last().unwrap();
        assert_eq!([&last["input"], &last["mood"], &last["below"]], [&json!(0.5), &json!("wild"), &json!(-5)]);
        assert_mentions(last["failed"].as_str().unwrap(), &["x != 5"]);
        sandbox.fails(
            &format!("render {options} --seed 1 --out a.exr"),
            1,
            &["playground.h:21", "once", "pixel 5,2, sample 1"],
        );
    }
    sandbox.fails("render --paint Steps --out a.png", 2, &["Steps", "BVH steps"]);
    sandbox.render("glow.gltf --kernels kernels --samples 2 --seed 1 --set debug_build=off");
    assert!(sandbox.report()["counters"].is_null());
}

#[test]
fn a_paint_is_the_same_in_the_split_kernel() {
    let sandbox = Sandbox::new().with_compiler();
    let paint = |kernel: &str| {
        sandbox.render(&format!("adaptive --samples 4 --paint 'Triangle tests' --set kernel={kernel}")).mean().x
    };
    let (mega, split) = (paint("mega"), paint("split"));
    assert!(mega > 3.0 && (split / mega - 1.0).abs() < 0.01, "{mega} and {split}");
}

#[test]
fn the_tools_leave_no_instruction_in_a_plain_build() {
    let (sandbox, Some(card)) = (Sandbox::new(), crate::builds::cuda_card(90)) else { return };
    sandbox.export_kernels();
    let ptx = |source: &str, is_debug: bool| {
        sandbox.write("kernels/playground.h", source);
        let tree = KernelTree::read(&sandbox.path("kernels")).unwrap().into();
        let recipe =
            Recipe::new(&tree, &settings(""), Some(kernelscope::abi::SceneFeatures::EMITTERS)).with_tools(is_debug);
        std::fs::read_to_string(recipe.job(&card).run(&build_cache()).unwrap().listing.unwrap()).unwrap()
    };
    assert_eq!(ptx(TOOLS, false), ptx(&playground("return splat(2.0f * radiance.x);"), false));
    assert_mentions(&ptx(TOOLS, true), &["read_pattern", "activemask"]);
}

#[test]
fn a_file_is_reverted_and_the_edit_is_kept() {
    let (sandbox, shipped) = (Sandbox::new(), KernelTree::shipped());
    let folder = sandbox.export_kernels();
    sandbox.set_playground("return radiance * 2.0f;");
    sandbox.write("kernels/mine.h", "// mine\n");
    let edited = KernelTree::read(&folder).unwrap();
    assert_eq!(Vec::from_iter(edited.changed_files(&shipped)), ["mine.h", "playground.h"]);
    assert_mentions(&edited.whole_diff(&shipped), &["+// mine", "-  return radiance;\n+  return radiance * 2.0f;"]);

    for file in ["mine.h", "playground.h"] {
        let copy = shipped.revert(&folder, file).unwrap().unwrap();
        assert_eq!(Some(std::fs::read_to_string(copy).unwrap().as_str()), edited.file(file));
    }
    assert_eq!(KernelTree::read(&folder).unwrap(), *shipped);
}

#[test]
fn each_editor_is_given_the_line_its_own_way() {
    let arguments = |editor: &str| {
        let command = kernelscope::ui::editor_command(&shlex::split(editor).unwrap(), "/a b/$(c).h".as_ref(), 7);
        command.get_args().map(|argument| argument.to_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(arguments("/usr/bin/code -r"), ["-r", "--goto", "/a b/$(c).h:7"]);
    assert_eq!(arguments("gvim"), ["+7", "/a b/$(c).h"]);
    assert_eq!(arguments("mine --at={line} {file}"), ["--at=7", "/a b/$(c).h"]);
}
