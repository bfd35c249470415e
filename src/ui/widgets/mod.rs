//! The rows that the panels are made of.

pub mod charts;
pub mod color;
pub mod theme;

use eframe::egui::{
    self, Align, Button, CollapsingHeader, DragValue, Label, Layout, Response, RichText, Slider, SliderClamping, Ui,
    WidgetText, vec2,
};

pub fn section(ui: &mut Ui, title: &str, starts_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(RichText::new(title).color(theme::TEXT_STRONG))
        .default_open(starts_open)
        .show_unindented(ui, contents);
    ui.separator();
}

/// Exactly `width` wide, whatever is put in it.
pub fn cell<R>(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui) -> R) -> R {
    let (_, rect) = ui.allocate_space(vec2(width, theme::ROW_HEIGHT));
    contents(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect).layout(Layout::left_to_right(Align::Center))))
}

fn current_label() -> egui::Id {
    egui::Id::unique("current label")
}

/// Screen readers get the label for the control, and for a slider's rail beside it.
pub fn labelled_cell(ui: &mut Ui, width: f32, label: &Response, control: impl FnOnce(&mut Ui) -> Response) -> Response {
    ui.data_mut(|data| data.insert_temp(current_label(), label.id));
    cell(ui, width, control).labelled_by(label.id)
}

/// A label, a control, and a reset button that shows if `is_changed`. Returns whether that was pressed.
pub fn control_row(
    ui: &mut Ui,
    label: impl Into<RichText>,
    help: &str,
    is_changed: bool,
    control: impl FnOnce(&mut Ui) -> Response,
) -> bool {
    let label: RichText = label.into();
    let name = label.text().to_owned();
    let row = ui.horizontal(|ui| {
        let label = cell(ui, theme::LABEL_WIDTH, |ui| ui.add(Label::new(label).truncate())).on_hover_text(help);
        let width = ui.available_width() - theme::ROW_HEIGHT;
        labelled_cell(ui, width, &label, control).on_hover_text(help).on_disabled_hover_text(help);
        is_changed && reset_button(ui, &name).clicked()
    });
    row.inner
}

pub fn reset_button(ui: &mut Ui, what: &str) -> Response {
    let name = format!("Reset {what}");
    let response = ui.add(Button::new(RichText::new("↺").weak()).frame(false));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, &name));
    response.on_hover_text(name)
}

/// A drop-down list that fills the rest of the row.
pub fn choice(ui: &mut Ui, id: &str, selected: impl Into<WidgetText>, items: impl FnOnce(&mut Ui)) -> Response {
    egui::ComboBox::from_id_salt(id)
        .width(ui.available_width())
        .height(theme::LAB_SIZE[1])
        .truncate()
        .selected_text(selected)
        .show_ui(ui, items)
        .response
}

pub fn fact_row(ui: &mut Ui, label: &str, value: impl Into<WidgetText>) {
    ui.horizontal_top(|ui| {
        cell(ui, theme::LABEL_WIDTH - 2.0 * theme::GAP, |ui| {
            ui.add(Label::new(RichText::new(label).weak()).truncate())
        });
        ui.vertical(|ui| {
            ui.add_space(3.0);
            ui.add(Label::new(value).wrap().selectable(true));
        });
    });
}

/// Long text that scrolls, of which only the visible lines are laid out.
pub fn lines<'a>(ui: &mut Ui, id: &str, follows_the_end: bool, count: usize, line: impl Fn(usize) -> &'a str) {
    let height = ui.text_style_height(&egui::TextStyle::Monospace);
    let is_diff = count > 0 && line(0).starts_with("--- a/");
    ui.spacing_mut().item_spacing.y = 1.0;
    egui::ScrollArea::both().id_salt(id).auto_shrink(false).stick_to_bottom(follows_the_end).show_rows(
        ui,
        height,
        count,
        |ui, visible| {
            for index in visible {
                let text = line(index);
                let color = match text.chars().next().filter(|_| is_diff) {
                    Some('+') => theme::GOOD,
                    Some('-') => theme::ERROR,
                    Some('@') => theme::ACCENT,
                    _ => theme::TEXT,
                };
                ui.add(Label::new(RichText::new(text).monospace().color(color)).extend().selectable(true));
            }
        },
    );
}

