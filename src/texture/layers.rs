//! Cuts a flat image into a cube's faces or a volume's slices. Its proportions tell how they are laid out.

use std::f32::consts::{PI, TAU};

use glam::{UVec3, Vec2, Vec3, Vec4};

use super::{Dimension, Image};

/// Where the faces lie in a cross of four by three, and in one of three by four.
const WIDE_CROSS: [[u32; 2]; 6] = [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]];
const TALL_CROSS: [[u32; 2]; 6] = [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [1, 3]];

pub fn arrange(image: Image, dimension: Dimension) -> Result<Image, String> {
    match (image.dimension, dimension) {
        (has, wanted) if has == wanted => Ok(image),
        (Dimension::Flat, Dimension::Cube) => cube(&image),
        (Dimension::Flat, _) => slices(&image, dimension),
        (has, wanted) => {
            Err(format!("it is a {} texture, and the shader reads a {} one", has.name(), wanted.name()))
        }
    }
}

/// A row or a column of squares; anything else is one slice.
fn slices(strip: &Image, dimension: Dimension) -> Result<Image, String> {
    let [width, height, _] = strip.size;
    if width.is_multiple_of(height) {
        strip.repaint([height, height, width / height], dimension, |at| {
            strip.texel(at.z * height + at.x, at.y)
        })
    } else {
        let rows = if height.is_multiple_of(width) { width } else { height };
        strip.repaint([width, rows, height / rows], dimension, |at| strip.texel(at.x, at.z * rows + at.y))
    }
}

fn cube(flat: &Image) -> Result<Image, String> {
    let [width, height, _] = flat.size;
    let cut = |side: u32, place: fn(usize) -> [u32; 2]| {
        flat.repaint([side, side, 6], Dimension::Cube, |at| {
            let [column, row] = place(at.z as usize);
            // The foot of a tall cross folds up behind, and so is drawn upside down.
            let is_turned = [column, row] == TALL_CROSS[5];
            let within = if is_turned { side - 1 - at.truncate() } else { at.truncate() };
            flat.texel(column * side + within.x, row * side + within.y)
        })
    };
    if width == height {
        cut(width, |_| [0, 0])
    } else if width == 6 * height {
        cut(height, |face| [face as u32, 0])
    } else if height == 6 * width {
        cut(width, |face| [0, face as u32])
    } else if 3 * width == 4 * height {
        cut(width / 4, |face| WIDE_CROSS[face])
    } else if 4 * width == 3 * height {
        cut(width / 3, |face| TALL_CROSS[face])
    } else {
        let side = width.div_ceil(4);
        flat.repaint([side, side, 6], Dimension::Cube, |at| look_at_panorama(flat, cube_direction(at, side)))
    }
}

/// The direction through a texel's centre, in which a sampler finds it again.
pub fn cube_direction(texel: UVec3, side: u32) -> Vec3 {
    let Vec2 { x: s, y: t } = (texel.truncate().as_vec2() + 0.5) * (2.0 / side as f32) - 1.0;
    let faces = [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]];
    Vec3::from(faces[texel.z as usize]).normalize()
}

/// A panorama has -z at its middle, +x to the right of that, and +y at its top.
pub fn panorama_direction(uv: Vec2) -> Vec3 {
    let (around, down) = ((uv.x - 0.5) * TAU, uv.y * PI);
    Vec3::new(down.sin() * around.sin(), down.cos(), -down.sin() * around.cos())
}

fn look_at_panorama(panorama: &Image, direction: Vec3) -> Vec4 {
    let [width, height, _] = panorama.size.map(|side| side as f32);
    let uv = Vec2::new(0.5 + direction.x.atan2(-direction.z) / TAU, direction.y.clamp(-1.0, 1.0).acos() / PI);
    let place = uv * Vec2::new(width, height) - 0.5;
    let (corner, weight) = (place.floor(), place - place.floor());
    let texel =
        |x: f32, y: f32| panorama.texel(x.rem_euclid(width) as u32, y.clamp(0.0, height - 1.0) as u32);
    let row = |y: f32| texel(corner.x, y).lerp(texel(corner.x + 1.0, y), weight.x);
    row(corner.y).lerp(row(corner.y + 1.0), weight.y)
}
