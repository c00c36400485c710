//! One channel of a target as a grey picture or as numbers, so that depth or coverage in alpha can be seen.

use crate::inspect::mark_not_finite;
use crate::picture::{Picture, RawPicture};
use crate::server::problem::Problem;

#[derive(Clone, Copy, serde::Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    R,
    G,
    B,
    A,
}

impl Channel {
    /// Stretched from black at its least finite value to white at its greatest. One that is the same
    /// everywhere is shown as it is.
    pub fn of(self, raw: &RawPicture) -> Result<Picture, Problem> {
        if self as usize >= raw.channels {
            return Err(Problem::invalid(format!(
                "channel: this target has only `{}`",
                &"rgba"[..raw.channels]
            )));
        }
        let values = raw.values.chunks_exact(raw.channels).map(|pixel| f64::from(pixel[self as usize]));
        let finite = values.clone().filter(|value| value.is_finite());
        let (least, most) =
            finite.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)));
        let (black, white) = if least < most { (least, most) } else { (0.0, 1.0) };
        let greys = values.map(|value| ((value - black) / (white - black) * 255.0).round() as u8);
        let mut picture =
            Picture { size: raw.size, rgba: greys.flat_map(|grey| [grey, grey, grey, 255]).collect() };
        mark_not_finite(
            &mut picture,
            raw.values.chunks_exact(raw.channels).map(|pixel| &pixel[self as usize..][..1]),
        );
        Ok(picture)
    }
}

/// The last channel at the centre of each cell of a grid over the picture, row by row.
pub fn samples(raw: &RawPicture, [columns, rows]: [u32; 2]) -> impl Iterator<Item = f32> {
    let [width, height] = raw.size;
    let centre = |cell: u32, cells: u32, side: u32| ((2 * cell + 1) * side / (2 * cells)) as usize;
    (0..rows * columns).map(move |cell| {
        let (x, y) = (centre(cell % columns, columns, width), centre(cell / columns, rows, height));
        raw.values[(y * width as usize + x + 1) * raw.channels - 1]
    })
}
