//! Renaming, deleting and bringing back.

use super::*;

fn rename(server: &Server, from: &str, to: &str) -> Reply {
    server.request("PATCH", &format!("/api/files/{from}"), json!({ "path": to }).to_string())
}

#[test]
fn a_deleted_file_comes_back_and_a_changed_built_in_one_is_restored() {
    let project = dots_project();
    project
        .write("shaders/two/a.wgsl", PLAIN)
        .write("shaders/two/effect.toml", "[[draw]]\nshader = 'a.wgsl'");
    let server = serve_dots(&project, &[]);
    let delete = |path: &str| server.delete(&format!("/api/files/{path}"));
    let restore =
        |deleted: &Json| server.request("POST", &format!("/api/deleted/{}/restore", deleted["id"]), "");

    let (plain, two) = (delete("plain.wgsl"), delete("two"));
    assert_eq!(server.get("/api/deleted"), json!([two, plain]));
    assert_eq!(origin(&server, "two/a.wgsl"), Json::Null);
    server.refuses("PUT", "/api/active", r#"{"effect": "two"}"#, 404, "no effect `two`");
    assert_eq!(restore(&two).status, 204);
    server.switch("two");
    assert_shows(&server, [0.0, 0.0, 1.0]);
    restore(&two).assert_problem(404, "no deleted file");
    project.write("shaders/plain.wgsl", DOTS);
    restore(&plain).assert_problem(412, "exists already");
    assert_eq!(project.read("shaders/plain.wgsl"), DOTS);

    let original = server.request("GET", "/api/files/lib/square.wgsl", "").text();
    server.refuses("DELETE", "/api/files/lib/square.wgsl", "", 422, "is built in");
    server.refuses("DELETE", "/api/files/lib", "", 422, "is not the name of a .toml");
    server.save("lib/square.wgsl", format!("{original}// mine"));
    assert_eq!([origin(&server, "lib/square.wgsl"), origin(&server, "plain.wgsl")], ["changed", "own"]);
    let mine = delete("lib/square.wgsl");
    assert_eq!(origin(&server, "lib/square.wgsl"), "builtin");
    assert_eq!(server.request("GET", "/api/files/lib/square.wgsl", "").text(), original);
    assert_eq!(restore(&mine).status, 204);
    assert!(project.read("shaders/lib/square.wgsl").ends_with("// mine"));
}

#[test]
fn what_names_a_renamed_file_follows_it() {
    let project = dots_project();
    let main = "#include \"blue.wgsl\"\n@fragment fn main() -> @location(0) vec4f { return BLUE; }";
    project.write("shaders/two/a.wgsl", main).write("shaders/two/effect.toml", "[[draw]]\nshader = 'a.wgsl'");
    project.write("shaders/two/blue.wgsl", "const BLUE = vec4f(0.0, 0.0, 1.0, 1.0);");
    project.write("shaders/user.wgsl", main.replace("blue.", "two/blue.")).write("shaders/user.json", "{}");
    project.write_preset("two/calm", json!({}));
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
    assert_eq!(project.read("shaders/three/effect.toml"), "[[draw]]\nshader = 'passes/show.wgsl'");
    assert_eq!(project.read("shaders/member.wgsl"), main.replace("blue.", "lib/blue."));
    assert_eq!(project.read("shaders/member.json"), "{}");
    assert_eq!(server.get("/api/presets/three"), json!(["calm"]));

    for taken in ["plain.wgsl", "plain.glsl", "three.wgsl", "cut.wgsl", "lib/noise.wgsl"] {
        rename(&server, "member.wgsl", taken).assert_problem(412, "already");
    }
    for (from, to, cause) in [
        ("member.wgsl", "../a.wgsl", "outside the project"),
        ("member.wgsl", "a.txt", "is not the name of a .toml"),
        ("member.wgsl", "it's.wgsl", "cannot hold quotes"),
        ("three", "three/in", "directly in `shaders`"),
        ("three", "", "path"),
    ] {
        rename(&server, from, to).assert_problem(422, cause);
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
    project.write_preset("dots/calm", json!({})).write_preset("spots/calm", json!({}));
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
        assert_eq!(project.read(path), expected.replace("NAME", "spots"));
    }
    assert_eq!(server.get("/api/diagnostics"), json!([]));
    server.refuses("GET", "/api/params/dots", "", 404, "no effect `dots`");
    assert_eq!(server.delete("/api/params/spots/level"), 0.3);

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
    project.write("shaders/twin.wgsl", project.read("shaders/dots.wgsl"));
    let server = project.serve(&["--effect", "plain"]);
    server.put("/api/params/twin/level", 0.5);
    server.delete("/api/files/twin.wgsl");
    assert_eq!(rename(&server, "dots.wgsl", "twin.wgsl").status, 204);
    assert_eq!(server.get("/api/params/twin/level"), 0.2);
    server.post("/api/presets/twin/previous/apply", "");
    assert_eq!(server.get("/api/params/twin/level"), 0.5, "the deleted one's are in the history");
}
