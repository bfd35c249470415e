//! All that differs between the back ends: listing, flags, compiling and running.

use anyhow::Result;

use super::build::Compiled;
use super::cache::Cache;
use super::{Backend, Build, CompileJob, Device, DeviceInfo, cpu, cuda, opencl};
use crate::system;

/// A compiler's flags, by what they are for.
#[derive(Default)]
pub(super) struct Flags {
    pub always: Vec<&'static str>,
    pub fast_math: &'static [&'static str],
    pub line_information: &'static [&'static str],
    /// It makes the compiler much quicker, for a preview. Not every compiler has one.
    pub quick: Option<&'static str>,
}

pub(super) trait Driver {
    /// The error says why there are none, and the fix.
    fn list(&self) -> Result<Vec<DeviceInfo>>;

    fn open(&self, device: &DeviceInfo) -> Result<Box<dyn Device>>;

    fn flags(&self, device: &DeviceInfo) -> Flags;

    /// The macros that tell the kernels what this device has.
    fn defines(&self, _device: &DeviceInfo) -> Vec<&'static str> {
        Vec::new()
    }

    /// Source to put after a general build, so that its binary holds `stamp` and can be recognised elsewhere.
    fn stamping(&self, _device: &DeviceInfo, _stamp: &str) -> String {
        String::new()
    }

    /// Whatever tells this compiler from another that the device's toolchain does not say.
    fn compiler_identity(&self) -> Result<String> {
        Ok(String::new())
    }

    /// A build from ahead of time, if the device renders from those in place of a compiler.
    fn prebuilt(&self, _job: &CompileJob) -> Option<Result<Build>> {
        None
    }

    /// Whether the program itself holds a general build of the shipped kernels for it.
    fn has_linked_kernels(&self, _experimental: bool) -> bool {
        false
    }

    /// Whether its approximate roots and trigonometry are exact enough to use.
    fn has_fast_functions(&self, _: &DeviceInfo) -> bool {
        true
    }

    fn compile(&self, job: &CompileJob, flags: &[String], cache: &Cache) -> Compiled;

    /// After a compile. Each has a process of its own.
    fn compiler_peak_memory(&self) -> Option<u64> {
        system::own_peak_memory()
    }
}

impl Backend {
    pub(super) fn driver(self) -> &'static dyn Driver {
        match self {
            Self::Cuda => &cuda::CudaDriver,
            Self::OpenCl => &opencl::OpenClDriver,
            Self::Cpu => &cpu::CpuDriver,
        }
    }
}
