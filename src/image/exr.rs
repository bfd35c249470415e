//! OpenEXR files.

use std::io::{Cursor, Read};

use anyhow::{Context, Result};
use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, Encoding, FlatSamples, Image, MetaData, ReadChannels, ReadLayers, Text,
    WritableImage,
};
use glam::Vec3;

use super::{Layer, NOTE_NAME, Picture};

/// The picture is R, G, B and any A. Each layer's channels are named as in `Normal.X`.
pub fn encode(picture: &Picture, layers: &[Layer], note: Option<&str>) -> Result<Vec<u8>> {
    let channel = |name: String, values: Vec<f32>| AnyChannel::new(name.as_str(), FlatSamples::F32(values));
    let channels_of = |prefix: String, names: &'static str, picture: &Picture| -> Vec<_> {
        let values = |axis: usize| picture.pixels.iter().map(|pixel| pixel[axis]).collect();
        names.chars().enumerate().map(|(axis, name)| channel(format!("{prefix}{name}"), values(axis))).collect()
    };
    let alpha = (!picture.alpha.is_empty()).then(|| channel("A".to_owned(), picture.alpha.clone()));
    let others = layers.iter().flat_map(|layer| channels_of(format!("{}.", layer.name), layer.channels, layer.picture));
    let channels =
        AnyChannels::sort(channels_of(String::new(), "RGB", picture).into_iter().chain(alpha).chain(others).collect());

    let mut image = Image::from_encoded_channels(
        (picture.width as usize, picture.height as usize),
        Encoding::SMALL_LOSSLESS,
        channels,
    );
    let note =
        note.map(|note| (Text::from(NOTE_NAME), AttributeValue::Text(Text::from_slice_unchecked(note.as_bytes()))));
    image.layer_data.attributes.other.extend(note);
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes)?;
    Ok(bytes.into_inner())
}

pub fn note(file: impl Read) -> Result<Option<String>> {
    let headers = MetaData::read_from_buffered(file, false)?.headers;
    let found =
        headers.iter().find_map(|header| header.own_attributes.other.get(&Text::from(NOTE_NAME))?.to_text().ok());
    Ok(found.map(|text| String::from_utf8_lossy(text.as_slice()).into_owned()))
}

/// Of the layers that [`encode`] wrote, with up to three channels each.
pub fn decode_layers(bytes: &[u8], wanted: &[(&str, &str)]) -> Result<Vec<Picture>> {
    let layer = read_channels(bytes)?;
    let decode = |&(name, channels): &(&str, &str)| {
        let mut picture = Picture::from_fn(layer.size.0 as u32, layer.size.1 as u32, |_, _| Vec3::ZERO);
        for (axis, letter) in channels.chars().enumerate() {
            let channel = layer.channel_data.list.iter().find(|channel| channel.name == *format!("{name}.{letter}"));
            let values = channel.with_context(|| format!("it has no layer {name}"))?.sample_data.values_as_f32();
            picture.pixels.iter_mut().zip(values).for_each(|(pixel, value)| pixel[axis] = value);
        }
        Ok(picture)
    };
    wanted.iter().map(decode).collect()
}

fn read_channels(bytes: &[u8]) -> Result<exr::image::Layer<AnyChannels<FlatSamples>>> {
    for header in MetaData::read_from_buffered(bytes, false)?.headers {
        Picture::check_size(header.layer_size.0 as u64, header.layer_size.1 as u64)?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    Ok(reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes))?.layer_data)
}

/// The first layer's R, G, B and any A. A file with one channel, such as Y, is grey.
pub fn decode(bytes: &[u8]) -> Result<Picture> {
    let layer = read_channels(bytes)?;
    let channels = &layer.channel_data.list;
    // Where it has channels of its own, those of its layers are not the picture.
    let has_own = channels.iter().any(|channel| channel.name == *"R");
    let named = |name: &str| {
        channels.iter().find(|channel| {
            channel.name == *name || (!has_own && channel.name.to_string().ends_with(&format!(".{name}")))
        })
    };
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
