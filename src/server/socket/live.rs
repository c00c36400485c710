//! Keeps one client up to date with sound, drivers and mappings.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::messages::{FromServer, ValueChange};
use crate::control::Mapping;
use crate::params::{Drivers, Value};
use crate::playground::Sounding;
use crate::server::app::App;

/// These change at every step, and meters need not.
pub const PERIOD: Duration = Duration::from_millis(40);

/// What a client has been told.
#[derive(Default)]
pub struct Live {
    sounding: Option<Sounding>,
    mappings: Option<Arc<[Mapping]>>,
    /// By effect, for those that run and have drivers.
    driven: Option<BTreeMap<String, Driven>>,
}

struct Driven {
    drivers: Arc<Drivers>,
    set: Value,
    /// What the drivers make of `set`.
    values: Value,
}

impl Live {
    pub fn news(&mut self, app: &App, running: &[String]) -> Vec<FromServer> {
        let mut news = Vec::new();
        let (sounding, mappings) = (app.engine.sounding(), app.mapper.mappings());
        if self.sounding.replace(sounding.clone()).as_ref() != Some(&sounding) {
            let Sounding { signals, profile, is_tempo_set } = sounding;
            news.push(FromServer::Signals {
                signals,
                spectrum: profile,
                is_tempo_set,
                source: app.engine.audio(),
            });
        }
        if self.mappings.replace(mappings.clone()).is_none_or(|known| !Arc::ptr_eq(&known, &mappings)) {
            news.push(FromServer::Mappings { mappings });
        }
        news.extend(self.news_of_drivers(app, running));
        news
    }

    fn news_of_drivers(&mut self, app: &App, running: &[String]) -> Vec<FromServer> {
        let all = app.engine.values();
        let driven = |effect: &String| {
            let now = all.of(effect).filter(|now| !now.drivers.formulas.is_empty())?;
            let (drivers, set) = (now.drivers.clone(), now.values.clone());
            Some((effect.clone(), Driven { drivers, set, values: app.engine.driven(now) }))
        };
        let now: BTreeMap<_, _> = running.iter().filter_map(driven).collect();
        let before = self.driven.take().filter(|before| before.keys().eq(now.keys()));
        let all_are = |alike: fn(&Driven, &Driven) -> bool| {
            before.as_ref().is_some_and(|before| before.values().zip(now.values()).all(|(a, b)| alike(a, b)))
        };

        let mut news = Vec::new();
        if !all_are(|a, b| Arc::ptr_eq(&a.drivers, &b.drivers)) {
            let formulas =
                now.iter().map(|(effect, now)| (effect.clone(), now.drivers.formulas.clone().into()));
            news.push(FromServer::Drivers { drivers: formulas.collect() });
        }
        if !news.is_empty() || !all_are(|a, b| a.values.same(&b.values)) {
            let changes =
                now.iter().map(|(effect, now)| (effect.clone(), ValueChange::between(&now.set, &now.values)));
            news.push(FromServer::Driven { changes: changes.collect() });
        }
        self.driven = Some(now);
        news
    }
}
