//! `build`, `tune`, and the figures of a build.

use kernelscope::device::{Backend, Binary, DeviceInfo, Entry, Recipe, cubins};
use kernelscope::explorer::Mode;
use kernelscope::settings::Preferences;
use kernelscope::source::KernelTree;
use serde_json::Value;

use crate::builds::cuda_card;
use crate::support::*;

fn entry<'a>(figures: &'a Value, name: &str) -> &'a Value {
    figures["entries"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap()
}

#[test]
#[ignore = "slow tier"]
fn build_writes_both_cubins_and_a_card_with_no_compiler_takes_them() {
    let (sandbox, Some(_)) = (Sandbox::new(), cuda_card(90)) else { return };
    let report = sandbox.json("build --arch sm_80,30,999 --out cubins --json");
    let [supported, experimental] = [0, 1].map(|index| &report["builds"][index]);
    assert!(supported["binary_bytes"].as_u64() < experimental["binary_bytes"].as_u64());
    assert!(supported["compiler_peak_bytes"].as_u64().unwrap() > 10 << 20);
    assert_eq!(entry(supported, "trace_paths")["registers"], 80);
    assert_eq!(entry(supported, "trace_paths")["occupancy"], 0.375);
    assert_mentions(&report["skipped"].to_string(), &["sm_30", "nothing older", "sm_999", "nothing newer"]);
    for (name, figures) in [("kernel_sm_80.cubin", supported), ("kernel_experimental_sm_80.cubin", experimental)] {
        assert_eq!(figures["binary_bytes"], sandbox.path("cubins").join(name).metadata().unwrap().len());
    }

    let offered_to = |architecture: i32| {
        let mut card = DeviceInfo {
            architecture: Some(architecture),
            ..DeviceInfo::absent(Backend::Cuda, "No NVRTC.".to_owned())
        };
        cubins::offer_to(&mut card, Some(&sandbox.path("cubins")));
        card
    };
    assert_mentions(&offered_to(90).reason.unwrap(), &["No NVRTC", "build --arch sm_90"]);
    let build = |tree| {
        let recipe = Recipe::new(&tree, &settings("feature_set = 'experimental'"), None).with_entry(Entry::Check);
        recipe.job(&offered_to(86)).run(&build_cache())
    };
    assert_eq!(
        build(KernelTree::shipped()).unwrap().binary,
        Binary::Prebuilt(sandbox.path("cubins/kernel_experimental_sm_80.cubin"))
    );
    sandbox.export_kernels();
    sandbox.set_playground("return radiance * 2.0f;");
    let edited = KernelTree::read(&sandbox.path("kernels")).unwrap();
    assert_mentions(&build(edited.into()).unwrap_err().to_string(), &["other kernels", "kernelscope build"]);

    sandbox.fails("build --arch 30", 1, &["Nothing is left"]);
    sandbox.fails("build --arch hopper", 2, &["sm_90"]);
}

#[test]
fn the_knobs_reach_the_ptx() {
    let Some(card) = cuda_card(90) else { return };
    let build = |wishes: &str| {
        let features = kernelscope::abi::SceneFeatures::ENVIRONMENT | kernelscope::abi::SceneFeatures::GLASS;
        let recipe = Recipe::new(&KernelTree::shipped(), &settings(wishes), Some(features));
        let build = recipe.job(&card).run(&build_cache()).unwrap();
        (std::fs::read_to_string(build.listing.unwrap()).unwrap(), build.figures.unwrap().entries["trace_paths"])
    };
    let (plain, roomy) = build("path_registers = 255");
    let (changed, tight) =
        build("path_registers = 32\ninline_rule = 'never'\nread_only_loads = true\nhalf_images = true");
    assert!(roomy.registers > Some(32) && roomy.spill_bytes == Some(0), "{roomy:?}");
    assert!(tight.registers == Some(32) && tight.spill_bytes > Some(0), "{tight:?}");
    for instruction in ["traversal_step", "ld.global.nc.v4", "cvt.f32.f16"] {
        assert!(changed.contains(instruction) && !plain.contains(instruction), "{instruction}");
    }
}

#[test]
fn the_report_has_the_stages_and_says_what_is_unknown() {
    let sandbox = Sandbox::new().with_compiler();
    write_glow(&sandbox);
    assert_eq!(sandbox.render("glow.gltf --samples 3 --set kernel=split").at(3, 3).x, 0.5);
    let report = sandbox.report();
    assert_eq!(report["kernel"], "split");
    for stage in ["intersect", "surface", "finish"] {
        assert_eq!(report["stages"][stage]["paths"], 16 * 12 * 3, "{stage}");
    }
    let surface = entry(&report["figures"], "split_surface");
    assert!(surface["registers"].is_null() && surface["local_bytes"].is_u64(), "{surface}");
}

const RIGGED_KNOB: &str = "
[rigged]
type = 'choice'
choices = ['slow', 'fast', 'dark', 'broken']
default = 'slow'
sweep = ['slow', 'fast', 'dark', 'broken']
applies = 'tuning'
";

/// The slow variant does a thousand times the work of the others, so no load on the machine can hide that.
const RIGGED_BODY: &str = "
#if OPTION(rigged) == RIGGED_SLOW
  for (volatile int i = 0; i < 200000; i = i + 1) {}
#elif OPTION(rigged) == RIGGED_BROKEN
#  error not this one
#endif
  return radiance * (OPTION(rigged) == RIGGED_DARK ? 0.98f : 1.0f);";

#[test]
fn tune_finds_the_fast_variant_rejects_the_wrong_ones_and_keeps_it() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.export_kernels();
    sandbox.write("kernels/options.toml", sandbox.read("kernels/options.toml") + RIGGED_KNOB);
    sandbox.set_playground(RIGGED_BODY);
    let report = sandbox.json(
        "tune glow.gltf --device cpu --size 64x64 --kernels kernels --knob rigged --repeats 2 --seconds 0.01 --keep --json",
    );
    assert_eq!(report["best"]["changes"]["rigged"], "fast");
    assert_eq!(report["best"]["samples_per_second"].as_array().unwrap().len(), 2);
    assert_mentions(&report["trials"][2]["rejected"].to_string(), &["disagrees", "-2.0%"]);
    assert_mentions(&report["trials"][3]["rejected"].to_string(), &["not this one"]);

    let kept = || Preferences::load(&sandbox.config(Mode::Once).folders).unwrap().tuning;
    assert_eq!(kept()[report["device"].as_str().unwrap()]["rigged"].as_str(), Some("fast"));
    sandbox.set_playground("return splat((float)OPTION(rigged));");
    let rendered = |more: &str| sandbox.render(&format!("glow.gltf --samples 1 --kernels kernels {more}")).at(0, 0).x;
    assert_eq!([rendered(""), rendered("--set rigged=dark"), rendered("--set rigged=auto")], [1.0, 2.0, 1.0]);
    sandbox.succeeds("tune --forget");
    assert_eq!((kept().len(), rendered("")), (0, 0.0));
}

#[test]
fn tune_names_a_knob_that_cannot_be_swept() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.fails("tune --knob fast_maths", 2, &["fast_math"]);
    sandbox.fails("tune --knob max_bounces", 2, &["max_bounces=A,B"]);
    sandbox.fails("tune glow.gltf --device cpu --size 8x8 --seconds 0.001 --knob sampler=cmj", 1, &["experimental"]);
    sandbox.fails("tune --knob path_block_size=48", 2, &["multiple of 32"]);
    sandbox.fails("tune glow.gltf --device cpu --size 8x8 --seconds 0.001 --knob path_registers", 1, &["register cap"]);
}
