//! Imports glTF and GLB files.

mod animation;
mod buffers;
mod compression;
mod deformation;
mod ignored;
mod materials;
mod meshes;
mod nodes;
mod textures;
mod tidy;

use anyhow::Result;
use gltf::Document;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked::Valid;
use gltf::json::{Index, Node, Root};
use serde_json::Value;

use self::buffers::Buffers;
use self::textures::UvSets;
use super::sources::Sources;
use super::{Model, limits};
use crate::files;
use crate::settings::ParameterSource;

/// A parsed file, with its buffers.
struct File<'a> {
    document: Document,
    /// The same as plain JSON, where draft extensions are within reach, and numbers have all their digits.
    json: Value,
    buffers: Buffers<'a>,
    /// For each material.
    uv_sets: Vec<UvSets>,
    sources: &'a Sources<'a>,
}

pub fn import(bytes: &[u8], sources: &Sources, parameters: &[ParameterSource]) -> Result<Model> {
    let mut model = Model::default();
    let file = File::read(bytes, sources, &mut model.warnings)?;
    let json = file.document.as_json();
    let named = json.images.iter().map(|image| &image.uri).chain(json.buffers.iter().map(|buffer| &buffer.uri));
    named.flatten().filter_map(|uri| buffers::locate(sources, uri)).for_each(|place| sources.protect(&place));
    nodes::read(&file, &mut model)?;
    materials::read(&file, parameters, &mut model)?;
    model.warnings.extend(ignored::in_file(&file, parameters, &model));
    Ok(model)
}

impl<'a> File<'a> {
    fn read(bytes: &'a [u8], sources: &'a Sources, warnings: &mut Vec<String>) -> Result<Self> {
        let (text, chunk) = if bytes.starts_with(b"glTF") { tidy::split_chunks(bytes)? } else { (bytes, None) };
        let mut json: Value = serde_json::from_str(&files::decode_names(text)).map_err(tidy::not_valid)?;
        let mut root = tidy::parse(&mut json, warnings)?;
        check_claims(&root)?;
        let mut buffers = Buffers::new(&mut root.buffers, chunk, sources);
        compression::unpack(&mut root, &mut buffers)?;
        tidy::validate(&root)?;
        // Embedded data is most of the text, and is not needed twice.
        (json["buffers"], json["images"]) = (Value::Null, Value::Null);
        let uv_sets = (0..root.materials.len()).map(|index| UvSets::of(&json["materials"][index])).collect();
        Ok(Self { document: Document::from_json_without_validation(root), json, buffers, uv_sets, sources })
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
