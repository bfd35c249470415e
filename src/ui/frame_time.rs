//! Times the window's own work for a frame: layout and tessellation, with no screen.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use eframe::egui::{Context, Pos2, RawInput, Rect, vec2};
use statrs::statistics::{Data, Median};

use super::App;

const FRAMES: usize = 120;
const FRAME_INTERVAL: Duration = Duration::from_millis(16);

/// In milliseconds: the median, in a window of 1920 x 1080 whose render is under way.
pub fn frame_time(app: App) -> Result<f64> {
    let context = Context::default();
    let (mut app, mut times) = (app.attached_to(&context), Vec::new());
    while times.len() < FRAMES {
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0)));
        let start = Instant::now();
        let mut output = context.run_ui(RawInput { screen_rect, ..RawInput::default() }, |ui| app.show(ui));
        std::hint::black_box(context.tessellate(output.shapes, output.pixels_per_point));
        output.textures_delta.clear();
        match app.current_status() {
            Some(status) if !status.problems.is_empty() => bail!("{}", status.problems[0]),
            Some(status) if status.progress.samples > 0 => times.push(start.elapsed().as_secs_f64() * 1e3),
            _ => {}
        }
        std::thread::sleep(FRAME_INTERVAL);
    }
    Ok(Data::new(times).median())
}
