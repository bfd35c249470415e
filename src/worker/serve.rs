//! The child's end: takes its role, and plays it until its parent goes away.

use std::fs::File;
use std::io::{self, Write};
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use crossbeam_channel::Receiver;
use filedescriptor::{FileDescriptor, StdioDescriptor};
use serde::Serialize;

use super::child::PANIC_PREFIX;
use super::protocol::{self, Command, Role, SceneSummary};
use super::render_loop;
use crate::check::Plan;
use crate::device::CompileJob;
use crate::files::Folders;
use crate::image::backdrop;
use crate::image::denoise::denoise;
use crate::scene::{Assembly, Environment};
use crate::settings::{AddedModel, Asset, ParameterSource, Shaping};
use crate::{check, device, render};

/// How long a debugged worker may take to end in good order.
const DEBUG_GRACE: Duration = Duration::from_secs(30);

pub fn serve() -> Result<()> {
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{PANIC_PREFIX}{}", panic.payload_as_str().unwrap_or("no message").replace('\n', " "))
    }));
    // The protocol keeps the real standard output. What kernels and drivers print goes to the log.
    let mut output = FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stdout)?.as_file()?;
    // The usual 64 KiB would take hundreds of turns for a frame. If this is refused, that is all that happens.
    #[cfg(target_os = "linux")]
    for pipe in [libc::STDIN_FILENO, std::os::fd::AsRawFd::as_raw_fd(&output)] {
        // SAFETY: a plain system call on an open file.
        unsafe { libc::fcntl(pipe, libc::F_SETPIPE_SZ, 1 << 20) };
    }
    let mut input = protocol::Reader::new(FileDescriptor::dup(&io::stdin())?.as_file()?);
    writeln!(output, "{}{}", protocol::GREETING, protocol::version())?;
    let role = at_home(input.receive()?)?;

    let (forward, commands) = crossbeam_channel::unbounded();
    let is_debugged = matches!(role, Role::Render { is_debugged: true, .. });
    thread::spawn(move || {
        while let Ok(command) = input.receive() {
            if let Command::Render(order) = &command {
                render_loop::LATEST_ORDER.store(order.generation, Ordering::Relaxed);
            }
            forward.send(command).ok();
        }
        if is_debugged {
            drop(forward);
            thread::sleep(DEBUG_GRACE);
        }
        end_at_once();
    });

    match role {
        Role::List { backend, cubins, .. } => {
            let mut devices = device::list(backend);
            devices.iter_mut().for_each(|card| device::cubins::offer_to(card, cubins.as_deref()));
            answer(&mut output, Ok(devices))
        }
        Role::ImportScene(asset, shaping) => serve_scene(&asset, shaping, &commands, &mut output),
        Role::InspectScene(asset, models, parameters) => answer(&mut output, inspect(&asset, &models, &parameters)),
        Role::ImportEnvironment(asset, shaping) => answer(&mut output, Environment::load(&asset, shaping)),
        Role::ImportBackdrop(Asset::File(path)) => answer(&mut output, backdrop::load(&path)),
        Role::ImportBackdrop(other) => {
            answer::<()>(&mut output, Err(anyhow!("The backdrop {other} is not a picture's file.")))
        }
        Role::Denoise([noisy, albedo, normal]) => {
            answer(&mut output, denoise(&noisy, &albedo, &normal, &|| true).map(|clean| clean.unwrap_or(noisy)))
        }
        Role::Compile { job, cache } => answer(&mut output, Ok(job.run(&cache))),
        Role::Trial { device, cache } => answer(&mut output, render::trial::run(&device, &cache)),
        Role::Check(plan) => check::run(&plan, |outcome| Ok(protocol::send(&mut output, &outcome)?)),
        Role::Render { device, is_interactive, .. } => {
            render_loop::run(&device, is_interactive, is_debugged, &commands, output)
        }
    }
}

/// A role from another machine names that machine's folders, and this one's devices by its own ids for them.
fn at_home(mut role: Role) -> Result<Role> {
    if role.host().is_none() {
        return Ok(role);
    }
    if let Role::Compile { cache, .. } | Role::Trial { cache, .. } | Role::Check(Plan { cache, .. }) = &mut role {
        *cache = Folders::for_user()?.cache;
    }
    match &mut role {
        Role::List { cubins, .. } => *cubins = None,
        Role::Compile { job: CompileJob { device, .. }, .. }
        | Role::Trial { device, .. }
        | Role::Check(Plan { device, .. })
        | Role::Render { device, .. } => *device = device.clone().on_host(None),
        _ => {}
    }
    Ok(role)
}

fn answer<T: Serialize>(output: &mut File, answer: Result<T>) -> Result<()> {
    Ok(protocol::send(output, &answer.map_err(|error| format!("{error:#}")))?)
}

/// A scene that is likely to be wanted in another pose is kept, so that its files are read only once.
fn serve_scene(asset: &Asset, mut shaping: Shaping, commands: &Receiver<Command>, output: &mut File) -> Result<()> {
    let assembly = match Assembly::read(asset, &shaping.models, &shaping.parameters) {
        Ok(assembly) => assembly,
        Err(error) => return answer::<()>(output, Err(error)),
    };
    // It is judged once, so that the studio does not come and go in an animation.
    let mut lit_view = None;
    let mut pack = |assembly: Assembly, shaping: &Shaping| {
        let mut scene = assembly.pack(shaping)?;
        if shaping.judges_light {
            // The built-in scenes are lit on purpose. With no kernels to judge by, a scene is taken at its word.
            let needs_a_look = scene.has_lights() && matches!(asset, Asset::File(_));
            let look = || needs_a_look.then(|| render::lit_view(&scene).ok()).flatten().unwrap_or(Some(scene.camera()));
            let view = *lit_view.get_or_insert_with(look);
            scene.is_lit = Some(view.is_some());
            // A room may be open on a side that the framed view does not see.
            scene.view = view.filter(|view| *view != scene.framing()).or(scene.view);
        }
        Ok(scene)
    };
    if !assembly.is_animated() && !shaping.moves_things() {
        return answer(output, pack(assembly, &shaping));
    }
    loop {
        answer(output, pack(assembly.clone(), &shaping))?;
        let Ok(Command::Reshape(next)) = commands.recv() else { return Ok(()) };
        shaping = next;
    }
}

fn inspect(asset: &Asset, models: &[AddedModel], parameters: &[ParameterSource]) -> Result<SceneSummary> {
    let mut model = Assembly::read(asset, models, parameters)?.main;
    let (triangles, bounds, objects) = (model.triangle_count(), model.bounds(), model.objects.len());
    model.drop_what_cannot_be_traced();
    Ok(SceneSummary {
        triangles,
        bounds,
        objects,
        materials: model.materials.into_iter().map(|(name, _)| name).collect(),
        cameras: model.cameras.into_iter().map(|camera| camera.name).collect(),
        files: model.files,
        warnings: model.warnings,
    })
}

/// Whatever the other threads are stuck in, and together with any compiler that this process started.
fn end_at_once() -> ! {
    // SAFETY: plain system calls. Only a group that this process leads is ended.
    unsafe {
        #[cfg(unix)]
        if libc::getpgrp() == libc::getpid() {
            libc::kill(0, libc::SIGKILL);
        }
        libc::_exit(0)
    }
}
