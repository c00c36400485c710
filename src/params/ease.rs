//! The curves that a transition can follow.

use std::f64::consts::PI;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Ease {
    /// At one speed.
    #[default]
    Linear,
    /// Starts and stops gently, as `smoothstep` does.
    Smooth,
    /// Starts slowly.
    In,
    /// Stops slowly.
    Out,
    /// Starts and stops slowly, and is quick in between.
    InOut,
    /// Overshoots once and comes back.
    Back,
    /// Overshoots and rings like a spring.
    Elastic,
    /// Arrives early and rebounds like a dropped ball.
    Bounce,
}

impl Ease {
    /// How much of the way is done when `t` of the time is, both from 0 to 1.
    pub fn progress(self, t: f64) -> f64 {
        let left = 1.0 - t;
        match self {
            Self::Linear => t,
            Self::Smooth => t * t * (3.0 - 2.0 * t),
            Self::In => t.powi(3),
            Self::Out => 1.0 - left.powi(3),
            Self::InOut if t < 0.5 => 4.0 * t.powi(3),
            Self::InOut => 1.0 - 4.0 * left.powi(3),
            Self::Back => 1.0 - left * left * (1.0 - 2.7 * t),
            Self::Elastic => 1.0 - left.powi(4) * (5.5 * PI * t).cos(),
            Self::Bounce => 1.0 - left * left * (3.5 * PI * t.powf(1.5)).cos().abs(),
        }
    }
}
