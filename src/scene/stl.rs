//! Imports STL files, which hold bare triangles.

use std::io::Cursor;

use anyhow::{Context, Result};
use glam::Vec3;

use super::{Model, Primitive};
use crate::files;

pub fn import(bytes: &[u8], name: &str) -> Result<Model> {
    let claimed = bytes.get(80..84).and_then(|count| count.try_into().ok()).map(u32::from_le_bytes);
    let is_binary = claimed.is_some_and(|count| 84 + 50 * count as usize == bytes.len());
    // A binary file's header may start with "solid" too, and text may come as any editor saves it.
    let tidied =
        if is_binary { [&[0; 80], &bytes[80..]].concat() } else { tidy_text(bytes).unwrap_or_else(|| bytes.to_vec()) };

    let mut shape = Primitive::default();
    let damaged = "it is not valid STL, or is cut off. Export it again";
    for triangle in stl_io::create_stl_reader(&mut Cursor::new(tidied)).context(damaged)? {
        shape.triangles.push([0, 1, 2].map(|corner| shape.positions.len() as u32 + corner));
        shape.positions.extend(triangle.context(damaged)?.vertices.map(|corner| Vec3::from(corner.0)));
    }
    Ok(Model::of_shape(name, shape))
}

fn tidy_text(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = files::decode_text(bytes).to_ascii_lowercase();
    Some(format!("solid {}", text.trim_start().strip_prefix("solid")?).into_bytes())
}
