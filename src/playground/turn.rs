//! Time passes here, and the renderer is told what to play.

use std::sync::Arc;

use super::{Content, Playground, Stamp, VersionId};
use crate::effect::Mouse;
use crate::gpu::{Build, Gpu};
use crate::params::Value;

/// All that runs at one moment.
pub struct Turn {
    pub pace: Pace,
    pub gpu: Option<Arc<Gpu>>,
    /// Whether nothing in the picture is still loading.
    pub is_settled: bool,
    pub time: f64,
    pub size: [u32; 2],
    pub mouse: Mouse,
    /// When this grows, simulations start again.
    pub resets: u64,
    /// Each after those inside it.
    pub effects: Vec<Playing>,
    /// What is shown, from the bottom, with its opacity.
    pub layers: Vec<(String, f64)>,
    /// The effects whose state is to be kept, whether or not they run.
    pub kept: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Commands have changed something.
    Change,
    /// One step has passed, which began at this time.
    Step { from: f64 },
    /// Time has passed within a step. Whether such a turn happens depends on the frame rate, so it may change
    /// nothing that lasts.
    Between,
}

pub struct Playing {
    pub effect: String,
    pub version: VersionId,
    pub build: Arc<Build>,
    pub values: Value,
    pub inputs: Vec<(String, Content)>,
    /// Steps for which it has been shown.
    pub steps: u64,
    /// If not, it is only here for a trial.
    pub is_shown: bool,
    /// It is to be drawn at once and answered with `Outcome::Ran`. If that fails, its state stays as it was.
    pub is_on_trial: bool,
}

impl Playing {
    /// Whether one of its inputs holds that effect's picture.
    pub fn shows(&self, effect: &str) -> bool {
        self.inputs.iter().any(|(_, content)| matches!(content, Content::Effect(inner) if inner == effect))
    }
}

impl Playground {
    /// Gives the turns for what has changed, and then for time up to `goal` or the end of the next step. Call it
    /// until `is_behind` is false. Without `simulates`, steps are skipped where nothing else needs them.
    pub fn advance(&mut self, goal: Stamp, simulates: bool) -> Vec<Turn> {
        let mut turns = Vec::new();
        // A change may have set something moving, of which the caller cannot know yet.
        let stepwise = simulates || self.has_changes || self.store.snapshots().in_transition();
        if std::mem::take(&mut self.has_changes) {
            self.begin_switches();
            turns.push(self.turn(Pace::Change));
            self.note_turn();
            self.reconcile();
        }
        let mut has_stepped = false;
        while self.is_behind(goal) && !self.has_changes && !self.has_trials() {
            let goal = self.next_cue().filter(|cue| *cue < goal).unwrap_or(goal);
            if (has_stepped || self.awaits_frames()) && self.clock.steps_by(goal) {
                break;
            }
            let is_step = self.pass(goal, stepwise) && stepwise;
            has_stepped |= is_step;
            turns.push(self.turn(if is_step {
                Pace::Step { from: self.clock.time_before() }
            } else {
                Pace::Between
            }));
            self.note_time();
            // Now and not with the next frame, which would be a frame after the sound.
            self.follow_track();
            if std::mem::take(&mut self.has_changes) {
                turns.push(self.turn(Pace::Change));
                self.note_turn();
            }
            self.reconcile();
        }
        turns
    }

    /// Moves on with no turn, for a time in which nothing needed one.
    pub fn skip_to(&mut self, goal: Stamp) {
        self.pass(goal, false);
    }

    /// Says whether a step ended.
    fn pass(&mut self, goal: Stamp, stepwise: bool) -> bool {
        let moved = self.clock.move_towards(goal, stepwise);
        self.store.advance(moved.seconds);
        self.hearing.metronome.advance(moved.seconds);
        self.mouse.advance(moved.steps);
        self.keyboard.advance(moved.steps);
        if self.layers.is_fading() {
            self.layers.advance(moved.seconds);
            self.revision += u64::from(!self.layers.is_fading());
        }
        for effect in self.shown().into_iter().map(str::to_owned).collect::<Vec<_>>() {
            let instance = &mut self.instances[&effect];
            instance.steps += if instance.playable().is_some() { moved.steps } else { 0 };
        }
        moved.steps > 0
    }

    pub fn is_behind(&self, goal: Stamp) -> bool {
        self.clock.now() < goal
    }

    pub fn has_changes(&self) -> bool {
        self.has_changes
    }

    /// Whether the passing of time changes anything here, whatever the effects do with it.
    pub fn needs_time(&self) -> bool {
        let moves = self.store.snapshots().in_transition()
            || self.layers.is_fading()
            || self.mouse.mouse.is_click
            || self.keyboard.has_presses()
            || self.is_played();
        (moves && self.clock.is_running())
            || self.clock.owed_until().is_some()
            || self.cues.is_some()
            || self.recording.is_some()
    }

    /// Whether a version or a switch waits for the renderer's word. No time passes meanwhile, so that a replay finds
    /// them at the same step.
    pub fn has_trials(&self) -> bool {
        let is_untried = |effect: &&str| {
            let instance = &self.instances[*effect];
            instance.last_good.is_some() && instance.playable().is_some()
        };
        !self.untried.is_empty()
            || self.switches.iter().any(|switch| self.is_ready(switch))
            || self.shown().iter().any(is_untried)
    }

    fn turn(&mut self, pace: Pace) -> Turn {
        self.show_sources();
        let mut running = self.shown();
        let shown = running.len();
        let switches = self.switches.iter().filter(|switch| switch.is_on_trial).map(|switch| &switch.effect);
        let tried: Vec<_> = switches.chain(&self.untried).collect();
        tried.iter().for_each(|effect| self.gather(effect, &mut Vec::new(), &mut running));
        let effects = running.iter().enumerate().filter_map(|(index, &effect)| {
            let instance = &self.instances[effect];
            let (version, build) = instance.playable()?;
            Some(Playing {
                effect: effect.to_owned(),
                version: version.id,
                build: build.clone(),
                values: self.driven(self.store.snapshot(effect)?),
                inputs: instance.contents(),
                steps: instance.steps,
                is_shown: index < shown,
                is_on_trial: instance.last_good.is_some() || tried.iter().any(|tried| *tried == effect),
            })
        });
        let effects: Vec<_> = effects.collect();
        for playing in effects.iter().filter(|playing| playing.is_on_trial) {
            self.instances[&playing.effect].is_being_tried = true;
        }
        Turn {
            pace,
            gpu: self.gpu().cloned(),
            is_settled: self.is_settled(),
            time: self.clock.time(),
            size: self.size,
            mouse: self.mouse.mouse,
            resets: self.resets,
            effects,
            layers: self.layers.opacities(),
            kept: self.wanted.iter().chain(&self.idle).cloned().collect(),
        }
    }
}
