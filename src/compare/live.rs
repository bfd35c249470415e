//! A and B refining together, on a thread of their own.
//!
//! Each side keeps a film for each of several seeds, and adds a short run of samples to one of them at a time. The side that has had
//! less time goes next. Its picture is the mean of all its samples, and the films give the verdict each time they have doubled.
//! A side whose kernels learn from earlier samples would forget between runs, so it renders each film whole, afresh at each doubling.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use crossbeam_channel::{Receiver, Sender, TryRecvError};

use super::{Curve, Evidence, Look, Point, Report, Run, SIDES};
use crate::abi::View;
use crate::explorer::{Config, Request, Runner};
use crate::image::display::Display;
use crate::image::{Picture, metrics};
use crate::settings::{Table, Value};
use crate::worker::{Frame, Role, Task};

const SEEDS: usize = 8;
/// The longest run of samples, unless one sample takes longer. A change waits for the run under way.
const RUN_SECONDS: f64 = 0.2;
/// The films keep so many of the pixels, which is plenty for the statistics.
const MOST_JUDGED_PIXELS: u32 = 1 << 17;
const PREVIEW_PIXELS: f64 = 20_000.0;
/// Reports may take one part in this many of the time.
const REPORT_SHARE: u32 = 3;

#[derive(Clone, PartialEq)]
pub struct Wish {
    /// A change in these starts again. Both must have the same size.
    pub requests: [Request; 2],
    pub is_paused: bool,
    pub denoises: bool,
    pub wants_flip: bool,
    /// It ends once a side has these.
    pub samples: u32,
}

/// Dropping it stops it.
pub struct Live {
    wishes: Sender<Wish>,
    wish: Wish,
    /// Each with whether it is the last.
    reports: Receiver<Result<(Report, bool)>>,
    is_dropped: Arc<AtomicBool>,
}

impl Live {
    pub fn start(config: Config, wish: Wish, wake: impl Fn() + Send + 'static) -> Self {
        let ((wishes, wished), (publish, reports)) = (crossbeam_channel::unbounded(), crossbeam_channel::unbounded());
        let is_dropped = Arc::new(AtomicBool::new(false));
        let (first, stop) = (wish.clone(), is_dropped.clone());
        std::thread::spawn(move || {
            serve(&config, first, &wished, &stop, &|report| {
                publish.send(report).ok();
                wake();
            })
        });
        Self { wishes, wish, reports, is_dropped }
    }

    pub fn ask(&mut self, wish: Wish) {
        if wish != self.wish {
            self.wishes.send(wish.clone()).ok();
            self.wish = wish;
        }
    }

    pub fn latest(&self) -> Option<Result<(Report, bool)>> {
        self.reports.try_iter().last()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.is_dropped.store(true, Ordering::Relaxed);
    }
}

