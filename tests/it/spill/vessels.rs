//! Which meshes hold liquid, and how they are filled.

use super::*;
use crate::cut::reference::{block, obj};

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
fn a_slim_or_shallow_cavity_gets_all_of_its_particles() {
    let project = Project::new();
    project.write("rod.obj", obj(&block([-0.115, -1.0, -0.115], [0.115, 1.0, 0.115])));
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
        let halves = [block([-1.0; 3], [overlap, 1.0, 1.0]), block([-overlap, -1.0, -1.0], [1.0; 3])];
        project.write(name, obj(&halves.concat()));
        vessel.restart(json!({ "mesh": name }));
        assert_eq!(vessel.says(), NOTHING);
        vessel.step(10);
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
    vessel.set(json!({ "fill_percent": 0 }));
    assert_eq!(vessel.says(), NOTHING);
    vessel.set(json!({ "fill_percent": 6 }));
    assert_eq!(vessel.says(), NOTHING);
    assert!(vessel.held() > 900);

    // In the air, wholly in the liquid, and only a dent.
    let holes = [[1.0, 1.0, 0.0], [0.68, 0.0, 0.0], [1.05, 0.0, 0.0]]
        .map(|at| json!({ "position": at, "radius": 0.1 }));
    vessel.set(json!({ "mesh": "torus", "fill_percent": 80, "count": 4000, "holes": holes }));
    let said = vessel.says();
    assert!(said.contains("nothing pours"), "{said}");
    let between = |start: &str, end: &str| -> Json {
        serde_json::from_str(said.split_once(start).unwrap().1.split_once(end).unwrap().0).unwrap()
    };
    let advised =
        json!({ "position": between("a hole at ", " with"), "radius": between("radius of ", " would") });
    vessel.post(&format!("{PARAMS}/holes"), advised);
    assert_eq!(vessel.says(), NOTHING);
    vessel.step(20);
    assert!(vessel.particles().iter().filter(|at| at.y < -0.4).count() > 20);
}

#[test]
fn any_closed_mesh_holds_and_an_open_or_thin_one_says_why_it_does_not() {
    let project = Project::new();
    project.write("tent.obj", "v 0 1 0\nv 1 0 0\nv -1 0 1\nv -1 0 -1\nf 1 3 2\nf 1 4 3\nf 1 2 4");
    let vessel = Vessel::in_project(&project, json!({ "mesh": "torus", "count": 2000 }));
    assert_eq!(vessel.says(), NOTHING);
    vessel.step(30);
    let particles = vessel.particles();
    assert!((1800..2200).contains(&particles.len()), "{} particles", particles.len());
    assert!(particles.iter().all(|at| (at.xz().length() - 0.68).hypot(at.y) < 0.23));

    for (params, cause) in [(json!({ "wall": 0.4 }), "too thin"), (json!({ "mesh": "tent.obj" }), "open")] {
        vessel.set(params);
        assert!(vessel.says().contains(cause), "{}", vessel.says());
        assert_eq!(vessel.particles(), []);
    }
    vessel.set(json!({ "mesh": "cube" }));
    assert_eq!(vessel.says(), NOTHING);
    assert!(vessel.held() > 1800);
}
