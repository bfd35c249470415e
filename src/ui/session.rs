//! What the panels share: the document that they send edits to, and the status that they show.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::{Context as _, Result};
use crossbeam_channel::{Receiver, Sender};
use eframe::egui::Context;

use super::app::Workspace;
use super::code::editor;
use super::files::documents::Opening;
use super::files::lending::Offer;
use super::files::pack_files::PendingPack;
use super::look::Tab;
use super::look::objects::Selection;
use super::picture::pointer::Pointer;
use super::widgets::TextWindow;
use crate::bundle::Unpacked;
use crate::device::DeviceInfo;
use crate::document::{Document, Edit};
use crate::explorer::{Action, Config, Explorer, Request, Status};
use crate::image::{self, Picture};
use crate::settings::{Affects, Camera, KeptWork, Preferences, Preset, Settings, Table, Value, Work};
use crate::shot::{Identity, Shot};
use crate::source::KernelTree;

/// The outcome of something that the user did.
pub struct Note {
    pub text: String,
    pub is_error: bool,
    pub since: Instant,
}

/// What can be compared, in whichever scene is open.
#[derive(Clone, PartialEq)]
pub struct Version {
    pub label: String,
    pub settings: Table,
    pub device: Option<DeviceInfo>,
    pub tree: Arc<KernelTree>,
    pub compiler_flags: Vec<String>,
}

/// What errors are measured against. While it is valid, it holds the picture at its own size.
#[derive(Clone)]
pub struct Reference {
    pub picture: Arc<Picture>,
    pub subject: Identity,
}

/// What another thread has finished.
type Outcome = Box<dyn FnOnce(&mut Session) + Send>;

pub struct Session {
    explorer: Explorer,
    pub config: Config,
    /// Set once the window exists. Other threads wake it through this.
    pub window: Arc<OnceLock<Context>>,
    pub(super) document: Document,
    /// How the document is being looked at. Its preset is replaced by the document's when it is sent.
    pub request: Request,
    sent: Request,
    pub status: Status,
    pub settings: Settings,
    pub opening: Option<Opening>,
    /// A preset whose parts may go onto the open scene.
    pub offer: Option<Offer>,
    /// Unsaved work that something else has replaced.
    pub aside: Vec<KeptWork>,
    /// A path that the user has just given, for a picture or a figure.
    pub picture_to_save: Option<PathBuf>,
    pub figure_to_save: Option<PathBuf>,
    /// It waits for an answer about its kernels.
    pub unpacked: Option<Unpacked>,
    /// Those that the user has opened or dropped, as against those that a preset or a scene names.
    pub chosen_files: Vec<PathBuf>,
    pub pack_to_confirm: Option<PendingPack>,
    /// While a pack's kernels are in use.
    pub own_kernel_folder: Option<PathBuf>,
    pub selection: Selection,
    pub pointer: Pointer,
    pub workspace: Workspace,
    pub tab: Tab,
    /// The frame that is showing while the timeline plays. It becomes an edit only when that stops.
    pub playhead: Option<f64>,
    pub note: Option<Note>,
    pub text_window: TextWindow,
    /// A and B, where they are not the usual ones.
    pub pinned: [Option<Version>; 2],
    pub reference: Option<Reference>,
    /// A measurement is running, which nothing else may disturb.
    pub is_timing: bool,
    /// Of the replayed path, in its list.
    pub hovered_vertex: Option<usize>,
    outcomes: (Sender<Outcome>, Receiver<Outcome>),
}

