//! The window's layout.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::egui::{self, CentralPanel, Context, Panel, Ui};

use super::code::inspector::{Inspector, Tab};
use super::code::messages::Messages;
use super::code::plots::{self, Plots};
use super::code::replay_panel;
use super::code::self_tests::SelfTests;
use super::commands::{self, Command};
use super::compare::Contest;
use super::features::Features;
use super::files::dialogs::{Dialogs, Purpose};
use super::files::export::Export;
use super::files::keeper::Keeper;
use super::files::presets::Browser;
use super::files::{lending, pack_files, pack_kernels, thumbnails};
use super::look::gizmo::Mode;
use super::look::timeline;
use super::picture::magnifier::Magnifier;
use super::picture::viewport::{SizeMode, Viewport};
use super::picture::{navigation, view_bar};
use super::session::Session;
use super::widgets::theme;
use super::{Log, banners, look, settings_panel, status_bar, top_bar};
use crate::bundle::Unpacked;
use crate::document::{Document, Edit};
use crate::explorer::{Action, Config, Request, Status};
use crate::render::Focus;
use crate::settings::{KeptWork, Preset, Work};

/// Turns of the wheel that follow one another this closely are one step to undo.
const SAME_GESTURE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq)]
pub enum Workspace {
    Look,
    Compare,
    Code,
}

pub struct App {
    session: Session,
    viewport: Viewport,
    inspector: Inspector,
    features: Features,
    export: Option<Export>,
    contest: Contest,
    self_tests: SelfTests,
    plots: Plots,
    messages: Messages,
    dialogs: Dialogs,
    browser: Browser,
    last_scrolled: Option<Instant>,
    keeper: Option<Keeper>,
    /// The film that last gave a thumbnail.
    thumbnail_film: u64,
    shows_panels: bool,
    shows_shortcuts: bool,
    title: String,
    /// As the last frame had it.
    focus: Option<Focus>,
}

impl App {
    /// Starts loading at once, while the window is still being made.
    pub fn new(config: Config, request: Request, log: Log, uses_output_size: bool) -> Self {
        let mode = if uses_output_size { SizeMode::OutputFitted } else { SizeMode::Automatic };
        let session = Session::new(config, Request { size: (!uses_output_size).then_some([64, 64]), ..request });
        Self {
            last_scrolled: None,
            session,
            browser: Browser::default(),
            keeper: None,
            thumbnail_film: 0,
            viewport: Viewport::new(mode),
            inspector: Inspector::default(),
            features: Features::default(),
            export: None,
            contest: Contest::default(),
            self_tests: SelfTests::default(),
            plots: Plots::default(),
            messages: Messages::new(log),
            dialogs: Dialogs::default(),
            shows_panels: true,
            shows_shortcuts: false,
            title: String::new(),
            focus: None,
        }
    }

    /// Where the request's preset came from, so that saving goes back there.
    pub fn with_preset_path(mut self, path: Option<PathBuf>) -> Self {
        self.session.document = Document::new(Work { path, ..self.session.work().clone() });
        self
    }

    /// From here on its work is kept on disk. `resumed` is the earlier work that the request came from.
    pub fn resuming(mut self, resumed: Option<KeptWork>) -> Self {
        if let Some(KeptWork { work, .. }) = &resumed {
            self.session.document = Document::new(Work { preset: self.preset().clone(), ..work.clone() });
        }
        Self { keeper: Some(Keeper::start(&self.session, resumed)), ..self }
    }

    /// Those that were named on the command line.
    pub fn with_chosen_files(mut self, files: Vec<PathBuf>) -> Self {
        self.session.chosen_files = files;
        self
    }

    /// For the pack that the request came from.
    pub fn offer_kernels_of(&mut self, pack: Unpacked) {
        self.session.offer_kernels_of(pack);
    }

    pub fn attached_to(self, context: &Context) -> Self {
        theme::apply(context);
        self.session.window.set(context.clone()).ok();
        self
    }

    /// What the last frame showed, if that answers everything that has been asked.
    pub fn current_status(&self) -> Option<&Status> {
        self.session.is_current().then_some(&self.session.status)
    }

    pub fn preset(&self) -> &Preset {
        self.session.preset()
    }

