//! Formulas that move parameters.

use super::*;

fn paused(project: &Project) -> Server {
    serve(project, &["--effect", "glow", "--paused"])
}

#[test]
fn a_driver_moves_the_picture_on_the_clock_and_leaves_what_was_set() {
    let project = project();
    let server = paused(&project);
    server.put("/api/drivers/glow/green", json!("10 * red"));
    server.put("/api/drivers/glow/red", json!("value + time"));
    server.put("/api/drivers/glow/tint", json!(["0", "0", "select(0 / 0, 0.5, time > 0.75)"]));
    server.step(30);
    assert_close(server.frame().centre(), &[0.75, 0.75, 0.0], 0.003);
    assert_eq!(
        (server.get("/api/params/glow/red"), server.get("/api/driven/glow/red")),
        (json!(0.25), json!(0.75))
    );
    server.step(60);
    assert_eq!(server.get("/api/driven/glow/green"), 10);
    let live = server.frame();
    assert_close(live.centre(), &[1.0, 1.0, 0.5], 0.003);

    server.put("/api/presets/glow/moving", "");
    assert_eq!(project.render(&["glow", "--preset", "moving", "--time", "1.5", "--size", "65x4"]), live);
    assert_close(project.render(&["glow", "--drive", "red=time / 4", "--time", "2"]).centre(), &[0.5], 0.003);

    server.put("/api/drivers/glow/red", json!("fract(time)"));
    let before = server.get("/api/status")["drawn"].as_u64().unwrap();
    server.patch("/api/clock", json!({ "paused": false }));
    wait_until("it animates", || server.get("/api/status")["drawn"].as_u64() > Some(before + 5));
}

#[test]
fn mistakes_are_refused_with_their_cause_and_change_nothing() {
    let server = paused(&project());
    server.put("/api/drivers/glow/red", json!("green"));
    for (path, formula, status, message) in [
        ("glow/green", json!("audio.bas"), 422, "did you mean `audio.bass`?"),
        ("glow/green", json!("bass"), 422, "did you mean `audio.bass`?"),
        ("glow/green", json!("tint"), 422, "did you mean `tint.x`?"),
        ("glow/green", json!("sine(time)"), 422, "did you mean `sin`?"),
        ("glow/green", json!("red + 1"), 422, "circle"),
        ("glow/red", json!("red"), 422, "`value` is what it is set to"),
        ("glow/green", json!(3), 422, "a formula in a string"),
        ("glow/tint", json!(["1", "2"]), 422, "a list of 3"),
        ("glow/lit", json!("1"), 422, "only numbers"),
        ("glow/gren", json!("1"), 404, "did you mean `green`?"),
        ("glow/dots/3/size", json!("1"), 404, "the list is empty"),
        ("silk/count", json!("1000"), 422, "starts the simulation again"),
        ("cut/rotation/y", json!("45 * time"), 422, "loads the mesh again"),
        ("glow", json!({ "red": "1", "green": "(" }), 422, "/glow/green"),
    ] {
        server.refuses("PUT", &format!("/api/drivers/{path}"), formula, status, message);
    }
    assert_eq!(server.get("/api/drivers/glow"), json!({ "red": "green" }));
}

#[test]
fn drivers_stay_with_their_items() {
    let server = paused(&project());
    server.put("/api/params/glow/dots", json!([{ "size": 10 }, { "size": 20 }, { "size": 30 }]));
    server.put(
        "/api/drivers/glow",
        json!({ "dots/*/size": "value + index", "dots/0/size": "5", "dots/2/size": "dots[1].size + dots" }),
    );
    let sizes = |sizes: &[u32]| json!(sizes.iter().map(|size| json!({ "size": size })).collect::<Vec<_>>());
    assert_eq!(server.get("/api/driven/glow/dots"), sizes(&[5, 21, 24]));
    server.put("/api/drivers/glow/dots/2/size", json!("2 * value"));
    server.delete("/api/params/glow/dots/0");
    assert_eq!(
        server.get("/api/drivers/glow"),
        json!({ "dots/*/size": "value + index", "dots/1/size": "2 * value" })
    );
    assert_eq!(server.get("/api/driven/glow/dots"), sizes(&[20, 60]));
}

