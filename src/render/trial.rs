//! The trial that a driver must pass before it renders: a count, a compaction and one known radiance.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Stage;
use crate::abi::{Buffer, Kernel, SceneFeatures};
use crate::device::{self, DeviceInfo, Entry, Recipe};
use crate::settings::{Schema, Table};
use crate::source::KernelTree;

/// It fills no whole number of warps or blocks.
const SAMPLES: u32 = 7729;
/// The form factor of a square that is twice as wide as it is far away, from below its middle.
const RADIANCE: f64 = 0.554_126;

/// It runs kernels, so call it in a child process.
pub fn run(device: &DeviceInfo, cache: &Path) -> Result<()> {
    let (tree, settings) =
        (KernelTree::shipped(), device.settings(&Schema::shipped(), &Table::new(), &BTreeMap::new()));
    let job = Recipe::new(&tree, &settings, Some(SceneFeatures::empty())).with_entry(Entry::Trial).job(device);
    // A driver can take as long to start as to compile.
    let (build, opened) = std::thread::scope(|scope| {
        let compile = scope.spawn(|| job.run(cache));
        let opened = device::open(device);
        (compile.join().expect("a compile gives its errors back"), opened)
    });
    let mut stage = Stage::new(opened?);
    stage.memory.device.load(&build.map_err(|error| error.explained(&tree))?.binary)?;

    let words = settings.words();
    stage.params.options[..words.len()].copy_from_slice(&words);
    stage.params.items = SAMPLES;
    [Buffer::Output, Buffer::PathQueue]
        .into_iter()
        .try_for_each(|buffer| stage.memory.clear(buffer, 4 * SAMPLES as usize))?;
    let block_size = settings.block_size(Kernel::TRIAL);
    let counters =
        stage.counting(|stage| stage.memory.device.launch(Kernel::TRIAL, &stage.params, SAMPLES, block_size))?;
    ensure!(counters.active_pixels == SAMPLES, "it counted {} of {SAMPLES} threads", counters.active_pixels);

    let radiances: Vec<f32> = stage.memory.download(Buffer::Output, SAMPLES as usize)?;
    let mean = radiances.iter().map(|&radiance| f64::from(radiance)).sum::<f64>() / f64::from(SAMPLES);
    ensure!((mean - RADIANCE).abs() < 0.005, "it found a radiance of {mean:.4}, and not {RADIANCE:.4}");

    let mut queue: Vec<u32> = stage.memory.download(Buffer::PathQueue, counters.queued.min(SAMPLES) as usize)?;
    queue.sort_unstable();
    ensure!(
        queue.into_iter().eq((0..SAMPLES).filter(|&sample| radiances[sample as usize] > 0.0)),
        "it compacted a list wrongly"
    );
    Ok(())
}
