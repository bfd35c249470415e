//! Runs the trials, with an explorer of its own.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::{Plan, Report, Trial};
use crate::abi::View;
use crate::explorer::{Action, Config, Explorer, Mode, Request, Status};
use crate::image::disagreement;
use crate::settings::Table;
use crate::worker::Frame;

const POLL: Duration = Duration::from_millis(100);
const MOST_SAMPLES: f64 = 65_536.0;

struct Sweep<F> {
    explorer: Explorer,
    request: Request,
    samples: u32,
    report: Option<Report>,
    on_progress: F,
}

/// `on_progress` is called several times a second, with the report once there is one. An error from it ends the sweep.
pub fn run(
    config: Config,
    request: Request,
    plan: &Plan,
    on_progress: impl FnMut(Option<&Report>) -> Result<()>,
) -> Result<Report> {
    let request = Request {
        view: View::Combined,
        is_paused: false,
        watched_pixel: None,
        compares_feature_sets: false,
        ..request
    };
    let request = request.with([("adaptive".to_owned(), false.into()), ("samples".to_owned(), 1.into())]);
    let explorer = Explorer::start(Config { mode: Mode::Once, ..config }, request.clone(), || ());
    let mut sweep = Sweep { explorer, request, samples: 1, report: None, on_progress };

    let expected = sweep.calibrate(plan.seconds)?;
    let status = sweep.explorer.status();
    let device = status.device.context("There is no device.")?;
    let knobs = plan.knobs(&sweep.request.settings(&status.schema, Some(&device)), &device)?;
    let changes = knobs.iter().flat_map(|knob| knob.values.iter().map(|value| knob.change_to(value)));
    let changes = [Table::new()].into_iter().chain(changes.filter(|changes| !changes.is_empty()));
    let trials: Vec<Trial> = changes.map(|changes| Trial { changes, ..Trial::default() }).collect();
    let mut report =
        Report { device, samples: sweep.samples, knobs, runs: [0, trials.len() * plan.repeats as usize], trials };

    let singles = report.trials.len();
    for index in (0..plan.repeats).flat_map(|_| 0..singles) {
        sweep.repeat(&mut report, index, &expected)?;
    }
    let winners =
        report.knobs.iter().filter_map(|knob| report.winner(knob.values.iter().map(|value| report.trial(knob, value))));
    let together: Table = winners.flat_map(|trial| trial.changes.clone()).collect();
    if together.len() > 1 {
        report.trials.push(Trial { changes: together, ..Trial::default() });
        report.runs[1] += plan.repeats as usize;
        (0..plan.repeats).try_for_each(|_| sweep.repeat(&mut report, singles, &expected))?;
    }
    Ok(report)
}

impl<F: FnMut(Option<&Report>) -> Result<()>> Sweep<F> {
    /// Finds a sample count that takes about `seconds`. Returns the picture that every variant must give.
    fn calibrate(&mut self, seconds: f64) -> Result<Arc<Frame>> {
        loop {
            let frame = self.render(&Table::new())?.map_err(|problem| anyhow!(problem))?;
            let growth = seconds / frame.progress.seconds;
            if growth < 1.5 || f64::from(self.samples) >= MOST_SAMPLES {
                return Ok(frame);
            }
            self.samples = (f64::from(self.samples) * growth.min(64.0)).round().min(MOST_SAMPLES) as u32;
        }
    }

    fn repeat(&mut self, report: &mut Report, index: usize, expected: &Frame) -> Result<()> {
        self.report = Some(report.clone());
        report.runs[0] += 1;
        let trial = &mut report.trials[index];
        if trial.rejection.is_none() {
            match self.render(&trial.changes)?.and_then(|frame| speed_if_it_agrees(&frame, expected)) {
                Ok(speed) => trial.speeds.push(speed),
                Err(reason) => trial.rejection = Some(reason),
            }
        }
        Ok(())
    }

    /// The finished frame, or the problem that there was instead.
    fn render(&mut self, changes: &Table) -> Result<Result<Arc<Frame>, String>> {
        self.explorer.request(self.request.with([("samples".to_owned(), self.samples.into())]).with(changes.clone()));
        self.explorer.act(Action::Restart);
        let outcome = |status: &Status| {
            status
                .problems
                .first()
                .map(|problem| Err(problem.to_string()))
                .or_else(|| status.finished_frame().cloned().map(Ok))
        };
        loop {
            (self.on_progress)(self.report.as_ref())?;
            if let Some(outcome) =
                self.explorer.wait_for(POLL, |status| outcome(status).is_some()).as_ref().and_then(outcome)
            {
                return Ok(outcome);
            }
        }
    }
}

fn speed_if_it_agrees(frame: &Frame, expected: &Frame) -> Result<f64, String> {
    let progress = frame.progress;
    // Rounding can make one sample in millions invalid, or valid.
    if progress.invalid_samples > 2 * expected.progress.invalid_samples + progress.total_samples / 1_000_000 {
        return Err(format!("{} of its samples were NaN or infinite", progress.invalid_samples));
    }
    if [frame.picture.width, frame.picture.height] != [expected.picture.width, expected.picture.height] {
        return Err("its picture has another size".to_owned());
    }
    match disagreement(&expected.picture, &frame.picture) {
        Some(place) => Err(format!("its picture disagrees: {place}")),
        None => Ok(progress.total_samples as f64 / progress.seconds),
    }
}
