//! A report in words and numbers, as the window and a figure both show it.

use std::collections::BTreeMap;

use statrs::statistics::Statistics;

use super::Report;
use super::verdict::{CANNOT_TELL, ratio_text};
use crate::settings::{Affects, Settings, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Plain,
    Good,
    Bad,
}

/// The mean error over the seeds at one sample count, with the least and the most.
#[derive(Clone, Copy)]
pub struct Band {
    pub seconds: f64,
    pub errors: [f64; 3],
}

pub struct Summary {
    pub speed: (String, Tone),
    pub picture: (String, Tone),
    /// A row for each side, under [`Self::COLUMNS`].
    pub table: [[String; 4]; 2],
    pub bands: [Vec<Band>; 2],
    pub plot_title: &'static str,
}

/// The settings in which B differs, in words, and whether any of them is meant to change the look.
pub fn differences(a: &Settings, b: &Settings) -> (Vec<String>, bool) {
    let differs = |name: &String| a.table().get(name) != b.table().get(name);
    let changed: Vec<_> =
        b.schema().iter().filter(|setting| setting.affects() <= Affects::Speed && differs(&setting.name)).collect();
    let describe = |setting: &&crate::settings::Setting| match &b.table()[&setting.name] {
        Value::Boolean(is_on) => format!("{} {}", setting.label, if *is_on { "on" } else { "off" }),
        Value::String(choice) => format!("{} {}", setting.label, setting.choice_label(choice)),
        number => format!("{} {number}", setting.label),
    };
    let changes_the_look =
        changed.iter().any(|setting| setting.affects() <= Affects::Samples && !setting.changes_only_noise);
    (changed.iter().map(describe).collect(), changes_the_look)
}

impl Summary {
    pub const COLUMNS: [&str; 4] = ["Seconds", "Samples", "Noise", "Device"];

    pub fn new(report: &Report, is_meant_to_differ: bool) -> Self {
        let verdict = report.verdict.as_ref();
        let speed = verdict.map_or((CANNOT_TELL.to_owned(), Tone::Plain), |verdict| {
            (verdict.speed_text(), if verdict.is_faster() { Tone::Good } else { Tone::Plain })
        });
        let picture = match verdict {
            None => (String::new(), Tone::Plain),
            Some(verdict) if verdict.bias.is_none() => (verdict.picture_text(), Tone::Plain),
            Some(verdict) if is_meant_to_differ => {
                (format!("The look differs: {}", verdict.picture_text()), Tone::Plain)
            }
            Some(verdict) => (format!("Biased: {}", verdict.picture_text()), Tone::Bad),
        };
        let row = |side: usize| {
            // The picture has other samples than the films that were judged, and variance falls with their number.
            let variance = verdict.map(|verdict| {
                verdict.noise[side] * f64::from(report.judged_samples[side]) / f64::from(report.samples[side])
            });
            let noise = variance
                .map_or("–".to_owned(), |variance| format!("{}%", ratio_text((100.0 * variance.sqrt()).max(0.001))));
            [
                ratio_text(report.seconds[side].max(1e-4)),
                report.samples[side].to_string(),
                noise,
                report.devices[side].clone(),
            ]
        };
        let plot_title =
            if report.reference.is_some() { "Relative MSE, by seconds" } else { "Relative variance, by seconds" };
        Self { speed, picture, table: [0, 1].map(row), bands: [0, 1].map(|side| bands(report, side)), plot_title }
    }
}

fn bands(report: &Report, side: usize) -> Vec<Band> {
    let mut by_samples: BTreeMap<u32, (Vec<f64>, Vec<f64>)> = BTreeMap::new();
    for point in report.curves.iter().filter(|curve| curve.side == side).flat_map(|curve| &curve.points) {
        by_samples.entry(point.samples).or_default().extend([(point.seconds, point.relative_mse)]);
    }
    let band = |(seconds, errors): (Vec<f64>, Vec<f64>)| Band {
        seconds: seconds.mean(),
        errors: [Statistics::min(&errors), (&errors).mean(), Statistics::max(&errors)],
    };
    by_samples.into_values().map(band).filter(|band| band.seconds > 0.0 && band.errors[0] > 0.0).collect()
}
