//! Renders that are cut into parts, shared between devices, or interrupted.

use std::path::PathBuf;
use std::process::{Child, Stdio};

use kernelscope::image;

use crate::support::*;

const JOB: &str = "catcher --size 24x16 --samples 22 --set adaptive=false";

#[test]
fn four_parts_merge_to_the_whole_and_wrong_ones_are_named() {
    let sandbox = Sandbox::new();
    for job in [JOB, "cmj --size 24x16 --samples 22 --set adaptive=false"] {
        sandbox.succeeds(&format!("render {job} --device cpu --out whole.exr"));
        for part in 1..=4 {
            let mut command = sandbox.command(&format!("render {job} --device cpu --part {part}/4 --out {part}.exr"));
            assert_mentions(&messages(command.output().unwrap()), &["without adaptive sampling", "Wrote"]);
        }
        sandbox.succeeds("merge 3.exr 1.exr 4.exr 2.exr --out merged.exr");
        assert_same(&sandbox.picture("merged.exr"), &sandbox.picture("whole.exr"), 1e-5);
    }

    sandbox.succeeds(&format!("render {JOB} --device cpu --part 4/4 --out other.exr"));
    std::fs::copy(sandbox.path("1.exr"), sandbox.path("copy.exr")).unwrap();
    for (parts, words) in [
        ("1.exr 3.exr", ["2/4", "4/4"]),
        ("1.exr 2.exr 3.exr 4.exr copy.exr", ["copy.exr", "both part 1"]),
        ("1.exr 2.exr 3.exr other.exr", ["other.exr", "different jobs"]),
        ("whole.exr", ["whole.exr", "not a finished part"]),
    ] {
        sandbox.fails(&format!("merge {parts} --out refused.exr"), 1, &words);
    }
    assert!(!sandbox.path("refused.exr").exists());
    sandbox.fails("merge 1.exr 2.exr 3.exr 4.exr --out ./1.exr", 2, &["1.exr", "would be lost"]);
    sandbox.fails("render --part 1/2 --set first_sample=1048572 --out a.exr", 2, &["Lower first_sample"]);
    sandbox.fails("render --part 0/4 --out a.exr", 2, &["K from 1"]);
    sandbox.fails("render --part 1/4 --out a.png", 2, &[".exr"]);
}

#[test]
fn parts_whose_files_differ_are_of_different_jobs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", crate::imports::OBJ.replace("my materials.mtl", "a.mtl b.mtl"));
    for (part, names) in [(1, ["a.mtl", "b.mtl"]), (2, ["b.mtl", "a.mtl"])] {
        sandbox.write(names[0], "newmtl Leaf\nKd 1 0 0\n");
        sandbox.write(names[1], "newmtl Leaf\nKd 0 0 1\n");
        sandbox.succeeds(&format!("render a.obj --device cpu --size 4x4 --samples 2 --part {part}/2 --out {part}.exr"));
    }
    sandbox.fails("merge 1.exr 2.exr --out a.exr", 1, &["different jobs"]);
}

#[test]
fn devices_share_a_render_and_survive_the_loss_of_one() {
    let Some(opencl) = opencl() else { return };
    let sandbox = Sandbox::new();
    sandbox.succeeds(&format!("render {JOB} --device cpu --out whole.exr"));
    sandbox.succeeds(&format!("render {JOB} --device cpu,cpu --out both.exr --report report.json"));
    assert_eq!(sandbox.report()["shares"]["cpu"], 22);
    assert_same(&sandbox.picture("both.exr"), &sandbox.picture("whole.exr"), 1e-5);

    write_glow(&sandbox);
    sandbox.export_kernels();
    sandbox.set_playground("\n#ifdef __OPENCL_VERSION__\n#error Not here\n#endif\nreturn radiance;");
    let shared = "render glow.gltf --kernels kernels --size 64x64 --samples 20000 --out glow.exr --report report.json";
    let said = messages(sandbox.command(&format!("{shared} --device cpu,{}", opencl.id)).output().unwrap());
    assert_mentions(&said, &["Not here", "went to the others"]);
    assert_eq!(
        (sandbox.report()["shares"]["cpu"].as_u64(), sandbox.picture("glow.exr").at(9, 9).x),
        (Some(20000), 0.5)
    );
}

