//! One effect's values: its defaults, under the config, under what was set live, on their way through transitions.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Map, Value as Json};

use super::drivers::{EVERY, edited_drivers, layered, respelt, without_item};
use super::layers::{Layer, Preset};
use super::shown::Shown;
use super::snapshot::no_such_effect;
use super::update::{Place, not_found};
use super::{
    Drivers, Error, Formulas, Gate, Method, Misfit, Schema, Snapshot, Transition, Update, Value, Written,
    agree, gate, path,
};

#[derive(Clone, Default)]
pub struct Layers {
    pub config: Layer,
    pub live: Layer,
    /// The last default that each parameter had, even if it has vanished since.
    seen_defaults: HashMap<String, Value>,
    /// Until a schema is confirmed or retracted: the defaults from before it, and the live values that it has cleared.
    unconfirmed: Option<(HashMap<String, Value>, Layer)>,
    /// `None` until the effect loads, and while its files are gone.
    loaded: Option<Loaded>,
    /// All that the effect held before live values were replaced, until the store takes it.
    pub replaced: Option<Preset>,
}

#[derive(Clone)]
struct Loaded {
    schema: Arc<Schema>,
    gate: Gate,
    /// The defaults under the config.
    base: Value,
    /// The schema's drivers under the config's.
    base_drivers: Formulas,
    /// What is shown once every transition has ended.
    destination: Value,
    shown: Shown,
    drivers: Arc<Drivers>,
}

impl Layers {
    pub fn snapshot(&self) -> Option<Snapshot> {
        let Loaded { schema, shown, destination, base, base_drivers, drivers, .. } = self.loaded.as_ref()?;
        Some(Snapshot {
            schema: schema.clone(),
            values: shown.values().clone(),
            destination: destination.clone(),
            base: base.clone(),
            base_drivers: base_drivers.clone(),
            in_transition: shown.is_moving(),
            drivers: drivers.clone(),
            live_drivers: self.live.drivers.clone(),
        })
    }

    pub fn withdraw(&mut self) {
        self.loaded = None;
    }

    /// Says whether live values were cleared.
    pub fn declare(&mut self, schema: Arc<Schema>, gate: Gate) -> bool {
        let (defaults, mut cleared) =
            self.unconfirmed.take().unwrap_or_else(|| (self.seen_defaults.clone(), Layer::default()));
        let before = self.live.clone();
        let has_cleared = self.take_schema(schema, gate);
        cleared.fill_from(&before.lacking_in(&self.live));
        self.unconfirmed = Some((defaults, cleared));
        has_cleared
    }

    pub fn confirm(&mut self) {
        self.unconfirmed = None;
    }

    /// The next `declare` then brings the schema from before.
    pub fn retract(&mut self) {
        if let Some((defaults, cleared)) = self.unconfirmed.take() {
            self.seen_defaults = defaults;
            self.live.fill_from(&cleared);
            self.resolve();
        }
    }

    fn take_schema(&mut self, schema: Arc<Schema>, gate: Gate) -> bool {
        let edited = self.edited_defaults(&schema);
        let has_new_drivers = self.yield_to_edited_drivers(&schema);
        let all_fit = self.config.misfits.is_empty() && self.live.misfits.is_empty();
        match &mut self.loaded {
            Some(loaded) => {
                // Most saves leave the parameters alone, and need not pay for checking thousands of holes again.
                let is_alike = all_fit && edited.is_empty() && loaded.schema.is_alike(&schema);
                loaded.schema = schema;
                loaded.gate = gate;
                if is_alike && (loaded.gate)(&loaded.destination).is_ok() {
                    return false;
                }
            }
            None => {
                let base = schema.default_value();
                let (destination, shown) = (base.clone(), Shown::new(base.clone()));
                self.loaded = Some(Loaded {
                    schema,
                    gate,
                    base,
                    base_drivers: Arc::default(),
                    destination,
                    shown,
                    drivers: Arc::default(),
                });
                self.resolve();
            }
        }
        self.clear_live(&edited) || has_new_drivers
    }

    /// Whoever edits a `@drive`, in a shader or the config, wants to see it. Says whether that took a live driver's place.
    fn yield_to_edited_drivers(&mut self, schema: &Schema) -> bool {
        let Some(loaded) = self.loaded.as_ref().filter(|_| !self.live.drivers.is_empty()) else {
            return false;
        };
        let edited = edited_drivers(&loaded.base_drivers, &layered(schema, &[&self.config.drivers]));
        let held = self.preset();
        let count = self.live.drivers.len();
        Arc::make_mut(&mut self.live.drivers).retain(|at, _| !edited.contains_key(at));
        self.note_replaced(held);
        self.live.drivers.len() < count
    }

