//! Times renders, and how long the explorer takes to answer.

mod live;

pub use live::latencies;

use anyhow::Result;
use serde::Serialize;

use crate::explorer::{Config, Request, Runner};
use crate::settings::Table;

#[derive(Serialize)]
pub struct Timing {
    pub name: String,
    pub value: f64,
    pub unit: &'static str,
}

impl Timing {
    pub fn new(name: &str, value: f64, unit: &'static str) -> Self {
        Self { name: name.to_owned(), value, unit }
    }
}

/// Without adaptive sampling, over a second film, since the first includes finding the size of a launch.
pub fn speed(config: &Config, request: &Request, seconds: f64) -> Result<Timing> {
    let mut runner = Runner::start(config, &request.with([("adaptive", false.into())]));
    let samples = runner.render_for(Table::new(), seconds, &mut || Ok(()))?.progress.sample_limit;
    let progress = runner.render(Table::new(), samples, &mut || Ok(()))?.map_err(anyhow::Error::msg)?.progress;
    Ok(Timing::new(&request.preset.name, progress.mean_speed() / 1e6, "Msamples/s"))
}
