//! ISF's inputs, as uniforms with the annotations that make them controls.

use indexmap::IndexSet;
use serde_json::Value as Json;

use super::header::{Header, field, is_set, list, numbers, string};
use crate::diagnostic::Diagnostic;

const TYPES: &str = "event, bool, long, float, point2D, color, image, audio and audioFFT";

/// Each name, with the GLSL that declares it.
pub fn declarations<'a>(header: &'a Header) -> Result<Vec<(&'a str, String)>, Diagnostic> {
    let images = header.images();
    let mut all: Vec<_> = images.iter().map(|name| (*name, format!("uniform sampler2D {name};\n"))).collect();
    for input in header.inputs() {
        let name = string(input, "NAME");
        if images.contains(name) {
            continue;
        }
        let (ty, annotations) = match string(input, "TYPE") {
            "bool" => ("bool", format!("@default({})", is_set(input, "DEFAULT"))),
            "event" => ("bool", "@button".to_owned()),
            "float" => ("float", ranged(input, 1, |number| number)),
            "point2D" => ("vec2", ranged(input, 2, |number| number)),
            "color" => ("vec4", color(input)),
            "long" if !values(input).is_empty() => ("int", choice(input)),
            "long" => ("int", ranged(input, 1, f64::round)),
            other => {
                return Err(header.error(name, format!("`{other}` is not a type of input; they are {TYPES}")));
            }
        };
        let label = string(input, "LABEL").replace(['\n', '\r', '\\', '#'], " ").replace('@', "at ");
        let mut declaration = format!("/// {label} {annotations}\nuniform {ty} {name};\n");
        // The parameter is the index of a choice, and the shader wants its value.
        if let values @ [_, ..] = &values(input)[..] {
            declaration.push_str(&format!(
                "int {name} = int[{}]({})[{name}];\n",
                values.len(),
                listed(values)
            ));
        }
        if string(input, "TYPE") == "event" {
            let state = event_target(name);
            declaration += &format!(
                "uniform sampler2D {state};\nbool {name} = texelFetch({state}, ivec2(0), 0).g > 0.5;\n"
            );
        }
        all.push((name, declaration));
    }
    Ok(all)
}

/// The texel in which `lib/dialects/event.wgsl` keeps whether an event's switch has just been turned on.
pub fn event_target(name: &str) -> String {
    format!("{name}_event__")
}

/// What each item of a menu stands for.
pub fn values(input: &Json) -> Vec<f64> {
    let values = numbers(field(input, "VALUES")).into_iter().map(|value| f64::from(value as i32));
    values.filter(|_| string(input, "TYPE") == "long").collect()
}

/// A range holds for all of a vector, and has to hold the default too.
fn ranged(input: &Json, len: usize, fit: fn(f64) -> f64) -> String {
    let read = |key| numbers(field(input, key)).into_iter().map(fit).collect::<Vec<_>>();
    let (mut default, min, max) = (read("DEFAULT"), read("MIN"), read("MAX"));
    default.resize(len, min.first().copied().unwrap_or(0.0));
    let all = || default.iter().chain(&min).chain(&max).copied();
    let (low, high) = (all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
    let is_ranged = !min.is_empty() && !max.is_empty() && low < high;
    let range = if is_ranged { format!("@range({low}, {high})") } else { String::new() };
    format!("{range} @default({})", listed(&default))
}

fn color(input: &Json) -> String {
    let given = numbers(field(input, "DEFAULT"));
    let channel = |index: usize| given.get(index).copied().unwrap_or(f64::from(index == 3));
    format!("@color @default({})", listed(&[0, 1, 2, 3].map(channel)))
}

fn choice(input: &Json) -> String {
    let (values, labels) = (values(input), list(input, "LABELS"));
    let mut names = IndexSet::new();
    for (index, value) in values.iter().enumerate() {
        let label = labels.get(index).map(|label| label.as_str().map_or_else(|| label.to_string(), plain));
        let mut name = label.filter(|label| !label.is_empty()).unwrap_or_else(|| value.to_string());
        while names.contains(&name) {
            name = format!("{name} {}", index + 1);
        }
        names.insert(name);
    }
    let default = numbers(field(input, "DEFAULT"));
    let chosen = values.iter().position(|value| default.first() == Some(value)).unwrap_or(0);
    format!(
        "@choices({}) @default({})",
        Vec::from_iter(names.iter().map(String::as_str)).join(", "),
        names[chosen]
    )
}

/// A label without the signs that mean something in an annotation.
fn plain(label: &str) -> String {
    let words = label.replace('(', "[").replace(')', "]").replace([',', '"', '\'', '\\', '#'], " ");
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn listed(numbers: &[f64]) -> String {
    numbers.iter().map(f64::to_string).collect::<Vec<_>>().join(", ")
}
