//! One message from a controller, turned into one command.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value as Json, json};
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::ControlAddress;
use super::route::Route;
use crate::engine::{ClockChange, Engine, Error};
use crate::params::{Ease, Kind, Method, Schema, Transition, Update, Value, is_equal};
use crate::playground::{Command, rehearse};

/// What 0 to 1 spans where neither the mapping nor a parameter gives a range.
const UNIT: [f64; 2] = [0.0, 1.0];
const SPEEDS: [f64; 2] = [0.0, 2.0];
const TIMES: [f64; 2] = [0.0, 60.0];
const TEMPOS: [f64; 2] = [60.0, 187.0];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    /// Left out of a request, it is the next control that moves.
    #[schema(value_type = Option<String>, example = "midi:1/cc/7")]
    pub from: Option<ControlAddress>,
    /// A path of the API.
    #[schema(example = "params/cut/fill_percent")]
    #[serde(deserialize_with = "api_path")]
    pub to: String,
    /// What the control's two ends stand for, in place of the parameter's range.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    /// Sent at each press, in place of the control's position.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "even_null")]
    pub value: Option<Json>,
    /// Each press goes to the other end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub toggle: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub over: Option<f64>,
    #[schema(inline)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ease: Option<Ease>,
}

fn api_path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let path = String::deserialize(deserializer)?;
    let path = path.trim_matches('/').trim_start_matches("api/");
    Route::of(path).map(|_| path.to_owned()).map_err(serde::de::Error::custom)
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

/// What a control has done.
pub struct Movement<'a> {
    /// From 0 to 1: one, or several from a pad.
    pub positions: &'a [f64],
    pub is_press: bool,
}

impl Mapping {
    /// Whether it would work just now, at both ends of its control.
    pub fn check(&self, engine: &Engine) -> anyhow::Result<()> {
        Transition::requested(self.over, self.ease).map_err(Error::from)?;
        let fader = Self { toggle: false, ..self.clone() };
        for end in UNIT {
            if let Some(command) = fader.command(&Movement { positions: &[end], is_press: true }, engine)? {
                rehearse(command, &engine.values())?;
            }
        }
        Ok(())
    }

    /// Whether they are the same but for how numbers are written, which a client's JSON does not keep.
    pub fn is_like(&self, other: &Self) -> bool {
        self.from == other.from && is_equal(&json!(self), &json!(other))
    }

    /// Follows an effect to its new name.
    pub fn rename_effect(&mut self, old: &str, new: &str) {
        let (route, rest) = Update::split_address(&self.to);
        let as_value = |effect: &str| match route {
            "active" => Some(json!(effect)),
            "params" => Some(json!(format!("effect:{effect}"))),
            _ => None,
        };
        if self.value == as_value(old) {
            self.value = as_value(new);
        }
        if ["params", "drivers", "presets", "active"].contains(&route) && Update::split_address(rest).0 == old
        {
            self.to = format!("{route}/{}", rest.replacen(old, new, 1));
        }
    }

