//! Presets, and the live values that outlast a run.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use crate::support::*;

const SHADER: &str = "
struct Params {
    /// @range(0, 1) @default(0.25)
    red: f32,
    /// @range(0, 1) @default(0.5)
    green: f32,
    /// @color @default(0, 0, 1)
    tint: vec3f,
}
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main() -> @location(0) vec4f { return vec4f(u.red, u.green, u.tint.b, 1.0); }";

const FILE: &str = "shaders/glow.wgsl";
const VALUES: &str = "/api/params/glow";

fn project() -> Project {
    Project::new().write(FILE, SHADER).clone()
}

fn state_file(project: &Project, name: &str) -> PathBuf {
    fs::read_dir(project.state()).unwrap().next().unwrap().unwrap().path().join(name)
}

fn values_in(file: PathBuf) -> Option<Json> {
    Some(serde_json::from_slice::<Json>(&fs::read(file).ok()?).unwrap()["values"].take())
}

/// Sets values, and kills the server once they are saved.
fn leave(project: &Project, values: Json) {
    let server = project.serve(&["--paused"]);
    server.patch(&format!("{VALUES}?over=100"), &values);
    let is_saved = || values_in(state_file(project, "live.json")).filter(|saved| saved["glow"] == values);
    eventually("the values are saved", is_saved);
}

fn apply(server: &Server, name: &str) -> Json {
    server.post(&format!("/api/presets/glow/{name}/apply"), "")
}

#[test]
fn a_preset_is_a_readable_file_that_brings_its_values_back() {
    let project = project();
    let server = project.serve(&["--paused"]);
    server.patch(VALUES, json!({ "red": 0.3, "tint": [1, 0.1, 0] }));
    server.put("/api/presets/glow/Gl%C3%BCh%20warm", "");
    let text = fs::read_to_string(project.path("presets/glow/Glüh warm.json")).unwrap();
    assert_eq!(
        text,
        "{\n  \"format\": 1,\n  \"values\": {\n    \"red\": 0.3,\n    \"green\": 0.5,\n    \"tint\": [1, 0.1, 0]\n  }\n}\n"
    );
    assert_eq!(server.get("/api/presets/glow"), json!(["Glüh warm"]));

    server.patch(VALUES, json!({ "red": 1, "green": 1 }));
    assert_eq!(apply(&server, "Gl%C3%BCh%20warm"), json!({ "skipped": [] }));
    assert_eq!(server.get(VALUES), json!({ "red": 0.3, "green": 0.5, "tint": [1, 0.1, 0] }));
    assert_close(project.render(&["glow", "--preset", "Glüh warm"]).centre(), &[0.3, 0.5, 0.0], 0.004);

    assert_eq!(server.request("DELETE", "/api/presets/glow/Gl%C3%BCh%20warm", "").status, 204);
    assert_eq!(server.get("/api/presets/glow"), json!(["previous"]));
}

