//! Presets, as files and through the API.

use super::*;
use crate::api::{assert_shows, dots_project, serve_dots};

#[test]
fn a_preset_is_a_readable_file_that_brings_its_values_back() {
    let project = project();
    let server = project.serve(&["--paused"]);
    server.patch(VALUES, json!({ "red": 0.3, "tint": [1, 0.1, 0] }));
    server.put("/api/presets/glow/Gl%C3%BCh%20warm", "");
    let text = project.read("presets/glow/Glüh warm.json");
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
fn presets_are_saved_listed_applied_and_removed() {
    let project = dots_project();
    project.write_preset("dots/old", json!({"level": 1, "gone": 3}));
    project.write("presets/dots/torn.json", r#"{"format": 1, "val"#);
    let server = serve_dots(&project, &[]);
    server.put("/api/params/dots/level", 0.6);
    server.put("/api/presets/dots/warm%20red", "");
    assert_eq!(server.get("/api/presets/dots"), json!(["old", "torn", "warm red"]));

    server.put("/api/params/dots/level", 0);
    assert_eq!(server.post("/api/presets/dots/warm%20red/apply?over=1", ""), json!({"skipped": []}));
    server.step(30);
    assert_shows(&server, [0.3, 0.0, 0.0]);

    assert_eq!(server.post("/api/presets/dots/old/apply", "")["skipped"][0]["path"], "gone");
    server.post("/api/presets/dots/previous/apply", "");
    assert_eq!(server.get("/api/params/dots/level"), 0.6);

    server.refuses("POST", "/api/presets/dots/torn/apply", "", 409, "presets/dots/torn.json:1:");
    assert_eq!(server.request("DELETE", "/api/presets/dots/old", "").status, 204);
    server.refuses("POST", "/api/presets/dots/old/apply", "", 404, "no preset `old`");
}

#[test]
fn a_presets_ending_may_be_in_capitals() {
    let project = project();
    project.write("presets/glow/WARM.JSON", r#"{"format": 1, "values": {"red": 1}}"#);
    let server = project.serve(&["--paused"]);
    assert_eq!(server.get("/api/presets/glow"), json!(["WARM"]));
    apply(&server, "WARM");
    assert_eq!(server.get(VALUES)["red"], 1.0);
    server.delete("/api/presets/glow/WARM");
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
        server.refuses("POST", &format!("/api/presets/glow/{name}/apply"), "", status, cause);
    }
    assert_eq!(server.get(VALUES)["red"], 1);
}
