//! Which kernels render: the saved ones if they work, and otherwise the last that did.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::assets::World;
use super::engine::{Context, Input};
use super::{Comparison, Mode, Problem, ProblemKind, Request};
use crate::device::{self, Build, CompileError, DeviceInfo, Recipe};
use crate::files;
use crate::settings::{Schema, refresh_headers};
use crate::source::{KernelTree, TreeWatcher, parse_diagnostics};
use crate::worker::{Role, Task};

/// How many earlier sources, and how many outcomes of builds, are remembered.
const GOOD_SOURCES: usize = 8;
const OUTCOMES: usize = 64;

pub type Runnable = Arc<(Recipe, Build)>;

#[derive(Clone, PartialEq)]
struct Source {
    tree: Arc<KernelTree>,
    schema: Arc<Schema>,
    flags: Vec<String>,
}

impl Source {
    fn shipped() -> Self {
        Self { tree: KernelTree::shipped(), schema: Schema::shipped(), flags: Vec::new() }
    }
}

#[derive(Clone, PartialEq)]
struct Target {
    device: String,
    recipe: Recipe,
}

type Compile = (Target, Task<Result<Build, CompileError>>);

#[derive(Default)]
pub struct Selection {
    pub runnable: Option<Runnable>,
    pub problem: Option<Problem>,
}

pub struct Kernels {
    folder: Option<PathBuf>,
    snapshot: Option<Arc<KernelTree>>,
    watcher: Option<TreeWatcher>,
    /// The newest snapshot whose declarations are valid, and what is wrong with any newer one.
    saved: Source,
    unreadable: Option<Problem>,
    /// Those that have rendered, the newest last.
    good: Vec<Source>,
    outcomes: Vec<(Target, Result<Runnable, Problem>)>,
    compiling: Option<Compile>,
    /// A quick build of the same, or the other feature set once nothing else is compiling.
    compiling_beside: Option<Compile>,
    pub comparison: Comparison,
    pub compiles: u64,
    /// When the save was noticed that has not had a picture yet.
    saved_at: Option<Instant>,
}

impl Kernels {
    pub fn new() -> Self {
        Self {
            folder: None,
            snapshot: None,
            watcher: None,
            saved: Source::shipped(),
            unreadable: None,
            good: Vec::new(),
            outcomes: Vec::new(),
            compiling: None,
            compiling_beside: None,
            comparison: Comparison::default(),
            compiles: 0,
            saved_at: None,
        }
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.saved.schema
    }

    pub fn compiling_since(&self) -> Option<Instant> {
        self.compiling.as_ref().map(|(_, task)| task.started)
    }

    pub fn follow(&mut self, request: &Request, context: &Context) {
        self.saved.flags.clone_from(&request.compiler_flags);
        if self.folder == request.kernel_folder && self.snapshot == request.kernel_snapshot {
            return;
        }
        (self.folder, self.snapshot) = (request.kernel_folder.clone(), request.kernel_snapshot.clone());
        self.watcher = None;
        let Some(folder) = self.folder.clone() else {
            self.take_saved(Ok(self.snapshot.clone().unwrap_or_else(KernelTree::shipped)));
            self.saved_at = None;
            return;
        };

        // Watch first, so that no save falls between the reading and the watching.
        let (inputs, watched) = (context.inputs.clone(), folder.clone());
        let watcher = (context.config.mode != Mode::Once)
            .then(|| {
                TreeWatcher::start(&folder, move |tree| {
                    _ = inputs.send(Input::Saved(watched.clone(), tree.map(Arc::new)))
                })
            })
            .transpose();
        let tree = watcher.map(|watcher| self.watcher = watcher).and_then(|()| KernelTree::read(&folder));
        self.take_saved(tree.map(Arc::new));
        self.saved_at = None;
    }

    pub fn saved(&mut self, folder: &Path, tree: anyhow::Result<Arc<KernelTree>>) {
        if self.folder.as_deref() == Some(folder) {
            self.take_saved(tree);
        }
    }

    pub fn saved_tree(&self) -> &Arc<KernelTree> {
        &self.saved.tree
    }

    fn take_saved(&mut self, tree: anyhow::Result<Arc<KernelTree>>) {
        let read = tree.map_err(|error| Problem::new(ProblemKind::Kernel, format!("{error:#}"))).and_then(|tree| {
            match Schema::read(&tree).map(Arc::new) {
                Ok(schema) => Ok((tree, schema)),
                Err(diagnostic) => Err(Problem {
                    diagnostics: vec![diagnostic],
                    ..Problem::new(
                        ProblemKind::Kernel,
                        "The kernels' declarations cannot be read. Fix the file and save it.",
                    )
                }),
            }
        });
        if let (Some(folder), Ok((tree, schema))) = (&self.folder, &read) {
            refresh_headers(folder, tree, schema);
        }
        self.unreadable = read.as_ref().err().cloned();
        if let Some((tree, schema)) = read.ok().filter(|(tree, _)| tree.hash() != self.saved.tree.hash()) {
            (self.saved.tree, self.saved.schema, self.saved_at) = (tree, schema, Some(Instant::now()));
        }
    }

