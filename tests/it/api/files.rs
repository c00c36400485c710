//! Saves that lose nothing; renaming, deleting and bringing back; uploads and imports.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use super::*;

const NOTES: &str = "/api/files/lib/notes.wgsl";
const TOY: &str = "void mainImage(out vec4 color, in vec2 pixel) { color = vec4(0.0, 1.0, 0.0, 1.0); }";

fn text(project: &Project, path: &str) -> String {
    fs::read_to_string(project.path(path)).unwrap()
}

fn origin(server: &Server, path: &str) -> Json {
    let listing = server.get("/api/files");
    let file = listing["files"].as_array().unwrap().iter().find(|file| file["path"] == path);
    file.map_or(Json::Null, |file| file["origin"].clone())
}

fn rename(server: &Server, from: &str, to: &str) -> Reply {
    server.request("PATCH", &format!("/api/files/{from}"), json!({ "path": to }).to_string())
}

fn drafts(folder: &std::path::Path) -> usize {
    let names = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with(".cutwater-")).count()
}

#[test]
fn a_save_keeps_the_encoding() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.chars().map(|letter| letter as u8).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let on_disk = || fs::read(project.path("shaders/lib/notes.wgsl")).unwrap();
    for encode in encodings {
        let mixed = "// café\r\n// two\r\n// three\n";
        project.write("shaders/lib/notes.wgsl", encode(mixed));
        assert_eq!(server.request("GET", NOTES, "").text(), mixed);
        server.put(NOTES, mixed);
        assert_eq!(on_disk(), encode(mixed));
        server.put(NOTES, "// naïve\n");
        assert_eq!(on_disk(), encode("// naïve\r\n"));
    }
    project.write("shaders/lib/notes.wgsl", b"// caf\xe9");
    problem(&server.request("PUT", NOTES, "// café →"), 422, "is not in UTF-8, and its encoding has no `→`");
    assert_eq!(on_disk(), b"// caf\xe9");
}

#[test]
fn lines_appended_from_outside_during_saves_are_all_kept() {
    let project = dots_project();
    let server = serve_dots(project.write("shaders/lib/notes.wgsl", "// start\n"), &[]);
    let file = project.path("shaders/lib/notes.wgsl");
    let mut expected: Vec<_> = (0..300).map(|line| format!("// outside {line}\n")).collect();
    let lines = expected.clone();
    let outside = std::thread::spawn(move || {
        let mut random = fastrand::Rng::with_seed(7);
        let mut pause = || std::thread::sleep(std::time::Duration::from_micros(random.u64(..3000)));
        for line in lines {
            let mut file = File::options().append(true).open(&file).unwrap();
            pause();
            file.write_all(line.as_bytes()).unwrap();
            pause();
        }
    });
    while !outside.is_finished() {
        let (read, line) = (server.request("GET", NOTES, ""), format!("// panel {}\n", expected.len()));
        let saved = server.request_with(
            "PUT",
            NOTES,
            &[("If-Match", read.header("etag"))],
            line.clone() + &read.text(),
        );
        expected.extend((saved.status == 204).then_some(line));
    }
    eventually("every line, once", || {
        let now = text(&project, "shaders/lib/notes.wgsl");
        expected.iter().all(|line| now.matches(line).count() == 1).then_some(())
    });
}

#[test]
#[cfg(unix)]
fn a_write_to_the_file_that_a_save_replaced_reaches_the_new_one() {
    let project = dots_project();
    let server = serve_dots(project.write("shaders/lib/notes.wgsl", "// start\n"), &[]);
    let becomes = |expected: &str| {
        eventually(expected, || (text(&project, "shaders/lib/notes.wgsl") == expected).then_some(()))
    };
    let mut appending = File::options().append(true).open(project.path("shaders/lib/notes.wgsl")).unwrap();
    server.put(NOTES, "// panel\n");
    appending.write_all(b"// late\n").unwrap();
    becomes("// panel\n// late\n");

    let mut rewriting = File::create(project.path("shaders/lib/notes.wgsl")).unwrap();
    rewriting.write_all(b"// half").unwrap();
    server.put(NOTES, "// panel\n");
    rewriting.set_len(0).and_then(|()| std::io::Seek::rewind(&mut rewriting)).unwrap();
    rewriting.write_all(b"// the last word\n").unwrap();
    becomes("// the last word\n");
}

