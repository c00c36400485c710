//! An ffmpeg that is fed through its standard input.

use std::ffi::OsStr;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow, ensure};

use crate::video::ffmpeg::{command, start};

const FFMPEG: &str = "ffmpeg";

/// The filter that marks frames as sRGB in BT.709's YUV. Players guess at whatever is not tagged.
pub const COLOUR_TAGS: &str =
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";

pub fn is_installed() -> bool {
    let program = format!("{FFMPEG}{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).any(|folder| folder.join(&program).is_file())
}

/// The arguments for an input of `Picture`s.
pub fn raw_frames([width, height]: [u32; 2], fps: f64, has_alpha: bool) -> String {
    let format = if has_alpha { "rgba" } else { "rgb0" };
    format!("-f rawvideo -pixel_format {format} -video_size {width}x{height} -framerate {fps} -i -")
}

/// The filter from sRGB. ffmpeg's own default matrix is BT.601.
pub fn to_yuv(pixel_format: &str) -> String {
    const SCALE: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd";
    format!("{SCALE},format={pixel_format},{COLOUR_TAGS}")
}

/// On Linux a pair of sockets carries frames in two thirds of the time that a pipe takes.
#[cfg(target_os = "linux")]
pub fn channel() -> std::io::Result<(impl Into<Stdio>, impl Write + Send + 'static)> {
    std::os::unix::net::UnixStream::pair()
        .map(|(reader, writer)| (std::os::fd::OwnedFd::from(reader), writer))
}

#[cfg(not(target_os = "linux"))]
pub use std::io::pipe as channel;

/// Ended when dropped.
pub struct Ffmpeg {
    child: Child,
    input: Option<Box<dyn Write + Send>>,
    complaints: Option<JoinHandle<Vec<u8>>>,
}

impl Ffmpeg {
    pub fn start(arguments: impl IntoIterator<Item: AsRef<OsStr>>, folder: &Path) -> Result<Self> {
        let (reader, writer) = channel()?;
        let mut ffmpeg = command(FFMPEG);
        ffmpeg.args(["-nostdin", "-xerror"]).args(arguments).current_dir(folder);
        let mut child = start(ffmpeg.stdin(reader).stdout(Stdio::null())).map_err(anyhow::Error::msg)?;
        let complaints = child.stderr.take().map(|mut stderr| {
            std::thread::spawn(move || {
                let mut text = Vec::new();
                let _ = stderr.read_to_end(&mut text);
                text
            })
        });
        Ok(Self { child, input: Some(Box::new(writer)), complaints })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match self.input.as_mut().map(|input| input.write_all(bytes)) {
            Some(Ok(())) => Ok(()),
            _ => self.wait().and(Err(anyhow!("ffmpeg stopped before the last frame"))),
        }
    }

    /// Ends its input. Any complaint is a failure: some versions exit with 0 though the disk has filled.
    pub fn wait(&mut self) -> Result<()> {
        self.input = None;
        let status = self.child.wait()?;
        let complaints = self.complaints.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        let complaints = String::from_utf8_lossy(&complaints);
        let cause = complaints.lines().next().map_or(status.to_string(), str::to_owned);
        ensure!(status.success() && complaints.is_empty(), "ffmpeg failed: {cause}");
        Ok(())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
