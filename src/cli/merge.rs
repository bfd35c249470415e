//! `kernelscope merge`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::usage;
use crate::image::{Format, Picture, backdrop};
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
}

pub fn run(Arguments { parts, out }: &Arguments) -> Result<()> {
    Format::of(out).map_err(usage)?;
    files::check_writable(out)?;
    let picture = farm::merge(parts)?;
    save(picture, &Preset::in_picture(&parts[0])?.context("The parts carry no preset.")?, out)
}

/// As `preset` would have it shown.
pub fn save(picture: Picture, preset: &Preset, out: &Path) -> Result<()> {
    let photograph = match preset.photograph() {
        Some(Asset::File(path)) if Format::of(out)? == Format::Png => {
            backdrop::load(path).map_err(|error| eprintln!("warning: {error:#}")).ok()
        }
        _ => None,
    };
    Frame::of_light(picture).save(
        out,
        preset,
        &Settings::resolve(&Schema::shipped(), &preset.settings),
        photograph.as_ref(),
    )?;
    eprintln!("Wrote {out:?}.");
    Ok(())
}
