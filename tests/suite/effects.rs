//! Media, motion, the shadow catcher and subdivision, from a file to a picture.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3, vec3};
use kernelscope::abi::Material;
use kernelscope::image;
use kernelscope::scene::{Model, Primitive, shapes};
use serde_json::{Value, json};

use crate::support::*;

/// The glowing square, seen without perspective, with the picture 4 units high.
fn flat_view() -> Value {
    let mut gltf = square_gltf();
    gltf["cameras"][0] =
        json!({"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 100}});
    gltf["nodes"][1]["translation"] = json!([0, 0, 10]);
    gltf
}

fn push(list: &mut Value, item: Value) -> usize {
    list.as_array_mut().unwrap().push(item);
    list.as_array().unwrap().len() - 1
}

/// Returns the accessor.
fn add_floats(gltf: &mut Value, kind: &str, count: usize, values: &[f32]) -> usize {
    let bytes: &[u8] = bytemuck::cast_slice(values);
    let buffer = push(&mut gltf["buffers"], json!({"byteLength": bytes.len(), "uri": data_uri(bytes)}));
    let view = push(&mut gltf["bufferViews"], json!({"buffer": buffer, "byteLength": bytes.len()}));
    let accessor = json!({"bufferView": view, "componentType": 5126, "count": count, "type": kind, "min": [-1, -1, -1], "max": [1, 1, 1]});
    push(&mut gltf["accessors"], accessor)
}

#[test]
fn a_volume_in_a_file_follows_beers_law() {
    let (sandbox, mut gltf, cube) = (Sandbox::new(), flat_view(), shapes::cube());
    let corners: Vec<Vec3> = cube.triangles.iter().flat_map(|&triangle| cube.corners(triangle)).collect();
    let positions = add_floats(&mut gltf, "VEC3", corners.len(), bytemuck::cast_slice(&corners));
    let extensions = json!({
        "KHR_materials_transmission": {"transmissionFactor": 1},
        "KHR_materials_ior": {"ior": 1},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 1, "attenuationColor": [0.5, 0.8, 1]}
    });
    let clear = json!({"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0}, "extensions": extensions});
    let material = push(&mut gltf["materials"], clear);
    let mesh = push(
        &mut gltf["meshes"],
        json!({"primitives": [{"attributes": {"POSITION": positions}, "material": material}]}),
    );
    let node = push(&mut gltf["nodes"], json!({"mesh": mesh}));
    push(&mut gltf["scenes"][0]["nodes"], node.into());

    // The whole cube in front of the square, and then half of it, with the camera in its middle.
    for (z, depth) in [(3, 2.0), (10, 1.0)] {
        gltf["nodes"][node]["translation"] = json!([0, 0, z]);
        sandbox.write("scene.gltf", gltf.to_string());
        let seen = sandbox.render("scene.gltf --size 8x8 --samples 4 --set filter=box").at(3, 3);
        assert!(seen.abs_diff_eq(vec3(0.5, 0.8, 1.0).powf(depth) * 0.5, 1e-3), "{seen} through {depth}");
    }
}

#[test]
fn an_animated_node_is_posed_and_blurred() {
    let (sandbox, mut gltf) = (Sandbox::new(), flat_view());
    let input = add_floats(&mut gltf, "SCALAR", 2, &[0.0, 1.0]);
    let output = add_floats(&mut gltf, "VEC3", 2, &[-1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
    gltf["animations"] = json!([{
        "samplers": [{"input": input, "output": output}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]
    }]);
    sandbox.write("scene.gltf", gltf.to_string());
    let cases = [
        ("frame=0", [1.0, 1.0, 0.0, 0.0]),
        ("frame=12", [0.0, 1.0, 1.0, 0.0]),
        ("frame=99", [0.0, 0.0, 1.0, 1.0]),
        ("frame=1 --set frame_rate=2 --set shutter=2", [0.25, 0.75, 0.75, 0.25]),
    ];
    for (time, coverage) in cases {
        let picture = sandbox.render(&format!(
            "scene.gltf --size 4x4 --samples 4096 --set adaptive=false --set filter=box --set {time}"
        ));
        let row = [0, 1, 2, 3].map(|x| picture.at(x, 1).x * 2.0);
        assert!(row.iter().zip(coverage).all(|(seen, expected)| (seen - expected).abs() < 0.02), "{time}: {row:?}");
    }
}

#[test]
fn caught_shadows_reach_png_and_exr_as_alpha() {
    let sandbox = Sandbox::new();
    let write = |name: &str| {
        sandbox.succeeds(&format!(
            "render catcher --device cpu --size 48x27 --samples 32 --out {name} --report report.json"
        ))
    };
    write("a.exr");
    write("a.png");
    let exr = image::read(&sandbox.path("a.exr")).unwrap();
    let png = ::image::open(sandbox.path("a.png")).unwrap().into_rgba8();
    assert!(png.pixels().zip(&exr.alpha).all(|(pixel, alpha)| (f32::from(pixel[3]) - alpha * 255.0).abs() <= 0.5));

    let count = |wanted: fn(Vec3, f32) -> bool| {
        exr.pixels.iter().zip(&exr.alpha).filter(|(color, alpha)| wanted(**color, **alpha)).count()
    };
    assert!(count(|color, alpha| color == Vec3::ZERO && alpha < 0.02) > 400, "the photograph shows through");
    assert!(count(|color, alpha| color == Vec3::ZERO && alpha > 0.3) > 40, "shadows darken it");
    assert!(count(|color, alpha| color != Vec3::ZERO && alpha == 1.0) > 80, "objects hide it");
    assert!((1..48 * 27).contains(&sandbox.report()["possible_splits"].as_u64().unwrap()));
}

#[test]
fn subdivision_keeps_seams_closed_and_their_uvs_apart() {
    // Each triangle is an island of its own.
    let (mut model, whole) = (Model::default(), shapes::cube());
    let cube = Primitive {
        positions: whole.triangles.iter().flat_map(|&triangle| whole.corners(triangle)).collect(),
        uvs: [(0..36).map(|corner| glam::Vec2::splat((corner / 3) as f32)).collect(), Vec::new()],
        triangles: (0..12).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect(),
        ..Primitive::default()
    };
    model.add("Cube", cube, Material::lambert(Vec3::ONE), Affine3A::IDENTITY);
    model.subdivide(&BTreeMap::from([("Cube".to_owned(), 3)]), u64::MAX).unwrap();

    let fine = &model.meshes[model.objects[0].mesh][0];
    assert_eq!(fine.triangles.len(), 12 * 64);
    assert!(fine.positions.iter().all(|position| position.length() < 1.3), "the corners are rounded off");
    for (index, triangle) in fine.triangles.iter().enumerate() {
        assert_eq!(triangle.map(|corner| fine.uvs[0][corner as usize].x), [(index / 64) as f32; 3]);
    }
    assert!(kernelscope::scene::Scene::pack(model).unwrap().objects[0].is_closed);
}

#[test]
fn subdivision_that_would_not_fit_is_refused_with_its_size() {
    let sandbox = Sandbox::new();
    let preset = |feature_set: &str| {
        format!(
            "version = 1\nscene = 'builtin:alcove'\nsettings.feature_set = '{feature_set}'\nobjects.Pawn.subdivision = 12"
        )
    };
    sandbox.write("fine.toml", preset("experimental"));
    sandbox.fails(
        "render fine.toml --device cpu --size 2x2 --out a.png",
        1,
        &["triangles", "TiB", "Lower the level of \"Pawn\""],
    );
    sandbox.write("fine.toml", preset("supported"));
    sandbox.fails("render fine.toml --device cpu --size 2x2 --samples 1 --out a.png", 0, &["Not subdivided: Pawn"]);
}
