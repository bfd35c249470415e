//! Does random things to a live render, and checks that it always comes back with the right picture.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use glam::{Vec2, Vec3};
use serde::Serialize;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::explorer::{Action, Config, Explorer, Mode, Request, Status};
use crate::settings::{Asset, Camera, Preset};
use crate::source::KernelTree;

const PATIENCE: Duration = Duration::from_secs(120);
/// After this share of the actions, caches are as full as they will get.
const WARM_UP: f64 = 0.3;
const MOST_GROWTH: f64 = 0.05;
const SCENES: [&str; 2] = ["alcove", "tabletop"];

const BROKEN: &str = "return no_such_name;";
const CRASHING: &str = "*(KS_GLOBAL volatile uint *)8 = x; return radiance;";
/// For a few seconds: long enough to count as hung, and bounded, since a GPU may be shared.
const SPINNING: &str = "for (volatile uint i = 0; x + y == 0 && i < (KS_LOCKSTEP ? 200000000u : 4000000000u); i = i + 1) {} return radiance;";

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub actions: u32,
    pub pictures_checked: u32,
    pub workers: usize,
    /// From a crash being reported to the next finished picture.
    pub slowest_recovery_seconds: f64,
    /// Of this process, once warm and at the end.
    pub memory_bytes: [u64; 2],
    pub handles: [usize; 2],
}

struct Soak {
    explorer: Explorer,
    request: Request,
    folder: PathBuf,
    devices: Vec<String>,
    random: fastrand::Rng,
    /// What the saved kernels give every sample, if they work.
    value: Option<f32>,
    workers: Vec<u32>,
    report: Report,
}

/// `on_action` is called after each.
pub fn run(config: &Config, devices: &[String], actions: u32, seed: u64, on_action: impl Fn()) -> Result<Report> {
    let folder = tempfile::tempdir()?;
    KernelTree::shipped().export(folder.path())?;
    let settings = "samples = 8\nkernel_timeout = 1".parse()?;
    let preset = Preset { settings, device: devices.first().cloned(), ..Preset::for_scene(Asset::builtin(SCENES[0])) };
    let request = Request { kernel_folder: Some(folder.path().to_owned()), ..Request::new(preset) };
    let explorer = Explorer::start(
        Config { mode: Mode::Window, ..config.clone() },
        Request { size: Some([8, 8]), ..request.clone() },
        || (),
    );
    let (folder, devices, random) = (folder.path().to_owned(), devices.to_vec(), fastrand::Rng::with_seed(seed));
    let mut soak = Soak {
        explorer,
        request,
        folder,
        devices,
        random,
        value: None,
        workers: Vec::new(),
        report: Report { actions, ..Report::default() },
    };

    soak.measure(0)?;
    for action in 0..actions {
        soak.act().with_context(|| format!("At action {action} of seed {seed}"))?;
        if action == (f64::from(actions) * WARM_UP) as u32 {
            soak.measure(0)?;
        }
        on_action();
    }
    soak.measure(1)?;

    let Soak { explorer, workers, report, .. } = soak;
    drop(explorer);
    std::thread::sleep(Duration::from_secs(3));
    let system = processes()?;
    let is_orphan = |(id, process): &(&Pid, &sysinfo::Process)| {
        workers.contains(&id.as_u32()) || process.parent() == Some(Pid::from_u32(std::process::id()))
    };
    let orphans = system.processes().iter().filter(is_orphan).count();
    ensure!(orphans == 0, "{orphans} processes outlived the explorer.");
    Ok(Report { workers: workers.len(), ..report })
}

impl Report {
    pub fn check_growth(&self) -> Result<()> {
        let is_flat = |[warm, last]: [f64; 2]| last <= warm * (1.0 + MOST_GROWTH);
        ensure!(
            is_flat(self.memory_bytes.map(|bytes| bytes as f64)) && is_flat(self.handles.map(|count| count as f64)),
            "Memory or handles grew by more than 5%."
        );
        Ok(())
    }
}

fn processes() -> Result<System> {
    let mut system = System::new()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        ProcessRefreshKind::nothing().with_memory().without_tasks(),
    );
    Ok(system)
}

