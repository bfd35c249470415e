//! glTF textures. Each image is decoded once, and only if a material uses it.

use anyhow::{Context, Result, ensure};
use glam::{Mat2, Vec2};
use gltf::texture::{MagFilter, WrappingMode};
use image::RgbaImage;
use indexmap::IndexSet;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::File;
use crate::abi::{self, NONE, Texture};
use crate::scene::Model;

pub struct TextureTable<'a> {
    file: &'a File<'a>,
    /// Each with its place in `images`.
    textures: Vec<(Texture, usize)>,
    images: IndexSet<usize>,
}

impl<'a> TextureTable<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, textures: Vec::new(), images: IndexSet::new() }
    }

    /// The index for a material's `textureInfo`, or NONE if it is absent.
    pub fn add(&mut self, info: &Value) -> u32 {
        let Some(texture) = info["index"].as_u64().and_then(|index| self.file.document.textures().nth(index as usize))
        else {
            return NONE;
        };
        let webp = texture
            .extension_value("EXT_texture_webp")
            .and_then(|webp| webp["source"].as_u64())
            .map(|index| index as usize);
        let Some(image) = texture.source().map(|image| image.index()).or(webp) else { return NONE };

        let transform = &info["extensions"]["KHR_texture_transform"];
        let rotation = Mat2::from_angle(-transform["rotation"].as_f64().unwrap_or(0.0) as f32);
        let axes = rotation * Mat2::from_diagonal(Vec2::deserialize(&transform["scale"]).unwrap_or(Vec2::ONE));
        let wrap = |mode: WrappingMode| match mode {
            WrappingMode::Repeat => abi::WRAP_REPEAT,
            WrappingMode::ClampToEdge => abi::WRAP_CLAMP,
            WrappingMode::MirroredRepeat => abi::WRAP_MIRROR,
        };
        let mapping = Texture {
            u_axis: axes.x_axis,
            v_axis: axes.y_axis,
            offset: Vec2::deserialize(&transform["offset"]).unwrap_or_default(),
            uv_set: transform["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0) as u32,
            wrap_u: wrap(texture.sampler().wrap_s()),
            wrap_v: wrap(texture.sampler().wrap_t()),
            nearest: (texture.sampler().mag_filter() == Some(MagFilter::Nearest)).into(),
            ..Texture::default()
        };
        self.textures.push((mapping, self.images.insert_full(image).0));
        self.textures.len() as u32 - 1
    }

    /// An image that cannot be read is named in a warning, and its materials do without it.
    pub fn decode_into(self, model: &mut Model) -> Result<()> {
        let indices: Vec<usize> = self.images.iter().copied().collect();
        let decoded: Vec<Result<RgbaImage>> = indices.par_iter().map(|&index| self.decode(index)).collect();

        let mut placed = Vec::new();
        for image in decoded {
            let image = image.map_err(|cause| model.warnings.push(format!("{cause:#}."))).ok();
            placed.push(image.as_ref().map(|image| (model.texels.len() as u32, image.width(), image.height())));
            model.texels.extend(image.iter().flat_map(RgbaImage::pixels).map(|pixel| u32::from_le_bytes(pixel.0)));
            ensure!(
                model.texels.len() < u32::MAX as usize,
                "its textures have more than 4 billion texels together. Scale them down"
            );
        }
        for &(mapping, image) in &self.textures {
            let (first_texel, width, height) = placed[image].unwrap_or_default();
            model.textures.push(Texture { first_texel, width, height, ..mapping });
        }
        for texture in model.materials.iter_mut().flat_map(|(_, material)| material.textures_mut()) {
            if *texture != NONE && model.textures[*texture as usize].width == 0 {
                *texture = NONE;
            }
        }
        Ok(())
    }

    fn decode(&self, index: usize) -> Result<RgbaImage> {
        let image =
            self.file.document.images().nth(index).context("A texture names an image that the file does not have")?;
        let decode = || -> Result<RgbaImage> {
            let decoded = match image.source() {
                gltf::image::Source::View { view, .. } => image::load_from_memory(self.file.view(&view)?),
                gltf::image::Source::Uri { uri, .. } => image::load_from_memory(&self.file.fetch(uri)?),
            };
            Ok(decoded?.into_rgba8())
        };
        decode().with_context(|| {
            format!(
                "The texture {:?} is left out",
                image.name().map_or_else(|| format!("image {index}"), str::to_owned)
            )
        })
    }
}
