//! An ffmpeg that is fed through its standard input.

use std::io::Write;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread::JoinHandle;

use crate::video::ffmpeg::{lines, start};

/// The filter that marks frames as sRGB in BT.709's YUV. Players guess at whatever is not tagged.
pub const COLOUR_TAGS: &str =
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";

pub fn is_installed() -> bool {
    let program = format!("ffmpeg{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).any(|folder| folder.join(&program).is_file())
}

/// On Linux a pair of sockets carries frames in two thirds of the time that a pipe takes.
#[cfg(target_os = "linux")]
fn channel() -> std::io::Result<(impl Into<Stdio>, impl Write + Send + 'static)> {
    std::os::unix::net::UnixStream::pair()
        .map(|(reader, writer)| (std::os::fd::OwnedFd::from(reader), writer))
}

#[cfg(not(target_os = "linux"))]
use std::io::pipe as channel;

pub type Input = Box<dyn Write + Send>;

/// Ended when dropped.
pub struct Ffmpeg {
    child: Child,
    /// Reads its complaints to their end, and gives the first.
    complaint: Option<JoinHandle<Option<String>>>,
}

impl Ffmpeg {
    /// Gives its input too, which ends when that is dropped.
    pub fn start(command: &mut Command) -> Result<(Self, Input), String> {
        let (reader, input) = channel().map_err(|error| error.to_string())?;
        let mut child = start(command.stdin(reader))?;
        // While the command holds the reading end, a write to an ffmpeg that has ended would wait for ever.
        command.stdin(Stdio::null());
        let complaints = child.stderr.take().expect("it is piped");
        let complaint = Some(std::thread::spawn(move || lines(complaints).reduce(|first, _| first)));
        Ok((Self { child, complaint }, Box::new(input)))
    }

    pub fn output(&mut self) -> ChildStdout {
        self.child.stdout.take().expect("it is piped, and taken once")
    }

    pub fn has_ended(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(Some(_)))
    }

    /// Any complaint is a failure: some versions exit with 0 though the disk has filled. `explain` words it.
    pub fn wait(&mut self, explain: fn(&str) -> String) -> Result<(), String> {
        let status = self.child.wait().map_err(|error| error.to_string())?;
        match self.complaint.take().and_then(|reader| reader.join().ok()?) {
            Some(complaint) => Err(explain(&complaint)),
            None if status.success() => Ok(()),
            None => Err(format!("ffmpeg ended ({status})")),
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
