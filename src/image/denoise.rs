//! Intel's Open Image Denoise, loaded at run time where it is installed.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};
use glam::Vec3;
use libloading::Library;

use super::Picture;
use crate::files::{self, Folders};
use crate::foreign::call;

type Handle = *mut c_void;
type GoesOn<'a> = &'a (dyn Fn() -> bool + Sync);

const CPU_DEVICE: c_int = 1;
const THREE_FLOATS: c_int = 3;
const CANCELLED: c_int = 6;
const LIBRARY: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};

/// Blender and conda bring the library along. `~` is the user's home.
const USUAL_FOLDERS: [&str; 10] = [
    "/opt/blender*/lib",
    "/snap/blender/current/lib",
    "/var/lib/flatpak/app/org.blender.Blender/current/active/files/blender/lib",
    "~/blender*/lib",
    "/Applications/Blender.app/Contents/Resources/lib",
    "C:/Program Files/Blender Foundation/*/blender.shared",
    "~/*conda3/envs/*/lib",
    "~/miniforge3/envs/*/lib",
    "~/.conda/envs/*/lib",
    "~/micromamba/envs/*/lib",
];

/// The file that holds the path which the user has located.
fn located(folders: &Folders) -> PathBuf {
    folders.config.join("denoiser.txt")
}

/// `path` is the library, Blender's program, or a folder above either. Every later render uses what is found there.
pub fn locate(path: &Path, folders: &Folders) -> Result<()> {
    let found = near(path)
        .with_context(|| format!("There is no {LIBRARY} at {path:?}. Choose that file, or the folder of a Blender."))?;
    files::write_own_file(&located(folders), found.as_os_str().as_encoded_bytes())
}

fn near(path: &Path) -> Option<PathBuf> {
    let path = files::link_target(path);
    let folder = if path.is_dir() { &path } else { files::folder_of(&path) };
    ["", "lib", "../lib", "blender.shared", "../Resources/lib"]
        .into_iter()
        .map(|place| folder.join(place).join(LIBRARY))
        .find(|file| file.is_file())
}

fn places() -> Vec<PathBuf> {
    if let Some(path) = std::env::var_os("KERNELSCOPE_OIDN") {
        return vec![path.into()];
    }
    let chosen = Folders::for_user().ok().and_then(|folders| std::fs::read_to_string(located(&folders)).ok());
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join("blender"))
        .find(|file| file.is_file());
    let named = ["CONDA_PREFIX", "KERNELSCOPE_BLENDER"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    let home = glob::Pattern::escape(&std::env::home_dir().unwrap_or_default().to_string_lossy());
    let usual = USUAL_FOLDERS.iter().flat_map(|pattern| glob::glob(&pattern.replace('~', &home))).flatten().flatten();
    let found = named.chain(on_path).chain(usual).filter_map(|place| near(&place));
    chosen.map(PathBuf::from).into_iter().chain([LIBRARY.into()]).chain(found).collect()
}

/// It looks again after a failure, since the user may have located it meanwhile.
fn library() -> Result<&'static Library> {
    static LOADED: OnceLock<Library> = OnceLock::new();
    // SAFETY: the library's initialisers are those of a library that the user has installed.
    let load = || places().into_iter().find_map(|place| unsafe { Library::new(place) }.ok());
    LOADED.get().or_else(|| load().map(|library| LOADED.get_or_init(|| library))).ok_or_else(|| {
        anyhow!("The picture is not denoised: {LIBRARY} cannot be loaded. Install Blender or Open Image Denoise 2, or give its path in KERNELSCOPE_OIDN.")
    })
}

/// Nothing if `goes_on`, which it asks often, says no. A caught shadow is in the alpha, so that is denoised too.
pub fn denoise(noisy: &Picture, albedo: &Picture, normal: &Picture, goes_on: GoesOn) -> Result<Option<Picture>> {
    let run = |values: &[Vec3]| filter([values, &albedo.pixels, &normal.pixels], noisy.size(), goes_on);
    let Some(pixels) = run(&noisy.pixels)? else { return Ok(None) };
    let greys: Vec<Vec3> = noisy.alpha.iter().copied().map(Vec3::splat).collect();
    let Some(greys) = (if greys.is_empty() { Some(greys) } else { run(&greys)? }) else { return Ok(None) };
    // Solid and clear areas stay exact. But a pixel in a shadow may be clear by chance.
    let alpha = greys
        .iter()
        .zip(&noisy.alpha)
        .map(|(grey, &was)| if was == 1.0 || (was == 0.0 && grey.y < 0.01) { was } else { grey.y.clamp(0.0, 1.0) });
    Ok(Some(Picture { pixels, alpha: alpha.collect(), ..*noisy }))
}

fn filter(inputs: [&[Vec3]; 3], [width, height]: [u32; 2], goes_on: GoesOn) -> Result<Option<Vec<Vec3>>> {
    unsafe extern "C" fn ask(goes_on: *const GoesOn, _: f64) -> bool {
        // SAFETY: it points into the frame of `filter`, which is waiting.
        unsafe { (*goes_on)() }
    }
    let (library, mut output) = (library()?, vec![Vec3::ZERO; inputs[0].len()]);
    let images = [c"color", c"albedo", c"normal", c"output"]
        .into_iter()
        .zip(inputs.map(<[Vec3]>::as_ptr).into_iter().chain([output.as_mut_ptr().cast_const()]));
    // SAFETY: the signatures are those of oidn.h, and each image holds width x height pixels until the filter is released.
    unsafe {
        let device = call!(library, oidnNewDevice(CPU_DEVICE => c_int) -> Handle)?;
        call!(library, oidnCommitDevice(device => Handle))?;
        let filter = call!(library, oidnNewFilter(device => Handle, c"RT".as_ptr() => *const c_char) -> Handle)?;
        for (name, pixels) in images {
            call!(library, oidnSetSharedFilterImage(filter => Handle, name.as_ptr() => *const c_char, pixels => *const Vec3,
                THREE_FLOATS => c_int, width as usize => usize, height as usize => usize, 0 => usize, 0 => usize, 0 => usize))?;
        }
        call!(library, oidnSetFilterBool(filter => Handle, c"hdr".as_ptr() => *const c_char, true => bool))?;
        call!(library, oidnSetFilterProgressMonitorFunction(filter => Handle,
            ask => unsafe extern "C" fn(*const GoesOn, f64) -> bool, &raw const goes_on => *const GoesOn))?;
        call!(library, oidnCommitFilter(filter => Handle))?;
        call!(library, oidnExecuteFilter(filter => Handle))?;

        let mut message = std::ptr::null();
        let status =
            call!(library, oidnGetDeviceError(device => Handle, &raw mut message => *mut *const c_char) -> c_int)?;
        let reason =
            if message.is_null() { String::new() } else { CStr::from_ptr(message).to_string_lossy().into_owned() };
        call!(library, oidnReleaseFilter(filter => Handle))?;
        call!(library, oidnReleaseDevice(device => Handle))?;
        match status {
            0 => Ok(Some(output)),
            CANCELLED => Ok(None),
            _ => bail!(
                "The picture is not denoised: Open Image Denoise failed ({reason}). Update it, or lower the size."
            ),
        }
    }
}
