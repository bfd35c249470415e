//! One sample's records, as vertices with named values.

use std::fmt;

use glam::{Vec3, Vec4};
use indexmap::IndexMap;

use crate::abi::{DebugRecord, FORMAT_INT, FORMAT_UINT, MOST_RECORDS, NONE, PathStage};
use crate::scene::Dressing;
use crate::settings::Schema;
use crate::source::{Site, ToolKind, Tools};

#[derive(Clone, Debug)]
pub enum Datum {
    Floats(Vec<f32>),
    Integer(i64),
    Text(String),
}

impl Datum {
    fn is_finite(&self) -> bool {
        !matches!(self, Self::Floats(floats) if floats.iter().any(|float| !float.is_finite()))
    }

    /// By more than the rounding of another build.
    fn differs_from(&self, other: &Self) -> bool {
        let (Self::Floats(a), Self::Floats(b)) = (self, other) else { return self.to_string() != other.to_string() };
        let tolerance =
            1e-6 + 2e-4 * a.iter().filter(|float| float.is_finite()).fold(0.0, |most, float| float.abs().max(most));
        let is_same = |(a, b): (&f32, &f32)| a == b || (a - b).abs() <= tolerance || (a.is_nan() && b.is_nan());
        a.len() != b.len() || !a.iter().zip(b).all(is_same)
    }

    /// JSON has no numbers that are not finite, so those are text.
    pub fn json(&self) -> serde_json::Value {
        let number = |float: &f32| if float.is_finite() { f64::from(*float).into() } else { float.to_string().into() };
        match self {
            Self::Floats(floats) if floats.len() == 1 => number(&floats[0]),
            Self::Floats(floats) => floats.iter().map(number).collect::<Vec<serde_json::Value>>().into(),
            Self::Integer(integer) => (*integer).into(),
            Self::Text(text) => text.as_str().into(),
        }
    }
}

impl From<Vec3> for Datum {
    fn from(vector: Vec3) -> Self {
        Self::Floats(vector.to_array().into())
    }
}

impl fmt::Display for Datum {
    /// Floats have five digits.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = |float: &f32| match float.abs() {
            0.0 => "0".to_owned(),
            size @ 1e-3..1e5 => format!("{float:.*}", (4 - size.log10().floor() as i32).clamp(0, 5) as usize),
            _ => format!("{float:.3e}"),
        };
        match self {
            Self::Floats(floats) => write!(out, "{}", floats.iter().map(text).collect::<Vec<_>>().join(" ")),
            Self::Integer(integer) => write!(out, "{integer}"),
            Self::Text(text) => write!(out, "{text}"),
        }
    }
}

pub struct Entry {
    pub datum: Datum,
    pub stage: PathStage,
    /// The line that recorded it.
    pub site: Site,
}

pub struct Vertex {
    pub stage: PathStage,
    /// The one before it. Every branch goes back to the camera's.
    pub parent: Option<usize>,
    pub entries: IndexMap<String, Entry>,
}

impl Vertex {
    pub fn vector(&self, name: &str) -> Option<Vec3> {
        let Datum::Floats(floats) = &self.entries.get(name)?.datum else { return None };
        Some(Vec3::from_array(floats.as_slice().try_into().ok()?))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.entries.get(name).map(|entry| entry.datum.to_string())
    }

    /// What the value `name` was in the `earlier` vertex, if that differs.
    pub fn change_from(&self, earlier: Option<&Self>, name: &str) -> Option<String> {
        match earlier.and_then(|earlier| earlier.entries.get(name)) {
            Some(was) => was.datum.differs_from(&self.entries.get(name)?.datum).then(|| was.datum.to_string()),
            None => Some("not there".to_owned()),
        }
    }

    /// Such as "surface, Floor, diffuse".
    pub fn title(&self) -> String {
        let facts = ["object", "lobe"].into_iter().filter_map(|name| self.text(name));
        [self.stage.0.into()].into_iter().chain(facts).collect::<Vec<_>>().join(", ")
    }

