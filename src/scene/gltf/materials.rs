//! glTF materials and their extensions.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{Vec3, Vec4};
use gltf::material::AlphaMode;
use serde::Deserialize;
use serde_json::Value;

use super::{File, textures};
use crate::abi::{self, Material};
use crate::scene::material::INFINITE_INDEX;
use crate::scene::textures::TextureTable;
use crate::scene::{Given, Model};
use crate::settings::{Amount, ParameterSource};

/// Adds the file's materials in order, and then glTF's default one.
pub fn read(file: &File, parameters: &[ParameterSource], model: &mut Model) -> Result<()> {
    let mut table = TextureTable::default();
    let worn: std::collections::HashSet<usize> =
        model.meshes.iter().flatten().map(|primitive| primitive.material).collect();
    for (index, material) in file.document.materials().enumerate() {
        let name = material.name().map_or_else(|| format!("Material {index}"), str::to_owned);
        // As plain JSON, every texture reference has the same shape.
        let json = &file.json["materials"][index];
        let extensions = &json["extensions"];
        let texture = &mut |info: &Value| {
            if worn.contains(&index) { textures::add(file, info, &file.uv_sets[index], &mut table) } else { abi::NONE }
        };
        let mut converted = with_layers(with_textures(factors(&material), json, texture), extensions, texture);
        if let Some(older) = extensions.get("KHR_materials_pbrSpecularGlossiness") {
            converted = with_specular_glossiness(converted, older, texture);
        }
        let diffuse_share = number(&extensions["KHR_materials_diffuse_transmission"]["diffuseTransmissionFactor"]);
        if let Some(volume) = Volume::read(&material, extensions) {
            converted = volume.fill(converted, diffuse_share);
        }
        // An unlit material has its base colour and nothing else.
        if converted.unlit != 0 {
            converted.emission = Vec3::ZERO;
        }
        let mut warn = |path: &str| {
            model.warnings.push(format!(
                "Ignored in the material {name:?}: {path}, which is no number, colour or texture of this file."
            ))
        };
        let sources = parameters.iter().filter(|_| worn.contains(&index));
        let given: BTreeMap<String, Given> =
            sources.filter_map(|source| declared(json, source, texture, &mut warn)).collect();
        let index = model.add_material(&name, converted);
        model.parameters.extend((!given.is_empty()).then_some((index, given)));
    }
    if worn.contains(&model.materials.len()) {
        model.add_material("Default", Material::metal(Vec3::ONE, 1.0));
    }
    table.decode_into(model, file.sources, Some(&|image| textures::embedded_image(file, image)))
}

