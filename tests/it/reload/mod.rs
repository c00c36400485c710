//! Saves, however editors make them, reach the picture; broken ones leave it alone.

mod edits;
mod saving;

use std::fs;

use crate::support::*;

const MAIN: &str = "shaders/main.wgsl";
const INCLUDING: &str =
    "#include \"parts/level.wgsl\"\n@fragment fn main() -> @location(0) vec4f { return vec4f(LEVEL); }";
const INCLUDED: &str = "shaders/parts/level.wgsl";

/// Texts of one length, so that nothing can tell saves apart by their size.
fn grey(level: u8) -> String {
    format!("{}\n@fragment fn main() -> @location(0) vec4f {{ return vec4f(LEVEL); }}\n", constant(level))
}

fn constant(level: u8) -> String {
    format!("const LEVEL = {level:3}.0 / 255.0;")
}

fn shown(server: &Server) -> Option<u8> {
    let reply = server.request("GET", "/api/frame.png", "");
    (reply.status == 200).then(|| (Image::decode(&reply.body).centre()[0] * 255.0).round() as u8)
}

#[track_caller]
fn shows(server: &Server, level: u8) {
    wait_until(&format!("the picture shows {level}"), || shown(server) == Some(level));
}

fn own_effects(server: &Server) -> Vec<String> {
    let effects = server.get("/api/effects");
    let own = effects.as_array().unwrap().iter().filter(|effect| effect["builtin"] == false);
    own.map(|effect| effect["name"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn lists(server: &Server, names: &[&str]) {
    wait_until(&format!("the effects are {names:?}"), || own_effects(server) == names);
}

fn started(shader: &str) -> (Project, Server) {
    let project = Project::new();
    let server = project.write(MAIN, shader).serve(&["--paused"]);
    (project, server)
}
