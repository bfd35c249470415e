//! The messages between the program and its children. They are postcard, one after another.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Frame;
use crate::abi::View;
use crate::check;
use crate::device::{Backend, Binary, CompileJob, DeviceInfo};
use crate::image::Picture;
use crate::render::{Check, Findings, Focus, Job, PixelValues, Progress, Recording, Snapshot};
use crate::scene::{Environment, Scene, SceneFile};
use crate::settings::{AddedModel, Asset, Overrides, ParameterSource, Pipeline, Shaping, SkyShaping};

/// The first message to a child. All but the last two have one answer, a `Result<_, String>` of the type named.
#[derive(Serialize, Deserialize)]
pub enum Role {
    /// `Vec<DeviceInfo>`
    List { host: Option<String>, backend: Backend, cubins: Option<PathBuf> },
    /// [`Scene`], and again for each [`Command::Reshape`] if it is animated or things in it are moved
    ImportScene(Asset, Shaping),
    /// [`SceneSummary`]
    InspectScene(Asset, Vec<AddedModel>, Vec<ParameterSource>),
    /// [`Environment`]
    ImportEnvironment(Asset, SkyShaping),
    /// [`Picture`]
    ImportBackdrop(Asset),
    /// The first picture, denoised with the albedo and the normals that follow it
    Denoise([Picture; 3]),
    /// `Result<Build, CompileError>`
    Compile { job: CompileJob, cache: PathBuf },
    /// `()`
    Trial { device: DeviceInfo, cache: PathBuf },
    /// Answers with each [`check::Outcome`].
    Check(check::Plan),
    /// Takes [`Command`]s and answers with [`Event`]s.
    Render { device: DeviceInfo, is_interactive: bool, is_debugged: bool },
}

impl Role {
    /// Where it is played. Files are read here, and whatever needs a device happens beside that.
    pub fn host(&self) -> Option<&str> {
        match self {
            Self::List { host, .. } => host.as_deref(),
            Self::Compile { job: CompileJob { device, .. }, .. }
            | Self::Trial { device, .. }
            | Self::Check(check::Plan { device, .. })
            | Self::Render { device, .. } => device.host.as_deref(),
            _ => None,
        }
    }
}

pub const GREETING: &str = "kernelscope worker ";

/// A child's first line is the greeting and this. Two programs with the same one understand each other.
pub fn version() -> String {
    let sources =
        [include_str!("protocol.rs"), &crate::abi::header(), crate::source::KernelTree::shipped().hash()].concat();
    format!("{} ({})", env!("CARGO_PKG_VERSION"), &blake3::hash(sources.replace('\r', "").as_bytes()).to_hex()[..8])
}

#[derive(Serialize, Deserialize)]
pub struct SceneSummary {
    pub triangles: u64,
    pub bounds: Option<[Vec3; 2]>,
    pub objects: usize,
    pub materials: Vec<String>,
    pub cameras: Vec<String>,
    pub files: Vec<SceneFile>,
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Command {
    Scene(Arc<Scene>),
    Environment(Arc<Environment>),
    /// The next film starts from here.
    Resume(Arc<Snapshot>),
    Render(Box<Order>),
    /// Keep reporting this pixel's values.
    Watch(Option<[u32; 2]>),
    /// For an importer.
    Reshape(Shaping),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    /// Counts orders. Answers carry it, so that a stale one can be told.
    pub generation: u64,
    /// Counts restarts: the film is kept for as long as this stays the same.
    pub film: u64,
    pub binary: Binary,
    pub pipeline: Arc<Pipeline>,
    pub overrides: Arc<Overrides>,
    pub job: Job,
    pub view: View,
    pub is_paused: bool,
    /// How often to send a snapshot. One also comes with each pause.
    pub snapshot_interval: Option<Duration>,
    pub denoises: bool,
    pub sends_passes: bool,
    /// With each frame, among its passes.
    pub sends_active_pixels: bool,
    /// For a debug build.
    pub tools: Option<ToolOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolOrder {
    /// How many uses of tools the build has.
    pub sites: usize,
    pub painted_site: Option<u32>,
    pub focus: Option<Focus>,
}

#[derive(Serialize, Deserialize)]
pub enum Event {
    Opened,
    /// It has taken that order, and is uploading or loading, which may take long.
    Preparing {
        generation: u64,
    },
    /// Launching. Until the worker is idle again, silence means that a kernel hangs.
    Launching,
    Progress {
        film: u64,
        progress: Progress,
        new_checks: Vec<Check>,
    },
    Frame(Frame),
    Snapshot(Box<Snapshot>),
    Findings {
        film: u64,
        findings: Findings,
    },
    /// Nothing if the focus is on no pixel.
    Replayed {
        generation: u64,
        recording: Option<Box<Recording>>,
    },
    Pixel {
        at: [u32; 2],
        values: PixelValues,
    },
    /// That order is finished or paused, and its last frame has been sent.
    Idle {
        generation: u64,
    },
    /// That order is too large. The worker takes others.
    Refused {
        generation: u64,
        reason: String,
    },
    /// The device did not open or a kernel failed, and the worker ends.
    Failed(String),
}

pub fn send(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    postcard::to_io(message, BufWriter::new(output)).map_err(io::Error::other)?.flush()
}

/// The longest text in a message, such as a compiler's log. Only the part that is used takes memory.
const SCRATCH_BYTES: usize = 1 << 26;

pub struct Reader<R> {
    input: BufReader<R>,
    scratch: Vec<u8>,
}

impl<R: Read> Reader<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::new(input), scratch: vec![0; SCRATCH_BYTES] }
    }

    /// The child's version. A login script may print lines of its own before that.
    pub fn greeting(&mut self) -> Option<String> {
        let mut lines = (&mut self.input).take(1 << 20).split(b'\n').map_while(Result::ok);
        lines.find_map(|line| Some(String::from_utf8_lossy(&line).split_once(GREETING)?.1.to_owned()))
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> postcard::Result<T> {
        postcard::from_io((&mut self.input, &mut self.scratch)).map(|(message, _)| message)
    }
}
