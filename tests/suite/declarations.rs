//! Features of a user's own, written as a kernel developer would write them, with no Rust.

use std::sync::Arc;

use glam::Vec3;
use kernelscope::abi::SceneFeatures;
use kernelscope::compare::{Live, Wish};
use kernelscope::device::Recipe;
use kernelscope::explorer::{Mode, Request};
use kernelscope::image::decode_layers;
use kernelscope::settings::{Asset, Preset, Schema, Settings};
use kernelscope::source::KernelTree;
use serde_json::json;

use crate::builds::cuda_card;
use crate::debugging::devices;
use crate::support::*;

pub fn with_feature(name: &str, declarations: &str, code: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("kernels/features/{name}/feature.toml"), declarations);
    sandbox.write(&format!("kernels/features/{name}/feature.h"), code);
    sandbox
}

/// It counts each moment at which a pass of its own runs, and each sample of each pixel.
const TALLY: &str = r#"[feature]
tier = "supported"
default = true
fields = { path = "uint" }

[settings.tally_length]
type = "int"
range = [-1, 2000000000]
default = 4

[buffers]
moments = { element = "uint", per = "render", count = "tally_length", read_by_paths = false }
marks = { element = "uint", per = "sample" }
totals = { element = "uint", per = "pixel", read_by_paths = false }

[passes]
at_the_start = { when = "film", over = "once" }
at_a_doubling = { when = "doubling", over = "once" }
at_a_check = { when = "check", over = "once" }
gather_marks = { when = "after_paths", over = "launch_samples" }

[views]
moments = { function = "view_moments" }
totals = { function = "view_totals", channels = "X" }
"#;
const TALLY_CODE: &str = "#include \"integrator/stages.h\"
KS_INLINE void tally_on_sample_end(const KernelGlobals *kg, Path *path) { kg->marks[path->work] += path->tally += 2; }
KS_PASS(at_the_start) { kg->moments[0]++; }
KS_PASS(at_a_doubling) { kg->moments[1]++; }
KS_PASS(at_a_check) { kg->moments[2]++; }
KS_PASS(gather_marks)
{
  const SampleAddress address = sample_address(kg, index);
  atomic_add_uint(kg->totals + address.y * kg->params.width + address.x, kg->marks[index]);
}
KS_FUNC float3 view_moments(const KernelGlobals *kg, const uint index)
{
  return make_float3((float)kg->moments[0], (float)kg->moments[1], (float)kg->moments[2]);
}
KS_FUNC float3 view_totals(const KernelGlobals *kg, const uint index) { return splat((float)kg->totals[index]); }
";

#[test]
fn buffers_passes_and_views_run_as_declared() {
    let sandbox = with_feature("tally", TALLY, TALLY_CODE);
    write_glow(&sandbox);
    let job = "glow.gltf --kernels kernels --size 9x7 --samples 100 --set force_unconverged=true";
    for device in devices() {
        sandbox.succeeds(&format!("render {job} --device {device} --set passes=true --out a.exr"));
        let layers =
            decode_layers(&std::fs::read(sandbox.path("a.exr")).unwrap(), &[("Moments", "RGB"), ("Totals", "X")])
                .unwrap();
        // The samples double at 1 to 64, and the checks are at 80 and 96.
        assert_eq!(layers[0].at(8, 6), Vec3::new(1.0, 7.0, 2.0));
        assert!(layers[1].pixels.iter().all(|total| total.x == 200.0));
    }
    assert_eq!(sandbox.render(&format!("{job} --view totals")).at(0, 0), Vec3::splat(200.0));
    sandbox.fails(&format!("render {job} --set tally=false --view totals --out b.exr"), 2, &["--set tally=true"]);
    sandbox.fails(&format!("render {job} --view totls --out b.exr"), 2, &["totls", "combined", "totals"]);
    // Its paths read nothing that they have written, so parts are exact.
    sandbox.succeeds(&format!("render {job} --device cpu --part 1/2 --out part.exr"));
}

