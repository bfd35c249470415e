//! A dialog that lists what the user is asked to agree to.

use eframe::egui::{Context, Id, Modal};

use crate::ui::widgets;
use crate::ui::widgets::theme;

pub struct Consent<'a> {
    pub heading: &'a str,
    pub reason: &'a str,
    pub lines: &'a [&'a str],
    pub list_height: f32,
    pub refusal: &'a str,
    pub agreement: &'a str,
}

impl Consent<'_> {
    /// Whether the user agrees, or nothing until they answer. To close the dialog is to refuse.
    pub fn ask(&self, context: &Context) -> Option<bool> {
        let modal = Modal::new(Id::unique(self.heading)).show(context, |ui| {
            ui.set_width(theme::LAB_SIZE[0].min(context.content_rect().width() - 80.0));
            ui.heading(self.heading);
            widgets::paragraph(ui, self.reason);
            ui.allocate_ui([ui.available_width(), self.list_height].into(), |ui| {
                widgets::lines(ui, "listed", false, self.lines.len(), |index| self.lines[index])
            });
            ui.add_space(theme::GAP);
            let buttons = ui.horizontal(|ui| {
                if ui.button(self.refusal).clicked() {
                    ui.close();
                }
                ui.button(self.agreement).clicked()
            });
            buttons.inner
        });
        (modal.inner || modal.should_close()).then_some(modal.inner)
    }
}
