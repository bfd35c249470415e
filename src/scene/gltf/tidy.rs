//! Turns a glTF file's JSON into what the library accepts. It refuses several things that the specification allows.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, bail};
use gltf::json::Root;
use gltf::json::validation::{Error, Validate};
use serde::Deserialize;
use serde_json::{Value, json};

/// The attributes that are read, or the starts of their names.
const ATTRIBUTES: [&str; 7] = ["POSITION", "NORMAL", "TANGENT", "TEXCOORD_", "COLOR_", "JOINTS_", "WEIGHTS_"];

pub fn not_valid(cause: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("it is not valid glTF ({cause}). Export it again")
}

/// The JSON and the binary chunk of a GLB file. Chunks of any other type are skipped.
pub fn split_chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word) as usize);
    let (mut text, mut binary, mut at) = (None, None, 12);
    if word(4) != Some(2) || word(8).is_none_or(|length| length > bytes.len()) {
        bail!(not_valid("it is cut off, or is not of version 2"));
    }
    while let Some((length, kind)) = word(at).zip(bytes.get(at + 4..at + 8)).filter(|_| Some(at) < word(8)) {
        let chunk = bytes[at + 8..].get(..length).ok_or_else(|| not_valid("a chunk is cut off"))?;
        match kind {
            b"JSON" => text = text.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + length;
    }
    Ok((text.ok_or_else(|| not_valid("it holds no JSON"))?, binary))
}

fn items<'a>(owner: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    owner.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten().filter(|item| item.is_object())
}

/// It leaves only the default scene's meshes, so that nothing else is decoded or counts against a limit.
pub fn parse(json: &mut Value, warnings: &mut Vec<String>) -> Result<Root> {
    if !json.is_object() || json["asset"]["version"].as_str().is_some_and(|version| !version.starts_with('2')) {
        bail!(not_valid("only version 2 is read"));
    }
    write_whole_numbers_as_integers(json);
    choose_scene(json);
    let shown = shown_meshes(json);
    for (mesh, index) in items(json, "meshes").zip(0..) {
        let Some(primitives) = mesh.get_mut("primitives").and_then(Value::as_array_mut) else { continue };
        primitives.retain(|primitive| shown.contains(&index) && primitive["attributes"].get("POSITION").is_some());
        for attributes in primitives.iter_mut().filter_map(|primitive| primitive["attributes"].as_object_mut()) {
            attributes.retain(|name, _| ATTRIBUTES.iter().any(|known| name.starts_with(known)));
        }
    }
    let ignored: BTreeSet<String> = items(json, "animations").flat_map(keep_channels_of_nodes).collect();
    warnings.extend(ignored.iter().map(|property| format!("The animation of {property:?} is ignored.")));

    let mut root = Root::deserialize(&*json).map_err(not_valid)?;
    // The scene is worth seeing without an extension that is not read. A warning names it.
    root.extensions_required.clear();
    Ok(root)
}

pub fn validate(root: &Root) -> Result<()> {
    let mut first = None;
    root.validate(root, gltf::json::Path::new, &mut |path, error| {
        // An accessor with no view holds zeros, and nothing here needs the bounds of positions.
        let path = path().to_string();
        if error != Error::Missing || ![".bufferView", ".min", ".max"].iter().any(|field| path.ends_with(field)) {
            first.get_or_insert(format!("{path}: {error}"));
        }
    });
    first.map_or(Ok(()), |cause| Err(not_valid(cause)))
}

/// An index may be written as `1.0` or `1e2`.
fn write_whole_numbers_as_integers(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(write_whole_numbers_as_integers),
        Value::Object(fields) => fields.values_mut().for_each(write_whole_numbers_as_integers),
        _ => {
            if let Some(whole) = json.as_f64().filter(|number| number.fract() == 0.0 && (0.0..1e15).contains(number)) {
                *json = (whole as u64).into();
            }
        }
    }
}

fn indices(list: &Value) -> impl Iterator<Item = u64> {
    list.as_array().into_iter().flatten().filter_map(Value::as_u64)
}

/// Leaves one scene: the default, or else the first with nodes. A file with neither shows every node that has no parent.
fn choose_scene(json: &mut Value) {
    let scenes = json["scenes"].as_array().into_iter().flatten();
    let default = json["scene"].as_u64().and_then(|index| json["scenes"].get(index as usize));
    let roots = default.or(scenes.into_iter().find(|scene| scene.get("nodes").is_some()));
    let roots: Vec<u64> = roots.map(|scene| indices(&scene["nodes"]).collect()).unwrap_or_else(|| {
        let nodes = json["nodes"].as_array().map_or(&[][..], Vec::as_slice);
        let children: BTreeSet<u64> = nodes.iter().flat_map(|node| indices(&node["children"])).collect();
        (0..nodes.len() as u64).filter(|node| !children.contains(node)).collect()
    });
    (json["scene"], json["scenes"]) = (json!(0), json!([{"nodes": roots}]));
}

fn shown_meshes(json: &Value) -> BTreeSet<u64> {
    let (mut pending, mut seen) = (Vec::from_iter(indices(&json["scenes"][0]["nodes"])), BTreeSet::new());
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            pending.extend(indices(&json["nodes"][node as usize]["children"]));
        }
    }
    seen.into_iter().filter_map(|node| json["nodes"][node as usize]["mesh"].as_u64()).collect()
}

/// A pointer to a node's place or weights becomes a plain channel. Returns the properties that the others move.
fn keep_channels_of_nodes(animation: &mut Value) -> Vec<String> {
    let mut ignored = Vec::new();
    let keep = |channel: &mut Value| {
        if let Some(pointer) = channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str() {
            let parts: Vec<&str> = pointer.split('/').collect();
            let ["", "nodes", node, path @ ("translation" | "rotation" | "scale" | "weights")] = parts[..] else {
                ignored.extend(parts.iter().rfind(|part| part.parse::<u64>().is_err()).map(|&part| part.to_owned()));
                return false;
            };
            channel["target"] = json!({"node": node.parse::<u64>().ok(), "path": path});
        }
        channel["target"]["node"].is_u64()
    };
    if let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) {
        channels.retain_mut(keep);
    }
    ignored
}
