//! Draws a lobe: its shape in the plane of incidence, and its albedo by the angle of view.

use std::f64::consts::TAU;
use std::io::Cursor;
use std::path::Path;

use anyhow::Result;

use crate::check::LobePlot;
use crate::compare::figure::canvas::{Canvas, FAINT, INK, RULE};
use crate::files;

const SIZE: [u32; 2] = [1100, 560];
const COLORS: [[u8; 3]; 3] = [[220, 38, 38], [22, 163, 74], [37, 99, 235]];
const ANGLE_COLORS: [[u8; 3]; 3] = [[124, 58, 237], [217, 119, 6], [13, 148, 136]];

pub fn write(plot: &LobePlot, path: &Path) -> Result<()> {
    let mut canvas = Canvas::new(SIZE)?;
    canvas.text(&plot.test, [24.0, 34.0], 20.0, 0.0, INK);
    draw_shapes(&mut canvas, plot);
    draw_albedos(&mut canvas, plot);
    let mut sheet = image::RgbaImage::from_pixel(SIZE[0], SIZE[1], image::Rgba([255; 4]));
    image::imageops::overlay(&mut sheet, &canvas.finish(), 0, 0);
    let mut bytes = Cursor::new(Vec::new());
    sheet.write_to(&mut bytes, image::ImageFormat::Png)?;
    files::write_atomically(path, bytes.get_ref())
}

/// Each shape is scaled to the same size, since a grazing one can be a hundred times the others.
fn draw_shapes(canvas: &mut Canvas, plot: &LobePlot) {
    let ([x, y], radius) = ([270.0, 330.0], 210.0);
    let at = |angle: f64, share: f64| [x + radius * share * angle.sin(), y - radius * share * angle.cos()];
    canvas.text("Value times cosine, for a view along each thin line", [24.0, 68.0], 15.0, 0.0, FAINT);
    canvas.line((0..=120).map(|step| at(TAU * f64::from(step) / 120.0, 1.0)), 1.0, RULE);
    canvas.line([[x - radius, y], [x + radius, y]], 2.0, FAINT);
    for (index, ((degrees, values), color)) in plot.shapes.iter().zip(ANGLE_COLORS).enumerate() {
        let peak = values.iter().copied().fold(0.0, f32::max);
        let point = |(step, value): (usize, &f32)| {
            at(TAU * (step as f64 + 0.5) / values.len() as f64, f64::from(value / peak.max(f32::MIN_POSITIVE)))
        };
        canvas.line([[x, y], at(-f64::from(degrees.to_radians()), 1.0)], 1.0, color);
        canvas.line(values.iter().enumerate().chain(values.iter().enumerate().take(1)).map(point), 2.5, color);
        canvas.text(&format!("{degrees}°, peak {peak:.3}"), [24.0 + 165.0 * index as f64, 94.0], 14.0, 0.0, color);
    }
}

fn draw_albedos(canvas: &mut Canvas, plot: &LobePlot) {
    let (left, top, right, bottom) = (600.0, 100.0, 1070.0, 510.0);
    let most = plot.albedos.iter().flat_map(|(_, both)| both).map(|albedo| albedo.max_element()).fold(1.1, f32::max);
    let at = |degrees: f32, albedo: f32| {
        [left + (right - left) * f64::from(degrees / 90.0), bottom - (bottom - top) * f64::from(albedo / most)]
    };
    canvas.text(
        "Albedo by the angle of view. The thin lines are the whole material",
        [left - 40.0, 68.0],
        15.0,
        0.0,
        FAINT,
    );
    for albedo in [0.0, 0.25, 0.5, 0.75, 1.0] {
        canvas.line([at(0.0, albedo), at(90.0, albedo)], 1.0, RULE);
        canvas.text(&albedo.to_string(), [left - 8.0, at(0.0, albedo)[1] + 5.0], 14.0, 1.0, FAINT);
    }
    for degrees in [0.0, 30.0, 60.0, 90.0] {
        canvas.line([at(degrees, 0.0), at(degrees, most)], 1.0, RULE);
        canvas.text(&format!("{degrees}°"), [at(degrees, 0.0)[0], bottom + 22.0], 14.0, 0.5, FAINT);
    }
    for (which, width) in [(1, 1.0), (0, 2.5)] {
        for (channel, color) in COLORS.into_iter().enumerate() {
            canvas.line(plot.albedos.iter().map(|(degrees, both)| at(*degrees, both[which][channel])), width, color);
        }
    }
}
