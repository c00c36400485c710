//! Numbers to colours. The panel's key has the same ones.

use glam::Vec3;

use super::plot::{Legend, Palette, Plot};
use crate::picture::{Picture, RawPicture};

/// Marks a pixel that was never reached. No watched NaN has these bits, since each is replaced by `f32::NAN`.
pub const UNREACHED: f32 = f32::from_bits(u32::MAX);

const NAN: [u8; 3] = [255, 0, 255];
const INFINITE: [u8; 3] = [0, 255, 128];
/// Diagonal stripes.
const NOT_REACHED: [[u8; 3]; 2] = [[44, 30, 18], [72, 50, 28]];
const STRIPE_PIXELS: usize = 6;

const POSITIVE: [[f32; 3]; 2] = [[0.0; 3], [255.0; 3]];
const NEGATIVE: [[f32; 3]; 2] = [[0.0, 20.0, 70.0], [50.0, 140.0, 255.0]];
const HEAT: [[f32; 3]; 5] =
    [[0.0, 0.0, 8.0], [72.0, 16.0, 112.0], [196.0, 52.0, 80.0], [250.0, 150.0, 20.0], [255.0, 252.0, 200.0]];

/// Fits a scale to a watch's values, unless they are a colour.
pub fn values(raw: RawPicture, legend: Legend, is_colour: bool) -> Plot {
    let range = range(&raw);
    let [least, most] = range.unwrap_or([0.0, 1.0]);
    let reach = most.max(-least);
    let (palette, scale) = match raw.channels {
        1 if least > 0.0 && has_long_tail(&raw, most) => (Palette::Logarithmic, [least, most]),
        1 if least < most => (Palette::Signed, [least, most]),
        1 if least < 0.0 => (Palette::Signed, [least, 0.0]),
        1 => (Palette::Signed, [0.0, most.max(1.0)]),
        _ if is_colour || (least >= 0.0 && most <= 1.0) => (Palette::Channels, [0.0, 1.0]),
        _ if least >= 0.0 => (Palette::Channels, [0.0, most]),
        // Zero is then the middle grey.
        _ => (Palette::Channels, [-reach, reach]),
    };
    plot(raw, Legend { range, scale, palette, ..legend })
}

/// Whether an even scale would leave most of the picture black, as it does for distances that reach the sky.
fn has_long_tail(raw: &RawPicture, most: f32) -> bool {
    const NEARLY_BLACK: f32 = 1.0 / 64.0;
    let finite = raw.values.iter().filter(|value| value.is_finite());
    2 * finite.clone().filter(|&&value| value < NEARLY_BLACK * most).count() > finite.count()
}

pub fn heat(raw: RawPicture, legend: Legend) -> Plot {
    let range = range(&raw);
    let scale = [0.0, range.map_or(1.0, |[_, most]| most.max(1.0))];
    plot(raw, Legend { range, scale, palette: Palette::Heat, ..legend })
}

/// Of the channels that are shown.
fn range(raw: &RawPicture) -> Option<[f32; 2]> {
    let shown = raw.values.chunks_exact(raw.channels).flat_map(|pixel| pixel.iter().take(3));
    shown
        .filter(|value| value.is_finite())
        .map(|&value| [value; 2])
        .reduce(|[least, most], [value, _]| [least.min(value), most.max(value)])
}

fn plot(raw: RawPicture, mut legend: Legend) -> Plot {
    let (width, [low, high]) = (raw.size[0] as usize, legend.scale);
    let share = |value: f32, from: f32, to: f32| {
        ((f64::from(value) - f64::from(from)) / (f64::from(to) - f64::from(from))) as f32
    };
    let mut rgba = Vec::with_capacity(4 * raw.values.len() / raw.channels);
    for (index, pixel) in raw.values.chunks_exact(raw.channels).enumerate() {
        let value = pixel[0];
        let colour = match (not_finite(pixel), legend.palette) {
            _ if value.to_bits() == UNREACHED.to_bits() => {
                legend.unreached += 1;
                NOT_REACHED[(index % width + index / width) / STRIPE_PIXELS % 2]
            }
            (Some(mark), _) => {
                *if mark == NAN { &mut legend.nan } else { &mut legend.infinite } += 1;
                mark
            }
            (None, Palette::Signed) if value < 0.0 => ramp(&NEGATIVE, share(value, high.min(0.0), low)),
            (None, Palette::Signed) => {
                ramp(&POSITIVE, share(value, low.max(0.0), high.max(f32::MIN_POSITIVE)))
            }
            (None, Palette::Logarithmic) => ramp(&POSITIVE, share(value.ln(), low.ln(), high.ln())),
            (None, Palette::Heat) => ramp(&HEAT, share(value, low, high)),
            (None, Palette::Channels) => [0, 1, 2].map(|channel| {
                (share(pixel.get(channel).copied().unwrap_or(0.0), low, high) * 255.0).round() as u8
            }),
        };
        rgba.extend(colour.into_iter().chain([u8::MAX]));
    }
    Plot { legend: Legend { size: raw.size, ..legend }, picture: Picture { size: raw.size, rgba }, raw }
}

fn ramp(stops: &[[f32; 3]], share: f32) -> [u8; 3] {
    let along = share.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let first = (along as usize).min(stops.len() - 2);
    Vec3::from(stops[first])
        .lerp(stops[first + 1].into(), along - first as f32)
        .round()
        .to_array()
        .map(|channel| channel as u8)
}

fn not_finite(pixel: &[f32]) -> Option<[u8; 3]> {
    let mark = || if pixel.iter().any(|value| value.is_nan()) { NAN } else { INFINITE };
    pixel.iter().any(|value| !value.is_finite()).then(mark)
}

/// Marks each pixel whose `values` hold a NaN or an infinity.
pub fn mark_not_finite<'a>(picture: &mut Picture, values: impl Iterator<Item = &'a [f32]>) {
    for (pixel, values) in picture.rgba.chunks_exact_mut(4).zip(values) {
        if let Some(mark) = not_finite(values) {
            pixel[..3].copy_from_slice(&mark);
        }
    }
}

/// Marks on a dim, grey copy of `behind`, stretched to `size`.
pub fn marked(behind: &Picture, size: [u32; 2], is_marked: impl Iterator<Item = bool>) -> Picture {
    let places = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [x, y]));
    let pixels = places.zip(is_marked).flat_map(|(place, is_marked)| {
        let [x, y] = [0, 1].map(|axis| (place[axis] * behind.size[axis] / size[axis]) as usize);
        let shown = &behind.rgba[4 * (y * behind.size[0] as usize + x)..][..3];
        let grey = (shown.iter().map(|&channel| u32::from(channel)).sum::<u32>() / 6) as u8;
        let [red, green, blue] = if is_marked { NAN } else { [grey; 3] };
        [red, green, blue, u8::MAX]
    });
    Picture { size, rgba: pixels.collect() }
}