    /// Emission and the light sample add up to one contribution. Any other name that comes again is numbered.
    fn add(&mut self, name: &str, mut entry: Entry) {
        if let (Some(earlier), "contribution", Datum::Floats(more)) = (self.vector(name), name, &mut entry.datum) {
            more.iter_mut().zip(earlier.to_array()).for_each(|(more, earlier)| *more += earlier);
            if earlier.is_finite() {
                self.entries.shift_remove(name);
                self.entries.insert(name.to_owned(), entry);
            }
            return;
        }
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let is_free = |name: &String| !self.entries.contains_key(name) && !["stage", "parent"].contains(&name.as_str());
        self.entries.extend([name.to_owned()].into_iter().chain(numbered).find(is_free).map(|name| (name, entry)));
    }
}

/// The first value of a path that is not finite.
pub struct Origin<'a> {
    pub vertex: usize,
    pub name: &'a str,
    pub entry: &'a Entry,
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { vertex, name, entry: Entry { datum, stage, site } } = self;
        let stage = stage.0;
        write!(
            out,
            "It arose in the {stage} stage of vertex {vertex}: {name} is {datum} at {}:{}.",
            site.file, site.line
        )
    }
}

pub struct Path {
    pub sample: u32,
    pub vertices: Vec<Vertex>,
    /// There was no room for all its records.
    pub is_cut_short: bool,
}

impl Path {
    pub(super) fn new(
        sample: u32,
        records: &[DebugRecord],
        tools: &Tools,
        schema: &Schema,
        dressing: &Dressing,
    ) -> Self {
        let mut vertices: Vec<Vertex> = Vec::new();
        // What the intersect stage records belongs to the vertex that it finds.
        let (mut waiting, mut has_finished) = (Vec::new(), false);
        for record in records {
            let Some(stage) = schema.pipeline.stages.get(record.stage as usize).map(|one| one.stage()) else {
                continue;
            };
            if let Some(site) = tools.sites.get(record.site as usize) {
                let entry = |(name, datum)| (name, Entry { datum, stage, site: site.clone() });
                waiting.extend(read(record, site, tools, schema, dressing).into_iter().map(entry));
            } else if stage == PathStage::FINISH {
                has_finished = true;
            } else if !matches!(stage, PathStage::INTERSECT | PathStage::SHADOW) {
                let parent = if std::mem::take(&mut has_finished) { Some(0) } else { vertices.len().checked_sub(1) };
                vertices.push(Vertex { stage, parent, entries: IndexMap::new() });
            }
            if let Some(vertex) = vertices.last_mut().filter(|_| stage != PathStage::INTERSECT) {
                waiting.drain(..).for_each(|(name, entry)| vertex.add(name, entry));
            }
        }
        Self { sample, vertices, is_cut_short: records.len() + 1 >= MOST_RECORDS as usize }
    }

    pub(super) fn first_invalid(&self) -> Option<Origin<'_>> {
        self.vertices.iter().enumerate().find_map(|(vertex, Vertex { entries, .. })| {
            entries.iter().find(|(_, entry)| !entry.datum.is_finite()).map(|(name, entry)| Origin {
                vertex,
                name,
                entry,
            })
        })
    }
}

fn read<'a>(
    record: &DebugRecord,
    site: &'a Site,
    tools: &Tools,
    schema: &Schema,
    dressing: &Dressing,
) -> Vec<(&'a str, Datum)> {
    let (name, index) = (site.name.as_str(), record.integer as usize);
    let text = |text: &str| Datum::Text(text.to_owned());
    match (site.kind, record.format, name, dressing.names_of_part(index)) {
        (ToolKind::End, ..) => vec![("end", text(name))],
        (ToolKind::Assert, ..) => vec![("failed", text(name))],
        (_, FORMAT_UINT, "part", Some([object, material])) => {
            vec![("object", text(object)), ("material", text(material))]
        }
        (_, FORMAT_UINT, "lobe", _) if index < schema.lobes.len() => vec![(name, text(&schema.lobes[index].name))],
        (_, FORMAT_UINT, "light", Some([object, _])) => vec![(name, text(object))],
        (_, FORMAT_UINT, "light", None) if record.integer == NONE => vec![(name, text("the environment"))],
        (_, FORMAT_INT | FORMAT_UINT, ..) => {
            let number =
                if record.format == FORMAT_INT { record.integer.cast_signed().into() } else { record.integer.into() };
            vec![(name, tools.enum_members(name).get(index).map_or(Datum::Integer(number), |member| text(member)))]
        }
        (_, floats, ..) => {
            vec![(name, Datum::Floats(Vec4::to_array(&record.numbers).into_iter().take(floats as usize).collect()))]
        }
    }
}
