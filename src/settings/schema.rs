//! All that a kernel folder declares, and which values each setting takes.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Table, Value};

use super::{Declared, Feature, Hook, Lobe, Pipeline, TestDeclaration, suggestion};
use crate::abi::{MAX_OPTIONS, Name};
use crate::source::{Diagnostic, KernelTree};

/// The settings that the host reads itself.
const NEEDED_BY_THE_HOST: &[(&str, Kind)] = &[
    ("feature_set", Kind::Choice),
    ("samples", Kind::Int),
    ("first_sample", Kind::Int),
    ("adaptive", Kind::Bool),
    ("adaptive_threshold", Kind::Float),
    ("width", Kind::Int),
    ("height", Kind::Int),
    ("exposure", Kind::Float),
    ("view_transform", Kind::Choice),
    ("fast_math", Kind::Bool),
    ("block_size", Kind::Int),
    ("kernel_timeout", Kind::Float),
    ("kernel", Kind::Choice),
    ("debug_build", Kind::Choice),
    ("path_block_size", Kind::Int),
    ("ray_block_size", Kind::Int),
    ("shade_block_size", Kind::Int),
    ("queue_block_size", Kind::Int),
    ("split_paths", Kind::Int),
    ("sort_by_material", Kind::Bool),
    ("half_images", Kind::Bool),
    ("mis_compensation", Kind::Float),
    ("frame", Kind::Float),
    ("frame_rate", Kind::Float),
    ("shutter", Kind::Float),
];

/// What any knob takes for the device's own value.
pub const AUTO: &str = "auto";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Bool,
    Int,
    Float,
    Choice,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    #[default]
    Supported,
    Experimental,
}

/// What a change to a setting costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Applies {
    /// A compile-time constant: a new build.
    Build,
    /// The same, but a constant in general builds too, as a block size must be.
    Tuning,
    /// A run-time value that changes the samples: a restart.
    #[default]
    Render,
    /// A run-time value that changes only how many are taken, or how: the render continues.
    Schedule,
    /// The kernels do not see it.
    Host,
}

/// What a setting has a say in, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Affects {
    /// What is pictured. A reference picture holds for as long as these stay.
    Subject,
    /// The value of each sample. A film holds for as long as these stay too.
    Samples,
    /// How many samples are taken. With those above, these tell one job from another.
    Amount,
    /// How soon they come.
    Speed,
    /// How the result is shown or watched over.
    Display,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    #[serde(skip)]
    pub name: String,
    /// The place of the feature that declares it, or whose switch it is.
    #[serde(skip)]
    pub feature: Option<usize>,
    #[serde(default)]
    pub label: String,
    #[serde(default = "default_group")]
    pub group: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub default: Value,
    #[serde(default)]
    pub help: String,
    pub range: Option<[f64; 2]>,
    /// What a whole number must be a multiple of.
    pub step: Option<std::num::NonZeroU32>,
    #[serde(default)]
    pub logarithmic: bool,
    #[serde(default)]
    pub choices: Vec<String>,
    #[serde(default)]
    pub choice_labels: BTreeMap<String, String>,
    #[serde(default)]
    pub experimental_choices: Vec<String>,
    #[serde(default)]
    pub tier: Tier,
    #[serde(default)]
    pub applies: Applies,
    affects: Option<Affects>,
    /// It is not meant to change the look, so a comparison calls any difference a bias.
    #[serde(default)]
    pub changes_only_noise: bool,
    /// The values that other settings must have for this one to matter.
    #[serde(default)]
    pub needs: Table,
    /// What the device must be able to do for this one to matter.
    pub ability: Option<String>,
    /// The values that `tune` tries. A setting that has some is a knob.
    #[serde(default)]
    pub sweep: Vec<Value>,
    /// Defaults by architecture, back end or kind of device.
    #[serde(default)]
    pub per_device: Table,
}

fn default_group() -> String {
    "Playground".to_owned()
}

#[derive(Debug, Default, PartialEq)]
pub struct Schema {
    pub(super) settings: IndexMap<String, Setting>,
    pub features: Vec<Declared<Feature>>,
    pub pipeline: Arc<Pipeline>,
    pub lobes: Vec<Declared<Lobe>>,
    pub hooks: Vec<Hook>,
    /// The names by which features add fields to the kernels' structs.
    pub extensible_structs: Vec<Name>,
    pub tests: Vec<Declared<TestDeclaration>>,
    pub warnings: Vec<Diagnostic>,
}

impl Schema {
    pub fn shipped() -> Arc<Self> {
        static SCHEMA: LazyLock<Arc<Schema>> =
            LazyLock::new(|| Arc::new(Schema::read(&KernelTree::shipped()).unwrap_or_else(|error| panic!("{error}"))));
        SCHEMA.clone()
    }

