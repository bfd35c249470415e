//! The built-in scenes.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3, vec3};

use super::props::{self, add_ball, add_panel, placed, standing};
use crate::abi::Material;
use crate::scene::{Model, shapes};
use crate::settings::{Camera, Look};

pub(super) const GOLD: Vec3 = vec3(1.0, 0.76, 0.33);
pub(super) const COPPER: Vec3 = vec3(0.95, 0.58, 0.45);
pub(super) const SILVER: Vec3 = vec3(0.93, 0.93, 0.9);

pub(super) fn seen_from(position: Vec3, target: Vec3, field_of_view: f32) -> Model {
    Model { camera: Some(Camera::looking(position, target, field_of_view)), ..Model::default() }
}

/// One of each kind of material.
pub fn studio() -> Model {
    let mut model = seen_from(vec3(0.0, 2.0, 7.2), vec3(0.0, 0.98, 0.0), 26.0);
    model.add(
        "Backdrop",
        props::backdrop(),
        Material { specular: 0.3, ..Material::plastic(vec3(0.045, 0.055, 0.075), 0.5) },
        Affine3A::IDENTITY,
    );
    model.add("Plinth", props::plinth(0.22), Material::plastic(vec3(0.62, 0.58, 0.52), 0.5), standing(0.0, 0.0, 0.95));
    model.add(
        "Jade",
        props::rope_knot(),
        Material::of_look(Look::Jade, 2.0),
        placed(vec3(0.0, 1.055, 0.0), Vec3::splat(0.95), 0.3),
    );
    model.add("Wax", props::candle(), Material::of_look(Look::Wax, 1.3), standing(-1.62, -0.1, 1.3));
    model.add("Goblet", props::goblet(), Material::glass(Vec3::ONE, 0.0), standing(1.65, -0.1, 1.45));
    add_ball(&mut model, "Gold", Material::metal(GOLD, 0.22), 1.05, 1.15, 0.3);
    add_ball(&mut model, "Lacquer", Material::plastic(vec3(0.55, 0.025, 0.02), 0.08), -0.98, 1.2, 0.24);
    add_ball(&mut model, "Silver", Material::metal(SILVER, 0.05), -0.45, 1.6, 0.11);
    add_panel(&mut model, "Back light", vec3(9.0, 7.4, 5.4), vec3(-2.0, 4.2, -2.4), vec3(-0.3, 0.9, 0.0), [1.6, 1.0]);
    model
}

/// Jade, wax and skin, lit from behind.
pub fn carvings() -> Model {
    let mut model = seen_from(vec3(0.0, 1.7, 6.4), vec3(0.0, 0.82, 0.0), 26.0);
    model.add(
        "Floor",
        props::backdrop(),
        Material { specular: 0.4, ..Material::plastic(Vec3::splat(0.02), 0.3) },
        Affine3A::IDENTITY,
    );
    model.add(
        "Jade",
        props::rope_knot(),
        Material::of_look(Look::Jade, 2.2),
        placed(vec3(0.0, 0.83, 0.0), Vec3::splat(0.93), -0.25),
    );
    model.add("Wax", props::candle(), Material::of_look(Look::Wax, 1.5), standing(-1.65, 0.1, 1.45));
    model.add("Skin", props::urchin(), Material::of_look(Look::Skin, 2.0), standing(1.6, 0.35, 0.58));
    add_panel(
        &mut model,
        "Left light",
        vec3(22.0, 19.5, 16.0),
        vec3(-3.6, 3.9, -2.6),
        vec3(-0.5, 0.8, 0.0),
        [1.1, 1.1],
    );
    add_panel(&mut model, "Right light", vec3(17.0, 18.0, 21.0), vec3(3.9, 3.9, -2.2), vec3(0.5, 0.8, 0.0), [1.1, 1.1]);
    model
}

/// Clear, tinted and frosted glass.
pub fn glassware() -> Model {
    let mut model = seen_from(vec3(0.0, 1.8, 6.2), vec3(0.0, 0.75, 0.0), 25.0);
    model.add("Backdrop", props::backdrop(), Material::lambert(vec3(0.16, 0.17, 0.19)), Affine3A::IDENTITY);
    model.add("Clear", props::goblet(), Material::glass(Vec3::ONE, 0.0), standing(-1.35, 0.0, 1.6));
    let ribbon = shapes::knot([2.0, 5.0], [24, 400], |_, _| 0.115);
    model.add(
        "Amber",
        ribbon,
        Material::glass(vec3(1.0, 0.72, 0.3), 0.0),
        placed(vec3(0.1, 0.8, -0.3), Vec3::splat(0.85), 0.2),
    );
    model.add("Frosted", props::pawn(), Material::glass(vec3(0.72, 0.9, 1.0), 0.3), standing(1.5, 0.1, 1.3));
    add_ball(&mut model, "Ruby", Material::glass(vec3(1.0, 0.3, 0.35), 0.0), -0.55, 1.1, 0.24);
    add_ball(&mut model, "Marble", Material::glass(Vec3::ONE, 0.0), 0.75, 1.2, 0.19);
    model
}