    /// The paths whose written default is not the one last seen.
    fn edited_defaults(&mut self, schema: &Schema) -> Vec<String> {
        let mut edited = Vec::new();
        for (at, leaf) in schema.leaves("") {
            let seen = self.seen_defaults.entry(at.clone()).or_insert_with(|| leaf.default_value());
            if let Some(default) = &leaf.default
                && !agree(&std::mem::replace(seen, default.clone()).json(), &default.json())
            {
                edited.push(at);
            }
        }
        edited
    }

    /// Says whether live values were cleared. The first config of a run clears none.
    pub fn configure(&mut self, config: &Json, is_first: bool) -> bool {
        let older = std::mem::replace(&mut self.config, Layer::from_patch(config));
        let schema = self.loaded.as_ref().filter(|_| !is_first).map(|loaded| loaded.schema.clone());
        let has_new_drivers = schema.is_some_and(|schema| self.yield_to_edited_drivers(&schema));
        self.resolve_base();
        self.clear_live(&if is_first { Vec::new() } else { self.config.changed_since(&older) })
            || has_new_drivers
    }

    fn clear_live(&mut self, paths: &[String]) -> bool {
        let before = self.preset();
        let cleared = paths.iter().filter(|at| self.live.clear(at)).count() > 0;
        self.resolve();
        if cleared {
            self.note_replaced(before);
        }
        cleared
    }

    fn preset(&self) -> Option<Preset> {
        let drivers = self.live.drivers.clone();
        self.loaded.as_ref().map(|loaded| Preset { values: loaded.destination.clone(), drivers })
    }

    fn note_replaced(&mut self, before: Option<Preset>) {
        let differs = |before: &Preset| self.preset().is_some_and(|now| now != *before);
        self.replaced = before.filter(differs).or(self.replaced.take());
    }

    fn set_drivers(&mut self, live: Formulas) {
        self.live.drivers = live;
        if let Some(loaded) = &mut self.loaded {
            self.live.drivers = Arc::new(respelt(&loaded.schema, &self.live.drivers));
            loaded.drivers =
                Arc::new(Drivers::compile(&loaded.schema, &[&self.config.drivers, &self.live.drivers]));
        }
    }

    pub fn drive(&mut self, effect: &str, at: &str, formula: &Json) -> Result<(), Error> {
        let loaded = self.loaded.as_mut().ok_or_else(|| no_such_effect(effect))?;
        let (at, mut live) = (loaded.schema.driver_path(at), Map::clone(&self.live.drivers));
        let asked: Map<_, _> = match formula {
            // What the shader or the config has there is turned off too.
            Json::Null => {
                let inherited = loaded.base_drivers.keys().filter(|other| path::is_within(other, &at));
                inherited.map(|other| (other.clone(), Json::Null)).collect()
            }
            Json::Object(all) if at.is_empty() => respelt(&loaded.schema, all),
            _ if at.is_empty() => {
                return Err(Misfit::new("", "expected an object of formulas by their paths").refusal(effect));
            }
            _ => {
                let found = Place::find(
                    &loaded.schema,
                    &loaded.destination,
                    &loaded.base,
                    at.split(EVERY).next().unwrap_or(&at),
                );
                found.map_err(|misfit| not_found(effect, misfit))?;
                [(at.clone(), formula.clone())].into_iter().collect()
            }
        };
        live.retain(|other, _| !path::is_within(other, &at) || asked.contains_key(other));
        live.extend(asked.clone());
        let live = Arc::new(live);
        let drivers = Drivers::compile(&loaded.schema, &[&self.config.drivers, &live]);
        if let Some(misfit) = drivers.misfits.iter().find(|misfit| asked.contains_key(&misfit.path)) {
            return Err(misfit.clone().refusal(effect));
        }
        loaded.drivers = Arc::new(drivers);
        self.live.drivers = live;
        Ok(())
    }

    fn resolve_base(&mut self) {
        if let Some(Loaded { schema, gate, base, base_drivers, .. }) = &mut self.loaded {
            *base_drivers = Arc::new(layered(schema, &[&self.config.drivers]));
            *base = self.config.lay_over(&schema.default_value(), schema, gate);
        }
    }

