//! Images from files, at the precision that they were saved with.

use super::{Dimension, Image, Texels};
use crate::files::{FileError, Files};
use crate::picture;

const MAX_FILE_BYTES: u64 = 256 << 20;

/// How Shadertoy's volumes begin.
const VOLUME_MARK: &[u8] = b"BIN";

pub fn read(path: &str, dimension: Dimension, files: &dyn Files) -> Result<Image, String> {
    let image = read_one(path, files)?;
    match path.rsplit_once('.') {
        Some((stem, ending)) if dimension == Dimension::Cube && image.size[0] == image.size[1] => {
            with_other_faces(image, &[1, 2, 3, 4, 5].map(|face| format!("{stem}_{face}.{ending}")), files)
        }
        _ => Ok(image),
    }
}

fn read_one(path: &str, files: &dyn Files) -> Result<Image, String> {
    let file = files.read(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
    if file.starts_with(VOLUME_MARK) {
        return volume(&file);
    }
    picture::decode(path, &file).map(Image::from)
}

/// Shadertoy keeps a cube map in six files. A square with none of the others beside it is left as it is.
fn with_other_faces(first: Image, others: &[String], files: &dyn Files) -> Result<Image, String> {
    if others.iter().all(|path| matches!(files.read(path, 0), Err(FileError::Missing(_)))) {
        return Ok(first);
    }
    let [side, ..] = first.size;
    let mut faces = vec![first];
    for path in others {
        let face = read_one(path, files).map_err(|reason| format!("for the face `{path}`: {reason}"))?;
        if face.size != faces[0].size {
            return Err(format!("the face `{path}` is not {side}x{side}, as the first is"));
        }
        faces.push(face);
    }
    faces[0].repaint([side, side, 6], Dimension::Cube, |at| faces[at.z as usize].texel(at.x, at.y))
}

/// Five little-endian words (the mark, three sides and the number of channels), then a byte for each channel.
fn volume(file: &[u8]) -> Result<Image, String> {
    let damaged = "the volume is damaged, or has more than eight bits";
    let (header, channels) = file.split_at_checked(20).ok_or(damaged)?;
    let [_, width, height, depth, count] = bytemuck::pod_read_unaligned::<[u32; 5]>(header).map(u32::from_le);
    Dimension::Volume
        .check_size([width, height, depth])
        .map_err(|reason| format!("the volume is {reason}"))?;
    let is_whole = (1..=4).contains(&count) && channels.len() == (width * height * depth * count) as usize;
    if !is_whole || channels.is_empty() {
        return Err(damaged.into());
    }
    let texels = channels.chunks(count as usize).flat_map(|given| {
        let mut texel = [0, 0, 0, u8::MAX];
        texel[..given.len()].copy_from_slice(given);
        texel
    });
    Ok(Image::new([width, height, depth], Dimension::Volume, Texels::Bytes(texels.collect())))
}
