//! Intel's Open Image Denoise, loaded at run time where it is installed.

use std::ffi::{CStr, OsString, c_char, c_int, c_void};
use std::sync::OnceLock;

use anyhow::{Result, anyhow, bail};
use glam::Vec3;
use libloading::Library;

use super::Picture;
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

fn library() -> Result<&'static Library> {
    static LOADED: OnceLock<Option<Library>> = OnceLock::new();
    let load = || {
        let in_conda = std::env::var_os("CONDA_PREFIX")
            .map(|prefix| std::path::Path::new(&prefix).join("lib").join(LIBRARY).into());
        let places: Vec<OsString> = std::env::var_os("KERNELSCOPE_OIDN")
            .map_or_else(|| [LIBRARY.into()].into_iter().chain(in_conda).collect(), |path| vec![path]);
        // SAFETY: the library's initialisers are those of a library that the user has installed.
        places.into_iter().find_map(|place| unsafe { Library::new(place) }.ok())
    };
    LOADED.get_or_init(load).as_ref().ok_or_else(|| {
        anyhow!("The picture is not denoised: {LIBRARY} cannot be loaded. Install Open Image Denoise 2, or give its path in KERNELSCOPE_OIDN.")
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
