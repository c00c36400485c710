//! What keys ask of the engine. Each waits for an answer, so they run in order on a thread of their own.

use std::sync::mpsc;

use crate::engine::{ClockChange, Engine, View};
use crate::playground::Command;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    TogglePause,
    Step,
    Reset,
    Switch { backward: bool },
    Screenshot,
}

pub struct Actions(mpsc::SyncSender<Action>);

impl Actions {
    /// A key that is held down must not run on after it is let go.
    const MOST_WAITING: usize = 8;

    pub fn start(engine: Engine) -> std::io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        let (sender, actions) = mpsc::sync_channel(Self::MOST_WAITING);
        std::thread::spawn(move || {
            for action in actions {
                if let Err(error) = runtime.block_on(perform(&engine, action)) {
                    tracing::error!("{error:#}");
                }
            }
        });
        Ok(Self(sender))
    }

    pub fn queue(&self, action: Action) {
        self.0.try_send(action).ok();
    }
}

async fn perform(engine: &Engine, action: Action) -> anyhow::Result<()> {
    let pause = |paused| engine.set_clock(ClockChange { paused: Some(paused), ..ClockChange::default() });
    match action {
        Action::TogglePause => {
            pause(!engine.clock().paused).await?;
        }
        Action::Step => {
            pause(true).await?;
            engine.step(1).await?;
        }
        Action::Reset => {
            engine.reset().await?;
        }
        Action::Switch { backward } => switch(engine, backward).await,
        Action::Screenshot => {
            let png = engine.picture(View::default()).await?.png();
            let path = engine.project().save_screenshot(&engine.status().effect, &png)?;
            tracing::info!("Saved {}", dunce::simplified(&path).display());
        }
    }
    Ok(())
}

/// Goes to the next effect that loads.
async fn switch(engine: &Engine, backward: bool) {
    let mut effects = engine.effects();
    if backward {
        effects.reverse();
    }
    let after_active = effects.iter().position(|effect| effect.active).map_or(0, |index| index + 1);
    effects.rotate_left(after_active);
    for effect in effects {
        if engine.perform(Command::switch(&effect.name)).await.is_ok() {
            return;
        }
    }
}
