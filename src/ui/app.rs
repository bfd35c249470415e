//! The window's layout.

use std::path::PathBuf;

use eframe::egui::{self, CentralPanel, Context, Panel, Ui};

use super::commands::{self, Command};
use super::contest::Contest;
use super::dialogs::{Dialogs, Purpose};
use super::history::History;
use super::inspector::{Inspector, Tab};
use super::keeper::Keeper;
use super::lab::Lab;
use super::magnifier::Magnifier;
use super::messages::Messages;
use super::plots::Plots;
use super::presets::Browser;
use super::self_tests::SelfTests;
use super::session::Session;
use super::viewport::{SizeMode, Viewport};
use super::{
    Log, pack_files, pack_kernels, replay_panel, settings_panel, status_bar, theme, thumbnails, top_bar, view_bar,
};
use crate::bundle::Unpacked;
use crate::explorer::{Action, Config, Request, Status};
use crate::render::Focus;
use crate::settings::{KeptWork, Preset};

pub struct App {
    session: Session,
    viewport: Viewport,
    inspector: Inspector,
    lab: Lab,
    contest: Contest,
    self_tests: SelfTests,
    plots: Plots,
    messages: Messages,
    dialogs: Dialogs,
    browser: Browser,
    history: History,
    keeper: Option<Keeper>,
    /// The film that last gave a thumbnail.
    thumbnail_film: u64,
    shown: Shown,
    title: String,
    /// As the last frame had it.
    focus: Option<Focus>,
}

/// The parts that can be hidden.
#[derive(Clone, Copy)]
pub(super) struct Shown {
    pub inspector: bool,
    pub lab: bool,
    pub compare: bool,
    pub plots: bool,
    pub shortcuts: bool,
}

impl App {
    /// Starts loading at once, while the window is still being made.
    pub fn new(config: Config, request: Request, log: Log, uses_output_size: bool) -> Self {
        let mode = if uses_output_size { SizeMode::OutputFitted } else { SizeMode::Window };
        let session = Session::new(config, Request { size: (!uses_output_size).then_some([64, 64]), ..request });
        Self {
            history: History::new(&session),
            session,
            browser: Browser::default(),
            keeper: None,
            thumbnail_film: 0,
            viewport: Viewport::new(mode),
            inspector: Inspector::default(),
            lab: Lab::default(),
            contest: Contest::default(),
            self_tests: SelfTests::default(),
            plots: Plots::default(),
            messages: Messages::new(log),
            dialogs: Dialogs::default(),
            shown: Shown { inspector: false, lab: false, compare: false, plots: true, shortcuts: false },
            title: String::new(),
            focus: None,
        }
    }

    /// Where the request's preset came from, so that saving goes back there.
    pub fn with_preset_path(mut self, path: Option<PathBuf>) -> Self {
        self.session.preset_path = path;
        self
    }

    /// From here on its work is kept on disk. `resumed` is the earlier work that the request came from.
    pub fn resuming(mut self, resumed: Option<KeptWork>) -> Self {
        if let Some(KeptWork { work, .. }) = &resumed {
            (self.session.preset_path, self.session.origin) = (work.path.clone(), work.origin.clone());
        }
        Self { history: History::new(&self.session), keeper: Some(Keeper::start(&self.session, resumed)), ..self }
    }

