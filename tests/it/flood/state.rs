//! What edits, limits and extreme values do to a run.

use super::*;

#[test]
fn saving_a_solver_shader_changes_the_physics_and_keeps_the_particles() {
    let project = Project::new();
    stdout(project.run(&["copy", "flood"]));
    let tank = Tank::in_project(&project, json!({}));
    tank.step(20);
    let before = tank.particles();

    let shader = project.read("shaders/flood/gravity.wgsl");
    tank.save("flood/gravity.wgsl", shader.replace("return grid.gravity;", "return -3.0 * grid.gravity;"));
    assert_eq!(tank.particles(), before);
    tank.step(40);
    assert!(mean(&tank.particles()).y > 2.0);
}

#[test]
fn the_default_scene_repeats_to_the_byte() {
    let run = || {
        let project = Project::new();
        project.write("config.toml", "[params.flood]\ncount = 5000\nblur.resolution = 96");
        let server = project.serve(&["--effect", "flood", "--paused", "--fresh"]);
        server.step(90);
        ["buffers/particles", "buffers/body_states", "frame.png"]
            .map(|path| server.bytes(&format!("/api/{path}")))
    };
    assert!(run() == run());
}

#[test]
fn a_count_beyond_the_adapter_is_refused_with_the_largest_that_fits() {
    let tank = Tank::new(json!({ "reserve": 16 }));
    tank.refuses("PUT", &format!("{PARAMS}/count"), 100_000_000, 422, "largest value that fits");
    assert_eq!(tank.particles().len(), 4000);
}

#[test]
fn no_allowed_values_leave_a_state_that_reset_cannot_clear() {
    let tank = Tank::new(json!({ "count": 1000 }));
    tank.step(10);
    let clean = tank.particles();
    let clean_params = tank.get(PARAMS);

    let mut random = fastrand::Rng::with_seed(5);
    let mut among = |choices: &[f64]| choices[random.usize(..choices.len())];
    for _ in 0..12 {
        let size = [among(&[0.5, 3.0, 20.0]), among(&[0.5, 3.0, 20.0])];
        let at = [among(&[0.0, 0.25, 20.0]), among(&[0.0, 0.25, 2.0])];
        let params = json!({
            "tank": size,
            "column": size.map(|side| side * among(&[0.3, 1.0])),
            "gravity": [among(&[-30.0, 0.0, 30.0]), among(&[-30.0, 0.0, 30.0])],
            "solver": { "iterations": among(&[1.0, 3.0]), "courant": among(&[3.0, 12.0]) },
            "obstacles": [{ "shape": "ramp", "position": at, "size": [among(&[0.01, 20.0]), among(&[0.01, 1.0])] }],
            "emitters": [{ "position": at, "velocity": [among(&[0.0, 15.0]), 0], "radius": among(&[0.005, 1.0]) }],
            "bodies": [ball(at, among(&[0.02, 2.0]), among(&[0.1, 20.0])), { "shape": "box", "position": at, "density": 0.1 }],
        });
        tank.restart(params.clone());
        tank.step(12);
        assert!(tank.particles().iter().all(|at| at.clamp(DVec2::ZERO, size.into()) == *at), "{params}");
        assert!(tank.top_speed("particles").max(tank.top_speed("body_states")) < 50.0, "{params}");
        assert_eq!(tank.bodies().len(), 2, "{params}");
    }

    tank.restart(clean_params);
    tank.step(10);
    assert!(tank.particles() == clean);
    assert_eq!(tank.get("/api/diagnostics"), json!([]));
}
