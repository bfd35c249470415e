//! The window. It edits a request and draws a status, and never waits for anything.

mod app;
mod builds;
mod commands;
mod dialogs;
mod inspector;
mod lab;
mod log;
mod messages;
mod objects;
mod plots;
mod presenter;
mod scene_panel;
mod session;
mod settings_panel;
mod status_bar;
mod theme;
mod top_bar;
mod tuner;
mod viewport;
mod widgets;

pub use app::App;
pub use log::Log;

use anyhow::{Result, anyhow};
use eframe::egui::ViewportBuilder;

pub fn run(app: App) -> Result<()> {
    let viewport = ViewportBuilder::default()
        .with_app_id("kernelscope")
        .with_inner_size([1400.0, 860.0])
        .with_min_inner_size([900.0, 560.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("kernelscope", options, Box::new(|creation| Ok(Box::new(app.attached_to(&creation.egui_ctx)))))
        .map_err(|cause| anyhow!("Cannot open a window: {cause}. Without a display, use `kernelscope render`."))
}
