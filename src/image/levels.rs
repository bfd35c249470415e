//! How a picture's values are spread: its histogram, and the scale that shows them best.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Picture;

pub const BINS: usize = 96;
/// A larger picture is thinned to about this many pixels.
const MOST_PIXELS: usize = 1 << 17;
/// So that a few fireflies do not stretch the scale.
const OUTLIERS: f32 = 0.001;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub low: f32,
    pub high: f32,
    pub is_logarithmic: bool,
}

impl Scale {
    /// 0 at `low` and 1 at `high`.
    pub fn share(self, value: f32) -> f32 {
        let warp = |value: f32| if self.is_logarithmic { value.max(f32::MIN_POSITIVE).ln() } else { value };
        (warp(value) - warp(self.low)) / (warp(self.high) - warp(self.low))
    }

    pub fn value(self, share: f32) -> f32 {
        if self.is_logarithmic {
            self.low * (self.high / self.low).powf(share)
        } else {
            self.low + (self.high - self.low) * share
        }
    }
}

pub struct Levels {
    pub scale: Scale,
    /// For each channel, the share of the pixels in each bin. The outer bins also hold what lies beyond them.
    pub bins: [[f32; BINS]; 3],
    pub is_grey: bool,
}

impl Levels {
    pub fn of(picture: &Picture, is_logarithmic: bool) -> Self {
        let pixels: Vec<Vec3> =
            picture.pixels.iter().step_by((picture.pixels.len() / MOST_PIXELS) | 1).copied().collect();
        let fits = |value: &f32| value.is_finite() && (!is_logarithmic || *value > 0.0);
        let mut values: Vec<f32> = pixels.iter().flat_map(Vec3::to_array).filter(fits).collect();
        let mut quantile = |share: f32| {
            let place = (values.len().checked_sub(1)? as f32 * share).round() as usize;
            Some(*values.select_nth_unstable_by(place, f32::total_cmp).1)
        };
        let [low, high] = [OUTLIERS, 1.0 - OUTLIERS].map(|share| quantile(share).unwrap_or(1.0));
        let low = if is_logarithmic { low.min(high / 2.0) } else { low.min(0.0) };
        let scale = Scale { low, high: if high > low { high } else { low + 1.0 }, is_logarithmic };

        let mut bins = [[0.0; BINS]; 3];
        for pixel in &pixels {
            for (bins, value) in bins.iter_mut().zip(pixel.to_array()) {
                bins[((scale.share(value) * BINS as f32) as usize).min(BINS - 1)] += 1.0 / pixels.len() as f32;
            }
        }
        Self { scale, bins, is_grey: pixels.iter().all(|pixel| pixel.min_element() == pixel.max_element()) }
    }
}
