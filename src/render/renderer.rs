//! A render, one short launch at a time.
//!
//! A pass gives each listed pixel the same few samples, in one launch or in several. Between passes the
//! schedule may call for a convergence check, which makes a new list. The render ends when that is empty.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::{Vec3, Vec4};

use super::pacing::Pacing;
use super::{Check, End, Job, Position, Progress, Schedule, Snapshot, Stage};
use crate::abi::{Buffer, Kernel, NONE, SceneFeatures, View};
use crate::device::Device;
use crate::image::Picture;
use crate::settings::Moment;

/// One thread adds a pixel's samples, so more would leave a small picture waiting on it.
const MOST_SAMPLES_A_PASS: u32 = 512;
/// Bounds the samples' records. A launch of this size loses little to its last, longest paths.
const MOST_SAMPLES_A_LAUNCH: u64 = 1 << 26;
const NOISE_PIXELS: u32 = 1 << 14;

/// Every view of one pixel.
pub type PixelValues = Vec<(View, Vec3)>;

pub struct Renderer {
    pub stage: Stage,
    /// Whether to count the noisy pixels from the first samples on, although none may stop before the first check.
    pub counts_early: bool,
    pub(super) pacing: Pacing,
    pub(super) schedule: Schedule,
    progress: Progress,
    checks: Vec<Check>,
    /// The samples of the pass under way, and how many of the listed pixels have had them.
    pass: Option<(u32, u32)>,
    /// Takes effect when the pass is over.
    next_job: Option<Job>,
}

impl Renderer {
    /// Launches are sized to take `launch_time`.
    pub fn new(device: Box<dyn Device>, launch_time: Duration) -> Self {
        let pacing = Pacing::new(launch_time, (device.limits().resident_threads * 2).max(1024));
        Self {
            stage: Stage::new(device),
            counts_early: false,
            pacing,
            schedule: Schedule::default(),
            progress: Progress::default(),
            checks: Vec::new(),
            pass: None,
            next_job: None,
        }
    }

    pub fn set_launch_time(&mut self, launch_time: Duration) {
        self.pacing.target = launch_time;
    }

    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// Every check since the start.
    pub fn checks(&self) -> &[Check] {
        &self.checks
    }

    pub fn is_done(&self) -> bool {
        self.progress.end.is_some()
    }

    /// Samples a second, or 0 before any launch.
    pub fn speed(&self) -> f64 {
        self.pacing.samples_per_second()
    }

    /// The fewest samples that keep the device busy.
    pub fn smallest_launch(&self) -> u32 {
        self.pacing.smallest as u32
    }

    /// Call this when samples may have become far dearer, so that the next launch does not run long.
    pub fn forget_speed(&mut self) {
        self.pacing.start_over();
    }

    /// Clears the film. The stage must have its kernels, its geometry and its dressing.
    pub fn start(&mut self, job: &Job) -> Result<()> {
        Picture::check_size(job.size[0].into(), job.size[1].into())?;
        let stage = &mut self.stage;
        stage.clear_findings()?;
        stage.prepare(job)?;
        let start = Instant::now();
        let has_passes = stage.has_passes(Moment::Scene) || stage.has_passes(Moment::Film);
        stage.counting(Stage::clear_film)?;
        let seconds = if has_passes { start.elapsed().as_secs_f64() } else { 0.0 };
        stage.memory.clear(Buffer::PixelList, job.pixels() as usize * size_of::<u32>())?;

        self.schedule = job.schedule;
        self.progress = Progress { seconds, ..job.first_progress() };
        (self.pass, self.next_job) = (None, None);
        self.checks.clear();
        self.stage.run_passes(Moment::Wake)?;
        self.list_pixels()?;
        self.progress.rendered_pixels = self.progress.awake_pixels;
        Ok(())
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        let stored = self.stage.checkpointed();
        let buffers = stored.iter().map(|&(buffer, _)| self.stage.pipeline.name_of(buffer).to_owned()).collect();
        Ok(Snapshot {
            contents: self.stage.download_all(&stored)?,
            position: Position { progress: self.progress, checks: self.checks.clone(), pass: self.pass, buffers },
        })
    }

