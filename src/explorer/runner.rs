//! An explorer for timed renders, one after another.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::{Action, Config, Explorer, Mode, Request, Status};
use crate::abi::View;
use crate::render::End;
use crate::settings::{MOST_SAMPLES, Table};
use crate::worker::Frame;

const POLL: Duration = Duration::from_millis(100);

/// Called several times a second while a render is waited for. An error from it ends the wait.
pub type Pulse<'a> = &'a mut dyn FnMut() -> Result<()>;

pub struct Runner {
    explorer: Explorer,
    /// What each render starts from.
    pub request: Request,
    changes: Table,
}

impl Runner {
    pub fn start(config: &Config, request: &Request) -> Self {
        let request = Self::plain(request);
        let explorer = Explorer::start(Config { mode: Mode::Once, ..config.clone() }, request.clone(), || ());
        Self { explorer, request, changes: Table::new() }
    }

    /// It renders the light alone, to the samples that it is asked for, and never with a debug build.
    pub fn plain(request: &Request) -> Request {
        Request {
            view: View::COMBINED,
            is_paused: false,
            wants_active_pixels: false,
            watched_pixel: None,
            focus: None,
            painted: None,
            compares_feature_sets: false,
            ..request.with([("debug_build", "off".into()), ("samples", 1.into())]).without_limits()
        }
    }

    pub fn status(&self) -> Status {
        self.explorer.status()
    }

    /// A new film, with some settings changed. Gives its finished frame, or the problem that there was instead.
    pub fn render(&mut self, changes: Table, samples: u32, pulse: Pulse) -> Result<Result<Arc<Frame>, String>> {
        self.changes = changes;
        self.ask_for(samples);
        self.explorer.act(Action::Restart);
        self.wait(pulse)
    }

    /// The same film, with more samples.
    pub fn go_on_to(&mut self, samples: u32, pulse: Pulse) -> Result<Arc<Frame>> {
        self.ask_for(samples);
        self.wait(pulse)?.map_err(|problem| anyhow!(problem))
    }

    /// A new film, with as many samples as take about `seconds`.
    pub fn render_for(&mut self, changes: Table, seconds: f64, pulse: Pulse) -> Result<Arc<Frame>> {
        let mut frame = self.render(changes, 1, pulse)?.map_err(|problem| anyhow!(problem))?;
        loop {
            let (samples, growth) = (f64::from(frame.progress.sample_limit), seconds / frame.progress.seconds);
            if growth < 1.5 || samples >= MOST_SAMPLES.into() || frame.progress.end == Some(End::Converged) {
                return Ok(frame);
            }
            frame = self.go_on_to((samples * growth.min(64.0)).round().min(MOST_SAMPLES.into()) as u32, pulse)?;
        }
    }

    fn ask_for(&mut self, samples: u32) {
        self.explorer.request(self.request.with([("samples", samples.into())]).with(self.changes.clone()));
    }

    fn wait(&self, pulse: Pulse) -> Result<Result<Arc<Frame>, String>> {
        let outcome = |status: &Status| {
            let problem = status.problems.first().map(|problem| Err(problem.to_string()));
            problem.or_else(|| status.finished_frame().cloned().map(Ok))
        };
        loop {
            pulse()?;
            if let Some(outcome) =
                self.explorer.wait_for(POLL, |status| outcome(status).is_some()).as_ref().and_then(outcome)
            {
                return Ok(outcome);
            }
        }
    }
}
