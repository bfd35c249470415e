//! The waits of someone at the window, up to the moment that it is handed a picture.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail};
use glam::{Vec2, Vec3};
use statrs::statistics::{Data, Median};

use super::Timing;
use crate::device::{Backend, DeviceInfo};
use crate::explorer::{Action, Activity, Config, Explorer, Mode, Request, Status};
use crate::render::{Focus, Progress};
use crate::settings::{Asset, MOST_SAMPLES, Value};
use crate::source::KernelTree;

const REPEATS: u32 = 5;
const PATIENCE: Duration = Duration::from_secs(600);
/// Each wait starts with the render under way, as it is when someone is watching it.
const WATCHED_SECONDS: f64 = 0.2;

/// In one tile of 8 x 8 pixels in a hundred, the two halves of the samples never agree. Elsewhere they do at once.
const FEW_ACTIVE: &str =
    "1e-9f * radiance + splat((x / 8 + y / 8 * 37) % 100 == 0 && is_in_first_half(sample) ? 100.0f : 0.5f)";

struct Live {
    explorer: Explorer,
    request: Request,
    folder: PathBuf,
}

/// Each is the median of five, with the experimental build.
pub fn latencies(config: &Config, request: &Request, seconds: f64) -> Result<Vec<Timing>> {
    let folder = tempfile::tempdir()?;
    KernelTree::in_folder_or_shipped(request.kernel_folder.as_deref())?.export(folder.path())?;
    let settings: [(&str, Value); 3] =
        [("feature_set", "experimental".into()), ("adaptive", false.into()), ("samples", MOST_SAMPLES.into())];
    let request = Request { kernel_folder: Some(folder.path().to_owned()), ..request.without_limits().with(settings) };
    let batch = super::speed(config, &request, seconds)?;

    let explorer = Explorer::start(Config { mode: Mode::Window, ..config.clone() }, request.clone(), || ());
    let mut live = Live { explorer, request, folder: folder.path().to_owned() };
    let mut timings = vec![
        Timing::new("speed with live frames, against render", live.speed(seconds)? / batch.value / 1e4, "%"),
        Timing::new("camera move to new picture", live.median_wait(Live::move_camera, has_picture)?, "ms"),
        Timing::new("material edit to new picture", live.edit_material()?, "ms"),
        Timing::new("open the scene, to first picture", live.open()?, "ms"),
        Timing::new("switch to a built feature set", live.switch_feature_sets()?, "ms"),
    ];
    timings.extend(live.switch_devices()?.map(|wait| Timing::new("switch back to a device", wait, "ms")));
    timings.extend([
        Timing::new("click to paths, with the debug build", live.click()?, "ms"),
        Timing::new("save to new picture", live.median_wait(Live::save, has_picture)?, "ms"),
        Timing::new("speed with 1% of the pixels active, against all", live.speed_with_few_active(seconds)?, "%"),
    ]);
    Ok(timings)
}

type Answered = fn(&Status, &Status) -> bool;

fn median(waits: impl Iterator<Item = Result<f64>>) -> Result<f64> {
    Ok(Data::new(waits.collect::<Result<Vec<_>>>()?).median())
}

fn has_picture(before: &Status, now: &Status) -> bool {
    now.film > before.film && now.frame.as_ref().is_some_and(|frame| frame.film == now.film)
}

impl Live {
    fn until(&self, wanted: impl Fn(&Status) -> bool) -> Result<Status> {
        let status = self.explorer.wait_for(PATIENCE, |status| wanted(status) || !status.problems.is_empty());
        let status = status.context("The render did not answer.")?;
        if let Some(problem) = status.problems.first() {
            bail!("{problem}");
        }
        Ok(status)
    }

