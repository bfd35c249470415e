//! Writing PNG files, and reading their note.

use std::io::{BufRead, Seek};

use anyhow::Result;
use png::{ColorType, Compression, Decoder, Encoder, SrgbRenderingIntent};

use super::NOTE_NAME;

/// Without `has_alpha`, the fourth channel is left out.
pub fn encode(pixels: &[[u8; 4]], [width, height]: [u32; 2], has_alpha: bool, note: Option<&str>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, width, height);
    encoder.set_color(if has_alpha { ColorType::Rgba } else { ColorType::Rgb });
    encoder.set_compression(Compression::Fast);
    encoder.set_source_srgb(SrgbRenderingIntent::Perceptual);
    note.into_iter().try_for_each(|note| encoder.add_itxt_chunk(NOTE_NAME.to_owned(), note.to_owned()))?;

    let channels: Vec<u8> = pixels.iter().flat_map(|pixel| &pixel[..if has_alpha { 4 } else { 3 }]).copied().collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&channels)?;
    writer.finish()?;
    Ok(bytes)
}

pub fn note(file: impl BufRead + Seek) -> Result<Option<String>> {
    let reader = Decoder::new(file).read_info()?;
    Ok(reader
        .info()
        .utf8_text
        .iter()
        .find(|chunk| chunk.keyword == NOTE_NAME)
        .map(|chunk| chunk.get_text())
        .transpose()?)
}
