//! Keys, the mouse and the close button.

use super::*;

#[test]
fn a_shader_that_reads_the_keyboard_has_the_keys() {
    let project = Project::new();
    let shader = "/// @default(keyboard)
        uniform sampler2D keys;
        float toggled(int code) { return texelFetch(keys, ivec2(code, 2), 0).r; }
        void mainImage(out vec4 c, vec2 p) { c = vec4(toggled(32), toggled(78), toggled(38), 1); }";
    project.write("shaders/keys.glsl", shader);
    let window = Window::open(&project, &["--effect", "keys"], "1");
    window.server.wait_for("/api/status#/reads_keys", true);
    window.xdotool("key space n Up");
    window.until_color([1.0, 1.0, 1.0]);
    window.server.wait_for("/api/status#/paused", false);
    window.xdotool("key ctrl+space n");
    window.until_title("keys (paused)");
    window.until_color([1.0, 0.0, 1.0]);
}

#[test]
fn keys_pause_step_reset_switch_and_take_a_screenshot() {
    let project = Project::new();
    project.write("shaders/a1.wgsl", GRADIENT).write("shaders/a3.wgsl", flat("0.0, 0.0, 1.0"));
    let window = Window::open(&project, &["--effect", "a1"], "1");

    window.xdotool("key space");
    window.until_title("a1 (paused)");
    window.xdotool("key r");
    window.server.wait_for("/api/status#/frame", 0);
    window.xdotool("key period period");
    window.server.wait_for("/api/status#/frame", 2);

    window.xdotool("key s");
    let saved = eventually("a screenshot is saved", || {
        Some(window.server.log().lines().find_map(|line| line.split_once("Saved "))?.1.to_owned())
    });
    assert_eq!(project.image(saved), window.server.frame());

    project.write("shaders/a2.wgsl", "broken from the start");
    window.until_title("shaders/a2.wgsl");
    window.xdotool("key n");
    window.until_color([0.0, 0.0, 1.0]);
    window.xdotool("key shift+Tab");
    window.server.wait_for("/api/status#/effect", "a1");
    window.xdotool("key space");
    window.server.wait_for("/api/status#/paused", false);
}

#[test]
fn the_mouse_is_where_it_points_on_a_dense_display() {
    let project = Project::new();
    project.write(
        "shaders/a.wgsl",
        "struct Params { mouse: vec2f }
        @group(0) @binding(0) var<uniform> u: Params;
        @fragment fn main() -> @location(0) vec4f { return vec4f(u.mouse / 255.0, 0.0, 1.0); }",
    );
    let window = Window::open(&project, &["--effect", "a"], "2");
    window.server.wait_for("/api/status#/size", [160, 120]);
    window.xdotool("mousemove 120 30 mousedown 1");
    window.until("the shader has the pointer's pixel", |window| {
        window.server.frame().centre()[..2]
            .iter()
            .zip([120.0, 30.0])
            .all(|(a, b)| (a * 255.0 - b).abs() < 1.5)
    });
}

#[test]
fn a_drag_orbits_and_the_wheel_zooms() {
    let project = Project::new();
    project
        .write("shaders/a/effect.toml", "scenes = [\"camera\"]\n[[draw]]\nshader = \"a.wgsl\"\n")
        .write("shaders/a/a.wgsl", GRADIENT);
    let window = Window::open(&project, &["--effect", "a"], "1");
    let camera = |window: &Window| {
        let point = |name| {
            let json = window.server.get(&format!("/api/params/a/camera/{name}"));
            glam::Vec3::from_array(serde_json::from_value(json).unwrap())
        };
        point("position") - point("target")
    };
    let start = camera(&window);
    window.xdotool("mousemove 40 60 mousedown 1 mousemove 80 60 mouseup 1");
    window.until("the camera goes round", |window| camera(window).angle_between(start) > 0.1);
    window.xdotool("click 4 click 4");
    window.until("the camera comes nearer", |window| camera(window).length() < 0.9 * start.length());
}

#[test]
fn closing_the_window_saves_the_last_values_and_ends_the_program() {
    let project = Project::new();
    let uniform = "@group(0) @binding(0) var<uniform> green: f32;\n";
    project.write("shaders/a.wgsl", uniform.to_owned() + &flat("1.0, green, 0.0"));
    let mut window = Window::open(&project, &["--effect", "a"], "1");
    window.until_color([1.0, 1.0, 0.0]);
    window.server.put("/api/params/a/green", 0.0);
    window.xdotool("windowclose ID");
    assert!(window.server.exit().success());
    assert_eq!(project.render(&["a", "--live"]).centre()[..3], [1.0, 0.0, 0.0]);
}
