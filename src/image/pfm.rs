//! Portable float maps: a short text header, then floats, bottom row first.

use anyhow::{Context, Result, ensure};
use glam::Vec3;

use super::Picture;

pub fn encode(picture: &Picture) -> Vec<u8> {
    let mut bytes = format!("PF\n{} {}\n-1.0\n", picture.width, picture.height).into_bytes();
    for row in picture.pixels.chunks(picture.width as usize).rev() {
        bytes.extend(bytemuck::cast_slice::<Vec3, f32>(row).iter().flat_map(|value| value.to_le_bytes()));
    }
    bytes
}

pub fn decode(bytes: &[u8]) -> Result<Picture> {
    let header = regex::bytes::Regex::new(r"^P([Ff])\s+([0-9]+)\s+([0-9]+)\s+(-?)[0-9.eE+-]+\r?\s")?
        .captures(bytes)
        .context("it has no PFM header")?;
    let (width, height): (u32, u32) = (str::from_utf8(&header[2])?.parse()?, str::from_utf8(&header[3])?.parse()?);
    Picture::check_size(width.into(), height.into())?;

    let channels = if &header[1] == b"F" { 3 } else { 1 };
    let to_float = if header[4].is_empty() { f32::from_be_bytes } else { f32::from_le_bytes };
    let (values, _) = bytes[header[0].len()..].as_chunks::<4>();
    ensure!(values.len() >= (width * height) as usize * channels, "it is cut off");

    Ok(Picture::from_fn(width, height, |x, y| {
        let first = ((height - 1 - y) * width + x) as usize * channels;
        Vec3::from_array([0, 1, 2].map(|channel| to_float(values[first + channel % channels])))
    }))
}
