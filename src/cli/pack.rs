//! `kernelscope pack`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::options::Options;
use super::{inspect, usage};
use crate::bundle;
use crate::source::KernelTree;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// The pack to write, ending in .kspack
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(Arguments { options, out }: &Arguments) -> Result<()> {
    ensure!(bundle::is_pack(out), usage(format!("End the name {out:?} in .{}.", bundle::EXTENSION)));
    let (request, settings) = options.batch_request(options.target.kernels.clone())?;
    let used = inspect::summarise(request.preset.scene.clone())?.files;
    let kernels = KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?;
    for missing in bundle::write(out, &request.preset, &settings, &used, &kernels)? {
        eprintln!("warning: {missing:?} is missing, and is not in the pack.");
    }
    eprintln!("Wrote {out:?}.");
    Ok(())
}
