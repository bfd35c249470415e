//! Several devices as a render's crew.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::Value;

use super::crew::{Crew, Ending, News};
use crate::explorer::Status;
use crate::farm::{Ledger, Team};

const REFRESH: Duration = Duration::from_millis(20);

pub struct Together {
    team: Team,
    checkpoint_interval: Option<Duration>,
    /// When the last checkpoint was due, and its samples.
    kept: (Instant, u32),
    has_ended: bool,
}

impl Together {
    pub fn new(team: Team, checkpoint_interval: Option<Duration>) -> Self {
        let kept = (Instant::now(), team.tally().ledger.progress.samples);
        Self { team, checkpoint_interval, kept, has_ended: false }
    }
}

impl Crew for Together {
    type State = Ledger;

    fn news(&mut self) -> Result<News> {
        std::thread::sleep(REFRESH);
        self.has_ended = self.team.has_ended();
        let tally = self.team.tally();
        let (progress, frame) =
            (tally.ledger.progress, self.has_ended.then(|| tally.ledger.frame()).flatten().map(Arc::new));
        let failures: Vec<String> =
            tally.members.iter().filter_map(|one| Some(format!("{}: {}", one.device, one.failure.as_ref()?))).collect();
        ensure!(
            tally.status.is_some() || failures.len() < tally.members.len(),
            "No device rendered a sample.\n{}",
            failures.join("\n")
        );

        let ending = self.has_ended.then(|| match frame {
            Some(frame) if progress.end.is_some() => Ending::Finished(frame),
            so_far => Ending::Stopped(so_far.filter(|_| tally.status.is_some())),
        });
        Ok(News { status: tally.status.clone().unwrap_or_default(), progress, ending })
    }

    fn state_to_keep(&mut self) -> Option<Arc<Ledger>> {
        let (tally, is_due) = (self.team.tally(), self.kept.0.elapsed() >= self.checkpoint_interval? || self.has_ended);
        let progress = tally.ledger.progress;
        (is_due && progress.samples > self.kept.1 && progress.end.is_none()).then(|| {
            self.kept = (Instant::now(), progress.samples);
            Arc::new(tally.ledger.clone())
        })
    }

    fn stop(&mut self) {
        self.team.stop();
    }

    fn credit(&self, _: &Status, report: &mut Value) -> String {
        let members = self.team.tally().members.clone();
        for member in &members {
            if let Some(failure) = &member.failure {
                tell!("warning: {} failed, and its samples went to the others. {failure}", member.device);
            }
            tell!("{}: {} samples", member.device, member.samples);
        }
        let devices: Vec<&str> = members.iter().map(|member| member.device.as_str()).collect();
        let samples_of =
            |device: &str| members.iter().filter(|one| one.device == device).map(|one| one.samples).sum::<u32>();
        report["device"] = devices.join(",").into();
        report["shares"] = devices.iter().map(|&device| (device, samples_of(device))).collect();
        devices.join(" and ")
    }
}
