//! The history of this run's saves, the latest first.

use std::collections::HashMap;
use std::sync::Arc;

use eframe::egui::{self, ColorImage, RichText, TextureHandle, TextureOptions, Ui, vec2};

use crate::compare::SIDES;
use crate::explorer::Save;
use crate::image::Picture;
use crate::ui::session::{Session, Version};
use crate::ui::widgets::theme;

const THUMBNAIL_SIZE: egui::Vec2 = vec2(96.0, 72.0);

#[derive(Default)]
pub struct Saves {
    /// By the saves' numbers.
    textures: HashMap<usize, (Arc<Picture>, TextureHandle)>,
}

impl Saves {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let saves = session.status.kernel.saves.clone();
        self.textures.retain(|number, _| saves.first().is_some_and(|first| first.number <= *number));
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for save in saves.iter().rev() {
                ui.horizontal_top(|ui| {
                    self.thumbnail(ui, session, save);
                    ui.vertical(|ui| facts(ui, session, save));
                });
                ui.separator();
            }
        });
    }

    fn thumbnail(&mut self, ui: &mut Ui, session: &Session, save: &Save) {
        let Some(picture) = &save.thumbnail else {
            self.textures.remove(&save.number);
            return ui.add_space(THUMBNAIL_SIZE.x);
        };
        if self.textures.get(&save.number).is_none_or(|(shown, _)| !Arc::ptr_eq(shown, picture)) {
            let pixels = session.settings.display().apply(picture);
            let image =
                ColorImage::from_rgba_premultiplied(picture.size().map(|side| side as usize), pixels.as_flattened());
            self.textures.insert(
                save.number,
                (picture.clone(), ui.ctx().load_texture("thumbnail", image, TextureOptions::LINEAR)),
            );
        }
        ui.add(egui::Image::new(&self.textures[&save.number].1).fit_to_exact_size(THUMBNAIL_SIZE).corner_radius(3));
    }
}

fn facts(ui: &mut Ui, session: &mut Session, save: &Save) {
    ui.spacing_mut().item_spacing.y = 1.0;
    let title = if save.number == 0 { "At the start".to_owned() } else { format!("Save {}", save.number) };
    let files = &save.files;
    ui.add(egui::Label::new(RichText::new(format!("{title}  {files}")).color(theme::TEXT_STRONG)).wrap());

    let speed = save
        .samples_per_second
        .map_or("Not timed".to_owned(), |speed| format!("{} Msamples/s", crate::render::millions(speed)));
    let registers = save.registers.map(|registers| format!(", {registers} registers")).unwrap_or_default();
    ui.small(speed + &registers)
        .on_hover_text("A debug build is not timed, and only NVIDIA cards give their registers.");
    ui.small(
        save.noise
            .map(|noise| format!("Noise {noise:.4}, from {}", crate::render::samples_text(save.samples)))
            .unwrap_or_default(),
    )
    .on_hover_text("The error estimate, scaled to one sample a pixel. Compare measures it properly.");

    ui.add(egui::Label::new(RichText::new(&save.conditions).small().weak()).truncate());

    ui.horizontal(|ui| {
        let diff = ui.add_enabled(!files.is_empty(), egui::Button::new("Diff").small());
        if diff
            .on_hover_text("Against the save before it.")
            .on_disabled_hover_text("These are the shipped kernels.")
            .clicked()
        {
            session.text_window.open(&title, &save.edits.tree().whole_diff(&save.before.tree()));
        }
        for (side, name) in SIDES.into_iter().enumerate() {
            let is_pinned = session.pinned[side].as_ref().is_some_and(|version| version.label == title);
            let button = ui.add(egui::Button::new(format!("As {name}")).small().selected(is_pinned));
            if button
                .on_hover_text(format!("Makes these kernels {name} in Compare, with the settings as they are now."))
                .clicked()
            {
                session.pinned[side] = Some(Version {
                    label: title.clone(),
                    tree: Arc::new(save.edits.tree()),
                    ..session.current_version()
                });
            }
        }
    });
}
