//! `kernelscope render` on one device: the whole picture, a farm's part of it, or again after each save.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use indicatif::ProgressBar;

use super::checkpoints::Checkpoints;
use super::{Arguments, is_interrupted, report};
use crate::cli::usage;
use crate::explorer::{Config, Explorer, Problem, ProblemKind, Request, Status};
use crate::farm::{self, Job, Part};
use crate::image::Format;
use crate::render::{Progress, Snapshot};
use crate::settings::Settings;
use crate::worker::Frame;

const REFRESH: Duration = Duration::from_millis(100);

struct Render<'a> {
    arguments: &'a Arguments,
    bar: &'a ProgressBar,
    explorer: Explorer,
    /// It may be a part of the checkpoints' job.
    request: Request,
    checkpoints: Checkpoints,
    /// The film of the last picture, and how far it was.
    written: Option<(u64, Progress)>,
    /// Those that have been printed.
    problems: Vec<Problem>,
    notices: Vec<String>,
}

pub fn run(
    arguments: &Arguments,
    config: Config,
    request: Request,
    settings: Settings,
    bar: &ProgressBar,
) -> Result<()> {
    let whole = Request {
        wants_passes: Format::of(&arguments.out)? == Format::Exr
            && (settings.flag("passes") || arguments.part.is_some()),
        snapshot_interval: arguments.checkpoint_interval(),
        view: arguments.view,
        painted: arguments.paint.clone(),
        ..request
    };
    let (job, mut request) = match arguments.part {
        Some(part) => cut_out(part, &whole, &settings)?,
        None => (Job::new(&whole, settings)?, whole),
    };
    let share = arguments.part.map(|part| format!("-{}of{}", part.number, part.count)).unwrap_or_default();
    let mut checkpoints = Checkpoints::new(job, &arguments.out, share);
    if request.snapshot_interval.is_some() {
        request.resumes_from = checkpoints.resume(|kept: &Snapshot| kept.position.progress.samples)?.map(Arc::new);
    }
    let (explorer, (written, problems, notices)) =
        (Explorer::start(config, request.clone(), || ()), Default::default());
    Render { arguments, bar, explorer, request, checkpoints, written, problems, notices }.follow()
}

/// The job that all parts share, and this one's request.
fn cut_out(part: Part, whole: &Request, settings: &Settings) -> Result<(Job, Request)> {
    ensure!(whole.wants_passes, usage("A part holds linear values. End --out in .exr."));
    let (all, Part { number, count }) = (farm::all_samples(settings).map_err(usage)?, part);
    ensure!(
        count as usize <= all.len(),
        usage(format!("{} samples do not make {count} parts. Raise --samples.", all.len()))
    );
    let (job, own) = (Job::for_sharing(whole, settings)?, part.samples(all));
    eprintln!(
        "Part {number} of {count} has samples {} to {}. Parts run without adaptive sampling, other limits or denoising.",
        own.start,
        own.end - 1
    );
    let request = job.request.with([("first_sample", own.start.into()), ("samples", (own.len() as u32).into())]);
    Ok((job, request))
}