/// A floating window of long text.
#[derive(Default)]
pub struct TextWindow(Option<(String, Vec<String>)>);

impl TextWindow {
    pub fn open(&mut self, title: &str, text: &str) {
        self.0 = Some((title.to_owned(), text.lines().map(str::to_owned).collect()));
    }

    pub fn show(&mut self, context: &egui::Context) {
        let Some((title, text)) = &self.0 else { return };
        let mut is_open = true;
        floating(title, context).open(&mut is_open).default_size([860.0, 520.0]).show(context, |ui| {
            if ui.button("Copy all").on_hover_text("To the clipboard.").clicked() {
                context.copy_text(text.join("\n"));
            }
            lines(ui, title, false, text.len(), |index| &text[index]);
        });
        self.0.take_if(|_| !is_open);
    }
}

/// A window that first opens in the middle.
pub fn floating<'a>(title: &str, context: &egui::Context) -> egui::Window<'a> {
    egui::Window::new(title.to_owned())
        .collapsible(false)
        .pivot(egui::Align2::CENTER_CENTER)
        .default_pos(context.content_rect().center())
}

pub fn paragraph(ui: &mut Ui, text: impl Into<RichText>) {
    ui.add(Label::new(text.into()).wrap().selectable(true));
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub range: [f64; 2],
    pub is_logarithmic: bool,
    pub step: Option<f64>,
    pub unit: &'static str,
}

impl Scale {
    pub const SHARE: Self = Self::even(0.0, 1.0);

    pub const fn even(low: f32, high: f32) -> Self {
        Self { range: [low as f64, high as f64], is_logarithmic: false, step: None, unit: "" }
    }

    pub const fn degrees(low: f32, high: f32) -> Self {
        Self { unit: "°", ..Self::even(low, high) }
    }

    pub const fn logarithmic(low: f32, high: f32) -> Self {
        Self { is_logarithmic: true, ..Self::even(low, high) }
    }
}

/// Whole digits are all kept.
fn significant(value: f64, digits: usize) -> String {
    let rounded =
        if value.abs() < 1000.0 { format!("{value:.*e}", digits - 1).parse().unwrap_or(value) } else { value.round() };
    rounded.to_string()
}

/// It takes a decimal comma. "1,024" may mean thousands, so only a count accepts that.
pub fn number_field<T: egui::emath::Numeric>(number: &mut T) -> DragValue<'_> {
    DragValue::new(number).custom_parser(|text| {
        let text = text.replace(char::is_whitespace, "").replace('−', "-");
        let is_grouped = !text.trim_start_matches('-').starts_with('0')
            && text.split_once(',').is_some_and(|(_, rest)| rest.split(',').all(|group| group.len() == 3));
        match is_grouped {
            true => text.replace(',', "").parse().ok().filter(|_| T::INTEGRAL),
            false => text.replace(',', ".").parse().ok(),
        }
    })
}

