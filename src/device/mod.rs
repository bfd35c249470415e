//! The three back ends behind one trait, and building kernels for them.
//!
//! Drivers can crash or hang in any call, so everything here that reaches one belongs in a child process.

mod build;
mod cache;
mod cpu;
mod cuda;
mod driver;
mod figures;
mod info;
mod opencl;
mod recipe;

pub use build::{Binary, Build, CompileError, CompileJob};
pub use cuda::{CudaTarget, Nvrtc, Version, cubins, nvrtc_package};
pub use figures::{EntryFigures, Figure, Figures};
pub use info::{Abilities, Backend, DeviceInfo, Toolchain, assign_ids, choose, plain_name, split_wish};
pub use recipe::{Entry, Recipe};

use std::ops::Range;

use anyhow::Result;

use crate::abi::{Buffer, Kernel, KernelParams};

#[derive(Clone, Copy)]
pub struct Limits {
    /// Enough threads to keep the device full.
    pub resident_threads: u32,
    pub memory_bytes: u64,
    pub largest_buffer_bytes: u64,
    /// Whether its kernels read `PlainNode`s in place of compressed ones.
    pub has_plain_nodes: bool,
}

/// Calls take effect in order. Only `read` has to wait for them.
pub trait Device {
    fn limits(&self) -> Limits;

    /// Replaces the kernels, and keeps the buffers.
    fn load(&mut self, binary: &Binary) -> Result<()>;

    /// Replaces a buffer with one whose contents are undefined.
    fn allocate(&mut self, buffer: Buffer, bytes: usize) -> Result<()>;

    fn write(&mut self, buffer: Buffer, offset: usize, bytes: &[u8]) -> Result<()>;

    fn fill(&mut self, buffer: Buffer, value: u8, bytes: Range<usize>) -> Result<()>;

    fn read(&mut self, buffer: Buffer, offset: usize, into: &mut [u8]) -> Result<()>;

    /// Runs at least `threads` threads, in blocks of `block_size` or of the most that the kernel allows.
    fn launch(&mut self, kernel: Kernel, params: &KernelParams, threads: u32, block_size: u32) -> Result<()>;
}

/// A back end with no devices gives one entry that says why.
pub fn list(backend: Backend) -> Vec<DeviceInfo> {
    backend.driver().list().unwrap_or_else(|reason| vec![DeviceInfo::absent(backend, reason.to_string())])
}

pub fn open(info: &DeviceInfo) -> Result<Box<dyn Device>> {
    info.backend.driver().open(info)
}

fn missing_entry_point(kernel: Kernel) -> anyhow::Error {
    anyhow::anyhow!("The kernels have no entry point {:?}. Put it back, in a file that is included.", kernel.name)
}
