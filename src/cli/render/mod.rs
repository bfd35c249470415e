//! `kernelscope render`

mod alone;
mod checkpoints;
mod crew;
mod frames;
mod report;
mod signals;
mod to_file;
mod together;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use indicatif::ProgressBar;

use self::alone::Alone;
use self::checkpoints::Checkpoints;
use self::to_file::ToFile;
use self::together::Together;
use super::options::Options;
use super::{progress_bar, usage};
use crate::abi::{Name, View};
use crate::explorer::{Explorer, Mode, Request};
use crate::farm::{self, Job, Ledger, Part, Team};
use crate::files;
use crate::image::{self, Format, is_picture};
use crate::scene::Scene;
use crate::settings::{Schema, Settings, value_text};
use crate::shot::{FileRole, JobFile, JobFiles};
use crate::source::KernelTree;
use crate::worker::edits_comment;

#[derive(Clone, clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// The picture to write: .png, .exr or .pfm
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What to write: combined, active, samples, error, normal, albedo, invalid, alpha, depth, position, object, catcher, or a feature's view
    #[arg(long, default_value = "combined", value_parser = |name: &str| Name::try_from(name.to_lowercase()).map(View))]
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
    /// Render the Kth of N shares of the samples into an .exr, for `merge`
    #[arg(long, value_name = "K/N", conflicts_with_all = ["watch", "view", "paint"])]
    part: Option<Part>,
    /// Write each of these frames, with its number in place of the # signs in --out. Finished ones are not rendered again
    #[arg(long, value_name = "FIRST-LAST", value_parser = frames::parse, conflicts_with_all = ["watch", "part"])]
    frames: Option<std::ops::RangeInclusive<u32>>,
    /// Seconds between checkpoints, from which the same command resumes. 0 is none
    #[arg(long, value_name = "S", default_value = "60", value_parser = parse_interval)]
    checkpoint_every: Duration,
}

impl Arguments {
    fn check_outputs(&self, files: &JobFiles) -> Result<()> {
        // A saved picture may be rendered again in its place.
        let is_to_be_kept = |file: &&JobFile| {
            file.role != FileRole::Document
                || Some(&file.path) != self.options.input.as_ref()
                || !is_picture(&file.path)
        };
        let kept: JobFiles = files.iter().filter(is_to_be_kept).cloned().collect();
        kept.check_outputs(&[&self.out]).map_err(usage)?;
        let with_picture = files.clone().with([&self.out], FileRole::Document);
        self.report.iter().try_for_each(|report| with_picture.check_outputs(&[report])).map_err(usage)
    }

    /// What can be told before anything has been read.
    fn check(&self, request: &Request, settings: &Settings, files: &JobFiles) -> Result<()> {
        let (pipeline, features) = (&settings.schema().pipeline, settings.features());
        if pipeline.shown_views(features).all(|view| view.view() != self.view) {
            let known: Vec<String> = pipeline.shown_views(features).map(|view| view.name.into()).collect();
            let switch =
                pipeline.view(self.view).and_then(|view| Some(settings.schema().features[view.feature?].switch()));
            return Err(usage(match switch {
                Some((name, on)) => format!("The view {} needs --set {name}={}.", self.view.0, value_text(&on)),
                None => format!("There is no view {:?}. The views are {}.", self.view.0, known.join(", ")),
            }));
        }
        let is_shared = self.part.is_some() || self.options.target.devices().len() > 1;
        if let Some(buffer) = pipeline.feedback(features).filter(|_| is_shared) {
            return Err(usage(format!(
                "{}:{}: paths read the buffer {}, which learns from earlier samples. So shares of the samples would not add up to this picture. Render it whole on one device, or turn that feature off.",
                buffer.file, buffer.line, buffer.name
            )));
        }
        if let Some(name) = &self.paint {
            let tree = KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?;
            let views = tree.tools().views().collect::<Vec<_>>().join(", ");
            let is_known = tree.tools().view_number(name).is_some();
            ensure!(is_known, usage(format!("The kernels have no view {name:?}. They have: {views}.")));
        }
        ensure!(
            !self.watch || request.kernel_folder.is_some() || request.preset.paths().next().is_some(),
            usage("--watch needs kernels to watch. Run `kernelscope kernels export DIR`, and add --kernels DIR.")
        );
        let is_plain = !self.watch && self.part.is_none() && self.paint.is_none() && self.view == View::COMBINED;
        ensure!(
            is_plain || self.options.target.devices().len() <= 1,
            usage("Several devices render one picture of the light. Leave out --watch, --part, --view and --paint.")
        );
        ensure!(
            self.part.is_none() || Format::of(&self.out)? == Format::Exr,
            usage("A part holds linear values. End --out in .exr.")
        );
        self.report.iter().chain([&self.out]).try_for_each(|output| files::check_writable(output))?;
        self.check_outputs(files)
    }

    /// What cannot be told before the scene has been read.
    fn check_against(&self, scene: &Scene, files: &JobFiles) -> Result<()> {
        let cameras: Vec<&str> = scene.cameras.iter().map(|(name, _)| name.as_str()).collect();
        if let Some(name) = self.options.camera.as_deref().filter(|name| !cameras.contains(name)) {
            return Err(usage(format!("The scene has no camera {name:?}. Its cameras are {cameras:?}.")));
        }
        self.check_outputs(files)
    }

