//! The self-tests of `check` after each save, as a row of lights.

use std::sync::Arc;
use std::time::Duration;

use eframe::egui::{self, Sense, Ui, vec2};

use crate::check::{LobePlot, Plan};
use crate::source::KernelTree;
use crate::ui::session::Session;
use crate::ui::widgets::theme;
use crate::worker::CheckRun;

const LIGHT_WIDTH: f32 = 4.0;

#[derive(Default)]
pub struct SelfTests {
    pub is_on: bool,
    /// The kernels and the device that `run` is for.
    subject: Option<(Arc<KernelTree>, String)>,
    run: Option<CheckRun>,
    /// Why the rest could not run.
    mishap: Option<String>,
}

impl SelfTests {
    /// At the start of a frame. The tests wait until a save has had its picture.
    pub fn follow(&mut self, session: &Session) {
        let status = &session.status;
        let subject = status
            .kernel
            .saved
            .clone()
            .zip(status.device.as_ref().map(|device| device.id.clone()))
            .filter(|_| self.is_on);
        let is_unfinished =
            self.mishap.is_none() && self.run.as_ref().is_some_and(|run| run.outcomes.len() < run.names.len());
        if subject != self.subject || (session.is_timing && is_unfinished) {
            *self = Self { is_on: self.is_on, ..Self::default() };
        }
        let is_quiet = status.activity.is_none() && !status.kernel.is_stale && !session.is_timing;
        if let Some(device) = status.device.clone().filter(|_| is_quiet && subject != self.subject) {
            let (kernels, cache) = (session.current_version().tree, session.config.folders.cache.clone());
            let plan = Plan { device, kernels, cache, only: String::new(), settings: Vec::new(), gives_way: true };
            let started = CheckRun::start(&session.config.launcher, plan, session.waker());
            (self.subject, self.mishap) = (subject, started.as_ref().err().map(|error| format!("{error:#}")));
            self.run = started.ok();
        }
        while let Some(run) = self.run.as_mut().filter(|_| self.mishap.is_none()) {
            match run.advance(Duration::ZERO) {
                Ok(true) => {}
                Ok(false) => return,
                Err(error) => self.mishap = Some(format!("{error:#}")),
            }
        }
    }

    pub fn failures(&self) -> Vec<String> {
        let outcomes = self.run.iter().flat_map(|run| run.names.iter().zip(&run.outcomes));
        let failed = outcomes
            .filter_map(|(name, outcome)| Some(format!("The self-test \"{name}\" fails: {}", outcome.as_ref().err()?)));
        failed.chain(self.mishap.clone()).collect()
    }

    /// Those of the lobes whose tests have run.
    pub fn plots(&self) -> &[LobePlot] {
        self.run.as_ref().map_or(&[], |run| &run.plots)
    }

    pub fn show_lights(&self, ui: &mut Ui) {
        let Some(run) = &self.run else { return };
        let (row, response) =
            ui.allocate_exact_size(vec2(LIGHT_WIDTH * run.names.len() as f32, 1.5 * theme::GAP), Sense::hover());
        let passed = run.outcomes.iter().filter(|outcome| outcome.is_ok()).count();
        let summary = format!("{passed} of {} self-tests have passed", run.names.len());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, &summary));

        for index in 0..run.names.len() {
            let color = match run.outcomes.get(index) {
                Some(Ok(_)) => theme::GOOD,
                Some(Err(_)) => theme::ERROR,
                None if index > run.outcomes.len() => theme::CONTROL,
                None => self.mishap.as_ref().map_or(theme::ACCENT, |_| theme::ERROR),
            };
            let corner = row.min + vec2(LIGHT_WIDTH * index as f32, 0.0);
            ui.painter().rect_filled(
                egui::Rect::from_min_size(corner, vec2(LIGHT_WIDTH - 1.0, row.height())),
                1.0,
                color,
            );
        }
        if let Some(pointer) = response.hover_pos() {
            let index = (((pointer.x - row.left()) / LIGHT_WIDTH) as usize).min(run.names.len() - 1);
            let outcome = run.outcomes.get(index).map_or("not run yet", |(Ok(text) | Err(text))| text);
            response.on_hover_text_at_pointer(format!("{}: {outcome}\n\n{summary}.", run.names[index]));
        }
    }
}
