//! Self-tests with known answers, run on a real device with whichever kernels the user has.

mod bench;
mod catcher;
mod chi_square;
mod contact;
mod convergence;
mod declared;
mod experimental;
mod geometry;
mod lighting;
mod lobes;
mod materials;
mod media;
mod motion;
mod parallel;
mod samplers;
mod split;
mod staging;
mod visibility;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use self::bench::Bench;
pub use self::lobes::LobePlot;
use crate::device::{CompileError, DeviceInfo};
use crate::settings::{Declared, Schema, TestDeclaration};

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
    /// Names and values. A test that is about one of these settings gives it its own value.
    pub settings: Vec<(String, String)>,
    /// To a render on the same machine.
    pub gives_way: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Outcome {
    Passed(String),
    Failed(String),
    /// It comes before the outcome of a lobe's test.
    Plot(LobePlot),
    /// No further test can run, and no more outcomes follow.
    CannotRun(String),
}

enum Subject<'a> {
    Core(fn(&mut Bench) -> Result<String>),
    Declared(&'a Declared<TestDeclaration>),
}

/// Those whose names hold `text`, in the order in which they run.
fn tests_with<'a>(schema: &'a Schema, text: &str) -> impl Iterator<Item = (String, Subject<'a>)> {
    let of_the_core = SUITES.into_iter().flatten().map(|&(name, test)| (name.to_owned(), Subject::Core(test)));
    let declared = schema.tests.iter().map(|test| (declared::name(schema, test), Subject::Declared(test)));
    let text = text.to_lowercase();
    of_the_core.chain(declared).filter(move |(name, _)| name.to_lowercase().contains(&text))
}

pub fn names_with(schema: &Schema, text: &str) -> Vec<String> {
    tests_with(schema, text).map(|(name, _)| name).collect()
}

impl Plan {
    pub fn schema(&self) -> Result<Schema> {
        Schema::read(&self.kernels).map_err(|diagnostic| anyhow!("{diagnostic}"))
    }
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
    let schema = bench.schema.clone();
    for (_, subject) in tests_with(&schema, &plan.only) {
        let outcome = match subject {
            Subject::Core(test) => test(&mut bench),
            Subject::Declared(test) => declared::run(&mut bench, test),
        };
        if let Some(error) = outcome.as_ref().err().filter(|error| error.is::<CompileError>()) {
            return report(Outcome::CannotRun(format!("{error:#}")));
        }
        bench.plot.take().into_iter().try_for_each(|plot| report(Outcome::Plot(plot)))?;
        report(outcome.map_or_else(|error| Outcome::Failed(format!("{error:#}")), Outcome::Passed))?;
    }
    Ok(())
}
