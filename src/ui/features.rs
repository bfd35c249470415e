//! A card for each experimental feature: what it is for, its switch, what it costs, and its own settings.

use std::collections::{BTreeMap, BTreeSet};

use eframe::egui::{Align, Frame, Label, Layout, RichText, Ui};

use super::session::Session;
use super::timed::Timed;
use super::widgets::theme;
use super::{settings_panel, widgets};
use crate::compare::ratio_text;
use crate::document::Edit;
use crate::explorer::{Request, Runner};
use crate::settings::{Asset, ObjectOverride, Preset, Setting, Table, Tier, Value};

const SUBDIVISION: &str = "Subdivision";
const MEASURED_SECONDS: f64 = 0.5;
const SHOWN_SECONDS: f64 = 4.0;

struct Feature {
    title: String,
    purpose: String,
    is_on: bool,
    is_biased: bool,
    /// What its switch does now.
    switch: Edit,
    /// The setting and value that its own settings need.
    key: Option<(String, Value)>,
}

fn features(session: &Session) -> Vec<Feature> {
    let (schema, values) = (session.settings.schema(), session.settings.table());
    let card = |(name, on): (String, Value), title: String, purpose: &str, is_biased: bool| {
        let is_on = values[&name] == on;
        let switch = if is_on { Edit::reset(&name) } else { Edit::set(&name, on.clone()).with_experimental() };
        Feature { title, purpose: purpose.to_owned(), is_on, is_biased, switch, key: Some((name, on)) }
    };
    let experimental = schema.features.iter().filter(|feature| feature.is.tier == Tier::Experimental);
    let mut folders: Vec<_> = experimental.collect();
    // Those that change the look come first, and those that change the truth come last.
    folders.sort_by_key(|feature| (feature.is.biased, feature.is.choice_of.is_some()));
    let folders = folders.into_iter().map(|one| card(one.switch(), one.title(), &one.is.purpose, one.is.biased));
    let loose = schema.iter().filter(|setting| is_a_switch(setting) && setting.feature.is_none());
    let loose =
        loose.map(|setting| card((setting.name.clone(), true.into()), setting.label.clone(), &setting.help, false));
    folders.chain(loose).chain([subdivision(session)]).collect()
}

pub fn is_a_switch(setting: &Setting) -> bool {
    setting.tier == Tier::Experimental && setting.default.is_bool() && setting.needs.is_empty()
}

/// It is for the selected object, or else for the first.
fn subdivision(session: &Session) -> Feature {
    let objects = &session.preset().objects;
    let at_level = |name: &String, subdivision: u32| {
        Edit::Object(name.clone(), ObjectOverride { subdivision, ..objects.get(name).cloned().unwrap_or_default() })
    };
    let subdivided: Vec<&String> =
        objects.iter().filter(|(_, object)| object.subdivision > 0).map(|(name, _)| name).collect();
    let is_on = !subdivided.is_empty() && session.settings.is_experimental();
    let own = session.status.scene.iter().flat_map(|(scene, _)| &scene.objects).map(|object| &object.name);
    let chosen = own.clone().find(|name| **name == session.selection.object).or(own.clone().next());
    let switch = match is_on {
        true => Edit::Several(subdivided.iter().map(|name| at_level(name, 0)).collect()),
        false => {
            Edit::Several(chosen.filter(|_| subdivided.is_empty()).map(|name| at_level(name, 1)).into_iter().collect())
                .with_experimental()
        }
    };
    Feature {
        title: SUBDIVISION.to_owned(),
        purpose: "Smooths the selected object's mesh.".to_owned(),
        is_on,
        is_biased: false,
        switch,
        key: None,
    }
}

/// Samples a second, by the titles of the features that are on.
type Speeds = BTreeMap<BTreeSet<String>, f64>;

/// A feature is measured soon after it is switched, when both of its builds have been compiled anyway.
#[derive(Default)]
pub struct Features {
    speeds: Speeds,
    /// The scene and the device that they hold for.
    measured_on: Option<(Asset, String)>,
    measurement: Timed<Speeds>,
    last_switched: Option<String>,
}

fn titles_on(features: &[Feature]) -> BTreeSet<String> {
    features.iter().filter(|feature| feature.is_on).map(|feature| feature.title.clone()).collect()
}

fn toggled(on: &BTreeSet<String>, title: &str) -> BTreeSet<String> {
    on ^ &BTreeSet::from([title.to_owned()])
}

