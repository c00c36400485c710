//! Plays the playground's turns on the GPU, with one player for each effect. It has no threads and no clock.

mod drawing;
mod inspect;
mod player;
mod scenes;
mod simulation;
mod snapshot;
mod warming;

use std::sync::Arc;

use indexmap::IndexMap;

use crate::gpu::{Fault, Frame, FrameId, Gpu, Images, Offset, Supplied};
use crate::playground::{Content, Outcome, Playing, Turn};
pub use drawing::Drawing;
pub use inspect::{BufferContents, PassInfo, PassTime, Resources, View};
pub use player::Player;
pub use snapshot::Snapshot;
pub use warming::warm_up;

#[derive(Default)]
pub struct Renderer {
    /// Whether passes are timed, which slows them.
    pub is_timed: bool,
    drawing: Drawing,
    players: IndexMap<String, Player>,
    turn: Option<Turn>,
    /// For an effect that has no picture.
    black: Option<Frame>,
    /// The picture after each layer that fades in, with what it was mixed from.
    fades: Vec<(Frame, (FrameId, FrameId, f64))>,
    outcomes: Vec<Outcome>,
}

impl Renderer {
    pub fn new(drawing: Drawing) -> Self {
        Self { drawing, ..Self::default() }
    }

    pub fn play(&mut self, turn: Turn) {
        self.players.retain(|effect, player| {
            turn.kept.contains(effect) && turn.gpu.as_ref().is_some_and(|gpu| player.is_on(gpu))
        });
        for (effect, player) in &mut self.players {
            if turn.effects.iter().all(|playing| playing.effect != *effect)
                && let Some(bytes) = player.go_idle()
            {
                self.outcomes.push(Outcome::Measured { effect: effect.clone(), bytes });
            }
        }
        let played = turn.effects.iter().try_for_each(|playing| self.play_one(playing, &turn));
        self.turn = Some(turn);
        self.note(played);
    }

    fn play_one(&mut self, playing: &Playing, turn: &Turn) -> Result<(), Fault> {
        let inputs = self.drawing.inputs(playing, turn, self.images(playing, turn)?);
        let player = self
            .players
            .entry(playing.effect.clone())
            .or_insert_with(|| Player::new(playing, turn, inputs.clone()));
        let report = player.play(playing, turn, inputs, self.is_timed)?;
        self.outcomes.extend(report.into_iter().chain(player.report_scenes()));
        if is_needed_now(playing, &turn.effects) {
            self.outcomes.extend(player.update_picture(None, None, self.is_timed)?);
        }
        Ok(())
    }

    fn images(&mut self, playing: &Playing, turn: &Turn) -> Result<Images, Fault> {
        let mut images = Images::new();
        for (name, content) in &playing.inputs {
            let supplied = match content {
                Content::Mesh(_) => continue,
                Content::Image(image) => Supplied::Image(image.clone()),
                Content::Effect(inner) => Supplied::Frame(self.picture_of(inner, turn)?),
            };
            images.insert(name.clone(), supplied);
        }
        Ok(images)
    }

    fn picture_of(&mut self, effect: &str, turn: &Turn) -> Result<Frame, Fault> {
        if let Some(frame) = self.players.get(effect).and_then(Player::picture) {
            return Ok(frame.clone());
        }
        let black = self.black.take().filter(|black| black.size() == turn.size);
        let black =
            black.map_or_else(|| Frame::black(turn.gpu.as_ref().ok_or(Fault::Lost)?, turn.size), Ok)?;
        Ok(self.black.insert(black).clone())
    }

    /// Draws what has changed, and gives the picture without waiting for it. `None` while there is no GPU.
    pub fn draw(&mut self) -> Option<Frame> {
        self.draw_at(None)
    }

    /// A supersampled picture is the mean of a `draw_at` for each of these.
    pub fn offsets(&self) -> Vec<Option<Offset>> {
        self.turn.as_ref().map_or(vec![None], |turn| self.drawing.offsets(turn))
    }

    pub fn draw_at(&mut self, offset: Option<Offset>) -> Option<Frame> {
        let turn = self.turn.take()?;
        let draw =
            |gpu: &Arc<Gpu>| if gpu.is_lost() { Err(Fault::Lost) } else { self.draw_turn(&turn, offset) };
        let drawn = turn.gpu.as_ref().map(draw);
        self.turn = Some(turn);
        self.note(drawn?)
    }

