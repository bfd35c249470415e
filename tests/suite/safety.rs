//! Nothing of the user's leaks, and nothing is lost.

use serde_json::json;

use crate::support::*;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl Paint\nf 1/1 2/1 3/1\n";

fn write_png(sandbox: &Sandbox, name: &str) {
    image::RgbImage::from_pixel(4, 4, image::Rgb([255, 0, 0])).save(sandbox.write(name, "")).unwrap();
}

/// An OBJ file with one textured material.
fn write_painted(sandbox: &Sandbox, folder: &str, texture: &str) {
    sandbox.write(&format!("{folder}/a.obj"), format!("mtllib a.mtl\n{TRIANGLE}"));
    sandbox.write(&format!("{folder}/a.mtl"), format!("newmtl Paint\nmap_Kd {texture}\n"));
}

fn names_in_pack(sandbox: &Sandbox) -> Vec<String> {
    let pack = zip::ZipArchive::new(std::fs::File::open(sandbox.path("a.kspack")).unwrap()).unwrap();
    let mut names: Vec<String> =
        pack.file_names().map(|name| name.unwrap().rsplit('/').next().unwrap().to_owned()).collect();
    names.sort();
    names
}

#[test]
fn a_pack_takes_only_what_was_decoded_and_used() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "my password");
    sandbox.write("job/diary.txt", "my diary");
    write_png(&sandbox, "job/unused.png");
    sandbox.write("job/a.obj", format!("mtllib ../notes.txt\nmtllib diary.txt\nmtllib a.mtl\n{TRIANGLE}"));
    sandbox.write("job/a.mtl", "newmtl Paint\nmap_Kd diary.txt\nnewmtl Unused\nmap_Kd unused.png\n");
    assert_mentions(&sandbox.says("pack job/a.obj --out a.kspack"), &["Wrote", "a.obj", "a.mtl"]);
    assert_eq!(names_in_pack(&sandbox), ["a.mtl", "a.obj", "preset.toml"]);

    let mut scene = square_gltf();
    scene["buffers"].as_array_mut().unwrap().push(json!({"uri": "diary.txt", "byteLength": 8}));
    sandbox.write("job/b.gltf", scene.to_string());
    sandbox.succeeds("pack job/b.gltf --out a.kspack");
    assert_eq!(names_in_pack(&sandbox), ["b.gltf", "preset.toml"]);
    assert_eq!(sandbox.render("a.kspack --samples 1").at(8, 6).x, 0.5);

    sandbox.write("job/c.toml", "version = 2\nscene = 'b.gltf'\nbackdrop = 'diary.txt'\n");
    sandbox.fails("pack job/c.toml --out c.kspack", 1, &["diary.txt"]);
    assert!(!sandbox.path("c.kspack").exists());
}

#[test]
fn a_pack_takes_a_file_from_outside_only_if_the_user_agrees() {
    let sandbox = Sandbox::new();
    write_png(&sandbox, "private/passport.png");
    write_painted(&sandbox, "job", "../private/passport.png");
    sandbox.fails("pack job/a.obj --out a.kspack", 1, &["passport.png", "--include-outside"]);
    assert!(!sandbox.path("a.kspack").exists());
    sandbox.succeeds("pack job/a.obj --out a.kspack --include-outside");
    assert_eq!(sandbox.render("a.kspack --samples 4"), sandbox.render("job/a.obj --samples 4"));

    #[cfg(unix)]
    {
        write_painted(&sandbox, "job", "link.png");
        std::os::unix::fs::symlink("../private/passport.png", sandbox.path("job/link.png")).unwrap();
        sandbox.fails("pack job/a.obj --out b.kspack", 1, &["passport.png", "--include-outside"]);
    }
    // The user has named this one.
    sandbox.succeeds("pack builtin:alcove --environment private/passport.png --out c.kspack");
}

