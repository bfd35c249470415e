//! `kernelscope pack`

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::options::Options;
use super::{inspect, launcher, print_to_stderr, usage};
use crate::bundle::{self, Contents};
use crate::image::Picture;
use crate::scene::Environment;
use crate::source::KernelTree;
use crate::worker::{Role, Task};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    options: Options,
    /// The pack to write, ending in .kspack
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also take the files that lie outside the folders of the scene and the preset
    #[arg(long)]
    include_outside: bool,
}

pub fn run(Arguments { options, out, include_outside }: &Arguments) -> Result<()> {
    ensure!(bundle::is_pack(out), usage(format!("End the name {out:?} in .{}.", bundle::EXTENSION)));
    let (request, settings) = options.batch_request(options.target.kernels.clone())?;
    let files =
        options.files(&request).with_scene_files(&inspect::summarise(&request.preset, settings.schema())?.files);
    files.check_outputs(&[out]).map_err(usage)?;
    // Only what really is a picture may travel as one.
    let launcher = launcher(None, print_to_stderr)?;
    if let Some(sky) = request.preset.environment.clone() {
        Task::<Environment>::start(&launcher, Role::ImportEnvironment(sky, Default::default()), || ())
            .wait()
            .map_err(anyhow::Error::msg)?;
    }
    if let Some(photograph) = request.preset.photograph().cloned() {
        Task::<Picture>::start(&launcher, Role::ImportBackdrop(photograph), || ())
            .wait()
            .map_err(anyhow::Error::msg)?;
    }

    let contents = Contents::gather(&request.preset, &settings, &files)?;
    let listed = |files: &mut dyn Iterator<Item = &PathBuf>| {
        files.map(|file| format!("\n  {}", file.display())).collect::<String>()
    };
    ensure!(
        contents.outside.is_empty() || *include_outside,
        "These files lie outside the folders of the scene and the preset:{}\nAdd --include-outside if they may be passed on.",
        listed(&mut contents.outside.iter())
    );
    let kernels = KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?;
    contents.write(out, &kernels)?;
    contents.missing.iter().for_each(|missing| tell!("warning: {missing:?} is missing, and is not in the pack."));
    let edits = if kernels == KernelTree::shipped() {
        String::new()
    } else {
        format!("\n  the edited kernels: {}", kernels.edited_files().join(", "))
    };
    tell!("Wrote {out:?}, with:\n  the preset{edits}{}", listed(&mut contents.files.values()));
    Ok(())
}
