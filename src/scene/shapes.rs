//! Generated meshes, for the built-in scenes and the self-tests. Closed ones face outwards.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

use super::Primitive;

/// A smooth surface over the unit square. It faces the side from which u turns anticlockwise into v.
/// Along an axis that `wraps`, the last row of points is exactly the first.
pub fn surface([columns, rows]: [u32; 2], wraps: [bool; 2], point: impl Fn(f32, f32) -> Vec3) -> Primitive {
    let mut shape = Primitive::default();
    let along = |step: u32, steps: u32, wraps: bool| if wraps { step % steps } else { step } as f32 / steps as f32;
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        shape.positions.push(point(along(column, columns, wraps[0]), along(row, rows, wraps[1])));
        shape.uvs[0].push(vec2(column as f32 / columns as f32, row as f32 / rows as f32));
        if row < rows && column < columns {
            let (here, above) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
            shape.triangles.extend([[here, here + 1, above + 1], [here, above + 1, above]]);
        }
    }
    Primitive::smooth_together(std::slice::from_mut(&mut shape));
    shape
}

pub fn faceted(shape: Primitive) -> Primitive {
    Primitive { normals: Vec::new(), ..shape }
}

/// From -1 to 1 in x and y, facing +z.
pub fn square() -> Primitive {
    faceted(surface([1, 1], [false; 2], |u, v| vec3(2.0 * u - 1.0, 2.0 * v - 1.0, 0.0)))
}

/// From -1 to 1 on each axis.
pub fn cube() -> Primitive {
    let corner = |index: u32| Vec3::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
    let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Primitive { positions: (0..8).map(corner).collect(), triangles, ..Primitive::default() }
}

/// Turns `profile`, which gives a radius and a height from the bottom up, about the y axis.
/// It also gets the angle, so that a shape can be fluted.
pub fn lathe(steps: [u32; 2], profile: impl Fn(f32, f32) -> Vec2) -> Primitive {
    surface(steps, [true, false], |u, v| {
        let at = profile(v, u * TAU);
        // The poles must be single points for the surface to be closed.
        let radius = if at.x < 1e-5 { 0.0 } else { at.x };
        vec3(radius * (u * TAU).sin(), at.y, radius * (u * TAU).cos())
    })
}

/// Of radius 1, with `segments` around it and half as many from pole to pole.
pub fn sphere(segments: u32) -> Primitive {
    lathe([segments, segments / 2], |v, _| vec2((v * PI).sin(), -(v * PI).cos()))
}

/// The point at `along`, from 0 to 1, of a curve from the first of `points` to the last that rounds off the others.
pub fn spline(points: &[[f32; 2]], along: f32) -> Vec2 {
    let position = along * points.len() as f32;
    let segment = (position as usize).min(points.len() - 1);
    let [before, own, after] = [segment.saturating_sub(1), segment, (segment + 1).min(points.len() - 1)]
        .map(|index| Vec2::from(points[index]));
    let t = position - segment as f32;
    before.midpoint(own).lerp(own, t).lerp(own.lerp(own.midpoint(after), t), t)
}

/// A closed tube along a torus knot in the xy plane, about 1 in radius. `thickness` gets the way along and around it.
pub fn knot(turns: [f32; 2], steps: [u32; 2], thickness: impl Fn(f32, f32) -> f32) -> Primitive {
    let ring = |t: f32| vec3((t * TAU * turns[0]).sin(), (t * TAU * turns[0]).cos(), 0.0);
    let outward = |t: f32| ring(t) * (t * TAU * turns[1]).cos() + Vec3::Z * (t * TAU * turns[1]).sin();
    let center = |t: f32| ring(t) * 0.62 + outward(t) * 0.29;
    surface(steps, [true; 2], |around, along| {
        let tangent = (center(along + 1e-3) - center(along - 1e-3)).normalize();
        let side = tangent.cross(outward(along)).normalize();
        center(along)
            + (side.cross(tangent) * (around * TAU).cos() + side * (around * TAU).sin()) * thickness(along, around)
    })
}
