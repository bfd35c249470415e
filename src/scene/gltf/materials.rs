//! glTF materials and their extensions.

use anyhow::Result;
use glam::{Vec3, Vec4};
use gltf::material::AlphaMode;
use serde::Deserialize;
use serde_json::Value;

use super::File;
use super::textures::TextureTable;
use crate::abi::{self, Material};
use crate::scene::Model;

/// Adds the file's materials in order, and then glTF's default one.
pub fn read(file: &File, model: &mut Model) -> Result<()> {
    let mut textures = TextureTable::new(file);
    for (index, (material, json)) in file.document.materials().zip(&file.document.as_json().materials).enumerate() {
        let name = material.name().map_or_else(|| format!("Material {index}"), str::to_owned);
        // As plain JSON, every texture reference has the same shape, and draft extensions are within reach.
        let json = serde_json::to_value(json)?;
        let mut converted = with_textures(factors(&material), &json, &mut textures);
        if let Some((share, color, radius)) = subsurface(&material, &json["extensions"]) {
            converted = Material {
                subsurface: share,
                subsurface_color: color,
                subsurface_radius: radius,
                transmission: 0.0,
                ..converted
            };
        } else if material
            .volume()
            .is_some_and(|volume| volume.attenuation_distance().is_finite() && volume.attenuation_color() != [1.0; 3])
        {
            model.warnings.push(format!("The absorption inside {name:?} is ignored."));
        } else if json["extensions"]["KHR_materials_diffuse_transmission"]["diffuseTransmissionFactor"].as_f64()
            > Some(0.0)
        {
            model
                .warnings
                .push(format!("The diffuse transmission of {name:?} is ignored, as it has no scattering volume."));
        }
        model.add_material(&name, converted);
    }
    if model.meshes.iter().flatten().any(|primitive| primitive.material == model.materials.len()) {
        model.add_material("Default", Material::metal(Vec3::ONE, 1.0));
    }
    textures.decode_into(model)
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
        ior: material.ior().map_or(1.5, |ior| if ior == 0.0 { 1e4 } else { ior.max(1.0) }),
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

fn with_textures(material: Material, json: &Value, textures: &mut TextureTable) -> Material {
    let (pbr, extensions) = (&json["pbrMetallicRoughness"], &json["extensions"]);
    Material {
        base_color_texture: textures.add(&pbr["baseColorTexture"]),
        metallic_roughness_texture: textures.add(&pbr["metallicRoughnessTexture"]),
        transmission_texture: textures.add(&extensions["KHR_materials_transmission"]["transmissionTexture"]),
        specular_texture: textures.add(&extensions["KHR_materials_specular"]["specularTexture"]),
        specular_color_texture: textures.add(&extensions["KHR_materials_specular"]["specularColorTexture"]),
        emission_texture: textures.add(&json["emissiveTexture"]),
        normal_texture: textures.add(&json["normalTexture"]),
        ..material
    }
}

/// The share, colour and radius of subsurface scattering, from either draft of the scatter extension.
fn subsurface(material: &gltf::Material, extensions: &Value) -> Option<(f32, Vec3, Vec3)> {
    let number = |value: &Value| unit(value.as_f64().unwrap_or(0.0) as f32);
    let color = |scatter: &Value| {
        Vec3::deserialize(scatter.get("multiscatterColor").or(scatter.get("multiscatterColorFactor"))?).ok()
    };
    let (share, color) = match extensions.get("KHR_materials_scatter") {
        Some(scatter) => (number(&scatter["scatterStrengthFactor"]), color(scatter).unwrap_or(Vec3::ONE)),
        None => (
            number(&extensions["KHR_materials_diffuse_transmission"]["diffuseTransmissionFactor"]),
            color(extensions.get("KHR_materials_volume_scatter")?)?,
        ),
    };
    let volume = material.volume().filter(|volume| share > 0.0 && volume.attenuation_distance().is_finite())?;
    // A channel that is not attenuated at all would have no end to its steps.
    let radius = Vec3::from(volume.attenuation_color())
        .map(|left| -volume.attenuation_distance().max(0.0) / left.min(0.9999).ln());
    Some((share, color.map(unit), radius))
}
