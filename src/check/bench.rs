//! What the self-tests share: a device, its general builds, and ways to measure a picture.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use glam::{Affine3A, DVec3, Vec3, vec3};

use super::{LobePlot, Plan};
use crate::abi::{Material, View};
use crate::device::{self, DeviceInfo, Entry, Recipe};
use crate::image::Picture;
use crate::render::{Job, Renderer};
use crate::scene::{Dressing, Environment, Model, Primitive, Scene, shapes};
use crate::settings::{Camera, ObjectOverride, Overrides, Schema, Table, Value};

/// Tests start from these. A test's own settings come after them, as `name=value` with spaces between.
const PLAIN: &str = "adaptive=false filter=box width=24 height=24 samples=64 max_bounces=256";

/// The error of a mean comes from independent runs, because the samples within one are correlated.
const RUNS: u32 = 8;

pub struct Bench {
    pub renderer: Renderer,
    pub schema: Arc<Schema>,
    /// What the test that is running has drawn.
    pub plot: Option<LobePlot>,
    /// The user's settings.
    requested: Table,
    /// Supported, then experimental.
    recipes: [Recipe; 2],
    cache: PathBuf,
    loaded: Option<usize>,
    camera: Camera,
    device: DeviceInfo,
    environment: Environment,
}

/// A mean over pixels and runs, and its standard error.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub mean: DVec3,
    pub error: f64,
}

impl Bench {
    pub fn open(plan: &Plan) -> Result<Self> {
        let tree = plan.kernels.clone();
        let schema = Arc::new(plan.schema()?);
        let requested: Table =
            plan.settings.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect();
        let recipe = |feature_set: &str| {
            let mut requested = requested.clone();
            requested.insert("feature_set".to_owned(), feature_set.into());
            let settings = plan.device.settings(&schema, &requested, &BTreeMap::new());
            Recipe::new(&tree, &settings, None).with_entry(Entry::Check)
        };
        let recipes = ["supported", "experimental"].map(recipe);
        let renderer = Renderer::new(device::open(&plan.device)?, Duration::from_millis(50));
        Ok(Self {
            renderer,
            schema,
            plot: None,
            requested,
            recipes,
            cache: plan.cache.clone(),
            loaded: None,
            camera: Camera::framing([Vec3::ZERO; 2]),
            device: plan.device.clone(),
            environment: Environment::default(),
        })
    }

    pub fn show(&mut self, model: Model, sky: Picture) -> Result<()> {
        self.show_with(model, sky, [])
    }

    pub fn show_with<const N: usize>(
        &mut self,
        model: Model,
        sky: Picture,
        changes: [(&str, ObjectOverride); N],
    ) -> Result<()> {
        let objects = changes.map(|(name, change)| (name.to_owned(), change)).into();
        self.show_dressed(model, sky, &Overrides { objects, ..Overrides::default() })
    }

    pub fn show_dressed(&mut self, model: Model, sky: Picture, overrides: &Overrides) -> Result<()> {
        let (mut scene, stage) = (Scene::pack(model)?, &mut self.renderer.stage);
        self.camera = scene.camera();
        stage.set_geometry(&mut scene)?;
        self.environment = Environment::new(
            sky,
            self.device.settings(&self.schema, &self.requested, &BTreeMap::new()).number("mis_compensation"),
        );
        stage.set_dressing(&scene, &Dressing::new(&scene, overrides))
    }

    /// Also loads the build that the settings need, which is compiled when a test first does.
    pub fn job(&mut self, wishes: &str) -> Result<Job> {
        let table_of = |text: &str| -> Result<Table> {
            let pairs = text.split_whitespace().filter_map(|pair| pair.split_once('='));
            pairs.map(|(name, value)| self.schema.get(name).map(|_| (name.to_owned(), Value::from(value)))).collect()
        };
        let own = table_of(wishes)?;
        let table = table_of(PLAIN)?.into_iter().chain(self.requested.clone()).chain(own.clone()).collect();
        let settings = self.device.settings(&self.schema, &table, &BTreeMap::new());
        let is_granted = settings.withheld().iter().all(|withheld| !own.contains_key(&withheld.setting.name));
        ensure!(settings.refusals().is_empty() && is_granted, "the kernels' settings refuse {wishes}");

        let wanted = usize::from(settings.is_experimental());
        if self.loaded.take() != Some(wanted) {
            let recipe = &self.recipes[wanted];
            let built = recipe.linked_build(&self.device).map_or_else(|| recipe.job(&self.device).run(&self.cache), Ok);
            self.renderer.stage.load(
                &built.map_err(|error| error.explained(&recipe.tree))?.binary,
                &self.schema.pipeline,
                None,
            )?;
        }
        self.loaded = Some(wanted);
        let job = Job::new(&settings, settings.size(), self.camera.into());
        self.renderer.stage.set_environment(&self.environment, job.half_images)?;
        Ok(job)
    }

