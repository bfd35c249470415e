use std::sync::Arc;

use kernelscope::abi::SceneFeatures;
use kernelscope::device::{
    Backend, Binary, CompileError, CompileJob, CudaTarget, DeviceInfo, Nvrtc, Recipe, Toolchain, Version,
};
use kernelscope::source::{KernelTree, parse_diagnostics};

use crate::support::*;

/// No card is needed to compile for one.
pub fn cuda_card(architecture: i32) -> Option<DeviceInfo> {
    let toolchain = Nvrtc::find_toolchain(architecture, Version(99, 0)).ok().or_else(|| skip("NVRTC"))?;
    Some(DeviceInfo { toolchain, architecture: Some(architecture), ..DeviceInfo::new(Backend::Cuda, "Card") })
}

fn plain_job(tree: &Arc<KernelTree>, wishes: &str, device: &DeviceInfo) -> CompileJob {
    Recipe::new(tree, &settings(wishes), Some(SceneFeatures::EMITTERS)).job(device)
}

fn tree_of(sandbox: &Sandbox) -> Arc<KernelTree> {
    Arc::new(KernelTree::read(&sandbox.path("kernels")).unwrap())
}

#[test]
fn the_supported_build_holds_no_experimental_code() {
    let (sandbox, cpu) = (Sandbox::new(), usable(Backend::Cpu).unwrap());
    sandbox.export_kernels();
    let experimental =
        ["cmj", "subsurface", "branched", "radiance_cache"].map(|name| format!("features/{name}/feature.h"));
    for name in &experimental {
        sandbox.edit(&format!("kernels/{name}"), "#pragma once\n", "#pragma once\n#error this is experimental\n");
    }
    let tree = tree_of(&sandbox);
    let compile = |wishes: &str| Recipe::new(&tree, &settings(wishes), None).job(&cpu).run(&build_cache());
    compile("").unwrap();
    assert_mentions(
        &compile("feature_set = 'experimental'").unwrap_err().to_string(),
        &experimental.each_ref().map(String::as_str),
    );
}

#[test]
fn each_compiler_points_at_the_line_of_a_nested_header() {
    let sandbox = Sandbox::new();
    sandbox.export_kernels();
    sandbox.write("kernels/mine/outer.h", "#pragma once\r\n#include \"inner.h\"\r\n");
    let inner = [
        "\u{feff}#pragma once",
        "#if KS_EXPERIMENTAL",
        "#  include \"features/cmj/feature.h\"",
        "#else",
        "#  include \"util/hash.h\"",
        "#endif",
        "KS_FUNC float f(void) { return mistake; }",
    ];
    sandbox.write("kernels/mine/inner.h", inner.join("\r\n"));
    sandbox.write("kernels/playground.h", playground("return radiance;") + "#include \"mine/outer.h\"\n");
    let tree = tree_of(&sandbox);

    for device in [usable(Backend::Cpu), opencl(), cuda_card(90)].into_iter().flatten() {
        for wishes in ["", "feature_set = 'experimental'"] {
            let Err(CompileError::Source(log)) = plain_job(&tree, wishes, &device).run(&build_cache()) else {
                panic!("it compiled")
            };
            let diagnostics = parse_diagnostics(&log, &tree);
            let error = diagnostics.iter().find(|diagnostic| diagnostic.is_error).unwrap_or_else(|| panic!("{log}"));
            assert_eq!(
                (error.file.as_str(), error.line, error.source_line.as_str()),
                ("mine/inner.h", 7, inner[6]),
                "{log}"
            );
            assert_mentions(&error.message, &["mistake"]);
        }
    }
}

#[test]
fn headers_with_guards_may_include_each_other() {
    let sandbox = Sandbox::new();
    sandbox.export_kernels();
    for (own, other) in [("A", "B"), ("B", "A")] {
        let text = format!("#ifndef {own}_H\n#define {own}_H\n#include \"{other}.h\"\n#define {own} 2.0f\n#endif\n");
        sandbox.write(&format!("kernels/{own}.h"), text);
    }
    sandbox.write("kernels/playground.h", "#include \"A.h\"\n".to_owned() + &playground("return splat(A * B);"));
    assert_eq!(sandbox.render("builtin:alcove --kernels kernels --samples 1").at(0, 0).x, 4.0);
}

