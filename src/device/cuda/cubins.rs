//! General builds that were compiled ahead of time, for a machine that has the driver and no compiler.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::device::{Backend, Binary, Build, DeviceInfo, Toolchain};

pub fn file_name(experimental: bool, architecture: i32) -> String {
    format!("kernel_{}sm_{architecture}.cubin", if experimental { "experimental_" } else { "" })
}

/// Lets a CUDA card render from the `chosen` folder, or from the one beside the program if it has no compiler.
pub fn offer_to(device: &mut DeviceInfo, chosen: Option<&Path>) {
    let beside_the_program =
        || Some(std::env::current_exe().ok()?.with_file_name("cubins")).filter(|folder| folder.is_dir());
    let folder: Option<PathBuf> =
        chosen.map(Path::to_owned).or_else(|| beside_the_program().filter(|_| !device.is_usable()));
    let (Backend::Cuda, Some(card), Some(folder)) = (device.backend, device.architecture, folder) else { return };

    // A cubin also runs on the later cards of its major architecture.
    let has =
        |architecture: &i32| [false, true].iter().any(|&set| folder.join(file_name(set, *architecture)).is_file());
    (device.toolchain, device.reason) = match (card / 10 * 10..=card).rev().find(has) {
        Some(architecture) => (Toolchain::Cubins { folder, architecture }, None),
        None => {
            let no_compiler = device.reason.take().map(|reason| reason + " ").unwrap_or_default();
            let fix = format!("{folder:?} has no cubin for this card. `kernelscope build --arch sm_{card}` makes one.");
            (Toolchain::Missing, Some(no_compiler + &fix))
        }
    };
}

/// A cubin holds the `stamp` of its source. One of other source would read the host's structs wrongly.
pub(in crate::device) fn open(path: &Path, stamp: &str) -> Result<Build> {
    let fix = "Run `kernelscope build` again with these kernels, or install NVRTC";
    let bytes = fs_err::read(path).context(fix)?;
    ensure!(
        bytes.windows(stamp.len()).any(|window| window == stamp.as_bytes()),
        "{path:?} was built from other kernels, or by another version. {fix}."
    );
    Ok(Build::ready_made(Binary::Prebuilt(path.to_owned()), &blake3::hash(&bytes).to_hex()[..24]))
}
