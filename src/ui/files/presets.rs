//! The preset browser: unsaved work, the user's own presets, and the shipped ones.

use std::path::Path;

use eframe::egui::{
    self, Button, ColorImage, Context, Id, Label, Modal, RichText, Sense, TextEdit, TextureHandle, Ui, vec2,
};

use super::lending::Offer;
use super::thumbnails;
use crate::document::Edit;
use crate::settings::{Asset, KeptWork, Preferences, Preset, Work};
use crate::ui::session::Session;
use crate::ui::widgets::theme;

const CARD_WIDTH: f32 = 196.0;
const TEXT_HEIGHT: f32 = 98.0;
const GROUPS: [&str; 3] = ["Unsaved edits", "Yours", "Shipped"];

struct Card {
    group: usize,
    work: Work,
    kept: Option<KeptWork>,
    thumbnail: Option<TextureHandle>,
}

#[derive(Default)]
pub struct Browser {
    /// While it is open.
    cards: Option<Vec<Card>>,
    search: String,
}

fn texture(context: &Context, jpeg: &[u8]) -> Option<TextureHandle> {
    let image = image::load_from_memory(jpeg).ok()?.into_rgb8();
    let size = [image.width() as usize, image.height() as usize];
    Some(context.load_texture("thumbnail", ColorImage::from_rgb(size, &image), egui::TextureOptions::LINEAR))
}

impl Browser {
    /// `own_work` is the file of this window's.
    pub fn open(&mut self, context: &Context, session: &Session, own_work: Option<&Path>) {
        let folders = &session.config.folders;
        let thumbnail_of =
            |work: &Work| texture(context, &std::fs::read(thumbnails::file_of(work.path.as_ref()?, folders)).ok()?);
        let unsaved =
            KeptWork::all(folders).into_iter().filter(|kept| kept.work.is_unsaved() && Some(&*kept.file) != own_work);
        let unsaved = unsaved.map(|kept| Card {
            group: 0,
            thumbnail: thumbnail_of(&kept.work),
            work: kept.work.clone(),
            kept: Some(kept),
        });
        let own = Preferences::load(folders).unwrap_or_default().presets.into_iter().filter_map(|path| {
            let work = Work::new(Preset::load(&path).ok()?, Some(path));
            Some(Card { group: 1, thumbnail: thumbnail_of(&work), work, kept: None })
        });
        let shipped = Preset::shipped().into_iter().map(|(name, preset)| {
            let thumbnail = Preset::shipped_thumbnail(&name).and_then(|jpeg| texture(context, jpeg));
            Card { group: 2, work: Work::new(preset, None), kept: None, thumbnail }
        });
        *self = Self { cards: Some(unsaved.chain(own).chain(shipped).collect()), search: String::new() };
    }

    pub fn show(&mut self, context: &Context, session: &mut Session) {
        let Some(cards) = &mut self.cards else { return };
        let room = context.content_rect().size() - vec2(120.0, 160.0);
        let columns = ((room.x / (CARD_WIDTH + 2.0 * theme::GAP)) as usize).clamp(1, 5);
        let modal = Modal::new(Id::unique("presets")).show(context, |ui| {
            ui.set_width(columns as f32 * (CARD_WIDTH + 2.0 * theme::GAP));
            ui.horizontal(|ui| {
                ui.heading("Presets");
                let label = ui.weak("Search");
                ui.add(TextEdit::singleline(&mut self.search).desired_width(260.0))
                    .labelled_by(label.id)
                    .request_focus();
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    ui.button("Close").clicked().then(|| ui.close())
                });
            });
            ui.separator();
            let list = egui::ScrollArea::vertical().min_scrolled_height(room.y).max_height(room.y).auto_shrink(false);
            list.show(ui, |ui| show_cards(ui, cards, &self.search.to_lowercase(), columns)).inner
        });
        match modal.inner {
            Some((index, Choice::Discard)) => cards.remove(index).kept.iter().for_each(KeptWork::discard),
            Some((index, choice)) => {
                let work = cards.remove(index).work;
                match (choice, &work.preset.scene) {
                    (Choice::Open, Asset::File(scene)) if !scene.exists() => {
                        session.offer = Some(Offer::new(work.preset, work.path))
                    }
                    (Choice::Open, _) => session.open_work(work),
                    _ => session.offer = Some(Offer::new(work.preset, work.path)),
                }
                self.cards = None;
            }
            None if modal.should_close() => self.cards = None,
            None => {}
        }
    }
}

enum Choice {
    Open,
    Apply,
    Discard,
}

