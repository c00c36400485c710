//! The liquid in a vessel, judged from its particles and its picture.

use std::f64::consts::PI;

use glam::{DMat4, DVec3, Vec3Swizzles};
use serde_json::{Value as Json, json};

use crate::support::*;

const PARAMS: &str = "/api/params/spill";
const CUBE: &str = "
    [params.spill]
    mesh = 'cube'
    wall = 0.1
    fill_percent = 80
    count = 4000
    holes = []
";
/// The cavity's half side, and the liquid's depth.
const INSIDE: f64 = 0.9;
const DEPTH: f64 = 1.5;
const AREA: f64 = 4.0 * INSIDE * INSIDE;

/// A paused vessel at its start, set up as `CUBE` but for `params`.
struct Vessel(Server);

impl Vessel {
    fn new(params: Json) -> Self {
        Self::in_project(&Project::new(), params)
    }

    fn in_project(project: &Project, params: Json) -> Self {
        project.write("config.toml", CUBE);
        let vessel = Self(project.serve(&["--effect", "spill", "--paused", "--fresh"]));
        vessel.restart(params);
        vessel
    }

    fn restart(&self, params: Json) {
        self.0.patch(PARAMS, params);
        self.0.post("/api/clock/reset", "");
    }

    /// A member of every live particle. JSON has no NaN, so this fails on one.
    fn vectors(&self, member: &str) -> Vec<DVec3> {
        let items = self.0.get("/api/buffers/particles");
        let vector = |item: &Json| serde_json::from_value::<[f64; 3]>(item[member].clone()).unwrap().into();
        items.as_array().unwrap().iter().map(vector).collect()
    }

    fn particles(&self) -> Vec<DVec3> {
        self.vectors("position")
    }

    fn held(&self) -> usize {
        self.particles().iter().filter(|at| at.abs().max_element() < INSIDE + 0.02).count()
    }

    /// What the diagnostics say, notes and all.
    fn says(&self) -> String {
        // A frame comes after the mesh has loaded.
        self.0.frame();
        self.0.get("/api/diagnostics").to_string()
    }
}

const NOTHING: &str = "[]";

/// A box, as lines of an OBJ file.
fn block(low: [f64; 3], high: [f64; 3]) -> String {
    let corner = |bits: usize| [0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]);
    let corners = (0..8).map(corner).map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces = "f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n";
    corners.collect::<String>() + faces
}

