//! `kernelscope devices`

use anyhow::Result;

use super::{launcher, print, print_to_stderr};
use crate::device::{Backend, DeviceInfo};
use crate::worker::list_devices;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// List those of another machine, through ssh
    #[arg(long)]
    host: Option<String>,
    /// A folder from `build`, for CUDA cards to use in place of a compiler
    #[arg(long, value_name = "DIR")]
    cubins: Option<std::path::PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut devices = list_devices(
        &launcher(arguments.cubins.as_deref(), print_to_stderr)?,
        arguments.host.as_deref(),
        &Backend::ALL,
    );
    devices.sort_by_key(|device| (device.backend, device.id.clone()));
    if arguments.json {
        return print(format_args!("{:#}", devices.iter().map(to_json).collect::<serde_json::Value>()));
    }
    devices.iter().try_for_each(|device| {
        let state = if device.is_usable() { "" } else { "Not usable: " };
        print(format_args!("{}\n    {}\n    {state}{}", device.id, device.label(), device.summary()))
    })
}

fn to_json(device: &DeviceInfo) -> serde_json::Value {
    serde_json::json!({
        "id": device.id,
        "backend": device.backend,
        "name": device.name,
        "usable": device.is_usable(),
        "reason": device.reason,
        "memory_bytes": device.memory_bytes,
        "abilities": device.abilities,
    })
}
