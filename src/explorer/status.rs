//! What the explorer has to show. It is cheap to clone.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Comparison, Save};
use crate::device::{Build, DeviceInfo, Recipe};
use crate::image::Picture;
use crate::render::{Check, Progress, Snapshot, StageWorks};
use crate::scene::{Dressing, Scene};
use crate::settings::Schema;
use crate::source::{Diagnostic, KernelTree};
use crate::trace::{Observations, Replay};
use crate::worker::Frame;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProblemKind {
    Device,
    Scene,
    Environment,
    Kernel,
    /// These kernels hung in an earlier run, and wait for a restart to be asked for.
    HeldKernel,
    Render,
}

/// Something that keeps the request from being rendered as it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    pub diagnostics: Vec<Diagnostic>,
}

impl Problem {
    pub fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), diagnostics: Vec::new() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.message)?;
        self.diagnostics.iter().try_for_each(|diagnostic| write!(out, "\n{diagnostic}"))
    }
}

/// What is being waited for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activity {
    ListingDevices,
    Loading,
    Compiling { since: Instant },
}

impl fmt::Display for Activity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::ListingDevices => "Looking for devices",
            Self::Loading => "Loading the scene",
            Self::Compiling { .. } => "Compiling",
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct KernelStatus {
    /// What is rendering.
    pub running: Option<Arc<(Recipe, Build)>>,
    /// The newest source whose settings can be read.
    pub saved: Option<Arc<KernelTree>>,
    /// Each source that has given the window a picture, the latest last.
    pub saves: Arc<Vec<Save>>,
    pub comparison: Comparison,
    /// The saved kernels failed, so earlier ones stand in.
    pub is_stale: bool,
    /// Compiles started so far.
    pub compiles: u64,
    /// From the last save that was noticed to its first picture.
    pub reload_time: Option<Duration>,
}

/// The curves of the current film.
#[derive(Clone, Debug, Default)]
pub struct History {
    pub checks: Vec<Check>,
    /// Seconds, and samples a second.
    pub speeds: Vec<[f64; 2]>,
    /// Seconds, and what the split kernel's stages had done by then.
    pub stages: Vec<(f64, StageWorks)>,
    /// Seconds, and what a debug build had counted by then.
    pub counts: Vec<(f64, Arc<Observations>)>,
}

#[derive(Clone)]
pub struct Status {
    /// Counts the requests and actions that this answers.
    pub revision: u64,
    pub devices: Vec<DeviceInfo>,
    pub device: Option<DeviceInfo>,
    pub worker_process: Option<u32>,
    /// That of the newest kernels whose `options.toml` is valid.
    pub schema: Arc<Schema>,
    pub scene: Option<(Arc<Scene>, Arc<Dressing>)>,
    pub backdrop: Option<Arc<Picture>>,
    pub kernel: KernelStatus,
    pub activity: Option<Activity>,
    pub problems: Vec<Problem>,
    /// Ways in which the picture is not quite what the files ask for.
    pub notices: Vec<String>,

    /// Counts restarts.
    pub film: u64,
    pub progress: Progress,
    pub history: Arc<History>,
    /// The latest picture, which stays up until the next film has one.
    pub frame: Option<Arc<Frame>>,
    pub snapshot: Option<Arc<Snapshot>>,
    /// The watched pixel, and its value in each view.
    pub pixel: Option<([u32; 2], crate::render::PixelValues)>,
    /// With a debug build.
    pub observations: Option<Arc<Observations>>,
    pub replay: Option<Arc<Replay>>,
    /// The same sample before the last change of the kernels or the settings.
    pub earlier_replay: Option<Arc<Replay>>,
    /// Nothing more will happen until something is asked or saved.
    pub is_settled: bool,
}

impl Default for Status {
    fn default() -> Self {
        Self {
            revision: 0,
            devices: Vec::new(),
            device: None,
            worker_process: None,
            schema: Schema::shipped(),
            scene: None,
            backdrop: None,
            kernel: KernelStatus::default(),
            activity: None,
            problems: Vec::new(),
            notices: Vec::new(),
            film: 0,
            progress: Progress::default(),
            history: Arc::default(),
            frame: None,
            snapshot: None,
            pixel: None,
            observations: None,
            replay: None,
            earlier_replay: None,
            is_settled: false,
        }
    }
}

impl Status {
    /// The final picture of exactly what was asked for.
    pub fn finished_frame(&self) -> Option<&Arc<Frame>> {
        let is_final =
            |frame: &&Arc<Frame>| frame.film == self.film && !frame.is_preview && frame.progress.end.is_some();
        self.frame.as_ref().filter(is_final).filter(|_| self.is_settled && self.problems.is_empty())
    }
}
