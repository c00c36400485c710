//! An image or a mesh that an effect's values name. It keeps its last good content until the next is whole.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Clock;
use super::hearing::Hearing;
use super::job::{Content, Decoded, FrameJob, Loading, Request};
use super::keyboard::Keyboard;
use super::video_frames::VideoFrames;
use crate::diagnostic::Diagnostic;
use crate::effect::Plan;
use crate::params::Value;
use crate::scene;
use crate::sound::Playhead;
use crate::texture::{Image, SoundView, Source};

/// The input that holds the mesh. No image can have this name, since it is no identifier.
const MESH: &str = "the mesh";

pub struct Input {
    pub request: Request,
    pub loading: Loading,
    pub content: Option<Content>,
    /// What stands in while there is no content.
    pub blank: Content,
    /// For a sound file.
    playhead: Option<Playhead>,
    /// For a video file.
    frames: Option<VideoFrames>,
    /// Which moment of a source that moves the content shows.
    moment: Option<u64>,
    /// Set while the effect that it names is on its way.
    awaits_effect: bool,
    problem: Option<Diagnostic>,
}

/// What the camera gives. It is no command, since no recording could hold it.
#[derive(Default)]
pub struct CameraFeed {
    pub is_on: bool,
    pub image: Option<Image>,
    /// Grows with each image.
    pub revision: u64,
    pub problem: Option<String>,
}

/// All that the sources that move depend on.
pub struct Present<'a> {
    pub clock: &'a Clock,
    pub hearing: &'a Hearing,
    pub keyboard: &'a Keyboard,
    pub camera: &'a CameraFeed,
}

/// Brings the inputs in line with what a plan and its values ask for, and says whether that changed any.
pub fn follow(inputs: &mut IndexMap<String, Input>, plan: &Plan, values: &Value, keeps_others: bool) -> bool {
    let images = plan.images(values).map(|(resource, image)| (resource.name.as_str(), Request::Image(image)));
    let mesh = scene::wanted_mesh(&plan.scenes, values).map(|name| (MESH, Request::Mesh(name)));
    let requests: Vec<_> = images.chain(mesh).collect();
    let count = inputs.len();
    inputs.retain(|name, _| keeps_others || requests.iter().any(|(asked, _)| asked == name));
    let mut has_changed = inputs.len() != count;
    for (name, request) in requests {
        match inputs.get_mut(name) {
            Some(input) if input.request == request => continue,
            Some(input) => input.ask_for(request),
            None => drop(inputs.insert(name.to_owned(), Input::new(request))),
        }
        has_changed = true;
    }
    has_changed
}

impl Input {
    fn new(request: Request) -> Self {
        let mut input = Self {
            request: request.clone(),
            loading: Loading::default(),
            content: None,
            blank: request.blank(),
            playhead: None,
            frames: None,
            moment: None,
            awaits_effect: false,
            problem: None,
        };
        input.ask_for(request);
        input
    }

    fn ask_for(&mut self, request: Request) {
        // Content of another shape could not be bound, not even for the time being.
        if let (Request::Image(before), Request::Image(now)) = (&self.request, &request)
            && before.dimension != now.dimension
        {
            self.content = None;
        }
        self.blank = request.blank();
        self.request = request;
        self.awaits_effect = false;
        self.moment = None;
        self.frames = None;
        let is_live = matches!(self.source(), Some(Source::Audio(_) | Source::Keyboard | Source::Camera));
        if is_live || self.named_effect().is_some() {
            self.playhead = None;
            self.loading.cancel();
        } else {
            self.loading.restart();
        }
        if is_live {
            self.problem = None;
        }
    }

    pub fn source(&self) -> Option<&Source> {
        if let Request::Image(image) = &self.request { Some(&image.source) } else { None }
    }

    /// The texture of what is heard that it names.
    pub fn sound_view(&self) -> Option<SoundView> {
        if let Some(Source::Audio(view)) = self.source() { Some(*view) } else { None }
    }

    pub fn plays_file(&self) -> bool {
        self.playhead.is_some() || self.frames.is_some()
    }

