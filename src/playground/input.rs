//! An image or a mesh that an effect's values name. It keeps its last good content until the next is whole.

use indexmap::IndexMap;

use super::job::{Content, Loading, Request};
use crate::diagnostic::Diagnostic;
use crate::effect::Plan;
use crate::params::Value;
use crate::scene;
use crate::texture::Source;

/// The input that holds the mesh. No image can have this name, since it is no identifier.
const MESH: &str = "the mesh";

pub struct Input {
    pub request: Request,
    pub loading: Loading,
    pub content: Option<Content>,
    /// What stands in while there is no content.
    pub blank: Content,
    /// Set while the effect that it names is on its way.
    awaits_effect: bool,
    problem: Option<Diagnostic>,
}

/// Brings the inputs in line with what a plan and its values ask for.
pub fn follow(inputs: &mut IndexMap<String, Input>, plan: &Plan, values: &Value) {
    let images = plan.images(values).map(|(resource, image)| (resource.name.as_str(), Request::Image(image)));
    let mesh = scene::wanted_mesh(&plan.scenes, values).map(|name| (MESH, Request::Mesh(name)));
    let requests: Vec<_> = images.chain(mesh).collect();
    inputs.retain(|name, _| requests.iter().any(|(asked, _)| asked == name));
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
        match self.named_effect() {
            Some(_) => self.loading.cancel(),
            None => self.loading.restart(),
        }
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

    pub fn take(&mut self, loaded: Result<Content, Diagnostic>) {
        self.problem = loaded.map(|content| self.content = Some(content)).err();
    }

    /// Takes the state of the effect that it names: `None` while that loads. Says whether anything changed.
    pub fn offer(&mut self, effect: Option<Result<String, Diagnostic>>) -> bool {
        let state = |input: &Self| {
            (input.awaits_effect, input.shown_effect() == input.named_effect(), input.problem.clone())
        };
        let before = state(self);
        self.awaits_effect = effect.is_none() && self.shown_effect() != self.named_effect();
        if let Some(effect) = effect {
            self.take(effect.map(Content::Effect));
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
            Some(Content::Image(image)) => image.bytes() as u64,
            Some(Content::Effect(_)) | None => 0,
        }
    }
}
