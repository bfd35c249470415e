//! The window, clicked through by its labels.

use eframe::egui::{self, Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use kernelscope::explorer::Mode;
use kernelscope::settings::{Asset, Look, Preferences, Preset};

use crate::harness::*;
use crate::support::*;

#[test]
fn the_supported_set_names_each_feature_that_it_withholds() {
    let sandbox = sandbox();
    let mut window = Window::open(&sandbox, Asset::builtin("carvings"));
    window.finished();
    window.click(Role::CheckBox, "CMJ sampling");
    window.click(Role::CheckBox, "Subsurface");
    window.click(Role::Button, "Supported");
    window.until_it_shows("CMJ sampling and Subsurface need the experimental feature set");
}

#[test]
fn from_the_first_picture_to_subsurface_and_a_kernel_edit() {
    let sandbox = sandbox();
    let mut window = Window::open(&sandbox, Asset::builtin("carvings"));
    let diffuse = window.finished();
    assert!(
        window.shows("Reached the limit of 96 samples")
            && window.shows("3 of this scene's materials")
            && diffuse.notices.is_empty()
    );

    let before = window.0.state().preset().clone();
    window.click(Role::CheckBox, "Subsurface");
    assert_eq!(window.0.state().preset().settings["feature_set"], "experimental".into());
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(*window.0.state().preset(), before);
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    window.click(Role::Button, "Supported");
    window.until_it_shows("Subsurface needs the experimental feature set");
    window.click(Role::Button, "Switch to Experimental");
    let scattered = window.finished();
    assert!(!window.shows("would use it") && (mean(&scattered) / mean(&diffuse) - 1.0).abs().max_element() > 0.02);

    edit_kernels(&mut window, &sandbox);
    sandbox.set_playground(r#"if (x + y + sample == 0) printf("hello\n"); return make_float3(1.0f, 2.0f, 3.0f);"#);
    window.until(|_, status| status.finished_frame().is_some() && mean(status) == glam::dvec3(1.0, 2.0, 3.0));
    assert!(window.shows("Converged: no pixel is active after 80 samples") && window.shows("0 of 384 pixels active"));
    window.click(Role::Button, "Code");
    window.click_text("Log (");
    window.until_it_shows("hello");

    sandbox.set_playground("return radiance * mistake;");
    window.until_it_shows("playground.h:15");
    window.until(|window, _| {
        window.shows("return radiance * mistake;") && window.shows("Stale") && window.shows("Kernel stale")
    });
}

#[test]
fn forcing_shows_both_counts_and_more_samples_continue() {
    let sandbox = sandbox();
    let mut window = Window::open(&sandbox, Asset::File(write_glow(&sandbox)));
    let film = window.finished().film;
    window.click(Role::CheckBox, "Force unconverged");
    window.set_number("Samples", "200");
    let status = window.finished();
    assert!(window.shows("384 of 384 pixels active (100.0%)") && window.shows("Reached the limit of 200 samples"));
    assert_eq!((status.film, status.progress.total_samples), (film, 384 * 200));

    window.choose("Show", "Samples a pixel");
    assert_eq!(mean(&window.finished()).x, 200.0);
    for (label, name, typed, expected) in [
        ("Noise threshold", "adaptive_threshold", "0,5", toml::Value::from(0.5)),
        ("Noise threshold", "adaptive_threshold", "1,000", 0.5.into()),
        ("Noise threshold", "adaptive_threshold", "0,125", 0.125.into()),
        ("Samples", "samples", "2,048", 2048.into()),
    ] {
        window.set_number(label, typed);
        assert_eq!(window.0.state().preset().settings[name], expected, "{typed}");
    }
    window.click(Role::Button, "Reset Samples");
    assert!(!window.0.state().preset().settings.contains_key("samples"));

    window.press(Modifiers::NONE, Key::Space);
    assert!(window.shows("Resume"));
    window.press(Modifiers::NONE, Key::R);
    assert!(window.finished().film > film);
}

#[test]
fn the_lab_compares_the_feature_sets_and_tunes() {
    let sandbox = sandbox();
    let mut window = Window::open(&sandbox, Asset::File(write_glow(&sandbox)));
    window.finished();
    window.press(Modifiers::NONE, Key::L);
    window.until(|_, status| status.kernel.comparison.latest.iter().all(Option::is_some));
    assert!(window.shows("trace_paths") && !window.shows("unknown") && window.shows("KiB"));
    window.click(Role::Button, "Experimental assembly");
    assert!(window.shows("Copy all"));
    window.0.get_all_by_label("Close window").last().unwrap().click();
    window.0.run_steps(4);

    window.click(Role::Button, "Tune");
    for knob in ["Work batch", "Inline traversal", "Fast math", "Half-float images"] {
        window.click(Role::CheckBox, knob);
    }
    window.click(Role::Button, "Start the sweep");
    window.until_it_shows("Samples a second, by kernel");
    assert!(window.shows("Resume"));
    window.click(Role::Button, "Stop");
    assert!(window.shows("The sweep was stopped") && window.shows("Pause"));
}

fn edit_kernels(window: &mut Window, sandbox: &Sandbox) {
    window.press(Modifiers::COMMAND, Key::K);
    window.enter(sandbox.path("kernels").to_str().unwrap());
    window.finished();
}

#[test]
fn a_click_replays_a_pixel_through_a_reload_and_a_nan_is_found() {
    let sandbox = sandbox();
    let mut window = Window::open(&sandbox, Asset::builtin("alcove"));
    edit_kernels(&mut window, &sandbox);
    window.press(Modifiers::NONE, Key::I);
    let before = window.finished();
    let inside_the_pixel = window.picture_area().center() + egui::vec2(5.0, 5.0);
    window.drag(inside_the_pixel, inside_the_pixel);
    let status =
        window.until(|window, status| status.is_settled && status.replay.is_some() && window.shows("Pixel 12, 8"));
    let replay = status.replay.unwrap();
    let mean = replay.radiances.iter().sum::<glam::Vec3>() / replay.radiances.len() as f32;
    assert!(mean.abs_diff_eq(before.frame.unwrap().picture.at(12, 8), 1e-3) && status.film == before.film);
    assert_eq!(replay.path.sample, replay.brightest_first[0]);
    assert!(window.shows("1  surface, ") && window.shows("Debug build") && !window.shows("was "));

    sandbox.edit("kernels/integrator/camera.h", "throughput = splat(1.0f)", "throughput = splat(2.0f)");
    let status = window.until(|window, status| status.finished_frame().is_some() && window.shows("was "));
    assert_eq!(status.replay.unwrap().path.sample, replay.path.sample);

    sandbox.set_playground("return x == 3 && sample >= 9 - y ? radiance * 0.0f / 0.0f : radiance;");
    window.until(|_, status| status.finished_frame().is_some() && status.progress.invalid_samples > 0);
    window.press(Modifiers::NONE, Key::N);
    window.until_it_shows("It arose in the finish stage");
    assert!(window.shows("from_playground"));
    let found = window.finished().replay.unwrap();
    assert_eq!((found.pixel, found.path.sample), ([3, 9], 0));

    window.click(Role::Button, "Done");
    window.until(|_, status| status.kernel.running.as_ref().is_some_and(|running| !running.0.is_debug));
}

#[test]
fn a_save_is_judged_against_an_earlier_one_and_reverted() {
    let sandbox = sandbox();
    let mut window = Window::open(&sandbox, Asset::File(write_glow(&sandbox)));
    edit_kernels(&mut window, &sandbox);
    for factor in [0.5, 0.25] {
        sandbox.set_playground(&format!("return radiance * {factor}f;"));
        window.until(|_, status| status.finished_frame().is_some() && mean(status).x == 0.5 * factor);
    }
    window.press(Modifiers::NONE, Key::I);
    window.click(Role::Button, "Saves");
    assert!(window.shows("Save 2  playground.h") && window.shows("At the start") && window.shows("Msamples/s"));
    window.0.get_all_by_label("As A").nth(1).unwrap().click();
    window.press(Modifiers::NONE, Key::C);
    assert!(window.shows("Save 1") && window.shows("B differs by: playground.h"));
    window.until_it_shows("B is 50.0% darker");
    assert!(window.shows("Relative variance, by seconds") && window.shows("Biased") && window.shows("Side by side"));

    window.press(Modifiers::NONE, Key::I);
    window.click(Role::Button, "Kernel");
    window.click(Role::Button, "Revert");
    window.until(|_, status| status.finished_frame().is_some() && mean(status).x == 0.5);

    sandbox.edit("kernels/parallel/count.h", "warp_lane(kg, thread) == 0", "thread->in_block == 0");
    window.click(Role::CheckBox, "Self-test after each save");
    window.until_it_shows("The self-test \"the forced active count equals the pixel count\" fails");
}

#[test]
fn a_look_and_a_camera_are_saved_and_a_bad_file_loses_neither() {
    let sandbox = sandbox();
    let mut window = Window::open(&sandbox, Asset::builtin("alcove"));
    let first = window.finished();
    window.click(Role::Button, "Ball");
    window.choose("Ready-made", "Jade");
    let middle = window.picture_area().center();
    window.drag(middle, middle + egui::vec2(20.0, 0.0));
    assert_ne!(mean(&window.finished()), mean(&first));
    let edited = window.0.state().preset().clone();
    let (camera, original) = (edited.camera.unwrap(), first.scene.unwrap().0.camera());
    assert!(
        camera.position.x < -0.1
            && camera.target == original.target
            && edited.materials["Ball"].look == Some(Look::Jade)
    );

    window.drop_file(sandbox.write("broken.glb", "glTF"));
    window.until_it_shows("Cannot open the scene");
    window.finished();
    assert_eq!(*window.0.state().preset(), edited);

    if has_no_file_dialog() {
        window.press(Modifiers::COMMAND, Key::S);
        window.type_path("Where to save the preset", sandbox.path("mine"));
        window.press(Modifiers::COMMAND, Key::E);
        window.type_path("Where to save the picture", sandbox.path("mine.exr"));
        window.until_it_shows("Saved the picture");
        assert_eq!(
            kernelscope::image::read(&sandbox.path("mine.exr")).unwrap(),
            *window.finished().frame.unwrap().picture
        );

        window.press(Modifiers::COMMAND, Key::P);
        window.enter("cmj");
        assert!(!window.shows("Lanterns"));
        window.click(Role::Button, "CMJ sampling");
        assert!(window.0.state().preset().materials.is_empty());
        window.drop_file(sandbox.path("mine.toml"));
        window.finished();
        let opened = window.0.state().preset();
        assert_eq!(
            (opened.camera, &opened.materials, opened.name.as_str()),
            (edited.camera, &edited.materials, "mine")
        );
    }
}

#[test]
fn the_picked_device_is_remembered() {
    let (sandbox, Some(device)) = (sandbox(), opencl()) else { return };
    let mut window = Window::open(&sandbox, Asset::File(write_glow(&sandbox)));
    window.finished();
    window.choose("Device", &device.label());
    let status = window.finished();
    assert_eq!((mean(&status).x, &status.device.unwrap().id), (0.5, &device.id));
    assert_eq!(Preferences::load(&sandbox.config(Mode::Window).folders).unwrap().device.as_ref(), Some(&device.id));

    let preset = Preset { device: None, ..window.0.state().preset().clone() };
    drop(window);
    assert_eq!(Window::with(&sandbox, preset, true, 1.0).finished().device.unwrap().id, device.id);
}

#[test]
fn the_picture_has_one_pixel_for_each_of_the_screens_and_the_probe_reads_it() {
    let sandbox = sandbox();
    let preset = Preset {
        settings: "samples = 1".parse().unwrap(),
        device: Some("cpu".to_owned()),
        ..Preset::for_scene(Asset::File(write_glow(&sandbox)))
    };
    sandbox.export_kernels();
    sandbox.set_playground("return make_float3((float)x, (float)y, 0.5f);");
    for scale in [1.0, 1.5, 2.0] {
        let mut window = Window::with(&sandbox, preset.clone(), false, scale);
        edit_kernels(&mut window, &sandbox);
        window.choose("Size", "Screen size");
        let (picture, area) = (window.finished().frame.unwrap().picture.clone(), window.picture_area());
        assert_eq!(
            (picture.width as f32, picture.height),
            (area.width() * scale, (picture.width as f32 * 9.0 / 16.0).round() as u32)
        );

        // No panel restarts the render.
        let film = window.finished().film;
        for key in [Key::P, Key::P, Key::I] {
            window.press(Modifiers::NONE, key);
            assert_eq!(window.finished().film, film);
        }
        let corner = (window.picture_area().center().to_vec2() * scale
            - egui::vec2(picture.width as f32, picture.height as f32) / 2.0)
            .round();
        window.0.hover_at(((corner + egui::vec2(301.5, 207.5)) / scale).to_pos2());
        window.until_it_shows("301, 207:  301.00 207.00 0.50000");
        // A finished window asks for no more frames.
        window.0.try_run_realtime().unwrap();
    }
}

#[test]
fn a_window_that_gets_no_frames_still_reloads_and_renders() {
    let sandbox = sandbox();
    let mut window = Window::open(&sandbox, Asset::File(write_glow(&sandbox)));
    edit_kernels(&mut window, &sandbox);
    window.click(Role::CheckBox, "Force unconverged");
    window.finished();
    sandbox.set_playground(r#"if (x + y == 0 && sample == 95) printf("the last\n"); return splat(2.0f);"#);
    wait_until(|| sandbox.log.lock().unwrap().iter().any(|line| line == "the last"));
    assert_eq!(mean(&window.finished()).x, 2.0);
}

#[test]
fn what_appears_in_the_bars_leaves_the_picture_its_size() {
    let sandbox = sandbox();
    let settings = "samples = 2".parse().unwrap();
    let preset =
        Preset { settings, device: Some("cpu".to_owned()), ..Preset::for_scene(Asset::File(write_glow(&sandbox))) };
    let mut window = Window::with(&sandbox, preset, false, 1.0);
    edit_kernels(&mut window, &sandbox);
    let area = window.picture_area();
    sandbox.set_playground("return x + y == 0 ? radiance * 0.0f / 0.0f : radiance;");
    window.until(|window, status| {
        assert_eq!(window.picture_area(), area);
        status.finished_frame().is_some() && window.shows("Invalid samples: 2")
    });
}

#[test]
fn with_no_file_dialog_a_typed_path_opens_a_scene() {
    let (sandbox, true) = (sandbox(), has_no_file_dialog()) else { return };
    let mut window = Window::open(&sandbox, Asset::builtin("alcove"));
    window.press(Modifiers::COMMAND, Key::O);
    window.type_path("The path of a scene", write_glow(&sandbox));
    assert_eq!(mean(&window.finished()).x, 0.5);
}

#[cfg(unix)]
#[test]
fn the_window_draws_during_a_slow_compile_and_cancels_it() {
    let sandbox = sandbox();
    let config = sandbox.config_with_a_slow_compiler();
    let mut window = Window::on(config, Asset::File(write_glow(&sandbox)));
    edit_kernels(&mut window, &sandbox);
    sandbox.set_playground("return radiance * 2.0f; /* SLOW */");
    window.until(|window, _| sandbox.path("pid").exists() && window.shows("Cancel"));
    window.click(Role::Button, "Cancel");
    assert_eq!(mean(&window.until(|window, _| window.shows("The compile was cancelled"))).x, 0.5);
}
