//! `kernelscope render` on several devices.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;

use super::checkpoints::Checkpoints;
use super::{Arguments, is_interrupted, report};
use crate::abi::View;
use crate::cli::usage;
use crate::explorer::{Config, Request, Status};
use crate::farm::{self, Job, Ledger, Team};
use crate::settings::Settings;

struct Keeper {
    checkpoints: Checkpoints,
    kept_at: Instant,
    kept_samples: u32,
}

impl Keeper {
    fn keep_if_due(&mut self, ledger: &Ledger, status: &Status, interval: Duration, bar: &ProgressBar) {
        self.checkpoints.note_the_job(status, ledger.progress.seconds);
        if ledger.progress.samples > self.kept_samples && self.kept_at.elapsed() >= interval {
            self.checkpoints.keep(ledger, status, bar);
            (self.kept_at, self.kept_samples) = (Instant::now(), ledger.progress.samples);
        }
    }
}

pub fn run(
    arguments: &Arguments,
    config: Config,
    request: Request,
    settings: Settings,
    bar: &ProgressBar,
) -> Result<()> {
    ensure!(
        !arguments.watch && arguments.part.is_none() && arguments.paint.is_none() && arguments.view == View::Combined,
        usage("Several devices render one picture of the light. Leave out --watch, --part, --view and --paint.")
    );
    eprintln!("Devices that share a render run without adaptive sampling, other limits, denoising or passes.");
    let (samples, job) = (farm::all_samples(&settings).map_err(usage)?, Job::for_sharing(&request, &settings)?);
    let (request, interval) = (job.request.clone(), arguments.checkpoint_interval());
    let mut checkpoints = Checkpoints::new(job, &arguments.out, "-shared".to_owned());
    let resumed = if interval.is_some() { checkpoints.resume(|kept: &Ledger| kept.progress.samples)? } else { None };
    let ledger = resumed.unwrap_or_else(|| Ledger::new(samples));

    bar.set_length(ledger.progress.sample_limit.into());
    let keeper = Mutex::new(Keeper { checkpoints, kept_at: Instant::now(), kept_samples: ledger.progress.samples });
    let goes_on = |Team { ledger, status, .. }: &Team| {
        bar.set_position(ledger.progress.samples.into());
        if let Some((status, interval)) = status.as_ref().zip(interval) {
            keeper.lock().unwrap_or_else(PoisonError::into_inner).keep_if_due(ledger, status, interval, bar);
        }
        !is_interrupted()
    };
    let team = farm::render_together(&config, &request, &arguments.options.target.devices(), ledger, &goes_on);
    bar.finish_and_clear();

    let mut checkpoints = keeper.into_inner().unwrap_or_else(PoisonError::into_inner).checkpoints;
    ensure!(team.status.is_some() || !is_interrupted(), "Interrupted.{}", checkpoints.way_to_resume());
    let progress = team.ledger.progress;
    if let (Some(status), Some(_), None) = (&team.status, interval.filter(|_| progress.samples > 0), progress.end) {
        checkpoints.keep(&team.ledger, status, bar);
    }
    team.status.iter().flat_map(|status| &status.scene).try_for_each(|(scene, _)| arguments.check_against(scene))?;
    write(arguments, &team, &request)?;
    if progress.end.is_none() {
        bail!(
            "The picture has only {} of {} samples.{}",
            progress.samples,
            progress.sample_limit,
            checkpoints.way_to_resume()
        );
    }
    checkpoints.discard();
    Ok(())
}

fn write(Arguments { out, report, options, .. }: &Arguments, team: &Team, request: &Request) -> Result<()> {
    team.status.iter().flat_map(|status| &status.notices).for_each(|notice| eprintln!("warning: {notice}"));
    for member in &team.members {
        let warn =
            |failure| eprintln!("warning: {} failed, and its samples went to the others. {failure}", member.device);
        member.failure.iter().for_each(warn);
        eprintln!("{}: {} samples", member.device, member.samples);
    }
    let (frame, status) = team.ledger.frame().zip(team.status.as_ref()).context("No device rendered a sample.")?;
    let (settings, devices) = (request.settings(&status.schema, status.device.as_ref()), options.target.devices());
    frame.save(out, &request.preset, &settings, status.backdrop.as_deref())?;

    let mut fields = report::fields(&frame, status, &settings);
    fields["device"] = devices.join(",").into();
    let samples_of =
        |device: &String| team.members.iter().filter(|one| one.device == *device).map(|one| one.samples).sum::<u32>();
    fields["shares"] = devices.iter().map(|device| (device, samples_of(device))).collect();
    report.iter().try_for_each(|path| report::write(path, &fields))?;
    report::announce(&frame, status, out, &devices.join(" and "));
    Ok(())
}