    fn checkpoint_interval(&self) -> Option<Duration> {
        Some(self.checkpoint_every).filter(|interval| !interval.is_zero() && !self.watch)
    }
}

fn parse_interval(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { options, out, .. } = arguments;
    Format::of(out).map_err(usage)?;
    let kernel_folder =
        options.target.kernels.clone().or_else(|| super::kernels::checkout_folder().filter(|_| arguments.watch));
    let (request, settings) = options.batch_request(kernel_folder)?;
    let files = options.files(&request);
    signals::listen()?;

    let bar = progress_bar()?;
    let outcome = match arguments.frames.clone() {
        Some(frames) => render_frames(arguments, frames, &request, &files, &bar),
        None => share_out(arguments, request, &settings, files, &mut None, &bar),
    };
    bar.finish_and_clear();
    outcome
}

fn render_frames(
    all: &Arguments,
    frames: std::ops::RangeInclusive<u32>,
    request: &Request,
    files: &JobFiles,
    bar: &ProgressBar,
) -> Result<()> {
    let tree = KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?;
    let schema = Arc::new(Schema::read(&tree).map_err(|mistake| anyhow!("{mistake}"))?);
    frames::numbered(&all.out, 0).map_err(usage)?;
    fs_err::create_dir_all(files::folder_of(&all.out))?;
    let (mut explorer, mut of_scene) = (None, None);
    for frame in frames {
        let report =
            all.report.as_ref().map(|report| frames::numbered(report, frame).unwrap_or_else(|_| report.clone()));
        let one = Arguments { out: frames::numbered(&all.out, frame).map_err(usage)?, report, ..all.clone() };
        let request = request.with([("frame", f64::from(frame).into())]);
        let settings = request.settings(&schema, None);
        if let Some(note) =
            image::read_note(&one.out).ok().flatten().filter(|_| all.paint.is_none() && all.view == View::COMBINED)
        {
            let of_scene = match &mut of_scene {
                Some(known) => known,
                unknown => unknown.insert(super::inspect::summarise(&request.preset, &schema)?.files),
            };
            let job = if all.options.target.devices().len() > 1 { Job::for_sharing } else { Job::new };
            let mut job = job(&request, &settings)?;
            // The note's preset also holds what only changes how the picture is shown.
            let expected = frames::heading(&job.id(of_scene)?)
                + &edits_comment(&tree.edited_files())
                + &job.request.preset.text_for_picture(&one.out, &settings)?;
            if note == expected {
                bar.suspend(|| tell!("{:?} is finished already.", one.out));
                continue;
            }
        }
        share_out(&one, request, &settings, files.clone(), &mut explorer, bar)?;
        ensure!(!signals::is_interrupted(), "Interrupted, after frame {frame}. Run the same command to resume.");
    }
    Ok(())
}

/// Decides who takes which samples.
fn share_out(
    arguments: &Arguments,
    request: Request,
    settings: &Settings,
    files: JobFiles,
    explorer: &mut Option<Explorer>,
    bar: &ProgressBar,
) -> Result<()> {
    arguments.check(&request, settings, &files)?;
    let Arguments { options, out, part, .. } = arguments;
    let config = options.batch_config(if arguments.watch { Mode::Watch } else { Mode::Once }, bar)?;
    let (devices, interval) = (options.target.devices(), arguments.checkpoint_interval());
    let to_file = |job: Job, share: String| ToFile::new(arguments, files, Checkpoints::new(job, out, share), bar);
    if devices.len() > 1 {
        tell!("Devices that share a render run without adaptive sampling, other limits, denoising or passes.");
        let (samples, job) = (farm::all_samples(settings).map_err(usage)?, Job::for_sharing(&request, settings)?);
        let request = job.request.clone();
        return to_file(job, "-shared".to_owned()).render(|resumed| {
            Together::new(
                Team::start(&config, &request, &devices, resumed.unwrap_or_else(|| Ledger::new(samples))),
                interval,
            )
        });
    }

    let whole = Request {
        wants_passes: Format::of(out)? == Format::Exr && (settings.flag("passes") || part.is_some()),
        snapshot_interval: interval,
        view: arguments.view,
        painted: arguments.paint.clone(),
        ..request
    };
    let (job, share, own) = match *part {
        Some(part) => {
            let job = Job::for_sharing(&whole, settings)?;
            let own = cut_out(part, &job.request, settings)?;
            (job, format!("-{}of{}", part.number, part.count), own)
        }
        None => (Job::new(&whole, settings)?, String::new(), whole),
    };
    to_file(job, share).render(|resumed| Alone::start(explorer, config, own, resumed))
}

fn cut_out(part: Part, whole: &Request, settings: &Settings) -> Result<Request> {
    let (all, Part { number, count }) = (farm::all_samples(settings).map_err(usage)?, part);
    ensure!(
        count as usize <= all.len(),
        usage(format!("{} samples do not make {count} parts. Raise --samples.", all.len()))
    );
    let own = part.samples(all);
    tell!(
        "Part {number} of {count} has samples {} to {}. Parts run without adaptive sampling, other limits or denoising.",
        own.start,
        own.end - 1
    );
    Ok(whole.with([("first_sample", own.start.into()), ("samples", (own.len() as u32).into())]))
}
