//! What the importers make of materials, poses, cameras and damaged files.

use glam::{Vec3, vec3};
use kernelscope::abi::{ALPHA_BLEND, NONE};
use kernelscope::scene::{self, Model, Scene, shapes};
use kernelscope::settings::{Asset, Shaping};

use crate::support::*;

fn import(path: std::path::PathBuf) -> Model {
    scene::import(&Asset::File(path)).unwrap_or_else(|error| panic!("{error}"))
}

fn public(name: &str) -> Option<Model> {
    shared(&format!("formats/gltf/{name}")).map(import)
}

fn area(model: &Model) -> f32 {
    let of_primitive = |shape: &scene::Primitive| {
        shape
            .triangles
            .iter()
            .map(|&face| shape.corners(face))
            .map(|[a, b, c]| (b - a).cross(c - a).z / 2.0)
            .sum::<f32>()
    };
    model.meshes.iter().flatten().map(of_primitive).sum()
}

pub const STL: &str = "solid one\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 3 0\nendloop\nendfacet\nendsolid one\n";
/// An L of area 3, whose first corner does not see all the others.
pub const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\nelement face 1\n\
    property list uchar int vertex_indices\nproperty uchar red\nend_header\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0\n2 0 0\n6 0 1 2 3 4 5 128\n";
pub const OBJ: &str =
    "mtllib my materials.mtl\no Pane\nv 0 0 0\nv 2 0 0\nv 2 1.5 0\nv 0 1.5 0\nvt 0 0\nusemtl Leaf\nf 1/1 2/1 3/1 4/1\n";

#[test]
fn text_files_read_the_same_however_they_were_saved() {
    let sandbox = Sandbox::new();
    for (name, text) in [("a.stl", STL), ("a.PLY", PLY), ("a.obj", OBJ)] {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            text.into(),
            text.replace('\n', "\r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            format!("\u{feff}{text}").into_bytes(),
            text.trim().into(),
            utf16,
        ] {
            let model = import(sandbox.write(name, bytes));
            assert_eq!(area(&model), 3.0, "{name}");
            let unsigned: f32 = model.meshes[0][0]
                .triangles
                .iter()
                .map(|&face| model.meshes[0][0].corners(face))
                .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0)
                .sum();
            assert_eq!(unsigned, 3.0, "{name}");
        }
    }
    assert!((import(sandbox.write("a.ply", PLY)).meshes[0][0].colors[0].x - 0.21586).abs() < 1e-4);
}

