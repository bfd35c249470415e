//! Shows the kernel edits that came in a pack, and asks before any is compiled.

use eframe::egui::Context;

use super::consent::Consent;
use crate::ui::session::Session;

pub fn ask(context: &Context, session: &mut Session) {
    let Some((pack, edits)) = session.unpacked.as_ref().and_then(|pack| Some((pack, pack.kernel_edits()?))) else {
        return;
    };
    let consent = Consent {
        heading: "This pack edits the kernels",
        reason: "Kernels are code. Once compiled, they can do anything that you can on this computer. Without them, the picture may differ from the sender's.",
        lines: &edits.lines().collect::<Vec<_>>(),
        list_height: 300.0,
        refusal: "Leave them out",
        agreement: "Compile them",
    };
    let Some(agrees) = consent.ask(context) else { return };
    if agrees {
        let accepted = pack
            .accept_kernels()
            .map(|folder| session.own_kernel_folder = std::mem::replace(&mut session.request.kernel_folder, folder));
        session.report_failure(accepted);
    }
    session.unpacked = None;
}