#[test]
#[cfg(unix)]
fn nothing_is_written_once_the_project_has_been_renamed() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    fs::rename(project.root(), project.beside("renamed")).unwrap();
    for (method, path) in [
        ("PUT", "/api/files/dots.wgsl"),
        ("PUT", "/api/presets/dots/warm"),
        ("POST", "/api/assets?name=a.png"),
        ("POST", "/api/import"),
    ] {
        problem(
            &server.request(method, path, if path.contains("presets") { "" } else { DOTS }),
            409,
            "has been renamed",
        );
    }
    assert!(!project.root().exists());
    fs::rename(project.beside("renamed"), project.root()).unwrap();
    server.put("/api/files/dots.wgsl", PLAIN);
}

#[test]
fn a_request_meant_for_another_project_is_refused() {
    let (one, other) = (dots_project(), dots_project());
    let id = serve_dots(&one, &[]).get("/api/files")["project"].clone();
    let address = format!("/api/files/dots.wgsl?project={}", id.as_str().unwrap());
    problem(&serve_dots(&other, &[]).request("PUT", &address, PLAIN), 409, "another project");
    assert_eq!(text(&other, "shaders/dots.wgsl"), DOTS);
    serve_dots(&one, &[]).put(&address, PLAIN);
}

#[test]
fn the_drafts_of_a_killed_run_are_cleared_and_those_of_a_living_one_stay() {
    let project = dots_project();
    project.write("shaders/deep/.cutwater-left", "half").write("presets/dots/.cutwater-left", "half");
    let endless = ["render", "dots", "--size", "8x8", "--frames", "0..1000000", "-o", "out/%d.png"];
    let mut render = project.command().args(endless).spawn().unwrap();
    eventually("a first frame", || project.path("out/0.png").exists().then_some(()));
    let render_one =
        || assert!(project.run(&["render", "dots", "--size", "8x8", "-o", "out/one.png"]).status.success());
    render_one();
    let while_it_ran = drafts(&project.path("out"));
    render.kill().and_then(|()| render.wait()).unwrap();
    assert_eq!(while_it_ran, 1);
    render_one();
    assert_eq!(drafts(&project.path("out")), 0);

    let _server = serve_dots(&project, &[]);
    assert_eq!(drafts(&project.path("shaders/deep")) + drafts(&project.path("presets/dots")), 0);
}

