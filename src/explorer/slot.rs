//! One thing that a child imports. It is loaded again when its files change, and the old one serves meanwhile.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::engine::Context;
use super::{Problem, ProblemKind};
use crate::scene::SceneFile;
use crate::settings::Asset;
use crate::shot::{FileRole, JobFile, JobFiles};
use crate::worker::{Role, Task};

pub trait Loadable: DeserializeOwned + Send + 'static {
    const ROLE: FileRole;

    /// Beside the asset's own.
    fn files(&self) -> &[SceneFile] {
        &[]
    }

    /// Called when it is a new version of the same file.
    fn succeed(&mut self, _earlier: &Self) {}
}

enum State<T> {
    Loading(Task<T>),
    Ready(Arc<T>),
    Failed(String),
}

struct Entry<T, S> {
    asset: Asset,
    /// What else decides the result.
    shaping: S,
    /// Its files, as they were when they were read.
    files: JobFiles,
    state: State<T>,
}

impl<T, S> Entry<T, S> {
    fn loaded(&self) -> Option<&Arc<T>> {
        if let State::Ready(loaded) = &self.state { Some(loaded) } else { None }
    }

    fn is_current(&self) -> bool {
        self.files.changed().is_none()
    }
}

pub struct Slot<T, S> {
    wanted: Option<Entry<T, S>>,
    /// Kept until another has loaded, so that going back from a bad file costs neither a load nor the film.
    last_good: Option<Entry<T, S>>,
}

impl<T: Loadable, S: Clone + PartialEq> Slot<T, S> {
    pub const EMPTY: Self = Self { wanted: None, last_good: None };

    pub fn want(&mut self, asset: &Asset, shaping: &S, role: Role, context: &Context) -> Option<Arc<T>> {
        let is_wanted = |entry: &Entry<T, S>| entry.asset == *asset && entry.shaping == *shaping;
        if !self.wanted.as_ref().is_some_and(is_wanted) {
            self.set_aside();
            self.wanted = self.last_good.take_if(|entry| is_wanted(entry) && entry.is_current());
        }
        let earlier = self.last_good.as_ref().filter(|entry| is_wanted(entry)).and_then(Entry::loaded).cloned();
        let entry = self.wanted.get_or_insert_with(|| {
            // If this load fails, it may be one of the others that gets mended.
            let others = earlier.as_ref().map_or(&[][..], |earlier| earlier.files());
            let files = JobFiles::default().with_asset(Some(asset), T::ROLE).with_scene_files(others).stamped_again();
            let state = State::Loading(Task::start(&context.config.launcher, role, context.waker()));
            Entry { asset: asset.clone(), shaping: shaping.clone(), files, state }
        });
        if let State::Loading(task) = &entry.state
            && let Some(answer) = task.poll()
        {
            entry.state = answer.map_or_else(State::Failed, |mut loaded| {
                earlier.iter().for_each(|earlier| loaded.succeed(earlier));
                entry.files = std::mem::take(&mut entry.files).with_scene_files(loaded.files());
                State::Ready(Arc::new(loaded))
            });
        }
        let loaded = entry.loaded().cloned();
        self.last_good.take_if(|_| loaded.is_some());
        loaded.or(earlier)
    }

    /// What has loaded for `asset`, and its shaping.
    pub fn loaded_for(&self, asset: &Asset) -> Option<(&Arc<T>, &S)> {
        self.wanted
            .iter()
            .chain(&self.last_good)
            .filter(|entry| entry.asset == *asset)
            .find_map(|entry| Some((entry.loaded()?, &entry.shaping)))
    }

    pub fn set_aside(&mut self) {
        self.last_good = self.wanted.take().filter(|entry| entry.loaded().is_some()).or(self.last_good.take());
    }

    pub fn is_loading(&self) -> bool {
        matches!(self.wanted, Some(Entry { state: State::Loading(_), .. }))
    }

    pub fn problem(&self, kind: ProblemKind) -> Option<Problem> {
        if let State::Failed(reason) = &self.wanted.as_ref()?.state { Some(Problem::new(kind, reason)) } else { None }
    }

    pub fn files(&self) -> impl Iterator<Item = &JobFile> {
        self.wanted.iter().flat_map(|entry| entry.files.iter())
    }

    /// Forgets what has changed on disk, and with `retries` also what failed.
    pub fn refresh(&mut self, retries: bool) {
        if self
            .wanted
            .as_ref()
            .is_some_and(|entry| !entry.is_current() || (retries && matches!(entry.state, State::Failed(_))))
        {
            self.set_aside();
        }
    }
}
