//! The state machine that the window and the command line both drive.
//!
//! They say what they want in a [`Request`], and read what there is in a [`Status`]. In between, a thread of
//! its own starts whichever listing, import, compile or worker is missing, so it works on with no window drawn.

mod assets;
mod comparison;
mod devices;
mod engine;
mod file_watch;
mod kernels;
mod notices;
mod rendering;
mod runner;
mod saves;
mod slot;
mod status;

pub use comparison::Comparison;
pub use runner::{Pulse, Runner};
pub use saves::Save;
pub use status::{Activity, History, KernelStatus, Problem, ProblemKind, Status};

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::Sender;

use self::engine::{Engine, Input};
use crate::abi::View;
use crate::device::DeviceInfo;
use crate::files::Folders;
use crate::render::{Focus, Snapshot};
use crate::settings::{Preset, Schema, Settings, Table, Value};
use crate::shot::{JobFiles, Shot};
use crate::source::KernelTree;
use crate::worker::Launcher;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    /// Shows previews and live frames, and renders with whatever works until the wanted thing does.
    Window,
    /// Follows saves and survives errors, but gives only finished pictures.
    Watch,
    /// Waits for the final build, and uses it alone.
    Once,
}

#[derive(Clone)]
pub struct Config {
    pub mode: Mode,
    pub launcher: Launcher,
    pub folders: Folders,
    /// Builds with line information, and never gives up on the worker.
    pub debug_worker: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub preset: Preset,
    /// If the preset's device cannot be used, that is an error, and no other stands in.
    pub insists_on_device: bool,
    /// In place of the preset's width and height.
    pub size: Option<[u32; 2]>,
    pub view: View,
    pub is_paused: bool,
    /// With each frame, for an EXR.
    pub wants_passes: bool,
    /// With each frame, to tint it with.
    pub wants_active_pixels: bool,
    /// How often [`Status::snapshot`] is renewed, and where each new worker starts.
    pub snapshot_interval: Option<Duration>,
    pub resumes_from: Option<Arc<Snapshot>>,
    /// The other machines whose devices may be used. They run code, so presets never add one.
    pub hosts: Vec<String>,
    pub watched_pixel: Option<[u32; 2]>,
    /// In place of the shipped kernels.
    pub kernel_folder: Option<PathBuf>,
    /// The same, if there is no folder.
    pub kernel_snapshot: Option<Arc<KernelTree>>,
    /// Each of these two needs a debug build: what to replay, and the name of a tool's values to show in place of the light.
    pub focus: Option<Focus>,
    pub painted: Option<String>,
    /// They can run code, so presets never hold them.
    pub compiler_flags: Vec<String>,
    /// As in the preferences.
    pub kept_tuning: BTreeMap<String, Table>,
    /// Also compile the other feature set, for its figures.
    pub compares_feature_sets: bool,
}

impl Request {
    pub fn new(preset: Preset) -> Self {
        Self {
            preset,
            insists_on_device: false,
            size: None,
            view: View::COMBINED,
            is_paused: false,
            wants_passes: false,
            wants_active_pixels: false,
            snapshot_interval: None,
            resumes_from: None,
            hosts: Vec::new(),
            watched_pixel: None,
            kernel_folder: None,
            kernel_snapshot: None,
            focus: None,
            painted: None,
            compiler_flags: Vec::new(),
            kept_tuning: BTreeMap::new(),
            compares_feature_sets: false,
        }
    }

    pub fn settings(&self, schema: &Arc<Schema>, device: Option<&DeviceInfo>) -> Settings {
        let wishes = &self.preset.settings;
        device.map_or_else(
            || Settings::resolve(schema, wishes),
            |device| device.settings(schema, wishes, &self.kept_tuning),
        )
    }

    /// Its width and height are those that will be rendered.
    pub fn shot(&self, schema: &Arc<Schema>, device: Option<&DeviceInfo>) -> Shot {
        let size = self.size.into_iter().flat_map(|size| ["width", "height"].into_iter().zip(size.map(Value::from)));
        Shot::new(&self.preset, self.settings(schema, device).with(size))
    }

    /// All that it reads, as far as can be told before the scene has loaded.
    pub fn files(&self) -> JobFiles {
        let folder = self.kernel_folder.as_deref();
        let tree = KernelTree::in_folder_or_shipped(folder).unwrap_or_else(|_| KernelTree::shipped());
        JobFiles::of(&self.preset).with_kernels(folder, &tree)
    }

    fn needs_debug_build(&self, settings: &Settings, tree: &KernelTree) -> bool {
        let is_wished = match settings.choice("debug_build") {
            "auto" => *tree != *KernelTree::shipped() && tree.tools().checks_more_than(KernelTree::shipped().tools()),
            choice => choice == "on",
        };
        is_wished || self.focus.is_some() || self.painted.is_some()
    }

    /// It renders the samples that it is asked for, and leaves them as they are.
    pub fn without_limits(&self) -> Self {
        self.with([("denoise", false.into()), ("time_limit", 0.0.into()), ("noise_limit", 0.0.into())])
    }

    /// The same, with some settings changed.
    pub fn with(&self, changes: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        let mut changed = self.clone();
        changed.preset.settings.extend(changes.into_iter().map(|(name, value)| (name.into(), value)));
        changed
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Clears the film, and tries again whatever failed.
    Restart,
    /// Loads the scene and the environment again, if they failed or their files have changed.
    Reopen,
    CancelCompile,
}

type Shared = Arc<(Mutex<Status>, Condvar)>;

pub struct Explorer {
    inputs: Sender<Input>,
    shared: Shared,
    revision: u64,
    thread: Option<JoinHandle<()>>,
}

impl Explorer {
    /// `on_change` is called from another thread whenever there is a new status.
    pub fn start(config: Config, request: Request, on_change: impl Fn() + Send + 'static) -> Self {
        let (inputs, received) = crossbeam_channel::unbounded();
        let shared: Shared = Arc::default();
        let (own_inputs, published) = (inputs.clone(), shared.clone());
        let thread = std::thread::spawn(move || {
            Engine::new(config, request, own_inputs).run(&received, |status| {
                *published.0.lock().unwrap_or_else(PoisonError::into_inner) = status;
                published.1.notify_all();
                on_change();
            });
        });
        Self { inputs, shared, revision: 1, thread: Some(thread) }
    }

    pub fn request(&mut self, request: Request) {
        self.send(Input::Request(Box::new(request)));
    }

    pub fn act(&mut self, action: Action) {
        self.send(Input::Action(action));
    }

    fn send(&mut self, input: Input) {
        self.revision += 1;
        self.inputs.send(input).ok();
    }

    pub fn status(&self) -> Status {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Whether a status already answers everything that has been asked.
    pub fn is_current(&self, status: &Status) -> bool {
        status.revision == self.revision
    }

    /// The first current status for which `wanted` holds, or nothing if the time runs out.
    pub fn wait_for(&self, timeout: Duration, mut wanted: impl FnMut(&Status) -> bool) -> Option<Status> {
        let status = self.shared.0.lock().unwrap_or_else(PoisonError::into_inner);
        let waited =
            self.shared.1.wait_timeout_while(status, timeout, |status| !(self.is_current(status) && wanted(status)));
        let (status, outcome) = waited.unwrap_or_else(PoisonError::into_inner);
        (!outcome.timed_out()).then(|| status.clone())
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        self.inputs.send(Input::Stop).ok();
        self.thread.take().map(JoinHandle::join);
    }
}
