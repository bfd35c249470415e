//! The explorer's thread. After each input it compares what there is with what is wanted, and acts on the gap.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::assets::{Assets, World};
use super::devices::Devices;
use super::kernels::Kernels;
use super::notices::{self, notices};
use super::rendering::Rendering;
use super::saves::{self, Save};
use super::{Action, Activity, Config, KernelStatus, Mode, Problem, ProblemKind, Request, Status};
use crate::device::DeviceInfo;
use crate::image::Picture;
use crate::shot::Shot;
use crate::source::KernelTree;
use crate::worker::{self, Event, Message, Worker};

/// A worker that is killed from outside is replaced this often in a row, before its kernels get the blame.
const MOST_REVIVALS: u32 = 2;
/// Of quiet.
const TIDY_AFTER: Duration = Duration::from_secs(1);

const REPLACED_KERNEL_TIME: Duration = Duration::from_secs(1);

pub enum Input {
    Request(Box<Request>),
    Action(Action),
    /// A snapshot of that folder.
    Saved(PathBuf, anyhow::Result<Arc<KernelTree>>),
    /// From the worker with that number.
    Worker(u64, Box<Message<Event>>),
    /// Those of the scene, the environment or the backdrop.
    FilesChanged,
    /// A task has its answer.
    Wake,
    Stop,
}

pub struct Context {
    pub config: Config,
    pub inputs: Sender<Input>,
}

impl Context {
    pub fn waker(&self) -> impl Fn() + Send + Sync + use<> {
        let inputs = self.inputs.clone();
        move || _ = inputs.send(Input::Wake)
    }
}

pub struct Engine {
    context: Context,
    request: Request,
    revision: u64,
    devices: Devices,
    assets: Assets,
    kernels: Kernels,
    rendering: Rendering,
    kernel_timeout: Duration,
    /// Since the last picture or request. A worker that is killed each time must not be started for ever.
    revivals: u32,
    reload_time: Option<Duration>,
    saves: Arc<Vec<Save>>,
}

impl Engine {
    pub fn new(config: Config, request: Request, inputs: Sender<Input>) -> Self {
        Self {
            context: Context { config, inputs },
            request,
            revision: 1,
            devices: Devices::default(),
            assets: Assets::new(),
            kernels: Kernels::new(),
            rendering: Rendering::default(),
            kernel_timeout: Duration::ZERO,
            revivals: 0,
            reload_time: None,
            saves: Arc::default(),
        }
    }

    pub fn run(mut self, inputs: &Receiver<Input>, publish: impl Fn(Status)) {
        let mut tidy_at = None;
        loop {
            publish(self.reconcile());
            let deadline = [self.hang_deadline(), self.devices.deadline(), self.rendering.held_until, tidy_at]
                .into_iter()
                .flatten()
                .min();
            let first = deadline.map_or_else(|| inputs.recv().ok(), |deadline| inputs.recv_deadline(deadline).ok());
            if first.is_some() {
                tidy_at = Some(Instant::now() + TIDY_AFTER);
            } else if tidy_at.take_if(|at| *at <= Instant::now()).is_some() {
                crate::system::give_back_free_memory();
            }
            for input in first.into_iter().chain(inputs.try_iter()) {
                match input {
                    Input::Stop => return self.rendering.worker.take().map_or((), Worker::shut_down),
                    Input::Request(request) => {
                        (self.request, self.revision, self.revivals) = (*request, self.revision + 1, 0)
                    }
                    Input::Action(action) => self.act(action),
                    Input::Saved(folder, tree) => self.kernels.saved(&folder, tree),
                    Input::Worker(number, message)
                        if self.rendering.worker.as_ref().is_some_and(|worker| worker.number == number) =>
                    {
                        self.hear(*message)
                    }
                    Input::Worker(number, message) => self.rendering.hear_parked(number, &message),
                    Input::FilesChanged => self.assets.refresh(false),
                    Input::Wake => {}
                }
            }
            self.watch_for_a_hang();
        }
    }

