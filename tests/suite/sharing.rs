//! Finished pictures, and presets that travel: in pictures, in packs and as text.

use std::io::Write;

use glam::Vec3;
use kernelscope::explorer::{Explorer, Mode, Request, Status};
use kernelscope::image::{self, Picture, display::Display};
use kernelscope::settings::{Asset, Look, Preset};

use crate::support::*;

/// A preset in `work/looks`, whose scene has a texture in a folder beside its own.
fn write_project(sandbox: &Sandbox) {
    let mut scene = square_gltf();
    scene["materials"][0]["emissiveTexture"] = serde_json::json!({"index": 0});
    (scene["textures"], scene["images"]) =
        (serde_json::json!([{"source": 0}]), serde_json::json!([{"uri": "../maps/glow.png"}]));
    sandbox.write("work/models/square.gltf", scene.to_string());
    paint(sandbox, "work/maps/glow.png", Vec3::X);
    paint(sandbox, "work/sky.exr", Vec3::Y);
    let preset = "version = 2\nscene = '../models/square.gltf'\nenvironment = '../sky.exr'\n[settings]\nsamples = 4\nseed = 5\nwidth = 12\nheight = 6\n";
    sandbox.write("work/looks/red.toml", preset);
}

fn paint(sandbox: &Sandbox, name: &str, color: Vec3) {
    image::write(&sandbox.write(name, ""), &Picture::from_fn(2, 2, |_, _| color), Display::SRGB).unwrap();
}

#[test]
fn a_picture_carries_its_preset_and_no_path_of_its_author() {
    let (sandbox, elsewhere) = (Sandbox::new(), Sandbox::named("elsewhere"));
    write_project(&sandbox);
    let expected = sandbox.render("work/looks/red.toml --size 12x6");
    for name in ["out.png", "out.exr"] {
        sandbox.succeeds(&format!("render work/looks/red.toml --device cpu --out {name}"));
        assert_eq!(sandbox.render(&format!("{name} --size 12x6")), expected);

        let far = elsewhere.write(&format!("a/b/{name}"), "");
        sandbox.succeeds(&format!("render work/looks/red.toml --device cpu --out '{}'", far.display()));
        let note = image::read_note(&far).unwrap().unwrap();
        assert!(
            note.contains("scene = \"square.gltf\"")
                && note.contains("seed = 5")
                && !note.contains('/')
                && !note.contains("device"),
            "{note}"
        );
    }
    sandbox.fails("render work/maps/glow.png --out x.png", 1, &["glow.png", "carries no preset"]);
}

#[test]
fn no_output_replaces_an_input() {
    let sandbox = Sandbox::new();
    write_project(&sandbox);
    paint(&sandbox, "other.exr", Vec3::Z);
    let inputs = ["work/sky.exr", "work/maps/glow.png", "work/looks/red.toml", "work/models/square.gltf"];
    let contents = || inputs.map(|name| std::fs::read(sandbox.path(name)).unwrap());
    let (before, render) = (contents(), "render work/looks/red.toml --device cpu");
    for command in [
        format!("{render} --out work/looks/../sky.exr"),
        format!("{render} --out work/maps/glow.png"),
        format!("{render},cpu --out work/maps/glow.png"),
        format!("{render} --out a.png --report work/looks/red.toml"),
        format!("{render} --out a.png --report work/models/square.gltf"),
        format!("{render} --out a.png --report ./a.png"),
        "compare other.exr work/sky.exr --difference work/sky.exr".to_owned(),
    ] {
        sandbox.fails(&command, 2, &["would be lost", "another name"]);
    }
    assert_eq!(contents(), before);
}

#[test]
fn a_pack_gives_the_same_picture_elsewhere_and_asks_about_its_kernels() {
    let (sender, receiver) = (Sandbox::new(), Sandbox::named("receiver").with_compiler());
    write_project(&sender);
    let plain = sender.render("work/looks/red.toml --size 12x6");
    sender.export_kernels();
    sender.set_playground("return radiance * 2.0f; /* \u{202e} */");
    sender.succeeds("pack work/looks/red.toml --include-outside --out plain.kspack");
    sender.succeeds("pack work/looks/red.toml --kernels kernels --include-outside --out edited.kspack");
    for name in ["plain.kspack", "edited.kspack"] {
        receiver.write(&format!("in/{name}"), std::fs::read(sender.path(name)).unwrap());
    }
    drop(sender);

    assert_eq!(receiver.render("in/plain.kspack --size 12x6"), plain);
    receiver.fails(
        "render in/edited.kspack --out x.png",
        1,
        &["+  return radiance * 2.0f; /* \\u{202e} */", "--pack-kernels use"],
    );
    assert_eq!(receiver.render("in/edited.kspack --size 12x6 --pack-kernels ignore"), plain);
    let files = || walkdir::WalkDir::new(receiver.path("home/config")).into_iter().flatten();
    assert!(
        files().all(|file| file.file_name() != "playground.h") && files().any(|file| file.file_name() == "glow.png")
    );
    assert_eq!(receiver.render("in/edited.kspack --size 12x6 --pack-kernels use").mean(), plain.mean() * 2.0);
}

