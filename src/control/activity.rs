//! Tells a control that is being moved from one that only repeats itself.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::ControlAddress;
use super::address::Control;

/// The same message after this long a silence is a button's, and no heartbeat.
const SILENCE: Duration = Duration::from_secs(60);

const MAX_CONTROLS: usize = 1 << 16;

#[derive(Default)]
pub struct Activity {
    /// Each control's last positions, and when they came. Both are kept as hashes, since OSC's can be of any length.
    last: IndexMap<u64, (u64, Instant)>,
    hasher: RandomState,
}

impl Activity {
    /// Notes a message, and says whether someone is moving its control.
    pub fn is_move(&mut self, address: &ControlAddress, positions: &[f64], now: Instant) -> bool {
        if let ControlAddress::Midi(_, Control::Note(_) | Control::Program(_)) = address {
            return positions.iter().any(|position| *position > 0.0);
        }
        let said =
            self.hasher.hash_one(positions.iter().map(|position| position.to_bits()).collect::<Vec<_>>());
        let before = self.last.insert(self.hasher.hash_one(address), (said, now));
        if self.last.len() > MAX_CONTROLS {
            self.last.swap_remove_index(0);
        }
        before.is_none_or(|(before, then)| before != said || now - then > SILENCE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_change_a_key_or_a_button_that_was_silent_is_a_move() {
        let (mut activity, start) = (Activity::default(), Instant::now());
        for (second, address, positions, expected) in [
            (0, "osc:/ping", &[][..], true),
            (50, "osc:/ping", &[], false),
            (100, "osc:/ping", &[], false),
            (200, "osc:/ping", &[], true),
            (200, "osc:/xy", &[0.5, 0.5], true),
            (201, "osc:/xy", &[0.5, 0.5], false),
            (202, "osc:/xy", &[0.5, 0.6], true),
            (203, "midi:1/program/3", &[1.0], true),
            (204, "midi:1/program/3", &[1.0], true),
            (205, "midi:1/note/3", &[0.0], false),
        ] {
            let now = start + Duration::from_secs(second);
            assert_eq!(activity.is_move(&address.parse().unwrap(), positions, now), expected, "at {second}");
        }
    }
}
