//! What the kernels declare for the host to run: buffers, passes, views, stages and material parameters.
//!
//! Each list has those of every feature, whether it is on or not, so the numbers are the same in every build.

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::{Parameter, suggestion};
use crate::abi::{Buffer, Kernel, Name, PathStage, View};

/// A bit for each feature, by its place in [`super::Schema::features`].
pub type FeatureSet = u64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declared<T> {
    pub name: Name,
    /// The place of the feature that it belongs to, unless it belongs to the core.
    pub feature: Option<usize>,
    pub file: String,
    pub line: usize,
    pub is: T,
}

impl<T> Declared<T> {
    pub fn is_in(&self, features: FeatureSet) -> bool {
        self.feature.is_none_or(|index| features >> index & 1 != 0)
    }
}

pub(super) fn place_of<T>(list: &[Declared<T>], kind: &str, name: &str) -> Result<usize> {
    list.iter()
        .position(|one| *one.name == *name)
        .ok_or_else(|| anyhow!("There is no {kind} {name:?}.{}", suggestion(name, list.iter().map(|one| &*one.name))))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Per {
    Pixel,
    /// Of one launch.
    Sample,
    Render,
}

/// What fills a buffer with zeros. Each also does so to those after it, apart from `Never`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cleared {
    /// New kernels, or a scene that needs other parts of them.
    Build,
    /// Any change but one of the camera.
    Scene,
    #[default]
    Film,
    Launch,
    Never,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BufferDeclaration {
    pub element: String,
    pub per: Per,
    /// An expression in the kernels' language.
    #[serde(default = "one", deserialize_with = "expression")]
    pub count: String,
    #[serde(default)]
    pub cleared: Cleared,
    #[serde(default = "yes")]
    checkpoint: bool,
    #[serde(default = "yes")]
    read_by_paths: bool,
}

impl BufferDeclaration {
    /// Whether it gathers something from one launch to the next.
    pub fn lasts(&self) -> bool {
        self.per != Per::Sample && matches!(self.cleared, Cleared::Scene | Cleared::Film | Cleared::Never)
    }

    pub fn is_checkpointed(&self) -> bool {
        self.lasts() && self.checkpoint
    }

    /// Whether a sample can depend on those before it.
    pub fn feeds_back(&self) -> bool {
        self.lasts() && self.read_by_paths
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Moment {
    /// Right after the buffers that are [`Cleared`] then.
    Build,
    Scene,
    Film,
    /// A film starts, or goes on under other limits.
    Wake,
    BeforePaths,
    /// The paths have left their records, and the film does not have them yet.
    AfterPaths,
    Accumulate,
    /// The active pixels are counted. The window also does that before any may stop.
    Count,
    /// After a count at which pixels may stop.
    Check,
    /// Every listed pixel has had 1, 2, 4, 8 samples and so on.
    Doubling,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pass {
    pub when: Moment,
    /// One of [`Self::RANGES`], or a buffer.
    pub over: Name,
    #[serde(default)]
    cooperates: bool,
}

impl Pass {
    pub const RANGES: [&str; 4] = ["pixels", "launch_pixels", "launch_samples", "once"];
}

impl Declared<Pass> {
    pub fn kernel(&self) -> Kernel {
        Kernel { cooperates: self.is.cooperates, ..Kernel::plain(&self.name).in_blocks_of("block_size") }
    }
}

/// How a view's numbers become colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shown {
    /// With the exposure and the view transform.
    Light,
    Color,
    /// From 0 to 1.
    Share,
    /// From -1 to 1.
    Direction,
    /// Over the picture's own range.
    #[default]
    Fitted,
    Labels,
    Samples,
    Error,
    /// Only the host reads it.
    Hidden,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ViewDeclaration {
    pub function: Name,
    label: Option<String>,
    #[serde(default)]
    pub help: String,
    #[serde(default)]
    pub shown: Shown,
    /// The names of its channels as an EXR layer, a letter each. With none it is no layer.
    #[serde(default = "rgb")]
    pub channels: String,
}

impl Declared<ViewDeclaration> {
    pub fn view(&self) -> View {
        View(self.name)
    }

    pub fn label(&self) -> String {
        self.is.label.clone().unwrap_or_else(|| self.name.label())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StageDeclaration {
    /// It is a query and a landing, where any other stage is one function.
    #[serde(default)]
    pub traces_a_ray: bool,
    /// These two are expressions in the kernels' language.
    #[serde(default = "one", deserialize_with = "expression")]
    pub needed: String,
    #[serde(default = "zero", deserialize_with = "expression")]
    pub landing_lanes: String,
}

impl Declared<StageDeclaration> {
    pub fn stage(&self) -> PathStage {
        PathStage(self.name)
    }

    /// Its entry point in the split kernel.
    pub fn kernel(&self) -> Kernel {
        let setting = if self.is.traces_a_ray { "ray_block_size" } else { "shade_block_size" };
        Kernel::plain(&format!("split_{}", self.name)).in_blocks_of(setting)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    pub buffers: Vec<Declared<BufferDeclaration>>,
    pub passes: Vec<Declared<Pass>>,
    pub views: Vec<Declared<ViewDeclaration>>,
    pub stages: Vec<Declared<StageDeclaration>>,
    pub parameters: Vec<Declared<Parameter>>,
    /// For each feature: the parameter that some material must set for it to matter, if there is one.
    pub used_by: Vec<Option<Name>>,
}

impl Pipeline {
    pub fn buffer(&self, name: &str) -> Result<Buffer> {
        place_of(&self.buffers, "buffer", name).map(Buffer::Declared)
    }

    pub fn name_of(&self, buffer: Buffer) -> &str {
        match buffer {
            Buffer::Declared(index) => self.buffers.get(index).map_or("", |declared| &declared.name),
            own => Buffer::OF_THE_HOST[own.slot()].2,
        }
    }

    pub fn view_number(&self, view: View) -> Result<u32> {
        Ok(place_of(&self.views, "view", &view.0)? as u32)
    }

    pub fn view(&self, view: View) -> Option<&Declared<ViewDeclaration>> {
        self.views.iter().find(|declared| declared.name == view.0)
    }

    /// Those that a user can choose.
    pub fn shown_views(&self, features: FeatureSet) -> impl Iterator<Item = &Declared<ViewDeclaration>> {
        self.views.iter().filter(move |view| view.is_in(features) && view.is.shown != Shown::Hidden)
    }

    pub fn stage_number(&self, stage: PathStage) -> Result<u32> {
        Ok(place_of(&self.stages, "stage", &stage.0)? as u32)
    }

    /// With their numbers. The features' come just before the shadow stage, so that they can take light samples.
    pub fn stages_in_running_order(&self) -> Vec<(usize, &Declared<StageDeclaration>)> {
        in_order(&self.stages, |stage| stage.stage() == PathStage::SHADOW)
    }

    /// The entry points that trace paths, in the split kernel or else in the megakernel.
    pub fn path_kernels(&self, features: FeatureSet, split: bool) -> Vec<Kernel> {
        let stages = self.stages.iter().filter(|stage| stage.is_in(features)).map(Declared::<StageDeclaration>::kernel);
        if split { stages.collect() } else { vec![Kernel::TRACE_PATHS] }
    }

    /// Those that a render may launch, the ones that take its time first. `splits` says which kernels to count.
    pub fn kernels(&self, features: FeatureSet, splits: &[bool]) -> Vec<Kernel> {
        let paths = splits.iter().flat_map(|&split| self.path_kernels(features, split));
        let queues = Kernel::QUEUES.into_iter().filter(|_| splits.contains(&true));
        let passes = self.passes.iter().filter(|pass| pass.is_in(features)).map(Declared::<Pass>::kernel);
        paths.chain(queues).chain(passes).chain(Kernel::HELPERS).collect()
    }

    /// The features that could matter to a scene whose materials set these parameters.
    pub fn features_for(&self, is_set: impl Fn(&str) -> bool) -> FeatureSet {
        let matters = |parameter: &Option<Name>| parameter.is_none_or(|name| is_set(&name));
        self.used_by.iter().enumerate().filter(|(_, parameter)| matters(parameter)).map(|(index, _)| 1 << index).sum()
    }

    /// The first buffer through which a sample can depend on earlier ones.
    pub fn feedback(&self, features: FeatureSet) -> Option<&Declared<BufferDeclaration>> {
        self.buffers.iter().find(|buffer| buffer.is_in(features) && buffer.is.feeds_back())
    }
}

/// The core's with their numbers, and the features' just before the first of those that `comes_after` them.
pub(super) fn in_order<T>(list: &[Declared<T>], comes_after: fn(&Declared<T>) -> bool) -> Vec<(usize, &Declared<T>)> {
    let (mut core, others): (Vec<_>, Vec<_>) = list.iter().enumerate().partition(|(_, one)| one.feature.is_none());
    let place = core.iter().take_while(|(_, one)| !comes_after(one)).count();
    core.splice(place..place, others);
    core
}

/// A file may give a plain number for one.
pub(super) fn expression<'a, D: serde::Deserializer<'a>>(from: D) -> Result<String, D::Error> {
    if !from.is_human_readable() {
        return String::deserialize(from);
    }
    Ok(super::value_text(&toml::Value::deserialize(from)?).replace('\n', " "))
}

pub(super) fn one() -> String {
    "1".to_owned()
}

fn zero() -> String {
    "0".to_owned()
}

fn rgb() -> String {
    "RGB".to_owned()
}

fn yes() -> bool {
    true
}
