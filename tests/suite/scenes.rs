//! Importing glTF, from files that the tests write.

use glam::{Vec3, vec3};
use kernelscope::scene::{self, Dressing, Scene};
use kernelscope::settings::{Asset, Look, MaterialOverride, Overrides};
use serde_json::{Value, json};

use crate::support::*;

fn pack(sandbox: &Sandbox, gltf: &Value) -> Scene {
    Scene::pack(scene::import(&Asset::File(sandbox.write("scene.gltf", gltf.to_string()))).unwrap()).unwrap()
}

/// The square, emitting a texture whose top row is red and green, and whose bottom row is blue and white.
fn textured(sandbox: &Sandbox) -> Value {
    let texels = vec![255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255];
    image::RgbImage::from_raw(2, 2, texels).unwrap().save(sandbox.path("my é.png")).unwrap();
    let mut gltf = square_gltf();
    gltf["images"] = json!([{"uri": "my%20%C3%A9.png"}]);
    gltf["samplers"] = json!([{"magFilter": 9728}]);
    gltf["textures"] = json!([{"source": 0, "sampler": 0}]);
    gltf["materials"][0]["emissiveTexture"] = json!({"index": 0});
    gltf
}

#[test]
fn textures_are_upright_and_follow_their_transform_and_wrap() {
    let sandbox = Sandbox::new();
    let (red, green, blue, white) = (Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE);
    let cases = [
        (json!({}), 10497, [red, green, blue, white]),
        (json!({"offset": [0.5, 0]}), 10497, [green, red, white, blue]),
        (json!({"offset": [0.5, 0]}), 33071, [green, green, white, white]),
        (json!({"offset": [1, 0]}), 33648, [green, red, white, blue]),
        (json!({"rotation": std::f64::consts::FRAC_PI_2}), 10497, [blue, red, white, green]),
    ];
    for (transform, wrap, expected) in cases {
        let mut gltf = textured(&sandbox);
        gltf["materials"][0]["emissiveTexture"]["extensions"] = json!({"KHR_texture_transform": transform});
        gltf["samplers"][0]["wrapS"] = json!(wrap);
        sandbox.write("scene.gltf", gltf.to_string());
        let picture = sandbox.render("scene.gltf --size 2x2 --samples 1 --set filter=box");
        assert!(
            picture.pixels.iter().zip(expected).all(|(pixel, color)| pixel.abs_diff_eq(color * 0.5, 1e-4)),
            "{transform} {wrap}: {picture:?}"
        );
    }
}

#[test]
fn the_vertical_field_of_view_holds_at_any_shape() {
    let sandbox = Sandbox::new();
    sandbox.write("scene.gltf", square_gltf().to_string());
    let picture = sandbox.render("scene.gltf --size 4x2 --samples 4 --set filter=box");
    assert_eq!(
        picture.pixels.iter().map(|pixel| pixel.x).collect::<Vec<_>>(),
        [0.0, 0.5, 0.5, 0.0, 0.0, 0.5, 0.5, 0.0]
    );
}

#[test]
fn a_scene_with_no_light_and_no_camera_gets_both() {
    let sandbox = Sandbox::new();
    let mut gltf = square_gltf();
    gltf["scenes"][0]["nodes"] = json!([0]);
    gltf["materials"][0] = json!({"pbrMetallicRoughness": {"metallicFactor": 0}});
    sandbox.write("scene.gltf", gltf.to_string());
    assert!(sandbox.render("scene.gltf --samples 16").at(8, 6).x > 0.3);
    let normals = sandbox.render("scene.gltf --samples 16 --view normal");
    assert!(
        normals.at(8, 6).z > 0.99
            && [(0, 0), (15, 0), (0, 11), (15, 11)].iter().all(|&(x, y)| normals.at(x, y) == Vec3::ZERO)
    );
    assert_eq!(sandbox.render("scene.gltf --samples 1 --environment none").mean().x, 0.0);
}

