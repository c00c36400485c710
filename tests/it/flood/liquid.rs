//! How the liquid moves.

use super::*;

/// The share of the particles that are in excess of what their squares, a third of a metre wide, should hold.
fn compression(particles: &[DVec2], area: f64) -> f64 {
    let mut counts = [[0.0; 10]; 13];
    for position in particles {
        counts[(position.x * 3.0) as usize][(position.y * 3.0) as usize] += 1.0 / particles.len() as f64;
    }
    counts.as_flattened().iter().map(|share| (share - 1.0 / 9.0 / area).max(0.0)).sum()
}

#[test]
fn a_dam_breaks_as_measured() {
    // Scaled time and the front's distance, by J. C. Martin and W. J. Moyce, Phil. Trans. R. Soc. A 244 (1952).
    let measured = [(0.41, 1.11), (0.84, 1.22), (1.19, 1.44), (1.63, 1.89), (2.2, 2.56), (2.65, 3.22)];
    let gate_delay = 0.175;

    let tank = Tank::new(json!({}));
    let mut fronts = Vec::new();
    for frame in 0..36 {
        let particles = tank.particles();
        assert!(highest(&particles, |at| at.y) <= 2.0, "above the column in frame {frame}");
        fronts.push(highest(&particles, |at| at.x));
        tank.step(1);
    }
    for (time, distance) in measured {
        let frame: f64 = (time - gate_delay) / (2.0 * 9.81_f64).sqrt() * 60.0;
        let (before, after) = (fronts[frame as usize], fronts[frame as usize + 1]);
        let front = before + (after - before) * frame.fract();
        assert!(
            (front / distance - 1.0).abs() < 0.1,
            "at T = {time} the front is at {front}, not {distance}"
        );
    }

    let mut checks_at_the_ceiling = vec![0; 4000];
    for frame in (60..=300).step_by(24) {
        tank.step(24);
        let particles = tank.particles();
        assert_eq!(particles.len(), 4000);
        assert!(particles.iter().all(|at| at.clamp(DVec2::ZERO, DVec2::new(4.0, 3.0)) == *at));
        assert!(compression(&particles, 2.0) < 0.01, "{} in frame {frame}", compression(&particles, 2.0));
        for (at, checks) in particles.iter().zip(&mut checks_at_the_ceiling) {
            *checks = if at.y > 2.95 { *checks + 1 } else { 0 };
            assert!(*checks < 3, "a particle hangs at {at} in frame {frame}");
        }
    }
}

#[test]
fn still_water_stays_still_and_falls_from_the_ceiling_when_gravity_turns() {
    // The surface runs through the centres of a row of cells, which is the hardest place for it.
    let tank = Tank::new(json!({ "tank": [1, 2], "column": [1, 0.625], "count": 1500 }));
    tank.step(180);
    let level = 2.0 * mean(&tank.particles()).y;
    assert!((level / 0.625 - 1.0).abs() < 0.01, "the level is {level}");
    assert!(tank.top_speed("particles") < 0.04, "{} m/s", tank.top_speed("particles"));

    tank.set(json!({ "gravity": [0, 9.81] }));
    tank.step(20);
    let lowest = -highest(&tank.particles(), |at| -at.y);
    assert!(lowest > 0.3, "free fall is 0.54 m, but the last particle has gone {lowest}");
}

#[test]
fn a_thin_wall_holds_the_liquid_until_it_is_taken_away() {
    let wall = json!({ "shape": "box", "position": [2, 1.5], "size": [0.01, 3.2] });
    let ramp = json!({ "shape": "ramp", "position": [1.7, 0.15], "size": [0.6, 0.3], "flip": true });
    let ball = json!({ "shape": "ball", "position": [0.5, 0.5], "radius": 0.2 });
    let tank = Tank::new(json!({ "obstacles": [wall, ramp, ball] }));
    let count = tank.particles().len();
    tank.step(90);
    let particles = tank.particles();
    assert!(highest(&particles, |at| at.x) < 2.0);
    assert!(highest(&particles, |at| -at.distance(DVec2::splat(0.5))) < -0.19);
    assert!(highest(&particles, |at| (at.x - 1.4) / 2.0 - at.y) < 0.02);

    tank.delete(&format!("{PARAMS}/obstacles/0"));
    tank.step(45);
    assert!(highest(&tank.particles(), |at| at.x) > 3.0);
    assert_eq!(tank.particles().len(), count);
}

