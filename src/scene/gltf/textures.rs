//! glTF's references to textures.

use std::borrow::Cow;

use anyhow::{Context, Result};
use glam::{Mat2, Vec2};
use gltf::texture::{MagFilter, WrappingMode};
use serde::Deserialize;
use serde_json::Value;

use super::{File, buffers};
use crate::abi::{self, NONE, Texture};
use crate::scene::textures::{Origin, TextureTable};

/// A vertex has room for two sets of texture coordinates. These are the file's sets that a material has there.
pub struct UvSets {
    pub kept: [u32; 2],
    pub are_too_many: bool,
}

impl UvSets {
    pub fn of(material: &Value) -> Self {
        let extensions = material["extensions"].as_object().into_iter().flat_map(|all| all.values());
        let owners = [&material["pbrMetallicRoughness"], material].into_iter().chain(extensions);
        let is_read =
            |name: &str| name.ends_with("Texture") && !["occlusionTexture", "thicknessTexture"].contains(&name);
        let textures = owners.filter_map(Value::as_object).flatten().filter(|(name, _)| is_read(name));
        let mut used: indexmap::IndexSet<u32> = textures.map(|(_, info)| uv_set(info)).collect();
        let are_too_many = used.len() > 2;
        used.extend([0, 1]);
        Self { kept: [used[0].min(used[1]), used[0].max(used[1])], are_too_many }
    }
}

fn uv_set(info: &Value) -> u32 {
    info["extensions"]["KHR_texture_transform"]["texCoord"].as_u64().or(info["texCoord"].as_u64()).unwrap_or(0) as u32
}

/// The index for a material's `textureInfo`, or NONE if it is absent.
pub fn add(file: &File, info: &Value, sets: &UvSets, table: &mut TextureTable) -> u32 {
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
        uv_set: (uv_set(info) == sets.kept[1]).into(),
        wrap_u: wrap(texture.sampler().wrap_s()),
        wrap_v: wrap(texture.sampler().wrap_t()),
        nearest: (texture.sampler().mag_filter() == Some(MagFilter::Nearest)).into(),
        ..Texture::default()
    };
    let name = image.name().map_or_else(|| format!("image {}", image.index()), str::to_owned);
    let stored = &file.document.as_json().images[image.index()];
    let place = stored.uri.as_ref().and_then(|uri| buffers::locate(file.sources, uri));
    table.add(mapping, place.map_or(Origin::Embedded(image.index()), Origin::File), &name)
}

pub fn embedded_image<'a>(file: &'a File, index: usize) -> Result<Cow<'a, [u8]>> {
    let root = file.document.as_json();
    let Some(view) = root.images[index].buffer_view.and_then(|view| root.get(view)) else {
        return buffers::embedded(root.images[index].uri.as_ref().context("it has no data")?);
    };
    let (offset, length) = (view.byte_offset.unwrap_or_default().0 as usize, view.byte_length.0 as usize);
    Ok(file.buffers.slice(view.buffer.value(), offset, length)?.into())
}
