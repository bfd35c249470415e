//! The worker, its orders, and what it has sent back.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::assets::World;
use super::engine::{Context, Input};
use super::kernels::Runnable;
use super::{History, Mode, Request};
use crate::abi::View;
use crate::device::{DeviceInfo, Recipe};
use crate::render::{Findings, Job, PixelValues, Progress, Recording, Snapshot};
use crate::settings::{Affects, Settings, Table, Viewpoint};
use crate::shot::Identity;
use crate::trace::{Observations, Replay};
use crate::worker::{Event, Frame, Message, Order, ToolOrder, Worker};

/// A dragged camera or slider waits this long at most for a picture of its last position, so that some get shown.
const DRAG_PATIENCE: Duration = Duration::from_millis(250);
/// The speed curve is thinned to half when it has this many points.
const MOST_SPEEDS: usize = 1024;

/// All that decides the samples. Any change clears the film.
#[derive(PartialEq)]
struct Subject {
    kernels: (String, Vec<String>),
    constants: Table,
    shot: Identity,
    viewpoint: Viewpoint,
    size: [u32; 2],
    painted_site: Option<u32>,
    /// The addresses of the scene and the environment, which `Rendering::world` keeps from being reused.
    world: [usize; 2],
}

impl Subject {
    /// Whether a drag could lead from one to the other.
    fn is_beside(&self, other: &Self) -> bool {
        (&self.kernels, &self.constants, self.size, self.world[1], &self.shot.staging.scene)
            == (&other.kernels, &other.constants, other.size, other.world[1], &other.shot.staging.scene)
    }
}

#[derive(Default)]
pub struct Rendering {
    pub worker: Option<Worker>,
    /// That of the device before this one, paused, so that going back does not wait for a driver to start.
    pub parked: Option<Worker>,
    /// The kernels of each order by its generation, from the one that the worker is on to the latest.
    orders: Vec<(u64, Runnable)>,
    world: Option<World>,
    subject: Option<Subject>,
    generation: u64,
    film_started: Option<Instant>,
    /// A step of a drag is waiting for a frame.
    pub held_until: Option<Instant>,
    pub refusal: Option<String>,

    pub film: u64,
    pub progress: Progress,
    pub history: Arc<History>,
    pub frame: Option<Arc<Frame>>,
    pub snapshot: Option<Arc<Snapshot>>,
    pub pixel: Option<([u32; 2], PixelValues)>,
    pub observations: Option<Arc<Observations>>,
    pub replay: Option<Arc<Replay>>,
    replayed_film: u64,
    pub earlier_replay: Option<Arc<Replay>>,
}

impl Rendering {
    /// Starts a worker for `device` unless there is one, so that the device opens while the rest loads.
    pub fn use_device(&mut self, device: &DeviceInfo, context: &Context) -> anyhow::Result<()> {
        let is_on_it = |worker: &Worker| worker.device.id == device.id;
        if !self.worker.as_ref().is_some_and(is_on_it) {
            self.hold();
            let config = &context.config;
            let left = self.worker.take().filter(|_| config.mode == Mode::Window);
            self.drop_worker();
            self.worker =
                std::mem::replace(&mut self.parked, left).filter(|parked| is_on_it(parked) && parked.is_idle());
            if self.worker.is_none() {
                let inputs = context.inputs.clone();
                let forward = move |number, message| _ = inputs.send(Input::Worker(number, Box::new(message)));
                let is_interactive = config.mode == Mode::Window;
                self.worker =
                    Some(Worker::start(&config.launcher, device, is_interactive, config.debug_worker, forward)?);
            }
        }
        Ok(())
    }

    pub fn drop_worker(&mut self) {
        (self.worker, self.refusal, self.held_until) = (None, None, None);
        self.orders.clear();
        self.restart();
    }

    pub fn restart(&mut self) {
        self.subject = None;
    }

    /// Those of the latest order.
    pub fn running(&self) -> Option<&Runnable> {
        self.orders.last().map(|(_, runnable)| runnable)
    }

