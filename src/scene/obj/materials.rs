//! MTL materials, with the PBR extension, as glTF's.

use std::path::Path;

use glam::{Vec2, Vec3};
use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};

use super::library::{Definition, Map};
use crate::abi::{self, Material, NONE, Texture};
use crate::scene::material::INFINITE_INDEX;
use crate::scene::sources::Sources;
use crate::scene::textures::{Origin, Recipe, TextureTable};

/// A height map's white is this many texels above its black.
const BUMP_HEIGHT: f32 = 4.0;
const PLAIN_GREY: Vec3 = Vec3::splat(0.8);

/// The colour for a material whose map turns out to be missing. Black beside a map is a placeholder.
pub fn color_without_map(definition: &Definition) -> Option<Vec3> {
    let color = definition.color("kd").filter(|color| *color != Vec3::ZERO).unwrap_or(PLAIN_GREY);
    definition.map(&["map_kd"]).map(|_| color.min(Vec3::ONE))
}

pub fn convert(definition: &Definition, sources: &Sources, table: &mut TextureTable) -> Material {
    let mut add = |maps: [Option<Map>; 2], recipe: Recipe| {
        let Some(mapping) = maps.iter().flatten().next().map(mapping) else { return NONE };
        let base = definition.library.parent().unwrap_or(Path::new(""));
        let from =
            maps.each_ref().map(|map| map.as_ref().map(|map| (Origin::File(sources.locate(base, map.file)), map.file)));
        table.add_made(mapping, from, Some(recipe))
    };
    let (number, map) = (|key| definition.number(key), |keys: &[&str]| definition.map(keys));
    let share = |key| number(key).unwrap_or(0.0).min(1.0);

    // Blender writes its roughness and metal maps under the keys of other things.
    let roughness_map = map(&["map_pr"]).or(map(&["map_ns"]).filter(|_| number("ns").is_none()));
    let metal_map = map(&["map_pm"]).or(map(&["map_refl", "refl"]).filter(|_| definition.is_blenders));
    let bumps = map(&["norm", "map_norm", "map_kn", "map_bump", "bump"]);
    let shininess = number("ns").map(|exponent| 1.0 - (exponent.min(1000.0) / 1000.0).sqrt());
    // MeshLab and photogrammetry programs write `Tr 1` for opaque.
    let opacity = number("d").or(number("tr").filter(|&clear| clear < 1.0).map(|clear| 1.0 - clear)).unwrap_or(1.0);
    // A map takes the place of its number.
    let has_mask = map(&["map_d"]).is_some();
    let glow = if map(&["map_ke"]).is_some() { Vec3::ONE } else { Vec3::ZERO };
    let color = if map(&["map_kd"]).is_some() { Vec3::ONE } else { definition.color("kd").unwrap_or(PLAIN_GREY) };
    let material = Material {
        metallic: if metal_map.is_some() { 1.0 } else { share("pm") },
        roughness: if roughness_map.is_some() { 1.0 } else { number("pr").or(shininess).unwrap_or(0.5).min(1.0) },
        normal_scale: bumps.as_ref().map_or(1.0, |map| map.pair("-bm", Vec2::ONE).x),
        base_color_texture: add([map(&["map_kd"]), map(&["map_d"])], ("colour", with_alpha)),
        metallic_roughness_texture: add([roughness_map, metal_map], ("finish", finish)),
        emission_texture: add([map(&["map_ke"]), None], ("colour", with_alpha)),
        normal_texture: add([bumps, None], ("normal", normal_map)),
        emission: definition.color("ke").filter(|light| *light != Vec3::ZERO).unwrap_or(glow),
        specular: definition.color("ks").map_or(1.0, |specular| (2.0 * specular.max_element()).min(1.0)),
        ior: number("ni").filter(|&index| index > 1.0).unwrap_or(1.5),
        alpha: if has_mask { 1.0 } else { opacity.min(1.0) },
        alpha_mode: if has_mask || opacity < 1.0 { abi::ALPHA_BLEND } else { abi::ALPHA_OPAQUE },
        coat: share("pc"),
        coat_roughness: share("pcr"),
        sheen_color: definition.color("ps").unwrap_or_default().min(Vec3::ONE),
        sheen_roughness: 0.5,
        double_sided: 1,
        ..Material::plastic(color.min(Vec3::ONE), 0.5)
    };
    with_illumination_model(material, definition, has_mask)
}

