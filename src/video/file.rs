//! A video file, as numbered frames at an even rate.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Output};

use parking_lot::Mutex;
use serde_json::Value as Json;

use super::ffmpeg::{self, Decoder};
use crate::files::ends_in;
use crate::picture::Picture;

/// Not MPEG's program and transport streams, in which ffmpeg cannot find an exact frame.
pub const ENDINGS: [&str; 7] = ["mp4", "m4v", "mov", "webm", "mkv", "avi", "ogv"];

/// Whatever its name, a playlist must not lead ffmpeg to other files or to the network.
const CONTAINED: [&str; 4] = ["-protocol_whitelist", "file", "-format_whitelist", "mov,matroska,avi,ogg"];

/// Frames a second. A faster video has some left out.
const MAX_RATE: f64 = 60.0;

/// In seconds: to decode this far ahead is quicker than to start again at a key frame.
const NEAR: f64 = 2.0;

/// In seconds: how far before a frame to seek. In HEVC the last few before a key frame need the key frame before.
const LEAD: f64 = 0.5;

/// In frames: enough for 0.033333 to mean 1/30 s.
const ROUNDING: f64 = 1e-3;

/// In seconds: so much of a file's end may be lost, and its last frame fills the gap.
const MAX_MISSING: f64 = 0.25;

pub fn is_video(path: &str) -> bool {
    ends_in(path, &ENDINGS)
}

pub struct VideoFile {
    /// With its protocol, so that no name can be taken for an option or for another protocol.
    url: OsString,
    rate: f64,
    length: u64,
    decoders: Mutex<Decoders>,
}

#[derive(Default)]
struct Decoders {
    /// With the number of the frame that it gives next.
    playing: Option<(Decoder, u64)>,
    /// Waits at the first frame while the last ones play.
    next_lap: Option<Decoder>,
}

impl VideoFile {
    pub fn open(path: &Path) -> Result<Self, String> {
        let mut url = OsString::from("file:");
        url.push(path);
        let entries = "stream=r_frame_rate,time_base,duration,duration_ts,nb_frames:stream_tags=DURATION\
                       :format=duration,format_name";
        let output = probe(&url, &["-of", "json", "-show_entries", entries])?;
        let report: Json = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let (rate, seconds) = timing(&report).ok_or_else(|| {
            let cause = ffmpeg::cause(&output.stderr[..]);
            let cause = cause.as_deref().unwrap_or("it has no picture or no length");
            format!("it is not a video that plays: {cause}")
        })?;
        if is_cut_short(&url, &report, seconds)? {
            return Err(format!("the video is damaged: the file is cut short of its {seconds:.1} s"));
        }
        let length = ((seconds * rate).round() as u64).max(1);
        Ok(Self { url, rate, length, decoders: Mutex::default() })
    }

    /// The numbers of the frames that show from one time to another, both included. It plays over and over.
    pub fn numbers(&self, from: f64, to: f64) -> impl Iterator<Item = u64> + use<> {
        let ([first, last], length) =
            ([from, to].map(|time| (time * self.rate + ROUNDING) as u64), self.length);
        (first..=last).map(move |number| number % length)
    }

    /// Waits for it. The frame after the last one asked for is the quickest.
    pub fn frame(&self, number: u64) -> Result<Picture, String> {
        let near = (NEAR * self.rate) as u64;
        let is_near = |next: u64| (next..=next + near).contains(&number);
        let mut decoders = self.decoders.lock();
        let (mut decoder, next) = match decoders.playing.take().filter(|(_, next)| is_near(*next)) {
            Some(playing) => playing,
            None if let Some(decoder) = decoders.next_lap.take_if(|_| is_near(0)) => (decoder, 0),
            None => (Decoder::start(&mut self.play_from(number))?, number),
        };
        (next..number).try_for_each(|_| decoder.read().map(drop))?;
        let picture = decoder.read()?;
        decoders.playing = Some((decoder, number + 1));
        if decoders.next_lap.is_none() && number + near >= self.length {
            decoders.next_lap = Some(Decoder::start(&mut self.play_from(0))?);
        }
        Ok(picture)
    }

