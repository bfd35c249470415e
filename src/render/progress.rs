//! How far a render has come.

use serde::{Deserialize, Serialize};
use thousands::Separable;

use crate::abi::MAX_STAGES;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum End {
    /// No pixel is active.
    Converged,
    SampleLimit,
    TimeLimit,
    NoiseLimit,
}

/// The outcome of one convergence check.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub samples: u32,
    /// The convergence kernel's count, before the filters wake their neighbours.
    pub active_pixels: u32,
}

/// What one stage of the split kernel has done so far. Its time includes making its queues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StageWork {
    pub launches: u64,
    pub paths: u64,
    pub seconds: f64,
}

/// By the stages' numbers. It is stored as a list, since the number of stages differs between releases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<StageWork>", into = "Vec<StageWork>")]
pub struct StageWorks(pub [StageWork; MAX_STAGES]);

impl From<Vec<StageWork>> for StageWorks {
    fn from(list: Vec<StageWork>) -> Self {
        Self(std::array::from_fn(|stage| list.get(stage).copied().unwrap_or_default()))
    }
}

impl From<StageWorks> for Vec<StageWork> {
    fn from(works: StageWorks) -> Self {
        works.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// How far the render is on its way to `sample_limit`.
    pub samples: u32,
    pub sample_limit: u32,
    pub time_limit: Option<f64>,
    /// The most that any pixel has.
    pub most_samples: u32,
    pub pixels: u32,
    /// Those in the region.
    pub rendered_pixels: u32,
    /// At the latest check, if there has been one.
    pub active_pixels: Option<u32>,
    /// Those that are getting samples: the active ones and their neighbours.
    pub awake_pixels: u32,
    /// With a shadow catcher: how many of those may split on it.
    pub possible_splits: Option<u32>,
    /// With the split kernel.
    pub stages: Option<StageWorks>,
    /// Over all pixels.
    pub total_samples: u64,
    pub invalid_samples: u64,
    /// Spent rendering, so without pauses.
    pub seconds: f64,
    /// In seconds. With the split kernel, all the launches of one batch of samples count as one.
    pub longest_launch: f64,
    /// The speed over the last few launches.
    pub samples_per_second: f64,
    pub end: Option<End>,
}

impl Progress {
    pub fn fraction(&self) -> f32 {
        let of_time = self.time_limit.map_or(0.0, |limit| (self.seconds / limit) as f32);
        if self.end.is_some() { 1.0 } else { of_time.max(self.samples as f32 / self.sample_limit.max(1) as f32) }
    }

    /// A sample that splits on a shadow catcher is two paths.
    pub(super) fn paths_a_sample(&self) -> f64 {
        1.0 + f64::from(self.possible_splits.unwrap_or(0)) / f64::from(self.awake_pixels.max(1))
    }

    /// Samples a second, over the whole film.
    pub fn mean_speed(&self) -> f64 {
        self.total_samples as f64 / self.seconds
    }

    /// At most, since more pixels may converge.
    pub fn seconds_left(&self) -> Option<f64> {
        let samples_left = f64::from(self.sample_limit.saturating_sub(self.samples)) * f64::from(self.awake_pixels);
        let allowed = self.time_limit.map_or(f64::INFINITY, |limit| (limit - self.seconds).max(0.0));
        (self.end.is_none() && self.samples_per_second > 0.0)
            .then(|| allowed.min(samples_left / self.samples_per_second))
    }

    pub fn active_text(&self) -> Option<String> {
        self.active_pixels.map(|active| {
            let share = 100.0 * f64::from(active) / f64::from(self.pixels);
            format!(
                "{} of {} pixels active ({share:.1}%)",
                active.separate_with_commas(),
                self.pixels.separate_with_commas()
            )
        })
    }

    /// The active count, the time and the speed, on one line.
    pub fn summary(&self) -> String {
        let time = self
            .seconds_left()
            .map_or_else(|| duration_text(self.seconds), |left| format!("{} left", duration_text(left)));
        let speed = if self.end.is_some() { self.mean_speed() } else { self.samples_per_second };
        let figures = (self.total_samples > 0).then(|| [time, format!("{} Msamples/s", millions(speed))]);
        self.active_text().into_iter().chain(figures.into_iter().flatten()).collect::<Vec<_>>().join("  ·  ")
    }

    /// Why the render ended, in words.
    pub fn ending(&self) -> Option<String> {
        let [most, limit] = [self.most_samples, self.sample_limit].map(samples_text);
        Some(match self.end? {
            End::Converged => format!("Converged: no pixel is active after {most}"),
            End::SampleLimit => format!("Reached the limit of {limit}"),
            End::TimeLimit => format!("Reached the time limit after {most}"),
            End::NoiseLimit => format!("Reached the noise limit after {most}"),
        })
    }
}

pub fn samples_text(count: u32) -> String {
    format!("{count} sample{}", if count == 1 { "" } else { "s" })
}

/// A speed, as it is shown before "Msamples/s".
pub fn millions(speed: f64) -> String {
    format!("{:.*}", if speed < 1e8 { 2 } else { 0 }, speed / 1e6)
}

fn duration_text(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.1} s"),
        10.0..120.0 => format!("{seconds:.0} s"),
        120.0..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}
