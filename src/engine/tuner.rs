//! Compiles the shown effects' other forms in the background: the lifted ones, so that the next change of a number
//! finds its pipeline made, and the plain one, which takes over once the edits rest.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::sleep;

use super::messages::{Message, Situation};
use crate::effect::{Pass, Phase};
use crate::gpu::{Build, IsWanted, compiler_thread};
use crate::playground::Outcome;
use crate::renderer::{Renderer, Snapshot, warm_up};
use crate::shader::Lift;

/// How long the code must stay as it is, so that nothing is compiled between two keystrokes.
const BEFORE_LIFTING: Duration = Duration::from_millis(100);
const BEFORE_PLAIN: Duration = Duration::from_millis(500);
/// The software driver compiles on the cores that draw.
const BEFORE_PLAIN_IN_SOFTWARE: Duration = Duration::from_secs(3);

pub async fn run(mut situations: watch::Receiver<Situation>, owner: mpsc::UnboundedSender<Message>) {
    loop {
        let situation = situations.borrow_and_update().clone();
        let changed = tokio::select! {
            changed = situations.changed() => changed,
            _ = tune(situation, &owner) => situations.changed().await,
        };
        if changed.is_err() {
            return;
        }
    }
}

async fn tune(situation: Situation, owner: &mpsc::UnboundedSender<Message>) -> Option<()> {
    let Situation { running, has_time } = situation.clone();
    let is_software = running.first()?.2.gpu.is_software();
    let rest = sleep(if is_software { BEFORE_PLAIN_IN_SOFTWARE } else { BEFORE_PLAIN });
    sleep(BEFORE_LIFTING).await;
    for lift in Lift::BOTH {
        for (effect, _, build) in &running {
            let build = build.clone();
            // In software this takes the very cores that draw, so it waits for a first edit of a built-in file.
            let is_chosen = move |pass: &Pass| !(is_software && pass.stages[0].entry.is_pristine());
            let cold = aside(move |is_wanted| build.prepare_lifted(lift, is_chosen, is_wanted)).await;
            if let Some(cold) = cold.filter(|_| has_time)
                && let Some(snapshot) = snapshot(effect, &cold, owner).await
            {
                aside(move |is_wanted| run_once(&Arc::new(cold), snapshot, is_wanted)).await;
            }
        }
    }
    tokio::pin!(rest);
    for (effect, version, build) in running.into_iter().filter(|(_, _, build)| !build.lifted.is_empty()) {
        rest.as_mut().await;
        let Some(build) = aside(move |is_wanted| build.plain(is_wanted)).await.map(Arc::new) else {
            continue;
        };
        if is_software && let Some(snapshot) = snapshot(&effect, &build, owner).await {
            let (build, sample) = (build.clone(), snapshot.sample());
            aside(move |_| warm_up(&build, sample)).await;
        }
        owner.send(Message::Outcome(Outcome::Rebuilt { effect, version, build })).ok()?;
    }
    owner.send(Message::Tuned(situation)).ok()
}

/// Of the effect, if it still runs the plan of `build`.
async fn snapshot(effect: &str, build: &Build, owner: &mpsc::UnboundedSender<Message>) -> Option<Snapshot> {
    let ((answer, answered), effect) = (oneshot::channel(), effect.to_owned());
    let take = move |renderer: &mut Renderer| {
        _ = answer.send(renderer.player(Some(&effect)).map(|player| player.snapshot()))
    };
    owner.send(Message::Query(Box::new(take))).ok()?;
    answered.await.ok()??.ok().filter(|snapshot| Arc::ptr_eq(&snapshot.build().plan, &build.plan))
}

/// Gives a build its first run on the real device, which leaves the next edit nothing to wait for.
fn run_once(build: &Arc<Build>, mut snapshot: Snapshot, is_wanted: IsWanted) -> Option<()> {
    if build.has_slow_first_run() {
        warm_up(build, snapshot.sample());
    }
    for phase in [Phase::Step, Phase::Draw] {
        is_wanted().then(|| snapshot.run(build, phase, None))?.ok()?;
    }
    build.mark_warm();
    build.gpu.finish().ok()
}

/// Runs work on a thread of its own. It is wanted for as long as it is awaited.
async fn aside<T: Send + 'static>(work: impl FnOnce(IsWanted) -> Option<T> + Send + 'static) -> Option<T> {
    let (answer, answered) = oneshot::channel();
    let thread = compiler_thread().spawn(|| {
        let result = work(&|| !answer.is_closed());
        let _ = answer.send(result);
    });
    thread.ok()?;
    answered.await.ok()?
}
