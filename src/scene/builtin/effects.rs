//! The built-in scenes for media, transparent shadows, motion, the shadow catcher and subdivision.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3, vec2, vec3};

use super::props::{self, add_ball, add_panel, placed, standing};
use super::scenes::{COPPER, GOLD, SILVER, seen_from};
use crate::abi::{ALPHA_BLEND, Material};
use crate::scene::{Model, shapes};

/// Shafts of light through slats, in a fog that the camera is in, and glass that is coloured from within.
pub fn mist() -> Model {
    let mut model = seen_from(vec3(0.0, 1.3, 7.0), vec3(0.0, 1.25, 0.0), 30.0);
    model.add("Floor", props::floor(30.0), Material::plastic(Vec3::splat(0.25), 0.4), Affine3A::IDENTITY);
    let fog = Material::fog(Vec3::splat(0.005), vec3(0.055, 0.06, 0.07), 0.45);
    model.add("Fog", shapes::cube(), fog, placed(vec3(0.0, 1.9, 2.0), vec3(7.0, 2.0, 6.0), 0.0));
    for slat in -9..=9 {
        let place = placed(vec3(slat as f32 * 0.62, 4.0, 0.0), vec3(0.2, 0.02, 9.0), 0.0);
        model.add("Slat", shapes::cube(), Material::lambert(Vec3::splat(0.05)), place);
    }
    add_panel(&mut model, "Sun", vec3(9000.0, 7200.0, 4900.0), vec3(-7.0, 13.0, -6.0), Vec3::ZERO, [0.25, 0.25]);
    add_panel(&mut model, "Fill", vec3(2.0, 2.8, 4.5), vec3(5.5, 2.4, 3.0), vec3(0.0, 0.8, 0.0), [0.7, 0.9]);

    let glass =
        |absorption: Vec3, scattering: Vec3| Material { ior: 1.5, ..Material::fog(absorption, scattering, 0.0) };
    model.add(
        "Knot",
        props::rope_knot(),
        Material::metal(COPPER, 0.3),
        placed(vec3(0.0, 0.84, 0.0), Vec3::splat(0.95), 0.3),
    );
    add_ball(&mut model, "Sea glass", glass(vec3(2.2, 0.35, 0.6), Vec3::ZERO), -1.7, 0.6, 0.5);
    add_ball(&mut model, "Opal", glass(Vec3::splat(0.02), vec3(0.9, 1.8, 3.6)), 1.7, 0.6, 0.5);
    model
}

/// Overlapping gauze, whose shadows darken with each layer.
pub fn veils() -> Model {
    let mut model = seen_from(vec3(0.0, 3.0, 7.0), vec3(0.0, 0.65, 0.2), 28.0);
    model.add("Backdrop", props::backdrop(), Material::lambert(Vec3::splat(0.6)), Affine3A::IDENTITY);
    let colors =
        [vec3(0.8, 0.12, 0.1), vec3(0.9, 0.5, 0.08), vec3(0.1, 0.5, 0.45), vec3(0.1, 0.25, 0.7), vec3(0.5, 0.15, 0.55)];
    for (index, color) in (0..).zip(colors) {
        let (index, material) =
            (index as f32, Material { alpha_mode: ALPHA_BLEND, alpha: 0.35, ..Material::lambert(color) });
        let cloth = shapes::surface([96, 12], [false; 2], |u, v| {
            vec3(1.9 * u - 0.95, 1.7 * v, 0.13 * (1.2 - v) * (4.0 * TAU * u + index).sin())
        });
        model.add(
            &format!("Veil {index}"),
            cloth,
            material,
            placed(vec3(0.72 * index - 1.44, 0.002, -0.45 * (index - 2.0).abs()), Vec3::ONE, 0.15),
        );
    }
    add_ball(&mut model, "Silver", Material::metal(SILVER, 0.15), 1.9, 1.3, 0.3);
    add_panel(&mut model, "Lamp", vec3(900.0, 830.0, 720.0), vec3(-3.0, 5.5, -4.5), Vec3::ZERO, [0.2, 0.2]);
    model
}

