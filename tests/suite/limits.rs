//! Input past a stated limit is refused within a memory cap, and input below one costs no more than it must.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::*;

fn said_within_the_cap(sandbox: &Sandbox, arguments: &str) -> String {
    let output = sandbox.limited("ulimit -d 500000", arguments).output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

fn write_changed_square(sandbox: &Sandbox, name: &str, change: impl FnOnce(&mut Value)) {
    let mut scene = square_gltf();
    change(&mut scene);
    sandbox.write(name, scene.to_string());
}

/// The rest is a hole, which takes no room on disk.
fn write_large(sandbox: &Sandbox, name: &str, head: &[u8], length: u64) {
    std::fs::File::options().write(true).open(sandbox.write(name, head)).unwrap().set_len(length).unwrap();
}

fn tga_header(side: u16) -> Vec<u8> {
    [&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0][..], &side.to_le_bytes(), &side.to_le_bytes(), &[24, 0]].concat()
}

#[test]
fn too_much_geometry_is_refused() {
    let sandbox = Sandbox::new();
    write_changed_square(&sandbox, "deep.gltf", |scene| {
        scene["nodes"] = (1..2000).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]).collect();
        scene["scenes"][0]["nodes"] = json!([0]);
    });
    write_changed_square(&sandbox, "many.gltf", |scene| scene["accessors"][2]["count"] = json!(3_000_000_000_u64));
    write_changed_square(&sandbox, "repeated.gltf", |scene| {
        scene["accessors"][2] = json!({"componentType": 5125, "count": 3_000_000, "type": "SCALAR"});
        scene["meshes"][0]["primitives"] = vec![scene["meshes"][0]["primitives"][0].clone(); 101].into();
    });
    write_changed_square(&sandbox, "crowd.gltf", |scene| {
        scene["accessors"][1] = json!({"componentType": 5126, "count": 20_000_000, "type": "VEC3"});
        scene["nodes"][0]["extensions"] = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}});
    });
    let stl_header = |triangles: u32| [&[0; 80][..], &triangles.to_le_bytes()].concat();
    sandbox.write("cut.stl", stl_header(u32::MAX));
    write_large(&sandbox, "many.stl", &stl_header(120_000_000), 84 + 50 * 120_000_000);
    let ply = "ply\nformat binary_little_endian 1.0\nelement face 120000000\nproperty list uchar int vertex_indices\nend_header\n";
    write_large(&sandbox, "many.ply", ply.as_bytes(), 13 * 120_000_000 + 200);
    for (name, cause) in [
        ("deep.gltf", "1000 deep"),
        ("many.gltf", "the limit is 100,000,000"),
        ("repeated.gltf", "101,000,000 distinct triangles"),
        ("crowd.gltf", "20,000,000 objects"),
        ("cut.stl", "cut off"),
        ("many.stl", "120,000,000 distinct triangles"),
        ("many.ply", "120,000,000 distinct triangles"),
    ] {
        assert_mentions(&said_within_the_cap(&sandbox, &format!("inspect {name}")), &[name, cause]);
    }
}

#[test]
fn too_many_pixels_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("wide.pfm", "PF\n100000 100000\n-1\n");
    sandbox.write("wide.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 60000 +X 60000\n");
    for (name, textures, side) in [("wide", 1, u16::MAX), ("rich", 15, 16384)] {
        let (mut library, mut scene) = (String::new(), format!("mtllib {name}.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n"));
        for texture in 0..textures {
            sandbox.write(&format!("{name}{texture}.tga"), tga_header(side));
            library += &format!("newmtl M{texture}\nmap_Kd {name}{texture}.tga\n");
            scene += &format!("usemtl M{texture}\nf 1 2 3\n");
        }
        sandbox.write(&format!("{name}.mtl"), library);
        sandbox.write(&format!("{name}.obj"), scene);
    }
    for (arguments, words) in [
        ("inspect wide.obj", ["wide0.tga", "the limit is 16,384"]),
        ("inspect rich.obj", ["rich.obj", "4,026,531,840 texels"]),
        ("render --device cpu --environment wide.pfm --out a.png", ["wide.pfm", "limit"]),
        ("render --device cpu --environment wide.hdr --out a.png", ["wide.hdr", "limit"]),
        ("render --size 16384x16384 --out a.png", ["16384", "limit"]),
    ] {
        assert_mentions(&said_within_the_cap(&sandbox, arguments), &words);
    }
}

#[test]
fn a_pack_that_would_unpack_to_too_much_is_refused_before_a_byte_is_written() {
    let sandbox = Sandbox::new();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for entry in 0..9 {
        zip.start_file(entry, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(b"0").unwrap();
    }
    let mut bytes = zip.finish().unwrap().into_inner();
    // Each entry of the directory gives its unpacked size 24 bytes after its signature.
    for entry in memchr::memmem::find_iter(&bytes.clone(), b"PK\x01\x02") {
        bytes[entry + 24..][..4].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    }
    sandbox.write("large.kspack", bytes);
    assert_mentions(&said_within_the_cap(&sandbox, "render large.kspack --out a.png"), &["large.kspack", "32.0 GiB"]);
    assert!(!sandbox.path("home/config/packs").exists());
}

#[test]
fn includes_that_double_at_each_level_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.export_kernels();
    for level in 0..40 {
        sandbox.write(&format!("kernels/level{level}.h"), format!("#include \"level{}.h\"\n", level + 1).repeat(2));
    }
    sandbox.write("kernels/level40.h", "");
    sandbox.write("kernels/itself.h", "#include \"itself.h\"\n".repeat(2));
    for (first, words) in
        [("itself.h", ["itself.h:1", "nest too deeply"]), ("level0.h", ["over 16 MiB", "pragma once"])]
    {
        sandbox.write("kernels/playground.h", playground("return radiance;") + &format!("#include \"{first}\"\n"));
        let said = said_within_the_cap(&sandbox, "render --device cpu --kernels kernels --size 2x2 --out a.png");
        assert_mentions(&said, &words);
    }
}

#[test]
fn primitives_that_share_one_list_of_vertices_do_not_each_copy_it() {
    let sandbox = Sandbox::new();
    write_changed_square(&sandbox, "shared.gltf", |scene| {
        let length = 12 * 300_000;
        scene["buffers"][0] = json!({"byteLength": length, "uri": data_uri(&vec![0; length])});
        (scene["bufferViews"][0]["byteLength"], scene["accessors"][0]["count"]) = (length.into(), 300_000.into());
        scene["meshes"][0]["primitives"] = vec![json!({"attributes": {"POSITION": 0}, "indices": 2}); 200].into();
    });
    let said = said_within_the_cap(&sandbox, "inspect shared.gltf --json");
    assert_mentions(&said, &["\"triangles\": 400"]);
}
