//! The CPU: kernels in a shared library, or in the copy that is linked into the program.

mod blocks;
mod compiler;
mod flags;

use anyhow::{Context, Result};
use libloading::Library;
use memmap2::MmapMut;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use self::blocks::EntryPoint;
use super::build::Compiled;
use super::cache::Cache;
use super::driver::{Driver, Flags};
use super::{Backend, Binary, CompileJob, Device, DeviceInfo, Limits, Toolchain, assign_ids, missing_entry_point};
use crate::abi::{Buffer, Globals, Kernel, KernelParams, MAX_BLOCK_SIZE};

pub(super) struct CpuDriver;

impl Driver for CpuDriver {
    fn list(&self) -> Result<Vec<DeviceInfo>> {
        Ok(vec![info()])
    }

    fn open(&self, device: &DeviceInfo) -> Result<Box<dyn Device>> {
        Ok(Box::new(Cpu { buffers: [const { None }; Buffer::COUNT], kernels: None, memory_bytes: device.memory_bytes }))
    }

    fn flags(&self, _: &DeviceInfo) -> Flags {
        Flags {
            always: flags::FLAGS.into(),
            fast_math: flags::FAST_MATH_FLAGS,
            line_information: &["-g"],
            quick: Some("-Og"),
        }
    }

    fn compiler_identity(&self) -> Result<String> {
        compiler::identity()
    }

    fn has_linked_kernels(&self, experimental: bool) -> bool {
        linked_copy(experimental).is_some()
    }

    fn compile(&self, job: &CompileJob, flags: &[String], cache: &Cache) -> Compiled {
        compiler::compile(&job.source, flags, cache.scratch()?.path())
    }

    fn compiler_peak_memory(&self) -> Option<u64> {
        crate::system::peak_memory_of_children()
    }
}

struct LinkedCopy {
    experimental: bool,
    needs_avx2: bool,
    kernels: &'static [(&'static str, EntryPoint)],
}

/// From `build.rs`, the fastest first.
static LINKED: &[LinkedCopy] = include!(concat!(env!("OUT_DIR"), "/linked.rs"));

fn linked_copy(experimental: bool) -> Option<&'static LinkedCopy> {
    #[cfg(target_arch = "x86_64")]
    let has_avx2 =
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("bmi2");
    #[cfg(not(target_arch = "x86_64"))]
    let has_avx2 = false;
    LINKED.iter().find(|copy| copy.experimental == experimental && (has_avx2 || !copy.needs_avx2))
}

fn info() -> DeviceInfo {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()).with_memory(MemoryRefreshKind::nothing().with_ram()),
    )
    .ok();
    let name = system
        .iter()
        .flat_map(System::cpus)
        .next()
        .map(sysinfo::Cpu::brand)
        .filter(|brand| !brand.is_empty())
        .unwrap_or("Processor");
    let mut info = DeviceInfo {
        memory_bytes: system.as_ref().map_or(0, System::total_memory),
        toolchain: Toolchain::SystemCompiler,
        ..DeviceInfo::new(Backend::Cpu, name)
    };
    assign_ids([&mut info]);
    info
}

enum Kernels {
    Linked(&'static LinkedCopy),
    Library(Library),
}

struct Cpu {
    buffers: [Option<MmapMut>; Buffer::COUNT],
    kernels: Option<Kernels>,
    memory_bytes: u64,
}

impl Cpu {
    fn bytes(&mut self, buffer: Buffer) -> &mut [u8] {
        self.buffers[buffer.slot()].as_deref_mut().unwrap_or_default()
    }

    fn entry_point(&self, kernel: Kernel) -> Option<EntryPoint> {
        match self.kernels.as_ref()? {
            Kernels::Linked(copy) => {
                copy.kernels.iter().find(|(name, _)| *name == &*kernel.name).map(|&(_, entry)| entry)
            }
            // SAFETY: KS_KERNEL gives every entry point this signature.
            Kernels::Library(library) => unsafe { library.get::<EntryPoint>(&*kernel.name) }.ok().map(|symbol| *symbol),
        }
    }
}

impl Device for Cpu {
    fn limits(&self) -> Limits {
        Limits {
            has_plain_nodes: true,
            resident_threads: rayon::current_num_threads() as u32,
            memory_bytes: self.memory_bytes,
            largest_buffer_bytes: self.memory_bytes,
        }
    }

    fn load(&mut self, binary: &Binary) -> Result<()> {
        self.kernels = None;
        self.kernels = Some(match binary {
            Binary::Linked { experimental } => {
                Kernels::Linked(linked_copy(*experimental).context("No kernels are linked into this program.")?)
            }
            // SAFETY: the library is the user's kernels, which this worker process is there to run.
            Binary::File(path) | Binary::Prebuilt(path) => {
                Kernels::Library(unsafe { Library::new(path) }.context("Cannot load the compiled kernels")?)
            }
        });
        Ok(())
    }

    fn allocate(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        self.buffers[buffer.slot()] = None;
        let pages = MmapMut::map_anon(bytes)?;
        // Rays read all over a scene, and with small pages most reads would also miss the address cache.
        #[cfg(target_os = "linux")]
        pages.advise(memmap2::Advice::HugePage).ok();
        self.buffers[buffer.slot()] = Some(pages);
        Ok(())
    }

    fn write(&mut self, buffer: Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        self.bytes(buffer)[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn fill(&mut self, buffer: Buffer, value: u8, bytes: std::ops::Range<usize>) -> Result<()> {
        self.bytes(buffer)[bytes].fill(value);
        Ok(())
    }

    fn read(&mut self, buffer: Buffer, offset: usize, into: &mut [u8]) -> Result<()> {
        into.copy_from_slice(&self.bytes(buffer)[offset..offset + into.len()]);
        Ok(())
    }

    fn launch(&mut self, kernel: Kernel, params: &KernelParams, threads: u32, block_size: u32) -> Result<()> {
        let entry = self.entry_point(kernel).ok_or_else(|| missing_entry_point(kernel))?;
        let address = |pages: &mut Option<MmapMut>| {
            pages.as_mut().map_or(0, |pages| pages.as_mut_ptr().expose_provenance() as u64)
        };
        let globals = Globals { params: *params, addresses: self.buffers.each_mut().map(address) };
        // SAFETY: the renderer sizes the buffers as the kernels ask, and nothing else touches them meanwhile.
        unsafe {
            if kernel.cooperates && block_size > 1 {
                blocks::run_in_blocks(entry, &globals, threads, block_size.min(MAX_BLOCK_SIZE));
            } else {
                blocks::run_apart(entry, &globals, threads);
            }
        }
        Ok(())
    }
}
