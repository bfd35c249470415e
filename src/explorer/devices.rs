//! Which devices there are, and which one renders.

use std::collections::BTreeMap;
use std::time::Instant;

use super::engine::Context;
use super::{Mode, Problem, ProblemKind, Request};
use crate::device::{self, Backend, DeviceInfo};
use crate::worker::{Task, listing_task};

#[derive(Default)]
pub struct Devices {
    listing: BTreeMap<Backend, Task<Vec<DeviceInfo>>>,
    listed: BTreeMap<Backend, Vec<DeviceInfo>>,
    given_up: Vec<Backend>,
}

#[derive(Default)]
pub struct Choice {
    pub device: Option<DeviceInfo>,
    /// A listing that is under way may change it.
    pub is_waiting: bool,
    pub notice: Option<String>,
    pub problem: Option<Problem>,
}

impl Devices {
    pub fn all(&self) -> Vec<DeviceInfo> {
        self.listed.values().flatten().cloned().collect()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.listing.values().filter_map(Task::deadline).min()
    }

    /// It stays listed, with the reason.
    pub fn give_up_on(&mut self, failed: &DeviceInfo, reason: String) {
        self.given_up.push(failed.backend);
        self.listed
            .values_mut()
            .flatten()
            .filter(|device| device.id == failed.id)
            .for_each(|device| device.reason = Some(reason.clone()));
    }

    /// Gives the devices that failed to start another chance.
    pub fn retry(&mut self) {
        for backend in std::mem::take(&mut self.given_up) {
            self.listed.remove(&backend);
        }
    }

    /// Whether the back end's devices are known. If not, it sees that they will be.
    fn know(&mut self, backend: Backend, context: &Context) -> bool {
        if !self.listed.contains_key(&backend) {
            let answer = match backend {
                Backend::Cpu => Some(Ok(device::list(backend))),
                _ => self
                    .listing
                    .entry(backend)
                    .or_insert_with(|| listing_task(&context.config.launcher, backend, context.waker()))
                    .poll(),
            };
            if let Some(answer) = answer {
                self.listing.remove(&backend);
                self.listed.insert(backend, answer.unwrap_or_else(|reason| vec![DeviceInfo::absent(backend, reason)]));
            }
        }
        self.listed.contains_key(&backend)
    }

    pub fn choose(&mut self, request: &Request, context: &Context) -> Choice {
        let is_window = context.config.mode == Mode::Window;
        // The window's picker shows them all. A command wakes only the drivers that it needs.
        if is_window {
            Backend::ALL.into_iter().for_each(|backend| _ = self.know(backend, context));
        }
        let Some(mut choice) = self.try_to_choose(request, context) else {
            let meanwhile =
                self.all().into_iter().find(|device| is_window && device.backend == Backend::Cpu && device.is_usable());
            return Choice { device: meanwhile, is_waiting: true, ..Choice::default() };
        };
        choice.is_waiting = is_window && !self.listing.is_empty();
        choice
    }

    /// Nothing while a listing that matters is under way.
    fn try_to_choose(&mut self, request: &Request, context: &Context) -> Option<Choice> {
        let granted = |device: &DeviceInfo, notice: Option<String>| {
            Some(Choice { device: Some(device.clone()), notice, ..Choice::default() })
        };
        let refused = |error: anyhow::Error| {
            Some(Choice { problem: Some(Problem::new(ProblemKind::Device, error.to_string())), ..Choice::default() })
        };
        let wish = request.preset.device.as_deref();
        let backend = wish.and_then(Backend::of_wish);
        if backend.is_some_and(|backend| !self.know(backend, context)) {
            return None;
        }

        let refusal = match wish.map(|wish| device::choose(&self.all(), Some(wish)).cloned()) {
            Some(Ok(device)) => return granted(&device, None),
            Some(Err(error)) if request.insists_on_device => return refused(error),
            Some(Err(error)) => Some(error),
            None => None,
        };
        // Someone else's CPU is as good as ours. Their GPU gives way to our best device.
        let backends: &[Backend] = if backend == Some(Backend::Cpu) { &[Backend::Cpu] } else { &Backend::ALL };
        if backends.iter().filter(|&&backend| !self.know(backend, context)).count() > 0 {
            return None;
        }
        let candidates: Vec<DeviceInfo> =
            self.all().into_iter().filter(|device| backends.contains(&device.backend)).collect();
        match device::choose(&candidates, None) {
            Ok(device) => {
                granted(device, refusal.map(|refusal| format!("{refusal} Rendering on {} instead.", device.label())))
            }
            Err(error) => refused(error),
        }
    }
}
