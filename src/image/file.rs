//! Reading and writing pictures, by their extension.

use std::io::{BufReader, Cursor};
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::{ColorType, DynamicImage, ImageDecoder, ImageReader};

use super::display::Display;
use super::{Picture, backdrop, exr, pfm, png};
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

pub struct Layer<'a> {
    pub name: String,
    /// A letter for each channel that is kept.
    pub channels: &'a str,
    pub picture: &'a Picture,
}

/// Each goes into the formats that can hold it.
#[derive(Default)]
pub struct Extras<'a> {
    /// For PNG and EXR.
    pub note: Option<&'a str>,
    /// For EXR.
    pub layers: &'a [Layer<'a>],
    /// For PNG.
    pub backdrop: Option<&'a Picture>,
}

/// A PNG goes through `display`. The other formats hold the values themselves, and PFM has no alpha.
pub fn write(path: &Path, picture: &Picture, display: Display) -> Result<()> {
    write_with(path, picture, display, &Extras::default())
}

pub fn write_with(path: &Path, picture: &Picture, display: Display, extras: &Extras) -> Result<()> {
    let bytes = match Format::of(path)? {
        Format::Exr => exr::encode(picture, extras.layers, extras.note)?,
        Format::Pfm => pfm::encode(picture),
        Format::Png => {
            let mut pixels = display.apply(picture);
            extras
                .backdrop
                .into_iter()
                .for_each(|photograph| backdrop::lay_onto(photograph, &mut pixels, picture.size()));
            png::encode(&pixels, picture.size(), !picture.alpha.is_empty() && extras.backdrop.is_none(), extras.note)?
        }
    };
    files::write_atomically(path, &bytes)
}

/// From the file's header alone.
pub fn read_note(path: &Path) -> Result<Option<String>> {
    let file = BufReader::new(files::open(path)?);
    // Whoever reads the pixels says what is wrong with a damaged file.
    Ok(match Format::of(path) {
        Ok(Format::Png) => png::note(file).unwrap_or_default(),
        Ok(Format::Exr) => exr::note(file).unwrap_or_default(),
        _ => None,
    })
}

/// Reads EXR, PFM, Radiance HDR, PNG, JPEG or WebP as linear values.
pub fn read(path: &Path) -> Result<Picture> {
    let bytes = files::read_file(path).map_err(|cause| anyhow!("Cannot open {path:?}: {cause}."))?;
    let picture = match files::extension_of(path).as_str() {
        "exr" => exr::decode(&bytes),
        "pfm" => pfm::decode(&bytes),
        // Strictly, the signature is "#?RADIANCE", but many programs write "#?RGBE".
        "hdr" => HdrDecoder::new_nonstrict(&bytes[..]).map_err(Into::into).and_then(decode),
        _ => decoder_for(&bytes).and_then(decode),
    };
    picture.map_err(|cause| {
        let way_out = if cause.is::<super::WrongSize>() { "" } else { ". Save it again as EXR, HDR, PFM or PNG." };
        anyhow!("Cannot read the picture {path:?}: {cause:#}{way_out}")
    })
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

fn decode(mut decoder: impl ImageDecoder) -> Result<Picture> {
    let is_linear = decoder.color_type() == ColorType::Rgb32F;
    let (width, height) = decoder.dimensions();
    Picture::check_size(width.into(), height.into())?;

    // Cameras store a photograph as the sensor lay.
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    let (width, height) = (image.width(), image.height());
    let pixels = if is_linear {
        bytemuck::pod_collect_to_vec(image.into_rgb32f().as_raw())
    } else {
        image.into_rgb8().pixels().map(|pixel| Vec3::from_array(pixel.0.map(fast_srgb8::srgb8_to_f32))).collect()
    };
    Ok(Picture::opaque(width, height, pixels))
}
