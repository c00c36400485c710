//! Pixels in memory, top row first, and the file formats that hold them.

/// The longest side of a picture, target or image.
pub const MAX_SIDE: u32 = 8192;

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
    /// A PNG or JPEG file, the right way up, with its own alpha. The error names the cause.
    pub fn decode(_file: &[u8]) -> Result<Self, String> {
        todo!()
    }

    pub fn png(&self) -> Vec<u8> {
        todo!()
    }

    pub fn jpeg(&self, _quality: u8) -> Vec<u8> {
        todo!()
    }
}

impl RawPicture {
    pub fn exr(&self) -> Vec<u8> {
        todo!()
    }
}
