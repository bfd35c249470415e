//! One thing that a child imports. It is loaded again when its files change, and the old one serves meanwhile.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::engine::Context;
use super::{Mode, Problem, ProblemKind};
use crate::scene::SceneFile;
use crate::settings::Asset;
use crate::shot::{FileRole, JobFile, JobFiles};
use crate::worker::{Command, Role, Task};

pub trait Loadable: DeserializeOwned + Send + 'static {
    const ROLE: FileRole;
    /// What else decides the result.
    type Shaping: Clone + PartialEq;

    /// Beside the asset's own.
    fn files(&self) -> &[SceneFile] {
        &[]
    }

    /// Called when it is a new version of the same file.
    fn succeed(&mut self, _earlier: &Self) {}

    /// Whether its importer stays, to give it in other shapes.
    fn keeps_its_importer(&self, _: &Self::Shaping) -> bool {
        false
    }

    /// What to ask that importer for the shaping `to`, if it can give that.
    fn step(_from: &Self::Shaping, _to: &Self::Shaping) -> Option<Command> {
        None
    }
}

enum State<T> {
    Loading(Task<T>),
    Ready(Arc<T>),
    Failed(String),
}

struct Entry<T: Loadable> {
    asset: Asset,
    shaping: T::Shaping,
    importer: Option<Task<T>>,
    /// Its files, as they were when they were read.
    files: JobFiles,
    state: State<T>,
}

impl<T: Loadable> Entry<T> {
    fn loaded(&self) -> Option<&Arc<T>> {
        if let State::Ready(loaded) = &self.state { Some(loaded) } else { None }
    }

    fn is_current(&self) -> bool {
        self.files.changed().is_none()
    }
}

pub struct Slot<T: Loadable> {
    wanted: Option<Entry<T>>,
    /// Kept until another has loaded, so that going back from a bad file costs neither a load nor the film.
    last_good: Option<Entry<T>>,
}

impl<T: Loadable> Slot<T> {
    pub const EMPTY: Self = Self { wanted: None, last_good: None };

    pub fn want(&mut self, asset: &Asset, shaping: &T::Shaping, role: Role, context: &Context) -> Option<Arc<T>> {
        self.poll();
        let is_wanted = |entry: &Entry<T>| entry.asset == *asset && entry.shaping == *shaping;
        let step_from = |entry: &Entry<T>| T::step(&entry.shaping, shaping).filter(|_| entry.asset == *asset);
        // A drag or a playing clip would otherwise cancel every load, and show nothing.
        let is_on_the_way = self.is_loading() && self.wanted.as_ref().and_then(step_from).is_some();
        if !self.wanted.as_ref().is_some_and(is_wanted) && !is_on_the_way {
            self.set_aside();
            self.wanted = self.last_good.take_if(|entry| is_wanted(entry) && entry.is_current());
        }
        if self.wanted.is_none() {
            // If this load fails, it may be one of the others that gets mended.
            let earlier = self.last_good.as_ref().filter(|entry| is_wanted(entry)).and_then(Entry::loaded);
            let others = earlier.map_or(&[][..], |earlier| earlier.files());
            let files = JobFiles::default().with_asset(Some(asset), T::ROLE).with_scene_files(others).stamped_again();
            let kept = self.last_good.as_mut().filter(|entry| entry.is_current()).and_then(|entry| {
                let (step, importer) = (step_from(entry)?, entry.importer.take()?);
                importer.ask_again(step);
                Some(importer)
            });
            let task = kept.unwrap_or_else(|| Task::start(&context.config.launcher, role, context.waker()));
            self.wanted = Some(Entry {
                asset: asset.clone(),
                shaping: shaping.clone(),
                importer: None,
                files,
                state: State::Loading(task),
            });
            self.poll();
        }
        let may_stand_in = |entry: &&Entry<T>| {
            is_wanted(entry) || (context.config.mode == Mode::Window && self.is_loading() && step_from(entry).is_some())
        };
        self.wanted.iter().chain(self.last_good.iter().filter(may_stand_in)).find_map(Entry::loaded).cloned()
    }

    fn poll(&mut self) {
        let Some(entry) = &mut self.wanted else { return };
        let Some(answer) = (if let State::Loading(task) = &entry.state { task.poll() } else { None }) else { return };
        let mut loaded = match answer {
            Ok(loaded) => loaded,
            Err(reason) => return entry.state = State::Failed(reason),
        };
        let earlier =
            self.last_good.take().filter(|earlier| earlier.asset == entry.asset && earlier.shaping == entry.shaping);
        earlier.iter().filter_map(Entry::loaded).for_each(|earlier| loaded.succeed(earlier));
        entry.files = std::mem::take(&mut entry.files).with_scene_files(loaded.files());
        let keeps_its_importer = loaded.keeps_its_importer(&entry.shaping);
        if let State::Loading(task) = std::mem::replace(&mut entry.state, State::Ready(Arc::new(loaded))) {
            entry.importer = keeps_its_importer.then_some(task);
        }
    }

    /// What has loaded for `asset`, and its shaping.
    pub fn loaded_for(&self, asset: &Asset) -> Option<(&Arc<T>, &T::Shaping)> {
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
