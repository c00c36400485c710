//! Which effects are needed, what their values ask to have loaded, and what the others may keep.

use std::sync::Arc;

use super::input;
use super::instance::{Instance, Readiness};
use super::{Content, Error, Playground};
use crate::diagnostic::Location;
use crate::params::{Gate, Store};
use crate::texture::{Dimension, Source};

/// Idle effects keep their simulations and inputs within these. The one shown last always does.
const MAX_IDLE_EFFECTS: usize = 16;
const MAX_IDLE_BYTES: u64 = 512 << 20;

/// Effects in a chain of one inside the next.
const MAX_DEPTH: usize = 16;

impl Playground {
    pub(super) fn follow_wanted(&mut self) {
        let asked = self.layers.effects().chain(self.switches.iter().map(|switch| switch.effect.as_str()));
        let (asked, mut wanted): (Vec<_>, _) = (asked.map(str::to_owned).collect(), Vec::new());
        self.untried.clear();
        for effect in asked {
            self.want(&effect, &mut Vec::new(), &mut wanted);
        }
        if wanted == self.wanted {
            return;
        }
        let before = std::mem::replace(&mut self.wanted, wanted);
        self.idle.retain(|effect| !self.wanted.contains(effect));
        for effect in before {
            if !self.wanted.contains(&effect) {
                self.declare(&effect, false);
                self.idle.insert(0, effect);
            }
        }
        self.release_idle();
        // One whose files are gone was listed only for as long as it ran.
        if self.effects_to_load == super::Scope::All {
            self.listing.refresh();
        }
        self.has_changes = true;
        self.revision += 1;
    }

    /// Adds an effect to `wanted`, after those inside it. `outer` has those that it is inside of.
    fn want(&mut self, effect: &str, outer: &mut Vec<String>, wanted: &mut Vec<String>) {
        let is_seen = wanted.iter().chain(&*outer).any(|seen| seen == effect);
        let Some(instance) = self.instances.get_mut(effect).filter(|_| !is_seen) else { return };
        instance.require();
        if instance.promote() {
            self.has_changes = true;
            self.revision += 1;
        }
        // An idle effect shows its candidate's controls, and keeps them on its way to the picture.
        let is_shown = self.shown().contains(&effect);
        self.declare(effect, is_shown);

        let instance = &mut self.instances[effect];
        let plan = instance.current(is_shown).map(|version| version.plan.clone());
        if let Some((plan, snapshot)) = plan.zip(self.store.snapshot(effect)) {
            // The version before may yet come back, and then needs what it showed.
            let is_on_trial = instance.last_good.is_some() || instance.candidate.is_some();
            self.revision +=
                u64::from(input::follow(&mut instance.inputs, &plan, &snapshot.values, is_on_trial));
        }
        outer.push(effect.to_owned());
        for index in 0..self.instances[effect].inputs.len() {
            // A refusal leaves an input as it was, and this one may have been shown in a shorter chain.
            if outer.len() >= MAX_DEPTH {
                self.instances[effect].inputs[index]
                    .content
                    .take_if(|shown| matches!(shown, Content::Effect(_)));
            }
            if let Some(inner) = self.instances[effect].inputs[index].named_effect().map(str::to_owned) {
                self.offer(&inner, index, outer, wanted);
            }
            if let Some(inner) = self.instances[effect].inputs[index].shown_effect().map(str::to_owned) {
                self.want(&inner, outer, wanted);
            }
        }
        wanted.extend(outer.pop());
    }

    /// Tells an input of the last of `outer` how the effect that it names is doing.
    fn offer(&mut self, inner: &str, input: usize, outer: &mut Vec<String>, wanted: &mut Vec<String>) {
        let effect = outer.last().expect("an input belongs to an effect").clone();
        let (name, asked) = self.instances[&effect].inputs.get_index(input).expect("the caller counts them");
        let is_held = self.instances[&effect].held.contains(name);
        let is_flat =
            matches!(&asked.request, super::Request::Image(image) if image.dimension == Dimension::Flat);
        let refusal = match self.instances.get(inner) {
            _ if !is_flat => Some(format!("`{name}` is not a 2D texture, so it cannot show an effect")),
            _ if outer.iter().any(|outer| outer == inner) => Some(circle(inner, &effect)),
            _ if outer.len() >= MAX_DEPTH => {
                Some(format!("`{inner}` cannot be shown: effects go at most {MAX_DEPTH} deep"))
            }
            None => Some(self.why_not_running(inner).to_string()),
            Some(_) => None,
        };
        let state = refusal.map(Err).or_else(|| {
            self.want(inner, outer, wanted);
            let instance = &self.instances[inner];
            match instance.readiness() {
                Readiness::Loading => None,
                Readiness::Broken => Some(Err(format!("`{inner}` does not load, so it cannot be shown"))),
                Readiness::Ready if is_held => None,
                Readiness::Ready if instance.running.as_ref().is_some_and(|version| version.is_proven) => {
                    Some(Ok(inner.to_owned()))
                }
                Readiness::Ready
                    if instance.trouble.is_some() && instance.has_failed_with(self.store.snapshot(inner)) =>
                {
                    Some(Err(format!("`{inner}` cannot be drawn, so it cannot be shown")))
                }
                Readiness::Ready => {
                    self.untried.extend(instance.playable().map(|_| inner.to_owned()));
                    None
                }
            }
        });
        let instance = &mut self.instances[&effect];
        let place = Location::of_file(&instance.file.path);
        if instance.inputs[input].offer(state.map(|state| state.map_err(|reason| place.error(reason)))) {
            self.has_changes = true;
            self.revision += 1;
        }
    }

