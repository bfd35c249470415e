//! What a click or a drag on the picture means, other than moving the camera.

use eframe::egui::{Key, Rect, Response, Ui, pos2};

use super::magnifier::Place;
use crate::abi::View;
use crate::document::Edit;
use crate::render::Focus;
use crate::settings::{Camera, REGION};
use crate::ui::app::Workspace;
use crate::ui::code::inspector::value_of;
use crate::ui::look::Tab;
use crate::ui::session::Session;

/// What picking a focus opens a pinhole to, as a share of the distance, so that the focus shows.
const FIRST_APERTURE: f32 = 0.03;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Intent {
    #[default]
    Select,
    Focus,
    Region,
    Crop,
}

#[derive(Default)]
pub struct Pointer {
    pub intent: Intent,
    /// A pixel that was clicked, whose values have yet to come from the worker.
    asked: Option<([u32; 2], Intent)>,
    pub dragged_region: Option<Rect>,
    /// For a figure, in shares of the picture.
    pub crops: Vec<Rect>,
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
            Intent::Crop => Some("Drag out a part for the figure to enlarge. Esc cancels."),
        }
    }
}

/// In shares of the picture, unless it is all of it.
pub fn region(session: &Session) -> Option<Rect> {
    let [left, top, right, bottom] = REGION.map(|name| session.settings.number(name));
    Some(Rect::from_two_pos(pos2(left, top), pos2(right, bottom))).filter(|region| region.size() != [1.0, 1.0].into())
}

pub fn is_picking(session: &Session) -> bool {
    session.pointer.intent != Intent::Select
}

/// In the Code workspace, or with Ctrl, a click replays the pixel. Returns whether it has taken the drag.
pub fn follow(ui: &Ui, response: &Response, place: Place, session: &mut Session) -> bool {
    if ui.input(|input| input.key_pressed(Key::Escape)) {
        (session.pointer.intent, session.pointer.asked, session.pointer.dragged_region) = Default::default();
    }
    let (intent, replays) = (session.pointer.intent, session.workspace == Workspace::Code);
    if matches!(intent, Intent::Region | Intent::Crop) {
        drag_region(ui, response, place, session);
        return true;
    }
    if session.workspace == Workspace::Compare {
        return false;
    }
    let hovered = response.hover_pos().filter(|pointer| place.rect.contains(*pointer) && !response.dragged());
    if let Some(at) = hovered.map(|pointer| place.pixel_at(pointer)) {
        session.request.watched_pixel = Some(at);
        if response.clicked() && intent == Intent::Select && (replays || ui.input(|input| input.modifiers.command)) {
            session.request.focus = Some(Focus::Pixel { at, sample: None });
        } else if response.clicked() {
            (session.pointer.asked, session.pointer.intent) = (Some((at, intent)), Intent::Select);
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
        session.status.pixel.clone().filter(|(read, values)| *read == at && value_of(View::SAMPLES, values).x > 0.0)?;
    session.pointer.asked = None;

    let (scene, dressing) = session.status.scene.clone()?;
    let part = (value_of(View::OBJECT, &values).y as usize).checked_sub(1);
    let [object, material] =
        part.and_then(|part| dressing.names_of_part(part)).or((intent == Intent::Select).then_some([""; 2]))?;
    if intent == Intent::Focus {
        let (camera, focus) =
            (session.camera()?, session.before_camera(scene.in_file(value_of(View::POSITION, &values))));
        let aperture = if camera.aperture > 0.0 {
            camera.aperture
        } else {
            FIRST_APERTURE * camera.position.distance(focus) as f32
        };
        session.edit(Edit::Camera(Some(Camera { focus: Some(focus), aperture, ..camera })));
    } else {
        session.selection.select(object, material);
        session.tab = Tab::Objects;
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
        if std::mem::take(&mut session.pointer.intent) == Intent::Crop {
            return session.pointer.crops.extend(Some(region).filter(|crop| crop.area() > 0.0));
        }
        for (name, edge) in REGION.into_iter().zip([region.min.x, region.min.y, region.max.x, region.max.y]) {
            session.set(name, (f64::from(edge) * 1e4).round() / 1e4);
        }
    }
}
