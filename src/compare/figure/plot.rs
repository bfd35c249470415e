//! Error against time, on logarithmic axes: a mean curve for each side, in the band of its seeds.

use anyhow::Result;
use image::RgbaImage;

use super::SIDE_COLORS;
use super::canvas::{Canvas, FAINT, INK, RULE};
use crate::compare::{Band, SIDES, Summary};

pub fn draw(summary: &Summary, size: [u32; 2]) -> Result<RgbaImage> {
    let mut canvas = Canvas::new(size)?;
    canvas.text(summary.plot_title, [0.0, 18.0], 17.0, 0.0, INK);
    let (left, top, right, bottom) = (62.0, 36.0, f64::from(size[0]) - 16.0, f64::from(size[1]) - 28.0);
    let all = || summary.bands.iter().flatten();
    let (times, errors) = (range(all().map(|band| band.seconds)), range(all().flat_map(|band| band.errors)));
    let share = |value: f64, [low, high]: [f64; 2]| (value.log10() - low) / (high - low);
    let place = |seconds: f64, error: f64| {
        [left + (right - left) * share(seconds, times), bottom - (bottom - top) * share(error, errors)]
    };

    for (seconds, label) in marks(times) {
        let [x, _] = place(seconds, 1.0);
        canvas.line([[x, top], [x, bottom]], 1.0, RULE);
        canvas.text(&label, [x, bottom + 20.0], 14.0, 0.5, FAINT);
    }
    for (error, label) in marks(errors) {
        let [_, y] = place(1.0, error);
        canvas.line([[left, y], [right, y]], 1.0, RULE);
        canvas.text(&label, [left - 8.0, y + 5.0], 14.0, 1.0, FAINT);
    }
    for (side, bands) in summary.bands.iter().enumerate() {
        let along = |which: usize| bands.iter().map(move |band: &Band| place(band.seconds, band.errors[which]));
        canvas.shade(along(0).chain(along(2).rev()), SIDE_COLORS[side]);
        canvas.line(along(1), 2.5, SIDE_COLORS[side]);
        along(1).for_each(|point| canvas.line([point, [point[0] + 0.1, point[1]]], 7.0, SIDE_COLORS[side]));
        let x = right - 130.0 + 70.0 * side as f64;
        canvas.line([[x, 12.0], [x + 28.0, 12.0]], 3.0, SIDE_COLORS[side]);
        canvas.text(SIDES[side], [x + 36.0, 18.0], 17.0, 0.0, INK);
    }
    Ok(canvas.finish())
}

/// Of the logarithms, with a margin.
fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let ends =
        values.map(|value| [value.log10(); 2]).reduce(|[low, high], [value, _]| [low.min(value), high.max(value)]);
    ends.map_or([-1.0, 1.0], |[low, high]| [low - 0.2, high + 0.2])
}

/// Powers of ten, and their doubles and halves where there are few.
fn marks([low, high]: [f64; 2]) -> impl Iterator<Item = (f64, String)> {
    let factors: &[f64] = if high - low < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    let values = (low.floor() as i32..=high.ceil() as i32)
        .flat_map(move |power| factors.iter().map(move |factor| (factor * 10_f64.powi(power), power)));
    let label = |(value, power): (f64, i32)| {
        (value, if power < -3 { format!("{value:.0e}") } else { format!("{value:.*}", (-power).max(0) as usize) })
    };
    values.filter(move |(value, _)| (low..=high).contains(&value.log10())).map(label)
}