/// Balls and a lamp that circle a spinning knot, each at its own speed.
pub fn orrery() -> Model {
    let mut model = seen_from(vec3(0.0, 2.9, 6.6), vec3(0.0, 0.7, 0.0), 28.0);
    model.duration = 5.0;
    model.add("Backdrop", props::backdrop(), Material::plastic(vec3(0.04, 0.045, 0.06), 0.35), Affine3A::IDENTITY);
    model.add("Plinth", props::plinth(0.3), Material::plastic(vec3(0.62, 0.58, 0.52), 0.5), standing(0.0, 0.0, 0.6));
    model.add("Knot", props::rope_knot(), Material::metal(GOLD, 0.25), Affine3A::IDENTITY);
    model.animate_last(|time| placed(vec3(0.0, 0.82, 0.0), Vec3::splat(0.7), 0.3 + 3.0 * time));

    let planets = [
        ("Red", Material::plastic(vec3(0.7, 0.04, 0.03), 0.15), 1.15, 0.2, -0.8, 9.0),
        ("Ivory", Material::plastic(vec3(0.85, 0.8, 0.7), 0.3), 1.65, 0.24, 0.45, 7.0),
        ("Blue", Material::plastic(vec3(0.05, 0.25, 0.8), 0.15), 2.2, 0.3, -1.25, 0.0),
        ("Copper", Material::metal(COPPER, 0.2), 2.2, 0.28, 1.9, 8.0),
        ("Comet", Material::lamp(vec3(40.0, 22.0, 8.0)), 2.0, 0.06, -0.25, 16.0),
    ];
    for (name, material, orbit, radius, start, speed) in planets {
        model.add(name, shapes::sphere(32), material, Affine3A::IDENTITY);
        model.animate_last(move |time| {
            Affine3A::from_rotation_y(start + speed * time) * placed(vec3(0.0, 0.32, orbit), Vec3::splat(radius), 0.0)
        });
    }
    model
}

/// Things on a plain table, to lay onto a photograph.
pub fn tabletop() -> Model {
    let mut model = seen_from(vec3(0.0, 2.6, 6.6), vec3(0.25, 0.6, 0.0), 26.0);
    model.add("Table", props::floor(40.0), Material::lambert(Vec3::splat(0.35)), Affine3A::IDENTITY);
    model.add(
        "Knot",
        props::rope_knot(),
        Material::metal(COPPER, 0.25),
        placed(vec3(0.0, 0.83, 0.0), Vec3::splat(0.93), 0.4),
    );
    model.add("Pawn", props::pawn(), Material::plastic(vec3(0.8, 0.74, 0.62), 0.3), standing(-1.6, 0.2, 1.3));
    add_ball(&mut model, "Lacquer", Material::plastic(vec3(0.55, 0.025, 0.02), 0.08), 1.2, 1.0, 0.32);
    model
}

/// The same coarse, open-topped vase four times.
pub fn cages() -> Model {
    let mut model = seen_from(vec3(0.0, 2.4, 7.0), vec3(0.0, 0.72, 0.0), 26.0);
    model.add("Backdrop", props::backdrop(), Material::lambert(vec3(0.1, 0.11, 0.13)), Affine3A::IDENTITY);
    let profile = [[0.0, 0.0], [0.34, 0.0], [0.36, 0.06], [0.72, 0.62], [0.2, 1.05], [0.16, 1.3], [0.36, 1.55]];
    let vase = shapes::lathe([8, 6], |v, angle| {
        let [radius, height] = profile[(v * 6.0).round() as usize];
        vec2(radius * if height < 1.0 { 0.9 + 0.14 * (4.0 * angle).cos() } else { 1.0 }, height)
    });
    let glaze = model.add_material("Glaze", Material::plastic(vec3(0.08, 0.38, 0.5), 0.15));
    let mesh = model.add_mesh(shapes::faceted(vase), glaze);
    for index in 0..4 {
        model.place(
            &format!("Vase {}", index + 1),
            mesh,
            placed(vec3(1.36 * index as f32 - 2.04, 0.001, 0.0), Vec3::ONE, 0.3),
        );
    }
    model
}