fn serve(
    config: &Config,
    mut wish: Wish,
    wishes: &Receiver<Wish>,
    stop: &AtomicBool,
    publish: &dyn Fn(Result<(Report, bool)>),
) {
    let mut runners = wish.requests.each_ref().map(|request| Runner::start(config, request));
    let (mut duel, mut has_failed, mut next_report) = (Duel::default(), false, Instant::now());
    loop {
        let outcome = duel.step(&mut runners, &wish, stop, wishes).and_then(|()| {
            let (start, is_last) = (Instant::now(), duel.next_side(&wish).is_none());
            if start >= next_report || duel.report.is_preview || is_last || wish.is_paused {
                publish(Ok((duel.report(&wish, config)?, is_last)));
                next_report = Instant::now() + (start.elapsed() * REPORT_SHARE).max(Duration::from_millis(100));
            }
            Ok(())
        });
        if let Err(error) = outcome {
            has_failed = true;
            publish(Err(error));
        }
        let rests = has_failed || wish.is_paused || duel.next_side(&wish).is_none();
        let first = if rests { wishes.recv().map_err(|_| TryRecvError::Disconnected) } else { wishes.try_recv() };
        match first.map(|first| wishes.try_iter().last().unwrap_or(first)) {
            Ok(next) => {
                if next.requests != wish.requests || std::mem::take(&mut has_failed) {
                    (duel, has_failed) = (Duel::default(), false);
                }
                (wish, next_report) = (next, Instant::now());
            }
            Err(TryRecvError::Empty) => {}
            Err(TryRecvError::Disconnected) => return,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("Another wish has come.")]
struct Superseded;

#[derive(Default)]
struct Side {
    /// With their samples.
    films: Vec<(Look, u32)>,
    /// The films at 1, 2, 4 and more samples. Only the last three are kept.
    stages: Vec<Vec<Look>>,
    doublings: u32,
    picture: Option<Picture>,
    /// The albedo and the normals, for the denoiser, and their samples.
    guides: Option<([Picture; 2], u32)>,
}

#[derive(Default)]
struct Duel {
    sides: [Side; 2],
    report: Report,
}

impl Duel {
    fn next_side(&self, wish: &Wish) -> Option<usize> {
        let behind = usize::from(self.report.seconds[1] < self.report.seconds[0]);
        let is_full = |side: usize| self.report.samples[side] >= wish.samples && self.sides[side].doublings > 0;
        if is_full(behind) { Some(1 - behind).filter(|&other| self.sides[other].doublings == 0) } else { Some(behind) }
    }

    fn step(
        &mut self,
        runners: &mut [Runner; 2],
        wish: &Wish,
        stop: &AtomicBool,
        wishes: &Receiver<Wish>,
    ) -> Result<()> {
        let size = wish.requests[0].size.context("A comparison needs a size.")?;
        let learns = [0, 1].map(|side| {
            let settings = wish.requests[side].settings(&runners[side].status().schema, None);
            settings.schema().pipeline.feedback(settings.features()).is_some()
        });
        let mut run = |side: usize, size: [u32; 2], seed: usize, first: u32, samples: u32, wants_passes: bool| {
            let request = &wish.requests[side];
            runners[side].request = Request { size: Some(size), wants_passes, ..Runner::plain(request) };
            let own_seed = request.preset.settings.get("seed").and_then(Value::as_integer).unwrap_or(0);
            let changes = [
                ("adaptive", false.into()),
                ("seed", Value::from((own_seed + seed as i64) % i64::from(i32::MAX))),
                ("first_sample", first.into()),
            ];
            let pulse = &mut || {
                ensure!(!stop.load(Ordering::Relaxed), "It was stopped.");
                // A whole film can take long.
                ensure!(!learns[side] || samples == 1 || wishes.is_empty(), Superseded);
                Ok(())
            };
            let frame = runners[side].render(
                Table::from_iter(changes.map(|(name, value)| (name.to_owned(), value))),
                samples,
                pulse,
            )?;
            anyhow::Ok((frame.map_err(|problem| anyhow!("{}: {problem}", SIDES[side]))?, runners[side].status()))
        };
        if self.report.pictures.is_none() {
            let divisor = (f64::from(size[0] * size[1]) / PREVIEW_PIXELS).sqrt().ceil() as u32;
            let mut preview = |side: usize| {
                let (frame, status) = run(side, size.map(|side| side.div_ceil(divisor)), 0, 0, 1, false)?;
                self.report.devices[side] = status.device.map(|device| device.label()).unwrap_or_default();
                anyhow::Ok(frame.picture.clone())
            };
            (self.report.pictures, self.report.is_preview) = (Some([preview(0)?, preview(1)?]), true);
            return Ok(());
        }
        let Some(index) = self.next_side(wish).filter(|_| !wish.is_paused) else { return Ok(()) };
        let (side, samples) = (&mut self.sides[index], self.report.samples[index]);
        let goal = 1 << side.doublings;
        let seed = side.films.iter().position(|&(_, taken)| taken < goal).unwrap_or(side.films.len());
        let first = side.films.get(seed).map_or(0, |&(_, taken)| taken);
        let affordable = (RUN_SECONDS * f64::from(samples) / self.report.seconds[index]) as u32;
        let (first, count) = if learns[index] { (0, goal) } else { (first, affordable.clamp(1, goal - first)) };
        let own_seed = if learns[index] { seed + SEEDS * side.doublings as usize } else { seed };
        let wants_guides = wish.denoises && side.guides.as_ref().is_none_or(|(_, taken)| *taken < 16);
        let frame = match run(index, size, own_seed, first, count, wants_guides) {
            Err(error) if error.is::<Superseded>() => return Ok(()),
            outcome => outcome?.0,
        };

        if let Some((film, taken)) = side.films.get_mut(seed).filter(|_| learns[index]) {
            (film.seconds, *taken) = (0.0, 0);
        }
        side.add(&frame, seed, count, samples);
        self.report.samples[index] += count;
        self.report.seconds[index] += frame.progress.seconds;
        let invalid = format!("{} has samples that are NaN or infinite. They are dropped.", SIDES[index]);
        if frame.progress.invalid_samples > 0 && !self.report.notices.contains(&invalid) {
            self.report.notices.push(invalid);
        }
        if side.films.len() == SEEDS && side.films.iter().all(|&(_, taken)| taken == goal) {
            side.stages.push(side.films.iter().map(|(look, _)| look.clone()).collect());
            side.stages.drain(..side.stages.len().saturating_sub(3));
            (side.doublings, self.report.judged_samples[index]) = (side.doublings + 1, goal);
            self.judge(stride(size));
        }
        Ok(())
    }

    fn judge(&mut self, stride: u32) {
        let Some(size) = self.sides.iter().map(|side| Some(side.stages.first()?[0].picture.size())).min().flatten()
        else {
            return;
        };
        let mut evidence = Evidence::new(size);
        for seed in 0..SEEDS {
            let run = |Side { stages, .. }: &Side| Run {
                early: stages[0][seed].clone(),
                last: stages[stages.len() - 1][seed].clone(),
            };
            evidence.add(self.sides.each_ref().map(run));
        }
        for (side, samples) in self.report.judged_samples.into_iter().enumerate() {
            // The curves are those of the pictures, which hold the samples of all the seeds.
            let curves = &mut self.report.curves;
            curves.retain(|curve| (curve.side, curve.points[0].samples) != (side, samples));
            let curve = |([_, [seconds, relative_mse]], seed): ([[f64; 2]; 2], u32)| Curve {
                side,
                seed,
                points: vec![Point {
                    samples,
                    seconds: seconds * SEEDS as f64,
                    relative_mse: relative_mse / SEEDS as f64,
                }],
            };
            curves.extend(evidence.measures(side).zip(0..).map(curve));
        }
        self.report.verdict = evidence.verdict();
        for region in self.report.verdict.iter_mut().filter_map(|verdict| verdict.bias.as_mut()?.region.as_mut()) {
            [&mut region.left, &mut region.top, &mut region.right, &mut region.bottom]
                .into_iter()
                .for_each(|edge| *edge *= stride);
        }
    }

    fn report(&mut self, wish: &Wish, config: &Config) -> Result<Report> {
        let [Some(a), Some(b)] = self.sides.each_ref().map(|side| side.picture.as_ref()) else {
            return Ok(self.report.clone());
        };
        self.report.is_preview = false;
        let (mut report, mut pictures) = (self.report.clone(), [a, b].map(|picture| Arc::new(picture.clone())));
        if let [Some((first, _)), Some((second, _))] =
            self.sides.each_ref().map(|side| side.guides.as_ref().filter(|_| wish.denoises))
        {
            // In a child, since the window's own libraries can clash with the denoiser's.
            let clean = |picture: &Picture, [albedo, normal]: &[Picture; 2]| {
                let role = Role::Denoise([picture, albedo, normal].map(Picture::clone));
                Task::<Picture>::start(&config.launcher, role, || ()).wait().map(Arc::new)
            };
            match clean(a, first).and_then(|a| Ok([a, clean(b, second)?])) {
                Ok(denoised) => (pictures, report.is_denoised) = (denoised, true),
                Err(reason) => report.notices.push(reason),
            }
        }
        let [a, b] = pictures.each_ref().map(Picture::over_grey);
        let difference = metrics::difference(&a, &b);
        report.flip = wish.wants_flip.then(|| metrics::flip(&a, &b, None).map(Arc::new)).transpose()?;
        let display = Display::fitting_difference(&difference);
        Ok(Report { pictures: Some(pictures), difference: Some((Arc::new(difference), display)), ..report })
    }
}

fn stride([width, height]: [u32; 2]) -> u32 {
    (f64::from(width * height) / f64::from(MOST_JUDGED_PIXELS)).sqrt().ceil() as u32
}

impl Side {
    /// The side has had `earlier` samples, in all its films.
    fn add(&mut self, frame: &Frame, seed: usize, count: u32, earlier: u32) {
        let share = |earlier: u32| count as f32 / (earlier + count) as f32;
        self.picture.get_or_insert_with(|| (*frame.picture).clone()).blend_in(&frame.picture, share(earlier));
        if let (Some(albedo), Some(normal)) = (frame.pass(View::ALBEDO), frame.pass(View::NORMAL)) {
            let (guides, taken) = self.guides.get_or_insert_with(|| ([albedo.clone(), normal.clone()], 0));
            guides.iter_mut().zip([albedo, normal]).for_each(|(guide, new)| guide.blend_in(new, share(*taken)));
            *taken += count;
        }

        let (whole, step) = (frame.picture.over_grey(), stride(frame.picture.size()));
        let judged = Picture::from_fn(whole.width.div_ceil(step), whole.height.div_ceil(step), |x, y| {
            whole.at(x * step, y * step)
        });
        match self.films.get_mut(seed) {
            Some((film, taken)) => {
                Arc::make_mut(&mut film.picture).blend_in(&judged, share(*taken));
                (film.seconds, *taken) = (film.seconds + frame.progress.seconds, *taken + count);
            }
            None => self.films.push((Look { picture: Arc::new(judged), seconds: frame.progress.seconds }, count)),
        }
    }
}
