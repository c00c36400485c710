//! Pixels in memory, top row first, and the file formats that hold them.

mod decode;
mod size;

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, WritableImage};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

pub use decode::decode;
pub use size::{MAX_SIDE, check_size, parse_size};

const ENCODABLE: &str = "a picture within MAX_SIDE can be encoded in memory";

/// Opaque 8-bit RGBA, as shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub size: [u32; 2],
    pub rgba: Vec<u8>,
}

/// A target's own values, interleaved, with as many channels as it has.
#[derive(Clone, Debug, PartialEq)]
pub struct RawPicture {
    pub size: [u32; 2],
    pub channels: usize,
    pub values: Vec<f32>,
}

impl Picture {
    pub fn png(&self) -> Vec<u8> {
        let mut file = Vec::new();
        PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Up)
            .write_image(&self.rgba, self.size[0], self.size[1], ExtendedColorType::Rgba8)
            .expect(ENCODABLE);
        file
    }

    pub fn jpeg(&self, quality: u8) -> Vec<u8> {
        let mut file = Vec::new();
        let [width, height] = self.size.map(|side| side as u16);
        jpeg_encoder::Encoder::new(&mut file, quality)
            .encode(&self.rgba, width, height, jpeg_encoder::ColorType::Rgba)
            .expect(ENCODABLE);
        file
    }
}

impl RawPicture {
    /// As shown: opaque and clamped, with a lone channel as grey.
    pub fn picture(&self) -> Picture {
        let shown = self.values.chunks_exact(self.channels).flat_map(|texel| match *texel {
            [grey] => [grey, grey, grey, 1.0],
            [red, green] => [red, green, 0.0, 1.0],
            _ => [texel[0], texel[1], texel[2], 1.0],
        });
        Picture { size: self.size, rgba: shown.map(|value| (value * 255.0).round() as u8).collect() }
    }

    /// Uncompressed 32-bit floats, in channels named R, G, B and A.
    pub fn exr(&self) -> Vec<u8> {
        let channels =
            ["R", "G", "B", "A"].into_iter().take(self.channels).enumerate().map(|(index, name)| {
                let samples = self.values.chunks_exact(self.channels).map(|pixel| pixel[index]);
                AnyChannel::new(name, FlatSamples::F32(samples.collect()))
            });
        let size = (self.size[0] as usize, self.size[1] as usize);
        let channels = AnyChannels::sort(channels.collect());
        let mut file = Cursor::new(Vec::with_capacity(size_of_val(&self.values[..]) + (1 << 18)));
        exr::image::Image::from_encoded_channels(size, Encoding::UNCOMPRESSED, channels)
            .write()
            .to_buffered(&mut file)
            .expect(ENCODABLE);
        file.into_inner()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &[u8]) -> Result<Picture, String> {
        let image = decode("", file)?;
        Ok(Picture { size: [image.width(), image.height()], rgba: image.into_rgba8().into_raw() })
    }

    fn gradient(size: [u32; 2]) -> Picture {
        Picture { size, rgba: (0..size[0] * size[1]).flat_map(|index| [index as u8, 7, 200, 255]).collect() }
    }

    #[test]
    fn png_holds_every_value() {
        let picture = gradient([13, 7]);
        assert_eq!(read(&picture.png()), Ok(picture));
    }

    #[test]
    fn a_photograph_taken_on_its_side_is_turned_upright() {
        let quarter_turn = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        let mut file = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut file, 90);
        encoder.add_exif_metadata(quarter_turn).unwrap();
        encoder.encode(&gradient([16, 8]).rgba, 16, 8, jpeg_encoder::ColorType::Rgba).unwrap();
        assert_eq!(read(&file).unwrap().size, [8, 16]);
    }

    #[test]
    fn a_jpeg_is_refused_wherever_it_is_cut_and_may_have_more_after_its_end() {
        let mut file = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut file, 90);
        encoder.add_app_segment(5, gradient([2, 2]).jpeg(50)).unwrap();
        encoder.set_progressive(true);
        encoder.encode(&gradient([16, 8]).rgba, 16, 8, jpeg_encoder::ColorType::Rgba).unwrap();
        for length in 3..file.len() {
            assert_eq!(read(&file[..length]), Err("the image is damaged: the file is cut short".into()));
        }
        assert!(read(&[&file[..], b"a phone's video"].concat()).is_ok());
    }

    #[test]
    fn what_cannot_be_decoded_says_why() {
        let reason = |file: &[u8]| read(file).unwrap_err();
        assert_eq!(reason(b"<svg/>"), "not a PNG, JPEG, WebP, GIF, BMP, TGA, TIFF, HDR or EXR file");
        assert!(reason(&gradient([9, 9]).png()[..60]).starts_with("the image is damaged"));
        assert_eq!(
            reason(&gradient([8193, 1]).png()),
            "the image is 8193x1: each side must be from 1 to 8192"
        );
    }
}
