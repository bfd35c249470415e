//! Files as exporters write them, with the values that their specifications give.

use exr::meta::attribute::{Chromaticities, EnvironmentMap};
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, IntegerBounds, Layer, Vec2, WritableImage};
use glam::{Vec3, vec3};
use kernelscope::image::{self as pictures, Picture};
use kernelscope::scene::{self, Model};
use kernelscope::settings::Asset;
use serde_json::{Value, json};

use crate::support::*;

type Exr = Image<Layer<AnyChannels<FlatSamples>>>;

/// Each channel's values repeat until it is full.
fn read_exr(size: (usize, usize), channels: &[(&str, &[f32])], change: impl FnOnce(&mut Exr)) -> Picture {
    let channel = |&(name, values): &(&str, &[f32])| {
        AnyChannel::new(name, FlatSamples::F32(values.iter().copied().cycle().take(size.0 * size.1).collect()))
    };
    let mut image = Image::from_channels(size, AnyChannels::sort(channels.iter().map(channel).collect()));
    change(&mut image);
    let sandbox = Sandbox::new();
    image.write().to_file(sandbox.path("a.exr")).unwrap();
    pictures::read(&sandbox.path("a.exr")).unwrap()
}

#[test]
fn an_exr_gives_its_finished_layer_in_its_display_window() {
    let layers: [(&str, &[f32]); 6] = [
        ("View.Albedo.R", &[9.0]),
        ("View.Albedo.G", &[9.0]),
        ("View.Albedo.B", &[9.0]),
        ("View.Combined.R", &[1.0]),
        ("View.Combined.G", &[2.0]),
        ("View.Combined.B", &[3.0]),
    ];
    let picture = read_exr((2, 1), &layers, |image| {
        image.attributes.display_window = IntegerBounds::new((10, 10), (3, 1));
        image.layer_data.attributes.layer_position = Vec2(12, 10);
    });
    assert_eq!(picture.pixels, [Vec3::ZERO, Vec3::ZERO, vec3(1.0, 2.0, 3.0)]);
}

#[test]
fn an_exrs_primaries_are_converted() {
    let picture = read_exr((2, 1), &[("R", &[1.0]), ("G", &[0.0, 1.0]), ("B", &[0.0, 1.0])], |image| {
        let [red, green, blue] = [Vec2(0.713, 0.293), Vec2(0.165, 0.83), Vec2(0.128, 0.044)];
        image.attributes.chromaticities = Some(Chromaticities { red, green, blue, white: Vec2(0.32168, 0.33767) });
    });
    // The first column of the published matrix from ACEScg. White stays white.
    assert!(picture.pixels[0].abs_diff_eq(vec3(1.705, -0.130, -0.024), 0.002), "{}", picture.pixels[0]);
    assert!(picture.pixels[1].abs_diff_eq(Vec3::ONE, 0.002), "{}", picture.pixels[1]);
}

#[test]
fn an_exr_cube_map_has_its_top_and_bottom_in_place() {
    // Its faces are +X, -X, +Y, -Y, +Z and -Z, from the top down.
    let faces: Vec<f32> = (0..6 * 64).map(|texel| (texel / 64) as f32).collect();
    let picture = read_exr((8, 48), &[("Y", &faces)], |image| {
        image.layer_data.attributes.environment_map = Some(EnvironmentMap::Cube);
    });
    let (width, height) = (picture.width, picture.height);
    assert_eq!((width, picture.at(0, 0).x, picture.at(0, height - 1).x), (2 * height, 2.0, 3.0));
    // From the left, an environment looks along -X, -Z, +X and +Z.
    assert_eq!([0, 1, 2, 3].map(|quarter| picture.at(quarter * width / 4, height / 2).x.round()), [1.0, 5.0, 0.0, 4.0]);
}

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n";

fn import(sandbox: &Sandbox, name: &str, contents: impl AsRef<[u8]>) -> Model {
    scene::import(&Asset::File(sandbox.write(name, contents))).unwrap()
}

fn colors(model: &Model) -> Vec<Vec3> {
    model.meshes.iter().flatten().map(|primitive| model.materials[primitive.material].1.base_color).collect()
}

#[test]
fn material_names_differ_by_their_bytes_and_keys_have_any_case() {
    let sandbox = Sandbox::new();
    let names: [&[u8]; 4] = [b"Material #1", b"Material #2", b"gr\xfcn", b"gr\xf6n"];
    let (mut library, mut mesh) = (Vec::new(), format!("mtllib a.mtl\n{TRIANGLE}").into_bytes());
    for (number, name) in names.into_iter().enumerate() {
        library.extend([b"NewMtl ", name, format!("\nKD 0.{number} 0 0\n").as_bytes()].concat());
        mesh.extend([b"usemtl ", name, b"\nf 1 2 3\n"].concat());
    }
    sandbox.write("A.MTL", library);
    assert_eq!(colors(&import(&sandbox, "a.obj", mesh)), [0.0, 0.1, 0.2, 0.3].map(|red| Vec3::X * red));
}

