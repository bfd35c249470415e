//! An importer's textures. Each image is decoded once, on any core, and only if a material uses it.

use std::cell::Cell;
use std::io::Cursor;

use anyhow::{Context, Result, anyhow};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::Vec3;
use image::{ImageDecoder, ImageReader, RgbaImage};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Model, limits};
use crate::abi::{NONE, Texture};

/// A loader decodes its files with this, so that it can first be run for their sizes alone.
pub type Decode<'a> = &'a dyn Fn(&[u8]) -> Result<RgbaImage>;

type Loader<'a> = Box<dyn Fn(Decode) -> Result<RgbaImage> + Send + Sync + 'a>;

#[derive(Default)]
pub struct TextureTable<'a> {
    /// Each with its place in `images`.
    textures: Vec<(Texture, usize)>,
    /// By a key that tells images apart, with the name for a warning.
    images: IndexMap<String, (String, Loader<'a>)>,
}

impl<'a> TextureTable<'a> {
    /// Returns the index for a material.
    pub fn add(
        &mut self,
        mapping: Texture,
        key: String,
        name: String,
        load: impl Fn(Decode) -> Result<RgbaImage> + Send + Sync + 'a,
    ) -> u32 {
        self.textures.push((mapping, self.images.insert_full(key, (name, Box::new(load))).0));
        self.textures.len() as u32 - 1
    }

    /// An image that cannot be read is named in a warning, and its materials do without it.
    pub fn decode_into(self, model: &mut Model) -> Result<()> {
        let (loaders, mut placed): (Vec<_>, Vec<_>) = (self.images.into_values().collect(), Vec::new());
        let texels = loaders.par_iter().map(|(_, load)| count_texels(load)).sum();
        limits::texels(texels)?;
        // A few at a time, so that the images are not all held twice.
        for loaders in loaders.chunks(2 * rayon::current_num_threads()) {
            let read = |(name, load): &(String, Loader)| {
                load(&decode).with_context(|| format!("The texture {name:?} is left out"))
            };
            for image in loaders.par_iter().map(read).collect::<Vec<_>>() {
                let image = image.map_err(|cause| model.warnings.push(format!("{cause:#}."))).unwrap_or_default();
                placed.push((model.texels.len() as u32, image.width(), image.height()));
                model.texels.extend(image.as_chunks().0.iter().map(|&texel| u32::from_le_bytes(texel)));
            }
        }
        for &(mapping, image) in &self.textures {
            let (first_texel, width, height) = placed[image];
            model.textures.push(Texture { first_texel, width, height, ..mapping });
        }
        let is_lost = |texture: u32| texture != NONE && model.textures[texture as usize].width == 0;
        for (_, material) in &mut model.materials {
            // Its factor is white, and its map was mostly black.
            if is_lost(material.emission_texture) {
                material.emission = Vec3::ZERO;
            }
            material
                .textures_mut()
                .into_iter()
                .filter(|texture| is_lost(**texture))
                .for_each(|texture| *texture = NONE);
        }
        Ok(())
    }
}

/// From the headers. A loader makes one image, however many it reads. A file that cannot be read counts for nothing, and is named when it is decoded.
fn count_texels(load: &Loader) -> u64 {
    let texels = Cell::new(0);
    let measure = |bytes: &[u8]| {
        let (width, height) = Encoded::open(bytes)?.size();
        texels.update(|so_far| so_far.max(u64::from(width) * u64::from(height)));
        Ok(RgbaImage::new(1, 1))
    };
    load(&measure).map_or(0, |_| texels.get())
}

fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let encoded = Encoded::open(bytes)?;
    let (width, height) = encoded.size();
    match encoded {
        Encoded::Basis(transcoder) => {
            let texels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(not_basis)?;
            RgbaImage::from_raw(width, height, texels).context("it is cut off")
        }
        Encoded::Other(decoder) => Ok(image::DynamicImage::from_decoder(decoder)?.into_rgba8()),
    }
}

/// PNG, JPEG, WebP, BMP, TGA, or KTX2 with Basis Universal.
enum Encoded<'a> {
    Basis(Box<Transcoder<'a>>),
    Other(Box<dyn ImageDecoder + 'a>),
}

impl<'a> Encoded<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self> {
        let encoded = if bytes.starts_with(b"\xabKTX 20") {
            Self::Basis(Transcoder::new(bytes).map_err(not_basis)?.into())
        } else {
            // TGA alone has no signature.
            let mut reader =
                ImageReader::with_format(Cursor::new(bytes), image::ImageFormat::Tga).with_guessed_format()?;
            reader.no_limits();
            Self::Other(Box::new(
                reader.into_decoder().context("it is no picture that can be read. Save it as PNG or JPEG")?,
            ))
        };
        limits::texture_size(encoded.size()).map(|()| encoded)
    }

    fn size(&self) -> (u32, u32) {
        match self {
            Self::Basis(transcoder) => transcoder.base_dimensions(),
            Self::Other(decoder) => decoder.dimensions(),
        }
    }
}

fn not_basis(cause: impl std::fmt::Debug) -> anyhow::Error {
    anyhow!("it is not Basis Universal ({cause:?}). Export it as PNG")
}
