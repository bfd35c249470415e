//! Links general builds of the shipped kernels into the program, so that it renders with no GPU and no compiler.

use std::path::PathBuf;
use std::{env, fs, thread};

include!("src/device/cpu/flags.rs");

/// It includes the other entry points, so one copy serves both rendering and the self-tests.
const ENTRY: &str = "kernels/entry/check.h";

fn main() -> std::io::Result<()> {
    for watched in ["kernels", "presets", "src/device/cpu/flags.rs"] {
        println!("cargo::rerun-if-changed={watched}");
    }
    let with_avx2: &[bool] =
        if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64") { &[true, false] } else { &[false] };
    let variants = with_avx2.iter().flat_map(|&avx2| [(false, avx2), (true, avx2)]);
    let copies: Result<Vec<String>, cc::Error> = thread::scope(|scope| {
        let compiles: Vec<_> =
            variants.map(|(experimental, avx2)| scope.spawn(move || compile(experimental, avx2))).collect();
        compiles.into_iter().map(|compile| compile.join().expect("compiling does not panic")).collect()
    });

    // A kernel that was left half edited must not stop the program that shows its errors from being built.
    let copies = copies.unwrap_or_else(|error| {
        println!("cargo::warning=The kernels do not compile, so no CPU copy is linked in: {error}");
        Vec::new()
    });
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("linked.rs"), format!("&[{}]", copies.join(",\n")))
}

/// Returns the Rust expression that describes the copy.
fn compile(experimental: bool, avx2: bool) -> Result<String, cc::Error> {
    let prefix = format!(
        "ks_{}_{}_",
        if experimental { "experimental" } else { "supported" },
        if avx2 { "avx2" } else { "plain" }
    );
    let mut build = cc::Build::new();
    build.cpp(true).cpp_link_stdlib(None).warnings(false).debug(false).include("kernels").file(ENTRY);
    build.out_dir(PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it")).join(&prefix));
    build.define("KS_EXPERIMENTAL", if experimental { "1" } else { "0" }).define("KS_SYMBOL_PREFIX", prefix.as_str());
    build.define("KS_FAST_MATH", "1").flags(FLAGS).flags(FAST_MATH_FLAGS).flag("-w");
    if avx2 {
        build.flags(["-mavx2", "-mfma", "-mbmi2", "-mpopcnt"]);
    }
    build.try_compile(&prefix)?;

    // Macros make some of the entry points, and each feature set has its own.
    let (expanded, marker) = (String::from_utf8_lossy(&build.try_expand()?).into_owned(), format!("void {prefix}"));
    let names = expanded.split(&marker).skip(1).filter_map(|rest| rest.split('(').next()).map(str::trim);
    let entry = |name: &str| {
        format!(
            "({name:?}, {{ unsafe extern \"C\" {{ fn {prefix}{name}(_: &Globals, _: &blocks::Thread); }} {prefix}{name} }})"
        )
    };
    let kernels: Vec<String> = names.map(entry).collect();
    Ok(format!("LinkedCopy {{ experimental: {experimental}, needs_avx2: {avx2}, kernels: &[{}] }}", kernels.join(", ")))
}
