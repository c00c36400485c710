//! Which files reload, and what a broken one does.

use super::*;

/// A shader whose grey is the parameter `level`, of 255.
fn adjustable(default: u8) -> String {
    format!(
        "/// @range(0, 255) @default({default})\n@group(0) @binding(0) var<uniform> level: f32;\n\
         @fragment fn main() -> @location(0) vec4f {{ return vec4f(level / 255.0); }}"
    )
}

const BROKEN: &str = "@fragment fn main() -> @location(0) vec4f {\n    /* é */ return oops;\n}";

#[test]
fn a_broken_save_keeps_the_picture_and_says_where() {
    let (project, server) = started(&grey(40));
    project.write(MAIN, as_windows_saves(BROKEN));
    let mistake = server.wait_for_diagnostic();
    let place = ["effect", "file", "line", "column", "source", "severity"].map(|key| &mistake[key]);
    assert_eq!(json!(place), json!(["main", MAIN, 2, 20, "    /* é */ return oops;", "error"]));
    let log = eventually("the terminal shows it", || Some(server.log()).filter(|log| log.contains("^^^^")));
    assert!(
        log.contains("shaders/main.wgsl:2:20: error: ") && log.contains("2 |     /* é */ return oops;"),
        "{log}"
    );
    assert_eq!(shown(&server), Some(40));

    project.write(MAIN, grey(41));
    shows(&server, 41);
    server.wait_until_mended();
}

#[test]
fn a_broken_shader_still_starts_the_server() {
    let (project, server) = started(BROKEN);
    assert_eq!(server.wait_for_diagnostic()["line"], 2);
    server.refuses("GET", "/api/params/main", "", 409, "shaders/main.wgsl:2:");
    project.write(MAIN, grey(8));
    shows(&server, 8);
}

#[test]
fn includes_reload_even_those_that_were_missing_or_built_in() {
    let (project, server) = started(INCLUDING);
    assert_eq!(server.wait_for_diagnostic()["file"], MAIN);
    project.write(INCLUDED, constant(1));
    shows(&server, 1);
    project.write(INCLUDED, "\nconst LEVEL = ;");
    let mistake = server.wait_for_diagnostic();
    assert_eq!(json!([mistake["file"], mistake["line"]]), json!([INCLUDED, 2]));

    project.write(MAIN, format!("#include \"lib/hash.wgsl\"\n{}", grey(2)));
    shows(&server, 2);
    project.write("shaders/lib/hash.wgsl", "broken");
    assert_eq!(server.wait_for_diagnostic()["file"], "shaders/lib/hash.wgsl");
    fs::remove_dir_all(project.path("shaders/lib")).unwrap();
    server.wait_until_mended();
}

#[test]
fn manifests_reload() {
    let (project, manifest) = (Project::new(), "shaders/passes/effect.toml");
    project.write("shaders/passes/a.wgsl", grey(1)).write("shaders/passes/b.wgsl", grey(2));
    let server = project.write(manifest, "[[draw]]\nshader = 'a.wgsl'").serve(&["--paused"]);
    project.write(manifest, "[[draw]]\nshader = 'b.wgsl'");
    shows(&server, 2);
    project.write(manifest, "[[draw]]\nshadr = 'a.wgsl'");
    let mistake = server.wait_for_diagnostic();
    assert_eq!(json!([mistake["file"], mistake["line"]]), json!([manifest, 2]));
    assert_eq!(shown(&server), Some(2));
}

#[test]
fn the_configs_values_reload() {
    let (project, server) = started(&adjustable(1));
    server.put("/api/params/main/level", 2);
    project.write("config.toml", "[params.main]\nlevel = 3");
    shows(&server, 3);

    for (text, line, key) in [
        ("[params.main]\nlevel = 4\n[window]\nsise = 1", 4, "window.sise"),
        ("\n[params.main]\nlevel = 999", 3, "params.main.level"),
    ] {
        project.write("config.toml", text);
        let mistake = server.wait_for_diagnostic();
        assert_eq!(json!([mistake["file"], mistake["line"]]), json!(["config.toml", line]));
        assert!(mistake["message"].as_str().unwrap().contains(key), "{mistake}");
        project.write("config.toml", "[params.main]\nlevel = 3");
        server.wait_until_mended();
    }
    fs::remove_file(project.path("config.toml")).unwrap();
    shows(&server, 1);
}

#[test]
fn values_and_time_survive_reloads_but_an_edited_default_shows() {
    let (project, server) = started(&adjustable(1));
    server.put("/api/params/main/level", 50);
    server.step(30);
    for (text, level) in [
        (adjustable(1).replace("(level /", "(2.0 * level /"), 100),
        (grey(7), 7),
        (adjustable(1), 50),
        (adjustable(9), 9),
    ] {
        project.write(MAIN, text);
        shows(&server, level);
        assert_eq!(server.get("/api/clock")["time"], 0.5);
    }
}

#[test]
fn a_lone_file_reloads_and_shares_only_what_it_uses() {
    let project = Project::new();
    project.write("../loose/my shader.wgsl", INCLUDING).write("../loose/parts/level.wgsl", constant(1));
    project.write("../loose/other.wgsl", grey(0)).write("../loose/config.toml", "of = 'another program'");
    let server = project.serve(&["../loose/my shader.wgsl", "--paused"]);
    assert_eq!(server.get("/api/effects").as_array().unwrap().len(), 1);
    lists(&server, &["my shader"]);
    project.write("../loose/parts/level.wgsl", constant(2));
    shows(&server, 2);
    for (path, status) in [("parts/level.wgsl", 200), ("other.wgsl", 404), ("config.toml", 404)] {
        assert_eq!(server.request("GET", &format!("/api/files/{path}"), "").status, status, "{path}");
    }
}

#[test]
#[cfg(unix)]
fn a_save_through_the_api_keeps_links_permissions_and_line_ends() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new();
    let real = project.beside("real.wgsl");
    fs::write(&real, as_windows_saves(&grey(1))).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(project.path("shaders")).unwrap();
    symlink(&real, project.path(MAIN)).unwrap();
    let server = project.serve(&["--paused"]);

    server.save("main.wgsl", grey(2));
    assert_eq!(shown(&server), Some(2));
    assert!(project.path(MAIN).is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), as_windows_saves(&grey(2)));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    let refusal = server.request("PUT", "/api/files/main.wgsl", grey(3));
    assert!(refusal.status >= 400 && refusal.text().contains("it is read-only"), "{}", refusal.text());
    assert_eq!(fs::read_to_string(&real).unwrap(), as_windows_saves(&grey(2)));
}
