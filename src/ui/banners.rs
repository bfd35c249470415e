//! What must be seen over the picture in any workspace.

use std::time::Duration;

use eframe::egui::{Area, Context, Id, Label, Order, Rect, RichText, Ui, Vec2};

use super::app::Workspace;
use super::files::export::Export;
use super::session::Session;
use super::widgets::theme;
use crate::explorer::{Action, ProblemKind};

/// For good news. An error stays until it is dismissed.
const NOTE_TIME: Duration = Duration::from_secs(6);

/// They have a layer of their own, so that the picture under them takes no part in a click.
pub fn show(context: &Context, area: Rect, session: &mut Session, export: &mut Option<Export>) {
    let layer = Area::new(Id::unique("banners"))
        .order(Order::Middle)
        .fixed_pos(area.min + Vec2::splat(theme::GAP))
        .constrain_to(area);
    layer.default_width(area.width() - 2.0 * theme::GAP).show(context, |ui| {
        ui.set_max_width(area.width() - 2.0 * theme::GAP);
        problems(ui, session);
        let subdivides = !session.settings.is_experimental()
            && session.preset().objects.values().any(|object| object.subdivision > 0);
        let mut withheld: Vec<_> = session.settings.withheld().iter().map(|withheld| withheld.feature()).collect();
        withheld.extend(subdivides.then(|| "Subdivision".to_owned()));
        let message = withheld.split_last().map(|(last, others)| match others {
            [] => format!("{last} needs the experimental feature set, and is off."),
            _ => format!("{} and {last} need the experimental feature set, and are off.", others.join(", ")),
        });
        if message.and_then(|message| banner(ui, "withheld", false, &message, &["Switch to Experimental"])).is_some() {
            session.set("feature_set", "experimental");
        }
        session.pointer.prompt().into_iter().for_each(|prompt| _ = banner(ui, "prompt", false, prompt, &[]));
        if let Some(running) = export {
            match banner(ui, "export", false, &running.describe(), &["Save it now", "Cancel"]) {
                Some(0) => running.finish_now(),
                Some(_) => (*export, session.is_timing) = (None, false),
                None => {}
            }
        }
        session.note.take_if(|note| {
            let time_left = NOTE_TIME.saturating_sub(note.since.elapsed());
            if !note.is_error {
                ui.ctx().request_repaint_after(time_left);
            }
            banner(ui, "note", note.is_error, &note.text, if note.is_error { &["Dismiss"] } else { &[] }).is_some()
                || (!note.is_error && time_left.is_zero())
        });
    });
}

fn problems(ui: &mut Ui, session: &mut Session) {
    if let Some(problem) = session.status.problems.first().cloned() {
        let is_stale = session.status.kernel.is_stale && session.status.kernel.running.is_some();
        let stale = if is_stale { "Stale: showing the last kernels that worked. " } else { "" };
        let (text, is_held) = (
            format!("{stale}{}", problem.message.lines().next().unwrap_or_default()),
            problem.kind == ProblemKind::HeldKernel,
        );
        let has_details = !problem.diagnostics.is_empty() && session.workspace != Workspace::Code;
        let buttons: &[&str] = if is_held {
            &["Run them anyway"]
        } else if has_details {
            &["Show the errors"]
        } else {
            &[]
        };
        match banner(ui, "problem", true, &text, buttons) {
            Some(_) if is_held => session.act(Action::Restart),
            Some(_) => session.workspace = Workspace::Code,
            None => {}
        }
    }
    if let Some(fault) = session.status.observations.as_ref().and_then(|seen| seen.faults.first()) {
        banner(ui, "fault", true, &fault.message, &[]);
    }
}

/// Returns the button that was clicked.
fn banner(ui: &mut Ui, id: &str, is_error: bool, text: &str, buttons: &[&str]) -> Option<usize> {
    let contents = |ui: &mut Ui| {
        ui.add(Label::new(RichText::new(text).color(theme::TEXT_STRONG)).wrap());
        let row = |ui: &mut Ui| buttons.iter().map(|button| ui.button(*button).clicked()).collect::<Vec<_>>();
        (!buttons.is_empty()).then(|| ui.horizontal(row).inner.into_iter().position(|is_clicked| is_clicked))?
    };
    ui.push_id(id, |ui| theme::banner(if is_error { theme::ERROR_FILL } else { theme::PANEL }).show(ui, contents).inner)
        .inner
}
