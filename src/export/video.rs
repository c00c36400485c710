//! Video, through ffmpeg.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow, ensure};

use super::output::Video;
use crate::picture::Picture;
use crate::sound::RATE;

/// A GIF counts time in hundredths of a second, and browsers slow a frame of one down to ten.
pub const MAX_GIF_FPS: f64 = 50.0;

const FFMPEG: &str = "ffmpeg";

/// The picture is sRGB. Players guess at whatever is not tagged, and ffmpeg's own default matrix is BT.601.
const TO_YUV: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd";
const TAGS: &str = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";

pub fn find_ffmpeg() -> Result<()> {
    let program = format!("{FFMPEG}{}", std::env::consts::EXE_SUFFIX);
    let folders = std::env::var_os("PATH").unwrap_or_default();
    ensure!(
        std::env::split_paths(&folders).any(|folder| folder.join(&program).is_file()),
        "video needs ffmpeg, which is not on the PATH; install it, or write numbered frames with `-o frames/%04d.png`"
    );
    Ok(())
}

/// Starts at the first frame, which gives the size.
pub struct Encoder {
    format: Video,
    fps: f64,
    /// ffmpeg runs in here, so that no name of the user's can be taken for an option or a protocol.
    folder: PathBuf,
    ffmpeg: Option<Ffmpeg>,
    size: [u32; 2],
}

impl Encoder {
    pub fn new(format: Video, fps: f64, folder: &Path) -> Self {
        Self { format, fps, folder: folder.to_owned(), ffmpeg: None, size: [0; 2] }
    }

    pub fn write(&mut self, picture: &Picture) -> Result<()> {
        let ffmpeg = match &mut self.ffmpeg {
            Some(ffmpeg) => ffmpeg,
            None => {
                self.size = picture.size;
                self.ffmpeg.insert(Ffmpeg::start(&self.folder, &self.arguments())?)
            }
        };
        ensure!(picture.size == self.size, "the target changed its size, which a video cannot");
        ffmpeg.write(&picture.rgba)
    }

    fn arguments(&self) -> String {
        let ([width, height], fps) = (self.size, self.fps);
        let input =
            format!("-f rawvideo -pixel_format rgb0 -video_size {width}x{height} -framerate {fps} -i -");
        // With colour at half resolution, H.264 cannot have an odd side, and VP9 gets the last corner wrong.
        let is_even = width % 2 == 0 && height % 2 == 0;
        if !is_even && self.format != Video::Gif {
            tracing::warn!(
                "an odd size needs 4:4:4 colour, which Apple's players lack; an even one plays anywhere"
            );
        }
        let yuv = format!("-vf {TO_YUV},format={},{TAGS}", if is_even { "yuv420p" } else { "yuv444p" });
        let output = match self.format {
            Video::Mp4 => {
                format!("{yuv} -c:v libx264 -preset faster -crf 16 -movflags +faststart -f mp4 video")
            }
            Video::Webm => format!(
                "{yuv} -c:v libvpx-vp9 -crf 22 -b:v 0 -cpu-used 5 -row-mt 1 -fflags +bitexact -f webm video"
            ),
            // One palette for all frames takes two passes. In one, ffmpeg would hold every frame in memory.
            Video::Gif => {
                "-c:v ffv1 -pix_fmt bgr0 frames.nut -vf palettegen -update 1 palette.png".to_owned()
            }
        };
        format!("{input} {output}")
    }

    /// Gives the finished file. `sound` is left and right at `RATE`.
    pub fn finish(self, sound: Option<impl Iterator<Item = [i16; 2]>>) -> Result<PathBuf> {
        self.ffmpeg.context("there were no frames")?.wait()?;
        if self.format == Video::Gif {
            let mut rate = "null".to_owned();
            if self.fps > MAX_GIF_FPS {
                tracing::warn!("a GIF plays at most {MAX_GIF_FPS} frames a second, so some are left out");
                rate = format!("fps={MAX_GIF_FPS}:round=up");
            }
            let filter = format!("[0]{rate}[frames];[frames][1]paletteuse=diff_mode=rectangle");
            Ffmpeg::start(
                &self.folder,
                &format!("-i frames.nut -i palette.png -lavfi {filter} -f gif video"),
            )?
            .wait()?;
        }
        let name = match (sound, self.format) {
            (Some(sound), Video::Mp4) => {
                add_sound(&self.folder, sound, "-c:a aac -b:a 256k -movflags +faststart -f mp4")?
            }
            (Some(sound), Video::Webm) => {
                add_sound(&self.folder, sound, "-c:a libopus -b:a 192k -fflags +bitexact -f webm")?
            }
            _ => "video",
        };
        Ok(self.folder.join(name))
    }
}

/// Copies the video into a file with sound, and gives that one's name.
fn add_sound(folder: &Path, sound: impl Iterator<Item = [i16; 2]>, output: &str) -> Result<&'static str> {
    let arguments = format!("-i video -f s16le -ar {RATE} -ac 2 -i - -c:v copy {output} sounding");
    let (mut ffmpeg, mut bytes) =
        (Ffmpeg::start(folder, &arguments)?, sound.flatten().flat_map(i16::to_le_bytes));
    while let piece = bytes.by_ref().take(1 << 16).collect::<Vec<_>>()
        && !piece.is_empty()
    {
        ffmpeg.write(&piece)?;
    }
    ffmpeg.wait().map(|()| "sounding")
}

/// On Linux a pair of sockets carries frames in two thirds of the time that a pipe takes.
#[cfg(target_os = "linux")]
fn channel() -> std::io::Result<(impl Into<Stdio>, impl Write + Send)> {
    std::os::unix::net::UnixStream::pair()
        .map(|(reader, writer)| (std::os::fd::OwnedFd::from(reader), writer))
}

#[cfg(not(target_os = "linux"))]
use std::io::pipe as channel;

/// Ended when dropped.
struct Ffmpeg {
    child: Child,
    input: Option<Box<dyn Write + Send>>,
    complaints: Option<JoinHandle<Vec<u8>>>,
}

impl Ffmpeg {
    fn start(folder: &Path, arguments: &str) -> Result<Self> {
        let mut command = Command::new(FFMPEG);
        command
            .args(["-loglevel", "error", "-nostdin", "-xerror"])
            .args(arguments.split(' '))
            .current_dir(folder);
        let (reader, writer) = channel()?;
        command.stdin(reader).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().context("cannot start ffmpeg")?;
        let complaints = child.stderr.take().map(|mut stderr| {
            std::thread::spawn(move || {
                let mut text = Vec::new();
                let _ = stderr.read_to_end(&mut text);
                text
            })
        });
        Ok(Self { child, input: Some(Box::new(writer)), complaints })
    }

    fn write(&mut self, frame: &[u8]) -> Result<()> {
        match self.input.as_mut().map(|input| input.write_all(frame)) {
            Some(Ok(())) => Ok(()),
            _ => self.wait().and(Err(anyhow!("ffmpeg stopped before the last frame"))),
        }
    }

    /// Ends its input. Any complaint is a failure: some versions exit with 0 though the disk has filled.
    fn wait(&mut self) -> Result<()> {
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