impl Session {
    pub fn new(config: Config, mut request: Request) -> Self {
        let (window, preferences) = (Arc::<OnceLock<Context>>::default(), Preferences::load(&config.folders));
        request.kept_tuning = preferences.as_ref().map(|preferences| preferences.tuning.clone()).unwrap_or_default();
        request.preset.device = request.preset.device.or_else(|| preferences.as_ref().ok()?.device.clone());

        request.hosts.extend(
            preferences
                .iter()
                .flat_map(|preferences| preferences.hosts.clone())
                .filter(|host| !request.hosts.contains(host))
                .collect::<Vec<_>>(),
        );

        let to_wake = window.clone();
        let explorer = Explorer::start(config.clone(), request.clone(), move || {
            to_wake.get().into_iter().for_each(Context::request_repaint)
        });
        let status = explorer.status();
        let settings = request.settings(&status.schema, None);
        let (sent, outcomes) = (request.clone(), crossbeam_channel::unbounded());
        let mut session = Self {
            explorer,
            config,
            window,
            document: Document::new(Work::new(request.preset.clone(), None)),
            request,
            sent,
            status,
            settings,
            opening: None,
            offer: None,
            figure_to_save: None,
            workspace: Workspace::Look,
            playhead: None,
            aside: Vec::new(),
            picture_to_save: None,
            unpacked: None,
            chosen_files: Vec::new(),
            pack_to_confirm: None,
            own_kernel_folder: None,
            selection: Selection::default(),
            pointer: Pointer::default(),
            tab: Tab::default(),
            note: None,
            text_window: TextWindow::default(),
            pinned: [None, None],
            reference: None,
            is_timing: false,
            hovered_vertex: None,
            outcomes,
        };
        session.report_failure(preferences.map(drop));
        session
    }

    /// At the start of a frame.
    pub fn receive(&mut self) {
        self.status = self.explorer.status();
        while let Ok(outcome) = self.outcomes.1.try_recv() {
            outcome(self);
        }
        self.finish_opening();
        self.resolve_settings();
    }

    fn resolve_settings(&mut self) {
        self.settings = self.to_render().settings(&self.status.schema, self.status.device.as_ref());
    }

    fn to_render(&self) -> Request {
        let is_paused = self.request.is_paused || self.is_timing || self.workspace == Workspace::Compare;
        let mut request = Request { preset: self.preset().clone(), is_paused, ..self.request.clone() };
        request.preset.settings.extend(self.playhead.map(|frame| ("frame".to_owned(), frame.floor().into())));
        request
    }

    /// At the end of a frame.
    pub fn send(&mut self) {
        let request = self.to_render();
        if request != self.sent {
            self.explorer.request(request.clone());
            self.sent = request;
        }
    }

    /// Whether the status answers all that has been asked.
    pub fn is_current(&self) -> bool {
        self.explorer.is_current(&self.status) && self.to_render() == self.sent
    }

    pub fn preset(&self) -> &Preset {
        self.document.preset()
    }

    pub fn edit(&mut self, edit: Edit) {
        self.document.apply(edit);
        self.resolve_settings();
    }

    /// For another thread, when it has something to show.
    pub fn waker(&self) -> impl Fn() + Send + use<> {
        let window = self.window.clone();
        move || window.get().into_iter().for_each(Context::request_repaint)
    }

