//! The explorer, as the window drives it, with real saves of real files.

use std::fs;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use kernelscope::explorer::{Action, Activity, Explorer, Mode, ProblemKind, Request, Status};
use kernelscope::render::End;
use kernelscope::settings::{Asset, Preset};

use crate::support::*;

/// Long enough for a reload that should not happen to have started.
const A_WHILE: Duration = Duration::from_secs(5);

struct Rig {
    explorer: Explorer,
    request: Request,
    sandbox: Sandbox,
}

fn value(status: &Status) -> Option<f32> {
    status
        .frame
        .as_ref()
        .filter(|frame| frame.film == status.film && status.is_settled)
        .map(|frame| frame.picture.at(0, 0).x)
}

impl Rig {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let config = sandbox.config(Mode::Window);
        let rig = Self::start(sandbox, config);
        rig.shows(0.5);
        rig
    }

    fn start(sandbox: Sandbox, config: kernelscope::explorer::Config) -> Self {
        let preset = Preset { device: Some("cpu".to_owned()), ..Preset::for_scene(Asset::File(write_glow(&sandbox))) };
        let folder = if sandbox.path("kernels").exists() { sandbox.path("kernels") } else { sandbox.export_kernels() };
        let request = Request { size: Some([8, 6]), kernel_folder: Some(folder), ..Request::new(preset) };
        Self { explorer: Explorer::start(config, request.clone(), || ()), request, sandbox }
    }

    #[track_caller]
    fn until(&self, wanted: impl FnMut(&Status) -> bool) -> Status {
        let Some(status) = self.explorer.wait_for(PATIENCE, wanted) else {
            let status = self.explorer.status();
            panic!("it stayed at {:?}, with {:?} and {:?}", value(&status), status.activity, status.problems);
        };
        status
    }

    #[track_caller]
    fn shows(&self, expected: f32) -> Status {
        self.until(|status| value(status) == Some(expected) && status.problems.is_empty())
    }

    /// Waits for a problem, beside a picture from earlier kernels.
    #[track_caller]
    fn is_stale_with(&self, expected: f32, mentions: &[&str]) -> Status {
        let status = self.until(|status| status.kernel.is_stale && value(status).is_some());
        assert_eq!(value(&status), Some(expected));
        assert_mentions(&status.problems[0].to_string(), mentions);
        status
    }

    fn change(&mut self, change: impl FnOnce(&mut Request)) {
        change(&mut self.request);
        self.explorer.request(self.request.clone());
    }

    fn set(&mut self, name: &str, value: impl Into<toml::Value>) {
        self.change(|request| _ = request.preset.settings.insert(name.to_owned(), value.into()));
    }
}

fn constant(level: u32) -> String {
    playground(&format!("return splat({level}.0f);"))
}

#[test]
fn every_way_of_saving_reloads_once_and_keeps_the_scene() {
    let rig = Rig::new();
    let (file, scene) = (rig.sandbox.path("kernels/playground.h"), rig.explorer.status().scene.unwrap().0);
    for level in 1..=9 {
        let compiles = rig.explorer.status().kernel.compiles;
        match level % 3 {
            0 => fs::write(&file, constant(level)).unwrap(),
            1 => fs::rename(rig.sandbox.write("kernels/playground.h.tmp", constant(level)), &file).unwrap(),
            _ => fs::remove_file(&file).and_then(|()| fs::write(&file, constant(level))).unwrap(),
        }
        let status = rig.shows(level as f32);
        assert_eq!(status.kernel.compiles, compiles + 1);
        assert!(Arc::ptr_eq(&status.scene.unwrap().0, &scene));
    }
}

#[test]
fn a_save_in_two_steps_compiles_once_and_reading_compiles_nothing() {
    let rig = Rig::new();
    let before = rig.explorer.status().kernel.compiles;
    let mut file = fs::File::create(rig.sandbox.path("kernels/playground.h")).unwrap();
    std::thread::sleep(Duration::from_millis(20));
    file.write_all(constant(2).as_bytes()).unwrap();
    drop(file);
    let status = rig.until(|status| value(status) == Some(2.0) || !status.problems.is_empty());
    assert_eq!((status.kernel.compiles, status.problems), (before + 1, vec![]));

    rig.sandbox.read("kernels/playground.h");
    rig.sandbox.write("kernels/.playground.h.swp", "an editor's");
    assert!(
        rig.explorer
            .wait_for(A_WHILE, |later| later.kernel.compiles != before + 1 || later.film != status.film)
            .is_none()
    );
}