/// A rail and a number, which fill the rest of the row.
pub fn slider<T: egui::emath::Numeric>(ui: &mut Ui, number: &mut T, scale: Scale) -> Response {
    let [low, high] = scale.range;
    let range = T::from_f64(low)..=T::from_f64(high);
    ui.spacing_mut().slider_width = ui.available_width() - theme::NUMBER_WIDTH - ui.spacing().item_spacing.x;
    let rail = Slider::new(number, range.clone())
        .clamping(SliderClamping::Edits)
        .logarithmic(scale.is_logarithmic)
        .show_value(false);
    let rail = ui.add(rail.smallest_positive(if T::INTEGRAL { 1.0 } else { (high * 1e-4).min(0.1) }));
    let rail = rail.labelled_by(ui.data(|data| data.get_temp(current_label())).unwrap_or(egui::Id::NULL));

    let speed = if let Some(step) = scale.step {
        step / 8.0
    } else if scale.is_logarithmic {
        (number.to_f64() * 0.01).max(if T::INTEGRAL { 0.1 } else { (high * 1e-5).min(0.1) })
    } else {
        (high - low) / 500.0
    };
    // Typing 2048 must not render 2, 20 and 204 on the way.
    let field = number_field(number)
        .range(range)
        .suffix(scale.unit)
        .speed(speed)
        .update_while_editing(false)
        .clamp_existing_to_range(false);
    ui.spacing_mut().button_padding.x = 2.0;
    let digits = |value: f64, _| {
        significant(
            value,
            if T::INTEGRAL {
                10
            } else if scale.unit.is_empty() {
                4
            } else {
                3
            },
        )
    };
    ui.add_sized([theme::NUMBER_WIDTH, theme::ROW_HEIGHT], field.custom_formatter(digits)) | rail
}

/// In metres, which is the unit of glTF.
pub fn length(ui: &mut Ui, metres: &mut f32, scale: Scale) -> Response {
    slider(ui, metres, Scale { unit: " m", ..scale })
}

/// A number with no rail, for one whose exact value matters more than its size.
pub fn plain_number<T: egui::emath::Numeric>(
    ui: &mut Ui,
    number: &mut T,
    [low, high]: [f64; 2],
    unit: &str,
) -> Response {
    let field =
        number_field(number).range(low..=high).suffix(unit).update_while_editing(false).clamp_existing_to_range(false);
    ui.add_sized([ui.available_width(), theme::ROW_HEIGHT], field.custom_formatter(|value, _| significant(value, 4)))
}

/// A switch that slides, for a feature's card.
pub fn toggle(ui: &mut Ui, is_on: bool, name: &str) -> Response {
    let (area, response) = ui.allocate_exact_size(vec2(34.0, 18.0), egui::Sense::click());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::CheckBox, ui.is_enabled(), is_on, name));
    let off = if response.hovered() { theme::TEXT_FAINT } else { theme::CONTROL_HOVERED };
    ui.painter().rect_filled(area, 9.0, if is_on { theme::EXPERIMENTAL } else { off });
    let knob = area.left_center() + vec2(9.0 + 16.0 * ui.ctx().animate_bool(response.id, is_on), 0.0);
    ui.painter().circle_filled(knob, 6.5, if is_on { theme::PANEL } else { theme::TEXT });
    response
}

pub fn point(ui: &mut Ui, point: &mut glam::DVec3, speed: f32) -> Response {
    ui.spacing_mut().button_padding.x = 2.0;
    let width = (ui.available_width() - 2.0 * ui.spacing().item_spacing.x) / 3.0;
    let [x, y, z] = [0, 1, 2].map(|axis| {
        ui.add_sized(
            [width, theme::ROW_HEIGHT],
            number_field(&mut point[axis])
                .speed(speed)
                // At map coordinates, three digits would round a typed point by kilometres.
                .custom_formatter(move |value, _| {
                    format!(
                        "{:.*}",
                        (-speed.log10()).clamp(0.0, 9.0) as usize,
                        if value.abs() < f64::from(speed) / 2.0 { 0.0 } else { value }
                    )
                })
                .update_while_editing(false),
        )
    });
    x | y | z
}

/// A [`control_row`] for a value whose reset is `usual`.
pub fn value_row<T: PartialEq>(
    ui: &mut Ui,
    label: impl Into<RichText>,
    help: &str,
    value: &mut T,
    usual: T,
    control: impl FnOnce(&mut Ui, &mut T) -> Response,
) {
    if control_row(ui, label, help, *value != usual, |ui| control(ui, value)) {
        *value = usual;
    }
}

pub fn switch(ui: &mut Ui, is_on: &mut bool) -> Response {
    ui.checkbox(is_on, "")
}
