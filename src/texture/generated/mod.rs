//! Textures that need no file. They stand in for Shadertoy's stock media, and are the same on every run.

mod card;
mod dither;
mod field;
mod font;
mod noise;
mod sky;
mod surfaces;

use glam::{Vec2, Vec3, Vec4};

use super::{Dimension, Image};

/// A flat image will do for any dimension, since `Request::fit` arranges it.
type Recipe = fn(Dimension) -> Image;

const RECIPES: &[(&str, Recipe)] = &[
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
    ("black", |_| opaque([1, 1], |_| Vec3::ZERO)),
    ("white", |_| opaque([1, 1], |_| Vec3::ONE)),
];

/// One of the generated textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Generated(usize);

impl Generated {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..RECIPES.len()).map(Self)
    }

    pub fn name(self) -> &'static str {
        RECIPES[self.0].0
    }

    pub(super) fn image(self, dimension: Dimension) -> Image {
        RECIPES[self.0].1(dimension)
    }
}

fn surface(color: fn(Vec2) -> Vec3) -> Image {
    opaque([512, 512], color)
}

/// `color` gets each texel's centre, from (0, 0) at the top left to (1, 1).
fn opaque([width, height]: [u32; 2], color: impl Fn(Vec2) -> Vec3 + Sync) -> Image {
    let size = Vec2::new(width as f32, height as f32);
    Image::paint([width, height, 1], Dimension::Flat, |at| {
        Vec4::from((color((at.truncate().as_vec2() + 0.5) / size), 1.0))
    })
}
