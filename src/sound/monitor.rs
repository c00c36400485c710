//! Listens to a source of PulseAudio or PipeWire by its name, such as the monitor of an output.
//!
//! cpal opens only the devices that ALSA lists, and these are not among them.

use alsa::Direction;
use alsa::pcm::{Access, Format, HwParams, PCM, State};

use super::RATE;
use super::device::Attempt;

/// Frames that are read at a time, 3 ms, and that can wait to be read, 370 ms.
const PIECE: usize = 128;
const BUFFER: usize = 16_384;
const PATIENCE_MS: u32 = 100;

/// `hear` gets left and right in turn.
pub fn listen(source: &str, attempt: &Attempt, hear: impl Fn(&[i16]) + Send + 'static) -> Result<(), String> {
    let pcm = open(source).map_err(explain)?;
    // A read may never end if the server goes meanwhile (libpulse 16, alsa-plugins 1.2).
    attempt.repeat(move || {
        read(&pcm, &hear).or_else(|error| pcm.try_recover(error, true).map(|()| 0)).map_err(explain)
    })
}

/// Gives the count of frames, which is 0 while the source is suspended.
fn read(pcm: &PCM, hear: impl Fn(&[i16])) -> alsa::Result<usize> {
    if pcm.state() == State::Prepared {
        pcm.start()?;
    }
    if !pcm.wait(Some(PATIENCE_MS))? {
        return Ok(0);
    }
    let mut samples = [0; 2 * PIECE];
    let count = pcm.io_i16()?.readi(&mut samples)?;
    hear(&samples[..2 * count]);
    Ok(count)
}

fn explain(error: alsa::Error) -> String {
    let cause = std::io::Error::from_raw_os_error(error.errno().abs());
    format!("{cause}; this needs PulseAudio or PipeWire, and ALSA's `pulse` plugin")
}

fn open(source: &str) -> alsa::Result<PCM> {
    let pcm = PCM::new(&format!("pulse:{source}"), Direction::Capture, false)?;
    {
        let wanted = HwParams::any(&pcm)?;
        wanted.set_access(Access::RWInterleaved)?;
        wanted.set_format(Format::s16())?;
        wanted.set_channels(2)?;
        wanted.set_rate(RATE, alsa::ValueOr::Nearest)?;
        wanted.set_period_size_near(PIECE as _, alsa::ValueOr::Nearest)?;
        wanted.set_buffer_size_near(BUFFER as _)?;
        pcm.hw_params(&wanted)?;
    }
    Ok(pcm)
}
