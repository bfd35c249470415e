//! `kernelscope merge`

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::usage;
use crate::image::Format;
use crate::settings::{Asset, Preset, Schema, Settings};
use crate::worker::Frame;
use crate::{farm, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// The files that `render --part` wrote, in any order
    #[arg(required = true)]
    parts: Vec<PathBuf>,
    /// The picture to write: .png, .exr or .pfm
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The photograph behind a .png, if it is not where the parts say
    #[arg(long, value_name = "FILE")]
    backdrop: Option<PathBuf>,
}

pub fn run(Arguments { parts, out, backdrop }: &Arguments) -> Result<()> {
    Format::of(out).map_err(usage)?;
    files::check_writable(out)?;
    files::check_distinct(&[out], parts.iter().map(PathBuf::as_path)).map_err(usage)?;
    let (picture, first) = farm::merge(parts)?;
    let mut preset = Preset::in_picture(first)?.context("The parts carry no preset.")?;
    preset.backdrop = backdrop.clone().map(Asset::File).or(preset.backdrop);
    let photograph = match preset.photograph() {
        Some(Asset::File(path)) if Format::of(out)? == Format::Png => Some(
            crate::image::backdrop::load(path)
                .map_err(|error| anyhow!("{error:#} `merge --backdrop FILE` names it."))?,
        ),
        _ => None,
    };
    let settings = Settings::resolve(&Schema::shipped(), &preset.settings);
    Frame::of_light(picture).save(out, &preset, &settings, photograph.as_ref())?;
    eprintln!("Wrote {out:?}.");
    Ok(())
}
