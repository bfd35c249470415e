//! CUDA, through the driver API, which is loaded at run time.

pub mod cubins;
mod nvrtc;
mod target;

pub use nvrtc::Nvrtc;
pub use target::{CudaTarget, Version, nvrtc_package};

use std::ffi::CString;

use anyhow::{Context, Result, anyhow, ensure};
use cudarc::driver::result::{self as driver, DriverError};
use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
use cudarc::driver::sys::{self, CUdevice, CUdevice_attribute, CUmodule};

use super::build::Compiled;
use super::cache::Cache;
use super::driver::{Driver, Flags};
use super::{
    Abilities, Backend, Binary, Build, CompileError, CompileJob, Device, DeviceInfo, Limits, Toolchain, assign_ids,
    missing_entry_point,
};
use crate::abi::{Buffer, Globals, Kernel, KernelParams};

pub(super) struct CudaDriver;

fn nvrtc_version(device: &DeviceInfo) -> Option<Version> {
    if let Toolchain::Nvrtc { version, .. } = device.toolchain { Some(version) } else { None }
}

impl Driver for CudaDriver {
    fn list(&self) -> Result<Vec<DeviceInfo>> {
        list()
    }

    fn open(&self, device: &DeviceInfo) -> Result<Box<dyn Device>> {
        Ok(Box::new(Cuda::open(device)?))
    }

    fn flags(&self, device: &DeviceInfo) -> Flags {
        let since = |first: Version, flag| (nvrtc_version(device) >= Some(first)).then_some(flag);
        // Our own cache has the figures too. A hit in NVRTC's would report no registers.
        let always = ["--std=c++17", "--ptxas-options=-v", "--diag-suppress=177,550"]
            .into_iter()
            .chain(since(Version(12, 9), "--no-cache"));
        let quick = since(Version(12, 3), "--split-compile=0");
        Flags { always: always.collect(), fast_math: &["--use_fast_math"], line_information: &["-lineinfo"], quick }
    }

    fn stamping(&self, device: &DeviceInfo, stamp: &str) -> String {
        nvrtc_version(device).map(|version| cubins::stamping(stamp, version)).unwrap_or_default()
    }

    fn prebuilt(&self, job: &CompileJob) -> Option<Result<Build>> {
        let Toolchain::Cubins { folder, architecture } = &job.device.toolchain else { return None };
        let stamp = job.stamp.as_ref().context("The debugging tools need a compiler. Install NVRTC.");
        Some(stamp.and_then(|stamp| cubins::open(folder, job.experimental, *architecture, stamp)))
    }

    fn compile(&self, job: &CompileJob, flags: &[String], _: &Cache) -> Compiled {
        let Toolchain::Nvrtc { library, target, .. } = &job.device.toolchain else {
            return Err(CompileError::Unavailable(job.device.summary()));
        };
        Nvrtc::load(library)?.compile(&job.source, flags, *target)
    }
}

/// The driver's words for an error.
trait Explained<T> {
    fn explained(self) -> Result<T>;
}

impl<T> Explained<T> for Result<T, DriverError> {
    fn explained(self) -> Result<T> {
        self.map_err(|error| {
            anyhow!(
                "CUDA reports: {}",
                error.error_string().map_or(format!("{:?}", error.0), |text| text.to_string_lossy().into_owned())
            )
        })
    }
}

fn attribute(device: CUdevice, attribute: CUdevice_attribute) -> Result<i32> {
    // SAFETY: the driver gave us `device`.
    unsafe { driver::device::get_attribute(device, attribute) }.explained()
}

fn cards() -> Result<Vec<(DeviceInfo, CUdevice)>> {
    // SAFETY: it only tries to open the library. Any other call panics if that is missing.
    ensure!(
        unsafe { sys::is_culib_present() },
        "The NVIDIA driver was not found. Install it to render on an NVIDIA GPU."
    );
    driver::init().explained().map_err(|cause| anyhow!("{cause}. Check the card and its driver with nvidia-smi."))?;

    let describe = |ordinal: i32| -> Result<(DeviceInfo, CUdevice)> {
        let device = driver::device::get(ordinal).explained()?;
        let uuid = driver::device::get_uuid(device).explained()?;
        let info = DeviceInfo {
            hardware_id: uuid.bytes[..4].iter().map(|byte| format!("{byte:02x}")).collect(),
            // SAFETY: the driver gave us `device`.
            memory_bytes: unsafe { driver::device::total_mem(device) }.explained()? as u64,
            is_gpu: true,
            architecture: Some(architecture(device)?),
            abilities: Abilities {
                half: architecture(device)? >= 53,
                subgroups: true,
                display: attribute(device, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)? != 0,
            },
            ..DeviceInfo::new(Backend::Cuda, &driver::device::get_name(device).explained()?)
        };
        Ok((info, device))
    };
    let mut cards: Vec<_> = (0..driver::device::get_count().explained()?).map(describe).collect::<Result<_>>()?;
    ensure!(!cards.is_empty(), "The NVIDIA driver sees no card. Check nvidia-smi and CUDA_VISIBLE_DEVICES.");
    assign_ids(cards.iter_mut().map(|(info, _)| info));
    Ok(cards)
}

