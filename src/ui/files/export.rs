//! Saves the picture at the output's size, which takes a render of its own unless the window has that very picture.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};

use crate::explorer::{Config, Explorer, Mode, Request};
use crate::image::Format;
use crate::render::{Progress, samples_text};
use crate::ui::session::Session;
use crate::worker::Frame;

/// The window's own render is paused meanwhile.
pub struct Export {
    path: PathBuf,
    explorer: Explorer,
    request: Request,
}

impl Export {
    /// It takes as many samples as the window shows.
    pub fn start(path: PathBuf, session: &mut Session) -> Result<Option<Self>> {
        session.files().check_outputs(&[&path])?;
        let wants_passes = session.settings.flag("passes") && Format::of(&path)? == Format::Exr;
        let mut request =
            Request { size: None, focus: None, wants_passes, ..session.request_for(&session.current_version()) };
        let (status, size) = (&session.status, session.settings.size());
        if let Some(frame) = status
            .finished_frame()
            .filter(|frame| frame.picture.size() == size && !wants_passes && session.is_current())
        {
            write(frame.clone(), path, &request, session);
            return Ok(None);
        }
        anyhow::ensure!(
            !session.is_timing,
            "A measurement or another picture is under way. Save again when that has ended."
        );
        if status.progress.end.is_none() {
            request = request.with([(
                "samples",
                status.progress.samples.max(LEAST_SAMPLES).min(status.progress.sample_limit.max(1)).into(),
            )]);
        }
        session.is_timing = true;
        let explorer =
            Explorer::start(Config { mode: Mode::Once, ..session.config.clone() }, request.clone(), session.waker());
        Ok(Some(Self { path, explorer, request }))
    }

    pub fn describe(&self) -> String {
        let (Progress { samples, sample_limit, .. }, name) =
            (self.explorer.status().progress, self.path.file_name().unwrap_or_default());
        if self.request.is_paused {
            return format!("Saving {} with the samples that it has…", name.display());
        }
        format!("Rendering {} at the output's size: {samples} of {}.", name.display(), samples_text(sample_limit))
    }

    /// With the samples that it has.
    pub fn finish_now(&mut self) {
        self.request.is_paused = true;
    }

    /// Returns whether it has ended.
    pub fn follow(&mut self, session: &mut Session) -> bool {
        let status = self.explorer.status();
        if let Some(problem) = status.problems.first() {
            session.report(Err(anyhow!("The picture is not saved. {problem}")));
            return true;
        }
        // It needs a sample in every pixel before it can stop.
        let can_stop = self.request.is_paused && status.progress.samples > 0;
        if can_stop && !status.is_settled && self.explorer.is_current(&status) {
            self.explorer.request(self.request.clone());
        }
        let frame = status.finished_frame().or(status.frame.as_ref().filter(|_| can_stop && status.is_settled));
        frame.map(|frame| write(frame.clone(), self.path.clone(), &self.request, session)).is_some()
    }
}

/// Fewer would seldom be what the user has in mind.
const LEAST_SAMPLES: u32 = 16;

fn write(frame: Arc<Frame>, path: PathBuf, request: &Request, session: &Session) {
    let settings = request.settings(&session.status.schema, session.status.device.as_ref());
    let (preset, backdrop) = (request.preset.clone(), session.status.backdrop.clone());
    let save = move || {
        frame.save(&path, &preset, &settings, backdrop.as_deref())?;
        let ([width, height], denoised) = (frame.picture.size(), if frame.is_denoised() { ", denoised," } else { "," });
        Ok(format!(
            "Saved the picture, {width} x {height} with {}{denoised} to {}",
            samples_text(frame.progress.most_samples),
            path.display()
        ))
    };
    session.in_background(save, Session::report);
}
