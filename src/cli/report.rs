//! What `render` says of a finished picture, and its `--report`.

use std::path::Path;

use anyhow::Result;

use crate::abi::{Kernel, PathStage};
use crate::device::DeviceInfo;
use crate::explorer::Status;
use crate::files;
use crate::image::Format;
use crate::settings::Settings;
use crate::worker::Frame;

pub fn faults(status: &Status) -> Vec<&str> {
    status.observations.iter().flat_map(|seen| &seen.faults).map(|fault| fault.message.as_str()).collect()
}

pub fn write(path: &Path, frame: &Frame, status: &Status, settings: &Settings) -> Result<()> {
    let Some(running) = &status.kernel.running else { return Ok(()) };
    let (build, progress) = (&running.1, frame.progress);
    let kernels = Kernel::of_a_render().filter(|kernel| kernel.is_in(running.0.split));
    let stage_names = PathStage::ALL.map(PathStage::name);
    let report = serde_json::json!({
        "kernel": if running.0.split { "split" } else { "mega" },
        "stages": progress.stages.map(|stages| stage_names.into_iter().zip(stages).collect::<std::collections::BTreeMap<_, _>>()),
        "counters": status.observations.as_ref().map(|seen| seen.counters.iter().map(|counter| (&counter.name, counter.total)).collect::<std::collections::BTreeMap<_, _>>()),
        "faults": faults(status),
        "possible_splits": progress.possible_splits,
        "figures": build.figures.as_ref().map(|figures| figures.json(kernels, settings)),
        "device": status.device.as_ref().map(|device| &device.id),
        "build": build.description(&running.0),
        "pixels": progress.pixels,
        "samples": progress.most_samples,
        "total_samples": progress.total_samples,
        "seconds": progress.seconds,
        "compile_seconds": build.compile_seconds,
        "invalid_samples": progress.invalid_samples,
        "active_pixels": status.history.checks.iter().map(|check| check.active_pixels).collect::<Vec<_>>(),
        "denoised": frame.is_denoised(),
        "ended": progress.ending(),
    });
    files::write_atomically(path, format!("{report:#}\n").as_bytes())
}

pub fn announce(frame: &Frame, status: &Status, out: &Path) {
    let progress = frame.progress;
    if progress.invalid_samples > 0 {
        eprintln!(
            "warning: {} samples were NaN or infinite, and were dropped. --view invalid shows where, and `trace --first-invalid` why.",
            progress.invalid_samples
        );
    }
    if !frame.picture.alpha.is_empty() && Format::of(out).is_ok_and(|format| format == Format::Pfm) {
        eprintln!(
            "warning: PFM has no alpha, which holds the transparency and any caught shadows. Write .png or .exr, or add --view alpha."
        );
    }
    if let Some(active) = progress.active_text() {
        eprintln!("At the last check: {active}.");
    }
    faults(status).iter().for_each(|fault| eprintln!("error: {fault}"));
    for counter in status.observations.iter().flat_map(|seen| &seen.counters) {
        eprintln!(
            "{}: {}, or {:.3} a sample",
            counter.name,
            counter.total,
            counter.total as f64 / progress.total_samples as f64
        );
    }
    let device = status.device.as_ref().map(DeviceInfo::label).unwrap_or_default();
    eprintln!(
        "Wrote {:?}{}. {}, in {:.2} s on {device}.",
        out,
        if frame.is_denoised() { ", denoised" } else { "" },
        progress.ending().unwrap_or_else(|| format!("Stopped after {} samples", progress.samples)),
        progress.seconds
    );
}
