//! Imports glTF and GLB files.

mod animation;
mod compression;
mod deformation;
mod materials;
mod meshes;
mod nodes;
mod textures;

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use gltf::{Document, Gltf};

use super::Model;
use super::sources::Sources;
use crate::files;

const READ_EXTENSIONS: [&str; 21] = [
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_scatter",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_materials_volume_scatter",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    compression::DRACO,
    compression::MESHOPT[0],
    compression::MESHOPT[1],
];

/// A parsed file, with its buffers.
struct File<'a> {
    document: Document,
    buffers: Vec<Vec<u8>>,
    sources: &'a Sources<'a>,
}

pub fn import(bytes: Vec<u8>, sources: &Sources) -> Result<Model> {
    let file = File::read(bytes, sources)?;
    let mut model = Model::default();
    let ignored = file.document.extensions_used().filter(|name| !READ_EXTENSIONS.contains(name));
    model.warnings.extend(ignored.map(|name| format!("The extension {name} is ignored.")));
    nodes::read(&file, &mut model)?;
    materials::read(&file, &mut model)?;
    Ok(model)
}

impl<'a> File<'a> {
    fn read(mut bytes: Vec<u8>, sources: &'a Sources) -> Result<Self> {
        if !bytes.starts_with(b"glTF") {
            bytes = files::decode_text(&bytes).into_bytes();
        }
        let damaged = |cause: gltf::Error| anyhow!("it is not valid glTF ({cause}). Export it again");
        let Gltf { document, mut blob } = Gltf::from_slice_without_validation(&bytes).map_err(damaged)?;
        drop(bytes);

        let mut json = document.into_json();
        // The crate refuses a required extension that it does not know, but the scene is worth seeing, with a warning.
        json.extensions_required.clear();
        let load = |buffer: &gltf::json::Buffer| {
            let is_fallback =
                |name: &&str| buffer.extensions.as_ref().is_some_and(|all| all.others.contains_key(*name));
            match &buffer.uri {
                _ if compression::MESHOPT.iter().any(is_fallback) => Ok(Vec::new()),
                Some(uri) => fetch(sources, uri),
                None => Ok(blob.take().unwrap_or_default()),
            }
        };
        let mut buffers = json.buffers.iter().map(load).collect::<Result<_>>()?;
        compression::unpack(&mut json, &mut buffers)?;
        Ok(Self { document: Document::from_json(json).map_err(damaged)?, buffers, sources })
    }

    fn view(&self, view: &gltf::buffer::View) -> Result<&[u8]> {
        let bytes = self.buffers[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        bytes.context("its binary data is cut off. Copy or export it again")
    }
}

/// The contents of a data URI, or of a file beside the scene.
fn fetch(sources: &Sources, uri: &str) -> Result<Vec<u8>> {
    match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
        Some((_, data)) => base64::engine::general_purpose::STANDARD
            .decode(data)
            .context("its embedded data is damaged. Export it again"),
        None => sources.read(&urlencoding::decode(uri)?),
    }
}