impl Features {
    /// At the start of a frame.
    pub fn receive(&mut self, session: &mut Session) {
        self.measurement.receive(session);
        let place = session.status.device.as_ref().map(|device| (session.preset().scene.clone(), device.id.clone()));
        if std::mem::replace(&mut self.measured_on, place) != self.measured_on {
            self.speeds.clear();
            self.measurement.stop(session);
        }
        self.speeds.extend(self.measurement.latest.take().into_iter().flatten());

        // The user sees the picture first.
        let (status, progress) = (&session.status, session.status.progress);
        let has_shown = progress.seconds > if progress.end.is_some() { MEASURED_SECONDS } else { SHOWN_SECONDS };
        let is_free =
            status.activity.is_none() && !session.is_timing && !session.request.is_paused && session.is_current();
        if let Some(title) = self.last_switched.take_if(|_| has_shown && is_free) {
            self.measure(session, |feature| feature.title == title);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let features = features(session);
        let on = titles_on(&features);
        for feature in &features {
            let speeds = self.speeds.get(&on).zip(self.speeds.get(&toggled(&on, &feature.title)));
            let cost = speeds.map(|(now, other)| if feature.is_on { other / now } else { now / other });
            Frame::new().fill(theme::CARD).corner_radius(6).inner_margin(8).show(ui, |ui| {
                if card(ui, session, feature, cost) && cost.is_none() {
                    self.last_switched = Some(feature.title.clone());
                }
            });
        }
        ui.horizontal(|ui| {
            let help =
                "Renders this view for a moment with each feature switched over. Each may have to be compiled first.";
            if self.measurement.button(ui, session, "Measure the costs", help, None) {
                self.measure(session, |_| true);
            }
            if self.measurement.is_running() {
                ui.weak("Measuring…");
            }
        });
    }

    fn measure(&mut self, session: &mut Session, is_wanted: impl Fn(&&Feature) -> bool) {
        let features = &features(session);
        let (config, request, on) =
            (session.config.clone(), session.request_for(&session.current_version()), titles_on(features));
        let switched = |feature: &Feature| {
            let mut preset: Preset = request.preset.clone();
            feature.switch.clone().apply_to(&mut preset);
            (toggled(&on, &feature.title), Request { preset, ..request.clone() })
        };
        let trials: Vec<_> = [(on.clone(), request.clone())]
            .into_iter()
            .chain(features.iter().filter(is_wanted).map(switched))
            .collect();
        self.measurement.start(session, move |on_progress| {
            let (mut runner, mut speeds, mut samples) = (Runner::start(&config, &trials[0].1), Speeds::new(), None);
            for (titles, request) in trials {
                runner.request = Runner::plain(&request.with([("adaptive", false.into())]));
                // Later samples are quicker, so each takes as many as the first.
                let pulse = &mut || on_progress(None);
                let frame = match samples {
                    None => runner.render_for(Table::new(), MEASURED_SECONDS, pulse)?,
                    Some(samples) => runner.render(Table::new(), samples, pulse)?.map_err(anyhow::Error::msg)?,
                };
                samples = Some(frame.progress.sample_limit);
                speeds.insert(titles, frame.progress.mean_speed());
                on_progress(Some(&speeds))?;
            }
            Ok(speeds)
        });
    }
}

/// `cost` is the time of a sample with the feature, over that without. Returns whether it was switched.
fn card(ui: &mut Ui, session: &mut Session, feature: &Feature, cost: Option<f64>) -> bool {
    let mut is_switched = false;
    ui.horizontal(|ui| {
        ui.label(RichText::new(&feature.title).color(if feature.is_on { theme::EXPERIMENTAL } else { theme::TEXT_STRONG }));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let help = if feature.is_on { "Turns it off." } else { "Turns it on, and switches to the experimental feature set." };
            if widgets::toggle(ui, feature.is_on, &feature.title).on_hover_text(help).clicked() {
                session.edit(feature.switch.clone());
                is_switched = true;
            }
            let text = cost.map_or("cost ?".to_owned(), |cost| format!("{}x time", ratio_text(cost)));
            let help = "How long a sample takes with it, against without, on this device and scene. Switch it over or measure to find out. Compare tells whether it pays.";
            ui.label(RichText::new(text).small().color(if cost.is_some() { theme::TEXT } else { theme::TEXT_FAINT })).on_hover_text(help);
        });
    });
    let mut purpose = feature.purpose.clone();
    if let (Some(("subsurface", _)), Some((_, dressing))) =
        (feature.key.as_ref().map(|(name, on)| (name.as_str(), on)), &session.status.scene)
    {
        purpose += &match (dressing.subsurface_materials.len(), feature.is_on) {
            (0, true) => " No material here uses it yet: click an object, and choose one under Ready-made.".to_owned(),
            (count @ 1.., false) => format!(" {count} of this scene's materials would use it."),
            _ => String::new(),
        };
    }
    ui.add(Label::new(RichText::new(purpose).small().weak()).wrap());
    if feature.is_biased {
        ui.label(RichText::new("It is biased").small().color(theme::EXPERIMENTAL)).on_hover_text(
            "However many samples it takes, the picture differs from the true one. Compare shows by how much.",
        );
    }
    let schema = session.settings.schema().clone();
    if let Some((name, on)) = feature.key.as_ref().filter(|_| feature.is_on) {
        schema
            .iter()
            .filter(|setting| setting.needs.get(name) == Some(on) && !setting.is_knob())
            .for_each(|setting| settings_panel::row(ui, session, setting));
    }
    is_switched
}
