//! Reading and writing pictures, by their extension.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};

use super::display::Display;
use super::{Picture, exr, pfm};
use crate::files;

/// The formats that pictures are written in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Png,
    Exr,
    Pfm,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match files::extension_of(path).as_str() {
            "png" => Self::Png,
            "exr" => Self::Exr,
            "pfm" => Self::Pfm,
            _ => bail!("Cannot tell a picture format from the name {path:?}. End it in .png, .exr or .pfm."),
        })
    }
}

/// A PNG goes through `display`. The other formats hold the values themselves, and PFM has no alpha.
pub fn write(path: &Path, picture: &Picture, display: Display) -> Result<()> {
    let bytes = match Format::of(path)? {
        Format::Exr => exr::encode(picture)?,
        Format::Pfm => pfm::encode(picture),
        Format::Png => {
            let rgba = RgbaImage::from_raw(picture.width, picture.height, display.apply(picture).into_flattened());
            let mut bytes = Cursor::new(Vec::new());
            let image = DynamicImage::from(rgba.expect("there is a colour for each pixel"));
            let image = if picture.alpha.is_empty() { image.into_rgb8().into() } else { image };
            image.write_to(&mut bytes, ImageFormat::Png)?;
            bytes.into_inner()
        }
    };
    files::write_atomically(path, &bytes)
}

/// Reads EXR, PFM, Radiance HDR, PNG, JPEG or WebP as linear values.
pub fn read(path: &Path) -> Result<Picture> {
    let bytes =
        std::fs::read(path).map_err(|cause| anyhow!("Cannot open {path:?}: {}. Check the path.", cause.kind()))?;
    let picture = match files::extension_of(path).as_str() {
        "exr" => exr::decode(&bytes),
        "pfm" => pfm::decode(&bytes),
        // Strictly, the signature is "#?RADIANCE", but many programs write "#?RGBE".
        "hdr" => HdrDecoder::new_nonstrict(&bytes[..]).map_err(Into::into).and_then(decode),
        _ => decoder_for(&bytes).and_then(decode),
    };
    picture
        .map_err(|cause| anyhow!("Cannot read the picture {path:?}: {cause:#}. Save it again as EXR, HDR, PFM or PNG."))
}

/// For measuring, which a single NaN would spoil.
pub fn read_finite(path: &Path) -> Result<Picture> {
    let picture = read(path)?;
    match picture.pixels.iter().position(|pixel| !pixel.is_finite()).map(|index| index as u32) {
        Some(index) => bail!(
            "Pixel {},{} of {path:?} is NaN or infinite. Render it again.",
            index % picture.width,
            index / picture.width
        ),
        None => Ok(picture),
    }
}

pub fn holds_floats(path: &Path) -> bool {
    matches!(files::extension_of(path).as_str(), "exr" | "pfm" | "hdr")
}

pub fn is_picture(path: &Path) -> bool {
    holds_floats(path) || matches!(files::extension_of(path).as_str(), "png" | "jpg" | "jpeg" | "webp")
}

fn decoder_for(bytes: &[u8]) -> Result<impl ImageDecoder> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    reader.no_limits();
    Ok(reader.into_decoder()?)
}

fn decode(decoder: impl ImageDecoder) -> Result<Picture> {
    let is_linear = decoder.color_type() == ColorType::Rgb32F;
    let (width, height) = decoder.dimensions();
    Picture::check_size(width.into(), height.into())?;

    let image = DynamicImage::from_decoder(decoder)?;
    let pixels = if is_linear {
        bytemuck::pod_collect_to_vec(image.into_rgb32f().as_raw())
    } else {
        image.into_rgb8().pixels().map(|pixel| Vec3::from_array(pixel.0.map(fast_srgb8::srgb8_to_f32))).collect()
    };
    Ok(Picture::opaque(width, height, pixels))
}
