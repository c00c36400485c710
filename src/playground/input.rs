//! An image or a mesh that an effect's values name. It keeps its last good content until the next is whole.

use std::sync::Arc;

use indexmap::IndexMap;

use super::job::{Content, Decoded, Loading, Request};
use crate::diagnostic::Diagnostic;
use crate::effect::Plan;
use crate::params::Value;
use crate::scene;
use crate::sound::{Playhead, Spectra};
use crate::texture::{self, SoundView, Source};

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
    /// Which moment of a sound the content shows.
    moment: Option<u64>,
    /// Set while the effect that it names is on its way.
    awaits_effect: bool,
    problem: Option<Diagnostic>,
}

/// Brings the inputs in line with what a plan and its values ask for.
pub fn follow(inputs: &mut IndexMap<String, Input>, plan: &Plan, values: &Value, keeps_others: bool) {
    let images = plan.images(values).map(|(resource, image)| (resource.name.as_str(), Request::Image(image)));
    let mesh = scene::wanted_mesh(&plan.scenes, values).map(|name| (MESH, Request::Mesh(name)));
    let requests: Vec<_> = images.chain(mesh).collect();
    inputs.retain(|name, _| keeps_others || requests.iter().any(|(asked, _)| asked == name));
    for (name, request) in requests {
        match inputs.get_mut(name) {
            Some(input) if input.request == request => {}
            Some(input) => input.ask_for(request),
            None => drop(inputs.insert(name.to_owned(), Input::new(request))),
        }
    }
}

impl Input {
    fn new(request: Request) -> Self {
        let mut input = Self {
            request: request.clone(),
            loading: Loading::default(),
            content: None,
            blank: request.blank(),
            playhead: None,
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
        if self.named_effect().is_some() || self.sound_view().is_some() {
            self.playhead = None;
            self.loading.cancel();
        } else {
            self.loading.restart();
        }
        if self.sound_view().is_some() {
            self.problem = None;
        }
    }

    /// The texture of what is heard that it names.
    pub fn sound_view(&self) -> Option<SoundView> {
        match self.request {
            Request::Image(texture::Request { source: Source::Audio(view), .. }) => Some(view),
            _ => None,
        }
    }

    pub fn plays_track(&self) -> bool {
        self.playhead.is_some()
    }

    /// Shows what is heard, which has changed `revision` times, or else its own file at the clock's step.
    pub fn show_sound(&mut self, heard: &Spectra, revision: u64, step: u64) {
        let (view, moment) = self.sound_view().map_or((None, step), |view| (Some(view), revision));
        let (Request::Image(request), true) = (&self.request, self.moment != Some(moment)) else { return };
        let image = match (view, &mut self.playhead) {
            (Some(view), _) => heard.image(view),
            (None, Some(playhead)) => playhead.at(step).image(SoundView::Shadertoy),
            (None, None) => return,
        };
        self.moment = Some(moment);
        self.content = request.fit(image).ok().map(|image| Content::Image(Arc::new(image)));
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
        self.awaits_effect || self.loading.is_outstanding()
    }

    pub fn take(&mut self, loaded: Result<Decoded, Diagnostic>) {
        self.problem = loaded.as_ref().err().cloned();
        self.moment = None;
        match loaded {
            Ok(Decoded::Still(content)) => (self.content, self.playhead) = (Some(content), None),
            Ok(Decoded::Track(track)) => self.playhead = Some(Playhead::new(track)),
            Err(_) => {}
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

    pub fn diagnostic(&self) -> Option<Diagnostic> {
        match &self.content {
            Some(Content::Mesh(model)) if self.problem.is_none() => model.warning(),
            _ => self.problem.clone(),
        }
    }

    pub fn bytes(&self) -> u64 {
        match &self.content {
            Some(Content::Mesh(model)) => model.bytes() as u64,
            Some(Content::Image(image)) => {
                (image.bytes() + self.playhead.as_ref().map_or(0, Playhead::bytes)) as u64
            }
            Some(Content::Effect(_)) | None => 0,
        }
    }
}
