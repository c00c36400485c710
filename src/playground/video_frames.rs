//! A video on the clock: the frame that shows now, and the few that come next. Each is a job.

use std::sync::Arc;

use crate::scene::STEP;
use crate::texture::Image;
use crate::video::VideoFile;

/// In seconds. A step must find its frame there already, and a second step's time absorbs a slow one.
const AHEAD: f64 = 2.0 * STEP;

pub struct VideoFrames {
    pub video: Arc<VideoFile>,
    /// By their numbers.
    frames: Vec<(u64, Arc<Image>)>,
    is_decoding: bool,
}

impl VideoFrames {
    pub fn new(video: Arc<VideoFile>) -> Self {
        Self { video, frames: Vec::new(), is_decoding: false }
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub fn at(&self, time: f64) -> Option<&Arc<Image>> {
        self.frame(self.video.numbers(time, time).next()?)
    }

    fn frame(&self, number: u64) -> Option<&Arc<Image>> {
        self.frames.iter().find(|(known, _)| *known == number).map(|(_, image)| image)
    }

    /// The first frame that it needs and does not have.
    pub fn lacks(&self, time: f64) -> Option<u64> {
        self.video.numbers(time, time + AHEAD).find(|number| self.frame(*number).is_none())
    }

    /// The frame for which a job is to start now.
    pub fn start(&mut self, time: f64) -> Option<u64> {
        let number = self.lacks(time).filter(|_| !self.is_decoding)?;
        self.is_decoding = true;
        Some(number)
    }

    pub fn take(&mut self, number: u64, image: Arc<Image>, time: f64) {
        self.is_decoding = false;
        self.frames
            .retain(|(known, _)| self.video.numbers(time, time + AHEAD).any(|needed| needed == *known));
        self.frames.push((number, image));
    }

    pub fn bytes(&self) -> usize {
        self.frames.iter().map(|(_, image)| image.bytes()).sum()
    }
}
