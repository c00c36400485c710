//! `geometry` is the true boolean, pixel for pixel.

use fastrand::Rng;
use glam::{DVec2, DVec3};

use super::reference::{self, Camera, Hole, Scene, Shape, Triangle};
use super::{CAMERA, assert_exact, geometry, serve, uncut};
use crate::support::*;

struct Bench {
    project: Project,
    server: Server,
    mesh: Vec<Triangle>,
}

impl Bench {
    fn new(mesh: Vec<Triangle>) -> Self {
        let project = Project::new();
        project.write("mesh.obj", reference::obj(&mesh));
        project.write("config.toml", "[params.cut]\nmesh = \"mesh.obj\"\n");
        Self { server: serve(&project, "cut"), project, mesh }
    }

    #[track_caller]
    fn check(&self, scene: &Scene) {
        let cut = assert_exact(&geometry(&self.server, scene), &self.mesh, scene);
        assert!(cut > 40, "only {cut} pixels show a wall or the cap");
    }

    /// Holes of any turn and stretch on the mesh's surface.
    fn scatter(&self, count: usize, largest: f64, shapes: &[Shape]) -> Vec<Hole> {
        let mut random = Rng::with_seed(count as u64);
        let hole = |index: usize| {
            let [a, b, c] = self.mesh[random.usize(..self.mesh.len())];
            Hole {
                shape: shapes[index % shapes.len()],
                position: a.lerp(b.lerp(c, random.f64()), random.f64()).to_array(),
                radius: largest * (0.4 + 0.6 * random.f64()),
                stretch: [(); 3].map(|()| 0.4 + 1.2 * random.f64()),
                rotation: [(); 3].map(|()| 360.0 * random.f64()),
            }
        };
        (0..count).map(hole).collect()
    }
}

const SHAPES: [Shape; 4] = [Shape::Sphere, Shape::Box, Shape::Capsule, Shape::Cylinder];

#[test]
fn few_or_thousands_of_spheres_under_any_level() {
    let ring = Bench::new(reference::ring());
    for (count, largest, fill_percent) in
        [(0, 0.0, 60.0), (8, 0.4, 100.0), (64, 0.2, 70.0), (4096, 0.05, 85.0)]
    {
        ring.check(&Scene { holes: ring.scatter(count, largest, &[Shape::Sphere]), fill_percent, ..uncut() });
    }
    assert!(geometry(&ring.server, json!({ "fill_percent": 0 })).values.iter().all(|&value| value == 0.0));
}

#[test]
fn every_shape_at_any_turn_and_a_tilted_level() {
    let ring = Bench::new(reference::ring());
    for shape in SHAPES {
        ring.check(&Scene { holes: ring.scatter(12, 0.25, &[shape]), ..uncut() });
    }
    let holes = ring.scatter(100, 0.12, &SHAPES);
    for tilt in [[25.0, -15.0], [90.0, 0.0], [0.0, -90.0]] {
        ring.check(&Scene { holes: holes.clone(), fill_percent: 55.0, tilt, ..uncut() });
    }
}

#[test]
fn a_camera_inside_a_hole_sees_its_walls_and_out_of_its_mouth() {
    let ring = Bench::new(reference::ring());
    let camera = Camera { position: [0.02, 0.03, 0.6], target: [0.5, 0.4, 0.1], fov_degrees: 110.0 };
    let mouth = Hole::sphere([0.1, 0.25, 0.45], 0.22);
    for shape in SHAPES {
        let around = Hole { shape, rotation: [20.0, 30.0, 40.0], ..Hole::sphere([0.0, 0.0, 0.62], 0.2) };
        ring.check(&Scene { camera, holes: vec![around, mouth], ..uncut() });
    }
}

#[test]
fn overlapping_shells_unite_through_forty_layers() {
    let plate = |index: u32| {
        // Every other plate runs into the next.
        let near = -1.0 + 0.1 * f64::from(index);
        reference::block([-1.0, -0.5, near], [1.0, 0.5, (near + [0.13, 0.05][index as usize % 2]).min(1.0)])
    };
    let mut plates: Vec<_> = (0..20).flat_map(plate).collect();
    plates.extend(reference::block([-0.3, -0.2, 0.5], [0.3, 0.2, 1.0]));
    let stack = Bench::new(plates);
    let camera = Camera { position: [0.2, 0.3, 4.0], ..CAMERA };
    let bore = Hole {
        shape: Shape::Cylinder,
        stretch: [1.0, 2.4, 1.0],
        rotation: [88.0, 0.0, 0.0],
        radius: 0.45,
        position: [0.1, 0.0, 0.32],
    };
    stack.check(&Scene { camera, holes: [vec![bore], stack.scatter(30, 0.3, &SHAPES)].concat(), ..uncut() });
}

