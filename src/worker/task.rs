//! A child that gives one answer.

use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use serde::de::DeserializeOwned;

use super::{Child, Launcher, Message, Role};
use crate::device::{self, Backend, DeviceInfo};

/// Drivers can take seconds to wake a card.
const LISTING_TIME: Duration = Duration::from_secs(20);

/// Dropping it cancels it.
pub struct Task<T> {
    _child: Option<Child>,
    answer: Receiver<Result<T, String>>,
    pub started: Instant,
    /// When to give up, and what to say then.
    limit: Option<(Instant, String)>,
}

impl<T: DeserializeOwned + Send + 'static> Task<T> {
    /// `wake` is called when the answer is there.
    pub fn start(launcher: &Launcher, role: Role, wake: impl Fn() + Send + 'static) -> Self {
        let (reply, answer) = crossbeam_channel::unbounded();
        let (on_crash, way_out) = match &role {
            Role::List { backend, .. } => (format!("The {backend} driver crashed"), "Update it, or install it again."),
            Role::ImportScene(asset, _)
            | Role::InspectScene(asset)
            | Role::ImportEnvironment(asset, _)
            | Role::ImportBackdrop(asset) => (
                format!("Reading {:?} failed", asset.to_string()),
                "The file is damaged or too large. Export it again.",
            ),
            _ => ("The compiler crashed".to_owned(), "Undo the last edit, or update the driver."),
        };
        let failed = reply.clone();
        let child = Child::spawn(launcher, role, move |message| {
            let answer = match message {
                Message::Reply(answer) => answer,
                Message::Exit(exit) => Err(format!("{on_crash} ({exit}). {way_out}")),
            };
            reply.send(answer).ok();
            wake();
        });
        let child = child.map_err(|error| failed.send(Err(format!("{error:#}")))).ok();
        Self { _child: child, answer, started: Instant::now(), limit: None }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.limit.as_ref().map(|(deadline, _)| *deadline)
    }

    pub fn poll(&self) -> Option<Result<T, String>> {
        self.answer.try_recv().ok().or_else(|| {
            self.limit.clone().filter(|(deadline, _)| *deadline <= Instant::now()).map(|(_, reason)| Err(reason))
        })
    }

    pub fn wait(self) -> Result<T, String> {
        match self.limit {
            Some((deadline, reason)) => self.answer.recv_deadline(deadline).unwrap_or(Err(reason)),
            None => self.answer.recv().unwrap_or_else(|error| Err(error.to_string())),
        }
    }
}

/// Each back end is listed by a child of its own, so one bad driver cannot hide the others.
pub fn listing_task(launcher: &Launcher, backend: Backend, wake: impl Fn() + Send + 'static) -> Task<Vec<DeviceInfo>> {
    let reason =
        format!("The {backend} driver did not answer in {} s. Update it, or install it again.", LISTING_TIME.as_secs());
    Task {
        limit: Some((Instant::now() + LISTING_TIME, reason)),
        ..Task::start(launcher, Role::List { backend, cubins: launcher.cubins.clone() }, wake)
    }
}

/// Waits for the devices of `backends`.
pub fn list_devices(launcher: &Launcher, backends: &[Backend]) -> Vec<DeviceInfo> {
    let tasks: Vec<_> = backends
        .iter()
        .map(|&backend| (backend, (backend != Backend::Cpu).then(|| listing_task(launcher, backend, || ()))))
        .collect();
    let devices = |(backend, task): (Backend, Option<Task<_>>)| match task {
        Some(task) => task.wait().unwrap_or_else(|reason| vec![DeviceInfo::absent(backend, reason)]),
        None => device::list(backend),
    };
    tasks.into_iter().flat_map(devices).collect()
}