    fn run(&mut self, command: Command, context: &Context) {
        let session = &mut self.session;
        match command {
            Command::Browse(purpose) => self.dialogs.browse(purpose, session),
            Command::Type(purpose) => self.dialogs.type_path(purpose, session),
            Command::SavePreset => match session.work().path.clone() {
                Some(path) => session.save_preset(&path),
                None => self.dialogs.browse(Purpose::SavePreset, session),
            },
            Command::Presets => self.browser.open(context, session, self.keeper.as_ref().map(Keeper::file)),
            Command::Undo => session.step_through_history(-1),
            Command::Redo => session.step_through_history(1),
            Command::CopyPreset => session.copy(context),
            Command::PastePreset => context.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
            Command::Quit => context.send_viewport_cmd(egui::ViewportCommand::Close),
            Command::Pause => session.request.is_paused ^= true,
            Command::Restart => {
                session.request.is_paused = false;
                session.act(Action::Restart);
                self.contest.restart();
            }
            Command::SwitchFeatureSet => session
                .set("feature_set", if session.settings.is_experimental() { "supported" } else { "experimental" }),
            Command::ResetCamera => session.edit(Edit::Camera(None)),
            Command::View(place) => {
                if let Some(view) =
                    session.settings.schema().pipeline.shown_views(session.settings.features()).nth(place)
                {
                    (session.request.view, session.request.painted) = (view.view(), None);
                }
            }
            Command::FrameSelection => navigation::frame_selection(session),
            Command::NextHandles => session.selection.gizmo.mode = next(Mode::ALL, session.selection.gizmo.mode),
            Command::NextSize => {
                (self.viewport.mode, session.request.focus) = (next(SizeMode::ALL, self.viewport.mode), None)
            }
            Command::Play => timeline::play_or_stop(session),
            Command::TintActive => session.request.wants_active_pixels ^= true,
            Command::Workspace(workspace) => {
                session.workspace = if session.workspace == workspace { Workspace::Look } else { workspace }
            }
            Command::Builds => (session.workspace, self.plots.tab) = (Workspace::Code, plots::Tab::Builds),
            Command::FirstInvalid if session.status.progress.invalid_samples == 0 => {
                session.report(Ok("No sample so far is NaN or infinite.".to_owned()));
            }
            Command::FirstInvalid => session.request.focus = Some(Focus::FirstInvalid),
            Command::ForgetPixel => session.request.focus = None,
            Command::FalseColor => self.viewport.uses_false_color ^= true,
            Command::WholePicture => self.viewport.magnifier = Magnifier::default(),
            Command::Panels => self.shows_panels ^= true,
            Command::Shortcuts => self.shows_shortcuts ^= true,
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

impl App {
    pub(super) fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let mut asked = self.receive(ui);
        let area = self.lay_out(ui, &mut asked);

        let session = &mut self.session;
        banners::show(&context, area, session, &mut self.export);
        session.text_window.show(&context);
        self.browser.show(&context, session);
        if !self.dialogs.is_open() {
            lending::ask(&context, session, &mut asked);
        }
        self.dialogs.show(&context, session);
        pack_kernels::ask(&context, session);
        pack_files::ask(&context, session);
        commands::show_shortcuts(&context, &mut self.shows_shortcuts);
        for command in asked {
            self.run(command, &context);
            context.request_repaint();
        }
        self.send(&context);
    }

    /// Takes in all that has happened since the last frame. Returns what the keys ask for.
    fn receive(&mut self, ui: &Ui) -> Vec<Command> {
        let (context, session) = (ui.ctx(), &mut self.session);
        timeline::advance(ui, session);
        session.receive();
        replay_panel::settle_focus(session);
        self.self_tests.follow(session);
        self.plots.receive(session);
        self.features.receive(session);
        if self.export.take_if(|export| export.follow(session)).is_some() {
            session.is_timing = false;
        }
        if std::mem::replace(&mut self.focus, session.request.focus) != self.focus && self.focus.is_some() {
            (session.workspace, self.inspector.tab) = (Workspace::Code, Tab::Pixel);
        }
        let is_asking = context.memory(|memory| memory.top_modal_layer().is_some());
        for dropped in context.input(|input| input.raw.dropped_files.clone()) {
            session.open(dropped.path());
        }
        for event in context.input(|input| input.events.clone()) {
            if let (egui::Event::Paste(text), false) = (event, is_asking || context.text_edit_focused()) {
                session.paste(&text);
            }
        }
        let mut asked = if is_asking { Vec::new() } else { commands::pressed(context) };
        // In Compare, the picture is the two sides.
        let picture = Command::Browse(Purpose::SavePicture);
        asked
            .iter_mut()
            .filter(|command| **command == picture && session.workspace == Workspace::Compare)
            .for_each(|command| *command = Command::Browse(Purpose::SaveFigure));
        asked
    }

    /// Returns the picture's room.
    fn lay_out(&mut self, ui: &mut Ui, asked: &mut Vec<Command>) -> egui::Rect {
        let session = &mut self.session;
        let fixed = |panel: Panel, size: f32| panel.frame(theme::panel()).resizable(false).exact_size(size);
        let below = |name: &'static str| {
            Panel::bottom(name)
                .frame(theme::panel())
                .resizable(true)
                .default_size(theme::PLOTS_HEIGHT)
                .min_size(theme::PLOTS_HEIGHT / 2.0)
        };
        fixed(Panel::top("top bar"), theme::BAR_HEIGHT).show(ui, confined(|ui| top_bar::show(ui, session, asked)));
        fixed(Panel::bottom("status bar"), theme::BAR_HEIGHT)
            .show(ui, confined(|ui| status_bar::show(ui, session, &self.self_tests, asked)));
        if self.shows_panels {
            fixed(Panel::left("settings"), theme::SETTINGS_WIDTH)
                .show(ui, confined(|ui| settings_panel::show(ui, session, &mut self.features, asked)));
        }
        match session.workspace {
            _ if !self.shows_panels => {}
            Workspace::Look => {
                _ = fixed(Panel::right("look"), theme::INSPECTOR_WIDTH)
                    .show(ui, confined(|ui| look::show(ui, session, asked)))
            }
            Workspace::Compare => _ = below("verdict").show(ui, confined(|ui| self.contest.show(ui, session, asked))),
            Workspace::Code => {
                let plots = confined(|ui| {
                    if !self.plots.is_wide() {
                        let frame = egui::Frame::new().inner_margin(egui::Margin { left: 10, ..Default::default() });
                        let panel = Panel::right("messages")
                            .frame(frame)
                            .resizable(false)
                            .exact_size(ui.available_width() * 0.4);
                        panel.show(ui, |ui| self.messages.show(ui, session, &self.self_tests));
                    }
                    self.plots.show(ui, session, self.viewport.levels(), &mut self.self_tests, asked);
                });
                below("plots").show(ui, plots);
                fixed(Panel::right("inspector"), theme::INSPECTOR_WIDTH)
                    .show(ui, confined(|ui| self.inspector.show(ui, session, &mut self.self_tests, asked)));
            }
        }
        fixed(Panel::bottom("view bar"), theme::BAR_HEIGHT)
            .show(ui, confined(|ui| view_bar::show(ui, session, &mut self.viewport, &mut self.contest.view, asked)));
        if let Some(last) = timeline::last_frame(session) {
            fixed(Panel::bottom("timeline"), theme::BAR_HEIGHT)
                .show(ui, confined(|ui| timeline::show(ui, session, last)));
        }
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, session, &mut self.contest.view)).inner
    }

    /// Passes this frame's edits on.
    fn send(&mut self, context: &Context) {
        let session = &mut self.session;
        if let Some(path) = session.picture_to_save.take() {
            let started = Export::start(path, session).map(|export| self.export = export.or(self.export.take()));
            session.report_failure(started);
        }
        self.contest.follow(session);
        session.send();

        let (is_held, scrolls) = context.input(|input| {
            (input.pointer.any_down() || !input.keys_down.is_empty(), input.smooth_scroll_delta() != egui::Vec2::ZERO)
        });
        self.last_scrolled =
            scrolls.then(Instant::now).or(self.last_scrolled.filter(|last| last.elapsed() < SAME_GESTURE));
        if self.last_scrolled.is_some() {
            context.request_repaint_after(SAME_GESTURE);
        } else if !is_held && !context.text_edit_focused() && session.opening.is_none() {
            session.document.end_step();
        }
        self.keeper.iter_mut().for_each(|keeper| keeper.follow(session));
        thumbnails::follow(session, &mut self.thumbnail_film);

        let title = format!("{} – kernelscope", session.preset().name);
        if title != self.title {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

fn next<T: Copy + PartialEq, const N: usize>(all: [T; N], current: T) -> T {
    all[all.iter().position(|one| *one == current).map_or(0, |index| (index + 1) % N)]
}

/// A panel otherwise grows with whatever appears in it, if only by a pixel.
fn confined(contents: impl FnOnce(&mut Ui)) -> impl FnOnce(&mut Ui) {
    |ui| {
        contents(&mut ui.new_child(egui::UiBuilder::new()));
        ui.take_available_space();
    }
}
