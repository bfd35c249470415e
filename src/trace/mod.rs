//! What a debug build has recorded, with the names that the source and the scene give it.

mod findings;
mod path;
mod pattern;

pub use findings::{Counter, Fault, Observations};
pub use path::{Datum, Entry, Origin, Path, Vertex};
pub use pattern::Pattern;

use std::collections::BTreeMap;

use glam::Vec3;

use crate::abi::DebugRecord;
use crate::render::{Focus, Recording, brightest_first};
use crate::scene::Dressing;
use crate::settings::{Camera, Schema};
use crate::source::Tools;

/// One pixel, run again.
pub struct Replay {
    /// What was asked for.
    pub focus: Focus,
    pub pixel: [u32; 2],
    pub camera: Camera,
    /// By sample number.
    pub radiances: Vec<Vec3>,
    pub brightest_first: Vec<u32>,
    pub path: Path,
    pub radiance: Vec3,
    /// Those of the first few samples.
    pub other_paths: Vec<Path>,
    pub pattern: Pattern,
    pub pattern_warning: Option<String>,
    /// Why the path may not be the one that was rendered.
    pub inexact: Option<String>,
}

impl Replay {
    pub fn new(recording: Recording, tools: &Tools, schema: &Schema, dressing: &Dressing, camera: Camera) -> Self {
        let mut others: BTreeMap<u32, Vec<DebugRecord>> = BTreeMap::new();
        recording.other_records.iter().for_each(|record| others.entry(record.sample).or_default().push(*record));
        let pattern = Pattern::new(recording.pattern, tools);
        Self {
            focus: recording.focus,
            brightest_first: brightest_first(&recording.radiances),
            pattern_warning: pattern.warning(),
            inexact: recording.changed_state.map(|buffer| {
                format!("Paths read the buffer {buffer}, which changes as samples are taken. This replay uses it as it is now, and may differ from the render.")
            }),
            pixel: recording.pixel,
            camera,
            radiances: recording.radiances,
            path: Path::new(recording.sample, &recording.records, tools, schema, dressing),
            radiance: recording.radiance,
            other_paths: others.iter().map(|(&sample, records)| Path::new(sample, records, tools, schema, dressing)).collect(),
            pattern,
        }
    }

    /// Where the sample went wrong, if it is NaN or infinite.
    pub fn origin_of_invalid(&self) -> Option<Origin<'_>> {
        self.path.first_invalid().filter(|_| !self.radiance.is_finite())
    }
}
