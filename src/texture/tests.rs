use std::collections::HashMap;
use std::io::Cursor;

use ::image::{DynamicImage, ImageFormat, RgbImage};
use proptest::prelude::*;

use super::*;
use crate::picture::RawPicture;

fn request(source: &str, dimension: Dimension) -> Request {
    Request { source: Source::parse(source), dimension, flip: false, srgb: false, blank: 0 }
}

/// Loads the first of `files`.
fn load(files: &[(&str, Vec<u8>)], dimension: Dimension) -> Result<Image, String> {
    let folder: HashMap<_, _> = files.iter().cloned().collect();
    request(files[0].0, dimension).load(&folder)
}

fn generated(name: &str, dimension: Dimension) -> Image {
    load(&[(name, Vec::new())], dimension).unwrap()
}

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Red and green tell where each texel was.
fn numbered(width: u32, height: u32) -> RgbImage {
    RgbImage::from_fn(width, height, |x, y| [x as u8, y as u8, 0].into())
}

fn bytes(image: &Image, x: u32, y: u32, layer: u32) -> [u8; 4] {
    image.texel(x, layer * image.size[1] + y).to_array().map(|channel| (channel * 255.0).round() as u8)
}

#[test]
fn every_format_gives_its_texels_and_is_refused_when_cut_short() {
    for ending in ["png", "webp", "gif", "bmp", "tga", "tiff"] {
        let (path, file) =
            (format!("a.{ending}"), encode(numbered(9, 7), ImageFormat::from_extension(ending).unwrap()));
        let image = load(&[(&path, file.clone())], Dimension::Flat).unwrap();
        assert_eq!(image, DynamicImage::from(numbered(9, 7)).into(), "{path}");
        assert!(load(&[(&path, file[..file.len() * 2 / 3].to_vec())], Dimension::Flat).is_err(), "{path}");
    }
}

#[test]
fn deep_files_keep_their_precision() {
    let deep = ::image::ImageBuffer::from_pixel(1, 1, ::image::Luma([30_001_u16]));
    let bright = ::image::Rgb32FImage::from_pixel(1, 1, [300.0; 3].into());
    for (file, value) in [
        (encode(deep.clone(), ImageFormat::Png), 30_001.0 / 65_535.0),
        (encode(deep, ImageFormat::Tiff), 30_001.0 / 65_535.0),
        (encode(bright.clone(), ImageFormat::Hdr), 300.0),
        (encode(bright, ImageFormat::OpenExr), 300.0),
        (RawPicture { size: [1, 1], channels: 1, values: vec![-2.5] }.exr(), -2.5),
    ] {
        assert!(load(&[("a", file[..file.len() / 2].to_vec())], Dimension::Flat).is_err());
        let texel = load(&[("a", file)], Dimension::Flat).unwrap().texel(0, 0);
        assert!(texel.abs_diff_eq([value, value, value, 1.0].into(), 1e-6), "{texel} is not {value}");
    }
}

#[test]
fn the_contents_tell_the_format_whatever_the_name() {
    for name in ["a.tga", "a.jpg", "a"] {
        let image = load(&[(name, encode(numbered(9, 7), ImageFormat::Png))], Dimension::Flat);
        assert_eq!(image, Ok(DynamicImage::from(numbered(9, 7)).into()), "{name}");
    }
}

#[test]
fn srgb_decodes_a_deep_png_and_leaves_a_file_of_floats_alone() {
    let deep = ::image::ImageBuffer::from_pixel(2, 1, ::image::Luma([32_768_u16]));
    let light = ::image::Rgb32FImage::from_pixel(2, 1, [0.5; 3].into());
    for (file, value) in [
        (encode(deep, ImageFormat::Png), 0.214),
        (encode(light.clone(), ImageFormat::Hdr), 0.5),
        (encode(light, ImageFormat::OpenExr), 0.5),
    ] {
        let folder = HashMap::from([("a.bin", file)]);
        for dimension in [Dimension::Flat, Dimension::Volume] {
            let red =
                Request { srgb: true, ..request("a.bin", dimension) }.load(&folder).unwrap().texel(0, 0).x;
            assert!((red - value).abs() < 1e-3, "{red} is not {value}");
        }
    }
}

#[test]
fn proportions_tell_where_the_layers_are() {
    // The first texel of the last layer.
    for (size, dimension, layers, corner) in [
        ([2, 2], Dimension::Cube, 6, [0, 0]),
        ([12, 2], Dimension::Cube, 6, [10, 0]),
        ([2, 12], Dimension::Cube, 6, [0, 10]),
        ([8, 6], Dimension::Cube, 6, [6, 2]),
        ([6, 8], Dimension::Cube, 6, [3, 7]),
        ([6, 2], Dimension::Volume, 3, [4, 0]),
        ([2, 8], Dimension::Array, 4, [0, 6]),
    ] {
        let image =
            load(&[("a.png", encode(numbered(size[0], size[1]), ImageFormat::Png))], dimension).unwrap();
        assert_eq!((image.size, &bytes(&image, 0, 0, layers - 1)[..2]), ([2, 2, layers], &corner[..]));
    }
    let too_many = load(&[("a.png", encode(numbered(300, 1), ImageFormat::Png))], Dimension::Array);
    assert_eq!(
        too_many,
        Err("it would be 1x1x300, and the limit for a 2d_array texture is 8192x8192x256".into())
    );
}

