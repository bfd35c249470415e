//! `kernelscope tune`

use anyhow::{Result, ensure};
use serde_json::json;

use super::options::{Options, check_seconds};
use super::{plain_table, print, progress_bar, show_runs, usage};
use crate::explorer::Mode;
use crate::settings::{Preferences, Schema, Value, value_text};
use crate::tune::{self, Plan, Report, Trial};

/// Characters in the bar of the fastest trial.
const BAR_WIDTH: f64 = 30.0;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// A setting to sweep, with its own values or with these. May be repeated [default: every knob that matters]
    #[arg(long = "knob", value_name = "NAME[=A,B,...]")]
    knobs: Vec<String>,
    /// How often each variant runs
    #[arg(long, value_name = "N", default_value_t = Plan::default().repeats, value_parser = clap::value_parser!(u32).range(2..=1000))]
    repeats: u32,
    /// How long each run takes, which sets the sample count
    #[arg(long, value_name = "S", default_value_t = Plan::default().seconds)]
    seconds: f64,
    /// Make the best values this device's own
    #[arg(long)]
    keep: bool,
    /// Measure nothing, and drop what has been kept for every device
    #[arg(long, exclusive = true)]
    forget: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let bar = progress_bar()?;
    let config = arguments.options.batch_config(Mode::Once, &bar)?;
    if arguments.forget {
        Preferences::change(&config.folders, |preferences| preferences.tuning.clear())?;
        tell!("Every device is back to its defaults.");
        return Ok(());
    }
    check_seconds(arguments.seconds)?;
    let (request, settings) = arguments.options.batch_request(arguments.options.target.kernels.clone())?;
    let knobs =
        arguments.knobs.iter().map(|knob| parse_knob(knob, settings.schema()).map_err(usage)).collect::<Result<_>>()?;
    let plan = Plan { knobs, repeats: arguments.repeats, seconds: arguments.seconds };

    let outcome = tune::run(&config, &request, &plan, &mut |report| show_runs(&bar, report.map(|report| report.runs)));
    bar.finish_and_clear();
    let report = outcome?;
    print(if arguments.json { format!("{:#}", to_json(&report)) } else { to_text(&report) })?;

    if arguments.keep && !report.keepable().is_empty() {
        report.keep(&config.folders)?;
        tell!("Kept for {}. `kernelscope tune --forget` undoes that.", report.device.label());
    }
    Ok(())
}

fn parse_knob(text: &str, schema: &Schema) -> Result<(String, Vec<Value>)> {
    let (name, values) = text.split_once('=').unwrap_or((text, ""));
    let setting = schema.get(name.trim())?;
    let values: Vec<Value> =
        values.split_terminator(',').map(|value| setting.accept(&value.into())).collect::<Result<_>>()?;
    ensure!(
        setting.is_knob() || !values.is_empty(),
        "{name} has no values of its own to try. Write --knob {name}=A,B."
    );
    Ok((setting.name.clone(), values))
}

fn to_text(report: &Report) -> String {
    let most = report.trials.iter().filter_map(|trial| report.gain(trial)).fold(0.0, f64::max);
    let mut table = plain_table(["knob", "value", "", "gain", "median speed (slowest to fastest)"]);
    let mut add_row = |knob: &str, value: String, trial: &Trial| {
        let gain = report.gain(trial);
        let bar = "█".repeat((gain.unwrap_or(0.0) / most * BAR_WIDTH).round() as usize);
        table.add_row([
            knob.to_owned(),
            value,
            bar,
            gain.map(|gain| format!("{gain:.2}x")).unwrap_or_default(),
            trial.outcome(),
        ]);
    };
    for knob in &report.knobs {
        for (index, value) in knob.values.iter().enumerate() {
            let mark = if *value == knob.current { " (current)" } else { "" };
            add_row(if index == 0 { &knob.name } else { "" }, value_text(value) + mark, report.trial(knob, value));
        }
    }
    report
        .trials
        .iter()
        .filter(|trial| trial.changes.len() > 1)
        .for_each(|trial| add_row("the winners", "together".to_owned(), trial));
    format!(
        "{}, {} samples a pixel in each run\n{}\n{}",
        report.device.label(),
        report.samples,
        table.trim_fmt(),
        report.verdict()
    )
}

fn to_json(report: &Report) -> serde_json::Value {
    let trial = |trial: &Trial| {
        let [slowest, median, fastest] = trial.spread().map_or([None; 3], |spread| spread.map(Some));
        json!({
            "changes": trial.changes, "samples_per_second": trial.speeds, "slowest": slowest, "median": median, "fastest": fastest,
            "gain": report.gain(trial), "rejected": trial.rejection,
        })
    };
    let trials: Vec<_> = report.trials.iter().map(trial).collect();
    json!({"device": report.device.id, "samples": report.samples, "trials": trials, "best": trial(report.best())})
}
