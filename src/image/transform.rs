//! View transforms: from the light in a scene to the light of a screen, both linear.

use glam::{Mat3, Vec3, vec3};
use serde::{Deserialize, Serialize};

use super::luminance;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Transform {
    Clip,
    Filmic,
    Agx,
    Neutral,
}

impl Transform {
    pub fn apply(self, radiance: Vec3) -> Vec3 {
        let bounded = radiance.clamp(Vec3::ZERO, Vec3::splat(1e6));
        match self {
            Self::Clip => radiance,
            Self::Filmic => filmic(bounded),
            Self::Agx => agx(bounded),
            Self::Neutral => neutral(bounded),
        }
    }
}

/// A curve with a toe and a long shoulder that leaves middle grey where it is.
/// Channels leak into one another first, so that a very bright colour goes to white as it does on film.
fn filmic(x: Vec3) -> Vec3 {
    const LEAK: f32 = 0.06;
    let x = x.lerp(Vec3::splat(luminance(x)), LEAK);
    let curved = x * (x + 0.05) / (x * (x + 0.42) + 0.122);
    curved.lerp(Vec3::splat(luminance(curved)), -LEAK)
}

/// Troy Sobotka's AgX, with the primaries that Blender uses, set in from Rec. 2020.
fn agx(radiance: Vec3) -> Vec3 {
    const TO_2020: Mat3 =
        Mat3::from_cols(vec3(0.6274, 0.0691, 0.0164), vec3(0.3293, 0.9195, 0.0880), vec3(0.0433, 0.0114, 0.8956));
    const FROM_2020: Mat3 =
        Mat3::from_cols(vec3(1.6605, -0.1246, -0.0182), vec3(-0.5876, 1.1329, -0.1006), vec3(-0.0729, -0.0083, 1.1188));
    const INSET: Mat3 = Mat3::from_cols(
        vec3(0.85663, 0.13732, 0.11190),
        vec3(0.09512, 0.76124, 0.07680),
        vec3(0.04825, 0.10144, 0.81130),
    );
    const OUTSET: Mat3 = Mat3::from_cols(
        vec3(1.12710, -0.14133, -0.14133),
        vec3(-0.11061, 1.15782, -0.11061),
        vec3(-0.01649, -0.01649, 1.25194),
    );
    /// Stops below and above middle grey.
    const RANGE: [f32; 2] = [10.0, 6.5];
    const SLOPE: f32 = 2.4 / (RANGE[0] + RANGE[1]);
    /// Middle grey, to the power of 1 / 2.4.
    const PIVOT: f32 = 0.48944;

    // Each side is x / (1 + (x / scale)^1.5)^(1 / 1.5), scaled to end at black or at white.
    let to_three_halves = |x: f32| x * x.sqrt();
    let curve = |value: f32| {
        let stops = (value.max(1e-10) / 0.18).log2();
        let (range, height) = if stops < 0.0 { (RANGE[0], PIVOT) } else { (RANGE[1], 1.0 - PIVOT) };
        let (x, bend) =
            (SLOPE * stops.abs().min(range), to_three_halves(height).recip() - to_three_halves(SLOPE * range).recip());
        PIVOT + (x / (1.0 + bend * to_three_halves(x)).powf(1.0 / 1.5)).copysign(stops)
    };
    FROM_2020 * (OUTSET * (INSET * (TO_2020 * radiance)).map(curve).max(Vec3::ZERO).powf(2.4))
}

/// Khronos PBR Neutral, as its specification gives it.
fn neutral(radiance: Vec3) -> Vec3 {
    const FRESNEL: f32 = 0.04;
    const KNEE: f32 = 0.8 - FRESNEL;
    const DESATURATION: f32 = 0.15;
    let least = radiance.min_element().min(2.0 * FRESNEL);
    let color = radiance - (least - least * least / (4.0 * FRESNEL));
    let peak = color.max_element();
    if peak <= KNEE {
        return color;
    }
    let compressed = 1.0 - (1.0 - KNEE).powi(2) / (peak + 1.0 - 2.0 * KNEE);
    Vec3::splat(compressed).lerp(color * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0))
}