    /// The best that can run now. It starts the compile of anything better.
    pub fn select(&mut self, request: &Request, device: &DeviceInfo, world: &World, context: &Context) -> Selection {
        self.collect_compiles(device, context);
        self.comparison.use_device(&device.id);
        let beside = self.compiling_beside.take();
        self.comparison.is_compiling = request.compares_feature_sets;
        let mut selection = Selection { runnable: None, problem: self.unreadable.clone() };
        let mut sources = Vec::from_iter(self.unreadable.is_none().then(|| self.saved.clone()));
        if context.config.mode == Mode::Window {
            sources.extend(self.good.iter().rev().cloned().chain([Source::shipped()]));
        }

        for source in sources {
            let target_for = |request: &Request| {
                let settings = request.settings(&source.schema, Some(device));
                let recipe = Recipe::new(&source.tree, &settings, Some(world.features()))
                    .keeping(world.needed_features(&source.schema))
                    .with_flags(&source.flags, context.config.debug_worker)
                    .with_tools(request.needs_debug_build(&settings, &source.tree));
                Target { device: device.id.clone(), recipe }
            };
            let target = target_for(request);
            match self.outcome(&target, context) {
                Some(Err(problem)) => _ = selection.problem.get_or_insert(problem),
                Some(Ok(runnable)) => {
                    self.compiling = None;
                    self.comparison.note(runnable.0.experimental, Some(&runnable));
                    if request.compares_feature_sets {
                        let other = if runnable.0.experimental { "supported" } else { "experimental" };
                        let target = target_for(&request.with([("feature_set", other.into())]));
                        self.compare_with(target, beside, device, context);
                    }
                    return Selection { runnable: Some(runnable), ..selection };
                }
                None => {
                    let is_window = context.config.mode == Mode::Window;
                    let meanwhile = is_window.then(|| self.meanwhile(&target, beside, device, context)).flatten();
                    self.compile(target, device, context);
                    return Selection { runnable: meanwhile, ..selection };
                }
            }
        }
        self.compiling = None;
        selection
    }

    /// What can show a picture until `target` has compiled.
    fn meanwhile(
        &mut self,
        target: &Target,
        under_way: Option<Compile>,
        device: &DeviceInfo,
        context: &Context,
    ) -> Option<Runnable> {
        linked(&target.recipe, device).filter(|_| target.recipe.fits_a_general_build()).or_else(|| {
            let quick = Target { recipe: target.recipe.quick(device)?, ..target.clone() };
            self.compile_beside(quick, under_way, device, context)?.ok()
        })
    }

    fn compare_with(&mut self, target: Target, under_way: Option<Compile>, device: &DeviceInfo, context: &Context) {
        let experimental = target.recipe.experimental;
        if let Some(outcome) = self.compile_beside(target, under_way, device, context) {
            self.comparison.is_compiling = false;
            self.comparison.note(experimental, outcome.as_ref().ok());
        }
    }

    /// Its outcome, once there is one.
    fn compile_beside(
        &mut self,
        target: Target,
        under_way: Option<Compile>,
        device: &DeviceInfo,
        context: &Context,
    ) -> Option<Result<Runnable, Problem>> {
        let outcome = self.outcome(&target, context);
        if outcome.is_none() {
            let under_way = under_way.filter(|(compiling, _)| *compiling == target);
            self.compiling_beside = Some(under_way.unwrap_or_else(|| start_compile(target, device, context)));
        }
        outcome
    }

    fn outcome(&self, target: &Target, context: &Context) -> Option<Result<Runnable, Problem>> {
        let known = self.outcomes.iter().rev().find(|(known, _)| known == target).map(|(_, outcome)| outcome.clone());
        let is_remote = device::split_wish(&target.device).1.is_some();
        // The cache may have been cleared since.
        let known =
            known.filter(|outcome| outcome.as_ref().map_or(true, |runnable| is_remote || runnable.1.binary.exists()));
        let has_hung =
            || self.hang_marker(&target.recipe.tree, &target.device, context).is_some_and(|marker| marker.exists());
        let message = "These kernels hung the last time that they ran, so they have not been started. \
            Fix them, or restart the render to run them anyway.";
        known.or_else(|| has_hung().then(|| Err(Problem::new(ProblemKind::HeldKernel, message))))
    }

    /// The file that warns the next window. Only the folder's own kernels have one, so others can stand in.
    fn hang_marker(&self, tree: &KernelTree, device: &str, context: &Context) -> Option<PathBuf> {
        let applies =
            context.config.mode == Mode::Window && self.folder.is_some() && tree.hash() == self.saved.tree.hash();
        let name = || blake3::hash(format!("{:?}", (tree.hash(), device, &self.saved.flags)).as_bytes()).to_hex();
        applies.then(|| context.config.folders.cache.join("hung").join(name().as_str()))
    }