    /// Right after starting the job that it is of. False, with nothing changed, if the kernels lay their film out otherwise.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<bool> {
        let stored = self.stage.checkpointed();
        let expected = stored.iter().map(|&(buffer, bytes)| (self.stage.pipeline.name_of(buffer), bytes));
        if !expected.eq(snapshot.buffers().map(|(name, bytes)| (name, bytes.len()))) {
            return Ok(false);
        }
        for (&(buffer, _), bytes) in stored.iter().zip(&snapshot.contents) {
            self.stage.memory.write(buffer, 0, &bytes.0)?;
        }
        Position { progress: self.progress, checks: self.checks, pass: self.pass, buffers: _ } =
            snapshot.position.clone();
        Ok(true)
    }

    /// Goes on with the same film. Only settings that apply to the schedule may differ from the last job.
    pub fn continue_with(&mut self, job: &Job) {
        self.next_job = Some(job.clone());
        self.progress.end = None;
    }

    /// Runs one launch, and the convergence check if one is due.
    pub fn step(&mut self) -> Result<()> {
        let start = Instant::now();
        if let Some(job) = self.next_job.take_if(|_| self.pass.is_none()) {
            self.adopt(&job)?;
        } else if !self.is_done() {
            let samples = self.trace()?;
            self.pacing.record_step(samples, start.elapsed());
            self.progress.samples_per_second = self.speed();
        }
        self.progress.seconds += start.elapsed().as_secs_f64();
        if self.next_job.is_none() && self.pass.is_none() {
            self.note_end()?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        while !self.is_done() {
            self.step()?;
        }
        Ok(())
    }

    /// Tests every pixel again. Under another threshold, those that wake up get the time to catch up.
    fn adopt(&mut self, job: &Job) -> Result<()> {
        let is_new_threshold = job.schedule.threshold() != self.schedule.threshold();
        self.schedule = job.schedule;
        (self.progress.sample_limit, self.progress.time_limit) = (job.schedule.samples, job.schedule.seconds);
        self.progress.active_pixels = None;
        self.stage.set_job(job);

        self.stage.run_passes(Moment::Wake)?;
        let is_due = self.schedule.first_check().is_some_and(|first| first <= self.progress.most_samples);
        if is_due {
            self.check_convergence()?;
        }
        let least_samples = self.list_pixels()?;
        if is_new_threshold && self.progress.awake_pixels > 0 {
            self.progress.samples = self.progress.samples.min(least_samples);
        }
        Ok(())
    }

    /// Returns the samples that it took.
    fn trace(&mut self) -> Result<u32> {
        let (done, listed) = (self.progress.samples, self.progress.awake_pixels);
        let next_check = self.schedule.check_after(done);
        let affordable =
            self.schedule.seconds.map(|limit| (limit - self.progress.seconds) * self.speed() / f64::from(listed));
        let mut wanted = self.schedule.pause_after(done) - done;
        let next_doubling = self.stage.has_passes(Moment::Doubling).then(|| (done + 1).next_power_of_two());
        wanted = next_doubling.map_or(wanted, |doubling| wanted.min(doubling - done));
        if self.counts_early && self.is_before_the_first_check() {
            wanted = wanted.min((done + 1).next_multiple_of(if done < 16 { 4 } else { 16 }) - done);
        }
        let wanted = affordable.map_or(wanted, |samples| wanted.min((samples as u32).max(1)));
        // The split kernel waits on the device a hundred times however little it traces, so less would not be sooner.
        let least = if self.schedule.split.is_some() { self.smallest_launch() } else { 0 };
        let budget = self.pacing.budget(self.progress.paths_a_sample()).max(least).min(self.largest_launch());

        let (samples, first_pixel) =
            self.pass.unwrap_or_else(|| (samples_for_a_pass(budget / listed, done).min(wanted), 0));
        let pixels = (budget / samples).clamp(1, listed - first_pixel);
        self.launch_paths(first_pixel, pixels, samples)?;

        self.pass = Some((samples, first_pixel + pixels)).filter(|&(_, next)| next < listed);
        if self.pass.is_none() {
            self.progress.samples += samples;
            if next_doubling == Some(self.progress.samples) {
                self.stage.run_passes(Moment::Doubling)?;
            }
            if next_check == Some(self.progress.samples) {
                self.check_convergence()?;
                self.list_pixels()?;
                self.pacing.keep_share(f64::from(self.progress.awake_pixels) / f64::from(listed));
            } else {
                self.count_splits()?;
                self.count_early()?;
            }
        }
        Ok(pixels * samples)
    }

    fn largest_launch(&self) -> u32 {
        let limits = &self.stage.memory.limits;
        let bytes = (limits.memory_bytes / 32).min(limits.largest_buffer_bytes);
        (bytes / self.stage.largest_record().max(size_of::<Vec4>()) as u64)
            .clamp(MOST_SAMPLES_A_PASS.into(), MOST_SAMPLES_A_LAUNCH) as u32
    }

    fn launch_paths(&mut self, first_pixel: u32, pixels: u32, samples: u32) -> Result<()> {
        // In powers of two, so that the buffers seldom have to grow. But a guard must lie right behind the last record.
        let rounded = (pixels * samples).next_power_of_two().min(self.largest_launch());
        let stage = &mut self.stage;
        stage.reserve_records(if stage.findings.is_some() { pixels * samples } else { rounded })?;
        (stage.params.launch_first_pixel, stage.params.launch_pixels, stage.params.launch_samples) =
            (first_pixel, pixels, samples);

        let add_samples = |stage: &mut Stage| {
            [Moment::AfterPaths, Moment::Accumulate].into_iter().try_for_each(|when| stage.run_passes(when))
        };
        let start = Instant::now();
        stage.run_passes(Moment::BeforePaths)?;
        let counters = stage.trace(self.schedule.split, &mut self.progress.stages, add_samples)?;
        let elapsed = start.elapsed();
        self.pacing.record_launch(f64::from(pixels * samples) * self.progress.paths_a_sample(), elapsed);
        self.progress.longest_launch = self.progress.longest_launch.max(elapsed.as_secs_f64());
        stage.findings.iter_mut().for_each(|findings| findings.samples += u64::from(pixels * samples));
        self.progress.total_samples += u64::from(pixels * samples);
        self.progress.invalid_samples += u64::from(counters.invalid_samples);
        self.progress.most_samples = self.progress.most_samples.max(counters.most_samples);
        Ok(())
    }

    fn is_before_the_first_check(&self) -> bool {
        self.schedule.first_check().is_some_and(|first| self.progress.most_samples < first)
    }

    /// Runs the convergence kernel without its filters, so every pixel stays awake. The estimate's two halves are equal at multiples of 4.
    fn count_early(&mut self) -> Result<()> {
        if self.counts_early && self.is_before_the_first_check() && self.progress.samples.is_multiple_of(4) {
            let first_check = std::mem::take(&mut self.stage.params.first_check);
            let counted = self.count_active(&[Moment::Count]);
            self.stage.params.first_check = first_check;
            counted?;
        }
        Ok(())
    }

    /// Counts the active pixels, and lets all but those and their neighbours sleep.
    fn check_convergence(&mut self) -> Result<()> {
        self.count_active(&[Moment::Count, Moment::Check])
    }

    fn count_active(&mut self, moments: &[Moment]) -> Result<()> {
        let counters = self.stage.counting(|stage| moments.iter().try_for_each(|&when| stage.run_passes(when)))?;
        self.progress.active_pixels = Some(counters.active_pixels);
        self.checks.push(Check { samples: self.progress.samples, active_pixels: counters.active_pixels });
        Ok(())
    }

    /// Returns the fewest samples that an awake pixel has.
    fn list_pixels(&mut self) -> Result<u32> {
        let counters = self.stage.counting(Stage::list_pixels)?;
        self.progress.awake_pixels = counters.queued.min(self.progress.pixels);
        self.count_splits()?;
        Ok(counters.least_samples)
    }

    fn count_splits(&mut self) -> Result<()> {
        if self.stage.scene_has(SceneFeatures::CATCHERS) {
            let listed = self.progress.awake_pixels;
            self.stage.params.items = listed;
            self.progress.possible_splits =
                Some(self.stage.counting(|stage| stage.launch(Kernel::COUNT_SPLITS, listed))?.possible_splits);
        }
        Ok(())
    }

    fn note_end(&mut self) -> Result<()> {
        let Progress { active_pixels, awake_pixels, samples, sample_limit, seconds, .. } = self.progress;
        let is_clean = match self.schedule.noise_limit_at(samples) {
            Some(limit) => self.mean_error(|_| 1.0)? < limit,
            None => false,
        };
        let ends = [
            (End::Converged, active_pixels == Some(0) && !self.is_before_the_first_check()),
            (End::SampleLimit, awake_pixels == 0 || samples >= sample_limit),
            (End::NoiseLimit, is_clean),
            (End::TimeLimit, samples > 0 && self.schedule.seconds.is_some_and(|limit| seconds >= limit)),
        ];
        self.progress.end = ends.into_iter().find_map(|(end, is_reached)| is_reached.then_some(end));
        Ok(())
    }

    pub fn picture(&mut self, view: View) -> Result<Picture> {
        let is_light = view == View::COMBINED && self.stage.params.painted_site == NONE;
        let has_alpha = is_light && self.stage.scene_has(SceneFeatures::ALPHA);
        let mut read = |view: View| self.stage.read_view(view, 0..self.progress.pixels);
        let alpha = if has_alpha { read(View::ALPHA)?.iter().map(|alpha| alpha.x).collect() } else { Vec::new() };
        Ok(Picture { pixels: read(view)?, alpha, width: self.stage.params.width, height: self.stage.params.height })
    }

    /// The error estimate that the picture would have after one sample.
    pub fn noise(&mut self) -> Result<f32> {
        self.mean_error(|samples| samples)
    }

    /// The root mean square over a part of the pixels that have samples. `gain` scales a square, given their number.
    fn mean_error(&mut self, gain: fn(f32) -> f32) -> Result<f32> {
        // An odd step seldom stays in the same columns.
        let step = (self.progress.pixels / NOISE_PIXELS) | 1;
        self.stage.params.item_step = step;
        let [errors, samples] =
            [View::ERROR, View::SAMPLES].map(|view| self.stage.read_view(view, 0..self.progress.pixels / step));
        self.stage.params.item_step = 1;
        let rendered = errors?.into_iter().zip(samples?).filter(|(_, samples)| samples.x > 0.0);
        let squares: Vec<f32> = rendered.map(|(error, samples)| error.x * error.x * gain(samples.x)).collect();
        Ok((squares.iter().sum::<f32>() / squares.len() as f32).sqrt())
    }

    /// Nothing if it is outside the picture.
    pub fn pixel(&mut self, [x, y]: [u32; 2]) -> Result<Option<PixelValues>> {
        let (width, height, views) = (self.stage.params.width, self.stage.params.height, self.stage.views());
        let read = |view: View| Ok((view, self.stage.read_view(view, y * width + x..y * width + x + 1)?[0]));
        (x < width && y < height).then(|| views.into_iter().map(read).collect()).transpose()
    }
}

/// As many as `fit` in one launch, and more as the render goes on: neighbouring samples of one pixel trace
/// the fastest. A power of two leaves no odd remainder before a check.
fn samples_for_a_pass(fit: u32, done: u32) -> u32 {
    1 << fit.max((done / 2).min(32)).clamp(1, MOST_SAMPLES_A_PASS).ilog2()
}
