//! On a Weston of the test's own.

use super::*;

#[test]
fn on_wayland_the_window_opens_on_a_monitor_that_is_listed() {
    let (project, display) = (Project::new(), Display::start());
    project.write("shaders/a.wgsl", flat("1.0, 0.0, 1.0"));
    let runtime = tempfile::tempdir().unwrap();
    let flags = "--backend=x11-backend.so --use-pixman --no-config --socket=desktop --output-count=2 --width=200 --height=150";
    let mut weston = Command::new("weston");
    weston.env("DISPLAY", &display.name).env("XDG_RUNTIME_DIR", runtime.path()).env_remove("WAYLAND_DISPLAY");
    let _weston = Daemon::start(weston.args(flags.split(' ')));
    wait_until("Weston listens", || runtime.path().join("desktop").exists());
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
        wait_until("that screen has the colour", || {
            let seen = display.look(400, 150);
            [100, 300].map(|x| seen.at(x, 75)[..3] == [1.0, 0.0, 1.0]) == shown
        });
    }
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
    let _weston = Daemon::start(on_wayland(Command::new("weston")).args(flags.split(' ')));
    wait_until("Weston listens", || runtime.path().join("desktop").exists());
    let pixels_of = |color: [f32; 3]| {
        let folder = tempfile::tempdir().unwrap();
        let mut shooter = on_wayland(Command::new("weston-screenshooter"));
        assert!(shooter.env_remove("XDG_PICTURES_DIR").current_dir(&folder).status().unwrap().success());
        let file = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
        project.image(file).pixels().filter(|pixel| pixel[..3] == color).count()
    };

    // Weston puts a window anywhere, even partly off the screen.
    for (flags, area) in [("--size=160x120", 160 * 60..=160 * 120), ("--fullscreen", 400 * 300..=400 * 300)] {
        project.write("shaders/a.wgsl", flat("0.0, 0.0, 0.0"));
        let mut command = on_wayland(project.command());
        let _server =
            Server::start(&project, command.args(["--listen", "127.0.0.1:0", "--effect", "a", flags]));
        for color @ [red, green, blue] in [[1.0, 0.0, 1.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]] {
            project.write("shaders/a.wgsl", flat(&format!("{red}, {green}, {blue}")));
            wait_until("the screen has the colour", || area.contains(&pixels_of(color)));
        }
    }
}
