//! Finds the devices of every installed OpenCL platform.

use std::sync::Mutex;

use anyhow::{Result, ensure};
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device};
use opencl3::platform::{Platform, get_platforms};

use crate::device::{Abilities, Backend, DeviceInfo, Toolchain, assign_ids, plain_name};

const NVIDIA: u32 = 0x10de;
const AMD_QUERIES: &str = "cl_amd_device_attribute_query";

pub fn devices() -> Result<Vec<(DeviceInfo, Device)>> {
    // While one thread starts a driver, the loader tells any other that there is none.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();

    // A missing loader, a loader with no platform, and a platform with no device all answer with an error.
    let of_platform = |platform: Platform| {
        let devices = platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default().into_iter().map(Device::new);
        devices.map(move |device| (describe(&platform, &device), device))
    };
    let mut devices: Vec<_> = get_platforms().unwrap_or_default().into_iter().flat_map(of_platform).collect();
    ensure!(
        !devices.is_empty(),
        "No OpenCL driver was found. Install your GPU maker's, or PoCL to run OpenCL on the CPU."
    );
    assign_ids(devices.iter_mut().map(|(info, _)| info));
    Ok(devices)
}

fn describe(platform: &Platform, device: &Device) -> DeviceInfo {
    let extensions = device.extensions().unwrap_or_default();
    let has = |wanted: &str| extensions.split_whitespace().any(|extension| extension == wanted);
    let is_nvidia = device.vendor_id().is_ok_and(|vendor| vendor == NVIDIA) && has("cl_nv_compiler_options");
    let is_gpu = device.dev_type().is_ok_and(|kind| kind & CL_DEVICE_TYPE_GPU != 0);

    let language = device.opencl_c_version().unwrap_or_default();
    let reason = if language.starts_with("OpenCL C 1.0") || language.starts_with("OpenCL C 1.1") {
        Some(format!("It has {}, and the kernels need 1.2. Update its driver.", language.trim()))
    } else if !device.available().unwrap_or(false) || !device.compiler_available().unwrap_or(false) {
        Some("Its driver reports it as unavailable, or has no compiler. Install the driver again.".to_owned())
    } else {
        None
    };

    // AMD gives a chip's code name as the name.
    let name = has(AMD_QUERIES)
        .then(|| device.board_name_amd().ok())
        .flatten()
        .filter(|name| !name.is_empty())
        .or(device.name().ok())
        .unwrap_or_default();
    DeviceInfo {
        platform: plain_name(&platform.name().unwrap_or_default()),
        hardware_id: hardware_id(device, has).unwrap_or_default(),
        memory_bytes: device.global_mem_size().unwrap_or(0),
        is_gpu,
        architecture: is_nvidia.then(|| nvidia_architecture(device)).flatten(),
        abilities: Abilities {
            half: has("cl_khr_fp16"),
            // A CPU's subgroups are loops over a whole block. They gain nothing, and PoCL 5 cannot link some of them.
            subgroups: is_nvidia || is_gpu && has("cl_khr_subgroups"),
            // Only NVIDIA says. Any other GPU might.
            display: if is_nvidia {
                device.compute_kernel_exec_timeout_nv().is_ok_and(|has_watchdog| has_watchdog != 0)
            } else {
                is_gpu
            },
        },
        toolchain: Toolchain::OpenCl {
            driver: format!(
                "{} {}",
                platform.version().unwrap_or_default(),
                device.driver_version().unwrap_or_default()
            ),
            is_nvidia,
        },
        reason,
        ..DeviceInfo::new(Backend::OpenCl, &name)
    }
}

fn nvidia_architecture(device: &Device) -> Option<i32> {
    Some((10 * device.compute_capability_major_nv().ok()? + device.compute_capability_minor_nv().ok()?) as i32)
}

/// Some makers' UUIDs start alike, so one is hashed rather than cut short.
fn hardware_id(device: &Device, has: impl Fn(&str) -> bool) -> Option<String> {
    let uuid = has("cl_khr_device_uuid").then(|| device.uuid_khr().ok()).flatten();
    let buses = [
        has("cl_nv_device_attribute_query").then(|| device.pci_bus_id_nv()),
        has(AMD_QUERIES).then(|| device.pci_bus_id_amd()),
    ];
    let bus = buses.into_iter().flatten().flatten().next();
    uuid.map(|uuid| blake3::hash(&uuid).to_hex()[..8].to_owned()).or(bus.map(|bus| format!("bus {bus:02x}")))
}