fn mean(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

/// Straight through the wall at +x.
fn bore(height: f64, radius: f64) -> Json {
    json!({ "position": [0.95, height, 0], "radius": radius, "shape": "cylinder", "rotation": [0, 0, 90] })
}

/// The share of the particles that are in excess of what their cubes should hold, with `side` cubes across the cavity.
fn compression(particles: &[DVec3], side: usize) -> f64 {
    let mut shares = vec![0.0; side.pow(3)];
    for at in particles {
        let cube =
            ((*at / INSIDE + 1.0) / 2.0 * side as f64).to_array().map(|part| (part as usize).min(side - 1));
        shares[cube[0] + side * (cube[1] + side * cube[2])] += 1.0 / particles.len() as f64;
    }
    let room = (2.0 * INSIDE / side as f64).powi(3) / (AREA * DEPTH);
    shares.iter().map(|share| (share - room).max(0.0)).sum()
}

#[test]
fn a_sealed_cube_keeps_its_liquid_its_level_and_its_volume() {
    // At this count two walls leave a quarter of a cell each, and their corner is the hardest to keep still.
    let vessel = Vessel::new(json!({ "count": 4300 }));
    let seeded = vessel.held();
    assert!((4100..4500).contains(&seeded), "{seeded} particles");
    for _ in 0..3 {
        vessel.0.step(200);
        let particles = vessel.particles();
        assert_eq!(vessel.held(), seeded);
        let depth = 2.0 * (mean(&particles).y + INSIDE);
        assert!((depth / DEPTH - 1.0).abs() < 0.02, "the depth is {depth}");
        assert!(compression(&particles, 2) <= 0.01, "{}", compression(&particles, 2));
        let top_speed = vessel.vectors("velocity").into_iter().map(DVec3::length).fold(0.0, f64::max);
        assert!(top_speed < 0.2, "a particle moves at {top_speed}");
    }
}

#[test]
fn no_count_starts_with_some_slices_denser_than_others() {
    let vessel = Vessel::new(json!({}));
    // Each has about 512 particles to a cube, and would have half a layer too many if the layers were level.
    for (count, side) in [(11_000, 3), (28_500, 4)] {
        vessel.restart(json!({ "count": count }));
        let excess = compression(&vessel.particles(), side);
        assert!(excess < 0.006, "{excess} at {count}");
    }
}

#[test]
fn a_narrow_round_tube_keeps_its_level() {
    let vessel = Vessel::new(json!({ "mesh": "knot", "wall": 0.07 }));
    let start = vessel.particles();
    let bottom = start.iter().map(|at| at.y).fold(0.0, f64::min);
    vessel.0.step(40);
    let kept = (mean(&vessel.particles()).y - bottom) / (mean(&start).y - bottom);
    assert!((kept - 1.0).abs() < 0.02, "{kept} of the depth is left");
}

#[test]
fn a_slim_or_shallow_cavity_gets_all_of_its_particles() {
    let project = Project::new();
    project.write("rod.obj", block([-0.115, -1.0, -0.115], [0.115, 1.0, 0.115]));
    let vessel = Vessel::in_project(&project, json!({ "count": 30_000 }));
    let cases = [("rod.obj", 0.1, 80.0), ("knot", 0.16, 80.0), ("cube", 0.1, 6.0)];
    for (mesh, wall, fill_percent) in cases {
        vessel.restart(json!({ "mesh": mesh, "wall": wall, "fill_percent": fill_percent }));
        assert_eq!(vessel.says(), NOTHING);
        let seeded = vessel.particles().len();
        assert!((29_400..30_600).contains(&seeded), "{seeded} particles in {mesh}");
    }
}

#[test]
fn shells_that_overlap_or_touch_are_one_vessel_with_no_wall_between() {
    let project = Project::new();
    let vessel = Vessel::in_project(&project, json!({}));
    for (name, overlap) in [("overlapping.obj", 0.3), ("touching.obj", 0.0)] {
        project.write(name, block([-1.0; 3], [overlap, 1.0, 1.0]) + &block([-overlap, -1.0, -1.0], [1.0; 3]));
        vessel.restart(json!({ "mesh": name }));
        assert_eq!(vessel.says(), NOTHING);
        vessel.0.step(10);
        let particles = vessel.particles();
        assert_eq!(vessel.held(), particles.len());
        // Five slices across x, of which three have a buried face.
        for slice in 0..5 {
            let is_within = |at: &&DVec3| ((at.x / INSIDE + 1.0) * 2.5).floor() == f64::from(slice);
            let share = particles.iter().filter(is_within).count() as f64 / particles.len() as f64;
            assert!((share - 0.2).abs() < 0.01, "slice {slice} of {name} has {share}");
        }
    }
}

#[test]
fn a_vessel_that_is_empty_or_does_not_pour_says_why_and_the_advice_works() {
    let vessel = Vessel::new(json!({ "fill_percent": 3, "count": 1000 }));
    assert!(vessel.says().contains("make that 6 or more"), "{}", vessel.says());
    assert_eq!(vessel.particles(), []);
    vessel.0.patch(PARAMS, json!({ "fill_percent": 0 }));
    assert_eq!(vessel.says(), NOTHING);
    vessel.0.patch(PARAMS, json!({ "fill_percent": 6 }));
    assert_eq!(vessel.says(), NOTHING);
    assert!(vessel.held() > 900);

    // In the air, wholly in the liquid, and only a dent.
    let holes = [[1.0, 1.0, 0.0], [0.68, 0.0, 0.0], [1.05, 0.0, 0.0]]
        .map(|at| json!({ "position": at, "radius": 0.1 }));
    vessel.0.patch(PARAMS, json!({ "mesh": "torus", "fill_percent": 80, "count": 4000, "holes": holes }));
    let said = vessel.says();
    assert!(said.contains("nothing pours"), "{said}");
    let between = |start: &str, end: &str| -> Json {
        serde_json::from_str(said.split_once(start).unwrap().1.split_once(end).unwrap().0).unwrap()
    };
    let advised =
        json!({ "position": between("a hole at ", " with"), "radius": between("radius of ", " would") });
    vessel.0.post(&format!("{PARAMS}/holes"), advised);
    assert_eq!(vessel.says(), NOTHING);
    vessel.0.step(20);
    assert!(vessel.particles().iter().filter(|at| at.y < -0.4).count() > 20);
}

#[test]
fn it_drains_by_torricellis_law_down_to_the_holes_lip() {
    let (height, radius) = (-0.4, 0.3);
    let vessel = Vessel::new(json!({ "holes": [bore(height, radius)] }));
    let particle_volume = AREA * DEPTH / vessel.held() as f64;
    let head_after = |frames| {
        vessel.0.step(frames);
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
    vessel.0.post(&format!("{PARAMS}/holes"), bore(-0.3, 0.25));
    vessel.0.step(45);
    let jet: Vec<_> = vessel.particles().into_iter().filter(|at| at.x > 1.5).collect();
    assert!(
        jet.iter().all(|at| at.y < -0.1 && at.y >= -1.451),
        "it neither rises nor sinks through the floor"
    );
    assert!(jet.iter().any(|at| at.x > 2.2 && at.y < -1.3), "it arcs out to the floor");

    // Enough holes to need new buffers, and all of them in the air.
    let mut holes = vec![json!({ "position": [0, 0.95, 0], "radius": 0.05 }); 9];
    vessel.0.patch(PARAMS, json!({ "holes": holes }));
    vessel.0.step(2);
    let left = vessel.held();
    assert!(left < seeded - 150, "{left} of {seeded} are left");
    vessel.0.step(45);
    assert_eq!(vessel.held(), left);
    assert!(vessel.particles().len() < seeded, "some has reached the gutter");

    holes[0] = json!({ "position": [0, -0.95, 0], "radius": 0.3 });
    vessel.0.patch(PARAMS, json!({ "holes": holes }));
    vessel.0.step(20);
    assert!(vessel.particles().iter().any(|at| at.xz().length() < 0.3 && at.y < -1.2));
}

#[test]
fn a_hard_drag_tips_and_shakes_the_vessel_and_loses_no_drop() {
    let vessel = Vessel::new(json!({ "fill_percent": 50 }));
    let seeded = vessel.held();
    let mut socket = vessel.0.socket();
    let mut hold = |x: f64, down: bool, frames: u32| {
        socket.send(json!({ "type": "pointer", "position": [x, 0.5], "down": down }));
        socket
            .send(json!({ "type": "update", "id": 0, "method": "PUT", "path": "spill/foam", "value": 0.5 }));
        socket.expect("done");
        vessel.0.step(frames);
    };
    hold(0.5, true, 1);
    hold(0.8, true, 40);
    let camera_right = DVec3::new(0.9, 0.0, -0.42);
    assert!(mean(&vessel.particles()).dot(camera_right) > 0.15, "{}", mean(&vessel.particles()));
    // The status says where the vessel is, for the panel's handles.
    vessel.0.frame();
    let carried = vessel.0.get("/api/status")["scenes"]["tilt"]["carried"]["holes"].take();
    let mesh_from_world = DMat4::from_cols_array(&serde_json::from_value(carried).unwrap()).inverse();
    let is_in_cavity = |at: &DVec3| mesh_from_world.transform_point3(*at).abs().max_element() < INSIDE + 0.02;
    assert!(vessel.held() < seeded && vessel.particles().iter().all(is_in_cavity));
    for x in [0.0, 1.0, 0.0, 1.0] {
        hold(x, true, 10);
    }
    hold(1.0, false, 100);
    assert_eq!(vessel.held(), seeded);
}

#[test]
fn any_closed_mesh_holds_and_an_open_or_thin_one_says_why_it_does_not() {
    let project = Project::new();
    project.write("tent.obj", "v 0 1 0\nv 1 0 0\nv -1 0 1\nv -1 0 -1\nf 1 3 2\nf 1 4 3\nf 1 2 4");
    let vessel = Vessel::in_project(&project, json!({ "mesh": "torus", "count": 2000 }));
    assert_eq!(vessel.says(), NOTHING);
    vessel.0.step(30);
    let particles = vessel.particles();
    assert!((1800..2200).contains(&particles.len()), "{} particles", particles.len());
    assert!(particles.iter().all(|at| (at.xz().length() - 0.68).hypot(at.y) < 0.23));

    for (params, cause) in [(json!({ "wall": 0.4 }), "too thin"), (json!({ "mesh": "tent.obj" }), "open")] {
        vessel.0.patch(PARAMS, params);
        assert!(vessel.says().contains(cause), "{}", vessel.says());
        assert_eq!(vessel.particles(), []);
    }
    vessel.0.patch(PARAMS, json!({ "mesh": "cube" }));
    assert_eq!(vessel.says(), NOTHING);
    assert!(vessel.held() > 1800);
}

#[test]
fn a_count_beyond_the_adapter_is_refused_with_the_largest_that_fits() {
    let vessel = Vessel::new(json!({}));
    let before = vessel.particles();
    let reply = vessel.0.request("PUT", &format!("{PARAMS}/count"), "100000000");
    assert_eq!(reply.status, 422);
    assert_eq!(vessel.particles(), before);

    let text = reply.text();
    let digits = text.split_once("largest value that fits is ").unwrap().1.split('"').next().unwrap();
    // The cells need more room than the particles do, so they are what sets the limit.
    let next = digits.parse::<u32>().unwrap() + 1;
    let reply = vessel.0.request("PUT", &format!("{PARAMS}/count"), next.to_string());
    assert!(reply.status == 422 && reply.text().contains("`contents`"), "{}", reply.text());

    let set = format!("count={next}");
    let output = Project::new().run(&["render", "spill", "--set", &set, "-o", "it.png"]);
    assert_fails(&output, 1, &format!("largest value that fits is {digits}"));
}

#[test]
fn no_allowed_values_leave_a_state_that_reset_cannot_clear_and_a_run_repeats() {
    let vessel = Vessel::new(json!({ "count": 1000, "holes": [bore(-0.5, 0.3)] }));
    let run = || {
        vessel.0.step(30);
        vessel.particles()
    };
    let (clean, clean_params) = (run(), vessel.0.get(PARAMS));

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
        vessel.0.patch(PARAMS, json!({ "tip": [among(&[-180.0, 0.0, 180.0]), among(&[0.0, 180.0])] }));
        vessel.0.step(6);
        assert!(vessel.particles().iter().all(|at| at.length() < 8.0), "{params}");
        assert!(vessel.vectors("velocity").iter().all(|velocity| velocity.length() < 80.0), "{params}");
    }

    vessel.restart(clean_params);
    assert!(run() == clean);
    assert_eq!(vessel.0.get("/api/diagnostics"), json!([]));
}

#[test]
fn saving_a_solver_shader_changes_the_physics_and_keeps_the_particles() {
    let project = Project::new();
    assert!(project.run(&["copy", "spill"]).status.success());
    let vessel = Vessel::in_project(&project, json!({ "count": 1000, "fill_percent": 40 }));
    vessel.0.step(5);
    let before = vessel.particles();

    let shader = std::fs::read_to_string(project.path("shaders/spill/gravity.wgsl")).unwrap();
    let upward = shader.replace("return forces.gravity;", "return -forces.gravity;");
    assert_ne!(upward, shader);
    let tag = vessel.0.request("GET", "/api/files/spill/gravity.wgsl", "").header("ETag").to_owned();
    let saved = vessel.0.request_with("PUT", "/api/files/spill/gravity.wgsl", &[("If-Match", &tag)], upward);
    assert_eq!(saved.status, 204);
    assert_eq!(vessel.particles(), before);
    vessel.0.step(40);
    assert!(mean(&vessel.particles()).y > 0.3, "{}", mean(&vessel.particles()));
}

#[test]
fn the_liquid_shows_through_glass_tints_its_shadow_and_is_smoothed_by_the_blur() {
    let camera = json!({ "position": [0, 0, 5], "target": [0, 0, 0] });
    let vessel = Vessel::new(json!({ "fill_percent": 50, "color": [1, 0.2, 0.2], "camera": camera }));
    let redness = |pixel: &[f32]| pixel[0] - pixel[1];
    let glass = vessel.0.frame();
    assert!(redness(glass.at(32, 32)) > 0.2 && redness(glass.at(32, 14)) < 0.05);
    assert!(vessel.0.raw("floor_light").pixels().any(|light| light[0] > 0.3 && light[1] < 0.1 * light[0]));
    assert_close(vessel.0.raw("geometry").centre(), &[0.0, 0.0, 1.0, 4.0], 0.01);

    vessel.0.patch(PARAMS, json!({ "blur": { "iterations": 0 } }));
    assert!(vessel.0.frame() != glass);
    vessel.0.patch(PARAMS, json!({ "shell": "opaque", "shell_color": [0.2, 1, 0.2] }));
    assert!(redness(vessel.0.frame().at(32, 32)) < -0.2);
}

#[test]
fn every_preset_applies_whole_and_holds_liquid() {
    // A project's copy has its loops guarded, which the built-in effect has not.
    let project = Project::new();
    assert!(project.run(&["copy", "spill"]).status.success());
    let vessel = Vessel::in_project(&project, json!({}));
    let presets = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/presets/spill")).unwrap();
    for preset in presets {
        let path = preset.unwrap().path();
        let mut values =
            serde_json::from_slice::<Json>(&std::fs::read(&path).unwrap()).unwrap()["values"].take();
        values["count"] = json!(1000);
        values.as_object_mut().unwrap().entry("mesh").or_insert(json!("cube"));
        vessel.restart(values);
        assert_eq!(vessel.says(), NOTHING, "{path:?}");
        assert!(vessel.particles().len() > 950, "{path:?}");
    }
}