fn with_illumination_model(material: Material, definition: &Definition, has_mask: bool) -> Material {
    let model = definition.number("illum").map(|model| model as u32);
    let is_physical = ["pr", "pm"].into_iter().any(|key| definition.number(key).is_some());
    if definition.is_blenders {
        // Blender marks metal with models 3 and 6, and keeps its share in `Ka`. Its `d` is always alpha.
        let metal = definition.number("ka").filter(|_| matches!(model, Some(3 | 6)) && !is_physical);
        return Material { metallic: material.metallic.max(metal.unwrap_or(0.0).min(1.0)), ..material };
    }
    // Traced reflections and refractions are sharp unless the material says otherwise.
    let has_roughness = is_physical || definition.number("ns").is_some() || material.metallic_roughness_texture != NONE;
    let roughness = if has_roughness { material.roughness } else { 0.0 };
    // Exporters disagree on whether a bright `Tf` is clear or opaque, so only its hue is taken.
    let filter = definition.color("tf").map(|filter| filter / filter.max_element()).filter(|hue| hue.is_finite());
    let glass = |transmission: f32, base_color: Vec3, refracts: bool| Material {
        transmission,
        base_color: filter.filter(|hue| *hue != Vec3::ONE).unwrap_or(base_color),
        thin: (!refracts).into(),
        roughness,
        specular: 1.0,
        alpha: 1.0,
        alpha_mode: abi::ALPHA_OPAQUE,
        ..material
    };
    let is_clear = material.base_color.max_element() < 0.05 && filter.is_some() && definition.number("ni") > Some(1.0);
    match (model, definition.color("ks")) {
        (Some(0 | 1), _) if !is_physical => Material { specular: 0.0, ..material },
        // With an infinite index, the specular colour is the reflectance itself.
        (Some(3 | 5 | 8), Some(reflectance)) if !is_physical && reflectance != Vec3::ZERO => Material {
            ior: INFINITE_INDEX,
            specular: 1.0,
            specular_color: reflectance.min(Vec3::ONE),
            roughness,
            ..material
        },
        _ if has_mask => material,
        // In these models `d` is no hole in the surface.
        (Some(model @ (4 | 6 | 7 | 9)), _) if material.alpha < 1.0 && !is_clear => {
            glass(1.0 - material.alpha, material.base_color, matches!(model, 6 | 7))
        }
        (Some(6 | 7), _) => glass(1.0, Vec3::ONE, true),
        // Maya gives model 4 to opaque materials too.
        (Some(4 | 9), _) if is_clear => glass(1.0, Vec3::ONE, false),
        _ => material,
    }
}

fn mapping(map: &Map) -> Texture {
    let (scale, offset) = (map.pair("-s", Vec2::ONE), map.pair("-o", Vec2::ZERO));
    let wrap = if map.is_clamped() { abi::WRAP_CLAMP } else { abi::WRAP_REPEAT };
    // OBJ's v runs up the image.
    Texture {
        u_axis: Vec2::X * scale,
        v_axis: Vec2::Y * scale,
        offset: Vec2::new(offset.x, 1.0 - scale.y - offset.y),
        wrap_u: wrap,
        wrap_v: wrap,
        ..Texture::default()
    }
}

/// Joins two images at the size of the larger. A missing one is white.
fn merged(images: [Option<&RgbaImage>; 2], join: impl Fn([u8; 4], [u8; 4]) -> [u8; 4]) -> RgbaImage {
    let (width, height) = images.into_iter().flatten().map(RgbaImage::dimensions).max().unwrap_or((1, 1));
    let resize = |image: &RgbaImage| imageops::resize(image, width, height, FilterType::Triangle);
    let resized = images.map(|image| image.filter(|image| image.dimensions() != (width, height)).map(resize));
    let [one, other] = [0, 1].map(|index| resized[index].as_ref().or(images[index]));
    let texel = |image: Option<&RgbaImage>, x, y| image.map_or([255; 4], |image| image.get_pixel(x, y).0);
    RgbaImage::from_fn(width, height, |x, y| Rgba(join(texel(one, x, y), texel(other, x, y))))
}

/// The mask is in the second image's alpha if that has any, and otherwise in its brightness.
fn with_alpha(images: [Option<&RgbaImage>; 2]) -> RgbaImage {
    let has_alpha = images[1].is_some_and(|mask| mask.pixels().any(|texel| texel[3] < 255));
    merged(images, |[r, g, b, _], mask| [r, g, b, mask[if has_alpha { 3 } else { 1 }]])
}

fn finish(images: [Option<&RgbaImage>; 2]) -> RgbaImage {
    merged(images, |roughness, metal| [255, roughness[1], metal[1], 255])
}

/// Blender writes normal maps as bump maps. Only a grey one holds heights.
fn normal_map([image, _]: [Option<&RgbaImage>; 2]) -> RgbaImage {
    let image = image.cloned().unwrap_or_default();
    if image.pixels().any(|texel| texel[2].abs_diff(texel[0]) > 32) {
        return image;
    }
    let (width, height) = image.dimensions();
    let level = |x: u32, y: u32| f32::from(image.get_pixel(x % width, y % height)[1]) / 255.0 * BUMP_HEIGHT;
    RgbaImage::from_fn(width, height, |x, y| {
        let slope =
            Vec3::new(level(x + width - 1, y) - level(x + 1, y), level(x, y + 1) - level(x, y + height - 1), 2.0);
        Rgba((slope.normalize() * 127.5 + 128.0).extend(255.0).to_array().map(|part| part as u8))
    })
}
