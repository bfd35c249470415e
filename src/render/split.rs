//! The host's side of the split kernel: it queues and launches each stage in turn, until no path is left.

use std::time::Instant;

use anyhow::Result;

use super::{Split, Stage, StageWork};
use crate::abi::{Buffer, Counters, Kernel, PathStage, SLOT_GROUP_SIZE, SORT_KEYS, SceneFeatures};

/// The paths in flight take no more of the device's memory than this.
const MEMORY_SHARE: u64 = 8;

impl Stage {
    /// Traces the launch that the parameters describe, and adds each stage's part to `work`.
    pub(super) fn trace_split(&mut self, split: Split, work: &mut [StageWork]) -> Result<()> {
        let samples = self.params.launch_pixels * self.params.launch_samples;
        let slots = self.clear_slots(split.paths, samples)?;
        let threads = self.memory.limits.resident_threads.min(slots);
        let (mut next_sample, mut is_busy) = (0, true);

        while std::mem::take(&mut is_busy) {
            for stage in PathStage::ALL {
                let may_have_paths = match stage {
                    PathStage::Camera => next_sample < samples,
                    PathStage::Volume => self.scene_has(SceneFeatures::MEDIA),
                    PathStage::Subsurface => self.scene_has(SceneFeatures::SUBSURFACE),
                    _ => true,
                };
                if !may_have_paths {
                    continue;
                }
                let start = Instant::now();
                let counters = self.counting_from(Counters { next_sample, ..Counters::default() }, |this| {
                    this.queue(stage, slots, split.sorts_by_material && stage == PathStage::Surface)?;
                    this.launch(Kernel::Split(stage), threads)
                })?;
                (next_sample, is_busy) = (counters.next_sample, is_busy || counters.queued > 0);

                let work = &mut work[stage as usize];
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

    /// Lists the slots that need `stage`, and counts them on the device.
    pub(super) fn queue(&mut self, stage: PathStage, slots: u32, sorts: bool) -> Result<()> {
        (self.params.subject, self.params.items) = (stage as u32, slots);
        if !sorts {
            return self.launch(Kernel::QueuePaths, slots);
        }
        self.memory.clear(Buffer::KeyCounts, SORT_KEYS as usize * size_of::<u32>())?;
        self.launch(Kernel::CountMaterials, slots)?;
        self.sum_counts(SORT_KEYS)?;
        self.params.items = slots;
        self.launch(Kernel::SortPaths, slots)
    }
}
