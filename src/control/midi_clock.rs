//! The beat of a sequencer, from its MIDI clock.

use std::collections::{HashMap, VecDeque};

use crate::playground::Command;

const TICK: u8 = 0xF8;
const START: u8 = 0xFA;
const CONTINUE: u8 = 0xFB;
const STOP: u8 = 0xFC;
const SONG_POSITION: u8 = 0xF2;

const TICKS_PER_BEAT: u32 = 24;

/// The tempo is the mean over this many ticks, which evens out their jitter.
const MEASURED_TICKS: usize = 4 * TICKS_PER_BEAT as usize;

/// After this many seconds with no tick, its cable has been pulled.
const LONGEST_GAP: f64 = 1.0;

/// Whether a message is a system message, as all of a clock's are, and so has no channel.
pub fn is_system(message: &[u8]) -> bool {
    message.first().is_some_and(|status| *status >= 0xF0)
}

/// A clock for each input. The first to give a beat is followed until it stops.
#[derive(Default)]
pub struct MidiClocks {
    clocks: HashMap<usize, MidiClock>,
    leader: Option<usize>,
}

impl MidiClocks {
    pub fn hear(&mut self, input: usize, message: &[u8], seconds: f64) -> Option<Command> {
        let clock = self.clocks.entry(input).or_default();
        let command =
            clock.hear(message, seconds).filter(|_| self.leader.is_none_or(|leader| leader == input))?;
        let was_leader = std::mem::replace(&mut self.leader, clock.is_leading.then_some(input)).is_some();
        (was_leader || clock.is_leading).then_some(command)
    }

    /// To be called now and then, whether or not messages come.
    pub fn wait(&mut self, seconds: f64) -> Option<Command> {
        let mut end = None;
        for (input, clock) in &mut self.clocks {
            end = end.or(clock.wait(seconds).filter(|_| self.leader == Some(*input)));
        }
        end.inspect(|_| self.leader = None)
    }
}

#[derive(Default)]
struct MidiClock {
    /// When the last ticks came, in seconds.
    times: VecDeque<f64>,
    /// Of the next tick, from the song's start.
    position: u32,
    /// Many devices tick on while they stand still.
    is_stopped: bool,
    is_leading: bool,
}

impl MidiClock {
    /// Gives a command on each beat, and one that hands the beat back when the sequencer stops.
    fn hear(&mut self, message: &[u8], seconds: f64) -> Option<Command> {
        match *message {
            [TICK] => return self.tick(seconds),
            [START] => (self.position, self.is_stopped) = (0, false),
            [CONTINUE] => self.is_stopped = false,
            [STOP] => {
                self.is_stopped = true;
                return self.let_go();
            }
            // In sixteenth notes.
            [SONG_POSITION, low, high] => {
                self.position = (u32::from(high) << 7 | u32::from(low)) * TICKS_PER_BEAT / 4
            }
            _ => {}
        }
        None
    }

    fn wait(&mut self, seconds: f64) -> Option<Command> {
        self.times.back().filter(|last| seconds - **last > LONGEST_GAP)?;
        self.times.clear();
        self.let_go()
    }

    fn tick(&mut self, seconds: f64) -> Option<Command> {
        self.times.push_back(seconds);
        self.times.drain(..self.times.len().saturating_sub(MEASURED_TICKS + 1));
        if self.is_stopped {
            return None;
        }
        let position = self.position;
        self.position = position.wrapping_add(1);
        let beats = (self.times.len() - 1) as f64 / f64::from(TICKS_PER_BEAT);
        (position.is_multiple_of(TICKS_PER_BEAT) && beats >= 0.5).then(|| {
            self.is_leading = true;
            let bpm = 60.0 * beats / (seconds - self.times[0]);
            Command::Tempo { bpm: Some(bpm), beats: Some((position / TICKS_PER_BEAT).into()) }
        })
    }

    fn let_go(&mut self) -> Option<Command> {
        std::mem::take(&mut self.is_leading).then_some(Command::Tempo { bpm: None, beats: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn of_two_clocks_one_leads_and_the_other_takes_over() {
        let (mut clocks, mut heard) = (MidiClocks::default(), Vec::new());
        for tick in 0..100 {
            let seconds = f64::from(tick) / 32.0;
            for input in [1, 2].into_iter().filter(|input| *input == 2 || tick < 50) {
                heard.extend(clocks.hear(input, &[TICK], seconds).or_else(|| clocks.wait(seconds)));
            }
        }
        let beat = |beats| Command::Tempo { bpm: Some(80.0), beats: Some(beats) };
        assert_eq!(heard, [beat(1.0), beat(2.0), Command::Tempo { bpm: None, beats: None }, beat(4.0)]);
    }

    #[test]
    fn a_sequencer_leads_from_its_start_until_it_stops_or_falls_silent() {
        let mut clock = MidiClock::default();
        let mut ticks = (0..).map(|tick| f64::from(tick) / 32.0);
        let mut play = |clock: &mut MidiClock, count| {
            ticks.by_ref().take(count).filter_map(|seconds| clock.hear(&[TICK], seconds)).collect::<Vec<_>>()
        };
        let beat = |beats| Command::Tempo { bpm: Some(80.0), beats: Some(beats) };
        let end = Some(Command::Tempo { bpm: None, beats: None });
        assert_eq!(play(&mut clock, 30), [beat(1.0)]);
        assert_eq!(clock.hear(&[STOP], 1.0), end);
        assert_eq!(play(&mut clock, 30), []);
        clock.hear(&[START], 2.0);
        assert_eq!(play(&mut clock, 25), [beat(0.0), beat(1.0)]);
        assert_eq!((clock.wait(3.0), clock.wait(9.0)), (None, end));
    }
}
