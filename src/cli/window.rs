//! `kernelscope`, with no command: the window.

use anyhow::Result;

use super::launcher;
use super::options::Options;
use crate::explorer::{Config, Mode, Request};
use crate::files::Folders;
use crate::settings::Preset;
use crate::ui::{self, App, Log};

pub fn run(options: &Options) -> Result<()> {
    let (request, _) = options.request(options.target.kernels.clone().or_else(super::kernels::checkout_folder))?;
    let log = Log::default();
    let (writer, is_debugged) = (log.clone(), options.debug_worker);
    let launcher = launcher(options.target.cubins.as_deref(), move |line| {
        writer.add(line);
        if is_debugged {
            eprintln!("{line}");
        }
    })?;
    let config =
        Config { mode: Mode::Window, launcher, folders: Folders::for_user()?, debug_worker: options.debug_worker };
    // A device that is missing is something to show in the window, beside a picture from another.
    let app = App::new(config, Request { insists_on_device: false, ..request }, log, options.size.is_some());
    let preset_path =
        options.input.as_deref().filter(|path| Preset::is_preset(path)).map(std::path::absolute).transpose()?;
    ui::run(app.with_preset_path(preset_path))
}
