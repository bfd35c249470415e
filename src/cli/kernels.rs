//! `kernelscope kernels`

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use super::{print, usage};
use crate::bundle::{self, Unpacked};
use crate::files::Folders;
use crate::settings::Schema;
use crate::source::KernelTree;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write an editable copy of the shipped kernels into a new folder
    Export { dir: PathBuf },
    /// Show the features that a pack holds, and with --agree copy them into a kernel folder
    Install {
        pack: PathBuf,
        /// The kernel folder. It is made if it does not exist
        dir: PathBuf,
        /// Only this one. May be repeated
        #[arg(long = "feature", value_name = "NAME")]
        features: Vec<String>,
        /// You have read their code, and trust it to run as you
        #[arg(long)]
        agree: bool,
    },
    /// Take a feature out of a kernel folder. Its files are kept in .removed there
    Remove { feature: String, dir: PathBuf },
}

pub fn run(command: &Command) -> Result<()> {
    match command {
        Command::Export { dir } => {
            KernelTree::shipped().export(dir)?;
            tell!(
                "Wrote the kernels to {dir:?}. Open them with `kernelscope --kernels DIR`, and start in playground.h."
            );
        }
        Command::Install { pack, dir, features, agree } => install(pack, dir, features, *agree)?,
        Command::Remove { feature, dir } => {
            tell!("Removed {feature}. Its files are in {:?}.", KernelTree::remove_feature(feature, dir)?)
        }
    }
    Ok(())
}

fn install(path: &Path, dir: &Path, wanted: &[String], agrees: bool) -> Result<()> {
    let (pack, shipped) = (Unpacked::open(path, &Folders::for_user()?)?, KernelTree::shipped());
    let packed = pack.kernels().unwrap_or(&shipped);
    let held = packed.own_features();
    ensure!(
        !held.is_empty(),
        "{path:?} holds no feature of its own. Pack it with --kernels and the folder that has one."
    );
    if let Some(unknown) = wanted.iter().find(|name| !held.contains(name.as_str())) {
        return Err(usage(format!("{path:?} has no feature {unknown:?}. It has {held:?}.")));
    }
    let features: Vec<&str> =
        held.into_iter().filter(|name| wanted.is_empty() || wanted.iter().any(|one| one == name)).collect();
    if !agrees {
        print(bundle::edits_to_show(&shipped.with_features_of(packed, &features)))?;
        bail!(
            "Nothing is installed yet. That is the code of {features:?}. It can do anything that you can. Add --agree if you trust it."
        );
    }
    let own = KernelTree::in_folder_or_shipped(Some(dir).filter(|dir| dir.exists()))?;
    Schema::read(&own.with_features_of(packed, &features))
        .map_err(|mistake| anyhow!("Nothing is installed, since the kernels in {dir:?} would not load:\n{mistake}"))?;
    for feature in features {
        packed.install_feature(feature, dir)?;
        tell!("Installed {feature} in {dir:?}.");
    }
    let is_elsewhere =
        |file: &String| KernelTree::feature_of(file).is_none_or(|name| !packed.own_features().contains(name));
    let others: Vec<String> = packed.edited_files().into_iter().filter(is_elsewhere).collect();
    if !others.is_empty() {
        tell!(
            "warning: The pack also edits or adds {others:?}. Those are not installed, and its features may need them."
        );
    }
    Ok(())
}

/// The checkout's own kernels, when `cargo run` started the program there.
pub fn checkout_folder() -> Option<PathBuf> {
    let is_ours = std::env::var("CARGO_PKG_NAME").is_ok_and(|name| name == env!("CARGO_PKG_NAME"));
    Some(PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR")?).join("kernels"))
        .filter(|folder| is_ours && folder.is_dir())
}
