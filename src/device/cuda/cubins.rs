//! General builds that were compiled ahead of time, for a machine that has the driver and no compiler.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Version;
use crate::device::{Backend, Binary, Build, DeviceInfo, Toolchain};

/// In a cubin, this is followed by the version of the NVRTC that made it.
const MADE_BY: &str = "kernelscope NVRTC ";

pub(super) fn stamping(stamp: &str, nvrtc: Version) -> String {
    format!("extern \"C\" {{ __device__ char ks_stamp[] = \"{stamp} {MADE_BY}{nvrtc} \"; }}\n")
}

/// The major version of CUDA that a driver needs to load it.
fn needed_driver(path: &Path) -> Option<i32> {
    let bytes = std::fs::read(path).ok()?;
    let version = &bytes[memchr::memmem::find(&bytes, MADE_BY.as_bytes())? + MADE_BY.len()..];
    str::from_utf8(version.split(|&byte| byte == b'.').next()?).ok()?.parse().ok()
}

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
    let files = |architecture: i32| [false, true].map(|set| folder.join(file_name(set, architecture)));
    let found =
        (card / 10 * 10..=card).rev().find(|&architecture| files(architecture).iter().any(|file| file.is_file()));
    let needed = found.and_then(|architecture| files(architecture).iter().filter_map(|file| needed_driver(file)).max());
    let fix = match (found, needed.zip(device.cuda_driver)) {
        (_, Some((needed, driver))) if needed > driver.0 => format!(
            "The cubins in {folder:?} need a driver for CUDA {needed}, and this one is for CUDA {driver}. \
             Update it, or run `kernelscope build --arch sm_{card}` with an NVRTC of CUDA {}.",
            driver.0
        ),
        (Some(architecture), _) => {
            return (device.toolchain, device.reason) = (Toolchain::Cubins { folder, architecture }, None);
        }
        (None, _) => format!("{folder:?} has no cubin for this card. `kernelscope build --arch sm_{card}` makes one."),
    };
    let no_compiler = device.reason.take().map(|reason| reason + " ").unwrap_or_default();
    (device.toolchain, device.reason) = (Toolchain::Missing, Some(no_compiler + &fix));
}

/// A cubin holds the `stamp` of its source. One of other source would read the host's structs wrongly.
pub(super) fn open(folder: &Path, experimental: bool, architecture: i32, stamp: &str) -> Result<Build> {
    let path = &folder.join(file_name(experimental, architecture));
    let fix = "Run `kernelscope build` again with these kernels, or install NVRTC";
    let bytes = fs_err::read(path).context(fix)?;
    ensure!(
        memchr::memmem::find(&bytes, stamp.as_bytes()).is_some(),
        "{path:?} was built from other kernels, or by another version. {fix}."
    );
    Ok(Build::ready_made(Binary::Prebuilt(path.to_owned()), &blake3::hash(&bytes).to_hex()[..24]))
}
