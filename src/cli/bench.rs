//! `kernelscope bench`

use anyhow::Result;

use super::options::{Options, check_seconds};
use super::{plain_table, print, progress_bar};
use crate::bench::{self, Timing};
use crate::explorer::{Config, Mode, Request};
use crate::settings::{MOST_SAMPLES, Preset};
use crate::ui::{self, App, Log};
use crate::worker::find_device;

const GPU_SIZE: [u32; 2] = [1920, 1080];
const CPU_SIZE: [u32; 2] = [320, 180];

#[derive(clap::Args)]
#[command(mut_arg("input", |input| input.help("A scene or a preset [default: every shipped preset, and the waits in studio]")))]
#[command(mut_arg("size", |size| size.help("The picture's size [default: 1920x1080 on a GPU, and otherwise 320x180]")))]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// For each speed
    #[arg(long, value_name = "S", default_value_t = 1.0)]
    seconds: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { options, seconds, json }: &Arguments) -> Result<()> {
    check_seconds(*seconds)?;
    let bar = progress_bar()?;
    let config = options.batch_config(Mode::Once, &bar)?;
    let device = find_device(&config.launcher, options.target.device(), &config.folders.cache)?;
    let size = options.size.unwrap_or(if device.is_gpu { GPU_SIZE } else { CPU_SIZE });

    let request = |input| -> Result<Request> {
        let mut options = options.clone();
        (options.input, options.target.device) = (input, Some(device.id.clone()));
        Ok(Request { size: Some(size), ..options.batch_request(options.target.kernels.clone())?.0 })
    };
    let inputs = options
        .input
        .clone()
        .map_or_else(|| Preset::shipped().into_keys().map(Into::into).collect(), |input| vec![input]);
    bar.set_length(inputs.len() as u64 + 1);
    let speeds = bar.wrap_iter(inputs.into_iter()).map(|input| bench::speed(&config, &request(Some(input))?, *seconds));
    let mut timings: Vec<Timing> = speeds.collect::<Result<_>>()?;
    timings.extend(bench::latencies(&config, &request(options.input.clone())?, *seconds)?);
    let endless = [("adaptive", false.into()), ("samples", MOST_SAMPLES.into())];
    let watched = request(options.input.clone())?.without_limits().with(endless);
    let window = App::new(Config { mode: Mode::Window, ..config }, watched, Log::default(), false);
    timings.push(Timing::new("the window's work for a frame", ui::frame_time(window)?, "ms"));
    bar.finish_and_clear();

    if *json {
        return print(format_args!("{:#}", serde_json::json!({"device": device.id, "size": size, "timings": timings})));
    }
    let mut table = plain_table([format!("{}, {} x {}", device.label(), size[0], size[1])]);
    let row = |Timing { name, value, unit }: &Timing| {
        [name.clone(), format!("{value:.*} {unit}", if *value < 10.0 { 2 } else { 0 })]
    };
    print(table.add_rows(timings.iter().map(row)).trim_fmt())
}