#[test]
fn includes_reload_when_they_are_new_or_were_missing() {
    let rig = Rig::new();
    rig.sandbox
        .write("kernels/playground.h", "#include \"new/outer.h\"\n".to_owned() + &playground("return splat(LEVEL);"));
    rig.is_stale_with(0.5, &["playground.h:1", "new/outer.h"]);

    rig.sandbox.write("kernels/new/deeper/inner.h", "#define LEVEL 0.25f\n");
    rig.sandbox.write("kernels/new/outer.h", "#include \"deeper/inner.h\"\n");
    rig.shows(0.25);
    rig.sandbox.write("kernels/new/deeper/inner.h", "#define LEVEL 0.75f\n");
    rig.shows(0.75);
}

#[test]
fn a_compile_error_leaves_the_last_good_kernels_rendering() {
    let mut rig = Rig::new();
    rig.sandbox.set_playground("return radiance * 4.0f;");
    let good = rig.shows(2.0);
    rig.sandbox.set_playground("return radiance * gian;");
    let stale = rig.is_stale_with(2.0, &["playground.h:15", "gian", "return radiance * gian;"]);
    assert_eq!((stale.film, stale.worker_process), (good.film, good.worker_process));

    // Even a setting that needs a new build still works.
    rig.set("feature_set", "experimental");
    let status = rig.is_stale_with(2.0, &["gian"]);
    assert!(status.kernel.running.unwrap().0.constants["feature_set"].as_str() == Some("experimental"));

    rig.sandbox.set_playground("return radiance * 6.0f;");
    assert!(!rig.shows(3.0).kernel.is_stale);
}

#[test]
fn a_new_option_becomes_a_setting_with_no_restart() {
    let mut rig = Rig::new();
    let options = rig.sandbox.read("kernels/options.toml");
    rig.sandbox
        .write("kernels/options.toml", format!("[gain]\ntype = 'float'\nrange = [0, 10]\ndefault = 3\n{options}"));
    rig.sandbox.set_playground("return radiance * OPTION(gain);");
    let compiles = rig.shows(1.5).kernel.compiles;
    rig.set("gain", 5.0);
    assert_eq!(rig.shows(2.5).kernel.compiles, compiles);

    rig.sandbox.write("kernels/options.toml", format!("[gain\n{options}"));
    assert!(rig.is_stale_with(2.5, &["options.toml:1"]).schema.get("gain").is_ok());
}

/// Its picture is the number of films that it has seen of this scene.
#[test]
fn a_feature_loads_on_save_and_what_it_learns_lasts_only_while_the_camera_moves() {
    let mut rig = Rig::new();
    let declarations = "[feature]\ntier = 'supported'\ndefault = true\n\
        [buffers.films]\nelement = 'uint'\nper = 'render'\ncleared = 'scene'\n\
        [passes.count_films]\nwhen = 'film'\nover = 'films'\n";
    let code = "KS_PASS(count_films) { kg->films[index]++; }\n\
        KS_INLINE void memory_on_sample_end(const KernelGlobals *kg, Path *path) { path->radiance = splat(*kg->films); }";
    rig.sandbox.write("kernels/features/memory/feature.h", code);
    rig.sandbox.write("kernels/features/memory/feature.toml", declarations);
    rig.shows(1.0);
    rig.set("seed", 4);
    rig.shows(1.0);

    let mut camera = rig.explorer.status().scene.unwrap().0.camera();
    camera.position.x += 0.001;
    rig.change(|request| request.preset.camera = Some(camera));
    rig.shows(2.0);
    rig.set("seed", 5);
    rig.shows(1.0);
    rig.change(|request| request.preset.camera = None);
    rig.shows(2.0);
    rig.change(|request| request.preset.change_object("Square", |object| object.hidden = true));
    rig.shows(1.0);

    // This changes no line of code. The pass now runs twice before the fourth sample, which is the last.
    rig.set("samples", 4);
    rig.sandbox.edit("kernels/features/memory/feature.toml", "when = 'film'", "when = 'doubling'");
    rig.shows((0.0 + 1.0 + 2.0 + 2.0) / 4.0);

    rig.sandbox.edit("kernels/features/memory/feature.toml", "'scene'", "'scenes'");
    rig.is_stale_with(1.25, &["features/memory/feature.toml:7", "scenes"]);
}

#[test]
fn a_crash_costs_a_worker_and_nothing_else() {
    let mut rig = Rig::new();
    rig.set("samples", 8);
    rig.sandbox.set_playground("return radiance * 4.0f;");
    let first = rig.shows(2.0);
    rig.sandbox.set_playground("if (sample == 5) *(volatile float *)8 = 1.0f; return radiance;");
    let status = rig.is_stale_with(2.0, &["crashed"]);
    assert!(status.worker_process != first.worker_process && status.progress.most_samples == 8);

    rig.sandbox.write("kernels/playground.h", constant(3));
    rig.shows(3.0);
}

