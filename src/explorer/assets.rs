//! The scene and the environment. Each is imported by a child, and kept for as long as it is wanted.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::engine::Context;
use super::{Problem, ProblemKind};
use crate::abi::SceneFeatures;
use crate::scene::{Dressing, Environment, Scene};
use crate::settings::{Asset, Overrides, Preset};
use crate::worker::{Role, Task};

enum State<T> {
    Loading(Task<T>),
    Ready(Arc<T>),
    Failed(String),
}

struct Slot<T>(Option<(Asset, State<T>)>);

impl<T: DeserializeOwned + Send + 'static> Slot<T> {
    fn want(&mut self, asset: &Asset, role: fn(Asset) -> Role, context: &Context) -> Option<Arc<T>> {
        self.0.take_if(|(held, _)| held != asset);
        let start = || {
            (asset.clone(), State::Loading(Task::start(&context.config.launcher, role(asset.clone()), context.waker())))
        };
        let (_, state) = self.0.get_or_insert_with(start);
        if let State::Loading(task) = state
            && let Some(answer) = task.poll()
        {
            *state = answer.map_or_else(State::Failed, |loaded| State::Ready(Arc::new(loaded)));
        }
        if let State::Ready(loaded) = state { Some(loaded.clone()) } else { None }
    }

    fn is_loading(&self) -> bool {
        matches!(self.0, Some((_, State::Loading(_))))
    }

    fn problem(&self, kind: ProblemKind) -> Option<Problem> {
        if let Some((_, State::Failed(reason))) = &self.0 { Some(Problem::new(kind, reason)) } else { None }
    }

    fn retry(&mut self) {
        self.0.take_if(|(_, state)| matches!(state, State::Failed(_)));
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
    scene: Slot<Scene>,
    environment: Slot<Environment>,
    dressed: Option<(Arc<Scene>, Overrides, Arc<Dressing>)>,
}

impl Assets {
    pub fn new() -> Self {
        Self { scene: Slot(None), environment: Slot(None), dressed: None }
    }

    pub fn want(&mut self, preset: &Preset, context: &Context) -> Option<World> {
        let scene = self.scene.want(&preset.scene, Role::ImportScene, context);
        let overrides = preset.overrides();
        self.dressed.take_if(|(dressed, worn, _)| {
            scene.as_ref().is_none_or(|scene| !Arc::ptr_eq(scene, dressed)) || *worn != overrides
        });
        if let Some(scene) = scene.filter(|_| self.dressed.is_none()) {
            let dressing = Arc::new(Dressing::new(&scene, &overrides));
            self.dressed = Some((scene, overrides, dressing));
        }

        // A stated environment loads beside the scene. Otherwise it depends on whether the scene has a light.
        let automatic = |(_, dressing): (_, Arc<Dressing>)| {
            if dressing.features.contains(SceneFeatures::EMITTERS) { Asset::Nothing } else { Asset::builtin("studio") }
        };
        let Some(wanted) = preset.environment.clone().or_else(|| self.dressed_scene().map(automatic)) else {
            self.environment.0 = None;
            return None;
        };
        let environment = self.environment.want(&wanted, Role::ImportEnvironment, context)?;
        self.dressed_scene().map(|(scene, dressing)| World { scene, dressing, environment })
    }

    pub fn dressed_scene(&self) -> Option<(Arc<Scene>, Arc<Dressing>)> {
        self.dressed.as_ref().map(|(scene, _, dressing)| (scene.clone(), dressing.clone()))
    }

    pub fn is_loading(&self) -> bool {
        self.scene.is_loading() || self.environment.is_loading()
    }

    pub fn problems(&self) -> impl Iterator<Item = Problem> {
        self.scene.problem(ProblemKind::Scene).into_iter().chain(self.environment.problem(ProblemKind::Environment))
    }

    pub fn retry(&mut self) {
        self.scene.retry();
        self.environment.retry();
    }
}
