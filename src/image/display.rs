//! From linear values to the bytes of a screen or a PNG.

use glam::Vec3;
use rayon::prelude::*;

use super::{Picture, luminance};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Display {
    /// Light, with its exposure in stops.
    Radiance { exposure: f32, filmic: bool },
    /// Data, with no gamma: `low` is black and `high` is white.
    Data { low: f32, high: f32 },
    /// One number in false colour, from 0 to `high`.
    Heat { high: f32 },
}

impl Display {
    pub const SRGB: Self = Self::Radiance { exposure: 0.0, filmic: false };

    /// RGBA, with the colour not multiplied by alpha.
    pub fn apply(self, picture: &Picture) -> Vec<[u8; 4]> {
        let gain = if let Self::Radiance { exposure, .. } = self { exposure.exp2() } else { 1.0 };
        let encode = |value: Vec3| -> [u8; 3] {
            match self {
                Self::Radiance { filmic: true, .. } => filmic(value * gain).to_array().map(fast_srgb8::f32_to_srgb8),
                Self::Radiance { filmic: false, .. } => (value * gain).to_array().map(fast_srgb8::f32_to_srgb8),
                Self::Data { low, high } => {
                    ((value - low) / (high - low) * 255.0 + 0.5).to_array().map(|level| level as u8)
                }
                Self::Heat { high } => heat(value.x / high),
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

/// A curve with a toe and a long shoulder that leaves middle grey where it is.
/// Channels leak into one another first, so that a very bright colour goes to white as it does on film.
fn filmic(radiance: Vec3) -> Vec3 {
    const LEAK: f32 = 0.06;
    let x = radiance.clamp(Vec3::ZERO, Vec3::splat(1e6));
    let x = x.lerp(Vec3::splat(luminance(x)), LEAK);
    let curved = x * (x + 0.05) / (x * (x + 0.42) + 0.122);
    curved.lerp(Vec3::splat(luminance(curved)), -LEAK)
}

/// A scale whose lightness rises steadily, for `share` from 0 to 1.
pub fn heat(share: f32) -> [u8; 3] {
    colorous::INFERNO.eval_continuous(share.into()).as_array()
}
