//! The real window, on an X display and in a Wayland compositor that runs on that.

use std::process::{Child, Command, Stdio};
use std::time::Duration;

use image::GrayImage;

use crate::support::*;

/// Ended with the test, however that ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

fn run(command: &mut Command) -> Running {
    Running(command.stdout(Stdio::null()).spawn().unwrap())
}

fn screenshot() -> GrayImage {
    let shot = Command::new("import").args(["-silent", "-window", "root", "png:-"]).output().unwrap().stdout;
    image::load_from_memory(&shot).unwrap().into_luma8()
}

/// Whether a large rectangle alternates between black and 188, which is linear 0.5, in every one of its pixels.
fn shows_a_flawless_checkerboard(shot: &GrayImage) -> bool {
    let square_at = |x, y| [(x, y), (x + 1, y + 1), (x + 1, y), (x, y + 1)].map(|place| shot[place].0[0]);
    let places = (0..shot.height() - 1).flat_map(|y| (0..shot.width() - 1).map(move |x| (x, y)));
    let checks: Vec<_> =
        places.filter(|&(x, y)| matches!(square_at(x, y), [0, 0, 188, 188] | [188, 188, 0, 0])).collect();
    let Some(((left, top), (right, bottom))) = checks.first().zip(checks.last()) else { return false };
    checks.len() > 100_000 && checks.len() as u32 == (right + 1).saturating_sub(*left) * (bottom + 1 - top)
}

/// Waits for two seconds in which the window and its workers together use no more than 1% of a core.
#[track_caller]
fn comes_to_rest(window: &Running) {
    let read = |path: String| std::fs::read_to_string(path).unwrap_or_default();
    let hundredths_used = || -> u64 {
        let own = window.0.id().to_string();
        let of_the_family = |entry: std::fs::DirEntry| {
            let stat = read(format!("{}/stat", entry.path().display()));
            let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
            let is_family = entry.file_name() == *own || fields[1] == own;
            is_family.then(|| fields[11..15].iter().map(|ticks| ticks.parse::<u64>().unwrap()).sum::<u64>())
        };
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(of_the_family).sum()
    };
    wait_until(|| {
        let before = hundredths_used();
        std::thread::sleep(Duration::from_secs(2));
        before > 0 && hundredths_used().abs_diff(before) <= 2
    });
}

/// One test, since there is one screen.
#[test]
fn the_real_window_keeps_each_pixel_and_rests_when_it_has_finished() {
    let is_installed = |tool: &str| Command::new(tool).arg("--version").output().is_ok();
    let has_tools =
        std::env::var_os("DISPLAY").is_some() && ["import", "xdotool", "weston"].into_iter().all(is_installed);
    let Some(()) = has_tools.then_some(()).or_else(|| skip("an X display, ImageMagick, xdotool and Weston")) else {
        return;
    };
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.export_kernels();
    sandbox.set_playground("return radiance * (float)((x + y) & 1);");
    let open = |variables: &[(&str, &str)]| {
        let mut command =
            sandbox.command("glow.gltf --kernels kernels --device cpu --samples 1 --set view_transform=srgb");
        wait_until(|| !shows_a_flawless_checkerboard(&screenshot()));
        let window = run(command.env_remove("WAYLAND_DISPLAY").envs(variables.iter().copied()));
        wait_until(|| shows_a_flawless_checkerboard(&screenshot()));
        window
    };

    for scale in ["1.5", "2"] {
        open(&[("WINIT_X11_SCALE_FACTOR", scale)]);
    }
    let window = open(&[("WINIT_X11_SCALE_FACTOR", "1")]);
    comes_to_rest(&window);
    let hide = ["search", "--name", "kernelscope", "windowunmap", "%@"];
    succeeded(Command::new("xdotool").args(hide).output().unwrap());
    comes_to_rest(&window);
    drop(window);

    let runtime = tempfile::tempdir().unwrap();
    let socket = runtime.path().join("wayland");
    let weston = "--backend=x11 --renderer=pixman --shell=kiosk --no-config --socket=wayland --width=1400 --height=860";
    let compositor = run(Command::new("weston")
        .args(weston.split(' '))
        .env("XDG_RUNTIME_DIR", runtime.path())
        .stderr(Stdio::null()));
    wait_until(|| socket.exists());
    let window = open(&[("WAYLAND_DISPLAY", socket.to_str().unwrap()), ("DISPLAY", "")]);
    comes_to_rest(&window);
    // A compositor that is stopped grants no frames, as one that hides the window does.
    signal(compositor.0.id(), libc::SIGSTOP);
    sandbox.set_playground("return radiance * (float)((x + y + 1) & 1);");
    comes_to_rest(&window);
}