    /// Kernels that have been replaced meanwhile get little time, since they hold their successor up.
    fn launch_time(&self) -> Duration {
        let is_replaced = self.rendering.taken() != self.rendering.running();
        if is_replaced { self.kernel_timeout.min(REPLACED_KERNEL_TIME) } else { self.kernel_timeout }
    }

    fn hang_deadline(&self) -> Option<Instant> {
        let parked = self.rendering.parked.as_ref().and_then(|parked| parked.deadline(REPLACED_KERNEL_TIME));
        self.rendering
            .worker
            .as_ref()
            .and_then(|worker| worker.deadline(self.launch_time()))
            .into_iter()
            .chain(parked)
            .min()
    }

    fn watch_for_a_hang(&mut self) {
        self.rendering.parked.take_if(|parked| parked.has_hung(REPLACED_KERNEL_TIME));
        let launch_time = self.launch_time();
        if !self.rendering.worker.as_mut().is_some_and(|worker| worker.has_hung(launch_time)) {
            return;
        }
        if launch_time < self.kernel_timeout {
            self.rendering.drop_worker();
        } else {
            self.lose_worker(
                &format!("no answer in {} s. If it is only slow, raise kernel_timeout", launch_time.as_secs_f32()),
                true,
            );
        }
    }

    fn act(&mut self, action: Action) {
        self.revision += 1;
        match action {
            Action::CancelCompile => self.kernels.cancel_compile(),
            Action::Reopen => self.assets.refresh(true),
            Action::Restart => {
                self.devices.retry();
                self.assets.refresh(true);
                self.kernels.retry(self.rendering.worker.as_ref().map(|worker| &worker.device), &self.context);
                self.rendering.restart();
            }
        }
    }

    fn hear(&mut self, message: Message<Event>) {
        match message {
            Message::Reply(Event::Failed(reason)) => self.lose_worker(&reason, false),
            Message::Reply(event) => {
                if matches!(event, Event::Snapshot(_)) {
                    self.revivals = 0;
                }
                self.rendering.worker.iter_mut().for_each(|worker| worker.heard(&event));
                if let Some((frame, running)) = self.rendering.take_in(event).zip(self.rendering.taken()) {
                    // A preview comes before the film that may be too large for memory.
                    if !frame.is_preview {
                        self.revivals = 0;
                    }
                    if let Some(worker) = self.rendering.worker.as_ref().filter(|_| frame.noise.is_some()) {
                        saves::note(Arc::make_mut(&mut self.saves), running, &frame, &worker.device);
                    }
                    self.reload_time =
                        self.kernels.proved(&running.0).map(|saved| saved.elapsed()).or(self.reload_time);
                }
            }
            Message::Exit(exit) if exit.has_lost_its_link() => {
                let Some(device) = self.rendering.worker.take().map(|worker| worker.device) else { return };
                (self.context.config.launcher.log)(&format!(
                    "The link to {} was lost. Connecting again.",
                    device.label()
                ));
                self.revivals += 1;
                match self.revivals > MOST_REVIVALS {
                    true => self.devices.give_up_on(&device, worker::unreachable(device.host.as_deref(), &exit)),
                    false => self.devices.forget(&device),
                }
                self.rendering.drop_worker();
            }
            Message::Exit(exit) if exit.was_killed() && self.revivals < MOST_REVIVALS => {
                self.revivals += 1;
                (self.context.config.launcher.log)(&format!(
                    "The worker was ended from outside ({exit}). Another takes over."
                ));
                self.rendering.drop_worker();
            }
            Message::Exit(exit) => self.lose_worker(&exit.to_string(), false),
        }
    }

    /// Blames the kernels if any were running, and otherwise the device.
    fn lose_worker(&mut self, cause: &str, has_hung: bool) {
        let Some(worker) = self.rendering.worker.take() else { return };
        let cause = cause.trim_end_matches('.');
        match self.rendering.taken().filter(|_| worker.has_opened()) {
            Some(running) => {
                let message =
                    format!("The kernels {} ({cause}). Fix them and save.", if has_hung { "hung" } else { "crashed" });
                self.kernels.blame(&running.0, &worker.device, message, has_hung, &self.context);
            }
            None => self.devices.give_up_on(
                &worker.device,
                format!(
                    "It failed to start ({cause}). Check its driver, and that other programs leave it some memory."
                ),
            ),
        }
        self.rendering.drop_worker();
    }

