//! What the panels share: the request that they edit, the status that they show, and opening and saving.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::{Context as _, Result};
use crossbeam_channel::{Receiver, Sender};
use eframe::egui::Context;

use super::editor;
use super::widgets::TextWindow;
use crate::device::DeviceInfo;
use crate::explorer::{Action, Config, Explorer, ProblemKind, Request, Status};
use crate::files;
use crate::image::{self, Picture};
use crate::settings::{Asset, Camera, Preferences, Preset, Setting, Settings, Table, Value};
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
    pub subject: Preset,
}

pub struct Session {
    explorer: Explorer,
    pub config: Config,
    /// Set once the window exists. Other threads wake it through this.
    pub window: Arc<OnceLock<Context>>,
    pub request: Request,
    sent: Request,
    pub status: Status,
    pub settings: Settings,
    /// Where the preset came from, or was last saved.
    pub preset_path: Option<PathBuf>,
    /// What to go back to if the file that is being opened turns out to be bad.
    before_opening: Option<(Preset, Option<PathBuf>)>,
    pub note: Option<Note>,
    pub text_window: TextWindow,
    /// A and B, where they are not the usual ones.
    pub pinned: [Option<Version>; 2],
    pub reference: Option<Reference>,
    /// A measurement is running, which nothing else may disturb.
    pub is_timing: bool,
    /// Of the replayed path, in its list.
    pub hovered_vertex: Option<usize>,
    outcomes: (Sender<Result<String>>, Receiver<Result<String>>),
}

impl Session {
    pub fn new(config: Config, mut request: Request) -> Self {
        let (window, preferences) = (Arc::<OnceLock<Context>>::default(), Preferences::load(&config.folders));
        request.kept_tuning = preferences.as_ref().map(|preferences| preferences.tuning.clone()).unwrap_or_default();
        request.preset.device = request.preset.device.or_else(|| preferences.as_ref().ok()?.device.clone());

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
            request,
            sent,
            status,
            settings,
            preset_path: None,
            before_opening: None,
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
        if let Ok(outcome) = self.outcomes.1.try_recv() {
            self.report(outcome);
        }
        if self.is_current() {
            let failure = self
                .status
                .problems
                .iter()
                .find(|problem| matches!(problem.kind, ProblemKind::Scene | ProblemKind::Environment))
                .cloned();
            let is_loading = self.status.activity == Some(crate::explorer::Activity::Loading);
            if let Some(before) = self.before_opening.take_if(|_| failure.is_some() || !is_loading)
                && let Some(failure) = failure
            {
                (self.request.preset, self.preset_path) = before;
                self.report(Err(anyhow::Error::msg(failure.message)));
            }
        }
        self.settings = self.request.settings(&self.status.schema, self.status.device.as_ref());
    }

    /// At the end of a frame.
    pub fn send(&mut self) {
        self.request.is_paused |= self.is_timing;
        if self.request != self.sent {
            self.sent = self.request.clone();
            self.explorer.request(self.request.clone());
        }
    }

    /// Whether the status answers all that has been asked.
    pub fn is_current(&self) -> bool {
        self.request == self.sent && self.explorer.is_current(&self.status)
    }

    /// For another thread, when it has something to show.
    pub fn waker(&self) -> impl Fn() + Send + use<> {
        let window = self.window.clone();
        move || window.get().into_iter().for_each(Context::request_repaint)
    }

    pub fn current_version(&self) -> Version {
        Version {
            label: "As it is now".to_owned(),
            settings: self.request.preset.settings.clone(),
            device: self.status.device.clone(),
            tree: self.status.kernel.saved.clone().unwrap_or_else(KernelTree::shipped),
            compiler_flags: self.request.compiler_flags.clone(),
        }
    }

