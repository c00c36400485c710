//! A real window: on a private X server, worked with xdotool and seen with ffmpeg.
#![cfg(target_os = "linux")]

mod input;
mod picture;
mod wayland;

use std::io::{BufRead, BufReader};
use std::process::Command;

use crate::support::*;

/// Every pixel differs from its neighbours, so that a shift, a flip or a gamma curve shows.
const GRADIENT: &str = "
struct Params { resolution: vec2f }
@group(0) @binding(0) var<uniform> u: Params;
@fragment fn main(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(pixel.xy / u.resolution, fract(pixel.x / 7.0), 0.5);
}";

struct Display {
    _manager: Option<Daemon>,
    _xvfb: Daemon,
    name: String,
}

impl Display {
    fn start() -> Self {
        let flags = ["-displayfd", "1", "-screen", "0", "400x300x24", "-nolisten", "tcp", "-noreset"];
        let mut xvfb = Daemon::start(Command::new("Xvfb").args(flags));
        let mut lines = BufReader::new(xvfb.0.stdout.take().unwrap()).lines();
        let number = lines.next().expect("Xvfb did not start").unwrap();
        Self { _manager: None, _xvfb: xvfb, name: format!(":{number}") }
    }

    /// With a window manager, which is what grants full screen and minimises.
    fn managed(project: &Project) -> Self {
        let display = Self::start();
        let manager =
            Daemon::start(Command::new("openbox").env("DISPLAY", &display.name).env("HOME", project.state()));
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
        wait_until(what, || holds(self));
    }

    #[track_caller]
    fn until_color(&self, color: [f32; 3]) {
        self.until("the window has the colour", |window| window.look(160, 120).centre()[..3] == color);
    }

    #[track_caller]
    fn until_title(&self, start: &str) {
        self.until(start, |window| window.xdotool("getwindowname ID").starts_with(start));
    }
}