    /// Nothing for a button that is let go.
    pub fn command(&self, movement: &Movement, engine: &Engine) -> anyhow::Result<Option<Command>> {
        let route = Route::of(&self.to).map_err(Error::Invalid)?;
        if !movement.is_press && (!route.is_continuous() || self.value.is_some() || self.toggle) {
            return Ok(None);
        }
        let (over, ease, clock) = (self.over, self.ease, engine.clock());
        let needs =
            |what: &str| Error::Invalid(format!("a mapping to `{}` needs a `value`: {what}", self.to));
        let number = |usual: [f64; 2], now: f64| match &self.value {
            Some(value) => value.as_f64().ok_or_else(|| needs("a number")),
            None => Ok(self.follow(movement.positions[0], usual, now)),
        };
        let set_clock = |paused, speed, time| Command::Clock(ClockChange { paused, speed, time, wrap: None });
        let loaded = |effect: &str| match engine.values().of(effect) {
            Some(_) => Ok(effect.to_owned()),
            None => Err(engine.why_not_running(effect)),
        };
        Ok(Some(match route {
            Route::Parameter { effect, path } => {
                let effect = loaded(effect)?;
                let follow = |schema: &Schema, now: Value| self.moved(movement, schema, &now);
                let moved =
                    engine.values().inspect_destination(&effect, path, follow).map_err(Error::from)?;
                let value = self.value.clone().or(moved).ok_or_else(|| needs("what to set it to"))?;
                Command::Update { effect, method: Method::Patch, path: path.to_owned(), value, over, ease }
            }
            Route::Driver { effect, path } => {
                let formula = self.value.clone().ok_or_else(|| needs("a formula, or null"))?;
                Command::Drive { effect: loaded(effect)?, path: path.to_owned(), formula }
            }
            Route::Preset { effect, name } => {
                let (effect, history) = (loaded(effect)?, &engine.autosave().history);
                // OSC is read on the threads that answer requests, which must not wait for the disk.
                let values = block_in_place(|| history.preset(engine.project(), &effect, name))?;
                Command::Preset { effect, values: values.into(), over, ease }
            }
            Route::Active { effect } => {
                let named = self.value.as_ref().and_then(Json::as_str).or(effect);
                let effect = loaded(named.ok_or_else(|| needs("an effect's name"))?)?;
                Command::Switch { effect, over, ease }
            }
            Route::Clock => {
                let change = self.value.as_ref().and_then(|value| ClockChange::deserialize(value).ok());
                Command::Clock(change.ok_or_else(|| needs(r#"a change, such as {"paused": true}"#))?)
            }
            Route::Paused => {
                let is_on = || number(UNIT, f64::from(u8::from(clock.paused))).map(|number| number >= 0.5);
                let paused = self.value.as_ref().and_then(Json::as_bool).map_or_else(is_on, Ok)?;
                set_clock(Some(paused), None, None)
            }
            Route::Speed => set_clock(None, Some(number(SPEEDS, clock.speed)?), None),
            Route::Time => set_clock(None, None, Some(number(TIMES, clock.time)?)),
            Route::Step => Command::Step { frames: 1 },
            Route::Reset => Command::Reset,
            Route::Tempo => {
                Command::Tempo { bpm: Some(number(TEMPOS, engine.sounding().signals.beat.bpm)?), beats: None }
            }
            Route::Tap => Command::Tap,
        }))
    }

    /// The number that a position stands for, where `now` is what it would replace.
    fn follow(&self, position: f64, usual: [f64; 2], now: f64) -> f64 {
        let [from, to] = self.range.unwrap_or(usual);
        match self.toggle {
            true if (now - to).abs() < (now - from).abs() => from,
            true => to,
            false => from + (to - from) * position.clamp(0.0, 1.0),
        }
    }

    /// A parameter's new value, if a position can stand for one. A vector's further components stay as they are.
    fn moved(&self, Movement { positions, .. }: &Movement, schema: &Schema, now: &Value) -> Option<Json> {
        let number = schema.kind.number().unwrap_or_default();
        let follow = |position: f64, now: f64| self.follow(position, span(&schema.kind), now);
        Some(match (&schema.kind, now) {
            (Kind::Number(_), _) => json!(number.clamp(follow(positions[0], now.number()?))),
            (Kind::Toggle, _) => json!(follow(positions[0], now.number()?) >= 0.5),
            (Kind::Choice(names), _) => {
                json!(names.get(follow(positions[0], now.number()?).round() as usize).or(names.last()))
            }
            (_, Value::Vector(parts)) => {
                let part = |(index, now): (usize, &f64)| {
                    positions.get(index).map_or(*now, |at| number.clamp(follow(*at, *now)))
                };
                parts.iter().enumerate().map(part).collect()
            }
            _ => return None,
        })
    }

    /// Where a fader would have to be to give what its parameter is set to.
    pub fn positions(&self, schema: &Schema, now: &Value) -> Vec<f64> {
        let [from, to] = self.range.unwrap_or(span(&schema.kind));
        now.numbers()
            .into_iter()
            .map(|number| if from == to { 0.0 } else { (number - from) / (to - from) })
            .collect()
    }

    /// The effect and the path of the parameter that follows the control, if one does.
    pub fn parameter(&self) -> Option<(&str, &str)> {
        match Route::of(&self.to) {
            Ok(Route::Parameter { effect, path }) if self.value.is_none() => Some((effect, path)),
            _ => None,
        }
    }
}

fn span(kind: &Kind) -> [f64; 2] {
    match kind {
        Kind::Choice(names) => [0.0, names.len() as f64 - 1.0],
        _ => kind.number().and_then(|number| number.range).unwrap_or(UNIT),
    }
}
