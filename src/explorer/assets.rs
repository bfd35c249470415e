//! The scene and the environment. Each is imported by a child, and kept for as long as it is wanted.

use std::sync::Arc;
use std::time::SystemTime;

use serde::de::DeserializeOwned;

use super::engine::Context;
use super::{Problem, ProblemKind};
use crate::abi::SceneFeatures;
use crate::scene::{Dressing, Environment, Scene};
use crate::settings::{Asset, Overrides, Preset, Settings, Shaping};
use crate::worker::{Role, Task};

enum State<T> {
    Loading(Task<T>),
    Ready(Arc<T>),
    Failed(String),
}

struct Entry<T, S> {
    asset: Asset,
    /// What else decides the result.
    shaping: S,
    /// Its file's, when it was read.
    modified: Option<SystemTime>,
    state: State<T>,
}

fn modified(asset: &Asset) -> Option<SystemTime> {
    if let Asset::File(path) = asset { path.metadata().and_then(|about| about.modified()).ok() } else { None }
}

struct Slot<T, S> {
    wanted: Option<Entry<T, S>>,
    /// Kept until another has loaded, so that going back from a bad file costs neither a load nor the film.
    last_good: Option<Entry<T, S>>,
}

impl<T: DeserializeOwned + Send + 'static, S: Clone + PartialEq> Slot<T, S> {
    const EMPTY: Self = Self { wanted: None, last_good: None };

    fn want(&mut self, asset: &Asset, shaping: &S, role: Role, context: &Context) -> Option<Arc<T>> {
        let is_wanted = |entry: &Entry<T, S>| entry.asset == *asset && entry.shaping == *shaping;
        if !self.wanted.as_ref().is_some_and(is_wanted) {
            self.set_aside();
            self.wanted = self.last_good.take_if(|entry| is_wanted(entry) && entry.modified == modified(asset));
        }
        let entry = self.wanted.get_or_insert_with(|| Entry {
            asset: asset.clone(),
            shaping: shaping.clone(),
            modified: modified(asset),
            state: State::Loading(Task::start(&context.config.launcher, role, context.waker())),
        });
        if let State::Loading(task) = &entry.state
            && let Some(answer) = task.poll()
        {
            entry.state = answer.map_or_else(State::Failed, |loaded| State::Ready(Arc::new(loaded)));
        }
        let State::Ready(loaded) = &entry.state else { return None };
        self.last_good = None;
        Some(loaded.clone())
    }

    fn set_aside(&mut self) {
        self.last_good =
            self.wanted.take().filter(|entry| matches!(entry.state, State::Ready(_))).or(self.last_good.take());
    }

    fn is_loading(&self) -> bool {
        matches!(self.wanted, Some(Entry { state: State::Loading(_), .. }))
    }

    fn problem(&self, kind: ProblemKind) -> Option<Problem> {
        if let State::Failed(reason) = &self.wanted.as_ref()?.state { Some(Problem::new(kind, reason)) } else { None }
    }

    fn refresh(&mut self) {
        self.wanted
            .take_if(|entry| matches!(entry.state, State::Failed(_)) || entry.modified != modified(&entry.asset));
    }
}

/// All that there is to render.
#[derive(Clone)]
pub struct World {
    pub scene: Arc<Scene>,
    pub dressing: Arc<Dressing>,
    pub environment: Arc<Environment>,
}

pub struct Assets {
    scene: Slot<Scene, Shaping>,
    environment: Slot<Environment, f32>,
    dressed: Option<(Arc<Scene>, Overrides, Arc<Dressing>)>,
    /// The last that loaded, which the panels show while the same file is posed or subdivided again.
    shown: Option<(Asset, Arc<Scene>, Arc<Dressing>)>,
}

impl Assets {
    pub fn new() -> Self {
        Self { scene: Slot::EMPTY, environment: Slot::EMPTY, dressed: None, shown: None }
    }

    pub fn want(&mut self, preset: &Preset, settings: &Settings, context: &Context) -> Option<World> {
        let (mut shaping, compensation) = (Shaping::new(preset, settings), settings.number("mis_compensation"));
        // A still scene is the same at any time.
        if let Some(Entry { asset, shaping: loaded, state: State::Ready(scene), .. }) = &self.scene.wanted
            && *asset == preset.scene
            && !scene.is_animated
        {
            (shaping.time, shaping.shutter) = (loaded.time, loaded.shutter);
        }
        let scene =
            self.scene.want(&preset.scene, &shaping, Role::ImportScene(preset.scene.clone(), shaping.clone()), context);
        self.shown.take_if(|(asset, ..)| *asset != preset.scene);
        let overrides = preset.overrides();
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
            if dressing.features.contains(SceneFeatures::EMITTERS) { Asset::Nothing } else { Asset::builtin("studio") }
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
        self.dressed_scene().map(|(scene, dressing)| World { scene, dressing, environment })
    }

    pub fn shown_scene(&self) -> Option<(Arc<Scene>, Arc<Dressing>)> {
        self.shown.clone().map(|(_, scene, dressing)| (scene, dressing))
    }

    fn dressed_scene(&self) -> Option<(Arc<Scene>, Arc<Dressing>)> {
        self.dressed.as_ref().map(|(scene, _, dressing)| (scene.clone(), dressing.clone()))
    }

    pub fn is_loading(&self) -> bool {
        self.scene.is_loading() || self.environment.is_loading()
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.scene.problem(ProblemKind::Scene).into_iter().chain(self.environment.problem(ProblemKind::Environment))
    }

    /// Forgets what failed, and what has changed on disk.
    pub fn refresh(&mut self) {
        self.scene.refresh();
        self.environment.refresh();
    }
}
