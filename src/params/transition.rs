//! How a change is spread over time.

use super::{Ease, Error};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition {
    pub seconds: f64,
    pub ease: Ease,
}

impl Transition {
    pub const MAX_SECONDS: f64 = 1e6;

    pub fn has_ended(self, elapsed: f64) -> bool {
        /// Sixty steps of 1/60 s add up to a little less than a second.
        const ROUNDING_SECONDS: f64 = 1e-9;
        elapsed >= self.seconds - ROUNDING_SECONDS
    }

    /// What a request's `over` and `ease` ask for.
    pub fn requested(over: Option<f64>, ease: Option<Ease>) -> Result<Option<Self>, Error> {
        match over {
            Some(seconds) if !(0.0..=Self::MAX_SECONDS).contains(&seconds) => Err(Error::Invalid {
                path: "over".to_owned(),
                reason: format!("expected seconds from 0 to {}, got {seconds:?}", Self::MAX_SECONDS),
            }),
            _ => Ok(over.map(|seconds| Self { seconds, ease: ease.unwrap_or_default() })),
        }
    }
}
