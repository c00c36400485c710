//! The keys that shaders read, by JavaScript's key codes.

use std::collections::{BTreeMap, BTreeSet};

use crate::picture::Picture;
use crate::texture::Image;

#[derive(Default)]
pub struct Keyboard {
    held: BTreeSet<u8>,
    /// Each with the steps that have ended since it went down.
    pressed: BTreeMap<u8, u64>,
    toggled: BTreeSet<u8>,
    /// Grows whenever the texture changes.
    pub revision: u64,
}

impl Keyboard {
    /// A key that repeats is pressed only once.
    pub fn set(&mut self, code: u8, down: bool) {
        if !down {
            self.held.remove(&code);
        } else if self.held.insert(code) {
            self.pressed.insert(code, 0);
            if !self.toggled.remove(&code) {
                self.toggled.insert(code);
            }
        }
        self.revision += 1;
    }

    /// A press lasts through the first step after it, so that a simulation sees it exactly once.
    pub fn advance(&mut self, steps: u64) {
        let before = self.pressed.len();
        self.pressed.retain(|_, age| {
            *age += steps;
            *age <= 1
        });
        self.revision += u64::from(self.pressed.len() != before);
    }

    pub fn has_presses(&self) -> bool {
        !self.pressed.is_empty()
    }

    /// Forgets all but what is held.
    pub fn restart(&mut self) {
        self.pressed.clear();
        self.toggled.clear();
        self.revision += 1;
    }

    /// Gives the keys that were held.
    pub fn let_go(&mut self) -> BTreeSet<u8> {
        self.revision += 1;
        std::mem::take(&mut self.held)
    }

    /// The top row comes first, and Shadertoy counts from the bottom.
    pub fn image(&self) -> Image {
        let pressed = self.pressed.keys().copied().collect();
        let rows: [&BTreeSet<u8>; 3] = [&self.toggled, &pressed, &self.held];
        let keys = rows.into_iter().flat_map(|row| (0..=u8::MAX).map(move |code| row.contains(&code)));
        let rgba = keys.flat_map(|is_on| if is_on { [u8::MAX; 4] } else { [0, 0, 0, u8::MAX] }).collect();
        Image { mipmaps: false, ..Image::from(Picture { size: [256, 3], rgba }) }
    }
}
