//! The real window, on an X display of its own and in a Wayland compositor that runs on that.

use std::io::{BufRead, BufReader};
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
    Running(command.spawn().unwrap())
}

struct Desktop {
    display: String,
    sandbox: Sandbox,
    _server: Running,
}

impl Desktop {
    fn new() -> Option<Self> {
        let is_installed = |tool: &str| Command::new(tool).arg("--version").output().is_ok();
        let has_tools = ["Xvfb", "import", "xdotool", "weston"].into_iter().all(is_installed);
        has_tools.then_some(()).or_else(|| skip("Xvfb, ImageMagick, xdotool and Weston"))?;
        // At a scale of 2, this just holds the window's least size.
        let options = "-displayfd 1 -noreset -nolisten tcp -screen 0 2000x1200x24".split(' ');
        let mut server = run(Command::new("Xvfb").args(options).stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(server.0.stdout.take()?).lines().next().unwrap().unwrap();

        let desktop = Self { display: format!(":{number}"), sandbox: Sandbox::new(), _server: server };
        // Off the picture, which would show the value under it.
        succeeded(desktop.tool("xdotool mousemove 0 0").output().unwrap());
        write_glow(&desktop.sandbox);
        desktop.sandbox.export_kernels();
        desktop.sandbox.set_playground("return radiance * (float)((x + y) & 1);");
        Some(desktop)
    }

    fn tool(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY");
        command
    }

    fn screenshot(&self) -> GrayImage {
        let shot = self.tool("import -silent -window root png:-").output().unwrap().stdout;
        image::load_from_memory(&shot).unwrap().into_luma8()
    }

    /// Waits until it shows each of the picture's pixels.
    fn open_the_window(&self, variables: &[(&str, &str)]) -> Running {
        wait_until(|| !shows_a_flawless_checkerboard(&self.screenshot()));
        let mut command =
            self.sandbox.command("glow.gltf --kernels kernels --device cpu --samples 1 --set view_transform=srgb");
        // With cores to spare, the automatic size is the screen's.
        command.env("RAYON_NUM_THREADS", "32");
        let window = run(command.env_remove("WAYLAND_DISPLAY").env_remove("DISPLAY").envs(variables.iter().copied()));
        wait_until(|| shows_a_flawless_checkerboard(&self.screenshot()));
        window
    }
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

#[test]
#[ignore = "slow tier"]
fn on_x11_each_pixel_is_kept_at_any_scale_and_a_finished_window_rests() {
    let Some(desktop) = Desktop::new() else { return };
    let open_at = |scale| desktop.open_the_window(&[("DISPLAY", &desktop.display), ("WINIT_X11_SCALE_FACTOR", scale)]);
    open_at("1.5");
    open_at("2");
    let window = open_at("1");
    comes_to_rest(&window);
    succeeded(desktop.tool("xdotool search --name kernelscope windowunmap %@").output().unwrap());
    comes_to_rest(&window);
}

#[test]
#[ignore = "slow tier"]
fn on_wayland_a_finished_window_rests_with_frames_or_without() {
    let (Some(desktop), runtime) = (Desktop::new(), tempfile::tempdir().unwrap()) else { return };
    let weston = "weston --use-pixman --shell=kiosk-shell.so --no-config --socket=own --width=1400 --height=860";
    let compositor = run(desktop.tool(weston).env("XDG_RUNTIME_DIR", runtime.path()).stderr(Stdio::null()));
    let socket = runtime.path().join("own");
    wait_until(|| socket.exists());
    let window = desktop.open_the_window(&[("WAYLAND_DISPLAY", socket.to_str().unwrap())]);
    comes_to_rest(&window);

    // A compositor that is stopped grants no frames, as one that hides the window does.
    signal(compositor.0.id(), libc::SIGSTOP);
    desktop.sandbox.set_playground("return radiance * (float)((x + y + 1) & 1);");
    comes_to_rest(&window);
}
