//! A user's kernel folder lies over the shipped kernels, and outlives releases.

use std::io::{Cursor, Write};
use std::process::Command;

use kernelscope::settings::Schema;
use kernelscope::source::KernelTree;
use zip::{ZipArchive, ZipWriter};

use crate::declarations::{VELVET, VELVET_CODE, with_feature};
use crate::support::*;

const FIRST_RELEASE: &[u8] = include_bytes!("../../assets/kernels-0.1.zip");
const GAIN: &str = "\n[gain]\ntype = 'float'\nrange = [0, 4]\ndefault = 3\n";

fn first_release() -> Sandbox {
    let sandbox = Sandbox::new();
    ZipArchive::new(Cursor::new(FIRST_RELEASE)).unwrap().extract(sandbox.path("kernels")).unwrap();
    write_glow(&sandbox);
    sandbox
}

/// A setting, an edit that uses it, a file of the user's own, and an edit to a file that has moved since.
fn edit_the_first_release(sandbox: &Sandbox) {
    sandbox.edit("kernels/options.toml", "\n[time_limit]", &format!("{GAIN}\n[time_limit]"));
    sandbox.write("kernels/mine.h", "#define GAIN OPTION(gain)\n");
    sandbox.edit("kernels/playground.h", "\n  return radiance;", "\n#include \"mine.h\"\n  return radiance * GAIN;");
    sandbox.edit("kernels/sample/cmj.h", "round < 3", "round < 5");
}

fn read(sandbox: &Sandbox) -> KernelTree {
    KernelTree::read(&sandbox.path("kernels")).unwrap()
}

#[test]
fn a_folder_with_one_file_renders_and_remembers_its_base() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.set_playground("return radiance * 2.0f;");
    assert_eq!(sandbox.render("glow.gltf --kernels kernels --samples 1").at(3, 3).x, 1.0);
    assert_eq!(sandbox.report()["edited_kernels"], serde_json::json!(["playground.h"]));
    assert_eq!(sandbox.read("kernels/.base/playground.h.base"), KernelTree::shipped().file("playground.h").unwrap());

    sandbox.write("other/Cargo.toml", "");
    for folder in ["other", "missing"] {
        sandbox.fails(&format!("render glow.gltf --kernels {folder} --out a.png"), 1, &[folder, "kernels export"]);
    }
}

#[test]
fn an_unedited_folder_of_the_first_release_becomes_the_shipped_kernels() {
    let sandbox = first_release();
    assert_eq!(read(&sandbox), *KernelTree::shipped());
    for name in KernelTree::shipped().file_names() {
        assert_eq!(Some(&*sandbox.read(&format!("kernels/{name}"))), KernelTree::shipped().file(name));
    }
    assert!(!sandbox.path("kernels/integrator/visit.h").exists());
}

#[test]
fn edits_to_the_first_release_are_merged_and_the_originals_kept() {
    let sandbox = first_release();
    edit_the_first_release(&sandbox);
    let original = sandbox.read("kernels/options.toml");
    let render = "render glow.gltf --kernels kernels --device cpu --size 4x4 --samples 1 --out a.pfm";
    assert_mentions(&sandbox.says(render), &["merged", ".before-upgrade", "Wrote"]);
    assert_eq!(sandbox.picture("a.pfm").at(1, 1).x, 1.5);
    assert_eq!(read(&sandbox).edited_files(), ["features/cmj/feature.h", "mine.h", "options.toml", "playground.h"]);
    assert_mentions(&sandbox.read("kernels/features/cmj/feature.h"), &["round < 5", "cmj_on_sampler_point"]);
    assert_eq!(sandbox.read("kernels/.before-upgrade/1/options.toml"), original);
    assert!(!sandbox.says(render).contains("merged"));
}

#[test]
fn files_that_were_copied_out_of_the_first_release_are_merged_too() {
    let sandbox = first_release();
    edit_the_first_release(&sandbox);
    for name in ["sample/cmj.h", "scene/material.h", "options.toml"] {
        sandbox.write(&format!("few/{name}"), sandbox.read(&format!("kernels/{name}")));
    }
    sandbox.write("few/hooks.h", KernelTree::shipped().file("hooks.h").unwrap().to_owned() + "\n");
    let tree = KernelTree::read(&sandbox.path("few")).unwrap();
    assert_eq!(tree.edited_files(), ["features/cmj/feature.h", "hooks.h", "options.toml"]);
    assert!(Schema::read(&tree).unwrap().find("gain").is_some());
}

#[test]
fn a_conflict_is_shown_at_its_line_until_it_is_settled() {
    let sandbox = first_release();
    sandbox.edit("kernels/integrator/background.h", "sky.radiance, NONE", "sky.radiance * 2.0f, NONE");
    let conflict = Schema::read(&read(&sandbox)).unwrap_err();
    let marked = sandbox.read("kernels/integrator/background.h");
    assert_eq!(
        (&*conflict.file, marked.lines().nth(conflict.line - 1)),
        ("integrator/background.h", Some("<<<<<<< yours"))
    );
    assert_mentions(&marked, &["sky.radiance * 2.0f", "found_light_density", ">>>>>>> shipped"]);
    sandbox.fails(
        "render glow.gltf --kernels kernels --out a.png",
        1,
        &["integrator/background.h:", "conflicts", ".before-upgrade"],
    );
    sandbox.fails("pack glow.gltf --kernels kernels --out a.kspack", 1, &["integrator/background.h:", "conflicts"]);
    sandbox.write("kernels/integrator/background.h", KernelTree::shipped().file("integrator/background.h").unwrap());
    assert_eq!(read(&sandbox), *KernelTree::shipped());
}

