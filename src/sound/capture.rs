//! Listens to a microphone, or to what the system plays.

use std::sync::Arc;
use std::time::Instant;

use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{Data, Device, FromSample, I24, SampleFormat, SizedSample};
use parking_lot::Mutex;

use super::device::{Attempt, DeviceThread, hush_alsa, keep_open};
use super::jitter::JitterBuffer;
use super::resample::Resampler;
use super::track::mono;
use super::{Analyser, Heard, RATE, STEP_SAMPLES, Samples, Tap};
use crate::diagnostic::suggestion;

const DEFAULT: &str = "default";
const SYSTEM: &str = "system";

/// ALSA lists its filters among the inputs, and `null`, which gives silence as fast as it is read.
const NOT_INPUTS: [&str; 7] = ["null", "lavrate", "samplerate", "speexrate", "speex", "upmix", "vdownmix"];

/// Frames that a device is asked to give at a time: 6 ms.
const PIECE: u32 = 256;

/// A device that has given nothing for this many seconds is taken to be silent.
const LONGEST_GAP: f64 = 0.25;

/// The samples that are kept for a slow frame.
const BACKLOG: usize = 8 * STEP_SAMPLES;

/// Each input's name for `Capture::open`, and what it is.
pub fn devices() -> Vec<(String, String)> {
    hush_alsa();
    let usual = [(DEFAULT, "The system's microphone"), (SYSTEM, "What the system plays")];
    let others =
        inputs().map(|(name, device)| (name, device.to_string())).filter(|(name, _)| name != DEFAULT);
    usual.into_iter().map(|(name, about)| (name.to_owned(), about.to_owned())).chain(others).collect()
}

fn inputs() -> impl Iterator<Item = (String, Device)> {
    let all = cpal::default_host().input_devices().into_iter().flatten();
    all.filter_map(|device| Some((device.id().ok()?.id().to_owned(), device)))
        .filter(|(name, _)| !NOT_INPUTS.contains(&name.as_str()))
}

pub struct Capture {
    received: Arc<Mutex<Received>>,
    _thread: DeviceThread,
}

struct Received {
    analyser: Analyser,
    fresh: Vec<i16>,
    for_tap: JitterBuffer,
    last_heard: Instant,
    problem: Option<String>,
}

impl Received {
    /// Left and right in turn.
    fn hear(&mut self, stereo: &[i16]) {
        self.problem = None;
        self.last_heard = Instant::now();
        self.for_tap.push(stereo.as_chunks().0);
        self.take_in(&mono(stereo).collect::<Vec<_>>());
    }

    fn take_in(&mut self, samples: &[i16]) {
        self.analyser.hear(samples);
        self.fresh.extend_from_slice(samples);
        self.fresh.drain(..self.fresh.len().saturating_sub(BACKLOG));
    }
}

impl Capture {
    /// `name` is one of `devices`, or a part of what that says of one. It need not be there yet.
    pub fn open(name: &str) -> Self {
        let received = Received {
            analyser: Analyser::default(),
            fresh: Vec::new(),
            for_tap: JitterBuffer::default(),
            last_heard: Instant::now(),
            problem: None,
        };
        let received = Arc::new(Mutex::new(received));
        let (device, shared) = (name.to_owned(), received.clone());
        let run = move |attempt: &Attempt| {
            let problem = listen(&device, &shared, attempt).err();
            shared.lock().problem = problem;
        };
        Self { received, _thread: keep_open(run) }
    }

    /// The latest signals, with the samples since the last call. It is meant to be called once a step.
    pub fn take(&self) -> Heard {
        let mut received = self.received.lock();
        if received.last_heard.elapsed().as_secs_f64() > LONGEST_GAP {
            received.take_in(&[0; STEP_SAMPLES]);
        }
        let samples = Samples(std::mem::take(&mut received.fresh));
        Heard { signals: received.analyser.signals(), profile: received.analyser.profile(), samples }
    }

    pub fn tap(&self) -> Tap {
        let received = self.received.clone();
        Box::new(move |_| received.lock().for_tap.take())
    }

    /// Why the device is not being heard.
    pub fn problem(&self) -> Option<String> {
        self.received.lock().problem.clone()
    }
}

fn listen(name: &str, received: &Arc<Mutex<Received>>, attempt: &Attempt) -> Result<(), String> {
    #[cfg(target_os = "linux")]
    if let Some(source) = if name == SYSTEM { Some("@DEFAULT_MONITOR@") } else { name.strip_prefix("pulse:") }
    {
        let received = received.clone();
        return super::monitor::listen(source, attempt, move |stereo| received.lock().hear(stereo));
    }
    let device = find(name)?;
    // Elsewhere an output that is opened as an input gives what it plays.
    let usual = if name == SYSTEM { device.default_output_config() } else { device.default_input_config() };
    let usual = usual.map_err(|error| error.to_string())?;
    attempt.stream(usual, PIECE * usual.sample_rate().div_ceil(2 * RATE), |config, reporter| {
        let mut resampler = Resampler::new(config.sample_rate)?;
        let (received, on_error, mut samples) = (received.clone(), reporter.on_error(), Vec::new());
        let on_data = move |data: &Data, _: &_| {
            reporter.has_run();
            samples.clear();
            resampler.convert(to_stereo(data, config.channels.into()).into_iter(), &mut samples);
            received.lock().hear(&samples);
        };
        let stream = device.build_input_stream_raw(config, usual.sample_format(), on_data, on_error, None);
        stream.map_err(|error| error.to_string())
    })
}

fn find(name: &str) -> Result<Device, String> {
    let host = cpal::default_host();
    let found = match name {
        DEFAULT => host.default_input_device(),
        SYSTEM => host.default_output_device(),
        _ => {
            let inputs: Vec<_> = inputs().collect();
            let is_described =
                |device: &Device| device.to_string().to_lowercase().contains(&name.to_lowercase());
            let named = inputs.iter().find(|(id, _)| id == name);
            named
                .or_else(|| inputs.iter().find(|(_, device)| is_described(device)))
                .map(|(_, device)| device.clone())
        }
    };
    found.ok_or_else(|| {
        let hint = suggestion(name, [DEFAULT, SYSTEM]);
        format!("there is no such file or device (`cutwater devices` lists them){hint}")
    })
}

/// Odd channels are mixed to the left, and even ones to the right. A lone one goes to both.
fn to_stereo(data: &Data, channels: usize) -> Vec<f32> {
    fn mix<T: SizedSample>(data: &Data, channels: usize) -> Vec<f32>
    where
        f32: FromSample<T>,
    {
        let side = |frame: &[T], first: usize| {
            let samples =
                frame[first % channels..].iter().step_by(2).map(|sample| f32::from_sample_(*sample));
            samples.clone().sum::<f32>() / samples.len() as f32
        };
        let frames = data.as_slice::<T>().unwrap_or_default().chunks_exact(channels);
        frames.flat_map(|frame| [side(frame, 0), side(frame, 1)]).collect()
    }
    match data.sample_format() {
        SampleFormat::U8 => mix::<u8>(data, channels),
        SampleFormat::I16 => mix::<i16>(data, channels),
        SampleFormat::I24 => mix::<I24>(data, channels),
        SampleFormat::I32 => mix::<i32>(data, channels),
        _ => mix::<f32>(data, channels),
    }
}
