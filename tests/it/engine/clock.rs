//! Time, as steps, renders and a long run give it.

use super::*;

#[test]
fn steps_add_up_exactly_and_time_stays_fine_after_a_year() {
    let server = clock_project().serve(&["--effect", "clock", "--paused"]);
    for _ in 0..9 {
        server.step(10);
    }
    assert_eq!(server.get("/api/clock")["time"].as_f64(), Some(1.5));
    assert_close(server.raw("picture").centre(), &[1.5, 90.0], 0.0);

    server.patch("/api/clock", json!({"time": 365 * 86_400}));
    server.step(1);
    assert_close(server.raw("picture").centre(), &[1.0 / 60.0], 1e-6);
    server.post("/api/clock/reset", "");
    assert_close(server.raw("picture").centre(), &[0.0, 0.0], 0.0);
}

#[test]
fn a_render_skips_to_a_late_time_where_there_is_nothing_to_replay() {
    let late = clock_project().render_raw(&["clock", "--time", "100000.25"]);
    assert_close(late.centre(), &[100_000.25, 6_000_015.0], 0.0);
}

#[test]
fn time_wraps_after_eight_hours_live_and_in_a_render_only_if_asked() {
    let project = clock_project();
    assert_eq!(project.render_raw(&["clock", "--time", "5400", "--wrap", "3600"]).centre()[0], 1800.0);
    let time_at = |flags: &[&str]| {
        let server = project.serve(&[&["--effect", "clock", "--paused"], flags].concat());
        server.patch("/api/clock", json!({ "time": 30_000 }));
        server.raw("picture").centre()[0]
    };
    assert_eq!([time_at(&[]), time_at(&["--wrap", "0"])], [1200.0, 30_000.0]);
    project.write("config.toml", "engine.wrap = 7000");
    assert_eq!(time_at(&[]), 2000.0);
    assert_eq!(project.render_raw(&["clock", "--time", "30000"]).centre()[0], 30_000.0);
}
