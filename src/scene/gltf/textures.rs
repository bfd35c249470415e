//! glTF's references to textures.

use glam::{Mat2, Vec2};
use gltf::image::Source;
use gltf::texture::{MagFilter, WrappingMode};
use serde::Deserialize;
use serde_json::Value;

use super::{File, fetch};
use crate::abi::{self, NONE, Texture};
use crate::scene::textures::TextureTable;

/// The index for a material's `textureInfo`, or NONE if it is absent.
pub fn add<'a>(file: &'a File, info: &Value, table: &mut TextureTable<'a>) -> u32 {
    let Some(texture) = info["index"].as_u64().and_then(|index| file.document.textures().nth(index as usize)) else {
        return NONE;
    };
    let of_extension =
        |name: &str| file.document.images().nth(texture.extension_value(name)?["source"].as_u64()? as usize);
    let image =
        texture.source().or_else(|| of_extension("EXT_texture_webp")).or_else(|| of_extension("KHR_texture_basisu"));
    let Some(image) = image else { return NONE };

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
    let name = image.name().map_or_else(|| format!("image {}", image.index()), str::to_owned);
    table.add(mapping, image.index().to_string(), name, move |decode| match image.source() {
        Source::View { view, .. } => decode(file.view(&view)?),
        Source::Uri { uri, .. } => decode(&fetch(file.sources, uri)?),
    })
}
