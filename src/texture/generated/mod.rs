//! Textures that need no file. They stand in for Shadertoy's stock media, and are the same on every run.

mod card;
mod dither;
mod field;
mod font;
mod noise;
mod sky;
mod surfaces;

use glam::{Vec2, Vec3};

use super::{Dimension, Image};

/// A flat image will do for any dimension, since `Request::fit` arranges it.
type Generator = fn(Dimension) -> Image;

const GENERATORS: &[(&str, Generator)] = &[
    ("test_card", |_| card::test_card()),
    ("noise", |dimension| noise::colored(256, dimension)),
    ("noise_small", |dimension| noise::colored(64, dimension)),
    ("grey_noise", |dimension| noise::grey(256, dimension)),
    ("grey_noise_small", |dimension| noise::grey(64, dimension)),
    ("blue_noise", |_| dither::blue_noise()),
    ("bayer", |_| dither::bayer()),
    ("font", |_| font::atlas()),
    ("checker", |_| surface(surfaces::checker)),
    ("clouds", |_| surface(surfaces::haze)),
    ("stone", |_| surface(surfaces::stone)),
    ("wood", |_| surface(surfaces::wood)),
    ("rust", |_| surface(surfaces::rust)),
    ("pebbles", |_| surface(surfaces::pebbles)),
    ("lichen", |_| surface(surfaces::lichen)),
    ("tiles", |_| surface(surfaces::tiles)),
    ("stars", |_| surface(surfaces::stars)),
    ("sky", sky::sky),
    ("black", |_| Image::opaque([1, 1], |_| Vec3::ZERO)),
    ("white", |_| Image::opaque([1, 1], |_| Vec3::ONE)),
];

/// One of the generated textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Generated(usize);

impl Generated {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..GENERATORS.len()).map(Self)
    }

    pub fn name(self) -> &'static str {
        GENERATORS[self.0].0
    }

    pub(super) fn image(self, dimension: Dimension) -> Image {
        GENERATORS[self.0].1(dimension)
    }
}

fn surface(color: fn(Vec2) -> Vec3) -> Image {
    Image::opaque([512, 512], color)
}
