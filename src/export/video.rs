//! Video files, through ffmpeg.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};

use super::ffmpeg::{COLOUR_TAGS, Ffmpeg, Input};
use super::output::{Format, MAX_GIF_FPS};
use crate::picture::Picture;
use crate::sound::RATE;
use crate::video::ffmpeg::command;

#[derive(Clone, Copy)]
pub struct Clip {
    pub format: Format,
    pub fps: f64,
    pub has_alpha: bool,
}

impl Clip {
    fn picture_arguments(self, size: [u32; 2]) -> String {
        // With colour at half resolution, H.264 cannot have an odd side, and VP9 gets the last corner wrong.
        let is_even = size.iter().all(|side| side % 2 == 0);
        let pixel_format = match (self.format, self.has_alpha) {
            // One palette for all frames takes two passes. In one, ffmpeg would hold every frame in memory.
            (Format::Gif, _) => {
                return "-c:v ffv1 -pix_fmt bgr0 frames.nut -vf palettegen -update 1 palette.png".into();
            }
            (Format::Mov, true) => "yuva444p10le",
            (Format::Mov, false) => "yuv444p10le",
            // Browsers take alpha in no other.
            (_, true) => "yuva420p",
            _ if is_even => "yuv420p",
            _ => {
                tracing::warn!(
                    "an odd size needs 4:4:4 colour, which Apple's players lack; an even one plays anywhere"
                );
                "yuv444p"
            }
        };
        let codec = match self.format {
            Format::Webm => "libvpx-vp9 -crf 22 -b:v 0 -cpu-used 5 -row-mt 1",
            Format::Mov => "prores_ks -profile:v 4444 -qscale:v 4",
            _ => "libx264 -preset faster -crf 16",
        };
        // ffmpeg's own default matrix is BT.601.
        let to_yuv = "scale=out_color_matrix=bt709:out_range=tv:flags=area+accurate_rnd";
        format!("-vf {to_yuv},format={pixel_format},{COLOUR_TAGS} -c:v {codec} {} video", self.container())
    }

    /// For a GIF's second pass.
    fn palette_arguments(self) -> String {
        let mut rate = "null".to_owned();
        if self.fps > MAX_GIF_FPS {
            tracing::warn!("a GIF plays at most {MAX_GIF_FPS} frames a second, so some are left out");
            rate = format!("fps={MAX_GIF_FPS}:round=up");
        }
        let filter = format!("[0]{rate}[frames];[frames][1]paletteuse=diff_mode=rectangle");
        format!("-i frames.nut -i palette.png -lavfi {filter} {} video", self.container())
    }

    fn container(self) -> &'static str {
        match self.format {
            Format::Mp4 => "-movflags +faststart -f mp4",
            Format::Webm => "-fflags +bitexact -f webm",
            Format::Mov => "-f mov",
            _ => "-f gif",
        }
    }

    fn sound_codec(self) -> Option<&'static str> {
        match self.format {
            Format::Mp4 => Some("aac -b:a 256k"),
            Format::Webm => Some("libopus -b:a 192k"),
            Format::Mov => Some("pcm_s16le"),
            _ => None,
        }
    }
}

pub struct Encoder {
    clip: Clip,
    size: [u32; 2],
    folder: PathBuf,
    ffmpeg: Ffmpeg,
    input: Input,
}

impl Encoder {
    pub fn start(clip: Clip, size @ [width, height]: [u32; 2], folder: &Path) -> Result<Self> {
        let (format, fps) = (if clip.has_alpha { "rgba" } else { "rgb0" }, clip.fps);
        let frames =
            format!("-f rawvideo -pixel_format {format} -video_size {width}x{height} -framerate {fps}");
        let (ffmpeg, input) = start_in(folder, &format!("{frames} -i - {}", clip.picture_arguments(size)))?;
        Ok(Self { clip, size, folder: folder.to_owned(), ffmpeg, input })
    }

    pub fn write(&mut self, picture: &Picture) -> Result<()> {
        ensure!(picture.size == self.size, "the target changed its size, which a video cannot");
        self.input.write_all(&picture.rgba).or_else(|error| outcome(&mut self.ffmpeg, Err(error)))
    }

    /// Gives the finished file. `sound` is left and right at `RATE`.
    pub fn finish(self, sound: Option<impl Iterator<Item = [i16; 2]>>) -> Result<PathBuf> {
        let Self { clip, folder, mut ffmpeg, input, .. } = self;
        drop(input);
        outcome(&mut ffmpeg, Ok(()))?;
        if clip.format == Format::Gif {
            let (mut ffmpeg, _) = start_in(&folder, &clip.palette_arguments())?;
            outcome(&mut ffmpeg, Ok(()))?;
        }
        let Some((sound, codec)) = sound.zip(clip.sound_codec()) else { return Ok(folder.join("video")) };

        // What a timeline does to the sound is only known once it has played, so the video is copied into a second file.
        let inputs = format!("-i video -f s16le -ar {RATE} -ac 2 -i -");
        let (mut ffmpeg, input) =
            start_in(&folder, &format!("{inputs} -c:v copy -c:a {codec} {} with-sound", clip.container()))?;
        outcome(&mut ffmpeg, write_sound(input, sound))?;
        Ok(folder.join("with-sound"))
    }
}

/// ffmpeg runs in `folder`, so that no name of the user's can be taken for an option or a protocol.
fn start_in(folder: &Path, arguments: &str) -> Result<(Ffmpeg, Input)> {
    let mut ffmpeg = command("ffmpeg");
    ffmpeg.args(["-nostdin", "-xerror"]).args(arguments.split(' ')).current_dir(folder);
    Ffmpeg::start(&mut ffmpeg).map_err(anyhow::Error::msg)
}

fn write_sound(input: Input, sound: impl Iterator<Item = [i16; 2]>) -> io::Result<()> {
    let mut input = BufWriter::new(input);
    sound.flatten().try_for_each(|sample| input.write_all(&sample.to_le_bytes()))?;
    input.flush()
}

/// Waits for an ffmpeg whose input has ended or failed. Its own complaint says more than a broken pipe.
fn outcome(ffmpeg: &mut Ffmpeg, written: io::Result<()>) -> Result<()> {
    ffmpeg.wait(|complaint| format!("ffmpeg failed: {complaint}")).map_err(anyhow::Error::msg)?;
    written.map_err(|_| anyhow!("ffmpeg stopped before the last frame"))
}
