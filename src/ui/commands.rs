//! What menus, buttons and keys can ask for, with each one's name and shortcut.

use eframe::egui::{self, Button, Context, Key, KeyboardShortcut, Modifiers, Ui};

use super::app::Workspace;
use super::files::dialogs::Purpose;

#[derive(Clone, Copy, PartialEq)]
pub enum Command {
    /// With the system's file dialog.
    Browse(Purpose),
    /// With a typed path.
    Type(Purpose),
    SavePreset,
    Presets,
    Undo,
    Redo,
    CopyPreset,
    PastePreset,
    Quit,
    Pause,
    Restart,
    SwitchFeatureSet,
    ResetCamera,
    /// By its place among the views that can be chosen.
    View(usize),
    FrameSelection,
    NextHandles,
    Play,
    NextSize,
    TintActive,
    /// Asking for the one that is showing goes back to Look.
    Workspace(Workspace),
    Builds,
    FirstInvalid,
    ForgetPixel,
    FalseColor,
    WholePicture,
    Panels,
    Shortcuts,
}

const VIEW_KEYS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];
const GROUPS: [&str; 4] = ["Camera", "Picture", "Files and edits", "Workspaces"];
/// Each with its group.
const MOUSE: [(usize, &str, &str); 9] = [
    (0, "Orbit", "Drag"),
    (0, "Pan", "Right, middle or Shift drag"),
    (0, "Zoom to the pointer", "Wheel"),
    (0, "Fly", "W A S D, and Q E for down and up"),
    (0, "Look around", "Arrows, or drag while flying"),
    (1, "Magnify", "Ctrl+wheel or pinch"),
    (1, "Choose a view", "1 to 9"),
    (2, "Select an object", "Click"),
    (3, "Replay a pixel", "Ctrl+click, or click in Code"),
];

/// A shortcut with Shift comes before its twin without, which would match it too.
fn shortcuts() -> impl Iterator<Item = (Command, KeyboardShortcut)> {
    let (plain, control) = (Modifiers::NONE, Modifiers::COMMAND);
    let fixed = [
        (Command::Browse(Purpose::Open), control, Key::O),
        (Command::Type(Purpose::Open), control, Key::L),
        (Command::Browse(Purpose::SavePreset), control | Modifiers::SHIFT, Key::S),
        (Command::SavePreset, control, Key::S),
        (Command::Browse(Purpose::SavePicture), control, Key::E),
        (Command::Type(Purpose::EditKernels), control, Key::K),
        (Command::Presets, control, Key::P),
        (Command::Redo, control | Modifiers::SHIFT, Key::Z),
        (Command::Redo, control, Key::Y),
        (Command::Undo, control, Key::Z),
        (Command::PastePreset, control, Key::V),
        (Command::FalseColor, Modifiers::SHIFT, Key::F),
        (Command::FrameSelection, plain, Key::F),
        (Command::NextHandles, plain, Key::G),
        (Command::Play, plain, Key::Enter),
        (Command::NextSize, plain, Key::Z),
        (Command::TintActive, plain, Key::T),
        (Command::Quit, control, Key::Q),
        (Command::Pause, plain, Key::Space),
        (Command::Restart, plain, Key::R),
        (Command::SwitchFeatureSet, plain, Key::X),
        (Command::ResetCamera, plain, Key::Home),
        (Command::Workspace(Workspace::Code), plain, Key::I),
        (Command::Builds, plain, Key::L),
        (Command::Workspace(Workspace::Compare), plain, Key::C),
        (Command::FirstInvalid, plain, Key::N),
        (Command::ForgetPixel, plain, Key::Backspace),
        (Command::WholePicture, plain, Key::Num0),
        (Command::Panels, plain, Key::P),
        (Command::Shortcuts, plain, Key::F1),
    ];
    let views = VIEW_KEYS.into_iter().enumerate().map(move |(view, key)| (Command::View(view), plain, key));
    fixed.into_iter().chain(views).map(|(command, modifiers, key)| (command, KeyboardShortcut::new(modifiers, key)))
}

