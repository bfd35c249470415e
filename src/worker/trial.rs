//! Puts a driver on trial the first time that it is used: with its own warps, and if that fails, with emulated ones.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Launcher, Role, Task, protocol};
use crate::device::{Backend, DeviceInfo};
use crate::files;

/// A trial takes under a second, unless the machine is very busy.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The device as the trial leaves it, which may be with a reason not to use it.
#[derive(Clone)]
pub struct Verdict {
    pub device: DeviceInfo,
    /// What went wrong, for the user.
    pub notice: Option<String>,
}

pub struct Trial {
    launcher: Launcher,
    cache: PathBuf,
    wake: Arc<dyn Fn() + Send + Sync>,
    device: DeviceInfo,
    /// Why the device's own warps failed, or nothing if they have not.
    warp_failure: String,
    /// Nothing once there is a verdict.
    attempt: Option<Task<()>>,
}

impl Trial {
    /// A driver that has passed before is not tried again. One that failed is, since it may only have been busy.
    pub fn start(
        launcher: &Launcher,
        device: &DeviceInfo,
        cache: &Path,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let (launcher, cache, wake, device) = (launcher.clone(), cache.to_owned(), Arc::new(wake), device.clone());
        let mut trial = Self { launcher, cache, wake, device, warp_failure: String::new(), attempt: None };
        match std::fs::read_to_string(trial.record()) {
            _ if trial.device.backend == Backend::Cpu => {}
            Ok(failure) => (trial.device.emulates_warps, trial.warp_failure) = (!failure.is_empty(), failure),
            Err(_) => trial.attempt(),
        }
        trial
    }

    /// The file that is there once this device, driver and release have passed. It holds `warp_failure`.
    fn record(&self) -> PathBuf {
        let DeviceInfo { id, toolchain, cuda_driver, .. } = &self.device;
        let key = blake3::hash(format!("{:?}", (id, toolchain, cuda_driver, protocol::version())).as_bytes());
        self.cache.join("trials").join(&key.to_hex()[..24])
    }

    fn attempt(&mut self) {
        let (role, wake) = (Role::Trial { device: self.device.clone(), cache: self.cache.clone() }, self.wake.clone());
        self.attempt = Some(Task::start(&self.launcher, role, move || wake()).within(TIME_LIMIT, "it hung".to_owned()));
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.attempt.as_ref()?.deadline()
    }

    pub fn poll(&mut self) -> Option<Verdict> {
        if let Some(outcome) = self.attempt.as_ref().map(Task::poll) {
            self.take_in(outcome?);
        }
        self.attempt.is_none().then(|| self.verdict())
    }

    pub fn wait(mut self) -> Verdict {
        while let Some(attempt) = self.attempt.take() {
            self.take_in(attempt.wait());
        }
        self.verdict()
    }

    fn take_in(&mut self, outcome: Result<(), String>) {
        self.attempt = None;
        let briefly =
            |failure: String| failure.lines().take(2).collect::<Vec<_>>().join(" ").trim_end_matches('.').to_owned();
        match outcome.map_err(briefly) {
            // Without the record the next start merely tries again.
            Ok(()) => _ = files::write_own_file(&self.record(), self.warp_failure.as_bytes()),
            Err(failure) if self.device.has("subgroups") => {
                (self.device.emulates_warps, self.warp_failure) = (true, failure);
                self.attempt();
            }
            Err(failure) => {
                self.device.reason = Some(format!(
                    "Its driver failed a short self-test ({failure}). Update it, and check that other programs leave it some memory."
                ))
            }
        }
    }

    fn verdict(&self) -> Verdict {
        let (device, label) = (self.device.clone(), self.device.label());
        let emulation =
            || format!("{label} uses emulated warps, since its own failed a short self-test ({}).", self.warp_failure);
        let notice = device.reason.as_ref().map(|reason| format!("{label} is not used. {reason}"));
        Verdict { notice: notice.or(device.emulates_warps.then(emulation)), device }
    }
}
