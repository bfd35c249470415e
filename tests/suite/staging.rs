//! Added models, moved objects, lights, turntables and figures, from the command line and through the window.

use eframe::egui::{self, Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use glam::Vec3;
use kernelscope::compare::{Live, Wish};
use kernelscope::explorer::{Mode, Request};
use kernelscope::settings::{Asset, Preset};
use serde_json::json;

use crate::artist::{preset, small};
use crate::harness::{self, Window, has_no_file_dialog};
use crate::support::*;

/// A view of 4 x 4 units, straight at `square.gltf`, in 16 x 16 pixels.
fn write_staged(sandbox: &Sandbox, top: &str, tables: &str) {
    let view = "[camera]\nposition = [0, 0, 9]\ntarget = [0, 0, 0]\northographic_height = 4";
    let settings = "[settings]\nwidth = 16\nheight = 16\nsamples = 16\nfilter = 'box'";
    if !sandbox.path("square.gltf").exists() {
        sandbox.write("square.gltf", square_gltf().to_string());
    }
    sandbox.write(
        "a.toml",
        format!("version = 3\nscene = 'square.gltf'\nenvironment = 'none'\n{top}\n{view}\n{settings}\n{tables}"),
    );
}

#[test]
fn an_object_and_an_added_model_stand_where_they_are_placed_also_in_a_pack() {
    let (sandbox, mut other) = (Sandbox::new(), square_gltf());
    other["materials"][0]["emissiveFactor"] = json!([1, 0, 0]);
    other["nodes"][0]["scale"] = json!([700, 700, 700]);
    sandbox.write("more/other.gltf", other.to_string());
    let moved = "[objects.Square.placement]\noffset = [-1, 1, 0]\nscale = 0.5";
    write_staged(
        &sandbox,
        "",
        &format!(
            "{moved}\n[[models]]\nfile = 'more/other.gltf'\nis_fitted = true\nplacement = {{ offset = [1, -2, 0] }}"
        ),
    );
    let picture = sandbox.render("a.toml --size 16x16");
    let expected = |x: u32, y: u32| match (x, y) {
        (2..6, 2..6) => Vec3::splat(0.5),
        (10..14, 12..16) => Vec3::X,
        _ => Vec3::ZERO,
    };
    assert_same(&picture, &kernelscope::image::Picture::from_fn(16, 16, expected), 1e-4);
    sandbox.succeeds("pack a.toml --out a.kspack");
    std::fs::remove_dir_all(sandbox.path("more")).unwrap();
    assert_eq!(sandbox.render("a.kspack --size 16x16"), picture);
}

#[test]
fn each_kind_of_light_gives_its_brightness_at_its_target() {
    let sandbox = Sandbox::new();
    for kind in ["area", "point", "spot", "sun"] {
        let light =
            format!("[lights.Key]\nkind = '{kind}'\nposition = [0, 0, 300]\ntarget = [0, 0, 0]\nbrightness = 0.7");
        write_staged(&sandbox, "", &format!("[materials.Glow]\nemission = [0, 0, 0]\nbase_color = [1, 1, 1]\n{light}"));
        assert!((sandbox.render("a.toml --size 16x16").at(8, 8).x - 0.7).abs() < 0.005, "{kind}");
    }
}

#[test]
fn a_blurred_environment_keeps_its_light() {
    let sandbox = Sandbox::new();
    let sky = kernelscope::image::Picture::from_fn(256, 128, |x, y| {
        Vec3::splat(if (x / 4 + y / 4) % 2 == 0 { 2.0 } else { 0.0 })
    });
    kernelscope::image::write(&sandbox.path("sky.pfm"), &sky, kernelscope::image::display::Display::SRGB).unwrap();
    sandbox.write("a.toml", "version = 3\nscene = 'none'\nenvironment = 'sky.pfm'\nenvironment_blur = 10");
    assert!(sandbox.render("a.toml --samples 4").pixels.iter().all(|pixel| (pixel.x - 1.0).abs() < 0.02));
}

#[test]
fn frames_of_a_turntable_are_numbered_and_finished_ones_are_kept() {
    let sandbox = Sandbox::new();
    write_staged(&sandbox, "turntable = 6", "");
    sandbox.succeeds("render a.toml --device cpu --frames 0-1 --out f###.exr");
    // Turned by 60 degrees, the square is half as wide.
    let means = ["f000.exr", "f001.exr"].map(|name| sandbox.picture(name).mean().x);
    assert!((means[0] - 0.125).abs() < 1e-3 && (means[1] - 0.0625).abs() < 1e-3, "{means:?}");

    let said = sandbox.says("render a.toml --device cpu --frames 0-2 --out f###.exr");
    assert_eq!([said.matches("finished already").count(), said.matches("Wrote").count()], [2, 1], "{said}");
    assert_mentions(&sandbox.says("render a.toml --device cpu --frames 0-0 --samples 3 --out f###.exr"), &["Wrote"]);
    sandbox.fails("render a.toml --frames 0-2 --out f.exr", 2, &["f####.png"]);
    sandbox.fails("render a.toml --frames 2-1 --out f#.exr", 2, &["FIRST-LAST"]);
}

#[test]
fn a_frame_of_a_sequence_is_the_picture_of_that_frame() {
    let sandbox = Sandbox::new();
    sandbox.succeeds(
        "render motion --device cpu --size 16x12 --samples 2 --frames 3-5 --out new/#.pfm".replace('#', "'#'").as_str(),
    );
    assert_eq!(sandbox.picture("new/5.pfm"), sandbox.render("motion --samples 2 --set frame=5"));
    assert_ne!(sandbox.picture("new/4.pfm"), sandbox.picture("new/5.pfm"));
}

#[test]
fn compare_writes_a_figure_and_a_page_in_which_names_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "version = 2\nname = '<script>'\nscene = 'builtin:alcove'");
    let job = "compare a.toml a.toml --device cpu --size 32x24 --samples 4 --seeds 4 --set-b max_bounces=0";
    sandbox.succeeds(&format!("{job} --figure a.png --figure a.html --crop 0,0,8,8"));
    assert_eq!(image::open(sandbox.path("a.png")).unwrap().width(), 2000);
    assert_mentions(&sandbox.read("a.html"), &["&lt;script&gt;", "The look differs", "Bounces 0", "data:image/png"]);
    assert!(!sandbox.read("a.html").contains("<script>") && !sandbox.read("a.html").contains("http"));
    sandbox.fails(&format!("{job} --figure a.png --crop 0,0,80,8"), 2, &["32 x 24"]);
}

