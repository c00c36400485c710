//! One run of ffmpeg, which lasts as long as one connection does.

use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::backlog::Backlog;
use super::matroska;
use super::settings::{RATE, Settings};
use crate::export::ffmpeg::{COLOUR_TAGS, Ffmpeg};
use crate::video::ffmpeg::{cause_in, command, lines};

/// Kilobits a second: what the common services take at 1080p.
const USUAL_BITRATE: u32 = 6000;

/// Of pictures that wait to be written to a file.
const FILE_BACKLOG_BYTES: usize = 256 << 20;

/// A receiver that takes nothing for this long is called again.
pub const LONGEST_STALL: Duration = Duration::from_secs(10);

/// Ended when dropped.
pub struct Encoder {
    pub backlog: Arc<Backlog>,
    ffmpeg: Ffmpeg,
    connected: Arc<OnceLock<Instant>>,
}

impl Encoder {
    pub fn start(settings: &Settings) -> Result<Self, String> {
        let (mut ffmpeg, input) = Ffmpeg::start(&mut ffmpeg(settings))?;
        let (size, second) = (settings.size, RATE as usize);
        // What waits for a receiver is seen that much later, and for a file it is only memory.
        let backlog = Arc::new(if settings.destination.is_file() {
            Backlog::new(FILE_BACKLOG_BYTES / (size[0] * size[1] * 3 / 2) as usize, 60 * second)
        } else {
            Backlog::new(second / 2, 2 * second)
        });
        let packets = backlog.clone();
        // A write fails only when ffmpeg has ended, and that says why.
        std::thread::spawn(move || matroska::write(input, size, std::iter::from_fn(|| packets.pop())));

        let connected = Arc::new(OnceLock::new());
        let (since, progress) = (connected.clone(), ffmpeg.output());
        // ffmpeg reports progress once its output is open.
        std::thread::spawn(move || {
            for _ in lines(progress).filter(|line| line == "progress=continue") {
                since.get_or_init(Instant::now);
            }
        });
        Ok(Self { backlog, ffmpeg, connected })
    }

    /// When the file was opened, or the receiver answered.
    pub fn connected(&self) -> Option<Instant> {
        self.connected.get().copied()
    }

    /// `None` while it runs.
    pub fn ending(&mut self) -> Option<Result<(), String>> {
        self.ffmpeg.has_ended().then(|| self.ffmpeg.wait(cause_in))
    }

    /// Lets it write all that waits, and end.
    pub fn finish(mut self, patience: Duration) -> Result<(), String> {
        self.backlog.close();
        let deadline = Instant::now() + patience;
        while Instant::now() < deadline {
            if let Some(ending) = self.ending() {
                return ending;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Err("ffmpeg did not finish in time".to_owned())
    }
}

impl Drop for Encoder {
    fn drop(&mut self) {
        self.backlog.close();
    }
}

fn ffmpeg(Settings { destination, bitrate, .. }: &Settings) -> Command {
    let (quality, bitrate) =
        if destination.is_file() { (18, *bitrate) } else { (21, bitrate.or(Some(USUAL_BITRATE))) };
    let mut options = format!(
        "-nostdin -progress pipe:1 -f matroska -probesize 32 -i - -vf {COLOUR_TAGS} -chroma_sample_location center \
         -c:v libx264 -preset veryfast -tune zerolatency -crf {quality} -force_key_frames expr:gte(t,2*n_forced) \
         -c:a aac -b:a 160k -flush_packets 1 -rw_timeout {} {} -y",
        LONGEST_STALL.as_micros(),
        destination.format,
    );
    options.extend(bitrate.map(|most| format!(" -maxrate {most}k -bufsize {most}k")));
    let mut ffmpeg = command("ffmpeg");
    ffmpeg.args(options.split(' ')).arg(&destination.url);
    // Ctrl-C in a terminal would reach it too, and end it before the last frames.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut ffmpeg, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(&mut ffmpeg, CREATE_NEW_PROCESS_GROUP);
    }
    ffmpeg
}