pub fn checkpoint(sandbox: &Sandbox) -> Option<PathBuf> {
    let files = sandbox.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    files.into_iter().find(|path| path.extension().is_some_and(|extension| extension == "checkpoint"))
}

/// With adaptive sampling, whose state must come back too.
const LONG: &str =
    "render builtin:alcove --size 64x48 --samples 1000 --set max_bounces=2 --set adaptive_threshold=0.002";

fn start_until_a_checkpoint(sandbox: &Sandbox, devices: &str) -> Child {
    let mut command = sandbox.command(&format!("{LONG} --device {devices} --checkpoint-every 0.05 --out long.pfm"));
    let render = command.stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| checkpoint(sandbox).is_some());
    render
}

#[test]
fn a_killed_render_resumes_to_the_same_picture() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(&format!("{LONG} --device cpu --out whole.pfm"));
    let mut render = start_until_a_checkpoint(&sandbox, "cpu");
    render.kill().unwrap();
    render.wait().unwrap();

    let path = checkpoint(&sandbox).unwrap();
    let kept = std::fs::read(&path).unwrap();
    let other = sandbox.command("render builtin:alcove --device cpu --size 8x8 --samples 1 --out long.pfm").output();
    assert_mentions(&messages(other.unwrap()), &["another job"]);
    std::fs::write(&path, &kept[..kept.len() / 2]).unwrap();
    sandbox.fails(&format!("{LONG} --device cpu --out long.pfm"), 1, &["checkpoint", "damaged", "Delete it"]);

    std::fs::write(&path, kept).unwrap();
    assert_mentions(
        &messages(sandbox.command(&format!("{LONG} --device cpu --out long.pfm")).output().unwrap()),
        &["Resuming"],
    );
    assert_eq!(sandbox.picture("long.pfm"), sandbox.picture("whole.pfm"));
    assert_eq!(checkpoint(&sandbox), None);
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_what_is_there() {
    let sandbox = Sandbox::new();
    let render = start_until_a_checkpoint(&sandbox, "cpu");
    signal(render.id(), libc::SIGINT);
    let output = render.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(&messages(output), &["Interrupted, after", "Run the same command to resume"]);
    assert!(image::read(&sandbox.path("long.pfm")).unwrap().mean().min_element() > 0.01);
}

#[cfg(unix)]
#[test]
fn sigterm_to_every_process_keeps_the_samples_and_an_earlier_picture() {
    use std::os::unix::process::CommandExt;
    let sandbox = Sandbox::new();
    sandbox.succeeds(&format!("{LONG} --device cpu --out long.pfm"));
    let finished = sandbox.picture("long.pfm");

    // No checkpoint is due, so what is kept is kept for the signal.
    sandbox.export_kernels();
    sandbox.set_playground("if (x + y == 0 && sample == 20) printf(\"under way\\n\"); return radiance;");
    let job =
        "render builtin:alcove --kernels kernels --device cpu --size 16x16 --samples 1000000 --set adaptive=false";
    let mut command = sandbox.command(&format!("{job} --out long.pfm"));
    let render = command.process_group(0).stderr(std::fs::File::create(sandbox.path("log")).unwrap()).spawn();
    let mut render = render.unwrap();
    wait_until(|| sandbox.read("log").contains("under way"));
    signal(render.id().wrapping_neg(), libc::SIGTERM);
    assert_eq!(render.wait().unwrap().code(), Some(1));

    assert_mentions(&sandbox.read("log"), &["Interrupted, after", "long.unfinished.pfm", "resume"]);
    assert_eq!(sandbox.picture("long.pfm"), finished);
    let kept = checkpoint(&sandbox).unwrap();
    sandbox.succeeds(&format!("merge {:?} --out kept.pfm", kept.file_name().unwrap()));
    assert!(sandbox.picture("kept.pfm").mean().min_element() > 0.01);
    assert_same(&sandbox.picture("kept.pfm"), &sandbox.picture("long.unfinished.pfm"), 1e-6);
}