    fn under_way(&self) -> Result<Status> {
        self.until(|status| status.activity.is_none() && status.progress.seconds > WATCHED_SECONDS)
    }

    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.request.preset.settings.insert(name.to_owned(), value.into());
        self.explorer.request(self.request.clone());
    }

    /// In milliseconds, from `act` until `is_answered`, which gets the status before that and the one now.
    fn wait(&mut self, act: impl FnOnce(&mut Self) -> Result<()>, is_answered: Answered) -> Result<f64> {
        let (before, start) = (self.under_way()?, Instant::now());
        act(self)?;
        self.until(|now| is_answered(&before, now)).map(|_| start.elapsed().as_secs_f64() * 1e3)
    }

    fn median_wait(&mut self, act: impl Fn(&mut Self, u32) -> Result<()>, is_answered: Answered) -> Result<f64> {
        median((0..REPEATS).map(|round| self.wait(|live| act(live, round), is_answered)))
    }

    /// Samples a second by the clock, from the first whole pass to one at least `seconds` later.
    fn speed(&mut self, seconds: f64) -> Result<f64> {
        self.under_way()?;
        self.explorer.act(Action::Restart);
        let pass_after = |earlier: Progress, seconds: f64| {
            let is_later = |status: &Status| {
                status.progress.samples > earlier.samples && status.progress.seconds > earlier.seconds + seconds
            };
            self.until(is_later).map(|status| (status.progress, Instant::now()))
        };
        let (first, start) = pass_after(Progress::default(), WATCHED_SECONDS)?;
        let (last, end) = pass_after(first, seconds)?;
        Ok((last.total_samples - first.total_samples) as f64 / (end - start).as_secs_f64())
    }

    fn move_camera(&mut self, _: u32) -> Result<()> {
        let own = || self.explorer.status().scene.map(|(scene, _)| scene.camera());
        let mut camera = self.request.preset.camera.or_else(own).context("There is no camera.")?;
        camera.orbit(Vec2::X * 0.002);
        self.request.preset.camera = Some(camera);
        self.explorer.request(self.request.clone());
        Ok(())
    }

    fn edit_material(&mut self) -> Result<f64> {
        let name = self.under_way()?.scene.and_then(|(scene, _)| scene.material_names.first().cloned());
        let (name, own) = (name.context("There is no material.")?, self.request.preset.materials.clone());
        let edit = |live: &mut Self, round: u32| {
            let material = live.request.preset.materials.entry(name.clone()).or_default();
            material.base_color = Some(Vec3::splat(0.1 * (round + 1) as f32));
            live.explorer.request(live.request.clone());
            Ok(())
        };
        let wait = self.median_wait(edit, has_picture);
        self.request.preset.materials = own;
        wait
    }

    fn open(&mut self) -> Result<f64> {
        let own = self.request.preset.scene.clone();
        let other = Asset::builtin(if own == Asset::builtin("alcove") { "tabletop" } else { "alcove" });
        let show = |live: &mut Self, scene: &Asset| {
            live.request.preset.scene = scene.clone();
            live.explorer.request(live.request.clone());
            Ok(())
        };
        let is_open: Answered = |before, now| has_picture(before, now) && now.activity != Some(Activity::Loading);
        let mut round = || {
            self.wait(|live| show(live, &other), is_open)?;
            self.wait(|live| show(live, &own), is_open)
        };
        median((0..REPEATS).map(|_| round()))
    }

    fn switch_feature_sets(&mut self) -> Result<f64> {
        self.set("feature_set", "supported");
        let switch = |live: &mut Self, round: u32| {
            live.set("feature_set", ["experimental", "supported"][round as usize % 2]);
            Ok(())
        };
        self.median_wait(switch, has_picture)
    }

    /// Nothing if there is no other device.
    fn switch_devices(&mut self) -> Result<Option<f64>> {
        let (status, own) = (self.under_way()?, self.request.preset.device.clone());
        let is_another = |device: &&DeviceInfo| device.is_usable() && Some(&device.id) != own.as_ref();
        let likeliest = |device: &&DeviceInfo| (device.is_gpu, device.backend == Backend::Cpu);
        let Some(other) = status.devices.iter().filter(is_another).max_by_key(likeliest) else { return Ok(None) };
        let switch = |live: &mut Self, to: Option<String>| {
            live.request.preset.device = to;
            live.explorer.request(live.request.clone());
            Ok(())
        };
        let mut round = || {
            switch(self, Some(other.id.clone()))?;
            self.wait(|live| switch(live, own.clone()), has_picture)
        };
        Ok(Some(median((0..REPEATS).map(|_| round()))?))
    }

    fn click(&mut self) -> Result<f64> {
        self.set("debug_build", "on");
        let click = |live: &mut Self, round: u32| {
            let [width, height] = live.request.size.context("There is no size.")?;
            live.request.focus =
                Some(Focus::Pixel { at: [width * (round + 1) / (REPEATS + 1), height / 2], sample: None });
            live.explorer.request(live.request.clone());
            Ok(())
        };
        let pixel_differs = |before: &Status, now: &Status| {
            now.replay.as_ref().is_some_and(|now| before.replay.as_ref().is_none_or(|before| before.pixel != now.pixel))
        };
        let wait = self.median_wait(click, pixel_differs);
        self.request.focus = None;
        self.set("debug_build", "off");
        wait
    }

    /// The factor is a new float each time, because NVRTC and the drivers also cache by the optimised code.
    fn save(&mut self, _: u32) -> Result<()> {
        let steps = 1 + SystemTime::UNIX_EPOCH.elapsed()?.subsec_micros();
        self.make_playground_return(&format!("radiance * {:?}f", 1.0 + steps as f32 * f32::EPSILON))
    }

    fn make_playground_return(&self, expression: &str) -> Result<()> {
        KernelTree::write_playground(&self.folder, &format!("return {expression};"))
    }

    fn speed_with_few_active(&mut self, seconds: f64) -> Result<f64> {
        let before = self.under_way()?;
        self.make_playground_return(FEW_ACTIVE)?;
        self.until(|now| has_picture(&before, now))?;
        let all_active = self.speed(seconds)?;

        // A high threshold has an early check.
        self.set("adaptive_threshold", 0.15);
        self.set("adaptive", true);
        let first = self.until(|status| status.progress.active_pixels.is_some())?.progress;
        let last = self
            .until(|status| status.progress.seconds > first.seconds + seconds || status.progress.end.is_some())?
            .progress;
        Ok(100.0 * (last.total_samples - first.total_samples) as f64 / (last.seconds - first.seconds) / all_active)
    }
}
