//! A feature, and the declarations that only a compile or the self-tests need: lobes, hooks and tests.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Table, Value};

use super::pipeline::{expression, one};
use super::{Amount, MaterialOverride, Tier};
use crate::abi::Name;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Feature {
    pub title: Option<String>,
    /// A sentence for its card.
    #[serde(default)]
    pub purpose: String,
    /// For its setting, if that should say more.
    pub help: Option<String>,
    #[serde(default = "experimental")]
    pub tier: Tier,
    /// Whether its switch starts on.
    #[serde(default)]
    pub default: bool,
    /// The setting of which it is one choice. Otherwise it gets a switch of its own name.
    pub choice_of: Option<Name>,
    /// A parameter. The feature is left out of a scene in which every material has 0 for it.
    pub used_by: Option<Name>,
    /// An expression in the kernels' language, which must hold too.
    #[serde(default = "one", deserialize_with = "expression")]
    pub needed: String,
    /// It is not meant to change the look. Its settings are then not meant to either.
    #[serde(default)]
    pub changes_only_noise: bool,
    /// It converges to another picture than the true one.
    #[serde(default)]
    pub biased: bool,
    /// The type of the field that it adds to each of the kernels' structs.
    #[serde(default)]
    pub fields: BTreeMap<Name, String>,
}

fn experimental() -> Tier {
    Tier::Experimental
}

impl super::Declared<Feature> {
    pub fn title(&self) -> String {
        self.is.title.clone().unwrap_or_else(|| self.name.label())
    }

    /// The setting that turns it on, and the value that does.
    pub fn switch(&self) -> (String, Value) {
        match self.is.choice_of {
            Some(setting) => (setting.into(), (*self.name).into()),
            None => (self.name.into(), true.into()),
        }
    }

    pub fn folder(&self) -> String {
        format!("features/{}", self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LobeKind {
    Diffuse,
    Glossy,
    Transmission,
    Subsurface,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lobe {
    pub kind: LobeKind,
    /// An expression in the kernels' language.
    #[serde(default = "one", deserialize_with = "expression")]
    pub needed: String,
    /// It lies over all others, where a feature's lobe otherwise lies just over the last of the core's.
    #[serde(default)]
    pub on_top: bool,
}

/// A place where features attach, and those that have a function for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Hook {
    pub name: String,
    pub features: Vec<usize>,
}

/// It has one of `lobe`, `lights` and `expect`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TestDeclaration {
    /// The lobe that gets the chi-square, energy and reciprocity tests.
    pub lobe: Option<Name>,
    /// The lobe is scaled by a function of the view, as energy compensation does, and is reciprocal apart from that.
    #[serde(default)]
    pub scaled_by_view: bool,
    /// The light sampler gets the chi-square test.
    #[serde(default)]
    pub lights: bool,
    /// The mean of a picture of `scene`.
    pub expect: Option<Expected>,
    #[serde(default)]
    pub scene: TestScene,
    /// Relative.
    #[serde(default = "one_percent")]
    pub tolerance: f64,
    /// Changes to a white plastic.
    #[serde(default)]
    pub material: MaterialOverride,
    #[serde(default)]
    pub settings: Table,
}

fn one_percent() -> f64 {
    0.01
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(untagged, expecting = "give a number, three of them in brackets, or \"unchanged\"")]
pub enum Expected {
    Mean(Amount),
    Word(Unchanged),
}

/// The mean is that of the same picture with the feature off.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unchanged {
    Unchanged,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestScene {
    /// A ball of the material under an even sky of 1.
    #[default]
    Furnace,
    /// The material among other things, under lamps and a sky.
    StillLife,
    /// The inside of a closed box of the material, which also emits 1.
    Enclosure,
}
