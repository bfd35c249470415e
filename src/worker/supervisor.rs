//! The parent's view of a render worker: what it has been sent, and whether it has gone quiet for too long.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Child, Command, Event, Launcher, Message, Order, Role};
use crate::device::DeviceInfo;
use crate::render::Snapshot;
use crate::scene::{Environment, Scene};

/// For opening a device, uploading a large scene, or a driver that compiles as it loads.
const PREPARATION_TIME: Duration = Duration::from_secs(180);

/// If it was this process that stood still, as after Ctrl+Z, the worker's news is yet to be read.
const LAST_CHANCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Opening,
    Preparing,
    Launching,
    Idle,
}

pub struct Worker {
    child: Child,
    /// It comes with each message, so that what a replaced worker still sends can be told.
    pub number: u64,
    pub device: DeviceInfo,
    scene: Option<Arc<Scene>>,
    environment: Option<Arc<Environment>>,
    order: Option<Order>,
    watched_pixel: Option<[u32; 2]>,
    phase: Phase,
    last_heard: Instant,
    /// Its deadline has passed once since then, and this is the second.
    last_chance: Option<Instant>,
    is_debugged: bool,
}

impl Worker {
    pub fn start(
        launcher: &Launcher,
        device: &DeviceInfo,
        is_interactive: bool,
        is_debugged: bool,
        on_message: impl Fn(u64, Message<Event>) + Send + 'static,
    ) -> Result<Self> {
        static STARTED: AtomicU64 = AtomicU64::new(0);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let on_message = move |message| on_message(number, message);
        let child =
            Child::spawn(launcher, Role::Render { device: device.clone(), is_interactive, is_debugged }, on_message)?;
        if is_debugged {
            (launcher.log)(&format!("The worker is process {}.", child.id()));
        }
        Ok(Self {
            child,
            number,
            device: device.clone(),
            scene: None,
            environment: None,
            order: None,
            watched_pixel: None,
            phase: Phase::Opening,
            last_heard: Instant::now(),
            last_chance: None,
            is_debugged,
        })
    }

    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    pub fn has_opened(&self) -> bool {
        self.phase != Phase::Opening
    }

    pub fn order(&self) -> Option<&Order> {
        self.order.as_ref()
    }

    pub fn holds(&self, scene: &Arc<Scene>) -> bool {
        self.scene.as_ref().is_some_and(|had| Arc::ptr_eq(had, scene))
    }

    /// Sends the scene and the environment only if the worker lacks them.
    pub fn provide(&mut self, scene: &Arc<Scene>, environment: &Arc<Environment>) {
        if !self.holds(scene) {
            self.scene = Some(scene.clone());
            self.child.send(Command::Scene(scene.clone()));
        }
        if self.environment.replace(environment.clone()).is_none_or(|had| !Arc::ptr_eq(&had, environment)) {
            self.child.send(Command::Environment(environment.clone()));
        }
    }

    pub fn resume_if_new(&mut self, snapshot: Option<&Arc<Snapshot>>) {
        snapshot
            .filter(|_| self.order.is_none())
            .into_iter()
            .for_each(|snapshot| self.child.send(Command::Resume(snapshot.clone())));
    }

    pub fn send(&mut self, order: Order) {
        self.child.send(Command::Render(Box::new(order.clone())));
        self.order = Some(order);
        if self.phase == Phase::Idle {
            (self.phase, self.last_heard) = (Phase::Preparing, Instant::now());
        }
    }

    pub fn watch(&mut self, pixel: Option<[u32; 2]>) {
        if std::mem::replace(&mut self.watched_pixel, pixel) != pixel {
            self.child.send(Command::Watch(pixel));
        }
    }

    /// Call this with each event.
    pub fn heard(&mut self, event: &Event) {
        (self.last_heard, self.last_chance) = (Instant::now(), None);
        self.phase = match event {
            Event::Opened if self.order.is_none() => Phase::Idle,
            Event::Opened | Event::Preparing { .. } => Phase::Preparing,
            Event::Launching => Phase::Launching,
            Event::Idle { generation } | Event::Refused { generation, .. } => {
                if self.order.as_ref().is_some_and(|order| order.generation == *generation) {
                    Phase::Idle
                } else {
                    Phase::Preparing
                }
            }
            _ => self.phase,
        };
    }

    /// Whether it has finished or paused its latest order.
    pub fn is_idle(&self) -> bool {
        self.phase == Phase::Idle
    }

    /// When it counts as hung, unless it is heard from.
    pub fn deadline(&self, launch_time: Duration) -> Option<Instant> {
        // A large message may take long over a slow link.
        let last_heard = self.last_heard.max(self.child.last_read());
        match self.phase {
            _ if self.is_debugged => None,
            Phase::Idle => None,
            _ if self.last_chance.is_some_and(|chance| chance > last_heard + LAST_CHANCE) => self.last_chance,
            Phase::Launching => Some(last_heard + launch_time),
            Phase::Opening | Phase::Preparing => Some(last_heard + PREPARATION_TIME.max(launch_time)),
        }
    }

    pub fn has_hung(&mut self, launch_time: Duration) -> bool {
        let now = Instant::now();
        self.last_chance.take_if(|chance| *chance <= self.child.last_read() + LAST_CHANCE);
        self.deadline(launch_time).is_some_and(|deadline| deadline <= now)
            && self.last_chance.replace(now + LAST_CHANCE).is_some()
    }

    pub fn shut_down(self) {
        if self.is_debugged && self.is_idle() {
            self.child.end_and_wait();
        }
    }
}