impl Render<'_> {
    fn follow(mut self) -> Result<()> {
        let mut is_checked = false;
        loop {
            let is_news = |status: &Status| status.problems != self.problems || self.unwritten(status).is_some();
            let status = self.explorer.wait_for(REFRESH, is_news).unwrap_or_else(|| self.explorer.status());
            if let Some((scene, _)) = status.scene.as_ref().filter(|_| !is_checked) {
                self.arguments.check_against(scene)?;
                is_checked = true;
            }
            self.show(&status)?;
            self.keep_checkpoint(&status)?;
            if let Some(frame) = self.unwritten(&status) {
                self.write(frame, &status)?;
                if !self.arguments.watch {
                    self.checkpoints.discard();
                    ensure!(report::faults(&status).is_empty(), "The debug build found a fault.");
                    return Ok(());
                }
            }
            match is_interrupted() {
                true if self.arguments.watch => return Ok(()),
                true => self.wind_down(&status)?,
                false => {}
            }
        }
    }

    fn unwritten<'s>(&self, status: &'s Status) -> Option<&'s Arc<Frame>> {
        status.finished_frame().filter(|frame| self.written != Some((frame.film, frame.progress)))
    }

    /// Fails on a problem that no save can mend.
    fn show(&mut self, status: &Status) -> Result<()> {
        let bar = self.bar;
        bar.set_length(status.progress.sample_limit.into());
        bar.set_position(status.progress.samples.into());
        bar.set_message(status.activity.map_or_else(|| status.progress.summary(), |activity| activity.to_string()));

        for notice in status.notices.iter().filter(|notice| !self.notices.contains(*notice)) {
            bar.suspend(|| eprintln!("warning: {notice}"));
        }
        for problem in status.problems.iter().filter(|problem| !self.problems.contains(*problem)) {
            let is_of_a_file = matches!(problem.kind, ProblemKind::Scene | ProblemKind::Environment);
            let may_be_mended = problem.kind == ProblemKind::Kernel || (is_of_a_file && self.written.is_some());
            ensure!(self.arguments.watch && may_be_mended, "{problem}");
            bar.suspend(|| eprintln!("error: {problem}"));
        }
        if status.problems.is_empty() && !self.problems.is_empty() {
            bar.suspend(|| eprintln!("The error is gone."));
        }
        (self.notices, self.problems) = (status.notices.clone(), status.problems.clone());
        Ok(())
    }

    fn keep_checkpoint(&mut self, status: &Status) -> Result<()> {
        if self.arguments.part.is_some() && status.scene.is_some() {
            self.checkpoints.job_id(status)?;
        } else if self.request.snapshot_interval.is_some() {
            self.checkpoints.note_the_job(status, status.progress.seconds);
        }
        let is_new =
            |new: &&Arc<Snapshot>| self.request.resumes_from.as_ref().is_none_or(|last| !Arc::ptr_eq(last, new));
        if let Some(snapshot) = status.snapshot.as_ref().filter(is_new) {
            self.checkpoints.keep(&**snapshot, status, self.bar);
            self.request.resumes_from = Some(snapshot.clone());
            self.explorer.request(self.request.clone());
        }
        Ok(())
    }

    /// Pauses, and then saves what there is. That is an error, since a script must not take it for the finished picture.
    fn wind_down(&mut self, status: &Status) -> Result<()> {
        ensure!(status.activity.is_none(), "Interrupted before the first sample.");
        if !std::mem::replace(&mut self.request.is_paused, true) {
            self.explorer.request(self.request.clone());
        } else if status.is_settled && self.explorer.is_current(status) {
            // An unfinished part is of no use, and might replace a finished one.
            if let (Some(frame), None) = (&status.frame, self.arguments.part) {
                self.write(frame, status)?;
            }
            bail!("Interrupted.{}", self.checkpoints.way_to_resume());
        }
        Ok(())
    }

    fn write(&mut self, frame: &Frame, status: &Status) -> Result<()> {
        self.written = Some((frame.film, frame.progress));
        let Arguments { out, part, report, .. } = self.arguments;
        let heading = part.map(|part| self.checkpoints.job_id(status).map(|job| part.heading(&job))).transpose()?;
        let whole = &self.checkpoints.job.request;
        let settings = whole.settings(&status.schema, status.device.as_ref());
        frame.save_under(&heading.unwrap_or_default(), out, &whole.preset, &settings, status.backdrop.as_deref())?;
        report.iter().try_for_each(|path| report::write(path, &report::fields(frame, status, &settings)))?;
        let device = status.device.as_ref().map(|device| device.label()).unwrap_or_default();
        self.bar.suspend(|| report::announce(frame, status, out, &device));
        Ok(())
    }
}
