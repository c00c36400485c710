//! A recording replays to the bytes that were live.

use std::fs;

use super::*;

/// Lets the clock run on by a few steps, in real time.
fn run_on(server: &Server) {
    let frame = || server.get("/api/status")["frame"].as_u64().unwrap();
    let start = frame();
    wait_until("some steps", || frame() > start + 3);
}

/// Stirs, changes a value over time, edits a shader, and gives the last picture and the recording's file.
fn perform(server: &Server, effect: &str, [file, from, to]: [&str; 3]) -> (Image, String) {
    let mut socket = server.socket();
    let text = server.request("GET", &format!("/api/files/{file}"), "").text();
    assert!(text.contains(from));
    for round in 0..6 {
        for nudge in 0..3 {
            let x = 0.3 + 0.06 * f64::from(round) + 0.02 * f64::from(nudge);
            socket.send(json!({ "type": "pointer", "position": [x, 0.8], "down": round < 5 }));
        }
        match round {
            1 => _ = server.put(&format!("/api/params/{effect}/gravity?over=0.2"), json!([3, -7])),
            2 => server.save(file, "broken"),
            3 => server.save(file, text.replace(from, to)),
            4 => _ = server.patch("/api/clock", json!({ "speed": 0.7 })),
            _ => {}
        }
        run_on(server);
    }
    server.patch("/api/clock", json!({ "paused": true }));
    let picture = server.frame();
    assert_eq!(server.get("/api/diagnostics"), json!([]));
    let stopped = server.delete("/api/recording");
    (picture, stopped["file"].as_str().unwrap().to_owned())
}

#[test]
fn liquid_replays_to_the_same_bytes_after_its_shaders_have_moved_on() {
    let project = Project::new();
    project.write("config.toml", "params.liquid.count = 300");
    let server = project.serve(&["--effect", "liquid", "--record", "take.jsonl"]);
    let (live, file) = perform(&server, "liquid", ["lib/surface/blur.wgsl", "return ", "return 0.9 * "]);
    drop(server);
    project.write("shaders/lib/surface/blur.wgsl", "broken").write("config.toml", "params.liquid.count = 7");
    assert!(project.render(&["--timeline", &file, "--time", "end"]) == live);
    assert_eq!(project.read("shaders/lib/surface/blur.wgsl"), "broken");
}

#[test]
fn flood_replays_to_the_same_bytes_from_a_recording_that_began_midway() {
    let project = Project::new();
    project.write("config.toml", "params.flood.count = 1000");
    let server = project.serve(&["--effect", "flood"]);
    run_on(&server);
    server.put("/api/params/flood/count", 1200);
    assert_eq!(server.request("POST", "/api/recording", "").json()["file"], "recordings/flood-1.jsonl");
    server.refuses("POST", "/api/recording", "", 409, "already under way");
    let (live, file) = perform(&server, "flood", ["flood/gravity.wgsl", "return grid", "return 1.1 * grid"]);
    server.refuses("DELETE", "/api/recording", "", 409, "nothing is being recorded");
    assert_eq!(fs::read_dir(project.path("recordings")).unwrap().count(), 1);
    assert!(project.render(&["--timeline", &file, "--time", "end"]) == live);
}

#[test]
fn switches_fades_presets_and_inner_effects_replay_in_an_empty_project() {
    let project = counter_project();
    project.write("shaders/counter/count.wgsl", COUNTER.replace("vec4f(count,", "vec4f(count / 99,"));
    project.write_preset("counter/quick", json!({"stride": 0.5}));
    let server = project.serve(&["--effect", "red", "--paused", "--record", "../take.jsonl"]);
    let changes: [&dyn Fn(); 6] = [
        &|| server.switch("counter"),
        &|| _ = server.post("/api/presets/counter/quick/apply", ""),
        &|| server.save("counter/count.wgsl", COUNTER.replace("done += stride", "done *= stride")),
        &|| _ = server.put("/api/params/mosaic/image", json!("effect:counter")),
        &|| server.switch("mosaic"),
        &|| _ = server.put("/api/active?over=1", json!({ "effect": "blue" })),
    ];
    for change in changes {
        change();
        server.step(7);
    }
    let live = server.frame();
    server.delete("/api/recording");
    let take = project.beside("take.jsonl");
    let empty = Project::new();
    assert!(empty.render(&["--timeline", take.to_str().unwrap(), "--time", "end"]) == live);
    let replay = empty.serve(&["--timeline", take.to_str().unwrap()]);
    replay.wait_for("/api/active#/effect", "blue");
    assert_eq!(fs::read_dir(empty.root()).unwrap().count(), 0);
    let larger =
        Project::new().render(&["--timeline", take.to_str().unwrap(), "--time", "end", "--size", "128x96"]);
    assert_eq!(larger.pixels().count(), 4 * live.pixels().count());
}

#[test]
fn a_recording_that_is_killed_plays_up_to_its_last_second() {
    let project = clock_project();
    let server = project.serve(&["--effect", "clock", "--record", "take.jsonl"]);
    let time =
        eventually("two seconds", || server.get("/api/clock")["time"].as_f64().filter(|time| *time > 2.0));
    drop(server);
    let text = project.read("take.jsonl");
    project.write("take.jsonl", format!("{text}{{\"step\": 900, \"do\": {{\"ty"));
    let end = project.render_raw(&["--timeline", "take.jsonl", "--time", "end"]).centre()[0];
    assert!((time - 1.0..time + 5.0).contains(&end.into()), "{end} of {time}");

    project.write("take.jsonl", format!("{text}{{\"step\": 900, \"do\": {{\"type\": \"updat\"}}}}"));
    assert_fails(&project.run_line("render --timeline take.jsonl -o out.png"), 1, "updat");

    let again = project.run_line("--headless --listen 0 --record take.jsonl");
    assert_fails(&again, 1, "overwrites nothing");
    project.write("take.jsonl", text.replacen("\"format\":2", "\"format\":2.0", 1));
    assert_eq!(project.render_raw(&["--timeline", "take.jsonl", "--time", "end"]).centre()[0], end);
    project.write("take.jsonl", text.replacen("\"format\":2", "\"format\":3", 1));
    assert_fails(&project.run_line("render --timeline take.jsonl -o out.png"), 1, "format 3");
}

#[test]
fn a_recording_from_the_start_begins_at_time_zero_however_long_the_first_effect_takes() {
    let project = Project::new();
    let server = project.serve(&["--effect", "cut", "--record", "take.jsonl"]);
    run_on(&server);
    server.delete("/api/recording");
    let text = project.read("take.jsonl");
    let mut entries = text.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    assert_eq!(entries.find(|entry| entry["do"]["type"] == "clock").unwrap()["do"]["time"], 0.0);
}

#[test]
fn a_recording_that_begins_with_a_broken_effect_begins_black() {
    let project = Project::new();
    let server = project.write("shaders/mine.wgsl", "fn").serve(&["--paused", "--record", "take.jsonl"]);
    server.step(3);
    server.save("mine.wgsl", flat("1, 0, 0"));
    server.delete("/api/recording");
    project.write("shaders/mine.wgsl", flat("0, 0, 1"));
    let at = |time| project.render(&["--timeline", "take.jsonl", "--time", time]).centre()[..3].to_vec();
    assert_eq!([at("0"), at("end")], [[0.0; 3], [1.0, 0.0, 0.0]]);
}