    /// Why `outer` may not be set to show `inner`.
    pub(super) fn why_not_inside(&self, store: &Store, inner: &str, outer: &str) -> Option<String> {
        if !self.instances.contains_key(inner) {
            return Some(Error::unknown_effect(inner, self.instances.keys().map(String::as_str)).to_string());
        }
        let mut reached = vec![inner.to_owned()];
        let mut next = 0;
        while let Some(effect) = reached.get(next) {
            let plan = self.instances.get(effect).and_then(Instance::newest).map(|version| &version.plan);
            for (_, image) in
                plan.zip(store.snapshot(effect)).iter().flat_map(|(plan, now)| plan.images(&now.values))
            {
                if let Source::Effect(further) = image.source
                    && !reached.contains(&further)
                {
                    reached.push(further);
                }
            }
            next += 1;
        }
        reached.iter().any(|effect| effect == outer).then(|| circle(inner, outer))
    }

    /// The effects in the picture, each after those inside it.
    pub fn shown(&self) -> Vec<&str> {
        let mut shown = Vec::new();
        self.layers.effects().for_each(|effect| self.gather(effect, &mut Vec::new(), &mut shown));
        shown
    }

    pub(super) fn gather<'a>(&'a self, effect: &'a str, outer: &mut Vec<&'a str>, found: &mut Vec<&'a str>) {
        let is_seen = found.contains(&effect) || outer.contains(&effect);
        let Some(instance) = self.instances.get(effect).filter(|_| !is_seen) else { return };
        outer.push(effect);
        for inner in instance.inputs.values().filter_map(input::Input::shown_effect) {
            self.gather(inner, outer, found);
        }
        found.extend(outer.pop());
    }

    /// Gives the store the schema of an effect's current version, with a gate that refuses values whose resources
    /// this GPU cannot hold.
    pub(super) fn declare(&mut self, effect: &str, is_shown: bool) {
        let max_buffer = self.gpu().map_or(u64::MAX, |gpu| gpu.max_buffer());
        let Some(instance) = self.instances.get_mut(effect) else { return };
        let declared = instance.declared.as_ref().map(|(id, _)| *id);
        let Some(version) = instance.current(is_shown).filter(|version| Some(version.id) != declared) else {
            return;
        };
        let (plan, size) = (version.plan.clone(), self.size);
        let schema = plan.schema.clone();
        let gate: Gate = Arc::new(move |values| plan.admits(values, size, max_buffer));
        let is_fallback = Some(version.id) < declared;
        instance.declared = Some((version.id, version.texts.clone()));
        if is_fallback {
            self.store.retract(effect);
        }
        self.store.declare(effect, schema, gate);
        self.record_texts(effect);
        if is_fallback {
            self.record_values(effect);
        }
        self.revision += 1;
    }

    /// Has the effects that were shown longest ago give up their memory. They start afresh when next shown.
    pub(super) fn release_idle(&mut self) {
        self.idle.retain(|effect| self.instances.contains_key(effect));
        let mut total = 0;
        let fits = |effect: &&String| {
            let instance = &self.instances[*effect];
            total += instance.idle_bytes + instance.inputs.values().map(input::Input::bytes).sum::<u64>();
            total <= MAX_IDLE_BYTES
        };
        let kept = self.idle.iter().take(MAX_IDLE_EFFECTS).take_while(fits).count().max(1);
        for effect in self.idle.split_off(kept.min(self.idle.len())) {
            let instance = &mut self.instances[&effect];
            instance.drop_builds();
            instance.inputs.clear();
            instance.idle_bytes = 0;
            self.has_changes = true;
        }
    }

    pub(super) fn hold(&mut self, effect: &str, input: String, done: bool) {
        if let Some(instance) = self.instances.get_mut(effect) {
            instance.held.retain(|held| *held != input);
            instance.held.extend((!done).then_some(input));
        }
    }
}

fn circle(inner: &str, outer: &str) -> String {
    match inner == outer {
        true => format!("`{outer}` cannot show itself; feedback belongs in `[[step]]`"),
        false => format!("`{inner}` already shows `{outer}`, so this would be a circle"),
    }
}
