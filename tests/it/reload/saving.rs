//! The ways in which editors and version control write files.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use super::*;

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
                let mut file = File::options().append(true).open(project.path(MAIN)).unwrap();
                file.write_all(text.as_bytes()).unwrap();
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
    server.wait_until_mended();
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_is_not_read_while_its_writer_has_it_open() {
    let (project, server) = started(&grey(0));
    let mut level = 0;
    // A writer is given two seconds, so a round that a busy machine drags out proves nothing, and is run again.
    let diagnostics = eventually("a round that is quick enough", || {
        level += 1;
        let (text, start) = (grey(level), std::time::Instant::now());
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
    assert_eq!(server.wait_for_diagnostic()["file"], MAIN);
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
    server.wait_until_mended();

    fs::remove_file(project.path("shaders/naïve one.wgsl")).unwrap();
    fs::rename(project.path("shaders/two"), project.path("shaders/three")).unwrap();
    lists(&server, &["main", "three"]);
    server.switch("three");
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
