use kernelscope::device::{Backend, CudaTarget, DeviceInfo, Version, assign_ids, choose, nvrtc_package, plain_name};
use serde_json::Value;

use crate::support::*;

fn card(backend: Backend, name: &str, hardware_id: &str) -> DeviceInfo {
    DeviceInfo { hardware_id: hardware_id.to_owned(), is_gpu: true, ..DeviceInfo::new(backend, name) }
}

fn with_ids<const N: usize>(mut devices: [DeviceInfo; N]) -> [DeviceInfo; N] {
    assign_ids(&mut devices);
    devices
}

#[test]
fn names_lose_their_trademark_signs() {
    assert_eq!(plain_name(" Intel(R) Core(TM) i7-9700K "), "Intel Core i7-9700K");
    assert_eq!(plain_name("AMD Radeon™ RX 7900 (tm)"), "AMD Radeon RX 7900");
}

#[test]
fn twin_cards_keep_their_ids_when_the_list_is_reversed() {
    let twin = |uuid: &str| card(Backend::Cuda, "GeForce RTX 4090", uuid);
    let id = with_ids([twin("aa11"), twin("bb22")])[1].id.clone();
    assert_eq!(id, "cuda:geforce-rtx-4090:bb22");
    assert_eq!(choose(&with_ids([twin("bb22"), twin("aa11")]), Some(&id)).unwrap().hardware_id, "bb22");
    assert_eq!(
        with_ids([twin(""), twin("")]).map(|device| device.id),
        ["cuda:geforce-rtx-4090", "cuda:geforce-rtx-4090:2"]
    );
}

#[test]
fn the_best_usable_device_is_the_default() {
    let devices = with_ids([
        DeviceInfo::new(Backend::OpenCl, "PoCL"),
        DeviceInfo::new(Backend::Cpu, "Processor"),
        card(Backend::OpenCl, "Card", ""),
        DeviceInfo { reason: Some("No NVRTC.".to_owned()), ..card(Backend::Cuda, "Card", "") },
    ]);
    assert_eq!(choose(&devices, None).unwrap().id, "opencl:card");
    assert_eq!(choose(&devices[..2], None).unwrap().id, "cpu:processor");
    assert_mentions(&choose(&devices, Some("cuda")).unwrap_err().to_string(), &["No NVRTC."]);
}

#[test]
fn versions_give_a_cubin_or_ptx_or_a_refusal_that_names_all_three() {
    let known = [75, 80, 86, 90];
    let target = |card, driver, nvrtc| CudaTarget::choose(card, driver, nvrtc, &known);
    assert_eq!(target(90, Version(12, 2), Version(12, 8)).unwrap(), CudaTarget::Cubin(90));
    assert_eq!(target(89, Version(13, 0), Version(12, 0)).unwrap(), CudaTarget::Cubin(86));
    assert_eq!(target(120, Version(13, 0), Version(12, 4)).unwrap(), CudaTarget::Ptx(90));
    assert_mentions(
        &target(90, Version(12, 4), Version(13, 0)).unwrap_err().to_string(),
        &["sm_90", "12.4", "13.0", "pip install \"nvidia-cuda-nvrtc-cu12\""],
    );
    assert_mentions(
        &target(61, Version(13, 1), Version(13, 0)).unwrap_err().to_string(),
        &["sm_61", "13.1", "13.0", "pip install \"nvidia-cuda-nvrtc-cu12\""],
    );
}

#[test]
fn the_nvrtc_package_fits_the_card_and_the_driver() {
    let packages = [(89, 13), (61, 13), (89, 12), (89, 11), (35, 12)]
        .map(|(card, driver)| nvrtc_package(card, Version(driver, 0)));
    let (newest, older) = (Some("nvidia-cuda-nvrtc==13.*"), Some("nvidia-cuda-nvrtc-cu12"));
    assert_eq!(packages, [newest, older, older, None, None]);
}

#[test]
fn the_list_has_every_back_end_and_is_the_same_each_time() {
    let sandbox = Sandbox::new();
    let text = sandbox.succeeds("devices --json");
    let devices: Vec<Value> = serde_json::from_str(&text).unwrap();
    for backend in ["cuda", "opencl", "cpu"] {
        assert!(devices.iter().any(|device| device["backend"] == backend), "{backend} is missing");
    }
    assert!(devices.iter().all(|device| device["usable"].as_bool() == Some(device["reason"].is_null())));
    let ids = |text: &str| text.lines().filter(|line| line.contains("\"id\"")).map(str::to_owned).collect::<Vec<_>>();
    assert_eq!(ids(&text), ids(&sandbox.succeeds("devices --json")));
}

