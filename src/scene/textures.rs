//! An importer's textures. Each image is decoded once, on any core, and only if a material uses it.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow, ensure};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::Vec3;
use image::{ImageDecoder, ImageReader, RgbaImage};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::Model;
use crate::abi::{NONE, Texture};

const MAX_TEXTURE_SIDE: u32 = 16384;

type Loader<'a> = Box<dyn Fn() -> Result<RgbaImage> + Send + Sync + 'a>;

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
        load: impl Fn() -> Result<RgbaImage> + Send + Sync + 'a,
    ) -> u32 {
        self.textures.push((mapping, self.images.insert_full(key, (name, Box::new(load))).0));
        self.textures.len() as u32 - 1
    }

    /// An image that cannot be read is named in a warning, and its materials do without it.
    pub fn decode_into(self, model: &mut Model) -> Result<()> {
        let (loaders, mut placed): (Vec<_>, Vec<_>) = (self.images.into_values().collect(), Vec::new());
        // A few at a time, so that the images are not all held twice.
        for loaders in loaders.chunks(2 * rayon::current_num_threads()) {
            let decode =
                |(name, load): &(String, Loader)| load().with_context(|| format!("The texture {name:?} is left out"));
            for image in loaders.par_iter().map(decode).collect::<Vec<_>>() {
                let image = image.map_err(|cause| model.warnings.push(format!("{cause:#}."))).unwrap_or_default();
                placed.push((model.texels.len() as u32, image.width(), image.height()));
                model.texels.extend(image.as_chunks().0.iter().map(|&texel| u32::from_le_bytes(texel)));
                ensure!(
                    model.texels.len() < u32::MAX as usize,
                    "its textures have more than 4 billion texels together. Scale them down"
                );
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

/// PNG, JPEG, WebP, BMP, TGA, or KTX2 with Basis Universal.
pub fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    if bytes.starts_with(b"\xabKTX 20") {
        let unreadable = |cause| anyhow!("it is not Basis Universal ({cause:?}). Export it as PNG");
        let transcoder = Transcoder::new(bytes).map_err(unreadable)?;
        let (width, height) = check_size(transcoder.base_dimensions())?;
        let texels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(unreadable)?;
        return RgbaImage::from_raw(width, height, texels).context("it is cut off");
    }
    // TGA alone has no signature.
    let mut reader = ImageReader::with_format(Cursor::new(bytes), image::ImageFormat::Tga).with_guessed_format()?;
    reader.no_limits();
    let decoder = reader.into_decoder().context("it is no picture that can be read. Save it as PNG or JPEG")?;
    check_size(decoder.dimensions())?;
    Ok(image::DynamicImage::from_decoder(decoder)?.into_rgba8())
}

fn check_size((width, height): (u32, u32)) -> Result<(u32, u32)> {
    ensure!(
        width.max(height) <= MAX_TEXTURE_SIDE,
        "it is {width} x {height}, and the limit is {MAX_TEXTURE_SIDE} a side. Scale it down"
    );
    Ok((width, height))
}
