//! Moving pictures from files and cameras, which ffmpeg decodes in a process of its own.

pub mod camera;
pub mod ffmpeg;
mod film;

pub use film::{ENDINGS, Film, is_video};
