//! Which side reaches equal noise sooner, and whether they converge to the same picture.

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::bias::{Bias, Differences};
use crate::image::Picture;
use crate::image::metrics::DARK;

/// How often, at most, each of the two findings is made of sides that are the same.
pub const FALSE_ALARM_RATE: f64 = 0.01;
/// Two processes that do the same work differ by about this much, however often they are timed.
const TIMING_TOLERANCE: f64 = 1.05;
/// A range that decides nothing is a tie if it stays within this ratio. A wider one says too little to be given.
const WIDEST_TIE: f64 = 1.2;
/// Of the noisiest pixels, which are left out: a few fireflies would otherwise decide the noise.
const FIREFLIES: f64 = 0.001;
/// Rounding alone. It makes two sides with no noise differ by their time.
const LEAST_NOISE: f64 = 1e-12;

/// An estimate, and the range that holds the truth but for [`FALSE_ALARM_RATE`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// The standard errors that a mean of `count` values strays past, to either side, with the chance `rate`.
pub(super) fn critical_value(count: usize, rate: f64) -> f64 {
    StudentsT::new(0.0, 1.0, count as f64 - 1.0).map_or(f64::INFINITY, |student| -student.inverse_cdf(rate / 2.0))
}

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    /// A's time to reach the noisier side's noise, over B's.
    pub speed_up: Interval,
    /// Of one run.
    pub seconds: [f64; 2],
    /// The relative variance of a pixel.
    pub noise: [f64; 2],
    pub bias: Option<Bias>,
    /// The most by which a channel's mean over the picture can differ, as a share.
    pub bias_bound: f64,
}

impl Verdict {
    pub fn is_slower(&self) -> bool {
        self.speed_up.high < 1.0 / TIMING_TOLERANCE
    }

    pub fn is_faster(&self) -> bool {
        self.speed_up.low > TIMING_TOLERANCE
    }
}

impl Verdict {
    /// Always as B's speed over A's.
    pub fn speed_text(&self) -> String {
        let Interval { value, low, high } = self.speed_up;
        let ([ratio, least, most], word) =
            ([value, low, high].map(ratio_text), if value > 1.0 { "sooner" } else { "later" });
        if self.is_faster() || self.is_slower() {
            format!("B reaches equal noise {word}: {ratio}x as fast as A ({least} to {most})")
        } else if low > WIDEST_TIE.recip() && high < WIDEST_TIE {
            format!("B reaches equal noise about as fast as A ({least}x to {most}x)")
        } else {
            CANNOT_TELL.to_owned()
        }
    }

    pub fn picture_text(&self) -> String {
        let bound = || format!("No bias found above {}%, in this scene only", (self.bias_bound * 1000.0).ceil() / 10.0);
        self.bias.as_ref().map_or_else(bound, Bias::to_string)
    }
}

pub const CANNOT_TELL: &str = "Cannot tell yet which reaches equal noise sooner";

/// To three digits, however small it is.
pub fn ratio_text(ratio: f64) -> String {
    format!("{ratio:.*}", (2.0 - ratio.log10().floor()).clamp(0.0, 12.0) as usize)
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}. {}.", self.speed_text(), self.picture_text())
    }
}

/// A film at one moment.
#[derive(Clone)]
pub struct Look {
    pub picture: Arc<Picture>,
    pub seconds: f64,
}

/// One side with one seed. The early look tells how fast its noise falls.
pub struct Run {
    pub early: Look,
    pub last: Look,
}

/// One side, over two seeds.
struct Measure {
    seconds: f64,
    noise: f64,
    /// The same two, earlier.
    early: [f64; 2],
    /// Noise falls as this power of the time: 1 for independent samples, and more for stratified ones.
    slope: f64,
}

