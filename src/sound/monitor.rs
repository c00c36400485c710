//! Listens to a source of PulseAudio or PipeWire by its name, such as the monitor of an output.
//!
//! cpal opens only the devices that ALSA lists, and these are not among them.

use alsa::Direction;
use alsa::pcm::{Access, Format, HwParams, PCM};
use parking_lot::Mutex;

use super::RATE;
use super::capture::{Inbox, PIECE};
use super::device::Attempt;

pub fn listen(source: &str, inbox: &Mutex<Inbox>, attempt: &Attempt) -> Result<(), String> {
    let failed = |error: alsa::Error| {
        let cause = std::io::Error::from_raw_os_error(error.errno().abs());
        format!("{cause}; this needs PulseAudio or PipeWire, and ALSA's `pulse` plugin")
    };
    let pcm = open(source).map_err(failed)?;
    let (io, mut samples) = (pcm.io_i16().map_err(failed)?, [0; PIECE as usize]);
    while attempt.is_wanted() {
        match io.readi(&mut samples) {
            Ok(count) => inbox.lock().hear(&samples[..count]),
            Err(error) => pcm.try_recover(error, true).map_err(failed)?,
        }
    }
    Ok(())
}

fn open(source: &str) -> alsa::Result<PCM> {
    let pcm = PCM::new(&format!("pulse:{source}"), Direction::Capture, false)?;
    {
        let wanted = HwParams::any(&pcm)?;
        wanted.set_access(Access::RWInterleaved)?;
        wanted.set_format(Format::s16())?;
        wanted.set_channels(1)?;
        wanted.set_rate(RATE, alsa::ValueOr::Nearest)?;
        wanted.set_period_size_near(PIECE as _, alsa::ValueOr::Nearest)?;
        wanted.set_buffer_size_near(64 * PIECE as alsa::pcm::Frames)?;
        pcm.hw_params(&wanted)?;
    }
    Ok(pcm)
}
