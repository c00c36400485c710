//! Saves, however editors make them, reach the picture; broken ones leave it alone.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::support::*;

const MAIN: &str = "shaders/main.wgsl";
const INCLUDING: &str =
    "#include \"parts/level.wgsl\"\n@fragment fn main() -> @location(0) vec4f { return vec4f(LEVEL); }";
const INCLUDED: &str = "shaders/parts/level.wgsl";
const BROKEN: &str = "@fragment fn main() -> @location(0) vec4f {\n    /* é */ return oops;\n}";

/// Texts of one length, so that nothing can tell saves apart by their size.
fn grey(level: u8) -> String {
    format!("{}\n@fragment fn main() -> @location(0) vec4f {{ return vec4f(LEVEL); }}\n", constant(level))
}

fn constant(level: u8) -> String {
    format!("const LEVEL = {level:3}.0 / 255.0;")
}

/// A shader whose grey is the parameter `level`, of 255.
fn adjustable(default: u8) -> String {
    format!(
        "/// @range(0, 255) @default({default})\n@group(0) @binding(0) var<uniform> level: f32;\n\
         @fragment fn main() -> @location(0) vec4f {{ return vec4f(level / 255.0); }}"
    )
}

fn shown(server: &Server) -> Option<u8> {
    let reply = server.request("GET", "/api/frame.png", "");
    (reply.status == 200).then(|| (Image::decode(&reply.body).centre()[0] * 255.0).round() as u8)
}

#[track_caller]
fn shows(server: &Server, level: u8) {
    eventually(&format!("the picture shows {level}"), || (shown(server) == Some(level)).then_some(()));
}

#[track_caller]
fn first_diagnostic(server: &Server) -> Json {
    eventually("a diagnostic", || server.get("/api/diagnostics").get(0).cloned())
}

#[track_caller]
fn is_mended(server: &Server) {
    eventually("no diagnostics", || (server.get("/api/diagnostics") == json!([])).then_some(()));
}