#[cfg(unix)]
#[test]
fn nohup_protects_a_render() {
    use std::os::unix::process::CommandExt;
    let sandbox = Sandbox::new();
    let mut command =
        sandbox.limited("trap '' HUP", &format!("{LONG} --device cpu --checkpoint-every 0.05 --out long.pfm"));
    let render = command.process_group(0).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| checkpoint(&sandbox).is_some());
    signal(render.id().wrapping_neg(), libc::SIGHUP);
    succeeded(render.wait_with_output().unwrap());
    assert!(sandbox.path("long.pfm").exists());
}

#[test]
fn checkpoints_of_an_earlier_release_are_kept_apart_and_give_their_picture() {
    let frozen: [(&str, &[u8]); 2] = [
        ("out.pfm.b52d541ae3f9a9f2.checkpoint", include_bytes!("../frozen/checkpoint-1.zip")),
        ("out.pfm.b52d541ae3f9a9f2-shared.checkpoint", include_bytes!("../frozen/shared-checkpoint-1.zip")),
    ];
    for (name, bytes) in frozen {
        let sandbox = Sandbox::new();
        sandbox.write("glow.gltf", include_bytes!("../frozen/glow.gltf"));
        sandbox.write(name, bytes);
        let job =
            "render glow.gltf --device cpu --size 2x2 --samples 1000000 --set adaptive=false --set max_bounces=12";
        let said = sandbox.says(&format!("{job} --out out.pfm"));
        assert_mentions(&said, &[name, "another release", "kernelscope merge", "Wrote"]);
        assert!(!said.contains("Resuming"));
        sandbox.succeeds(&format!("merge {name} --out old.pfm"));
        assert_eq!(sandbox.picture("old.pfm").pixels, [glam::Vec3::splat(0.5); 4]);
    }
}

#[test]
fn parts_of_an_earlier_release_merge_only_with_each_other() {
    let sandbox = Sandbox::new();
    sandbox.write("glow.gltf", include_bytes!("../frozen/glow.gltf"));
    sandbox.write("1.exr", include_bytes!("../frozen/part-1-of-2.exr"));
    sandbox.write("2.exr", include_bytes!("../frozen/part-2-of-2.exr"));
    sandbox.succeeds("merge 1.exr 2.exr --out old.pfm");
    assert_eq!(sandbox.picture("old.pfm").pixels, [glam::Vec3::splat(0.5); 4]);
    sandbox
        .succeeds("render glow.gltf --device cpu --size 2x2 --samples 8 --set max_bounces=12 --part 2/2 --out new.exr");
    sandbox.fails("merge 1.exr new.exr --out mixed.pfm", 1, &["1.exr", "new.exr", "release"]);
}

#[test]
fn a_killed_render_on_two_devices_resumes_on_others() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(&format!("{LONG} --device cpu --set adaptive=false --out whole.pfm"));
    let mut render = start_until_a_checkpoint(&sandbox, "cpu,cpu");
    render.kill().unwrap();
    render.wait().unwrap();
    let resumed = sandbox.command(&format!("{LONG} --device cpu,cpu,cpu --out long.pfm")).output().unwrap();
    assert_mentions(&messages(resumed), &["Resuming", "Wrote"]);
    assert_same(&sandbox.picture("long.pfm"), &sandbox.picture("whole.pfm"), 1e-4);
    assert_eq!(checkpoint(&sandbox), None);
}
