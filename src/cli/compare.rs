//! `kernelscope compare`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use super::options::{Options, check_seconds, parse_device, split_setting};
use super::{inspect, print, progress_bar, show_runs, usage};
use crate::compare::figure::{self, Figure};
use crate::compare::{self, Budget, FALSE_ALARM_RATE, Plan, Reference, Region, Report, SIDES, Summary};
use crate::explorer::Mode;
use crate::files;
use crate::image::display::Display;
use crate::image::{self, Format, Picture, metrics};
use crate::shot::{FileRole, JobFiles, Shot};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Finding {
    Bias,
    Slowdown,
}

#[derive(clap::Args)]
#[command(mut_arg("input", |input| input.index(1).required(true).value_name("A").help("A picture, which is the reference; or a preset or a scene")))]
#[command(mut_arg("samples", |samples| samples.help("Give each run this many samples, in place of equal time")))]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// Another of the same kind
    #[arg(index = 2)]
    b: PathBuf,
    /// Change a setting for B alone. May be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set_b: Vec<String>,
    /// A device for B alone
    #[arg(long, value_name = "D", value_parser = parse_device)]
    device_b: Option<String>,
    /// A folder of kernels for B alone
    #[arg(long, value_name = "DIR")]
    kernels_b: Option<PathBuf>,
    /// The time of each run
    #[arg(long, value_name = "S", default_value_t = Plan::SECONDS, conflicts_with = "samples")]
    seconds: f64,
    /// The runs of each side, rounded up to an even number
    #[arg(long, value_name = "N", default_value_t = Plan::SEEDS, value_parser = clap::value_parser!(u32).range(4..=1000))]
    seeds: u32,
    /// Write B less A: .exr or .pfm with its sign, or .png in orange and blue
    #[arg(long, value_name = "FILE", visible_alias = "diff")]
    difference: Option<PathBuf>,
    /// Write each pixel's FLIP error
    #[arg(long, value_name = "FILE")]
    flip: Option<PathBuf>,
    /// Write each run's error by samples and time, as CSV
    #[arg(long, value_name = "FILE", visible_alias = "csv")]
    curves: Option<PathBuf>,
    /// The picture that the curves measure against [default: a long render of A]
    #[arg(long, value_name = "FILE", requires = "curves")]
    reference: Option<PathBuf>,
    /// Write both pictures, crops, the difference, a plot and the numbers, as .png or .html. May be repeated
    #[arg(long, value_name = "FILE")]
    figure: Vec<PathBuf>,
    /// A part of the picture to enlarge in the figure. May be given four times [default: where the sides differ most]
    #[arg(long, value_name = "LEFT,TOP,RIGHT,BOTTOM", requires = "figure", value_parser = parse_crop)]
    crop: Vec<Region>,
    /// Exit with 1 if either is found, with commas between
    #[arg(long, value_name = "WHAT", value_enum, value_delimiter = ',')]
    fail_on: Vec<Finding>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Arguments {
    fn outputs(&self) -> Vec<&Path> {
        [&self.difference, &self.flip, &self.curves]
            .into_iter()
            .flatten()
            .chain(&self.figure)
            .map(PathBuf::as_path)
            .collect()
    }
}

fn parse_crop(text: &str) -> Result<Region> {
    let numbers: Vec<u32> = text.split(',').map(|number| number.trim().parse()).collect::<Result<_, _>>()?;
    match numbers[..] {
        [left, top, right, bottom] if left < right && top < bottom => Ok(Region { left, top, right, bottom }),
        _ => bail!("give four numbers of pixels, with the left before the right and the top before the bottom"),
    }
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let pictures = || arguments.difference.iter().chain(&arguments.flip);
    pictures().try_for_each(|path| Format::of(path).map(drop)).map_err(usage)?;
    arguments.figure.iter().try_for_each(|path| figure::check_name(path)).map_err(usage)?;
    ensure!(
        arguments.crop.len() <= figure::MOST_CROPS,
        usage(format!("A figure has room for {} crops.", figure::MOST_CROPS))
    );
    arguments.outputs().into_iter().try_for_each(files::check_writable)?;
    let a = arguments.options.input.as_deref().context("A is missing.")?;
    let inputs = [a, &arguments.b].into_iter().chain(arguments.reference.as_deref());
    JobFiles::default().with(inputs, FileRole::Document).check_outputs(&arguments.outputs()).map_err(usage)?;
    match [a, &arguments.b].map(image::is_picture) {
        [true, true] => compare_pictures(a, arguments),
        [false, false] => compare_presets(arguments),
        _ => Err(usage(format!(
            "Only one of {a:?} and {:?} is a picture. Give two pictures, or two presets.",
            arguments.b
        ))),
    }
}

