//! The compiler from the outside, with no GPU. What the results draw is tested through the binary.

mod annotations;
mod diagnostics;
mod entries;
mod guard;
mod hostile;
mod includes;
mod literals;
mod probes;

use std::collections::HashMap;
use std::sync::Arc;

use super::*;
use crate::diagnostic::{Diagnostic, Diagnostics, Location};

const PATH: &str = "shaders/main.wgsl";
const BUDGET: u32 = 50_000;

fn compile_with(compiler: &Compiler, files: &[(&str, &str)]) -> Result<Arc<Shader>, Diagnostics> {
    let by_path: HashMap<_, _> = files.iter().copied().collect();
    compiler.compile(files[0].0, &by_path, &Options { loop_budget: Some(BUDGET), ..Options::default() })
}

#[track_caller]
fn compile(text: &str) -> Arc<Shader> {
    compile_with(&Compiler::default(), &[(PATH, text)])
        .unwrap_or_else(|errors| panic!("{}\nin {text}", errors[0]))
}

#[track_caller]
fn mistake(text: &str) -> Diagnostic {
    match compile_with(&Compiler::default(), &[(PATH, text)]) {
        Ok(_) => panic!("no mistake was found in {text:.400}"),
        Err(mut errors) => errors.remove(0),
    }
}

/// A fragment shader on one line that returns `x`, which `body` may change.
fn fragment(body: &str) -> String {
    format!(
        "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{ var x = p.x; {body} return vec4f(x); }}"
    )
}

/// The text that a location marks.
fn marked(location: &Location) -> String {
    location.source.chars().skip(location.column as usize - 1).take(location.length as usize).collect()
}

#[track_caller]
fn assert_valid(entry: &Entry) {
    if let Err(errors) = validate::validate(&entry.module, &*entry.source) {
        panic!("{}", errors[0]);
    }
}
