//! `kernelscope kernels`

use std::path::PathBuf;

use anyhow::Result;

use crate::source::KernelTree;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write an editable copy of the shipped kernels into a new folder
    Export { dir: PathBuf },
}

pub fn run(Command::Export { dir }: &Command) -> Result<()> {
    KernelTree::shipped().export(dir)?;
    tell!("Wrote the kernels to {dir:?}. Open them with `kernelscope --kernels DIR`, and start in playground.h.");
    Ok(())
}

/// The checkout's own kernels, when `cargo run` started the program there.
pub fn checkout_folder() -> Option<PathBuf> {
    let is_ours = std::env::var("CARGO_PKG_NAME").is_ok_and(|name| name == env!("CARGO_PKG_NAME"));
    Some(PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?).join("kernels"))
        .filter(|folder| is_ours && folder.is_dir())
}