#[test]
fn a_hang_is_stopped_and_the_next_start_asks_first() {
    let mut rig = Rig::new();
    rig.set("kernel_timeout", 3.0);
    rig.sandbox.set_playground("for (volatile bool spin = true; spin;) {} return radiance;");
    rig.is_stale_with(0.5, &["hung", "kernel_timeout"]);

    let Rig { sandbox, explorer, .. } = rig;
    drop(explorer);
    let config = sandbox.config(Mode::Window);
    let mut rig = Rig::start(sandbox, config);
    rig.set("kernel_timeout", 3.0);
    assert_eq!(rig.is_stale_with(0.5, &["hung the last time"]).problems[0].kind, ProblemKind::HeldKernel);
    rig.explorer.act(Action::Restart);
    assert_eq!(rig.is_stale_with(0.5, &["hung"]).problems[0].kind, ProblemKind::Kernel);
}

#[test]
fn a_fix_that_is_saved_during_a_hang_runs_at_once() {
    let mut rig = Rig::new();
    rig.set("kernel_timeout", 3600.0);
    rig.sandbox
        .set_playground(r#"printf("%9000s\n", "stuck"); for (volatile bool spin = true; spin;) {} return radiance;"#);
    while rig.sandbox.log.lock().unwrap().is_empty() {
        assert!(rig.explorer.wait_for(Duration::from_millis(20), |status| !status.problems.is_empty()).is_none());
    }
    rig.sandbox.write("kernels/playground.h", constant(2));
    rig.shows(2.0);
}

#[test]
fn reloading_survives_a_replaced_folder_and_a_cleared_cache() {
    let rig = Rig::new();
    fs::remove_dir_all(rig.sandbox.path("kernels")).unwrap();
    rig.is_stale_with(0.5, &["Cannot read kernels"]);
    rig.sandbox.export_kernels();
    rig.shows(0.5);
    rig.sandbox.write("kernels/playground.h", constant(2));
    rig.shows(2.0);

    fs::remove_dir_all(rig.sandbox.path("home/cache")).unwrap();
    rig.sandbox.set_playground("return radiance;");
    rig.shows(0.5);
}

#[test]
fn a_bad_file_costs_no_film_and_a_changed_one_opens_afresh() {
    let mut rig = Rig::new();
    let (film, scene) = (rig.explorer.status().film, rig.request.preset.scene.clone());
    rig.change(|request| request.preset.scene = Asset::File("missing.glb".into()));
    rig.until(|status| !status.problems.is_empty());
    rig.change(|request| request.preset.scene = scene);
    assert_eq!(rig.shows(0.5).film, film);

    rig.sandbox.write("glow.gltf", rig.sandbox.read("glow.gltf").replace("[0.5,0.5,0.5]", "[1,1,1]"));
    rig.explorer.act(Action::Reopen);
    rig.shows(1.0);
}

#[test]
fn pausing_and_raising_the_limit_continue_the_same_film() {
    let mut rig = Rig::new();
    rig.set("adaptive", false);
    rig.set("samples", 32);
    rig.change(|request| request.preset.scene = Asset::builtin("alcove"));
    let first = rig.until(|status| status.finished_frame().is_some());
    assert_eq!((first.progress.end, first.progress.most_samples), (Some(End::SampleLimit), 32));

    rig.change(|request| request.is_paused = true);
    rig.set("samples", 64);
    let paused = rig.until(|status| status.is_settled);
    assert_eq!((paused.progress.most_samples, paused.progress.seconds), (32, first.progress.seconds));

    rig.change(|request| request.is_paused = false);
    let continued = rig.until(|status| status.finished_frame().is_some());
    assert_eq!((continued.film, continued.progress.total_samples), (first.film, 64 * 8 * 6));

    rig.explorer.act(Action::Restart);
    let straight = rig.until(|status| status.finished_frame().is_some());
    assert!(straight.film > continued.film);
    let (straight, continued) = (&straight.frame.unwrap().picture, &continued.frame.unwrap().picture);
    // The first 32 samples may have come from the general build, which rounds a little differently.
    assert!((straight.mean() / continued.mean() - 1.0).abs().max_element() < 0.01);
}

#[test]
fn a_pause_in_mid_render_stops_the_samples_and_the_clock() {
    let mut rig = Rig::new();
    rig.set("adaptive", false);
    rig.set("samples", 1_000_000);
    rig.change(|request| request.size = Some([256, 256]));
    rig.until(|status| status.activity.is_none() && status.progress.pixels == 256 * 256 && status.progress.samples > 0);
    rig.change(|request| request.is_paused = true);
    let paused = rig.until(|status| status.is_settled);
    assert!(rig.explorer.wait_for(A_WHILE, |later| later.progress != paused.progress).is_none());

    let resumed_at = std::time::Instant::now();
    rig.change(|request| request.is_paused = false);
    let later = rig.until(|status| status.progress.samples > paused.progress.samples);
    assert_eq!(later.film, paused.film);
    assert!(later.progress.seconds - paused.progress.seconds <= resumed_at.elapsed().as_secs_f64());
}

#[test]
fn opencl_reloads_too() {
    let (Some(device), mut rig) = (opencl(), Rig::new()) else { return };
    rig.change(|request| request.preset.device = Some(device.id.clone()));
    rig.sandbox.set_playground("return radiance * gian;");
    rig.is_stale_with(0.5, &["playground.h:15", "gian"]);
    rig.sandbox.write("kernels/playground.h", constant(2));
    assert_eq!(rig.shows(2.0).device.unwrap().id, device.id);
}

#[test]
fn a_restart_shows_a_smaller_picture_first() {
    let mut rig = Rig::new();
    rig.change(|request| {
        (request.size, request.is_paused, request.preset.scene) = (Some([4000, 3000]), true, Asset::builtin("alcove"))
    });
    let frame = rig.until(|status| value(status).is_some()).frame.unwrap();
    assert!(frame.is_preview && frame.picture.width < 2000 && frame.picture.mean().x > 0.05);
    assert!((frame.picture.width as f32 / frame.picture.height as f32 - 4.0 / 3.0).abs() < 0.05);
}

#[cfg(target_os = "linux")]
mod processes {
    use super::*;

    fn is_running(process: u32) -> bool {
        fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
    }

    #[test]
    fn a_slow_compile_can_be_cancelled_and_a_later_save_overtakes_it() {
        let sandbox = Sandbox::new();
        let config = sandbox.config_with_a_slow_compiler();
        let mut rig = Rig::start(sandbox, config);
        rig.shows(0.5);

        let start_slow_compile = |rig: &Rig, level: u32| {
            rig.sandbox.write("pid", "");
            rig.sandbox.write("kernels/playground.h", constant(level) + "/* SLOW */");
            wait_until(|| rig.sandbox.read("pid").ends_with('\n'));
            rig.sandbox.read("pid").trim().parse::<u32>().unwrap()
        };
        let compiler = start_slow_compile(&rig, 1);
        rig.change(|request| request.size = Some([3, 3]));
        let status = rig.until(|status| status.frame.as_ref().is_some_and(|frame| frame.picture.width == 3));
        assert!(matches!(status.activity, Some(Activity::Compiling { .. })));
        rig.explorer.act(Action::CancelCompile);
        rig.is_stale_with(0.5, &["cancelled"]);
        wait_until(|| !is_running(compiler));

        let compiler = start_slow_compile(&rig, 2);
        rig.sandbox.write("kernels/playground.h", constant(3));
        rig.shows(3.0);
        wait_until(|| !is_running(compiler));
    }

    #[test]
    fn a_killed_worker_is_replaced_and_none_is_left_behind() {
        let rig = Rig::new();
        let first = rig.explorer.status().worker_process.unwrap();
        signal(first, libc::SIGKILL);
        let status = rig.until(|status| status.worker_process != Some(first) && value(status).is_some());
        assert_eq!((value(&status), &status.problems), (Some(0.5), &vec![]));
        assert_mentions(&rig.sandbox.log.lock().unwrap().join("\n"), &["ended from outside"]);

        drop(rig);
        wait_until(|| !is_running(status.worker_process.unwrap()));
    }

    #[test]
    #[ignore = "slow tier"]
    fn two_hundred_reloads_leak_nothing() {
        let rig = Rig::new();
        let worker = rig.explorer.status().worker_process.unwrap();
        let usage = || {
            let read = |name: &str| fs::read_to_string(format!("/proc/{worker}/{name}")).unwrap();
            let resident_pages: usize = read("statm").split(' ').nth(1).unwrap().parse().unwrap();
            [
                resident_pages,
                fs::read_dir(format!("/proc/{worker}/fd")).unwrap().count(),
                read("maps").matches(".bin").count(),
            ]
        };
        let mut after_ten = [0; 3];
        for reload in 1..=200 {
            rig.sandbox.write("kernels/playground.h", constant(reload % 2));
            rig.shows((reload % 2) as f32);
            if reload == 10 {
                after_ten = usage();
            }
        }
        assert!(
            usage().iter().zip(after_ten).all(|(&now, before)| before > 0 && now * 100 <= before * 105),
            "{after_ten:?} became {:?}",
            usage()
        );
    }
}

#[test]
fn the_split_kernel_reloads_too() {
    let mut rig = Rig::new();
    rig.set("kernel", "split");
    rig.sandbox.write("kernels/playground.h", constant(3));
    let status = rig.shows(3.0);
    assert!(status.kernel.running.unwrap().0.split && status.progress.stages.is_some());
}
