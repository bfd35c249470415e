//! `kernelscope render` on several devices.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;

use super::render::is_interrupted;
use super::{merge, usage};
use crate::explorer::{Config, Request};
use crate::settings::Settings;
use crate::{farm, files};

pub fn run(
    config: &Config,
    request: &Request,
    settings: &Settings,
    devices: &[String],
    out: &Path,
    report: Option<&Path>,
    bar: &ProgressBar,
) -> Result<()> {
    eprintln!(
        "Devices that share a render run without adaptive sampling, other limits, denoising, passes or checkpoints."
    );
    let (samples, start) = (farm::all_samples(settings).map_err(usage)?, Instant::now());
    let wanted = samples.len() as u32;
    bar.set_length(wanted.into());
    let goes_on = |done: u32| {
        bar.set_position(bar.position().max(done.into()));
        !is_interrupted()
    };
    let outcome = farm::render_together(config, request, devices, samples, &goes_on);
    bar.finish_and_clear();
    outcome.notices.iter().for_each(|notice| eprintln!("warning: {notice}"));
    for member in &outcome.members {
        member.failure.iter().for_each(|failure| {
            eprintln!("warning: {} failed, and its samples went to the others. {failure}", member.device)
        });
        eprintln!("{}: {} samples", member.device, member.samples);
    }

    let (done, seconds): (u32, _) =
        (outcome.members.iter().map(|member| member.samples).sum(), start.elapsed().as_secs_f64());
    let picture = outcome.picture.context("No device rendered a sample.")?;
    let shares: serde_json::Map<_, _> =
        outcome.members.iter().map(|member| (member.device.clone(), member.samples.into())).collect();
    let figures = serde_json::json!({"device": devices.join(","), "shares": shares, "pixels": picture.pixels.len(), "samples": done, "seconds": seconds});
    merge::save(picture, &farm::without_stopping_early(request).preset, out)?;
    report.iter().try_for_each(|path| files::write_atomically(path, format!("{figures:#}\n").as_bytes()))?;
    ensure!(done == wanted, "The picture has only {done} of {wanted} samples.");
    Ok(())
}
