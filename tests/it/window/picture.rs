//! What the window shows.

use super::*;

#[test]
fn the_window_and_the_png_agree_at_any_size() {
    let project = Project::new();
    project.write("shaders/a.wgsl", GRADIENT);
    let window = Window::open(&project, &["--effect", "a"], "1");
    window.until("the window shows the frame", Window::shows_the_frame);
    for [width, height] in [[301, 77], [1, 1], [97, 203]] {
        window.xdotool(&format!("windowsize ID {width} {height}"));
        window.server.wait_for("/api/status#/size", [width, height]);
        window.until("the resized window shows the frame", Window::shows_the_frame);
    }
}

#[test]
fn a_canvas_keeps_its_size_and_shape_in_the_window_and_under_the_mouse() {
    let project = Project::new();
    project.write(
        "shaders/a.wgsl",
        "struct Params { mouse: vec2f }
        @group(0) @binding(0) var<uniform> u: Params;
        @fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
            return vec4f(u.mouse / 255, floor(pixel.x) % 2, 1);
        }",
    );
    let window = Window::open(&project, &["--effect", "a", "--canvas", "240x240"], "1");
    window.xdotool("mousemove 50 90 mousedown 1");
    window.until("the shader has the canvas's pixel", |window| {
        window.server.frame().centre().iter().zip([60.0, 180.0]).all(|(a, b)| (a * 255.0 - b).abs() < 1.5)
    });
    window.until("stripes that are too fine are averaged", |window| {
        (window.look(160, 120).centre()[2] - 0.5).abs() < 0.01
    });
    let seen = window.look(160, 120);
    assert_eq!([19, 20, 139, 140].map(|x| seen.at(x, 10)[2] > 0.0), [false, true, true, false]);
    assert_eq!(window.server.get("/api/status")["size"], json!([240, 240]));
}

#[test]
fn a_save_shows_and_a_broken_one_is_named_in_the_title() {
    let project = Project::new();
    project.write("shaders/a.wgsl", flat("1.0, 0.0, 0.0"));
    let window = Window::open(&project, &["--effect", "a"], "1");
    window.until_color([1.0, 0.0, 0.0]);

    project.write("shaders/a.wgsl", flat("nonsense"));
    window.until_title("shaders/a.wgsl:2:18");
    assert_close(window.look(160, 120).centre(), &[1.0, 0.0, 0.0], 0.0);

    project.write("shaders/a.wgsl", flat("0.0, 1.0, 0.0"));
    window.until_color([0.0, 1.0, 0.0]);
    window.until_title("a - Cutwater");
}

#[test]
fn a_marked_statement_shows_in_the_corner_and_in_no_capture() {
    let project = Project::new();
    let text = "@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        let side = step(80, p.x); /// @watch
        return vec4f(0, 0, 1, side);
    }";
    project.write("shaders/a.wgsl", text);
    let window = Window::open(&project, &["--effect", "a"], "1");
    window.until_title("side: 0 to 1 - a");
    let corner = |picture: Image| [12, 44].map(|x| picture.at(x, 100)[..3].to_vec());
    window.until("the watch shows", |window| corner(window.look(160, 120)) == [[0.0; 3], [1.0; 3]]);
    assert_eq!(corner(window.server.frame()), [[0.0, 0.0, 1.0]; 2]);
    project.write("shaders/a.wgsl", text.replace("@watch", ""));
    window.until_title("a - Cutwater");
    window.until("the watch goes", Window::shows_the_frame);
}

#[test]
fn full_screen_hides_the_cursor() {
    let project = Project::new();
    project.write("shaders/a.wgsl", GRADIENT);
    let window = Window::open(&project, &["--effect", "a", "--fullscreen"], "1");
    window.xdotool("mousemove 80 60");
    window.until("there is no cursor", Window::shows_the_frame);
    window.xdotool("key Escape");
    window.until("the cursor is back", |window| !window.shows_the_frame());
    window.xdotool("key f");
    window.until("the cursor is gone again", Window::shows_the_frame);
}

#[test]
fn a_hidden_window_holds_nothing_up_and_catches_up() {
    let project = Project::new();
    project.write("shaders/a.wgsl", flat("1.0, 0.0, 0.0"));
    let window = Window::open(&project, &["--effect", "a"], "1");
    window.until_color([1.0, 0.0, 0.0]);
    window.xdotool("windowunmap --sync ID");

    project.write("shaders/a.wgsl", flat("0.0, 1.0, 0.0"));
    window.until("the API has the new picture", |window| window.server.frame().centre()[1] == 1.0);
    window.server.step(30);
    window.xdotool("windowmap ID");
    window.until_color([0.0, 1.0, 0.0]);
}

#[test]
fn a_window_manager_gives_the_whole_screen_and_minimises() {
    let project = Project::new();
    project.write("shaders/a.wgsl", GRADIENT);
    let window = Window::on(Display::managed(&project), &project, &["--effect", "a"], "1");
    window.xdotool("windowactivate --sync ID key f");
    window.server.wait_for("/api/status#/size", [400, 300]);
    window.until("the screen shows the frame and nothing else", Window::shows_the_frame);
    window.xdotool("key Escape");
    window.server.wait_for("/api/status#/size", [160, 120]);

    window.xdotool("windowminimize --sync ID");
    project.write("shaders/a.wgsl", flat("0.0, 1.0, 0.0"));
    window.until("the API has the new picture", |window| window.server.frame().centre()[1] == 1.0);
    assert_eq!(window.server.get("/api/status")["size"], json!([160, 120]));
    window.xdotool("windowactivate ID");
    window.until_color([0.0, 1.0, 0.0]);
}