    pub(super) fn check_settings_of_the_host(&self) -> Result<()> {
        for (name, kind) in NEEDED_BY_THE_HOST {
            let is_there = self.find(name).is_some_and(|setting| setting.kind == *kind);
            ensure!(is_there, "The program needs [{name}], of type {kind:?}. Put it back.");
        }
        Ok(())
    }

    /// Gives a feature its switch: a setting of its own name, or a choice of another setting.
    pub(super) fn add_switch(&mut self, feature: &Declared<Feature>) -> Result<()> {
        let (name, Feature { tier, default, purpose, help, .. }) = (feature.name.to_string(), &feature.is);
        ensure!(!default || *tier == Tier::Supported, "Only a feature with tier = \"supported\" can start on.");
        let Some(owner) = feature.is.choice_of else {
            let help = help.as_ref().unwrap_or(purpose).clone();
            let switch: Setting =
                toml::toml! { type = "bool" default = false applies = "build" group = "Features" }.try_into()?;
            let switch = Setting { label: feature.title(), default: (*default).into(), tier: *tier, help, ..switch };
            self.add(name.clone(), Setting { changes_only_noise: feature.is.changes_only_noise, ..switch }, None)?;
            self.settings[&name].feature = feature.feature;
            return Ok(());
        };
        let is_fit =
            self.get(&owner).map(|setting| setting.kind == Kind::Choice && setting.applies == Applies::Build)?;
        ensure!(is_fit, "choice_of needs a choice with applies = \"build\", which {owner} is not.");
        let setting = &mut self.settings[&*owner];
        ensure!(!setting.choices.contains(&name), "{owner} has a choice {name:?} already. Rename the folder.");
        setting.choices.push(name.clone());
        setting.choice_labels.insert(name.clone(), feature.title());
        setting.experimental_choices.extend((*tier == Tier::Experimental).then_some(name));
        Ok(())
    }

    /// A feature's setting matters only while the feature is on, and is on its card unless it names a group.
    pub(super) fn add(&mut self, name: String, setting: Setting, feature: Option<usize>) -> Result<()> {
        let mut setting = Setting { name: name.clone(), feature, ..setting };
        ensure!(!self.settings.contains_key(&name), "There is a setting {name:?} already. Choose another name.");
        ensure!(
            setting.applies == Applies::Host || self.of_the_kernels().count() < MAX_OPTIONS,
            "There is room for {MAX_OPTIONS} settings that kernels read. Remove one."
        );
        if let Some(feature) = feature.map(|index| &self.features[index]) {
            setting.needs.extend([feature.switch()]);
            setting.changes_only_noise |= feature.is.changes_only_noise;
            setting.tier = if setting.is_knob() { setting.tier } else { feature.is.tier };
            setting.group = if setting.group == default_group() { "Features".to_owned() } else { setting.group };
        }
        // Names become part of the generated header.
        for word in setting.choices.iter().chain([&name]) {
            let is_plain =
                !word.is_empty() && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
            ensure!(is_plain, "{word:?} must be written with a to z, 0 to 9 and _ alone.");
        }
        match (setting.kind, setting.range) {
            (Kind::Int | Kind::Float, None) => bail!("{name} needs `range = [low, high]`."),
            (Kind::Int, Some([low, high])) => {
                ensure!(low >= i32::MIN.into() && high <= i32::MAX.into(), "The range of {name} must fit in 32 bits.")
            }
            _ => {}
        }
        ensure!(
            setting.is_knob() || setting.per_device.is_empty(),
            "{name} has `per_device`, and so needs a `sweep` of values to try."
        );
        setting.default = setting.accept_value(&setting.default)?;
        setting.sweep = setting.sweep.iter().map(|value| setting.accept_value(value)).collect::<Result<_>>()?;
        for (kind, value) in setting.per_device.clone() {
            let is_known = ["cuda", "opencl", "gpu", "cpu"].contains(&kind.as_str()) || kind.starts_with("sm_");
            ensure!(
                is_known,
                "per_device takes an architecture such as sm_90, cuda, opencl, gpu or cpu, not {kind:?}."
            );
            let value = setting.accept_value(&value)?;
            setting.per_device.insert(kind, value);
        }
        if setting.label.is_empty() {
            setting.label = capitalised(&name);
        }
        self.settings.insert(name, setting);
        Ok(())
    }

    /// Checks the needs of the setting at `index`, once all have been declared.
    pub(super) fn settle_needs(&mut self, index: usize) -> Result<()> {
        let accepted = |(other, value): (&String, &Value)| Ok((other.clone(), self.get(other)?.accept(value)?));
        self.settings[index].needs = self.settings[index].needs.iter().map(accepted).collect::<Result<_>>()?;
        Ok(())
    }