fn compare_pictures(path_a: &Path, arguments: &Arguments) -> Result<()> {
    let needs_time =
        arguments.curves.is_some() || !arguments.figure.is_empty() || arguments.fail_on.contains(&Finding::Slowdown);
    ensure!(
        !needs_time,
        usage("Pictures have no times. Give two presets for --curves, --figure or --fail-on slowdown.")
    );
    let (path_b, a, b) = (&arguments.b, image::read_finite(path_a)?, image::read_finite(&arguments.b)?);
    ensure!(
        a.size() == b.size(),
        "{path_a:?} is {} x {}, and {path_b:?} is {} x {}. Render both at one size.",
        a.width,
        a.height,
        b.width,
        b.height
    );
    let are_bytes = [path_a, path_b].into_iter().all(|path| !image::holds_floats(path));
    let flip = metrics::flip(&a, &b, are_bytes.then_some(Display::SRGB))?;
    write_pictures(&metrics::difference(&a, &b), &flip, arguments)?;

    let (mse, relative_mse, flip, bias) =
        (metrics::mse(&a, &b), metrics::relative_mse(&a, &b), flip.mean().x, image::disagreement(&a, &b));
    print(if arguments.json {
        format!("{:#}", json!({"mse": mse, "relative_mse": relative_mse, "flip": flip, "bias": bias}))
    } else {
        let bias = bias.as_ref().map(|place| format!("\nBeyond its noise, {place}.")).unwrap_or_default();
        format!("MSE           {mse:.4e}\nRelative MSE  {relative_mse:.4e}\nFLIP          {flip:.4}{bias}")
    })?;
    fail_if_asked(arguments, bias.is_some(), false)
}

