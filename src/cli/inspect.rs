//! `kernelscope inspect`

use std::path::PathBuf;

use anyhow::Result;
use thousands::Separable;

use super::{launcher, print, print_to_stderr};
use crate::settings::{Preset, Schema};
use crate::worker::{Role, SceneSummary, Task};

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene, or a preset that names one
    scene: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// Of the preset's scene. The files are also those of any models that it adds.
pub fn summarise(preset: &Preset, schema: &Schema) -> Result<SceneSummary> {
    let role = Role::InspectScene(preset.scene.clone(), preset.models.clone(), schema.pipeline.parameter_sources());
    Task::start(&launcher(None, print_to_stderr)?, role, || ()).wait().map_err(anyhow::Error::msg)
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let summary = summarise(&Preset::open(&arguments.scene)?, &Schema::shipped())?;
    if arguments.json {
        let mut json = serde_json::to_value(&summary)?;
        json["files"] = summary.files.iter().map(|file| file.path.display().to_string()).collect();
        return print(format_args!("{json:#}"));
    }
    print(format_args!("Triangles: {}", summary.triangles.separate_with_commas()))?;
    print(format_args!("Objects:   {}", summary.objects.separate_with_commas()))?;
    print(format_args!("Materials: {}", summary.materials.join(", ")))?;
    summary.cameras.iter().try_for_each(|name| print(format_args!("Camera:    {name}")))?;
    summary.bounds.iter().try_for_each(|[low, high]| print(format_args!("Bounds:    {low} to {high}")))?;
    summary.warnings.iter().try_for_each(|warning| print(format_args!("Warning:   {warning}")))
}