    fn remember(&mut self, target: Target, outcome: Result<Runnable, Problem>) {
        self.outcomes.drain(..self.outcomes.len().saturating_sub(OUTCOMES));
        self.outcomes.push((target, outcome));
    }

    /// It replaces, and so cancels, any other compile.
    fn compile(&mut self, target: Target, device: &DeviceInfo, context: &Context) {
        if self.compiling.as_ref().is_none_or(|(compiling, _)| *compiling != target) {
            self.compiling = Some(start_compile(target, device, context));
            self.compiles += 1;
        }
    }

    fn collect_compiles(&mut self, device: &DeviceInfo, context: &Context) {
        let finished = [&mut self.compiling, &mut self.compiling_beside].map(|compile| {
            let answer = compile.as_ref().filter(|(target, _)| target.device == device.id)?.1.poll()?;
            Some((compile.take()?.0, answer.unwrap_or_else(|crash| Err(CompileError::Unavailable(crash)))))
        });
        finished.into_iter().flatten().for_each(|(target, answer)| self.take_in(target, answer, device, context));
    }

    fn take_in(&mut self, target: Target, answer: Result<Build, CompileError>, device: &DeviceInfo, context: &Context) {
        let outcome = match answer {
            // A listing on another machine cannot be opened here.
            Ok(build) => Ok(Arc::new((
                target.recipe.clone(),
                Build { listing: build.listing.filter(|_| device.host.is_none()), ..build },
            ))),
            Err(CompileError::Unavailable(reason)) => {
                linked(&target.recipe, device).ok_or_else(|| Problem::new(ProblemKind::Kernel, reason))
            }
            Err(CompileError::Source(log)) => {
                let diagnostics = parse_diagnostics(&log, &target.recipe.tree);
                let message = if diagnostics.is_empty() {
                    CompileError::Source(log.trim().to_owned()).to_string()
                } else {
                    "The kernels do not compile. Fix them and save.".to_owned()
                };
                if context.config.mode == Mode::Window && !target.recipe.is_quick {
                    log.lines().take(200).for_each(&*context.config.launcher.log);
                }
                Err(Problem { diagnostics, ..Problem::new(ProblemKind::Kernel, message) })
            }
        };
        self.remember(target, outcome);
    }

    /// For when there is nothing to compile for.
    pub fn stop_compiling(&mut self) {
        (self.compiling, self.compiling_beside) = (None, None);
    }

    pub fn cancel_compile(&mut self) {
        if let Some((target, _)) = self.compiling.take() {
            self.remember(
                target,
                Err(Problem::new(
                    ProblemKind::Kernel,
                    "The compile was cancelled. Restart the render to compile again.",
                )),
            );
        }
    }

    /// Call this when a recipe has given a picture. The first time after a save, it returns when that save was.
    pub fn proved(&mut self, recipe: &Recipe) -> Option<Instant> {
        let source = Source { tree: recipe.tree.clone(), schema: recipe.schema.clone(), flags: recipe.flags.clone() };
        self.good.retain(|good| *good != source);
        self.good.drain(..self.good.len().saturating_sub(GOOD_SOURCES));
        self.good.push(source);
        self.saved_at.take_if(|_| recipe.tree.hash() == self.saved.tree.hash())
    }

    pub fn blame(&mut self, recipe: &Recipe, device: &DeviceInfo, message: String, has_hung: bool, context: &Context) {
        if let Some(marker) = self.hang_marker(&recipe.tree, &device.id, context).filter(|_| has_hung) {
            // Without the marker the next start merely hangs again, which is no reason to hide this message.
            files::write_own_file(&marker, b"").ok();
        }
        self.remember(
            Target { device: device.id.clone(), recipe: recipe.clone() },
            Err(Problem::new(ProblemKind::Kernel, message)),
        );
    }

    pub fn retry(&mut self, device: Option<&DeviceInfo>, context: &Context) {
        self.outcomes.retain(|(_, outcome)| outcome.is_ok());
        if let Some(marker) = device.and_then(|device| self.hang_marker(&self.saved.tree, &device.id, context)) {
            std::fs::remove_file(marker).ok();
        }
    }
}

fn start_compile(target: Target, device: &DeviceInfo, context: &Context) -> Compile {
    let role = Role::Compile { job: target.recipe.job(device), cache: context.config.folders.cache.clone() };
    (target, Task::start(&context.config.launcher, role, context.waker()))
}

fn linked(recipe: &Recipe, device: &DeviceInfo) -> Option<Runnable> {
    recipe.linked_build(device).map(|build| Arc::new((recipe.clone(), build)))
}
