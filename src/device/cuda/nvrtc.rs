//! Finds and calls NVRTC. cudarc can only load it by a few fixed names, so we open the library ourselves.

use std::env;
use std::ffi::{CString, c_char, c_int};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr::{null, null_mut};

use anyhow::{Context, Result, anyhow};
use cudarc::nvrtc::sys::{nvrtcProgram, nvrtcResult};
use libloading::Library;

use super::target::way_to_get_nvrtc;
use super::{CudaTarget, Version};
use crate::device::build::{Compiled, CompilerOutput};
use crate::device::figures::entries_in_ptxas_log;
use crate::device::{CompileError, Toolchain};
use crate::foreign;

const NOT_FOUND: &str = "NVRTC, the CUDA compiler library, was not found.";

const FILE_PATTERN: &str = if cfg!(windows) { "nvrtc64_*_0.dll" } else { "libnvrtc.so.*" };

/// Calls a function of the library. Gives an error if it is missing or fails.
macro_rules! call {
    ($nvrtc:expr, $name:ident($($argument:expr => $type:ty),*)) => {
        // SAFETY: the types are those of nvrtc.h.
        unsafe { foreign::call!($nvrtc.library, $name($($argument => $type),*) -> nvrtcResult) }
            .map_err(|_| anyhow!("{:?} lacks {}. Install NVRTC 12 or later.", $nvrtc.path, stringify!($name)))
            .and_then(|status| Ok(status.result()?))
    };
}

pub struct Nvrtc {
    path: PathBuf,
    library: Library,
    /// NVRTC opens this by name, which fails outside the system's folders unless it is open already.
    _builtins: Vec<Library>,
}

impl Nvrtc {
    pub fn load(path: &Path) -> Result<Self> {
        let beside = path
            .parent()
            .filter(|folder| folder.is_absolute())
            .map(|folder| matches_in(folder, "*nvrtc-builtins[.6]*"))
            .unwrap_or_default();
        let is_library = |path: &&PathBuf| !path.to_string_lossy().contains(".alt.");
        // SAFETY: these are NVIDIA's libraries, whose initialisers are sound.
        let builtins = beside.iter().filter(is_library).filter_map(|path| unsafe { Library::new(path) }.ok()).collect();
        let library = unsafe { Library::new(path) }.context(NOT_FOUND)?;
        Ok(Self { path: path.to_owned(), library, _builtins: builtins })
    }

    /// The first install that can build for a card and its driver.
    pub fn find_toolchain(card: i32, driver: Version) -> Result<Toolchain> {
        let mut refusal = anyhow!("{NOT_FOUND} {}", way_to_get_nvrtc(card, driver));
        for nvrtc in candidates().filter_map(|path| Self::load(&path).ok()) {
            match nvrtc.toolchain(card, driver) {
                Ok(toolchain) => return Ok(toolchain),
                Err(reason) => refusal = reason,
            }
        }
        Err(refusal)
    }

    /// The first install, whatever it can build.
    pub fn find() -> Result<Self> {
        let fix = "Run `pip install nvidia-cuda-nvrtc-cu12`, whose cubins serve drivers of CUDA 12 and later, \
            or give the library's path in KERNELSCOPE_NVRTC.";
        candidates().find_map(|path| Self::load(&path).ok()).with_context(|| format!("{NOT_FOUND} {fix}"))
    }

    /// Its version, and the architectures that it knows.
    pub fn abilities(&self) -> Result<(Version, Vec<i32>)> {
        let (mut version, mut count) = (Version(0, 0), 0);
        call!(self, nvrtcVersion(&mut version.0 => *mut c_int, &mut version.1 => *mut c_int))?;
        call!(self, nvrtcGetNumSupportedArchs(&mut count => *mut c_int))?;
        let mut architectures = vec![0; count as usize];
        call!(self, nvrtcGetSupportedArchs(architectures.as_mut_ptr() => *mut c_int))?;
        Ok((version, architectures))
    }

    pub fn toolchain_for(&self, target: CudaTarget) -> Result<Toolchain> {
        Ok(Toolchain::Nvrtc { library: self.path.clone(), version: self.abilities()?.0, target })
    }

