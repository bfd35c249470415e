//! The menus, the preset, the device, the feature set, pause and restart, and the workspaces.

use eframe::egui::{self, Align, Button, ComboBox, Layout, RichText, Ui};

use super::app::Workspace;
use super::commands::Command;
use super::files::dialogs::Purpose;
use super::session::Session;
use super::widgets::theme;
use crate::device::DeviceInfo;
use crate::explorer::Activity;

/// In a narrower window the two pickers give up the room.
const FULL_WIDTH: f32 = 990.0;
const LEAST_PICKER_WIDTH: f32 = 60.0;

pub fn show(ui: &mut Ui, session: &mut Session, asked: &mut Vec<Command>) {
    let style = ui.style().clone();
    let lacking = (FULL_WIDTH - ui.available_width()).max(0.0);
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding = style.spacing.button_padding;
        menus(ui, session, asked);
        ui.set_style(style);
        ui.add_space(theme::GAP);
        preset_picker(ui, session, (150.0 - 0.45 * lacking).max(LEAST_PICKER_WIDTH), asked);
        ui.add_space(theme::GAP);
        device_picker(ui, session, (190.0 - 0.55 * lacking).max(LEAST_PICKER_WIDTH), asked);
        ui.add_space(theme::GAP);
        feature_set(ui, session);
        ui.add_space(theme::GAP);

        let pause =
            Button::new(if session.request.is_paused { "Resume" } else { "Pause" }).selected(session.request.is_paused);
        Command::Pause.button(
            ui,
            pause.min_size(egui::vec2(68.0, 0.0)),
            "Pauses or resumes, keeping the samples",
            asked,
        );
        Command::Restart.button(
            ui,
            Button::new("Restart"),
            "Clears the picture, and tries again whatever failed",
            asked,
        );
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            for (workspace, help) in [
                (Workspace::Code, "Paths, plots, builds and saves of the kernels"),
                (Workspace::Compare, "With and without a feature or an edit, refining together"),
                (Workspace::Look, "Objects, materials and the stage"),
            ] {
                let (command, mut clicks) = (Command::Workspace(workspace), Vec::new());
                command.button(
                    ui,
                    Button::new(command.name()).selected(session.workspace == workspace),
                    help,
                    &mut clicks,
                );
                asked.extend(clicks.into_iter().filter(|_| session.workspace != workspace));
            }
        });
    });
}

fn menus(ui: &mut Ui, session: &Session, asked: &mut Vec<Command>) {
    ui.menu_button("File", |ui| {
        let groups: [&[Command]; 4] = [
            &[
                Command::Presets,
                Command::Browse(Purpose::Open),
                Command::Type(Purpose::Open),
                Command::Browse(Purpose::AddModel),
                Command::Browse(Purpose::ApplyPreset),
                Command::Browse(Purpose::OpenEnvironment),
                Command::Browse(Purpose::OpenBackdrop),
            ],
            &[
                Command::SavePreset,
                Command::Browse(Purpose::SavePreset),
                Command::Browse(Purpose::SavePicture),
                Command::Browse(Purpose::SavePack),
            ],
            &[Command::Type(Purpose::EditKernels)],
            &[Command::Quit],
        ];
        for (index, group) in groups.into_iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            group.iter().for_each(|command| command.menu_item(ui, false, asked));
        }
    });
    ui.menu_button("Edit", |ui| {
        for (command, is_possible) in
            [(Command::Undo, session.document.can_undo()), (Command::Redo, session.document.can_redo())]
        {
            ui.add_enabled_ui(is_possible, |ui| command.menu_item(ui, false, asked))
                .response
                .on_disabled_hover_text("There is no such step.");
        }
        ui.separator();
        [Command::CopyPreset, Command::PastePreset].into_iter().for_each(|command| command.menu_item(ui, false, asked));
    });
    ui.menu_button("View", |ui| {
        for (place, view) in session.settings.schema().pipeline.shown_views(session.settings.features()).enumerate() {
            let is_on = session.request.view == view.view() && session.request.painted.is_none();
            Command::View(place).labelled_menu_item(ui, &view.label(), is_on, asked);
        }
        ui.separator();
        for (command, is_on) in [
            (Command::TintActive, session.request.wants_active_pixels),
            (Command::FrameSelection, false),
            (Command::ResetCamera, false),
            (Command::WholePicture, false),
            (Command::FirstInvalid, false),
            (Command::Panels, false),
            (Command::Shortcuts, false),
        ] {
            command.menu_item(ui, is_on, asked);
        }
    });
}

fn preset_picker(ui: &mut Ui, session: &Session, width: f32, asked: &mut Vec<Command>) {
    let label = ui.weak("Preset");
    let button = Button::new(&session.preset().name).truncate();
    let response = ui.add_sized([width, theme::ROW_HEIGHT], button).labelled_by(label.id);
    asked.extend(
        response
            .on_hover_text("Browses the shipped presets and your own (Ctrl+P)")
            .clicked()
            .then_some(Command::Presets),
    );
}

fn device_picker(ui: &mut Ui, session: &mut Session, width: f32, asked: &mut Vec<Command>) {
    let label = ui.weak("Device");
    let current = session.status.device.clone();
    let picker = ComboBox::from_id_salt("device").width(width).height(f32::INFINITY).truncate();
    let picker =
        picker.selected_text(current.as_ref().map_or("None".to_owned(), DeviceInfo::label)).show_ui(ui, |ui| {
            ui.set_width(theme::INSPECTOR_WIDTH + 60.0);
            for device in session.status.devices.clone() {
                let item =
                    Button::selectable(current.as_ref().is_some_and(|current| current.id == device.id), device.label());
                if ui.add_enabled(device.is_usable(), item).on_hover_text(&device.id).clicked() {
                    session.pick_device(&device.id);
                }
                ui.indent(&device.id, |ui| {
                    ui.add(egui::Label::new(RichText::new(device.summary()).small().weak()).wrap())
                });
                ui.add_space(theme::GAP / 2.0);
            }
            if session.status.activity == Some(Activity::ListingDevices) {
                ui.weak("Still looking…");
            }
            ui.separator();
            for host in session.request.hosts.clone() {
                if ui.button(format!("Forget {host}")).clicked() {
                    session.use_host(&host, false);
                }
            }
            Command::Type(Purpose::AddHost).menu_item(ui, false, asked);
        });
    picker.response.labelled_by(label.id).on_hover_text("Where the kernels run. The choice is remembered.");
}

fn feature_set(ui: &mut Ui, session: &mut Session) {
    let Ok(setting) = session.settings.schema().get("feature_set").cloned() else { return };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for choice in &setting.choices {
            let is_chosen = session.settings.choice(&setting.name) == choice;
            let fill = if choice == "experimental" { theme::EXPERIMENTAL_FILL } else { theme::ACCENT_FILL };
            let button = Button::new(setting.choice_label(choice)).selected(is_chosen).fill(if is_chosen {
                fill
            } else {
                theme::CONTROL
            });
            if ui.add(button).on_hover_text(&setting.help).clicked() {
                session.set(&setting.name, choice.as_str());
            }
        }
    });
}