    /// Those that kernels can read, in the order of `KernelParams::options`.
    pub fn of_the_kernels(&self) -> impl Iterator<Item = &Setting> {
        self.iter().filter(|setting| setting.applies != Applies::Host)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.settings.values()
    }

    pub fn find(&self, name: &str) -> Option<&Setting> {
        self.settings.get(name)
    }

    /// The same, with an error that suggests another name.
    pub fn get(&self, name: &str) -> Result<&Setting> {
        self.settings.get(name).ok_or_else(|| {
            anyhow!("There is no setting {name:?}.{}", suggestion(name, self.settings.keys().map(String::as_str)))
        })
    }

    pub fn knobs(&self) -> impl Iterator<Item = &Setting> {
        self.iter().filter(|setting| setting.is_knob())
    }

    /// The knobs' values for a device, whose `kinds` come the most specific first. What `tune` has `kept` wins.
    pub fn device_defaults(&self, kinds: &[String], kept: Option<&Table>) -> Table {
        let value = |knob: &Setting| {
            let kept = kept.and_then(|kept| knob.accept_value(kept.get(&knob.name)?).ok());
            kept.or_else(|| kinds.iter().find_map(|kind| knob.per_device.get(kind)).cloned())
        };
        self.knobs().filter_map(|knob| Some((knob.name.clone(), value(knob)?))).collect()
    }

    /// The groups, in the order of their first setting.
    pub fn groups(&self) -> Vec<&str> {
        self.iter().map(|setting| setting.group.as_str()).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

impl Setting {
    /// The value in its proper type and spelling, from however a file or the command line gave it.
    pub fn accept(&self, value: &Value) -> Result<Value> {
        let is_auto = self.is_knob() && value_text(value).trim().eq_ignore_ascii_case(AUTO);
        if is_auto { Ok(AUTO.into()) } else { self.accept_value(value) }
    }

    pub fn is_knob(&self) -> bool {
        !self.sweep.is_empty()
    }

    pub fn affects(&self) -> Affects {
        self.affects.unwrap_or(match self.applies {
            _ if self.is_knob() => Affects::Speed,
            Applies::Schedule => Affects::Amount,
            _ => Affects::Samples,
        })
    }

    fn accept_value(&self, value: &Value) -> Result<Value> {
        let step = self.step.map_or(1.0, |step| step.get().into());
        let text = value_text(value).trim().to_lowercase();
        let number = text
            .parse::<f64>()
            .ok()
            .filter(|number| self.range.is_some_and(|[low, high]| (low..=high).contains(number)));
        let accepted = match self.kind {
            Kind::Bool => match text.as_str() {
                "true" | "on" | "yes" | "1" => Some(true.into()),
                "false" | "off" | "no" | "0" => Some(false.into()),
                _ => None,
            },
            Kind::Int => number.filter(|number| number % step == 0.0).map(|number| Value::Integer(number as i64)),
            Kind::Float => number.map(Value::Float),
            Kind::Choice => self.choices.contains(&text).then(|| text.as_str().into()),
        };
        accepted.ok_or_else(|| {
            let hint = match self.kind {
                Kind::Float if text.contains(',') => " Write decimals with a point.".to_owned(),
                _ => suggestion(&text, self.choices.iter().map(String::as_str)),
            };
            anyhow!("{} cannot be {:?}. It takes {}.{hint}", self.name, value_text(value), self.accepted_values())
        })
    }

    pub fn accepted_values(&self) -> String {
        let [low, high] = self.range.unwrap_or_default();
        match self.kind {
            Kind::Bool => "true or false".to_owned(),
            Kind::Int => match self.step {
                Some(step) => format!("a multiple of {step} from {low} to {high}"),
                None => format!("a whole number from {low} to {high}"),
            },
            Kind::Float => format!("a number from {low} to {high}"),
            Kind::Choice => format!("one of {}", self.choices.join(", ")),
        }
    }

    /// Whether only the experimental feature set offers this value.
    pub fn is_experimental(&self, value: &Value) -> bool {
        let is_choice =
            value.as_str().is_some_and(|choice| self.experimental_choices.iter().any(|listed| listed == choice));
        is_choice || (self.tier == Tier::Experimental && *value != self.default)
    }

    pub fn choice_label(&self, choice: &str) -> String {
        self.choice_labels.get(choice).cloned().unwrap_or_else(|| capitalised(choice))
    }

    /// An accepted value as a kernel sees it.
    pub(super) fn word(&self, value: &Value) -> u32 {
        match value {
            Value::Boolean(on) => (*on).into(),
            Value::Integer(number) => *number as u32,
            Value::Float(number) => (*number as f32).to_bits(),
            _ => self.choices.iter().position(|choice| value.as_str() == Some(choice)).unwrap_or(0) as u32,
        }
    }
}

/// A value as `--set` takes it.
pub fn value_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn capitalised(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..].replace('_', " ")
}