#[test]
fn a_presets_ending_may_be_in_capitals() {
    let project = project();
    project.write("presets/glow/WARM.JSON", r#"{"format": 1, "values": {"red": 1}}"#);
    let server = project.serve(&["--paused"]);
    assert_eq!(server.get("/api/presets/glow"), json!(["WARM"]));
    apply(&server, "WARM");
    assert_eq!(server.get(VALUES)["red"], 1.0);
    server.request("DELETE", "/api/presets/glow/WARM", "");
    assert!(!project.path("presets/glow/WARM.JSON").exists());
}

#[test]
fn an_old_preset_applies_what_still_fits() {
    let project = project();
    project.write(
        "presets/glow/old.json",
        "\u{feff}{\"format\": 1.0,\r\n\t\"values\": {\"red\": 1, \"green\": 7, \"gone\": 1}}",
    );
    let server = project.serve(&["--paused"]);
    let skipped = apply(&server, "old")["skipped"].take();
    assert_eq!(json!([skipped[0]["path"], skipped[1]["path"]]), json!(["green", "gone"]));
    assert_eq!(server.get(VALUES), json!({ "red": 1, "green": 0.5, "tint": [0, 0, 1] }));
}

#[test]
fn a_preset_that_cannot_be_used_says_why_and_changes_nothing() {
    let project = project();
    project.write("presets/glow/torn.json", "{\"format\": 1,\n \"values\": {\"red\": }}");
    project.write("presets/glow/future.json", r#"{"format": 2, "layers": []}"#);
    let server = project.serve(&["--paused"]);
    server.put("/api/params/glow/red", 1);
    for (name, status, cause) in [
        ("torn", 409, "presets/glow/torn.json:2:20"),
        ("future", 409, "format 2"),
        ("tron", 404, "did you mean `torn`"),
        ("..%2F..%2Fconfig", 422, "cannot name a preset"),
    ] {
        let reply = server.request("POST", &format!("/api/presets/glow/{name}/apply"), "");
        assert!(reply.status == status && reply.text().contains(cause), "{name}: {}", reply.text());
    }
    assert_eq!(server.get(VALUES)["red"], 1);
}

#[test]
fn what_a_preset_a_reset_or_an_edited_default_replaces_is_kept_as_previous() {
    let project = project();
    let server =
        project.write("presets/glow/plain.json", r#"{"format": 1, "values": {}}"#).serve(&["--paused"]);
    let replacements: [&dyn Fn(); 3] = [
        &|| _ = apply(&server, "plain"),
        &|| assert_eq!(server.request("DELETE", VALUES, "").status, 200),
        &|| _ = project.write(FILE, SHADER.replace("0.25", "0.125")),
    ];
    for (replace, red) in replacements.into_iter().zip([0.7, 0.8, 0.9]) {
        server.put("/api/params/glow/red", red);
        replace();
        eventually("the value is replaced", || (server.get(VALUES)["red"] != red).then_some(()));
        apply(&server, "previous");
        assert_eq!(server.get(VALUES)["red"], red);
    }
}

#[test]
fn replaced_values_are_kept_outside_the_project_and_outlast_a_run() {
    let project = project();
    for (name, red) in [("dim", 0.125), ("bright", 1.0)] {
        project.write(
            format!("presets/glow/{name}.json"),
            json!({ "format": 1, "values": { "red": red } }).to_string(),
        );
    }
    let server = project.serve(&["--paused"]);
    server.put("/api/params/glow/red", 0.75);
    (0..60).for_each(|round| _ = apply(&server, ["dim", "bright"][round % 2]));
    server.request("DELETE", VALUES, "");
    apply(&server, "dim");
    apply(&server, "previous");
    assert_eq!(server.get(VALUES)["red"], 0.25, "the values just before, though none was set");
    let folder = state_file(&project, "history/glow");
    let history = eventually("the history is saved", || {
        let history = server.get("/api/history/glow");
        let is_saved = folder.join(format!("{}.json", history[0])).exists();
        (is_saved && fs::read_dir(&folder).unwrap().count() == 24).then(|| server.get("/api/history/glow"))
    });
    drop(server);

    let server = project.serve(&["--paused"]);
    assert_eq!(server.get("/api/history/glow"), history);
    let tuned = format!("/api/history/glow/{}", history[23]);
    assert_eq!(server.get(&tuned)["red"], 0.75, "sets that repeat make way first");
    server.post(&format!("{tuned}/apply"), "");
    assert_eq!(server.get(VALUES)["red"], 0.75);
    assert_eq!(fs::read_dir(project.path("presets/glow")).unwrap().count(), 2);
}

#[test]
fn a_preset_called_previous_is_never_overwritten() {
    let server = project().serve(&["--paused"]);
    server.put("/api/params/glow/red", 0.75);
    server.put("/api/presets/glow/previous", "");
    server.put("/api/params/glow/red", 1);
    server.request("DELETE", VALUES, "");
    apply(&server, "previous");
    assert_eq!(server.get(VALUES)["red"], 0.75);
}

#[test]
fn previous_works_where_it_cannot_be_written() {
    let server = project().write("../state", "a file in the folder's place").serve(&["--paused"]);
    server.put("/api/params/glow/red", 1);
    server.request("DELETE", VALUES, "");
    assert_eq!(server.get("/api/presets/glow"), json!(["previous"]));
    apply(&server, "previous");
    assert_eq!(server.get(VALUES)["red"], 1);
}

#[test]
fn live_values_and_the_active_effect_survive_being_killed() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let server = project.write("shaders/second.wgsl", SHADER).serve(&["--paused"]);
    assert_eq!(server.get(VALUES)["red"], 1, "a transition is saved as its destination");
    server.put("/api/active", json!({ "effect": "second" }));
    eventually("the effect is saved", || {
        fs::read(state_file(&project, "effect")).ok().filter(|name| name == b"second")
    });
    drop(server);

    let server = project.serve(&["--paused"]);
    assert_eq!(json!([server.get("/api/status")["effect"], server.get(VALUES)["red"]]), json!(["second", 1]));
    assert_eq!(server.get("/api/diagnostics"), json!([]));
}

#[test]
#[cfg(unix)]
fn ctrl_c_saves_at_once() {
    let project = project();
    let mut server = project.serve(&["--paused"]);
    server.put("/api/params/glow/red", 0.75);
    interrupt(server.pid());
    assert!(server.exit().success());
    assert_eq!(values_in(state_file(&project, "live.json")), Some(json!({ "glow": { "red": 0.75 } })));
}

#[test]
fn a_broken_start_keeps_the_live_values_for_later() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let server = project.write(FILE, "broken").serve(&["--paused"]);
    eventually("the values are cleared of blame", || (!state_file(&project, "trial").exists()).then_some(()));
    drop(server);
    assert_eq!(project.write(FILE, SHADER).serve(&["--paused"]).get(VALUES)["red"], 1);
}

#[test]
fn fresh_runs_and_plain_renders_leave_live_values_out() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let fresh = project.serve(&["--paused", "--fresh"]);
    assert_eq!(fresh.get(VALUES)["red"], 0.25);
    fresh.put("/api/params/glow/green", 0);

    let plain = project.run(&["render", "glow", "--size", "8x8", "-o", "plain.png"]);
    assert!(String::from_utf8_lossy(&plain.stderr).contains("left out without `--live`"));
    assert_close(Image::decode(&fs::read(project.path("plain.png")).unwrap()).centre(), &[0.25, 0.5], 0.004);
    assert_close(project.render(&["glow", "--live"]).centre(), &[1.0, 0.5], 0.004);
}

