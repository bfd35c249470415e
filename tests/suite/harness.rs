//! Drives the window by its labels.

use std::time::{Duration, Instant};

use eframe::egui::{self, Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use kernelscope::explorer::{Config, Mode, Request, Status};
use kernelscope::settings::{Asset, KeptWork, Preset};
use kernelscope::ui::{App, Log};

use crate::support::*;

/// The harness fails on any glyph that the bundled fonts lack, and has no system fonts for Chinese.
pub fn sandbox() -> Sandbox {
    Sandbox::named("сцена ")
}

/// Its height in points, and its pixels for each point.
const USUAL_SCREEN: (f32, f32) = (900.0, 1.0);

pub struct Window(pub Harness<'static, App>);

impl Window {
    pub fn open(sandbox: &Sandbox, scene: Asset) -> Self {
        Self::on(sandbox.config(Mode::Window), scene)
    }

    pub fn on(config: Config, scene: Asset) -> Self {
        let settings = "width = 24\nheight = 16\nsamples = 96".parse().unwrap();
        let preset = Preset { settings, device: Some("cpu".to_owned()), ..Preset::for_scene(scene) };
        Self::start(config, preset, true, USUAL_SCREEN, None)
    }

    pub fn with(sandbox: &Sandbox, preset: Preset, uses_output_size: bool, scale: f32) -> Self {
        Self::start(sandbox.config(Mode::Window), preset, uses_output_size, (900.0, scale), None)
    }

    /// Every control is in view at once.
    pub fn in_a_tall_frame(sandbox: &Sandbox, preset: Preset) -> Self {
        Self::start(sandbox.config(Mode::Window), preset, true, (1500.0, 1.0), None)
    }

    /// As a start with no scene named does.
    pub fn resume(sandbox: &Sandbox) -> Self {
        let config = sandbox.config(Mode::Window);
        let kept = KeptWork::all(&config.folders).remove(0);
        Self::start(config, kept.work.preset.clone(), true, USUAL_SCREEN, Some(kept))
    }

    fn start(
        mut config: Config,
        preset: Preset,
        uses_output_size: bool,
        (height, scale): (f32, f32),
        resumed: Option<KeptWork>,
    ) -> Self {
        let log = Log::default();
        let (writer, to_the_sandbox) = (log.clone(), config.launcher.log);
        config.launcher.log = std::sync::Arc::new(move |line| {
            writer.add(line);
            to_the_sandbox(line);
        });
        let app = App::new(config, Request::new(preset), log, uses_output_size).resuming(resumed);
        let builder = Harness::builder().with_size([1280.0, height]).with_pixels_per_point(scale).with_step_dt(0.1);
        Self(builder.build_eframe(|creation| app.attached_to(&creation.egui_ctx)))
    }

    #[track_caller]
    pub fn until(&mut self, wanted: impl Fn(&Self, &Status) -> bool) -> Status {
        let start = Instant::now();
        loop {
            self.0.step();
            if let Some(status) = self.0.state().current_status().filter(|status| wanted(self, status)) {
                return status.clone();
            }
            assert!(start.elapsed() < PATIENCE, "it shows {:?}", self.labels());
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    #[track_caller]
    pub fn finished(&mut self) -> Status {
        self.until(|_, status| status.finished_frame().is_some())
    }

    fn labels(&self) -> Vec<String> {
        self.0.query_all_by_role(Role::Label).filter_map(|label| label.value()).collect()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    pub fn until_it_shows(&mut self, text: &str) {
        self.until(|window, _| window.shows(text));
    }

    /// As a hand does: the pointer arrives, rests, presses and lets go, each in a frame of its own.
    pub fn click_at(&mut self, place: egui::Pos2) {
        self.drag(place, place);
    }

    /// It scrolls the control into view first.
    #[track_caller]
    pub fn click(&mut self, role: Role, label: &str) {
        self.0.get_by_role_and_label(role, label).scroll_to_me();
        self.0.run_steps(3);
        self.click_at(self.0.get_by_role_and_label(role, label).rect().center());
    }

    #[track_caller]
    pub fn click_text(&mut self, text: &str) {
        self.click_at(self.0.get_by_label_contains(text).rect().center());
    }

    #[track_caller]
    pub fn choose(&mut self, list: &str, item: &str) {
        self.click(Role::ComboBox, list);
        self.click_at(self.0.get_all_by_label(item).last().unwrap().rect().center());
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(4);
    }

    /// Into the field that has the focus.
    pub fn enter(&mut self, text: &str) {
        self.press(Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Text(text.to_owned()));
        self.0.step();
        self.press(Modifiers::NONE, Key::Enter);
    }

    #[track_caller]
    pub fn set_number(&mut self, label: &str, text: &str) {
        self.0.get_by_role_and_label(Role::SpinButton, label).focus();
        self.0.run_steps(2);
        self.enter(text);
    }

    pub fn drop_file(&mut self, path: std::path::PathBuf) {
        self.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
        self.0.step();
    }

    /// A click, if the two are the same.
    pub fn drag(&mut self, from: egui::Pos2, to: egui::Pos2) {
        let button = |pos, pressed| egui::Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moved = egui::Event::PointerMoved;
        for event in
            [moved(from), moved(from), button(from, true), moved(from.lerp(to, 0.5)), moved(to), button(to, false)]
        {
            self.0.event(event);
            self.0.step();
        }
        self.0.run_steps(4);
    }

    /// With no desktop portal, the system's dialog gives way to a typed path.
    pub fn type_path(&mut self, prompt: &str, path: std::path::PathBuf) {
        self.until_it_shows(prompt);
        self.enter(path.to_str().unwrap());
    }

    pub fn picture_area(&self) -> egui::Rect {
        self.0.get_by_role_and_label(Role::Image, "Picture").rect()
    }
}

pub fn mean(status: &Status) -> glam::DVec3 {
    status.frame.as_ref().unwrap().picture.mean()
}

pub fn has_no_file_dialog() -> bool {
    let has_none = cfg!(target_os = "linux") && std::env::var_os("DBUS_SESSION_BUS_ADDRESS").is_none();
    has_none || skip("a desktop with no file dialog").unwrap_or(false)
}

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &std::path::Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}