#[test]
fn no_command_writes_over_a_texture_a_kernel_or_a_pack_that_it_reads() {
    let sandbox = Sandbox::new();
    write_painted(&sandbox, "job", "paint.png");
    write_png(&sandbox, "job/paint.png");
    write_png(&sandbox, "job/unused.png");
    sandbox.write("job/a.mtl", sandbox.read("job/a.mtl") + "newmtl Unused\nmap_Kd unused.png\n");
    sandbox.succeeds("pack job/a.obj --out a.kspack");
    sandbox.export_kernels();
    let small = "--device cpu --size 4x4 --samples 1";
    for (command, input) in [
        ("compare job/a.obj job/a.obj --device cpu --size 4x4 --flip".to_owned(), "job/paint.png"),
        (format!("render job/a.obj {small} --out"), "job/../job/paint.png"),
        (format!("render job/a.obj {small} --out a.png --report"), "job/a.mtl"),
        (format!("render job/a.obj {small} --kernels kernels --out a.png --report"), "kernels/util/hash.h"),
        (format!("render job/a.obj {small} --out"), "job/unused.png"),
        ("pack a.kspack --out".to_owned(), "a.kspack"),
    ] {
        let before = std::fs::read(sandbox.path(input)).unwrap();
        sandbox.fails(&format!("{command} {input}"), 2, &["would be lost"]);
        assert_eq!(std::fs::read(sandbox.path(input)).unwrap(), before, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn an_output_that_is_a_link_stays_one() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    let target = sandbox.write("store/picture.pfm", "old");
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("store/picture.pfm", sandbox.path("out.pfm")).unwrap();
    sandbox.render("glow.gltf --samples 1");
    assert!(sandbox.path("out.pfm").is_symlink());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(sandbox.picture("store/picture.pfm").at(0, 0).x, 0.5);
}

#[test]
fn escape_codes_in_a_scenes_names_do_not_reach_the_terminal() {
    let (sandbox, mut scene, name) = (Sandbox::new(), square_gltf(), "Red\u{1b}]0;title\u{7}\u{9b}2J");
    for place in ["/nodes/0", "/nodes/1", "/cameras/0", "/materials/0"] {
        scene.pointer_mut(place).unwrap()["name"] = json!(name);
    }
    scene["extensionsUsed"] = json!([name]);
    sandbox.write("a.gltf", scene.to_string());
    for command in [
        "inspect a.gltf",
        "render a.gltf --device cpu --size 4x4 --samples 1 --out a.png",
        "render a.gltf --device cpu --camera none --out a.png",
    ] {
        let output = sandbox.command(command).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("Red") && !text.contains(['\u{1b}', '\u{7}', '\u{9b}']), "{command}: {text:?}");
    }
}

#[test]
fn both_sides_of_a_comparison_look_through_the_chosen_camera() {
    let (sandbox, mut scene) = (Sandbox::new(), square_gltf());
    scene["nodes"].as_array_mut().unwrap().push(json!({"name": "Plan", "camera": 0, "translation": [0, 0, 3]}));
    scene["scenes"][0]["nodes"] = json!([0, 1, 2]);
    sandbox.write("two.gltf", scene.to_string());
    let verdict = sandbox.json("compare two.gltf two.gltf --camera Plan --device cpu --size 32x32 --samples 4 --json");
    assert!(verdict["bias"].is_null() && verdict["flip"] == 0.0, "{verdict}");
}

#[test]
fn denoising_a_region_keeps_its_border() {
    if std::env::var_os("KERNELSCOPE_OIDN").is_none() {
        return skip("Open Image Denoise").unwrap_or_default();
    }
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    let picture = sandbox.render("glow.gltf --size 64x32 --samples 4 --set denoise=true --set region_left=0.5");
    assert_eq!(picture.at(31, 16).x, 0.0);
    assert!((picture.at(32, 16).x - 0.5).abs() < 0.02, "{}", picture.at(32, 16));
}
