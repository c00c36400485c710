//! The liquid solver, judged from its particles and bodies as a script would read them.

use std::f64::consts::PI;

use glam::DVec2;
use serde_json::{Value as Json, json};

use crate::support::*;

const PARAMS: &str = "/api/params/flood";
const DAM_BREAK: &str = "
    [params.flood]
    tank = [4, 3]
    column = [1, 2]
    count = 4000
    obstacles = []
    emitters = []
    drains = []
    bodies = []
    blur.resolution = 96
";

/// A paused flood at its start, set up as `DAM_BREAK` but for `params`.
struct Tank(Server);

impl Tank {
    fn new(params: Json) -> Self {
        Self::in_project(&Project::new(), params)
    }

    fn in_project(project: &Project, params: Json) -> Self {
        project.write("config.toml", DAM_BREAK);
        let tank = Self(project.serve(&["--effect", "flood", "--paused", "--fresh"]));
        tank.restart(params);
        tank
    }

    fn restart(&self, params: Json) {
        self.0.patch(PARAMS, params);
        self.0.post("/api/clock/reset", "");
    }

    /// A member of every item of a buffer. JSON has no NaN, so this fails on one.
    fn vectors(&self, buffer: &str, member: &str) -> Vec<DVec2> {
        let items = self.0.get(&format!("/api/buffers/{buffer}"));
        let vector = |item: &Json| serde_json::from_value::<[f64; 2]>(item[member].clone()).unwrap().into();
        items.as_array().unwrap().iter().map(vector).collect()
    }

    fn particles(&self) -> Vec<DVec2> {
        self.vectors("particles", "position")
    }

    fn bodies(&self) -> Vec<DVec2> {
        self.vectors("body_states", "position")
    }

    fn top_speed(&self, buffer: &str) -> f64 {
        highest(&self.vectors(buffer, "velocity"), DVec2::length)
    }
}

fn highest(points: &[DVec2], measure: impl Fn(DVec2) -> f64) -> f64 {
    points.iter().copied().map(measure).fold(f64::MIN, f64::max)
}

fn mean(points: &[DVec2]) -> DVec2 {
    points.iter().sum::<DVec2>() / points.len() as f64
}

fn ball(position: [f64; 2], radius: f64, density: f64) -> Json {
    json!({ "shape": "ball", "position": position, "radius": radius, "density": density })
}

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
        tank.0.step(1);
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
        tank.0.step(24);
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
    tank.0.step(180);
    let level = 2.0 * mean(&tank.particles()).y;
    assert!((level / 0.625 - 1.0).abs() < 0.01, "the level is {level}");
    assert!(tank.top_speed("particles") < 0.04, "{} m/s", tank.top_speed("particles"));

    tank.0.patch(PARAMS, json!({ "gravity": [0, 9.81] }));
    tank.0.step(20);
    let lowest = -highest(&tank.particles(), |at| -at.y);
    assert!(lowest > 0.3, "free fall is 0.54 m, but the last particle has gone {lowest}");
}

#[test]
fn balls_float_as_deep_as_their_density() {
    let (radius, densities) = (0.25, [0.25, 0.5, 0.75]);
    let balls = [0, 1, 2].map(|i| ball([0.5 + i as f64, 0.8], radius, densities[i]));
    let tank = Tank::new(json!({ "tank": [3, 1.5], "column": [3, 0.8], "count": 6000, "bodies": balls }));
    let liquid = tank.particles().len() as f64 / 6000.0 * 3.0 * 0.8;
    let level = (liquid + densities.iter().sum::<f64>() * PI * radius * radius) / 3.0;

    tank.0.step(180);
    let samples: Vec<_> = (0..20).map(|_| tank.0.step(6)).map(|()| tank.bodies()).collect();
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
    tank.0.step(300);
    let [cork, _, slab, weight] = tank.bodies()[..] else { panic!("a body is missing") };
    assert!((0.7..0.95).contains(&cork.y), "the cork is at {cork}");
    assert!(
        (slab.y - 0.1).abs() < 0.02 && (weight.y - 0.3).abs() < 0.02,
        "the stack is at {slab} and {weight}"
    );
    let plank = tank.0.get("/api/buffers/body_states")[1]["angle"].as_f64().unwrap();
    assert!((plank.abs() - 90.0).abs() < 20.0, "the plank is at {plank} degrees");
    assert!(tank.top_speed("body_states") < 0.5, "{} m/s", tank.top_speed("body_states"));
}

#[test]
fn editing_the_list_leaves_the_other_bodies_in_motion() {
    let bodies = [ball([2.0, 2.5], 0.1, 1.0), ball([3.0, 2.5], 0.1, 1.0)];
    let tank = Tank::new(json!({ "count": 500, "bodies": bodies }));
    tank.0.step(15);
    tank.0.request("DELETE", &format!("{PARAMS}/bodies/0"), "");
    tank.0.step(1);
    tank.0.put(&format!("{PARAMS}/bodies/0/density"), 3);
    tank.0.post(&format!("{PARAMS}/bodies"), ball([2.0, 1.5], 0.1, 1.0));
    tank.0.step(14);
    let fall = |frames: f64| DVec2::Y * -9.81 / 2.0 * (frames / 60.0).powi(2);
    let [old, new] = tank.bodies()[..] else { panic!("there should be two") };
    assert!(old.distance(DVec2::new(3.0, 2.5) + fall(30.0)) < 0.05, "{old}");
    assert!(new.distance(DVec2::new(2.0, 1.5) + fall(14.0)) < 0.05, "{new}");
}

