//! Saves that lose nothing.

use std::fs::File;
use std::io::Write;

use super::*;

const NOTES: &str = "/api/files/lib/notes.wgsl";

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

    save("If-Match", read.header("etag"), DOTS).assert_problem(412, "has changed");
    save("If-None-Match", "*", DOTS).assert_problem(412, "exists");
    assert_eq!(project.read("shaders/dots.wgsl"), edited);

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
    server.switch("néon sign");
    assert_shows(&server, [1.0, 0.0, 0.0]);
}

#[test]
fn a_save_keeps_the_encoding() {
    let project = dots_project();
    let server = serve_dots(&project, &[]);
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.chars().map(|letter| letter as u8).collect(),
        as_utf16,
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
    server.refuses("PUT", NOTES, "// café →", 422, "is not in UTF-8, and its encoding has no `→`");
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
    assert!(expected.len() > 300, "no save came through");
    wait_until("every line, once", || {
        let now = project.read("shaders/lib/notes.wgsl");
        expected.iter().all(|line| now.matches(line).count() == 1)
    });
}

#[test]
#[cfg(unix)]
fn a_write_to_the_file_that_a_save_replaced_reaches_the_new_one() {
    let project = dots_project();
    let server = serve_dots(project.write("shaders/lib/notes.wgsl", "// start\n"), &[]);
    let becomes =
        |expected: &str| wait_until(expected, || project.read("shaders/lib/notes.wgsl") == expected);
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
        server.refuses(
            method,
            path,
            if path.contains("presets") { "" } else { DOTS },
            409,
            "has been renamed",
        );
    }
    assert!(!project.root().exists());
    fs::rename(project.beside("renamed"), project.root()).unwrap();
    server.save("dots.wgsl", PLAIN);
}

#[test]
fn a_request_meant_for_another_project_is_refused() {
    let (one, other) = (dots_project(), dots_project());
    let id = serve_dots(&one, &[]).get("/api/files")["project"].clone();
    let address = format!("/api/files/dots.wgsl?project={}", id.as_str().unwrap());
    serve_dots(&other, &[]).refuses("PUT", &address, PLAIN, 409, "another project");
    assert_eq!(other.read("shaders/dots.wgsl"), DOTS);
    serve_dots(&one, &[]).put(&address, PLAIN);
}

#[test]
fn the_drafts_of_a_killed_run_are_cleared_and_those_of_a_living_one_stay() {
    let project = dots_project();
    project.write("shaders/deep/.cutwater-left", "half").write("presets/dots/.cutwater-left", "half");
    let endless = "render dots --size 8x8 --frames 0..1000000 -o out/%d.png".split(' ');
    let mut render = Daemon::start(project.command().args(endless));
    wait_until("a first frame", || project.path("out/0.png").exists());
    let render_one = || stdout(project.run_line("render dots --size 8x8 -o out/one.png"));
    render_one();
    assert_eq!(drafts(&project.path("out")), 1);
    render.0.kill().and_then(|()| render.0.wait()).unwrap();
    render_one();
    assert_eq!(drafts(&project.path("out")), 0);

    let _server = serve_dots(&project, &[]);
    assert_eq!(drafts(&project.path("shaders/deep")) + drafts(&project.path("presets/dots")), 0);
}
