use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use kernelscope::device::{Backend, DeviceInfo};
use kernelscope::explorer::{Config, Mode};
use kernelscope::files::Folders;
use kernelscope::image::{self, Picture};
use kernelscope::settings::{Schema, Settings, Table};
use kernelscope::source::KernelTree;
use kernelscope::worker::{Launcher, list_devices};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_kernelscope");

/// Only a bound on a test that has gone wrong. Nothing here measures speed.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// In CI a skip is a failure.
pub fn skip<T>(needs: &str) -> Option<T> {
    assert!(std::env::var_os("CI").is_none(), "it needs {needs}");
    say_skipped(needs)
}

/// It gets past the test runner's capture.
fn say_skipped<T>(needs: &str) -> Option<T> {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("SKIPPED {test}: it needs {needs}\n").as_bytes()).unwrap();
    None
}

pub fn shared(path: &str) -> Option<PathBuf> {
    Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path))
        .filter(|path| path.exists())
        .or_else(|| skip("../shared"))
}

fn devices_of(backend: Backend) -> Vec<DeviceInfo> {
    let launcher = Launcher { executable: PROGRAM.into(), cubins: None, log: Arc::new(|_| ()) };
    list_devices(&launcher, None, &[backend])
}

pub fn usable(backend: Backend) -> Option<DeviceInfo> {
    devices_of(backend).into_iter().find(DeviceInfo::is_usable)
}

pub fn opencl() -> Option<DeviceInfo> {
    usable(Backend::OpenCl).or_else(|| skip("an OpenCL driver, such as PoCL"))
}

pub fn settings(toml: &str) -> Settings {
    let settings = Settings::resolve(&Schema::shipped(), &toml.parse::<Table>().unwrap());
    assert_eq!(settings.refusals(), [""; 0]);
    settings
}

/// An NVIDIA card, by CUDA and by OpenCL. CI has none, so there alone a skip is no failure.
pub fn nvidia_card() -> Option<[DeviceInfo; 2]> {
    let by_opencl = || devices_of(Backend::OpenCl).into_iter().find(DeviceInfo::is_nvidia_opencl);
    let card = usable(Backend::Cuda).and_then(|by_cuda| Some([by_cuda, by_opencl()?]));
    card.or_else(|| say_skipped("an NVIDIA card"))
}

/// Builds are keyed by all that goes into them, so every test and every run may use the same ones.
pub fn build_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

/// A folder to work in, which also holds the program's preferences.
pub struct Sandbox {
    folder: TempDir,
    has_compiler: bool,
    pub log: Arc<Mutex<Vec<String>>>,
}

impl Sandbox {
    /// Its name has a space and letters from three scripts, so every test checks such paths.
    pub fn new() -> Self {
        Self::named("场景 сцена ")
    }

    pub fn named(prefix: &str) -> Self {
        let sandbox = Self { folder: TempDir::with_prefix(prefix).unwrap(), has_compiler: false, log: Arc::default() };
        #[cfg(unix)]
        for kind in ["builds", "trials"] {
            let [own, common] = [sandbox.path("home/cache"), build_cache().join(kind)];
            std::fs::create_dir_all(&own).and(std::fs::create_dir_all(&common)).unwrap();
            std::os::unix::fs::symlink(common, own.join(kind)).unwrap();
        }
        sandbox
    }

    /// For a test whose subject is compiling or the cache.
    pub fn with_own_cache(self) -> Self {
        std::fs::remove_dir_all(self.path("home")).ok();
        self.with_compiler()
    }

    /// One that has exported kernels has it anyway.
    pub fn with_compiler(self) -> Self {
        Self { has_compiler: true, ..self }
    }