#[test]
fn a_cube_map_can_be_six_files() {
    let names = ["a.png", "a_1.png", "a_2.png", "a_3.png", "a_4.png", "a_5.png"];
    let face = |face| encode(RgbImage::from_pixel(2, 2, [face; 3].into()), ImageFormat::Png);
    let files: Vec<_> = names.into_iter().zip((0..).map(face)).collect();
    let cube = load(&files, Dimension::Cube).unwrap();
    assert_eq!([0, 1, 2, 3, 4, 5].map(|face| bytes(&cube, 1, 1, face)[0]), [0, 1, 2, 3, 4, 5]);
    assert!(load(&files[..5], Dimension::Cube).unwrap_err().contains("there is no file `a_5.png`"));
}

#[test]
fn a_volume_can_be_shadertoys_file() {
    let file = [b"BIN\0", bytemuck::cast_slice(&[1_u32, 1, 2, 1]), &[7, 9]].concat();
    let volume = load(&[("a.bin", file.clone())], Dimension::Volume).unwrap();
    assert_eq!((volume.size, bytes(&volume, 0, 0, 1)), ([1, 1, 2], [9, 0, 0, 255]));
    let large = [&b"BIN\0"[..], bytemuck::cast_slice(&[513_u32, 513, 513, 1])].concat();
    let refusal = "the volume is 513x513x513, and the limit for a 3d texture is 134217728 texels";
    assert_eq!(load(&[("a.bin", large)], Dimension::Volume), Err(refusal.into()));
    assert!(load(&[("a.bin", file[..21].to_vec())], Dimension::Volume).is_err());
    assert_eq!(
        load(&[("a.bin", file)], Dimension::Flat),
        Err("it is a 3d texture, and the shader reads a 2d one".into())
    );
}

#[test]
fn green_and_alpha_of_the_noise_are_red_and_blue_shifted() {
    let noise = generated("noise", Dimension::Flat);
    for (x, y) in [(0, 0), (100, 3), (255, 250)] {
        let (here, there) = (bytes(&noise, x, y, 0), bytes(&noise, (x + 37) % 256, (y + 17) % 256, 0));
        assert_eq!([here[0], here[2]], [there[1], there[3]]);
    }
    assert_eq!(generated("noise", Dimension::Volume).size, [32; 3]);
}

#[test]
fn thresholds_are_even_in_every_small_block() {
    // White noise's blocks of 4 by 4 would stray from a half by 0.2 or so.
    for (name, side, tolerance) in [("bayer", 8, 0.04), ("blue_noise", 64, 0.12)] {
        let image = generated(name, Dimension::Flat);
        for block in 0..side * side / 16 {
            let (x, y) = (block * 4 % side, block * 4 / side * 4);
            let mean = (0..16).map(|at| image.texel(x + at % 4, y + at / 4).x).sum::<f32>() / 16.0;
            assert!((mean - 0.5).abs() < tolerance, "{name} has a mean of {mean} at ({x}, {y})");
        }
    }
}

#[test]
fn the_font_has_each_letter_at_its_code_with_its_distance() {
    let font = generated("font", Dimension::Flat);
    let texel = |letter: char, x| font.texel(letter as u32 % 16 * 64 + x, letter as u32 / 16 * 64 + 32);
    let (stem, beside) = (texel('T', 32), texel('T', 50));
    assert!(stem.x == 1.0 && stem.w < 0.5, "{stem}");
    assert!(beside.x == 0.0 && (0.65..0.8).contains(&beside.w), "{beside}");
    assert_eq!((texel('|', 60).y, texel('O', 32).x, texel(' ', 32).w), (1.0, 0.0, 1.0));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_source_prints_as_it_was_written(text in "(effect:|noise|audio|camera|sky|[a-z./]){0,3}") {
        prop_assert_eq!(Source::parse(&text).to_string(), text);
    }

    #[test]
    fn any_picture_fits_any_dimension(width in 1..25_u32, height in 1..25_u32, dimension in 0..4_usize) {
        let dimension = [Dimension::Flat, Dimension::Array, Dimension::Cube, Dimension::Volume][dimension];
        let fit = |flip| {
            Request { flip, ..request("", dimension) }.fit(DynamicImage::from(numbered(width, height)).into()).unwrap()
        };
        let (upright, flipped) = (fit(false), fit(true));
        let [right, bottom, last] = upright.size.map(|side| side - 1);
        prop_assert_eq!(upright.dimension, dimension);
        prop_assert_eq!(bytes(&upright, right, bottom, last), bytes(&flipped, right, 0, last));
    }
}
