//! Converts colours of other primaries to those of Rec. 709.

use glam::{Mat3, Vec2, Vec3, vec2, vec3};

/// The chromaticities of red, green, blue and white.
const REC_709: [Vec2; 4] = [vec2(0.64, 0.33), vec2(0.3, 0.6), vec2(0.15, 0.06), vec2(0.3127, 0.329)];
/// From XYZ to the cone responses of the Bradford transform, in which one white is scaled to another.
const BRADFORD: Mat3 =
    Mat3::from_cols(vec3(0.8951, -0.7502, 0.0389), vec3(0.2664, 1.7135, -0.0685), vec3(-0.1614, 0.0367, 1.0296));

/// Nothing if they are Rec. 709's already, or span no colours.
pub fn to_rec_709(own: [Vec2; 4]) -> Option<Mat3> {
    let xyz = |chromaticity: Vec2| chromaticity.extend(1.0 - chromaticity.element_sum());
    let white = |all: [Vec2; 4]| xyz(all[3]) / all[3].y;
    let to_xyz = |all: [Vec2; 4]| {
        let directions = Mat3::from_cols(xyz(all[0]), xyz(all[1]), xyz(all[2]));
        directions * Mat3::from_diagonal(directions.inverse() * white(all))
    };
    // These primaries say that the file holds XYZ itself, which has no white of its own.
    let is_xyz = own[..3] == [Vec2::X, Vec2::Y, Vec2::ZERO];
    let gains = if is_xyz { Vec3::ONE } else { BRADFORD * white(REC_709) / (BRADFORD * white(own)) };
    let matrix = to_xyz(REC_709).inverse() * BRADFORD.inverse() * Mat3::from_diagonal(gains) * BRADFORD * to_xyz(own);
    Some(matrix).filter(|matrix| matrix.is_finite() && !matrix.abs_diff_eq(Mat3::IDENTITY, 1e-3))
}
