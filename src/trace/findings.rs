//! A debug build's counters and faults, by name.

use thousands::Separable;

use crate::abi::NONE;
use crate::render::{Findings, Focus};
use crate::source::{Site, ToolKind, Tools};

#[derive(Clone, Debug, PartialEq)]
pub struct Counter {
    pub name: String,
    pub total: u64,
}

/// A failed assertion, or a write past the end of a buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub message: String,
    pub site: Option<Site>,
    /// Where it first happened.
    pub pixel: Option<[u32; 2]>,
    pub sample: Option<u32>,
}

impl Fault {
    pub fn focus(&self) -> Option<Focus> {
        self.pixel.map(|at| Focus::Pixel { at, sample: self.sample })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Observations {
    /// Those that the counters cover.
    pub samples: u64,
    pub counters: Vec<Counter>,
    pub faults: Vec<Fault>,
}

impl Observations {
    pub fn new(findings: &Findings, tools: &Tools, width: u32) -> Self {
        let tallies = || tools.sites.iter().zip(&findings.tallies);
        let counters = tallies().filter(|(site, _)| site.kind == ToolKind::Count);
        let assertions = tallies().filter(|(site, tally)| site.kind == ToolKind::Assert && tally.total() > 0).map(
            |(site, tally)| {
                let [pixel, sample] = [tally.pixel, tally.sample].map(|number| (number != NONE).then_some(number));
                let pixel = pixel.map(|index| [index % width, index / width]);
                let places = [
                    pixel.map(|[x, y]| format!(", first in pixel {x},{y}")),
                    sample.map(|sample| format!(", sample {sample}")),
                ];
                let (count, place) =
                    (tally.total().separate_with_commas(), places.into_iter().flatten().collect::<String>());
                let times = if tally.total() == 1 { "once".to_owned() } else { format!("{count} times") };
                let message =
                    format!("{}:{}: {} failed {times}{place}.", site.file, site.line, site.name.trim_end_matches(';'));
                Fault { message, site: Some(site.clone()), pixel, sample }
            },
        );
        let overruns = findings.overruns.iter().map(|((kernel, buffer), bytes)| {
            let message = format!("{kernel} wrote up to {bytes} bytes past the end of kg->{buffer}. DEBUG_ASSERT on the index finds the line.");
            Fault { message, site: None, pixel: None, sample: None }
        });
        Self {
            samples: findings.samples,
            counters: counters.map(|(site, tally)| Counter { name: site.name.clone(), total: tally.total() }).collect(),
            faults: assertions.chain(overruns).collect(),
        }
    }
}
