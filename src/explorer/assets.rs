//! The scene, the environment and the backdrop. Each is imported by a child, and kept for as long as it is wanted.

use std::sync::Arc;

use super::engine::{Context, Input};
use super::file_watch::FileWatch;
use super::slot::{Loadable, Slot};
use super::{Mode, Problem, ProblemKind};
use crate::abi::SceneFeatures;
use crate::image::Picture;
use crate::render::scene_features;
use crate::scene::{Dressing, Environment, Scene, SceneFile};
use crate::settings::{Asset, FeatureSet, Overrides, Schema, Shaping, SkyShaping};
use crate::shot::{FileRole, JobFiles, Shot};
use crate::worker::{Command, Role};

impl Loadable for Scene {
    const ROLE: FileRole = FileRole::Scene;
    type Shaping = Shaping;

    fn files(&self) -> &[SceneFile] {
        &self.files
    }

    fn succeed(&mut self, earlier: &Self) {
        self.keep_view_of(earlier);
    }

    fn keeps_its_importer(&self, shaping: &Shaping) -> bool {
        self.is_animated || shaping.moves_things()
    }

    fn step(from: &Shaping, to: &Shaping) -> Option<Command> {
        to.is_a_step_from(from).then(|| Command::Reshape(to.clone()))
    }
}

impl Loadable for Environment {
    const ROLE: FileRole = FileRole::Environment;
    type Shaping = SkyShaping;
}

impl Loadable for Picture {
    const ROLE: FileRole = FileRole::Photograph;
    type Shaping = ();
}

/// All that there is to render.
#[derive(Clone)]
pub struct World {
    pub scene: Arc<Scene>,
    pub dressing: Arc<Dressing>,
    pub environment: Arc<Environment>,
}

impl World {
    pub fn features(&self) -> SceneFeatures {
        scene_features(&self.dressing, &self.environment)
    }

    /// The declared features that its materials could use.
    pub fn needed_features(&self, schema: &Schema) -> FeatureSet {
        self.dressing.parameters.features_for(&schema.pipeline)
    }
}

pub struct Assets {
    scene: Slot<Scene>,
    environment: Slot<Environment>,
    backdrop: Slot<Picture>,
    pub photograph: Option<Arc<Picture>>,
    watch: Option<FileWatch>,
    dressed: Option<(Arc<Scene>, Arc<Overrides>, Arc<Dressing>)>,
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

    pub fn want(&mut self, shot: &Shot, context: &Context) -> Option<World> {
        let world = self.want_world(shot, context);
        let photograph = shot.photograph.as_ref();
        self.photograph =
            photograph.and_then(|asset| self.backdrop.want(asset, &(), Role::ImportBackdrop(asset.clone()), context));
        if photograph.is_none() {
            self.backdrop = Slot::EMPTY;
        }

        if context.config.mode != Mode::Once {
            let files: JobFiles =
                self.scene.files().chain(self.environment.files()).chain(self.backdrop.files()).cloned().collect();
            if self.watch.as_ref().is_none_or(|watch| watch.known != files) {
                let inputs = context.inputs.clone();
                self.watch = Some(FileWatch::start(files, move || _ = inputs.send(Input::FilesChanged)));
            }
        }
        world
    }

    fn want_world(&mut self, shot: &Shot, context: &Context) -> Option<World> {
        let (asset, overrides, mut shaping) = (&shot.staging.scene, &shot.staging.overrides, shot.shaping.clone());
        // The window can go from one environment to another, and back to none, without loading the scene again.
        shaping.judges_light |= context.config.mode == Mode::Window;
        // A still scene is the same at any time.
        if let Some((_, loaded)) =
            self.scene.loaded_for(asset).filter(|(scene, loaded)| !scene.is_animated && shaping.is_a_step_from(loaded))
        {
            (shaping.time, shaping.shutter) = (loaded.time, loaded.shutter);
        }
        let scene = self.scene.want(asset, &shaping, Role::ImportScene(asset.clone(), shaping.clone()), context);
        self.shown.take_if(|(shown, ..)| shown != asset);
        self.dressed.take_if(|(dressed, worn, _)| {
            scene.as_ref().is_none_or(|scene| !Arc::ptr_eq(scene, dressed)) || worn != overrides
        });
        if let Some(scene) = scene.filter(|_| self.dressed.is_none()) {
            let dressing = Arc::new(Dressing::new(&scene, overrides));
            self.shown = Some((asset.clone(), scene.clone(), dressing.clone()));
            self.dressed = Some((scene, overrides.clone(), dressing));
        }

        // A stated environment loads beside the scene.
        let Some(wanted) = shot.environment(self.dressed.as_ref().map(|(.., dressing)| &**dressing)) else {
            self.environment.set_aside();
            return None;
        };
        let role = Role::ImportEnvironment(wanted.clone(), shot.sky_shaping());
        let environment = self.environment.want(&wanted, &shot.sky_shaping(), role, context)?;
        self.dressed.clone().map(|(scene, _, dressing)| World { scene, dressing, environment })
    }

    pub fn shown_scene(&self) -> Option<(Arc<Scene>, Arc<Dressing>)> {
        self.shown.clone().map(|(_, scene, dressing)| (scene, dressing))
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
