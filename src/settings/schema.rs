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
const NEEDED_BY_THE_HOST: [(&str, Kind); 12] = [
    ("feature_set", Kind::Choice),
    ("subsurface", Kind::Bool),
    ("samples", Kind::Int),
    ("adaptive", Kind::Bool),
    ("adaptive_threshold", Kind::Float),
    ("width", Kind::Int),
    ("height", Kind::Int),
    ("exposure", Kind::Float),
    ("view_transform", Kind::Choice),
    ("fast_math", Kind::Bool),
    ("block_size", Kind::Int),
    ("kernel_timeout", Kind::Float),
];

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
    /// A run-time value that changes the samples: a restart.
    #[default]
    Render,
    /// A run-time value that changes only how many are taken, or how: the render continues.
    Schedule,
    /// The kernels do not see it.
    Host,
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
    /// The values that other settings must have for this one to matter.
    #[serde(default)]
    pub needs: Table,
    /// What the device must be able to do for this one to matter.
    pub ability: Option<String>,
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
        setting.default = setting.accept(&setting.default)?;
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

    pub fn get(&self, name: &str) -> Result<&Setting> {
        self.settings.get(name).ok_or_else(|| {
            anyhow!("There is no setting {name:?}.{}", suggestion(name, self.settings.keys().map(String::as_str)))
        })
    }

    /// The groups, in the order of their first setting.
    pub fn groups(&self) -> Vec<&str> {
        self.iter().map(|setting| setting.group.as_str()).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

impl Setting {
    /// The value in its proper type and spelling, from however a file or the command line gave it.
    pub fn accept(&self, value: &Value) -> Result<Value> {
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
            Kind::Int => number.filter(|number| number.fract() == 0.0).map(|number| Value::Integer(number as i64)),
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
            Kind::Int => format!("a whole number from {low} to {high}"),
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
