//! A swatch that opens a picker: a square and a strip to drag in, a hex code, and a temperature.

use eframe::egui::ecolor::HsvaGamma;
use eframe::egui::{
    self, Button, Color32, Mesh, Popup, PopupCloseBehavior, Response, Rgba, Sense, Stroke, TextEdit, Ui, Vec2, vec2,
};
use glam::{Mat3, Vec3};

use super::Scale;
use super::theme;
use crate::ui::widgets;

const WIDTH: f32 = 240.0;

/// What a colour alone does not tell, such as the hue of a grey.
#[derive(Clone)]
struct Picker {
    of: Vec3,
    hsv: HsvaGamma,
    hex: String,
    kelvin: f32,
}

fn shown(color: Vec3) -> Color32 {
    Rgba::from_rgb(color.x, color.y, color.z).into()
}

fn linear(color: impl Into<Rgba>) -> Vec3 {
    Vec3::from_slice(&color.into().to_array()).clamp(Vec3::ZERO, Vec3::ONE)
}

fn hex_of(color: Vec3) -> String {
    shown(color).to_hex()[..7].to_uppercase()
}

/// For a linear colour.
pub fn swatch(ui: &mut Ui, color: &mut Vec3) -> Response {
    let button = Button::new("").fill(shown(*color)).stroke(Stroke::new(1.0, theme::TEXT_FAINT));
    let (mut response, before) = (ui.add_sized([ui.available_width(), theme::ROW_HEIGHT], button), *color);
    let (id, hsv_of) = (response.id, |color: Vec3| HsvaGamma::from(Rgba::from_rgb(color.x, color.y, color.z)));
    Popup::menu(&response).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        let known = ui.data(|data| data.get_temp::<Picker>(id)).filter(|picker| picker.of == before);
        let mut picker =
            known.unwrap_or(Picker { of: before, hsv: hsv_of(before), hex: hex_of(before), kelvin: 6500.0 });
        ui.set_width(WIDTH);
        let hsv = picker.hsv;
        let shade =
            field(ui, "Shade", 150.0, vec2(hsv.s, 1.0 - hsv.v), |at| HsvaGamma { s: at.x, v: 1.0 - at.y, ..hsv });
        let hue = field(ui, "Hue", 16.0, vec2(hsv.h, 0.5), |at| HsvaGamma { h: at.x, s: 1.0, v: 1.0, a: 1.0 });
        if let Some(hsv) = shade.or(hue.map(|hue| HsvaGamma { h: hue.h, ..hsv })) {
            (*color, picker.hsv, picker.hex) = (linear(hsv), hsv, hex_of(linear(hsv)));
        }
        let typed = ui.horizontal(|ui| {
            let label = widgets::cell(ui, 46.0, |ui| ui.weak("Hex"));
            ui.add(TextEdit::singleline(&mut picker.hex))
                .labelled_by(label.id)
                .on_hover_text("In sRGB, such as #FF8800.")
                .changed()
        });
        if let (true, Ok(typed)) =
            (typed.inner, Color32::from_hex(&format!("#{}", picker.hex.trim().trim_start_matches('#'))))
        {
            *color = linear(typed.to_opaque());
            picker.hsv = hsv_of(*color);
        }
        let slid = ui.horizontal(|ui| {
            let (label, scale) = (widgets::cell(ui, 46.0, |ui| ui.weak("Kelvin")), Scale::logarithmic(1000.0, 15000.0));
            widgets::labelled_cell(ui, ui.available_width(), &label, |ui| {
                widgets::slider(ui, &mut picker.kelvin, scale)
            })
        });
        if slid.inner.on_hover_text("The colour of a glowing body: 2700 for a bulb, and 6500 for daylight.").changed() {
            *color = black_body(picker.kelvin);
            (picker.hsv, picker.hex) = (hsv_of(*color), hex_of(*color));
        }
        ui.data_mut(|data| data.insert_temp(id, Picker { of: *color, ..picker }));
    });
    if *color != before {
        response.mark_changed();
    }
    response
}

/// Paints `color_at` each place from 0 to 1, marks one, and returns the colour under a pressed pointer.
fn field(ui: &mut Ui, name: &str, height: f32, mark: Vec2, color_at: impl Fn(Vec2) -> HsvaGamma) -> Option<HsvaGamma> {
    const STEPS: u32 = 12;
    let (area, response) = ui.allocate_exact_size(vec2(WIDTH, height), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, name));
    let mut mesh = Mesh::default();
    for (row, column) in (0..=STEPS).flat_map(|row| (0..=STEPS).map(move |column| (row, column))) {
        let (share, index) = (vec2(column as f32, row as f32) / STEPS as f32, row * (STEPS + 1) + column);
        mesh.colored_vertex(area.lerp_inside(share), color_at(share).into());
        if row > 0 && column > 0 {
            mesh.add_triangle(index, index - 1, index - STEPS - 2);
            mesh.add_triangle(index, index - STEPS - 2, index - STEPS - 1);
        }
    }
    ui.painter().add(mesh);
    ui.painter().circle_stroke(area.lerp_inside(mark), 6.0, Stroke::new(3.0, theme::SHADE));
    ui.painter().circle_stroke(area.lerp_inside(mark), 6.0, Stroke::new(1.5, theme::TEXT_STRONG));
    response.interact_pointer_pos().map(|pointer| color_at((area.clamp(pointer) - area.min) / area.size()))
}

/// In linear Rec. 709 with its brightest channel at 1, by Krystek's fit (1985) of the Planckian locus.
fn black_body(kelvin: f32) -> Vec3 {
    let powers = Vec3::new(1.0, kelvin, kelvin * kelvin);
    let u = powers.dot(Vec3::new(0.860_117_8, 1.541_182e-4, 1.286_412e-7))
        / powers.dot(Vec3::new(1.0, 8.424_202e-4, 7.081_452e-7));
    let v = powers.dot(Vec3::new(0.317_399, 4.228_06e-5, 4.204_817e-8))
        / powers.dot(Vec3::new(1.0, -2.897_42e-5, 1.614_56e-7));
    let from_xyz = Mat3::from_cols_array(&[3.2406, -0.9689, 0.0557, -1.5372, 1.8758, -0.2040, -0.4986, 0.0415, 1.0570]);
    let color = (from_xyz * Vec3::new(3.0 * u, 2.0 * v, 4.0 - u - 10.0 * v)).max(Vec3::ZERO);
    color / color.max_element()
}

#[test]
fn a_bulb_has_the_colour_of_illuminant_a() {
    assert!(black_body(2856.0).abs_diff_eq(Vec3::new(1.0, 0.448, 0.126), 0.005), "{}", black_body(2856.0));
}
