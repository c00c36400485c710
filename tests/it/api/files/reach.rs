//! Which files can be reached.

use super::*;

#[test]
fn only_sources_inside_the_project_can_be_reached() {
    let project = dots_project();
    project.write("config.toml", "").write("shaders/notes.txt", "private");
    std::fs::write(project.beside("outside.wgsl"), "private").unwrap();
    let server = serve_dots(&project, &[]);
    let absolute = project.beside("outside.wgsl").display().to_string().replace(['/', '\\'], "%2F");
    for (path, cause) in [
        ("../config.toml", "outside the project"),
        ("%2e%2e%2fconfig.toml", "outside the project"),
        ("..%5c..%5coutside.wgsl", "outside the project"),
        ("notes.txt", "is not the name of a .toml"),
        (&absolute, "is a full path"),
    ] {
        for method in ["GET", "PUT"] {
            server.refuses(method, &format!("/api/files/{path}"), "", 422, cause);
        }
    }
    server.refuses("PUT", "/api/presets/dots/..%2F..%2Fescape", "", 422, "cannot name a preset");
    server.refuses("GET", "/api/presets/..%2F..", "", 404, "there is no effect");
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
fn a_lone_shader_gets_new_files_and_effects_but_no_other_programs_files() {
    let project = Project::new();
    project.write("rings.wgsl", PLAIN).write("other.wgsl", PLAIN).write("keys.toml", "key = 'secret'");
    let server = project.serve(&["rings.wgsl", "--paused"]);
    server.save("parts/new.wgsl", "// new");
    assert_eq!(
        [origin(&server, "parts/new.wgsl"), origin(&server, "shaders/lib/noise.wgsl")],
        ["own", "builtin"]
    );
    assert_eq!(server.post("/api/import", TOY)[0]["file"], "shaders/pasted.glsl");
    server.switch("pasted");

    server.save("shaders/peek/effect.toml", "[images.a]\nfile = '../../keys.toml'");
    for (method, path) in
        [("GET", "keys.toml"), ("PUT", "new.toml"), ("PUT", "other.wgsl"), ("DELETE", "other.wgsl")]
    {
        server.refuses(method, &format!("/api/files/{path}"), "", 404, "is not a file that");
    }
    assert_eq!([origin(&server, "keys.toml"), origin(&server, "other.wgsl")], [Json::Null, Json::Null]);
    server.refuses("DELETE", "/api/files/rings.wgsl", "", 422, "has to stay");
}

#[test]
fn no_diagnostic_quotes_a_file_that_is_neither_a_shader_nor_a_manifest() {
    let manifests = |secret: &str| {
        let draw = "[[draw]]\nshader = 'plain.wgsl'";
        [
            format!("use = ['../../{secret}']"),
            format!("common = '../../{secret}'\n{draw}"),
            format!("[[draw]]\nshader = '../../{secret}'"),
        ]
    };
    for (flags, start) in [(&["--effect", "plain"][..], ""), (&["rings.wgsl"], "shaders/")] {
        let project = dots_project();
        project
            .write("rings.wgsl", PLAIN)
            .write(".env", "KEY=hunter2")
            .write("other/keys.toml", "key = 'hunter2'");
        let server = project.serve(&[flags, &["--paused"]].concat());
        for secret in [".env", "other/keys.toml"] {
            let includes = ["peek.wgsl", "peep.glsl"].map(|file| (file, format!("#include \"../{secret}\"")));
            for (file, text) in
                includes.into_iter().chain(manifests(secret).map(|text| ("pry/effect.toml", text)))
            {
                server.save(&format!("{start}{file}"), &text);
                let said = server.get("/api/diagnostics").to_string();
                assert!(
                    said.contains(&format!("{secret}` is not a")) && !said.contains("hunter2"),
                    "{text}: {said}"
                );
                assert!(server.request("GET", &format!("/api/files/{secret}"), "").status >= 400);
                server.delete(&format!("/api/files/{start}{file}"));
            }
        }
    }
}
