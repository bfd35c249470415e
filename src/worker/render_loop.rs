//! A render worker's life: take the latest order, launch, report, and look for a newer one.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender};

use super::frame::Frame;
use super::protocol::{self, Command, Event, Order};
use crate::abi::View;
use crate::device::{self, Binary, DeviceInfo};
use crate::image::Picture;
use crate::image::denoise::denoise;
use crate::image::display::Display;
use crate::render::{Job, Renderer, Schedule, Snapshot};
use crate::scene::{Dressing, Environment, Scene, TooLarge};
use crate::settings::Overrides;

/// A new order waits for the launch under way, so an interactive worker keeps them short.
const INTERACTIVE_LAUNCH: Duration = Duration::from_millis(10);
/// A card idles while a launch's longest paths end, so launches grow to this once nothing has changed for a while.
const SETTLED_LAUNCH: Duration = Duration::from_millis(30);
const BATCH_LAUNCH: Duration = Duration::from_millis(50);
/// A profiler slows every launch, which would otherwise shrink them until they told it nothing.
const PROFILED_LAUNCH: Duration = Duration::from_millis(500);
/// A restart first shows a smaller picture that takes about this long, so that a moving camera stays fluid.
const PREVIEW_SECONDS: f64 = 0.025;
/// On a fast device it is handing a larger one over that takes the time.
const MOST_PREVIEW_PIXELS: f64 = 300_000.0;
/// Such a device gives its preview as many samples as fit in this.
const PREVIEW_SAMPLING_SECONDS: f64 = 0.003;
/// After a preview, the time for the next camera position to arrive before the full picture starts.
const PAUSE_AFTER_PREVIEW: Duration = Duration::from_millis(20);
/// Each report redraws the window, so a render that has run for a while reports less often.
const REPORT_SECONDS: [f64; 2] = [0.05, 0.25];
/// Frames may take this share of the time.
const FRAME_SHARE: f64 = 0.03;

/// The generation of the last order to arrive, so that long work on an earlier one can be given up.
pub static LATEST_ORDER: AtomicU64 = AtomicU64::new(0);

pub fn run(
    device: &DeviceInfo,
    is_interactive: bool,
    is_debugged: bool,
    commands: &Receiver<Command>,
    mut output: File,
) -> Result<()> {
    // The window and the compiler come a little before it. Any lower, and other programs would starve it.
    if is_interactive && !device.is_gpu {
        crate::system::lower_own_priority(2);
    }
    // Its own thread writes, so that the device works while a frame crosses the pipe.
    let (events, queued) = crossbeam_channel::bounded::<Event>(8);
    let writer = std::thread::spawn(move || queued.iter().try_for_each(|event| protocol::send(&mut output, &event)));

    let outcome = device::open(device).and_then(|opened| {
        let usual = if is_interactive { INTERACTIVE_LAUNCH } else { BATCH_LAUNCH };
        let mut renderer = Renderer::new(opened, if is_debugged && !is_interactive { PROFILED_LAUNCH } else { usual });
        renderer.counts_early = is_interactive;
        let lengthens_launches = is_interactive && device.is_gpu;
        RenderLoop { lengthens_launches, ..RenderLoop::new(renderer, is_interactive, commands, events.clone()) }.run()
    });
    if let Err(error) = outcome {
        events.send(Event::Failed(format!("{error:#}"))).ok();
    }
    drop(events);
    writer.join().ok();
    Ok(())
}

/// What is on the device. An entry is emptied before it is replaced, in case that fails half way.
#[derive(Default)]
struct Loaded {
    binary: Option<Binary>,
    has_geometry: bool,
    /// Whether it is there as half floats.
    environment: Option<bool>,
    overrides: Option<Arc<Overrides>>,
    /// The film's number, and its job.
    film: Option<(u64, Job)>,
}

struct RenderLoop<'a> {
    renderer: Renderer,
    is_interactive: bool,
    lengthens_launches: bool,
    commands: &'a Receiver<Command>,
    events: Sender<Event>,
    scene: Option<Scene>,
    environment: Arc<Environment>,
    loaded: Loaded,
    watched_pixel: Option<[u32; 2]>,
    reported_checks: usize,
    next_report: Instant,
    next_frame: Instant,
    last_snapshot: Instant,
    resumes_from: Option<Arc<Snapshot>>,
    /// The film's samples at this order's last replay.
    replayed_at: Option<u64>,
}

