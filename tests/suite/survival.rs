//! Disks that fill, folders that refuse, caches that rot, and machines that are set up otherwise.

use std::process::{Command, Stdio};

use kernelscope::files::Folders;
use kernelscope::image;
use kernelscope::settings::Preferences;

use crate::support::*;

const SMALL: &str = "render builtin:alcove --device cpu --samples 1";

/// Past the limit on a file's size, a write fails if the signal is ignored, and kills otherwise.
#[test]
fn a_full_disk_or_a_kill_during_a_write_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    for name in ["a.png", "a.exr", "a.pfm", "a.kspack"] {
        let command = if name == "a.kspack" { "pack builtin:alcove" } else { SMALL };
        let arguments = format!("{command} --size 64x64 --out out/{name}");
        std::fs::create_dir(sandbox.path("out")).unwrap();
        sandbox.succeeds(&arguments);
        let path = sandbox.path("out").join(name);
        let old = std::fs::read(&path).unwrap();
        let again = |limits| sandbox.limited(limits, &format!("{arguments} --seed 9")).output().unwrap();
        assert_mentions(&messages(again("trap '' XFSZ; ulimit -f 1")), &["Cannot write", name]);
        assert_eq!(again("ulimit -c 0; ulimit -f 1").status.code(), None);
        assert_eq!(std::fs::read(&path).unwrap(), old);
        std::fs::remove_file(path).unwrap();
        std::fs::remove_dir(sandbox.path("out")).expect("nothing else is left there");
    }
}

#[test]
fn an_unwritable_output_is_named_before_the_render_and_an_unwritable_cache_stops_nothing() {
    let sandbox = Sandbox::new().with_own_cache();
    // Nobody can make a file there, whatever their rights.
    sandbox.fails(
        "render --samples 1000000 --set adaptive=false --out /proc/a.png",
        1,
        &["Cannot write", "/proc/a.png"],
    );
    write_glow(&sandbox);
    let mut command = sandbox.command("render glow.gltf --device cpu --size 4x4 --samples 1 --out a.pfm");
    succeeded(command.env("KERNELSCOPE_HOME", "/proc/kernelscope").output().unwrap());
    assert_eq!(sandbox.picture("a.pfm").at(0, 0).x, 0.5);
}

#[test]
fn two_copies_share_a_cache_and_an_output_even_when_the_cache_is_damaged() {
    let sandbox = Sandbox::new().with_own_cache();
    let arguments = format!("{SMALL} --size 32x32 --out a.pfm");
    let pictures = [(); 2].map(|()| {
        let copies = [(); 2].map(|()| sandbox.command(&arguments).stderr(Stdio::piped()).spawn().unwrap());
        copies.into_iter().for_each(|copy| _ = succeeded(copy.wait_with_output().unwrap()));
        let cached = walkdir::WalkDir::new(sandbox.path("home/cache")).into_iter().flatten();
        let rot = |file: walkdir::DirEntry| {
            let mut bytes = std::fs::read(file.path()).ok()?;
            bytes.iter_mut().skip(100).step_by(97).for_each(|byte| *byte ^= 0x55);
            std::fs::write(file.path(), bytes).ok()
        };
        assert!(cached.filter_map(rot).count() > 0);
        sandbox.picture("a.pfm")
    });
    assert_eq!(pictures[0], pictures[1]);
}

#[test]
fn copies_that_change_the_preferences_at_once_lose_nothing() {
    let sandbox = Sandbox::new();
    let folders = Folders::inside(&sandbox.path("home"));
    let add_hosts = |copy: u32| {
        for host in 0..10 {
            Preferences::change(&folders, |kept| kept.hosts.push(format!("{copy}-{host}"))).unwrap();
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|copy| _ = scope.spawn(move || add_hosts(copy))));
    assert_eq!(Preferences::load(&folders).unwrap().hosts.len(), 40);
}

#[test]
fn a_german_locale_changes_no_preset_source_or_picture() {
    let (sandbox, Some(opencl)) = (Sandbox::new().with_own_cache(), opencl()) else { return };
    let made = Command::new("localedef").args(["-i", "de_DE", "-f", "UTF-8"]).arg(sandbox.path("de")).output();
    let Some(_) = made.ok().filter(|made| made.status.success()).or_else(|| skip("the sources of locales")) else {
        return;
    };
    let under = |locale: &str, mut command: Command| {
        succeeded(command.env("LOCPATH", sandbox.path("")).env("LC_ALL", locale).output().unwrap())
    };
    let mut printf = Command::new("printf");
    printf.args(["%.1f", "1"]);
    assert_eq!(under("de", printf), "1,0");

    write_glow(&sandbox);
    sandbox.export_kernels();
    let gain = "[gain]\ntype = 'float'\nrange = [0, 9]\ndefault = 1\napplies = 'tuning'\n";
    sandbox.write("kernels/options.toml", gain.to_owned() + &sandbox.read("kernels/options.toml"));
    sandbox.set_playground("return radiance * OPTION(gain);");
    for device in ["cpu", &opencl.id] {
        let job = format!("render glow.gltf --device {device} --kernels kernels --size 2x2 --samples 1 --set gain=1.5");
        let [german, plain] = ["de", "C"].map(|locale| {
            under(locale, sandbox.command(&format!("{job} --set exposure=0.5 --out a.exr --report report.json")));
            assert_eq!(sandbox.picture("a.exr").at(0, 0).x, 0.75);
            (image::read_note(&sandbox.path("a.exr")).unwrap().unwrap(), sandbox.report()["compile_seconds"].as_f64())
        });
        // The second finds the first's build, whose key is a hash of the source.
        assert!(german.0 == plain.0 && german.1 > Some(0.0) && plain.1 == Some(0.0), "{german:?} {plain:?}");
    }
}

#[test]
#[ignore = "slow tier"]
fn a_short_soak_ends_with_the_right_picture_and_no_orphan() {
    let report = Sandbox::new().with_compiler().json("soak --device cpu --actions 12 --seed 3");
    assert!(report["pictures_checked"].as_u64().unwrap() >= 3, "{report}");
}