#[test]
fn an_emitter_pours_at_its_rate_and_a_drain_empties_the_tank() {
    let tank = Tank::new(json!({ "tank": [1, 2], "column": [1, 0.5], "count": 2000 }));
    tank.post(
        &format!("{PARAMS}/emitters"),
        json!({ "position": [0.5, 1.5], "velocity": [0, -2], "radius": 0.05 }),
    );
    tank.step(60);
    let poured = (tank.particles().len() - 2000) as f64 * 0.5 / 2000.0;
    assert!((poured / 0.2 - 1.0).abs() < 0.03, "{poured} square metres in a second");

    tank.set(json!({ "emitters": [], "drains": [{ "position": [0.5, 0], "radius": 0.25 }] }));
    tank.step(120);
    assert!(tank.particles().len() < 400, "{} are left", tank.particles().len());
}

#[test]
fn an_image_holds_liquid_whether_it_is_cut_out_or_drawn_on_white() {
    let project = Project::new();
    // A cup, two metres wide.
    let is_cup = |x: u32, y: u32| (4..60).contains(&x) && y < 28 && !((12..52).contains(&x) && y < 20);
    for (name, paper) in [("cut.png", [0; 4]), ("drawn.png", [255; 4])] {
        let cup = image::RgbaImage::from_fn(64, 32, |x, y| {
            if is_cup(x, y) { [0, 0, 0, 255] } else { paper }.into()
        });
        cup.save(project.path(name)).unwrap();
    }
    let jet = json!({ "position": [2.5, 2.6], "velocity": [0, -2], "radius": 0.1 });
    let tank = Tank::in_project(&project, json!({ "column": [4, 0.3], "count": 2000, "emitters": [jet] }));
    for name in ["cut.png", "drawn.png"] {
        tank.restart(json!({ "logo": { "file": name, "position": [2.5, 1.5], "width": 2 } }));
        tank.step(60);
        let poured: Vec<_> = tank.particles().into_iter().filter(|at| at.y > 0.5).collect();
        let in_cup = poured.iter().filter(|at| (at.x - 2.5).abs() < 0.64 && (1.36..2.0).contains(&at.y));
        let held = in_cup.count();
        assert!(held > 250, "{name} holds {held}");
        assert!(!poured.iter().any(|at| (at.x - 2.5).abs() < 0.8 && at.y < 1.33), "{name} leaks");
    }
}

#[test]
fn jets_of_yellow_and_blue_mix_into_green() {
    let jet = |x: f64, aim: f64, dye: [f64; 3]| json!({ "position": [x, 0.7], "velocity": [aim, -1], "radius": 0.05, "dye": dye, "dye_strength": 1 });
    let jets = [jet(0.1, 1.0, [1.0, 1.0, 0.1]), jet(0.9, -1.0, [0.1, 1.0, 1.0])];
    let flat = json!({ "shine": 0, "foam": 0, "murk": 0, "color": [1, 1, 1], "mixing": 30 });
    let tank = Tank::new(
        json!({ "tank": [1, 1], "column": [1, 0.1], "count": 500, "reserve": 6, "emitters": jets }),
    );
    tank.set(flat);
    assert_close(tank.frame().at(32, 46), &[1.0, 1.0, 1.0], 0.01);
    tank.step(60);
    tank.set(json!({ "emitters": [] }));
    tank.step(120);
    let mixed = tank.frame().at(32, 42).to_vec();
    assert!(mixed[1] > 0.99 && mixed[0] < 0.7 && mixed[2] < 0.7, "{mixed:?}");
}

#[test]
fn a_drag_stirs_the_liquid() {
    let tank = Tank::new(json!({ "column": [4, 1.5], "count": 2000 }));
    let mut socket = tank.socket();
    for frame in 0..12 {
        socket.point([0.3 + 0.01 * f64::from(frame), 0.75], true);
        tank.step(1);
    }
    let fastest_rightward = highest(&tank.vectors("particles", "velocity"), |velocity| velocity.x);
    assert!((1.5..6.0).contains(&fastest_rightward), "{fastest_rightward} m/s after a drag at 2.4");
}
