//! What users stored with Cutwater 0.1.0 opens whole.
//!
//! That version wrote the presets, the live values and the picture in `tests/stored/`, and ran the rest. Never edit them.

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

/// With its live values where 0.1.0 put them: under the project's name and the FNV-1a hash of its path.
fn stored_project() -> Project {
    let project = Project::new();
    copy(&stored("project"), &project.root());
    let path = project.root().canonicalize().unwrap().into_os_string().into_encoded_bytes();
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let hash = path.into_iter().fold(0xcbf2_9ce4_8422_2325, mix);
    copy(&stored("state"), &project.state().join(format!("project-{hash:016x}")));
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

#[test]
fn a_manifest_and_a_timeline_give_the_same_picture() {
    let project = stored_project();
    let image = project.render(&["dots", "--timeline", "timeline.json", "--time", "0.5", "--size", "48x32"]);
    let then = Image::decode(&fs::read(stored("timeline.png")).unwrap());
    // Drivers round half floats differently.
    assert!(image.distance(&then) < 2.5 * BYTE, "{image:?} was {then:?}");
}
