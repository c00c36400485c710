//! Sound files to stereo samples.

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};
use symphonia::core::units::Time;

use super::RATE;
use super::resample::Resampler;
use crate::files::ends_in;

pub const ENDINGS: [&str; 7] = ["wav", "flac", "mp3", "ogg", "oga", "aac", "m4a"];
const FORMATS: &str = "WAV, FLAC, MP3, Ogg Vorbis or AAC";

/// A track is kept whole in memory, at 10 MB a minute.
const MAX_MINUTES: f64 = 120.0;

/// By its ending.
pub fn is_sound(path: &str) -> bool {
    ends_in(path, &ENDINGS)
}

/// Left and right in turn, at `RATE`. A file that is cut short gives what it has.
pub fn decode(source: Box<dyn MediaSource>) -> Result<Vec<i16>, String> {
    let stream = MediaSourceStream::new(source, Default::default());
    let probed =
        symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default());
    let mut format = probed.map_err(unknown)?;
    let (mut id, mut decoder) = sound_track(&*format)?;
    check_stated_length(&mut *format, id)?;

    let (mut stereo, mut samples) = (Vec::new(), Vec::<f32>::new());
    let mut resampling: Option<(u32, Resampler)> = None;
    loop {
        let packet = match format.next_packet() {
            Ok(Some(packet)) => packet,
            // The next stream of a chained Ogg begins.
            Err(Error::ResetRequired) => {
                (id, decoder) = sound_track(&*format)?;
                continue;
            }
            Ok(None) | Err(_) => break,
        };
        // A damaged packet is skipped, as players do.
        let Some(Ok(decoded)) = (packet.track_id == id).then(|| decoder.decode(&packet)) else { continue };
        let (rate, channels) = (decoded.spec().rate(), decoded.num_planes().max(1));
        let resampler = match &mut resampling {
            Some((known, resampler)) if *known == rate => resampler,
            other => &mut other.insert((rate, Resampler::new(rate)?)).1,
        };
        decoded.copy_to_vec_interleaved(&mut samples);
        resampler.convert(samples.chunks_exact(channels).flat_map(to_stereo), &mut stereo);
        check_length(stereo.len() as f64 / f64::from(2 * RATE))?;
    }
    if stereo.is_empty() { Err("it holds no sound".to_owned()) } else { Ok(stereo) }
}

/// Its id, and a decoder for it.
fn sound_track(format: &dyn FormatReader) -> Result<(u32, Box<dyn AudioDecoder>), String> {
    let track = format.default_track(TrackType::Audio);
    let (id, codec) = track
        .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)))
        .ok_or("it has no sound track")?;
    let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default());
    Ok((id, decoder.map_err(unknown)?))
}

/// Refuses a long file before hours of it are decoded. The length that it states may be a guess, or the placeholder
/// of a program that wrote to a pipe, so its packets must bear that out.
fn check_stated_length(format: &mut dyn FormatReader, id: u32) -> Result<(), String> {
    let track = format.tracks().iter().find(|track| track.id == id);
    let Some((unit, stated)) = track.and_then(|track| track.time_base.zip(track.duration)) else {
        return Ok(());
    };
    if check_length(unit.calc_duration_saturating(stated).as_secs_f64()).is_ok() {
        return Ok(());
    }
    while let Ok(Some(packet)) = format.next_packet() {
        if packet.track_id == id {
            check_length(unit.calc_time_saturating(packet.pts).as_secs_f64())?;
        }
    }
    let start = SeekTo::Time { time: Time::ZERO, track_id: Some(id) };
    format.seek(SeekMode::Accurate, start).map(drop).map_err(unknown)
}

fn check_length(seconds: f64) -> Result<(), String> {
    if seconds > 60.0 * MAX_MINUTES {
        return Err(format!("it is longer than the limit of {MAX_MINUTES} minutes"));
    }
    Ok(())
}

fn unknown(error: Error) -> String {
    format!("it is not sound in {FORMATS} ({error})")
}

/// Further channels go to both sides.
fn to_stereo(frame: &[f32]) -> [f32; 2] {
    match frame {
        [left, right] => [*left, *right],
        [left, right, others @ ..] => {
            [left, right].map(|side| (side + others.iter().sum::<f32>() / 2.0) / 2.0)
        }
        _ => [frame[0]; 2],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of one channel and eight bits, at 1,000 samples a second.
    fn wav(stated: u32, samples: usize) -> Box<dyn MediaSource> {
        let format = [16, 0x0001_0001, 1000, 1000, 0x0008_0001].map(u32::to_le_bytes).concat();
        let (whole, data) = ((stated + 36).to_le_bytes(), stated.to_le_bytes());
        let head = [b"RIFF", &whole[..], b"WAVEfmt ", &format, b"data", &data].concat();
        Box::new(std::io::Cursor::new([head, vec![128; samples]].concat()))
    }

    #[test]
    fn a_long_file_is_refused_unless_it_only_claims_to_be_long() {
        let stream = MediaSourceStream::new(wav(7_300_000, 7_300_000), Default::default());
        let probe = symphonia::default::get_probe();
        let mut format = probe.probe(&Hint::new(), stream, Default::default(), Default::default()).unwrap();
        assert!(check_stated_length(&mut *format, 0).unwrap_err().contains("120 minutes"));
        assert_eq!(decode(wav(7_300_000, 5000)), decode(wav(5000, 5000)));
    }
}