#[test]
fn a_second_instance_says_that_it_does_not_save_and_takes_over() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let first = project.serve(&["--paused"]);
    let second = project.serve(&["--paused"]);
    assert!(second.log().contains("another instance") && !first.log().contains("another instance"));
    assert_eq!(second.get(VALUES)["red"], 1);
    second.put("/api/params/glow/red", 0);
    first.put("/api/params/glow/green", 0);
    let saved = eventually("a save", || {
        values_in(state_file(&project, "live.json")).filter(|saved| saved["glow"]["green"] == 0)
    });
    assert_eq!(saved["glow"]["red"], 1);
    assert!(second.get("/api/diagnostics").to_string().contains("another instance"));

    drop(first);
    eventually("the second takes over", || (second.get("/api/diagnostics") == json!([])).then_some(()));
    assert_eq!(values_in(state_file(&project, "live.json")), Some(json!({ "glow": { "red": 0 } })));
    apply(&second, "previous");
    assert_eq!(second.get(VALUES)["green"], 0, "what the first had set is in the history");
}

#[test]
fn a_state_folder_that_cannot_be_written_is_reported_until_it_can() {
    let project = project();
    let server = project.write("../state", "a file in the folder's place").serve(&["--paused"]);
    server.put("/api/params/glow/red", 1);
    assert!(server.get("/api/diagnostics").to_string().contains("live values are not being saved"));
    fs::remove_file(project.state()).unwrap();
    eventually("the warning goes", || (server.get("/api/diagnostics") == json!([])).then_some(()));
    assert_eq!(values_in(state_file(&project, "live.json")), Some(json!({ "glow": { "red": 1 } })));
}

#[test]
fn an_edit_between_two_runs_shows() {
    let edits = [(FILE, SHADER.replace("0.25", "0.125")), ("config.toml", "params.glow.red = 0.125".into())];
    for (file, text) in edits {
        let project = project();
        leave(&project, json!({ "red": 1, "green": 0 }));
        let server = project.write(file, text).serve(&["--paused"]);
        assert_eq!(server.get(VALUES), json!({ "red": 0.125, "green": 0, "tint": [0, 0, 1] }), "{file}");
        apply(&server, "previous");
        assert_eq!(server.get(VALUES)["red"], 1);
    }
}