fn architecture(device: CUdevice) -> Result<i32> {
    Ok(10 * attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)
}

fn list() -> Result<Vec<DeviceInfo>> {
    let cards = cards()?;
    let mut version = 0;
    // SAFETY: the driver is loaded, and writes one int.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().explained()?;
    let version = Version(version / 1000, version % 1000 / 10);
    let with_toolchain = |(info, device): (DeviceInfo, CUdevice)| {
        let info = DeviceInfo { cuda_driver: Some(version), ..info };
        Ok(match Nvrtc::find_toolchain(architecture(device)?, version) {
            Ok(toolchain) => DeviceInfo { toolchain, ..info },
            Err(reason) => DeviceInfo { reason: Some(reason.to_string()), toolchain: Toolchain::Missing, ..info },
        })
    };
    cards.into_iter().map(with_toolchain).collect()
}

/// It stays on the thread that opened it, and lives as long as its process, which frees everything.
struct Cuda {
    module: Option<CUmodule>,
    addresses: [u64; Buffer::COUNT],
    resident_threads: u32,
    memory_bytes: u64,
}

impl Cuda {
    fn open(wanted: &DeviceInfo) -> Result<Self> {
        let (_, device) = cards()?.into_iter().find(|(info, _)| info.id == wanted.id).context("The card is gone.")?;
        // SAFETY: the driver gave us `device`, and the context is never released.
        unsafe { driver::primary_ctx::retain(device).and_then(|context| driver::ctx::set_current(context)) }
            .explained()?;
        let resident = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?
            * attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
        let (free_bytes, _) = driver::mem_get_info().explained()?;
        Ok(Self {
            module: None,
            addresses: [0; Buffer::COUNT],
            resident_threads: resident as u32,
            memory_bytes: free_bytes as u64,
        })
    }
}

// SAFETY, throughout: the context is current, and the renderer keeps within the sizes that it allocated.
impl Device for Cuda {
    fn limits(&self) -> Limits {
        Limits {
            has_plain_nodes: false,
            resident_threads: self.resident_threads,
            memory_bytes: self.memory_bytes,
            largest_buffer_bytes: self.memory_bytes,
        }
    }

    fn load(&mut self, binary: &Binary) -> Result<()> {
        driver::ctx::synchronize().explained()?;
        if let Some(old) = self.module.take() {
            unsafe { driver::module::unload(old) }.explained()?;
        }
        self.module = Some(unsafe { driver::module::load_data(binary.bytes()?.as_ptr().cast()) }.explained()?);
        Ok(())
    }

    fn allocate(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        let address = &mut self.addresses[buffer.slot()];
        if *address != 0 {
            unsafe { driver::free_sync(std::mem::take(address)) }.explained()?;
        }
        *address = unsafe { driver::malloc_sync(bytes) }.explained()?;
        Ok(())
    }

    fn write(&mut self, buffer: Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        unsafe { driver::memcpy_htod_sync(self.addresses[buffer.slot()] + offset as u64, bytes) }.explained()
    }

    fn fill(&mut self, buffer: Buffer, value: u8, bytes: std::ops::Range<usize>) -> Result<()> {
        unsafe { driver::memset_d8_sync(self.addresses[buffer.slot()] + bytes.start as u64, value, bytes.len()) }
            .explained()
    }

    fn read(&mut self, buffer: Buffer, offset: usize, into: &mut [u8]) -> Result<()> {
        // Also what hands over the kernels' printf output.
        driver::ctx::synchronize().explained()?;
        unsafe { driver::memcpy_dtoh_sync(into, self.addresses[buffer.slot()] + offset as u64) }.explained()
    }

    fn launch(&mut self, kernel: Kernel, params: &KernelParams, threads: u32, block_size: u32) -> Result<()> {
        let (module, name) = (self.module.context("No kernels are loaded.")?, CString::new(&*kernel.name)?);
        let function = match unsafe { driver::module::get_function(module, name) } {
            Err(DriverError(sys::CUresult::CUDA_ERROR_NOT_FOUND)) => return Err(missing_entry_point(kernel)),
            found => found.explained()?,
        };
        let largest =
            unsafe { driver::function::get_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) }
                .explained()?;
        let block_size = block_size.min(largest as u32);
        let mut globals = Globals { params: *params, addresses: self.addresses };
        let (grid, block) = ((threads.div_ceil(block_size), 1, 1), (block_size, 1, 1));
        unsafe {
            driver::launch_kernel(function, grid, block, 0, driver::stream::null(), &mut [(&raw mut globals).cast()])
        }
        .explained()
    }
}
