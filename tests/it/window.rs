//! A real window: on a private X server, worked with xdotool and seen with ffmpeg, and on a private Wayland compositor.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::support::{Image, Project, Server, assert_close, assert_fails, eventually};

/// Every pixel differs from its neighbours, so that a shift, a flip or a gamma curve shows.
const GRADIENT: &str = "
struct Params { resolution: vec2f }
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(pixel.xy / u.resolution, fract(pixel.x / 7.0), 0.5);
}";

fn flat(color: &str) -> String {
    format!("@fragment fn main() -> @location(0) vec4f {{\n    return vec4f({color}, 1.0);\n}}\n")
}

/// A program that runs for as long as a test needs it.
struct Service(Child);

impl Service {
    fn start(command: &mut Command) -> Self {
        let started = command.stderr(Stdio::null()).spawn();
        Self(started.unwrap_or_else(|_| panic!("{command:?} is missing; `./dev test` installs it")))
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        // Asked, not killed, so that it removes its socket.
        Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status().unwrap();
        self.0.wait().unwrap();
    }
}

struct Display {
    _manager: Option<Service>,
    _xvfb: Service,
    name: String,
}

impl Display {
    fn start() -> Self {
        let flags = ["-displayfd", "1", "-screen", "0", "400x300x24", "-nolisten", "tcp", "-noreset"];
        let mut xvfb = Service::start(Command::new("Xvfb").args(flags).stdout(Stdio::piped()));
        let number = BufReader::new(xvfb.0.stdout.take().unwrap())
            .lines()
            .next()
            .expect("Xvfb did not start")
            .unwrap();
        Self { _manager: None, _xvfb: xvfb, name: format!(":{number}") }
    }

    /// With a window manager, which is what grants full screen and minimises.
    fn managed(project: &Project) -> Self {
        let display = Self::start();
        let manager = Service::start(
            Command::new("openbox")
                .stdout(Stdio::null())
                .env("DISPLAY", &display.name)
                .env("HOME", project.state()),
        );
        eventually("Openbox manages the screen", || display.run("xdotool", "get_num_desktops"));
        Self { _manager: Some(manager), ..display }
    }

    /// The program's output, if it succeeded.
    fn run(&self, program: &str, line: &str) -> Option<Vec<u8>> {
        let output =
            Command::new(program).env("DISPLAY", &self.name).args(line.split(' ')).output().expect(program);
        output.status.success().then_some(output.stdout)
    }

    /// The top left of the screen, the cursor included.
    fn look(&self, width: usize, height: usize) -> Image {
        let grab = format!("-f x11grab -video_size {width}x{height} -i {}", self.name);
        Image::decode(&self.run("ffmpeg", &format!("{grab} -frames:v 1 -c:v png -f image2pipe -")).unwrap())
    }
}

struct Window {
    server: Server,
    display: Display,
    id: String,
}

impl Window {
    /// 160x120, at the screen's top left, with the pointer away from it.
    fn open(project: &Project, args: &[&str], scale: &str) -> Self {
        Self::on(Display::start(), project, args, scale)
    }

    fn on(display: Display, project: &Project, args: &[&str], scale: &str) -> Self {
        let mut command = project.command();
        command.env("DISPLAY", &display.name).env("WINIT_X11_SCALE_FACTOR", scale);
        let server =
            Server::start(project, command.args(["--listen", "127.0.0.1:0", "--size", "160x120"]).args(args));
        let id =
            eventually("a window opens", || display.run("xdotool", "search --onlyvisible --name Cutwater"));
        let window = Self { server, display, id: String::from_utf8(id).unwrap().trim().to_owned() };
        window.xdotool("windowmove ID 0 0 windowfocus ID mousemove 399 299");
        window
    }

    #[track_caller]
    fn xdotool(&self, line: &str) -> String {
        let output = self.display.run("xdotool", &line.replace("ID", &self.id)).expect(line);
        String::from_utf8(output).unwrap().trim().to_owned()
    }

