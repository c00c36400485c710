//! Keys on their way to a shader, which knows them by JavaScript's key codes.

use std::collections::HashMap;

use winit::event::{KeyEvent, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::playground::Command;

/// Keys whose codes follow one another, each run with its first.
#[rustfmt::skip]
const RUNS: &[(u8, &[KeyCode])] = {
    use KeyCode::*;
    &[
        (8, &[Backspace, Tab]),
        (13, &[Enter]),
        (13, &[NumpadEnter]),
        (16, &[ShiftLeft, ControlLeft, AltLeft, Pause, CapsLock]),
        (16, &[ShiftRight, ControlRight, AltRight]),
        (27, &[Escape]),
        (32, &[Space, PageUp, PageDown, End, Home, ArrowLeft, ArrowUp, ArrowRight, ArrowDown]),
        (45, &[Insert, Delete]),
        (48, &[Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]),
        (65, &[KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM]),
        (78, &[KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ]),
        (96, &[Numpad0, Numpad1, Numpad2, Numpad3, Numpad4, Numpad5, Numpad6, Numpad7, Numpad8, Numpad9]),
        (106, &[NumpadMultiply, NumpadAdd, NumpadComma, NumpadSubtract, NumpadDecimal, NumpadDivide]),
        (112, &[F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]),
        (186, &[Semicolon, Equal, Comma, Minus, Period, Slash, Backquote]),
        (219, &[BracketLeft, Backslash, BracketRight, Quote]),
    ]
};

#[derive(Default)]
pub struct HeldKeys {
    /// Each with the code that it went down as.
    held: HashMap<PhysicalKey, u8>,
}

impl HeldKeys {
    /// A key is let go even if the shader no longer `takes_presses`.
    pub fn read(&mut self, event: &WindowEvent, takes_presses: bool) -> Vec<Command> {
        let release = |code| Command::Key { code, down: false };
        match event {
            // The releases will go to another window.
            WindowEvent::Focused(false) => self.held.drain().map(|(_, code)| release(code)).collect(),
            WindowEvent::KeyboardInput { event, .. } if !event.state.is_pressed() => {
                self.held.remove(&event.physical_key).map(release).into_iter().collect()
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if takes_presses
                    && !event.repeat
                    && let Some(code) = code_of(event) =>
            {
                self.held.insert(event.physical_key, code);
                vec![Command::Key { code, down: true }]
            }
            _ => Vec::new(),
        }
    }
}

/// As in a browser, a Latin letter counts wherever the layout puts it, and any other key by its place.
fn code_of(event: &KeyEvent) -> Option<u8> {
    match event.logical_key.to_text().map(str::as_bytes) {
        Some([letter]) if letter.is_ascii_alphabetic() => Some(letter.to_ascii_uppercase()),
        _ => RUNS.iter().find_map(|(first, keys)| {
            Some(first + keys.iter().position(|key| event.physical_key == *key)? as u8)
        }),
    }
}
