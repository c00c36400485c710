//! Plays a track aloud. The clock leads, and the sound follows it through pauses, jumps and changes of speed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use cpal::OutputCallbackInfo;
use cpal::traits::{DeviceTrait, HostTrait};
use parking_lot::Mutex;

use super::device::{Attempt, DeviceThread, keep_open};
use super::{RATE, Tap, Track, quantize};

/// Frames that a device is asked to take at a time: 23 ms.
const PIECE: u32 = 1024;

/// In seconds. Sound that is further than this from the clock jumps there. Any nearer, it is eased there by a change of
/// speed too small to hear.
const MAX_DRIFT: f64 = 0.1;
const MAX_EASING: f64 = 0.002;

/// A pause or a jump is faded over about this many frames, or it would click.
const FADE: f32 = 128.0;

/// A device that takes this many frames has played. Fewer may only have filled its buffers.
const PLAYED: usize = 5 * RATE as usize;

pub struct Playback {
    track: Arc<Track>,
    clock: Arc<Mutex<ClockSample>>,
    _thread: DeviceThread,
}

#[derive(Clone, Copy)]
struct ClockSample {
    taken: Instant,
    seconds: f64,
    speed: f64,
}

impl ClockSample {
    /// Where the clock is at `moment`, which may be a little before the reading.
    fn at(&self, moment: Instant) -> f64 {
        let since = (moment - self.taken).as_secs_f64() - (self.taken - moment).as_secs_f64();
        (self.seconds + since * self.speed).max(0.0)
    }
}

impl Playback {
    /// Silent until `follow` is called. A machine with no output is no error.
    pub fn open(track: Arc<Track>) -> Self {
        let clock = Arc::new(Mutex::new(ClockSample { taken: Instant::now(), seconds: 0.0, speed: 0.0 }));
        let (played, shared, mut failures) = (track.clone(), clock.clone(), Failures::default());
        let run = move |attempt: &Attempt| {
            let frames_taken = Arc::default();
            if let Err(reason) = play(&played, &shared, &frames_taken, attempt)
                && failures.add(frames_taken.load(Ordering::Relaxed))
            {
                tracing::warn!("the sound is not played aloud: {reason}");
            }
        };
        Self { track, clock, _thread: keep_open(run) }
    }

    /// What is played, whether or not there is a device to play it.
    pub fn tap(&self) -> Tap {
        let (clock, mut reader) = (self.clock.clone(), TrackReader::new(self.track.clone()));
        Box::new(move |moment| {
            let reading = *clock.lock();
            let stride = reader.seek(reading.at(moment), reading.speed);
            std::array::from_fn(|_| reader.next(stride).map(quantize))
        })
    }

    /// The clock read `seconds` at `taken`, and goes on at `speed`.
    pub fn follow(&self, taken: Instant, seconds: f64, speed: f64) {
        *self.clock.lock() = ClockSample { taken, seconds, speed };
    }
}

#[derive(Default)]
struct Failures {
    in_a_row: u64,
}

impl Failures {
    /// Whether to warn: once for each silence, at its second failure. On PulseAudio a first attempt often fails and
    /// the next plays.
    fn add(&mut self, frames_taken: usize) -> bool {
        self.in_a_row = if frames_taken >= PLAYED { 1 } else { self.in_a_row + 1 };
        self.in_a_row == 2
    }
}

fn play(
    track: &Arc<Track>,
    clock: &Arc<Mutex<ClockSample>>,
    frames_taken: &Arc<AtomicUsize>,
    attempt: &Attempt,
) -> Result<(), String> {
    let device = cpal::default_host().default_output_device().ok_or("there is no output device")?;
    let usual = device.default_output_config().map_err(|error| error.to_string())?;
    attempt.stream(usual, PIECE, |config, reporter| {
        let (clock, frames_taken, on_error) = (clock.clone(), frames_taken.clone(), reporter.on_error());
        let mut reader = TrackReader::new(track.clone());
        let on_data = move |output: &mut [f32], info: &OutputCallbackInfo| {
            reporter.has_run();
            frames_taken.fetch_add(output.len() / usize::from(config.channels), Ordering::Relaxed);
            let reading = *clock.lock();
            let latency = info.timestamp().playback.duration_since(info.timestamp().callback);
            let due = reading.at(Instant::now() + latency);
            let stride = reader.seek(due, reading.speed) * f64::from(RATE) / f64::from(config.sample_rate);
            for frame in output.chunks_mut(config.channels.into()) {
                frame.fill(0.0);
                frame.iter_mut().zip(reader.next(stride)).for_each(|(place, sample)| *place = sample);
            }
        };
        device.build_output_stream(config, on_data, on_error, None).map_err(|error| error.to_string())
    })
}

struct TrackReader {
    track: Arc<Track>,
    /// In samples.
    position: f64,
    last: [f32; 2],
    /// What is added to the sound so that it goes on from `last` after a jump. It dies away.
    step: [f32; 2],
}

impl TrackReader {
    /// It starts infinitely far from the clock, so that its first seek is a jump.
    fn new(track: Arc<Track>) -> Self {
        Self { track, position: f64::INFINITY, last: [0.0; 2], step: [0.0; 2] }
    }

    /// Gives the speed to play at.
    fn seek(&mut self, due: f64, speed: f64) -> f64 {
        let drift = due - self.position / f64::from(RATE);
        if speed == 0.0 || drift.abs() > MAX_DRIFT {
            self.position = due * f64::from(RATE);
            let next = if speed == 0.0 { [0.0; 2] } else { self.sample() };
            self.step = [0, 1].map(|side| self.last[side] - next[side]);
            return speed;
        }
        speed * (1.0 + MAX_EASING * drift / MAX_DRIFT)
    }

    fn next(&mut self, stride: f64) -> [f32; 2] {
        let sample = if stride == 0.0 { [0.0; 2] } else { self.sample() };
        self.position += stride;
        self.last = [0, 1].map(|side| sample[side] + self.step[side]);
        self.step = self.step.map(|step| if step.abs() < 1e-6 { 0.0 } else { step * (1.0 - 1.0 / FADE) });
        self.last
    }

    /// Between samples, by a Catmull-Rom spline.
    fn sample(&self) -> [f32; 2] {
        let (index, t) = (self.position as u64, self.position.fract() as f32);
        let frames =
            [index.saturating_sub(1), index, index + 1, index + 2].map(|index| self.track.frame(index));
        [0, 1].map(|side| {
            let [a, b, c, d] = frames.map(|frame| f32::from(frame[side]) / 32768.0);
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warnings<const N: usize>(seconds_played: [usize; N]) -> [bool; N] {
        let mut failures = Failures::default();
        seconds_played.map(|seconds| failures.add(seconds * RATE as usize))
    }

    #[test]
    fn each_silence_is_warned_of_once_and_a_hiccup_never() {
        assert_eq!(warnings([0, 0, 0, 600, 0, 0]), [false, true, false, false, true, false]);
        assert_eq!(warnings([3, 3600, 3600]), [false; 3]);
    }
}
