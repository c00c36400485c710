//! Thousands of rapier2d balls in a tank, which a pump keeps moving from a drain to a spout.

mod crowd;
mod pool;
mod pump;

use serde::Deserialize;

use super::physics::{Hand, Stage, VIEW_SIZE, View};
use super::{Feed, Kind, Moment, Scene, VIEW};
use crate::params::Value;
use pool::Pool;
use pump::{Drain, Pump, Spout};

const BALLS: &str = "balls";
const BALL_COUNT: &str = "ball_count";

pub const KIND: Kind = Kind {
    name: "balls",
    params: concat!(include_str!("params.toml"), include_str!("../physics/params.toml")),
    numbers: &[VIEW, VIEW_SIZE, BALL_COUNT],
    buffers: &[BALLS],
    create: || Box::<Balls>::default(),
    gesture: None,
};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
struct Settings {
    count: usize,
    radius: f32,
    friction: f32,
    restitution: f32,
    spout: Spout,
    drain: Drain,
    stir: Stir,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
struct Stir {
    radius: f32,
    grip: f32,
}

#[derive(Default)]
struct Balls {
    /// What `settings` and `stage` were read from.
    values: Option<Value>,
    settings: Settings,
    stage: Stage,
    pool: Pool,
    pump: Pump,
    hand: Hand,
}

impl Balls {
    fn feed_balls(&self, feed: &mut Feed) {
        feed.set_number(BALL_COUNT, self.pool.balls().len() as f32);
        feed.set_buffer(BALLS, self.pool.balls());
    }
}

impl Scene for Balls {
    fn update(&mut self, now: Moment, feed: &mut Feed) {
        if !self.values.as_ref().is_some_and(|values| values.same(now.values)) {
            self.values = Some(now.values.clone());
            if let Some((settings, stage)) = now.values.parse().zip(now.values.parse())
                && (&settings, &stage) != (&self.settings, &self.stage)
            {
                self.pool.adapt(&settings, &stage);
                (self.settings, self.stage) = (settings, stage);
            }
            self.feed_balls(feed);
        }
        View::new(self.stage.tank, now.size).feed(feed);
    }

    fn is_moving(&self) -> bool {
        true
    }

    fn step(&mut self, now: Moment, _read: &[u8], feed: &mut Feed) {
        self.hand.follow(&View::new(self.stage.tank, now.size), now.pointer);
        if self.hand.down {
            self.pool.stir(&self.hand, self.settings.stir);
        }
        self.pump.run(&mut self.pool, &self.settings);
        self.pool.step();
        self.feed_balls(feed);
    }

    fn status(&self) -> Option<serde_json::Value> {
        let Self { pool, .. } = self;
        Some(serde_json::json!({ "count": pool.balls().len(), "radius": pool.radius(), "pace": pool.pace() }))
    }
}