impl Measure {
    fn new(rounds: [&[Run; 2]; 2], side: usize) -> Self {
        let measure = |look: fn(&Run) -> &Look| {
            let [first, second] = rounds.map(|round| round.each_ref().map(look));
            (first[side].seconds.midpoint(second[side].seconds), noise(first, second, side) + LEAST_NOISE)
        };
        let ((early_seconds, early_noise), (seconds, noise)) = (measure(|run| &run.early), measure(|run| &run.last));
        let slope = (early_noise / noise).ln() / (seconds / early_seconds).ln();
        Self {
            seconds,
            noise,
            early: [early_seconds, early_noise],
            slope: if seconds > 2.0 * early_seconds { slope.clamp(1.0, 2.0) } else { 1.0 },
        }
    }

    fn log_seconds_to_reach(&self, noise: f64) -> f64 {
        self.seconds.ln() + (self.noise / noise).ln() / self.slope
    }
}

pub struct Evidence {
    differences: Differences,
    unpaired: Option<[Run; 2]>,
    pairs: Vec<[Measure; 2]>,
}

impl Evidence {
    pub fn new(size: [u32; 2]) -> Self {
        Self { differences: Differences::new(size), unpaired: None, pairs: Vec::new() }
    }

    /// Each round must have another seed. The two sides may share theirs, which shows a bias sooner.
    pub fn add(&mut self, round: [Run; 2]) {
        self.differences.add(&round[0].last.picture, &round[1].last.picture);
        match self.unpaired.take() {
            None => self.unpaired = Some(round),
            Some(other) => self.pairs.push([0, 1].map(|side| Measure::new([&round, &other], side))),
        }
    }

    /// For each pair of seeds: the seconds and the noise of one side, at its early look and at its last.
    pub fn measures(&self, side: usize) -> impl Iterator<Item = [[f64; 2]; 2]> {
        self.pairs.iter().map(move |pair| [pair[side].early, [pair[side].seconds, pair[side].noise]])
    }

    pub fn mean_difference(&self) -> Picture {
        self.differences.mean()
    }

    /// It needs four rounds.
    pub fn verdict(&self) -> Option<Verdict> {
        let log_ratio = |[a, b]: &[Measure; 2]| {
            a.log_seconds_to_reach(a.noise.max(b.noise)) - b.log_seconds_to_reach(a.noise.max(b.noise))
        };
        let logs: Vec<f64> = self.pairs.iter().map(log_ratio).collect();
        (logs.len() >= 2).then(|| {
            let (mean, error) = ((&logs).mean(), (&logs).std_dev() / (logs.len() as f64).sqrt());
            let margin = critical_value(logs.len(), FALSE_ALARM_RATE) * error;
            let mean_of = |figure: fn(&Measure) -> f64| {
                [0, 1].map(|side| self.pairs.iter().map(|pair| figure(&pair[side])).mean())
            };
            let (seconds, noise) = (mean_of(|measure| measure.seconds), mean_of(|measure| measure.noise));
            let speed_up = Interval { value: mean.exp(), low: (mean - margin).exp(), high: (mean + margin).exp() };
            Verdict { speed_up, seconds, noise, bias: self.differences.bias(), bias_bound: self.differences.bound() }
        })
    }
}

/// Relative to the mean of all four pictures, so that both sides have the same measure.
fn noise(first: [&Look; 2], second: [&Look; 2], side: usize) -> f64 {
    let variance = |index: usize| {
        let [x, y] = [first, second].map(|round| round.map(|look| look.picture.pixels[index]));
        let (level, change) = ((x[0] + x[1] + y[0] + y[1]) / 4.0, x[side] - y[side]);
        (change * change / (level * level + DARK)).element_sum() / 6.0
    };
    let mut variances: Vec<f32> = (0..first[0].picture.pixels.len()).into_par_iter().map(variance).collect();
    let last = ((variances.len() - 1) as f64 * (1.0 - FIREFLIES)).ceil() as usize;
    variances.select_nth_unstable_by(last, f32::total_cmp);
    variances[..=last].iter().map(|&variance| f64::from(variance)).mean()
}
