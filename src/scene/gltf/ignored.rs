//! Names whatever a glTF file asks for that does not reach the picture.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{File, compression, meshes};
use crate::scene::Model;
use crate::settings::ParameterSource;

/// The extensions of materials that are read, each with the fields that are honoured.
/// A volume's thickness texture is among them, since it only stands in for the thickness that rays measure.
const OF_MATERIALS: [(&str, &str); 12] = [
    (
        "KHR_materials_clearcoat",
        "clearcoatFactor clearcoatTexture clearcoatRoughnessFactor clearcoatRoughnessTexture clearcoatNormalTexture",
    ),
    ("KHR_materials_diffuse_transmission", "diffuseTransmissionFactor"),
    ("KHR_materials_emissive_strength", "emissiveStrength"),
    ("KHR_materials_ior", "ior"),
    (
        "KHR_materials_pbrSpecularGlossiness",
        "diffuseFactor diffuseTexture specularFactor glossinessFactor specularGlossinessTexture",
    ),
    ("KHR_materials_scatter", "scatterStrengthFactor multiscatterColor multiscatterColorFactor scatterAnisotropy"),
    ("KHR_materials_sheen", "sheenColorFactor sheenColorTexture sheenRoughnessFactor sheenRoughnessTexture"),
    ("KHR_materials_specular", "specularFactor specularTexture specularColorFactor specularColorTexture"),
    ("KHR_materials_transmission", "transmissionFactor transmissionTexture"),
    ("KHR_materials_unlit", ""),
    ("KHR_materials_volume", "thicknessFactor thicknessTexture attenuationDistance attenuationColor"),
    ("KHR_materials_volume_scatter", "multiscatterColor multiscatterColorFactor scatterAnisotropy"),
];

const OTHERS: [&str; 11] = [
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "EXT_texture_webp",
    meshes::INSTANCING,
    compression::DRACO,
    compression::MESHOPT[0],
    compression::MESHOPT[1],
];

/// By extension.
type Honoured<'a> = BTreeMap<&'a str, Vec<&'a str>>;

/// Those above, and the fields from which the kernels' own parameters are read.
fn honoured_fields(parameters: &[ParameterSource]) -> Honoured<'_> {
    let mut honoured = Honoured::from_iter(OF_MATERIALS.map(|(name, fields)| (name, fields.split(' ').collect())));
    for path in parameters.iter().flat_map(|source| [&source.value, &source.texture]).flatten() {
        if let ["extensions", extension, field, ..] = path.split('/').collect::<Vec<_>>()[..] {
            honoured.entry(extension).or_default().push(field);
        }
    }
    honoured
}

pub fn in_file(file: &File, parameters: &[ParameterSource], model: &Model) -> Vec<String> {
    let honoured = honoured_fields(parameters);
    let is_read = |name: &&str| OTHERS.contains(name) || honoured.contains_key(name);
    let unread = file.document.extensions_used().filter(|name| !is_read(name));
    let mut warnings: Vec<String> = unread.map(|name| format!("The extension {name} is ignored.")).collect();

    let mut materials_by_loss: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for index in BTreeSet::from_iter(model.meshes.iter().flatten().map(|primitive| primitive.material)) {
        let (name, material) = &model.materials[index];
        let has_too_many_uvs = file.uv_sets.get(index).is_some_and(|sets| sets.are_too_many);
        let losses = losses(&file.json["materials"][index], material, &honoured).into_iter();
        for loss in losses.chain(has_too_many_uvs.then(|| "a third set of texture coordinates".to_owned())) {
            materials_by_loss.entry(loss).or_default().push(name);
        }
    }
    warnings.extend(materials_by_loss.into_iter().map(|(loss, names)| {
        let others = if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        format!("Ignored in the material {:?}{others}: {loss}.", names[0])
    }));

    let primitives = || list(&file.json["meshes"]).flat_map(|mesh| list(&mesh["primitives"]));
    let mut morphed = primitives().flat_map(|primitive| list(&primitive["targets"])).flat_map(fields);
    if morphed.any(|(name, _)| name.starts_with("TEXCOORD_") || name.starts_with("COLOR_")) {
        warnings.push(
            "Morph targets move positions and normals. Their texture coordinates and colours are ignored.".to_owned(),
        );
    }
    if file.document.meshes().flat_map(|mesh| meshes::surfaces(&mesh)).any(|one| {
        meshes::has_tangents_of_its_own(
            file,
            &one,
            one.material().index().is_some_and(|index| model.parameters.contains_key(&index)),
        )
    }) {
        warnings.push("The file's tangents differ from those of its texture coordinates, and are ignored.".to_owned());
    }
    warnings
}

fn list(json: &Value) -> impl Iterator<Item = &Value> {
    json.as_array().into_iter().flatten()
}

fn fields(json: &Value) -> impl Iterator<Item = (&String, &Value)> {
    json.as_object().into_iter().flatten()
}

fn losses(json: &Value, material: &crate::abi::Material, honoured: &Honoured) -> Vec<String> {
    let (extensions, mut losses) = (&json["extensions"], Vec::new());
    for (&extension, read) in honoured {
        let is_known = |name: &str| read.contains(&name) || ["extras", "extensions"].contains(&name);
        // A white factor changes nothing.
        let is_lost = |(name, value): &(&String, &Value)| !is_known(name) && **value != serde_json::json!([1, 1, 1]);
        losses.extend(fields(&extensions[extension]).filter(is_lost).map(|(name, _)| name.clone()));
    }
    let is_set = |value: &Value| value.as_f64().is_some_and(|number| number != 0.0);
    let (draft, later) = (&extensions["KHR_materials_volume_scatter"], &extensions["KHR_materials_scatter"]);
    let wants_scattering = draft.is_object() || is_set(&later["scatterStrengthFactor"]);
    let has_subsurface = material.subsurface > 0.0;
    let scatters = has_subsurface || (material.has_medium() && material.scattering.max_element() > 0.0);
    let others = [
        (json.get("occlusionTexture").is_some(), "baked occlusion, since paths find that shade themselves"),
        (
            wants_scattering && !scatters,
            "scattering, which needs a volume with a thickness and an attenuation distance",
        ),
        (
            is_set(&extensions["KHR_materials_diffuse_transmission"]["diffuseTransmissionFactor"]) && !has_subsurface,
            "diffuse transmission, which needs a scattering volume",
        ),
        (
            has_subsurface && [draft, later].iter().any(|one| is_set(&one["scatterAnisotropy"])),
            "scatterAnisotropy below a surface",
        ),
    ];
    losses.extend(others.into_iter().filter(|(is_lost, _)| *is_lost).map(|(_, loss)| loss.to_owned()));
    losses
}
