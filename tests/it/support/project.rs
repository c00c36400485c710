//! A user's folder, and the command line in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

use super::{Image, Server};

const SMALL: [&str; 2] = ["--size", "64x48"];

/// An empty project with a state folder of its own. Both last as long as a clone or a server does.
#[derive(Clone)]
pub struct Project {
    home: Arc<TempDir>,
}

impl Project {
    pub fn new() -> Self {
        let project = Self { home: Arc::new(TempDir::new().unwrap()) };
        fs::create_dir(project.root()).unwrap();
        project
    }

    pub fn root(&self) -> PathBuf {
        self.beside("project")
    }

    pub fn state(&self) -> PathBuf {
        self.beside("state")
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root().join(path)
    }

    /// A temporary path that is outside the project.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Makes the folders on the way.
    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    /// The binary, in the project's folder and away from the desktop.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cutwater"));
        command.current_dir(self.root()).stdin(Stdio::null());
        command.env("CUTWATER_STATE", self.state()).env("NO_COLOR", "1");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command().args(args).output().unwrap()
    }

    /// `cutwater render ARGS` to a PNG, 64x48 unless `args` has a size.
    #[track_caller]
    pub fn render(&self, args: &[&str]) -> Image {
        self.render_to("frame.png", args)
    }

    /// The same, to an EXR.
    #[track_caller]
    pub fn render_raw(&self, args: &[&str]) -> Image {
        self.render_to("frame.exr", args)
    }

    #[track_caller]
    fn render_to(&self, name: &str, args: &[&str]) -> Image {
        let folder = TempDir::new_in(self.home.path()).unwrap();
        let file = folder.path().join(name);
        let mut command = self.command();
        let output =
            command.arg("render").args(with_defaults(args, &[&SMALL])).arg("-o").arg(&file).output().unwrap();
        assert!(
            output.status.success(),
            "render {args:?} failed:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Image::decode(&fs::read(file).unwrap())
    }

    /// `cutwater run ARGS`, headless, at 64x48 and on a free port unless `args` says otherwise.
    #[track_caller]
    pub fn serve(&self, args: &[&str]) -> Server {
        let defaults: [&[&str]; 3] = [&["--headless"], &["--listen", "127.0.0.1:0"], &SMALL];
        Server::start(self, self.command().arg("run").args(with_defaults(args, &defaults)))
    }
}

/// Adds each flag, with its value, that `args` lacks.
fn with_defaults<'a>(args: &[&'a str], defaults: &[&[&'a str]]) -> Vec<&'a str> {
    let missing = defaults.iter().filter(|flag| !args.contains(&flag[0]));
    args.iter().chain(missing.copied().flatten()).copied().collect()
}

/// The command ended with `code` and one error, which holds `message`.
#[track_caller]
pub fn assert_fails(output: &Output, code: i32, message: &str) {
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(
        said.contains(message) && said.matches("error: ").count() == 1,
        "expected `{message}` in:\n{said}"
    );
    assert_eq!(output.status.code(), Some(code), "{said}");
}

/// What Ctrl-C does.
pub fn interrupt(pid: u32) {
    signal("INT", pid);
}

pub fn signal(name: &str, target: impl std::fmt::Display) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {target}")]).status().unwrap().success());
}
