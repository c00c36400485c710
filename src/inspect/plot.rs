//! What a look inside gives: a picture, its numbers, and how to read them.

use std::fmt;

use serde::Serialize;

use crate::diagnostic::Location;
use crate::picture::{Picture, RawPicture};

/// What a probe saw at each pixel or thread.
pub struct Plot {
    pub legend: Legend,
    pub picture: Picture,
    pub raw: RawPicture,
}

/// How to read a plot.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Legend {
    /// The variable or the expression that was watched.
    #[serde(flatten)]
    pub location: Option<Location>,
    #[serde(rename = "type")]
    pub type_name: String,
    pub pass: String,
    /// Whether the picture shows a compute pass's threads in a row, wrapped into lines.
    pub by_thread: bool,
    pub size: [u32; 2],
    /// The least and the greatest finite number seen.
    pub range: Option<[f32; 2]>,
    /// The numbers at the two ends of the picture's scale.
    pub scale: [f32; 2],
    pub palette: Palette,
    /// How many of the picture's pixels have a NaN, have an infinity, and were never reached.
    pub nan: usize,
    pub infinite: usize,
    pub unreached: usize,
}

/// The code and its range, on one line.
impl fmt::Display for Legend {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(Location { source, column, length, .. }) = &self.location {
            let code = source.chars().skip(column.saturating_sub(1) as usize).take(*length as usize);
            write!(f, "{}: ", code.collect::<String>())?;
        }
        match self.range.map(|ends| ends.map(|end| format!("{end:.2e}").parse().unwrap_or(end))) {
            Some([least, most]) => write!(f, "{least} to {most}"),
            None => write!(f, "no value"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Palette {
    /// Grey above zero, and blue below it.
    #[default]
    Signed,
    /// Grey, in equal steps for equal ratios.
    Logarithmic,
    /// The first three components as red, green and blue.
    Channels,
    Heat,
}
