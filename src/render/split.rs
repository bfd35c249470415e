//! The host's side of the split kernel: it queues and launches each stage in turn, until no path is left.

use std::time::Instant;

use anyhow::Result;

use super::{Split, Stage, StageWorks};
use crate::abi::{Buffer, Counters, Kernel, PathStage, SLOT_GROUP_SIZE, SORT_KEYS};

/// The paths in flight take no more of the device's memory than this.
const MEMORY_SHARE: u64 = 8;

impl Stage {
    /// Traces the launch that the parameters describe, and adds each stage's part to `work`.
    pub(super) fn trace_split(&mut self, split: Split, work: &mut StageWorks) -> Result<()> {
        let samples = self.params.launch_pixels * self.params.launch_samples;
        let slots = self.clear_slots(split.paths, samples)?;
        let threads = self.memory.limits.resident_threads.min(slots);
        let (mut next_sample, mut is_busy) = (0, true);
        let (pipeline, used) = (self.pipeline.clone(), self.layout.used_stages);
        let mut stages = pipeline.stages_in_running_order();
        stages.retain(|(number, _)| used >> number & 1 != 0);

        while std::mem::take(&mut is_busy) {
            for &(number, stage) in &stages {
                if stage.stage() == PathStage::CAMERA && next_sample >= samples {
                    continue;
                }
                let start = Instant::now();
                let counters = self.counting_from(Counters { next_sample, ..Counters::default() }, |this| {
                    this.queue(number as u32, slots, split.sorts_by_material && stage.stage() == PathStage::SURFACE)?;
                    this.launch(stage.kernel(), threads)
                })?;
                (next_sample, is_busy) = (counters.next_sample, is_busy || counters.queued > 0);

                let work = &mut work.0[number];
                work.launches += 1;
                work.paths += u64::from(counters.queued);
                work.seconds += start.elapsed().as_secs_f64();
            }
        }
        Ok(())
    }

    /// Returns how many there are. Each then needs the camera stage.
    fn clear_slots(&mut self, wanted: u32, samples: u32) -> Result<u32> {
        let (limits, state_bytes) = (&self.memory.limits, self.layout.split_state_bytes.max(1) as usize);
        let fit = (limits.memory_bytes / MEMORY_SHARE).min(limits.largest_buffer_bytes / 2) / state_bytes as u64;
        let most = u64::from(wanted).min(fit).max(1) as u32;
        // In powers of two, so that the buffers seldom have to grow.
        let room = samples.next_power_of_two().min(most).next_multiple_of(SLOT_GROUP_SIZE) as usize;
        self.memory.reserve_zeroed(Buffer::PathStates, room * state_bytes)?;
        self.memory.reserve(Buffer::PathQueue, room * size_of::<u32>())?;
        self.memory.clear(Buffer::PathKeys, room * size_of::<u32>())?;
        Ok(most.min(samples))
    }

    /// Lists the slots that need the stage with this number, and counts them on the device.
    pub(super) fn queue(&mut self, stage: u32, slots: u32, sorts: bool) -> Result<()> {
        (self.params.subject, self.params.items) = (stage, slots);
        if !sorts {
            return self.launch(Kernel::QUEUE_PATHS, slots);
        }
        self.memory.clear(Buffer::KeyCounts, SORT_KEYS as usize * size_of::<u32>())?;
        self.launch(Kernel::COUNT_MATERIALS, slots)?;
        self.sum_counts(SORT_KEYS)?;
        self.params.items = slots;
        self.launch(Kernel::SORT_PATHS, slots)
    }
}
