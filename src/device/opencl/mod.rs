//! OpenCL 1.2, on whichever platforms are installed. The loader is opened at run time.

mod nvidia;
mod platforms;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ptr::{null, null_mut};

use anyhow::{Context as _, Result};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory::{CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use super::build::{Compiled, CompilerOutput};
use super::cache::Cache;
use super::driver::{Driver, Flags};
use super::{Binary, CompileError, CompileJob, Device, DeviceInfo, EntryFigures, Limits, missing_entry_point};
use crate::abi::{Buffer, Kernel, KernelParams, MAX_BLOCK_SIZE};

/// `kernels/compat/opencl.h` says why this stops short of `-cl-fast-relaxed-math`.
const FAST_MATH_FLAGS: &[&str] = &["-cl-mad-enable", "-cl-no-signed-zeros", "-cl-denorms-are-zero"];

type Memory = opencl3::memory::Buffer<u8>;

pub(super) struct OpenClDriver;

impl Driver for OpenClDriver {
    fn list(&self) -> Result<Vec<DeviceInfo>> {
        Ok(platforms::devices()?.into_iter().map(|(info, _)| info).collect())
    }

    fn open(&self, device: &DeviceInfo) -> Result<Box<dyn Device>> {
        Ok(Box::new(OpenCl::open(device)?))
    }

    fn flags(&self, device: &DeviceInfo) -> Flags {
        let (always, line_information): (_, &[&str]) = match device.is_nvidia_opencl() {
            true => (vec!["-cl-std=CL1.2", "-cl-nv-verbose"], &["-nv-line-info"]),
            false => (vec!["-cl-std=CL1.2"], &["-g"]),
        };
        Flags { always, fast_math: FAST_MATH_FLAGS, line_information, quick: None }
    }

    fn defines(&self, device: &DeviceInfo) -> Vec<&'static str> {
        let has_subgroups = device.abilities.subgroups && !device.emulates_warps;
        [device.is_nvidia_opencl().then_some("KS_NVIDIA"), has_subgroups.then_some("KS_SUBGROUPS")]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Those of Intel's CPU runtime are so coarse that two kernels disagree on where a ray goes.
    fn has_fast_functions(&self, device: &DeviceInfo) -> bool {
        device.is_gpu
    }

    fn compile(&self, job: &CompileJob, flags: &[String], _: &Cache) -> Compiled {
        compile(&job.device, &job.source, flags)
    }
}

fn connect(wanted: &DeviceInfo) -> Result<(opencl3::device::Device, Context)> {
    let (_, device) =
        platforms::devices()?.into_iter().find(|(info, _)| info.id == wanted.id).context("The device is gone.")?;
    Ok((device, Context::from_device(&device)?))
}

fn compile(wanted: &DeviceInfo, source: &str, flags: &[String]) -> Compiled {
    let (device, context) = connect(wanted)?;
    let mut program = Program::create_from_source(&context, source).map_err(anyhow::Error::from)?;
    // OpenCL takes its flags as one string.
    let quoted = flags.iter().map(|flag| if flag.contains(' ') { format!("{flag:?}") } else { flag.clone() });
    let outcome = program.build(&[device.id()], &quoted.collect::<Vec<_>>().join(" "));

    let log = program.get_build_log(device.id()).unwrap_or_default();
    let binaries = outcome.and_then(|()| program.get_binaries());
    let binary = binaries.map_err(|code| CompileError::Source(format!("{log}\n{code}")))?.swap_remove(0);
    if wanted.is_nvidia_opencl() {
        return nvidia::finish(&context, &device, &binary, &log);
    }

    let entry = |name: &str| {
        let entry = opencl3::kernel::Kernel::create(&program, name).ok()?;
        let figures = EntryFigures {
            local_bytes: entry.get_private_mem_size(device.id()).ok(),
            shared_bytes: entry.get_local_mem_size(device.id()).ok(),
            ..EntryFigures::default()
        };
        Some((name.to_owned(), figures))
    };
    let names = program.get_kernel_names().unwrap_or_default();
    Ok(CompilerOutput { binary, log, listing: None, entries: names.split(';').filter_map(entry).collect() })
}

struct OpenCl {
    kernels: HashMap<Kernel, opencl3::kernel::Kernel>,
    /// The one in use, then the one before it, each with its binary's hash. Some drivers compile again at each load.
    programs: Vec<(blake3::Hash, Program)>,
    buffers: [Option<Memory>; Buffer::COUNT],
    queue: CommandQueue,
    context: Context,
    device: opencl3::device::Device,
    is_gpu: bool,
    load_flags: &'static str,
}

impl OpenCl {
    fn open(wanted: &DeviceInfo) -> Result<Self> {
        let (device, context) = connect(wanted)?;
        let queue = CommandQueue::create_default(&context, 0)?;
        Ok(Self {
            kernels: HashMap::new(),
            programs: Vec::new(),
            buffers: [const { None }; Buffer::COUNT],
            queue,
            context,
            device,
            is_gpu: wanted.is_gpu,
            load_flags: if wanted.is_nvidia_opencl() { nvidia::LOAD_FLAGS } else { "" },
        })
    }
}

fn allocated(buffers: &mut [Option<Memory>], buffer: Buffer) -> Result<&mut Memory> {
    buffers[buffer.slot()].as_mut().with_context(|| format!("{buffer:?} is not allocated."))
}

// SAFETY, throughout: transfers block until they are done, and the renderer keeps within the sizes that it allocated.
impl Device for OpenCl {
    fn limits(&self) -> Limits {
        Limits {
            has_plain_nodes: false,
            // A CPU runs a block's threads one after another, so one block keeps a core busy.
            resident_threads: self.device.max_compute_units().unwrap_or(1) * if self.is_gpu { 2048 } else { 128 },
            memory_bytes: self.device.global_mem_size().unwrap_or(0),
            largest_buffer_bytes: self.device.max_mem_alloc_size().unwrap_or(0),
        }
    }

    fn load(&mut self, binary: &Binary) -> Result<()> {
        self.queue.finish()?;
        self.kernels.clear();
        let bytes = binary.bytes()?;
        let hash = blake3::hash(&bytes);
        let loaded = match self.programs.iter().position(|(known, _)| *known == hash) {
            Some(place) => self.programs.remove(place),
            None => (hash, Program::create_and_build_from_binary(&self.context, &[&bytes], self.load_flags)?),
        };
        self.programs.insert(0, loaded);
        self.programs.truncate(2);
        Ok(())
    }

    fn allocate(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        self.buffers[buffer.slot()] = None;
        self.buffers[buffer.slot()] =
            Some(unsafe { Memory::create(&self.context, CL_MEM_READ_WRITE, bytes, null_mut()) }?);
        // Drivers put an allocation off until its first use, and would report a lack of memory as a failed launch.
        self.write(buffer, 0, &[0])
    }

    fn write(&mut self, buffer: Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        unsafe {
            self.queue.enqueue_write_buffer(allocated(&mut self.buffers, buffer)?, CL_BLOCKING, offset, bytes, &[])
        }?;
        Ok(())
    }

    fn fill(&mut self, buffer: Buffer, value: u8, bytes: std::ops::Range<usize>) -> Result<()> {
        unsafe {
            self.queue.enqueue_fill_buffer(
                allocated(&mut self.buffers, buffer)?,
                &[value],
                bytes.start,
                bytes.len(),
                &[],
            )
        }?;
        Ok(())
    }

    fn read(&mut self, buffer: Buffer, offset: usize, into: &mut [u8]) -> Result<()> {
        unsafe {
            self.queue.enqueue_read_buffer(allocated(&mut self.buffers, buffer)?, CL_BLOCKING, offset, into, &[])
        }?;
        // Also what hands over the kernels' printf output.
        Ok(self.queue.finish()?)
    }

    fn launch(&mut self, kernel: Kernel, params: &KernelParams, threads: u32, block_size: u32) -> Result<()> {
        let (_, program) = self.programs.first().context("No kernels are loaded.")?;
        let entry = match self.kernels.entry(kernel) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(
                opencl3::kernel::Kernel::create(program, &kernel.name).map_err(|_| missing_entry_point(kernel))?,
            ),
        };
        unsafe { entry.set_arg(0, params) }?;
        for (buffer, index) in self.buffers.iter().zip(1..entry.num_args()?) {
            unsafe { entry.set_arg(index, &buffer.as_ref().map_or(null_mut(), ClMem::get)) }?;
        }
        let block = (block_size.min(MAX_BLOCK_SIZE) as usize).min(entry.get_work_group_size(self.device.id())?);
        let total = (threads as usize).next_multiple_of(block);
        unsafe { self.queue.enqueue_nd_range_kernel(entry.get(), 1, null(), &total, &block, &[]) }?;
        Ok(())
    }
}
