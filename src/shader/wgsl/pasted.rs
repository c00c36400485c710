//! Says what to change in text that was written for another tool, or for an older WGSL.

use naga::Span;

use super::brackets;
use crate::diagnostic::{Diagnostic, suggestion};
use crate::shader::source::Source;
use crate::shader::text::Text;
use crate::shader::tokens::Kind;

/// Runs of tokens that no WGSL of today holds, with what to write in their place.
const FOREIGN: &[(&[&str], &str)] = &[
    (&["void", "mainImage"], "this is Shadertoy's GLSL; give the file a name that ends in `.glsl`"),
    (&["void", "main"], "this is GLSL; give the file a name that ends in `.glsl`"),
    (
        &["[", "["],
        "`[[...]]` attributes are obsolete; write `@location(0)` for `[[location(0)]]` and `@fragment` for `[[stage(fragment)]]`, and drop `[[block]]`",
    ),
    (&["@", "stage"], "`@stage(...)` is obsolete; write `@vertex`, `@fragment` or `@compute`"),
    (
        &["#", "import"],
        "`#import` belongs to Bevy; copy what it names into a file, and write `#include \"that file.wgsl\"`",
    ),
    (&["#", "define"], "WGSL has no macros; write `const NAME = value;` or a function in place of `#define`"),
    (&["#", "ifdef"], "WGSL has no `#ifdef`; keep one branch, or write `if` on a `const`"),
    (
        &["#", "ifndef"],
        "WGSL has no `#ifndef`; keep one branch. A file is included only once, so it needs no guard",
    ),
    (&["#", "if"], "WGSL has no `#if`; keep one branch, or write `if` on a `const`"),
    (&["#"], "the only directive is `#include \"file.wgsl\"`"),
];

/// Looking for a name near a longer one would take too long.
const MAX_NAME_BYTES: usize = 128;

const INPUTS: &str = "declare what you read, as in `struct Inputs { time: f32, resolution: vec2f, mouse: vec2f }` and \
                      `@group(0) @binding(0) var<uniform> inputs: Inputs;`";

/// Improves on naga's complaint about `span`, where the cause can be told.
pub fn explain(source: &Source, span: Span, mut diagnostic: Diagnostic) -> Diagnostic {
    let text = Text::of_tokens(&source.text, source.code().collect());
    let Text { tokens: code, words, .. } = &text;
    for (run, advice) in FOREIGN {
        if let Some(first) = text.find(run) {
            return source.locate(text.bytes(first, first + run.len() - 1)).error(advice);
        }
    }
    if let Some(unclosed) = brackets::unclosed(source) {
        return unclosed;
    }
    let Some(range) = span.to_range() else { return diagnostic };
    let at = code.partition_point(|token| token.start < range.start);
    let Some(&word) = words.get(at).filter(|word| word.len() <= MAX_NAME_BYTES) else { return diagnostic };
    let advice = if diagnostic.message.starts_with("no definition in scope") {
        unknown_name(word).unwrap_or_else(|| {
            let names =
                code.iter().zip(words).filter(|(token, name)| token.kind == Kind::Word && **name != word);
            suggestion(word, names.map(|(_, name)| *name))
        })
    } else if diagnostic.message.starts_with("Not implemented as constant expression") {
        "; work it out inside a function, with `let`".to_owned()
    } else {
        other_syntax(&text, at).map_or_else(String::new, |advice| format!("; {advice}"))
    };
    diagnostic.message.push_str(&advice);
    diagnostic
}

/// Names that other tools declare before the user's text.
fn unknown_name(name: &str) -> Option<String> {
    let declare =
        |ty| format!("; declare `@group(0) @binding(0) var<uniform> {name}: {ty};` and it is filled in");
    Some(match name {
        "time" | "iTime" | "iTimeDelta" | "delta_time" | "u_time" => declare("f32"),
        "frame" | "iFrame" => declare("u32"),
        "resolution" | "u_resolution" | "mouse" | "u_mouse" => declare("vec2f"),
        "iResolution" => declare("vec3f"),
        "iMouse" => declare("vec4f"),
        "uniforms" | "globals" | "custom" | "u" => format!("; no prelude is added here, so {INPUTS}"),
        "screen" | "pass_in" | "pass_out" | "passLoad" | "passStore" => {
            "; it comes from the prelude of compute.toys. Here, return the colour from a `@fragment` function"
                .into()
        }
        "float" | "int" | "uint" | "float2" | "float3" | "float4" | "int2" | "int3" | "uint2" | "uint3" => {
            "; WGSL's types are `f32`, `i32`, `u32`, `vec2f`, `vec3i` and so on".into()
        }
        "mod" => "; write `x - y * floor(x / y)`, or `x % y` where neither is negative".into(),
        "lerp" => "; write `mix`".into(),
        "texture" | "texture2D" => "; write `textureSample(image, a_sampler, uv)`".into(),
        _ => return None,
    })
}

fn other_syntax(text: &Text, at: usize) -> Option<&'static str> {
    match text.word(at) {
        ";" if text.is_member(at) => Some("a struct's members are now parted by commas"),
        "let" if text.openers[at].is_none() => Some("outside a function, write `const` for `let`"),
        "type" => Some("write `alias` to name a type"),
        "?" => Some("WGSL has no `?:`, so write `select(if_false, if_true, test)`"),
        "elseif" => Some("write `else if`"),
        _ => None,
    }
}
