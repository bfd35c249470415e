//! `kernelscope inspect`

use std::path::PathBuf;

use anyhow::Result;
use thousands::Separable;

use super::{launcher, print, print_to_stderr};
use crate::settings::Preset;
use crate::worker::{Role, SceneSummary, Task};

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene, or a preset that names one
    scene: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let role = Role::InspectScene(Preset::open(&arguments.scene)?.scene);
    let summary: SceneSummary =
        Task::start(&launcher(None, print_to_stderr)?, role, || ()).wait().map_err(anyhow::Error::msg)?;
    if arguments.json {
        return print(serde_json::to_string_pretty(&summary)?);
    }
    print(format_args!("Triangles: {}", summary.triangles.separate_with_commas()))?;
    print(format_args!("Objects:   {}", summary.objects.separate_with_commas()))?;
    print(format_args!("Materials: {}", summary.materials.join(", ")))?;
    summary.bounds.iter().try_for_each(|[low, high]| print(format_args!("Bounds:    {low} to {high}")))?;
    summary.warnings.iter().try_for_each(|warning| print(format_args!("Warning:   {warning}")))
}
