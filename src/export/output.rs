//! What the name of an output says about it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A GIF counts time in hundredths of a second, and browsers slow a frame of one down to ten.
pub const MAX_GIF_FPS: f64 = 50.0;

/// Each is named for its files' ending.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = RenderFormat)]
pub enum Format {
    Png,
    Jpg,
    Exr,
    Mp4,
    Webm,
    Mov,
    Gif,
}

impl Format {
    pub fn file_name(self, stem: &str) -> String {
        format!("{stem}.{}", format!("{self:?}").to_lowercase())
    }

    pub(super) fn is_video(self) -> bool {
        !matches!(self, Self::Png | Self::Jpg | Self::Exr)
    }

    pub(super) fn can_hold_alpha(self) -> bool {
        matches!(self, Self::Png | Self::Exr | Self::Webm | Self::Mov)
    }
}

/// A file, or stills numbered by a `%d`, `%04d` or `####` in their name.
#[derive(Clone, Debug)]
pub struct Output {
    name: String,
    pub(super) format: Format,
    number: Option<Number>,
}

#[derive(Clone, Debug)]
struct Number {
    span: Range<usize>,
    digits: usize,
}

impl Number {
    /// The last placeholder in `name` from the byte `start` on.
    fn find(name: &str, start: usize) -> Option<Self> {
        let printf = name.rmatch_indices('%').find_map(|(at, _)| {
            let (width, _) = name[at + 1..].split_once('d')?;
            let digits = if width.is_empty() { 0 } else { width.parse::<u8>().ok()? };
            Some(Self { span: at..at + width.len() + 2, digits: digits.into() })
        });
        let hashes = name.rfind("##").map(|at| name[..at].trim_end_matches('#').len()..at + 2);
        let hashes = hashes.map(|span| Self { digits: span.len(), span });
        printf.into_iter().chain(hashes).find(|number| number.span.start >= start)
    }
}

impl FromStr for Output {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let ending = name.rsplit_once('.').unwrap_or_default().1.to_lowercase().replace("jpeg", "jpg");
        let format: Format = serde_json::from_value(ending.into())
            .map_err(|_| "the name must end in .png, .jpg, .exr, .mp4, .webm, .mov or .gif")?;
        let file_start = name.rfind(std::path::is_separator).map_or(0, |separator| separator + 1);
        let number = Number::find(name, file_start).filter(|_| !format.is_video());
        Ok(Self { name: name.to_owned(), format, number })
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl Output {
    pub fn holds_many_frames(&self) -> bool {
        self.number.is_some() || self.format.is_video()
    }

    pub fn holds_sound(&self) -> bool {
        self.format.is_video() && self.format != Format::Gif
    }

    pub fn usual_fps(&self) -> f64 {
        if self.format == Format::Gif { MAX_GIF_FPS } else { 60.0 }
    }

    pub(super) fn path(&self, frame: u64) -> PathBuf {
        let mut name = self.name.clone();
        if let Some(Number { span, digits }) = self.number.clone() {
            name.replace_range(span, &format!("{frame:0digits$}"));
        }
        name.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_frame_number_goes_in_the_file_name() {
        for (pattern, twelfth) in [
            ("out/%04d.png", "out/0012.png"),
            ("é%d.JPG", "é12.JPG"),
            ("shot.#####.exr", "shot.00012.exr"),
            ("100% done %3d.png", "100% done 012.png"),
            ("take #2.png", "take #2.png"),
            ("%d/a.png", "%d/a.png"),
            ("%04d.mp4", "%04d.mp4"),
        ] {
            assert_eq!(pattern.parse::<Output>().unwrap().path(12), PathBuf::from(twelfth));
        }
    }
}
