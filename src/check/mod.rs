//! Self-tests with known answers, run on a real device with whichever kernels the user has.

mod bench;
mod catcher;
mod chi_square;
mod contact;
mod convergence;
mod experimental;
mod geometry;
mod lighting;
mod materials;
mod media;
mod motion;
mod parallel;
mod samplers;
mod split;
mod staging;
mod visibility;

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use self::bench::Bench;
use crate::device::DeviceInfo;

/// On success a test gives the figures that it saw.
type Test = (&'static str, fn(&mut Bench) -> Result<String>);

const SUITES: [&[Test]; 14] = [
    convergence::TESTS,
    parallel::TESTS,
    samplers::TESTS,
    materials::TESTS,
    lighting::TESTS,
    geometry::TESTS,
    visibility::TESTS,
    media::TESTS,
    contact::TESTS,
    motion::TESTS,
    catcher::TESTS,
    staging::TESTS,
    experimental::TESTS,
    split::TESTS,
];

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub device: DeviceInfo,
    pub kernels: std::sync::Arc<crate::source::KernelTree>,
    pub cache: PathBuf,
    /// Part of the names of the tests to run.
    pub only: String,
    /// To a render on the same machine.
    pub gives_way: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Passed(String),
    Failed(String),
    /// No test can run, and no more outcomes follow.
    CannotRun(String),
}

fn tests_with(text: &str) -> impl Iterator<Item = &'static Test> {
    SUITES.into_iter().flatten().filter(move |(name, _)| name.to_lowercase().contains(&text.to_lowercase()))
}

/// In the order in which they run.
pub fn names_with(text: &str) -> impl Iterator<Item = &'static str> {
    tests_with(text).map(|(name, _)| *name)
}

/// It runs kernels, so call it in a child process.
pub fn run(plan: &Plan, mut report: impl FnMut(Outcome) -> Result<()>) -> Result<()> {
    if plan.gives_way {
        crate::system::lower_own_priority(19);
    }
    let mut bench = match Bench::open(plan) {
        Ok(bench) => bench,
        Err(error) => return report(Outcome::CannotRun(format!("{error:#}"))),
    };
    tests_with(&plan.only).try_for_each(|(_, test)| {
        report(test(&mut bench).map_or_else(|error| Outcome::Failed(format!("{error:#}")), Outcome::Passed))
    })
}