#[test]
fn an_obj_may_colour_only_some_vertices() {
    let model = import(Sandbox::new().write("a.obj", "v 0 0 0 1 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    assert_eq!(model.meshes[0][0].colors.iter().map(|color| color.y.round()).collect::<Vec<_>>(), [0.0, 1.0, 1.0]);
}

#[test]
fn a_cube_of_quads_with_zero_normals_and_an_empty_face_is_a_cube() {
    let corners = (0..8).map(|corner| format!("{} {} {}", corner & 1, corner >> 1 & 1, corner >> 2));
    let quads = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let (mut obj, mut ply) = ("vn 0 0 0\n".to_owned(), "ply\nformat ascii 1.0\nelement vertex 8\n".to_owned());
    ply.extend(["x", "y", "z", "nx", "ny", "nz"].map(|name| format!("property float {name}\n")));
    ply += "element face 7\nproperty list uchar int vertex_indices\nend_header\n";
    for corner in corners {
        obj += &format!("v {corner}\n");
        ply += &format!("{corner} 0 0 0\n");
    }
    for quad in quads {
        obj += &format!("f {}\n", quad.map(|corner| format!("{}//1", corner + 1)).join(" "));
        ply += &format!("4 {}\n", quad.map(|corner| corner.to_string()).join(" "));
    }
    let sandbox = Sandbox::new();
    for (name, text) in [("cube.obj", obj + "f\n"), ("cube.ply", ply + "0\n")] {
        assert_eq!(import(sandbox.write(name, text)).triangle_count(), 12, "{name}");
        let normal = sandbox.render(&format!("{name} --view normal --size 9x9 --samples 1")).at(4, 4);
        assert!((normal.length() - 1.0).abs() < 1e-3 && sandbox.report()["invalid_samples"] == 0, "{name}: {normal}");
    }
}

#[test]
fn a_colour_profile_changes_no_byte_of_a_texture() {
    let sandbox = Sandbox::new();
    let mut info = png::Info::with_size(1, 1);
    (info.source_gamma, info.icc_profile) = (Some(png::ScaledFloat::new(1.0)), Some(vec![0; 132].into()));
    let file = std::fs::File::create(sandbox.path("grey.png")).unwrap();
    png::Encoder::with_info(file, info).unwrap().write_header().unwrap().write_image_data(&[128]).unwrap();
    sandbox.write("my materials.mtl", "newmtl Leaf\nmap_Kd grey.png\n");
    assert_eq!(import(sandbox.write("a.obj", OBJ)).texels[0].to_le_bytes(), [128, 128, 128, 255]);
}

#[test]
fn a_binary_stl_may_start_like_text() {
    let corners = [0.0_f32, 0.0, 1.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 3.0, 0.0];
    let bytes =
        [format!("{:80}", "solid part").as_bytes(), &1_u32.to_le_bytes(), bytemuck::cast_slice(&corners), &[0, 0]]
            .concat();
    let sandbox = Sandbox::new();
    let path = sandbox.write("a.stl", bytes);
    assert_eq!(area(&import(path.clone())), 3.0);
    let stood_up = scene::load(&Asset::File(path), &Shaping { is_z_up: true, ..Shaping::default() }).unwrap();
    assert_eq!(stood_up.bounds, [vec3(0.0, 0.0, -3.0), vec3(2.0, 0.0, 0.0)]);
}

#[test]
fn damaged_meshes_are_named() {
    let sandbox = Sandbox::new();
    let cases = [
        ("cut.stl", STL[..60].to_owned(), "STL"),
        ("cut.ply", PLY[..PLY.len() - 24].to_owned(), "cut off"),
        ("beyond.ply", PLY.replace("4 5 128", "4 6 128"), "beyond"),
        ("billions.ply", PLY.replace("vertex 6", "vertex 4000000000"), "4000000000"),
        ("beyond.obj", OBJ.replace("4/1", "5/1"), "line 9"),
    ];
    for (name, text, cause) in cases {
        sandbox.write(name, text);
        sandbox.fails(&format!("inspect {name}"), 1, &[name, cause, "Export it again"]);
    }
}

#[test]
fn an_mtl_finds_its_textures_or_names_them() {
    let sandbox = Sandbox::new();
    sandbox.write("my materials.mtl", "newmtl Leaf\nKd 0.1 0.2 0.3\nNs 250\nd 0.5\nmap_Kd -s 2 2 1 C:\\Users\\someone\\Leaf Green.png\nnorm gone.png\n");
    let path = sandbox.write("textures/leaf green.PNG", "");
    image::RgbImage::from_pixel(2, 1, [1, 2, 3].into()).save_with_format(path, image::ImageFormat::Png).unwrap();
    let model = import(sandbox.write("a.obj", OBJ));
    let leaf = model.materials[0].1;
    assert_eq!(
        (leaf.base_color, leaf.roughness, leaf.alpha, leaf.alpha_mode, leaf.normal_texture),
        (Vec3::ONE, 0.5, 0.5, ALPHA_BLEND, NONE)
    );
    assert_eq!(
        (model.texels[0].to_le_bytes(), model.textures[leaf.base_color_texture as usize].u_axis.x),
        ([1, 2, 3, 255], 2.0)
    );
    assert_mentions(&model.warnings.join(" "), &["gone.png", "missing"]);
    assert_eq!(model.objects[0].name, "Pane");
}

#[test]
fn compressed_textures_hold_the_same_picture() {
    let mean = |name: &str| {
        let model = public(&format!("derived/{name}.gltf"))?;
        assert_eq!(model.warnings, [""; 0]);
        Some(
            model.texels.iter().map(|texel| Vec3::from_slice(&texel.to_le_bytes().map(f32::from))).sum::<Vec3>()
                / model.texels.len() as f32,
        )
    };
    for name in ["Plane-KTX2", "Plane-WebP"] {
        let Some((packed, plain)) = mean(name).zip(mean("Plane-KTX2-Fallback")) else { return };
        assert!(packed.abs_diff_eq(plain, 3.0), "{name}: {packed} against {plain}");
    }
}

#[test]
fn skins_and_morphs_take_their_pose() {
    let (Some(mut morph), Some(mut skin)) = (public("SimpleMorph-Embedded.gltf"), public("SimpleSkin-Embedded.gltf"))
    else {
        return;
    };
    // Half of each target, and after a second all of the second.
    assert_eq!(morph.meshes[0][0].positions[2], vec3(0.5, 1.5, 0.0));
    morph.pose(1.0, 0.0);
    assert_eq!(morph.meshes[0][0].positions[2], vec3(1.5, 1.5, 0.0));

    assert_eq!(skin.bounds(), Some([vec3(-0.5, 0.0, 0.0), vec3(0.5, 2.0, 0.0)]));
    // The upper joint, at a height of 1, has then turned by a right angle.
    skin.pose(1.0, 0.0);
    assert!(
        skin.meshes[0][0].positions[9].abs_diff_eq(vec3(-1.0, 1.5, 0.0), 2e-3),
        "{}",
        skin.meshes[0][0].positions[9]
    );
}

#[test]
fn each_camera_can_be_chosen() {
    let mut scene = square_gltf();
    scene["cameras"].as_array_mut().unwrap().push(
        serde_json::json!({"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 9}}),
    );
    scene["nodes"]
        .as_array_mut()
        .unwrap()
        .push(serde_json::json!({"name": "Plan", "camera": 1, "translation": [0, 0, 3]}));
    scene["scenes"][0]["nodes"] = serde_json::json!([0, 1, 2]);
    let sandbox = Sandbox::new();
    sandbox.write("two.gltf", scene.to_string());
    assert_eq!(sandbox.json("inspect two.gltf --json")["cameras"], serde_json::json!(["Camera 1", "Plan"]));
    let mean =
        |camera: &str| sandbox.render(&format!("two.gltf --size 8x8 --samples 4 --set filter=box {camera}")).mean().x;
    assert_eq!([mean(""), mean("--camera Plan")], [0.5, 0.125]);
    sandbox.fails("render two.gltf --device cpu --camera Plen --out a.png", 2, &["Plen", "Plan"]);
}

#[test]
fn a_tree_that_is_built_in_pieces_holds_each_triangle_once() {
    let mut model = Model::default();
    model.add("Ball", shapes::sphere(960), kernelscope::abi::Material::lambert(Vec3::ONE), glam::Affine3A::IDENTITY);
    let scene = Scene::pack(model).unwrap();
    let (plain, mut pending, mut faces) =
        (scene::plain_nodes(&scene.nodes, &scene.triangles, [0, 0]), vec![0], Vec::new());
    while let Some(node) = pending.pop().map(|index| plain[index]) {
        pending.extend(
            (0..(node.exponents_and_inner_mask >> 24).count_ones()).map(|child| (node.first_child + child) as usize),
        );
        for (child, slot) in node.slots.into_iter().enumerate().filter(|(_, slot)| slot & 31 < 24) {
            for triangle in
                &scene.triangles[(node.first_primitive + (slot & 31)) as usize..][..(slot >> 5).count_ones() as usize]
            {
                assert!((0..3).all(|axis| {
                    (node.planes[16 * axis + child]..=node.planes[16 * axis + 8 + child]).contains(&triangle.b[axis])
                }));
                faces.push(triangle.face);
            }
        }
    }
    faces.sort_unstable();
    assert!(faces.len() > 900_000 && faces.iter().copied().eq(0..scene.triangles.len() as u32));
}

#[test]
fn each_exporter_of_mtl_is_read_as_it_means_it() {
    let sandbox = Sandbox::new();
    let read = |library: &str| {
        sandbox.write("my materials.mtl", library);
        import(sandbox.write("a.obj", OBJ)).materials[0].1
    };
    image::GrayImage::new(1, 1).save(sandbox.path("metal.png")).unwrap();
    assert_eq!(read("newmtl Leaf\nTr 1.000000\n").alpha, 1.0);
    assert_eq!(read("newmtl Leaf\nTr 0.25\n").alpha, 0.75);
    assert_eq!(read("newmtl Leaf\nKa 0.5 0.5 0.5\nillum 3\n").metallic, 0.0);
    assert_eq!(read("newmtl Leaf\nPm 0.25\n").metallic, 0.25);
    assert_eq!(read("# Blender\nnewmtl Leaf\nKa 0.5 0.5 0.5\nillum 3\n").metallic, 0.5);
    assert_ne!(read("# Blender\nnewmtl Leaf\nmap_refl metal.png\n").metallic_roughness_texture, NONE);
    let veil = read("# Blender\nnewmtl Leaf\nd 0.25\nillum 9\n");
    assert_eq!((veil.alpha, veil.transmission), (0.25, 0.0));
    let bare = read("newmtl Leaf\nKd 0.5 0.25 0\nmap_Kd gone.png\nKe 1 1 1\nmap_Ke lost.png\n");
    assert_eq!((bare.base_color, bare.emission), (vec3(0.5, 0.25, 0.0), Vec3::ZERO));
}

#[test]
fn every_solid_texture_and_namesake_is_kept() {
    let sandbox = Sandbox::new();
    let solids = STL.to_owned() + &STL.replace("0 0 1", "-nan -nan -nan");
    assert_eq!(area(&import(sandbox.write("a.stl", solids))), 6.0);

    for (name, red) in [("a.png", 1), ("b.png", 2)] {
        image::RgbImage::from_pixel(1, 1, [red, 0, 0].into()).save(sandbox.path(name)).unwrap();
    }
    let scan = b"ply\nformat ascii 1.0\ncomment caf\xe9\ncomment TextureFile a.png\ncomment TextureFile b.png\nelement vertex 3\n\
        property float x\nproperty float y\nproperty float z\nelement face 2\nproperty list uchar int vertex_indices\n\
        property list uchar float texcoord\nproperty int texnumber\nend_header\n0 0 0\n1 0 0\n0 1 0\n\
        3 0 1 2 6 0 0 1 0 0 1 0\n3 0 1 2 6 0 0 1 0 0 1 1\n";
    let model = import(sandbox.write("a.ply", scan));
    let red = |shape: &scene::Primitive| {
        let texture = model.textures[model.materials[shape.material].1.base_color_texture as usize];
        model.texels[texture.first_texel as usize] as u8
    };
    assert_eq!(model.meshes[0].iter().map(red).collect::<Vec<_>>(), [1, 2]);

    let mut twins = square_gltf();
    twins["nodes"][1] = twins["nodes"][0].clone();
    twins["accessors"][1] = serde_json::json!({"componentType": 5126, "count": 4, "type": "VEC2"});
    let model = import(sandbox.write("a.gltf", twins.to_string()));
    assert_eq!([&model.objects[0].name, &model.objects[1].name], ["Square", "Square.001"]);
}

#[test]
fn a_scene_from_a_pack_reads_nothing_outside_it() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("my materials.mtl", "newmtl Leaf\nKd 1 0 0\n");
    for reference in [outside.to_str().unwrap(), "../my materials.mtl"] {
        let text = OBJ.replace("my materials.mtl", reference);
        assert_eq!(import(sandbox.write("own/a.obj", &text)).materials[0].1.base_color, Vec3::X);
        let model = import(sandbox.write(&format!("{}/a.obj", scene::CONFINED_FOLDER), &text));
        assert_mentions(&model.warnings.join(" "), &["my materials.mtl", "missing"]);
        assert!(model.files.iter().all(|file| !file.path.exists()));
    }
}
