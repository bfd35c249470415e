//! The figure as one picture, in three columns: A, B and their difference.

use anyhow::Result;
use image::imageops::overlay;
use image::{Rgba, RgbaImage};

use super::canvas::{Canvas, FAINT, INK, RULE};
use super::{CROP_COLORS, Figure, Images, SIDE_COLORS, fitted, plot};
use crate::compare::{SIDES, Summary};

const COLUMN: u32 = 640;
const GAP: u32 = 20;
const HEAD: u32 = 104;
const FOOT: u32 = 340;

pub fn draw(figure: &Figure, images: &Images) -> Result<RgbaImage> {
    let whole = images.whole.each_ref().map(|image| fitted(image, [COLUMN, 2 * COLUMN]));
    let crops =
        images.crops.iter().map(|(_, row)| row.each_ref().map(|image| fitted(image, [COLUMN, COLUMN * 9 / 16])));
    let rows: Vec<[RgbaImage; 3]> = [whole].into_iter().chain(crops).collect();
    let size = [3 * COLUMN + 4 * GAP, HEAD + rows.iter().map(|row| row[0].height() + GAP).sum::<u32>() + FOOT + GAP];
    let (mut sheet, mut canvas) = (RgbaImage::from_pixel(size[0], size[1], Rgba([255; 4])), Canvas::new(size)?);
    let left = |column: usize| f64::from(GAP + column as u32 * (COLUMN + GAP));

    canvas.text(&figure.title, [left(0), 46.0], 28.0, 0.0, INK);
    for side in 0..2 {
        canvas.text(
            &format!("{}: {}", SIDES[side], figure.names[side]),
            [left(side), 92.0],
            19.0,
            0.0,
            SIDE_COLORS[side],
        );
    }
    canvas.text(&figure.difference_caption(), [left(2), 92.0], 19.0, 0.0, FAINT);

    let (mut top, scale) = (f64::from(HEAD), f64::from(rows[0][0].width()) / f64::from(images.whole[0].width()));
    for (index, row) in rows.iter().enumerate() {
        for (column, image) in row.iter().enumerate() {
            overlay(&mut sheet, image, left(column) as i64, top as i64);
            let Some(crop) = index.checked_sub(1) else { continue };
            let (region, in_whole) = (images.crops[crop].0, |x: u32, y: u32| {
                [left(column) + f64::from(x) * scale, f64::from(HEAD) + f64::from(y) * scale]
            });
            canvas.frame(in_whole(region.left, region.top), in_whole(region.right, region.bottom), CROP_COLORS[crop]);
            canvas.frame(
                [left(column), top],
                [left(column) + f64::from(image.width()), top + f64::from(image.height())],
                CROP_COLORS[crop],
            );
        }
        top += f64::from(row[0].height() + GAP);
    }

    let Summary { speed, picture, table, .. } = &figure.summary;
    canvas.text(&speed.0, [left(0), top + 30.0], 24.0, 0.0, INK);
    canvas.text(&picture.0, [left(0), top + 66.0], 19.0, 0.0, FAINT);
    for (column, heading) in Summary::COLUMNS.into_iter().enumerate() {
        let x = left(0) + 60.0 + 150.0 * column as f64;
        canvas.text(heading, [x, top + 130.0], 17.0, 0.0, FAINT);
        (0..2)
            .for_each(|side| canvas.text(&table[side][column], [x, top + 170.0 + 34.0 * side as f64], 19.0, 0.0, INK));
    }
    canvas.line([[left(0), top + 142.0], [left(2) - 60.0, top + 142.0]], 1.0, RULE);
    (0..2).for_each(|side| {
        canvas.text(SIDES[side], [left(0), top + 170.0 + 34.0 * side as f64], 19.0, 0.0, SIDE_COLORS[side])
    });
    if figure.report.is_denoised {
        canvas.text(
            "The pictures are denoised. The figures are those of the noisy ones.",
            [left(0), top + 250.0],
            17.0,
            0.0,
            FAINT,
        );
    }
    overlay(&mut sheet, &plot::draw(&figure.summary, [COLUMN, FOOT])?, left(2) as i64, top as i64);
    overlay(&mut sheet, &canvas.finish(), 0, 0);
    Ok(sheet)
}
