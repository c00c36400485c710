//! Raw pictures and sound in Matroska, so that ffmpeg gets both through one pipe, each with its time.

use std::io::{self, Write};

use super::backlog::Packet;
use super::settings::RATE;
use crate::sound;

const EBML: u32 = 0x1A45_DFA3;
const DOC_TYPE: u32 = 0x4282;
const SEGMENT: u32 = 0x1853_8067;
const INFO: u32 = 0x1549_A966;
const TIMESTAMP_SCALE: u32 = 0x2A_D7B1;
const TRACKS: u32 = 0x1654_AE6B;
const TRACK_ENTRY: u32 = 0xAE;
const TRACK_NUMBER: u32 = 0xD7;
const TRACK_TYPE: u32 = 0x83;
const CODEC_ID: u32 = 0x86;
const DEFAULT_DURATION: u32 = 0x23_E383;
const VIDEO: u32 = 0xE0;
const PIXEL_WIDTH: u32 = 0xB0;
const PIXEL_HEIGHT: u32 = 0xBA;
const FOUR_CC: u32 = 0x2E_B524;
const AUDIO: u32 = 0xE1;
const SAMPLING_FREQUENCY: u32 = 0xB5;
const CHANNELS: u32 = 0x9F;
const BIT_DEPTH: u32 = 0x6264;
const CLUSTER: u32 = 0x1F43_B675;
const TIMESTAMP: u32 = 0xE7;
const SIMPLE_BLOCK: u32 = 0xA3;

const UNKNOWN_LENGTH: u64 = (1 << 56) - 1;

/// Each is a track's number and its type.
const PICTURES: u8 = 1;
const SOUND: u8 = 2;

/// The packets follow one another in time, whatever was left out between them.
pub fn write(mut out: impl Write, size: [u32; 2], packets: impl Iterator<Item = Packet>) -> io::Result<()> {
    out.write_all(&opening(size))?;
    for (index, Packet { picture, sound }) in (0..).zip(packets) {
        let samples: Vec<_> = sound.as_flattened().iter().flat_map(|sample| sample.to_le_bytes()).collect();
        let mut start =
            [number(TIMESTAMP, index * 1_000_000 / u64::from(RATE)), block_head(SOUND, &samples), samples]
                .concat();
        start.extend(picture.iter().flat_map(|picture| block_head(PICTURES, picture)));
        let picture = picture.as_deref().map_or(&[][..], Vec::as_slice);
        out.write_all(&[head(CLUSTER, (start.len() + picture.len()) as u64), start].concat())?;
        out.write_all(picture)?;
    }
    Ok(())
}

fn opening([width, height]: [u32; 2]) -> Vec<u8> {
    let track = |kind: u8, codec: &str, details: Vec<u8>| {
        let names = [number(TRACK_NUMBER, kind), number(TRACK_TYPE, kind), element(CODEC_ID, codec)];
        element(TRACK_ENTRY, [names.concat(), details].concat())
    };
    let video = [number(PIXEL_WIDTH, width), number(PIXEL_HEIGHT, height), element(FOUR_CC, "NV12")];
    let video = [number(DEFAULT_DURATION, 1_000_000_000 / RATE), element(VIDEO, video.concat())];
    let audio = [
        element(SAMPLING_FREQUENCY, f64::from(sound::RATE).to_be_bytes()),
        number(CHANNELS, 2_u8),
        number(BIT_DEPTH, 16_u8),
    ];
    let tracks = [
        track(PICTURES, "V_UNCOMPRESSED", video.concat()),
        track(SOUND, "A_PCM/INT/LIT", element(AUDIO, audio.concat())),
    ];
    let microseconds = number(TIMESTAMP_SCALE, 1000_u32);
    [
        element(EBML, element(DOC_TYPE, "matroska")),
        head(SEGMENT, UNKNOWN_LENGTH),
        element(INFO, microseconds),
        element(TRACKS, tracks.concat()),
    ]
    .concat()
}

/// What goes before `data`, to make it a key frame at its cluster's time.
fn block_head(track: u8, data: &[u8]) -> Vec<u8> {
    [head(SIMPLE_BLOCK, 4 + data.len() as u64), vec![0x80 | track, 0, 0, 0x80]].concat()
}

fn number(id: u32, value: impl Into<u64>) -> Vec<u8> {
    element(id, value.into().to_be_bytes())
}

fn element(id: u32, body: impl AsRef<[u8]>) -> Vec<u8> {
    [&head(id, body.as_ref().len() as u64), body.as_ref()].concat()
}

/// The length always takes eight bytes, which its leading 1 says.
fn head(id: u32, length: u64) -> Vec<u8> {
    id.to_be_bytes()
        .into_iter()
        .skip_while(|byte| *byte == 0)
        .chain((1 << 56 | length).to_be_bytes())
        .collect()
}
