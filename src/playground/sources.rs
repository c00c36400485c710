//! The sources that move: sound, keys, the camera and videos, on their way to the inputs that name them.

use std::sync::Arc;

use super::Playground;
use super::input::{Input, Present};
use super::job::FrameJob;
use crate::diagnostic::{Diagnostic, Location};
use crate::texture::{Image, Source};

const NO_CAMERA: &str = "this effect reads the camera, and none is open";
const HOW_TO_SEE: &str = "give `cutwater run` the flag `--camera`";

impl Playground {
    /// From now on, `see` is called.
    pub fn expect_camera(&mut self) {
        self.camera.is_on = true;
        self.revision += 1;
    }

    /// Takes the camera's latest picture, or why there is none. A paused clock keeps the one that it has.
    pub fn see(&mut self, seen: Result<Image, String>) {
        let problem = seen.as_ref().err().cloned();
        self.revision += u64::from(problem != self.camera.problem);
        self.camera.problem = problem;
        if let Ok(image) = seen
            && (self.clock.is_running() || self.camera.image.is_none())
        {
            self.camera.image = Some(image);
            self.camera.revision += 1;
            self.has_changes |= self.reads(&Source::Camera);
        }
    }

    /// Whether an effect that is shown, or about to be, has that source in a texture.
    pub fn reads(&self, source: &Source) -> bool {
        self.wanted_inputs().any(|input| input.source() == Some(source))
    }

    pub(super) fn wanted_inputs(&self) -> impl Iterator<Item = &Input> {
        self.wanted
            .iter()
            .filter_map(|effect| self.instances.get(effect))
            .flat_map(|instance| instance.inputs.values())
    }

    /// Brings their textures up to date.
    pub(super) fn show_sources(&mut self) {
        let present = Present {
            clock: &self.clock,
            hearing: &self.hearing,
            keyboard: &self.keyboard,
            camera: &self.camera,
        };
        for effect in &self.wanted {
            let Some(instance) = self.instances.get_mut(effect) else { continue };
            instance.inputs.values_mut().for_each(|input| input.show(&present));
        }
    }

    pub(super) fn take_frame(&mut self, frame: FrameJob, image: Result<Arc<Image>, Diagnostic>) {
        let instance = self.instances.get_mut(&frame.effect);
        let Some(input) = instance.and_then(|instance| instance.inputs.get_mut(&frame.input)) else { return };
        // Nearly every frame leaves the lists as they are.
        self.revision += u64::from(image.is_err() || input.is_loading());
        self.has_changes |= input.take_frame(&frame, image, self.clock.time());
    }

    /// Whether a video is behind a clock that is paused or stepped. One that runs waits for no decoder.
    pub(super) fn awaits_frames(&self) -> bool {
        (!self.clock.is_running() || self.clock.owed_until().is_some())
            && self.wanted_inputs().any(|input| input.lacks_frames(self.clock.time()))
    }

    pub(super) fn camera_warnings(&self) -> Vec<Diagnostic> {
        if self.camera.is_on {
            let place = Location::of_file(&Source::Camera.to_string());
            let warn = |problem: &String| place.warning(format!("waiting for the camera: {problem}"));
            return self.camera.problem.iter().map(warn).collect();
        }
        let is_camera = |input: &Input| input.source() == Some(&Source::Camera);
        let instances = self.shown().into_iter().map(|effect| &self.instances[effect]);
        let blind = instances.filter(|instance| instance.inputs.values().any(is_camera));
        blind
            .map(|instance| Diagnostic {
                effect: instance.file.name.clone(),
                ..Location::of_file(&instance.file.path).warning(NO_CAMERA).note(HOW_TO_SEE)
            })
            .collect()
    }
}
