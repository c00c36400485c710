//! Thousands of rapier2d balls in a tank, which a pump keeps moving from a drain to a spout.

mod grid;
mod params;
mod pool;
mod pump;

use super::physics::{Hand, TankParams, TankView, VIEW_SIZE};
use super::{Feed, Moment, Scene, SceneKind, VIEW};
use crate::params::Value;
use params::BallParams;
use pool::Pool;
use pump::Pump;

const BALLS: &str = "balls";
const BALL_COUNT: &str = "ball_count";

pub const KIND: SceneKind = SceneKind {
    name: "balls",
    params: concat!(include_str!("params.toml"), include_str!("../physics/params.toml")),
    numbers: &[VIEW, VIEW_SIZE, BALL_COUNT],
    buffers: &[BALLS],
    create: || Box::<Balls>::default(),
    gesture: None,
};

#[derive(Default)]
struct Balls {
    /// What `params` and `tank` were read from.
    values: Option<Value>,
    params: BallParams,
    tank: TankParams,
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
            if let Some((params, tank)) = now.values.parse().zip(now.values.parse())
                && (&params, &tank) != (&self.params, &self.tank)
            {
                self.pool.adapt(&params, &tank);
                self.params = params;
                self.tank = tank;
            }
            self.feed_balls(feed);
        }
        TankView::new(self.tank.size, now.size).feed(feed);
    }

    fn is_moving(&self) -> bool {
        true
    }

    fn step(&mut self, now: Moment, _read: &[u8], feed: &mut Feed) {
        self.hand.follow(&TankView::new(self.tank.size, now.size), now.pointer);
        if self.hand.down {
            self.pool.stir(&self.hand, self.params.stir);
        }
        self.pump.run(&mut self.pool, &self.params);
        self.pool.step();
        self.feed_balls(feed);
    }

    fn status(&self) -> Option<serde_json::Value> {
        let Self { pool, .. } = self;
        Some(serde_json::json!({ "count": pool.balls().len(), "radius": pool.radius(), "pace": pool.pace() }))
    }
}
