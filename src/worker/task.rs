//! A child that gives one answer.

use std::path::Path;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use serde::de::DeserializeOwned;

use super::protocol::Command;
use super::{Child, Exit, Launcher, Message, Role, Trial};
use crate::device::{self, Backend, DeviceInfo};

/// Drivers can take seconds to wake a card.
const LISTING_TIME: Duration = Duration::from_secs(20);

/// Dropping it cancels it.
pub struct Task<T> {
    child: Option<Child>,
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
            | Role::InspectScene(asset, ..)
            | Role::ImportEnvironment(asset, _)
            | Role::ImportBackdrop(asset) => (
                format!("Reading {:?} failed", asset.to_string()),
                "The file is damaged or too large. Export it again.",
            ),
            Role::Denoise(_) => ("The denoiser crashed".to_owned(), "Update it."),
            Role::Trial { .. } => ("it crashed".to_owned(), ""),
            _ => ("The compiler crashed".to_owned(), "Undo the last edit, or update the driver."),
        };
        let (failed, host) = (reply.clone(), role.host().map(str::to_owned));
        let child = Child::spawn(launcher, role, move |message| {
            let answer = match message {
                Message::Reply(answer) => answer,
                Message::Exit(exit) if host.is_some() && (!exit.has_greeted || exit.has_lost_its_link()) => {
                    Err(unreachable(host.as_deref(), &exit))
                }
                Message::Exit(exit) => Err(format!("{on_crash} ({exit}). {way_out}").trim_end().to_owned()),
            };
            reply.send(answer).ok();
            wake();
        });
        let child = child.map_err(|error| failed.send(Err(format!("{error:#}")))).ok();
        Self { child, answer, started: Instant::now(), limit: None }
    }

    /// An importer that has answered answers this too.
    pub fn ask_again(&self, command: Command) {
        if let Some(child) = &self.child {
            child.send(command);
        }
    }

    /// After `time` its answer is `reason`.
    pub fn within(self, time: Duration, reason: String) -> Self {
        Self { limit: Some((self.started + time, reason)), ..self }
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

pub fn unreachable(host: Option<&str>, exit: &Exit) -> String {
    let host = host.unwrap_or_default();
    format!(
        "There is no link to {host} ({exit}). Check that `ssh {host} kernelscope --version` works with no password, and gives this version."
    )
}

/// Each back end is listed by a child of its own, so one bad driver cannot hide the others.
pub fn listing_task(
    launcher: &Launcher,
    host: Option<&str>,
    backend: Backend,
    wake: impl Fn() + Send + 'static,
) -> Task<Vec<DeviceInfo>> {
    let reason =
        format!("The {backend} driver did not answer in {} s. Update it, or install it again.", LISTING_TIME.as_secs());
    let role = Role::List { host: host.map(str::to_owned), backend, cubins: launcher.cubins.clone() };
    Task::start(launcher, role, wake).within(LISTING_TIME, reason)
}

/// What a listing's answer means.
pub fn listed_devices(
    answer: Result<Vec<DeviceInfo>, String>,
    host: Option<&str>,
    backend: Backend,
) -> Vec<DeviceInfo> {
    answer
        .unwrap_or_else(|reason| vec![DeviceInfo::absent(backend, reason)])
        .into_iter()
        .map(|device| device.on_host(host))
        .collect()
}

/// Waits for the devices of `backends`.
pub fn list_devices(launcher: &Launcher, host: Option<&str>, backends: &[Backend]) -> Vec<DeviceInfo> {
    let start = |backend: Backend| {
        (backend != Backend::Cpu || host.is_some()).then(|| listing_task(launcher, host, backend, || ()))
    };
    let tasks: Vec<_> = backends.iter().map(|&backend| (backend, start(backend))).collect();
    let devices = |(backend, task): (Backend, Option<Task<_>>)| {
        listed_devices(task.map_or_else(|| Ok(device::list(backend)), Task::wait), host, backend)
    };
    tasks.into_iter().flat_map(devices).collect()
}

/// The device that `wish` names, or the best here, among those that pass their trial. The log hears of any that do not.
pub fn find_device(launcher: &Launcher, wish: Option<&str>, cache: &Path) -> anyhow::Result<DeviceInfo> {
    let host = wish.and_then(|wish| device::split_wish(wish).1);
    let mut devices = list_devices(launcher, host, &Backend::to_search_for(wish));
    loop {
        let verdict = Trial::start(launcher, device::choose(&devices, wish)?, cache, || ()).wait();
        verdict.notice.iter().for_each(|notice| (launcher.log)(&format!("warning: {notice}")));
        if verdict.device.is_usable() {
            return Ok(verdict.device);
        }
        devices
            .iter_mut()
            .filter(|listed| listed.id == verdict.device.id)
            .for_each(|listed| *listed = verdict.device.clone());
    }
}
