//! Renders that outlast a process, or that several devices or machines share.

pub mod checkpoint;
mod job;
mod part;
mod sum;
mod team;

pub use job::Job;
pub use part::{Part, merge};
pub use team::render_together;

use std::ops::Range;

use anyhow::{Result, ensure};

use crate::explorer::Request;
use crate::settings::{MOST_SAMPLES, Settings};

/// What a share of the samples goes without: each of these looks at the whole picture.
pub fn without_stopping_early(request: &Request) -> Request {
    request.without_limits().with([("adaptive".to_owned(), false.into())])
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
