//! What the devices that share a render have done between them, and what is left.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::checkpoint::{Buffers, Resumable};
use super::sum::Sum;
use crate::render::{End, Progress};
use crate::worker::Frame;

const TOTALS: &str = "totals";

/// Checkpoints store this, so a new field needs a default.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ledger {
    /// The samples that are not in the sum, whether or not a device is working on them.
    pub(super) left: Vec<Range<u32>>,
    pub(super) sum: Sum,
    pub progress: Progress,
}

impl Ledger {
    pub fn new(samples: Range<u32>) -> Self {
        let progress = Progress { sample_limit: samples.len() as u32, ..Progress::default() };
        Self { left: vec![samples], sum: Sum::default(), progress }
    }

    /// `frame` holds the samples of `run`, which lies within one of the ranges that are left.
    pub(super) fn enter(&mut self, run: Range<u32>, frame: &Frame) -> Result<()> {
        self.sum.add(frame)?;
        let around = |left: &Range<u32>| [left.start..left.end.min(run.start), left.start.max(run.end)..left.end];
        self.left = self.left.iter().flat_map(around).filter(|rest| !rest.is_empty()).collect();

        let (all, own) = (self.progress, frame.progress);
        self.progress = Progress {
            samples: all.samples + run.len() as u32,
            most_samples: all.most_samples + own.most_samples,
            pixels: own.pixels,
            total_samples: all.total_samples + own.total_samples,
            invalid_samples: all.invalid_samples + own.invalid_samples,
            longest_launch: all.longest_launch.max(own.longest_launch),
            end: self.left.is_empty().then_some(End::SampleLimit),
            ..all
        };
        Ok(())
    }

    /// Nothing before the first run.
    pub fn frame(&self) -> Option<Frame> {
        Some(Frame { progress: self.progress, ..Frame::of_light(self.sum.picture()?) })
    }
}

impl Resumable for Ledger {
    const POSITION: &str = "ledger-1.json";

    fn samples(&self) -> u32 {
        self.progress.samples
    }

    fn store(&self) -> Result<(Vec<u8>, Buffers<'_>)> {
        Ok((serde_json::to_vec(self)?, vec![(TOTALS, bytemuck::cast_slice(&self.sum.pixels))]))
    }

    fn restore(position: &[u8], mut buffer: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Self> {
        let mut ledger: Self = serde_json::from_slice(position)?;
        ledger.sum.pixels = bytemuck::pod_collect_to_vec(&buffer(TOTALS)?);
        let pixels: u64 = ledger.sum.size.map(u64::from).iter().product();
        ensure!(ledger.sum.pixels.len() as u64 == pixels && !ledger.left.is_empty(), "its sums do not fit its picture");
        Ok(ledger)
    }
}
