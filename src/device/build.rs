//! Compiles expanded source for a device, through the cache.

use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::{DeviceInfo, Nvrtc, Recipe, Toolchain, cpu, opencl};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Binary {
    Linked {
        experimental: bool,
    },
    /// A cubin or PTX, an OpenCL program, or a shared library.
    File(PathBuf),
}

impl Binary {
    pub fn exists(&self) -> bool {
        !matches!(self, Self::File(path) if !path.exists())
    }

    pub(super) fn bytes(&self) -> anyhow::Result<Vec<u8>> {
        match self {
            Self::File(path) => Ok(fs_err::read(path)?),
            Self::Linked { .. } => anyhow::bail!("The linked kernels are for the CPU alone."),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub binary: Binary,
    pub id: String,
    /// What the compiler said.
    pub log: String,
    /// 0 if it came from the cache.
    pub compile_seconds: f64,
}

impl Build {
    /// Such as `supported-specialised-` and then its id.
    pub fn description(&self, recipe: &Recipe) -> String {
        let is_general = recipe.features.is_none() || matches!(self.binary, Binary::Linked { .. });
        format!(
            "{}-{}-{}",
            if recipe.experimental { "experimental" } else { "supported" },
            if is_general { "general" } else { "specialised" },
            self.id
        )
    }
}

#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
pub enum CompileError {
    /// With the compiler's log.
    #[error("The kernels do not compile.\n{0}")]
    Source(String),
    /// No source would have compiled.
    #[error("{0}")]
    Unavailable(String),
}

impl From<anyhow::Error> for CompileError {
    fn from(error: anyhow::Error) -> Self {
        Self::Unavailable(format!("{error:#}"))
    }
}

/// A compiler's binary, and its log.
pub(super) type Compiled = Result<(Vec<u8>, String), CompileError>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompileJob {
    pub device: DeviceInfo,
    pub source: String,
    pub flags: Vec<String>,
    pub fast_math: bool,
    pub line_information: bool,
}

impl CompileJob {
    /// Names the result: the source, the flags, the target and the compiler's version.
    pub fn key(&self) -> Result<String, CompileError> {
        let compiler =
            if self.device.toolchain == Toolchain::SystemCompiler { cpu::compiler::identity()? } else { String::new() };
        let inputs =
            format!("{:?}", (&self.device.name, &self.device.toolchain, compiler, self.all_flags(), &self.source));
        Ok(blake3::hash(inputs.as_bytes()).to_hex()[..24].to_owned())
    }

    pub fn run(&self, cache_folder: &Path) -> Result<Build, CompileError> {
        let (id, cache) = (self.key()?, Cache::open(cache_folder)?);
        if let Some((path, log)) = cache.find(&id) {
            return Ok(Build { binary: Binary::File(path), id, log, compile_seconds: 0.0 });
        }
        let (start, flags) = (Instant::now(), self.all_flags());
        let (bytes, log) = match &self.device.toolchain {
            Toolchain::SystemCompiler => cpu::compiler::compile(&self.source, &flags, cache.scratch()?.path()),
            Toolchain::Nvrtc { library, target, .. } => Nvrtc::load(library)?.compile(&self.source, &flags, *target),
            Toolchain::OpenCl { .. } => opencl::compile(&self.device, &self.source, &flags),
            Toolchain::Missing => Err(CompileError::Unavailable(self.device.summary())),
        }?;
        let compile_seconds = start.elapsed().as_secs_f64();
        Ok(Build { binary: Binary::File(cache.store(&id, &bytes, &log)?), id, log, compile_seconds })
    }

    /// The user's come last, so that they win.
    pub fn all_flags(&self) -> Vec<String> {
        let [always, fast_math, line_information]: [&[&str]; 3] = match self.device.toolchain {
            Toolchain::Nvrtc { .. } => [
                &["--std=c++17", "--ptxas-options=-v", "--diag-suppress=177,550"],
                &["--use_fast_math"],
                &["-lineinfo"],
            ],
            Toolchain::OpenCl { is_nvidia: true, .. } => {
                [&["-cl-std=CL1.2", "-cl-nv-verbose"], opencl::FAST_MATH_FLAGS, &["-nv-line-info"]]
            }
            Toolchain::OpenCl { .. } => [&["-cl-std=CL1.2"], opencl::FAST_MATH_FLAGS, &["-g"]],
            Toolchain::SystemCompiler | Toolchain::Missing => [cpu::flags::FLAGS, cpu::flags::FAST_MATH_FLAGS, &["-g"]],
        };
        let wanted = [(always, true), (fast_math, self.fast_math), (line_information, self.line_information)];
        let ours = wanted.into_iter().filter(|(_, is_wanted)| *is_wanted).flat_map(|(flags, _)| flags);
        ours.map(|flag| (*flag).to_owned()).chain(self.flags.iter().cloned()).collect()
    }
}
