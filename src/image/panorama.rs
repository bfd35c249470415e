//! Blurs an equirectangular picture evenly over the sphere.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use rayon::prelude::*;

use super::Picture;

/// `angle` is the blur's standard deviation, in radians. The result is only as large as it needs to be.
pub fn blur(picture: &Picture, angle: f32) -> Picture {
    let step = ((angle / 4.0 * picture.height as f32 / PI) as u32).max(1);
    let (width, height) = (picture.width.div_ceil(step), picture.height.div_ceil(step));
    let sine = |y: u32| ((y as f32 + 0.5) / height as f32 * PI).sin();
    let map = |value: &(dyn Fn(u32, u32) -> Vec3 + Sync)| {
        Picture::opaque(
            width,
            height,
            (0..width * height).into_par_iter().map(|at| value(at % width, at / width)).collect(),
        )
    };
    let small = map(&|x, y| {
        let span = |at: u32, new: u32, old: u32| at * old / new..(at + 1) * old / new;
        let block =
            span(y, height, picture.height).flat_map(|y| span(x, width, picture.width).map(move |x| picture.at(x, y)));
        mean(block.map(|texel| (if texel.is_finite() { texel.max(Vec3::ZERO) } else { Vec3::ZERO }, 1.0)))
    });
    let across = map(&|x, y| {
        let taps = bell(angle / (TAU * sine(y)) * width as f32, width / 2);
        mean(taps.map(|(offset, weight)| (small.at((x as i32 + offset).rem_euclid(width as i32) as u32, y), weight)))
    });
    map(&|x, y| {
        let rows = bell(angle / PI * height as f32, height)
            .filter_map(|(offset, weight)| Some((y.checked_add_signed(offset).filter(|&row| row < height)?, weight)));
        mean(rows.map(|(row, weight)| (across.at(x, row), weight * sine(row))))
    })
}

/// The offsets and weights of a Gaussian, in texels.
fn bell(deviation: f32, most: u32) -> impl Iterator<Item = (i32, f32)> {
    let reach = (4.0 * deviation).min(most as f32) as i32;
    (-reach..=reach).map(move |offset| (offset, (-0.5 * (offset as f32 / deviation).powi(2)).exp()))
}

fn mean(weighted: impl Iterator<Item = (Vec3, f32)>) -> Vec3 {
    let sum: glam::Vec4 = weighted.map(|(value, weight)| value.extend(1.0) * weight).sum();
    sum.truncate() / sum.w
}
