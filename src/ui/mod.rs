//! The window. It edits a document and draws a status, and never waits for anything.

mod app;
mod banners;
mod code;
mod commands;
mod compare;
mod features;
mod files;
mod frame_time;
mod log;
mod look;
mod picture;
mod session;
mod settings_panel;
mod status_bar;
mod timed;
mod top_bar;
mod widgets;

pub use app::App;
pub use code::editor::editor_command;
pub use frame_time::frame_time;
pub use log::Log;

use anyhow::{Result, anyhow};
use eframe::egui::ViewportBuilder;

pub fn run(app: App) -> Result<()> {
    let viewport = ViewportBuilder::default()
        .with_app_id("kernelscope")
        .with_icon(eframe::icon_data::from_png_bytes(include_bytes!("../../assets/kernelscope.png"))?)
        .with_inner_size([1400.0, 860.0])
        .with_min_inner_size([1000.0, 600.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("kernelscope", options, Box::new(|creation| Ok(Box::new(app.attached_to(&creation.egui_ctx)))))
        .map_err(|cause| anyhow!("Cannot open a window: {cause}. Without a display, use `kernelscope render`."))
}
