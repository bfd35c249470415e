//! The window. It edits a request and draws a status, and never waits for anything.

mod ab_view;
mod app;
mod builds;
mod camera_panel;
mod charts;
mod commands;
mod contest;
mod dialogs;
mod documents;
mod editor;
mod errors;
mod frame_time;
mod guides;
mod history;
mod inspector;
mod keeper;
mod kernel_files;
mod lab;
mod lights;
mod log;
mod magnifier;
mod material;
mod messages;
mod objects;
mod overlay;
mod pack_files;
mod pack_kernels;
mod plots;
mod pointer;
mod presenter;
mod presets;
mod replay_panel;
mod saves;
mod scene_panel;
mod self_tests;
mod session;
mod settings_panel;
mod status_bar;
mod theme;
mod thumbnails;
mod timed;
mod top_bar;
mod tuner;
mod view_bar;
mod viewport;
mod widgets;

pub use app::App;
pub use editor::editor_command;
pub use frame_time::frame_time;
pub use log::Log;

use anyhow::{Result, anyhow};
use eframe::egui::ViewportBuilder;

pub fn run(app: App) -> Result<()> {
    let viewport = ViewportBuilder::default()
        .with_app_id("kernelscope")
        .with_icon(eframe::icon_data::from_png_bytes(include_bytes!("../../assets/kernelscope.png"))?)
        .with_inner_size([1400.0, 860.0])
        .with_min_inner_size([900.0, 560.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("kernelscope", options, Box::new(|creation| Ok(Box::new(app.attached_to(&creation.egui_ctx)))))
        .map_err(|cause| anyhow!("Cannot open a window: {cause}. Without a display, use `kernelscope render`."))
}