impl Command {
    pub fn name(self) -> &'static str {
        match self {
            Self::Type(Purpose::Open) => "Open a typed path…",
            Self::Browse(purpose) | Self::Type(purpose) => purpose.command_name(),
            Self::SavePreset => "Save preset",
            Self::Presets => "Presets…",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::CopyPreset => "Copy the preset as text",
            Self::PastePreset => "Paste a preset",
            Self::Quit => "Quit",
            Self::Pause => "Pause or resume",
            Self::Restart => "Restart",
            Self::SwitchFeatureSet => "Switch feature set",
            Self::ResetCamera => "Reset camera",
            Self::View(_) => "View",
            Self::FrameSelection => "Frame the selection",
            Self::NextHandles => "Move, turn or scale",
            Self::Play => "Play or stop",
            Self::NextSize => "Next picture size",
            Self::TintActive => "Tint the active pixels",
            Self::Workspace(Workspace::Look) => "Look",
            Self::Workspace(Workspace::Compare) => "Compare",
            Self::Workspace(Workspace::Code) => "Code",
            Self::Builds => "Show the builds",
            Self::FirstInvalid => "Go to the first invalid sample",
            Self::ForgetPixel => "Forget the pixel",
            Self::FalseColor => "False colour",
            Self::WholePicture => "Show the whole picture",
            Self::Panels => "Hide the panels",
            Self::Shortcuts => "Keys and mouse",
        }
    }

    fn group(self) -> usize {
        match self {
            Self::ResetCamera | Self::FrameSelection | Self::Play => 0,
            Self::Pause
            | Self::Restart
            | Self::SwitchFeatureSet
            | Self::NextSize
            | Self::TintActive
            | Self::FalseColor
            | Self::WholePicture => 1,
            Self::Workspace(_)
            | Self::Builds
            | Self::FirstInvalid
            | Self::ForgetPixel
            | Self::Panels
            | Self::Shortcuts => 3,
            _ => 2,
        }
    }

    fn keys(self, context: &Context) -> String {
        shortcuts()
            .find(|(command, _)| *command == self)
            .map(|(_, shortcut)| context.format_shortcut(&shortcut))
            .unwrap_or_default()
    }

    pub fn menu_item(self, ui: &mut Ui, is_on: bool, asked: &mut Vec<Self>) {
        self.labelled_menu_item(ui, self.name(), is_on, asked);
    }

    pub fn labelled_menu_item(self, ui: &mut Ui, label: &str, is_on: bool, asked: &mut Vec<Self>) {
        asked.extend(
            ui.add(Button::new(label).selected(is_on).shortcut_text(self.keys(ui.ctx()))).clicked().then_some(self),
        );
    }

    pub fn button(self, ui: &mut Ui, button: Button, help: &str, asked: &mut Vec<Self>) {
        let keys = self.keys(ui.ctx());
        let help = if keys.is_empty() { format!("{help}.") } else { format!("{help} ({keys}).") };
        asked.extend(ui.add(button).on_hover_text(help).clicked().then_some(self));
    }
}

/// Plain keys, and those that edit text, belong to a text field while one is being typed in.
pub fn pressed(context: &Context) -> Vec<Command> {
    let is_typing = context.text_edit_focused();
    let is_pressed = |(command, shortcut): &(Command, KeyboardShortcut)| {
        let is_the_fields =
            !shortcut.modifiers.command || matches!(command, Command::Undo | Command::Redo | Command::PastePreset);
        // Enter also presses the control that has the focus.
        let is_the_controls = *command == Command::Play && context.memory(|memory| memory.focused().is_some());
        !(is_the_controls || (is_typing && is_the_fields))
            && context.input_mut(|input| input.consume_shortcut(shortcut))
    };
    shortcuts().filter(is_pressed).map(|(command, _)| command).collect()
}

pub fn show_shortcuts(context: &Context, is_open: &mut bool) {
    if !*is_open {
        return;
    }
    let group = |ui: &mut Ui, group: usize| {
        ui.label(egui::RichText::new(GROUPS[group]).heading().color(super::widgets::theme::TEXT_STRONG));
        egui::Grid::new(group).min_row_height(0.0).min_col_width(150.0).show(ui, |ui| {
            let mouse =
                MOUSE.into_iter().filter(|(own, ..)| *own == group).map(|(_, name, how)| (name, how.to_owned()));
            let mut commands: Vec<Command> = shortcuts()
                .map(|(command, _)| command)
                .filter(|command| command.group() == group && !matches!(command, Command::View(_)))
                .collect();
            commands.dedup();
            for (name, keys) in mouse.chain(commands.into_iter().map(|command| (command.name(), command.keys(context))))
            {
                ui.label(name);
                ui.weak(keys);
                ui.end_row();
            }
        });
        ui.add_space(super::widgets::theme::GAP);
    };
    let modal = egui::Modal::new(egui::Id::unique("shortcuts")).show(context, |ui| {
        ui.set_width(780.0);
        ui.columns_const(|[left, right]| {
            [0, 1].into_iter().for_each(|index| group(left, index));
            [2, 3].into_iter().for_each(|index| group(right, index));
        });
        ui.button("Close").clicked()
    });
    *is_open = !modal.inner && !modal.should_close();
}
