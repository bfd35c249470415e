//! `kernelscope merge`

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::options::parse_size;
use super::usage;
use crate::farm::checkpoint;
use crate::image::{self, Extras, Format};
use crate::settings::{Asset, Preset, Schema, Settings};
use crate::shot::{FileRole, JobFiles};
use crate::worker::Frame;
use crate::{farm, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// The files that `render --part` wrote, in any order, or one checkpoint
    #[arg(required = true)]
    parts: Vec<PathBuf>,
    /// The picture to write: .png, .exr or .pfm
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The photograph behind a .png, if it is not where the parts say
    #[arg(long, value_name = "FILE")]
    backdrop: Option<PathBuf>,
    /// The size of a checkpoint's picture, if the checkpoint does not say
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
}

pub fn run(Arguments { parts, out, backdrop, size }: &Arguments) -> Result<()> {
    Format::of(out).map_err(usage)?;
    files::check_writable(out)?;
    let (picture, preset) = match &parts[..] {
        [only] if checkpoint::is_checkpoint(only) => (checkpoint::picture(only, *size)?, None),
        _ => {
            let (picture, first) = farm::merge(parts)?;
            (picture, Some(Preset::in_picture(first)?.context("The parts carry no preset.")?))
        }
    };
    let (has_preset, mut preset) = (preset.is_some(), preset.unwrap_or_else(|| Preset::for_scene(Asset::Nothing)));
    preset.backdrop = backdrop.clone().map(Asset::File).or(preset.backdrop);
    // The scene need not be on this machine. If it is, its textures must not be lost either.
    let of_scene = out.exists().then(|| super::inspect::summarise(&preset, &Schema::shipped()).ok()).flatten();
    let inputs = JobFiles::of(&preset).with(parts, FileRole::Document);
    inputs
        .with_scene_files(&of_scene.map(|scene| scene.files).unwrap_or_default())
        .check_outputs(&[out])
        .map_err(usage)?;

    let photograph = match preset.photograph() {
        Some(Asset::File(path)) if Format::of(out)? == Format::Png => {
            Some(image::backdrop::load(path).map_err(|error| anyhow!("{error:#} `merge --backdrop FILE` names it."))?)
        }
        _ => None,
    };
    let settings = Settings::resolve(&Schema::shipped(), &preset.settings);
    if has_preset {
        Frame::of_light(picture).save(out, &preset, &settings, photograph.as_ref())?;
    } else {
        image::write_with(
            out,
            &picture,
            settings.display(),
            &Extras { backdrop: photograph.as_ref(), ..Extras::default() },
        )?;
    }
    tell!("Wrote {out:?}.");
    Ok(())
}
