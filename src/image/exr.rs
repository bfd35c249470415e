//! OpenEXR files.

use std::io::Cursor;

use anyhow::{Context, Result};
use exr::prelude::{Encoding, Image, MetaData, ReadChannels, ReadLayers, SpecificChannels, Vec2, WritableImage};
use glam::Vec3;

use super::Picture;

pub fn encode(picture: &Picture) -> Result<Vec<u8>> {
    let color = |Vec2(x, y): Vec2<usize>| picture.at(x as u32, y as u32);
    let size = (picture.width as usize, picture.height as usize);
    let mut bytes = Cursor::new(Vec::new());
    if picture.alpha.is_empty() {
        let channels = SpecificChannels::rgb(|at| <(f32, f32, f32)>::from(color(at)));
        Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels).write().to_buffered(&mut bytes)?;
    } else {
        let channels = SpecificChannels::rgba(|at: Vec2<usize>| {
            <(f32, f32, f32, f32)>::from(color(at).extend(picture.alpha[at.1 * size.0 + at.0]))
        });
        Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels).write().to_buffered(&mut bytes)?;
    }
    Ok(bytes.into_inner())
}

/// The first layer's R, G, B and any A. A file with one channel, such as Y, is grey.
pub fn decode(bytes: &[u8]) -> Result<Picture> {
    for header in MetaData::read_from_buffered(bytes, false)?.headers {
        Picture::check_size(header.layer_size.0 as u64, header.layer_size.1 as u64)?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let layer = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes))?.layer_data;

    let channels = &layer.channel_data.list;
    let named = |name: &str| channels.iter().find(|channel| channel.name.to_string().rsplit('.').next() == Some(name));
    let grey = named("Y").or(channels.first().filter(|_| channels.len() == 1));
    let channel =
        |name: &str| named(name).or(grey).map(|found| &found.sample_data).context("it has no R, G and B channels");
    let rgb = [channel("R")?, channel("G")?, channel("B")?];

    let (width, height) = (layer.size.0 as u32, layer.size.1 as u32);
    let colors = Picture::from_fn(width, height, |x, y| {
        Vec3::from_array(rgb.map(|samples| samples.value_by_flat_index((y * width + x) as usize).to_f32()))
    });
    Ok(Picture {
        alpha: named("A").map(|alpha| alpha.sample_data.values_as_f32().collect()).unwrap_or_default(),
        ..colors
    })
}
