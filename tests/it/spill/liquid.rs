//! How the liquid rests, drains and sloshes.

use std::f64::consts::PI;

use glam::DMat4;

use super::*;

#[test]
fn a_sealed_cube_keeps_its_liquid_its_level_and_its_volume() {
    // At this count two walls leave a quarter of a cell each, and their corner is the hardest to keep still.
    let vessel = Vessel::new(json!({ "count": 4300 }));
    let seeded = vessel.held();
    assert!((4100..4500).contains(&seeded), "{seeded} particles");
    for _ in 0..3 {
        vessel.step(200);
        let particles = vessel.particles();
        assert_eq!(vessel.held(), seeded);
        let depth = 2.0 * (mean(&particles).y + INSIDE);
        assert!((depth / DEPTH - 1.0).abs() < 0.02, "the depth is {depth}");
        assert!(compression(&particles, 2) <= 0.01, "{}", compression(&particles, 2));
        let top_speed =
            vessel.vectors("particles", "velocity").into_iter().map(DVec3::length).fold(0.0, f64::max);
        assert!(top_speed < 0.2, "a particle moves at {top_speed}");
    }
}

#[test]
fn a_narrow_round_tube_keeps_its_level() {
    let vessel = Vessel::new(json!({ "mesh": "knot", "wall": 0.07 }));
    let start = vessel.particles();
    let bottom = start.iter().map(|at| at.y).fold(0.0, f64::min);
    vessel.step(40);
    let kept = (mean(&vessel.particles()).y - bottom) / (mean(&start).y - bottom);
    assert!((kept - 1.0).abs() < 0.02, "{kept} of the depth is left");
}

#[test]
fn it_drains_by_torricellis_law_down_to_the_holes_lip() {
    let (height, radius) = (-0.4, 0.3);
    let vessel = Vessel::new(json!({ "holes": [bore(height, radius)] }));
    let particle_volume = AREA * DEPTH / vessel.held() as f64;
    let head_after = |frames| {
        vessel.step(frames);
        vessel.held() as f64 * particle_volume / AREA - INSIDE - height
    };
    // The root of the head falls steadily.
    let roots = [30, 60, 60].map(head_after).map(f64::sqrt);
    for fall in [roots[0] - roots[1], roots[1] - roots[2]] {
        let coefficient = fall * 2.0 * AREA / (PI * radius * radius * (2.0 * 9.81_f64).sqrt());
        assert!((0.55..0.8).contains(&coefficient), "the coefficient is {coefficient}");
    }
    // The last of it runs over the lip as over a weir, ever more slowly.
    let over_lip = (head_after(900) + radius) / particle_volume.cbrt();
    assert!(over_lip.abs() < 2.0, "it stands {over_lip} spacings over the lip");
}

#[test]
fn holes_are_drilled_moved_and_plugged_while_it_runs_and_the_jet_runs_off() {
    let vessel = Vessel::new(json!({}));
    let seeded = vessel.held();
    vessel.post(&format!("{PARAMS}/holes"), bore(-0.3, 0.25));
    vessel.step(45);
    let jet: Vec<_> = vessel.particles().into_iter().filter(|at| at.x > 1.5).collect();
    assert!(
        jet.iter().all(|at| at.y < -0.1 && at.y >= -1.451),
        "it neither rises nor sinks through the floor"
    );
    assert!(jet.iter().any(|at| at.x > 2.2 && at.y < -1.3), "it arcs out to the floor");

    // Enough holes to need new buffers, and all of them in the air.
    let mut holes = vec![json!({ "position": [0, 0.95, 0], "radius": 0.05 }); 9];
    vessel.set(json!({ "holes": holes }));
    vessel.step(2);
    let left = vessel.held();
    assert!(left < seeded - 150, "{left} of {seeded} are left");
    vessel.step(45);
    assert_eq!(vessel.held(), left);
    assert!(vessel.particles().len() < seeded, "some has reached the gutter");

    holes[0] = json!({ "position": [0, -0.95, 0], "radius": 0.3 });
    vessel.set(json!({ "holes": holes }));
    vessel.step(20);
    assert!(vessel.particles().iter().any(|at| at.xz().length() < 0.3 && at.y < -1.2));
}

#[test]
fn a_hard_drag_tips_and_shakes_the_vessel_and_loses_no_drop() {
    let vessel = Vessel::new(json!({ "fill_percent": 50 }));
    let seeded = vessel.held();
    let mut socket = vessel.socket();
    let mut hold = |x: f64, down: bool, frames: u32| {
        socket.point([x, 0.5], down);
        vessel.step(frames);
    };
    hold(0.5, true, 1);
    hold(0.8, true, 40);
    let camera_right = DVec3::new(0.9, 0.0, -0.42);
    assert!(mean(&vessel.particles()).dot(camera_right) > 0.15, "{}", mean(&vessel.particles()));
    // The status says where the vessel is, for the panel's handles.
    vessel.frame();
    let carried = vessel.get("/api/status")["scenes"]["tilt"]["carried"]["holes"].take();
    let mesh_from_world = DMat4::from_cols_array(&serde_json::from_value(carried).unwrap()).inverse();
    let is_in_cavity = |at: &DVec3| mesh_from_world.transform_point3(*at).abs().max_element() < INSIDE + 0.02;
    assert!(vessel.held() < seeded && vessel.particles().iter().all(is_in_cavity));
    for x in [0.0, 1.0, 0.0, 1.0] {
        hold(x, true, 10);
    }
    hold(1.0, false, 100);
    assert_eq!(vessel.held(), seeded);
}
