//! Public files, against the values that other readers find in them.

use glam::{DVec3, Vec3};
use kernelscope::image::{self, Picture, display::Display};
use kernelscope::scene::{self, Environment, Scene};
use kernelscope::settings::Asset;

use crate::support::*;

fn rows(table: &str) -> Vec<Vec<String>> {
    let text = shared(table).map(|path| std::fs::read_to_string(path).unwrap()).unwrap_or_default();
    text.lines().skip(1).map(|line| line.split(',').map(str::to_owned).collect()).collect()
}

fn numbers(fields: &[String]) -> Option<DVec3> {
    Some(DVec3::from_slice(&fields.iter().map(|field| field.parse().ok()).collect::<Option<Vec<f64>>>()?))
}

#[test]
fn scene_files_have_their_triangles_and_bounds() {
    for row in rows("formats/expected.csv") {
        let imported = scene::import(&Asset::File(shared(&format!("formats/{}", row[0])).unwrap()));
        let model = imported.unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(model.triangle_count().to_string(), row[1], "{}", row[0]);
        if let (Some(low), Some(high)) = (numbers(&row[2..5]), numbers(&row[5..8])) {
            let bounds = model.bounds().unwrap().map(|corner| corner.as_dvec3());
            assert!(
                bounds[0].distance(low).max(bounds[1].distance(high)) < 1e-4 * low.distance(high),
                "{}: {bounds:?}",
                row[0]
            );
        }
        assert_eq!(Scene::pack(model).unwrap().triangles.is_empty(), row[1] == "0", "{}", row[0]);
    }
}

#[test]
fn environment_files_have_their_size_and_mean() {
    for row in rows("formats/expected_images.csv") {
        let picture =
            image::read(&shared(&format!("formats/{}", row[0])).unwrap()).unwrap_or_else(|error| panic!("{error}"));
        // The table gives the data window. This file's display window is larger, and black outside it.
        let listed: [u32; 2] = [1, 2].map(|column| row[column].parse().unwrap());
        assert_eq!(picture.size(), if row[0] == "exr/t07.exr" { [481, 371] } else { listed }, "{}", row[0]);
        if let Some(mean) = numbers(&row[3..6]) {
            let mean = mean * f64::from(listed[0] * listed[1]) / picture.pixels.len() as f64;
            assert!((picture.mean() / mean - 1.0).abs().max_element() < 0.005, "{}: {}", row[0], picture.mean());
        }
        assert!(
            Environment::new(picture, 1.0).texels.iter().all(|texel| texel.is_finite() && texel.min_element() >= 0.0),
            "{}",
            row[0]
        );
    }
}

#[test]
fn float_pictures_come_back_exactly() {
    let sandbox = Sandbox::new();
    let picture = Picture::from_fn(5, 3, |x, y| Vec3::new(x as f32 / 7.0, -(y as f32), 100_000.3));
    for name in ["a.exr", "a.pfm"] {
        image::write(&sandbox.path(name), &picture, Display::SRGB).unwrap();
        assert_eq!(image::read(&sandbox.path(name)).unwrap(), picture);
    }
}

#[test]
fn bad_environment_texels_are_counted() {
    let values = [1.0, f32::NAN, f32::INFINITY, -1.0];
    let environment = Environment::new(Picture::from_fn(4, 1, |x, _| Vec3::splat(values[x as usize])), 1.0);
    assert_mentions(&environment.warnings[0], &["3 texels"]);
    assert_eq!(environment.texels.iter().map(|texel| texel.x).collect::<Vec<_>>(), [1.0, 0.0, 65504.0, 0.0]);
}

#[test]
fn the_filmic_view_keeps_middle_grey_and_never_clips() {
    let ramp = Picture::from_fn(9, 1, |x, _| Vec3::splat(0.18 * (x as f32 - 3.0).exp2()));
    let levels: Vec<u8> = Display::Radiance { exposure: 0.0, transform: image::Transform::Filmic }
        .apply(&ramp)
        .iter()
        .map(|pixel| pixel[0])
        .collect();
    assert!(levels[3].abs_diff(118) <= 1 && levels.is_sorted_by(|a, b| a < b) && levels[8] < 255, "{levels:?}");
}

#[test]
fn the_other_views_have_their_published_values() {
    let shown = |transform: image::Transform, color: Vec3| {
        Display::Radiance { exposure: 0.0, transform }.apply(&Picture::from_fn(1, 1, |_, _| color))[0]
    };
    // Neutral gives a base colour back, less the 4% that a surface reflects.
    assert_eq!(shown(image::Transform::Neutral, Vec3::new(0.54, 0.25586, 0.1)), [188, 128, 69, 255]);
    assert_eq!(shown(image::Transform::Neutral, Vec3::splat(1.04)), [241, 241, 241, 255]);
    let agx = [0.0, 0.18, 16.3].map(|grey| shown(image::Transform::Agx, Vec3::splat(grey))[1]);
    assert_eq!(agx, [0, 118, 255]);
}
