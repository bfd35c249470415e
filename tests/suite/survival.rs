//! Disks that fill, folders that refuse, caches that rot, and input past the limits.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::*;

const SMALL: &str = "render builtin:alcove --device cpu --samples 1";

/// The program, under a shell's limits.
fn limited(sandbox: &Sandbox, limits: &str, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{limits}; exec \"$0\" {arguments}"), PROGRAM]);
    command.current_dir(sandbox.path("")).env("KERNELSCOPE_HOME", sandbox.path("home"));
    command
}

/// Past the limit on a file's size, a write fails if the signal is ignored, and kills otherwise.
#[test]
fn a_full_disk_or_a_kill_during_a_write_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    for name in ["a.png", "a.exr", "a.pfm"] {
        let arguments = format!("{SMALL} --size 64x64 --out {name}");
        sandbox.succeeds(&arguments);
        let old = std::fs::read(sandbox.path(name)).unwrap();
        let again = |limits| limited(&sandbox, limits, &format!("{arguments} --seed 9")).output().unwrap();
        assert_mentions(&messages(again("trap '' XFSZ; ulimit -f 2")), &["Cannot write", name]);
        assert_eq!(again("ulimit -c 0; ulimit -f 2").status.code(), None);
        assert_eq!(std::fs::read(sandbox.path(name)).unwrap(), old);
    }
}

#[test]
fn an_unwritable_output_is_named_before_the_render_and_an_unwritable_cache_stops_nothing() {
    let sandbox = Sandbox::new();
    // Nobody can make a file there, whatever their rights.
    sandbox.fails(
        "render --samples 1000000 --set adaptive=false --out /proc/a.png",
        1,
        &["Cannot write", "/proc/a.png"],
    );
    write_glow(&sandbox);
    let mut command = sandbox.command("render glow.gltf --device cpu --size 4x4 --samples 1 --out a.pfm");
    succeeded(command.env("KERNELSCOPE_HOME", "/proc/kernelscope").output().unwrap());
    assert_eq!(sandbox.picture("a.pfm").at(0, 0).x, 0.5);
}

#[test]
fn two_copies_share_a_cache_and_an_output_even_when_the_cache_is_damaged() {
    let sandbox = Sandbox::new();
    let arguments = format!("{SMALL} --size 32x32 --out a.pfm");
    let pictures = [(); 2].map(|()| {
        let copies = [(); 2].map(|()| sandbox.command(&arguments).stderr(Stdio::piped()).spawn().unwrap());
        copies.into_iter().for_each(|copy| _ = succeeded(copy.wait_with_output().unwrap()));
        let cached = walkdir::WalkDir::new(sandbox.path("home/cache")).into_iter().flatten();
        let rot = |file: walkdir::DirEntry| {
            let mut bytes = std::fs::read(file.path()).ok()?;
            bytes.iter_mut().skip(100).step_by(97).for_each(|byte| *byte ^= 0x55);
            std::fs::write(file.path(), bytes).ok()
        };
        assert!(cached.filter_map(rot).count() > 0);
        sandbox.picture("a.pfm")
    });
    assert_eq!(pictures[0], pictures[1]);
}

#[test]
fn input_past_a_limit_is_refused_within_a_memory_cap() {
    let sandbox = Sandbox::new();
    let (mut deep, mut many) = (square_gltf(), square_gltf());
    deep["nodes"] = (1..2000).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]).collect();
    deep["scenes"][0]["nodes"] = json!([0]);
    many["accessors"][2]["count"] = json!(3_000_000_000_u64);
    sandbox.write("deep.gltf", deep.to_string());
    sandbox.write("many.gltf", many.to_string());
    sandbox.write("many.stl", [&[0; 80][..], &u32::MAX.to_le_bytes()].concat());
    sandbox.write("wide.pfm", "PF\n100000 100000\n-1\n");
    sandbox.write("wide.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 60000 +X 60000\n");
    sandbox.write("wide.tga", [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 255, 255, 255, 255, 24, 0]);
    sandbox.write("wide.mtl", "newmtl A\nmap_Kd wide.tga\n");
    sandbox.write("wide.obj", "mtllib wide.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl A\nf 1 2 3\n");
    for (arguments, words) in [
        ("inspect deep.gltf", ["deep.gltf", "1000 deep"]),
        ("inspect many.gltf", ["many.gltf", "limit"]),
        ("inspect many.stl", ["many.stl", "cut off"]),
        ("inspect wide.obj", ["wide.tga", "16384"]),
        ("render --device cpu --environment wide.pfm --out a.png", ["wide.pfm", "limit"]),
        ("render --device cpu --environment wide.hdr --out a.png", ["wide.hdr", "limit"]),
        ("render --size 16384x16384 --out a.png", ["16384", "limit"]),
    ] {
        let output = limited(&sandbox, "ulimit -d 500000", arguments).output().unwrap();
        assert_mentions(&String::from_utf8_lossy(&[output.stdout, output.stderr].concat()), &words);
    }
}

#[test]
fn a_short_soak_ends_with_the_right_picture_and_no_orphan() {
    let report = Sandbox::new().json("soak --device cpu --actions 12 --seed 3");
    assert!(report["pictures_checked"].as_u64().unwrap() >= 3, "{report}");
}
