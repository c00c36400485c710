//! A compute.toys shader's resources and dispatches, as a manifest.

use naga::ShaderStage;
use serde_json::{Value as Json, json};

use super::directives::{Directives, Dispatch};
use super::settings::Settings;
use crate::diagnostic::Diagnostics;
use crate::params::Layout;
use crate::shader::dialect::implied::{Implied, Lone, Phase, binds};

/// The size of every storage buffer on the site, which an array of open length fills.
const STORAGE_BYTES: usize = 128 << 20;

/// A part of an image's address, with what stands in for that image.
const STAND_INS: [(&str, &str); 11] = [
    ("/blank.", "black"),
    ("/noise0.", "grey_noise_small"),
    ("/noise1.", "grey_noise"),
    ("/noise2.", "noise_small"),
    ("/noise3.", "noise"),
    ("noise", "blue_noise"),
    ("bayer", "bayer"),
    ("font", "font"),
    (".hdr", "sky"),
    ("/Textures/", "stone"),
    ("", "test_card"),
];

pub(super) fn manifest(lone: &Lone) -> Result<Implied, Diagnostics> {
    let (_, directives) = Directives::read(lone.file)?;
    let (mut manifest, settings) = (Implied::new(), Settings::read(lone.file)?);
    if let Some(author) = settings.profile.as_ref().and_then(|profile| profile.username.as_ref()) {
        manifest.describe(&format!("{}, by {author}", settings.name));
    }
    let [width, height] =
        directives.screen.map_or([json!("width"), json!("height")], |sides| sides.map(Json::from));
    manifest.compiled_for = directives.screen.and(lone.file.options.size);
    let has_passes = lone.uses("pass_in") || lone.uses("pass_out");
    declare_inputs(lone, &settings, &mut manifest);
    manifest.declare("targets", "screen", json!({ "size": [width, height] }));
    for name in ["pass_in", "pass_out"].into_iter().filter(|_| has_passes) {
        let keys =
            json!({ "dimension": "2d_array", "size": [width, height, 4], "format": settings.pass_format() });
        manifest.declare("targets", name, keys);
    }
    for (name, layout) in &lone.shader.buffers {
        manifest.declare("buffers", name, json!({ "count": items_in(STORAGE_BYTES, layout) }));
    }

    // A dispatch that covers only a part of the screen leaves the rest as it was.
    let phase =
        Phase::for_state(has_passes || !lone.shader.buffers.is_empty() || !directives.dispatches.is_empty());
    manifest.declare("let", "dispatch__", json!(0));
    for entry in lone.shader.entries.iter().filter(|entry| entry.stage == ShaderStage::Compute) {
        let Dispatch { workgroups, count, is_once } =
            directives.dispatches.get(&entry.name).cloned().unwrap_or_default();
        let mut pass = json!({ "shader": lone.file.name(), "entry": entry.name });
        match workgroups {
            Some(counts) => pass["workgroups"] = json!(counts),
            None => pass["threads"] = json!([width, height]),
        }
        if binds(entry, "pass_out") && lone.uses("pass_in") {
            let copy =
                json!({ "name": "pass_in", "shader": "lib/dialects/copy_layers.wgsl", "target": "pass_in" });
            pass = json!({ "passes": [pass, copy] });
        }
        if is_once || count == Some(0) {
            pass["when"] = "frame == 0".into();
        } else if let Some(count) = count {
            pass["repeat"] = count.into();
            pass["index"] = "dispatch__".into();
        }
        manifest.pass(phase, pass);
    }
    manifest.pass(Phase::Draw, json!({ "name": "picture", "shader": "lib/dialects/show_screen.wgsl" }));
    Ok(manifest)
}

fn declare_inputs(lone: &Lone, settings: &Settings, manifest: &mut Implied) {
    for (index, name) in ["channel0", "channel1"].into_iter().enumerate().filter(|(_, name)| lone.uses(name))
    {
        let address = settings.textures.get(index).map_or("", |texture| &texture.img);
        let stand_in =
            STAND_INS.iter().find(|(part, _)| address.contains(part)).map(|(_, name)| (*name).to_owned());
        let file =
            lone.beside(address.rsplit('/').next().unwrap_or_default()).or(stand_in).unwrap_or_default();
        manifest.chosen_image(lone, name, name, &file, json!({ "srgb": true }));
    }
    if lone.uses("keyboard__") {
        manifest.declare("images", "keyboard__", json!({ "file": "keyboard" }));
    }
    for (name, filter) in [("nearest", "nearest"), ("bilinear", "linear"), ("trilinear", "linear")] {
        for (suffix, wrap) in [("", "clamp"), ("_repeat", "repeat")] {
            let keys = json!({ "filter": filter, "wrap": wrap, "mipmaps": true });
            manifest.declare("samplers", &format!("{name}{suffix}"), keys);
        }
    }
}

/// How many items of its array of open length a buffer of this size holds.
fn items_in(bytes: usize, layout: &Layout) -> usize {
    match layout {
        Layout::Array { stride, count: None, .. } => bytes / stride,
        Layout::Struct { members, .. } => {
            members.last().map_or(1, |last| items_in(bytes.saturating_sub(last.offset), &last.layout))
        }
        _ => 1,
    }
}