    /// For the probes, which start no render.
    pub fn use_settings(&mut self, wishes: &str) -> Result<()> {
        let job = self.job(wishes)?;
        self.renderer.stage.prepare(&job)
    }

    /// Invalid samples are allowed.
    pub fn run(&mut self, wishes: &str) -> Result<()> {
        let job = self.job(wishes)?;
        self.renderer.forget_speed();
        self.renderer.start(&job)?;
        self.renderer.finish()
    }

    pub fn render(&mut self, wishes: &str) -> Result<Picture> {
        self.run(wishes)?;
        let invalid = self.renderer.progress().invalid_samples;
        ensure!(invalid == 0, "{invalid} samples were NaN or infinite");
        self.renderer.picture(View::COMBINED)
    }

    pub fn estimate(&mut self, wishes: &str) -> Result<Estimate> {
        let means: Vec<DVec3> =
            (0..RUNS).map(|seed| Ok(self.render(&format!("{wishes} seed={seed}"))?.mean())).collect::<Result<_>>()?;
        let mean = means.iter().sum::<DVec3>() / f64::from(RUNS);
        let spread: DVec3 = means.iter().map(|run| (*run - mean).powf(2.0)).sum();
        Ok(Estimate { mean, error: (spread.max_element() / f64::from(RUNS * (RUNS - 1))).sqrt() })
    }
}

impl Estimate {
    /// Checks every channel against `expected`, within a relative `tolerance`, and that noise could not hide a miss.
    pub fn expect(self, what: &str, expected: impl Into<Self>, tolerance: f64) -> Result<String> {
        let expected: Self = expected.into();
        let scale = expected.mean.max_element();
        let (miss, noise) =
            ((self.mean - expected.mean).abs().max_element() / scale, self.error.hypot(expected.error) / scale);
        ensure!(
            miss <= tolerance,
            "{what} reads {:.4}, and should read {:.4} within {}%",
            self.mean,
            expected.mean,
            tolerance * 100.0
        );
        ensure!(noise <= tolerance / 2.5, "{what} is too noisy to judge: its standard error is {:.2}%", noise * 100.0);
        Ok(format!("{what} {:.2}%", miss * 100.0))
    }
}

impl From<Vec3> for Estimate {
    fn from(value: Vec3) -> Self {
        Self { mean: value.as_dvec3(), error: 0.0 }
    }
}

impl From<f64> for Estimate {
    fn from(value: f64) -> Self {
        Self { mean: DVec3::splat(value), error: 0.0 }
    }
}

/// Joins the figures of several comparisons.
pub fn misses(figures: impl IntoIterator<Item = Result<String>>) -> Result<String> {
    Ok(format!("off by: {}", figures.into_iter().collect::<Result<Vec<_>>>()?.join(", ")))
}

pub fn uniform_sky(radiance: f32) -> Picture {
    Picture::from_fn(1, 1, |_, _| Vec3::splat(radiance))
}

/// An orthographic view down the z axis, `height` tall.
pub fn front_view(height: f32) -> Model {
    let camera = Camera { orthographic_height: Some(height), ..Camera::looking(vec3(0.0, 0.0, 5.0), Vec3::ZERO, 35.0) };
    Model { camera: Some(camera), ..Model::default() }
}

/// Scaled along each axis, and then moved.
pub fn at(position: [f32; 3], scale: [f32; 3]) -> Affine3A {
    Affine3A::from_translation(position.into()) * Affine3A::from_scale(scale.into())
}

/// One shape at the origin, seen by [`front_view`].
pub fn alone(shape: Primitive, material: Material, view_height: f32) -> Model {
    let mut model = front_view(view_height);
    model.add("Subject", shape, material, Affine3A::IDENTITY);
    model
}

/// A ball that fills the picture, and whose rim is in the corners.
pub fn ball(material: Material) -> Model {
    alone(shapes::sphere(48), material, 1.4)
}
