//! What keys, the mouse and touches mean.

use glam::{UVec2, Vec2};
use winit::dpi::PhysicalPosition;
use winit::event::{MouseButton, MouseScrollDelta, TouchPhase, WindowEvent};
use winit::keyboard::{Key, ModifiersState, NamedKey};

use super::actions::Action;
use crate::scene::Pointer;

const ZOOM_PER_LINE: f32 = 1.1;
const PIXELS_PER_LINE: f32 = 40.0;

#[derive(Debug, PartialEq)]
pub enum Intent {
    Point(Pointer),
    Zoom { by: f32 },
    Act(Action),
    ToggleFullscreen,
    LeaveFullscreen,
}

#[derive(Default)]
pub struct InputReader {
    pointer: Pointer,
    modifiers: ModifiersState,
    /// The touch that moves the pointer. Others are ignored until it ends.
    finger: Option<u64>,
}

impl InputReader {
    /// The picture is as large as fits in the middle of the window, whose size is in the event's physical pixels.
    pub fn read(
        &mut self,
        event: &WindowEvent,
        window: [u32; 2],
        picture: [u32; 2],
        shader_reads_keys: bool,
    ) -> Option<Intent> {
        let [window, picture] = [window, picture].map(|size| UVec2::from(size).max(UVec2::ONE).as_vec2());
        let shown = picture * (window / picture).min_element();
        let within = |at: &PhysicalPosition<f64>| {
            ((Vec2::new(at.x as f32, at.y as f32) - (window - shown) / 2.0) / shown).to_array()
        };
        match event {
            WindowEvent::CursorMoved { position, .. } => self.point(within(position), self.pointer.down),
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                self.point(self.pointer.position, state.is_pressed())
            }
            // The release will go to another window.
            WindowEvent::Focused(false) => self.point(self.pointer.position, false),
            WindowEvent::Touch(touch) if self.finger.is_none_or(|finger| finger == touch.id) => {
                let down = matches!(touch.phase, TouchPhase::Started | TouchPhase::Moved);
                self.finger = down.then_some(touch.id);
                self.point(within(&touch.location), down)
            }
            WindowEvent::MouseWheel { delta, .. } => zoom(ZOOM_PER_LINE.powf(match delta {
                MouseScrollDelta::LineDelta(_, lines) => *lines,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_LINE,
            })),
            WindowEvent::PinchGesture { delta, .. } => zoom(delta.exp() as f32),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.modifiers = modifiers.state();
                None
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() => {
                let intent = shortcut(&event.logical_key, self.modifiers, shader_reads_keys)?;
                (!event.repeat || intent == Intent::Act(Action::Step)).then_some(intent)
            }
            _ => None,
        }
    }

    fn point(&mut self, position: [f32; 2], down: bool) -> Option<Intent> {
        let pointer = Pointer { position, down };
        (std::mem::replace(&mut self.pointer, pointer) != pointer).then_some(Intent::Point(pointer))
    }
}

fn zoom(by: f32) -> Option<Intent> {
    by.is_normal().then_some(Intent::Zoom { by })
}

fn shortcut(key: &Key, modifiers: ModifiersState, shader_reads_keys: bool) -> Option<Intent> {
    let needs_control = shader_reads_keys && !matches!(key, Key::Named(NamedKey::F11 | NamedKey::Escape));
    // Otherwise these belong to the desktop.
    if modifiers.control_key() != needs_control || modifiers.alt_key() || modifiers.super_key() {
        return None;
    }
    Some(match key.as_ref() {
        Key::Named(NamedKey::Space) => Intent::Act(Action::TogglePause),
        Key::Character(".") => Intent::Act(Action::Step),
        Key::Character("r" | "R") => Intent::Act(Action::Reset),
        Key::Character("n" | "N") | Key::Named(NamedKey::Tab) => {
            Intent::Act(Action::Switch { backward: modifiers.shift_key() })
        }
        Key::Character("s" | "S") => Intent::Act(Action::Screenshot),
        Key::Character("f" | "F") | Key::Named(NamedKey::F11) => Intent::ToggleFullscreen,
        Key::Named(NamedKey::Escape) => Intent::LeaveFullscreen,
        _ => return None,
    })
}