#[test]
fn subsurface_comes_from_the_scatter_extension_or_from_a_look() {
    let sandbox = Sandbox::new();
    let mut gltf = square_gltf();
    gltf["materials"][0]["extensions"] = json!({
        "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 1},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 2, "attenuationColor": [(-1.0_f64).exp(), (-2.0_f64).exp(), (-4.0_f64).exp()]},
        "KHR_materials_volume_scatter": {"multiscatterColor": [0.9, 0.5, 0.1]}
    });
    let material = pack(&sandbox, &gltf).materials[0];
    assert!(
        material.subsurface == 1.0
            && material.subsurface_color == vec3(0.9, 0.5, 0.1)
            && material.subsurface_radius.abs_diff_eq(vec3(2.0, 1.0, 0.5), 1e-5)
    );

    let warnings = |arguments: &str| {
        String::from_utf8(
            sandbox
                .command(&format!("render scene.gltf --device cpu --size 2x2 --samples 1 --out a.png {arguments}"))
                .output()
                .unwrap()
                .stderr,
        )
        .unwrap()
    };
    assert_mentions(&warnings(""), &["Shown as diffuse: Glow", "Experimental"]);
    assert_mentions(&warnings("--set feature_set=experimental --set subsurface=true"), &["not closed: Square"]);

    let radius_at_scale = |scale: f32| {
        let mut gltf = square_gltf();
        gltf["nodes"][0]["scale"] = json!([scale, scale, scale]);
        let materials = [("Glow".to_owned(), MaterialOverride { look: Some(Look::Wax), ..Default::default() })].into();
        Dressing::new(&pack(&sandbox, &gltf), &Overrides { materials, ..Default::default() }).materials[0]
            .subsurface_radius
    };
    assert!(
        radius_at_scale(1.0).min_element() > 0.0
            && radius_at_scale(100.0).abs_diff_eq(radius_at_scale(1.0) * 100.0, 1e-3)
    );
}

#[test]
fn what_can_be_shown_is_shown_and_the_rest_is_named() {
    let sandbox = Sandbox::new();
    let mut gltf = textured(&sandbox);
    std::fs::remove_file(sandbox.path("my é.png")).unwrap();
    // Zero normals, a corner that is not a number, and one triangle 20,000 times over.
    let positions = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, f32::NAN, 0.0, 0.0];
    let bytes = [bytemuck::cast_slice(&positions), &[0; 48][..], &[0, 1, 3], &[0, 1, 2].repeat(20_000)].concat();
    gltf["buffers"][0] = json!({"byteLength": bytes.len(), "uri": data_uri(&bytes)});
    gltf["bufferViews"][0]["byteLength"] = json!(bytes.len());
    gltf["accessors"][1]["type"] = json!("VEC3");
    gltf["accessors"][2] =
        json!({"bufferView": 0, "byteOffset": 96, "componentType": 5121, "count": 60_003, "type": "SCALAR"});
    gltf["meshes"][0]["primitives"][0]["attributes"] = json!({"POSITION": 0, "NORMAL": 1});

    let scene = pack(&sandbox, &gltf);
    assert_mentions(&scene.warnings.join("\n"), &["my é.png", "1 triangles have corners that are not finite"]);
    assert_eq!(
        (scene.triangles.len(), scene.vertices[0].normal, scene.materials[0].emission_texture),
        (1, Vec3::Z, u32::MAX)
    );
}

#[test]
fn a_damaged_file_is_an_error_that_names_it() {
    let sandbox = Sandbox::new();
    let packed = json!({"buffer": 0, "byteLength": 40, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES"});
    let cases: [(&str, Value, &str); 7] = [
        ("/accessors/0/count", json!(2), "vertex 3"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "limit"),
        ("/accessors/2/count", json!(600), "cut off"),
        ("/nodes/0", json!({"children": [0]}), "own ancestor"),
        ("/nodes/0/mesh", json!(9), "not valid glTF"),
        ("/buffers/0/uri", json!("gone.bin"), "gone.bin"),
        ("/bufferViews/0/extensions", json!({"EXT_meshopt_compression": packed}), "meshopt data is damaged"),
    ];
    for (pointer, value, cause) in cases {
        let mut gltf = square_gltf();
        gltf["bufferViews"][0]["extensions"] = json!({});
        *gltf.pointer_mut(pointer).unwrap() = value;
        sandbox.write("bad.gltf", gltf.to_string());
        sandbox.fails("inspect bad.gltf", 1, &["bad.gltf", cause]);
    }
    for (name, bytes) in [
        ("empty.glb", &b""[..]),
        ("cut.glb", b"glTF\x02\0\0\0\xff\xff\0\0\x10\0"),
        ("short.glb", b"glTF\x02\0\0\0\x01\0\0\0"),
    ] {
        sandbox.write(name, bytes);
        sandbox.fails(&format!("inspect {name}"), 1, &[name, "again"]);
    }
}