#[test]
fn an_edited_driver_takes_a_live_ones_place_during_a_run_or_between_two() {
    let in_config = ("config.toml", "params.glow.'@drive'.red = 'time'".into());
    for (file, text) in [(FILE, SHADER.replace("(0.25)", "(0.25) @drive(time)")), in_config] {
        for restarts in [false, true] {
            let project = project();
            let mut server = project.serve(&["--paused"]);
            server.put("/api/drivers/glow", json!({ "red": "1", "green": "1" }));
            if restarts {
                interrupt(server.pid());
                server.exit();
                server = project.write(file, &text).serve(&["--paused"]);
            } else {
                project.write(file, &text);
            }
            let expected = json!({ "red": "time", "green": "1" });
            eventually(file, || (server.get("/api/drivers/glow") == expected).then_some(()));
            // No live copy of the edited driver stays behind.
            project.write(FILE, SHADER).write("config.toml", "");
            eventually(file, || (server.get("/api/drivers/glow") == json!({ "green": "1" })).then_some(()));
            apply(&server, "previous");
            assert_eq!(server.get("/api/drivers/glow/red"), "1");
        }
    }
}

#[test]
fn one_stop_before_the_first_frame_loses_nothing() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    fs::write(state_file(&project, "trial"), "1").unwrap();
    let server = project.serve(&["--paused"]);
    assert_eq!(json!([server.get(VALUES)["red"], server.get("/api/diagnostics")]), json!([1, []]));
    assert!(!state_file(&project, "trial").exists());
}

#[test]
fn live_values_follow_a_renamed_project() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    fs::rename(project.root(), project.beside("renamed")).unwrap();
    let mut command = project.command();
    command.current_dir(project.beside("renamed")).args(["--headless", "--listen", "0", "--size", "8x8"]);
    let server = Server::start(&project, &mut command);
    assert!(server.get(VALUES)["red"] == 1 && server.log().contains("have come along"));
}

#[test]
fn live_values_that_cannot_be_used_are_set_aside_and_never_stop_a_start() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let stored = |values: Json| json!({ "format": 1, "values": { "glow": values } }).to_string();
    let cases = [
        ("{\"format\": 1, \"val\0\0".to_owned(), false, "cannot be read", 0.25),
        (stored(json!({ "red": 0.75, "green": 9, "gone": { "x": 1 } })), false, "glow/green", 0.75),
        (stored(json!(5)), false, "no longer fit", 0.25),
        (stored(json!({ "red": 0.75 })), true, "the last runs ended", 0.25),
    ];
    for ((text, died, message, red), number) in cases.into_iter().zip(1..) {
        let live = state_file(&project, "live.json");
        fs::write(&live, &text).unwrap();
        if died {
            fs::write(state_file(&project, "trial"), "2").unwrap();
        }
        let server = project.serve(&["--paused"]);
        assert_eq!(server.get(VALUES), json!({ "red": red, "green": 0.5, "tint": [0, 0, 1] }));
        assert!(
            server.get("/api/diagnostics").to_string().contains(message),
            "{}",
            server.get("/api/diagnostics")
        );
        eventually("the terminal says so", || server.log().contains(message).then_some(()));
        assert_eq!(
            fs::read_to_string(state_file(&project, &format!("set-aside-{number}.json"))).unwrap(),
            text
        );
        eventually("what fits is saved alone", || (fs::read_to_string(&live).unwrap() != text).then_some(()));
        drop(server);
        assert_eq!(project.serve(&["--paused"]).get("/api/diagnostics"), json!([]), "it is said once");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_state_folder_follows_xdg() {
    let project = project();
    let mut command = project.command();
    command.env_remove("CUTWATER_STATE").env("XDG_STATE_HOME", project.beside("xdg"));
    let _server = Server::start(&project, command.args(["--headless", "--listen", "0", "--size", "8x8"]));
    assert_eq!(fs::read_dir(project.beside("xdg/cutwater")).unwrap().count(), 1);
}
