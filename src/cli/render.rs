//! `kernelscope render`

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use indicatif::ProgressBar;

use super::options::Options;
use super::{inspect, progress_bar, report, together, usage};
use crate::abi::View;
use crate::explorer::{Explorer, Mode, ProblemKind, Request, Status};
use crate::farm::{self, Job, Part, checkpoint};
use crate::files;
use crate::image::Format;
use crate::render::Snapshot;
use crate::scene::UsedFile;
use crate::settings::Settings;
use crate::source::KernelTree;
use crate::worker::Frame;

const REFRESH: Duration = Duration::from_millis(100);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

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
    /// Render the Kth of N shares of the samples into an .exr, for `merge`
    #[arg(long, value_name = "K/N", conflicts_with_all = ["watch", "view", "paint"])]
    part: Option<Part>,
    /// Seconds between checkpoints, from which the same command resumes. 0 is none
    #[arg(long, value_name = "S", default_value = "60", value_parser = parse_interval)]
    checkpoint_every: Duration,
}

fn parse_interval(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { options, out, .. } = arguments;
    let format = Format::of(out).map_err(usage)?;
    let kernel_folder =
        options.target.kernels.clone().or_else(|| super::kernels::checkout_folder().filter(|_| arguments.watch));
    let (request, settings) = options.batch_request(kernel_folder)?;
    if let Some(name) = &arguments.paint {
        let tree = KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?;
        let views = tree.tools().views().collect::<Vec<_>>().join(", ");
        tree.tools()
            .view_number(name)
            .ok_or_else(|| usage(format!("The kernels have no view {name:?}. They have: {views}.")))?;
    }
    if arguments.watch
        && request.kernel_folder.is_none()
        && request.preset.clone().paths_mut().iter().all(Option::is_none)
    {
        return Err(usage(
            "--watch needs kernels to watch. Run `kernelscope kernels export DIR`, and add --kernels DIR.",
        ));
    }
    std::iter::once(out).chain(&arguments.report).try_for_each(|path| files::check_writable(path))?;
    ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    })?;

    let bar = progress_bar()?;
    let config = options.batch_config(if arguments.watch { Mode::Watch } else { Mode::Once }, &bar)?;
    if let devices @ [_, _, ..] = &options.target.devices()[..] {
        let is_plain = !arguments.watch
            && arguments.part.is_none()
            && arguments.paint.is_none()
            && arguments.view == View::Combined;
        ensure!(
            is_plain,
            usage("Several devices render one picture of the light. Leave out --watch, --part, --view and --paint.")
        );
        return together::run(&config, &request, &settings, devices, out, arguments.report.as_deref(), &bar);
    }

    let wants_passes = format == Format::Exr && (settings.flag("passes") || arguments.part.is_some());
    let snapshot_interval = Some(arguments.checkpoint_every).filter(|interval| !interval.is_zero() && !arguments.watch);
    let whole =
        Request { wants_passes, snapshot_interval, view: arguments.view, painted: arguments.paint.clone(), ..request };
    let mut render = Render::new(arguments, whole, settings)?;
    let outcome = render.follow(Explorer::start(config, render.request.clone(), || ()), &bar);
    bar.finish_and_clear();
    outcome
}

struct Render<'a> {
    arguments: &'a Arguments,
    /// All of the job, of which `request` may be a part.
    whole: Request,
    request: Request,
    job: Job,
}

impl<'a> Render<'a> {
    fn new(arguments: &'a Arguments, mut whole: Request, mut settings: Settings) -> Result<Self> {
        let mut request = whole.clone();
        if let Some(part) = arguments.part {
            ensure!(whole.wants_passes, usage("A part holds linear values. End --out in .exr."));
            let all = farm::all_samples(&settings).map_err(usage)?;
            ensure!(
                part.count as usize <= all.len(),
                usage(format!("{} samples do not make {} parts. Raise --samples.", all.len(), part.count))
            );
            whole = farm::without_stopping_early(&whole);
            settings = whole.settings(settings.schema(), None);
            let own = part.samples(all);
            request = whole.with([
                ("first_sample".to_owned(), own.start.into()),
                ("samples".to_owned(), (own.len() as u32).into()),
            ]);
            eprintln!(
                "Part {} of {} has samples {} to {}. Parts run without adaptive sampling, other limits or denoising.",
                part.number,
                part.count,
                own.start,
                own.end - 1
            );
        }
        let mut render = Self { arguments, job: Job::new(&whole, settings)?, whole, request };
        if render.request.snapshot_interval.is_some() && checkpoint::exists_for(&arguments.out) {
            let path = render.checkpoint_path(&inspect::summarise(render.whole.preset.scene.clone())?.files)?;
            if path.exists() {
                let snapshot = render.request.resumes_from.insert(Arc::new(checkpoint::read(&path)?));
                eprintln!("Resuming from {path:?}, at {} samples.", snapshot.position.progress.samples);
            } else {
                eprintln!("warning: The checkpoint beside {:?} is of another job, and is left alone.", arguments.out);
            }
        }
        Ok(render)
    }

