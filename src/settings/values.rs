//! A valid value for every setting of a schema.

use std::fmt;
use std::sync::Arc;

use toml::{Table, Value};

use super::{AUTO, Affects, Applies, Declared, Feature, FeatureSet, Schema, Setting, value_text};
use crate::abi::{Kernel, PLAIN_BLOCK_SIZE};
use crate::image::Transform;
use crate::image::display::Display;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    schema: Arc<Schema>,
    values: Table,
    device_defaults: Table,
    refusals: Vec<String>,
    withheld: Vec<Withheld>,
}

/// A wish that only the experimental feature set grants.
#[derive(Clone, Debug, PartialEq)]
pub struct Withheld {
    pub setting: Setting,
    wish: Value,
}

impl Withheld {
    /// Such as Subsurface or CMJ.
    pub fn feature(&self) -> String {
        self.wish.as_str().map_or_else(|| self.setting.label.clone(), |choice| self.setting.choice_label(choice))
    }
}

impl fmt::Display for Withheld {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (name, wish) = (&self.setting.name, value_text(&self.wish));
        write!(out, "{name}={wish} needs the experimental feature set. Add --set feature_set=experimental.")
    }
}

impl Settings {
    /// A wish that cannot be granted gets the default, and a place in [`Self::refusals`] or [`Self::withheld`].
    pub fn resolve(schema: &Arc<Schema>, wishes: &Table) -> Self {
        Self::on_device(schema, wishes, Table::new())
    }

    /// The same, with the knobs' defaults from [`Schema::device_defaults`].
    pub fn on_device(schema: &Arc<Schema>, wishes: &Table, device_defaults: Table) -> Self {
        let mut settings = Self {
            schema: schema.clone(),
            values: Table::new(),
            device_defaults,
            refusals: Vec::new(),
            withheld: Vec::new(),
        };
        for setting in schema.iter() {
            let accepted = wishes
                .get(&setting.name)
                .and_then(|wish| setting.accept(wish).map_err(|error| settings.refusals.push(error.to_string())).ok());
            let chosen = accepted.filter(|value| !setting.is_knob() || value.as_str() != Some(AUTO));
            let value = chosen.unwrap_or_else(|| settings.default_of(setting).clone());
            settings.values.insert(setting.name.clone(), value);
        }
        if !settings.is_experimental() {
            settings.withdraw_experimental();
        }
        settings
    }

    fn withdraw_experimental(&mut self) {
        for setting in self.schema.clone().iter() {
            let value = &self.values[&setting.name];
            if setting.is_experimental(value) && self.unmet_need(setting).is_none() {
                self.withheld.push(Withheld { setting: setting.clone(), wish: value.clone() });
                self.values[&setting.name] = setting.default.clone();
            }
        }
    }

    /// The same, with values that the program has chosen itself, and so are not checked.
    pub fn with(mut self, values: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Self {
        self.values.extend(values.into_iter().map(|(name, value)| (name.into(), value)));
        self
    }

    /// What is wrong with each value that its setting does not take.
    pub fn refusals(&self) -> &[String] {
        &self.refusals
    }

    pub fn withheld(&self) -> &[Withheld] {
        &self.withheld
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    pub fn default_of<'a>(&'a self, setting: &'a Setting) -> &'a Value {
        self.device_defaults.get(&setting.name).unwrap_or(&setting.default)
    }

    pub fn table(&self) -> &Table {
        &self.values
    }

    /// Another setting that must change before this one matters, and the value that it must have.
    pub fn unmet_need<'a>(&self, setting: &'a Setting) -> Option<(&'a String, &'a Value)> {
        setting.needs.iter().find(|(other, needed)| self.values[*other] != **needed)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.values.get(name).and_then(Value::as_bool).unwrap_or_default()
    }

    pub fn count(&self, name: &str) -> u32 {
        self.values.get(name).and_then(Value::as_integer).unwrap_or_default().max(1) as u32
    }

    pub fn number(&self, name: &str) -> f32 {
        self.values.get(name).and_then(Value::as_float).unwrap_or_default() as f32
    }

    pub fn choice(&self, name: &str) -> &str {
        self.values.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn is_experimental(&self) -> bool {
        self.choice("feature_set") == "experimental"
    }

    /// The features whose switches are on.
    pub fn features(&self) -> FeatureSet {
        let switches = self.schema.features.iter().map(Declared::<Feature>::switch).enumerate();
        switches.filter(|(_, (name, on))| self.values[name] == *on).map(|(index, _)| 1 << index).sum()
    }

    pub fn features_that_are_on(&self) -> impl Iterator<Item = &Declared<Feature>> {
        let on = self.features();
        self.schema.features.iter().filter(move |feature| feature.is_in(on))
    }

    pub fn is_split(&self) -> bool {
        self.choice("kernel") == "split"
    }

    pub fn block_size(&self, kernel: Kernel) -> u32 {
        kernel.block_size.map_or(PLAIN_BLOCK_SIZE, |name| self.count(&name))
    }

    pub fn size(&self) -> [u32; 2] {
        [self.count("width"), self.count("height")]
    }

    pub fn display(&self) -> Display {
        let transform = match self.choice("view_transform") {
            "filmic" => Transform::Filmic,
            "agx" => Transform::Agx,
            "neutral" => Transform::Neutral,
            _ => Transform::Clip,
        };
        Display::Radiance { exposure: self.number("exposure"), transform }
    }

    /// The values of the settings that apply in one way.
    fn subset(&self, applies: Applies) -> Table {
        self.schema
            .iter()
            .filter(|setting| setting.applies == applies)
            .map(|setting| (setting.name.clone(), self.values[&setting.name].clone()))
            .collect()
    }

    /// The values of the settings that affect this much, or more.
    pub fn affecting(&self, least: Affects) -> Table {
        let wanted = self.schema.iter().filter(|setting| setting.affects() <= least);
        wanted.map(|setting| (setting.name.clone(), self.values[&setting.name].clone())).collect()
    }

    /// Those that a specialised build is compiled with.
    pub fn constants(&self) -> Table {
        [Applies::Build, Applies::Tuning].into_iter().flat_map(|applies| self.subset(applies)).collect()
    }

    /// What `KernelParams::options` holds.
    pub fn words(&self) -> Vec<u32> {
        self.schema.of_the_kernels().map(|setting| setting.word(&self.values[&setting.name])).collect()
    }
}
