//! What the API has for panels: conditions, the ends of transitions, depths, thumbnails and cancelled gestures.

use super::*;

#[test]
fn an_update_is_made_only_while_what_it_expects_holds() {
    let server = serve_dots(&dots_project(), &[]);
    server.put("/api/params/dots/holes", json!([{"radius": 0.1}, {"radius": 1}]));
    let mut socket = server.socket();
    let remove = |id: u32, expect: Json| json!({"type": "update", "id": id, "method": "DELETE", "path": "dots/holes/1", "expect": expect});
    for stale in
        [json!({"holes/1/radius": 0.1}), json!({"holes/2/radius": 1}), json!({"holes/1": {"radius": 1}})]
    {
        socket.send(remove(1, stale));
        assert_eq!(socket.expect("problem")["problem"]["status"], 412);
    }
    socket.send(remove(2, json!({"holes/1": {"radius": 1.0, "position": [0, 0]}, "shape": "ball"})));
    assert_eq!(socket.expect("done")["id"], 2);
    assert_eq!(server.get("/api/params/dots/holes"), json!([{"position": [0, 0], "radius": 0.1}]));
}

#[test]
fn a_client_hears_where_a_transition_leads_and_when_it_is_over() {
    let server = serve_dots(&dots_project(), &[]);

    let mut early = server.socket();
    assert_eq!(early.expect("schema")["defaults"]["level"], 0.2);
    server.put("/api/params/dots/level?over=1", 1);
    assert_eq!(early.expect("change")["destination"], json!([{"path": "level", "value": 1}]));
    assert_eq!(server.socket().expect("schema")["destination"]["level"], 1);
    server.step(60);
    let last =
        early.until("the end", |message| message["type"] == "change" && message["destination"].is_null());
    assert_eq!(last["changes"], json!([{"path": "level", "value": 1}]));
}

#[test]
fn samples_are_the_last_channel_at_the_centres_of_a_grid() {
    let project = dots_project();
    let shader = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return vec4f(0.0, 0.0, 0.0, floor(at.x) + 100.0 * floor(at.y));
    }";
    let manifest = r#"
        targets.depth = { size = [9, 6], format = "rgba32float" }
        draw = [{ shader = "main.wgsl", target = "depth" }, { shader = "main.wgsl" }]
    "#;
    project.write("shaders/ramp/main.wgsl", shader).write("shaders/ramp/effect.toml", manifest);
    let server = project.serve(&["--effect", "ramp"]);
    let reply = server.request("GET", "/api/samples?target=depth&columns=3&rows=2", "");
    let samples: Vec<f32> = bytemuck::pod_collect_to_vec(&reply.body);
    assert_eq!(samples, [101.0, 104.0, 107.0, 401.0, 404.0, 407.0]);
    server.refuses("GET", "/api/samples?columns=0&rows=2", "", 422, "from 1 to 1024");
}

#[test]
fn a_thumbnail_follows_edits_in_a_project_and_for_a_lone_file() {
    let project = dots_project();
    let thumbnail = |server: &Server| server.request("GET", "/api/effects/plain/thumbnail.jpg", "");
    let shows = |server: &Server, colour: [f32; 3]| {
        assert_close(&Image::decode(&thumbnail(server).body).centre()[..3], &colour, 3.0 * BYTE);
    };
    let server = serve_dots(&project, &[]);
    shows(&server, [0.0, 0.0, 1.0]);
    project.write("shaders/plain.wgsl", PLAIN.replace("0.0, 0.0, 1.0", "0.0, 1.0, 0.0"));
    shows(&server, [0.0, 1.0, 0.0]);
    assert_eq!(server.get("/api/active")["effect"], "dots");
    project.write("shaders/plain.wgsl", "fn");
    thumbnail(&server).assert_problem(409, "no thumbnail");
    drop(server);

    project.write("sketches/plain.wgsl", PLAIN);
    shows(&project.serve(&["sketches/plain.wgsl"]), [0.0, 0.0, 1.0]);
}

