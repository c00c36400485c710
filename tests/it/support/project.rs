//! A user's folder, and the command line in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

use super::{Image, Json, Server, json, stderr};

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

    /// `name` is such as `glow/warm`.
    pub fn write_preset(&self, name: &str, values: Json) -> &Self {
        self.write(format!("presets/{name}.json"), json!({ "format": 1, "values": values }).to_string())
    }

    /// Writes a script that stands in for ffmpeg, and gives a `PATH` that finds it first.
    #[cfg(unix)]
    pub fn fake_ffmpeg(&self, script: &str) -> String {
        let runnable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        fs::set_permissions(self.write("bin/ffmpeg", script).path("bin/ffmpeg"), runnable).unwrap();
        format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap())
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub fn image(&self, path: impl AsRef<Path>) -> Image {
        Image::decode(&fs::read(self.path(path)).unwrap())
    }

    pub fn command(&self) -> Command {
        self.program(env!("CARGO_BIN_EXE_cutwater"))
    }

    /// In the project's folder, and away from the machine's desktop, speakers and JACK server.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.current_dir(self.root()).stdin(Stdio::null());
        command.env("CUTWATER_STATE", self.state()).env("NO_COLOR", "1");
        command.env("ALSA_CONFIG_PATH", "none").env("JACK_DEFAULT_SERVER", "none");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command().args(args).output().unwrap()
    }

    /// The same, with arguments that have no spaces in them.
    pub fn run_line(&self, line: &str) -> Output {
        self.command().args(line.split_whitespace()).output().unwrap()
    }

    /// The first thing that `check` says of an effect's file, as `FILE:LINE:COLUMN: MESSAGE`, with `FILE` from its folder.
    #[track_caller]
    pub fn complaint(&self, effect: &str) -> String {
        let (folder, _) = effect.rsplit_once('/').unwrap();
        let output = self.run(&["check", "--json", effect]);
        let found: Vec<Json> = serde_json::from_slice(&output.stdout).unwrap();
        let first = found.first().expect("`check` finds no mistake");
        let is_error = first["severity"] == "error";
        assert_eq!(output.status.code(), Some(is_error.into()), "{output:?}");
        let [file, message] = ["file", "message"].map(|key| first[key].as_str().unwrap());
        let (file, label) =
            (file.trim_start_matches(&format!("{folder}/")), if is_error { "" } else { "warning: " });
        format!("{file}:{}:{}: {label}{message}", first["line"], first["column"])
    }

    /// Gives what it prints.
    #[track_caller]
    pub fn ffmpeg(&self, line: &str) -> Vec<u8> {
        let output = self.program("ffmpeg").args(["-v", "error"]).args(line.split_whitespace()).output();
        let output = output.expect("`./dev test` installs ffmpeg");
        assert!(output.status.success(), "{line}: {}", stderr(&output));
        output.stdout
    }

    /// A file's sound at 44,100 samples a second, after ffmpeg's `options`.
    #[track_caller]
    pub fn sound(&self, file: &str, options: &str) -> Vec<f32> {
        let bytes = self.ffmpeg(&format!("-i {file} {options} -ar 44100 -f f32le -"));
        bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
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
        assert!(output.status.success(), "render {args:?} failed:\n{}", stderr(&output));
        self.image(file)
    }

    /// `cutwater run ARGS`, headless, at 64x48 and on a free port unless `args` says otherwise.
    #[track_caller]
    pub fn serve(&self, args: &[&str]) -> Server {
        self.serve_with(args, |command| command)
    }

    /// The same, once `adjust` has had the command, for its environment.
    #[track_caller]
    pub fn serve_with(&self, args: &[&str], adjust: impl FnOnce(&mut Command) -> &mut Command) -> Server {
        let defaults: [&[&str]; 3] = [&["--headless"], &["--listen", "127.0.0.1:0"], &SMALL];
        Server::start(self, adjust(self.command().arg("run").args(with_defaults(args, &defaults))))
    }
}

/// Adds each flag, with its value, that `args` lacks.
fn with_defaults<'a>(args: &[&'a str], defaults: &[&[&'a str]]) -> Vec<&'a str> {
    let missing = defaults.iter().filter(|flag| !args.contains(&flag[0]));
    args.iter().chain(missing.copied().flatten()).copied().collect()
}
