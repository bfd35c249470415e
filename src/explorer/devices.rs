//! Which devices there are, and which one renders.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::engine::Context;
use super::{Mode, Problem, ProblemKind, Request};
use crate::device::{self, Backend, DeviceInfo};
use crate::worker::{Task, Trial, Verdict, listed_devices, listing_task};

const RECONNECT_AFTER: Duration = Duration::from_secs(3);

/// A back end, on another machine or on this one.
type Place = (Option<String>, Backend);

#[derive(Default)]
pub struct Devices {
    listing: BTreeMap<Place, Task<Vec<DeviceInfo>>>,
    listed: BTreeMap<Place, Vec<DeviceInfo>>,
    given_up: Vec<Place>,
    /// By the devices' ids.
    trials: BTreeMap<String, Trial>,
    /// The wanted device is on another machine and cannot be used, so that is asked again then.
    reconnect_at: Option<Instant>,
    /// Another machine has answered since this was last taken.
    pub has_connected: bool,
}

#[derive(Default)]
pub struct Choice {
    pub device: Option<DeviceInfo>,
    /// A listing or a trial that is under way may change it.
    pub is_waiting: bool,
    pub notices: Vec<String>,
    pub problem: Option<Problem>,
}

impl Devices {
    pub fn all(&self) -> Vec<DeviceInfo> {
        self.listed.values().flatten().cloned().collect()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.listing
            .values()
            .filter_map(Task::deadline)
            .chain(self.trials.values().filter_map(Trial::deadline))
            .chain(self.reconnect_at)
            .min()
    }

    /// It stays listed, with the reason.
    pub fn give_up_on(&mut self, failed: &DeviceInfo, reason: String) {
        self.given_up.push((failed.host.clone(), failed.backend));
        self.listed
            .values_mut()
            .flatten()
            .filter(|device| device.id == failed.id)
            .for_each(|device| device.reason = Some(reason.clone()));
    }

    /// Gives the devices that failed to start another chance.
    pub fn retry(&mut self) {
        self.trials.retain(|_, trial| trial.poll().is_none_or(|verdict| verdict.device.is_usable()));
        let given_up = std::mem::take(&mut self.given_up);
        self.listed.retain(|place, devices| {
            !given_up.contains(place) && (place.0.is_none() || devices.iter().any(DeviceInfo::is_usable))
        });
    }

    /// Its machine is asked again.
    pub fn forget(&mut self, device: &DeviceInfo) {
        self.trials.remove(&device.id);
        self.listed.remove(&(device.host.clone(), device.backend));
    }

    /// Whether the devices there are known. If not, it sees that they will be.
    fn know(&mut self, host: Option<&str>, backend: Backend, context: &Context) -> bool {
        let place = (host.map(str::to_owned), backend);
        if place == (None, Backend::Cpu) {
            self.listed.entry(place.clone()).or_insert_with(|| device::list(backend));
        } else if !self.listed.contains_key(&place) {
            self.start_listing(place.clone(), context);
        }
        if let Some(answer) = self.listing.get(&place).and_then(Task::poll) {
            self.has_connected |= host.is_some() && answer.is_ok();
            self.listing.remove(&place);
            self.listed.insert(place.clone(), listed_devices(answer, host, backend));
        }
        self.listed.contains_key(&place)
    }

    fn start_listing(&mut self, place: Place, context: &Context) {
        self.listing.entry(place).or_insert_with_key(|(host, backend)| {
            listing_task(&context.config.launcher, host.as_deref(), *backend, context.waker())
        });
    }

    fn reconnect(&mut self, place: Option<Place>, context: &Context) {
        let Some(place) = place.filter(|place| !self.listing.contains_key(place)) else {
            return self.reconnect_at = None;
        };
        if *self.reconnect_at.get_or_insert(Instant::now() + RECONNECT_AFTER) <= Instant::now() {
            self.reconnect_at = None;
            self.start_listing(place, context);
        }
    }