/// Hundreds of small lamps over a field of instanced pawns.
pub fn lanterns() -> Model {
    let mut model = seen_from(vec3(0.9, 1.75, 9.8), vec3(0.0, 1.0, 0.0), 32.0);
    model.add("Floor", props::floor(60.0), Material::plastic(Vec3::splat(0.09), 0.25), Affine3A::IDENTITY);
    let mut add_mesh = |name: &str, shape, material| {
        let material = model.add_material(name, material);
        model.add_mesh(shape, material)
    };
    let pawns = [("Ivory", Material::plastic(vec3(0.8, 0.74, 0.62), 0.3)), ("Copper", Material::metal(COPPER, 0.35))]
        .map(|(name, material)| add_mesh(name, props::pawn(), material));
    let colors = [
        ("Amber", vec3(1.0, 0.5, 0.14)),
        ("Rose", vec3(1.0, 0.2, 0.25)),
        ("Cream", vec3(1.0, 0.8, 0.5)),
        ("Teal", vec3(0.15, 0.7, 1.0)),
    ];
    let lamps =
        colors.map(|(name, color)| add_mesh(name, shapes::faceted(shapes::sphere(8)), Material::lamp(color * 12.0)));

    for index in 0..260 {
        // A sunflower's spiral fills the floor evenly without rows.
        let (radius, angle) = (0.72 * (index as f32 + 0.5).sqrt(), index as f32 * 2.399_963);
        model.place(
            &format!("Pawn {index}"),
            pawns[usize::from(index % 3 == 0)],
            standing(radius * angle.cos(), radius * angle.sin() - 5.0, 1.0),
        );
    }
    for index in 0..9 * 48 {
        let (string, along) = (index / 48, (index % 48) as f32 / 47.0 * 2.0 - 1.0);
        let at = vec3(
            along * 9.0,
            2.1 + 1.9 * along * along + 0.12 * string as f32,
            4.0 - 2.1 * string as f32 + along * if string % 2 == 0 { 1.4 } else { -1.4 },
        );
        model.place(&format!("Lantern {index}"), lamps[(index + string) % 4], placed(at, Vec3::splat(0.055), 0.0));
    }
    model
}

/// A small room with three lamps of very different size, where much of the light is indirect.
pub fn alcove() -> Model {
    let mut model = seen_from(vec3(0.0, 1.25, 5.6), vec3(0.0, 1.1, 0.0), 30.0);
    let slabs = [
        ("Floor", vec3(0.0, -0.05, 0.5), vec3(2.5, 0.05, 2.2), Material::plastic(vec3(0.55, 0.5, 0.44), 0.35)),
        ("Ceiling", vec3(0.0, 2.55, 0.5), vec3(2.5, 0.05, 2.2), Material::lambert(Vec3::splat(0.75))),
        ("Back wall", vec3(0.0, 1.25, -1.65), vec3(2.5, 1.3, 0.05), Material::lambert(vec3(0.72, 0.7, 0.66))),
        ("Clay wall", vec3(-2.35, 1.25, 0.5), vec3(0.05, 1.3, 2.2), Material::lambert(vec3(0.7, 0.2, 0.1))),
        ("Blue wall", vec3(2.35, 1.25, 0.5), vec3(0.05, 1.3, 2.2), Material::lambert(vec3(0.1, 0.32, 0.55))),
    ];
    for (name, at, half_size, material) in slabs {
        model.add(name, shapes::cube(), material, placed(at, half_size, 0.0));
    }
    model.add(
        "Block",
        shapes::cube(),
        Material::lambert(Vec3::splat(0.75)),
        placed(vec3(-0.95, 0.351, -0.3), vec3(0.45, 0.35, 0.45), 0.45),
    );
    model.add(
        "Shell",
        props::urchin(),
        Material::plastic(vec3(0.85, 0.8, 0.7), 0.25),
        placed(vec3(-0.95, 0.703, -0.3), Vec3::splat(0.42), 0.0),
    );
    model.add("Pawn", props::pawn(), Material::metal(COPPER, 0.3), standing(0.85, -0.2, 1.5));
    add_ball(&mut model, "Ball", Material::plastic(vec3(0.85, 0.6, 0.08), 0.15), 0.0, 0.7, 0.27);
    add_panel(&mut model, "Skylight", vec3(11.0, 10.0, 8.6), vec3(0.0, 2.49, 0.2), vec3(0.0, 0.0, 0.2), [0.55, 0.35]);
    add_panel(&mut model, "Uplight", vec3(22.0, 11.0, 3.6), vec3(-1.8, 0.2, -1.2), vec3(-1.9, 2.0, -1.6), [0.15, 0.15]);
    add_panel(&mut model, "Spot", vec3(8.0, 14.0, 26.0), vec3(2.0, 1.7, 2.4), vec3(0.0, 0.6, -0.5), [0.2, 0.2]);
    model
}

/// Gold and silver from polished to matt, on an open plain where most pixels converge early.
pub fn metals() -> Model {
    let mut model = seen_from(vec3(0.0, 1.5, 7.0), vec3(0.0, 0.75, 0.0), 27.0);
    model.add("Ground", props::floor(300.0), Material::lambert(vec3(0.3, 0.28, 0.26)), Affine3A::IDENTITY);
    let ring = shapes::knot([3.0, 4.0], [20, 480], |_, _| 0.085);
    model.add("Knot", ring, Material::metal(COPPER, 0.18), placed(vec3(0.0, 0.99, -0.6), Vec3::ONE, 0.0));
    for index in 0..7 {
        let (angle, color) = ((index as f32 - 3.0) / 15.0 * TAU, if index % 2 == 0 { GOLD } else { SILVER });
        let material = Material::metal(color, index as f32 / 7.0);
        add_ball(&mut model, &format!("Roughness {index}"), material, 2.3 * angle.sin(), 2.0 * angle.cos() - 0.8, 0.3);
    }
    model
}
