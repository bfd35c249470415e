//! Asking for a path: with the system's dialog, or typed where there is none.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;
use eframe::egui::{Context, Id, Key, Modal, TextEdit};

use crate::document::Edit;
use crate::explorer::Action;
use crate::image::denoise;
use crate::settings::Asset;
use crate::ui::session::Session;
use crate::ui::widgets::theme;
use crate::{bundle, files};

/// With no desktop portal, the dialog answers as Cancel does, but sooner than anyone could have.
const TOO_SOON_FOR_A_PERSON: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    OpenEnvironment,
    OpenBackdrop,
    OpenReference,
    AddModel,
    ApplyPreset,
    LocateScene,
    LocateDenoiser,
    SavePreset,
    SavePicture,
    SaveFigure,
    SavePage,
    SavePack,
    EditKernels,
    /// The one that is no path.
    AddHost,
}

impl Purpose {
    pub fn command_name(self) -> &'static str {
        match self {
            Self::Open => "Open…",
            Self::OpenEnvironment => "Open environment…",
            Self::OpenBackdrop => "Open a photograph…",
            Self::SavePack => "Pack into one file…",
            Self::OpenReference => "Load a reference…",
            Self::AddModel => "Add a model…",
            Self::ApplyPreset => "Apply a preset to this scene…",
            Self::LocateScene => "Locate its scene…",
            Self::LocateDenoiser => "Locate the denoiser…",
            Self::SaveFigure => "Export a figure…",
            Self::SavePage => "Export a web page…",
            Self::SavePreset => "Save preset as…",
            Self::SavePicture => "Save picture…",
            Self::AddHost => "Add another machine…",
            Self::EditKernels => "Edit kernels…",
        }
    }

    fn prompt(self) -> &'static str {
        match self {
            Self::Open => {
                "The path of a scene (.glb, .gltf, .obj, .ply, .stl), a preset, a pack, a saved picture or an environment"
            }
            Self::OpenBackdrop => "The path of a photograph (.jpg, .png) to go behind the picture",
            Self::SavePack => "Where to save the preset with all that it needs (.kspack)",
            Self::OpenEnvironment => "The path of an equirectangular picture (.hdr, .exr)",
            Self::OpenReference => "The path of a clean picture of this view (.exr, .pfm)",
            Self::AddModel | Self::LocateScene => "The path of a model (.glb, .gltf, .obj, .ply, .stl)",
            Self::ApplyPreset => "The path of a preset, or of a picture that carries one",
            Self::LocateDenoiser => "The path of Blender, or of the Open Image Denoise library",
            Self::SaveFigure => "Where to save the figure (.png)",
            Self::SavePage => "Where to save the page (.html)",
            Self::SavePreset => "Where to save the preset (.toml)",
            Self::SavePicture => "Where to save the picture: .png as it looks, or .exr with its linear values",
            Self::AddHost => {
                "Its name as you give it to ssh. It needs this version of kernelscope, and a login with no password"
            }
            Self::EditKernels => "A new folder to copy the kernels into, or one that holds your kernels already",
        }
    }

    /// For saving, the first is the default.
    fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["toml", "glb", "gltf", "obj", "ply", "stl", bundle::EXTENSION, "hdr", "exr", "png"],
            Self::OpenBackdrop => &["jpg", "jpeg", "png", "webp", "exr", "hdr"],
            Self::SavePack => &[bundle::EXTENSION],
            Self::OpenEnvironment => &["hdr", "exr", "pfm", "png", "jpg", "jpeg"],
            Self::OpenReference => &["exr", "pfm", "png"],
            Self::SavePreset => &["toml"],
            Self::SavePicture => &["png", "exr", "pfm"],
            Self::AddModel | Self::LocateScene => &["glb", "gltf", "obj", "ply", "stl"],
            Self::ApplyPreset => &["toml", "png", "exr"],
            Self::SaveFigure => &["png", "html"],
            Self::SavePage => &["html", "png"],
            Self::EditKernels | Self::AddHost | Self::LocateDenoiser => &[],
        }
    }

    fn saves(self) -> bool {
        matches!(self, Self::SavePreset | Self::SavePicture | Self::SavePack | Self::SaveFigure | Self::SavePage)
    }

    /// A name that is to be saved gets the default extension if it lacks one of ours. That replaces one of another kind of picture.
    fn completed(self, path: PathBuf) -> PathBuf {
        match files::extension_of(&path).as_str() {
            own if !self.saves() || self.extensions().contains(&own) => path,
            "jpg" | "jpeg" | "tif" | "tiff" | "webp" | "bmp" | "tga" | "hdr" | "gif" | "htm" => {
                path.with_extension(self.extensions()[0])
            }
            _ => path.with_added_extension(self.extensions()[0]),
        }
    }

    fn suggestion(self, session: &Session) -> PathBuf {
        let home = std::env::home_dir().unwrap_or_default();
        let packs = bundle::home(&session.config.folders);
        let mut own_files = session.work().path.as_deref().into_iter().chain(session.preset().paths());
        let folder = own_files.find(|path| !path.starts_with(&packs)).map_or(home.as_path(), files::folder_of);
        match self {
            Self::EditKernels => {
                session.request.kernel_folder.clone().unwrap_or_else(|| home.join("kernelscope-kernels"))
            }
            _ if self.saves() => self
                .completed(folder.join(Path::new(&session.preset().name).file_stem().unwrap_or("untitled".as_ref()))),
            _ => PathBuf::new(),
        }
    }

    fn fulfil(self, path: &Path, session: &mut Session) {
        match self {
            Self::Open => session.open(path),
            Self::OpenEnvironment => session.change_files(Edit::Environment(Some(Asset::File(files::real_path(path))))),
            Self::OpenBackdrop => session.change_files(Edit::Photograph(Some(Asset::File(files::real_path(path))))),
            Self::AddModel => session.add_model(path),
            Self::ApplyPreset => session.offer_preset_at(path),
            Self::LocateScene => session.locate_scene(path),
            Self::LocateDenoiser => {
                session
                    .report(denoise::locate(path, &session.config.folders).map(|()| "Found the denoiser.".to_owned()));
                session.act(Action::Restart);
            }
            Self::SaveFigure | Self::SavePage => session.figure_to_save = Some(path.to_owned()),
            Self::SavePack => session.save_pack(path),
            Self::OpenReference => session.load_reference(path),
            Self::SavePreset => session.save_preset(path),
            Self::SavePicture => session.picture_to_save = Some(path.to_owned()),
            Self::EditKernels => session.edit_kernels(path),
            Self::AddHost => session.use_host(&path.file_name().unwrap_or_default().to_string_lossy(), true),
        }
    }
}

