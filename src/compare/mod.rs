//! A against B: two versions rendered in turn with several seeds, and what can be said of them.

mod bias;
mod contest;
pub mod figure;
mod live;
mod summary;
mod verdict;

pub use bias::{Bias, Region};
pub use contest::{reference, run};
pub use live::{Live, Wish};
pub use summary::{Band, Summary, Tone, differences};
pub use verdict::{Evidence, FALSE_ALARM_RATE, Interval, Look, Run, Verdict, ratio_text};

use std::sync::Arc;

use crate::image::Picture;
use crate::image::display::Display;

pub const SIDES: [&str; 2] = ["A", "B"];

/// For each run.
#[derive(Clone, Copy, PartialEq)]
pub enum Budget {
    Samples(u32),
    Seconds(f64),
}

#[derive(Clone)]
pub enum Reference {
    /// Then the curves show noise alone.
    Without,
    /// From A, with a seed of its own.
    Rendered,
    Given(Arc<Picture>),
}

#[derive(Clone)]
pub struct Plan {
    pub budget: Budget,
    /// An even number, since noise is measured between two.
    pub seeds: u32,
    pub reference: Reference,
}

impl Plan {
    pub const SECONDS: f64 = 0.5;
    pub const SEEDS: u32 = 10;
}

#[derive(Clone, Copy)]
pub struct Point {
    pub samples: u32,
    pub seconds: f64,
    /// Against the reference, or without one, against another seed.
    pub relative_mse: f64,
}

#[derive(Clone)]
pub struct Curve {
    pub side: usize,
    pub seed: u32,
    pub points: Vec<Point>,
}

/// Whatever comes in twos is A's and then B's.
#[derive(Clone, Default)]
pub struct Report {
    pub devices: [String; 2],
    /// A pixel's, in each run.
    pub samples: [u32; 2],
    /// What each of `pictures` took.
    pub seconds: [f64; 2],
    /// Those that the verdict's seconds and noise are for.
    pub judged_samples: [u32; 2],
    /// How many are done, and how many there are.
    pub runs: [usize; 2],
    pub reference: Option<Arc<Picture>>,
    pub curves: Vec<Curve>,
    /// Of the latest seed.
    pub pictures: Option<[Arc<Picture>; 2]>,
    /// B less A, as the mean over the seeds, and how to show that.
    pub difference: Option<(Arc<Picture>, Display)>,
    /// These two come at the end.
    pub flip: Option<Arc<Picture>>,
    pub verdict: Option<Verdict>,
    /// Ways in which a side is not quite what was asked for.
    pub notices: Vec<String>,
    /// The pictures are smaller ones, which stand in for a moment.
    pub is_preview: bool,
    pub is_denoised: bool,
}