#[test]
fn a_thumbnail_outlasts_the_server_and_follows_the_image_that_it_shows() {
    let project = dots_project();
    let pixel = |red, blue| [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, blue, 0, red];
    project.write("dot.tga", pixel(255, 0)).write(
        "shaders/photo.wgsl",
        "/// @default(dot.tga)\n@group(0) @binding(0) var photo: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(photo, vec2i(), 0); }",
    );
    let ask = |server: &Server, query: &str| {
        server.request("GET", &format!("/api/effects/photo/thumbnail.jpg{query}"), "")
    };
    let server = serve_dots(&project, &[]);
    ask(&server, "?cached=true").assert_problem(404, "no thumbnail yet");
    let red = ask(&server, "").body;
    drop(server);

    project.write("dot.tga", pixel(0, 255));
    let server = serve_dots(&project, &[]);
    assert_eq!(ask(&server, "?cached=true").body, red);
    assert_close(&Image::decode(&ask(&server, "").body).centre()[..3], &[0.0, 0.0, 1.0], 3.0 * BYTE);
}

#[test]
fn each_built_in_effect_brings_its_thumbnail_until_it_is_changed() {
    let project = Project::new();
    let server = project.serve(&["--effect", "lantern", "--paused"]);
    let thumbnail = |effect: &str| server.bytes(&format!("/api/effects/{effect}/thumbnail.jpg"));
    for effect in server.get("/api/effects").as_array().unwrap() {
        let name = effect["name"].as_str().unwrap();
        let shipped = std::fs::read(format!("{}/web/thumbnails/{name}.jpg", env!("CARGO_MANIFEST_DIR")));
        assert!(thumbnail(name) == shipped.unwrap(), "{name}");
    }
    let shipped = Image::decode(&thumbnail("lantern"));
    project.write("shaders/lantern.wgsl", PLAIN);
    assert!(Image::decode(&thumbnail("lantern")).distance(&shipped) > 0.1);
}

#[test]
fn a_cancel_takes_back_one_clients_orbit_and_zoom_and_nothing_else() {
    let project = dots_project();
    project.write("shaders/orbit/effect.toml", "scenes = ['camera']\ndraw = [{ shader = '../plain.wgsl' }]");
    let server = project.serve(&["--effect", "orbit"]);
    const EYE: &str = "/api/params/orbit/camera/position";
    let gesture = |phase| json!({"type": "gesture", "phase": phase});
    let zoom = || json!({"type": "zoom", "by": 2});
    let point = |x, down| json!({"type": "pointer", "position": [x, 0.5], "down": down});
    let orbit = || vec![point(0.2, true), point(0.4, true), point(0.4, false)];
    let say =
        |socket: &mut Socket, messages: Vec<Json>| messages.into_iter().for_each(|one| socket.tell(one));
    let (mut mine, mut theirs) = (server.socket(), server.socket());
    let mut eye_after = |my_moves: Vec<Json>, meanwhile: &mut dyn FnMut(), ending| {
        server.put(EYE, json!([0, 0, 4]));
        say(&mut mine, [vec![gesture("begin")], my_moves].concat());
        meanwhile();
        say(&mut mine, vec![gesture(ending), gesture("cancel")]);
        server.get(EYE)
    };
    assert_eq!(eye_after(vec![zoom()], &mut || (), "end"), json!([0, 0, 2]));
    assert_eq!(eye_after([orbit(), vec![zoom()]].concat(), &mut || (), "cancel"), json!([0, 0, 4]));
    assert_eq!(eye_after(orbit(), &mut || say(&mut theirs, vec![zoom()]), "cancel"), json!([0, 0, 2]));
    assert_eq!(
        eye_after(orbit(), &mut || drop(server.put(EYE, json!([1, 2, 3]))), "cancel"),
        json!([1, 2, 3])
    );
}
