//! From linear values to the bytes of a screen or a PNG.

use glam::Vec3;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::levels::{Levels, Scale};
use super::{Picture, Transform};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Display {
    /// Light, with its exposure in stops.
    Radiance { exposure: f32, transform: Transform },
    /// Data, with no gamma: `low` is black and `high` is white.
    Data { low: f32, high: f32 },
    /// The mean of the channels in false colour.
    Heat(Scale),
    /// The same around 0, which is black: orange at `high`, and blue as far below.
    Signed { high: f32 },
    /// A colour of its own for each whole number in the first channel. 0 is black.
    Labels,
}

impl Display {
    pub const SRGB: Self = Self::Radiance { exposure: 0.0, transform: Transform::Clip };

    pub fn heat_up_to(high: f32) -> Self {
        Self::Heat(Scale { low: 0.0, high, is_logarithmic: false })
    }

    /// For values of which nothing is known.
    pub fn fitting(picture: &Picture) -> Self {
        let Levels { scale, is_grey, .. } = Levels::of(picture, false);
        if is_grey { Self::Heat(scale) } else { Self::Data { low: scale.low, high: scale.high } }
    }

    pub fn fitting_difference(difference: &Picture) -> Self {
        let sizes = Picture {
            pixels: difference.pixels.iter().map(|pixel| pixel.abs()).collect(),
            alpha: Vec::new(),
            ..*difference
        };
        // Most of a difference is far below its peaks.
        Self::Signed { high: Levels::of(&sizes, false).scale.high / 2.0 }
    }

    /// RGBA, with the colour not multiplied by alpha.
    pub fn apply(self, picture: &Picture) -> Vec<[u8; 4]> {
        let gain = if let Self::Radiance { exposure, .. } = self { exposure.exp2() } else { 1.0 };
        let encode = |value: Vec3| -> [u8; 3] {
            match self {
                Self::Radiance { transform, .. } => {
                    transform.apply(value * gain).to_array().map(fast_srgb8::f32_to_srgb8)
                }
                Self::Data { low, high } => {
                    ((value - low) / (high - low) * 255.0 + 0.5).to_array().map(|level| level as u8)
                }
                Self::Heat(scale) => heat(scale.share(value.element_sum() / 3.0)),
                Self::Signed { high } => signed(value.element_sum() / 3.0 / high),
                Self::Labels if value.x == 0.0 => [0; 3],
                Self::Labels => colorous::SINEBOW.eval_continuous((f64::from(value.x) * 0.618_034).fract()).as_array(),
            }
        };
        picture
            .pixels
            .par_iter()
            .enumerate()
            .with_min_len(1 << 14)
            .map(|(index, &value)| {
                let alpha = picture.alpha_at(index);
                let [r, g, b] = encode(value / alpha.max(1e-6));
                [r, g, b, (alpha * 255.0 + 0.5) as u8]
            })
            .collect()
    }
}

/// A scale whose lightness rises steadily, for `share` from 0 to 1.
pub fn heat(share: f32) -> [u8; 3] {
    colorous::INFERNO.eval_continuous(share.into()).as_array()
}

/// For `share` from -1 to 1.
pub fn signed(share: f32) -> [u8; 3] {
    let color = if share > 0.0 { Vec3::new(1.0, 0.35, 0.05) } else { Vec3::new(0.08, 0.4, 1.0) };
    (color * share.abs().min(1.0)).to_array().map(fast_srgb8::f32_to_srgb8)
}