#[test]
fn every_input_is_in_the_cache_key() {
    let sandbox = Sandbox::new();
    sandbox.export_kernels();
    let nvrtc = |version: Version, architecture: i32| Toolchain::Nvrtc {
        library: "nvrtc".into(),
        version,
        target: CudaTarget::Cubin(architecture),
    };
    let driver = |driver: &str| Toolchain::OpenCl { driver: driver.to_owned(), is_nvidia: false };
    let job = |toolchain: Toolchain, wishes: &str| {
        plain_job(&tree_of(&sandbox), wishes, &DeviceInfo { toolchain, ..DeviceInfo::new(Backend::Cuda, "Card") })
    };

    let first = job(nvrtc(Version(13, 0), 90), "");
    assert_eq!(first.key().unwrap(), job(nvrtc(Version(13, 0), 90), "max_bounces = 3").key().unwrap());
    let mut jobs = vec![
        job(nvrtc(Version(13, 1), 90), ""),
        job(nvrtc(Version(13, 0), 89), ""),
        job(driver("1"), ""),
        job(driver("2"), ""),
        job(nvrtc(Version(13, 0), 90), "sampler = 'random'"),
    ];
    jobs.extend([
        CompileJob { flags: vec!["-DX".to_owned()], ..first.clone() },
        CompileJob { line_information: true, ..first.clone() },
        first,
    ]);
    sandbox.write("kernels/util/hash.h", sandbox.read("kernels/util/hash.h").replace("0x21f0aaadu", "0x21f0aaafu"));
    jobs.push(job(nvrtc(Version(13, 0), 90), ""));
    assert_eq!(jobs.iter().map(|job| job.key().unwrap()).collect::<std::collections::HashSet<_>>().len(), jobs.len());
}

#[cfg(unix)]
#[test]
fn another_cxx_compiler_misses_the_cache() {
    let sandbox = Sandbox::new().with_own_cache();
    write_glow(&sandbox);
    let compiles_with = |version: u32| {
        let compiler = sandbox.script("cxx", &format!("exec c++ -DVERSION={version} \"$@\""));
        let mut render = sandbox.command("render glow.gltf --device cpu --size 2x2 --out a.pfm --report report.json");
        succeeded(render.env("CXX", compiler).output().unwrap());
        sandbox.report()["compile_seconds"] != 0.0
    };
    assert_eq!([1, 1, 2].map(compiles_with), [true, false, true]);
}

#[test]
fn a_truncated_cache_entry_is_rebuilt() {
    let sandbox = Sandbox::new();
    let build =
        || plain_job(&KernelTree::shipped(), "", &usable(Backend::Cpu).unwrap()).run(&sandbox.path("cache")).unwrap();
    let Binary::File(path) = build().binary else { panic!("it is not in the cache") };
    assert_eq!(build().compile_seconds, 0.0);

    let length = std::fs::metadata(&path).unwrap().len();
    std::fs::File::options().write(true).open(&path).unwrap().set_len(length / 2).unwrap();
    assert!(build().compile_seconds > 0.0);
    assert!(std::fs::metadata(&path).unwrap().len() > length / 2);
}

#[test]
fn a_header_edit_reaches_opencl_despite_its_own_cache() {
    let (sandbox, Some(device)) = (Sandbox::new(), opencl()) else { return };
    write_glow(&sandbox);
    sandbox.export_kernels();
    sandbox.write("kernels/playground.h", "#include \"level.h\"\n".to_owned() + &playground("return splat(LEVEL);"));
    for level in [0.25, 0.75] {
        sandbox.write("kernels/level.h", format!("#define LEVEL {level}f\n"));
        assert_eq!(
            sandbox.render(&format!("glow.gltf --device {} --kernels kernels --samples 2", device.id)).at(0, 0).x,
            level
        );
    }
}
