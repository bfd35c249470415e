//! Imports PLY files: positions, normals, texture coordinates, and colours of vertices or of faces.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use glam::{Vec2, Vec3, Vec4};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Property, PropertyAccess, PropertyAccessResult};

use super::sources::Sources;
use super::textures::{Decode, TextureTable};
use super::{Model, Primitive, limits};
use crate::abi::Texture;
use crate::files;

const DAMAGED: &str = "it is not valid PLY, or is cut off. Export it again";

/// A vertex or a face.
struct Element {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
    color: Vec4,
    corners: Vec<u32>,
    /// MeshLab gives a face's own texture coordinates.
    corner_uvs: Vec<f32>,
    /// Among the header's textures.
    image: usize,
}

impl PropertyAccess for Element {
    fn new() -> Self {
        let (position, normal, uv, corners, corner_uvs) = Default::default();
        Self { position, normal, uv, color: Vec4::ONE, corners, corner_uvs, image: 0 }
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let number = property.to_f32_lossy().unwrap_or_default();
        let full_scale = match property {
            Property::Float(_) | Property::Double(_) => 1.0,
            Property::UShort(_) => 65535.0,
            _ => 255.0,
        };
        match (name.trim_start_matches("diffuse_").trim_start_matches("texture_"), property) {
            ("x", _) => self.position.x = number,
            ("y", _) => self.position.y = number,
            ("z", _) => self.position.z = number,
            ("nx", _) => self.normal.x = number,
            ("ny", _) => self.normal.y = number,
            ("nz", _) => self.normal.z = number,
            ("s" | "u", _) => self.uv.x = number,
            ("t" | "v", _) => self.uv.y = 1.0 - number,
            ("red" | "r", _) => self.color.x = number / full_scale,
            ("green" | "g", _) => self.color.y = number / full_scale,
            ("blue" | "b", _) => self.color.z = number / full_scale,
            ("vertex_indices" | "vertex_index", list) => self.corners = list.to_u32_list().unwrap_or(vec![u32::MAX; 3]),
            ("texnumber", _) => self.image = number as usize,
            ("texcoord", Property::ListFloat(list)) => self.corner_uvs = list,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

pub fn import(bytes: &[u8], name: &str, sources: &Sources) -> Result<Model> {
    // Otherwise it is text, which an editor has saved in its own way.
    let is_as_exported = bytes.starts_with(b"ply") && bytes.contains(&b'\n');
    let text = (!is_as_exported).then(|| files::decode_text(bytes).replace("\r\n", "\n").replace('\r', "\n"));
    let bytes = text.as_ref().map_or(bytes, String::as_bytes);
    // Comments come in any encoding.
    let (head, rest) = bytes.split_at(bytes.windows(10).position(|word| word == b"end_header").context(DAMAGED)?);
    let head = files::decode_text(head);
    let (parser, mut reader) = (Parser::<Element>::new(), Reader::new(head.as_bytes().chain(rest)));
    let header = parser.read_header(&mut reader).ok().context("its header is not valid PLY. Export it again")?;
    limits::triangles(header.elements.get("face").map_or(0, |faces| faces.count as u64))?;
    let images: Vec<&str> =
        header.comments.iter().filter_map(|comment| comment.trim().strip_prefix("TextureFile ")).collect();

    let (mut shape, mut corners) = (Primitive::default(), vec![Primitive::default(); images.len().max(1)]);
    for (kind, definition) in &header.elements {
        ensure!(
            definition.count <= bytes.len(),
            "it claims {} of {kind:?}, and is too short for them. Export it again",
            definition.count
        );
        let has = |names: &[&str]| names.iter().any(|&name| definition.properties.contains_key(name));
        let [has_normals, has_uvs, has_colors] =
            [&["nx"][..], &["s", "u", "texture_u"], &["red", "r", "diffuse_red"]].map(has);
        // In batches, since an element is several times the size of what is kept of it.
        for first in (0..definition.count).step_by(1 << 16) {
            let batch = ElementDef { count: (definition.count - first).min(1 << 16), ..definition.clone() };
            for element in parser.read_payload_for_element(&mut reader, &batch, &header).ok().context(DAMAGED)? {
                let color = has_colors.then(|| Primitive::linear_color(element.color.truncate()));
                if kind == "vertex" {
                    shape.positions.push(element.position);
                    shape.normals.extend(has_normals.then_some(element.normal));
                    shape.uvs[0].extend(has_uvs.then_some(element.uv));
                    shape.colors.extend(color);
                } else if kind == "face" {
                    let image = element.image.min(corners.len() - 1);
                    add_face(&element, color, &mut shape, &mut corners[image])?;
                }
            }
        }
    }

    if corners.iter().all(|own| own.triangles.is_empty()) {
        corners = vec![shape];
    }
    let (mut model, mut table) = (Model::of_shape(name, corners.remove(0)), TextureTable::default());
    for (index, shape) in corners.into_iter().enumerate() {
        let material = model.add_material(images[index + 1], model.materials[0].1);
        model.meshes[0].push(Primitive { material, ..shape });
    }
    for (image, (_, material)) in images.into_iter().zip(&mut model.materials) {
        let load = |decode: Decode| decode(&sources.read(image)?);
        material.base_color = Vec3::ONE;
        material.base_color_texture = table.add(Texture::unmoved(), image.to_owned(), image.to_owned(), load);
    }
    table.decode_into(&mut model)?;
    Ok(model)
}

/// A face with a colour or texture coordinates of its own cannot share vertices, and goes to `corners`.
fn add_face(face: &Element, color: Option<Vec4>, shape: &mut Primitive, corners: &mut Primitive) -> Result<()> {
    let points: Option<Vec<Vec3>> =
        face.corners.iter().map(|&index| shape.positions.get(index as usize).copied()).collect();
    let points = points
        .with_context(|| format!("a face uses a vertex beyond its {}. Export it again", shape.positions.len()))?;
    let triangles = triangulate(&points);
    if color.is_none() && face.corner_uvs.is_empty() && corners.triangles.is_empty() {
        shape.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| face.corners[corner])));
        return Ok(());
    }
    let first = corners.positions.len();
    corners.triangles.extend(triangles.iter().map(|triangle| triangle.map(|corner| (first + corner) as u32)));
    for (corner, index) in face.corners.iter().map(|&index| index as usize).enumerate() {
        let own_uv = face.corner_uvs.get(2 * corner..2 * corner + 2).map(|uv| Vec2::new(uv[0], 1.0 - uv[1]));
        corners.positions.push(points[corner]);
        corners.normals.extend(shape.normals.get(index));
        corners.uvs[0].push(own_uv.or(shape.uvs[0].get(index).copied()).unwrap_or_default());
        corners.colors.extend(shape.colors.get(index).copied().or(color));
    }
    Ok(())
}

/// Any simple polygon, keeping its winding.
fn triangulate(points: &[Vec3]) -> Vec<[usize; 3]> {
    let fan: Vec<[usize; 3]> = (2..points.len()).map(|corner| [0, corner - 1, corner]).collect();
    let area = |&[a, b, c]: &[usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]);
    let normal: Vec3 = fan.iter().map(area).sum();
    if !fan.iter().any(|triangle| area(triangle).dot(normal) < 0.0) {
        return fan;
    }
    let ((across, up), mut indices) = (normal.normalize().any_orthonormal_pair(), Vec::<usize>::new());
    earcut::Earcut::new().earcut(points.iter().map(|point| [point.dot(across), point.dot(up)]), &[], &mut indices);
    let wound = |&[a, b, c]: &[usize; 3]| if area(&[a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] };
    indices.as_chunks().0.iter().map(wound).collect()
}
