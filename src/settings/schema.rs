//! `options.toml`: which settings exist, and which values each takes.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use serde::Deserialize;
use toml::{Spanned, Table, Value};

use super::{line_of, suggestion};
use crate::abi::MAX_OPTIONS;
use crate::source::{Diagnostic, KernelTree};

/// The settings that the host reads itself.
const NEEDED_BY_THE_HOST: &[(&str, Kind)] = &[
    ("feature_set", Kind::Choice),
    ("subsurface", Kind::Bool),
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

#[derive(Debug, PartialEq)]
pub struct Schema {
    settings: IndexMap<String, Setting>,
}

impl Schema {
    pub fn shipped() -> Arc<Self> {
        static SCHEMA: LazyLock<Arc<Schema>> =
            LazyLock::new(|| Arc::new(Schema::read(&KernelTree::shipped()).unwrap_or_else(|error| panic!("{error}"))));
        SCHEMA.clone()
    }

    pub fn read(tree: &KernelTree) -> Result<Self, Diagnostic> {
        let text = tree.file(KernelTree::OPTIONS).unwrap_or_default();
        let error_at =
            |span, message: &str| Diagnostic::new(tree, KernelTree::OPTIONS, line_of(text, span), message, true);
        let declared: IndexMap<Spanned<String>, Setting> =
            toml::from_str(text).map_err(|error| error_at(error.span(), error.message()))?;

        let mut schema = Self { settings: IndexMap::new() };
        for (name, setting) in declared {
            let setting = Setting { name: name.get_ref().clone(), ..setting };
            schema.add(setting).map_err(|error| error_at(Some(name.span()), &error.to_string()))?;
        }
        match NEEDED_BY_THE_HOST
            .iter()
            .find(|(name, kind)| schema.settings.get(*name).is_none_or(|setting| setting.kind != *kind))
        {
            Some((name, kind)) => {
                Err(error_at(None, &format!("The program needs [{name}], of type {kind:?}. Put it back.")))
            }
            None => Ok(schema),
        }
    }

    fn add(&mut self, mut setting: Setting) -> Result<()> {
        let name = setting.name.clone();
        ensure!(self.settings.len() < MAX_OPTIONS, "There is room for {MAX_OPTIONS} settings. Remove one.");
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
        for (other, value) in &mut setting.needs {
            *value = self
                .get(other)
                .map_err(|error| anyhow!("{error} What {name} needs must be declared above it."))?
                .accept(value)?;
        }
        if setting.label.is_empty() {
            setting.label = capitalised(&name);
        }
        self.settings.insert(name, setting);
        Ok(())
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

    /// A kernel folder that does not say has what the shipped setting of that name has.
    pub fn affects(&self) -> Affects {
        let shipped = || Schema::shipped().settings.get(&self.name)?.affects;
        self.affects.or_else(shipped).unwrap_or(match self.applies {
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