    fn play_from(&self, number: u64) -> Command {
        let mut command = ffmpeg::command("ffmpeg");
        let lead = (LEAD * self.rate).ceil() as u64;
        let first = if number < 2 * lead { 0 } else { number - lead };
        let [start, skipped] = [first, number - first].map(|count| count as f64 / self.rate);
        command.args(CONTAINED);
        // A seek to the very start of an AVI with B-frames loses its first key frame.
        if first > 0 {
            command.args(["-noaccurate_seek", "-ss", &format!("{start:.6}")]);
        }
        command.arg("-i").arg(&self.url);
        // A file may claim to be longer than its pictures last. `fps` drops what comes before zero, and so keeps a
        // frame that began earlier and still shows.
        let filters = format!(
            "tpad=stop=-1:stop_mode=clone,setpts=PTS-round({skipped:.6}/TB),fps={}:start_time=0",
            self.rate
        );
        command.args(["-map", "0:V:0", "-vf", &filters]);
        command
    }
}

/// What ffprobe says of a file's first video stream.
fn probe(url: &OsStr, question: &[&str]) -> Result<Output, String> {
    let mut ffprobe = ffmpeg::command("ffprobe");
    ffprobe.args(CONTAINED).args(["-select_streams", "V:0"]).args(question).arg(url);
    ffmpeg::start(&mut ffprobe)?.wait_with_output().map_err(|error| error.to_string())
}

/// Whether the file ends before the pictures that it promises. A recording that was never finished promises no more
/// than it has, and plays.
fn is_cut_short(url: &OsStr, report: &Json, seconds: f64) -> Result<bool, String> {
    let entries = "packet=pts_time,dts_time,duration_time:stream=start_time";
    let output = probe(url, &["-read_intervals", "99999999%", "-of", "json", "-show_entries", entries])?;
    let from_last_key_frame: Json = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let packets = from_last_key_frame["packets"].as_array().into_iter().flatten();
    let end_of = |packet: &Json| {
        let start = number(&packet["pts_time"]).or(number(&packet["dts_time"]))?;
        Some(start + number(&packet["duration_time"]).unwrap_or(0.0))
    };
    let start = number(&from_last_key_frame["streams"][0]["start_time"]).unwrap_or(0.0);
    let missing = start + seconds - packets.filter_map(end_of).fold(0.0, f64::max);
    // Only an MP4's packets must fill its length. The others may end in a still picture, which needs none.
    let breaks_off = match report["format"]["format_name"].as_str().unwrap_or_default() {
        // ffmpeg shortens its length by the share of its bytes that are missing.
        "avi" => report["streams"][0]["duration_ts"].as_f64() < number(&report["streams"][0]["nb_frames"]),
        "matroska,webm" => String::from_utf8_lossy(&output.stderr).contains("File ended prematurely"),
        "ogg" => false,
        _ => true,
    };
    Ok(breaks_off && missing > MAX_MISSING)
}

/// The rate, and the length in seconds that the file states, from ffprobe's report.
fn timing(report: &Json) -> Option<(f64, f64)> {
    let (stream, format) = (&report["streams"][0], &report["format"]);
    let rate = ratio(&stream["r_frame_rate"])?;
    let frames = number(&stream["nb_frames"]).filter(|_| format["format_name"] == "avi");
    let counted = frames.zip(ratio(&stream["time_base"])).map(|(frames, each)| frames * each);
    let lengths = [&stream["duration"], &stream["tags"]["DURATION"], &format["duration"]];
    let seconds = counted.or(lengths.into_iter().find_map(number))?;
    Some((if rate > 0.0 { rate.min(MAX_RATE) } else { MAX_RATE }, seconds))
}

/// From a string, which in Matroska's tags has hours, minutes and seconds.
fn number(text: &Json) -> Option<f64> {
    text.as_str()?.split(':').try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?))
}

fn ratio(text: &Json) -> Option<f64> {
    let (above, below) = text.as_str()?.split_once('/')?;
    Some(above.parse::<f64>().ok()? / below.parse::<f64>().ok()?)
}
