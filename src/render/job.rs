//! What to render, and when to test for convergence.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Progress;
use crate::abi::Name;
use crate::settings::{FeatureSet, Settings, Viewpoint};

/// Samples between convergence checks, as in Cycles.
const CHECK_INTERVAL: u32 = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub size: [u32; 2],
    /// It counts from the scene's origin.
    pub viewpoint: Viewpoint,
    /// The settings, as kernels read them.
    pub options: Vec<u32>,
    /// Those that are switched on.
    pub features: FeatureSet,
    /// By the entry points' names.
    pub block_sizes: BTreeMap<Name, u32>,
    pub half_images: bool,
    pub schedule: Schedule,
}

/// The part of a job that can change without a restart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub samples: u32,
    /// The setting's value, if sampling is adaptive.
    pub adaptive_threshold: Option<f32>,
    /// The other two limits, if they are set.
    pub seconds: Option<f64>,
    pub noise: Option<f32>,
    /// Nothing for the megakernel.
    pub split: Option<Split>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub paths: u32,
    pub sorts_by_material: bool,
}

impl Job {
    pub fn new(settings: &Settings, size: [u32; 2], viewpoint: Viewpoint) -> Self {
        let kernels = settings.schema().pipeline.kernels(settings.features(), &[false, true]);
        let block_sizes = kernels.into_iter().map(|kernel| (kernel.name, settings.block_size(kernel))).collect();
        Self {
            size,
            viewpoint,
            options: settings.words(),
            features: settings.features(),
            block_sizes,
            half_images: settings.flag("half_images"),
            schedule: Schedule::new(settings),
        }
    }

    pub fn first_progress(&self) -> Progress {
        let Schedule { samples: sample_limit, seconds: time_limit, .. } = self.schedule;
        Progress { sample_limit, time_limit, pixels: self.pixels(), ..Progress::default() }
    }

    pub fn pixels(&self) -> u32 {
        self.size[0] * self.size[1]
    }
}

impl Schedule {
    pub fn new(settings: &Settings) -> Self {
        let limit = |name: &str| Some(settings.number(name)).filter(|&limit| limit > 0.0);
        Self {
            samples: settings.count("samples"),
            adaptive_threshold: settings.flag("adaptive").then(|| settings.number("adaptive_threshold")),
            seconds: limit("time_limit").map(f64::from),
            noise: limit("noise_limit"),
            split: settings.is_split().then(|| Split {
                paths: settings.count("split_paths"),
                sorts_by_material: settings.flag("sort_by_material"),
            }),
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

    /// The next sample count at which something is to be tested.
    pub fn pause_after(&self, samples: u32) -> u32 {
        let for_noise = self.noise.map(|_| (samples + 1).next_multiple_of(CHECK_INTERVAL));
        self.check_after(samples).into_iter().chain(for_noise).fold(self.samples, u32::min)
    }

    pub fn noise_limit_at(&self, samples: u32) -> Option<f32> {
        self.noise.filter(|_| samples > 0 && samples.is_multiple_of(CHECK_INTERVAL))
    }

    /// The sample count of the first check that comes after `samples`.
    pub fn check_after(&self, samples: u32) -> Option<u32> {
        Some(self.first_check()?.max((samples + 1).next_multiple_of(CHECK_INTERVAL)))
    }
}
