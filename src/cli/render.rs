//! `kernelscope render`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use indicatif::ProgressBar;

use super::options::Options;
use super::{progress_bar, usage};
use crate::abi::{Kernel, PathStage, View};
use crate::device::DeviceInfo;
use crate::explorer::{Explorer, Mode, ProblemKind, Request, Status};
use crate::files;
use crate::image::Format;
use crate::source::KernelTree;
use crate::worker::Frame;

const REFRESH: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// The picture to write: .png, .exr or .pfm
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    view: View,
    /// Write the values of a DEBUG_VIEW, DEBUG_MEAN or DEBUG_COUNT in place of the light, such as "BVH steps"
    #[arg(long, value_name = "NAME")]
    paint: Option<String>,
    /// Write the render's figures as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Render again after each save of a kernel or of a file of the scene, until interrupted
    #[arg(long)]
    watch: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let format = Format::of(&arguments.out).map_err(usage)?;
    let kernel_folder = arguments
        .options
        .target
        .kernels
        .clone()
        .or_else(|| super::kernels::checkout_folder().filter(|_| arguments.watch));
    if let Some(name) = &arguments.paint {
        let tree = KernelTree::in_folder_or_shipped(kernel_folder.as_deref())?;
        let views = tree.tools().views().collect::<Vec<_>>().join(", ");
        tree.tools()
            .view_number(name)
            .ok_or_else(|| usage(format!("The kernels have no view {name:?}. They have: {views}.")))?;
    }
    let (request, settings) = arguments.options.batch_request(kernel_folder)?;
    if arguments.watch
        && request.kernel_folder.is_none()
        && request.preset.clone().paths_mut().iter().all(Option::is_none)
    {
        return Err(usage(
            "--watch needs kernels to watch. Run `kernelscope kernels export DIR`, and add --kernels DIR.",
        ));
    }
    std::iter::once(&arguments.out).chain(&arguments.report).try_for_each(|path| files::check_writable(path))?;

    let bar = progress_bar()?;
    let config = arguments.options.batch_config(if arguments.watch { Mode::Watch } else { Mode::Once }, &bar)?;
    let request = Request {
        wants_passes: format == Format::Exr && settings.flag("passes"),
        view: arguments.view,
        painted: arguments.paint.clone(),
        ..request
    };
    let explorer = Explorer::start(config, request.clone(), || ());
    let outcome = follow(&explorer, &request, arguments, &bar);
    bar.finish_and_clear();
    outcome
}

fn follow(explorer: &Explorer, request: &Request, arguments: &Arguments, bar: &ProgressBar) -> Result<()> {
    let (mut written, mut problems, mut notices) = (None, Vec::new(), Vec::new());
    loop {
        let is_news = |status: &Status| {
            status.problems != problems
                || status.finished_frame().is_some_and(|frame| written != Some((frame.film, frame.progress)))
        };
        let status = explorer.wait_for(REFRESH, is_news).unwrap_or_else(|| explorer.status());
        bar.set_length(status.progress.sample_limit.into());
        bar.set_position(status.progress.samples.into());
        bar.set_message(status.activity.map_or_else(|| status.progress.summary(), |activity| activity.to_string()));

        for notice in status.notices.iter().filter(|notice| !notices.contains(*notice)) {
            bar.suspend(|| eprintln!("warning: {notice}"));
        }
        notices.clone_from(&status.notices);
        for problem in status.problems.iter().filter(|problem| !problems.contains(*problem)) {
            let is_of_a_file = matches!(problem.kind, ProblemKind::Scene | ProblemKind::Environment);
            let may_be_mended = problem.kind == ProblemKind::Kernel || (is_of_a_file && written.is_some());
            if !arguments.watch || !may_be_mended {
                bail!("{problem}");
            }
            bar.suspend(|| eprintln!("error: {problem}"));
        }
        problems.clone_from(&status.problems);

        if let Some(frame) = status.finished_frame().filter(|frame| written != Some((frame.film, frame.progress))) {
            written = Some((frame.film, frame.progress));
            write(frame, &status, request, arguments)?;
            bar.suspend(|| announce(frame, &status, arguments));
            if !arguments.watch {
                ensure!(faults(&status).is_empty(), "The debug build found a fault.");
                return Ok(());
            }
        }
    }
}

fn faults(status: &Status) -> Vec<&str> {
    status.observations.iter().flat_map(|seen| &seen.faults).map(|fault| fault.message.as_str()).collect()
}

fn write(frame: &Frame, status: &Status, request: &Request, arguments: &Arguments) -> Result<()> {
    let settings = request.settings(&status.schema, status.device.as_ref());
    frame.save(&arguments.out, &request.preset, &settings, status.backdrop.as_deref())?;

    let (Some(path), Some(running)) = (&arguments.report, &status.kernel.running) else { return Ok(()) };
    let (build, progress) = (&running.1, frame.progress);
    let kernels = Kernel::of_a_render().filter(|kernel| kernel.is_in(running.0.split));
    let stage_names = PathStage::ALL.map(PathStage::name);
    let report = serde_json::json!({
        "kernel": if running.0.split { "split" } else { "mega" },
        "stages": progress.stages.map(|stages| stage_names.into_iter().zip(stages).collect::<std::collections::BTreeMap<_, _>>()),
        "counters": status.observations.as_ref().map(|seen| seen.counters.iter().map(|counter| (&counter.name, counter.total)).collect::<std::collections::BTreeMap<_, _>>()),
        "faults": faults(status),
        "possible_splits": progress.possible_splits,
        "figures": build.figures.as_ref().map(|figures| figures.json(kernels, &settings)),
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

fn announce(frame: &Frame, status: &Status, arguments: &Arguments) {
    let progress = frame.progress;
    if progress.invalid_samples > 0 {
        eprintln!(
            "warning: {} samples were NaN or infinite, and were dropped. --view invalid shows where, and `trace --first-invalid` why.",
            progress.invalid_samples
        );
    }
    if !frame.picture.alpha.is_empty() && Format::of(&arguments.out).is_ok_and(|format| format == Format::Pfm) {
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
        arguments.out,
        if frame.is_denoised() { ", denoised" } else { "" },
        progress.ending().unwrap_or_default(),
        progress.seconds
    );
}