#[test]
fn declared_buffers_are_counted_and_guarded() {
    let sandbox = with_feature(
        "tally",
        &TALLY.replace(r#""uint", per = "render""#, r#""KernelParams", per = "render""#),
        TALLY_CODE,
    );
    let job = "render builtin:alcove --device cpu --size 4x4 --samples 1 --kernels kernels --out a.exr";
    sandbox.fails(&format!("{job} --set tally_length=2000000000"), 1, &["This render needs", "TiB"]);
    sandbox.fails(
        &format!("{job} --set tally_length=-1"),
        1,
        &["features/tally/feature.toml:", "count of moments is -1"],
    );

    sandbox.write("kernels/features/tally/feature.toml", TALLY);
    sandbox.edit("kernels/features/tally/feature.h", "moments[0]++", "moments[4]++");
    sandbox.fails(&format!("{job} --set debug_build=on"), 1, &["at_the_start wrote", "past the end of kg->moments"]);
}

#[test]
fn a_live_comparison_renders_each_film_of_a_feature_that_learns_whole() {
    let declarations = "[feature]\ntier = 'supported'\n[buffers.learned]\nelement = 'uint'\nper = 'render'\n";
    let code = "KS_INLINE void learner_on_sample_end(const KernelGlobals *kg, Path *path) { path->radiance = splat(OPTION(first_sample) + 1); }";
    let sandbox = with_feature("learner", declarations, code);
    let preset = Preset { device: Some("cpu".to_owned()), ..Preset::for_scene(Asset::File(write_glow(&sandbox))) };
    let request = Request { size: Some([8, 8]), kernel_folder: Some(sandbox.path("kernels")), ..Request::new(preset) };
    let requests = [request.with([("learner", true.into())]), request.with([("learner", true.into())])];
    let wish = Wish { requests, is_paused: false, denoises: false, wants_flip: false, samples: 64 };
    let (live, mut last) = (Live::start(sandbox.config(Mode::Once), wish, || ()), None);
    wait_until(|| {
        last = live.latest().map(Result::unwrap).filter(|(_, is_last)| *is_last);
        last.is_some()
    });
    let (report, _) = last.unwrap();
    assert!(report.judged_samples.iter().any(|&samples| samples >= 4));
    assert_eq!(report.pictures.unwrap().map(|picture| picture.at(4, 4).x), [1.0; 2]);
}

#[test]
fn a_bad_declaration_gets_its_file_and_line() {
    let cases = [
        ("[buffers.b]\nelement = 'uint'\nper = 'pixle'", 4, "pixle"),
        ("[buffers.film]\nelement = 'uint'\nper = 'pixel'", 2, "pipeline.toml"),
        ("[buffers.nodes]\nelement = 'uint'\nper = 'pixel'", 2, "the program's own"),
        ("[buffers.b]\nelement = 'uint'\nper = 'pixel'\ncleared = 'build'", 2, "other pixels"),
        ("[buffers.b]\nelement = 'uint'\nper = 'pixel'\ncheckpoint = false", 2, "could not resume"),
        ("[buffers.b]\nelement = 'uint'\nper = 'pixel'\ncount = 'clamp'", 2, "whole number"),
        ("fields = { path = 'Mine' }", 1, "features/mine/types.h"),
        ("[buffers.B]\nelement = 'uint'\nper = 'pixel'", 2, "a to z"),
        ("[passes.tidy]\nwhen = 'film'\nover = 'once'", 2, "Did you mean \"tidy_up\""),
        ("[passes.tidy_up]\nwhen = 'film'\nover = 'flim'", 2, "Did you mean \"film\""),
        ("[passes.tidy_up]\nwhen = 'film'\nover = 'launch_samples'", 2, "No launch"),
        ("[views.v]\nfunction = 'f'\nchannels = 'XX'", 2, "channels"),
        ("[parameters.p]\ntype = 'float'\ndefault = 2", 2, "from 0 to 1"),
        ("[settings.samples]\ntype = 'bool'\ndefault = true", 2, "already"),
        ("[tests]\nt = { lobe = 'glosy' }", 3, "Did you mean \"glossy\""),
        ("[tests]\nt = { expect = 1, material = { parameters = { nope = 1 } } }", 3, "nope"),
        ("[tests]\nt = {}", 3, "one of"),
        ("used_by = 'nothing'", 1, "nothing"),
        ("fields = { pth = 'float' }", 1, "path"),
        ("choice_of = 'samples'", 1, "choice"),
        ("default = true", 1, "supported"),
        ("[lobes.felt]\nkind = 'diffuse'", 2, "LobeWeight felt_lobe_setup("),
        ("[stages.hop]\ntraces_a_ray = true", 2, "Query stage_hop_query("),
        ("[bufers.b]", 2, "bufers"),
    ];
    let read = |declarations: &str, code: &str| {
        let sandbox = with_feature("mine", &format!("[feature]\n{declarations}"), code);
        Schema::read(&KernelTree::read(&sandbox.path("kernels")).unwrap())
    };
    for (declarations, line, mention) in cases {
        let error = read(declarations, "KS_PASS(tidy_up) {}").unwrap_err();
        assert_eq!((error.file.as_str(), error.line), ("features/mine/feature.toml", line), "{error}");
        assert_mentions(&error.message, &[mention]);
    }
    for (function, mention) in [
        ("KS_INLINE void mine_on_materail(void) {}", "Did you mean \"material\""),
        (
            "KS_INLINE void mine_on_path_end(const KernelGlobals *kg, const Path *path) {}",
            "(const KernelGlobals *kg, Path *path)",
        ),
        ("KS_FUNC void mine_on_path_end(const KernelGlobals *kg, Path *path) {}", "KS_INLINE void"),
        ("KS_INLINE void yours_on_path_end(const KernelGlobals *kg, Path *path) {}", "name it mine_on_path_end"),
    ] {
        assert_mentions(
            &read("", &format!("\n{function}")).unwrap_err().to_string(),
            &["features/mine/feature.h:2", mention],
        );
    }
    read("", "KS_INLINE void mine_on_path_end(const KernelGlobals* globals,\n Path * p)\n{}").unwrap();

    let warnings = read("", "/* KS_PASS(gone) */\nKS_PASS(tidy_up)\n{}").unwrap().warnings;
    assert_eq!(warnings.len(), 1);
    assert_mentions(&warnings[0].to_string(), &["features/mine/feature.h:2: warning", "[passes.tidy_up]"]);
    assert_eq!(Schema::shipped().warnings, []);
}

#[test]
fn a_mistake_in_an_expression_is_blamed_on_its_declaration() {
    let sandbox = with_feature("mine", "[feature]\n\n[buffers.b]\nelement = 'Unknown'\nper = 'pixel'\n", "");
    let job = "render builtin:alcove --device cpu --kernels kernels --set feature_set=experimental --set mine=true --out a.exr";
    sandbox.fails(job, 1, &["features/mine/feature.toml:3", "Unknown"]);
}

#[test]
fn a_feature_that_is_off_leaves_the_ptx_identical() {
    let Some(card) = cuda_card(90) else { return };
    let sandbox = with_feature("tally", TALLY, TALLY_CODE);
    sandbox.write("kernels/features/velvet/feature.toml", VELVET);
    sandbox.write("kernels/features/velvet/feature.h", VELVET_CODE);
    let ptx = |tree: &Arc<KernelTree>, settings: &str| {
        let settings = Settings::resolve(&Arc::new(Schema::read(tree).unwrap()), &settings.parse().unwrap());
        let recipe = Recipe::new(tree, &settings, Some(SceneFeatures::ENVIRONMENT | SceneFeatures::GLOSSY));
        let unused = settings.schema().pipeline.features_for(|_| false);
        let build = recipe.keeping(unused).job(&card).run(&build_cache()).unwrap();
        std::fs::read_to_string(build.listing.unwrap()).unwrap()
    };
    let (own, without) =
        (Arc::new(KernelTree::read(&sandbox.path("kernels")).unwrap()), ptx(&KernelTree::shipped(), ""));
    assert!(ptx(&own, "tally = false\nfeature_set = 'experimental'") == without);
    assert!(ptx(&own, "tally = true").contains("gather_marks"));
}

/// Minnaert's lobe. Its exponent is a parameter of each material.
pub const VELVET: &str = r#"[feature]
tier = "supported"
default = true
used_by = "darkening"
fields = { bsdf = "float4" }

[parameters.darkening]
type = "float"
gltf = "extras/darkening"

[lobes.minnaert]
kind = "diffuse"

[tests]
lobe = { lobe = "minnaert", material = { parameters = { darkening = 0.5 } } }
"#;
pub const VELVET_CODE: &str = "#include \"closure/bsdf.h\"
KS_INLINE LobeWeight minnaert_lobe_setup(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest)
{
  bsdf->velvet = with_w(at->material.base_color * *rest, PARAMETER(&at->surface, darkening));
  *rest = 0.0f;
  return lobe_weight(max_component(xyz(bsdf->velvet)), false);
}
KS_INLINE LobeValue minnaert_lobe_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l)
{
  const float darkening = pow(bsdf->view.z * l.z, bsdf->velvet.w);
  return l.z > 0.0f ? lobe_value(xyz(bsdf->velvet) * (darkening * l.z / PI), l.z / PI) : no_value();
}
KS_INLINE LobeSample minnaert_lobe_sample(const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice)
{
  return rough_sample(sample_cosine_hemisphere(u), false, false);
}
";

