//! The values that outlast a run.

use super::*;

fn values_in(file: PathBuf) -> Option<Json> {
    Some(serde_json::from_slice::<Json>(&fs::read(file).ok()?).unwrap()["values"].take())
}

/// Sets values, and kills the server once they are saved.
fn leave(project: &Project, values: Json) {
    let server = project.serve(&["--paused"]);
    server.patch(&format!("{VALUES}?over=100"), &values);
    let is_saved = || values_in(state_file(project, "live.json")).filter(|saved| saved["glow"] == values);
    eventually("the values are saved", is_saved);
}

#[test]
fn live_values_and_the_active_effect_survive_being_killed() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let server = project.write("shaders/second.wgsl", SHADER).serve(&["--paused"]);
    assert_eq!(server.get(VALUES)["red"], 1, "a transition is saved as its destination");
    server.switch("second");
    eventually("the effect is saved", || {
        fs::read(state_file(&project, "effect")).ok().filter(|name| name == b"second")
    });
    drop(server);

    let server = project.serve(&["--paused"]);
    assert_eq!(json!([server.get("/api/status")["effect"], server.get(VALUES)["red"]]), json!(["second", 1]));
    assert_eq!(server.get("/api/diagnostics"), json!([]));
}

#[test]
#[cfg(unix)]
fn ctrl_c_saves_at_once() {
    let project = project();
    let mut server = project.serve(&["--paused"]);
    server.put("/api/params/glow/red", 0.75);
    server.stop();
    assert_eq!(values_in(state_file(&project, "live.json")), Some(json!({ "glow": { "red": 0.75 } })));
}

#[test]
fn a_broken_start_keeps_the_live_values_for_later() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let server = project.write(FILE, "broken").serve(&["--paused"]);
    wait_until("the values are cleared of blame", || !state_file(&project, "trial").exists());
    drop(server);
    assert_eq!(project.write(FILE, SHADER).serve(&["--paused"]).get(VALUES)["red"], 1);
}

#[test]
fn fresh_runs_and_plain_renders_leave_live_values_out() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let fresh = project.serve(&["--paused", "--fresh"]);
    assert_eq!(fresh.get(VALUES)["red"], 0.25);
    fresh.put("/api/params/glow/green", 0);

    let plain = project.run_line("render glow --size 8x8 -o plain.png");
    assert!(stderr(&plain).contains("left out without `--live`"));
    assert_close(project.image("plain.png").centre(), &[0.25, 0.5], 0.004);
    assert_close(project.render(&["glow", "--live"]).centre(), &[1.0, 0.5], 0.004);
}

#[test]
fn a_second_instance_says_that_it_does_not_save_and_takes_over() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let first = project.serve(&["--paused"]);
    let second = project.serve(&["--paused"]);
    assert!(second.log().contains("another instance") && !first.log().contains("another instance"));
    assert_eq!(second.get(VALUES)["red"], 1);
    second.put("/api/params/glow/red", 0);
    first.put("/api/params/glow/green", 0);
    let saved = eventually("a save", || {
        values_in(state_file(&project, "live.json")).filter(|saved| saved["glow"]["green"] == 0)
    });
    assert_eq!(saved["glow"]["red"], 1);
    assert!(second.warns("another instance"));

    drop(first);
    second.wait_until_mended();
    assert_eq!(values_in(state_file(&project, "live.json")), Some(json!({ "glow": { "red": 0 } })));
    apply(&second, "previous");
    assert_eq!(second.get(VALUES)["green"], 0, "what the first had set is in the history");
}

#[test]
fn a_state_folder_that_cannot_be_written_is_reported_until_it_can() {
    let project = project();
    let server = project.write("../state", "a file in the folder's place").serve(&["--paused"]);
    server.put("/api/params/glow/red", 1);
    assert!(server.warns("live values are not being saved"));
    fs::remove_file(project.state()).unwrap();
    server.wait_until_mended();
    assert_eq!(values_in(state_file(&project, "live.json")), Some(json!({ "glow": { "red": 1 } })));
}

