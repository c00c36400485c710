//! How the balls move, whatever the values.

use super::*;

/// No obstacles, and the pump off.
fn plain_tank() -> Json {
    json!({ "obstacles": [], "spout": { "width": 0 } })
}

fn mean_of(balls: &[Ball], of: impl Fn(&Ball) -> Vec2) -> Vec2 {
    balls.iter().map(of).sum::<Vec2>() / balls.len() as f32
}

fn centre(server: &Server) -> Vec2 {
    mean_of(&balls(server), |ball| ball.position.into())
}

#[test]
fn balls_rest_on_each_obstacle_where_it_is_drawn() {
    let server = serve(json!({ "obstacle_color": [1, 0, 0], "spout": { "position": [8, 9], "width": 0 } }));
    for obstacle in [
        json!({ "shape": "ball", "position": [8, 1], "radius": 2 }),
        json!({ "shape": "box", "position": [8, 1], "size": [6, 2], "angle": 25 }),
        json!({ "shape": "ramp", "position": [8, 1.5], "size": [8, 3] }),
        json!({ "shape": "ramp", "position": [8, 1.5], "size": [8, 3], "flip": true, "angle": -10 }),
    ] {
        restart(&server, json!({ "obstacles": [obstacle] }));
        server.step(150);
        let picture = server.frame();
        let is_solid = |point: Vec2| point.y > 0.01 && pixel_at(&picture, point)[2] == 0.0;
        let centres: Vec<Vec2> = balls(&server).iter().map(|ball| ball.position.into()).collect();
        assert_eq!(centres.len(), 400, "{obstacle}");
        assert!(!centres.iter().any(|&centre| is_solid(centre)), "a ball is inside {obstacle}");
        assert!(
            centres.iter().any(|&centre| is_solid(centre - 0.25 * Vec2::Y)),
            "no ball touches {obstacle}"
        );
    }
}

#[test]
fn the_default_scene_keeps_its_balls_circulating() {
    let server = Project::new().serve(&["--effect", "liquid", "--paused"]);
    let under_ramp = |ball: &Ball| (3.0..6.2).contains(&ball.position[1]);
    assert!(!balls(&server).iter().any(under_ramp), "the first drop reaches through the ramp");
    for _ in 0..3 {
        server.step(300);
        let balls = balls(&server);
        assert!((3990..=4000).contains(&balls.len()), "{} balls", balls.len());
        assert!(balls.iter().filter(|ball| ball.position[1] > TANK.y / 2.0).count() > 300);
    }
}

#[test]
fn gravity_count_and_radius_change_without_a_reset() {
    let server = serve(plain_tank());
    server.step(200);
    assert!(centre(&server).y < 1.0);
    let before = balls(&server);

    server.patch(PARAMS, json!({ "count": 500 }));
    assert_eq!((balls(&server).len(), &balls(&server)[..400]), (500, &before[..]));
    server.patch(PARAMS, json!({ "count": 100, "radius": 0.06, "gravity": [9, 9] }));
    server.step(300);
    assert_eq!(balls(&server).len(), 100);
    assert!(balls(&server).iter().all(|ball| ball.radius < 0.07));
    assert!(centre(&server).distance(TANK) < 1.5, "{}", centre(&server));
}

#[test]
fn friction_slows_the_balls_and_restitution_keeps_them_bouncing() {
    let server = serve(plain_tank());
    let speed_with = |start: Json, live: Json| {
        restart(&server, start);
        server.step(1);
        server.patch(PARAMS, live);
        server.step(180);
        mean_of(&balls(&server), |ball| Vec2::from(ball.velocity).abs())
    };
    let plain = json!({ "friction": 0, "restitution": 0 });
    let slippery = speed_with(plain.clone(), json!({}));
    assert!(speed_with(plain.clone(), json!({ "friction": 1 })).x < slippery.x / 2.0);
    assert!(speed_with(plain, json!({ "restitution": 1 })).y > slippery.y * 2.0);
}

