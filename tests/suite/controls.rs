//! Presses every enabled control with the pointer, each in a fresh window, and fails if nothing comes of it.

use eframe::egui::{Key, Modifiers, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use kernelscope::settings::{Asset, Preset};

use crate::harness::*;

/// These act outside the window, or leave a finished picture of one sample as it is.
const UNSEEN: [&str; 5] = ["Quit", "Paste a preset", "Reset camera", "Show the whole picture", "Combined"];

/// A control's role, its label, and how many with both the same come before it.
type Control = (Role, String, usize);

fn controls(window: &Window) -> Vec<(Control, eframe::egui::Rect, bool)> {
    let mut found: Vec<(Control, _, _)> = Vec::new();
    for role in [Role::Button, Role::CheckBox, Role::ComboBox, Role::Slider, Role::SpinButton] {
        for node in window.0.query_all_by_role(role) {
            let (about, label) = (node.accesskit_node(), node.accesskit_node().label().unwrap_or_default());
            let namesakes = found.iter().filter(|((own_role, own, _), ..)| (*own_role, own) == (role, &label)).count();
            // A tab that is chosen already has nothing to do.
            let is_chosen = role == Role::Button && about.toggled() == Some(eframe::egui::accesskit::Toggled::True);
            found.push(((role, label, namesakes), node.rect(), !about.is_disabled() && !is_chosen));
        }
    }
    found
}

fn state(window: &Window) -> String {
    let nodes = window.0.root().children_recursive().map(|node| {
        let about = node.accesskit_node();
        (about.role(), about.label(), about.value(), about.toggled())
    });
    let film = window.0.state().current_status().map(|status| status.film);
    format!("{:?}", (window.0.state().preset(), film, nodes.collect::<Vec<_>>()))
}

/// The controls of `base` are not pressed again.
fn press_all_that_appear(base: &dyn Fn(&mut Window), reveal: &dyn Fn(&mut Window)) {
    let open = |steps: &[&dyn Fn(&mut Window)]| {
        let sandbox = sandbox();
        let settings = "width = 8\nheight = 8\nsamples = 1".parse().unwrap();
        let preset = Preset { settings, device: Some("cpu".to_owned()), ..Preset::for_scene(Asset::builtin("alcove")) };
        let mut window = Window::in_a_tall_frame(&sandbox, preset);
        window.finished();
        for step in steps {
            step(&mut window);
            window.until(|_, status| status.is_settled);
            window.0.run_steps(4);
        }
        (window, sandbox)
    };
    let known: Vec<Control> = controls(&open(&[base]).0).into_iter().map(|(control, ..)| control).collect();
    let all = controls(&open(&[base, reveal]).0);
    let is_wanted = |(control, _, is_enabled): &(Control, _, bool)| {
        *is_enabled && !known.contains(control) && !UNSEEN.iter().any(|name| control.1.starts_with(name))
    };
    let wanted: Vec<Control> = all.into_iter().filter(is_wanted).map(|(control, ..)| control).collect();
    assert!(!wanted.is_empty());

    let is_dead = |control: &Control| {
        let (mut window, _sandbox) = open(&[base, reveal]);
        let place = controls(&window).into_iter().find(|(own, ..)| own == control).unwrap().1;
        let before = state(&window);
        window.click_at(place.lerp_inside([if control.0 == Role::Slider { 0.77 } else { 0.5 }, 0.5]));
        // A file dialog answers from another thread.
        !(0..50).any(|_| {
            window.0.step();
            state(&window) != before || (std::thread::sleep(std::time::Duration::from_millis(20)), false).1
        })
    };
    assert_eq!(wanted.into_iter().filter(is_dead).collect::<Vec<_>>(), []);
}

fn button(label: &'static str) -> impl Fn(&mut Window) {
    move |window| window.click(Role::Button, label)
}

fn nothing(_: &mut Window) {}

#[test]
fn every_control_of_a_banner_or_a_dialog_takes_a_click() {
    press_all_that_appear(&|window| window.click(Role::CheckBox, "Subsurface"), &button("Supported"));
    press_all_that_appear(&nothing, &|window| window.0.event(eframe::egui::Event::Paste("no preset".to_owned())));
    press_all_that_appear(&nothing, &|window| window.press(Modifiers::NONE, Key::F1));
    press_all_that_appear(&nothing, &|window| window.press(Modifiers::COMMAND, Key::L));
}

#[test]
#[ignore = "slow tier"]
fn every_control_of_every_workspace_takes_a_click() {
    let panels = |window: &mut Window| window.press(Modifiers::NONE, Key::P);
    press_all_that_appear(&panels, &panels);
    for label in ["Ball", "Stage", "Code"] {
        press_all_that_appear(&nothing, &button(label));
    }
    press_all_that_appear(&button("Stage"), &button("Spot"));
    press_all_that_appear(&nothing, &|window| {
        button("Compare")(window);
        window.until_it_shows("Both sides are finished");
    });
}

#[test]
#[ignore = "slow tier"]
fn every_item_of_a_menu_and_of_a_presets_dialog_takes_a_click() {
    for label in ["File", "Edit", "View"] {
        press_all_that_appear(&nothing, &button(label));
    }
    press_all_that_appear(&nothing, &|window| {
        window.press(Modifiers::COMMAND, Key::P);
        button("Apply Subsurface")(window);
    });
}