#[test]
fn a_deleted_file_comes_back_and_a_changed_built_in_one_is_restored() {
    let project = dots_project();
    project
        .write("shaders/two/a.wgsl", PLAIN)
        .write("shaders/two/effect.toml", "[[draw]]\nshader = 'a.wgsl'");
    let server = serve_dots(&project, &[]);
    let delete = |path: &str| server.request("DELETE", &format!("/api/files/{path}"), "");
    let restore = |deleted: &Reply| {
        server.request("POST", &format!("/api/deleted/{}/restore", deleted.json()["id"]), "")
    };

    let (plain, two) = (delete("plain.wgsl"), delete("two"));
    assert_eq!(server.get("/api/deleted"), json!([two.json(), plain.json()]));
    assert_eq!(origin(&server, "two/a.wgsl"), Json::Null);
    problem(&server.request("PUT", "/api/active", r#"{"effect": "two"}"#), 404, "");
    assert_eq!(restore(&two).status, 204);
    server.put("/api/active", json!({"effect": "two"}));
    assert_shows(&server, [0.0, 0.0, 1.0]);
    problem(&restore(&two), 404, "no deleted file");
    project.write("shaders/plain.wgsl", DOTS);
    problem(&restore(&plain), 412, "exists already");
    assert_eq!(text(&project, "shaders/plain.wgsl"), DOTS);

    let original = server.request("GET", "/api/files/lib/square.wgsl", "").text();
    problem(&delete("lib/square.wgsl"), 422, "is built in");
    problem(&delete("lib"), 422, "");
    server.put("/api/files/lib/square.wgsl", format!("{original}// mine"));
    assert_eq!([origin(&server, "lib/square.wgsl"), origin(&server, "plain.wgsl")], ["changed", "own"]);
    let mine = delete("lib/square.wgsl");
    assert_eq!(origin(&server, "lib/square.wgsl"), "builtin");
    assert_eq!(server.request("GET", "/api/files/lib/square.wgsl", "").text(), original);
    assert_eq!(restore(&mine).status, 204);
    assert!(text(&project, "shaders/lib/square.wgsl").ends_with("// mine"));
}

#[test]
fn what_names_a_renamed_file_follows_it() {
    let project = dots_project();
    let main = "#include \"blue.wgsl\"\n@fragment fn main() -> @location(0) vec4f { return BLUE; }";
    project.write("shaders/two/a.wgsl", main).write("shaders/two/effect.toml", "[[draw]]\nshader = 'a.wgsl'");
    project.write("shaders/two/blue.wgsl", "const BLUE = vec4f(0.0, 0.0, 1.0, 1.0);");
    project.write("shaders/user.wgsl", main.replace("blue.", "two/blue.")).write("shaders/user.json", "{}");
    project.write("presets/two/calm.json", r#"{"format": 1, "values": {}}"#);
    let server = serve_dots(&project, &[]);
    for (from, to) in [
        ("two/a.wgsl", "passes/show.wgsl"),
        ("two", "three"),
        ("three/blue.wgsl", "lib/blue.wgsl"),
        ("user.wgsl", "member.wgsl"),
    ] {
        assert_eq!(rename(&server, from, to).status, 204);
        assert_eq!(server.get("/api/diagnostics"), json!([]), "{from}");
    }
    assert_eq!(text(&project, "shaders/three/effect.toml"), "[[draw]]\nshader = 'passes/show.wgsl'");
    assert_eq!(text(&project, "shaders/member.wgsl"), main.replace("blue.", "lib/blue."));
    assert_eq!(text(&project, "shaders/member.json"), "{}");
    assert_eq!(server.get("/api/presets/three"), json!(["calm"]));

    for taken in ["plain.wgsl", "plain.glsl", "three.wgsl", "cut.wgsl", "lib/noise.wgsl"] {
        problem(&rename(&server, "member.wgsl", taken), 412, "already");
    }
    for (from, to) in [
        ("member.wgsl", "../a.wgsl"),
        ("member.wgsl", "a.txt"),
        ("member.wgsl", "it's.wgsl"),
        ("three", "three/in"),
        ("three", ""),
    ] {
        problem(&rename(&server, from, to), 422, "");
    }
}

#[test]
fn a_renamed_effect_loses_nothing() {
    let project = dots_project();
    let config = "effect = \"NAME\"\n[params.NAME] # mine\nlevel = 0.3\n[params.frame]\na = 'effect:NAME'\nb = 'effect:NAME'\n";
    let manifest = "params.a.type = 'file'\nparams.b.type = 'file'\nparams.c = { type = 'file', default = 'effect:NAME' }
        params.d.type = 'file'\ndraw = [{ shader = '../plain.wgsl' }]";
    let preset = r#"{"format": 1, "values": {"a": "effect:NAME"}}"#;
    let files =
        [("config.toml", config), ("shaders/frame/effect.toml", manifest), ("presets/frame/in.json", preset)];
    for (path, text) in files {
        project.write(path, text.replace("NAME", "dots"));
    }
    let empty = r#"{"format": 1, "values": {}}"#;
    project.write("presets/dots/calm.json", empty).write("presets/spots/calm.json", empty);
    let server = serve_dots(&project, &[]);
    server.put("/api/params/dots/level", 0.4);
    server.post("/api/presets/dots/calm/apply", "");
    server.patch("/api/params/dots", json!({"level": 0.5, "holes": [{"radius": 0.25}]}));
    server.put("/api/drivers/dots/level", json!("value / 2"));
    server.patch("/api/params/frame", json!({"b": "noise", "c": "noise", "d": "effect:dots"}));
    let held =
        |effect| ["params", "drivers", "history"].map(|route| server.get(&format!("/api/{route}/{effect}")));
    let before = held("dots");

    assert_eq!(rename(&server, "dots.wgsl", "spots.wgsl").status, 204);
    assert_eq!(held("spots"), before);
    assert_eq!(server.get("/api/active")["effect"], "spots");
    assert_eq!(server.get("/api/presets/spots"), json!(["calm", "calm-2", "previous"]));
    assert_eq!(
        server.get("/api/params/frame"),
        json!({"a": "effect:spots", "b": "noise", "c": "noise", "d": "effect:spots"})
    );
    for (path, expected) in files {
        assert_eq!(text(&project, path), expected.replace("NAME", "spots"));
    }
    assert_eq!(server.get("/api/diagnostics"), json!([]));
    problem(&server.request("GET", "/api/params/dots", ""), 404, "");
    assert_eq!(server.request("DELETE", "/api/params/spots/level", "").json(), 0.3);

    project.write("config.toml", "params.spots.level = 0.3\nparams.specks.level = 0.6");
    let partly = rename(&server, "spots.wgsl", "specks.wgsl").json();
    assert_eq!(
        partly["warnings"],
        json!(["`config.toml` keeps the old name: it has values for `specks` already"])
    );
}

#[test]
fn a_renamed_copy_of_a_built_in_effect_keeps_its_presets() {
    let project = dots_project();
    project.write("shaders/silk/effect.toml", "draw = [{ shader = '../plain.wgsl' }]");
    project.write("presets/silk/MINE.JSON", r#"{"format": 1, "values": {}}"#);
    let server = serve_dots(&project, &[]);
    let before = server.get("/api/presets/silk");
    assert!(before.as_array().unwrap().len() > 1);
    assert_eq!(rename(&server, "silk", "satin").status, 204);
    assert_eq!(server.get("/api/presets/satin"), before);
}

#[test]
fn a_renamed_effect_takes_no_values_from_a_deleted_one() {
    let project = dots_project();
    project.write("shaders/twin.wgsl", text(&project, "shaders/dots.wgsl"));
    let server = project.serve(&["--effect", "plain"]);
    server.put("/api/params/twin/level", 0.5);
    server.request("DELETE", "/api/files/twin.wgsl", "");
    assert_eq!(rename(&server, "dots.wgsl", "twin.wgsl").status, 204);
    assert_eq!(server.get("/api/params/twin/level"), 0.2);
    server.post("/api/presets/twin/previous/apply", "");
    assert_eq!(server.get("/api/params/twin/level"), 0.5, "the deleted one's are in the history");
}

#[test]
fn a_mesh_is_uploaded_with_the_files_that_it_names() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    let upload = |query: &str, body: &str| server.request("POST", &format!("/api/assets?{query}"), body);
    let lacking = || server.get("/api/assets/lacking?mesh=meshes/part/part.obj");
    let obj = "mtllib paints/part.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wood\nf 1 2 3";
    for path in ["meshes/part/part.obj", "meshes/part-2/part.obj"] {
        assert_eq!(upload("name=part.obj&place=folder", obj).json()["path"], path);
    }
    let materials = "meshes/part/paints/part.mtl";
    assert_eq!(lacking(), json!([materials]));
    assert_eq!(upload(&format!("name={materials}&place=path"), "newmtl wood\nmap_Kd wood.png").status, 201);
    assert_eq!(lacking(), json!(["meshes/part/paints/wood.png"]));
    problem(&upload(&format!("name={materials}&place=path"), "other"), 412, "exists already");
    for path in ["meshes/../a.png", "images/a.png", "meshes/.a/b.png", "meshes/effect.toml", "/meshes/a.png"]
    {
        problem(&upload(&format!("name={path}&place=path"), ""), 422, path);
    }
}

#[test]
fn uploads_land_in_the_asset_folders_and_overwrite_nothing() {
    let project = dots_project();
    project.write("models/old.OBJ", "").write(".private/scan.png", "").write("notes.txt", "");
    let server = serve_dots(&project, &[]);
    let upload =
        |name: &str, body: &str| server.post(&format!("/api/assets?name={name}"), body)["path"].clone();
    assert_eq!(upload("photo.PNG", "one"), "images/photo.png");
    assert_eq!(upload("photo.png", "two"), "images/photo-2.png");
    assert_eq!(upload("photo.png", "one"), "images/photo.png");
    assert_eq!(upload("..%2F..%5C.h%C3%A9:n.stl", &"x".repeat(9 << 20)), "meshes/hé-n.stl");
    assert_eq!(text(&project, "images/photo.png"), "one");
    problem(&server.request("POST", "/api/assets?name=config.toml", ""), 422, "must end in one of .");

    let kinds = server.get("/api/assets")["kinds"].clone();
    let images = kinds[0]["files"].as_array().unwrap();
    assert_eq!(images[..2], ["images/photo-2.png", "images/photo.png"]);
    assert!(images[2..].iter().all(|built_in| built_in.as_str().unwrap().starts_with("shaders/")));
    assert!(images.contains(&json!("shaders/mosaic/sunset.jpg")));
    assert_eq!(server.get("/api/schema/cut")["properties"]["mesh"]["x-accepts"], kinds[1]["kind"]);
    assert_eq!(kinds[1]["files"], json!(["meshes/hé-n.stl", "models/old.OBJ"]));

    let announce = |bytes: u64| {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        write!(stream, "POST /api/assets?name=big.png HTTP/1.1\r\nContent-Length: {bytes}\r\n\r\n").unwrap();
        stream
    };
    let mut status_line = [0; 12];
    announce((256 << 20) + 1).read_exact(&mut status_line).unwrap();
    assert_eq!(&status_line, b"HTTP/1.1 413");
    let cut_short = announce(1000);
    eventually("a draft", || (drafts(&project.path("images")) == 1).then_some(()));
    drop(cut_short);
    eventually("nothing of it", || {
        (fs::read_dir(project.path("images")).unwrap().count() == 2).then_some(())
    });
}

#[test]
fn a_shader_becomes_an_effect_in_its_own_language() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    for (query, shader, file) in [
        ("", TOY, "pasted.glsl"),
        ("", PLAIN, "pasted-2.wgsl"),
        ("?name=dots.txt", PLAIN, "dots-2.wgsl"),
        ("?name=cut.wgsl", TOY, "cut-2.glsl"),
        ("?name=..%2F%23glow.frag", TOY, "glow.frag"),
    ] {
        let added = server.post(&format!("/api/import{query}"), shader)[0].clone();
        assert_eq!(added["file"], file);
        server.put("/api/active", json!({ "effect": added["effect"] }));
        assert_shows(&server, if shader == TOY { [0.0, 1.0, 0.0] } else { [0.0, 0.0, 1.0] });
    }
    let image = json!({"type": "image", "name": "Image", "code": TOY, "inputs": [], "outputs": []});
    let export =
        json!({"info": {"id": "abc123", "name": "Green", "username": "someone"}, "renderpass": [image]});
    assert_eq!(server.post("/api/import", export)[0]["file"], "green/effect.toml");
    server.put("/api/active", json!({"effect": "green"}));
    problem(&server.request("POST", "/api/import", "milk, eggs"), 422, "not a shader");
    server.post("/api/import?name=any.json&beside=dots-2", "{}");
    assert_eq!(text(&project, "shaders/dots-2.json"), "{}");
    problem(&server.request("POST", "/api/import?name=any.sh&beside=dots-2", ""), 422, "only a .vs or .json");
}

#[test]
fn visitors_neither_list_nor_change_files() {
    let server = serve_dots(&dots_project(), &["--controls-only"]);
    for (method, path) in [
        ("GET", "files"),
        ("GET", "assets"),
        ("GET", "assets/lacking?mesh=a.obj"),
        ("GET", "assets/shared?mesh=a.obj"),
        ("GET", "deleted"),
        ("PATCH", "files/dots.wgsl"),
        ("DELETE", "files/dots.wgsl"),
        ("POST", "deleted/1/restore"),
        ("POST", "assets?name=a.png"),
        ("POST", "import"),
    ] {
        problem(&server.request(method, &format!("/api/{path}"), ""), 403, "--controls-only");
    }
}

#[test]
fn a_lone_shader_gets_new_files_and_effects_but_no_other_programs_files() {
    let project = Project::new();
    project.write("rings.wgsl", PLAIN).write("other.wgsl", PLAIN).write("keys.toml", "key = 'secret'");
    let server = project.serve(&["rings.wgsl", "--paused"]);
    server.put("/api/files/parts/new.wgsl", "// new");
    assert_eq!(
        [origin(&server, "parts/new.wgsl"), origin(&server, "shaders/lib/noise.wgsl")],
        ["own", "builtin"]
    );
    assert_eq!(server.post("/api/import", TOY)[0]["file"], "shaders/pasted.glsl");
    server.put("/api/active", json!({"effect": "pasted"}));

    server.put("/api/files/shaders/peek/effect.toml", "[images.a]\nfile = '../../keys.toml'");
    for (method, path) in
        [("GET", "keys.toml"), ("PUT", "new.toml"), ("PUT", "other.wgsl"), ("DELETE", "other.wgsl")]
    {
        problem(&server.request(method, &format!("/api/files/{path}"), ""), 404, "is not a file that");
    }
    assert_eq!([origin(&server, "keys.toml"), origin(&server, "other.wgsl")], [Json::Null, Json::Null]);
    problem(&server.request("DELETE", "/api/files/rings.wgsl", ""), 422, "has to stay");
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
                server.put(&format!("/api/files/{start}{file}"), &text);
                let said = server.get("/api/diagnostics").to_string();
                assert!(
                    said.contains(&format!("{secret}` is not a")) && !said.contains("hunter2"),
                    "{text}: {said}"
                );
                assert!(server.request("GET", &format!("/api/files/{secret}"), "").status >= 400);
                server.request("DELETE", &format!("/api/files/{start}{file}"), "");
            }
        }
    }
}
