//! Imports STL files, which hold bare triangles.

use std::io::Cursor;

use anyhow::{Context, Result};
use glam::Vec3;

use super::{Model, Primitive, limits, origin};
use crate::files;

pub fn import(bytes: &[u8], name: &str) -> Result<Model> {
    let claimed = bytes.get(80..84).and_then(|count| count.try_into().ok()).map(u32::from_le_bytes);
    let is_binary = claimed.is_some_and(|count| 84 + 50 * count as usize <= bytes.len());
    claimed.filter(|_| is_binary).into_iter().try_for_each(|count| limits::triangles(count.into()))?;
    // A binary file's header may start with "solid" too, and text may come as any editor saves it.
    let tidied =
        if is_binary { [&[0; 80], &bytes[80..]].concat() } else { tidy_text(bytes).unwrap_or_else(|| bytes.to_vec()) };

    let mut shape = Primitive::default();
    let damaged = "it is not valid STL, or is cut off. Export it again";
    for triangle in stl_io::create_stl_reader(&mut Cursor::new(tidied)).context(damaged)? {
        shape.triangles.push([0, 1, 2].map(|corner| shape.positions.len() as u32 + corner));
        shape.positions.extend(triangle.context(damaged)?.vertices.map(|corner| Vec3::from(corner.0)));
    }
    let origin = origin::for_points(shape.positions.iter().map(|position| position.as_dvec3()));
    shape.positions.iter_mut().for_each(|position| *position -= origin.as_vec3());
    Ok(Model { origin, ..Model::of_shape(name, shape) })
}

/// The library reads one solid, and refuses the normals of faces with no area. No normal is used.
fn tidy_text(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = files::decode_text(bytes).to_ascii_lowercase();
    let lines: Vec<&str> = files::lines(&text).map(str::trim).filter(|line| !line.is_empty()).collect();
    let (_, rest) = lines.split_first().filter(|(first, _)| first.starts_with("solid"))?;
    let is_whole = rest.last()?.starts_with("endsolid");
    let facets = rest.iter().filter(|line| !line.starts_with("solid") && !line.starts_with("endsolid"));
    let facets = facets.map(|&line| if line.starts_with("facet") { "facet normal 0 0 0" } else { line });
    let lines: Vec<&str> = ["solid all"].into_iter().chain(facets).chain(is_whole.then_some("endsolid all")).collect();
    Some(lines.join("\n").into_bytes())
}
