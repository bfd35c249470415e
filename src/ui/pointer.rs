//! What a click or a drag on the picture means, other than moving the camera.

use eframe::egui::{Key, Rect, Response, Ui, pos2};

use super::magnifier::Place;
use super::session::Session;
use super::settings_panel::Tab;
use crate::abi::View;
use crate::render::Focus;
use crate::settings::{Camera, REGION};

/// What picking a focus opens a pinhole to, as a share of the distance, so that the focus shows.
const FIRST_APERTURE: f32 = 0.03;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Intent {
    #[default]
    Select,
    Focus,
    Region,
}

#[derive(Default)]
pub struct Pointer {
    pub intent: Intent,
    /// A pixel that was clicked, whose values have yet to come from the worker.
    asked: Option<([u32; 2], Intent)>,
    pub dragged_region: Option<Rect>,
}

impl Pointer {
    /// A button that sets the meaning of the next click or drag.
    pub fn toggle(&mut self, ui: &mut Ui, intent: Intent, label: &str) -> Response {
        let response = ui.add(eframe::egui::Button::new(label).selected(self.intent == intent));
        if response.clicked() {
            self.intent = if self.intent == intent { Intent::Select } else { intent };
        }
        response
    }

    pub fn prompt(&self) -> Option<&'static str> {
        match self.intent {
            Intent::Select => None,
            Intent::Focus => Some("Click the point that is to be sharp. Esc cancels."),
            Intent::Region => Some("Drag out the part to render. Esc cancels."),
        }
    }
}

/// In shares of the picture, unless it is all of it.
pub fn region(session: &Session) -> Option<Rect> {
    let [left, top, right, bottom] = REGION.map(|name| session.settings.number(name));
    Some(Rect::from_two_pos(pos2(left, top), pos2(right, bottom))).filter(|region| region.size() != [1.0, 1.0].into())
}

/// With `replays`, or with Ctrl, a click replays the pixel. Returns whether it has taken the drag.
pub fn follow(ui: &Ui, response: &Response, place: Place, replays: bool, session: &mut Session) -> bool {
    if ui.input(|input| input.key_pressed(Key::Escape)) {
        session.pointer = Pointer::default();
    }
    let intent = session.pointer.intent;
    if intent == Intent::Region {
        drag_region(ui, response, place, session);
        return true;
    }
    let hovered = response.hover_pos().filter(|pointer| place.rect.contains(*pointer) && !response.dragged());
    if let Some(at) = hovered.map(|pointer| place.pixel_at(pointer)) {
        session.request.watched_pixel = Some(at);
        if response.clicked() && intent == Intent::Select && (replays || ui.input(|input| input.modifiers.command)) {
            session.request.focus = Some(Focus::Pixel { at, sample: None });
        } else if response.clicked() {
            session.pointer = Pointer { asked: Some((at, intent)), ..Pointer::default() };
        }
    }
    // Outside the region, no sample ever tells what is there.
    let will_be_sampled = |[x, y]: [u32; 2]| {
        region(session).is_none_or(|region| {
            region.contains(pos2(x as f32 / place.size[0] as f32, y as f32 / place.size[1] as f32))
        })
    };
    session.pointer.asked = session.pointer.asked.filter(|&(at, _)| {
        will_be_sampled(at) && at[0] < place.size[0] && at[1] < place.size[1] && !response.dragged()
    });
    answer(session);
    false
}

fn answer(session: &mut Session) -> Option<()> {
    let (at, intent) = session.pointer.asked?;
    session.request.watched_pixel = Some(at);
    let (_, values) =
        session.status.pixel.clone().filter(|(read, values)| *read == at && values[View::Samples as usize].x > 0.0)?;
    session.pointer.asked = None;

    let (scene, dressing) = session.status.scene.clone()?;
    let [object, material] = dressing.names_of_part((values[View::Object as usize].y as usize).checked_sub(1)?)?;
    if intent == Intent::Focus {
        let (camera, focus) = (session.camera()?, scene.in_file(values[View::Position as usize]));
        let aperture = if camera.aperture > 0.0 {
            camera.aperture
        } else {
            FIRST_APERTURE * camera.position.distance(focus) as f32
        };
        session.request.preset.camera = Some(Camera { focus: Some(focus), aperture, ..camera });
    } else {
        session.selection.select(object, material);
        session.tab = Tab::Look;
    }
    Some(())
}

fn drag_region(ui: &Ui, response: &Response, place: Place, session: &mut Session) {
    let share = |point| ((place.rect.clamp(point) - place.rect.min) / place.rect.size()).to_pos2();
    if let (true, Some(start), Some(end)) =
        (response.dragged(), ui.input(|input| input.pointer.press_origin()), response.interact_pointer_pos())
    {
        session.pointer.dragged_region = Some(Rect::from_two_pos(share(start), share(end)));
    }
    if let Some(region) = session.pointer.dragged_region.take_if(|_| response.drag_stopped()) {
        for (name, edge) in REGION.into_iter().zip([region.min.x, region.min.y, region.max.x, region.max.y]) {
            session.set(name, (f64::from(edge) * 1e4).round() / 1e4);
        }
        session.pointer.intent = Intent::Select;
    }
}
