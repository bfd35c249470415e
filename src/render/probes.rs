//! Runs single kernels on given data, for the self-tests. The stage must have a general build and a job.

use anyhow::Result;
use glam::{Vec3, Vec4};

use super::Stage;
use crate::abi::{Buffer, Kernel};

impl Stage {
    /// Puts queries to the `probe` kernel of `entry/check.h`.
    pub fn probe(&mut self, subject: u32, queries: &[Vec4]) -> Result<Vec<Vec4>> {
        self.memory.upload(Buffer::Output, queries)?;
        self.fetch(Kernel::PROBE, subject, 0..queries.len() as u32)
    }

    /// The direction from which later probes see the material, which is from inside if its z is negative.
    pub fn probe_from(&mut self, view: Vec3) {
        self.params.camera.forward = view;
    }

    /// Adds each item's x to the cell of a hash grid that its y, z and w lie in. Returns each slot's fixed-point sum.
    pub fn probe_grid(&mut self, items: &[Vec4], slots: u32) -> Result<Vec<u64>> {
        self.memory.upload(Buffer::Output, items)?;
        self.memory.clear(Buffer::PathKeys, slots as usize * size_of::<u32>())?;
        self.memory.clear(Buffer::KeyCounts, slots as usize * size_of::<u64>())?;
        self.fetch::<Vec4>(Kernel::PROBE_GRID, slots, 0..items.len() as u32)?;
        self.memory.download(Buffer::KeyCounts, slots as usize)
    }

    /// The split kernel's queue for `stage`, if its slots had these keys.
    pub fn probe_queue(&mut self, keys: &[u32], stage: u32, sorts: bool) -> Result<Vec<u32>> {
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
        self.counting(|this| this.launch(Kernel::PROBE_WORK, threads))?;
        self.memory.download(Buffer::PathKeys, items as usize)
    }
}
