//! An importer's textures. Each image is decoded once, on any core, and only if a material uses it.

use std::borrow::Cow;
use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::Vec3;
use image::{ImageDecoder, ImageReader, RgbaImage};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::sources::Sources;
use super::{Model, limits};
use crate::abi::{NONE, Texture};

/// Where an image's encoded bytes are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    /// A place from [`Sources::locate`].
    File(PathBuf),
    /// A number that the importer gives to an image within the scene's own file.
    Embedded(usize),
}

/// Makes one image of up to two, as when a mask becomes a colour map's alpha. The name tells it from other recipes.
pub type Recipe = (&'static str, fn([Option<&RgbaImage>; 2]) -> RgbaImage);

/// Two places in `origins`.
type Ingredients = [Option<usize>; 2];

type ReadEmbedded<'a> = &'a (dyn Fn(usize) -> Result<Cow<'a, [u8]>> + Sync);

#[derive(Default)]
pub struct TextureTable {
    /// Each with its place in `images`.
    textures: Vec<(Texture, usize)>,
    images: IndexMap<(Option<&'static str>, Ingredients), Option<Recipe>>,
    /// Each with its name for a warning.
    origins: IndexMap<Origin, String>,
}

impl TextureTable {
    /// Returns the index for a material.
    pub fn add(&mut self, mapping: Texture, origin: Origin, name: &str) -> u32 {
        self.add_made(mapping, [Some((origin, name)), None], None)
    }

    pub fn add_made(&mut self, mapping: Texture, from: [Option<(Origin, &str)>; 2], recipe: Option<Recipe>) -> u32 {
        let ingredients = from.map(|one| one.map(|(origin, name)| self.origins.insert_full(origin, name.to_owned()).0));
        let (image, _) = self.images.insert_full((recipe.map(|(name, _)| name), ingredients), recipe);
        self.textures.push((mapping, image));
        self.textures.len() as u32 - 1
    }

    /// An image that cannot be read is named in a warning, and its materials do without it.
    pub fn decode_into(self, model: &mut Model, sources: &Sources, embedded: Option<ReadEmbedded>) -> Result<()> {
        let origins: Vec<&Origin> = self.origins.keys().collect();
        let images: Vec<(Ingredients, Option<Recipe>)> =
            self.images.iter().map(|(key, &recipe)| (key.1, recipe)).collect();
        let measure =
            |origin: &&Origin| with_bytes(origin, sources, embedded, |bytes| Ok(Encoded::open(bytes)?.size()));
        let sizes: Vec<(u32, u32)> = origins.par_iter().map(|origin| measure(origin).unwrap_or_default()).collect();
        let texels = |&origin: &usize| u64::from(sizes[origin].0) * u64::from(sizes[origin].1);
        limits::texels(images.iter().filter_map(|(from, _)| from.iter().flatten().map(texels).max()).sum())?;

        let mut uses_left = vec![0; origins.len()];
        images.iter().flat_map(|(from, _)| from).flatten().for_each(|&origin| uses_left[origin] += 1);
        let (mut decoded, mut placed) = (vec![None; origins.len()], Vec::new());
        let mut tried = 0;
        // They go a few at a time, so that the images are not all held twice.
        for batch in images.chunks(2 * rayon::current_num_threads()) {
            // Origins are numbered in the order of their first use.
            let needed =
                batch.iter().flat_map(|(from, _)| from).flatten().fold(tried, |end, &origin| end.max(origin + 1));
            let new = std::mem::replace(&mut tried, needed)..needed;
            let read: Vec<_> =
                origins[new.clone()].par_iter().map(|at| with_bytes(at, sources, embedded, decode)).collect();
            for (origin, image) in new.zip(read) {
                if let (Ok(_), Origin::File(place)) = (&image, origins[origin]) {
                    sources.mark_used(place);
                }
                let warn = |cause| {
                    model.warnings.push(format!("The texture {:?} is left out: {cause:#}.", self.origins[origin]))
                };
                decoded[origin] = image.map_err(warn).ok();
            }
            let made: Vec<_> = batch.par_iter().map(|&(from, recipe)| make(from, recipe, &decoded)).collect();
            for image in made.iter().map(Option::as_deref) {
                let (width, height) = image.map_or((0, 0), RgbaImage::dimensions);
                placed.push((model.texels.len() as u32, width, height));
                model
                    .texels
                    .extend(image.iter().flat_map(|image| image.as_chunks().0).map(|&texel| u32::from_le_bytes(texel)));
            }
            for &origin in batch.iter().flat_map(|(from, _)| from).flatten() {
                uses_left[origin] -= 1;
                decoded[origin].take_if(|_| uses_left[origin] == 0);
            }
        }
        for &(mapping, image) in &self.textures {
            let (first_texel, width, height) = placed[image];
            model.textures.push(Texture { first_texel, width, height, ..mapping });
        }
        drop_lost_textures(model);
        Ok(())
    }
}

fn with_bytes<T>(
    origin: &Origin,
    sources: &Sources,
    embedded: Option<ReadEmbedded>,
    use_them: impl Fn(&[u8]) -> Result<T>,
) -> Result<T> {
    match origin {
        Origin::File(place) => use_them(&sources.read(place)?),
        Origin::Embedded(number) => use_them(&embedded.context("it is missing")?(*number)?),
    }
}

/// Nothing if none of its ingredients could be read.
fn make(from: Ingredients, recipe: Option<Recipe>, decoded: &[Option<RgbaImage>]) -> Option<Cow<'_, RgbaImage>> {
    let images = from.map(|origin| decoded[origin?].as_ref());
    let first = images.into_iter().flatten().next()?;
    Some(recipe.map_or(Cow::Borrowed(first), |(_, make)| Cow::Owned(make(images))))
}

fn drop_lost_textures(model: &mut Model) {
    let is_lost = |texture: u32| texture != NONE && model.textures[texture as usize].width == 0;
    for (_, material) in &mut model.materials {
        // Its factor is white, and its map was mostly black.
        if is_lost(material.emission_texture) {
            material.emission = Vec3::ZERO;
        }
        material.textures_mut().into_iter().filter(|texture| is_lost(**texture)).for_each(|texture| *texture = NONE);
    }
    let given = model.parameters.values_mut().flat_map(|own| own.values_mut());
    given.for_each(|given| _ = given.texture.take_if(|texture| is_lost(*texture)));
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