    fn draw_turn(&mut self, turn: &Turn, offset: Option<Offset>) -> Result<Frame, Fault> {
        for playing in turn.effects.iter().filter(|playing| playing.is_shown) {
            let images = playing.inputs.iter().any(|(_, content)| matches!(content, Content::Effect(_)));
            let images = images.then(|| self.images(playing, turn)).transpose()?;
            let offset = offset.filter(|_| !self.drawing.enlarges(playing, turn));
            self.outcomes.extend(self.players[&playing.effect].update_picture(
                images,
                offset,
                self.is_timed,
            )?);
        }
        let mut earlier = std::mem::take(&mut self.fades).into_iter();
        let mut picture = self.picture_of(&turn.layers[0].0, turn)?;
        for (effect, opacity) in &turn.layers[1..] {
            let layer = self.picture_of(effect, turn)?;
            let parts = (picture.id(), layer.id(), *opacity);
            picture = match earlier.next().unzip() {
                (Some(frame), same) if same == Some(parts) => frame,
                (frame, _) => picture.fade(&layer, *opacity, self.drawing.wants_alpha, frame.as_ref())?,
            };
            self.fades.push((picture.clone(), parts));
        }
        Ok(picture)
    }

    /// Waits for all that was submitted.
    pub fn wait(&mut self) {
        let waited = self.turn.as_ref().and_then(|turn| turn.gpu.as_ref()).map(|gpu| gpu.finish());
        self.note(waited.unwrap_or(Ok(())));
    }

    /// A lost device can only be opened again once nothing holds on to it.
    fn note<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        if let Err(Fault::Lost) = result {
            let outcomes = self.take_outcomes().into_iter().chain([Outcome::Lost]).collect();
            *self = Self { outcomes, ..Self::new(self.drawing) };
        }
        result.ok()
    }

    /// What the playground must hear before the next turn.
    pub fn take_outcomes(&mut self) -> Vec<Outcome> {
        std::mem::take(&mut self.outcomes)
    }

    pub fn has_outcomes(&self) -> bool {
        !self.outcomes.is_empty()
    }

    fn shown(&self) -> impl Iterator<Item = &Player> {
        let playing = self.turn.iter().flat_map(|turn| &turn.effects).filter(|playing| playing.is_shown);
        playing.filter_map(|playing| self.players.get(&playing.effect))
    }

    /// Whether each step changes something that lasts.
    pub fn simulates(&self) -> bool {
        self.shown().any(Player::simulates)
    }

    /// Whether the picture changes with the clock alone.
    pub fn animates(&self) -> bool {
        self.shown().any(Player::animates)
    }

    /// Whether the active effect has drawn or failed, or has nothing to run. Its values can then no longer crash the start.
    pub fn has_run(&self) -> bool {
        self.active().is_some() || self.turn.as_ref().is_some_and(|turn| turn.is_settled)
    }

    /// Has the next `draw` do all of its work, changed or not.
    pub fn forget_pictures(&mut self) {
        self.players.values_mut().for_each(Player::forget_picture);
    }

    pub fn active(&self) -> Option<&Player> {
        self.players.get(&self.turn.as_ref()?.layers.last()?.0)
    }

    /// An effect's player, by default the active one's.
    pub fn player(&mut self, effect: Option<&str>) -> Option<&mut Player> {
        let turn = self.turn.as_ref()?;
        let effect = effect.or(turn.layers.last().map(|(active, _)| active.as_str()))?;
        self.players.get_mut(effect)
    }
}

/// Whether an effect's picture is read by a simulation or a trial, directly or through others. Those must see the same
/// whatever the frame rate, so it cannot wait for a frame.
fn is_needed_now(inner: &Playing, effects: &[Playing]) -> bool {
    let mut needed: Vec<&Playing> = Vec::new();
    for playing in effects.iter().rev() {
        let is_read = needed.iter().any(|outer| outer.shows(&playing.effect));
        if playing.effect == inner.effect {
            return is_read;
        }
        if is_read || playing.is_on_trial || playing.build.plan.resources.iter().any(|own| own.lasting) {
            needed.push(playing);
        }
    }
    false
}