#[cfg(target_os = "linux")]
mod broken_drivers {
    use std::process::Command;

    use kernelscope::explorer::{Activity, Explorer, Mode, Request};
    use kernelscope::settings::{Asset, Preset};
    use kernelscope::worker::Trial;

    use super::*;

    /// A driver that answers everything about one card, and so needs only NVRTC.
    const CUDA_WITH_A_CARD: &str = "#include <string.h>
        int cuInit() { return 0; }
        int cuDeviceGetCount(int *count) { *count = 1; return 0; }
        int cuDeviceGet(int *device) { *device = 0; return 0; }
        int cuDeviceGetName(char *name) { strcpy(name, \"Stub(TM) Card\"); return 0; }
        int cuDeviceGetUuid(char *uuid) { memset(uuid, 1, 16); return 0; }
        int cuDeviceGetUuid_v2(char *uuid) { return cuDeviceGetUuid(uuid); }
        int cuDeviceTotalMem_v2(size_t *bytes) { *bytes = 1 << 30; return 0; }
        int cuDeviceGetAttribute(int *value, int which) { *value = which == 75 ? 9 : 0; return 0; }
        int cuDriverGetVersion(int *version) { *version = 13000; return 0; }";

    /// Returns a program that is kernelscope with these stand-ins for the drivers.
    fn with_drivers(sandbox: &Sandbox, cuda: &str, opencl: &str, nvrtc: Option<&str>) -> std::path::PathBuf {
        for (name, source) in [("libcuda.so", cuda), ("libOpenCL.so", opencl)] {
            let source = sandbox.write("stub.c", source);
            assert!(
                Command::new("cc")
                    .args(["-shared", "-fPIC", "-w", "-o"])
                    .arg(sandbox.path(name))
                    .arg(source)
                    .status()
                    .unwrap()
                    .success()
            );
        }
        let (here, nvrtc) =
            (sandbox.path(""), nvrtc.map(|path| format!("KERNELSCOPE_NVRTC={path}")).unwrap_or_default());
        sandbox.script(
            "stubbed",
            &format!(
                "LD_LIBRARY_PATH='{0}' OPENCL_DYLIB_PATH='{0}/libOpenCL.so' {nvrtc} exec '{PROGRAM}' \"$@\"",
                here.display()
            ),
        )
    }

    /// The reasons for CUDA and OpenCL, after checking that a render falls back to the CPU.
    fn reasons(cuda: &str, opencl: &str, nvrtc: Option<&str>) -> [String; 2] {
        let sandbox = Sandbox::new();
        write_glow(&sandbox);
        let program = with_drivers(&sandbox, cuda, opencl, nvrtc);
        let run = |arguments: &str| {
            succeeded(
                Command::new(&program)
                    .args(arguments.split(' '))
                    .current_dir(sandbox.path(""))
                    .env("KERNELSCOPE_HOME", "home")
                    .output()
                    .unwrap(),
            )
        };
        run("render glow.gltf --size 2x2 --out a.pfm --report report.json");
        assert!(sandbox.report()["device"].as_str().unwrap().starts_with("cpu:"));

        let devices: Vec<Value> = serde_json::from_str(&run("devices --json")).unwrap();
        [0, 1].map(|index| format!("{} {}", devices[index]["name"], devices[index]["reason"]))
    }

    #[test]
    fn a_missing_symbol_and_a_crash_are_reasons() {
        let [cuda, opencl] = reasons("int unrelated;", "int clGetPlatformIDs() { __builtin_abort(); }", None);
        assert_mentions(&cuda, &["CUDA driver", "cuInit", "Update it"]);
        assert_mentions(&opencl, &["OpenCL driver crashed", "SIGABRT"]);
    }

    #[test]
    fn no_nvrtc_and_no_platform_are_reasons() {
        let [cuda, opencl] =
            reasons(CUDA_WITH_A_CARD, "int clGetPlatformIDs() { return -1001; }", Some("/no/such/libnvrtc.so"));
        assert_mentions(&cuda, &["Stub Card", "NVRTC", "pip install"]);
        assert_mentions(&opencl, &["No OpenCL driver", "Install"]);
    }

    #[test]
    fn no_card_and_a_platform_with_no_device_are_reasons() {
        let empty_platform = "int clGetPlatformIDs(int room, void **platforms, int *count) {
                if (platforms) *platforms = (void *)8;
                if (count) *count = 1;
                return 0;
            }
            int clGetDeviceIDs() { return -1; }";
        let no_card = "int cuInit() { return 100; }
            int cuGetErrorName(int code, const char **name) { *name = \"CUDA_ERROR_NO_DEVICE\"; return 0; }
            int cuGetErrorString(int code, const char **text) { *text = \"no device\"; return 0; }";
        let [cuda, opencl] = reasons(no_card, empty_platform, None);
        assert_mentions(&cuda, &["no device", "nvidia-smi"]);
        assert_mentions(&opencl, &["No OpenCL", "Install"]);
    }

    #[test]
    #[ignore = "slow tier"]
    fn a_driver_that_hangs_holds_up_neither_the_picture_nor_the_other_devices() {
        let sandbox = Sandbox::new();
        let mut config = sandbox.config(Mode::Window);
        config.launcher.executable = with_drivers(
            &sandbox,
            CUDA_WITH_A_CARD,
            "int clGetPlatformIDs() { return sleep(600); }",
            Some("/no/such/libnvrtc.so"),
        );
        let request =
            Request { size: Some([4, 4]), ..Request::new(Preset::for_scene(Asset::File(write_glow(&sandbox)))) };
        let explorer = Explorer::start(config, request, || ());

        let status = explorer.wait_for(PATIENCE, |status| status.frame.is_some() && status.devices.len() >= 2).unwrap();
        assert_eq!(status.device.unwrap().backend, Backend::Cpu);
        let status = explorer.wait_for(PATIENCE, |status| status.is_settled).unwrap();
        assert_ne!(status.activity, Some(Activity::ListingDevices));
        assert_mentions(status.devices[1].reason.as_ref().unwrap(), &["OpenCL driver did not answer"]);
    }

    #[test]
    fn a_card_that_fails_to_open_gives_way_to_the_cpu() {
        if kernelscope::device::Nvrtc::find_toolchain(90, Version(13, 0)).ok().or_else(|| skip("NVRTC")).is_none() {
            return;
        }
        let [cuda, _] = reasons(CUDA_WITH_A_CARD, "int clGetPlatformIDs() { return -1001; }", None);
        assert_eq!(cuda, "\"Stub Card\" null");
    }

    /// `wrong` is given to PoCL after the program's own flags, and makes its compiler go wrong.
    fn render_with_a_wrong_driver(wrong: &str, device: &str) -> (Sandbox, std::process::Output) {
        let sandbox = Sandbox::new().with_own_cache();
        write_glow(&sandbox);
        let mut render = sandbox.command(&format!("render glow.gltf --size 2x2 --device {device} --out a.pfm"));
        let output = render.env("POCL_EXTRA_BUILD_FLAGS", wrong).output().unwrap();
        (sandbox, output)
    }

    #[test]
    fn a_driver_that_counts_wrongly_is_not_used() {
        let Some(device) = opencl().filter(|device| device.id.contains("portable")).or_else(|| skip("PoCL")) else {
            return;
        };
        let (sandbox, output) = render_with_a_wrong_driver("-D_cl_atomic_add=_cl_atomic_xchg", &device.id);
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(&messages(output), &["failed a short self-test", "of 7729"]);
        assert!(!sandbox.path("a.pfm").exists());
    }

    #[test]
    fn wrong_warps_give_way_to_emulated_ones_and_the_verdict_is_kept() {
        let (sandbox, Some(mut device)) = (Sandbox::new().with_own_cache(), opencl()) else { return };
        device.abilities.subgroups = true;
        let mut launcher = sandbox.config(Mode::Window).launcher;
        let wrong = "POCL_EXTRA_BUILD_FLAGS=-Dsub_group_reduce_add=no_such_function";
        launcher.executable = sandbox.script("wrong", &format!("{wrong} exec '{PROGRAM}' \"$@\""));
        for executable in [launcher.executable.clone(), "no-such-program".into()] {
            launcher.executable = executable;
            let verdict = Trial::start(&launcher, &device, &sandbox.path("cache"), || ()).wait();
            assert!(verdict.device.is_usable() && verdict.device.emulates_warps);
            assert_mentions(&verdict.notice.unwrap(), &["emulated warps"]);
        }
    }

    #[test]
    fn no_driver_is_needed_to_link() {
        let needed = succeeded(Command::new("ldd").arg(PROGRAM).output().unwrap());
        assert!(
            needed.contains("libc.so") && !["OpenCL", "cuda", "nvrtc"].iter().any(|name| needed.contains(name)),
            "{needed}"
        );
    }
}
