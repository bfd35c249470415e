//! OpenEXR files.

use std::io::{Cursor, Read};

use anyhow::{Context, Result};
use exr::meta::attribute::EnvironmentMap;
use exr::meta::header::Header;
use exr::prelude::{
    AnyChannel, AnyChannels, AttributeValue, Encoding, FlatSamples, Image, MetaData, ReadChannels, ReadLayers, Text,
    WritableImage,
};
use glam::{Vec3, vec2};

use super::{Layer, NOTE_NAME, Picture, cube_map, primaries};

/// The picture is R, G, B and any A. Each layer's channels are named as in `Normal.X`.
pub fn encode(picture: &Picture, layers: &[Layer], note: Option<&str>) -> Result<Vec<u8>> {
    let channel = |name: String, values: Vec<f32>| AnyChannel::new(name.as_str(), FlatSamples::F32(values));
    let channels_of = |prefix: String, names: &str, picture: &Picture| -> Vec<_> {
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
    let layer = read_parts(bytes)?.1.remove(0);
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

type Part = exr::image::Layer<AnyChannels<FlatSamples>>;

/// The first part's header, which has the attributes that all share, and every part.
fn read_parts(bytes: &[u8]) -> Result<(Header, Vec<Part>)> {
    let headers = MetaData::read_from_buffered(bytes, false)?.headers;
    for size in headers.iter().flat_map(|header| [header.layer_size, header.shared_attributes.display_window.size]) {
        Picture::check_size(size.0 as u64, size.1 as u64)?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let parts = reader.all_layers().all_attributes().from_buffered(Cursor::new(bytes))?.layer_data.into_vec();
    Ok((headers.into_iter().next().filter(|_| !parts.is_empty()).context("it holds no picture")?, parts))
}

/// The channels of one part whose names start alike.
struct ColorLayer<'a> {
    part: &'a Part,
    /// In lower case, with the part's name before it.
    name: String,
    rgb: [&'a FlatSamples; 3],
    alpha: Option<&'a FlatSamples>,
}

/// One with no R, G and B is grey, if it has a Y or is the only channel.
fn color_layers(part: &Part) -> Vec<ColorLayer<'_>> {
    let channels = part.channel_data.list.iter().map(|channel| {
        let name = channel.name.to_string().to_lowercase();
        let (layer, own) = name.rsplit_once('.').unwrap_or(("", &name));
        (layer.to_owned(), own.to_owned(), &channel.sample_data)
    });
    let channels: Vec<_> = channels.collect();
    let of_layer = |layer: &String| {
        let find =
            |names: &[&str]| channels.iter().find(|one| one.0 == *layer && names.contains(&&*one.1)).map(|one| one.2);
        let rgb = (|| Some([find(&["r", "red"])?, find(&["g", "green"])?, find(&["b", "blue"])?]))();
        let grey = find(&["y"]).filter(|_| find(&["x"]).is_none()).or((channels.len() == 1).then_some(channels[0].2));
        let name = format!("{}.{layer}", part.attributes.layer_name.as_ref().map(Text::to_string).unwrap_or_default());
        Some(ColorLayer {
            part,
            name: name.to_lowercase(),
            rgb: rgb.or(grey.map(|grey| [grey; 3]))?,
            alpha: find(&["a", "alpha"]),
        })
    };
    indexmap::IndexSet::<&String>::from_iter(channels.iter().map(|one| &one.0))
        .into_iter()
        .filter_map(of_layer)
        .collect()
}

/// The finished picture among its layers, as it lies in the display window, in Rec. 709. A cube map comes out equirectangular.
pub fn decode(bytes: &[u8]) -> Result<Picture> {
    /// What renderers call the finished picture, the likeliest first.
    const FINISHED: [&str; 8] = ["", "composite", "combined", "rgba", "rgb", "beauty", "image", "color"];
    let (header, parts) = read_parts(bytes)?;
    let layers: Vec<ColorLayer> = parts.iter().flat_map(color_layers).collect();
    let rank = |layer: &&ColorLayer| {
        let last_word = layer.name.rsplit('.').find(|word| !word.is_empty()).unwrap_or_default();
        FINISHED.iter().position(|name| *name == last_word).unwrap_or(FINISHED.len())
    };
    let best = layers.iter().min_by_key(rank).context("it has no R, G and B channels")?;
    let names = || layers.iter().map(|layer| layer.name.trim_matches('.')).collect::<Vec<_>>().join(", ");
    anyhow::ensure!(
        layers.len() == 1 || rank(&best) < FINISHED.len(),
        "none of its layers ({}) is the finished picture",
        names()
    );

    // Whatever the display window has beyond the stored pixels is black and clear.
    let (window, stored) = (header.shared_attributes.display_window, best.part);
    let place = |x: u32, y: u32| {
        let along = |pixel: u32, window: i32, data: i32, size: usize| {
            usize::try_from(i64::from(pixel) + i64::from(window) - i64::from(data)).ok().filter(|&at| at < size)
        };
        let corner = stored.attributes.layer_position;
        Some(
            along(y, window.position.1, corner.1, stored.size.1)? * stored.size.0
                + along(x, window.position.0, corner.0, stored.size.0)?,
        )
    };
    let value = |samples: &FlatSamples, x, y| place(x, y).map_or(0.0, |at| samples.value_by_flat_index(at).to_f32());
    let (width, height) = (window.size.0 as u32, window.size.1 as u32);
    let mut picture =
        Picture::from_fn(width, height, |x, y| Vec3::from_array(best.rgb.map(|samples| value(samples, x, y))));
    picture
        .alpha
        .extend(best.alpha.iter().flat_map(|alpha| (0..width * height).map(|at| value(alpha, at % width, at / width))));

    let own = header
        .shared_attributes
        .chromaticities
        .map(|all| [all.red, all.green, all.blue, all.white].map(|one| vec2(one.0, one.1)));
    if let Some(matrix) = own.and_then(primaries::to_rec_709) {
        picture.pixels.iter_mut().for_each(|pixel| *pixel = matrix * *pixel);
    }
    if stored.attributes.environment_map == Some(EnvironmentMap::Cube) {
        cube_map::unfold(&picture)
    } else {
        Ok(picture)
    }
}