fn unit(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

fn factors(material: &gltf::Material) -> Material {
    let pbr = material.pbr_metallic_roughness();
    let color = Vec4::from(pbr.base_color_factor()).map(unit);
    Material {
        metallic: unit(pbr.metallic_factor()),
        specular: material.specular().map_or(1.0, |specular| unit(specular.specular_factor())),
        specular_color: material
            .specular()
            .map_or(Vec3::ONE, |specular| Vec3::from(specular.specular_color_factor()).max(Vec3::ZERO)),
        transmission: material.transmission().map_or(0.0, |transmission| unit(transmission.transmission_factor())),
        // An index of 0 stands for infinity.
        ior: material.ior().map_or(1.5, |ior| if ior == 0.0 { INFINITE_INDEX } else { ior.max(1.0) }),
        thin: material.volume().is_none_or(|volume| volume.thickness_factor() == 0.0).into(),
        emission: (Vec3::from(material.emissive_factor()) * material.emissive_strength().unwrap_or(1.0))
            .max(Vec3::ZERO),
        double_sided: material.double_sided().into(),
        normal_scale: material.normal_texture().map_or(1.0, |normal| normal.scale()),
        alpha: color.w,
        alpha_cutoff: material.alpha_cutoff().unwrap_or(0.5),
        alpha_mode: match material.alpha_mode() {
            AlphaMode::Opaque => abi::ALPHA_OPAQUE,
            AlphaMode::Mask => abi::ALPHA_MASK,
            AlphaMode::Blend => abi::ALPHA_BLEND,
        },
        ..Material::plastic(color.truncate(), unit(pbr.roughness_factor()))
    }
}

type AddTexture<'a> = &'a mut dyn FnMut(&Value) -> u32;

/// A parameter that the kernels declare, if the material gives it a value or a texture. `warn` is given each place that cannot be read.
fn declared(
    material: &Value,
    source: &ParameterSource,
    texture: AddTexture,
    mut warn: impl FnMut(&str),
) -> Option<(String, Given)> {
    let at = |path: &Option<String>| material.pointer(&format!("/{}", path.as_ref()?));
    // A colour may come with alpha.
    let amount = |value: &Value| {
        Amount::deserialize(value).or_else(|_| Vec4::deserialize(value).map(|color| Amount(color.truncate()))).ok()
    };
    let given = Given {
        value: at(&source.value).and_then(amount).filter(|value| value.0.is_finite()),
        texture: at(&source.texture).map(texture).filter(|&index| index != abi::NONE),
    };
    for (path, is_read) in [(&source.value, given.value.is_some()), (&source.texture, given.texture.is_some())] {
        path.iter().filter(|_| !is_read && at(path).is_some()).for_each(|path| warn(path));
    }
    (given != Given::default()).then(|| (source.name.clone(), given))
}

fn with_textures(material: Material, json: &Value, texture: AddTexture) -> Material {
    let (pbr, extensions) = (&json["pbrMetallicRoughness"], &json["extensions"]);
    Material {
        base_color_texture: texture(&pbr["baseColorTexture"]),
        metallic_roughness_texture: texture(&pbr["metallicRoughnessTexture"]),
        transmission_texture: texture(&extensions["KHR_materials_transmission"]["transmissionTexture"]),
        specular_texture: texture(&extensions["KHR_materials_specular"]["specularTexture"]),
        specular_color_texture: texture(&extensions["KHR_materials_specular"]["specularColorTexture"]),
        emission_texture: texture(&json["emissiveTexture"]),
        normal_texture: texture(&json["normalTexture"]),
        ..material
    }
}

fn with_layers(material: Material, extensions: &Value, texture: AddTexture) -> Material {
    let (coat, sheen) = (&extensions["KHR_materials_clearcoat"], &extensions["KHR_materials_sheen"]);
    Material {
        coat: unit(number(&coat["clearcoatFactor"])),
        coat_roughness: unit(number(&coat["clearcoatRoughnessFactor"])),
        coat_normal_scale: coat["clearcoatNormalTexture"].get("scale").map_or(1.0, number),
        coat_texture: texture(&coat["clearcoatTexture"]),
        coat_roughness_texture: texture(&coat["clearcoatRoughnessTexture"]),
        coat_normal_texture: texture(&coat["clearcoatNormalTexture"]),
        sheen_color: Vec3::deserialize(&sheen["sheenColorFactor"]).unwrap_or_default().map(unit),
        sheen_roughness: unit(number(&sheen["sheenRoughnessFactor"])),
        sheen_color_texture: texture(&sheen["sheenColorTexture"]),
        sheen_roughness_texture: texture(&sheen["sheenRoughnessTexture"]),
        unlit: extensions.get("KHR_materials_unlit").is_some().into(),
        ..material
    }
}

/// With an infinite index, the specular colour is the reflectance itself.
fn with_specular_glossiness(material: Material, older: &Value, texture: AddTexture) -> Material {
    let color = Vec4::deserialize(&older["diffuseFactor"]).unwrap_or(Vec4::ONE).map(unit);
    let packed = texture(&older["specularGlossinessTexture"]);
    Material {
        base_color: color.truncate(),
        alpha: color.w,
        base_color_texture: texture(&older["diffuseTexture"]),
        metallic: 0.0,
        metallic_roughness_texture: abi::NONE,
        ior: INFINITE_INDEX,
        specular: 1.0,
        specular_color: Vec3::deserialize(&older["specularFactor"]).unwrap_or(Vec3::ONE).map(unit),
        roughness: 1.0 - unit(older.get("glossinessFactor").map_or(1.0, number)),
        specular_color_texture: packed,
        gloss_texture: packed,
        ..material
    }
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap_or(0.0) as f32
}

/// The inside of an object, from the volume extension and either draft of the scatter extension.
struct Volume {
    extinction: Vec3,
    /// The colour that light has after scattering many times, if it scatters.
    color: Option<Vec3>,
    anisotropy: f32,
    /// Only the later draft has it.
    strength: Option<f32>,
}

impl Volume {
    fn read(material: &gltf::Material, extensions: &Value) -> Option<Self> {
        let volume = material.volume().filter(|volume| volume.attenuation_distance().is_finite())?;
        let later = extensions.get("KHR_materials_scatter");
        let scatter = later.unwrap_or(&extensions["KHR_materials_volume_scatter"]);
        let color = scatter.get("multiscatterColor").or(scatter.get("multiscatterColorFactor"));
        let distance = volume.attenuation_distance().max(1e-12);
        Some(Self {
            extinction: Vec3::from(volume.attenuation_color())
                .map(|left| left.clamp(1e-30, 1.0).recip().ln() / distance),
            color: color
                .and_then(|color| Vec3::deserialize(color).ok())
                .or(later.map(|_| Vec3::ONE))
                .map(|color| color.map(unit)),
            anisotropy: number(&scatter["scatterAnisotropy"]).clamp(-0.99, 0.99),
            strength: later.map(|later| unit(number(&later["scatterStrengthFactor"]))),
        })
    }

    /// Behind a surface that refracts it is a medium, and behind a diffuse one it is subsurface scattering.
    fn fill(&self, material: Material, diffuse_share: f32) -> Material {
        let share = self.strength.unwrap_or(unit(diffuse_share));
        match self.color.filter(|_| share > 0.0 && (diffuse_share > 0.0 || material.transmission == 0.0)) {
            Some(subsurface_color) => Material {
                subsurface: share,
                subsurface_color,
                // A channel that is not attenuated at all would have no end to its steps.
                subsurface_radius: self
                    .extinction
                    .max(Vec3::splat(1e-4 * self.extinction.max_element()).max(Vec3::splat(1e-9)))
                    .recip(),
                transmission: 0.0,
                ..material
            },
            None => {
                let scattering = self.extinction * self.color.unwrap_or_default().map(|color| self.albedo(color));
                Material {
                    absorption: self.extinction - scattering,
                    scattering,
                    anisotropy: self.anisotropy,
                    ..material
                }
            }
        }
    }

    /// Of one scattering event, by van de Hulst's relation. The later draft allows for the anisotropy.
    fn albedo(&self, color: f32) -> f32 {
        let (color, anisotropy) = self.strength.map_or((color, 0.0), |strength| (color * strength, self.anisotropy));
        let s = 4.09712 + 4.20863 * color - (9.59217 + 41.6808 * color + 17.7126 * color * color).sqrt();
        if color > 0.0 { unit((1.0 - s * s) / (1.0 - anisotropy * s * s)) } else { 0.0 }
    }
}
