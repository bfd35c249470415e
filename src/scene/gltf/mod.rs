//! Imports glTF and GLB files.

mod animation;
mod materials;
mod meshes;
mod textures;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::Engine;
use glam::{Affine3A, DMat4, Vec3};
use gltf::camera::Projection;
use gltf::{Document, Gltf};
use rayon::prelude::*;

use self::animation::{Animation, Placement, rest_matrix};
use super::Model;
use crate::files;
use crate::settings::Camera;

const READ_EXTENSIONS: [&str; 12] = [
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_scatter",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_volume",
    "KHR_materials_volume_scatter",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
];

/// Without a decoder for these there is no geometry to show.
const COMPRESSION_EXTENSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];

/// A parsed file, with its buffers.
struct File<'a> {
    document: Document,
    buffers: Vec<Vec<u8>>,
    folder: &'a Path,
}

pub fn import(path: &Path) -> Result<Model> {
    let file = File::read(path)?;
    let mut model = Model::default();
    let ignored = file.document.extensions_used().filter(|name| !READ_EXTENSIONS.contains(name));
    model.warnings.extend(ignored.map(|name| format!("The extension {name} is ignored.")));
    if file.document.skins().len() > 0
        || file
            .document
            .meshes()
            .any(|mesh| mesh.weights().is_some_and(|weights| weights.iter().any(|&weight| weight != 0.0)))
    {
        model.warnings.push("Skins and morph targets are not applied: meshes are shown at rest.".to_owned());
    }

    let (used_meshes, camera) = place_nodes(&file, &mut model)?;
    model.meshes = used_meshes.par_iter().map(|mesh| meshes::read(&file, mesh)).collect::<Result<_>>()?;
    let skipped = used_meshes.iter().map(|mesh| mesh.primitives().len()).sum::<usize>()
        - model.meshes.iter().map(Vec::len).sum::<usize>();
    if skipped > 0 {
        model.warnings.push(format!("{skipped} sets of points or lines have no surface, and are left out."));
    }
    materials::read(&file, &mut model)?;
    if let Some((camera, placement)) = camera {
        add_camera(&camera, placement, &mut model);
    }
    Ok(model)
}

impl<'a> File<'a> {
    fn read(path: &'a Path) -> Result<Self> {
        let mut bytes = std::fs::read(path).map_err(|cause| anyhow!("{}. Check the path", cause.kind()))?;
        if !bytes.starts_with(b"glTF") {
            bytes = files::decode_text(&bytes).into_bytes();
        }
        let damaged = |cause: gltf::Error| anyhow!("it is not valid glTF ({cause}). Export it again");
        let Gltf { document, mut blob } = Gltf::from_slice_without_validation(&bytes).map_err(damaged)?;
        drop(bytes);

        if let Some(name) = document.extensions_required().find(|name| COMPRESSION_EXTENSIONS.contains(name)) {
            bail!("its meshes are compressed with {name}. Export it again without compression");
        }
        // The crate refuses any other required extension, but the scene is still worth seeing, with a warning.
        let mut json = document.into_json();
        json.extensions_required.clear();
        let mut file = Self {
            document: Document::from_json(json).map_err(damaged)?,
            buffers: Vec::new(),
            folder: files::folder_of(path),
        };

        let load = |buffer: gltf::Buffer| match buffer.source() {
            gltf::buffer::Source::Bin => Ok(blob.take().unwrap_or_default()),
            gltf::buffer::Source::Uri(uri) => file.fetch(uri),
        };
        file.buffers = file.document.buffers().map(load).collect::<Result<_>>()?;
        Ok(file)
    }

    /// The contents of a data URI, or of a file beside the scene.
    fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            return base64::engine::general_purpose::STANDARD
                .decode(data)
                .context("its embedded data is damaged. Export it again");
        }
        let path = self.folder.join(urlencoding::decode(uri)?.replace('\\', "/"));
        ensure!(path.is_file(), "{path:?} is missing. Keep it beside the scene, or export a .glb");
        Ok(fs_err::read(path)?)
    }

    fn view(&self, view: &gltf::buffer::View) -> Result<&[u8]> {
        let bytes = self.buffers[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        bytes.context("its binary data is cut off. Copy or export it again")
    }
}

