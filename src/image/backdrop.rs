//! A photograph behind a picture. It is shown as it is, and no view transform touches it.

use std::path::Path;

use anyhow::Result;
use glam::{UVec2, Vec3};
use rayon::prelude::*;

use super::Picture;

/// It fills the picture, and is cropped evenly where their shapes differ. The pixels come out opaque.
pub fn lay_onto(photograph: &Picture, pixels: &mut [[u8; 4]], size: [u32; 2]) {
    let [own, theirs] = [size, photograph.size()].map(|size| UVec2::from(size).as_vec2());
    let scale = (theirs / own).min_element();
    // Enough taps to average a photograph that is larger than the picture.
    let taps = (scale.ceil() as u32).clamp(1, 4);
    pixels.par_iter_mut().enumerate().with_min_len(1 << 12).filter(|(_, pixel)| pixel[3] < 255).for_each(
        |(index, pixel)| {
            let corner = UVec2::new(index as u32 % size[0], index as u32 / size[0]).as_vec2() - own / 2.0;
            let tap = |tap: u32| {
                photograph.blend_at(
                    (corner + (UVec2::new(tap % taps, tap / taps).as_vec2() + 0.5) / taps as f32) * scale
                        + theirs / 2.0
                        - 0.5,
                )
            };
            let behind = (0..taps * taps).map(tap).sum::<Vec3>() / (taps * taps) as f32;
            let front = Vec3::from_array([0, 1, 2].map(|channel| fast_srgb8::srgb8_to_f32(pixel[channel])));
            let [r, g, b] = behind.lerp(front, f32::from(pixel[3]) / 255.0).to_array().map(fast_srgb8::f32_to_srgb8);
            *pixel = [r, g, b, 255];
        },
    );
}

pub fn load(path: &Path) -> Result<Picture> {
    Ok(Picture { alpha: Vec::new(), ..super::read_finite(path)? })
}
