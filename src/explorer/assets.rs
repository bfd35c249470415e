//! The scene, the environment and the backdrop. Each is imported by a child, and kept for as long as it is wanted.

use std::sync::Arc;

use super::engine::{Context, Input};
use super::file_watch::FileWatch;
use super::slot::{Loadable, Slot};
use super::{Mode, Problem, ProblemKind};
use crate::image::Picture;
use crate::scene::{Dressing, Environment, Scene, UsedFile};
use crate::settings::{Asset, Overrides, Preset, Settings, Shaping};
use crate::worker::Role;

impl Loadable for Scene {
    fn files(&self) -> &[UsedFile] {
        &self.files
    }

    fn succeed(&mut self, earlier: &Self) {
        self.keep_view_of(earlier);
    }
}

impl Loadable for Environment {}

impl Loadable for Picture {}

/// All that there is to render.
#[derive(Clone)]
pub struct World {
    pub scene: Arc<Scene>,
    pub overrides: Overrides,
    pub dressing: Arc<Dressing>,
    pub environment: Arc<Environment>,
}

pub struct Assets {
    scene: Slot<Scene, Shaping>,
    environment: Slot<Environment, f32>,
    backdrop: Slot<Picture, ()>,
    pub photograph: Option<Arc<Picture>>,
    watch: Option<FileWatch>,
    dressed: Option<(Arc<Scene>, Overrides, Arc<Dressing>)>,
    /// The last that loaded, which the panels show while the same file is posed or subdivided again.
    shown: Option<(Asset, Arc<Scene>, Arc<Dressing>)>,
}

impl Assets {
    pub fn new() -> Self {
        Self {
            scene: Slot::EMPTY,
            environment: Slot::EMPTY,
            backdrop: Slot::EMPTY,
            photograph: None,
            watch: None,
            dressed: None,
            shown: None,
        }
    }

    pub fn want(&mut self, preset: &Preset, settings: &Settings, context: &Context) -> Option<World> {
        let world = self.want_world(preset, settings, context);
        self.photograph = preset
            .photograph()
            .and_then(|asset| self.backdrop.want(asset, &(), Role::ImportBackdrop(asset.clone()), context));
        if preset.photograph().is_none() {
            self.backdrop = Slot::EMPTY;
        }

        let stamps = [self.scene.stamps(), self.environment.stamps(), self.backdrop.stamps()].concat();
        if context.config.mode != Mode::Once && self.watch.as_ref().is_none_or(|watch| watch.known != stamps) {
            let inputs = context.inputs.clone();
            self.watch = Some(FileWatch::start(stamps, move || _ = inputs.send(Input::FilesChanged)));
        }
        world
    }

    fn want_world(&mut self, preset: &Preset, settings: &Settings, context: &Context) -> Option<World> {
        let (mut shaping, compensation) = (Shaping::new(preset, settings), settings.number("mis_compensation"));
        // A still scene is the same at any time.
        if let Some((_, loaded)) = self.scene.loaded_for(&preset.scene).filter(|(scene, _)| !scene.is_animated) {
            (shaping.time, shaping.shutter) = (loaded.time, loaded.shutter);
        }
        let scene =
            self.scene.want(&preset.scene, &shaping, Role::ImportScene(preset.scene.clone(), shaping.clone()), context);
        self.shown.take_if(|(asset, ..)| *asset != preset.scene);
        let overrides = preset.overrides(settings);
        self.dressed.take_if(|(dressed, worn, _)| {
            scene.as_ref().is_none_or(|scene| !Arc::ptr_eq(scene, dressed)) || *worn != overrides
        });
        if let Some(scene) = scene.filter(|_| self.dressed.is_none()) {
            let dressing = Arc::new(Dressing::new(&scene, &overrides));
            self.shown = Some((preset.scene.clone(), scene.clone(), dressing.clone()));
            self.dressed = Some((scene, overrides, dressing));
        }

        // A stated environment loads beside the scene. Otherwise it depends on whether the scene has a light.
        let automatic = |(_, dressing): (_, Arc<Dressing>)| {
            if dressing.is_lit { Asset::Nothing } else { Asset::builtin("studio") }
        };
        let Some(wanted) = preset.environment.clone().or_else(|| self.dressed_scene().map(automatic)) else {
            self.environment.set_aside();
            return None;
        };
        let environment = self.environment.want(
            &wanted,
            &compensation,
            Role::ImportEnvironment(wanted.clone(), compensation),
            context,
        )?;
        self.dressed.clone().map(|(scene, overrides, dressing)| World { scene, overrides, dressing, environment })
    }

    pub fn shown_scene(&self) -> Option<(Arc<Scene>, Arc<Dressing>)> {
        self.shown.clone().map(|(_, scene, dressing)| (scene, dressing))
    }

    fn dressed_scene(&self) -> Option<(Arc<Scene>, Arc<Dressing>)> {
        self.dressed.as_ref().map(|(scene, _, dressing)| (scene.clone(), dressing.clone()))
    }

    pub fn is_loading(&self) -> bool {
        self.scene.is_loading() || self.environment.is_loading() || self.backdrop.is_loading()
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.scene
            .problem(ProblemKind::Scene)
            .into_iter()
            .chain(self.environment.problem(ProblemKind::Environment))
            .chain(self.backdrop.problem(ProblemKind::Environment))
    }

    /// Forgets what has changed on disk, and with `retries` also what failed.
    pub fn refresh(&mut self, retries: bool) {
        self.scene.refresh(retries);
        self.environment.refresh(retries);
        self.backdrop.refresh(retries);
    }
}
