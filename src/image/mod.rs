//! Pixel buffers, their files, and how they are shown.

mod agreement;
pub mod backdrop;
mod cube_map;
pub mod denoise;
pub mod display;
mod exr;
mod file;
pub mod levels;
pub mod metrics;
pub mod panorama;
mod pfm;
mod png;
mod primaries;
mod transform;

pub use self::exr::decode_layers;
pub use agreement::disagreement;
pub use file::{Extras, Format, Layer, holds_floats, is_picture, read, read_finite, read_note, write, write_with};
pub use transform::Transform;

use std::sync::Arc;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

/// Under which a PNG or an EXR holds the text that we add to it.
const NOTE_NAME: &str = "kernelscope";

/// Linear Rec. 709 values, top row first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    #[serde(with = "crate::pod_bytes")]
    pub pixels: Vec<Vec3>,
    /// Empty if the picture is opaque. The pixels are already multiplied by it.
    #[serde(with = "crate::pod_bytes")]
    pub alpha: Vec<f32>,
}

impl Picture {
    /// The most pixels in a render or an environment: 16384 x 8192.
    pub const MAX_PIXELS: u64 = 1 << 27;

    pub fn from_fn(width: u32, height: u32, pixel: impl Fn(u32, u32) -> Vec3) -> Self {
        Self::opaque(width, height, (0..width * height).map(|i| pixel(i % width, i / width)).collect())
    }

    pub fn opaque(width: u32, height: u32, pixels: Vec<Vec3>) -> Self {
        Self { width, height, pixels, alpha: Vec::new() }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// Laid over a grey photograph, where caught shadows show.
    pub fn over_grey(self: &Arc<Self>) -> Arc<Self> {
        let laid = self.pixels.iter().zip(&self.alpha).map(|(&color, alpha)| color + 0.5 * (1.0 - alpha));
        if self.alpha.is_empty() {
            self.clone()
        } else {
            Arc::new(Self::opaque(self.width, self.height, laid.collect()))
        }
    }

    /// The part of this size that starts at a corner.
    pub fn crop(&self, [left, top]: [u32; 2], [width, height]: [u32; 2]) -> Self {
        let indices =
            (top..top + height).flat_map(|y| (left..left + width).map(move |x| (y * self.width + x) as usize));
        let alpha = indices.clone().filter_map(|index| self.alpha.get(index).copied()).collect();
        Self { width, height, pixels: indices.map(|index| self.pixels[index]).collect(), alpha }
    }

    /// Puts back what [`Self::crop`] gave.
    pub fn paste(&mut self, part: &Self, [left, top]: [u32; 2]) {
        for (from, &pixel) in part.pixels.iter().enumerate() {
            let to = ((top + from as u32 / part.width) * self.width + left + from as u32 % part.width) as usize;
            self.pixels[to] = pixel;
            self.alpha.get_mut(to).into_iter().for_each(|alpha| *alpha = part.alpha_at(from));
        }
    }

    /// Between the pixels' centres, which lie at whole numbers.
    pub fn blend_at(&self, place: glam::Vec2) -> Vec3 {
        let last = glam::UVec2::from(self.size()) - 1;
        let place = place.clamp(glam::Vec2::ZERO, last.as_vec2());
        let (low, high, share) = (place.as_uvec2(), (place.as_uvec2() + 1).min(last), place.fract());
        let row = |y: u32| self.at(low.x, y).lerp(self.at(high.x, y), share.x);
        row(low.y).lerp(row(high.y), share.y)
    }

    /// Moves each pixel a `share` of the way to that of another picture of this size.
    pub fn blend_in(&mut self, other: &Self, share: f32) {
        self.pixels.iter_mut().zip(&other.pixels).for_each(|(own, other)| *own = own.lerp(*other, share));
        self.alpha.iter_mut().zip(&other.alpha).for_each(|(own, other)| *own += (other - *own) * share);
    }

    pub fn alpha_at(&self, index: usize) -> f32 {
        self.alpha.get(index).copied().unwrap_or(1.0)
    }

    pub fn at(&self, x: u32, y: u32) -> Vec3 {
        self.pixels[(y * self.width + x) as usize]
    }

    pub fn mean(&self) -> DVec3 {
        self.pixels.iter().map(|pixel| pixel.as_dvec3()).sum::<DVec3>() / self.pixels.len() as f64
    }

    pub fn check_size(width: u64, height: u64) -> anyhow::Result<()> {
        anyhow::ensure!((1..=Self::MAX_PIXELS).contains(&width.saturating_mul(height)), WrongSize(width, height));
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0} x {1} pixels is outside the limit of 1 to {max} (16384 x 8192). Use another size.", max = Picture::MAX_PIXELS)]
struct WrongSize(u64, u64);

pub fn luminance(rgb: Vec3) -> f32 {
    rgb.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}
