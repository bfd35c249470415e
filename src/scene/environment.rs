//! An equirectangular environment, with the tables to sample it by brightness.

use std::f64::consts::PI;

use anyhow::Result;
use glam::{Vec3, Vec4};
use half::f16;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::builtin;
use crate::abi::DistributionStep;
use crate::image::{self, Picture};
use crate::pod_bytes;
use crate::settings::{Asset, SkyShaping};

/// Far above any sun, and low enough that a million samples of it add up in a float.
const BRIGHTEST: f32 = 1e20;

/// The default is black.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Environment {
    pub width: u32,
    pub height: u32,
    /// Radiance, and the density of samples over the unit square.
    #[serde(with = "pod_bytes")]
    pub texels: Vec<Vec4>,
    /// The distribution of rows, and then each row's of columns.
    #[serde(with = "pod_bytes")]
    pub steps: Vec<DistributionStep>,
    /// On an average surface.
    pub irradiance: f32,
    pub warnings: Vec<String>,
}

impl Environment {
    pub fn load(asset: &Asset, shaping: SkyShaping) -> Result<Self> {
        let picture = match asset {
            Asset::Nothing => return Ok(Self::default()),
            Asset::Builtin(name) => builtin::sky(name)?,
            Asset::File(path) => image::read(path)?,
        };
        let picture =
            if shaping.blur > 0.0 { image::panorama::blur(&picture, shaping.blur.to_radians()) } else { picture };
        Ok(Self::new(picture, shaping.mis_compensation))
    }

    pub fn is_black(&self) -> bool {
        self.texels.is_empty()
    }

    /// The texels as `kernels/light/environment.h` reads half floats, and their scale.
    pub fn half_texels(&self) -> (Vec<[f16; 4]>, f32) {
        let brightest = self.texels.iter().map(|texel| texel.truncate().max_element()).fold(0.0, f32::max);
        // A power of two, so that it adds no rounding.
        let scale = (brightest / 32768.0).log2().ceil().max(-100.0).exp2();
        let encode = |texel: &Vec4| (texel.truncate() / scale).extend(texel.w.sqrt()).to_array().map(f16::from_f32);
        (self.texels.par_iter().map(encode).collect(), scale)
    }

    /// `compensation` is the setting `mis_compensation`.
    pub fn new(mut picture: Picture, compensation: f32) -> Self {
        let warnings = Vec::from_iter(repair(&mut picture));
        let (width, height) = (picture.width as usize, picture.height as usize);
        let solid_angle = |y: usize| {
            ((PI * y as f64 / height as f64).cos() - (PI * (y + 1) as f64 / height as f64).cos()) / (2 * width) as f64
        };
        let brightness = |pixel: &Vec3| f64::from(pixel.element_sum()) / 3.0;
        let mean: f64 = picture
            .pixels
            .chunks(width)
            .enumerate()
            .map(|(y, row)| row.iter().map(brightness).sum::<f64>() * solid_angle(y))
            .sum();
        if mean == 0.0 {
            return Self { warnings, ..Self::default() };
        }

        let weigh_row = |y: usize| {
            // Paths find the dim parts well by themselves, so those get fewer light samples (Karlik et al., 2019).
            let weight = |x: usize| {
                let seen = brightness(&picture.pixels[y * width + x]);
                (seen - f64::from(compensation) * mean).max(0.05 * seen)
            };
            let weights: Vec<f64> = (0..width).map(weight).collect();
            (weights.iter().sum::<f64>() * solid_angle(y), distribution(&weights))
        };
        let (row_weights, rows): (Vec<f64>, Vec<Vec<DistributionStep>>) =
            (0..height).into_par_iter().map(weigh_row).unzip();
        let mut steps = distribution(&row_weights);

        // From the rounded tables, so that it is exactly how often each texel is drawn.
        let density =
            |steps: &[DistributionStep], at: usize| (steps[at + 1].below - steps[at].below) * (steps.len() - 1) as f32;
        let texel = |(index, pixel): (usize, &Vec3)| {
            pixel.extend(density(&steps, index / width) * density(&rows[index / width], index % width))
        };
        let texels = picture.pixels.iter().enumerate().map(texel).collect();
        steps.extend(rows.into_iter().flatten());
        Self { width: picture.width, height: picture.height, texels, steps, irradiance: (PI * mean) as f32, warnings }
    }
}

/// An infinite texel is a sun that overflowed a half float, and gets the most that one can hold.
fn repair(picture: &mut Picture) -> Option<String> {
    let mend = |value: f32| {
        if value == f32::INFINITY {
            65504.0
        } else if value > 0.0 {
            value.min(BRIGHTEST)
        } else {
            0.0
        }
    };
    let mut repaired = 0;
    for pixel in &mut picture.pixels {
        let mended = pixel.map(mend);
        repaired += usize::from(mended != *pixel);
        *pixel = mended;
    }
    (repaired > 0).then(|| {
        format!("{repaired} texels of the environment were negative, infinite or not numbers, and are replaced.")
    })
}

fn distribution(weights: &[f64]) -> Vec<DistributionStep> {
    let (size, total) = (weights.len(), weights.iter().sum::<f64>().max(f64::MIN_POSITIVE));
    let sums = weights.iter().scan(0.0, |sum, weight| Some(std::mem::replace(sum, *sum + weight)));
    let below: Vec<f32> = sums.map(|sum| (sum / total) as f32).chain([1.0]).collect();

    let mut guide = 0;
    let step = |index: usize| {
        // The kernel finds its bucket with this same product, so the guides hold whatever the rounding.
        while guide + 1 < size && (below[guide + 1] * size as f32) < index as f32 {
            guide += 1;
        }
        DistributionStep { below: below[index], guide: guide as u32 }
    };
    (0..=size).map(step).collect()
}
