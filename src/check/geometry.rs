//! Tests of traversal, and of how rays leave surfaces.

use anyhow::{Result, ensure};
use glam::{Affine3A, Quat, Vec3, vec3};

use super::Test;
use super::bench::{Bench, alone, front_view, misses, uniform_sky};
use crate::abi::{Material, View};
use crate::image::Picture;
use crate::scene::{Model, builtin, shapes};
use crate::settings::{Camera, ObjectOverride};

pub const TESTS: &[Test] = &[
    ("no ray slips through a closed mesh", watertight),
    ("a scene looks the same at any scale and place", scale),
    ("instances look as copies do", instances),
    ("a mirrored glass ball is not inside out", mirrored),
    ("a coarse ball has no saw-toothed shadow", terminator),
    ("a hidden object is gone, with its light and shadow", hidden),
];

fn watertight(bench: &mut Bench) -> Result<String> {
    let mut model = Model { camera: Some(Camera::looking(vec3(0.1, 0.2, 0.3), Vec3::Y, 120.0)), ..Model::default() };
    let skewed = Affine3A::from_scale_rotation_translation(vec3(1.0, 3.0, 0.7), Quat::from_rotation_x(0.3), Vec3::ZERO);
    model.add("Shell", shapes::sphere(200), Material::lambert(Vec3::ZERO), skewed);
    bench.show(model, uniform_sky(1.0))?;
    let leaked = bench.render("width=256 height=256 samples=32")?.pixels.iter().filter(|pixel| pixel.x > 0.0).count();
    ensure!(leaked == 0, "{leaked} pixels see the sky");
    Ok("2 million rays".to_owned())
}

fn scale(bench: &mut Bench) -> Result<String> {
    let mut estimate = |scale: f32, shift: f32| {
        let transform = Affine3A::from_translation(Vec3::splat(shift)) * Affine3A::from_scale(Vec3::splat(scale));
        let mut model = builtin::scene("alcove")?;
        model.objects.iter_mut().for_each(|object| object.world_from_object = transform * object.world_from_object);
        model.camera = model.camera.map(|camera| Camera {
            position: transform.transform_point3(camera.position.as_vec3()).into(),
            target: transform.transform_point3(camera.target.as_vec3()).into(),
            ..camera
        });
        bench.show(model, uniform_sky(0.0))?;
        bench.estimate("max_bounces=4 samples=128")
    };
    let original = estimate(1.0, 0.0)?;
    let cases = [("scaled by 0.001", 0.001, 0.0), ("scaled by 1000", 1000.0, 0.0), ("moved by 10,000", 1.0, 10_000.0)];
    misses(cases.map(|(what, scale, shift)| estimate(scale, shift)?.expect(what, original, 0.01)))
}

fn instances(bench: &mut Bench) -> Result<String> {
    let mut render = |are_shared: bool| -> Result<(Picture, Picture)> {
        let mut model = front_view(7.0);
        // So many triangles that the packer instances the mesh rather than copy it.
        let shape = shapes::sphere(160);
        let material = model.add_material(
            "Glow",
            Material { emission: vec3(0.2, 0.1, 0.0), ..Material::plastic(Vec3::splat(0.6), 0.4) },
        );
        for index in 0..12 {
            let mesh = if are_shared && index > 0 { 0 } else { model.add_mesh(shape.clone(), material) };
            let (stretch, turn) =
                (vec3(if index % 2 == 0 { 1.3 } else { -1.3 }, 0.5, 0.8), Quat::from_rotation_z(index as f32));
            model.place(
                "Ball",
                mesh,
                Affine3A::from_scale_rotation_translation(
                    stretch,
                    turn,
                    vec3((index % 4) as f32 * 1.5 - 2.2, (index / 4) as f32 * 1.5 - 1.5, 0.1 * index as f32),
                ),
            );
        }
        bench.show(model, uniform_sky(0.5))?;
        Ok((bench.render("width=48 height=48")?, bench.renderer.picture(View::NORMAL)?))
    };
    let ((shared, shared_normals), (copied, copied_normals)) = (render(true)?, render(false)?);
    let worst_normal =
        shared_normals.pixels.iter().zip(&copied_normals.pixels).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
    let miss = (shared.mean() / copied.mean() - 1.0).abs().max_element();
    ensure!(
        worst_normal < 0.04 && miss < 0.003,
        "the normals differ by up to {worst_normal:.3}, and the means by {:.2}%",
        miss * 100.0
    );
    Ok(format!("off by {:.2}%", miss * 100.0))
}

fn mirrored(bench: &mut Bench) -> Result<String> {
    let mut estimate = |x_scale: f32| {
        let mut model = front_view(1.0);
        model.add(
            "Ball",
            shapes::sphere(32),
            Material::glass(Vec3::ONE, 0.0),
            Affine3A::from_scale(vec3(x_scale, 1.0, 1.0)),
        );
        bench.show(model, Picture::from_fn(8, 16, |_, y| Vec3::splat((y as f32 - 7.5).powi(2))))?;
        bench.estimate("")
    };
    let original = estimate(1.0)?;
    misses([estimate(-1.0)?.expect("mirrored", original, 0.01)])
}

fn terminator(bench: &mut Bench) -> Result<String> {
    let sun = vec3(1.0, 0.35, 0.25).normalize();
    let mut model = alone(shapes::sphere(16), Material::lambert(Vec3::ONE), 2.0);
    model.add("Sun", shapes::cube(), Material::lamp(Vec3::splat(1e6)), Affine3A::from_translation(sun * 1000.0));
    bench.show(model, uniform_sky(0.0))?;
    let (picture, normals) =
        (bench.render("width=128 height=128 samples=8 max_bounces=0")?, bench.renderer.picture(View::NORMAL)?);
    let lit: Vec<f32> = picture
        .pixels
        .iter()
        .zip(&normals.pixels)
        .filter(|(_, normal)| normal.length() > 0.99 && normal.dot(sun) > 0.1)
        .map(|(pixel, _)| pixel.x)
        .collect();
    let black = lit.iter().filter(|&&value| value == 0.0).count();
    ensure!(lit.len() > 1000 && black == 0, "{black} of {} pixels that face the light are black", lit.len());
    Ok(format!("{} lit pixels", lit.len()))
}

fn hidden(bench: &mut Bench) -> Result<String> {
    let mut model = alone(shapes::square(), Material::lambert(Vec3::splat(0.5)), 1.0);
    model.add("Lamp", shapes::cube(), Material::lamp(Vec3::splat(9.0)), Affine3A::from_translation(Vec3::Z * 1.5));
    bench.show_with(
        model,
        uniform_sky(1.0),
        [("Lamp", ObjectOverride { hidden: true, ..ObjectOverride::default() })],
    )?;
    misses([bench.estimate("")?.expect("the floor", 0.5, 0.003)])
}
