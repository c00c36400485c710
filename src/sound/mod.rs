//! Sound from a file or a device, and what shaders and drivers get of it.
//!
//! All is heard as one channel of 16 bits at `RATE`. An `Analyser` makes `Signals` of that, and `Spectra` make textures.

mod analyser;
mod bands;
mod beat;
mod capture;
mod decode;
mod device;
mod fourier;
mod jitter;
#[cfg(target_os = "linux")]
mod monitor;
mod playback;
mod resample;
mod signals;
mod spectra;
#[cfg(test)]
mod tests;
mod track;

pub use analyser::Analyser;
pub use capture::{Capture, devices};
pub use decode::{ENDINGS, is_sound};
pub use device::hush_alsa;
pub use playback::Playback;
pub use signals::{Audio, Beat, Heard, Profile, Samples, Signals};
pub use spectra::Spectra;
pub use track::{Playhead, Track};

/// Samples a second: Shadertoy's `iSampleRate`.
pub const RATE: u32 = 44_100;

/// Samples in one step of the clock.
pub const STEP_SAMPLES: usize = RATE as usize / 60;

/// Left and right, for one step.
pub type StereoStep = [[i16; 2]; STEP_SAMPLES];

/// Gives the sound of the step that begins at an instant. It is to be called for each step of the wall clock in turn.
pub type Tap = Box<dyn FnMut(std::time::Instant) -> StereoStep + Send>;

/// Clips at full scale, and takes NaN as silence.
fn quantize(sample: f32) -> i16 {
    (sample * 32768.0).round() as i16
}
