//! What to render, and when to test for convergence.

use serde::{Deserialize, Serialize};

use crate::settings::{Camera, Settings};

/// Samples between convergence checks, as in Cycles.
const CHECK_INTERVAL: u32 = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub size: [u32; 2],
    pub camera: Camera,
    /// The settings, as kernels read them.
    pub options: Vec<u32>,
    pub schedule: Schedule,
}

/// The part of a job that can change without a restart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub samples: u32,
    /// The setting's value, if sampling is adaptive.
    pub adaptive_threshold: Option<f32>,
    pub block_size: u32,
}

impl Job {
    pub fn new(settings: &Settings, size: [u32; 2], camera: Camera) -> Self {
        Self { size, camera, options: settings.words(), schedule: Schedule::new(settings) }
    }

    pub fn pixels(&self) -> u32 {
        self.size[0] * self.size[1]
    }
}

impl Schedule {
    pub fn new(settings: &Settings) -> Self {
        Self {
            samples: settings.count("samples"),
            adaptive_threshold: settings.flag("adaptive").then(|| settings.number("adaptive_threshold")),
            block_size: settings.count("block_size"),
        }
    }

    /// With 0 replaced by its automatic value.
    pub fn threshold(&self) -> Option<f32> {
        self.adaptive_threshold.map(|given| if given > 0.0 { given } else { (1.0 / self.samples as f32).max(0.001) })
    }

    /// The sample count at the first check: 48, 80 and 144 for thresholds of 0.1, 0.01 and 0.001.
    pub fn first_check(&self) -> Option<u32> {
        let minimum = (16.0 / self.threshold()?.powf(0.3)).ceil().clamp(4.0, 1e9) as u32;
        Some((minimum + 2).next_multiple_of(CHECK_INTERVAL))
    }

    /// The sample count of the first check that comes after `samples`.
    pub fn check_after(&self, samples: u32) -> Option<u32> {
        Some(self.first_check()?.max((samples + 1).next_multiple_of(CHECK_INTERVAL)))
    }
}