impl<'a> RenderLoop<'a> {
    fn new(renderer: Renderer, is_interactive: bool, commands: &'a Receiver<Command>, events: Sender<Event>) -> Self {
        let (environment, loaded, now) = (Arc::default(), Loaded::default(), Instant::now());
        Self {
            renderer,
            is_interactive,
            lengthens_launches: false,
            commands,
            events,
            scene: None,
            environment,
            loaded,
            watched_pixel: None,
            reported_checks: 0,
            next_report: now,
            next_frame: now,
            last_snapshot: now,
            resumes_from: None,
            replayed_at: None,
        }
    }

    fn send(&self, event: Event) {
        // What the kernels printed is still in the C library's buffer.
        // SAFETY: a null stream means all of them.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        self.events.send(event).ok();
    }

    fn run(mut self) -> Result<()> {
        self.send(Event::Opened);
        let mut unfinished: Option<Order> = None;
        while let Ok(first) = self.commands.recv() {
            let mut is_new = false;
            for command in std::iter::once(first).chain(self.commands.try_iter()) {
                match command {
                    Command::Scene(scene) => {
                        (self.scene, self.loaded.has_geometry, unfinished) = (Arc::into_inner(scene), false, None)
                    }
                    Command::Environment(new) => {
                        (self.environment, self.loaded.environment, unfinished) = (new, None, None)
                    }
                    Command::Render(order) => (unfinished, is_new) = (Some(*order), true),
                    Command::Resume(snapshot) => self.resumes_from = Some(snapshot),
                    Command::Watch(pixel) => self.watched_pixel = pixel,
                    Command::Reshape(_) => {}
                }
            }
            if let Some(order) = unfinished.take() {
                unfinished = self.attempt(order, is_new)?;
            }
            self.report_pixel()?;
        }
        Ok(())
    }

    /// Gives the order back if a command interrupted it.
    fn attempt(&mut self, order: Order, is_new: bool) -> Result<Option<Order>> {
        let generation = order.generation;
        match (if is_new { self.prepare(&order) } else { Ok(()) }).and_then(|()| self.work(&order)) {
            Ok(true) => self.send(Event::Idle { generation }),
            Ok(false) => return Ok(Some(order)),
            Err(error) if !error.is::<TooLarge>() => return Err(error),
            Err(refusal) => {
                self.loaded.film = None;
                self.send(Event::Refused { generation, reason: refusal.to_string() });
            }
        }
        Ok(None)
    }

    fn prepare(&mut self, order: &Order) -> Result<()> {
        self.send(Event::Preparing { generation: order.generation });
        let (scene, loaded, stage) =
            (self.scene.as_mut().context("There is no scene.")?, &mut self.loaded, &mut self.renderer.stage);
        // A declaration can change and leave the code as it was.
        let is_new_binary = loaded.binary.as_ref() != Some(&order.binary) || stage.pipeline != order.pipeline;
        let is_new_work = is_new_binary || !loaded.has_geometry || loaded.overrides.as_ref() != Some(&order.overrides);
        if is_new_binary {
            loaded.binary = None;
            stage.load(&order.binary, &order.pipeline, order.tools.map(|tools| tools.sites))?;
            loaded.binary = Some(order.binary.clone());
        }
        if !loaded.has_geometry {
            loaded.overrides = None;
            stage.set_geometry(scene)?;
            loaded.has_geometry = true;
        }
        if loaded.environment != Some(order.job.half_images) {
            loaded.environment = None;
            stage.set_environment(&self.environment, order.job.half_images)?;
            loaded.environment = Some(order.job.half_images);
        }
        if loaded.overrides.as_ref() != Some(&order.overrides) {
            loaded.overrides = None;
            stage.set_dressing(scene, &Dressing::new(scene, &order.overrides))?;
            loaded.overrides = Some(order.overrides.clone());
        }
        stage.paint(order.tools.and_then(|tools| tools.painted_site));
        if is_new_binary {
            stage.warm_up(&order.job)?;
        }

        let last = self.loaded.film.take();
        if is_new_work
            || last.as_ref().is_none_or(|(film, job)| *film != order.film && job.options != order.job.options)
        {
            self.renderer.forget_speed();
        }
        self.send(Event::Launching);
        match last {
            Some((film, job)) if film == order.film && job == order.job => {}
            Some((film, _)) if film == order.film => self.renderer.continue_with(&order.job),
            last => {
                if last.is_none_or(|(_, job)| job.viewpoint == order.job.viewpoint) {
                    self.renderer.stage.forget_the_scene();
                }
                self.restart(order)?
            }
        }
        self.loaded.film = Some((order.film, order.job.clone()));
        (self.next_frame, self.replayed_at) = (Instant::now(), None);
        self.replay(order)
    }

