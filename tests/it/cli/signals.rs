//! Ctrl-C, a closed terminal and `kill`.
#![cfg(unix)]

use super::*;

#[test]
#[cfg(target_os = "linux")]
fn under_nohup_a_closed_terminal_is_ignored() {
    let project = project();
    let mut nohup = project.program("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_cutwater")).args("--headless --listen 0 --size 8x8 --paused".split(' '));
    let server = Server::start(&project, &mut nohup);
    let status = fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap();
    assert_eq!(u64::from_str_radix(ignored.trim(), 16).unwrap() & 1, 1, "the lowest bit is SIGHUP");
}

#[test]
fn a_signal_saves_the_values_and_only_a_hang_up_counts_as_a_failure() {
    const SIGHUP: i32 = 1;
    const SIG_DFL: usize = 0;
    unsafe extern "C" {
        #[link_name = "signal"]
        fn set_action(number: i32, action: usize) -> usize;
    }
    // Under `nohup` the server would inherit an ignored hang-up, and rightly go on.
    // SAFETY: the default action installs no code.
    unsafe { set_action(SIGHUP, SIG_DFL) };

    let project = Project::new();
    project.write("shaders/a.wgsl", flat("0, 0, 0"));
    for (percent, name, code) in [(11, "HUP", 129), (22, "TERM", 0)] {
        let mut server = project.serve(&["--effect", "a"]);
        server.put("/api/params/cut/fill_percent", percent);
        signal(name, server.pid());
        assert_eq!(server.exit().code(), Some(code));
        assert_eq!(project.serve(&[]).get("/api/params/cut/fill_percent"), percent);
    }
}

#[test]
fn a_stop_while_the_driver_compiles_is_clean() {
    let project = Project::new();
    for pause in (0..400).step_by(20) {
        let flags = ["--fresh", "--effect", "lantern"];
        let mut server =
            project.serve_with(&flags, |command| command.env("MESA_SHADER_CACHE_DISABLE", "true"));
        std::thread::sleep(std::time::Duration::from_millis(pause));
        server.stop();
    }
}