impl Soak {
    fn act(&mut self) -> Result<()> {
        let preset = &mut self.request.preset;
        match self.random.u32(..100) {
            0..20 => {
                let value = self.random.u32(1..=3) as f32;
                self.save_working(value)?;
            }
            20..26 => self.save(BROKEN, None)?,
            26..30 => self.crash()?,
            30..33 => self.save(SPINNING, None)?,
            33..41 => {
                _ = processes()?
                    .process(Pid::from_u32(self.explorer.status().worker_process.unwrap_or(u32::MAX)))
                    .map(sysinfo::Process::kill)
            }
            41..49 => preset.device = self.random.choice(&self.devices).cloned(),
            49..59 => preset.scene = Asset::builtin(SCENES[self.random.usize(..SCENES.len())]),
            59..79 => self.request.size = Some([self.random.u32(1..200), self.random.u32(1..120)]),
            79..92 => preset
                .camera
                .get_or_insert(Camera::looking(Vec3::new(0.0, 1.0, 5.0), Vec3::Y, 35.0))
                .orbit(Vec2::X * 0.1),
            _ => self.explorer.act(Action::Restart),
        }
        self.explorer.request(self.request.clone());
        // Mostly the next action lands in the middle of this one.
        std::thread::sleep(Duration::from_millis(self.random.u64(..60)));
        self.note_worker();
        if self.random.u32(..4) == 0 { self.check_picture() } else { Ok(()) }
    }

    fn note_worker(&mut self) {
        let worker = self.explorer.status().worker_process.filter(|worker| !self.workers.contains(worker));
        self.workers.extend(worker);
    }

    fn save_working(&mut self, value: f32) -> Result<()> {
        self.save(&format!("return splat({value:?}f);"), Some(value))
    }

    fn save(&mut self, body: &str, value: Option<f32>) -> Result<()> {
        self.value = value;
        KernelTree::write_playground(&self.folder, body)
    }

    /// Once it has seen the latest save.
    fn until(&self, wanted: impl Fn(&Status) -> bool) -> Result<Status> {
        let saved = KernelTree::read(&self.folder)?;
        let found =
            self.explorer.wait_for(PATIENCE, |status| status.kernel.saved.as_deref() == Some(&saved) && wanted(status));
        found.with_context(|| {
            format!("the render did not come back. Its problems: {:?}", self.explorer.status().problems)
        })
    }

    /// That of the latest order, even if it comes from kernels that stand in.
    fn settled(&self) -> Result<Status> {
        self.until(|status| {
            status.is_settled
                && status.frame.as_ref().is_some_and(|frame| frame.film == status.film && frame.progress.end.is_some())
        })
    }

    fn crash(&mut self) -> Result<()> {
        self.save(CRASHING, None)?;
        self.until(|_| true)?;
        self.explorer.act(Action::Restart);
        self.until(|status| !status.problems.is_empty())?;
        let start = Instant::now();
        self.settled()?;
        self.report.slowest_recovery_seconds = self.report.slowest_recovery_seconds.max(start.elapsed().as_secs_f64());
        Ok(())
    }

    fn check_picture(&mut self) -> Result<()> {
        let status = self.settled()?;
        let picture = &status.frame.as_ref().context("there is no picture")?.picture;
        ensure!(Some(picture.size()) == self.request.size, "the picture has the stale size {:?}", picture.size());
        match self.value {
            Some(value) => ensure!(
                status.problems.is_empty() && picture.pixels.iter().all(|pixel| *pixel == Vec3::splat(value)),
                "the picture reads {}, not {value}. Its problems: {:?}",
                picture.mean(),
                status.problems
            ),
            None => ensure!(status.kernel.is_stale, "kernels that do not work are not marked as stale"),
        }
        self.report.pictures_checked += 1;
        Ok(())
    }

    /// Always in the same state, after a visit to each device.
    fn measure(&mut self, moment: usize) -> Result<()> {
        self.save_working(1.0)?;
        (self.request.size, self.request.preset.scene) = (Some([64, 64]), Asset::builtin(SCENES[0]));
        for device in self.devices.clone().into_iter().rev() {
            self.request.preset.device = Some(device);
            self.explorer.request(self.request.clone());
            self.explorer.act(Action::Restart);
            self.check_picture()?;
        }
        // Replaced workers get a second to end.
        std::thread::sleep(Duration::from_secs(2));
        let system = processes()?;
        let own = system.process(Pid::from_u32(std::process::id())).context("this process is not listed")?;
        (self.report.memory_bytes[moment], self.report.handles[moment]) = (own.memory(), own.open_files().unwrap_or(0));
        Ok(())
    }
}