/// A square that fills the picture, seen head on under an even sky of 1. It is written as `square.gltf` and `sky.pfm`.
pub fn write_square(sandbox: &Sandbox, material: serde_json::Value) {
    let mut scene = square_gltf();
    scene["cameras"][0] =
        json!({"type": "orthographic", "orthographic": {"xmag": 0.5, "ymag": 0.5, "znear": 0, "zfar": 9}});
    scene["materials"][0] = material;
    scene["materials"][0]["name"] = json!("Cloth");
    sandbox.write("square.gltf", scene.to_string());
    sandbox.write("sky.pfm", [&b"PF\n2 1\n-1.0\n"[..], bytemuck::cast_slice(&[1.0_f32; 6])].concat());
}

#[test]
fn a_lobe_has_a_value_for_each_material_from_gltf_and_from_presets() {
    let sandbox = with_feature("velvet", VELVET, VELVET_CODE);
    let matt = json!({"KHR_materials_specular": {"specularFactor": 0}});
    write_square(
        &sandbox,
        json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "extensions": matt, "extras": {"darkening": 1}}),
    );
    // Seen head on, its albedo is 2 / (2 + k).
    let albedo = |input: &str| {
        sandbox.render(&format!("{input} --environment sky.pfm --kernels kernels --samples 256")).mean().x
    };
    assert!((albedo("square.gltf") - 2.0 / 3.0).abs() < 0.005);

    let preset = "version = 3\nscene = 'square.gltf'\n[materials.Cloth.parameters]\ndarkening = 0.5\n";
    sandbox.write("half.toml", preset);
    assert!((albedo("half.toml") - 0.8).abs() < 0.005);
    sandbox.succeeds("render half.toml --environment sky.pfm --device cpu --size 4x4 --kernels kernels --out half.png");
    assert!((albedo("half.png") - 0.8).abs() < 0.005);

    let without = sandbox.says("render half.png --device cpu --samples 1 --out plain.png");
    assert_mentions(
        &without,
        &["no material parameter \"darkening\"", "kept", "edits to the kernel files", "features/velvet/feature.h"],
    );
    sandbox.edit("square.gltf", "\"darkening\":1", "\"darkening\":\"1\"");
    let unread = sandbox.says("render square.gltf --device cpu --size 4x4 --samples 1 --kernels kernels --out a.png");
    assert_mentions(&unread, &["Cloth", "extras/darkening", "no number"]);
    sandbox.write("much.toml", preset.replace("0.5", "7"));
    assert_mentions(
        &sandbox.says("render much.toml --device cpu --size 4x4 --kernels kernels --out a.png"),
        &["darkening takes", "0 to 1"],
    );
}

