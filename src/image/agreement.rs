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
    let side = expected.width.max(expected.height).div_euclid(BLOCKS_A_SIDE).max(16);
    // The remainder is shared out, since a sliver would have too few pixels to tell its own noise.
    let runs = |length: u32| {
        let count = (length / side).max(1);
        (0..count).map(move |index| index * length / count..(index + 1) * length / count)
    };
    runs(expected.height).flat_map(|rows| runs(expected.width).map(move |columns| (columns, rows.clone()))).find_map(
        |(columns, rows)| {
            let (left, top) = (columns.start, rows.start);
            let (mut level, mut sum, mut squares, mut count) = (DVec4::ZERO, DVec4::ZERO, DVec4::ZERO, 0.0);
            for index in rows.flat_map(|y| columns.clone().map(move |x| (y * expected.width + x) as usize)) {
                let [a, b] =
                    [expected, seen].map(|picture| picture.pixels[index].extend(picture.alpha_at(index)).as_dvec4());
                (level, sum, squares, count) = (level + a.abs(), sum + b - a, squares + (b - a) * (b - a), count + 1.0);
            }
            let error = (squares - sum * sum / count).max(DVec4::ZERO).powf(0.5);
            let excess = sum.abs() - NOISE_ALLOWANCE * error - ROUNDING_ALLOWANCE * level - 1e-6 * count;
            let worst = excess.max_position();
            let share = 100.0 * sum[worst] / level[worst].max(1e-6 * count);
            (excess[worst] > 0.0).then(|| format!("the block at {left}, {top} is off by {share:+.1}%"))
        },
    )
}
