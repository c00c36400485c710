//! What edits, limits and extreme values do to a run.

use super::*;

#[test]
fn saving_a_solver_shader_changes_the_physics_and_keeps_the_particles() {
    let project = Project::new();
    stdout(project.run(&["copy", "spill"]));
    let vessel = Vessel::in_project(&project, json!({ "count": 1000, "fill_percent": 40 }));
    vessel.step(5);
    let before = vessel.particles();

    let shader = project.read("shaders/spill/gravity.wgsl");
    vessel.save("spill/gravity.wgsl", shader.replace("return forces.gravity;", "return -forces.gravity;"));
    assert_eq!(vessel.particles(), before);
    vessel.step(40);
    assert!(mean(&vessel.particles()).y > 0.3, "{}", mean(&vessel.particles()));
}

#[test]
fn a_count_beyond_the_adapter_is_refused_with_the_largest_that_fits() {
    let vessel = Vessel::new(json!({}));
    let before = vessel.particles();
    let (count, advice) = (format!("{PARAMS}/count"), "largest value that fits is ");
    let refusal = vessel.refuses("PUT", &count, 100_000_000, 422, advice);
    assert_eq!(vessel.particles(), before);

    let digits = refusal["detail"].as_str().unwrap().split_once(advice).unwrap().1;
    // The cells need more room than the particles do, so they are what sets the limit.
    let next = digits.parse::<u32>().unwrap() + 1;
    vessel.refuses("PUT", &count, next, 422, "`contents`");
    let output = Project::new().run_line(&format!("render spill --set count={next} -o it.png"));
    assert_fails(&output, 1, &format!("{advice}{digits}"));
}

#[test]
fn no_allowed_values_leave_a_state_that_reset_cannot_clear_and_a_run_repeats() {
    let vessel = Vessel::new(json!({ "count": 1000, "holes": [bore(-0.5, 0.3)] }));
    let run = || {
        vessel.step(30);
        vessel.particles()
    };
    let (clean, clean_params) = (run(), vessel.get(PARAMS));

    let mut random = fastrand::Rng::with_seed(3);
    let mut among = |choices: &[f64]| choices[random.usize(..choices.len())];
    for _ in 0..8 {
        let hole = json!({
            "position": [among(&[0.0, 1.0, 10.0]), among(&[-1.0, 0.0]), 0],
            "radius": among(&[0.0, 0.3, 5.0]),
            "shape": "box",
            "stretch": [among(&[0.0, 1.0, 20.0]), 1, 1],
        });
        let params = json!({
            "count": 500,
            "wall": among(&[0.01, 0.5]),
            "fill_percent": among(&[0.0, 60.0, 100.0]),
            "lift": among(&[0.0, 2.0]),
            "gravity": [among(&[-30.0, 0.0, 30.0]), among(&[-30.0, 0.0, 30.0]), 0],
            "holes": [hole],
            "splash": among(&[0.0, 1.0]),
            "solver": { "iterations": among(&[1.0, 3.0]), "courant": among(&[2.5, 6.0]), "particles_per_cell": among(&[4.0, 16.0]) },
        });
        vessel.restart(params.clone());
        vessel.set(json!({ "tip": [among(&[-180.0, 0.0, 180.0]), among(&[0.0, 180.0])] }));
        vessel.step(6);
        assert!(vessel.particles().iter().all(|at| at.length() < 8.0), "{params}");
        assert!(
            vessel.vectors("particles", "velocity").iter().all(|velocity| velocity.length() < 80.0),
            "{params}"
        );
    }

    vessel.restart(clean_params);
    assert!(run() == clean);
    assert_eq!(vessel.get("/api/diagnostics"), json!([]));
}
