//! The values that `/// @watch` marks, as small pictures in the window's corner.

use std::sync::{Arc, mpsc};
use std::time::Instant;

use arc_swap::ArcSwap;
use indexmap::IndexSet;

use crate::engine::Engine;
use crate::gpu::compiler_thread;
use crate::inspect::{self, Focus, Plot};
use crate::picture::Picture;
use crate::renderer::Player;

/// This many fit side by side.
const MOST_INSETS: usize = 3;
/// Each look draws a frame, so the rest after one is this many times as long as it took.
const REST_FACTOR: u32 = 3;

#[derive(Default)]
pub struct Insets {
    pub pictures: Vec<Picture>,
    /// Each one's code and range, for the title.
    pub caption: String,
}

pub struct Watches {
    pub insets: Arc<ArcSwap<Insets>>,
    wake: mpsc::SyncSender<()>,
}

impl Watches {
    /// `changed` is called from another thread whenever there are new insets.
    pub fn start(engine: Engine, changed: impl Fn() + Send + 'static) -> std::io::Result<Self> {
        let (insets, (wake, woken)) = (Arc::new(ArcSwap::<Insets>::default()), mpsc::sync_channel(1));
        let shared = insets.clone();
        compiler_thread().spawn(move || {
            let mut told = IndexSet::new();
            for () in woken {
                let start = Instant::now();
                let (now, refusals) = look(&engine).unwrap_or_default();
                refusals
                    .difference(&told)
                    .for_each(|refusal| tracing::warn!("`@watch` shows nothing: {refusal}"));
                told = refusals;
                if !(now.pictures.is_empty() && shared.load().pictures.is_empty()) {
                    shared.store(Arc::new(now));
                    changed();
                    std::thread::sleep(REST_FACTOR * start.elapsed());
                }
            }
        })?;
        Ok(Self { insets, wake })
    }

    /// To be called for each new picture.
    pub fn waker(&self) -> impl Fn() + use<> {
        let wake = self.wake.clone();
        move || _ = wake.try_send(())
    }
}

/// The insets, and why each watch that has none gives no value.
fn look(engine: &Engine) -> Option<(Insets, IndexSet<String>)> {
    let [width, height] = engine.latest().filter(|_| engine.has_watches())?.size();
    let mut snapshot = pollster::block_on(engine.inspect(Player::snapshot)).ok()?;
    let focus = Focus { pass: None, within: Some(width.max(height).div_ceil(MOST_INSETS as u32 + 1)) };
    let (mut pictures, mut captions, mut refusals) = (Vec::new(), Vec::new(), IndexSet::new());
    for place in inspect::marked(snapshot.plan()).into_iter().take(MOST_INSETS) {
        match inspect::watch(&mut snapshot, &place, &focus) {
            Ok(Plot { legend, picture, .. }) => {
                captions.push(legend.to_string());
                pictures.push(picture);
            }
            Err(refusal) => drop(refusals.insert(refusal.to_string())),
        }
    }
    Some((Insets { pictures, caption: captions.join("; ") }, refusals))
}
