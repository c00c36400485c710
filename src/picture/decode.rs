//! Reads image files.

use std::io::Cursor;

use exr::prelude::{AnyChannel, MetaData, ReadChannels, ReadLayers};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::size::check_size;

/// An image file, the right way up, at its own precision. The error names the cause.
///
/// The contents tell the format, and `path` does only for a TGA, which has no mark of its own.
pub fn decode(path: &str, file: &[u8]) -> Result<DynamicImage, String> {
    let tga = ImageFormat::from_path(path).ok().filter(|format| *format == ImageFormat::Tga);
    let format = image::guess_format(file).ok().filter(ImageFormat::reading_enabled).or(tga);
    let format = format.ok_or("not a PNG, JPEG, WebP, GIF, BMP, TGA, TIFF, HDR or EXR file")?;
    if format == ImageFormat::Jpeg && !reaches_its_end(file) {
        return Err("the image is damaged: the file is cut short".to_owned());
    }
    if format == ImageFormat::OpenExr {
        return decode_exr(file);
    }
    let failed = |error| match error {
        ImageError::Unsupported(error) => format!("this kind of image cannot be read: {error}"),
        _ => format!("the image is damaged: {error}"),
    };
    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(failed)?;
    check_image_size(decoder.dimensions().into())?;
    let orientation = decoder.orientation().map_err(failed)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(failed)?;
    image.apply_orientation(orientation);
    Ok(image)
}

fn check_image_size(size: [u32; 2]) -> Result<[u32; 2], String> {
    check_size(size).map_err(|reason| format!("the image is {reason}"))
}

/// `image` 0.25 reads only those with red, green and blue, and a height map has one channel, under any name.
fn decode_exr(file: &[u8]) -> Result<DynamicImage, String> {
    let damaged = |error| format!("the image is damaged: {error}");
    let sides = |size: exr::math::Vec2<usize>| check_image_size([size.0 as u32, size.1 as u32]);
    for header in MetaData::read_from_buffered(file, false).map_err(damaged)?.headers {
        sides(header.layer_size)?;
    }
    let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let read = reader.first_valid_layer().all_attributes().from_buffered(Cursor::new(file));
    let exr::image::Image { attributes, layer_data: layer } = read.map_err(damaged)?;
    let channels = &layer.channel_data.list;
    // Renderers put a layer's name first, as in `beauty.R`. The plainest name wins.
    let named = |name: &str| {
        let fits = |channel: &&AnyChannel<_>| channel.name.to_string().rsplit('.').next() == Some(name);
        channels.iter().filter(fits).min_by_key(|channel| channel.name.as_slice().len())
    };
    let [red, green, blue, alpha] = ["R", "G", "B", "A"].map(named);
    let grey = red.or(named("Y")).or(channels.first());
    let planes = if green.or(blue).is_some() { [red, green, blue, alpha] } else { [grey, grey, grey, alpha] };
    // Only a part of the picture may have been saved.
    let ([width, height], corner) = (
        sides(attributes.display_window.size)?,
        layer.attributes.layer_position - attributes.display_window.position,
    );
    let pixel = |x: u32, y: u32| {
        let (x, y) = (x.wrapping_sub(corner.0 as u32) as usize, y.wrapping_sub(corner.1 as u32) as usize);
        let index = (x < layer.size.0 && y < layer.size.1).then(|| y * layer.size.0 + x);
        image::Rgba([0, 1, 2, 3].map(|place| match planes[place].zip(index) {
            Some((plane, index)) => plane.sample_data.value_by_flat_index(index).to_f32(),
            None => f32::from(place == 3 && alpha.is_none()),
        }))
    };
    Ok(image::Rgba32FImage::from_fn(width, height, pixel).into())
}

/// Whether a JPEG has its closing marker. `image` 0.25 paints what is missing grey, and says nothing.
fn reaches_its_end(mut jpeg: &[u8]) -> bool {
    loop {
        let skipped = match *jpeg {
            [] => return false,
            [0xff, 0xd9, ..] => return true,
            // A segment with a length may hold a thumbnail, which has an end of its own.
            [0xff, 0xc0..=0xcf | 0xda..=0xfe, high, low, ..] => 2 + u16::from_be_bytes([high, low]) as usize,
            _ => 1,
        };
        jpeg = jpeg.get(skipped..).unwrap_or_default();
    }
}
