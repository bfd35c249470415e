//! Whether two renders of one seed show the same thing.

use glam::DVec4;

use super::Picture;

const BLOCKS_A_SIDE: u32 = 6;
/// Standard errors. With so many blocks and channels, fewer would raise false alarms.
const NOISE_ALLOWANCE: f64 = 5.0;
/// Of a block's level, for rounding and half floats.
const ROUNDING_ALLOWANCE: f64 = 0.003;

/// Where the pictures differ by more than their noise explains, in words. They must have the same size.
///
/// Rounding sends a few paths another way, so single pixels can differ by any amount. A block's mean cannot.
pub fn disagreement(expected: &Picture, seen: &Picture) -> Option<String> {
    let side = expected.width.max(expected.height).div_ceil(BLOCKS_A_SIDE).max(16);
    let starts = |length: u32| (0..length).step_by(side as usize);
    starts(expected.height).flat_map(|top| starts(expected.width).map(move |left| (left, top))).find_map(
        |(left, top)| {
            let (mut level, mut sum, mut squares, mut count) = (DVec4::ZERO, DVec4::ZERO, DVec4::ZERO, 0.0);
            for y in top..(top + side).min(expected.height) {
                for index in (left..(left + side).min(expected.width)).map(|x| (y * expected.width + x) as usize) {
                    let [a, b] = [expected, seen]
                        .map(|picture| picture.pixels[index].extend(picture.alpha_at(index)).as_dvec4());
                    (level, sum, squares, count) =
                        (level + a.abs(), sum + b - a, squares + (b - a) * (b - a), count + 1.0);
                }
            }
            let error = (squares - sum * sum / count).max(DVec4::ZERO).powf(0.5);
            let excess = sum.abs() - NOISE_ALLOWANCE * error - ROUNDING_ALLOWANCE * level - 1e-6 * count;
            let worst = excess.max_position();
            let share = 100.0 * sum[worst] / level[worst].max(1e-6 * count);
            (excess[worst] > 0.0).then(|| format!("the block at {left}, {top} is off by {share:+.1}%"))
        },
    )
}
