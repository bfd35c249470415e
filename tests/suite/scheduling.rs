//! The renderer, on a CPU that pretends to be a smaller or slower device.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use kernelscope::abi::{Buffer, Kernel, KernelParams, View};
use kernelscope::device::{self, Backend, Binary, Device, Limits};
use kernelscope::render::{Job, Renderer};
use kernelscope::scene::TooLarge;
use kernelscope::scene::{Dressing, Environment, Scene, builtin};

use crate::support::*;

struct Pretender {
    cpu: Box<dyn Device>,
    limits: Limits,
    time_per_sample: Duration,
    /// The samples of each launch of paths.
    launches: Rc<RefCell<Vec<u32>>>,
}

impl Device for Pretender {
    fn limits(&self) -> Limits {
        self.limits
    }

    fn load(&mut self, binary: &Binary) -> Result<()> {
        self.cpu.load(binary)
    }

    fn allocate(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        self.cpu.allocate(buffer, bytes)
    }

    fn write(&mut self, buffer: Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        self.cpu.write(buffer, offset, bytes)
    }

    fn fill(&mut self, buffer: Buffer, value: u8, bytes: std::ops::Range<usize>) -> Result<()> {
        self.cpu.fill(buffer, value, bytes)
    }

    fn read(&mut self, buffer: Buffer, offset: usize, into: &mut [u8]) -> Result<()> {
        self.cpu.read(buffer, offset, into)
    }

    fn launch(&mut self, kernel: Kernel, params: &KernelParams, threads: u32, block_size: u32) -> Result<()> {
        if kernel == Kernel::TRACE_PATHS {
            let samples = params.launch_pixels * params.launch_samples;
            self.launches.borrow_mut().push(samples);
            std::thread::sleep(self.time_per_sample * samples);
        }
        self.cpu.launch(kernel, params, threads, block_size)
    }
}

fn with_memory([memory_bytes, largest_buffer_bytes]: [u64; 2]) -> Limits {
    Limits { memory_bytes, largest_buffer_bytes, ..PLENTY }
}

const PLENTY: Limits =
    Limits { has_plain_nodes: true, resident_threads: 2, memory_bytes: 1 << 40, largest_buffer_bytes: 1 << 40 };

fn pretend(limits: Limits, time_per_sample: Duration, launch_time: Duration) -> (Renderer, Rc<RefCell<Vec<u32>>>) {
    let (cpu, launches) = (device::open(&device::list(Backend::Cpu)[0]).unwrap(), Rc::default());
    let mut renderer = Renderer::new(
        Box::new(Pretender { cpu, limits, time_per_sample, launches: Rc::clone(&launches) }),
        launch_time,
    );
    renderer
        .stage
        .load(&Binary::Linked { experimental: true }, &kernelscope::settings::Schema::shipped().pipeline, None)
        .unwrap();
    (renderer, launches)
}

fn start(renderer: &mut Renderer, scene: &str, size: [u32; 2], wishes: &str) -> Result<()> {
    let mut scene = Scene::pack(builtin::scene(scene)?)?;
    renderer.stage.set_geometry(&mut scene)?;
    renderer.stage.set_dressing(&scene, &Dressing::new(&scene, &Default::default()))?;
    renderer.stage.set_environment(&Environment::default(), false)?;
    renderer.start(&Job::new(
        &settings(&format!("feature_set = 'experimental'\n{wishes}")),
        size,
        scene.camera().into(),
    ))
}

#[test]
fn a_slow_device_gets_launches_of_under_100_ms_at_4k() {
    let time_per_sample = Duration::from_micros(20);
    let (mut renderer, launches) = pretend(PLENTY, time_per_sample, Duration::from_millis(50));
    start(&mut renderer, "alcove", [3840, 2160], "integrator = 'branched'").unwrap();
    (0..30).try_for_each(|_| renderer.step()).unwrap();
    let largest = *launches.borrow().iter().max().unwrap();
    assert!(
        launches.borrow().len() == 30 && time_per_sample * largest < Duration::from_millis(100),
        "a launch had {largest} samples"
    );
}

#[test]
fn the_picture_does_not_depend_on_how_launches_are_cut() {
    let render = |launch_time: Duration| {
        let (mut renderer, launches) = pretend(PLENTY, Duration::ZERO, launch_time);
        start(&mut renderer, "alcove", [37, 21], "samples = 100\nadaptive_threshold = 0.02").unwrap();
        renderer.finish().unwrap();
        (renderer.picture(View::COMBINED).unwrap(), renderer.checks().to_vec(), launches.take().len())
    };
    let (short, long) = (render(Duration::from_micros(1)), render(Duration::from_secs(5)));
    assert!(short.2 > 4 * long.2, "{} launches against {}", short.2, long.2);
    assert_eq!((&short.1, short.1.len()), (&long.1, 3));
    assert!(short.0 == long.0);
}

#[test]
fn running_out_of_memory_gives_the_sizes_and_a_smaller_job_then_renders() {
    for (memory, available, place) in
        [([30 << 20, 1 << 40], "30.0 MiB", "in all"), ([1 << 40, 16 << 20], "16.0 MiB", "in one buffer")]
    {
        let (mut renderer, _) = pretend(with_memory(memory), Duration::ZERO, Duration::from_millis(50));
        let error = start(&mut renderer, "alcove", [1920, 1080], "").unwrap_err().downcast::<TooLarge>().unwrap();
        assert!(error.needed > 1920 * 1080 * if place == "in all" { 64 } else { 16 } && error.needed > error.available);
        let needed = bytesize::ByteSize(error.needed).to_string();
        assert_mentions(&error.to_string(), &[&needed, available, place, "Lower the size"]);

        start(&mut renderer, "alcove", [32, 18], "samples = 2").unwrap();
        renderer.finish().unwrap();
        assert!(renderer.picture(View::COMBINED).unwrap().mean().min_element() > 0.01);
    }
}

#[test]
fn a_scene_that_does_not_fit_gives_the_sizes_and_a_smaller_one_then_renders() {
    let (mut renderer, _) = pretend(with_memory([4 << 20, 1 << 40]), Duration::ZERO, Duration::from_millis(50));
    let error = start(&mut renderer, "carvings", [4, 4], "").unwrap_err().downcast::<TooLarge>().unwrap();
    assert!(error.needed > error.available && error.available == 4 << 20);
    start(&mut renderer, "alcove", [4, 4], "samples = 1").unwrap();
    renderer.finish().unwrap();
    assert!(renderer.picture(View::COMBINED).unwrap().mean().min_element() > 0.01);
}

#[test]
fn a_launch_that_was_sized_on_a_cheap_sky_does_not_run_long_on_the_ground() {
    let small_gpu = Limits { resident_threads: 8192, ..PLENTY };
    let (mut renderer, _) = pretend(small_gpu, Duration::ZERO, Duration::from_millis(50));
    start(&mut renderer, "alcove", [640, 1080], "").unwrap();
    let listed = renderer.snapshot().unwrap().contents.pop().unwrap().0;
    let rows: Vec<u32> = bytemuck::pod_collect_to_vec(&listed).into_iter().map(|pixel: u32| pixel >> 16).collect();
    for launch in rows.chunks_exact(rows.len() / 12) {
        let on_the_ground = launch.iter().filter(|&&row| row >= 540).count() as f32 / launch.len() as f32;
        assert!((0.3..0.7).contains(&on_the_ground), "{on_the_ground}");
    }
}
