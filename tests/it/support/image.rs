//! Pictures, decoded without any of the product's own code.

use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers};

/// One step of an 8-bit channel.
pub const BYTE: f32 = 1.0 / 255.0;

/// Interleaved channels, top row first. A PNG or JPEG has four, from 0 to 1; an EXR has its own.
#[derive(Clone, PartialEq)]
pub struct Image {
    pub width: usize,
    pub height: usize,
    pub channels: usize,
    pub values: Vec<f32>,
}

impl Image {
    /// A PNG, JPEG or EXR file.
    #[track_caller]
    pub fn decode(file: &[u8]) -> Self {
        if image::guess_format(file).expect("not a picture") == image::ImageFormat::OpenExr {
            return Self::from_exr(file);
        }
        let pixels = image::load_from_memory(file).unwrap().into_rgba32f();
        let (width, height) = (pixels.width() as usize, pixels.height() as usize);
        Self { width, height, channels: 4, values: pixels.into_raw() }
    }

    fn from_exr(file: &[u8]) -> Self {
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
        let layer =
            reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(file)).unwrap().layer_data;
        // The file keeps them in the order of the alphabet.
        let named = |name| layer.channel_data.list.iter().find(|channel| channel.name.eq(name));
        let planes: Vec<_> = ["R", "G", "B", "A"].into_iter().filter_map(named).collect();
        let values = (0..layer.size.area())
            .flat_map(|at| planes.iter().map(move |plane| plane.sample_data.value_by_flat_index(at).to_f32()))
            .collect();
        Self { width: layer.size.width(), height: layer.size.height(), channels: planes.len(), values }
    }

    #[track_caller]
    pub fn at(&self, x: usize, y: usize) -> &[f32] {
        assert!(x < self.width && y < self.height, "({x}, {y}) is outside {self:?}");
        &self.values[(y * self.width + x) * self.channels..][..self.channels]
    }

    pub fn centre(&self) -> &[f32] {
        self.at(self.width / 2, self.height / 2)
    }

    pub fn pixels(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks(self.channels)
    }

    /// The largest difference in any channel of any pixel.
    #[track_caller]
    pub fn distance(&self, other: &Image) -> f32 {
        let shape = |image: &Image| (image.width, image.height, image.channels);
        assert_eq!(shape(self), shape(other));
        self.values.iter().zip(&other.values).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "a {}x{} image with {:?} at its centre", self.width, self.height, self.centre())
    }
}

/// Compares as many numbers as `expected` has, so that a colour can leave out its alpha.
#[track_caller]
pub fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    let close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(close && actual.len() >= expected.len(), "{actual:?} is not within {tolerance} of {expected:?}");
}

pub fn encoded(picture: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}
