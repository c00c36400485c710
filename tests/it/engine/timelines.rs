//! Timelines that switch, point, save and set the clock, rendered and played live.

use super::*;

#[test]
fn a_timeline_takes_any_command() {
    let project = counter_project();
    let timeline = json!([
        { "at": 0, "do": { "type": "switch", "effect": "counter" } },
        { "at": 0.5, "do": { "type": "clock", "paused": true } },
        { "at": 1, "do": { "type": "clock", "paused": false, "speed": 2 } },
        { "at": 2, "do": { "type": "switch", "effect": "blue" } },
        { "at": 3, "do": { "type": "save", "files": { "shaders/blue.wgsl": flat("0, 1, 0") } } },
        { "at": 3.5, "effect": "mosaic", "path": "image", "value": "black" },
        { "at": 4, "do": { "type": "switch", "effect": "red", "over": 1 } },
    ]);
    project.write("show.json", timeline.to_string());
    let at = |time: &str| project.render_raw(&["--timeline", "show.json", "--time", time]).centre().to_vec();
    assert_close(&at("1.5"), &[90.0], 0.0);
    assert_close(&at("2"), &[0.0, 0.0, 1.0], 0.0);
    assert_close(&at("4.25"), &[0.5, 0.5, 0.0], 0.003);
    assert_close(&at("end"), &[1.0, 0.0, 0.0], 0.0);

    project
        .write("show.json", json!([{ "at": 9, "do": { "type": "switch", "effect": "bleu" } }]).to_string());
    for command in
        [&["render", "red", "-o", "out.png"][..], &["--headless", "--listen", "0", "--effect", "red"]]
    {
        assert_fails(&project.run(&[command, &["--timeline", "show.json"]].concat()), 1, "entry 1 (at 9 s)");
    }
}

#[test]
fn a_run_starts_from_a_preset() {
    let project = counter_project();
    project.write_preset("counter/quick", json!({"stride": 0.5}));
    let server = project.serve(&["--effect", "counter", "--preset", "quick", "--paused"]);
    assert_eq!(server.get("/api/params/counter/stride"), 0.5);
    assert_fails(&project.run_line("--headless --listen 0 --effect counter --preset quik"), 1, "`quick`");
}

#[test]
fn a_loop_starts_each_round_from_the_same_values_and_saves_nothing() {
    let project = counter_project();
    let timeline = json!([
        { "at": 0.05, "effect": "cut", "method": "POST", "path": "holes", "value": {} },
        { "at": 0.1, "do": { "type": "switch", "effect": "blue" } },
        { "at": 0.3, "do": { "type": "wait" } },
    ]);
    project.write("show.json", timeline.to_string()).write("config.toml", "params.cut.holes = []");
    let server = project.serve(&["--effect", "red", "--timeline", "show.json", "--loop"]);
    for effect in ["blue", "red", "blue", "red", "blue"] {
        server.wait_for("/api/active#/effect", effect);
        assert!(server.get("/api/params/cut/holes").as_array().unwrap().len() <= 1);
    }
    assert!(!project.state().exists());
}