    /// The open scene, under the camera as it is.
    pub fn request_for(&self, version: &Version) -> Request {
        let device = version.device.as_ref().map(|device| device.id.clone());
        Request {
            preset: Preset {
                settings: version.settings.clone(),
                device,
                camera: self.camera(),
                ..self.request.preset.clone()
            },
            insists_on_device: true,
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
    pub fn subject(&self) -> Preset {
        let is_pictured = |setting: &&Setting| ["World", "Animation"].contains(&setting.group.as_str());
        let value = |setting: &Setting| (setting.name.clone(), self.settings.table()[&setting.name].clone());
        let settings = self.settings.schema().iter().filter(is_pictured).map(value).collect();
        let (name, description) = Default::default();
        Preset { name, description, settings, device: None, camera: self.camera(), ..self.request.preset.clone() }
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
        self.report_failure(folder.and_then(|folder| editor::open(&std::path::absolute(folder.join(file))?, line)));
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
        self.request.preset.settings.insert(name.to_owned(), value.into());
    }

    pub fn camera(&self) -> Option<Camera> {
        self.request.preset.camera.or_else(|| self.status.scene.as_ref().map(|(scene, _)| scene.camera()))
    }

    pub fn pick_device(&mut self, id: &str) {
        self.request.preset.device = Some(id.to_owned());
        let remembered =
            Preferences::change(&self.config.folders, |preferences| preferences.device = Some(id.to_owned()));
        self.report_failure(remembered);
    }

    /// Call this with the outcome of a change to the tuning in the preferences.
    pub fn adopt_kept_tuning(&mut self, changed: Result<()>) {
        let loaded = changed.and_then(|()| Preferences::load(&self.config.folders));
        let adopted = loaded.map(|preferences| self.request.kept_tuning = preferences.tuning);
        self.report_failure(adopted);
    }

    /// The device stays, unless the preset names one.
    pub fn open_preset(&mut self, mut preset: Preset, path: Option<PathBuf>) {
        preset.device = preset.device.or_else(|| self.request.preset.device.clone());
        let before =
            (std::mem::replace(&mut self.request.preset, preset), std::mem::replace(&mut self.preset_path, path));
        if before.0.scene != self.request.preset.scene {
            (self.request.focus, self.reference) = (None, None);
        }
        self.before_opening.get_or_insert(before);
        self.act(Action::Reopen);
        (self.request.is_paused, self.note) = (false, None);
    }

    /// The settings stay, and so does an environment from a file.
    pub fn open_scene(&mut self, scene: Asset) {
        let old = &self.request.preset;
        let environment = old.environment.clone().filter(|environment| matches!(environment, Asset::File(_)));
        self.open_preset(Preset { environment, settings: old.settings.clone(), ..Preset::for_scene(scene) }, None);
    }

    pub fn open_environment(&mut self, environment: Option<Asset>) {
        self.open_preset(Preset { environment, ..self.request.preset.clone() }, self.preset_path.clone());
    }

    /// A preset, an environment or a scene, by its extension.
    pub fn open(&mut self, path: &Path) {
        match files::extension_of(path).as_str() {
            "toml" => {
                let opened = Preset::load(path).map(|preset| self.open_preset(preset, Some(path.to_owned())));
                self.report_failure(opened);
            }
            "hdr" | "exr" | "pfm" => self.open_environment(Some(Asset::File(path.to_owned()))),
            _ => self.open_scene(Asset::File(path.to_owned())),
        }
    }

    pub fn save_preset(&mut self, path: &Path) {
        let mut preset = Preset {
            camera: self.camera(),
            device: self.status.device.as_ref().map(|device| device.id.clone()),
            ..self.request.preset.clone()
        };
        if self.preset_path.as_deref() != Some(path) {
            (preset.name, preset.description) =
                (path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), String::new());
        }
        let saved = preset.save(path, &self.settings).map(|()| {
            (self.request.preset.name, self.request.preset.description, self.preset_path) =
                (preset.name, preset.description, Some(path.to_owned()));
            format!("Saved the preset to {}", path.display())
        });
        self.report(saved);
    }

    /// The picture that is showing. Encoding takes long enough to need a thread.
    pub fn save_picture(&mut self, path: &Path) {
        let frame = self.status.frame.clone().filter(|frame| !frame.is_preview);
        let (path, settings, outcomes, wake) =
            (path.to_owned(), self.settings.clone(), self.outcomes.0.clone(), self.waker());
        std::thread::spawn(move || {
            let frame = frame.context("There is no full picture yet. Let the render take a sample, and save again.");
            let written = frame.and_then(|frame| image::write(&path, &frame.picture, frame.display(&settings)));
            outcomes.send(written.map(|()| format!("Saved the picture to {}", path.display()))).ok();
            wake();
        });
    }

    /// Watches a folder of kernels, after filling it with the shipped ones if it is new.
    pub fn edit_kernels(&mut self, folder: &Path) {
        let filled =
            if folder.join(KernelTree::OPTIONS).exists() { Ok(()) } else { KernelTree::shipped().export(folder) };
        let outcome = filled.map(|()| {
            self.request.kernel_folder = Some(folder.to_owned());
            format!("Edit any file in {} and save it. Start with playground.h.", folder.display())
        });
        self.report(outcome);
    }
}