type PlacedCamera<'a> = (gltf::Camera<'a>, Placement);

fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}

/// Adds the default scene's objects. Returns the meshes that they use, in the model's order, and the first camera.
fn place_nodes<'a>(file: &'a File, model: &mut Model) -> Result<(Vec<gltf::Mesh<'a>>, Option<PlacedCamera<'a>>)> {
    let document = &file.document;
    let roots = document.default_scene().or(document.scenes().next()).into_iter().flat_map(|scene| scene.nodes());
    let mut pending: Vec<(gltf::Node, Placement)> = roots.map(|node| (node, Placement::default())).collect();
    let mut animation = Animation::read(file, &mut model.warnings);
    pending.reverse();
    let mut is_placed = vec![false; document.nodes().len()];
    let (mut meshes, mut mesh_indices, mut camera) = (Vec::new(), HashMap::new(), None);

    while let Some((node, parent)) = pending.pop() {
        ensure!(
            !std::mem::replace(&mut is_placed[node.index()], true),
            "node {} has two parents, or is its own ancestor. Export it again",
            node.index()
        );
        let world =
            Placement { at_rest: parent.at_rest * rest_matrix(&node), track: animation.take_track(&node, &parent) };
        if let Some(mesh) = node.mesh() {
            let name = node.name().or(mesh.name()).map_or_else(|| format!("Object {}", node.index()), str::to_owned);
            let index = *mesh_indices.entry(mesh.index()).or_insert_with(|| {
                meshes.push(mesh);
                meshes.len() - 1
            });
            for copy in meshes::copies(file, &node)? {
                model.place(&name, index, affine(world.at_rest) * copy);
                if let Some(track) = world.track.clone() {
                    model.animate_last(move |time| affine(track(time)) * copy);
                }
            }
        }
        camera = camera.or(node.camera().map(|camera| (camera, world.clone())));
        let first_child = pending.len();
        pending.extend(node.children().map(|child| (child, world.clone())));
        pending[first_child..].reverse();
    }
    Ok((meshes, camera))
}

fn add_camera(camera: &gltf::Camera, placement: Placement, model: &mut Model) {
    let transform = affine(placement.at_rest);
    let (position, forward) = (Vec3::from(transform.translation), -Vec3::from(transform.z_axis).normalize());
    // glTF has no target, so orbit about the middle of the objects ahead.
    let centers = model.objects.iter().filter_map(|object| {
        Some(object.world_from_object.transform_point3(*model.meshes[object.mesh].first()?.positions.first()?))
    });
    let mut depths: Vec<f32> = centers
        .map(|center| (center - position).dot(forward))
        .filter(|depth| depth.is_finite() && *depth > 0.0)
        .collect();
    depths.sort_by(f32::total_cmp);
    // Too near a target would lose the direction to rounding.
    let depth = depths.get(depths.len() / 2).copied().unwrap_or(1.0).max(position.length() * 0.1);

    let (field_of_view, orthographic_height) = match camera.projection() {
        Projection::Perspective(perspective) => (perspective.yfov().to_degrees(), None),
        Projection::Orthographic(orthographic) => (35.0, Some(2.0 * orthographic.ymag().abs())),
    };
    let placed = move |transform: Affine3A| Camera {
        position: transform.translation.into(),
        target: (transform.translation - transform.z_axis.normalize() * depth).into(),
        up: transform.y_axis.normalize().into(),
        field_of_view,
        orthographic_height,
    };
    match placed(transform).validate() {
        Ok(()) => model.camera = Some(placed(transform)),
        Err(cause) => model.warnings.push(format!("The file's camera is ignored: {cause}.")),
    }
    if let Some(track) = placement.track {
        model.camera_track = Some(std::sync::Arc::new(move |time| placed(affine(track(time)))));
    }
}