#[test]
fn the_balls_follow_a_drag() {
    let server = serve(plain_tank());
    server.step(200);
    let mut socket = server.socket();
    let near_hand =
        |hand: Vec2| balls(&server).iter().filter(|ball| hand.distance(ball.position.into()) < 1.2).count();
    let (from, to) = (Vec2::new(8.0, 0.5), Vec2::new(11.0, 5.0));
    assert_eq!(near_hand(to), 0);
    for step in 0..=60 {
        let at = from.lerp(to, step as f32 / 60.0) / TANK;
        socket.point([at.x, 1.0 - at.y].map(f64::from), true);
        server.step(1);
    }
    assert!(near_hand(to) > 15, "{} balls came along", near_hand(to));
}

#[test]
fn a_run_repeats_bit_for_bit_whatever_is_drawn_on_the_way() {
    let server = serve(json!({}));
    server.step(120);
    let (first, picture) = (balls(&server), server.frame());
    restart(&server, json!({}));
    for shine in [0.1, 0.2, 0.3] {
        server.step(40);
        server.patch(PARAMS, json!({ "shine": shine }));
        server.frame();
    }
    server.patch(PARAMS, json!({ "shine": null }));
    assert_eq!((balls(&server), server.frame()), (first, picture));

    let render = || Project::new().render(&["liquid", "--time", "1", "--size", "160x90"]);
    assert_eq!(render(), render());
}

/// A value that the schema allows, and most often one at an end of its range.
fn extreme(schema: &Json, random: &mut fastrand::Rng) -> Json {
    if let Some(choices) = schema["enum"].as_array() {
        return random.choice(choices).unwrap().clone();
    }
    let bound = |key: &str, otherwise| schema[key].as_f64().unwrap_or(otherwise);
    match schema["type"].as_str().unwrap() {
        "object" => {
            let members = schema["properties"].as_object().unwrap().iter();
            members.map(|(name, member)| (name.clone(), extreme(member, random))).collect()
        }
        "array" => {
            let length =
                random.usize(bound("minItems", 0.0) as usize..=bound("maxItems", 0.0).min(6.0) as usize);
            (0..length).map(|_| extreme(&schema["items"], random)).collect()
        }
        "boolean" => random.bool().into(),
        kind => {
            let (low, high) = (bound("minimum", 0.0), bound("maximum", 1.0));
            let number = [low, high, low + (high - low) * random.f64()][random.usize(..3)];
            if kind == "integer" { json!(number as i64) } else { json!(number) }
        }
    }
}

#[test]
fn no_allowed_value_breaks_it() {
    let server = serve(json!({}));
    let mut schema = server.get("/api/schema/liquid");
    // Only to keep the test short.
    schema["properties"]["count"]["maximum"] = json!(1500);
    schema["properties"]["blur"]["properties"]["resolution"]["maximum"] = json!(200);
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..30 {
        let values = extreme(&schema, &mut random);
        server.patch(PARAMS, &values);
        server.step(15);
        let tank = Vec2::from_array(serde_json::from_value(values["tank"].clone()).unwrap());
        for ball in balls(&server) {
            let position = Vec2::from(ball.position);
            assert_eq!(position.clamp(Vec2::ZERO, tank), position, "{values}");
        }
        assert!(server.raw("blurred").values.iter().all(|value| (0.0..=1.001).contains(value)), "{values}");
    }
    assert_eq!(server.get("/api/diagnostics"), json!([]));
}

#[test]
fn balls_that_an_obstacle_swallows_come_back() {
    let server = serve(json!({}));
    server.patch(PARAMS, json!({ "obstacles": [{ "position": [8, 4.5], "size": [20, 20] }] }));
    server.step(5);
    assert_eq!(server.get("/api/status")["scenes"]["balls"]["count"], 0);
    server.patch(PARAMS, json!({ "obstacles": [] }));
    assert_eq!(balls(&server).len(), 400);
}

#[cfg(target_os = "linux")]
#[test]
fn steps_that_are_never_drawn_take_no_memory() {
    let server = serve(json!({ "count": 2000, "radius": 0.02, "gravity": [0, 0], "spout": { "width": 0 } }));
    server.step(60);
    server.frame();
    let before = server.peak_mib();
    // Keeping every step's balls would take 55 MiB.
    server.step(1200);
    assert!(server.peak_mib() < before + 20, "from {before} to {} MiB", server.peak_mib());
}
