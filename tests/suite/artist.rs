//! An artist's way through the window, from a dropped model to one file for a colleague.

use eframe::egui::{self, Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use kernelscope::settings::{Asset, Look, Preset};

use crate::harness::*;
use crate::support::*;

pub fn small(sandbox: &Sandbox) -> Window {
    let settings = "width = 48\nheight = 32\nsamples = 8".parse().unwrap();
    Window::with(
        sandbox,
        Preset { settings, device: Some("cpu".to_owned()), ..Preset::for_scene(Asset::builtin("alcove")) },
        true,
        1.0,
    )
}

pub fn preset(window: &Window) -> Preset {
    window.0.state().preset().clone()
}

#[test]
fn a_dropped_model_becomes_jade_and_reaches_a_colleague() {
    for (file, material) in [
        ("gltf/GlamVelvetSofa.glb", "GlamVelvetSofa_fabric_navy"),
        ("ply/suzanne.ply", "suzanne"),
        ("obj/spider/spider.obj", "BeinTex"),
    ] {
        let (sandbox, Some(model), true) = (sandbox(), shared(&format!("formats/{file}")), has_no_file_dialog()) else {
            return;
        };
        let mut window = small(&sandbox);
        window.drop_file(model);
        let plain = window.finished();

        let middle = window.picture_area().center();
        window.drag(middle, middle);
        window.until_it_shows("Ready-made");
        window.choose("Ready-made", "Jade");
        let jade = window.finished();
        let edited = preset(&window);
        assert!(
            edited.materials.iter().all(|(name, change)| name.contains(material) && change.look == Some(Look::Jade))
                && edited.materials.len() == 1,
            "{edited:?}"
        );
        let green = |status| mean(status).y / mean(status).element_sum();
        assert!(
            green(&jade) > green(&plain) + 0.002 && window.shows("3 changes"),
            "{file}: {} {}",
            green(&jade),
            green(&plain)
        );

        window.press(Modifiers::NONE, Key::C);
        window.until_it_shows("Both sides are finished");
        assert!(window.shows("Subsurface on") && !window.shows("Biased"));
        window.press(Modifiers::NONE, Key::C);

        window.click(Role::Button, "File");
        window.click_text("Pack into one file");
        window.type_path("with all that it needs", sandbox.path("jade"));
        window.until_it_shows("Packed everything");
        let elsewhere = crate::harness::sandbox();
        let mut colleague = small(&elsewhere);
        colleague.drop_file(elsewhere.write("jade.kspack", std::fs::read(sandbox.path("jade.kspack")).unwrap()));
        colleague.until(|window, _| !preset(window).materials.is_empty());
        // Either window may have begun with the general build, which rounds otherwise.
        let [sent, got] = [&mut window, &mut colleague].map(|window| {
            window.finished();
            window.press(Modifiers::NONE, Key::R);
            window.finished().frame.unwrap().picture.clone()
        });
        assert_eq!(sent, got, "{file}");
    }
}

#[test]
fn every_edit_is_undone_and_none_is_lost_by_closing() {
    let sandbox = sandbox();
    let mut window = small(&sandbox);
    window.finished();
    let middle = window.picture_area().center();
    let edits: [&dyn Fn(&mut Window); 7] = [
        &|window| {
            window.click(Role::Button, "Region");
            window.drag(middle - egui::vec2(200.0, 100.0), middle + egui::vec2(100.0, 100.0));
        },
        &|window| {
            window.click(Role::Button, "Stage");
            window.choose("Ground", "Plain");
        },
        &|window| {
            window.click(Role::Button, "Focus");
            window.finished();
            window.drag(middle, middle);
            window.until(|window, _| preset(window).camera.is_some_and(|camera| camera.aperture > 0.0));
        },
        &|window| window.click(Role::Button, "Add key, fill and rim"),
        &|window| {
            let dot = window.0.get_by_label("Move Key light").rect().center();
            window.drag(dot, dot + egui::vec2(30.0, 10.0));
        },
        &|window| {
            window.click(Role::Button, "Objects");
            window.click(Role::Button, "Ball");
            window.set_number("Roughness", "0.123");
        },
        &|window| {
            window.0.event(egui::Event::Paste(
                "version = 2\nscene = 'absent.glb'\n[settings]\nsamples = 2\nwidth = 8\nheight = 8".to_owned(),
            ))
        },
    ];
    let mut steps = vec![preset(&window)];
    for edit in edits {
        edit(&mut window);
        window.0.run_steps(2);
        window.finished();
        assert_ne!(steps.last(), Some(&preset(&window)), "edit {}", steps.len());
        steps.push(preset(&window));
    }
    assert!(window.shows("in place of absent.glb") && steps[6].materials["Ball"].roughness == Some(0.123));
    for step in steps.iter().rev().skip(1) {
        window.press(Modifiers::COMMAND, Key::Z);
        assert_eq!(preset(&window), *step);
    }
    for step in &steps[1..7] {
        window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
        assert_eq!(preset(&window), *step);
    }

    drop(window);
    let mut other = small(&sandbox);
    other.press(Modifiers::COMMAND, Key::P);
    assert!(other.shows("Unsaved edits"));
    other.click_at(
        other.0.get_by_role_and_label(Role::Button, "Built-in alcove").rect().center_top() + egui::vec2(0.0, 20.0),
    );
    assert_eq!(preset(&other), steps[6]);
    other.finished();
    drop(other);
    let mut again = Window::resume(&sandbox);
    again.finished();
    assert_eq!(preset(&again), steps[6]);
    let changes = again
        .0
        .get_by(|node| node.role() == Role::Button && node.label().is_some_and(|label| label.ends_with(" changes")));
    again.click_at(changes.rect().center());
    again.until_it_shows("Ball, roughness: 0.123");
}

#[test]
fn a_packs_kernels_wait_for_a_yes() {
    let sandbox = sandbox();
    write_glow(&sandbox);
    sandbox.export_kernels();
    sandbox.set_playground("return radiance * 3.0f;");
    sandbox.succeeds("pack glow.gltf --kernels kernels --size 8x8 --samples 1 --out glow.kspack");
    let mut window = small(&sandbox);
    for (answer, expected) in [("Leave them out", 0.5), ("Compile them", 1.5)] {
        window.drop_file(sandbox.path("glow.kspack"));
        window.until_it_shows("+  return radiance * 3.0f;");
        assert_eq!(mean(&window.finished()).x, 0.5);
        window.click(Role::Button, answer);
        assert_eq!(mean(&window.finished()).x, expected);
    }
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.finished().kernel.saved.unwrap(), kernelscope::source::KernelTree::shipped());
    window.drop_file(sandbox.path("glow.gltf"));
    assert_eq!(mean(&window.finished()).x, 0.5);
}