fn own_effects(server: &Server) -> Vec<String> {
    let effects = server.get("/api/effects");
    let own = effects.as_array().unwrap().iter().filter(|effect| effect["builtin"] == false);
    own.map(|effect| effect["name"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn lists(server: &Server, names: &[&str]) {
    eventually(&format!("the effects are {names:?}"), || (own_effects(server) == names).then_some(()));
}

fn started(shader: &str) -> (Project, Server) {
    let project = Project::new();
    let server = project.write(MAIN, shader).serve(&["--paused"]);
    (project, server)
}

#[test]
fn every_way_of_saving_shows_again_and_again() {
    for flags in [&["--paused"][..], &["--paused", "--poll"]] {
        let project = Project::new();
        let server = project.write(MAIN, grey(0)).serve(flags);
        let rename = |from: &str, to: &str| fs::rename(project.path(from), project.path(to)).unwrap();
        let remove = |path: &str| fs::remove_file(project.path(path)).unwrap();
        let ways: [&dyn Fn(String); 5] = [
            &|text| _ = project.write(MAIN, text),
            &|text| {
                rename(MAIN, "shaders/main.wgsl~");
                project.write(MAIN, text);
                remove("shaders/main.wgsl~");
            },
            &|text| {
                project.write("shaders/main.wgsl___jb_tmp___", text);
                rename(MAIN, "shaders/main.wgsl___jb_old___");
                rename("shaders/main.wgsl___jb_tmp___", MAIN);
                remove("shaders/main.wgsl___jb_old___");
            },
            &|text| {
                project.write("elsewhere", text);
                rename("elsewhere", MAIN);
            },
            &|text| {
                project.write(MAIN, "");
                File::options()
                    .append(true)
                    .open(project.path(MAIN))
                    .unwrap()
                    .write_all(text.as_bytes())
                    .unwrap();
            },
        ];
        for (save, level) in ways.iter().chain(&ways).zip(1..) {
            save(grey(level));
            shows(&server, level);
        }
    }
}

#[test]
fn the_last_of_quick_saves_wins() {
    let (project, server) = started(&grey(0));
    let mut random = fastrand::Rng::with_seed(1);
    for round in 1..=20 {
        for _ in 0..random.usize(1..6) {
            project.write(MAIN, grey(random.u8(100..)));
            std::thread::sleep(Duration::from_micros(random.u64(..4000)));
        }
        project.write(MAIN, grey(round));
        shows(&server, round);
    }
    is_mended(&server);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_is_not_read_while_its_writer_has_it_open() {
    let (project, server) = started(&grey(0));
    let mut level = 0;
    // A writer is given two seconds, so a round that a busy machine drags out proves nothing, and is run again.
    let diagnostics = eventually("a round that is quick enough", || {
        level += 1;
        let (text, start) = (grey(level), Instant::now());
        let mut file = File::create(project.path(MAIN)).unwrap();
        file.write_all(&text.as_bytes()[..40]).unwrap();
        std::thread::sleep(Duration::from_millis(400));
        let diagnostics = server.get("/api/diagnostics");
        let in_time = start.elapsed() < Duration::from_secs(2);
        file.write_all(&text.as_bytes()[40..]).unwrap();
        drop(file);
        shows(&server, level);
        in_time.then_some(diagnostics)
    });
    assert_eq!(diagnostics, json!([]));
}

#[test]
fn a_writer_that_never_closes_is_heard_in_the_end() {
    let (project, server) = started(&grey(0));
    let mut file = File::create(project.path(MAIN)).unwrap();
    file.write_all(grey(9).as_bytes()).unwrap();
    shows(&server, 9);
}

#[test]
fn an_emptied_file_keeps_the_picture() {
    let (project, server) = started(&grey(7));
    project.write(MAIN, "");
    assert_eq!(first_diagnostic(&server)["file"], MAIN);
    assert_eq!(shown(&server), Some(7));
}

#[test]
fn effects_come_and_go_and_editors_leavings_are_none() {
    let (project, server) = started(&grey(0));
    for name in
        [".#main.wgsl", "#main.wgsl#", ".main.wgsl.swp", "main.wgsl~", "main.wgsl.bak", "._main.wgsl", "4913"]
    {
        project.write(format!("shaders/{name}"), "not a shader");
    }
    project.write("shaders/.trash/effect.toml", "").write("shaders/naïve one.wgsl", grey(1));
    project
        .write("shaders/two/a.wgsl", grey(2))
        .write("shaders/two/effect.toml", "[[draw]]\nshader = 'a.wgsl'");
    lists(&server, &["main", "naïve one", "two"]);
    is_mended(&server);

    fs::remove_file(project.path("shaders/naïve one.wgsl")).unwrap();
    fs::rename(project.path("shaders/two"), project.path("shaders/three")).unwrap();
    lists(&server, &["main", "three"]);
    server.put("/api/active", json!({ "effect": "three" }));
    project.write("shaders/three/a.wgsl", grey(3));
    shows(&server, 3);
}

#[test]
fn a_shaders_folder_made_after_the_start_is_watched() {
    let project = Project::new();
    let server = project.serve(&["--paused"]);
    project.write(MAIN, grey(5));
    lists(&server, &["main"]);
}

#[test]
#[cfg(unix)]
fn folders_deleted_and_made_again_are_still_watched() {
    let project = Project::new();
    let server = project.write(MAIN, INCLUDING).write(INCLUDED, constant(0)).serve(&["--paused"]);
    for (folder, level) in ["shaders/parts", "shaders", "", "shaders"].into_iter().zip((10..).step_by(10)) {
        fs::remove_dir_all(project.path(folder)).unwrap();
        project.write(MAIN, INCLUDING).write(INCLUDED, constant(level));
        shows(&server, level);
        project.write(INCLUDED, constant(level + 1));
        shows(&server, level + 1);
    }

    project.write("next/main.wgsl", INCLUDING).write("next/parts/level.wgsl", constant(90));
    fs::rename(project.path("shaders"), project.path("last")).unwrap();
    fs::rename(project.path("next"), project.path("shaders")).unwrap();
    shows(&server, 90);
    project.write(INCLUDED, constant(91));
    shows(&server, 91);
}

#[test]
#[cfg(unix)]
fn symlinks_are_followed_to_wherever_they_point_now() {
    use std::os::unix::fs::symlink;
    let project = Project::new();
    project
        .write("../a/real.wgsl", grey(1))
        .write("../b/real.wgsl", INCLUDING)
        .write("../c/level.wgsl", constant(4));
    fs::create_dir(project.path("shaders")).unwrap();
    symlink("../../a/real.wgsl", project.path(MAIN)).unwrap();
    symlink(project.beside("c"), project.path("shaders/parts")).unwrap();
    symlink("loop.wgsl", project.path("shaders/loop.wgsl")).unwrap();
    let server = project.serve(&["--paused"]);

    project.write("../a/real.wgsl", grey(2));
    shows(&server, 2);
    project.write("../a/new", grey(3));
    fs::rename(project.beside("a/new"), project.beside("a/real.wgsl")).unwrap();
    shows(&server, 3);

    fs::remove_file(project.path(MAIN)).unwrap();
    symlink("../../b/real.wgsl", project.path(MAIN)).unwrap();
    shows(&server, 4);
    project.write("../c/level.wgsl", constant(5));
    shows(&server, 5);
    project.write("../b/real.wgsl", grey(6));
    shows(&server, 6);
}

#[test]
#[cfg(target_os = "linux")]
fn only_folders_in_use_are_watched_and_reading_them_changes_nothing() {
    let project = Project::new();
    for folder in 0..50 {
        project.write(format!("Documents/{folder}/letter.txt"), "");
    }
    let server = project.write(MAIN, grey(0)).serve(&["--paused"]);
    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", server.pid())).unwrap();
    let infos: String = descriptors.filter_map(|entry| fs::read_to_string(entry.ok()?.path()).ok()).collect();
    assert_eq!(infos.matches("inotify wd:").count(), 2, "the root, for its config, and shaders/");

    let mut socket = server.socket();
    socket.expect("status");
    fs::read(project.path(MAIN)).unwrap();
    project.write("notes.txt", "").write("shaders/other.wgsl", grey(1));
    assert_eq!(socket.expect("files")["paths"], json!(["other.wgsl"]));
}

#[test]
fn a_broken_save_keeps_the_picture_and_says_where() {
    let (project, server) = started(&grey(40));
    project.write(MAIN, format!("\u{feff}{}", BROKEN.replace('\n', "\r\n")));
    let mistake = first_diagnostic(&server);
    let place = ["effect", "file", "line", "column", "source", "severity"].map(|key| &mistake[key]);
    assert_eq!(json!(place), json!(["main", MAIN, 2, 20, "    /* é */ return oops;", "error"]));
    let log = eventually("the terminal shows it", || Some(server.log()).filter(|log| log.contains("^^^^")));
    assert!(
        log.contains("shaders/main.wgsl:2:20: error: ") && log.contains("    2 |     /* é */ return oops;"),
        "{log}"
    );
    assert_eq!(shown(&server), Some(40));

    project.write(MAIN, grey(41));
    shows(&server, 41);
    is_mended(&server);
}

#[test]
fn a_broken_shader_still_starts_the_server() {
    let (project, server) = started(BROKEN);
    assert_eq!(first_diagnostic(&server)["line"], 2);
    assert_eq!(server.request("GET", "/api/params/main", "").status, 409);
    project.write(MAIN, grey(8));
    shows(&server, 8);
}

#[test]
fn includes_reload_even_those_that_were_missing_or_built_in() {
    let (project, server) = started(INCLUDING);
    assert_eq!(first_diagnostic(&server)["file"], MAIN);
    project.write(INCLUDED, constant(1));
    shows(&server, 1);
    project.write(INCLUDED, "\nconst LEVEL = ;");
    let mistake = first_diagnostic(&server);
    assert_eq!(json!([mistake["file"], mistake["line"]]), json!([INCLUDED, 2]));

    project.write(MAIN, format!("#include \"lib/hash.wgsl\"\n{}", grey(2)));
    shows(&server, 2);
    project.write("shaders/lib/hash.wgsl", "broken");
    assert_eq!(first_diagnostic(&server)["file"], "shaders/lib/hash.wgsl");
    fs::remove_dir_all(project.path("shaders/lib")).unwrap();
    is_mended(&server);
}

#[test]
fn manifests_reload() {
    let (project, manifest) = (Project::new(), "shaders/passes/effect.toml");
    project.write("shaders/passes/a.wgsl", grey(1)).write("shaders/passes/b.wgsl", grey(2));
    let server = project.write(manifest, "[[draw]]\nshader = 'a.wgsl'").serve(&["--paused"]);
    project.write(manifest, "[[draw]]\nshader = 'b.wgsl'");
    shows(&server, 2);
    project.write(manifest, "[[draw]]\nshadr = 'a.wgsl'");
    let mistake = first_diagnostic(&server);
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
        let mistake = first_diagnostic(&server);
        assert_eq!(json!([mistake["file"], mistake["line"]]), json!(["config.toml", line]));
        assert!(mistake["message"].as_str().unwrap().contains(key), "{mistake}");
        project.write("config.toml", "[params.main]\nlevel = 3");
        is_mended(&server);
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
    let (real, as_windows_saves) =
        (project.beside("real.wgsl"), |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n")));
    fs::write(&real, as_windows_saves(grey(1))).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(project.path("shaders")).unwrap();
    symlink(&real, project.path(MAIN)).unwrap();
    let server = project.serve(&["--paused"]);

    server.put("/api/files/main.wgsl", grey(2));
    assert_eq!(shown(&server), Some(2));
    assert!(project.path(MAIN).is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), as_windows_saves(grey(2)));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    let refusal = server.request("PUT", "/api/files/main.wgsl", grey(3));
    assert!(refusal.status >= 400 && refusal.text().contains("it is read-only"), "{}", refusal.text());
    assert_eq!(fs::read_to_string(&real).unwrap(), as_windows_saves(grey(2)));
}
