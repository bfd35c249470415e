//! The kernel files, each with its way to the editor, to its diff against the shipped one, and back to that.

use eframe::egui::{Align, Button, CollapsingHeader, Label, Layout, RichText, Sense, Ui};

use crate::bundle;
use crate::source::KernelTree;
use crate::ui::session::Session;
use crate::ui::widgets::theme;

pub fn show(ui: &mut Ui, session: &mut Session) {
    let (tree, shipped) = (session.current_version().tree, KernelTree::shipped());
    // A file that keeps the declarations from being read is not in `tree` yet, and needs Revert the most.
    let blamed: Vec<String> = session
        .status
        .problems
        .iter()
        .flat_map(|problem| &problem.diagnostics)
        .map(|mistake| mistake.file.clone())
        .collect();
    let mut changed = tree.changed_files(&shipped);
    changed.extend(blamed.iter().map(String::as_str).filter(|file| !file.starts_with("generated/")));

    tree.own_features().into_iter().for_each(|feature| feature_row(ui, session, &tree, feature));
    ui.weak(if changed.is_empty() { "No file differs from the shipped one." } else { "Edited" });
    changed.iter().for_each(|file| row(ui, session, file, true));
    CollapsingHeader::new("All files").show_unindented(ui, |ui| {
        tree.file_names().filter(|file| !changed.contains(file)).for_each(|file| row(ui, session, file, false));
    });
}

fn row(ui: &mut Ui, session: &mut Session, file: &str, is_changed: bool) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let mut button = |label: &str, help: &str| {
                ui.add_enabled(is_changed, Button::new(label).small())
                    .on_hover_text(help)
                    .on_disabled_hover_text("It is as shipped.")
                    .clicked()
            };
            let (reverts, compares) = (
                button("Revert", "Puts the shipped file back, and keeps a copy of yours."),
                button("Diff", "Against the shipped file."),
            );
            if let Some(folder) = session.request.kernel_folder.clone() {
                if reverts {
                    let kept = |copy: std::path::PathBuf| format!(" Yours is kept as {}", copy.display());
                    let reverted = KernelTree::shipped().revert(&folder, file);
                    session
                        .report(reverted.map(|copy| format!("Reverted {file}.{}", copy.map(kept).unwrap_or_default())));
                }
                if compares {
                    let opened = KernelTree::read(&folder)
                        .map(|tree| session.text_window.open(file, &tree.diff(&KernelTree::shipped(), file)));
                    session.report_failure(opened);
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let name = Label::new(RichText::new(file).color(if is_changed { theme::ACCENT } else { theme::TEXT }));
                if ui.add(name.truncate().sense(Sense::click())).on_hover_text("Opens it in your editor.").clicked() {
                    session.open_in_editor(file, 1);
                }
            });
        });
    });
}

/// A feature that came in a pack, whose code the user has agreed to, can go into their own folder. Any other can be removed.
fn feature_row(ui: &mut Ui, session: &mut Session, tree: &KernelTree, feature: &str) {
    let Some(folder) = session.request.kernel_folder.clone() else { return };
    ui.horizontal(|ui| {
        ui.label(format!("Feature {feature}"));
        if !folder.starts_with(bundle::home(&session.config.folders)) {
            if ui.small_button("Remove").on_hover_text("Takes it out of your kernels, and keeps its files.").clicked() {
                let removed = KernelTree::remove_feature(feature, &folder);
                session.report(removed.map(|place| format!("Removed {feature}. Its files are in {}", place.display())));
            }
            return;
        }
        let own = session.own_kernel_folder.clone();
        let button = ui.add_enabled(own.is_some(), Button::new("Install").small());
        let button = button
            .on_disabled_hover_text("Choose File > Edit kernels before you open the pack, to have a folder for it.");
        if let Some(own) =
            own.filter(|_| button.on_hover_text("Copies it from this pack into your own kernels.").clicked())
        {
            session.report(
                tree.install_feature(feature, &own).map(|()| format!("Installed {feature} in {}", own.display())),
            );
        }
    });
}
