//! Keeps the balls circulating.

use glam::Vec2;

use super::params::{BallParams, Drain, Spout};
use super::pool::Pool;

#[derive(Default)]
pub struct Pump {
    /// How far the last row has come from the spout.
    travelled: f32,
}

impl Pump {
    /// Fills the stream, first with balls that the pool is short of, and then with those in the drain.
    pub fn run(&mut self, pool: &mut Pool, params: &BallParams) {
        let velocity = Vec2::from(params.spout.velocity).clamp_length_max(pool.top_speed());
        let mut drained = in_drain(pool, params.drain).into_iter();
        for site in self.stream(pool, params.spout, velocity) {
            if pool.balls().len() < params.count {
                pool.add(site, velocity);
            } else if let Some(index) = drained.next() {
                pool.place(index, site, velocity);
            }
        }
    }

    /// The free places in the rows that leave the spout during one step.
    fn stream(&mut self, pool: &Pool, spout: Spout, velocity: Vec2) -> Vec<Vec2> {
        let (along, speed) = velocity.normalize_and_length();
        let spacing = pool.spacing();
        let columns = (spout.width / spacing).ceil();
        let mut sites = Vec::new();
        self.travelled = self.travelled.min(spacing) + speed * pool.step_length();
        while self.travelled > spacing {
            self.travelled -= spacing;
            let middle = Vec2::from(spout.position) + along * self.travelled;
            let row = (0..columns as u32).map(|column| column as f32 - (columns - 1.0) / 2.0);
            sites.extend(row.map(|offset| middle + along.perp() * offset * spacing));
        }
        sites.retain(|&site| pool.has_room(site));
        sites
    }
}

/// The indices of the balls that the drain reaches. Their order is as good as random, so no hollow forms.
fn in_drain(pool: &Pool, drain: Drain) -> Vec<usize> {
    let reached =
        |&index: &usize| pool.balls()[index].position.distance(drain.position.into()) < drain.radius;
    (0..pool.balls().len()).filter(reached).collect()
}
