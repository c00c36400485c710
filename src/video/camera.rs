//! Cameras, through the system's own interface in ffmpeg.

use std::time::Duration;

use super::ffmpeg::{self, Decoder};
use crate::picture::Picture;

/// The name that stands for the first camera.
pub const DEFAULT: &str = "default";

/// ffmpeg's name for the interface, the options that it needs, and what goes before a camera's name.
const INTERFACE: (&str, &[&str], &str) = if cfg!(target_os = "macos") {
    ("avfoundation", &["-framerate", "30"], "")
} else if cfg!(windows) {
    ("dshow", &[], "video=")
} else {
    ("v4l2", &[], "")
};

const RETRY_PAUSE: Duration = Duration::from_secs(2);

/// Each camera's name, and what it calls itself.
pub fn list() -> Result<Vec<(String, String)>, String> {
    let ffmpeg = ffmpeg::start(ffmpeg::command("ffmpeg").args(["-sources", INTERFACE.0]))?;
    let output = ffmpeg.wait_with_output().map_err(|error| error.to_string())?;
    let camera = |line: &str| {
        let (name, rest) = line.trim_start_matches(['*', ' ']).split_once(" [")?;
        let (about, kinds) = rest.rsplit_once(']')?;
        (!kinds.contains("(audio)")).then(|| (name.to_owned(), about.to_owned()))
    };
    Ok(String::from_utf8_lossy(&output.stdout).lines().filter_map(camera).collect())
}

/// Hands on each picture, or why there is none, until `see` says no more. A camera that is missing is waited for.
pub fn watch(name: String, see: impl Fn(Result<Picture, String>) -> bool + Send + 'static) {
    std::thread::spawn(move || {
        while let Err(problem) = capture(&name, |picture| see(Ok(picture)))
            && see(Err(problem))
        {
            std::thread::sleep(RETRY_PAUSE);
        }
    });
}

fn capture(name: &str, see: impl Fn(Picture) -> bool) -> Result<(), String> {
    let mut decoder = open(name)?;
    while see(decoder.read().map_err(|cause| format!("`{name}`: {cause}"))?) {}
    Ok(())
}

fn open(name: &str) -> Result<Decoder, String> {
    let (interface, options, prefix) = INTERFACE;
    let name = match name {
        // macOS knows the word itself.
        DEFAULT if !cfg!(target_os = "macos") => list()?.into_iter().next().ok_or("none is plugged in")?.0,
        _ => name.to_owned(),
    };
    let mut command = ffmpeg::command("ffmpeg");
    command
        .args(["-fflags", "nobuffer", "-f", interface])
        .args(options)
        .arg("-i")
        .arg(format!("{prefix}{name}"));
    // Or a camera that gives no rate would have each of its frames repeated.
    Decoder::start(command.args(["-r", "30"]))
}