    /// Unless the film has not grown since the last time.
    fn replay(&mut self, order: &Order) -> Result<()> {
        let total_samples = self.renderer.progress().total_samples;
        if let Some(focus) = order.tools.and_then(|tools| tools.focus)
            && self.replayed_at.replace(total_samples) != Some(total_samples)
        {
            let ahead = if order.is_paused && !self.is_interactive { order.job.schedule.samples } else { 1 };
            let recording = self.renderer.replay(focus, ahead)?.map(Box::new);
            self.send(Event::Replayed { generation: order.generation, recording });
        }
        Ok(())
    }

    fn restart(&mut self, order: &Order) -> Result<()> {
        if self.is_interactive {
            let starts_clean = !self.renderer.stage.knows_the_scene();
            self.preview(order)?;
            // What a preview learns must not make the picture differ from that of `render`.
            if starts_clean {
                self.renderer.stage.forget_the_scene();
            }
        }
        self.reported_checks = 0;
        self.renderer.start(&order.job)?;
        self.last_snapshot = Instant::now();
        if let Some(snapshot) = self.resumes_from.take()
            && !self.renderer.restore(&snapshot)?
        {
            eprintln!("warning: The checkpoint's film does not fit these kernels, so the render starts over.");
        }
        Ok(())
    }

    fn preview(&mut self, order: &Order) -> Result<()> {
        let affordable =
            (self.renderer.speed() * PREVIEW_SECONDS).max(f64::from(self.renderer.smallest_launch()) * 16.0);
        let divisor = (f64::from(order.job.pixels()) / affordable.min(MOST_PREVIEW_PIXELS)).sqrt().ceil() as u32;
        // A paused render shows nothing else.
        if divisor <= 1 && !order.is_paused {
            return Ok(());
        }
        let spare_samples =
            self.renderer.speed() * PREVIEW_SAMPLING_SECONDS / f64::from(order.job.pixels() / divisor.pow(2));
        let samples = (spare_samples as u32).clamp(1, order.job.schedule.samples.min(8));
        let schedule = Schedule { samples, adaptive_threshold: None, seconds: None, ..order.job.schedule };
        self.renderer.start(&Job {
            size: order.job.size.map(|side| side.div_ceil(divisor)),
            schedule,
            ..order.job.clone()
        })?;
        while !self.renderer.is_done() {
            self.renderer.step()?;
            self.send(Event::Launching);
        }
        self.send_frame(order, true)?;

        let mut arrival = crossbeam_channel::Select::new();
        arrival.recv(self.commands);
        arrival.ready_timeout(PAUSE_AFTER_PREVIEW).ok();
        Ok(())
    }

    /// Launches until the order is finished or paused, which gives true, or until a command arrives.
    fn work(&mut self, order: &Order) -> Result<bool> {
        while !order.is_paused && !self.renderer.is_done() {
            if !self.commands.is_empty() {
                return Ok(false);
            }
            if self.lengthens_launches {
                let age = Duration::from_secs_f64(self.renderer.progress().seconds);
                self.renderer.set_launch_time((age / 4).clamp(INTERACTIVE_LAUNCH, SETTLED_LAUNCH));
            }
            self.renderer.step()?;
            if Instant::now() >= self.next_report {
                self.report(order)?;
            }
            // On a slow link, the last frame may still be on its way.
            if self.is_interactive
                && Instant::now() >= self.next_frame
                && !self.renderer.is_done()
                && self.events.len() <= 1
            {
                self.show(order)?;
            }
            if order.snapshot_interval.is_some_and(|interval| self.last_snapshot.elapsed() >= interval) {
                self.send_snapshot()?;
            }
        }
        if order.is_paused && order.snapshot_interval.is_some() {
            self.send_snapshot()?;
        }
        self.report(order)?;
        self.show(order)?;
        Ok(true)
    }

    fn send_snapshot(&mut self) -> Result<()> {
        if !self.renderer.is_done() {
            let snapshot = self.renderer.snapshot()?;
            self.send(Event::Snapshot(Box::new(snapshot)));
        }
        self.last_snapshot = Instant::now();
        Ok(())
    }

