//! What people can reach under `--controls-only`.

use rosc::OscType;

use crate::support::*;

fn show(server_table: &str) -> Project {
    let project = Project::new();
    let manifest = "[params]
        photo = { type = 'file', default = 'default.png' }
        frames = { type = 'list', item.photo = { type = 'file' } }
        look = { gain = { type = 'number' }, count = { type = 'integer' } }
        [[draw]]
        shader = 'a.wgsl'";
    project
        .write("shaders/a/effect.toml", manifest)
        .write("shaders/a/a.wgsl", flat("1, 1, 1"))
        .write_preset("a/night", json!({"photo": "preset.png"}))
        .write(".private/scan.png", "")
        .write("config.toml", format!("effect = 'a'\n[server]\nosc = 0\n{server_table}"));
    project
}

/// Sends a message, and waits until one that follows it has set `look/gain`.
fn send_osc(server: &Server, address: &str, argument: OscType) {
    let socket = osc::connect(server);
    for (address, argument) in [(address, argument), ("/a/look/gain", OscType::Int(77))] {
        socket.send(&osc::encode(&osc::message(address, [argument]))).unwrap();
    }
    server.wait_for("/api/params/a/look/gain", 77);
}

#[test]
fn visitors_get_the_controls_and_nothing_that_writes_lists_or_looks_inside() {
    let project = show("");
    let server = project.serve(&["--controls-only"]);
    for (method, path) in [
        ("GET", "files"),
        ("PUT", "files/a/a.wgsl"),
        ("PATCH", "files/a/a.wgsl"),
        ("DELETE", "files/a/a.wgsl"),
        ("GET", "deleted"),
        ("POST", "deleted/1/restore"),
        ("GET", "assets"),
        ("GET", "assets/lacking?mesh=a.obj"),
        ("POST", "assets?name=a.png"),
        ("POST", "import"),
        ("PUT", "presets/a/new"),
        ("DELETE", "presets/a/night"),
        ("POST", "recording"),
        ("GET", "effects/a/translation.zip?to=glsl"),
        ("GET", "nan"),
    ] {
        server.refuses(method, &format!("/api/{path}"), "", 403, "--controls-only");
    }
    server.refuses("POST", "/api/renders", json!({ "format": "png" }), 403, "--controls-only");
    assert!(!project.path("recordings").exists());
    assert_eq!(server.bytes("/api/files/a/a.wgsl"), flat("1, 1, 1").as_bytes());
    server.post("/api/presets/a/night/apply", "");
    server.put("/api/params/a/look/count", 2);
    assert_eq!(server.get("/api/params/a/photo"), "preset.png");
    assert_eq!(server.socket().expect("hello")["controls_only"], true);
}