    fn toolchain(&self, card: i32, driver: Version) -> Result<Toolchain> {
        let (version, architectures) = self.abilities()?;
        self.toolchain_for(CudaTarget::choose(card, driver, version, &architectures)?)
    }

    pub(in crate::device) fn compile(&self, source: &str, flags: &[String], target: CudaTarget) -> Compiled {
        let c_string = |text: &str| {
            CString::new(text)
                .map_err(|_| CompileError::Source("The source or a flag holds a NUL character.".to_owned()))
        };
        let flags: Vec<CString> =
            std::iter::once(&target.flag()).chain(flags).map(|flag| c_string(flag)).collect::<Result<_, _>>()?;
        let flag_pointers: Vec<*const c_char> = flags.iter().map(|flag| flag.as_ptr()).collect();
        let source = c_string(source)?;

        let mut program: nvrtcProgram = null_mut();
        type Strings = *const *const c_char;
        call!(self, nvrtcCreateProgram(&mut program => *mut nvrtcProgram, source.as_ptr() => *const c_char, c"kernels.cu".as_ptr() => *const c_char, 0 => c_int, null() => Strings, null() => Strings))?;
        let outcome = call!(self, nvrtcCompileProgram(program => nvrtcProgram, flags.len() as c_int => c_int, flag_pointers.as_ptr() => Strings));

        macro_rules! fetch {
            ($size:ident, $contents:ident) => {{
                let mut size = 0;
                call!(self, $size(program => nvrtcProgram, &mut size => *mut usize))?;
                let mut bytes = vec![0_u8; size];
                call!(self, $contents(program => nvrtcProgram, bytes.as_mut_ptr() => *mut u8))?;
                bytes
            }};
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches('\0').to_owned();
        let log = text(&fetch!(nvrtcGetProgramLogSize, nvrtcGetProgramLog));
        let compiled = if outcome.is_ok() {
            let ptx = fetch!(nvrtcGetPTXSize, nvrtcGetPTX);
            let listing = Some(text(&ptx));
            let binary = if let CudaTarget::Cubin(_) = target { fetch!(nvrtcGetCUBINSize, nvrtcGetCUBIN) } else { ptx };
            Ok(CompilerOutput { binary, listing, entries: entries_in_ptxas_log(&log), log })
        } else {
            Err(CompileError::Source(log))
        };
        call!(self, nvrtcDestroyProgram(&mut program => *mut nvrtcProgram))?;
        compiled
    }
}

/// The newest first.
fn matches_in(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    let mut found: Vec<PathBuf> = glob::glob(&pattern).into_iter().flatten().flatten().collect();
    found.reverse();
    found
}

/// The user's choice alone, or else toolkits, the system's library path, and Python's packages.
fn candidates() -> Box<dyn Iterator<Item = PathBuf>> {
    if let Some(chosen) = env::var_os("KERNELSCOPE_NVRTC") {
        return Box::new(std::iter::once(chosen.into()));
    }
    let in_install = |root: PathBuf| {
        ["lib64", "lib", "bin", "bin/x64"]
            .into_iter()
            .flat_map(move |folder| matches_in(&root.join(folder), FILE_PATTERN))
    };
    let named = ["CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"].into_iter().filter_map(env::var_os).map(PathBuf::from);
    let toolkits =
        named.chain(matches_in(Path::new("/usr/local"), "cuda*")).chain(["/opt/cuda".into()]).flat_map(in_install);
    let on_system_path =
        ["libnvrtc.so.13", "libnvrtc.so.12", "nvrtc64_130_0.dll", "nvrtc64_120_0.dll"].map(PathBuf::from);
    let from_pip = ["python3", "python"]
        .into_iter()
        .flat_map(python_package_folders)
        .flat_map(|folder| matches_in(&folder, "nvidia/cu*"))
        .flat_map(in_install);
    Box::new(toolkits.chain(on_system_path).chain(from_pip))
}

fn python_package_folders(python: &str) -> Vec<PathBuf> {
    // The first entry is the current folder, which is not ours to trust.
    let output = Command::new(python).args(["-c", "import sys; print(*sys.path[1:], sep='\\n')"]).output();
    output
        .map(|output| String::from_utf8_lossy(&output.stdout).lines().map(PathBuf::from).collect())
        .unwrap_or_default()
}