    /// Shows its source as that is now, if it is one that moves.
    pub fn show(&mut self, Present { clock, hearing, keyboard, camera }: &Present) {
        let Request::Image(request) = &self.request else { return };
        if let Some(frame) = self.frames.as_ref().and_then(|frames| frames.at(clock.time())) {
            self.content = Some(Content::Image(frame.clone()));
        }
        let mut is_new = |moment| self.moment.replace(moment) != Some(moment);
        let image = match (&request.source, &mut self.playhead) {
            (Source::Audio(view), _) if is_new(hearing.revision) => Some(hearing.spectra.image(*view)),
            (Source::Keyboard, _) if is_new(keyboard.revision) => Some(keyboard.image()),
            (Source::Camera, _) if is_new(camera.revision) => camera.image.clone(),
            (_, Some(playhead)) if is_new(clock.step()) => {
                Some(playhead.at(clock.step()).image(SoundView::Shadertoy))
            }
            _ => return,
        };
        self.content = image.and_then(|image| request.fit(image).ok()).map(Arc::new).map(Content::Image);
    }

    pub fn lacks_frames(&self, time: f64) -> bool {
        self.frames.as_ref().is_some_and(|frames| frames.lacks(time).is_some())
    }

    /// The frame of its video that is to be decoded now.
    pub fn start_frame(&mut self, effect: &str, name: &str, time: f64) -> Option<FrameJob> {
        let (Request::Image(request), Some(frames)) = (&self.request, &mut self.frames) else { return None };
        let (number, video) = (frames.start(time)?, frames.video.clone());
        Some(FrameJob {
            effect: effect.to_owned(),
            input: name.to_owned(),
            request: request.clone(),
            video,
            number,
        })
    }

    /// Says whether the picture has been waiting for it. A frame that comes too late is still the best there is.
    pub fn take_frame(&mut self, frame: &FrameJob, image: Result<Arc<Image>, Diagnostic>, time: f64) -> bool {
        let Some(frames) = self.frames.as_mut().filter(|frames| Arc::ptr_eq(&frames.video, &frame.video))
        else {
            return false;
        };
        let is_late = frames.at(time).is_none();
        match image {
            Ok(image) => {
                if is_late {
                    self.content = Some(Content::Image(image.clone()));
                }
                frames.take(frame.number, image, time);
            }
            Err(problem) => {
                self.frames = None;
                self.problem = Some(problem);
            }
        }
        is_late
    }

    pub fn named_effect(&self) -> Option<&str> {
        match &self.request {
            Request::Image(image) if let Source::Effect(effect) = &image.source => Some(effect),
            _ => None,
        }
    }

    pub fn shown_effect(&self) -> Option<&str> {
        if let Some(Content::Effect(effect)) = &self.content { Some(effect) } else { None }
    }

    pub fn is_loading(&self) -> bool {
        self.awaits_effect
            || self.loading.is_outstanding()
            || self.frames.as_ref().is_some_and(VideoFrames::is_empty)
    }

    pub fn take(&mut self, loaded: Result<Decoded, Diagnostic>) {
        self.problem = loaded.as_ref().err().cloned();
        self.moment = None;
        let Ok(decoded) = loaded else { return };
        self.playhead = None;
        self.frames = None;
        match decoded {
            Decoded::Still(content) => self.content = Some(content),
            Decoded::Track(track) => self.playhead = Some(Playhead::new(track)),
            Decoded::Video(video) => self.frames = Some(VideoFrames::new(video)),
        }
    }

    /// Takes the state of the effect that it names: `None` while that loads. Says whether anything changed.
    pub fn offer(&mut self, effect: Option<Result<String, Diagnostic>>) -> bool {
        let state = |input: &Self| {
            (input.awaits_effect, input.shown_effect() == input.named_effect(), input.problem.clone())
        };
        let before = state(self);
        self.awaits_effect = effect.is_none() && self.shown_effect() != self.named_effect();
        if let Some(effect) = effect {
            self.take(effect.map(|effect| Decoded::Still(Content::Effect(effect))));
        }
        state(self) != before
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        match &self.content {
            Some(Content::Mesh(model)) if self.problem.is_none() => model.warnings(),
            _ => self.problem.iter().cloned().collect(),
        }
    }

    pub fn bytes(&self) -> u64 {
        match &self.content {
            Some(Content::Mesh(model)) => model.bytes() as u64,
            Some(Content::Image(image)) => {
                (self.frames.as_ref().map_or(image.bytes(), VideoFrames::bytes)
                    + self.playhead.as_ref().map_or(0, Playhead::bytes)) as u64
            }
            Some(Content::Effect(_)) | None => 0,
        }
    }
}
