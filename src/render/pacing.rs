//! Sizes launches so that each takes about the same short time, however fast the device is.

use std::time::Duration;

/// Cheap parts of a picture say little about the dear ones, so the budget grows only this fast.
const GROWTH: f64 = 2.0;
/// How much of its rate the slowest recent launch may regain with each later one.
const RECOVERY: f64 = 1.15;
/// Seconds over which the speed that is shown is averaged.
const SMOOTHING: f64 = 0.5;

pub struct Pacing {
    pub target: Duration,
    pub smallest: f64,
    budget: f64,
    /// Paths a second of the slowest recent launch.
    cautious_rate: f64,
    recent_samples: f64,
    recent_seconds: f64,
}

impl Pacing {
    /// `smallest` is the fewest samples that keep the device busy.
    pub fn new(target: Duration, smallest: u32) -> Self {
        let smallest = f64::from(smallest);
        Self {
            target,
            smallest,
            budget: smallest,
            cautious_rate: f64::INFINITY,
            recent_samples: 0.0,
            recent_seconds: 0.0,
        }
    }

    /// Samples for the next launch, if each takes `paths_a_sample`.
    pub fn budget(&self, paths_a_sample: f64) -> u32 {
        (self.budget / paths_a_sample).ceil() as u32
    }

    pub fn record_launch(&mut self, paths: f64, elapsed: Duration) {
        let seconds = elapsed.as_secs_f64().max(1e-6);
        // A launch that had little to do is mostly overhead, and says nothing of a full one.
        if paths >= self.budget / 4.0 || elapsed > self.target {
            let was_brief = elapsed < self.target / 4;
            self.cautious_rate = (paths / seconds).min(self.cautious_rate * if was_brief { GROWTH } else { RECOVERY });
            self.budget = (self.cautious_rate * self.target.as_secs_f64())
                .min(self.budget * GROWTH)
                .max(self.smallest / 16.0)
                .max(1.0);
        }
    }

    /// A launch and any check after it. A check costs the same after a smaller launch, so it counts for the speed alone.
    pub fn record_step(&mut self, samples: u32, elapsed: Duration) {
        let seconds = elapsed.as_secs_f64();
        let kept = (-seconds / SMOOTHING).exp();
        self.recent_samples = self.recent_samples * kept + f64::from(samples);
        self.recent_seconds = self.recent_seconds * kept + seconds;
    }

    pub fn samples_per_second(&self) -> f64 {
        self.recent_samples / self.recent_seconds.max(1e-9)
    }

    /// When only this share of the pixels goes on. Those that have stopped may have cost nothing.
    pub fn keep_share(&mut self, share: f64) {
        self.budget = (self.budget * share.min(1.0)).max(self.budget.min(self.smallest));
    }

    /// After a change that may make samples far dearer.
    pub fn start_over(&mut self) {
        *self = Self { budget: self.budget.min(self.smallest * 4.0), ..Self::new(self.target, self.smallest as u32) };
    }
}
