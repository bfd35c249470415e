//! Runs the trials.

use anyhow::{Context, Result};

use super::{Plan, Report, Trial};
use crate::explorer::{Config, Request, Runner};
use crate::image::disagreement;
use crate::settings::Table;
use crate::worker::Frame;

/// `on_progress` is called several times a second, with the report whenever that is new. An error from it ends the sweep.
pub fn run(
    config: &Config,
    request: &Request,
    plan: &Plan,
    on_progress: &mut dyn FnMut(Option<&Report>) -> Result<()>,
) -> Result<Report> {
    let mut runner = Runner::start(config, &request.with([("adaptive".to_owned(), false.into())]));
    // The picture that every variant must give.
    let expected = runner.render_for(Table::new(), plan.seconds, &mut || on_progress(None))?;
    let (status, samples) = (runner.status(), expected.progress.sample_limit);
    let device = status.device.context("There is no device.")?;
    let knobs = plan.knobs(&runner.request.settings(&status.schema, Some(&device)), &device)?;
    let changes = knobs.iter().flat_map(|knob| knob.values.iter().map(|value| knob.change_to(value)));
    let changes = [Table::new()].into_iter().chain(changes.filter(|changes| !changes.is_empty()));
    let trials: Vec<Trial> = changes.map(|changes| Trial { changes, ..Trial::default() }).collect();
    let mut report = Report { device, samples, knobs, runs: [0, trials.len() * plan.repeats as usize], trials };

    let mut repeat = |report: &mut Report, index: usize| -> Result<()> {
        on_progress(Some(report))?;
        report.runs[0] += 1;
        let trial = &mut report.trials[index];
        if trial.rejection.is_none() {
            let outcome = runner.render(trial.changes.clone(), samples, &mut || on_progress(None))?;
            match outcome.and_then(|frame| speed_if_it_agrees(&frame, &expected)) {
                Ok(speed) => trial.speeds.push(speed),
                Err(reason) => trial.rejection = Some(reason),
            }
        }
        Ok(())
    };
    let singles = report.trials.len();
    for index in (0..plan.repeats).flat_map(|_| 0..singles) {
        repeat(&mut report, index)?;
    }
    let winners =
        report.knobs.iter().filter_map(|knob| report.winner(knob.values.iter().map(|value| report.trial(knob, value))));
    let together: Table = winners.flat_map(|trial| trial.changes.clone()).collect();
    if together.len() > 1 {
        report.trials.push(Trial { changes: together, ..Trial::default() });
        report.runs[1] += 2 * plan.repeats as usize;
        (0..plan.repeats).flat_map(|_| [0, singles]).try_for_each(|index| repeat(&mut report, index))?;
    }
    Ok(report)
}

fn speed_if_it_agrees(frame: &Frame, expected: &Frame) -> Result<f64, String> {
    let progress = frame.progress;
    // Rounding can make one sample in millions invalid, or valid.
    if progress.invalid_samples > 2 * expected.progress.invalid_samples + progress.total_samples / 1_000_000 {
        return Err(format!("{} of its samples were NaN or infinite", progress.invalid_samples));
    }
    if frame.picture.size() != expected.picture.size() {
        return Err("its picture has another size".to_owned());
    }
    match disagreement(&expected.picture, &frame.picture) {
        Some(place) => Err(format!("its picture disagrees: {place}")),
        None => Ok(progress.mean_speed()),
    }
}
