//! Files and presets.

use serde_json::json;

use super::*;

#[test]
fn a_save_shows_at_once_and_cannot_overwrite_another() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    let read = server.request("GET", "/api/files/dots.wgsl", "");
    assert_eq!(read.text(), DOTS);
    let save =
        |header, tag, text: &str| server.request_with("PUT", "/api/files/dots.wgsl", &[(header, tag)], text);

    let edited = DOTS.replace("u.tint.b", "1.0");
    let saved = save("If-Match", read.header("etag"), &edited);
    assert_eq!(saved.status, 204);
    assert_shows(&server, [0.2, 0.0, 1.0]);
    assert_eq!(server.request("GET", "/api/files/dots.wgsl", "").header("etag"), saved.header("etag"));

    problem(&save("If-Match", read.header("etag"), DOTS), 412, "has changed");
    problem(&save("If-None-Match", "*", DOTS), 412, "exists");
    assert_eq!(std::fs::read_to_string(project.path("shaders/dots.wgsl")).unwrap(), edited);

    let through_a_proxy = format!("\"other\", W/{}", saved.header("etag"));
    assert_eq!(save("If-Match", &through_a_proxy, "fn main( {").status, 204);
    assert_eq!(server.get("/api/diagnostics")[0]["file"], "shaders/dots.wgsl");
    assert_shows(&server, [0.2, 0.0, 1.0]);
}

#[test]
fn a_new_file_is_an_effect_by_the_time_it_is_saved() {
    let server = serve_dots(&dots_project(), &[]);
    let reply =
        server.request_with("PUT", "/api/files/n%C3%A9on%20sign.wgsl", &[("If-None-Match", "*")], DOTS);
    assert_eq!(reply.status, 204);
    server.put("/api/params/n%C3%A9on%20sign/level", 1);
    server.put("/api/active", json!({"effect": "néon sign"}));
    assert_shows(&server, [1.0, 0.0, 0.0]);
}

#[test]
fn only_sources_inside_the_project_can_be_reached() {
    let project = dots_project();
    project.write("config.toml", "").write("shaders/notes.txt", "private");
    std::fs::write(project.beside("outside.wgsl"), "private").unwrap();
    let server = serve_dots(&project, &[]);
    let absolute = project.beside("outside.wgsl").display().to_string().replace(['/', '\\'], "%2F");
    for path in ["../config.toml", "%2e%2e%2fconfig.toml", "..%5c..%5coutside.wgsl", "notes.txt", &absolute] {
        for method in ["GET", "PUT"] {
            problem(&server.request(method, &format!("/api/files/{path}"), ""), 422, "");
        }
    }
    problem(&server.request("PUT", "/api/presets/dots/..%2F..%2Fescape", ""), 422, "cannot name a preset");
    problem(&server.request("GET", "/api/presets/..%2F..", ""), 404, "");
    assert_eq!(std::fs::read_to_string(project.beside("outside.wgsl")).unwrap(), "private");
}

#[test]
fn a_path_that_no_file_can_have_is_the_clients_mistake() {
    let project = dots_project();
    project.write("shaders/folder.wgsl/inner.wgsl", "");
    let server = serve_dots(&project, &[]);
    let too_long = format!("{}a.wgsl", "folder/".repeat(700));
    for path in ["dots.wgsl/inner.wgsl", "folder.wgsl", "a%00.wgsl", &"a.wgsl".repeat(50), &too_long] {
        for method in ["GET", "PUT"] {
            let reply = server.request(method, &format!("/api/files/{path}"), "");
            assert!((400..500).contains(&reply.status), "{method}: {}", reply.text());
        }
    }
}

#[test]
fn presets_are_saved_listed_applied_and_removed() {
    let project = dots_project();
    project.write("presets/dots/old.json", r#"{"format": 1, "values": {"level": 1, "gone": 3}}"#);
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

    problem(&server.request("POST", "/api/presets/dots/torn/apply", ""), 409, "presets/dots/torn.json:1:");
    assert_eq!(server.request("DELETE", "/api/presets/dots/old", "").status, 204);
    problem(&server.request("POST", "/api/presets/dots/old/apply", ""), 404, "no preset `old`");
}
