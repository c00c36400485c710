//! Bodies in the liquid.

use std::f64::consts::PI;

use super::*;

#[test]
fn balls_float_as_deep_as_their_density() {
    let (radius, densities) = (0.25, [0.25, 0.5, 0.75]);
    let balls = [0, 1, 2].map(|i| ball([0.5 + i as f64, 0.8], radius, densities[i]));
    let tank = Tank::new(json!({ "tank": [3, 1.5], "column": [3, 0.8], "count": 6000, "bodies": balls }));
    let liquid = tank.particles().len() as f64 / 6000.0 * 3.0 * 0.8;
    let level = (liquid + densities.iter().sum::<f64>() * PI * radius * radius) / 3.0;

    tank.step(180);
    let samples: Vec<_> = (0..20).map(|_| tank.step(6)).map(|()| tank.bodies()).collect();
    for (i, density) in densities.into_iter().enumerate() {
        let centre = mean(&samples.iter().map(|bodies| bodies[i]).collect::<Vec<_>>());
        let half_angle = ((centre.y - level) / radius).acos();
        let under = (half_angle - (2.0 * half_angle).sin() / 2.0) / PI;
        assert!((under - density).abs() < 0.05, "{under} of a ball of density {density} is under");
    }
}

#[test]
fn bodies_rise_sink_stack_and_tip_over() {
    let bodies = json!([
        { "shape": "box", "position": [0.4, 0.1], "size": [0.4, 0.2], "density": 0.2 },
        { "shape": "box", "position": [1.3, 0.9], "size": [0.15, 0.6], "angle": 5, "density": 0.5 },
        { "shape": "box", "position": [2.4, 0.5], "size": [0.6, 0.2], "density": 8 },
        { "shape": "box", "position": [2.4, 1.2], "size": [0.2, 0.2], "density": 4 },
    ]);
    let tank = Tank::new(json!({ "tank": [3, 2], "column": [3, 0.8], "count": 6000, "bodies": bodies }));
    tank.step(300);
    let [cork, _, slab, weight] = tank.bodies()[..] else { panic!("a body is missing") };
    assert!((0.7..0.95).contains(&cork.y), "the cork is at {cork}");
    assert!(
        (slab.y - 0.1).abs() < 0.02 && (weight.y - 0.3).abs() < 0.02,
        "the stack is at {slab} and {weight}"
    );
    let plank = tank.get("/api/buffers/body_states")[1]["angle"].as_f64().unwrap();
    assert!((plank.abs() - 90.0).abs() < 20.0, "the plank is at {plank} degrees");
    assert!(tank.top_speed("body_states") < 0.5, "{} m/s", tank.top_speed("body_states"));
}

#[test]
fn editing_the_list_leaves_the_other_bodies_in_motion() {
    let bodies = [ball([2.0, 2.5], 0.1, 1.0), ball([3.0, 2.5], 0.1, 1.0)];
    let tank = Tank::new(json!({ "count": 500, "bodies": bodies }));
    tank.step(15);
    tank.delete(&format!("{PARAMS}/bodies/0"));
    tank.step(1);
    tank.put(&format!("{PARAMS}/bodies/0/density"), 3);
    tank.post(&format!("{PARAMS}/bodies"), ball([2.0, 1.5], 0.1, 1.0));
    tank.step(14);
    let fall = |frames: f64| DVec2::Y * -9.81 / 2.0 * (frames / 60.0).powi(2);
    let [old, new] = tank.bodies()[..] else { panic!("there should be two") };
    assert!(old.distance(DVec2::new(3.0, 2.5) + fall(30.0)) < 0.05, "{old}");
    assert!(new.distance(DVec2::new(2.0, 1.5) + fall(14.0)) < 0.05, "{new}");
}
