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
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Node, Root};
use gltf::{Document, Glb};
use memmap2::Mmap;

use super::sources::Sources;
use super::{Model, limits};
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
    "EXT_texture_webp",
    meshes::INSTANCING,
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

pub fn import(bytes: Mmap, sources: &Sources) -> Result<Model> {
    let file = File::read(bytes, sources)?;
    let mut model = Model::default();
    let ignored = file.document.extensions_used().filter(|name| !READ_EXTENSIONS.contains(name));
    model.warnings.extend(ignored.map(|name| format!("The extension {name} is ignored.")));
    nodes::read(&file, &mut model)?;
    materials::read(&file, &mut model)?;
    Ok(model)
}

impl<'a> File<'a> {
    fn read(bytes: Mmap, sources: &'a Sources) -> Result<Self> {
        let damaged = |cause: gltf::Error| anyhow!("it is not valid glTF ({cause}). Export it again");
        let binary = bytes.starts_with(b"glTF").then(|| Glb::from_slice(&bytes)).transpose().map_err(damaged)?;
        let (text, mut blob) = binary.map_or((bytes[..].into(), None), |binary| (binary.json, binary.bin));
        let mut json = Root::from_str(&files::decode_text(&text)).map_err(|cause| damaged(cause.into()))?;
        check_claims(&json)?;
        // The crate refuses a required extension that it does not know, but the scene is worth seeing, with a warning.
        json.extensions_required.clear();
        let load = |buffer: &gltf::json::Buffer| {
            let is_fallback =
                |name: &&str| buffer.extensions.as_ref().is_some_and(|all| all.others.contains_key(*name));
            match &buffer.uri {
                _ if compression::MESHOPT.iter().any(is_fallback) => Ok(Vec::new()),
                Some(uri) => fetch(sources, uri),
                None => Ok(blob.take().unwrap_or_default().into_owned()),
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

/// Accessors can be shared, sparse or compressed, so a small file can ask for any amount of memory.
fn check_claims(json: &Root) -> Result<()> {
    let count = |accessor: Option<Index<gltf::json::Accessor>>| {
        accessor.and_then(|index| json.get(index)).map_or(0, |found| found.count.0)
    };
    let triangles = |primitive: &Primitive| {
        let corners = count(primitive.indices.or(primitive.attributes.get(&Valid(Semantic::Positions)).copied()));
        match primitive.mode {
            Valid(Mode::Triangles) => corners / 3,
            Valid(Mode::TriangleStrip | Mode::TriangleFan) => corners,
            _ => 0,
        }
    };
    limits::triangles(
        json.meshes.iter().flat_map(|mesh| &mesh.primitives).map(triangles).fold(0, u64::saturating_add),
    )?;

    let copies = |node: &Node| {
        let attributes = node.extensions.as_ref()?.others.get(meshes::INSTANCING)?["attributes"].as_object()?;
        attributes.values().map(|index| count(index.as_u64().map(|index| Index::new(index as u32)))).max()
    };
    let objects = json.nodes.iter().filter(|node| node.mesh.is_some()).map(|node| copies(node).unwrap_or(1));
    limits::objects(objects.fold(0, u64::saturating_add))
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