    /// For what would hold the window up.
    pub fn in_background<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static, then: fn(&mut Self, T)) {
        let (outcomes, wake) = (self.outcomes.0.clone(), self.waker());
        std::thread::spawn(move || {
            let result = work();
            outcomes.send(Box::new(move |session| then(session, result))).ok();
            wake();
        });
    }

    pub fn work(&self) -> &Work {
        self.document.work()
    }

    pub fn current_version(&self) -> Version {
        Version {
            label: "As it is now".to_owned(),
            settings: self.to_render().preset.settings,
            device: self.status.device.clone(),
            tree: self.status.kernel.saved.clone().unwrap_or_else(KernelTree::shipped),
            compiler_flags: self.request.compiler_flags.clone(),
        }
    }

    /// The open scene, under the camera as it is.
    pub fn request_for(&self, version: &Version) -> Request {
        let device = version.device.as_ref().map(|device| device.id.clone());
        Request {
            preset: Preset { settings: version.settings.clone(), device, ..self.as_shown() },
            insists_on_device: true,
            wants_passes: false,
            wants_active_pixels: false,
            watched_pixel: None,
            is_paused: false,
            size: Some(self.size()),
            kernel_folder: None,
            kernel_snapshot: Some(version.tree.clone()),
            compiler_flags: version.compiler_flags.clone(),
            ..self.request.clone()
        }
    }

    pub fn size(&self) -> [u32; 2] {
        self.request.size.unwrap_or(self.settings.size())
    }

    /// What is pictured, apart from how it is rendered.
    pub fn subject(&self) -> Identity {
        Shot::new(&Preset { camera: self.camera(), ..self.preset().clone() }, self.settings.clone())
            .identity(Affects::Subject)
    }

    pub fn valid_reference(&self) -> Option<&Arc<Picture>> {
        self.reference
            .as_ref()
            .filter(|reference| reference.subject == self.subject())
            .map(|reference| &reference.picture)
    }

    pub fn load_reference(&mut self, path: &Path) {
        let loaded = image::read_finite(path)
            .map(|picture| Reference { picture: Arc::new(picture).over_grey(), subject: self.subject() });
        let adopted = loaded.map(|reference| (self.reference, self.request.focus) = (Some(reference), None));
        self.report_failure(adopted);
    }

    pub fn open_in_editor(&mut self, file: &str, line: usize) {
        let folder = self
            .request
            .kernel_folder
            .as_ref()
            .context("These are the shipped kernels. Choose File > Edit kernels first.");
        let open = |folder: &PathBuf| {
            // The folder may leave this file to the shipped kernels.
            if !folder.join(file).exists() && KernelTree::shipped().file(file).is_some() {
                KernelTree::shipped().revert(folder, file)?;
            }
            editor::open(&std::path::absolute(folder.join(file))?, line)
        };
        self.report_failure(folder.and_then(open));
    }

    pub fn act(&mut self, action: Action) {
        self.explorer.act(action);
    }

    pub fn report(&mut self, outcome: Result<String>) {
        let is_error = outcome.is_err();
        self.note =
            Some(Note { text: outcome.unwrap_or_else(|error| format!("{error:#}")), is_error, since: Instant::now() });
    }

    pub fn report_failure(&mut self, outcome: Result<()>) {
        outcome.unwrap_or_else(|error| self.report(Err(error)));
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.edit(Edit::set(name, value));
    }

    /// As the user edits it. The lights and the ground stand still before it.
    pub fn camera(&self) -> Option<Camera> {
        let Preset { camera, scene_camera, .. } = self.preset();
        self.status
            .scene
            .as_ref()
            .map(|(scene, _)| scene.viewpoint_of(*camera, scene_camera.as_deref()).camera)
            .or(*camera)
    }

    /// The camera as the scene's own objects see it, which a turntable takes around them.
    pub fn eye(&self) -> Option<Camera> {
        Some(self.camera()?.turned(self.turn(), self.status.scene.as_ref()?.0.middle()))
    }

    pub fn turn(&self) -> f32 {
        Shot::turn(self.preset(), &self.settings)
    }

    /// From where it is in the scene's file to where it is before the camera.
    pub fn before_camera(&self, point: glam::DVec3) -> glam::DVec3 {
        let middle = self.status.scene.as_ref().map_or(point, |(scene, _)| scene.middle());
        middle + glam::DQuat::from_rotation_y((-self.turn()).into()) * (point - middle)
    }

    pub fn pick_device(&mut self, id: &str) {
        self.document.set_device(id);
        let remembered =
            Preferences::change(&self.config.folders, |preferences| preferences.device = Some(id.to_owned()));
        self.report_failure(remembered);
    }

    /// Adds another machine, or takes it off the list.
    pub fn use_host(&mut self, host: &str, is_used: bool) {
        let change = |hosts: &mut Vec<String>| {
            hosts.retain(|other| other != host);
            hosts.extend(is_used.then(|| host.to_owned()));
        };
        change(&mut self.request.hosts);
        self.report_failure(Preferences::change(&self.config.folders, |preferences| change(&mut preferences.hosts)));
    }

    /// Call this with the outcome of a change to the tuning in the preferences.
    pub fn adopt_kept_tuning(&mut self, changed: Result<()>) {
        let loaded = changed.and_then(|()| Preferences::load(&self.config.folders));
        let adopted = loaded.map(|preferences| self.request.kept_tuning = preferences.tuning);
        self.report_failure(adopted);
    }

    /// Watches a folder of kernels, after filling it with the shipped ones if it is new.
    pub fn edit_kernels(&mut self, folder: &Path) {
        let is_new = folder.read_dir().map_or(true, |mut entries| entries.next().is_none());
        let filled = if is_new { KernelTree::shipped().export(folder) } else { KernelTree::read(folder).map(drop) };
        let outcome = filled.map(|()| {
            self.request.kernel_folder = Some(folder.to_owned());
            format!("Edit any file in {} and save it. Start with playground.h.", folder.display())
        });
        self.report(outcome);
    }
}