fn show_cards(ui: &mut Ui, cards: &[Card], search: &str, columns: usize) -> Option<(usize, Choice)> {
    let matches = |Preset { name, description, scene, .. }: &Preset| {
        let text = format!("{name} {description} {}", scene.short_name()).to_lowercase();
        search.split_whitespace().all(|word| text.contains(word))
    };
    let found: Vec<(usize, &Card)> = cards.iter().enumerate().filter(|(_, card)| matches(&card.work.preset)).collect();
    if found.is_empty() {
        ui.weak("No preset has those words.");
    }
    let mut chosen = None;
    for group in found.chunk_by(|one, other| one.1.group == other.1.group) {
        ui.weak(GROUPS[group[0].1.group]);
        for row in group.chunks(columns) {
            ui.horizontal_top(|ui| {
                ui.spacing_mut().item_spacing.x = 2.0 * theme::GAP;
                row.iter().for_each(|&(index, card)| {
                    chosen = show_card(ui, card).map(|choice| (index, choice)).or(chosen.take())
                });
            });
        }
    }
    chosen
}

fn show_card(ui: &mut Ui, card: &Card) -> Option<Choice> {
    let (preset, size) =
        (&card.work.preset, vec2(CARD_WIDTH, CARD_WIDTH * thumbnails::SIZE[1] as f32 / thumbnails::SIZE[0] as f32));
    let (area, response) = ui.allocate_exact_size(size + vec2(0.0, TEXT_HEIGHT), Sense::click());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &preset.name));
    let place = egui::Rect::from_min_size(area.min, size);
    match &card.thumbnail {
        Some(thumbnail) => egui::Image::new(thumbnail).corner_radius(4).paint_at(ui, place),
        None => _ = ui.painter().rect_filled(place, 4, theme::WELL),
    }
    if response.hovered() || response.has_focus() {
        ui.painter().rect_stroke(place, 4, (2.0, theme::ACCENT), egui::StrokeKind::Inside);
    }

    let text = egui::UiBuilder::new()
        .max_rect(area.with_min_y(place.max.y + 4.0))
        .layout(egui::Layout::top_down(egui::Align::Min));
    let mut below = ui.new_child(text);
    below.shrink_clip_rect(area);
    below.add(Label::new(RichText::new(&preset.name).color(theme::TEXT_STRONG)).truncate());
    let buttons = below.horizontal(|ui| {
        let apply = ui.add(Button::new("Apply to my scene…").small());
        apply.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Apply {}", preset.name)));
        let is_discarded = card.kept.is_some()
            && ui.add(Button::new("Discard").small()).on_hover_text("Forgets these changes.").clicked();
        let is_applied =
            apply.on_hover_text("Takes its features, lights, stage or materials, and keeps the open scene.").clicked();
        is_discarded.then_some(Choice::Discard).or(is_applied.then_some(Choice::Apply))
    });
    let description =
        if preset.description.is_empty() { preset.scene.short_name() } else { preset.description.clone() };
    let mut lines = egui::text::LayoutJob::simple(
        description.clone(),
        egui::TextStyle::Small.resolve(ui.style()),
        theme::TEXT_WEAK,
        CARD_WIDTH,
    );
    lines.wrap.max_rows = 3;
    below.painter().galley(below.cursor().min, below.painter().layout_job(lines), theme::TEXT_WEAK);

    let place = card.work.path.as_ref().map(|path| format!("\n\n{}", path.display())).unwrap_or_default();
    let is_opened = response.on_hover_text(description + &place).clicked();
    buttons.inner.or(is_opened.then_some(Choice::Open))
}

/// Whether the settings differ from the preset, and how.
pub fn show_changes(ui: &mut Ui, session: &mut Session) {
    let is_unsaved = session.work().is_unsaved();
    let changes = if is_unsaved {
        crate::shot::changes_between(&session.work().origin, session.preset(), &session.status.schema)
    } else {
        Vec::new()
    };
    let title = match changes.len() {
        0 => "No changes".to_owned(),
        1 => "1 change".to_owned(),
        count => format!("{count} changes"),
    };
    let button =
        Button::new(RichText::new(title).color(if changes.is_empty() { theme::TEXT_WEAK } else { theme::ACCENT }))
            .frame(false);
    let response = ui.add(button).on_hover_text("How the settings differ from the preset, and its description.");
    egui::Popup::menu(&response).close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.set_width(theme::INSPECTOR_WIDTH);
        let label = ui.weak("Description");
        let mut description = session.preset().description.clone();
        if ui
            .add(TextEdit::multiline(&mut description).desired_rows(2).desired_width(f32::INFINITY))
            .labelled_by(label.id)
            .changed()
        {
            session.edit(Edit::Description(description));
        }
        ui.weak(format!("Changes from {}", session.work().origin.name));
        egui::ScrollArea::vertical()
            .max_height(theme::LAB_SIZE[1])
            .show(ui, |ui| changes.iter().for_each(|change| _ = ui.add(Label::new(change).wrap())));
        if ui.add_enabled(is_unsaved, Button::new("Revert all")).on_disabled_hover_text("Nothing differs.").clicked() {
            session.edit(Edit::Replace(Box::new(session.work().origin.clone())));
            ui.close();
        }
    });
}
