//! A running ffmpeg, and the frames that it writes.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::JoinHandle;

use crate::picture::{Picture, check_size};

/// Each frame says its own size, which a phone's rotation or a camera's driver decides.
const AS_FRAMES: [&str; 7] = ["-c:v", "pam", "-pix_fmt", "rgba", "-f", "image2pipe", "-"];

/// `ffmpeg` or `ffprobe`, which is to print nothing but errors.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["-loglevel", "error"]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn start(command: &mut Command) -> Result<Child, String> {
    let program = command.get_program().display().to_string();
    command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            format!("this needs ffmpeg, and `{program}` is not on the PATH; install it")
        }
        _ => format!("cannot start `{program}`: {error}"),
    })
}

pub fn lines(output: impl Read) -> impl Iterator<Item = String> {
    let lines = BufReader::new(output).split(b'\n').map_while(Result::ok);
    lines.map(|line| String::from_utf8_lossy(&line).trim().to_owned())
}

/// A complaint ends with its cause. What comes before that is a full path or an address.
pub fn cause_in(complaint: &str) -> String {
    complaint.rsplit(": ").next().unwrap_or_default().to_owned()
}

/// That of the last complaint.
pub fn cause(complaints: impl Read) -> Option<String> {
    lines(complaints).last().as_deref().map(cause_in)
}

/// Ended when dropped. It decodes only as far ahead as its pipe has room.
pub struct Decoder {
    child: Child,
    frames: BufReader<ChildStdout>,
    cause: Option<JoinHandle<Option<String>>>,
}

impl Decoder {
    /// `ffmpeg` has its input and its filters.
    pub fn start(ffmpeg: &mut Command) -> Result<Self, String> {
        let mut child = start(ffmpeg.args(AS_FRAMES))?;
        let (frames, complaints) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let cause = Some(std::thread::spawn(move || cause(complaints)));
        Ok(Self { child, frames: BufReader::new(frames), cause })
    }

    /// Waits for the next frame.
    pub fn read(&mut self) -> Result<Picture, String> {
        let size = check_size(self.read_size().ok_or_else(|| self.stop())?)?;
        let mut rgba = vec![0; 4 * size[0] as usize * size[1] as usize];
        self.frames.read_exact(&mut rgba).map_err(|_| self.stop())?;
        Ok(Picture { size, rgba })
    }

    fn read_size(&mut self) -> Option<[u32; 2]> {
        let lines = self.frames.by_ref().lines().map_while(Result::ok);
        let header: Vec<_> = lines.take_while(|line| line != "ENDHDR").collect();
        let number = |key: &str| header.iter().find_map(|line| line.strip_prefix(key)?.parse().ok());
        Some([number("WIDTH ")?, number("HEIGHT ")?])
    }

    /// Gives the reason why no more frames come.
    fn stop(&mut self) -> String {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        let cause = self.cause.take().and_then(|cause| cause.join().ok()?);
        cause.unwrap_or_else(|| "ffmpeg found no picture".to_owned())
    }
}

impl Drop for Decoder {
    fn drop(&mut self) {
        self.stop();
    }
}