#[test]
fn more_large_holes_than_the_grid_has_links_for() {
    const HOLES: u64 = 250;
    let cube = Bench::new(reference::block([-1.0; 3], [1.0; 3]));
    let mut random = Rng::with_seed(1);
    let mut near_corner = |_| Hole::sphere([0.3, 0.6, 0.6].map(|at| at + 0.01 * random.f64()), 0.9);
    cube.check(&Scene { holes: (0..HOLES).map(&mut near_corner).collect(), ..uncut() });
    let taken = cube.server.get("/api/buffers/links_taken").to_string();
    let taken: u64 = taken.trim_matches(['[', ']']).parse().unwrap();
    let resources = cube.server.get("/api/targets");
    let links = resources["buffers"].as_array().unwrap().iter().find(|buffer| buffer["name"] == "links");
    let room = links.unwrap()["bytes"].as_u64().unwrap() / 8 - 2 * HOLES;
    assert!(taken >= room, "only {taken} of {room} links are taken");
}

#[test]
fn holes_that_touch_leave_no_film_and_empty_ones_take_nothing() {
    let cube = Bench::new(reference::block([-1.0; 3], [1.0; 3]));
    let brick = |y: f64, half: f64| Hole {
        shape: Shape::Box,
        stretch: [1.0, half, 1.0],
        ..Hole::sphere([0.1, y, 0.2], 0.5)
    };
    let empty = SHAPES.map(|shape| Hole { shape, ..Hole::sphere([0.5, 1.0, 0.9], 0.0) });
    let apart = Scene { holes: [&[brick(1.0, 0.5), brick(0.5, 0.5)][..], &empty].concat(), ..uncut() };
    assert_exact(
        &geometry(&cube.server, apart),
        &cube.mesh,
        &Scene { holes: vec![brick(0.75, 1.0)], ..uncut() },
    );
}

#[test]
fn a_custom_hole_is_whatever_its_file_says_now() {
    let ring = Bench::new(reference::ring());
    let holes = ring.scatter(10, 0.25, &[Shape::Cylinder]);
    let holes = holes.into_iter().map(|hole| Hole { stretch: [1.0, hole.stretch[1], 1.0], ..hole }).collect();
    let cylinders = Scene { holes, ..uncut() };
    let custom = json!(cylinders).to_string().replace("cylinder", "custom");
    ring.server.patch("/api/params/cut", custom);
    let hearts = ring.server.raw("geometry");

    let cylinder =
        "fn custom_distance(point: vec3f, stretch: vec3f) -> f32 { return length(point.xz) - 1.0; }";
    ring.project.write("shaders/cut/custom.wgsl", cylinder);
    let edited = eventually("the new shape", || {
        Some(ring.server.raw("geometry")).filter(|new| new.distance(&hearts) > 0.0)
    });
    assert!(assert_exact(&edited, &ring.mesh, &cylinders) > 40);
}

#[test]
fn a_bevel_rounds_or_chamfers_the_rim_of_the_cap_and_of_a_wall() {
    const BEVEL: f64 = 0.15;
    let cube = Bench::new(reference::block([-1.0; 3], [1.0; 3]));
    let camera = Camera { position: [0.1, 0.8, 1.9], target: [0.0, 0.0, 1.0], fov_degrees: 30.0 };
    // Each takes the cube's upper half, and leaves a straight rim at y = 0, z = 1.
    let by_cap = Scene { camera, fill_percent: 50.0, ..uncut() };
    let by_wall = Scene {
        camera,
        holes: vec![Hole { shape: Shape::Box, ..Hole::sphere([0.0, 2.0, 0.0], 2.0) }],
        ..uncut()
    };

    for (scene, profile) in
        [(&by_cap, "round"), (&by_wall, "round"), (&by_cap, "chamfer"), (&by_wall, "chamfer")]
    {
        cube.server.patch("/api/params/cut", json!({ "bevel": BEVEL, "bevel_shape": profile }));
        let image = geometry(&cube.server, scene);
        let mut on_rim = 0;
        for (ray, pixel) in camera.rays(image.width, image.height).zip(image.pixels()) {
            let point = ray.origin + f64::from(pixel[3]) * ray.direction;
            let into_corner = DVec2::new(point.y, point.z - 1.0) + BEVEL;
            let flat = (
                into_corner.max_element() - BEVEL,
                (into_corner.cmpge(DVec2::splat(into_corner.max_element()))).into(),
            );
            let eased = match profile {
                "round" => {
                    (into_corner.max(DVec2::ZERO).length() - BEVEL, into_corner.max(DVec2::ZERO).normalize())
                }
                _ => ((into_corner.element_sum() - BEVEL) * 0.5f64.sqrt(), DVec2::ONE.normalize()),
            };
            let (outside, normal) = if eased.0 >= flat.0 { eased } else { flat };
            assert!(outside.abs() < 0.004, "{profile}: {point} is {outside} off the solid");
            if into_corner.min_element() > 0.02 {
                assert_close(pixel, &DVec3::new(0.0, normal.x, normal.y).as_vec3().to_array(), 0.03);
                on_rim += 1;
            }
        }
        assert!(on_rim > 300, "{profile}: {on_rim} pixels show the rim");
    }
}
