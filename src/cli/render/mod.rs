//! `kernelscope render`

mod alone;
mod checkpoints;
mod report;
mod together;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;

use super::options::Options;
use super::{progress_bar, usage};
use crate::abi::View;
use crate::explorer::Mode;
use crate::farm::Part;
use crate::files;
use crate::image::{Format, is_picture};
use crate::scene::Scene;
use crate::source::KernelTree;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// The picture to write: .png, .exr or .pfm
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value_t)]
    view: View,
    /// Write the values of a DEBUG_VIEW, DEBUG_MEAN or DEBUG_COUNT in place of the light, such as "BVH steps"
    #[arg(long, value_name = "NAME")]
    paint: Option<String>,
    /// Write the render's figures as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Render again after each save of a kernel or of a file of the scene, until interrupted
    #[arg(long)]
    watch: bool,
    /// Render the Kth of N shares of the samples into an .exr, for `merge`
    #[arg(long, value_name = "K/N", conflicts_with_all = ["watch", "view", "paint"])]
    part: Option<Part>,
    /// Seconds between checkpoints, from which the same command resumes. 0 is none
    #[arg(long, value_name = "S", default_value = "60", value_parser = parse_interval)]
    checkpoint_every: Duration,
}

impl Arguments {
    fn outputs(&self) -> Vec<&Path> {
        self.report.iter().chain([&self.out]).map(PathBuf::as_path).collect()
    }

    /// What cannot be told before the scene has been read.
    fn check_against(&self, scene: &Scene) -> Result<()> {
        let cameras: Vec<&str> = scene.cameras.iter().map(|(name, _)| name.as_str()).collect();
        if let Some(name) = self.options.camera.as_deref().filter(|name| !cameras.contains(name)) {
            return Err(usage(format!("The scene has no camera {name:?}. Its cameras are {cameras:?}.")));
        }
        files::check_distinct(&self.outputs(), scene.files.iter().map(|file| file.path.as_path())).map_err(usage)
    }

    fn checkpoint_interval(&self) -> Option<Duration> {
        Some(self.checkpoint_every).filter(|interval| !interval.is_zero() && !self.watch)
    }
}

fn parse_interval(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { options, out, .. } = arguments;
    Format::of(out).map_err(usage)?;
    let kernel_folder =
        options.target.kernels.clone().or_else(|| super::kernels::checkout_folder().filter(|_| arguments.watch));
    let (request, settings) = options.batch_request(kernel_folder)?;
    if let Some(name) = &arguments.paint {
        let tree = KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?;
        let views = tree.tools().views().collect::<Vec<_>>().join(", ");
        tree.tools()
            .view_number(name)
            .ok_or_else(|| usage(format!("The kernels have no view {name:?}. They have: {views}.")))?;
    }
    if arguments.watch && request.kernel_folder.is_none() && request.preset.paths().next().is_none() {
        return Err(usage(
            "--watch needs kernels to watch. Run `kernelscope kernels export DIR`, and add --kernels DIR.",
        ));
    }
    arguments.outputs().into_iter().try_for_each(files::check_writable)?;
    // A saved picture may be rendered again in its place.
    let input = options.input.as_deref().filter(|input| !is_picture(input));
    files::check_distinct(&arguments.outputs(), request.preset.paths().chain(input)).map_err(usage)?;
    ctrlc::set_handler(|| {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    })?;

    let bar = progress_bar()?;
    let config = options.batch_config(if arguments.watch { Mode::Watch } else { Mode::Once }, &bar)?;
    let render = if options.target.devices().len() > 1 { together::run } else { alone::run };
    let outcome = render(arguments, config, request, settings, &bar);
    bar.finish_and_clear();
    outcome
}
