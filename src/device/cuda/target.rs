//! Which code an NVRTC can make that a driver and a card will run.

use std::fmt;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Version(pub i32, pub i32);

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}", self.0, self.1)
    }
}

/// An architecture is ten times its major number, plus the minor: 90 is `sm_90`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CudaTarget {
    Cubin(i32),
    /// For a card that is newer than the compiler. The driver finishes the job.
    Ptx(i32),
}

impl CudaTarget {
    /// `architectures` are those that this NVRTC knows.
    pub fn choose(card: i32, driver: Version, nvrtc: Version, architectures: &[i32]) -> Result<Self> {
        let nearest = architectures.iter().copied().filter(|&known| known <= card).max();
        match nearest {
            // A cubin runs on later cards of its major architecture, and on any driver of its major version.
            Some(nearest) if nearest / 10 == card / 10 && nvrtc.0 <= driver.0 => Ok(Self::Cubin(nearest)),
            Some(nearest) if nvrtc <= driver => Ok(Self::Ptx(nearest)),
            _ => bail!(
                "NVRTC {nvrtc} cannot build for this card (sm_{card}) and its driver (CUDA {driver}). {}",
                way_to_get_nvrtc(card, driver)
            ),
        }
    }

    pub(super) fn flag(self) -> String {
        match self {
            Self::Cubin(architecture) => format!("--gpu-architecture=sm_{architecture}"),
            Self::Ptx(architecture) => format!("--gpu-architecture=compute_{architecture}"),
        }
    }
}

/// The package on PyPI that serves a card and its driver. NVRTC 13 needs a driver of CUDA 13, and has dropped the cards before sm_75.
pub fn nvrtc_package(card: i32, driver: Version) -> Option<&'static str> {
    match driver.0 {
        13.. if card >= 75 => Some("nvidia-cuda-nvrtc==13.*"),
        12.. if card >= 50 => Some("nvidia-cuda-nvrtc-cu12"),
        _ => None,
    }
}

pub(super) fn way_to_get_nvrtc(card: i32, driver: Version) -> String {
    match nvrtc_package(card, driver) {
        Some(package) => {
            format!("Run `pip install \"{package}\"`, or give such a library's path in KERNELSCOPE_NVRTC.")
        }
        None if card < 50 => "This card is too old for CUDA 12. Use it through OpenCL.".to_owned(),
        None => "Update the NVIDIA driver to one for CUDA 12 or later, or use the card through OpenCL.".to_owned(),
    }
}