    fn report(&mut self, order: &Order) -> Result<()> {
        let new_checks = self.renderer.checks()[self.reported_checks..].to_vec();
        self.reported_checks += new_checks.len();
        self.next_report = Instant::now()
            + Duration::from_secs_f64(
                (self.renderer.progress().seconds / 10.0).clamp(REPORT_SECONDS[0], REPORT_SECONDS[1]),
            );
        self.send(Event::Progress { film: order.film, progress: self.renderer.progress(), new_checks });
        self.renderer
            .stage
            .findings()?
            .into_iter()
            .for_each(|findings| self.send(Event::Findings { film: order.film, findings }));
        Ok(())
    }

    /// The preview stays up until every pixel has a sample. Later frames differ ever less, and come less often.
    fn show(&mut self, order: &Order) -> Result<()> {
        let (start, progress) = (Instant::now(), self.renderer.progress());
        if progress.samples > 0 {
            self.send_frame(order, false)?;
            self.report_pixel()?;
            self.replay(order)?;
            let interval = start
                .elapsed()
                .div_f64(FRAME_SHARE)
                .min(Duration::from_secs_f64(progress.seconds / 2.0))
                .max(2 * start.elapsed());
            self.next_frame =
                Instant::now() + interval.max(Duration::from_secs_f64((progress.seconds / 10.0).clamp(0.03, 1.0)));
        }
        Ok(())
    }

    fn send_frame(&mut self, order: &Order, is_preview: bool) -> Result<()> {
        let (mut picture, progress) = (self.renderer.picture(order.view)?, self.renderer.progress());
        let paint = order.tools.and_then(|tools| tools.painted_site).map(|_| Display::fitting(&picture));
        let noise = (self.is_interactive && !is_preview).then(|| self.renderer.noise()).transpose()?;

        let mut denoised = None;
        if order.denoises && order.view == View::COMBINED && paint.is_none() && !is_preview {
            denoised = Some(match self.denoise(&picture, order)? {
                Ok(None) => return Ok(()),
                Ok(Some(clean)) => {
                    picture = clean;
                    Ok(())
                }
                Err(reason) => Err(reason.to_string()),
            });
        }
        let is_wanted =
            |view: &View| order.sends_passes && !is_preview && (*view != View::COMBINED || denoised == Some(Ok(())));
        let is_a_layer = |view: &View| order.pipeline.view(*view).is_some_and(|view| !view.is.channels.is_empty());
        let passes = (self.renderer.stage.views().into_iter())
            .filter(|view| is_wanted(view) && is_a_layer(view))
            .chain((order.sends_active_pixels && !is_preview).then_some(View::ACTIVE))
            .map(|view| Ok((view, self.renderer.picture(view)?)))
            .collect::<Result<_>>()?;
        let (film, view, picture) = (order.film, order.view, Arc::new(picture));
        self.send(Event::Frame(Frame {
            film,
            view,
            picture,
            paint,
            is_preview,
            denoised,
            passes,
            noise,
            progress,
            edited_kernels: Vec::new(),
        }));
        Ok(())
    }

    /// The outer error is the device's. There is no picture if another order came first.
    fn denoise(&mut self, noisy: &Picture, order: &Order) -> Result<Result<Option<Picture>>> {
        // The black around a region would bleed into it.
        let samples = self.renderer.picture(View::SAMPLES)?;
        let is_rendered = |samples: &glam::Vec3| samples.x > 0.0;
        let ends = [samples.pixels.iter().position(is_rendered), samples.pixels.iter().rposition(is_rendered)];
        let [first, last] =
            ends.map(|index| index.unwrap_or(0) as u32).map(|index| [index % noisy.width, index / noisy.width]);
        let size = [0, 1].map(|axis| last[axis].saturating_sub(first[axis]) + 1);
        let (albedo, normal) = (self.renderer.picture(View::ALBEDO)?, self.renderer.picture(View::NORMAL)?);
        let [region, albedo, normal] = [noisy, &albedo, &normal].map(|whole| whole.crop(first, size));
        let goes_on = || {
            // It may take longer than a kernel is allowed to.
            self.events.try_send(Event::Launching).ok();
            LATEST_ORDER.load(Ordering::Relaxed) == order.generation
        };
        let put_back = |clean: Picture| {
            let mut whole = noisy.clone();
            whole.paste(&clean, first);
            whole
        };
        Ok(denoise(&region, &albedo, &normal, &goes_on).map(|clean| clean.map(put_back)))
    }

    fn report_pixel(&mut self) -> Result<()> {
        if let Some(at) = self.watched_pixel.filter(|_| self.loaded.film.is_some())
            && let Some(values) = self.renderer.pixel(at)?
        {
            self.send(Event::Pixel { at, values });
        }
        Ok(())
    }
}
