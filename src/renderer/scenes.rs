//! The CPU side of a running effect.

use crate::diagnostic::Diagnostics;
use crate::effect::Plan;
use crate::scene::{Feed, Moment, Scene, SceneKind};

type Running = (&'static SceneKind, Box<dyn Scene>);

#[derive(Default)]
pub struct Scenes {
    pub running: Vec<Running>,
    pub feed: Feed,
    /// During a trial: the feed from before it, and the scenes that it has replaced, the earliest first.
    set_aside: Option<(Feed, Vec<Running>)>,
}

impl Scenes {
    /// Runs the scenes that a plan asks for, keeping those that already run. Says whether any is new.
    pub fn follow(&mut self, plan: &Plan) -> bool {
        let mut old = std::mem::take(&mut self.running);
        let mut any_new = false;
        for &kind in &plan.scenes {
            let kept = old.extract_if(.., |(known, _)| known.name == kind.name).next();
            any_new |= kept.is_none();
            self.running.push(kept.unwrap_or_else(|| (kind, (kind.create)())));
        }
        self.retire(old);
        any_new
    }

    pub fn restart(&mut self) {
        let fresh = self.running.iter().map(|&(kind, _)| (kind, (kind.create)())).collect();
        let old = std::mem::replace(&mut self.running, fresh);
        self.retire(old);
    }

    fn retire(&mut self, scenes: Vec<Running>) {
        if let Some((_, retired)) = &mut self.set_aside {
            retired.extend(scenes);
        }
    }

    pub fn begin_trial(&mut self) {
        self.set_aside = Some((self.feed.clone(), Vec::new()));
    }

    /// With the plan from before the trial, brings back the scenes that ran then.
    pub fn end_trial(&mut self, back_to: Option<&Plan>) {
        if let Some(((feed, retired), plan)) = self.set_aside.take().zip(back_to) {
            self.feed = feed;
            self.running.splice(..0, retired);
            self.follow(plan);
        }
    }

    /// Says whether anything that passes read has changed. Between steps, scenes that are moving are left alone.
    pub fn update(&mut self, now: Moment, is_between_steps: bool) -> bool {
        let revision = self.feed.revision();
        for (_, scene) in
            self.running.iter_mut().filter(|(_, scene)| !(is_between_steps && scene.is_moving()))
        {
            scene.update(now, &mut self.feed);
        }
        self.feed.revision() != revision
    }

    pub fn are_moving(&self) -> bool {
        self.running.iter().any(|(_, scene)| scene.is_moving())
    }

    pub fn diagnostics(&self) -> Diagnostics {
        self.running.iter().flat_map(|(_, scene)| scene.diagnostics()).collect()
    }

    pub fn status(&self) -> serde_json::Map<String, serde_json::Value> {
        self.running
            .iter()
            .filter_map(|(kind, scene)| Some((kind.name.to_owned(), scene.status()?)))
            .collect()
    }
}