    /// Those that the worker last said it had taken. A hung worker takes no others.
    pub fn taken(&self) -> Option<&Runnable> {
        self.orders.first().map(|(_, runnable)| runnable)
    }

    /// The running build, if it can render `world` while another one compiles.
    pub fn stand_in(&self, world: &World) -> Option<Runnable> {
        let fits = |Recipe { schema, features, features_on, constants, .. }: &Recipe| {
            let switched_on = Settings::resolve(schema, constants).features();
            *features == Some(world.features()) && *features_on == switched_on & world.needed_features(schema)
        };
        self.running().cloned().filter(|running| fits(&running.0))
    }

    /// Pauses the worker while there is nothing for it to render.
    pub fn hold(&mut self) {
        self.held_until = None;
        if let Some((order, runnable)) = self.worker.as_ref().and_then(Worker::order).zip(self.running()) {
            self.send(Order { is_paused: true, ..order.clone() }, runnable.clone());
        }
    }

    pub fn render(&mut self, request: &Request, device: &DeviceInfo, world: &World, runnable: Runnable) {
        let (recipe, build) = &*runnable;
        // The build's own constants, in case it is standing in for one with others.
        let shot = request.with(recipe.constants.clone()).shot(&recipe.schema, Some(device));
        let (settings, size) = (&shot.settings, shot.settings.size());
        let viewpoint = shot.viewpoint(&world.scene).relative_to(world.scene.origin);
        let tools = recipe.is_debug.then(|| ToolOrder {
            sites: recipe.tree.tools().sites.len(),
            painted_site: request.painted.as_ref().and_then(|name| recipe.tree.tools().view_number(name)),
            focus: request.focus,
        });
        let subject = Subject {
            kernels: (recipe.tree.hash().to_owned(), recipe.flags.clone()),
            constants: settings.constants(),
            shot: shot.identity(Affects::Samples),
            viewpoint,
            size,
            painted_site: tools.and_then(|tools| tools.painted_site),
            world: [Arc::as_ptr(&world.scene).addr(), Arc::as_ptr(&world.environment).addr()],
        };

        let is_a_small_step = self.subject.as_ref().is_some_and(|last| last.is_beside(&subject) && *last != subject);
        let is_unseen = self.frame.as_ref().is_none_or(|frame| frame.film != self.film);
        self.held_until = self
            .film_started
            .map(|start| start + DRAG_PATIENCE)
            .filter(|until| is_a_small_step && is_unseen && *until > Instant::now());
        if self.held_until.is_some() {
            return;
        }

        let job = Job::new(settings, size, viewpoint);
        let subject = Some(subject);
        if self.subject != subject {
            (self.subject, self.world, self.film_started) = (subject, Some(world.clone()), Some(Instant::now()));
            self.film += 1;
            self.progress = job.first_progress();
            (self.history, self.pixel, self.observations, self.snapshot) = (Arc::default(), None, None, None);
        }
        self.observations.take_if(|_| tools.is_none());
        if request.focus.is_none() {
            (self.replay, self.earlier_replay) = (None, None);
        }
        self.parked.take_if(|parked| !parked.holds(&world.scene));
        if let Some(worker) = &mut self.worker {
            worker.provide(&world.scene, &world.environment);
            worker.resume_if_new(request.resumes_from.as_ref());
            worker.watch(request.watched_pixel);
        }
        let (binary, overrides) = (build.binary.clone(), shot.staging.overrides.clone());
        self.send(
            Order {
                generation: self.generation,
                film: self.film,
                binary,
                pipeline: recipe.schema.pipeline.clone(),
                overrides,
                job,
                view: recipe.schema.pipeline.view(request.view).map_or(View::COMBINED, |_| request.view),
                // A quick build gives only the preview, so that it takes no part in any timing.
                is_paused: request.is_paused || recipe.is_quick,
                snapshot_interval: request.snapshot_interval,
                denoises: settings.flag("denoise"),
                sends_passes: request.wants_passes,
                sends_active_pixels: request.wants_active_pixels,
                tools,
            },
            runnable,
        );
    }

