//! Runs single kernels on given data, for the self-tests. The stage must have a general build and a job.

use anyhow::Result;
use glam::Vec4;

use super::Stage;
use crate::abi::{Buffer, Kernel, PathStage};

impl Stage {
    /// Puts queries to the `probe` kernel of `entry/check.h`.
    pub fn probe(&mut self, subject: u32, queries: &[Vec4]) -> Result<Vec<Vec4>> {
        self.memory.upload(Buffer::Output, queries)?;
        self.fetch(Kernel::Probe, subject, 0..queries.len() as u32)
    }

    /// The split kernel's queue for `stage`, if its slots had these keys.
    pub fn probe_queue(&mut self, keys: &[u32], stage: PathStage, sorts: bool) -> Result<Vec<u32>> {
        self.memory.upload(Buffer::PathKeys, keys)?;
        self.memory.upload(Buffer::PathQueue, &vec![u32::MAX; keys.len()])?;
        let queued = self.counting(|this| this.queue(stage, keys.len() as u32, sorts))?.queued as usize;
        anyhow::ensure!(queued <= keys.len(), "{queued} of {} slots were queued", keys.len());
        self.memory.download(Buffer::PathQueue, queued)
    }

    /// The sum before each value, and then that of them all.
    pub fn probe_prefix_sum(&mut self, values: &[u32]) -> Result<Vec<u32>> {
        self.memory.upload(Buffer::KeyCounts, values)?;
        let total = self.counting(|this| this.sum_counts(values.len() as u32))?.queued;
        Ok([self.memory.download(Buffer::KeyCounts, values.len())?, vec![total]].concat())
    }

    /// How often each item is claimed when `threads` steal them, `batch` at a time.
    pub fn probe_claims(&mut self, items: u32, batch: u32, threads: u32) -> Result<Vec<u32>> {
        self.memory.clear(Buffer::PathKeys, items as usize * size_of::<u32>())?;
        (self.params.items, self.params.subject) = (items, batch);
        self.counting(|this| this.launch(Kernel::ProbeWork, threads))?;
        self.memory.download(Buffer::PathKeys, items as usize)
    }
}
