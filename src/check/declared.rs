//! Runs the tests that the kernels declare in their `.toml` files.

use anyhow::{Result, bail};
use glam::{Affine3A, Vec3};

use super::bench::{Bench, Estimate, alone, ball, misses, uniform_sky};
use super::{lighting, lobes, samplers};
use crate::abi::Material;
use crate::scene::shapes;
use crate::settings::{
    Declared, Expected, LobeKind, Overrides, Schema, TestDeclaration, TestScene, Tier, Value, value_text,
};

/// Such as "feature cmj: picture".
pub fn name(schema: &Schema, test: &Declared<TestDeclaration>) -> String {
    match test.feature {
        Some(index) => format!("feature {}: {}", schema.features[index].name, test.name),
        None => format!("{}: {}", if test.is.lobe.is_some() { "lobe" } else { "declared" }, test.name),
    }
}

pub fn run(bench: &mut Bench, test: &Declared<TestDeclaration>) -> Result<String> {
    let schema = bench.schema.clone();
    let (feature, declared) = (test.feature.map(|index| &schema.features[index]), &test.is);
    let text = |(name, value): (&String, &Value)| format!("{name}={} ", value_text(value));
    let is_experimental = feature.is_some_and(|feature| feature.is.tier == Tier::Experimental);
    let common = if is_experimental { "feature_set=experimental " } else { "" }.to_owned()
        + &declared.settings.iter().map(text).collect::<String>();
    let switch = feature.map(|feature| feature.switch());
    let on = switch.iter().map(|(name, value)| text((name, value))).collect::<String>() + &common;

    if declared.lights {
        return samplers::lights_under(bench, &on);
    }
    let lobe = schema.lobes.iter().enumerate().find(|(_, known)| Some(known.name) == declared.lobe);
    // Under a shine its light would depend on the view, and it could not be held to plain reciprocity.
    show(bench, declared, lobe.is_some_and(|(_, lobe)| lobe.is.kind == LobeKind::Diffuse))?;
    if let Some((number, _)) = lobe {
        return lobes::test(bench, &name(&schema, test), number, declared, &on);
    }
    let expected: Estimate = match (declared.expect, switch) {
        (Some(Expected::Mean(mean)), _) => mean.0.into(),
        (_, Some((name, _))) => {
            let default = &schema.get(&name)?.default;
            let off = if default.is_bool() { &Value::from(false) } else { default };
            bench.estimate(&(common + &text((&name, off))))?
        }
        _ => bail!("only a feature's test can expect \"unchanged\""),
    };
    misses([bench.estimate(&on)?.expect("the picture", expected, declared.tolerance)])
}

fn show(bench: &mut Bench, test: &TestDeclaration, is_matt: bool) -> Result<()> {
    let specular = if is_matt { 0.0 } else { 1.0 };
    let plastic = Material { specular, coat_roughness: 0.5, sheen_roughness: 0.5, ..Material::plastic(Vec3::ONE, 0.5) };
    let (model, sky) = match test.scene {
        TestScene::Furnace => (ball(plastic), uniform_sky(1.0)),
        TestScene::StillLife => lighting::still_life(plastic),
        TestScene::Enclosure => {
            let mut model = alone(
                shapes::cube(),
                Material { emission: Vec3::ONE, double_sided: 1, specular: 0.0, ..plastic },
                10.0,
            );
            model.objects[0].world_from_object = Affine3A::from_scale(Vec3::splat(6.0));
            (model, uniform_sky(0.0))
        }
    };
    let materials = [("Subject".to_owned(), test.material.clone())].into();
    bench.show_dressed(model, sky, &Overrides { materials, ..Overrides::default() })
}
