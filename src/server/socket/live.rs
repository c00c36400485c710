//! Keeps one client up to date with sound, drivers and mappings.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::messages::{Change, FromServer};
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
    /// By effect, for those that run and have drivers: those, and the values that they gave.
    drivers: BTreeMap<String, (Arc<Drivers>, Value)>,
    has_told_drivers: bool,
}

impl Live {
    pub fn news(&mut self, app: &App, running: &[String]) -> Vec<FromServer> {
        let mut news = Vec::new();
        let (sounding, mappings) = (app.engine.sounding(), app.desk.mappings().borrow().clone());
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

        let all = app.engine.values();
        let snapshots = running.iter().filter_map(|effect| Some((effect, all.of(effect)?)));
        let snapshots: Vec<_> = snapshots.filter(|(_, now)| !now.drivers.formulas.is_empty()).collect();
        let now = snapshots
            .iter()
            .map(|&(effect, now)| (effect.clone(), (now.drivers.clone(), app.engine.driven(now))));
        let before = std::mem::replace(&mut self.drivers, now.collect());
        let pairs = || before.values().zip(self.drivers.values());
        let are_new = !std::mem::replace(&mut self.has_told_drivers, true)
            || !before.keys().eq(self.drivers.keys())
            || pairs().any(|(before, now)| !Arc::ptr_eq(&before.0, &now.0));
        if are_new {
            let drivers =
                snapshots.iter().map(|&(effect, now)| (effect.clone(), now.drivers.formulas.clone().into()));
            news.push(FromServer::Drivers { drivers: drivers.collect() });
        }
        if are_new || pairs().any(|(before, now)| !before.1.same(&now.1)) {
            let changes = snapshots.iter().map(|&(effect, now)| {
                (effect.clone(), Change::between(&now.values, &self.drivers[effect].1))
            });
            news.push(FromServer::Driven { changes: changes.collect() });
        }
        news
    }
}
