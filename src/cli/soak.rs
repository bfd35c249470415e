//! `kernelscope soak`

use anyhow::Result;

use super::options::parse_device;
use super::{launcher, print, progress_bar};
use crate::explorer::{Config, Mode};
use crate::files::Folders;
use crate::soak;
use crate::worker::find_device;

#[derive(clap::Args)]
pub struct Arguments {
    /// The devices to switch between, with commas
    #[arg(long, value_name = "D", default_value = "cpu", value_parser = parse_device)]
    device: String,
    #[arg(long, value_name = "N", default_value_t = 1000)]
    actions: u32,
    /// The same seed gives the same actions
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    // A folder of its own, since its kernels hang on purpose and would be remembered.
    let (home, bar) = (tempfile::tempdir()?, progress_bar()?);
    let config = Config {
        mode: Mode::Window,
        launcher: launcher(None, |_| ())?,
        folders: Folders::inside(home.path()),
        debug_worker: false,
    };
    let devices = arguments
        .device
        .split(',')
        .map(|wish| Ok(find_device(&config.launcher, Some(wish.trim()), &config.folders.cache)?.id))
        .collect::<Result<Vec<_>>>()?;
    bar.set_length(arguments.actions.into());
    let report = soak::run(&config, &devices, arguments.actions, arguments.seed, || bar.inc(1))?;
    bar.finish_and_clear();
    print(serde_json::to_string_pretty(&report)?)?;
    report.check_growth()
}