    /// Unless it is the order that the worker has.
    fn send(&mut self, order: Order, runnable: Runnable) {
        if let Some(worker) = self.worker.as_mut().filter(|worker| worker.order() != Some(&order)) {
            self.generation += 1;
            self.refusal = None;
            self.orders.push((self.generation, runnable));
            worker.send(Order { generation: self.generation, ..order });
        }
    }

    pub fn hear_parked(&mut self, number: u64, message: &Message<Event>) {
        let Some(parked) = self.parked.as_mut().filter(|parked| parked.number == number) else { return };
        match message {
            Message::Reply(Event::Failed(_)) | Message::Exit(_) => self.parked = None,
            Message::Reply(event) => parked.heard(event),
        }
    }

    /// Returns the event's picture, if it was one of the current film.
    pub fn take_in(&mut self, event: Event) -> Option<Arc<Frame>> {
        match event {
            Event::Frame(frame) if frame.film == self.film => {
                let edited_kernels = self.taken().map(|taken| taken.0.tree.edited_files()).unwrap_or_default();
                self.frame = Some(Arc::new(Frame { edited_kernels, ..frame }));
                return self.frame.clone();
            }
            Event::Progress { film, progress, new_checks } if film == self.film => {
                let history = Arc::make_mut(&mut self.history);
                history.checks.extend(new_checks);
                let spacing = progress.seconds / MOST_SPEEDS as f64;
                if progress.samples_per_second > 0.0
                    && history.speeds.last().is_none_or(|[seconds, _]| progress.seconds > seconds + spacing)
                {
                    history.speeds.push([progress.seconds, progress.samples_per_second]);
                    history.stages.extend(progress.stages.map(|stages| (progress.seconds, stages)));
                }
                if history.speeds.len() >= MOST_SPEEDS {
                    history.speeds = history.speeds.iter().copied().step_by(2).collect();
                    history.stages = history.stages.iter().copied().step_by(2).collect();
                }
                self.progress = progress;
            }
            Event::Preparing { generation } => self.orders.retain(|(sent, _)| *sent >= generation),
            Event::Findings { film, findings } if film == self.film => self.take_in_findings(&findings)?,
            Event::Replayed { generation, recording } if generation == self.generation => {
                self.take_in_replay(recording)?
            }
            Event::Snapshot(snapshot) => self.snapshot = Some(snapshot.into()),
            Event::Pixel { at, values } => self.pixel = Some((at, values)),
            // The two may share one card's memory.
            Event::Refused { .. } if self.parked.take().is_some() => self.drop_worker(),
            Event::Refused { generation, reason } if generation == self.generation => self.refusal = Some(reason),
            _ => {}
        }
        None
    }

    fn take_in_findings(&mut self, findings: &Findings) -> Option<()> {
        let width = self.subject.as_ref()?.size[0];
        let observations = Arc::new(Observations::new(findings, self.taken()?.0.tree.tools(), width));
        let (counts, seconds) = (&mut Arc::make_mut(&mut self.history).counts, self.progress.seconds);
        if counts.last().is_none_or(|(last, _)| seconds > last + seconds / MOST_SPEEDS as f64) {
            counts.push((seconds, observations.clone()));
        }
        self.observations = Some(observations);
        Some(())
    }

    fn take_in_replay(&mut self, recording: Option<Box<Recording>>) -> Option<()> {
        let last = self.replay.take();
        let replay = Replay::new(
            *recording?,
            self.taken()?.0.tree.tools(),
            &self.taken()?.0.schema,
            &self.world.as_ref()?.dressing,
            self.subject.as_ref()?.viewpoint.camera,
        );
        if std::mem::replace(&mut self.replayed_film, self.film) != self.film {
            self.earlier_replay = last;
        }
        let place = |replay: &Replay| (replay.pixel, replay.path.sample, replay.camera);
        self.earlier_replay.take_if(|earlier| place(earlier) != place(&replay));
        self.replay = Some(Arc::new(replay));
        Some(())
    }
}
