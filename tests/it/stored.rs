//! What users stored with Cutwater 0.1.0 opens whole.
//!
//! That version wrote the presets, the live values and the pictures in `tests/stored/`, and ran the rest. Never edit them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

fn stored(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(path)
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to) } else { fs::copy(from, to).map(drop).unwrap() }
    }
}

/// Where 0.1.0 kept what it knew of a project or a lone file: under its name and the FNV-1a hash of its path.
fn state_of(project: &Project, path: &Path) -> PathBuf {
    let bytes = path.canonicalize().unwrap().into_os_string().into_encoded_bytes();
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, mix);
    project.state().join(format!("{}-{hash:016x}", path.file_name().unwrap().display()))
}

fn stored_project() -> Project {
    let project = Project::new();
    copy(&stored("project"), &project.root());
    copy(&stored("state"), &state_of(&project, &project.root()));
    project
}

fn values_in(path: &str) -> Json {
    serde_json::from_slice::<Json>(&fs::read(stored(path)).unwrap()).unwrap()["values"].take()
}

/// An effect may have gained parameters since.
#[track_caller]
fn assert_holds(now: &Json, then: &Json) {
    match (now, then) {
        (_, Json::Object(members)) => members.iter().for_each(|(name, then)| assert_holds(&now[name], then)),
        (Json::Array(now), Json::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then));
        }
        _ => assert_eq!(now, then),
    }
}

#[test]
fn a_config_presets_and_live_values_open_whole() {
    let project = stored_project();
    let server = project.serve(&["--paused"]);
    assert_eq!(server.token.as_deref(), Some("stored"));
    assert_eq!(server.get("/api/status")["effect"], "dots");
    assert_eq!(server.get("/api/diagnostics"), json!([]));
    for (effect, values) in values_in("state/live.json").as_object().unwrap() {
        assert_holds(&server.get(&format!("/api/params/{effect}")), values);
    }
    for preset in ["previous", "warm"] {
        server.post(&format!("/api/presets/dots/{preset}/apply"), "");
        assert_holds(
            &server.get("/api/params/dots"),
            &values_in(&format!("project/presets/dots/{preset}.json")),
        );
    }
    server.delete("/api/params/dots");
    let lamp = json!({ "position": [0.25, 0.5], "tint": [1, 0, 0] });
    assert_holds(
        &server.get("/api/params/dots"),
        &json!({ "gain": 0.75, "blur": { "rounds": 2 }, "lamps": [lamp] }),
    );
}

/// `built_in.json` has every parameter of every effect that 0.1.0 had, each moved off its default.
#[test]
fn the_built_in_effects_take_all_their_old_values_live_and_as_presets() {
    let project = Project::new();
    let live = fs::read(stored("built_in.json")).unwrap();
    project.write(state_of(&project, &project.root()).join("live.json"), live);
    let server = project.serve(&["--paused", "--effect", "lantern"]);
    for (effect, then) in values_in("built_in.json").as_object().unwrap() {
        let values = format!("/api/params/{effect}");
        assert_holds(&server.get(&values), then);
        let defaults = server.delete(&values);
        assert!(then.as_object().unwrap().iter().all(|(name, value)| defaults[name] != *value), "{effect}");
        project.write_preset(&format!("{effect}/moved"), then.clone());
        assert_eq!(server.post(&format!("/api/presets/{effect}/moved/apply"), "")["skipped"], json!([]));
        assert_holds(&server.get(&values), then);
    }
}

#[test]
fn a_lone_file_keeps_its_values_and_its_token() {
    let project = Project::new();
    project.write("my.wgsl", format!("var<uniform> level: f32; {}", fragment("return level * p;")));
    let state = state_of(&project, &project.path("my.wgsl"));
    project.write(state.join("live.json"), r#"{"format": 1, "values": {"my": {"level": 0.375}}}"#);
    let server = project.write(state.join("token"), "kept").serve(&["my.wgsl", "--listen", "0.0.0.0:0"]);
    assert_eq!(server.token.as_deref(), Some("kept"));
    assert_eq!(server.get("/api/params/my/level"), 0.375);
}

/// Between them, the two have every key of a manifest and of a timeline.
#[test]
fn manifests_and_timelines_give_the_same_pictures() {
    let project = stored_project();
    for (effect, name) in [("dots", "timeline"), ("fan", "fan")] {
        let timeline = format!("{name}.json");
        let now = project.render(&[effect, "--timeline", &timeline, "--time", "0.5", "--size", "48x32"]);
        let then = project.image(stored(&format!("{name}.png")));
        // Drivers round half floats differently.
        assert!(now.distance(&then) < 2.5 * BYTE, "{now:?} was {then:?}");
    }
}

/// Effects that began as copies of `bottle` or `flood` call these.
#[test]
fn the_helpers_of_the_built_in_shaders_take_their_old_arguments() {
    let lit = r#"#include "cut/studio.wgsl"
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
            store_light(vec2i(id.xy), vec3f(0, 1, 0));
        }"#;
    let solid = r#"#include "lib/obstacles/solid.wgsl"
        @vertex fn corner(@builtin(vertex_index) vertex: u32) -> Solid {
            let same = mat4x4f(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
            return solid_corner(Obstacle(SHAPE_BOX, vec2f(), vec2f(1), 0, 0, 0), vertex, vec3f(0, 1, 0), same, 0.04);
        }"#;
    for (manifest, shader) in [
        ("draw = [{ shader = 'it.wgsl', bind.lit = 'picture' }]", lit),
        ("draw = [{ shader = 'it.wgsl', vertices = 6 }]", solid),
    ] {
        let project = Project::new();
        project.write("shaders/it/effect.toml", manifest).write("shaders/it/it.wgsl", shader);
        assert_close(project.render(&["it"]).centre(), &[0.0, 1.0, 0.0], 0.1);
    }
}
