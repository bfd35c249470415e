//! What `render` says of a finished picture, and its `--report`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use crate::explorer::Status;
use crate::files;
use crate::image::Format;
use crate::settings::Settings;
use crate::trace::Observations;
use crate::worker::Frame;

pub fn faults(status: &Status) -> Vec<&str> {
    status.observations.iter().flat_map(|seen| &seen.faults).map(|fault| fault.message.as_str()).collect()
}

pub fn fields(frame: &Frame, status: &Status, settings: &Settings) -> Value {
    let Some((recipe, build)) = status.kernel.running.as_deref() else { return Value::Null };
    let (progress, pipeline) = (frame.progress, &recipe.schema.pipeline);
    let kernels = pipeline.kernels(recipe.features_on, &[recipe.split]).into_iter();
    let stages =
        progress.stages.map(|works| BTreeMap::from_iter(pipeline.stages.iter().map(|stage| stage.name).zip(works.0)));
    let totals =
        |seen: &Observations| -> Value { seen.counters.iter().map(|counter| (&counter.name, counter.total)).collect() };
    json!({
        "kernel": if recipe.split { "split" } else { "mega" },
        "stages": stages,
        "counters": status.observations.as_deref().map(totals),
        "faults": faults(status),
        "possible_splits": progress.possible_splits,
        "figures": build.figures.as_ref().map(|figures| figures.json(kernels, settings)),
        "device": status.device.as_ref().map(|device| &device.id),
        "build": build.description(recipe),
        "pixels": progress.pixels,
        "samples": progress.most_samples,
        "total_samples": progress.total_samples,
        "seconds": progress.seconds,
        "longest_launch_seconds": progress.longest_launch,
        "compile_seconds": build.compile_seconds,
        "invalid_samples": progress.invalid_samples,
        "active_pixels": status.history.checks.iter().map(|check| check.active_pixels).collect::<Vec<_>>(),
        "biased": settings.features_that_are_on().filter(|feature| feature.is.biased).map(|feature| feature.name).collect::<Vec<_>>(),
        "edited_kernels": frame.edited_kernels,
        "denoised": frame.is_denoised(),
        "ended": progress.ending(),
    })
}

pub fn write(path: &Path, fields: &Value) -> Result<()> {
    files::write_atomically(path, format!("{fields:#}\n").as_bytes())
}

pub fn announce(frame: &Frame, status: &Status, out: &Path, device: &str) {
    let progress = frame.progress;
    if progress.invalid_samples > 0 {
        tell!(
            "warning: {} samples were NaN or infinite, and were dropped. --view invalid shows where, and `trace --first-invalid` why.",
            progress.invalid_samples
        );
    }
    if !frame.picture.alpha.is_empty() && Format::of(out).is_ok_and(|format| format == Format::Pfm) {
        tell!(
            "warning: PFM has no alpha, which holds the transparency and any caught shadows. Write .png or .exr, or add --view alpha."
        );
    }
    if let Some(active) = progress.active_text() {
        tell!("At the last check: {active}.");
    }
    faults(status).iter().for_each(|fault| tell!("error: {fault}"));
    for counter in status.observations.iter().flat_map(|seen| &seen.counters) {
        tell!(
            "{}: {}, or {:.3} a sample",
            counter.name,
            counter.total,
            counter.total as f64 / progress.total_samples as f64
        );
    }
    tell!(
        "Wrote {:?}{}. {}, in {:.2} s on {device}.",
        out,
        if frame.is_denoised() { ", denoised" } else { "" },
        progress.ending().unwrap_or_else(|| format!("Stopped after {} samples", progress.samples)),
        progress.seconds
    );
}