#[test]
fn a_thin_wall_holds_the_liquid_until_it_is_taken_away() {
    let wall = json!({ "shape": "box", "position": [2, 1.5], "size": [0.01, 3.2] });
    let ramp = json!({ "shape": "ramp", "position": [1.7, 0.15], "size": [0.6, 0.3], "flip": true });
    let ball = json!({ "shape": "ball", "position": [0.5, 0.5], "radius": 0.2 });
    let tank = Tank::new(json!({ "obstacles": [wall, ramp, ball] }));
    let count = tank.particles().len();
    tank.0.step(90);
    let particles = tank.particles();
    assert!(highest(&particles, |at| at.x) < 2.0);
    assert!(highest(&particles, |at| -at.distance(DVec2::splat(0.5))) < -0.19);
    assert!(highest(&particles, |at| (at.x - 1.4) / 2.0 - at.y) < 0.02);

    tank.0.request("DELETE", &format!("{PARAMS}/obstacles/0"), "");
    tank.0.step(45);
    assert!(highest(&tank.particles(), |at| at.x) > 3.0);
    assert_eq!(tank.particles().len(), count);
}

#[test]
fn an_emitter_pours_at_its_rate_and_a_drain_empties_the_tank() {
    let tank = Tank::new(json!({ "tank": [1, 2], "column": [1, 0.5], "count": 2000 }));
    tank.0.post(
        &format!("{PARAMS}/emitters"),
        json!({ "position": [0.5, 1.5], "velocity": [0, -2], "radius": 0.05 }),
    );
    tank.0.step(60);
    let poured = (tank.particles().len() - 2000) as f64 * 0.5 / 2000.0;
    assert!((poured / 0.2 - 1.0).abs() < 0.03, "{poured} square metres in a second");

    tank.0.patch(PARAMS, json!({ "emitters": [], "drains": [{ "position": [0.5, 0], "radius": 0.25 }] }));
    tank.0.step(120);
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
        tank.0.step(60);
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
    tank.0.patch(PARAMS, flat);
    assert_close(tank.0.frame().at(32, 46), &[1.0, 1.0, 1.0], 0.01);
    tank.0.step(60);
    tank.0.patch(PARAMS, json!({ "emitters": [] }));
    tank.0.step(120);
    let mixed = tank.0.frame().at(32, 42).to_vec();
    assert!(mixed[1] > 0.99 && mixed[0] < 0.7 && mixed[2] < 0.7, "{mixed:?}");
}

#[test]
fn a_drag_stirs_the_liquid() {
    let tank = Tank::new(json!({ "column": [4, 1.5], "count": 2000 }));
    let mut socket = tank.0.socket();
    for frame in 0..12 {
        socket
            .send(json!({ "type": "pointer", "position": [0.3 + 0.01 * frame as f64, 0.75], "down": true }));
        socket.send(
            json!({ "type": "update", "id": frame, "method": "PUT", "path": "flood/shine", "value": 0.5 }),
        );
        socket.expect("done");
        tank.0.step(1);
    }
    let fastest_rightward = highest(&tank.vectors("particles", "velocity"), |velocity| velocity.x);
    assert!((1.5..6.0).contains(&fastest_rightward), "{fastest_rightward} m/s after a drag at 2.4");
}

#[test]
fn saving_a_solver_shader_changes_the_physics_and_keeps_the_particles() {
    let project = Project::new();
    assert!(project.run(&["copy", "flood"]).status.success());
    let tank = Tank::in_project(&project, json!({}));
    tank.0.step(20);
    let before = tank.particles();

    let shader = std::fs::read_to_string(project.path("shaders/flood/gravity.wgsl")).unwrap();
    let upward = shader.replace("return grid.gravity;", "return -3.0 * grid.gravity;");
    assert_ne!(upward, shader);
    let tag = tank.0.request("GET", "/api/files/flood/gravity.wgsl", "").header("ETag").to_owned();
    let saved = tank.0.request_with("PUT", "/api/files/flood/gravity.wgsl", &[("If-Match", &tag)], upward);
    assert_eq!(saved.status, 204);
    assert_eq!(tank.particles(), before);
    tank.0.step(40);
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
            .map(|path| server.request("GET", &format!("/api/{path}"), ""))
            .map(|reply| (reply.status == 200).then_some(reply.body).unwrap())
    };
    assert!(run() == run());
}

#[test]
fn a_count_beyond_the_adapter_is_refused_with_the_largest_that_fits() {
    let tank = Tank::new(json!({ "reserve": 16 }));
    let reply = tank.0.request("PUT", &format!("{PARAMS}/count"), "100000000");
    assert_eq!(reply.status, 422);
    assert!(reply.text().contains("largest"), "{}", reply.text());
    assert_eq!(tank.particles().len(), 4000);
}

#[test]
fn no_allowed_values_leave_a_state_that_reset_cannot_clear() {
    let tank = Tank::new(json!({ "count": 1000 }));
    tank.0.step(10);
    let clean = tank.particles();
    let clean_params = tank.0.get(PARAMS);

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
        tank.0.step(12);
        assert!(tank.particles().iter().all(|at| at.clamp(DVec2::ZERO, size.into()) == *at), "{params}");
        assert!(tank.top_speed("particles").max(tank.top_speed("body_states")) < 50.0, "{params}");
        assert_eq!(tank.bodies().len(), 2, "{params}");
    }

    tank.restart(clean_params);
    tank.0.step(10);
    assert!(tank.particles() == clean);
    assert_eq!(tank.0.get("/api/diagnostics"), json!([]));
}
