//! A snapshot of the kernel folder. Builds are made from snapshots, so an earlier one can be built again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};

use super::overlay::Overlay;
use super::{Diagnostic, Tools};
use crate::files;

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/kernels");

const SOURCE_EXTENSIONS: [&str; 10] = ["h", "hpp", "cuh", "c", "cpp", "cu", "cl", "inc", "inl", "toml"];

pub(super) type Files = BTreeMap<String, Arc<str>>;

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct KernelTree {
    /// By path within the folder, with `/` between the parts.
    pub(super) files: Files,
    hash: String,
    #[serde(skip)]
    tools: OnceLock<Arc<Tools>>,
    #[serde(skip)]
    code: OnceLock<Vec<(String, String)>>,
}

impl PartialEq for KernelTree {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl KernelTree {
    pub const OPTIONS: &str = "options.toml";

    pub(super) fn new(files: Files) -> Self {
        let hash = blake3::hash(format!("{files:?}").as_bytes()).to_hex()[..32].to_owned();
        Self { files, hash, tools: OnceLock::new(), code: OnceLock::new() }
    }

    /// From names and contents. Whatever is not source is left out.
    pub fn of_files<'a>(files: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Self {
        Self::new(files.filter(|(path, _)| is_source(path)).map(|(path, bytes)| entry(path, bytes)).collect())
    }

    /// The kernels that are built into the program.
    pub fn shipped() -> Arc<Self> {
        static TREE: LazyLock<Arc<KernelTree>> = LazyLock::new(|| {
            let (mut folders, mut files) = (vec![&SHIPPED], Vec::new());
            while let Some(folder) = folders.pop() {
                folders.extend(folder.dirs());
                files.extend(folder.files().map(|file| (file.path(), file.contents())));
            }
            Arc::new(KernelTree::of_files(files.into_iter()))
        });
        TREE.clone()
    }

    pub fn in_folder_or_shipped(folder: Option<&Path>) -> Result<Arc<Self>> {
        folder.map_or_else(|| Ok(Self::shipped()), |folder| Self::read(folder).map(Arc::new))
    }

    /// The shipped kernels, with the folder's files in place of theirs. A folder from another release is first brought up to date.
    pub fn read(folder: &Path) -> Result<Self> {
        if Self::is_a_checkout(folder) {
            return Ok(Self::new(Overlay::read(folder)?.files));
        }
        Ok(super::upgrade::up_to_date(folder)?.tree())
    }

    /// Whether the folder is the source of the shipped kernels, which has no base and lacks no file.
    pub fn is_a_checkout(folder: &Path) -> bool {
        folder.join(".shipped").is_file()
    }

    /// Writes the files into a folder that is new or empty, so that no edit is ever overwritten.
    pub fn export(&self, folder: &Path) -> Result<()> {
        let is_in_use = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        ensure!(!is_in_use, "{folder:?} is not empty, and may hold your edits. Export to a new folder.");
        Overlay::over_shipped(self.files.clone()).write(folder)?;
        files::write_own_file(&folder.join(".clangd"), include_bytes!("../../kernels/.clangd"))?;
        files::write_own_file(&folder.join("compile_flags.txt"), include_bytes!("../../kernels/compile_flags.txt"))
    }

    /// The name of the feature in whose folder a file lies.
    pub fn feature_of(file: &str) -> Option<&str> {
        Some(file.strip_prefix("features/")?.split_once('/')?.0)
    }

    /// Each feature's name, and the file that declares it.
    pub fn feature_files(&self) -> impl Iterator<Item = (&str, &str)> {
        let declares = |(name, file): &(&str, &str)| *file == format!("features/{name}/feature.toml");
        self.file_names().filter_map(|file| Some((Self::feature_of(file)?, file))).filter(declares)
    }

    /// Each file of code, with its comments made blank.
    pub fn code(&self) -> impl Iterator<Item = (&str, &str)> {
        let blanked = || super::tools::code_of(&self.files).map(|(name, code)| (name.clone(), code)).collect();
        self.code.get_or_init(blanked).iter().map(|(name, code)| (name.as_str(), code.as_str()))
    }

    /// Those that are new or differ from the shipped ones.
    pub fn edited_files(&self) -> Vec<String> {
        self.changed_files(&Self::shipped()).into_iter().map(str::to_owned).collect()
    }

    /// Where a merge has left both the user's lines and the shipped ones.
    pub fn first_conflict(&self) -> Option<Diagnostic> {
        let message = "Your edit conflicts with a change in the shipped kernels. Keep the lines that you want, \
            and delete the marks. Your file as it was is under .before-upgrade.";
        self.files.iter().filter(|(_, text)| text.contains("<<<<<<< ")).find_map(|(name, text)| {
            let line = text.lines().position(|line| line.starts_with("<<<<<<< "))?;
            Some(Diagnostic::new(self, name, line + 1, message, true))
        })
    }

    pub fn file(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(|text| &**text)
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn tools(&self) -> &Arc<Tools> {
        self.tools.get_or_init(|| Arc::new(Tools::find(&self.files)))
    }

    pub fn edits(&self) -> Edits {
        let shipped = Self::shipped();
        let edit = |name: &str| (name.to_owned(), self.files.get(name).cloned());
        Edits(self.changed_files(&shipped).into_iter().map(edit).collect())
    }

    /// The source of a debug build.
    pub fn instrumented(&self) -> Self {
        Self::new(self.tools().instrument(&self.files))
    }

    /// Puts one file of `folder` back as it is in this snapshot. Returns where the edited one has gone, if there was one.
    pub fn revert(&self, folder: &Path, name: &str) -> Result<Option<PathBuf>> {
        let path = folder.join(name);
        let keep = |edited: Vec<u8>| {
            let copy = folder.join(".reverted").join(&blake3::hash(&edited).to_hex()[..8]).join(name);
            files::write_own_file(&copy, &edited).map(|()| copy)
        };
        let copy = path.exists().then(|| keep(fs_err::read(&path)?)).transpose()?;
        match self.file(name) {
            Some(text) => files::write_own_file(&path, text.as_bytes())?,
            None => fs_err::remove_file(&path)?,
        }
        Ok(copy)
    }

    /// Saves the shipped playground into `folder`, with another body. That may use the film's functions too.
    pub fn write_playground(folder: &Path, body: &str) -> Result<()> {
        let shipped = Self::shipped();
        let text = shipped.file("playground.h").context("There is no playground.")?;
        let edited = text.replace("\n  return radiance;", &format!("\n  {body}")).replace("util/math.h", "film/film.h");
        files::write_atomically(&folder.join("playground.h"), edited.as_bytes())
    }

    /// The same for the same contents.
    pub fn hash(&self) -> &str {
        &self.hash
    }
}

/// A tree as the files in which it differs from the shipped one, which is all that a long history can afford.
#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<(String, Option<Arc<str>>)>);

impl Edits {
    pub fn tree(&self) -> KernelTree {
        let mut files = KernelTree::shipped().files.clone();
        for (name, text) in self.0.clone() {
            match text {
                Some(text) => files.insert(name, text),
                None => files.remove(&name),
            };
        }
        KernelTree::new(files)
    }
}

/// Editors leave locks, backups and swap files beside what they edit.
pub(super) fn is_source(path: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&files::extension_of(path).as_str())
}

pub(super) fn entry(path: &Path, bytes: &[u8]) -> (String, Arc<str>) {
    (path.to_string_lossy().replace('\\', "/"), files::decode_text(bytes).replace("\r\n", "\n").into())
}