fn compare_presets(arguments: &Arguments) -> Result<()> {
    check_seconds(arguments.seconds)?;
    let (a, mut b) = (&arguments.options, arguments.options.clone());
    b.input = Some(arguments.b.clone());
    for pair in &arguments.set_b {
        let (name, _) = split_setting(pair)?;
        ensure!(
            !["samples", "width", "height"].contains(&name.as_str()),
            usage(format!("Both sides have the same {name}. Use --samples or --size."))
        );
    }
    b.settings.extend(arguments.set_b.clone());
    b.target.device = arguments.device_b.clone().or(b.target.device);
    b.target.kernels = arguments.kernels_b.clone().or(b.target.kernels);
    let ((request_a, settings), (request_b, settings_b)) =
        (a.batch_request(a.target.kernels.clone())?, b.batch_request(b.target.kernels.clone())?);
    // Only a file that is there already can be one of a scene's.
    if arguments.outputs().iter().any(|output| output.exists()) {
        for request in [&request_a, &request_b] {
            let of_scene = inspect::summarise(&request.preset, settings.schema())?.files;
            request.files().with_scene_files(&of_scene).check_outputs(&arguments.outputs()).map_err(usage)?;
        }
    }

    let [width, height] = settings.size();
    let are_crops_inside = arguments.crop.iter().all(|crop| crop.right <= width && crop.bottom <= height);
    ensure!(are_crops_inside, usage(format!("A crop reaches outside the picture, which is {width} x {height}.")));
    let (changes, changes_the_look) = compare::differences(&settings, &settings_b);
    let [shot_a, shot_b] = [(&request_a, &settings), (&request_b, &settings_b)]
        .map(|(request, own)| Shot::new(&request.preset, own.clone()));
    let is_meant_to_differ = changes_the_look || shot_a.staging != shot_b.staging || shot_a.shaping != shot_b.shaping;
    let names = [
        request_a.preset.name.clone(),
        [request_b.preset.name.clone()].into_iter().chain(changes).collect::<Vec<_>>().join(", "),
    ];

    let plan = Plan {
        budget: if a.samples.is_some() {
            Budget::Samples(settings.count("samples"))
        } else {
            Budget::Seconds(arguments.seconds)
        },
        seeds: arguments.seeds.next_multiple_of(2),
        reference: match (&arguments.reference, &arguments.curves) {
            (Some(path), _) => Reference::Given(Arc::new(image::read_finite(path)?)),
            (None, Some(_)) => Reference::Rendered,
            (None, None) if !arguments.figure.is_empty() && !is_meant_to_differ => Reference::Rendered,
            (None, None) => Reference::Without,
        },
    };
    let bar = progress_bar()?;
    let on_progress = &mut |report: Option<&Report>| show_runs(&bar, report.map(|report| report.runs));
    let outcome = compare::run(&a.batch_config(Mode::Once, &bar)?, &[request_a, request_b], &plan, on_progress);
    bar.finish_and_clear();
    let report = outcome?;
    let (Some(verdict), Some((difference, _)), Some(flip)) = (&report.verdict, &report.difference, &report.flip) else {
        bail!("There were too few runs for a verdict.")
    };
    report.notices.iter().for_each(|notice| tell!("warning: {notice}"));
    write_pictures(difference, flip, arguments)?;
    arguments.curves.iter().try_for_each(|path| write_curves(path, &report))?;
    let (title, summary) = (shot_a.staging.scene.short_name(), Summary::new(&report, is_meant_to_differ));
    let figure = Figure {
        report: &report,
        summary,
        title,
        names,
        crops: arguments.crop.clone(),
        display: settings.display(),
        photograph: None,
    };
    arguments.figure.iter().try_for_each(|path| figure.write(path))?;

    let side =
        |side: usize| (&report.devices[side], report.judged_samples[side], verdict.seconds[side], verdict.noise[side]);
    print(if arguments.json {
        let [a, b] = [0, 1].map(side).map(|(device, samples, seconds, noise)| json!({"device": device, "samples": samples, "seconds": seconds, "noise": noise}));
        let fields = json!({
            "verdict": verdict.to_string(), "speed_up": verdict.speed_up, "is_slower": verdict.is_slower(), "bias": verdict.bias,
            "bias_bound": verdict.bias_bound, "false_alarm_rate": FALSE_ALARM_RATE, "flip": flip.mean().x, "seeds": plan.seeds, "a": a, "b": b,
        });
        format!("{fields:#}")
    } else {
        let [a, b] = [0, 1]
            .map(side)
            .map(|(device, _, seconds, noise)| format!("noise {noise:.3e} in {seconds:.3} s on {device}"));
        format!("A: {a}\nB: {b}\n{verdict}")
    })?;
    fail_if_asked(arguments, verdict.bias.is_some(), verdict.is_slower())
}

fn write_pictures(difference: &Picture, flip: &Picture, arguments: &Arguments) -> Result<()> {
    arguments
        .difference
        .iter()
        .try_for_each(|path| image::write(path, difference, Display::fitting_difference(difference)))?;
    arguments.flip.iter().try_for_each(|path| image::write(path, flip, Display::heat_up_to(1.0)))
}

fn write_curves(path: &Path, report: &Report) -> Result<()> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(["side", "seed", "samples", "seconds", "relative_mse"])?;
    for curve in &report.curves {
        curve.points.iter().try_for_each(|point| {
            table.serialize((SIDES[curve.side], curve.seed, point.samples, point.seconds, point.relative_mse))
        })?;
    }
    files::write_atomically(path, &table.into_inner()?)
}

fn fail_if_asked(arguments: &Arguments, is_biased: bool, is_slower: bool) -> Result<()> {
    ensure!(!(is_biased && arguments.fail_on.contains(&Finding::Bias)), "B is biased against A.");
    ensure!(!(is_slower && arguments.fail_on.contains(&Finding::Slowdown)), "B is slower than A.");
    Ok(())
}
