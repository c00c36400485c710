//! Video files, through ffmpeg.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::ffmpeg::{Ffmpeg, raw_frames, to_yuv};
use super::output::Video;
use crate::picture::Picture;
use crate::sound::RATE;

/// A GIF counts time in hundredths of a second, and browsers slow a frame of one down to ten.
pub const MAX_GIF_FPS: f64 = 50.0;

#[derive(Clone, Copy)]
pub struct Clip {
    pub format: Video,
    pub fps: f64,
    pub has_alpha: bool,
}

impl Clip {
    fn picture_arguments(self, size: [u32; 2]) -> String {
        // With colour at half resolution, H.264 cannot have an odd side, and VP9 gets the last corner wrong.
        let is_even = size.iter().all(|side| side % 2 == 0);
        let pixel_format = match (self.format, self.has_alpha) {
            // One palette for all frames takes two passes. In one, ffmpeg would hold every frame in memory.
            (Video::Gif, _) => {
                return "-c:v ffv1 -pix_fmt bgr0 frames.nut -vf palettegen -update 1 palette.png".into();
            }
            (Video::Mov, true) => "yuva444p10le",
            (Video::Mov, false) => "yuv444p10le",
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
            Video::Webm => "libvpx-vp9 -crf 22 -b:v 0 -cpu-used 5 -row-mt 1",
            Video::Mov => "prores_ks -profile:v 4444 -qscale:v 4",
            _ => "libx264 -preset faster -crf 16",
        };
        format!("-vf {} -c:v {codec} {} video", to_yuv(pixel_format), self.container())
    }

    fn container(self) -> &'static str {
        match self.format {
            Video::Mp4 => "-movflags +faststart -f mp4",
            Video::Webm => "-fflags +bitexact -f webm",
            Video::Mov => "-f mov",
            Video::Gif => "-f gif",
        }
    }

    fn sound_codec(self) -> Option<&'static str> {
        match self.format {
            Video::Mp4 => Some("aac -b:a 256k"),
            Video::Webm => Some("libopus -b:a 192k"),
            Video::Mov => Some("pcm_s16le"),
            Video::Gif => None,
        }
    }
}

pub struct Encoder {
    clip: Clip,
    size: [u32; 2],
    /// ffmpeg runs in here, so that no name of the user's can be taken for an option or a protocol.
    folder: PathBuf,
    ffmpeg: Ffmpeg,
}

impl Encoder {
    pub fn start(clip: Clip, size: [u32; 2], folder: &Path) -> Result<Self> {
        let arguments =
            format!("{} {}", raw_frames(size, clip.fps, clip.has_alpha), clip.picture_arguments(size));
        Ok(Self {
            clip,
            size,
            folder: folder.to_owned(),
            ffmpeg: Ffmpeg::start(arguments.split(' '), folder)?,
        })
    }

    pub fn write(&mut self, picture: &Picture) -> Result<()> {
        ensure!(picture.size == self.size, "the target changed its size, which a video cannot");
        self.ffmpeg.write(&picture.rgba)
    }

    /// Gives the finished file. `sound` is left and right at `RATE`.
    pub fn finish(mut self, sound: Option<impl Iterator<Item = [i16; 2]>>) -> Result<PathBuf> {
        self.ffmpeg.wait()?;
        if self.clip.format == Video::Gif {
            self.apply_palette()?;
        }
        match sound.zip(self.clip.sound_codec()) {
            Some((sound, codec)) => self.add_sound(sound, codec),
            None => Ok(self.folder.join("video")),
        }
    }

    fn apply_palette(&self) -> Result<()> {
        let mut rate = "null".to_owned();
        if self.clip.fps > MAX_GIF_FPS {
            tracing::warn!("a GIF plays at most {MAX_GIF_FPS} frames a second, so some are left out");
            rate = format!("fps={MAX_GIF_FPS}:round=up");
        }
        let filter = format!("[0]{rate}[frames];[frames][1]paletteuse=diff_mode=rectangle");
        let arguments =
            format!("-i frames.nut -i palette.png -lavfi {filter} {} video", self.clip.container());
        Ffmpeg::start(arguments.split(' '), &self.folder)?.wait()
    }

    /// Copies the video into a file with sound. What a timeline does to the sound is only known once it has played.
    fn add_sound(&self, sound: impl Iterator<Item = [i16; 2]>, codec: &str) -> Result<PathBuf> {
        let inputs = format!("-i video -f s16le -ar {RATE} -ac 2 -i -");
        let arguments = format!("{inputs} -c:v copy -c:a {codec} {} with-sound", self.clip.container());
        let mut ffmpeg = Ffmpeg::start(arguments.split(' '), &self.folder)?;
        let mut bytes = sound.flatten().flat_map(i16::to_le_bytes);
        while let piece = bytes.by_ref().take(1 << 16).collect::<Vec<_>>()
            && !piece.is_empty()
        {
            ffmpeg.write(&piece)?;
        }
        ffmpeg.wait().map(|()| self.folder.join("with-sound"))
    }
}