#[test]
fn an_edit_between_two_runs_shows() {
    let edits = [(FILE, SHADER.replace("0.25", "0.125")), ("config.toml", "params.glow.red = 0.125".into())];
    for (file, text) in edits {
        let project = project();
        leave(&project, json!({ "red": 1, "green": 0 }));
        let server = project.write(file, text).serve(&["--paused"]);
        assert_eq!(server.get(VALUES), json!({ "red": 0.125, "green": 0, "tint": [0, 0, 1] }), "{file}");
        apply(&server, "previous");
        assert_eq!(server.get(VALUES)["red"], 1);
    }
}

#[test]
fn an_edited_driver_takes_a_live_ones_place_during_a_run_or_between_two() {
    let in_config = ("config.toml", "params.glow.'@drive'.red = 'time'".into());
    for (file, text) in [(FILE, SHADER.replace("(0.25)", "(0.25) @drive(time)")), in_config] {
        for restarts in [false, true] {
            let project = project();
            let mut server = project.serve(&["--paused"]);
            server.put("/api/drivers/glow", json!({ "red": "1", "green": "1" }));
            if restarts {
                server.stop();
                server = project.write(file, &text).serve(&["--paused"]);
            } else {
                project.write(file, &text);
            }
            let expected = json!({ "red": "time", "green": "1" });
            wait_until(file, || server.get("/api/drivers/glow") == expected);
            // No live copy of the edited driver stays behind.
            project.write(FILE, SHADER).write("config.toml", "");
            server.wait_for("/api/drivers/glow", json!({ "green": "1" }));
            apply(&server, "previous");
            assert_eq!(server.get("/api/drivers/glow/red"), "1");
        }
    }
}

#[test]
fn one_stop_before_the_first_frame_loses_nothing() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    fs::write(state_file(&project, "trial"), "1").unwrap();
    let server = project.serve(&["--paused"]);
    assert_eq!(json!([server.get(VALUES)["red"], server.get("/api/diagnostics")]), json!([1, []]));
    assert!(!state_file(&project, "trial").exists());
}

#[test]
fn live_values_follow_a_renamed_project() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    fs::rename(project.root(), project.beside("renamed")).unwrap();
    let server = project.serve_with(&[], |command| command.current_dir(project.beside("renamed")));
    assert!(server.get(VALUES)["red"] == 1 && server.log().contains("have come along"));
}

#[test]
fn live_values_that_cannot_be_used_are_set_aside_and_never_stop_a_start() {
    let project = project();
    leave(&project, json!({ "red": 1 }));
    let stored = |values: Json| json!({ "format": 1, "values": { "glow": values } }).to_string();
    let cases = [
        ("{\"format\": 1, \"val\0\0".to_owned(), false, "cannot be read", 0.25),
        (stored(json!({ "red": 0.75, "green": 9, "gone": { "x": 1 } })), false, "glow/green", 0.75),
        (stored(json!(5)), false, "no longer fit", 0.25),
        (stored(json!({ "red": 0.75 })), true, "the last runs ended", 0.25),
    ];
    for ((text, died, message, red), number) in cases.into_iter().zip(1..) {
        let live = state_file(&project, "live.json");
        fs::write(&live, &text).unwrap();
        if died {
            fs::write(state_file(&project, "trial"), "2").unwrap();
        }
        let server = project.serve(&["--paused"]);
        assert_eq!(server.get(VALUES), json!({ "red": red, "green": 0.5, "tint": [0, 0, 1] }));
        assert!(server.warns(message), "{}", server.get("/api/diagnostics"));
        wait_until("the terminal says so", || server.log().contains(message));
        assert_eq!(
            fs::read_to_string(state_file(&project, &format!("set-aside-{number}.json"))).unwrap(),
            text
        );
        wait_until("what fits is saved alone", || fs::read_to_string(&live).unwrap() != text);
        drop(server);
        assert_eq!(project.serve(&["--paused"]).get("/api/diagnostics"), json!([]), "it is said once");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_state_folder_follows_xdg() {
    let project = project();
    let xdg = project.beside("xdg");
    let _server =
        project.serve_with(&[], |command| command.env_remove("CUTWATER_STATE").env("XDG_STATE_HOME", xdg));
    assert_eq!(fs::read_dir(project.beside("xdg/cutwater")).unwrap().count(), 1);
}
