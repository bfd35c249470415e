//! `kernelscope trace`

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::options::Options;
use super::{plain_table, print, progress_bar, usage};
use crate::explorer::{Explorer, Mode, Request, Status};
use crate::render::Focus;
use crate::trace::{Datum, Replay, Vertex};

const REFRESH: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// Counted from 0, from the top left
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel, required_unless_present = "first_invalid")]
    pixel: Option<[u32; 2]>,
    /// Counted from 0 [default: the pixel's first invalid sample, or else its brightest. Under adaptive sampling, that renders first]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..i64::from(crate::settings::MOST_SAMPLES)))]
    sample: Option<u32>,
    /// Render until a sample is NaN or infinite, and trace that one
    #[arg(long, conflicts_with_all = ["pixel", "sample"])]
    first_invalid: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn parse_pixel(text: &str) -> Result<[u32; 2]> {
    let numbers = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    numbers.context("write it as X,Y, such as 640,360")
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (request, settings) = arguments.options.batch_request(arguments.options.target.kernels.clone())?;
    let [width, height] = settings.size();
    if let Some([x, y]) = arguments.pixel {
        ensure!(
            x < width && y < height,
            usage(format!("Pixel {x},{y} is outside the picture of {width} x {height}. Pixels count from 0."))
        );
    }
    let focus = arguments.pixel.map_or(Focus::FirstInvalid, |at| Focus::Pixel { at, sample: arguments.sample });
    // Only a render tells how many samples adaptive sampling gives the pixel.
    let renders = arguments.first_invalid || (arguments.sample.is_none() && settings.flag("adaptive"));
    let mut request = Request { focus: Some(focus), is_paused: !renders, ..request };

    let bar = progress_bar()?;
    let mut explorer = Explorer::start(arguments.options.batch_config(Mode::Once, &bar)?, request.clone(), || ());
    // Once every pixel has had the samples so far, no earlier invalid one can turn up.
    let mut enough_samples = None;
    let status = loop {
        let is_over = |status: &Status| status.is_settled || !status.problems.is_empty();
        if let Some(status) = explorer.wait_for(REFRESH, is_over) {
            break status;
        }
        let progress = explorer.status().progress;
        super::show_runs(&bar, Some([progress.samples as usize, progress.sample_limit as usize]))?;
        if arguments.first_invalid
            && progress.invalid_samples > 0
            && progress.samples >= *enough_samples.get_or_insert(progress.most_samples)
            && !request.is_paused
        {
            request.is_paused = true;
            explorer.request(request.clone());
        }
    };
    bar.finish_and_clear();
    if let Some(problem) = status.problems.first() {
        bail!("{problem}");
    }
    let replay = status.replay.as_ref().context("No sample is NaN or infinite.")?;
    let cut = replay.path.is_cut_short.then(|| "The path is too long to list whole.".to_owned());
    status
        .notices
        .iter()
        .chain(&cut)
        .chain(&replay.inexact)
        .chain(&replay.pattern_warning)
        .for_each(|notice| tell!("warning: {notice}"));
    print(if arguments.json { format!("{:#}", to_json(replay, &status)) } else { to_text(replay) })
}

fn to_text(replay: &Replay) -> String {
    let [x, y] = replay.pixel;
    let mut text = format!("Pixel {x},{y}, sample {}: radiance {}", replay.path.sample, Datum::from(replay.radiance));
    text.extend(replay.origin_of_invalid().map(|origin| format!("\n{origin}")));
    for (index, vertex) in replay.path.vertices.iter().enumerate() {
        let branch = if index > 1 && vertex.parent == Some(0) { ", a new branch" } else { "" };
        let mut table = plain_table::<&str>([]);
        table.add_rows(vertex.entries.iter().map(|(name, entry)| [name.clone(), entry.datum.to_string()]));
        text += &format!("\n\n{index}: {}{branch}\n{}", vertex.title(), table.trim_fmt().trim_start_matches('\n'));
    }
    text
}

fn to_json(replay: &Replay, status: &Status) -> Value {
    let vertex = |vertex: &Vertex| {
        let entries = vertex.entries.iter().map(|(name, entry)| (name.as_str(), entry.datum.json()));
        [("stage", vertex.stage.0.to_string().into()), ("parent", vertex.parent.into())]
            .into_iter()
            .chain(entries)
            .collect::<Value>()
    };
    let invalid = replay.origin_of_invalid().map(|origin| {
        let (stage, site) = (origin.entry.stage, &origin.entry.site);
        json!({"stage": stage, "vertex": origin.vertex, "name": origin.name, "file": site.file, "line": site.line})
    });
    json!({
        "pixel": replay.pixel,
        "sample": replay.path.sample,
        "radiance": Datum::from(replay.radiance).json(),
        "invalid": invalid,
        "device": status.device.as_ref().map(|device| &device.id),
        "is_cut_short": replay.path.is_cut_short,
        "vertices": replay.path.vertices.iter().map(vertex).collect::<Value>(),
    })
}
