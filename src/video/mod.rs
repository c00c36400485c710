//! Moving pictures from files and cameras, which ffmpeg decodes in a process of its own.

pub mod camera;
pub mod ffmpeg;
mod file;

pub use file::{ENDINGS, VideoFile, is_video};