struct Browsing {
    purpose: Purpose,
    /// The chosen path, and how long the dialog took.
    answer: Receiver<(Option<PathBuf>, Duration)>,
    /// A dialog that was used has taken the focus, however slow the machine is.
    has_lost_focus: bool,
}

#[derive(Default)]
pub struct Dialogs {
    browsing: Option<Browsing>,
    typing: Option<(Purpose, String)>,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.typing.is_some()
    }

    pub fn browse(&mut self, purpose: Purpose, session: &Session) {
        let (answer, answered) = crossbeam_channel::bounded(1);
        let (suggestion, wake) = (purpose.suggestion(session), session.waker());
        std::thread::spawn(move || {
            let mut dialog = rfd::FileDialog::new().set_title(purpose.prompt());
            if !purpose.extensions().is_empty() {
                dialog = dialog.add_filter(purpose.extensions().join(", "), purpose.extensions());
            }
            let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
            let opened = Instant::now();
            let path = if purpose.saves() {
                dialog.set_directory(files::folder_of(&suggestion)).set_file_name(name).save_file()
            } else {
                dialog.pick_file()
            };
            answer.send((path, opened.elapsed())).ok();
            wake();
        });
        self.browsing = Some(Browsing { purpose, answer: answered, has_lost_focus: false });
    }

    pub fn type_path(&mut self, purpose: Purpose, session: &Session) {
        self.typing = Some((purpose, purpose.suggestion(session).display().to_string()));
    }

    pub fn show(&mut self, context: &Context, session: &mut Session) {
        if let Some(browsing) = &mut self.browsing {
            browsing.has_lost_focus |= !context.input(|input| input.focused);
        }
        if let Some(Browsing { purpose, has_lost_focus, ref answer }) = self.browsing
            && let Ok((answer, took)) = answer.try_recv()
        {
            self.browsing = None;
            match answer.map(|path| (purpose.completed(path.clone()), path)) {
                // The system's dialog has not asked about replacing the file with the completed name.
                Some((path, given)) if path != given && path.exists() => {
                    self.typing = Some((purpose, path.display().to_string()))
                }
                Some((path, _)) => purpose.fulfil(&path, session),
                None if took < TOO_SOON_FOR_A_PERSON || !has_lost_focus => self.type_path(purpose, session),
                None => {}
            }
        }
        self.show_typed_path(context, session);
    }

    fn show_typed_path(&mut self, context: &Context, session: &mut Session) {
        let Some((purpose, text)) = &mut self.typing else { return };
        let modal = Modal::new(Id::unique("typed path")).show(context, |ui| {
            ui.set_width(theme::DIALOG_WIDTH);
            ui.heading(purpose.command_name().trim_end_matches('…'));
            let prompt = ui.weak(purpose.prompt());
            ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY)).labelled_by(prompt.id).request_focus();

            let path = typed_path(text).map(|path| purpose.completed(path));
            let replaces = purpose.saves() && path.as_ref().is_some_and(|path| path.exists());
            ui.add_space(theme::GAP);
            let buttons = ui.horizontal(|ui| {
                let is_confirmed = ui
                    .add_enabled(
                        path.is_some(),
                        eframe::egui::Button::new(if replaces { "Replace" } else { "OK" }).selected(true),
                    )
                    .clicked();
                if ui.button("Cancel").clicked() {
                    ui.close();
                }
                if let Some(name) = path
                    .as_ref()
                    .filter(|path| Some(*path) != typed_path(text).as_ref())
                    .and_then(|path| path.file_name())
                {
                    ui.weak(format!("It is saved as {}.", name.display()));
                }
                if replaces {
                    ui.colored_label(theme::EXPERIMENTAL, "That file exists.");
                }
                is_confirmed || (!replaces && ui.input(|input| input.key_pressed(Key::Enter)))
            });
            path.filter(|_| buttons.inner)
        });
        if let Some(path) = &modal.inner {
            purpose.fulfil(path, session);
        }
        if modal.inner.is_some() || modal.should_close() {
            self.typing = None;
            context.request_repaint();
        }
    }
}

/// As people paste and type them: in quotes, or starting with `~`.
fn typed_path(text: &str) -> Option<PathBuf> {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    std::path::absolute(in_home.as_deref().unwrap_or(path)).ok()
}