    /// For the pack that the request came from.
    /// Those that were named on the command line.
    pub fn with_chosen_files(mut self, files: Vec<PathBuf>) -> Self {
        self.session.chosen_files = files;
        self
    }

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
        &self.session.request.preset
    }

    fn run(&mut self, command: Command, context: &Context) {
        let session = &mut self.session;
        match command {
            Command::Browse(purpose) => self.dialogs.browse(purpose, session),
            Command::Type(purpose) => self.dialogs.type_path(purpose, session),
            Command::SavePreset => match session.preset_path.clone() {
                Some(path) => session.save_preset(&path),
                None => self.dialogs.browse(Purpose::SavePreset, session),
            },
            Command::Presets => self.browser.open(context, session, self.keeper.as_ref().map(Keeper::file)),
            Command::Undo => self.history.step(-1, session),
            Command::Redo => self.history.step(1, session),
            Command::CopyPreset => session.copy(context),
            Command::PastePreset => context.send_viewport_cmd(egui::ViewportCommand::RequestPaste),
            Command::WorthIt if !session.settings.is_experimental() => {
                session.report(Ok("This is the supported feature set already.".to_owned()))
            }
            Command::WorthIt => {
                (self.shown.compare, self.shown.inspector) = (true, false);
                self.contest.judge_experimental(session);
            }
            Command::Quit => context.send_viewport_cmd(egui::ViewportCommand::Close),
            Command::Pause => session.request.is_paused ^= true,
            Command::Restart => {
                session.request.is_paused = false;
                session.act(Action::Restart);
            }
            Command::SwitchFeatureSet => session
                .set("feature_set", if session.settings.is_experimental() { "supported" } else { "experimental" }),
            Command::ResetCamera => session.request.preset.camera = None,
            Command::View(view) => (session.request.view, session.request.painted) = (view, None),
            Command::Compare => (self.shown.compare, self.shown.inspector) = (!self.shown.compare, false),
            Command::FirstInvalid if session.status.progress.invalid_samples == 0 => {
                session.report(Ok("No sample so far is NaN or infinite.".to_owned()));
            }
            Command::FirstInvalid => session.request.focus = Some(Focus::FirstInvalid),
            Command::ForgetPixel => session.request.focus = None,
            Command::FalseColor => self.viewport.uses_false_color ^= true,
            Command::WholePicture => self.viewport.magnifier = Magnifier::default(),
            Command::Inspector => (self.shown.inspector, self.shown.compare) = (!self.shown.inspector, false),
            Command::Lab => self.shown.lab ^= true,
            Command::Plots => self.shown.plots ^= true,
            Command::Shortcuts => self.shown.shortcuts ^= true,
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
        let (context, session) = (ui.ctx().clone(), &mut self.session);
        session.receive();
        replay_panel::settle_focus(session);
        self.self_tests.follow(session);
        self.contest.receive(session);
        self.plots.errors.receive(session);
        if std::mem::replace(&mut self.focus, session.request.focus) != self.focus && self.focus.is_some() {
            (self.shown.inspector, self.shown.compare, self.inspector.tab) = (true, false, Tab::Pixel);
        }
        let is_asking = self.dialogs.is_open() || self.browser.is_open() || session.unpacked.is_some();
        let mut asked: Vec<Command> = if is_asking { Vec::new() } else { commands::pressed(&context) };
        for dropped in context.input(|input| input.raw.dropped_files.clone()) {
            session.open(dropped.path());
        }
        for event in context.input(|input| input.events.clone()) {
            if let (egui::Event::Paste(text), false) = (event, is_asking || context.text_edit_focused()) {
                session.paste(&text);
            }
        }

        // Fixed sizes, since the picture restarts whenever the room that is left for it changes.
        let bar = |panel: Panel| panel.frame(theme::panel()).exact_size(theme::BAR_HEIGHT);
        bar(Panel::top("top bar"))
            .show(ui, confined(|ui| top_bar::show(ui, session, self.shown, &self.history, &mut asked)));
        bar(Panel::bottom("status bar"))
            .show(ui, confined(|ui| status_bar::show(ui, session, &self.self_tests, &mut asked)));
        Panel::left("settings")
            .frame(theme::panel())
            .resizable(false)
            .exact_size(theme::SETTINGS_WIDTH)
            .show(ui, confined(|ui| settings_panel::show(ui, session, &mut asked)));
        if self.shown.plots {
            let panel = Panel::bottom("plots")
                .frame(theme::panel())
                .resizable(true)
                .default_size(theme::PLOTS_HEIGHT)
                .min_size(theme::PLOTS_HEIGHT / 2.0);
            let contents = confined(|ui| {
                Panel::right("messages")
                    .frame(egui::Frame::new().inner_margin(egui::Margin { left: 10, ..Default::default() }))
                    .resizable(false)
                    .exact_size(ui.available_width() * 0.4)
                    .show(ui, |ui| self.messages.show(ui, session, &self.self_tests));
                self.plots.show(ui, session, self.viewport.levels(), self.contest.curves(), &mut asked);
            });
            panel.show(ui, contents);
        }
        // The two take turns in one place, so that going from one to the other keeps the film.
        if self.shown.inspector || self.shown.compare {
            let panel =
                Panel::right("inspector").frame(theme::panel()).resizable(false).exact_size(theme::INSPECTOR_WIDTH);
            let contents = confined(|ui| match self.shown.compare {
                true => self.contest.show(ui, session),
                false => self.inspector.show(ui, session, &mut self.self_tests, &mut asked),
            });
            panel.show(ui, contents);
        }
        bar(Panel::bottom("view bar")).show(
            ui,
            confined(|ui| view_bar::show(ui, session, &mut self.viewport, &mut self.contest.view, &mut asked)),
        );
        CentralPanel::no_frame()
            .show(ui, |ui| self.viewport.show(ui, session, &mut self.contest.view, self.shown.inspector));

        self.lab.show(&context, session, &mut self.shown.lab);
        session.text_window.show(&context);
        self.dialogs.show(&context, session);
        self.browser.show(&context, session);
        pack_kernels::ask(&context, session);
        pack_files::ask(&context, session);
        commands::show_shortcuts(&context, &mut self.shown.shortcuts);
        for command in asked {
            self.run(command, &context);
            context.request_repaint();
        }
        self.session.send();
        if !context.input(|input| input.pointer.any_down()) && !context.text_edit_focused() {
            self.history.record(&self.session, context.input(|input| input.smooth_scroll_delta() != egui::Vec2::ZERO));
        }
        self.keeper.iter_mut().for_each(|keeper| keeper.follow(&self.session));
        thumbnails::follow(&self.session, &mut self.thumbnail_film);

        let title = format!("{} – kernelscope", self.session.request.preset.name);
        if title != self.title {
            context.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

/// A panel otherwise grows with whatever appears in it, if only by a pixel.
fn confined(contents: impl FnOnce(&mut Ui)) -> impl FnOnce(&mut Ui) {
    |ui| {
        contents(&mut ui.new_child(egui::UiBuilder::new()));
        ui.take_available_space();
    }
}
