//! Brings a kernel folder up to date on disk, so that the files that its user reads are the ones that run.

use std::path::Path;

use anyhow::Result;

use super::Overlay;
use super::overlay::is_generated;
use crate::files;

/// Each file that an upgrade replaces is first copied into here.
const ORIGINALS: &str = ".before-upgrade";

/// A folder that cannot be written to gives the same kernels, and stays as it is.
pub(super) fn up_to_date(folder: &Path) -> Result<Overlay> {
    let found = Overlay::read(folder)?;
    if found.rebased() == found {
        return Ok(found);
    }
    // The parts of a farm job may all open the folder at once.
    let lock = std::fs::File::create(folder.join(".lock")).and_then(|file| file.lock().map(|()| file));
    let found = Overlay::read(folder)?;
    let rebased = found.rebased();
    if let Err(cause) = lock.map_err(anyhow::Error::from).and_then(|_held| replace(folder, &found, &rebased))
        && rebased.files != found.files
    {
        eprintln!("warning: The kernels in {folder:?} are merged with this release's, but only in memory: {cause:#}.");
    }
    Ok(rebased)
}

fn replace(folder: &Path, old: &Overlay, new: &Overlay) -> Result<()> {
    let replaced: Vec<&String> = old.files.keys().filter(|name| old.files.get(*name) != new.files.get(*name)).collect();
    let originals = (1..).map(|number| folder.join(ORIGINALS).join(number.to_string())).find(|free| !free.exists());
    let originals = originals.unwrap_or_default();
    for name in &replaced {
        files::write_own_file(&originals.join(name), &fs_err::read(folder.join(name))?)?;
    }
    // The old bases go last, so that an upgrade that is cut off starts again from them.
    let before: std::collections::BTreeMap<String, _> = old.stored().collect();
    let mut changes: Vec<_> = new
        .stored()
        .filter(|(name, text)| before.get(name) != Some(text) || (name.starts_with('.') && !folder.join(name).exists()))
        .collect();
    changes.sort_by_key(|(name, _)| is_generated(name));
    changes.into_iter().try_for_each(|(name, text)| files::write_own_file(&folder.join(name), text.as_bytes()))?;
    let kept: Vec<String> = new.stored().map(|(name, _)| name).collect();
    let mut gone =
        before.keys().filter(|name| !kept.contains(name)).map(|name| folder.join(name)).filter(|path| path.exists());
    gone.try_for_each(fs_err::remove_file)?;
    if !replaced.is_empty() {
        eprintln!(
            "The kernels in {folder:?} are merged with this release's. The files as they were are in {originals:?}."
        );
    }
    Ok(())
}
