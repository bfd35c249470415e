//! What menus, buttons and keys can ask for, with each one's name and shortcut.

use eframe::egui::{self, Button, Context, Key, KeyboardShortcut, Modifiers, Ui};

use super::dialogs::Purpose;
use super::view_bar::view_name;
use crate::abi::View;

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
    WorthIt,
    Quit,
    Pause,
    Restart,
    SwitchFeatureSet,
    ResetCamera,
    View(View),
    Inspector,
    Lab,
    Compare,
    FirstInvalid,
    ForgetPixel,
    FalseColor,
    WholePicture,
    Plots,
    Shortcuts,
}

const VIEW_KEYS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];
const MOUSE: [(&str, &str); 6] = [
    ("Orbit", "Drag"),
    ("Pan", "Right, middle or Shift drag"),
    ("Move closer", "Wheel"),
    ("Magnify the picture", "Ctrl+wheel or pinch"),
    ("Select an object", "Click"),
    ("Replay a pixel", "Ctrl+click, or click with the inspector open"),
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
        (Command::WorthIt, plain, Key::W),
        (Command::Quit, control, Key::Q),
        (Command::Pause, plain, Key::Space),
        (Command::Restart, plain, Key::R),
        (Command::SwitchFeatureSet, plain, Key::X),
        (Command::ResetCamera, plain, Key::Home),
        (Command::Inspector, plain, Key::I),
        (Command::Lab, plain, Key::L),
        (Command::Compare, plain, Key::C),
        (Command::FirstInvalid, plain, Key::N),
        (Command::ForgetPixel, plain, Key::Backspace),
        (Command::FalseColor, plain, Key::F),
        (Command::WholePicture, plain, Key::Num0),
        (Command::Plots, plain, Key::P),
        (Command::Shortcuts, plain, Key::F1),
    ];
    let views = View::ALL.into_iter().zip(VIEW_KEYS).map(move |(view, key)| (Command::View(view), plain, key));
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
            Self::WorthIt => "Compare with Supported",
            Self::Quit => "Quit",
            Self::Pause => "Pause or resume",
            Self::Restart => "Restart",
            Self::SwitchFeatureSet => "Switch feature set",
            Self::ResetCamera => "Reset camera",
            Self::View(view) => view_name(view),
            Self::Inspector => "Inspector",
            Self::Lab => "Kernel lab",
            Self::Compare => "A | B",
            Self::FirstInvalid => "Go to the first invalid sample",
            Self::ForgetPixel => "Forget the pixel",
            Self::FalseColor => "False colour",
            Self::WholePicture => "Show the whole picture",
            Self::Plots => "Plots and problems",
            Self::Shortcuts => "Keys and mouse",
        }
    }

    fn keys(self, context: &Context) -> String {
        shortcuts()
            .find(|(command, _)| *command == self)
            .map(|(_, shortcut)| context.format_shortcut(&shortcut))
            .unwrap_or_default()
    }

    pub fn menu_item(self, ui: &mut Ui, is_on: bool, asked: &mut Vec<Self>) {
        asked.extend(
            ui.add(Button::new(self.name()).selected(is_on).shortcut_text(self.keys(ui.ctx())))
                .clicked()
                .then_some(self),
        );
    }

    pub fn button(self, ui: &mut Ui, button: Button, help: &str, asked: &mut Vec<Self>) {
        asked.extend(
            ui.add(button).on_hover_text(format!("{help} ({})", self.keys(ui.ctx()))).clicked().then_some(self),
        );
    }
}

/// Plain keys, and those that edit text, belong to a text field while one is being typed in.
pub fn pressed(context: &Context) -> Vec<Command> {
    let is_typing = context.text_edit_focused();
    let is_pressed = |(command, shortcut): &(Command, KeyboardShortcut)| {
        let is_the_fields =
            !shortcut.modifiers.command || matches!(command, Command::Undo | Command::Redo | Command::PastePreset);
        !(is_typing && is_the_fields) && context.input_mut(|input| input.consume_shortcut(shortcut))
    };
    shortcuts().filter(is_pressed).map(|(command, _)| command).collect()
}

pub fn show_shortcuts(context: &Context, is_open: &mut bool) {
    super::widgets::floating(Command::Shortcuts.name(), context).open(is_open).resizable(false).show(context, |ui| {
        egui::Grid::new("shortcuts").min_row_height(0.0).min_col_width(160.0).show(ui, |ui| {
            let keys = shortcuts().map(|(command, _)| (command.name(), command.keys(context)));
            for (name, keys) in MOUSE.map(|(name, how)| (name, how.to_owned())).into_iter().chain(keys) {
                ui.label(name);
                ui.weak(keys);
                ui.end_row();
            }
        });
    });
}