#[test]
fn a_drivers_path_can_be_spelt_as_formulas_spell_it() {
    let project = project();
    let drivers = json!({ "red": "dots[0].size / 100", "dots[0].size": "100 * tint.y" });
    let values = json!({ "dots": [{}], "@drive": drivers });
    project.write("presets/glow/spelt.json", json!({ "format": 1, "values": values }).to_string());
    let image = project.render(&["glow", "--preset", "spelt", "--drive", "tint.y=0.5"]);
    assert_close(image.centre(), &[0.5, 0.5, 0.0], 0.003);

    let server = paused(&project);
    server.post("/api/presets/glow/spelt/apply", "");
    server.put("/api/drivers/glow/tint/z", json!("1"));
    assert_eq!(server.get("/api/drivers/glow/tint.z"), "1");
    server.delete("/api/drivers/glow/dots/0/size");
    assert_eq!(server.get("/api/drivers/glow"), json!({ "red": "dots[0].size / 100", "tint/2": "1" }));
}

#[test]
fn drivers_outlast_a_restart_a_preset_and_a_parameter_that_goes_away() {
    let project = project();
    project.write_preset("glow/plain", json!({"green": 1}));
    let mut server = paused(&project);
    server.put("/api/drivers/glow/red", json!("0.5"));
    server.stop();

    let server = paused(&project);
    server.post("/api/presets/glow/plain/apply", "");
    assert_eq!(server.get("/api/drivers/glow"), json!({}));
    server.post("/api/presets/glow/previous/apply", "");
    assert_eq!(server.get("/api/drivers/glow/red"), "0.5");

    server.save("glow.wgsl", GLOW.replace("red", "ruby"));
    assert!(server.warns("the driver of `red` does nothing"));
    server.save("glow.wgsl", GLOW);
    assert_close(server.frame().centre(), &[0.5], 0.003);
}

#[test]
fn a_shader_brings_drivers_that_can_be_changed_or_turned_off() {
    let project = project();
    let annotated =
        |formula: &str| GLOW.replace("@default(0.25)", &format!("@default(0.25) @drive({formula})"));
    let both =
        annotated("max(value, min(time, 0.5))").replace("@color", "@color @drive(0, value, max(0, 0.5))");
    project.write("shaders/glow.wgsl", both);
    let server = paused(&project);
    server.step(60);
    assert_close(server.frame().centre(), &[0.5, 0.0, 0.5], 0.003);
    server.delete("/api/drivers/glow/red");
    assert_close(server.frame().centre(), &[0.25, 0.0, 0.5], 0.003);
    server.save("glow.wgsl", annotated("1"));
    assert_close(server.frame().centre(), &[1.0, 0.0, 0.0], 0.003);

    project.write("shaders/glow.wgsl", annotated("tiem"));
    assert_fails(&project.run_line("render glow -o a.png"), 1, "did you mean `time`?");
}

#[test]
fn the_beat_can_be_set_and_runs_on_the_clock() {
    let server = paused(&project());
    server.put("/api/beat", json!({ "bpm": 90 }));
    server.step(60);
    assert_eq!(server.get("/api/signals")["beat"], json!({ "phase": 0.5, "count": 1, "bpm": 90.0 }));
    assert_eq!(server.post("/api/beat/tap", ""), json!({ "phase": 0.0, "count": 2, "bpm": 90.0 }));
    server.refuses("PUT", "/api/beat", json!({ "bpm": 0 }), 422, "from 20 to 400");
    assert_eq!(server.delete("/api/beat")["bpm"], 0.0);
}

#[test]
fn a_name_that_a_parameter_shares_with_a_built_in_is_refused_except_in_its_own_driver() {
    let project = project();
    project.write("shaders/glow.wgsl", GLOW.replace("red", "index").replace("green", "value"));
    let server = paused(&project);
    server.refuses("PUT", "/api/drivers/glow/value", json!("8 * index"), 422, "`index` is both");
    server.put("/api/drivers/glow/value", json!("value + 3"));
    assert_eq!(server.get("/api/driven/glow/value"), 3);
}
