//! The project's files.

mod adding;
mod reach;
mod renaming;
mod saving;

use std::fs;

use super::*;

const TOY: &str = "void mainImage(out vec4 color, in vec2 pixel) { color = vec4(0.0, 1.0, 0.0, 1.0); }";

fn origin(server: &Server, path: &str) -> Json {
    let listing = server.get("/api/files");
    let file = listing["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
    file.map_or(Json::Null, |file| file["origin"].clone())
}

fn drafts(folder: &std::path::Path) -> usize {
    let names = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with(".cutwater-")).count()
}
