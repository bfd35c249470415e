//! MTL materials, with the PBR extension, as glTF's.

use std::sync::LazyLock;

use anyhow::Result;
use glam::{DVec3, Vec2, Vec3};
use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};
use regex::Regex;
use ufbx::MaterialMap;

use crate::abi::{self, Material, NONE, Texture};
use crate::scene::sources::Sources;
use crate::scene::textures::TextureTable;

/// A height map's white is this many texels above its black.
const BUMP_HEIGHT: f32 = 4.0;

fn color(map: &MaterialMap) -> Option<Vec3> {
    map.has_value.then(|| DVec3::new(map.value_vec4.x, map.value_vec4.y, map.value_vec4.z).as_vec3().max(Vec3::ZERO))
}

fn image(map: &MaterialMap) -> Option<&ufbx::Texture> {
    map.texture.as_deref()
}

/// A map takes the place of its number.
fn share(map: &MaterialMap, default: f32) -> f32 {
    if map.texture.is_some() { 1.0 } else { color(map).map_or(default, |value| value.x.min(1.0)) }
}

/// Black beside a map is a placeholder.
pub fn color_without_map(material: &ufbx::Material) -> Vec3 {
    let map = &material.pbr.base_color;
    color(map).filter(|color| *color != Vec3::ZERO || map.texture.is_none()).unwrap_or(Vec3::splat(0.8)).min(Vec3::ONE)
}

/// Blender has conventions of its own: models 3 and 6 are metal by `Ka` or `map_refl`, and `d` is always alpha.
pub fn convert<'a>(
    material: &ufbx::Material,
    is_blenders: bool,
    sources: &'a Sources,
    table: &mut TextureTable<'a>,
) -> Material {
    let pbr = &material.pbr;
    let number = |name: &str| material.element.props.find_prop(name).map(|found| found.value_vec4.x as f32);
    let mut add = |textures: [Option<&ufbx::Texture>; 2], kind: &str, make: fn([Option<RgbaImage>; 2]) -> RgbaImage| {
        let Some(first) = textures.iter().flatten().next() else { return NONE };
        let names = textures.map(|texture| Some(file_name(texture?)));
        let (key, name) = (format!("{kind} {names:?}"), file_name(first));
        table.add(mapping(first), key, name, move |decode| {
            let [one, other] = names.each_ref().map(|name| name.as_ref().map(|name| decode(&sources.read(name)?)));
            Result::Ok(make([one.transpose()?, other.transpose()?]))
        })
    };
    let textured = |map: &MaterialMap, default: Vec3| {
        if map.texture.is_some() { Vec3::ONE } else { color(map).unwrap_or(default) }
    };

    // Illumination models 4, 6, 7 and 9 are glass, and then `d` is not a hole in the surface.
    let is_model = |models: &[f32]| number("illum").is_some_and(|model| models.contains(&model));
    let is_glass = !is_blenders && is_model(&[4.0, 6.0, 7.0, 9.0]) && pbr.opacity.texture.is_none();
    let opacity = if pbr.opacity.has_value {
        share(&pbr.opacity, 1.0)
    } else {
        // MeshLab and photogrammetry programs write `Tr 1` for opaque.
        1.0 - number("Tr").filter(|clear| (0.0..1.0).contains(clear)).unwrap_or(0.0)
    };
    let reflection = material.textures.iter().find(|map| is_blenders && map.material_prop == "refl");
    let metal_map = image(&pbr.metalness).or(reflection.map(|map| &*map.texture));
    let metallic = number("Pm").or(number("Ka").filter(|_| is_blenders && is_model(&[3.0, 6.0]))).unwrap_or(0.0);
    let has_holes = pbr.opacity.texture.is_some() || (opacity < 1.0 && !is_glass);
    let has_finish = pbr.roughness.texture.is_some() && number("Ns").is_none() || metal_map.is_some();
    let shininess = number("Ns").map(|exponent| 1.0 - (exponent.clamp(0.0, 1000.0) / 1000.0).sqrt());
    let roughness = number("Pr").or(shininess).unwrap_or(0.5).clamp(0.0, 1.0);
    Material {
        base_color_texture: add([image(&pbr.base_color), image(&pbr.opacity)], "color", with_alpha),
        metallic_roughness_texture: if has_finish {
            add([image(&pbr.roughness), metal_map], "finish", finish)
        } else {
            NONE
        },
        emission_texture: add([image(&pbr.emission_color), None], "color", with_alpha),
        normal_texture: add([image(&pbr.normal_map), None], "normal", normal_map),
        normal_scale: pbr.normal_map.texture.as_ref().and_then(|map| option(map, "bm")).map_or(1.0, |scale| scale.x),
        emission: color(&pbr.emission_color)
            .filter(|light| *light != Vec3::ZERO)
            .unwrap_or(textured(&pbr.emission_color, Vec3::ZERO)),
        metallic: if metal_map.is_some() { 1.0 } else { metallic.clamp(0.0, 1.0) },
        roughness: if has_finish && pbr.roughness.texture.is_some() { 1.0 } else { roughness },
        specular: color(&pbr.specular_color).map_or(1.0, |specular| (2.0 * specular.max_element()).min(1.0)),
        ior: number("Ni").filter(|&index| index > 1.0).unwrap_or(1.5),
        transmission: if is_glass { 1.0 - opacity } else { 0.0 },
        alpha: if has_holes { opacity } else { 1.0 },
        alpha_mode: if has_holes { abi::ALPHA_BLEND } else { abi::ALPHA_OPAQUE },
        coat: number("Pc").unwrap_or(0.0).clamp(0.0, 1.0),
        coat_roughness: number("Pcr").unwrap_or(0.0).clamp(0.0, 1.0),
        sheen_color: color(&pbr.sheen_color).unwrap_or_default().min(Vec3::ONE),
        sheen_roughness: 0.5,
        double_sided: 1,
        ..Material::plastic(textured(&pbr.base_color, Vec3::splat(0.8)).min(Vec3::ONE), 0.5)
    }
}

