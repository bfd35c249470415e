//! The one way from a job to a file: resume, follow the samples, keep checkpoints, and write.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use indicatif::ProgressBar;

use super::checkpoints::Checkpoints;
use super::crew::{Crew, Ending, News};
use super::{Arguments, report, signals};
use crate::explorer::{Problem, ProblemKind, Status};
use crate::image;
use crate::shot::JobFiles;
use crate::worker::Frame;

/// The first line of the note in a picture that lacks samples.
const UNFINISHED: &str = "# Unfinished\n";

pub struct ToFile<'a> {
    arguments: &'a Arguments,
    bar: &'a ProgressBar,
    files: JobFiles,
    checkpoints: Checkpoints,
    has_written: bool,
    /// Those that have been printed.
    problems: Vec<Problem>,
    notices: HashSet<String>,
}

impl<'a> ToFile<'a> {
    pub fn new(arguments: &'a Arguments, files: JobFiles, checkpoints: Checkpoints, bar: &'a ProgressBar) -> Self {
        Self { arguments, bar, files, checkpoints, has_written: false, problems: Vec::new(), notices: HashSet::new() }
    }

    /// `start` gets the state of any checkpoint. An interruption is an error, since a script must not take its picture for the finished one.
    pub fn render<C: Crew>(mut self, start: impl FnOnce(Option<C::State>) -> C) -> Result<()> {
        let keeps_checkpoints = self.arguments.checkpoint_interval().is_some();
        let mut crew = start(if keeps_checkpoints { self.checkpoints.resume()? } else { None });
        let mut is_checked = false;
        loop {
            let News { status, progress, ending } = crew.news()?;
            if let Some((scene, _)) = status.scene.as_ref().filter(|_| !is_checked || ending.is_some()) {
                self.files = std::mem::take(&mut self.files).with_scene_files(&scene.files);
                self.arguments.check_against(scene, &self.files)?;
                is_checked = true;
            }
            self.bar.set_length(progress.sample_limit.into());
            self.bar.set_position(progress.samples.into());
            self.bar.set_message(status.activity.map_or_else(|| progress.summary(), |activity| activity.to_string()));
            self.tell_of(&status)?;

            if self.arguments.part.is_some() && is_checked {
                self.checkpoints.job_id(&status)?;
            } else if keeps_checkpoints && is_checked {
                self.checkpoints.note_the_job(&status, progress.seconds);
            }
            crew.state_to_keep().into_iter().for_each(|state| self.checkpoints.keep(&*state, &status, self.bar));

            match ending {
                Some(Ending::Finished(frame)) => {
                    self.write(&frame, &status, &crew)?;
                    if !self.arguments.watch {
                        self.checkpoints.discard();
                        ensure!(report::faults(&status).is_empty(), "The debug build found a fault.");
                        return Ok(());
                    }
                }
                Some(Ending::Stopped(frame)) => {
                    // An unfinished part is of no use.
                    if let (Some(frame), None) = (frame, self.arguments.part) {
                        self.write(&frame, &status, &crew)?;
                    }
                    let cause = if signals::is_interrupted() { "Interrupted" } else { "Every device has failed" };
                    bail!(
                        "{cause}, after {} of {} samples.{}",
                        progress.samples,
                        progress.sample_limit,
                        self.checkpoints.way_to_resume()
                    );
                }
                None => {}
            }
            match signals::is_interrupted() {
                true if self.arguments.watch => return Ok(()),
                true => crew.stop(),
                false => {}
            }
        }
    }

    /// Prints what is new. Fails on a problem that no save can mend.
    fn tell_of(&mut self, status: &Status) -> Result<()> {
        let bar = self.bar;
        for notice in status.notices.iter().filter(|notice| !self.notices.contains(*notice)) {
            bar.suspend(|| tell!("warning: {notice}"));
        }
        for problem in status.problems.iter().filter(|problem| !self.problems.contains(*problem)) {
            let is_of_a_file = matches!(problem.kind, ProblemKind::Scene | ProblemKind::Environment);
            let may_be_mended = problem.kind == ProblemKind::Kernel || (is_of_a_file && self.has_written);
            ensure!(self.arguments.watch && may_be_mended, "{problem}");
            bar.suspend(|| tell!("error: {problem}"));
        }
        if status.problems.is_empty() && !self.problems.is_empty() {
            bar.suspend(|| tell!("The error is gone."));
        }
        (self.notices, self.problems) = (status.notices.iter().cloned().collect(), status.problems.clone());
        Ok(())
    }

    fn write(&mut self, frame: &Frame, status: &Status, crew: &impl Crew) -> Result<()> {
        let (Arguments { out, part, report, .. }, is_finished) = (self.arguments, frame.progress.end.is_some());
        let heading = match part {
            Some(part) => part.heading(&self.checkpoints.job_id(status)?),
            None if is_finished && self.arguments.frames.is_some() => {
                super::frames::heading(&self.checkpoints.job_id(status)?)
            }
            None => if is_finished { "" } else { UNFINISHED }.to_owned(),
        };
        // An earlier picture is only replaced by a finished one, or by a later stage of an unfinished one.
        let is_replaceable =
            is_finished || !out.is_file() || image::read_note(out)?.is_some_and(|note| note.starts_with(UNFINISHED));
        let place = |path: &Path| if is_replaceable { path.to_owned() } else { marked_unfinished(path) };
        let (out, report) = (place(out), report.as_deref().map(place));
        if !is_replaceable {
            self.files.check_outputs(&Vec::from_iter(report.as_deref().into_iter().chain([out.as_path()])))?;
        }

        let whole = &self.checkpoints.job.request;
        let settings = whole.settings(&status.schema, status.device.as_ref());
        frame.save_under(&heading, &out, &whole.preset, &settings, status.backdrop.as_deref())?;
        self.has_written = true;
        self.bar.suspend(|| {
            let mut fields = report::fields(frame, status, &settings);
            let devices = crew.credit(status, &mut fields);
            report
                .iter()
                .try_for_each(|path| report::write(path, &fields))
                .map(|()| report::announce(frame, status, &out, &devices))
        })
    }
}

/// `shot.png` becomes `shot.unfinished.png`.
fn marked_unfinished(path: &Path) -> PathBuf {
    path.with_extension("unfinished").with_added_extension(path.extension().unwrap_or_default())
}