#[test]
fn undo_keeps_the_saved_name_and_opening_another_file_keeps_the_edits() {
    let sandbox = sandbox();
    let mut window = small(&sandbox);
    let original = "version = 2\nscene = 'builtin:alcove'\n[settings]\nsamples = 1\nwidth = 8\nheight = 8\n";
    window.drop_file(sandbox.write("first.toml", original));
    window.finished();
    window.press(Modifiers::NONE, Key::X);
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    window.type_path("preset", sandbox.path("second.toml"));
    window.until_it_shows("Saved the preset");
    window.press(Modifiers::COMMAND, Key::Z);
    window.press(Modifiers::COMMAND, Key::S);
    window.until(|_, _| sandbox.read("second.toml").contains("feature_set = \"supported\""));
    assert_eq!(sandbox.read("first.toml"), original);

    window.press(Modifiers::NONE, Key::X);
    window.drop_file(write_glow(&sandbox));
    let folders = sandbox.config(kernelscope::explorer::Mode::Window).folders;
    window.finished();
    let is_set_aside =
        |kept: &kernelscope::settings::KeptWork| kept.work.is_unsaved() && kept.work.preset.name == "second";
    window.press(Modifiers::NONE, Key::R);
    drop(window);
    assert!(kernelscope::settings::KeptWork::all(&folders).iter().any(is_set_aside));
}