/// All that follows the options. The library's own name loses its first words to the last option.
fn file_name(texture: &ufbx::Texture) -> String {
    static OPTIONS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(-[A-Za-z]+(\s+(-?[0-9.]+|on|off|[rgbmlz])\b)*\s+)*").expect("it is a valid expression")
    });
    let whole = texture.element.props.find_prop("obj|args").map_or(&texture.relative_filename, |line| &line.value_str);
    OPTIONS.replace(whole, "").into_owned()
}

/// One of a map's options, such as `-s 2 2`.
fn option(texture: &ufbx::Texture, name: &str) -> Option<Vec2> {
    texture.element.props.find_prop(name).map(|found| Vec2::new(found.value_vec4.x as f32, found.value_vec4.y as f32))
}

fn mapping(texture: &ufbx::Texture) -> Texture {
    let (scale, offset) = (option(texture, "s").unwrap_or(Vec2::ONE), option(texture, "o").unwrap_or_default());
    // OBJ's v runs up the image.
    Texture {
        u_axis: Vec2::X * scale,
        v_axis: Vec2::Y * scale,
        offset: Vec2::new(offset.x, 1.0 - scale.y - offset.y),
        ..Texture::default()
    }
}

/// Joins two images at the size of the larger. A missing one is white.
fn merged(images: [Option<RgbaImage>; 2], join: impl Fn([u8; 4], [u8; 4]) -> [u8; 4]) -> RgbaImage {
    let (width, height) = images.iter().flatten().map(RgbaImage::dimensions).max().unwrap_or((1, 1));
    let fit = |image: RgbaImage| {
        if image.dimensions() == (width, height) {
            image
        } else {
            imageops::resize(&image, width, height, FilterType::Triangle)
        }
    };
    let [one, other] = images.map(|image| image.map(fit));
    let texel = |image: &Option<RgbaImage>, x, y| image.as_ref().map_or([255; 4], |image| image.get_pixel(x, y).0);
    RgbaImage::from_fn(width, height, |x, y| Rgba(join(texel(&one, x, y), texel(&other, x, y))))
}

/// The mask is in the second image's alpha if that has any, and otherwise in its brightness.
fn with_alpha(images: [Option<RgbaImage>; 2]) -> RgbaImage {
    let has_alpha = images[1].as_ref().is_some_and(|mask| mask.pixels().any(|texel| texel[3] < 255));
    merged(images, |[r, g, b, _], mask| [r, g, b, mask[if has_alpha { 3 } else { 1 }]])
}

fn finish(images: [Option<RgbaImage>; 2]) -> RgbaImage {
    merged(images, |roughness, metal| [255, roughness[1], metal[1], 255])
}

/// Blender writes normal maps as bump maps. Only a grey one holds heights.
fn normal_map([image, _]: [Option<RgbaImage>; 2]) -> RgbaImage {
    let image = image.unwrap_or_default();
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