    /// Works the values out again from the layers.
    pub fn resolve(&mut self) {
        self.resolve_base();
        if let Some(Loaded { schema, gate, base, destination, shown, .. }) = &mut self.loaded {
            *destination = self.live.lay_over(base, schema, gate);
            shown.resume(destination);
        }
        self.set_drivers(self.live.drivers.clone());
    }

    pub fn replace(
        &mut self,
        effect: &str,
        values: &Json,
        over: Option<Transition>,
    ) -> Result<Vec<Misfit>, Error> {
        let before = self.preset();
        let loaded = self.loaded.as_mut().ok_or_else(|| no_such_effect(effect))?;
        if !values.is_object() {
            return Err(Misfit::new("", "a preset's values must be an object").refusal(effect));
        }
        let mut preset = Layer::from_patch(values);
        let destination = preset.lay_over(&loaded.base, &loaded.schema, &loaded.gate);
        self.live = preset.fitted(&destination);
        loaded.destination = destination;
        loaded.shown.follow(&loaded.destination, "", &loaded.schema, over);
        self.set_drivers(preset.drivers.clone());
        self.note_replaced(before);
        let drivers = self.loaded.iter().flat_map(|loaded| &loaded.drivers.misfits);
        preset.misfits.extend(drivers.filter(|misfit| self.live.drivers.contains_key(&misfit.path)).cloned());
        Ok(preset.misfits)
    }

    pub fn write(&mut self, effect: &str, update: &Update) -> Result<Written, Error> {
        let loaded = self.loaded.as_mut().ok_or_else(|| no_such_effect(effect))?;
        let refusal = |misfit: Misfit| misfit.refusal(effect);
        let schema = loaded.schema.clone();
        let place = Place::find(&schema, &loaded.destination, &loaded.base, &update.path);
        let place = place.map_err(|misfit| not_found(effect, misfit))?;
        let (place, index) = match update.method {
            Method::Post => place.append().map(|(place, index)| (place, Some(index))).map_err(refusal)?,
            _ => (place, None),
        };
        let removal = place.item_of.as_ref().filter(|_| update.method == Method::Delete);

        let mut after = loaded.destination.clone();
        let value = if let Some((list, index)) = removal {
            after.remove(list, *index);
            place.value.clone()
        } else {
            let value = place.updated(update).map_err(refusal)?;
            after.set(&place.path, value.clone());
            value
        };
        gate::admit(&loaded.gate, &schema, &loaded.destination, &after).map_err(refusal)?;
        let before = Preset {
            values: std::mem::replace(&mut loaded.destination, after),
            drivers: self.live.drivers.clone(),
        };

        let Loaded { shown, destination, .. } = loaded;
        match (removal, update.method) {
            (Some((list, index)), _) => shown.remove_item(list, *index),
            (_, Method::Patch) => {
                for (leaf, _) in path::leaves("", &update.value) {
                    if let Some(schema) = place.schema.at(path::segments(&leaf)) {
                        shown.follow(destination, &path::join(&place.path, &leaf), schema, update.transition);
                    }
                }
            }
            _ => shown.follow(destination, &place.path, &place.schema, update.transition),
        }
        let mut has_reset = record(&mut self.live, &loaded.destination, &place, update);
        match removal {
            _ if before.drivers.is_empty() => {}
            Some((list, index)) => self.set_drivers(without_item(&before.drivers, list, *index)),
            None if update.method == Method::Delete && place.path.is_empty() => {
                self.set_drivers(Formulas::default());
                has_reset = true;
            }
            None => {}
        }
        if has_reset {
            self.note_replaced(Some(before));
        }
        Ok(Written { value, index })
    }

    pub fn advance(&mut self, seconds: f64) {
        if let Some(loaded) = &mut self.loaded {
            loaded.shown.advance(seconds);
        }
    }
}

/// Notes in the live layer what an update wrote. Says whether it reset any live value.
fn record(live: &mut Layer, values: &Value, place: &Place, update: &Update) -> bool {
    let keep = |live: &mut Layer, at: &str| {
        if let Some(value) = values.get(at) {
            live.set(at, value);
        }
    };
    if let Some(container) = &place.container {
        keep(live, container);
        return false;
    }
    let json = if update.method == Method::Delete { &Json::Null } else { &update.value };
    let mut has_reset = update.method == Method::Put && json.is_object() && live.clear(&place.path);
    for (leaf, json) in path::leaves(&place.path, json) {
        if json.is_null() { has_reset |= live.clear(&leaf) } else { keep(live, &leaf) }
    }
    // Only a reset of its own, or of everything, counts: a script that PUTs a group every frame loses nothing.
    has_reset && (json.is_null() || place.path.is_empty())
}
