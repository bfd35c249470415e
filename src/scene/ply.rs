//! Imports PLY files: positions, normals, texture coordinates, and colours of vertices or of faces.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use glam::{DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult};

use super::sources::Sources;
use super::textures::{Origin, TextureTable};
use super::{Model, Primitive, limits, origin};
use crate::abi::Texture;
use crate::files;

const DAMAGED: &str = "it is not valid PLY, or is cut off. Export it again";
/// Elements are read this many at a time, since one is several times the size of what is kept of it.
const BATCH: usize = 1 << 16;

/// A vertex or a face.
struct Element {
    position: DVec3,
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
        let exact = if let Property::Double(exact) = property { exact } else { number.into() };
        match (name.trim_start_matches("diffuse_").trim_start_matches("texture_"), property) {
            ("x", _) => self.position.x = exact,
            ("y", _) => self.position.y = exact,
            ("z", _) => self.position.z = exact,
            ("nx", _) => self.normal.x = number,
            ("ny", _) => self.normal.y = number,
            ("nz", _) => self.normal.z = number,
            ("s" | "u", _) => self.uv.x = number,
            ("t" | "v", _) => self.uv.y = 1.0 - number,
            ("red" | "r", _) => self.color.x = number / full_scale,
            ("green" | "g", _) => self.color.y = number / full_scale,
            ("blue" | "b", _) => self.color.z = number / full_scale,
            // A strip marks its breaks with -1.
            ("vertex_indices" | "vertex_index" | "vertex_list" | "vertices" | "indices", Property::ListInt(list)) => {
                self.corners = bytemuck::cast_vec(list)
            }
            ("vertex_indices" | "vertex_index" | "vertex_list" | "vertices" | "indices", list) => {
                self.corners = list.to_u32_list().unwrap_or(vec![u32::MAX; 3])
            }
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
    let resaved = || files::lines(&files::decode_names(bytes)).collect::<Vec<_>>().join("\n").into_bytes();
    let bytes = if is_as_exported { Cow::Borrowed(bytes) } else { resaved().into() };
    let last_line = memchr::memmem::find(&bytes, b"end_header").context(DAMAGED)?;
    let (head, body) =
        bytes.split_at(memchr::memchr(b'\n', &bytes[last_line..]).map_or(bytes.len(), |at| last_line + at + 1));
    let (head, mut warnings) = (files::decode_names(head), Vec::new());
    let header = read_header(&head, &mut warnings)?;
    limits::triangles(header.elements.get("face").map_or(0, |faces| faces.count as u64))?;
    let images: Vec<&str> = head.lines().filter_map(texture_file).collect();

    let (parser, mut reader) = (Parser::<Element>::new(), Reader::new(body));
    let mut lines = body
        .split(|&byte| byte == b'\n')
        .zip(head.lines().count() + 1..)
        .filter(|(line, _)| !line.trim_ascii().is_empty());
    let mut read = |kind: &ElementDef| -> Result<Vec<Element>> {
        if header.encoding != Encoding::Ascii {
            return parser.read_payload_for_element(&mut reader, kind, &header).ok().context(DAMAGED);
        }
        let read_line = |_| {
            let (line, number) = lines
                .next()
                .with_context(|| format!("it is cut off before its last {}. Export it again", kind.name))?;
            let line = String::from_utf8_lossy(line.trim_ascii());
            let way_out = if line.contains(',') { "with decimal points" } else { "again" };
            let mistake = |_| {
                anyhow!("line {number}: {line:?} is not a {} as the header gives it. Export it {way_out}", kind.name)
            };
            parser.read_ascii_element(&line, kind).map_err(mistake)
        };
        (0..kind.count).map(read_line).collect()
    };

    let mut mesh = Mesh { corners: vec![Primitive::default(); images.len().max(1)], ..Mesh::default() };
    for kind in header.elements.values() {
        ensure!(
            kind.count <= bytes.len(),
            "it claims {} of {:?}, and is too short for them. Export it again",
            kind.count,
            kind.name
        );
        let (mut positions, batches) = (Vec::new(), (0..kind.count).step_by(BATCH));
        for first in batches {
            mesh.add(
                kind,
                read(&ElementDef { count: (kind.count - first).min(BATCH), ..kind.clone() })?,
                &mut positions,
            )?;
        }
        if kind.name == "vertex" {
            mesh.origin = origin::for_points(positions.iter().copied());
            mesh.shape.positions = positions.iter().map(|position| (position - mesh.origin).as_vec3()).collect();
        }
    }
    let mut model = mesh.into_model(name, &images, sources)?;
    model.warnings.extend(warnings);
    Ok(model)
}

fn texture_file(line: &str) -> Option<&str> {
    let (key, file) = line.trim().strip_prefix("comment")?.trim_start().split_once([' ', '\t'])?;
    key.eq_ignore_ascii_case("TextureFile").then_some(file)
}

/// Old exporters write lines of their own into it, with no `comment` before them.
fn read_header(text: &str, warnings: &mut Vec<String>) -> Result<Header> {
    let (parser, mut kept) = (Parser::<Element>::new(), String::new());
    for (line, number) in text.lines().zip(1..) {
        let tidied = line.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase() + "\n";
        match tidied.split_whitespace().next() {
            Some("ply" | "format" | "element" | "property" | "end_header") => {
                ensure!(
                    parser.read_header_line(&tidied).is_ok(),
                    "line {number}: {line:?} is not valid PLY. Export it again"
                );
                kept += &tidied;
            }
            None | Some("comment" | "obj_info") => {}
            Some(_) => warnings.push(format!("The header's line {number} is not PLY, and is skipped: {line:?}.")),
        }
    }
    parser.read_header(&mut Reader::new(kept.as_bytes())).ok().context("its header is not valid PLY. Export it again")
}

/// Its colours are as the file encodes them, until it becomes a model.
#[derive(Default)]
struct Mesh {
    origin: DVec3,
    shape: Primitive,
    /// The faces that share no vertices, for each texture.
    corners: Vec<Primitive>,
}

impl Mesh {
    /// Vertices leave their positions in `positions`.
    fn add(&mut self, kind: &ElementDef, elements: Vec<Element>, positions: &mut Vec<DVec3>) -> Result<()> {
        let has = |names: &[&str]| names.iter().any(|&name| kind.properties.contains_key(name));
        let [has_normals, has_uvs, has_colors] =
            [&["nx"][..], &["s", "u", "texture_u"], &["red", "r", "diffuse_red"]].map(has);
        for element in elements {
            let (color, image) = (has_colors.then_some(element.color), element.image.min(self.corners.len() - 1));
            match kind.name.as_str() {
                "vertex" => {
                    positions.push(element.position);
                    self.shape.normals.extend(has_normals.then_some(element.normal));
                    self.shape.uvs[0].extend(has_uvs.then_some(element.uv));
                    self.shape.colors.extend(color);
                }
                "face" => add_face(&element, color, &mut self.shape, &mut self.corners[image])?,
                "tristrips" => {
                    for corners in element.corners.split(|&index| index == u32::MAX).flat_map(Primitive::strip) {
                        let face = Element { corners: corners.into(), ..Element::new() };
                        add_face(&face, None, &mut self.shape, &mut self.corners[0])?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn into_model(self, name: &str, images: &[&str], sources: &Sources) -> Result<Model> {
        let Self { origin, shape, mut corners } = self;
        let points = shape.positions.len();
        if corners.iter().all(|own| own.triangles.is_empty()) {
            corners = vec![shape];
        }
        let white = Primitive::white_level(corners.iter().flat_map(|own| &own.colors).map(|color| color.max_element()));
        let colors = corners.iter_mut().flat_map(|own| &mut own.colors);
        colors.for_each(|color| *color = Primitive::linear_color(color.truncate() / white));

        let (mut model, mut table) =
            (Model { origin, ..Model::of_shape(name, corners.remove(0)) }, TextureTable::default());
        for (index, shape) in corners.into_iter().enumerate() {
            let material = model.add_material(images[index + 1], model.materials[0].1);
            model.meshes[0].push(Primitive { material, ..shape });
        }
        if points > 0 && model.triangle_count() == 0 {
            model
                .warnings
                .push(format!("It is a cloud of {points} points, which have no surface. Make a mesh of them first."));
        }
        for (image, (_, material)) in images.iter().zip(&mut model.materials) {
            material.base_color = Vec3::ONE;
            material.base_color_texture =
                table.add(Texture::unmoved(), Origin::File(sources.locate(Path::new(""), image)), image);
        }
        table.decode_into(&mut model, sources, None)?;
        Ok(model)
    }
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
