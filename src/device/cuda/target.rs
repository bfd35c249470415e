//! Which code an NVRTC can make that a driver and a card will run.

use std::fmt;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
        let fix = match nearest {
            // A cubin runs on later cards of its major architecture, and on any driver of its major version.
            Some(nearest) if nearest / 10 == card / 10 && nvrtc.0 <= driver.0 => return Ok(Self::Cubin(nearest)),
            Some(nearest) if nvrtc <= driver => return Ok(Self::Ptx(nearest)),
            Some(_) => format!("Update the NVIDIA driver, or install the NVRTC of CUDA {driver}."),
            None => "Install an older NVRTC.".to_owned(),
        };
        bail!("NVRTC {nvrtc} cannot build for this card (sm_{card}) and its driver (CUDA {driver}). {fix}")
    }

    pub(super) fn flag(self) -> String {
        match self {
            Self::Cubin(architecture) => format!("--gpu-architecture=sm_{architecture}"),
            Self::Ptx(architecture) => format!("--gpu-architecture=compute_{architecture}"),
        }
    }
}
