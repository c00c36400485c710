//! Answers that wait until their command has played out.

use super::pending::Awaited;
use super::{Error, Playground, Reply, Ticket};

impl Playground {
    pub(super) fn answer_after(&mut self, awaited: Awaited) -> Reply {
        let ticket = Ticket(self.new_id());
        self.awaited.push((ticket, awaited));
        Reply::Later(ticket)
    }

    pub(super) fn refuse(&mut self, awaited: Awaited, reason: &str) {
        let ended = self.awaited.extract_if(.., |(_, other)| *other == awaited);
        self.answers.extend(ended.map(|(ticket, _)| (ticket, Err(Error::Conflict(reason.to_owned())))));
    }

    pub fn take_answers(&mut self) -> Vec<(Ticket, Result<(), Error>)> {
        std::mem::take(&mut self.answers)
    }

    /// Answers those that no longer have to wait.
    pub(super) fn answer_awaited(&mut self) {
        for (ticket, awaited) in std::mem::take(&mut self.awaited) {
            let is_over = match awaited {
                Awaited::Loads => self.has_loaded_all(),
                Awaited::Steps => self.clock.owed_until().is_none(),
                Awaited::Recording => !self.is_about_to_record(),
            };
            if is_over { self.answers.push((ticket, Ok(()))) } else { self.awaited.push((ticket, awaited)) }
        }
    }
}
