//! Shows the kernel edits that came in a pack, and asks before any is compiled.

use eframe::egui::{Context, Id, Modal};

use crate::ui::session::Session;
use crate::ui::widgets;
use crate::ui::widgets::theme;

pub fn ask(context: &Context, session: &mut Session) {
    let Some((pack, edits)) = session.unpacked.as_ref().and_then(|pack| Some((pack, pack.kernel_edits()?))) else {
        return;
    };
    let modal = Modal::new(Id::unique("packed kernels")).show(context, |ui| {
        ui.set_width(theme::LAB_SIZE[0].min(context.content_rect().width() - 80.0));
        ui.heading("This pack edits the kernels");
        widgets::paragraph(ui, "Kernels are code. Once compiled, they can do anything that you can on this computer. Without them, the picture may differ from the sender's.");
        let lines: Vec<&str> = edits.lines().collect();
        ui.allocate_ui([ui.available_width(), 300.0].into(), |ui| widgets::lines(ui, "edits", false, lines.len(), |index| lines[index]));
        ui.add_space(theme::GAP);
        let buttons = ui.horizontal(|ui| {
            if ui.button("Leave them out").clicked() {
                ui.close();
            }
            ui.button("Compile them").clicked()
        });
        buttons.inner
    });
    if modal.inner {
        let accepted = pack
            .accept_kernels()
            .map(|folder| session.own_kernel_folder = std::mem::replace(&mut session.request.kernel_folder, folder));
        session.report_failure(accepted);
    }
    session.unpacked.take_if(|_| modal.inner || modal.should_close());
}