    fn look(&self, width: usize, height: usize) -> Image {
        self.display.look(width, height)
    }

    fn shows_the_frame(&self) -> bool {
        let frame = self.server.frame();
        self.look(frame.width, frame.height) == frame
    }

    #[track_caller]
    fn until(&self, what: &str, holds: impl Fn(&Self) -> bool) {
        eventually(what, || holds(self).then_some(()));
    }

    #[track_caller]
    fn until_color(&self, color: [f32; 3]) {
        self.until("the window has the colour", |window| window.look(160, 120).centre()[..3] == color);
    }

    #[track_caller]
    fn until_status(&self, member: &str, value: serde_json::Value) {
        self.until(&format!("{member} is {value}"), |window| {
            window.server.get("/api/status")[member] == value
        });
    }

    #[track_caller]
    fn until_title(&self, start: &str) {
        self.until(start, |window| window.xdotool("getwindowname ID").starts_with(start));
    }
}

#[test]
fn the_window_and_the_png_agree_at_any_size() {
    let project = Project::new();
    project.write("shaders/a.wgsl", GRADIENT);
    let window = Window::open(&project, &["--effect", "a"], "1");
    window.until("the window shows the frame", Window::shows_the_frame);
    for [width, height] in [[301, 77], [1, 1], [97, 203]] {
        window.xdotool(&format!("windowsize ID {width} {height}"));
        window.until_status("size", json!([width, height]));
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
fn on_wayland_the_window_opens_on_a_monitor_that_is_listed() {
    let (project, display) = (Project::new(), Display::start());
    project.write("shaders/a.wgsl", flat("1.0, 0.0, 1.0"));
    let runtime = tempfile::tempdir().unwrap();
    let flags = "--backend=x11-backend.so --use-pixman --no-config --socket=desktop --output-count=2 --width=200 --height=150";
    let mut weston = Command::new("weston");
    weston.env("DISPLAY", &display.name).env("XDG_RUNTIME_DIR", runtime.path()).env_remove("WAYLAND_DISPLAY");
    let _weston = Service::start(weston.args(flags.split(' ')));
    eventually("Weston listens", || runtime.path().join("desktop").exists().then_some(()));
    let cutwater = |line: &str| {
        let mut command = project.command();
        command
            .env("XDG_RUNTIME_DIR", runtime.path())
            .env("WAYLAND_DISPLAY", "desktop")
            .args(line.split(' '));
        command
    };
    let listed = String::from_utf8(cutwater("devices").output().unwrap().stdout).unwrap();
    assert_eq!(listed.matches("200x150").count(), 2, "{listed}");
    assert_fails(&cutwater("--listen 0 --monitor 3").output().unwrap(), 1, "there is no monitor 3 (1 is ");

    // Each of Weston's screens is a window on the X server.
    let screens = display.run("xdotool", "search --class weston").unwrap();
    let screens: Vec<_> = str::from_utf8(&screens).unwrap().lines().collect();
    display
        .run("xdotool", &format!("windowmove {} 0 0 windowmove {} 200 0", screens[0], screens[1]))
        .unwrap();
    for (monitor, shown) in [(1, [true, false]), (2, [false, true])] {
        let _server = Server::start(
            &project,
            &mut cutwater(&format!("--listen 0 --effect a --fullscreen --monitor {monitor}")),
        );
        eventually("that screen has the colour", || {
            let seen = display.look(400, 150);
            ([100, 300].map(|x| seen.at(x, 75)[..3] == [1.0, 0.0, 1.0]) == shown).then_some(())
        });
    }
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
fn a_shader_that_reads_the_keyboard_has_the_keys() {
    let project = Project::new();
    let shader = "/// @default(keyboard)
        uniform sampler2D keys;
        float toggled(int code) { return texelFetch(keys, ivec2(code, 2), 0).r; }
        void mainImage(out vec4 c, vec2 p) { c = vec4(toggled(32), toggled(78), toggled(38), 1); }";
    project.write("shaders/keys.glsl", shader);
    let window = Window::open(&project, &["--effect", "keys"], "1");
    window.until_status("reads_keys", json!(true));
    window.xdotool("key space n Up");
    window.until_color([1.0, 1.0, 1.0]);
    window.until_status("paused", json!(false));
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
    window.until_status("frame", json!(0));
    window.xdotool("key period period");
    window.until_status("frame", json!(2));

    window.xdotool("key s");
    let saved = eventually("a screenshot is saved", || {
        Some(window.server.log().lines().find_map(|line| line.split_once("Saved "))?.1.to_owned())
    });
    assert_eq!(Image::decode(&std::fs::read(project.path(saved)).unwrap()), window.server.frame());

    project.write("shaders/a2.wgsl", "broken from the start");
    window.until_title("shaders/a2.wgsl");
    window.xdotool("key n");
    window.until_color([0.0, 0.0, 1.0]);
    window.xdotool("key shift+Tab");
    window.until_status("effect", json!("a1"));
    window.xdotool("key space");
    window.until_status("paused", json!(false));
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
    window.until_status("size", json!([160, 120]));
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

#[test]
fn a_window_manager_gives_the_whole_screen_and_minimises() {
    let project = Project::new();
    project.write("shaders/a.wgsl", GRADIENT);
    let window = Window::on(Display::managed(&project), &project, &["--effect", "a"], "1");
    window.xdotool("windowactivate --sync ID key f");
    window.until_status("size", json!([400, 300]));
    window.until("the screen shows the frame and nothing else", Window::shows_the_frame);
    window.xdotool("key Escape");
    window.until_status("size", json!([160, 120]));

    window.xdotool("windowminimize --sync ID");
    project.write("shaders/a.wgsl", flat("0.0, 1.0, 0.0"));
    window.until("the API has the new picture", |window| window.server.frame().centre()[1] == 1.0);
    assert_eq!(window.server.get("/api/status")["size"], json!([160, 120]));
    window.xdotool("windowactivate ID");
    window.until_color([0.0, 1.0, 0.0]);
}

#[test]
fn on_wayland_each_save_shows_in_a_window_and_on_the_whole_screen() {
    let project = Project::new();
    let runtime = tempfile::tempdir().unwrap();
    let on_wayland = |mut command: Command| {
        command.env("XDG_RUNTIME_DIR", runtime.path()).env("WAYLAND_DISPLAY", "desktop");
        command
    };
    let flags = "--backend=headless-backend.so --use-pixman --debug --no-config --socket=desktop --width=400 --height=300";
    let _weston = Service::start(on_wayland(Command::new("weston")).args(flags.split(' ')));
    eventually("Weston listens", || runtime.path().join("desktop").exists().then_some(()));
    let pixels_of = |color: [f32; 3]| {
        let folder = tempfile::tempdir().unwrap();
        let mut shooter = on_wayland(Command::new("weston-screenshooter"));
        assert!(shooter.env_remove("XDG_PICTURES_DIR").current_dir(&folder).status().unwrap().success());
        let file = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
        Image::decode(&std::fs::read(file).unwrap()).pixels().filter(|pixel| pixel[..3] == color).count()
    };

    // Weston puts a window anywhere, even partly off the screen.
    for (flags, area) in [("--size=160x120", 160 * 60..=160 * 120), ("--fullscreen", 400 * 300..=400 * 300)] {
        project.write("shaders/a.wgsl", flat("0.0, 0.0, 0.0"));
        let mut command = on_wayland(project.command());
        let _server =
            Server::start(&project, command.args(["--listen", "127.0.0.1:0", "--effect", "a", flags]));
        for color @ [red, green, blue] in [[1.0, 0.0, 1.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] {
            project.write("shaders/a.wgsl", flat(&format!("{red}, {green}, {blue}")));
            eventually("the screen has the colour", || area.contains(&pixels_of(color)).then_some(()));
        }
    }
}
