//! Finds the fastest values of the tuning knobs, for one scene on one device.
//!
//! Each knob is varied alone, and the winners are then tried together. Variants take turns, so that a card
//! which warms up slows them all alike.

mod report;
mod sweep;

pub use report::{Knob, Report, Trial};
pub use sweep::run;

use anyhow::Result;

use crate::device::DeviceInfo;
use crate::settings::{Setting, Settings, Value, value_text};

#[derive(Clone)]
pub struct Plan {
    /// Each setting with the values to try, or with none for its own `sweep`. None at all means every knob that matters.
    pub knobs: Vec<(String, Vec<Value>)>,
    pub repeats: u32,
    /// For each run.
    pub seconds: f64,
}

impl Default for Plan {
    fn default() -> Self {
        Self { knobs: Vec::new(), repeats: 5, seconds: 0.5 }
    }
}

/// Why a knob would change nothing here, and the fix.
pub fn obstacle(knob: &Setting, settings: &Settings, device: &DeviceInfo) -> Option<String> {
    let lacked = knob.ability.as_ref().filter(|ability| !device.has(ability));
    let unmet = settings.unmet_need(knob).map(|(other, value)| format!("It needs {other}={}.", value_text(value)));
    lacked.map(|ability| format!("This device has no {ability}. Choose another device.")).or(unmet)
}

impl Plan {
    fn knobs(&self, settings: &Settings, device: &DeviceInfo) -> Result<Vec<Knob>> {
        let schema = settings.schema();
        let usable = schema.knobs().filter(|knob| obstacle(knob, settings, device).is_none());
        let all: Vec<(String, Vec<Value>)> = usable.map(|knob| (knob.name.clone(), Vec::new())).collect();

        let knob = |(name, values): &(String, Vec<Value>)| {
            let setting = schema.get(name)?;
            if let Some(obstacle) = obstacle(setting, settings, device) {
                anyhow::bail!("Cannot tune {name}. {obstacle}");
            }
            let current = settings.table()[name].clone();
            let mut values = if values.is_empty() { &setting.sweep } else { values }.clone();
            values.extend((!values.contains(&current)).then(|| current.clone()));
            let number = |value: &Value| value.as_float().or(value.as_integer().map(|whole| whole as f64));
            values.sort_by(|a, b| number(a).partial_cmp(&number(b)).unwrap_or(std::cmp::Ordering::Equal));
            values.dedup();
            for value in &values {
                let wishes = settings.table().clone().into_iter().chain([(name.clone(), value.clone())]).collect();
                if let Some(withheld) =
                    Settings::resolve(schema, &wishes).withheld().iter().find(|withheld| withheld.setting.name == *name)
                {
                    anyhow::bail!("Cannot tune {name}. {withheld}");
                }
            }
            Ok(Knob {
                name: name.clone(),
                label: setting.label.clone(),
                is_keepable: setting.is_knob(),
                current,
                values,
            })
        };
        if self.knobs.is_empty() { &all } else { &self.knobs }.iter().map(knob).collect()
    }
}
