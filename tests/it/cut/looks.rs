//! The picture, and how it is handled.

use glam::Vec3;

use super::{geometry, serve, uncut};
use crate::support::*;

/// A cube from straight above, with +x to the right and +z toward the bottom.
fn from_above(patch: Json) -> Json {
    let mut values =
        json!({ "mesh": "cube", "holes": [], "camera": { "position": [0, 9, 0], "fov_degrees": 13 } });
    values.as_object_mut().unwrap().extend(patch.as_object().unwrap().clone());
    values
}

fn brightness(pixel: &[f32]) -> f32 {
    pixel[..3].iter().sum::<f32>() / 3.0
}

/// Which of red, green and blue is strongest.
fn hue(pixel: &[f32]) -> usize {
    Vec3::from_slice(pixel).max_position()
}

#[test]
fn the_surface_walls_and_cap_each_take_their_colour_in_both_effects() {
    let project = Project::new();
    let server = serve(&project, "cut");
    let values = json!({
        "mesh": "sphere", "fill_percent": 75, "holes": [{ "position": [0, -0.2, 1], "radius": 0.3 }],
        "camera": { "position": [0, 1.5, 3] }, "color": [1, 0, 0], "wall_color": [0, 1, 0], "cap_color": [0, 0, 1],
    });
    server.patch("/api/params/cut", &values);
    let parts = server.raw("parts");
    for effect in ["cut", "cut_classic"] {
        server.patch(&format!("/api/params/{effect}"), &values);
        server.switch(effect);
        let frame = server.frame();
        for part in 0..3 {
            let shown = parts.pixels().zip(frame.pixels()).filter(|(parts, _)| parts[part] == 1.0);
            let hues: Vec<usize> = shown.map(|(_, color)| hue(color)).collect();
            let right = hues.iter().filter(|&&hue| hue == part).count();
            assert!(
                right > 40 && right * 10 > hues.len() * 9,
                "{effect}, part {part}: {right} of {}",
                hues.len()
            );
        }
    }
}

#[test]
fn an_image_lies_upright_on_the_cap() {
    let project = Project::new();
    let quarters = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0]];
    let image = image::RgbImage::from_fn(16, 16, |x, y| image::Rgb(quarters[(x / 8 + y / 8 * 2) as usize]));
    image.save(project.path("cap.png")).unwrap();
    let server = serve(&project, "cut");
    server.patch(
        "/api/params/cut",
        from_above(json!({ "fill_percent": 50, "cap_color": [1, 1, 1], "cap_image": "cap.png" })),
    );
    let frame = server.frame();
    assert_eq!([frame.at(20, 12), frame.at(44, 12), frame.at(20, 36)].map(hue), [0, 1, 2]);
    assert!(brightness(frame.at(44, 36)) < 0.3);
}

#[test]
fn shadows_follow_the_cut_solid() {
    let project = Project::new();
    let server = serve(&project, "cut");
    let centre = |patch: Json| {
        server.patch("/api/params/cut", from_above(patch));
        brightness(server.frame().centre())
    };
    let lamp = |elevation: u32| json!({ "bearing": 90, "elevation": elevation });
    let shaft =
        |y: f64| json!([{ "shape": "cylinder", "position": [0, y, 0], "radius": 0.6, "stretch": [1, 2, 1] }]);

    let open_floor = centre(json!({ "fill_percent": 0 }));
    let sunlit = centre(json!({ "fill_percent": 100, "holes": shaft(0.0), "light": lamp(90) }));
    let shaded = centre(json!({ "holes": shaft(0.0), "light": lamp(45) }));
    assert!(shaded < 0.8 * sunlit && sunlit < open_floor, "the floor: {shaded}, {sunlit}, {open_floor}");

    let (shallow, deep) = (centre(json!({ "holes": shaft(2.1) })), centre(json!({ "holes": shaft(1.0) })));
    assert!(deep < 0.8 * shallow, "the bottom of a hole: {deep}, {shallow}");
}

#[test]
fn edges_are_smoothed_toward_many_samples_and_geometry_stays_the_same() {
    let project = Project::new();
    let server = serve(&project, "cut");
    let once =
        geometry(&server, json!({ "mesh": "cube", "camera": { "position": [2, 1.5, 5] }, "holes": [] }));
    let (stairs, smoothed) = (server.raw("lit"), server.frame());
    assert_eq!(geometry(&server, json!({ "samples": 16 })).distance(&once), 0.0);
    let truth = server.frame();
    let error =
        |image: &Image| image.pixels().zip(truth.pixels()).map(|(a, b)| (a[1] - b[1]).powi(2)).sum::<f32>();
    assert!(error(&smoothed) < 0.6 * error(&stairs), "{} against {}", error(&smoothed), error(&stairs));
}

#[test]
fn the_default_picture_repeats_exactly_and_is_not_drawn_again() {
    let project = Project::new();
    let server = project.serve(&["--effect", "cut"]);
    let first = server.frame();
    assert_eq!(server.get("/api/diagnostics"), json!([]));
    let mut socket = server.socket();
    socket.preview();
    let drawn = server.get("/api/status")["drawn"].clone();
    socket.send(json!({ "type": "frame" }));
    wait_until("no more frames", || server.get("/api/status")["fps"] == 0.0);
    assert_eq!(server.get("/api/status")["drawn"], drawn);
    assert_eq!(project.render(&["cut", "--time", "2"]).distance(&first), 0.0);
}

#[test]
fn dragging_orbits_zooming_nears_and_the_view_matrix_agrees_with_the_rays() {
    let project = Project::new();
    let server = serve(&project, "cut");
    server.patch("/api/params/cut", json!({ "camera": { "position": [0, 0, 4] }, "mesh": "sphere" }));
    server.frame();
    let mut socket = server.socket();
    for x in [0.5, 0.125] {
        socket.point([x, 0.5], true);
    }
    socket.tell(json!({ "type": "zoom", "by": 2 }));
    assert_eq!(server.get("/api/params/cut/camera/position"), json!([2, 0, 0]));

    let scene = uncut();
    let image = geometry(&server, &scene);
    let view = serde_json::from_value(server.get("/api/status")["view"].clone()).unwrap();
    let ray = scene.camera.rays(image.width, image.height).next().unwrap();
    let clip = glam::DMat4::from_cols_array(&view).project_point3(ray.origin + 3.0 * ray.direction);
    assert_close(&clip.as_vec3().to_array(), &[-63.0 / 64.0, 47.0 / 48.0], 1e-4);
}