#[test]
fn visitors_choose_only_offered_files_and_learn_nothing_of_others() {
    let server = show("visitor_files = ['photos/']").serve(&["--controls-only"]);
    for offered in ["photos/a.png", "./photos/b/c.png", "preset.png", "default.png", "noise", ""] {
        server.put("/api/params/a/photo", json!(offered));
    }
    let refusal = server.request("PUT", "/api/params/a/photo", r#""missing.png""#);
    refusal.assert_problem(403, "only the files that the owner offers");
    for private in [
        ".private/scan.png",
        "photos/../.private/scan.png",
        "photos/.old/a.png",
        "photos2/a.png",
        "effect:/../a.png",
    ] {
        for (method, path, value) in [
            ("PUT", "a/photo", json!(private)),
            ("PATCH", "a", json!({ "photo": private })),
            ("PUT", "a/frames", json!([{ "photo": private }])),
            ("POST", "a/frames", json!({ "photo": private })),
        ] {
            let reply = server.request(method, &format!("/api/params/{path}"), value.to_string());
            assert_eq!(reply.text(), refusal.text(), "{method} {path} {value}");
        }
    }
    let mut socket = server.socket();
    socket
        .send(json!({ "type": "update", "method": "PUT", "path": "/a/photo", "value": ".private/scan.png" }));
    assert!(socket.expect("problem").to_string().contains("the owner offers"));
    send_osc(&server, "/a/photo", ".private/scan.png".into());
    assert_eq!(server.get("/api/params/a/photo"), "");
}

#[test]
fn visitors_are_told_of_just_the_files_that_they_may_choose() {
    let project = show("visitor_files = ['photos']\nvisitors_may = ['params/a']");
    for file in ["photos/a.png", "photos/a.stl", "secret.png", "preset.png"] {
        project.write(file, "");
    }
    let server = project.serve(&["--controls-only"]);
    assert_eq!(server.get("/api/choices/a/photo"), json!(["photos/a.png", "preset.png", "default.png"]));
    assert_eq!(server.socket().expect("hello")["visitors_may"], json!(["params/a"]));
}

#[test]
fn only_visitors_who_may_switch_see_thumbnails() {
    for (may, status) in [("active", 200), ("params", 403)] {
        let server = show(&format!("visitors_may = ['{may}']")).serve(&["--controls-only"]);
        assert_eq!(server.request("GET", "/api/effects/silk/thumbnail.jpg", "").status, status);
    }
}

#[test]
fn a_misspelt_path_for_visitors_is_a_mistake() {
    for (path, words) in [
        ("param/a/look", "did you mean `params`?"),
        ("/api/clock/rest", "did you mean `clock/reset`?"),
        ("files", "the paths that visitors can change"),
        ("params/a/look.gian", "`a` has no parameter `gian`; did you mean `gain`?"),
        ("drivers/a/frames/0/foto", "did you mean `photo`?"),
    ] {
        let project = show(&format!("visitors_may = ['params/a/frames/0/photo', 'beat/tap', '{path}']"));
        let complaint = stderr(&project.run_line("check config.toml"));
        assert!(complaint.contains(words), "{complaint}");
    }
    assert_fails(&show("visitors_may = ['activ']").run_line("run --headless"), 1, "did you mean `active`?");
    assert!(show("visitors_may = ['params/a/look/gian']").serve(&[]).warns("did you mean `gain`?"));
}

#[test]
fn a_listed_preset_does_not_allow_one_whose_name_goes_on() {
    let project = show("visitors_may = ['presets/a/night']");
    project.write_preset("a/night.old", json!({}));
    let server = project.serve(&["--controls-only"]);
    server.post("/api/presets/a/night/apply", "");
    server.refuses("POST", "/api/presets/a/night.old/apply", "", 403, "visitors_may");
}

#[test]
fn visitors_change_only_what_the_owner_lists() {
    let server = show("visitors_may = ['params/a/look/gain', '/api/clock']").serve(&["--controls-only"]);
    server.patch("/api/params/a", json!({ "look": { "gain": 2 } }));
    server.patch("/api/clock", json!({ "paused": true }));
    for (method, path, body) in [
        ("PUT", "params/a/look/count", "5"),
        ("PATCH", "params/a", r#"{"look": {"gain": 3, "count": 5}}"#),
        ("PUT", "params/a/look", r#"{"gain": 3}"#),
        ("DELETE", "params/a", ""),
        ("POST", "press/a/look/count", ""),
        ("PUT", "drivers/a/look/count", r#""time""#),
        ("POST", "presets/a/night/apply", ""),
        ("PUT", "active", r#"{"effect": "flood"}"#),
    ] {
        server.refuses(method, &format!("/api/{path}"), body, 403, "visitors_may");
    }
    assert_eq!(server.get("/api/params/a/look/gain"), 2);
    let mut socket = server.socket();
    for message in [
        json!({ "type": "update", "method": "PUT", "path": "/a/look/count", "value": 5 }),
        json!({ "type": "zoom", "by": 2 }),
    ] {
        socket.send(message);
        assert!(socket.expect("problem").to_string().contains("visitors_may"));
    }
    send_osc(&server, "/a/look/count", OscType::Int(5));
    assert_eq!(server.get("/api/params/a/look/count"), 1);
}

#[test]
#[cfg(unix)]
fn a_restart_brings_back_the_owners_values() {
    let project = show("");
    for (flags, before, count) in [(&[][..], 1, 5), (&["--controls-only"], 5, 9_000_000), (&[], 5, 5)] {
        let mut server = project.serve(flags);
        assert_eq!(server.get("/api/params/a/look/count"), before);
        server.put("/api/params/a/look/count", count);
        server.stop();
    }
}

#[test]
fn the_camera_and_other_effects_have_to_be_offered() {
    for (table, camera, effect) in [
        ("", false, true),
        ("visitors_may = ['params']\nvisitor_files = ['.', 'camera/', 'effect:c']", false, false),
        ("visitors_may = ['params']\nvisitor_files = ['camera', 'effect:b']", true, true),
    ] {
        let project = show(table);
        project
            .write("shaders/b.wgsl", flat("1, 1, 1"))
            // An image's parameter lists the camera among its built-in names.
            .write(
                "shaders/toy.frag",
                "uniform sampler2D photo; void main() { gl_FragColor = texture2D(photo, vec2(0)); }",
            );
        let server = project.serve(&["--controls-only", "--effect", "toy"]);
        for (value, is_offered) in
            [("camera", camera), ("./camera", camera), ("effect:b", effect), ("audio", true)]
        {
            let reply = server.request("PUT", "/api/params/toy/photo", json!(value).to_string());
            match is_offered {
                true => assert!(reply.status < 300, "{table}: {value}: {}", reply.text()),
                false => _ = reply.assert_problem(403, "the owner offers"),
            }
        }
    }
}

#[test]
#[cfg(unix)]
fn the_history_neither_names_nor_brings_back_a_private_file() {
    let project = show("");
    let mut owner = project.serve(&[]);
    owner.put("/api/params/a/photo", json!(".private/scan.png"));
    owner.post("/api/presets/a/night/apply", "");
    let set = format!("/api/history/a/{}", owner.get("/api/history/a")[0]);
    assert_eq!(owner.get(&set)["photo"], ".private/scan.png");
    owner.stop();

    let server = project.serve(&["--controls-only"]);
    for path in ["/api/presets/a/previous/apply", &format!("{set}/apply")] {
        server.refuses("POST", path, "", 403, "the owner offers");
    }
    server.refuses("GET", &set, "", 403, "may not read the history");
    assert_eq!(server.get("/api/params/a/photo"), "preset.png");
    // A visitor can still take back a preset.
    server.put("/api/params/a/photo", json!("default.png"));
    server.post("/api/presets/a/night/apply", "");
    server.post("/api/presets/a/previous/apply", "");
    assert_eq!(server.get("/api/params/a/photo"), "default.png");
}

#[test]
fn a_refused_press_is_not_let_go_when_its_socket_closes() {
    let project = show("visitors_may = []");
    project.write("shaders/toy.frag", "uniform vec2 u_mouse, u_resolution; void main() { gl_FragColor = vec4(u_mouse / u_resolution, 0, 1); }");
    let server = project.serve(&["--controls-only", "--effect", "toy"]);
    let before = server.frame();
    let mut socket = server.socket();
    socket.send(json!({ "type": "pointer", "position": [0.25, 0.25], "down": true }));
    socket.expect("problem");
    socket.0.close(None).unwrap();
    while socket.0.read().is_ok() {}
    assert_eq!(server.frame().centre(), before.centre());
}
