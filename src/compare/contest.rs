//! Runs the two sides, never both at once.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};

use super::{Budget, Curve, Evidence, Look, Plan, Point, Reference, Report, Run, SIDES};
use crate::explorer::{Config, Pulse, Request, Runner};
use crate::image::display::Display;
use crate::image::{Picture, metrics};
use crate::settings::{Table, Value};
use crate::worker::Frame;

/// The runs count their seeds up from their own setting, and stay below this.
const REFERENCE_SEED: u32 = i32::MAX as u32;
/// A reference takes as long as this many runs.
const REFERENCE_RUNS: f64 = 32.0;

type OnProgress<'a> = &'a mut dyn FnMut(Option<&Report>) -> Result<()>;

fn with_seed(seed: u32) -> Table {
    Table::from_iter([("seed".to_owned(), seed.into())])
}

/// A render of about `seconds`, without adaptive sampling, and with a seed that no run has.
pub fn reference(runner: &mut Runner, seconds: f64, pulse: Pulse) -> Result<Arc<Picture>> {
    let changes = with_seed(REFERENCE_SEED).into_iter().chain([("adaptive".to_owned(), false.into())]).collect();
    Ok(runner.render_for(changes, seconds, pulse)?.picture.over_grey())
}

struct Side {
    runner: Runner,
    /// For its pictures.
    samples: u32,
    /// For its noise and time. At equal time it is a power of two, since a stratified pattern is worse in between.
    judged_samples: u32,
    first_seed: u32,
}

/// B gets A's camera and size. `on_progress` is as for [`crate::tune::run`].
pub fn run(config: &Config, [a, b]: &[Request; 2], plan: &Plan, on_progress: OnProgress) -> Result<Report> {
    let mut report = Report { runs: [0, 2 * plan.seeds as usize], ..Report::default() };
    let (mut a, first) = enter(config, a, plan.budget, 0, &mut report, on_progress)?;
    let seconds = first.progress.seconds * f64::from(a.samples) / f64::from(first.progress.sample_limit);

    let mut b = Request { size: Some(first.picture.size()), ..b.clone() };
    let view_of = |request: &Request| (request.preset.camera, request.preset.scene_camera.clone());
    let (mut view, own) = (view_of(&a.runner.request), view_of(&b));
    if own != view && own != (None, None) {
        report.notices.push("B is seen through A's camera.".to_owned());
    }
    // Another scene has other cameras, so it gets the place of A's.
    if let Some((scene, _)) = a.runner.status().scene.filter(|_| a.runner.request.preset.scene != b.preset.scene) {
        view = (Some(scene.viewpoint_of(view.0, view.1.as_deref()).camera), None);
    }
    (b.preset.camera, b.preset.scene_camera) = view;
    let budget = if let Budget::Seconds(_) = plan.budget { Budget::Seconds(seconds) } else { plan.budget };
    let (b, _) = enter(config, &b, budget, 1, &mut report, on_progress)?;

    report.reference = match &plan.reference {
        Reference::Without => None,
        Reference::Given(picture) => Some(picture.over_grey()),
        Reference::Rendered => Some(reference(&mut a.runner, seconds * REFERENCE_RUNS, &mut || on_progress(None))?),
    };
    if let Some([width, height]) = report.reference.as_ref().map(|reference| reference.size()) {
        ensure!([width, height] == first.picture.size(), "The reference is {width} x {height}. Render at that size.");
    }

    let (mut sides, mut evidence) = ([a, b], Evidence::new(first.picture.size()));
    for seed in 0..plan.seeds {
        let mut runs = Vec::new();
        // Each goes first as often, so that a card which warms up slows both alike.
        for index in [seed as usize % 2, 1 - seed as usize % 2] {
            runs.push(sides[index].run(index, seed, &mut report, on_progress).context(SIDES[index])?);
        }
        runs.rotate_left(seed as usize % 2);
        let look = |frame: &Frame| Look { picture: frame.picture.over_grey(), seconds: frame.progress.seconds };
        evidence.add([0, 1].map(|side| Run { early: look(&runs[side][2]), last: look(&runs[side][1]) }));
        let difference = evidence.mean_difference();
        report.difference = Some((Arc::new(difference.clone()), Display::fitting_difference(&difference)));
        report.pictures = Some([0, 1].map(|side| runs[side][0].picture.clone()));
        report.seconds = [0, 1].map(|side| runs[side][0].progress.seconds);
    }
    if report.reference.is_none() {
        for (side, samples) in report.judged_samples.into_iter().enumerate() {
            let point = |samples: u32, [seconds, relative_mse]: [f64; 2]| Point { samples, seconds, relative_mse };
            let curve = |([early, last], seed): ([[f64; 2]; 2], u32)| Curve {
                side,
                seed,
                points: vec![point(samples.div_ceil(4), early), point(samples, last)],
            };
            report.curves.extend(evidence.measures(side).zip(0..).map(curve));
        }
    }
    report.flip = report
        .pictures
        .as_ref()
        .map(|[a, b]| metrics::flip(&a.over_grey(), &b.over_grey(), None).map(Arc::new))
        .transpose()?;
    report.verdict = evidence.verdict();
    Ok(report)
}

