//! Several devices on one render. Each claims a run of samples that fits its speed, and then another.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use super::Ledger;
use crate::explorer::{Config, Request, Runner, Status};
use crate::settings::Table;
use crate::worker::Frame;

/// Bounds what a failure or an interruption loses.
const LONGEST_RUN: f64 = 20.0;
/// Handing a run's picture over takes time too.
const SHORTEST_RUN: f64 = 0.5;
const IDLE_POLL: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Member {
    pub device: String,
    pub samples: u32,
    pub failure: Option<String>,
    /// For each pixel, a second. 0 until it is known.
    speed: f64,
    claimed: Option<Range<u32>>,
}

/// What the members share.
pub struct Tally {
    pub ledger: Ledger,
    pub members: Vec<Member>,
    /// Of the member that was ready first: its scene, its build and its notices.
    pub status: Option<Status>,
    unclaimed: Vec<Range<u32>>,
    /// When the ledger's time was last brought up to date.
    clock: Instant,
    is_stopped: bool,
}

impl Tally {
    fn goes_on(&self) -> bool {
        self.ledger.progress.end.is_none() && !self.is_stopped
    }

    /// `first` is its trial of one sample.
    fn welcome(&mut self, member: usize, first: &Frame, status: Status) {
        self.members[member].speed = 1.0 / first.progress.seconds.max(1e-3);
        if self.status.is_none() {
            (self.status, self.clock) = (Some(status), Instant::now());
        }
    }

    /// Nothing if the others would be done with all that is left before this member had one more sample.
    fn claim(&mut self, member: usize) -> Option<Range<u32>> {
        let left: usize = self.unclaimed.iter().map(Range::len).sum();
        let (speed, together) =
            (self.members[member].speed, self.members.iter().map(|member| member.speed).sum::<f64>());
        let seconds_left = left as f64 / together;
        if speed > 0.0 && speed * seconds_left < 1.0 && self.members.iter().any(|other| other.speed > speed) {
            return None;
        }
        let seconds = (seconds_left / 2.0).clamp(SHORTEST_RUN, LONGEST_RUN).min(seconds_left);
        let run = self.unclaimed.pop()?;
        let end = run.end.min(run.start.saturating_add(((speed * seconds) as u32).max(1)));
        self.unclaimed.extend(Some(end..run.end).filter(|rest| !rest.is_empty()));
        self.members[member].claimed = Some(run.start..end);
        self.members[member].claimed.clone()
    }

    fn enter(&mut self, member: usize, run: Range<u32>, frame: &Frame, took: Duration) -> Result<()> {
        self.ledger.enter(run.clone(), frame)?;
        self.ledger.progress.seconds += std::mem::replace(&mut self.clock, Instant::now()).elapsed().as_secs_f64();
        let member = &mut self.members[member];
        (member.speed, member.claimed) = (run.len() as f64 / took.as_secs_f64(), None);
        member.samples += run.len() as u32;
        Ok(())
    }
}

fn lock(tally: &Mutex<Tally>) -> MutexGuard<'_, Tally> {
    tally.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each member works on a thread of its own. Dropping the team stops them.
pub struct Team {
    tally: Arc<Mutex<Tally>>,
    threads: Vec<JoinHandle<()>>,
}

impl Team {
    /// It renders what `ledger` has left.
    pub fn start(config: &Config, request: &Request, devices: &[String], ledger: Ledger) -> Self {
        let join =
            |device: &String| Member { device: device.clone(), samples: 0, failure: None, speed: 0.0, claimed: None };
        let (members, unclaimed) = (devices.iter().map(join).collect(), ledger.left.clone());
        let tally = Arc::new(Mutex::new(Tally {
            ledger,
            members,
            status: None,
            unclaimed,
            clock: Instant::now(),
            is_stopped: false,
        }));
        let start = |(member, device): (usize, &String)| {
            let mut request = Request { insists_on_device: true, wants_passes: true, ..request.clone() };
            request.preset.device = Some(device.clone());
            let (runner, tally) = (Runner::start(config, &request), tally.clone());
            std::thread::spawn(move || {
                let Err(failure) = work(runner, member, &tally) else { return };
                let tally = &mut *lock(&tally);
                let (was_needed, member) = (tally.goes_on(), &mut tally.members[member]);
                tally.unclaimed.extend(member.claimed.take());
                (member.speed, member.failure) = (0.0, was_needed.then(|| format!("{failure:#}")));
            })
        };
        Self { threads: devices.iter().enumerate().map(start).collect(), tally }
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        lock(&self.tally)
    }

    /// The runs that are under way are given up.
    pub fn stop(&self) {
        self.tally().is_stopped = true;
    }

    /// Whether every member has finished, failed or stopped.
    pub fn has_ended(&self) -> bool {
        self.threads.iter().all(JoinHandle::is_finished)
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        self.stop();
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}

fn work(mut runner: Runner, member: usize, team: &Mutex<Tally>) -> Result<()> {
    let mut pulse = || {
        ensure!(lock(team).goes_on(), "The render has ended.");
        Ok(())
    };
    // It claims nothing until it has compiled, so that a slow start holds nobody up.
    let first = runner.render(Table::new(), 1, &mut pulse)?.map_err(|problem| anyhow!(problem))?;
    lock(team).welcome(member, &first, runner.status());
    loop {
        pulse()?;
        let Some(run) = lock(team).claim(member) else {
            // Another may yet fail, and give its run back.
            std::thread::sleep(IDLE_POLL);
            continue;
        };
        let (start, changes) = (Instant::now(), Table::from_iter([("first_sample".to_owned(), run.start.into())]));
        let frame = runner.render(changes, run.len() as u32, &mut pulse)?.map_err(|problem| anyhow!(problem))?;
        let took = start.elapsed();
        lock(team).enter(member, run, &frame, took)?;
    }
}