    /// Without a compiler the CPU renders with the kernels that are linked in, which saves seconds for each scene.
    fn compiler(&self) -> Option<(&str, &str)> {
        let is_needed = self.has_compiler || self.path("kernels").exists();
        (!is_needed).then_some(("CXX", "no-such-compiler"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert_eq!(self.read(name).matches(old).count(), 1, "{old:?} in {name}");
        self.write(name, self.read(name).replace(old, new));
    }

    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        // Made by another process: a file that this one has open for writing cannot be run by its other threads.
        let source = self.write(&format!("{name}.txt"), format!("#!/bin/sh\n{body}\n"));
        assert!(Command::new("install").arg(source).arg(self.path(name)).status().unwrap().success());
        self.path(name)
    }

    pub fn export_kernels(&self) -> PathBuf {
        KernelTree::shipped().export(&self.path("kernels")).unwrap();
        self.path("kernels")
    }

    pub fn set_playground(&self, body: &str) {
        self.write("kernels/playground.h", playground(body));
    }

    pub fn config(&self, mode: Mode) -> Config {
        let log = self.log.clone();
        let launcher = Launcher {
            executable: PROGRAM.into(),
            cubins: None,
            log: Arc::new(move |line| log.lock().unwrap().push(line.to_owned())),
        };
        Config { mode, launcher, folders: Folders::inside(&self.path("home")), debug_worker: false }
    }

    /// Given source that holds the word SLOW, the compiler writes its process number to `pid`, and sleeps.
    #[cfg(unix)]
    pub fn config_with_a_slow_compiler(&self) -> Config {
        let stall = format!("grep -q SLOW \"$a\" && echo $$ > '{}' && exec sleep 600", self.path("pid").display());
        let compiler = self
            .script("cxx", &format!("for a in \"$@\"; do case \"$a\" in *.cpp) {stall};; esac; done\nexec c++ \"$@\""));
        let mut config = self.config(Mode::Window);
        config.launcher.executable =
            self.script("wrapped", &format!("CXX='{}' exec '{PROGRAM}' \"$@\"", compiler.display()));
        config
    }

    /// The program, under a shell's limits.
    #[cfg(unix)]
    pub fn limited(&self, limits: &str, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{limits}; exec \"$0\" {arguments}"), PROGRAM]);
        command.current_dir(self.path("")).env("KERNELSCOPE_HOME", self.path("home")).envs(self.compiler());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.folder.path());
        command.env("KERNELSCOPE_HOME", self.path("home")).env_remove("CARGO_MANIFEST_DIR").envs(self.compiler());
        command
    }

    /// Returns its standard output.
    pub fn succeeds(&self, arguments: &str) -> String {
        succeeded(self.command(arguments).output().unwrap())
    }

    /// Returns its messages, whether or not it succeeds.
    pub fn says(&self, arguments: &str) -> String {
        messages(self.command(arguments).output().unwrap())
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.succeeds(arguments)).unwrap()
    }

    pub fn fails(&self, arguments: &str, status: i32, mentions: &[&str]) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
        assert_mentions(&message, mentions);
    }

    /// A small picture on the CPU, unless `arguments` name a device.
    pub fn render(&self, arguments: &str) -> Picture {
        let device = if arguments.contains("--device") { "" } else { "--device cpu" };
        let size = if arguments.contains("--size") { "" } else { "--size 16x12" };
        self.succeeds(&format!("render {arguments} {device} {size} --out out.pfm --report report.json"));
        self.picture("out.pfm")
    }

    pub fn picture(&self, name: &str) -> Picture {
        image::read(&self.path(name)).unwrap()
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("report.json")).unwrap()
    }
}

pub fn succeeded(output: Output) -> String {
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{text}{}", String::from_utf8_lossy(&output.stderr));
    text
}

pub fn messages(output: Output) -> String {
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
pub fn signal(process: u32, signal: i32) {
    // SAFETY: it touches no memory.
    assert_eq!(unsafe { libc::kill(process as i32, signal) }, 0);
}

#[track_caller]
pub fn assert_same(one: &Picture, other: &Picture, tolerance: f32) {
    assert_eq!((one.size(), one.alpha.len()), (other.size(), other.alpha.len()));
    for (index, (a, b)) in one.pixels.iter().zip(&other.pixels).enumerate() {
        let (a, b) = (a.extend(one.alpha_at(index)), b.extend(other.alpha_at(index)));
        assert!(a.abs_diff_eq(b, tolerance * b.max_element().max(1.0)), "pixel {index}: {a} against {b}");
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in: {text}");
    }
}

pub fn playground(body: &str) -> String {
    KernelTree::shipped().file("playground.h").unwrap().replace("\n  return radiance;", &format!("\n  {body}"))
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// A square that emits 0.5 and exactly fills a square picture. Its texture coordinates start at the top left.
pub fn square_gltf() -> Value {
    let positions = [-1.0_f32, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0];
    let uvs = [0.0_f32, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0];
    let bytes = [bytemuck::cast_slice(&positions), bytemuck::cast_slice(&uvs), &[0_u8, 1, 2, 0, 2, 3][..]].concat();
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"name": "Square", "mesh": 0}, {"camera": 0, "translation": [0, 0, 1]}],
        "cameras": [{"type": "perspective", "perspective": {"yfov": std::f64::consts::FRAC_PI_2, "znear": 0.01}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
        "materials": [{
            "name": "Glow",
            "emissiveFactor": [0.5, 0.5, 0.5],
            "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0},
            "extensions": {"KHR_materials_specular": {"specularFactor": 0}}
        }],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 48, "componentType": 5126, "count": 4, "type": "VEC2"},
            {"bufferView": 0, "byteOffset": 80, "componentType": 5121, "count": 6, "type": "SCALAR"}
        ],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"byteLength": bytes.len(), "uri": data_uri(&bytes)}]
    })
}

/// The same, but so near that it reads 0.5 in every pixel of any picture. It is written as `glow.gltf`.
pub fn write_glow(sandbox: &Sandbox) -> PathBuf {
    let mut scene = square_gltf();
    scene["nodes"][1]["translation"][2] = json!(0.05);
    sandbox.write("glow.gltf", scene.to_string())
}
