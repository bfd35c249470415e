//! `kernelscope`, with no command: the window.

use anyhow::Result;

use super::launcher;
use super::options::Options;
use crate::bundle::{self, Unpacked};
use crate::explorer::{Config, Mode, Request};
use crate::files::Folders;
use crate::settings::{KeptWork, Preset};
use crate::source::KernelTree;
use crate::ui::{self, App, Log};

pub fn run(options: &Options) -> Result<()> {
    let folders = Folders::for_user()?;
    let resumed = options.input.is_none().then(|| KeptWork::all(&folders).into_iter().next()).flatten();
    let own_kernels =
        resumed.as_ref().and_then(|kept| kept.kernel_folder.clone()).filter(|folder| KernelTree::read(folder).is_ok());
    let kernel_folder = options.target.kernels.clone().or_else(super::kernels::checkout_folder).or(own_kernels);
    // The window asks about a pack's kernels itself.
    let pack = options.input.as_ref().filter(|input| bundle::is_pack(input) && options.pack_kernels.is_none());
    let pack = pack.map(|path| Unpacked::open(path, &folders)).transpose()?;
    let (request, _) = match resumed.as_ref().map(|kept| &kept.work.preset).or(pack.as_ref().map(|pack| &pack.preset)) {
        Some(preset) => options.request_for(preset.clone(), kernel_folder),
        None => options.request(kernel_folder),
    }?;
    let log = Log::default();
    let (writer, is_debugged) = (log.clone(), options.debug_worker);
    let launcher = launcher(options.target.cubins.as_deref(), move |line| {
        writer.add(line);
        if is_debugged {
            tell!("{line}");
        }
    })?;
    let config = Config { mode: Mode::Window, launcher, folders, debug_worker: options.debug_worker };
    // A device that is missing is something to show in the window, beside a picture from another.
    let mut app = App::new(config, Request { insists_on_device: false, ..request }, log, options.size.is_some());
    let preset_path =
        options.input.as_deref().filter(|path| Preset::is_preset(path)).map(std::path::absolute).transpose()?;
    pack.into_iter().for_each(|pack| app.offer_kernels_of(pack));
    ui::run(app.with_preset_path(preset_path).with_chosen_files(options.chosen_files()).resuming(resumed))
}
