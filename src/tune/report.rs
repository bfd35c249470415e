//! What a sweep has measured, and what follows from it.

use anyhow::Result;
use statrs::statistics::{Data, Median};

use crate::device::DeviceInfo;
use crate::files::Folders;
use crate::settings::{Preferences, Table, Value, value_text};

/// A smaller gain is not worth leaving the defaults for.
const LEAST_GAIN: f64 = 1.01;

#[derive(Clone)]
pub struct Knob {
    pub name: String,
    pub label: String,
    /// Any setting can be swept, but only tuning is kept for a device.
    pub is_keepable: bool,
    pub current: Value,
    pub values: Vec<Value>,
}

impl Knob {
    pub(super) fn change_to(&self, value: &Value) -> Table {
        (*value != self.current).then(|| (self.name.clone(), value.clone())).into_iter().collect()
    }
}

/// One variant of the settings.
#[derive(Clone, Default)]
pub struct Trial {
    pub changes: Table,
    /// Samples a second, in each repeat.
    pub speeds: Vec<f64>,
    /// Why it does not count.
    pub rejection: Option<String>,
}

impl Trial {
    /// The slowest, the median and the fastest of its speeds.
    pub fn spread(&self) -> Option<[f64; 3]> {
        let speeds = self.speeds.iter().copied().filter(|_| self.rejection.is_none());
        Some([speeds.clone().reduce(f64::min)?, Data::new(self.speeds.clone()).median(), speeds.reduce(f64::max)?])
    }

    /// As `--set` takes them.
    pub fn name(&self) -> String {
        let changes: Vec<String> =
            self.changes.iter().map(|(name, value)| format!("{name}={}", value_text(value))).collect();
        if changes.is_empty() { "the current settings".to_owned() } else { changes.join(" ") }
    }

    /// Its speed and spread, or why it has none.
    pub fn outcome(&self) -> String {
        match (&self.rejection, self.spread()) {
            (Some(reason), _) => format!("rejected: {reason}"),
            (None, None) => "not run yet".to_owned(),
            (None, Some(spread)) => {
                let [low, median, high] = spread.map(crate::render::millions);
                format!("{median} Msamples/s ({low} to {high})")
            }
        }
    }
}

#[derive(Clone)]
pub struct Report {
    pub device: DeviceInfo,
    /// A pixel's, in each run.
    pub samples: u32,
    pub knobs: Vec<Knob>,
    /// The first has no changes.
    pub trials: Vec<Trial>,
    /// How many are done, and how many there are.
    pub runs: [usize; 2],
}

impl Report {
    pub fn trial(&self, knob: &Knob, value: &Value) -> &Trial {
        self.trials.iter().find(|trial| trial.changes == knob.change_to(value)).expect("each value has a trial")
    }

    /// Its median over that of the current settings.
    pub fn gain(&self, trial: &Trial) -> Option<f64> {
        Some(trial.spread()?[1] / self.trials[0].spread()?[1])
    }

    /// The fastest of those whose every repeat beat every repeat of the current settings.
    pub(super) fn winner<'a>(&self, trials: impl Iterator<Item = &'a Trial>) -> Option<&'a Trial> {
        let [_, _, to_beat] = self.trials[0].spread()?;
        let clear = trials.filter(|trial| trial.spread().is_some_and(|[slowest, ..]| slowest > to_beat));
        let gains = clear.filter_map(|trial| Some((self.gain(trial).filter(|&gain| gain >= LEAST_GAIN)?, trial)));
        gains.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, trial)| trial)
    }

    pub fn best(&self) -> &Trial {
        self.winner(self.trials.iter()).unwrap_or(&self.trials[0])
    }

    pub fn verdict(&self) -> String {
        let best = self.best();
        match self.gain(best).filter(|_| !best.changes.is_empty()) {
            Some(gain) => {
                format!("Best: {}, at {}. That is {gain:.2}x the current settings.", best.name(), best.outcome())
            }
            None => format!("Nothing clearly beats the current settings, at {}.", best.outcome()),
        }
    }

    /// The best trial's tuning.
    pub fn keepable(&self) -> Table {
        let mut changes = self.best().changes.clone();
        changes.retain(|name, _| self.knobs.iter().any(|knob| knob.name == name && knob.is_keepable));
        changes
    }

    /// Makes that the device's own, in the preferences.
    pub fn keep(&self, folders: &Folders) -> Result<()> {
        Preferences::change(folders, |preferences| {
            preferences.tuning.entry(self.device.id.clone()).or_default().extend(self.keepable())
        })
    }
}
