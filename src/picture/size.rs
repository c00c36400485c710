//! The sizes that a picture can have.

/// The longest side of a picture, target or image.
pub const MAX_SIDE: u32 = 8192;

/// `size`, if a picture can have it.
pub fn check_size(size: [u32; 2]) -> Result<[u32; 2], String> {
    let fits = size.iter().all(|side| (1..=MAX_SIDE).contains(side));
    fits.then_some(size)
        .ok_or_else(|| format!("{}x{}: each side must be from 1 to {MAX_SIDE}", size[0], size[1]))
}

/// A size written as `1280x720`.
pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok();
    let size =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    check_size(size.ok_or("expected a width and a height, such as 1280x720")?)
}
