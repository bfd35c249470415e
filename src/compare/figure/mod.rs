//! A comparison as one picture or one page: both sides, crops, the difference, the plot and the numbers.

pub mod canvas;
mod page;
mod plot;
mod sheet;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::RgbaImage;
use image::imageops::{self, FilterType};

use super::{Region, Report, Summary};
use crate::files;
use crate::image::display::Display;
use crate::image::{Picture, backdrop};

pub const EXTENSIONS: [&str; 2] = ["png", "html"];
pub const MOST_CROPS: usize = 4;
/// Those of A and B, and then of the crops' frames.
const SIDE_COLORS: [[u8; 3]; 2] = [[37, 99, 235], [217, 119, 6]];
const CROP_COLORS: [[u8; 3]; MOST_CROPS] = [[239, 68, 68], [34, 197, 94], [6, 182, 212], [217, 70, 239]];

pub struct Figure<'a> {
    pub report: &'a Report,
    pub summary: Summary,
    pub title: String,
    /// What each side is.
    pub names: [String; 2],
    /// If there are none, it takes the place where the sides differ the most.
    pub crops: Vec<Region>,
    pub display: Display,
    pub photograph: Option<&'a Picture>,
}

/// As they are shown: A, B and their difference.
struct Images {
    whole: [RgbaImage; 3],
    crops: Vec<(Region, [RgbaImage; 3])>,
}

pub fn check_name(path: &Path) -> Result<()> {
    ensure!(
        EXTENSIONS.contains(&files::extension_of(path).as_str()),
        "A figure is a .png or an .html file, and {path:?} is neither."
    );
    Ok(())
}

impl Figure<'_> {
    pub fn write(&self, path: &Path) -> Result<()> {
        check_name(path)?;
        let images = self.images()?;
        let bytes = if files::extension_of(path) == "html" {
            page::write(self, &images)?.into_bytes()
        } else {
            png(&sheet::draw(self, &images)?)?
        };
        files::write_atomically(path, &bytes)
    }

    fn images(&self) -> Result<Images> {
        let ([a, b], (difference, scale)) = self
            .report
            .pictures
            .as_ref()
            .zip(self.report.difference.as_ref())
            .context("Both sides need a sample first.")?;
        let shown = |picture: &Picture, display: Display| {
            let mut pixels = display.apply(picture);
            self.photograph
                .filter(|_| !picture.alpha.is_empty())
                .iter()
                .for_each(|photograph| backdrop::lay_onto(photograph, &mut pixels, picture.size()));
            RgbaImage::from_raw(picture.width, picture.height, pixels.into_flattened()).unwrap_or_default()
        };
        let whole = [shown(a, self.display), shown(b, self.display), shown(difference, *scale)];
        let regions =
            if self.crops.is_empty() { vec![most_different(&whole[0], &whole[1])] } else { self.crops.clone() };
        let crop = |region: Region| {
            let Region { left, top, right, bottom } = region;
            ensure!(
                left < right && right <= a.width && top < bottom && bottom <= a.height,
                "The crop {left},{top},{right},{bottom} is not within the picture of {} x {}.",
                a.width,
                a.height
            );
            Ok((
                region,
                whole
                    .each_ref()
                    .map(|image| imageops::crop_imm(image, left, top, right - left, bottom - top).to_image()),
            ))
        };
        let crops = regions.into_iter().take(MOST_CROPS).map(crop).collect::<Result<_>>()?;
        Ok(Images { whole, crops })
    }

    fn difference_caption(&self) -> String {
        match self.report.difference {
            Some((_, Display::Signed { high })) => format!(
                "B less A, from blue at -{0} to orange at +{0}",
                super::verdict::ratio_text(f64::from(high).max(1e-9))
            ),
            _ => "B less A".to_owned(),
        }
    }
}

/// Of the blocks that are a fifth of the picture's size.
fn most_different(a: &RgbaImage, b: &RgbaImage) -> Region {
    let [width, height] = [a.width(), a.height()].map(|side| side.div_ceil(5));
    let places = |side: u32, size: u32| (0..=side - size).step_by(size.div_ceil(3) as usize);
    let blocks = places(a.height(), height).flat_map(|top| {
        places(a.width(), width).map(move |left| Region { left, top, right: left + width, bottom: top + height })
    });
    let change = |block: &Region| -> u64 {
        let pixels = (block.top..block.bottom).flat_map(|y| (block.left..block.right).map(move |x| (x, y)));
        pixels.flat_map(|at| (0..3).map(move |channel| u64::from(a[at][channel].abs_diff(b[at][channel])))).sum()
    };
    blocks.max_by_key(change).unwrap_or(Region { left: 0, top: 0, right: width, bottom: height })
}

/// A crop keeps its pixels, so that the noise shows.
fn fitted(image: &RgbaImage, [width, height]: [u32; 2]) -> RgbaImage {
    let scale = (width as f32 / image.width() as f32).min(height as f32 / image.height() as f32);
    let [width, height] = [image.width(), image.height()].map(|side| ((side as f32 * scale).round() as u32).max(1));
    imageops::resize(image, width, height, if scale > 2.0 { FilterType::Nearest } else { FilterType::Triangle })
}

fn png(image: &RgbaImage) -> Result<Vec<u8>> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png)?;
    Ok(bytes.into_inner())
}
