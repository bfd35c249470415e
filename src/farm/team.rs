//! Several devices on one render. Each claims a run of samples that fits its speed, and then another.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};

use super::sum::Sum;
use crate::explorer::{Config, Request, Runner};
use crate::image::Picture;
use crate::settings::Table;

/// Bounds what a failure or an interruption loses.
const LONGEST_RUN: f64 = 20.0;
/// Handing a run's picture over takes time too.
const SHORTEST_RUN: f64 = 0.5;
const IDLE_POLL: Duration = Duration::from_millis(10);

pub struct Member {
    pub device: String,
    pub samples: u32,
    pub failure: Option<String>,
    /// For each pixel, a second. 0 until it is known.
    speed: f64,
    claimed: Option<Range<u32>>,
}

pub struct Outcome {
    /// Of the samples that the members have.
    pub picture: Option<Picture>,
    pub members: Vec<Member>,
    pub notices: Vec<String>,
}

struct Team {
    unclaimed: Vec<Range<u32>>,
    members: Vec<Member>,
    sum: Sum,
    notices: Vec<String>,
}

impl Team {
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

    fn is_done(&self) -> bool {
        self.unclaimed.is_empty() && self.members.iter().all(|member| member.claimed.is_none())
    }
}

fn lock(team: &Mutex<Team>) -> MutexGuard<'_, Team> {
    team.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `goes_on` gets the samples that are done, several times a second, and can end the render.
pub fn render_together(
    config: &Config,
    request: &Request,
    devices: &[String],
    samples: Range<u32>,
    goes_on: &(dyn Fn(u32) -> bool + Sync),
) -> Outcome {
    let members = devices.iter().map(|device| Member {
        device: device.clone(),
        samples: 0,
        failure: None,
        speed: 0.0,
        claimed: None,
    });
    let team = Mutex::new(Team {
        unclaimed: vec![samples],
        members: members.collect(),
        sum: Sum::default(),
        notices: Vec::new(),
    });
    std::thread::scope(|scope| {
        for (member, device) in devices.iter().enumerate() {
            let (mut request, team) = (
                Request { insists_on_device: true, wants_passes: true, ..super::without_stopping_early(request) },
                &team,
            );
            request.preset.device = Some(device.clone());
            scope.spawn(move || {
                let Err(failure) = work(Runner::start(config, &request), member, team, goes_on) else { return };
                let team = &mut *lock(team);
                let (was_needed, member) = (!team.is_done() && goes_on(0), &mut team.members[member]);
                team.unclaimed.extend(member.claimed.take());
                (member.speed, member.failure) = (0.0, was_needed.then(|| format!("{failure:#}")));
            });
        }
    });
    let Team { sum, members, notices, .. } = team.into_inner().unwrap_or_else(PoisonError::into_inner);
    Outcome { picture: sum.picture(), members, notices }
}

fn work(mut runner: Runner, member: usize, team: &Mutex<Team>, goes_on: &dyn Fn(u32) -> bool) -> Result<()> {
    let mut pulse = || {
        let team = lock(team);
        ensure!(
            !team.is_done() && goes_on(team.members.iter().map(|member| member.samples).sum()),
            "The render has ended."
        );
        Ok(())
    };
    // It claims nothing until it has compiled, so that a slow start holds nobody up.
    let first = runner.render(Table::new(), 1, &mut pulse)?.map_err(|problem| anyhow!(problem))?;
    lock(team).members[member].speed = 1.0 / first.progress.seconds.max(1e-3);
    lock(team).notices = runner.status().notices;
    loop {
        pulse()?;
        let Some(run) = lock(team).claim(member) else {
            // Another may yet fail, and give its run back.
            std::thread::sleep(IDLE_POLL);
            continue;
        };
        let (start, changes) = (Instant::now(), Table::from_iter([("first_sample".to_owned(), run.start.into())]));
        let frame = runner.render(changes, run.len() as u32, &mut pulse)?.map_err(|problem| anyhow!(problem))?;
        let team = &mut *lock(team);
        team.sum.add(&frame)?;
        let member = &mut team.members[member];
        (member.speed, member.claimed) = (run.len() as f64 / start.elapsed().as_secs_f64(), None);
        member.samples += run.len() as u32;
    }
}