    pub fn choose(&mut self, request: &Request, context: &Context) -> Choice {
        let is_window = context.config.mode == Mode::Window;
        let is_wanted = |(host, _): &Place| host.as_ref().is_none_or(|host| request.hosts.contains(host));
        self.listed.retain(|place, _| is_wanted(place));
        self.listing.retain(|place, _| is_wanted(place));
        // The window's picker shows them all. A command wakes only the drivers that it needs.
        if is_window {
            for host in request.hosts.iter().map(|host| Some(host.as_str())).chain([None]) {
                Backend::ALL.into_iter().for_each(|backend| _ = self.know(host, backend, context));
            }
        }
        let Some(mut choice) = self.choose_a_trusted_one(request, context) else {
            let meanwhile =
                self.all().into_iter().find(|device| is_window && device.backend == Backend::Cpu && device.is_usable());
            return Choice { device: meanwhile, is_waiting: true, ..Choice::default() };
        };
        choice.is_waiting = is_window && self.listing.keys().any(|place| !self.listed.contains_key(place));
        choice
    }

    /// Nothing while a listing or a trial that matters is under way.
    fn choose_a_trusted_one(&mut self, request: &Request, context: &Context) -> Option<Choice> {
        let mut choice = self.try_to_choose(request, context)?;
        if let Some(device) = &choice.device {
            let start =
                || Trial::start(&context.config.launcher, device, &context.config.folders.cache, context.waker());
            let Verdict { device, notice } = self.trials.entry(device.id.clone()).or_insert_with(start).poll()?;
            if let Some(reason) = device.reason.clone() {
                self.give_up_on(&device, reason);
                return self.choose_a_trusted_one(request, context);
            }
            choice.notices.extend(notice);
            let failed = self.trials.values_mut().filter_map(Trial::poll).filter(|verdict| !verdict.device.is_usable());
            // A preset that names the failed device has been told already.
            let told = choice.notices.concat();
            let untold =
                failed.filter(|verdict| !verdict.device.reason.as_ref().is_some_and(|reason| told.contains(reason)));
            choice.notices.extend(
                untold.filter_map(|verdict| Some(format!("{} Rendering on {}.", verdict.notice?, device.label()))),
            );
            choice.device = Some(device);
        }
        Some(choice)
    }

    /// Nothing while a listing that matters is under way.
    fn try_to_choose(&mut self, request: &Request, context: &Context) -> Option<Choice> {
        let granted = |device: &DeviceInfo, notice: Option<String>| {
            Some(Choice { device: Some(device.clone()), notices: Vec::from_iter(notice), ..Choice::default() })
        };
        let refused = |error: anyhow::Error| {
            Some(Choice { problem: Some(Problem::new(ProblemKind::Device, error.to_string())), ..Choice::default() })
        };
        let wish = request.preset.device.as_deref();
        let backend = wish.and_then(Backend::of_wish);
        let host = wish
            .and_then(|wish| device::split_wish(wish).1)
            .filter(|host| request.hosts.iter().any(|known| known == host));
        let chosen = backend
            .is_none_or(|backend| self.know(host, backend, context))
            .then(|| wish.map(|wish| device::choose(&self.all(), Some(wish)).cloned()));
        let is_refused = matches!(chosen, Some(Some(Err(_))));
        self.reconnect(
            backend.filter(|_| is_refused && host.is_some()).map(|backend| (host.map(str::to_owned), backend)),
            context,
        );

        let refusal = match chosen? {
            Some(Ok(device)) => return granted(&device, None),
            Some(Err(error)) if request.insists_on_device => return refused(error),
            Some(Err(error)) => Some(error),
            None => None,
        };
        // Someone else's CPU is as good as ours. Their GPU gives way to our best device.
        let backends: &[Backend] = if backend == Some(Backend::Cpu) { &[Backend::Cpu] } else { &Backend::ALL };
        if backends.iter().filter(|&&backend| !self.know(None, backend, context)).count() > 0 {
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