/// Compiles and warms a side up, and finds its samples.
fn enter(
    config: &Config,
    request: &Request,
    budget: Budget,
    index: usize,
    report: &mut Report,
    on_progress: OnProgress,
) -> Result<(Side, Arc<Frame>)> {
    let (mut runner, pulse) = (Runner::start(config, request), &mut || on_progress(None));
    let frame = match budget {
        Budget::Samples(samples) => runner.render(Table::new(), samples, pulse)?.map_err(|problem| anyhow!(problem)),
        Budget::Seconds(seconds) => runner.render_for(Table::new(), seconds, pulse),
    };
    let frame = frame.context(SIDES[index])?;
    let (samples, judged_samples) = match budget {
        Budget::Samples(samples) => (samples, samples),
        Budget::Seconds(seconds) => {
            let fitting = (f64::from(frame.progress.sample_limit) * seconds / frame.progress.seconds)
                .clamp(1.0, crate::settings::MOST_SAMPLES.into());
            let power = fitting.log2().round().exp2() as u32;
            (if index == 0 { power } else { fitting.round() as u32 }, power)
        }
    };
    let status = runner.status();
    let first_seed =
        request.settings(&status.schema, None).table().get("seed").and_then(Value::as_integer).unwrap_or(0) as u32;
    report.judged_samples[index] = judged_samples;
    for notice in &status.notices {
        // One that holds for both sides is given once.
        match report.notices.iter_mut().find(|earlier| earlier.strip_prefix("A: ") == Some(notice)) {
            Some(shared) => shared.clone_from(notice),
            None => report.notices.push(format!("{}: {notice}", SIDES[index])),
        }
    }
    if frame.progress.invalid_samples > 0 {
        report.notices.push(format!("{} has samples that are NaN or infinite. They are dropped.", SIDES[index]));
    }
    (report.devices[index], report.samples[index]) =
        (status.device.map(|device| device.label()).unwrap_or_default(), samples);
    Ok((Side { runner, samples, judged_samples, first_seed }, frame))
}

impl Side {
    /// The frames with `samples`, with `judged_samples`, and with a quarter of those.
    /// For a curve it stops at each power of two on the way.
    fn run(&mut self, side: usize, seed: u32, report: &mut Report, on_progress: OnProgress) -> Result<[Arc<Frame>; 3]> {
        let wanted = [self.samples, self.judged_samples, self.judged_samples.div_ceil(4)];
        let powers = (0..=self.samples.ilog2()).map(|power| 1 << power).filter(|_| report.reference.is_some());
        let (mut frames, mut curve) = ([None, None, None], Curve { side, seed, points: Vec::new() });
        let earlier_curves = report.curves.len();
        for (step, samples) in powers.chain(wanted).collect::<BTreeSet<u32>>().into_iter().enumerate() {
            let pulse = &mut || on_progress(None);
            let frame = match step {
                0 => self
                    .runner
                    .render(with_seed((self.first_seed + seed) % REFERENCE_SEED), samples, pulse)?
                    .map_err(|problem| anyhow!(problem))?,
                _ => self.runner.go_on_to(samples, pulse)?,
            };
            if let Some(reference) = &report.reference {
                let relative_mse = metrics::relative_mse(reference, &frame.picture.over_grey());
                curve.points.push(Point { samples, seconds: frame.progress.seconds, relative_mse });
                report.curves.splice(earlier_curves.., [curve.clone()]);
            }
            frames
                .iter_mut()
                .zip(wanted)
                .filter(|(_, wanted)| *wanted == samples)
                .for_each(|(slot, _)| *slot = Some(frame.clone()));
        }
        report.runs[0] += 1;
        // Only between runs, since a window that draws takes time from them.
        on_progress(Some(report))?;
        Ok(frames.map(|frame| frame.expect("the steps hold each count")))
    }
}
