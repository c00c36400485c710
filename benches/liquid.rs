//! The scene `balls` against rapier2d at its default settings: the same balls in the same tank, step for step.
//!
//! A great drop falls into a pool. Compression is each ball's deepest overlap with a neighbour, as a share of the
//! distance at which they touch, averaged over all balls and over the run. By default rapier2d uses one thread, and
//! the target is set against that; its optional `parallel` feature is shown too.

use std::process::ExitCode;
use std::time::Instant;

use cutwater::params::{Value, declared_in};
use cutwater::scene::{Feed, KINDS, Moment, Scene};
use glam::Vec2;
use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder};
use serde_json::json;

const TANK: Vec2 = Vec2::new(16.0, 9.0);
const RESTITUTION: f32 = 0.3;
const STEPS: usize = 300;
const STEPS_PER_TURN: usize = 10;
const TARGET: f64 = 2.5;

/// A centre and a radius.
type Ball = (Vec2, f32);

trait Solver {
    fn step(&mut self);
    fn balls(&self) -> Vec<Ball>;
}

struct Ours {
    scene: Box<dyn Scene>,
    values: Value,
    feed: Feed,
}

fn moment(values: &Value) -> Moment<'_> {
    Moment::new(values, [1920, 1080])
}

impl Ours {
    fn new(count: usize) -> Self {
        let kind = KINDS.iter().find(|kind| kind.name == "balls").unwrap();
        let mut schema = declared_in(kind.name, kind.params).unwrap();
        let spout = json!({ "position": [0, 4], "width": 0 });
        let changes =
            json!({ "count": count, "tank": TANK.to_array(), "restitution": RESTITUTION, "spout": spout });
        schema.set_default(&changes).unwrap();
        let mut scene = (kind.create)();
        let (values, mut feed) = (schema.default_value(), Feed::default());
        scene.update(moment(&values), &mut feed);
        assert_eq!(scene.status().unwrap()["pace"], 1.0, "slow motion would be no fair comparison");
        Self { scene, values, feed }
    }
}

impl Solver for Ours {
    fn step(&mut self) {
        self.scene.update(moment(&self.values), &mut self.feed);
        self.scene.step(moment(&self.values), &[], &mut self.feed);
    }

    fn balls(&self) -> Vec<Ball> {
        let items: &[[f32; 6]] = bytemuck::cast_slice(self.feed.buffer("balls").unwrap());
        items.iter().map(|&[x, y, _, _, radius, _]| (Vec2::new(x, y), radius)).collect()
    }
}

fn plain_rapier(balls: &[Ball], threads: usize) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.configure_thread_pool(threads).unwrap();
    let slippery = |collider: ColliderBuilder| collider.friction(0.0).restitution(RESTITUTION);
    for outward in [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y] {
        let wall = ColliderBuilder::cuboid(TANK.x, TANK.y).translation(TANK * (0.5 + 1.5 * outward));
        world.insert_collider(slippery(wall), None);
    }
    for &(centre, radius) in balls {
        world
            .insert(RigidBodyBuilder::dynamic().translation(centre), slippery(ColliderBuilder::ball(radius)));
    }
    world
}

impl Solver for PhysicsWorld {
    fn step(&mut self) {
        PhysicsWorld::step(self);
    }

    fn balls(&self) -> Vec<Ball> {
        self.colliders
            .iter()
            .filter_map(|(_, c)| Some((c.translation(), c.shape().as_ball()?.radius)))
            .collect()
    }
}

fn compression(mut balls: Vec<Ball>) -> f64 {
    balls.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    let mut deepest = vec![0f32; balls.len()];
    for (i, &(centre, radius)) in balls.iter().enumerate() {
        let near =
            balls.iter().enumerate().skip(i + 1).take_while(|(_, other)| other.0.x < centre.x + 3.0 * radius);
        for (j, &(other_centre, other_radius)) in near {
            let overlap = 1.0 - centre.distance(other_centre) / (radius + other_radius);
            (deepest[i], deepest[j]) = (deepest[i].max(overlap), deepest[j].max(overlap));
        }
    }
    f64::from(deepest.iter().sum::<f32>()) / balls.len() as f64
}

#[derive(Clone, Copy, Default)]
struct Score {
    ms_per_step: f64,
    compression: f64,
}

/// They take turns, so that a busy machine slows them alike.
fn race<const N: usize>(mut solvers: [&mut dyn Solver; N]) -> [Score; N] {
    let turns = STEPS / STEPS_PER_TURN;
    let mut scores = [Score::default(); N];
    for _ in 0..turns {
        for (solver, score) in solvers.iter_mut().zip(&mut scores) {
            let start = Instant::now();
            (0..STEPS_PER_TURN).for_each(|_| solver.step());
            score.ms_per_step += start.elapsed().as_secs_f64() * 1e3 / STEPS as f64;
            score.compression += compression(solver.balls()) / turns as f64;
        }
    }
    scores
}

fn main() -> ExitCode {
    let threads = rayon::current_num_threads();
    println!(
        "| Balls | Solver | ms per step | Ratio | Compression | Balls left |\n|---|---|---|---|---|---|"
    );
    let mut met = true;
    for count in [4_000, 16_000] {
        let mut ours = Ours::new(count);
        let [mut serial, mut parallel] = [1, threads].map(|threads| plain_rapier(&ours.balls(), threads));
        let scores = race([&mut ours, &mut serial, &mut parallel]);
        let speed_ups = scores.map(|score| score.ms_per_step / scores[0].ms_per_step);
        let rows = [
            ("Cutwater".to_owned(), ours.balls().len()),
            ("rapier2d's defaults".to_owned(), serial.balls().len()),
            (format!("The same with `parallel`, {threads} threads"), parallel.balls().len()),
        ];
        for (((name, left), score), speed_up) in rows.iter().zip(scores).zip(speed_ups) {
            let (ms, percent) = (score.ms_per_step, score.compression * 100.0);
            println!("| {count} | {name} | {ms:.1} | {speed_up:.2} | {percent:.1}% | {left} |");
        }
        met &= speed_ups[1] >= TARGET && scores[0].compression <= scores[1].compression;
    }
    if met {
        return ExitCode::SUCCESS;
    }
    eprintln!("Missed the target: {TARGET}x as fast, with no more compression.");
    ExitCode::FAILURE
}
