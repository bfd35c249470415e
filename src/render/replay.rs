//! Runs one pixel's samples again, through the very kernels that render, and leaves the film alone.

use std::ops::Range;

use anyhow::Result;
use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::Renderer;
use crate::abi::{Buffer, DebugRecord, Kernel, KernelParams, MOST_RECORDS, NONE, View};
use crate::settings::Moment;

/// Of a pixel's samples, this many first ones are listed.
const MOST_LISTED: u32 = 1 << 14;
/// This many first ones are drawn behind the chosen one.
const OTHER_PATHS: u32 = 12;
pub const PATTERN_SAMPLES: u32 = 1024;
pub const PATTERN_DRAWS: u32 = 32;

/// What to replay.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Focus {
    /// From the top left. With no sample given: its first invalid one, or else its brightest.
    Pixel { at: [u32; 2], sample: Option<u32> },
    /// The lowest sample number that was NaN or infinite anywhere, in the first pixel where it was.
    FirstInvalid,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Recording {
    pub focus: Focus,
    pub pixel: [u32; 2],
    /// Of each listed sample.
    #[serde(with = "crate::pod_bytes")]
    pub radiances: Vec<Vec3>,
    pub sample: u32,
    /// A buffer that the paths read and that has changed since, so that they may differ from the rendered ones.
    pub changed_state: Option<String>,
    pub radiance: Vec3,
    #[serde(with = "crate::pod_bytes")]
    pub records: Vec<DebugRecord>,
    /// Of the first few samples, mixed.
    #[serde(with = "crate::pod_bytes")]
    pub other_records: Vec<DebugRecord>,
    /// [`PATTERN_DRAWS`] points for each of [`PATTERN_SAMPLES`].
    #[serde(with = "crate::pod_bytes")]
    pub pattern: Vec<Vec2>,
}

/// Invalid samples come out above all others.
pub fn brightness(radiance: Vec3) -> f32 {
    if radiance.is_finite() { crate::image::luminance(radiance) } else { f32::INFINITY }
}

/// The samples' numbers.
pub fn brightest_first(radiances: &[Vec3]) -> Vec<u32> {
    let mut samples: Vec<u32> = (0..radiances.len() as u32).collect();
    samples.sort_by(|&a, &b| brightness(radiances[b as usize]).total_cmp(&brightness(radiances[a as usize])));
    samples
}

impl Renderer {
    /// It needs a debug build. A pixel with no samples yet lists `ahead` of those that it will get.
    /// Nothing if there is no such pixel.
    pub fn replay(&mut self, focus: Focus, ahead: u32) -> Result<Option<Recording>> {
        let Some((pixel, sample)) = self.find(focus)? else { return Ok(None) };
        let taken = self.stage.read_view(View::SAMPLES, pixel..pixel + 1)?[0].x as u32;

        let params = self.stage.params;
        self.stage.params = KernelParams {
            replayed_pixel: pixel,
            painted_site: NONE,
            sample_limit: u32::MAX,
            launch_pixels: 1,
            ..params
        };
        let recording = self.record(focus, sample, if taken > 0 { taken } else { ahead }.clamp(1, MOST_LISTED));
        self.stage.params = params;
        recording.map(Some)
    }

    /// The pixel's index, and the sample if that is settled.
    fn find(&mut self, focus: Focus) -> Result<Option<(u32, Option<u32>)>> {
        let KernelParams { width, height, .. } = self.stage.params;
        match focus {
            Focus::Pixel { at: [x, y], sample } => Ok((x < width && y < height).then_some((y * width + x, sample))),
            Focus::FirstInvalid if self.progress().invalid_samples == 0 => Ok(None),
            Focus::FirstInvalid => {
                let firsts: Vec<Vec3> = self.stage.read_view(View::FIRST_INVALID_SAMPLE, 0..width * height)?;
                Ok(firsts
                    .iter()
                    .map(|first| first.x as u32)
                    .zip(0..)
                    .min()
                    .map(|(sample, pixel)| (pixel, Some(sample))))
            }
        }
    }

    fn record(&mut self, focus: Focus, sample: Option<u32>, listed: u32) -> Result<Recording> {
        let (mut radiances, at_once) = (Vec::new(), self.pacing.budget(2.0).max(256));
        for first in (0..listed).step_by(at_once as usize) {
            radiances.extend(self.run_again(first..(first + at_once).min(listed))?);
        }
        let sample = sample.unwrap_or_else(|| brightest_first(&radiances)[0]);
        let (radiance, records) = self.records_of(sample..sample + 1)?;
        let (_, other_records) = self.records_of(0..OTHER_PATHS.min(listed))?;

        self.stage.params.first_replayed_sample = 0;
        let pattern = self.stage.fetch(Kernel::READ_PATTERN, PATTERN_DRAWS, 0..PATTERN_SAMPLES * PATTERN_DRAWS)?;
        let KernelParams { replayed_pixel, width, .. } = self.stage.params;
        Ok(Recording {
            focus,
            pixel: [replayed_pixel % width, replayed_pixel / width],
            radiances,
            sample,
            changed_state: self.stage.pipeline.feedback(self.stage.features_on()).map(|buffer| buffer.name.into()),
            radiance,
            records,
            other_records,
            pattern,
        })
    }

    /// With the radiance of the first.
    fn records_of(&mut self, samples: Range<u32>) -> Result<(Vec3, Vec<DebugRecord>)> {
        self.stage.memory.device.fill(Buffer::DebugRecords, 0, 0..size_of::<DebugRecord>())?;
        self.stage.params.records_paths = 1;
        let radiance = self.run_again(samples)?[0];
        self.stage.params.records_paths = 0;

        let count = self.stage.memory.download::<DebugRecord>(Buffer::DebugRecords, 1)?[0].integer;
        let mut records = self.stage.memory.download(Buffer::DebugRecords, count.min(MOST_RECORDS - 1) as usize + 1)?;
        Ok((radiance, records.split_off(1)))
    }

    fn run_again(&mut self, samples: Range<u32>) -> Result<Vec<Vec3>> {
        let stage = &mut self.stage;
        (stage.params.first_replayed_sample, stage.params.launch_samples) = (samples.start, samples.len() as u32);
        let (split, records) = (self.schedule.split, stage.pipeline.buffer("sample_radiance")?);
        stage.reserve_records(samples.len() as u32)?;
        stage.without_a_trace(|stage| {
            stage.run_passes(Moment::BeforePaths).and_then(|()| stage.trace(split, &mut None, |_| Ok(())))
        })?;
        Ok(stage.memory.download(records, samples.len())?.into_iter().map(Vec4::truncate).collect())
    }
}
