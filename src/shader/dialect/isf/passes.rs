//! ISF's images and passes, as a manifest.

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use super::header::{Header, field, is_set, string};
use super::inputs;
use crate::diagnostic::Diagnostics;
use crate::shader::dialect::implied::{COVER, Implied, Lone, Phase};
use crate::shader::endings::Language;
use crate::shader::text::Text;

/// What filters and transitions work on, each with its first picture. Hosts give these the size of the output.
const FOOTAGE: [(&str, &str); 3] =
    [("inputImage", "test_card"), ("startImage", "test_card"), ("endImage", "tiles")];

const EMPTY: &str = "empty__";

/// What the manifest calls one of the shader's images or targets. `picture` is taken, by the target that is shown.
fn resource(name: &str) -> &str {
    if name == "picture" { "picture__" } else { name }
}

pub(super) fn manifest(lone: &Lone) -> Result<Implied, Diagnostics> {
    let header = Header::read(lone.file.path, lone.file.text.whole)?;
    let mut manifest = Implied::new();
    let about = ["DESCRIPTION", "CREDIT"].map(|key| string(&header.json, key));
    manifest.describe(&about.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join(" · "));
    let is_persistent = |pass: &Json| is_set(pass, "PERSISTENT");
    let has_state = header.passes().iter().any(is_persistent) || header.persistent_buffers().next().is_some();
    let phase = Phase::for_state(has_state);

    for input in header.inputs() {
        let name = string(input, "NAME");
        if lone.uses(name) {
            image_input(lone, input, phase, &mut manifest);
        } else if lone.uses(&inputs::event_target(name)) {
            event_input(name, &mut manifest);
        }
    }
    for (name, path) in header.imported().into_iter().filter(|(name, _)| lone.uses(name)) {
        if path.is_empty() {
            return Err(header.error(name, format!("`{name}` needs a `PATH` of one flat image")).into());
        }
        lone.file
            .files
            .locate(lone.file.path, path)
            .map_err(|error| header.error(path, error.to_string()))?;
        manifest.declare(
            "images",
            resource(name),
            json!({ "file": path, "mipmaps": false, "wrap": "clamp" }),
        );
    }
    // As in a host, colour and alpha are clamped before they meet.
    manifest.declare("targets", "picture", json!({ "format": "rgba8unorm" }));
    for name in header.targets() {
        manifest.declare("targets", resource(name), target(&header, name));
    }

    let single = [Json::Null];
    let passes = if header.passes().is_empty() { &single } else { header.passes() };
    let has_vertex = lone.shader.entries.iter().any(|entry| entry.stage == ShaderStage::Vertex);
    // Without state, a target has nothing in it until its pass has run.
    let mut empty = header.targets();
    empty.retain(|name| !has_state && lone.uses(name));
    if !empty.is_empty() {
        manifest.declare("images", EMPTY, json!({ "file": "black" }));
    }
    let mut renamed = header.images();
    renamed.retain(|name| resource(name) != *name && lone.uses(name));
    for (index, pass) in passes.iter().enumerate() {
        let bind = renamed.iter().map(|name| (*name, resource(name)));
        let mut keys = json!({
            "shader": lone.file.name(),
            "bind": bind.chain(empty.iter().map(|name| (*name, EMPTY))).collect::<Json>(),
            "values": { "PASSINDEX": index },
            "vertices": if has_vertex { 6 } else { 3 },
        });
        let (target, is_last) = (string(pass, "TARGET"), index + 1 == passes.len());
        if !target.is_empty() {
            keys["name"] = resource(target).into();
            keys["target"] = resource(target).into();
            manifest.pass(phase, keys);
            empty.shift_remove(target);
            keys = json!({ "name": "picture", "shader": COVER, "bind": { "source": resource(target) } });
        }
        if is_last {
            // ISF's alpha is straight, and hosts show it over black.
            for (when, blend) in [("!wants_alpha", "alpha"), ("wants_alpha", "none")] {
                keys["when"] = when.into();
                keys["blend"] = blend.into();
                manifest.pass(Phase::Draw, keys.clone());
            }
        }
    }
    Ok(manifest)
}

fn event_input(name: &str, manifest: &mut Implied) {
    let target = inputs::event_target(name);
    manifest.declare("targets", &target, json!({ "size": [1, 1], "format": "rg8unorm" }));
    let pass = json!({
        "name": name,
        "shader": "lib/dialects/event.wgsl",
        "target": target,
        "bind": { "before": target },
        "values": { "is_on": name },
    });
    manifest.pass(Phase::Step, pass);
}

fn image_input(lone: &Lone, input: &Json, phase: Phase, manifest: &mut Implied) {
    let name = string(input, "NAME");
    if let Some((_, default)) = FOOTAGE.iter().find(|(footage, _)| *footage == name) {
        let whole = format!("{name}_whole");
        manifest.chosen_image(lone, &whole, name, default, json!({ "wrap": "clamp" }));
        manifest.declare("targets", name, json!({}));
        return manifest.cover(phase, name, &whole);
    }
    let default = match string(input, "TYPE") {
        "audio" => "audio:wave",
        "audioFFT" => "audio:spectrum",
        _ => "test_card",
    };
    manifest.chosen_image(lone, resource(name), name, default, json!({ "mipmaps": false, "wrap": "clamp" }));
}

fn target(header: &Header, name: &str) -> Json {
    let of_passes = header.passes().iter().filter(|pass| string(pass, "TARGET") == name);
    let of_buffers =
        header.persistent_buffers().filter(|(buffer, _)| *buffer == name).map(|(_, settings)| settings);
    let settings: Vec<&Json> = of_passes.chain(of_buffers).collect();
    let side = |key: &str| {
        let given = settings.iter().map(|settings| field(settings, key)).find(|side| !side.is_null());
        let written = given.map(|side| side.as_str().map_or_else(|| side.to_string(), str::to_owned));
        written
            .map_or_else(|| key.to_lowercase(), |side| format!("max(1, floor({}))", formula(header, &side)))
    };
    let is_float = settings.iter().any(|settings| is_set(settings, "FLOAT"));
    json!({ "size": [side("WIDTH"), side("HEIGHT")], "format": if is_float { "rgba32float" } else { "rgba8unorm" } })
}

/// A size such as `$WIDTH / $level`, in the manifest's arithmetic.
fn formula(header: &Header, size: &str) -> String {
    let word = |word: &str| match header.inputs().iter().find(|input| string(input, "NAME") == word) {
        Some(input) if let values @ [_, ..] = &inputs::values(input)[..] => {
            let terms =
                values.iter().enumerate().map(|(index, value)| format!("({word} == {index}) * {value}"));
            format!("({})", terms.collect::<Vec<_>>().join(" + "))
        }
        None if matches!(word, "WIDTH" | "HEIGHT") => word.to_lowercase(),
        _ => word.replace('$', ""),
    };
    Text::new(size, Language::Glsl).words.into_iter().map(word).collect()
}