#[test]
fn a_pack_reaches_nothing_outside_its_folder() {
    let sandbox = Sandbox::new();
    let pack = |entries: &[(&str, &str)]| {
        let mut zip = zip::ZipWriter::new(std::fs::File::create(sandbox.path("bad.kspack")).unwrap());
        for (name, text) in entries {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
    };
    pack(&[("preset.toml", "version = 2\nscene = 'none'"), ("../../../../../escaped", "")]);
    sandbox.fails("render bad.kspack --out x.png", 1, &["bad.kspack", "outside"]);
    assert!(walkdir::WalkDir::new(sandbox.path("")).into_iter().flatten().all(|file| file.file_name() != "escaped"));
    write_glow(&sandbox);
    pack(&[("preset.toml", "version = 2\nscene = '../../../../../glow.gltf'")]);
    sandbox.fails("render bad.kspack --out x.png", 1, &["bad.kspack", "outside"]);
    sandbox.write("bad.kspack", "PK");
    sandbox.fails("render bad.kspack --out x.png", 1, &["bad.kspack", "cut off"]);
}

#[test]
fn pasted_text_may_be_fenced_and_a_newer_file_is_never_replaced() {
    let pasted = Preset::from_pasted(
        "```toml\r\nversion = 1\r\nscene = 'builtin:studio'\r\n[materials.Wax]\r\nlook = 'MILK'\r\nior = 2\r\n```",
    )
    .unwrap();
    assert_eq!((pasted.materials["Wax"].look, pasted.materials["Wax"].ior), (Some(Look::Milk), Some(2.0)));
    assert_eq!(Preset::from_pasted(&pasted.text(&settings("")).unwrap()).unwrap().materials, pasted.materials);
    assert_mentions(
        &Preset::from_pasted("version = 1\nscene = 'none'\n[materials.A]\nlook = 'velvet'").unwrap_err().to_string(),
        &["line 4", "marble"],
    );

    let sandbox = Sandbox::new();
    let newer = sandbox.write("newer.toml", "version = 99");
    assert_mentions(&pasted.save(&newer, &settings("")).unwrap_err().to_string(), &["newer.toml", "another name"]);
    assert_eq!(sandbox.read("newer.toml"), "version = 99");
}

#[test]
fn an_exr_has_the_passes_and_a_png_the_photograph() {
    let sandbox = Sandbox::new();
    sandbox.write("square.gltf", square_gltf().to_string());
    paint(&sandbox, "photo.png", Vec3::Z);
    sandbox.write("a.toml", "version = 2\nscene = 'square.gltf'\nbackdrop = 'photo.png'\n[settings]\nview_transform = 'srgb'\nfilter = 'box'");
    for name in ["a.exr", "a.png"] {
        sandbox.succeeds(&format!("render a.toml --device cpu --size 8x4 --samples 3 --set passes=true --out {name}"));
    }
    let layer = exr::prelude::read_first_flat_layer_from_file(sandbox.path("a.exr")).unwrap().layer_data;
    let value = |name: &str, x| {
        layer
            .channel_data
            .list
            .iter()
            .find(|channel| channel.name == *name)
            .unwrap()
            .sample_data
            .value_by_flat_index(x)
            .to_f32()
    };
    assert_eq!(
        ["R", "A", "Depth.Z", "Normal.Z", "Object.X", "Samples.X", "Albedo.R"].map(|name| value(name, 3)),
        [0.5, 1.0, 1.0, 1.0, 1.0, 3.0, 0.0]
    );
    assert_eq!(["B", "A", "Object.X"].map(|name| value(name, 0)), [0.0; 3]);
    assert_eq!(image::read(&sandbox.path("a.exr")).unwrap().at(3, 0), Vec3::splat(0.5));
    let shown = ::image::open(sandbox.path("a.png")).unwrap().into_rgba8();
    assert_eq!([shown[(0, 0)].0, shown[(3, 0)].0], [[0, 0, 255, 255], [188, 188, 188, 255]]);
}

#[test]
fn a_render_stops_at_a_time_or_a_noise_level() {
    let sandbox = Sandbox::new();
    let samples = |limit: &str, reason: &str| {
        sandbox.render(&format!("builtin:alcove --samples 1000000 --set adaptive=false --set {limit}"));
        assert_mentions(sandbox.report()["ended"].as_str().unwrap(), &[reason]);
        sandbox.report()["samples"].as_u64().unwrap()
    };
    assert_eq!(samples("time_limit=0.000001", "time limit"), 1);
    // Half the noise takes about four times the samples.
    let [rough, fine] = ["0.004", "0.002"].map(|noise| samples(&format!("noise_limit={noise}"), "noise limit"));
    assert!(fine % 16 == 0 && (2 * rough..=6 * rough).contains(&fine), "{rough} and {fine}");
}

#[test]
fn denoising_is_labelled_or_says_why_not() {
    let sandbox = Sandbox::new();
    let job = "builtin:alcove --device cpu --size 64x48 --set adaptive=false";
    let without = sandbox
        .command(&format!("render {job} --samples 1 --set denoise=true --out a.png"))
        .env("KERNELSCOPE_OIDN", "absent")
        .output()
        .unwrap();
    assert_mentions(
        &String::from_utf8_lossy(&without.stderr),
        &["not denoised", "KERNELSCOPE_OIDN", "Wrote \"a.png\". "],
    );

    let Some(_) = std::env::var_os("KERNELSCOPE_OIDN").or_else(|| skip("Open Image Denoise, in KERNELSCOPE_OIDN"))
    else {
        return;
    };
    let clean = sandbox.render(&format!("{job} --samples 256 --seed 1"));
    let error = |denoise: bool| {
        let picture = sandbox.render(&format!("{job} --samples 4 --set denoise={denoise}"));
        assert_eq!(sandbox.report()["denoised"], denoise);
        picture
            .pixels
            .iter()
            .zip(&clean.pixels)
            .map(|(a, b)| (a.min(Vec3::ONE) - b.min(Vec3::ONE)).abs().element_sum())
            .sum::<f32>()
    };
    assert!(error(true) < 0.5 * error(false));
}

#[test]
fn files_that_change_on_disk_are_loaded_again() {
    let sandbox = Sandbox::new();
    write_project(&sandbox);
    let preset =
        Preset { device: Some("cpu".to_owned()), ..Preset::load(&sandbox.path("work/looks/red.toml")).unwrap() };
    let mut explorer = Explorer::start(sandbox.config(Mode::Window), Request::new(preset.clone()), || ());
    let shows = |explorer: &Explorer, middle: Vec3, side: Vec3| {
        let is_it = |status: &Status| {
            status.finished_frame().is_some_and(|frame| {
                frame.picture.at(6, 3).abs_diff_eq(middle, 1e-5) && frame.picture.at(0, 3).abs_diff_eq(side, 1e-5)
            })
        };
        explorer.wait_for(PATIENCE, is_it).unwrap()
    };
    shows(&explorer, Vec3::X / 2.0, Vec3::Y);
    paint(&sandbox, "work/maps/glow.png", Vec3::Z);
    shows(&explorer, Vec3::Z / 2.0, Vec3::Y);
    paint(&sandbox, "work/sky.exr", Vec3::X);
    shows(&explorer, Vec3::Z / 2.0, Vec3::X);

    let whole = sandbox.read("work/models/square.gltf");
    sandbox.write("work/models/square.gltf", &whole[..100]);
    assert!(explorer.wait_for(PATIENCE, |status| !status.problems.is_empty()).unwrap().scene.is_some());
    sandbox.write("work/models/square.gltf", whole.replace("[0.5,0.5,0.5]", "[1,1,1]"));
    shows(&explorer, Vec3::Z, Vec3::X);

    // A scene with no camera keeps its view when it grows.
    let triangle =
        |size: u32| Asset::File(sandbox.write("a.obj", format!("v 0 0 0\nv {size} 0 0\nv 0 1 0\nf 1 2 3\n")));
    explorer.request(Request::new(Preset { scene: triangle(1), ..preset }));
    let view_at = |size: f32| {
        explorer
            .wait_for(PATIENCE, |status| {
                status.scene.as_ref().is_some_and(|(scene, _)| scene.bounds == [Vec3::ZERO, Vec3::new(size, 1.0, 0.0)])
            })
            .unwrap()
            .scene
            .unwrap()
            .0
            .camera()
    };
    let first = view_at(1.0);
    triangle(10);
    assert_eq!(view_at(10.0), first);
}
