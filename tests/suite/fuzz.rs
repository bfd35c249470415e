//! Seeded mutations of good input, through the parsers that are our own. `FUZZ_ROUNDS=1000000` is a long run.

use std::path::Path;

use kernelscope::image;
use kernelscope::scene;
use kernelscope::settings::{Asset, Preset, Schema, Settings};
use kernelscope::source::{KernelTree, expand, parse_diagnostics};

use crate::imports::{OBJ, PLY, STL};
use crate::support::*;

const SPICE: [&str; 16] = [
    "\"",
    "\n",
    "\r",
    "\\",
    "é",
    "(",
    ")",
    "/*",
    "#include \"",
    "-1",
    "0",
    "4294967295",
    "99999999999999999999",
    "nan",
    "1e39",
    " ",
];

/// `parse` says whether it accepted the input. It must never panic, and must accept the original.
fn fuzz(original: &[u8], parse: impl Fn(&[u8]) -> bool) {
    assert!(parse(original));
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), original.to_vec());
        for _ in 0..random.u32(1..4) {
            let start = random.usize(..=bytes.len());
            let end = (start + random.usize(..4).pow(2)).min(bytes.len());
            let new = match random.u32(..4) {
                0 => vec![random.u8(..)],
                1 => original[random.usize(..original.len())..].iter().copied().take(20).collect(),
                2 => Vec::new(),
                _ => random.choice(SPICE).unwrap().into(),
            };
            bytes.splice(start..end, new);
        }
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| parse(&bytes)));
        assert!(outcome.is_ok(), "seed {seed}: {:?}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_float_picture_is_whole_or_refused() {
    let sandbox = Sandbox::new();
    fuzz(&[b"PF\n2 1\n-1.0\n", &[63; 24][..]].concat(), |bytes| {
        let read = image::read(&sandbox.write("a.pfm", bytes));
        read.inspect(|picture| assert_eq!(picture.pixels.len() as u32, picture.width * picture.height)).is_ok()
    });
}

#[test]
fn a_preset_that_opens_can_be_saved_and_opened_again() {
    let (sandbox, schema) = (Sandbox::new(), Schema::shipped());
    fuzz(include_bytes!("../frozen/preset-2.toml"), |bytes| {
        let Ok(preset) = Preset::load(&sandbox.write("a.toml", bytes)) else { return false };
        let text = preset.text(&Settings::resolve(&schema, &preset.settings)).unwrap();
        assert_eq!(Preset::from_pasted(&text).unwrap().materials, preset.materials);
        true
    });
}

#[test]
fn any_source_is_expanded_and_instrumented() {
    let source = "#pragma once\n#include \"x/b.h\" // why\n/* DEBUG_COUNT(\"no\") */\nKS_FUNC float f(float x) {\n  \
        DEBUG_PROBE(\"x\", x);\n  DEBUG_ASSERT(x > 0);\n  return x;\n}\nKS_FUNC float g() { return f(1.0f); }\n";
    let instrumented = |bytes: &[u8]| {
        let files = [("a.h", bytes), ("x/b.h", b"#pragma once\n#include \"../a.h\"\nbody\n")];
        let tree = KernelTree::of_files(files.into_iter().map(|(name, bytes)| (Path::new(name), bytes)));
        expand(&tree.instrumented(), "a.h", &[])
    };
    // The tools need the kernel's state, so it is handed down to the function that uses them.
    assert_mentions(
        &instrumented(source.as_bytes()),
        &["float f(const KernelGlobals *kg, float x)", "return f(kg, 1.0f)"],
    );
    fuzz(source.as_bytes(), |bytes| instrumented(bytes).contains("body"));
}

#[test]
fn any_compilers_log_is_read() {
    let log = "film/film.h:7:3: error: no such name\n  return é;\n  ^\nplayground.h(12): error: identifier \"x\" is undefined\n";
    fuzz(log.as_bytes(), |bytes| {
        !parse_diagnostics(&String::from_utf8_lossy(bytes), &KernelTree::shipped()).is_empty()
    });
}

#[test]
fn a_mesh_is_packed_or_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("my materials.mtl", "newmtl Leaf\n");
    for (name, text) in [("a.stl", STL), ("a.ply", PLY), ("a.obj", OBJ)] {
        fuzz(text.as_bytes(), |bytes| {
            let packed = scene::load(&Asset::File(sandbox.write(name, bytes)), &Default::default());
            packed.inspect_err(|error| assert_mentions(&format!("{error:#}"), &[name])).is_ok()
        });
    }
}