#[test]
fn a_foreign_path_finds_the_texture_that_shares_most_of_it_and_one_file_is_decoded_once() {
    let sandbox = Sandbox::new();
    for name in ["color.png", "maps/stone/color.png", "Maps/Wood/Color.PNG"] {
        image::RgbImage::new(1, 1).save(sandbox.write(name, "")).unwrap();
    }
    let library =
        "newmtl A\nmap_Kd C:\\Work\\maps\\wood\\color.png\nnewmtl B\nmap_Kd -s 2 2 /home/x/MAPS/WOOD/color.png\n";
    sandbox.write("a.mtl", library);
    let mesh = format!("mtllib a.mtl\n{TRIANGLE}usemtl A\nf 1/1 2/1 3/1\nusemtl B\nf 1/1 2/1 3/1\n");
    let scene = scene::load(&Asset::File(sandbox.write("a.obj", mesh)), &Default::default()).unwrap();
    let used: Vec<_> = scene.files.iter().filter(|file| file.is_used).map(|file| file.path.clone()).collect();
    assert_eq!(used.len(), 2, "{used:?}");
    assert!(used.iter().any(|path| path.ends_with("Maps/Wood/Color.PNG")), "{used:?}");
    assert_eq!(scene.texels.len(), 1);
}

#[test]
fn a_refusal_names_the_line() {
    let sandbox = Sandbox::new();
    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0,5 0\n0 1 0\n3 0 1 2\n";
    for (name, text, words) in [
        ("a.obj", format!("{TRIANGLE}f 1 2 7\n"), ["line 5", "7"]),
        ("b.obj", "v 0 0 0\nv 1,5 0 0\n".to_owned(), ["line 2", "1,5"]),
        ("a.ply", ply.to_owned(), ["line 11", "0,5"]),
        ("a.toml", "version = 2\nscene = \"C:\\Users\\me\\a.glb\"\n".to_owned(), ["line 2", "backslash"]),
    ] {
        sandbox.write(name, text);
        let said = sandbox.says(&format!("render {name} --device cpu --out a.png"));
        assert_mentions(&said.replace("Line", "line"), &[name, words[0], words[1]]);
    }
}

fn render_square(arguments: &str, change: impl FnOnce(&mut Value)) -> (Picture, String) {
    let (sandbox, mut scene) = (Sandbox::new(), square_gltf());
    change(&mut scene);
    sandbox.write("a.gltf", scene.to_string());
    let job = "render a.gltf --device cpu --size 16x16 --samples 64 --set filter=box --set adaptive=false --out a.pfm";
    let said = sandbox.says(&format!("{job} {arguments}"));
    assert_mentions(&said, &["Wrote"]);
    (sandbox.picture("a.pfm"), said)
}

#[test]
fn a_gltf_camera_sees_only_between_its_planes_and_a_hidden_node_is_not_drawn() {
    let level = |pointer: &str, field: &str, value: Value| {
        render_square("--environment none", |scene| scene.pointer_mut(pointer).unwrap()[field] = value).0.at(1, 1).x
    };
    let lens = "/cameras/0/perspective";
    assert_eq!([0.9, 1.1].map(|depth| level(lens, "znear", json!(depth))), [0.5, 0.0]);
    assert_eq!([0.9, 1.1].map(|depth| level(lens, "zfar", json!(depth))), [0.0, 0.5]);
    let visible = |visible| level("/nodes/0", "extensions", json!({"KHR_node_visibility": {"visible": visible}}));
    assert_eq!([true, false].map(visible), [0.5, 0.0]);
}

#[test]
fn a_gltf_field_that_is_not_honoured_is_named() {
    let (_, said) = render_square("", |scene| {
        scene["extensionsUsed"] = json!(["KHR_materials_variants", "KHR_materials_diffuse_transmission"]);
        scene["materials"][0]["extensions"]["KHR_materials_diffuse_transmission"] =
            json!({"diffuseTransmissionColorFactor": [1, 0, 0]});
    });
    assert_mentions(&said, &["KHR_materials_variants", "diffuseTransmissionColorFactor", "Glow"]);
}

#[test]
fn a_model_at_map_coordinates_looks_as_it_does_at_the_origin() {
    let placed = |east: f64, north: f64| {
        render_square("", |scene| {
            scene["nodes"][0]["translation"] = json!([east + 0.3, north, 0]);
            scene["nodes"][1]["translation"] = json!([east, north, 1.5]);
        })
    };
    assert_same(&placed(5_412_345.1, 412_345.2).0, &placed(0.0, 0.0).0, 0.01);
}

#[test]
fn a_scene_gets_the_studio_only_if_its_own_lights_leave_it_black() {
    let gets_the_studio = |glow: f32| {
        let (picture, said) = render_square("", |scene| {
            scene["materials"][0]["emissiveFactor"] = json!([glow, glow, glow]);
            scene["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = json!([0.8, 0.8, 0.8, 1]);
        });
        assert!(picture.mean().min_element() > 0.05);
        said.contains("studio")
    };
    assert_eq!([0.0001, 0.5].map(gets_the_studio), [true, false]);
}

#[test]
fn a_lit_box_is_seen_from_its_open_side() {
    let sandbox = Sandbox::new();
    let corners: String = (0..8).map(|at| format!("v {} {} {}\n", at & 1, at >> 1 & 1, at >> 2)).collect();
    let walls = "usemtl Wall\nf 1 2 6 5\nf 3 4 8 7\nf 1 3 7 5\nf 2 4 8 6\nf 5 6 8 7\n";
    let lamp = "v .3 .99 .3\nv .7 .99 .3\nv .7 .99 .7\nv .3 .99 .7\nusemtl Lamp\nf 9 10 11 12\n";
    sandbox.write("a.mtl", "newmtl Wall\nKd .7 .7 .7\nnewmtl Lamp\nKe 9 9 9\n");
    sandbox.write("a.obj", format!("mtllib a.mtl\n{corners}{walls}{lamp}"));
    let picture = sandbox.render("a.obj --samples 16");
    assert!(picture.at(8, 6).min_element() > 0.05 && picture.at(0, 0) == Vec3::ZERO);
}