#[test]
fn an_edit_to_a_file_that_is_no_longer_shipped_is_a_conflict() {
    let sandbox = Sandbox::new();
    sandbox.write("kernels/.base/gone.h.base", "int one = 1;\n");
    sandbox.write("kernels/gone.h", "int one = 2;\n");
    sandbox.set_playground("return radiance;");
    assert_eq!(Schema::read(&read(&sandbox)).unwrap_err().file, "gone.h");
    assert_mentions(&sandbox.read("kernels/gone.h"), &["no longer shipped", "+int one = 2;"]);
    std::fs::remove_file(sandbox.path("kernels/gone.h")).unwrap();
    assert_eq!(read(&sandbox), *KernelTree::shipped());
}

/// The shipped playground stands for a later release's, since the base lacks one of its lines.
#[test]
fn an_overlay_is_merged_when_the_shipped_kernels_change() {
    let sandbox = Sandbox::new();
    let without_a_line = |text: String| text.replace(" *   return splat(luminance(radiance));\n", "");
    sandbox.write("kernels/.base/playground.h.base", without_a_line(playground("return radiance;")));
    sandbox.write("kernels/playground.h", without_a_line(playground("return radiance * 2.0f;")));
    assert_eq!(read(&sandbox).file("playground.h").unwrap(), playground("return radiance * 2.0f;"));
    assert_eq!(sandbox.read("kernels/playground.h"), playground("return radiance * 2.0f;"));
    assert!(!sandbox.path("kernels/options.toml").exists());
}

#[test]
fn a_pack_of_the_first_release_shows_just_its_edits_and_renders() {
    let sandbox = first_release();
    edit_the_first_release(&sandbox);
    sandbox.write("preset.toml", "version = 2\nscene = 'glow.gltf'\n");
    let mut pack = ZipWriter::new(std::fs::File::create(sandbox.path("old.kspack")).unwrap());
    for item in
        walkdir::WalkDir::new(sandbox.path("kernels")).into_iter().flatten().filter(|item| item.file_type().is_file())
    {
        pack.start_file_from_path(
            item.path().strip_prefix(sandbox.path("")).unwrap(),
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
        pack.write_all(&std::fs::read(item.path()).unwrap()).unwrap();
    }
    for name in ["preset.toml", "glow.gltf"] {
        pack.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        pack.write_all(sandbox.read(name).as_bytes()).unwrap();
    }
    pack.finish().unwrap();

    let shown = sandbox.says("render old.kspack --out a.png");
    assert_eq!(shown.matches("\n+++ ").count(), 4, "{shown}");
    assert_eq!(sandbox.render("old.kspack --pack-kernels use --samples 1").at(3, 3).x, 1.5);
}

#[test]
fn a_feature_is_installed_from_a_pack_once_agreed_and_removed_again() {
    let sandbox = with_feature("velvet", VELVET, VELVET_CODE);
    write_glow(&sandbox);
    sandbox.set_playground("return radiance * 2.0f;");
    assert_mentions(
        &sandbox.says("pack glow.gltf --kernels kernels --out a.kspack"),
        &["features/velvet/feature.h", "playground.h"],
    );
    let pack = ZipArchive::new(std::fs::File::open(sandbox.path("a.kspack")).unwrap()).unwrap();
    assert_eq!(
        pack.file_names().filter(|name| name.as_ref().is_ok_and(|name| name.starts_with("kernels/"))).count(),
        4
    );

    let asked = sandbox.command("kernels install a.kspack mine").output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&asked.stdout), &["+KS_INLINE LobeWeight minnaert_lobe_setup"]);
    assert!(!asked.status.success() && !sandbox.path("mine").exists());
    assert_mentions(
        &sandbox.says("kernels install a.kspack mine --agree"),
        &["Installed velvet", "also edits or adds [\"playground.h\"]"],
    );
    let own = || KernelTree::read(&sandbox.path("mine")).unwrap();
    assert_eq!(own().edited_files(), ["features/velvet/feature.h", "features/velvet/feature.toml"]);

    sandbox.edit("mine/features/velvet/feature.h", "*rest = 0.0f", "*rest *= 0.0f");
    sandbox.fails("kernels install a.kspack mine --agree", 1, &["another feature named velvet"]);
    sandbox.fails("kernels remove cmj mine", 1, &["velvet", "shipped"]);
    sandbox.succeeds("kernels remove velvet mine");
    assert_eq!(own(), *KernelTree::shipped());
    assert_mentions(&sandbox.read("mine/.removed/velvet-1/feature.h"), &["*rest *= 0.0f"]);
}

#[test]
#[ignore = "slow tier"]
fn an_export_has_no_error_in_clangd_and_its_headers_stay_current() {
    if Command::new("clangd-19").arg("--version").output().is_err() {
        return skip("clangd-19").unwrap_or_default();
    }
    let sandbox = Sandbox::new();
    sandbox.succeeds("kernels export kernels");
    sandbox.write("kernels/features/velvet/feature.toml", VELVET);
    sandbox.write("kernels/features/velvet/feature.h", VELVET_CODE);
    write_glow(&sandbox);
    sandbox.render("glow.gltf --kernels kernels --samples 1");
    assert_mentions(&sandbox.read("kernels/generated/features.h"), &["LOBE_MINNAERT"]);

    for name in read(&sandbox).file_names().filter(|name| name.ends_with(".h")) {
        let file = sandbox.path("kernels").join(name);
        let checked = Command::new("clangd-19")
            .arg(format!("--check={}", file.display()))
            .args(["--check-locations=false", "--enable-config"])
            .output()
            .unwrap();
        assert_mentions(&messages(checked), &["All checks completed, 0 errors"]);
    }
}
