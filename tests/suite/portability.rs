//! Every driver and compiler that can be had with no GPU. `.ci/run` installs them, and runs the slow tier.

use std::path::Path;
use std::process::Command;

use kernelscope::abi::SceneFeatures;
use kernelscope::device::{Abilities, Backend, Binary, CompileJob, DeviceInfo, Entry, Recipe, Toolchain};
use kernelscope::settings::Schema;
use kernelscope::source::{KernelTree, parse_diagnostics};

use crate::builds::cuda_card;
use crate::cases::assert_cases_are_right;
use crate::support::*;

fn assert_self_tests_pass(device: &str, environment: &[(&str, String)]) {
    let output =
        Sandbox::new().command(&format!("check --device {device}")).envs(environment.to_owned()).output().unwrap();
    assert!(!messages(output.clone()).contains("self-test"), "the driver failed its trial");
    assert_mentions(&succeeded(output), &["ok      the forced active count", "tests passed"]);
}

#[test]
fn the_self_tests_pass_on_an_nvidia_card() {
    nvidia_card().into_iter().flatten().for_each(|device| assert_self_tests_pass(&device.id, &[]));
}

#[test]
#[ignore = "slow tier"]
fn the_self_tests_pass_on_the_systems_opencl() {
    opencl().into_iter().for_each(|device| assert_self_tests_pass(&device.id, &[]));
}

/// `name` is that of a conda environment in `target`.
fn assert_driver_is_right(name: &str) {
    let prefix = Path::new(env!("CARGO_MANIFEST_DIR")).join("target").join(name);
    if !prefix.exists() {
        return skip(&format!("target/{name}, which .ci/run installs")).unwrap_or_default();
    }
    let prefix = prefix.display();
    let environment = [
        ("OCL_ICD_VENDORS", format!("{prefix}/etc/OpenCL/vendors")),
        ("PATH", format!("{prefix}/bin:{}", std::env::var("PATH").unwrap())),
        // The system's may be too old for the driver.
        ("LD_PRELOAD", format!("{prefix}/lib/libstdc++.so.6")),
    ];
    assert_self_tests_pass("opencl", &environment);
    assert_cases_are_right("opencl", &environment);
}

#[test]
#[ignore = "slow tier"]
fn pocl_5_is_right() {
    assert_driver_is_right("pocl-5.0");
}

#[test]
#[ignore = "slow tier"]
fn pocl_7_is_right() {
    assert_driver_is_right("pocl-7.1");
}

#[test]
#[ignore = "slow tier"]
fn intels_cpu_runtime_is_right() {
    assert_driver_is_right("intel-opencl");
}

/// Each entry file, both kernels, each mix of the experimental features, and each feature of a scene alone.
fn variants() -> Vec<Recipe> {
    let tree = KernelTree::shipped();
    let recipe = |wishes: &str, features| Recipe::new(&tree, &settings(wishes), features);
    let mut variants = vec![
        recipe("", None),
        recipe("", Some(SceneFeatures::empty())).with_entry(Entry::Trial),
        recipe("feature_set = 'experimental'\nfast_math = false", None).with_entry(Entry::Check),
        recipe("kernel = 'split'", Some(SceneFeatures::all())),
        recipe("", Some(SceneFeatures::all())).with_tools(true),
    ];
    // A build with all of a scene's features takes most of a minute, so only the fullest mix, below, has them all.
    let usual = SceneFeatures::SUBSURFACE | SceneFeatures::GLOSSY | SceneFeatures::EMITTERS | SceneFeatures::LAMPS;
    for choices in 0..8 {
        let [subsurface, cmj, branched] = [1, 2, 4].map(|bit| choices & bit != 0);
        let (sampler, integrator) = (if cmj { "cmj" } else { "sobol" }, if branched { "branched" } else { "path" });
        let wishes = format!(
            "feature_set = 'experimental'\nsubsurface = {subsurface}\nsampler = '{sampler}'\nintegrator = '{integrator}'"
        );
        variants.push(recipe(&wishes, Some(usual)));
    }
    let schema = Schema::shipped();
    let switches = schema.features.iter().map(|feature| feature.switch());
    let all_on: Vec<_> = switches.map(|(name, on)| format!("{name} = {on}")).collect();
    variants.push(recipe(&format!("feature_set = 'experimental'\n{}", all_on.join("\n")), Some(SceneFeatures::all())));
    variants.extend(SceneFeatures::all().iter().map(|feature| recipe("sampler = 'random'", Some(feature))));
    variants
}

#[test]
#[ignore = "slow tier"]
fn every_variant_compiles_for_nvidia() {
    let (Some(hopper), Some(turing)) = (cuda_card(90), cuda_card(75)) else { return };
    let oldest = variants().swap_remove(2).with_flags(&[], true).job(&turing);
    for job in variants().iter().map(|variant| variant.job(&hopper)).chain([oldest]) {
        let build = job.run(&build_cache()).unwrap_or_else(|error| panic!("{error}"));
        assert_mentions(&build.log, &["registers"]);
        assert_eq!(parse_diagnostics(&build.log, &KernelTree::shipped()), []);
        assert!(matches!(&build.binary, Binary::File(path) if std::fs::read(path).unwrap().starts_with(b"\x7fELF")));
    }
}

/// Gives each variant, as a GPU with subgroups would get it, to `compiler`. That reads `kernels.cl`, and writes `out`.
fn assert_every_variant_compiles(compiler: &str, arguments: impl Fn(&CompileJob) -> Vec<String>) {
    if Command::new(compiler).arg("--help").output().is_err() {
        return skip(compiler).unwrap_or_default();
    }
    let card = DeviceInfo {
        is_gpu: true,
        abilities: Abilities { subgroups: true, ..Abilities::default() },
        toolchain: Toolchain::OpenCl { driver: String::new(), is_nvidia: false },
        ..DeviceInfo::new(Backend::OpenCl, "Card")
    };
    for job in variants().iter().map(|variant| variant.job(&card)) {
        assert_mentions(&job.source, &["#define KS_SUBGROUPS"]);
        let sandbox = Sandbox::named("compile");
        sandbox.write("kernels.cl", &*job.source);
        succeeded(Command::new(compiler).args(arguments(&job)).current_dir(sandbox.path("")).output().unwrap());
        assert!(std::fs::read(sandbox.path("out")).unwrap().starts_with(b"\x7fELF"));
    }
}

fn assert_every_variant_compiles_for_amd(chip: &str) {
    // AMD's driver defines the version, and brings the built-in functions, which are left unlinked here.
    let line =
        format!("-x cl -target amdgcn-amd-amdhsa {chip} -nogpulib -D__OPENCL_VERSION__=200 -O1 -c kernels.cl -o out");
    assert_every_variant_compiles("clang-19", |job| {
        line.split(' ').map(str::to_owned).chain(job.flags.clone()).collect()
    });
}

#[test]
#[ignore = "slow tier"]
fn every_variant_compiles_for_amd_with_32_lanes() {
    assert_every_variant_compiles_for_amd("-mcpu=gfx1030 -mno-wavefrontsize64");
}

#[test]
#[ignore = "slow tier"]
fn every_variant_compiles_for_amd_with_64_lanes() {
    assert_every_variant_compiles_for_amd("-mcpu=gfx90a -mwavefrontsize64");
}

#[test]
#[ignore = "slow tier"]
fn every_variant_compiles_for_intels_gpus() {
    let line = "compile -file kernels.cl -device tgllp -output out -output_no_suffix -options";
    assert_every_variant_compiles("ocloc", |job| {
        line.split(' ').map(str::to_owned).chain([job.flags.join(" ")]).collect()
    });
}
