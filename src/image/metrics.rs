//! How far a picture is from a reference of the same size.

use anyhow::Result;
use flip_rs::{DEFAULT_PPD, HdrOptions, RgbImage};
use glam::Vec3;
use rayon::prelude::*;

use super::Picture;
use super::display::Display;

/// Added to a squared level before dividing by it, so that black pixels do not decide a relative error.
pub const DARK: f32 = 0.01;

fn mean_over_channels(reference: &Picture, picture: &Picture, error: impl Fn(Vec3, Vec3) -> Vec3 + Sync) -> f64 {
    let pairs = reference.pixels.par_iter().zip(&picture.pixels).with_min_len(1 << 14);
    pairs.map(|(&expected, &seen)| error(expected, seen).as_dvec3().element_sum()).sum::<f64>()
        / (3 * picture.pixels.len()) as f64
}

pub fn mse(reference: &Picture, picture: &Picture) -> f64 {
    mean_over_channels(reference, picture, |expected, seen| (seen - expected) * (seen - expected))
}

pub fn relative_mse(reference: &Picture, picture: &Picture) -> f64 {
    mean_over_channels(reference, picture, |expected, seen| {
        (seen - expected) * (seen - expected) / (expected * expected + DARK)
    })
}

/// The picture less the reference.
pub fn difference(reference: &Picture, picture: &Picture) -> Picture {
    Picture::from_fn(picture.width, picture.height, |x, y| picture.at(x, y) - reference.at(x, y))
}

/// Each pixel's FLIP error (Andersson et al., 2020 and 2021): as `shown`, or else over all exposures.
pub fn flip(reference: &Picture, picture: &Picture, shown: Option<Display>) -> Result<Picture> {
    let (width, height) = (picture.width as usize, picture.height as usize);
    let errors = if let Some(display) = shown {
        let bytes = |picture| {
            RgbImage::new(width, height, display.apply(picture).iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect())
        };
        flip_rs::ldr_flip(&bytes(reference)?, &bytes(picture)?, DEFAULT_PPD)?
    } else {
        let floats = |picture: &Picture| RgbImage::new(width, height, bytemuck::cast_slice(&picture.pixels).to_vec());
        // A black reference suggests no exposure.
        let exposure = reference.pixels.iter().all(|&pixel| super::luminance(pixel) <= f32::EPSILON).then_some(0.0);
        let mut options = HdrOptions::default();
        (options.start_exposure, options.stop_exposure) = (exposure, exposure);
        flip_rs::hdr_flip(&floats(reference)?, &floats(picture)?, options)?.error_map
    };
    Ok(Picture::opaque(
        picture.width,
        picture.height,
        errors.pixels().iter().map(|&error| Vec3::splat(error)).collect(),
    ))
}
