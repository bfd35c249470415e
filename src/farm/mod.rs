//! Renders that outlast a process, or that several devices or machines share.

pub mod checkpoint;
mod job;
mod ledger;
mod part;
mod sum;
mod team;

pub use job::Job;
pub use ledger::Ledger;
pub use part::{Part, merge};
pub use team::Team;

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::settings::{MOST_SAMPLES, Settings};
use crate::source::KernelTree;

/// Tells apart the releases whose samples may differ, and so must not be mixed. It changes with the shipped kernels.
pub fn release() -> String {
    format!("{} ({})", env!("CARGO_PKG_VERSION"), &KernelTree::shipped().hash()[..8])
}

/// The numbers of the samples that are to be shared out.
pub fn all_samples(settings: &Settings) -> Result<Range<u32>> {
    let first = settings.table()["first_sample"].as_integer().unwrap_or(0) as u32;
    let end = first + settings.count("samples");
    ensure!(
        end <= MOST_SAMPLES,
        "The last sample would be number {end}, and the limit is {MOST_SAMPLES}. Lower first_sample."
    );
    Ok(first..end)
}