    fn checkpoint_path(&mut self, used: &[UsedFile]) -> Result<PathBuf> {
        let part = self.arguments.part.map(|part| format!("-{}of{}", part.number, part.count)).unwrap_or_default();
        Ok(checkpoint::path_for(&self.arguments.out, &(self.job.id(used)? + &part)))
    }

    fn follow(&mut self, mut explorer: Explorer, bar: &ProgressBar) -> Result<()> {
        let (mut written, mut problems, mut notices, watches) = (None, Vec::new(), Vec::new(), self.arguments.watch);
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
                if !watches || !may_be_mended {
                    bail!("{problem}");
                }
                bar.suspend(|| eprintln!("error: {problem}"));
            }
            problems.clone_from(&status.problems);

            // Early, since files may be saved again meanwhile, but a short render has no use for it.
            if self.arguments.part.is_some() && status.scene.is_some() {
                self.job.id(used_files(&status))?;
            } else if self.request.snapshot_interval.is_some() && status.progress.seconds > 1.0 {
                self.job.id(used_files(&status)).ok();
            }
            let is_new = |snapshot: &&Arc<Snapshot>| {
                self.request.resumes_from.as_ref().is_none_or(|last| !Arc::ptr_eq(last, snapshot))
            };
            if let Some(snapshot) = status.snapshot.as_ref().filter(is_new) {
                // The render is worth more than its checkpoint.
                let kept =
                    self.checkpoint_path(used_files(&status)).and_then(|path| checkpoint::write(&path, snapshot));
                kept.unwrap_or_else(|error| bar.suspend(|| eprintln!("warning: No checkpoint is kept. {error:#}")));
                self.request.resumes_from = Some(snapshot.clone());
                explorer.request(self.request.clone());
            }
            if let Some(frame) = status.finished_frame().filter(|frame| written != Some((frame.film, frame.progress))) {
                written = Some((frame.film, frame.progress));
                bar.suspend(|| self.write(frame, &status))?;
                if !watches {
                    if self.request.resumes_from.is_some() {
                        std::fs::remove_file(self.checkpoint_path(used_files(&status))?).ok();
                    }
                    ensure!(report::faults(&status).is_empty(), "The debug build found a fault.");
                    return Ok(());
                }
            }
            if is_interrupted() {
                if watches {
                    return Ok(());
                }
                ensure!(status.activity.is_none(), "Interrupted before the first sample.");
                if self.request.is_paused && status.is_settled && explorer.is_current(&status) {
                    return bar.suspend(|| self.write_unfinished(&status));
                }
                if !std::mem::replace(&mut self.request.is_paused, true) {
                    explorer.request(self.request.clone());
                }
            }
        }
    }

    /// Always an error, since a script must not take it for the picture that it asked for.
    fn write_unfinished(&mut self, status: &Status) -> Result<()> {
        // An unfinished part is of no use, and might replace a finished one.
        if let (Some(frame), None) = (&status.frame, self.arguments.part) {
            self.write(frame, status)?;
        }
        bail!(
            "Interrupted.{}",
            if self.request.resumes_from.is_some() { " Run the same command to resume." } else { "" }
        )
    }

    fn write(&mut self, frame: &Frame, status: &Status) -> Result<()> {
        let Arguments { out, part, report, .. } = self.arguments;
        let heading = part.map(|part| self.job.id(used_files(status)).map(|job| part.heading(&job))).transpose()?;
        let settings = self.whole.settings(&status.schema, status.device.as_ref());
        frame.save_under(
            &heading.unwrap_or_default(),
            out,
            &self.whole.preset,
            &settings,
            status.backdrop.as_deref(),
        )?;
        report.iter().try_for_each(|path| report::write(path, frame, status, &settings))?;
        report::announce(frame, status, out);
        Ok(())
    }
}

fn used_files(status: &Status) -> &[UsedFile] {
    status.scene.as_ref().map_or(&[], |(scene, _)| &scene.files)
}
