//! `bottle`, and the slosh that it shows.

use glam::Vec3;

use crate::cut::reference::Camera;
use crate::cut::serve;
use crate::support::*;

const ABOVE: Camera = Camera { position: [0.0, 4.0, 1.0], target: [0.0; 3], fov_degrees: 18.0 };

/// A tank that is half full, whose level fills the picture.
fn tank() -> Server {
    let server = serve(&Project::new(), "bottle");
    server.patch("/api/params/bottle", json!({ "mesh": "cube", "camera": ABOVE, "slosh": { "damping": 4 } }));
    server
}

/// The level's points and normals, row by row.
fn level(server: &Server) -> Vec<(Vec3, Vec3)> {
    let image = server.raw("geometry");
    let hits = ABOVE.rays(image.width, image.height).zip(image.pixels());
    hits.map(|(ray, hit)| ((ray.origin + f64::from(hit[3]) * ray.direction).as_vec3(), Vec3::from_slice(hit)))
        .collect()
}

fn is_flat(level: &[(Vec3, Vec3)]) -> bool {
    level.iter().all(|(point, normal)| point.y.abs() < 1e-4 && normal.abs_diff_eq(Vec3::Y, 1e-6))
}

/// How much the level rises toward +x.
fn slope(level: &[(Vec3, Vec3)]) -> f32 {
    level.iter().map(|(_, normal)| -normal.x / normal.y).sum::<f32>() / level.len() as f32
}

#[test]
fn a_push_tilts_the_level_and_raises_ripples_that_then_settle() {
    let server = tank();
    assert!(is_flat(&level(&server)));

    server.put("/api/params/bottle/velocity", "[1.2, 0, 0]");
    server.step(8);
    let pushed = level(&server);
    assert!(slope(&pushed) < -0.1, "the liquid lags, so it should pile up behind: {}", slope(&pushed));
    let off_plane =
        pushed.iter().map(|(point, _)| (point.y - slope(&pushed) * point.x).abs()).fold(0.0, f32::max);
    assert!((0.004..0.04).contains(&off_plane), "the ripples are {off_plane} high");
    for row in pushed.chunks(64) {
        for pair in row.windows(2) {
            let [(a, a_normal), (b, b_normal)] = *pair else { unreachable!() };
            let lean = (b - a).normalize().dot((a_normal + b_normal).normalize());
            assert!(lean.abs() < 0.05, "the depth does not follow the normals at {a}: {lean}");
        }
    }

    server.step(31);
    assert!(slope(&level(&server)) > 0.005, "it should swing back");
    server.step(200);
    assert!(is_flat(&level(&server)));
}

#[test]
fn a_drag_shakes_the_bottle_and_leaves_the_camera() {
    let server = tank();
    server.frame();
    let mut socket = server.socket();
    let mut point = |x: f64, down: bool| socket.point([x, 0.5], down);
    point(0.5, true);
    point(0.55, true);
    wait_until("the level to tilt", || {
        server.step(2);
        slope(&level(&server)) < -0.02
    });
    point(0.55, false);
    wait_until("it to settle", || {
        server.step(100);
        is_flat(&level(&server))
    });
    assert_eq!(server.get("/api/params/bottle/camera/position"), json!([0, 4, 1]));
}

#[test]
fn liquid_shows_below_the_level_and_glass_above_it() {
    let project = Project::new();
    let server = serve(&project, "bottle");
    server.patch("/api/params/bottle", json!({ "color": [1, 0.1, 0.1], "fill_percent": 40 }));
    let frame = server.frame();
    let is_red = |y: usize| frame.at(32, y)[0] > frame.at(32, y)[2] + 0.15;
    assert!(is_red(36) && !is_red(16), "{:?} below and {:?} above", frame.at(32, 36), frame.at(32, 16));

    server.patch("/api/params/bottle", json!({ "fill_percent": 0, "lid_percent": 0 }));
    let empty = server.frame();
    server.patch("/api/params/bottle", json!({ "mesh": "" }));
    assert!(server.frame().distance(&empty) > 0.1, "the glass alone should show");
}
