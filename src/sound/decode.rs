//! Sound files to stereo samples.

use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};

use super::RATE;
use super::resample::Resampler;

pub const ENDINGS: [&str; 7] = ["wav", "flac", "mp3", "ogg", "oga", "aac", "m4a"];
const FORMATS: &str = "WAV, FLAC, MP3, Ogg Vorbis or AAC";

/// A track is kept whole in memory, at 10 MB a minute.
const MAX_MINUTES: usize = 120;

/// By its ending.
pub fn is_sound(path: &str) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, ending)| ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending)))
}

/// Left and right in turn, at `RATE`. A file that is cut short gives what it has.
pub fn decode(source: Box<dyn MediaSource>) -> Result<Vec<i16>, String> {
    let stream = MediaSourceStream::new(source, Default::default());
    let probed =
        symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default());
    let mut format = probed.map_err(unknown)?;
    let (mut id, mut decoder) = sound_track(&*format)?;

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
            other => &mut other.insert((rate, Resampler::new(rate, 2)?)).1,
        };
        decoded.copy_to_vec_interleaved(&mut samples);
        resampler.convert(samples.chunks_exact(channels).flat_map(to_stereo), &mut stereo);
        if stereo.len() > MAX_MINUTES * 60 * RATE as usize * 2 {
            return Err(format!("it is longer than the limit of {MAX_MINUTES} minutes"));
        }
    }
    if stereo.is_empty() { Err("it holds no sound".to_owned()) } else { Ok(stereo) }
}

/// Its id, and a decoder for it.
fn sound_track(format: &dyn FormatReader) -> Result<(u32, Box<dyn AudioDecoder>), String> {
    let track = format.default_track(TrackType::Audio);
    let (id, codec) = track
        .and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)))
        .ok_or("it has no sound track")?;
    Ok((
        id,
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(unknown)?,
    ))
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