    fn reconcile(&mut self) -> Status {
        self.kernels.follow(&self.request, &self.context);
        let choice = self.devices.choose(&self.request, &self.context);
        // A compile may have failed with the link.
        if std::mem::take(&mut self.devices.has_connected) {
            self.kernels.retry(None, &self.context);
        }
        let shot = self.request.shot(self.kernels.schema(), choice.device.as_ref());
        self.kernel_timeout = Duration::from_secs_f32(shot.settings.number("kernel_timeout").clamp(0.1, 1e6));
        let world = self.assets.want(&shot, &self.context);
        let notices = notices(&self.request, &shot, choice.device.as_ref(), world.as_ref(), self.context.config.mode);

        let mut problems: Vec<Problem> = choice.problem.into_iter().chain(self.assets.problems()).collect();
        match &choice.device {
            Some(device) => problems.extend(self.render(device, world.as_ref(), &shot)),
            None => self.rendering.drop_worker(),
        }
        problems.extend(self.rendering.refusal.iter().map(|reason| Problem::new(ProblemKind::Render, reason)));

        let waits = [
            self.assets.is_loading().then_some(Activity::Loading),
            self.kernels.compiling_since().map(|since| Activity::Compiling { since }),
            choice.is_waiting.then_some(Activity::ListingDevices),
        ];
        let activity = waits.into_iter().flatten().next();
        let rendering = &self.rendering;
        let is_idle = rendering.worker.as_ref().is_none_or(Worker::is_idle) && rendering.held_until.is_none();
        let not_denoised = rendering.frame.as_ref().and_then(|frame| frame.denoised.clone()?.err());
        let is_stale =
            problems.iter().any(|problem| matches!(problem.kind, ProblemKind::Kernel | ProblemKind::HeldKernel));
        Status {
            revision: self.revision,
            devices: self.devices.all(),
            device: choice.device,
            worker_process: rendering.worker.as_ref().map(Worker::process_id),
            schema: self.kernels.schema().clone(),
            scene: self.assets.shown_scene(),
            backdrop: self.assets.photograph.clone(),
            kernel: KernelStatus {
                running: rendering.running().cloned(),
                saved: Some(self.kernels.saved_tree().clone()),
                saves: self.saves.clone(),
                comparison: self.kernels.comparison.clone(),
                is_stale,
                compiles: self.kernels.compiles,
                reload_time: self.reload_time,
            },
            activity,
            problems,
            notices: choice
                .notices
                .into_iter()
                .chain(notices)
                .chain(not_denoised)
                .chain(rendering.running().and_then(|running| notices::of_build(running)))
                .collect(),
            film: rendering.film,
            progress: rendering.progress,
            history: rendering.history.clone(),
            frame: rendering.frame.clone(),
            snapshot: rendering.snapshot.clone(),
            pixel: rendering.pixel.clone(),
            observations: rendering.observations.clone(),
            replay: rendering.replay.clone().filter(|_| self.request.focus.is_some()),
            earlier_replay: rendering.earlier_replay.clone(),
            is_settled: activity.is_none() && is_idle,
        }
    }

    fn render(&mut self, device: &DeviceInfo, world: Option<&World>, shot: &Shot) -> Option<Problem> {
        let size = shot.settings.size();
        let ready = Picture::check_size(size[0].into(), size[1].into())
            .and_then(|()| self.rendering.use_device(device, &self.context));
        let Some(world) = world.filter(|_| ready.is_ok()) else {
            self.kernels.stop_compiling();
            self.rendering.hold();
            return ready.err().map(|error| Problem::new(ProblemKind::Render, format!("{error:#}")));
        };

        let selection = self.kernels.select(&self.request, device, world, &self.context);
        let stand_in = || self.rendering.stand_in(world).filter(|_| self.context.config.mode == Mode::Window);
        match selection.runnable.or_else(stand_in) {
            Some(runnable) => self.rendering.render(&self.request, device, world, runnable),
            None => self.rendering.hold(),
        }
        selection.problem
    }
}
