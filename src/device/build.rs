//! Compiles expanded source for a device, through the cache.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::{DeviceInfo, EntryFigures, Figures, Recipe};
use crate::source::{KernelTree, parse_diagnostics};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Binary {
    Linked {
        experimental: bool,
    },
    /// A cubin or PTX, an OpenCL program, or a shared library.
    File(PathBuf),
    /// A general cubin from `kernelscope build`.
    Prebuilt(PathBuf),
}

impl Binary {
    pub fn exists(&self) -> bool {
        !matches!(self, Self::File(path) | Self::Prebuilt(path) if !path.exists())
    }

    pub fn bytes(&self) -> anyhow::Result<Vec<u8>> {
        match self {
            Self::File(path) | Self::Prebuilt(path) => Ok(fs_err::read(path)?),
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
    /// Unless it was compiled elsewhere.
    pub figures: Option<Figures>,
    /// Its PTX or assembly, where the compiler gives that.
    pub listing: Option<PathBuf>,
}

impl Build {
    pub(super) fn ready_made(binary: Binary, id: &str) -> Self {
        Self { binary, id: id.to_owned(), log: String::new(), compile_seconds: 0.0, figures: None, listing: None }
    }

    /// Such as `supported-specialised-` and then its id.
    pub fn description(&self, recipe: &Recipe) -> String {
        let is_general = recipe.features.is_none() || !matches!(self.binary, Binary::File(_));
        format!(
            "{}-{}-{}",
            if recipe.experimental { "experimental" } else { "supported" },
            if recipe.is_debug {
                "debug"
            } else if is_general {
                "general"
            } else {
                "specialised"
            },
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

impl CompileError {
    /// With each mistake's file, line and source in place of the raw log, where they can be found.
    pub fn explained(self, tree: &KernelTree) -> Self {
        let Self::Source(log) = &self else { return self };
        let mistakes: Vec<String> = parse_diagnostics(log, tree).iter().map(ToString::to_string).collect();
        if mistakes.is_empty() { self } else { Self::Source(mistakes.join("\n")) }
    }
}

impl From<anyhow::Error> for CompileError {
    fn from(error: anyhow::Error) -> Self {
        Self::Unavailable(format!("{error:#}"))
    }
}

pub(super) struct CompilerOutput {
    pub binary: Vec<u8>,
    pub log: String,
    pub listing: Option<String>,
    pub entries: BTreeMap<String, EntryFigures>,
}

pub(super) type Compiled = Result<CompilerOutput, CompileError>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CompileJob {
    pub device: DeviceInfo,
    pub source: String,
    pub flags: Vec<String>,
    pub fast_math: bool,
    pub line_information: bool,
    /// What a prebuilt cubin must match. None matches a debug build.
    pub experimental: bool,
    pub stamp: Option<String>,
}

impl CompileJob {
    /// Names the result: the source, the flags, the target and the compiler's version.
    pub fn key(&self) -> Result<String, CompileError> {
        let compiler = self.device.backend.driver().compiler_identity()?;
        let inputs =
            format!("{:?}", (&self.device.name, &self.device.toolchain, compiler, self.all_flags(), &self.source));
        Ok(blake3::hash(inputs.as_bytes()).to_hex()[..24].to_owned())
    }

    pub fn run(&self, cache_folder: &Path) -> Result<Build, CompileError> {
        let driver = self.device.backend.driver();
        if let Some(prebuilt) = driver.prebuilt(self) {
            return Ok(prebuilt?);
        }
        let (id, cache) = (self.key()?, Cache::open(cache_folder)?);
        if let Some(build) = cache.find(&id) {
            return Ok(build);
        }
        let (start, flags) = (Instant::now(), self.all_flags());
        let output = driver.compile(self, &flags, &cache)?;
        let figures = Figures {
            binary_bytes: output.binary.len() as u64,
            compile_seconds: start.elapsed().as_secs_f64(),
            compiler_peak_bytes: driver.compiler_peak_memory(),
            architecture: self.device.architecture,
            entries: output.entries.clone(),
        };
        Ok(Build { compile_seconds: figures.compile_seconds, ..cache.store(&id, output, figures)? })
    }

    /// The user's come last, so that they win.
    pub fn all_flags(&self) -> Vec<String> {
        let flags = self.device.backend.driver().flags(&self.device);
        let wanted = [
            (&flags.always[..], true),
            (flags.fast_math, self.fast_math),
            (flags.line_information, self.line_information),
        ];
        let ours = wanted.into_iter().filter(|(_, is_wanted)| *is_wanted).flat_map(|(flags, _)| flags);
        ours.map(|flag| (*flag).to_owned()).chain(self.flags.iter().cloned()).collect()
    }
}
