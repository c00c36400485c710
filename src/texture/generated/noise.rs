//! White noise, flat or as a volume.

use glam::{UVec3, Vec3, Vec4};

use super::field::random;
use crate::texture::{Dimension, Image};

const VOLUME_SIDE: u32 = 32;

/// Green and alpha repeat red and blue this many texels to the right and down. Shaders count on that to read two
/// slices of a 3D noise with one lookup.
const SHIFT: [u32; 2] = [37, 17];

pub fn colored(side: u32, dimension: Dimension) -> Image {
    paint(side, dimension, |at| {
        let value = |x, y, channel| random(x, y, 4 * at.z + channel);
        if dimension == Dimension::Volume {
            return [0, 1, 2, 3].map(|channel| value(at.x, at.y, channel)).into();
        }
        let (x, y) = ((at.x + side - SHIFT[0]) % side, (at.y + side - SHIFT[1]) % side);
        Vec4::new(value(at.x, at.y, 0), value(x, y, 0), value(at.x, at.y, 1), value(x, y, 1))
    })
}

pub fn grey(side: u32, dimension: Dimension) -> Image {
    paint(side, dimension, |at| Vec3::splat(random(at.x, at.y, !at.z)).extend(1.0))
}

fn paint(side: u32, dimension: Dimension, color: impl Fn(UVec3) -> Vec4 + Sync) -> Image {
    match dimension {
        Dimension::Volume => Image::paint([VOLUME_SIDE; 3], dimension, color),
        _ => Image::paint([side, side, 1], Dimension::Flat, color),
    }
}
