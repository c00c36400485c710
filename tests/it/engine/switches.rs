//! A switch's answer is true, and it can fade.

use super::*;

#[test]
fn a_switch_to_an_effect_that_cannot_draw_is_refused_and_changes_nothing() {
    let project = counter_project();
    project.write("shaders/refused.wgsl", REFUSED).write("shaders/endless.wgsl", ENDLESS);
    let server = project.serve(&["--effect", "red", "--size", "8x8"]);
    for (effect, status, cause) in
        [("refused", 409, "cannot run"), ("endless", 409, "loop"), ("bleu", 404, "`blue`")]
    {
        server.refuses("PUT", "/api/active", json!({ "effect": effect }), status, cause);
        assert_eq!(server.get("/api/active")["effect"], "red");
        assert_close(server.frame().centre(), &[1.0, 0.0, 0.0], 0.0);
        assert_eq!(server.get("/api/health")["status"], "ok");
    }
}

#[test]
fn a_switch_to_a_broken_effect_changes_nothing() {
    let project = Project::new();
    project.write("shaders/grey.wgsl", GREY).write("shaders/broken.wgsl", "fn");
    let server = project.serve(&["--effect", "grey"]);
    server.refuses("PUT", "/api/active", r#"{"effect": "broken"}"#, 409, "shaders/broken.wgsl:1:");
    assert_eq!(server.get("/api/status")["effect"], "grey");
    assert_close(server.frame().centre(), &[1.0; 4], 0.0);

    project.write("shaders/broken.wgsl", GREY.replace("params.grey", "params.grey - 1"));
    server.switch("broken");
    assert_close(server.frame().centre(), &[0.0, 0.0, 0.0, 1.0], 0.0);
}

#[test]
fn a_switch_that_fails_leaves_an_earlier_one_to_succeed() {
    let project = counter_project();
    let server = project.write("shaders/refused.wgsl", REFUSED).serve(&["--effect", "red", "--paused"]);
    let ask =
        |effect: &str| server.request("PUT", "/api/active", json!({ "effect": effect }).to_string()).status;
    let answers = std::thread::scope(|scope| {
        let slow = scope.spawn(|| ask("cut"));
        [ask("refused"), slow.join().unwrap()]
    });
    assert_eq!(answers, [409, 200]);
    assert_eq!(server.get("/api/active")["effect"], "cut");
}

#[test]
fn a_slow_compile_holds_up_neither_the_picture_nor_the_next_save() {
    // Minutes of the software driver's time, and new to its cache.
    let seed = std::time::UNIX_EPOCH.elapsed().unwrap().subsec_micros();
    let slow = format!(
        "fn f(x: vec3f) -> vec3f {{ return sin(x.yzx * {seed}) + cos(x) * exp(-abs(x.zxy)) + pow(abs(x), x.yzx); }}
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{ var x = p.xyz; {} return vec4f(x, 1); }}",
        "x = f(x);".repeat(400)
    );
    let project = counter_project();
    let server = project.serve(&["--effect", "red", "--paused"]);
    let compiled = count(&server, "compiled");
    project.write("shaders/red.wgsl", slow);
    wait_until("the compile", || {
        server.patch("/api/clock", json!({ "paused": true }));
        server.get("/api/status")["compiled"] != compiled
    });
    server.switch("blue");
    server.save("red.wgsl", flat("0, 1, 0"));
    server.switch("red");
    assert_close(server.frame().centre(), &[0.0, 1.0, 0.0], 0.0);
}

#[test]
fn a_fade_follows_the_clock_with_both_effects_running() {
    let server = counter_project().serve(&["--effect", "red", "--paused"]);
    server.put("/api/active?over=1", json!({ "effect": "blue" }));
    let status = server.get("/api/status");
    assert_eq!(
        json!([status["effect"], status["running"], status["fading"]]),
        json!(["blue", ["blue", "red"], true])
    );
    assert_close(server.frame().centre(), &[1.0, 0.0, 0.0], 0.0);
    server.step(30);
    assert_close(server.frame().centre(), &[0.5, 0.0, 0.5], 0.003);

    // A second fade starts from the picture as it is, while the first goes on beneath it.
    server.put("/api/active?over=1&ease=smooth", json!({ "effect": "counter" }));
    assert_close(server.frame().centre(), &[0.5, 0.0, 0.5], 0.003);
    server.step(30);
    assert_close(server.frame().centre(), &[0.5, 0.0, 0.5], 0.003);
    server.step(30);
    assert_eq!(json!([server.get("/api/status")["running"], red(&server)]), json!([["counter"], 60.0]));

    server.put("/api/active?over=0.5", json!({ "effect": "blue" }));
    server.step(40);
    server.switch("counter");
    assert_eq!(red(&server), 89.0, "it ran for as long as it showed");
}

#[test]
fn health_names_why_the_picture_stands_still() {
    let project = counter_project();
    let server = project.serve(&["--effect", "counter", "--paused"]);
    server.save("counter/count.wgsl", "broken");
    assert_eq!(server.get("/api/health")["status"], "ok", "the last good version runs");
    server.put("/api/params/counter/stride", 0);
    server.step(1);
    let health = server.request("GET", "/api/health", "");
    assert!(health.status == 503 && health.text().contains("count.wgsl:3"), "{}", health.text());
    let dated = |line: &str| line.starts_with("20") && line.as_bytes()[10] == b'T';
    assert!(server.log().lines().filter(|line| line.contains(": error: ")).all(dated), "{}", server.log());
    assert!(server.log().contains(": error: "));
}