#[test]
fn the_window_counts_before_any_pixel_may_stop() {
    let sandbox = harness::sandbox();
    let status = Window::open(&sandbox, Asset::File(write_glow(&sandbox))).finished();
    let first = status.history.checks[0];
    assert!(first.samples < 80 && first.active_pixels == 0 && status.progress.total_samples == 384 * 80, "{first:?}");
}

#[test]
fn a_picture_is_saved_at_the_outputs_size() {
    let (sandbox, true) = (harness::sandbox(), has_no_file_dialog()) else { return };
    let settings = "width = 30\nheight = 10\nsamples = 1".parse().unwrap();
    let preset =
        Preset { settings, device: Some("cpu".to_owned()), ..Preset::for_scene(Asset::File(write_glow(&sandbox))) };
    let mut window = Window::with(&sandbox, preset, false, 1.0);
    let film = window.finished().film;
    window.press(Modifiers::COMMAND, Key::E);
    window.type_path("Where to save the picture", sandbox.path("head.jpg"));
    window.until_it_shows("Saved the picture, 30 x 10 with 1 sample,");
    assert_eq!((sandbox.picture("head.png").size(), window.finished().film), ([30, 10], film));
}

#[test]
fn a_colleagues_rig_lights_the_open_scene_and_a_second_model_is_moved_by_its_handle() {
    let (sandbox, true) = (harness::sandbox(), has_no_file_dialog()) else { return };
    let mut window = small(&sandbox);
    window.finished();
    let theirs = "version = 2\nscene = 'absent.glb'\n[lights.Key]\nposition = [0, 90, 90]\ntarget = [0, 0, 0]\nsize = 20\nbrightness = 1";
    window.drop_file(sandbox.write("theirs.toml", theirs));
    window.until_it_shows("absent.glb, is missing");
    window.0.run_steps(3);
    window.click(Role::Button, "Apply to the open scene");
    assert!(preset(&window).scene == Asset::builtin("alcove") && preset(&window).lights["Key"].distance() < 20.0);

    // The new light joins the list of objects, which moves the button.
    window.finished();
    window.0.run_steps(3);
    window.click(Role::Button, "Add a model…");
    window.type_path("The path of a model", write_glow(&sandbox));
    window.until_it_shows("Remove the model");
    let triangles = window.finished().scene.unwrap().0.triangle_count;
    let (before, tip) =
        (preset(&window).models[0].placement.offset, window.0.get_by_label("Move along Y").rect().center());
    window.drag(tip, tip - egui::vec2(0.0, 30.0));
    let step = preset(&window).models[0].placement.offset - before;
    assert!(step.y > 0.0 && step.x == 0.0 && window.finished().scene.unwrap().0.triangle_count == triangles, "{step}");
}

#[test]
fn w_flies_ahead_and_the_letter_of_a_shortcut_does_not() {
    let sandbox = harness::sandbox();
    let mut window = small(&sandbox);
    let before = window.finished().scene.unwrap().0.camera();
    let mut hold = |key, modifiers| {
        for pressed in [true, false] {
            window.0.event(egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
            window.0.run_steps(3);
        }
        preset(&window).camera
    };
    assert_eq!(hold(Key::D, Modifiers::COMMAND), None);
    let step = hold(Key::W, Modifiers::NONE).unwrap().position - before.position;
    assert!(step.normalize().abs_diff_eq((before.target - before.position).normalize(), 1e-5), "{step}");
}

#[test]
fn a_live_comparison_is_denoised_and_gives_each_side_equal_time() {
    if std::env::var_os("KERNELSCOPE_OIDN").is_none() {
        return skip("Open Image Denoise").unwrap_or_default();
    }
    let sandbox = Sandbox::new();
    let request = Request {
        size: Some([64, 48]),
        ..Request::new(Preset { device: Some("cpu".to_owned()), ..Preset::for_scene(Asset::builtin("alcove")) })
    };
    let requests = [request.with([("max_bounces", 0.into())]), request];
    let wish = Wish { requests, is_paused: false, denoises: true, wants_flip: false, samples: 64 };
    let (live, mut last) = (Live::start(sandbox.config(Mode::Once), wish, || ()), None);
    wait_until(|| {
        last = live.latest().map(Result::unwrap).filter(|(_, is_last)| *is_last);
        last.is_some()
    });
    let (report, _) = last.unwrap();
    assert!(report.is_denoised && report.verdict.unwrap().bias.unwrap().share.value > 0.05);
    // The side that has had less time goes next, so only the one that reached the limit can be behind at the end.
    assert!(report.samples[usize::from(report.seconds[1] < report.seconds[0])] >= 64);
}