#[test]
#[ignore = "slow tier"]
fn one_line_tests_a_lobe_three_ways_and_check_takes_settings() {
    let declarations = format!("{VELVET}\n[settings.fault]\ntype = 'int'\nrange = [0, 5]\ndefault = 0\n");
    let faulty = VELVET_CODE
        .replace("(darkening * l.z / PI), l.z / PI)", "(darkening * l.z / PI), OPTION(fault) == 1 ? (0.25f + 0.5f * l.z) / PI : l.z / PI)")
        .replace("darkening = pow(", "darkening = (OPTION(fault) == 2 ? 2.0f : OPTION(fault) == 3 ? l.z : OPTION(fault) == 5 ? sqrt(0.99f - l.z) : 1.0f) * pow(");
    let biased_lights = "#include \"integrator/stages.h\"
KS_INLINE bool velvet_on_light_density(const KernelGlobals *kg, const Path *path, const uint emitter, float *density)
{
  *density *= OPTION(fault) == 4 ? 1.1f : 1.0f;
  return false;
}";
    let sandbox =
        with_feature("velvet", &declarations.replace("used_by = \"darkening\"\n", ""), &(faulty + biased_lights));
    let check = |arguments: &str| {
        let output = sandbox.command(&format!("check --device cpu --kernels kernels {arguments}")).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_mentions(&check("--only velvet --plots plots"), &["ok      feature velvet: lobe", "reciprocal within"]);
    assert_eq!(sandbox.picture("plots/feature-velvet-lobe.png").size(), [1100, 560]);
    for (fault, finding) in
        [(1, "does not follow its density"), (2, "energy: the lobe returns"), (3, "reciprocity"), (5, "NaN")]
    {
        assert_mentions(&check(&format!("--only velvet --set fault={fault}")), &["FAILED", finding]);
    }
    assert_mentions(&check("--only 'of the lights'"), &["1 of 1 tests passed"]);
    assert_mentions(&check("--only 'of the lights' --set fault=4"), &["FAILED", "does not follow its density"]);
    sandbox.fails("check --device cpu --set falt=1 --kernels kernels", 2, &["Did you mean \"fault\""]);
    sandbox.fails("check --device cpu --set subsurface=true", 2, &["feature_set=experimental"]);
}
