//! Bonzomatic, the live-coding contests' tool, and the fork of it that adds images with atomics.

use serde_json::json;

use super::file::{File, Unit};
use super::implied::{Implied, Lone, Phase};
use super::reader::{Dialect, is_not_shadertoy};
use crate::diagnostic::Diagnostics;
use crate::shader::endings::Language;
use crate::shader::glsl::CELLS;
use crate::shader::source::Edit;
use crate::shader::text::Text;

pub(super) const DIALECT: Dialect =
    Dialect { language: Language::Glsl, ending: "glsl", recognises, units, manifest: Some(manifest) };

const INPUTS: [(&str, &str); 5] = [
    ("fGlobalTime", "inputs__.iTime"),
    ("fFrameTime", "inputs__.iTimeDelta"),
    ("v2Resolution", "inputs__.iResolution.xy"),
    // An image is its index among the six numbers of a pixel.
    ("computeTex", "ivec3(0, 1, 2)"),
    ("computeTexBack", "ivec3(3, 4, 5)"),
];

const PREVIOUS_FRAME: &str = "texPreviousFrame";

const SPECTRA: [(&str, &str); 3] = [
    ("texFFT", "audio:spectrum"),
    ("texFFTSmoothed", "audio:smoothed"),
    ("texFFTIntegrated", "audio:integrated"),
];

/// The textures that come with the tool: the name, the file, and what stands in for that.
const TEXTURES: [(&str, &str, &str); 6] = [
    ("texChecker", "textures/checker.png", "checker"),
    ("texNoise", "textures/noise.png", "clouds"),
    ("texTex1", "textures/tex1.jpg", "stone"),
    ("texTex2", "textures/tex2.jpg", "rust"),
    ("texTex3", "textures/tex3.jpg", "tiles"),
    ("texTex4", "textures/tex4.jpg", "wood"),
];

fn recognises(text: &Text) -> bool {
    let declares = |ty, name| text.has(&["uniform", ty, name]);
    is_not_shadertoy(text) && (declares("float", "fGlobalTime") || declares("vec2", "v2Resolution"))
}

fn units(file: &File) -> Result<Vec<Unit>, Diagnostics> {
    let prelude = if file.text.has(&["uimage2D"]) { include_str!("bonzomatic.glsl") } else { "" };
    Ok(vec![Unit::glsl(file.glsl_source()?.edited(&[Edit::insertion(0, prelude)]), file.host(&INPUTS))])
}

fn manifest(lone: &Lone) -> Result<Implied, Diagnostics> {
    let (mut manifest, mut images) = (Implied::new(), lone.textures());
    for (name, source) in SPECTRA.into_iter().filter(|(name, _)| images.shift_remove(name)) {
        manifest.declare("images", name, json!({ "file": source, "mipmaps": false }));
    }
    let has_images = lone.uses(CELLS);
    if has_images {
        manifest.declare("buffers", CELLS, json!({ "count": "6 * width * height" }));
        manifest.pass(Phase::Step, json!({ "shader": "lib/dialects/swap_images.wgsl" }));
    }
    let feedback = (images.shift_remove(PREVIOUS_FRAME) || has_images).then_some(PREVIOUS_FRAME);
    if feedback.is_some() {
        manifest.declare("targets", PREVIOUS_FRAME, json!({ "format": "rgba8unorm", "wrap": "repeat" }));
    }
    for name in images {
        let stock = TEXTURES.iter().find(|(stock, ..)| *stock == name);
        let file =
            stock.map(|(_, file, stand_in)| lone.beside(file).unwrap_or_else(|| (*stand_in).to_owned()));
        let keys = json!({ "flip": true, "srgb": true, "mipmaps": false });
        manifest.chosen_image(lone, name, name, file.as_deref().unwrap_or("test_card"), keys);
    }
    let is_knob = |name: &&str| name.to_lowercase().contains("midi");
    for name in lone.file.text.after("float").filter(is_knob) {
        if lone.shader.params.at([name]).is_some_and(|knob| !knob.owned) {
            manifest.declare("params", name, json!({ "type": "number", "range": [0, 1], "default": 0 }));
        }
    }
    manifest.finish(json!({ "shader": lone.file.name() }), feedback);
    Ok(manifest)
}
