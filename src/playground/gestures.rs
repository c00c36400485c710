//! Turns drags and zooms into updates, by the scenes' own rules, and takes them back when their gesture is cancelled.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::pointer::WayBack;
use super::{ClientId, Command, Phase, Playground};
use crate::params::{Gate, Layer, Method, Named, Snapshot, Value};
use crate::scene::{Gesture, Moment};

impl Playground {
    pub(super) fn mark_gesture(&mut self, client: ClientId, phase: Phase) {
        let ended = self.ways_back.remove(&client).filter(|_| phase == Phase::Cancel);
        for ((effect, _), way) in ended.unwrap_or_default() {
            if self.store.snapshot(&effect).is_some_and(|now| way.is_open(&now.destination)) {
                self.patch(&effect, way.otherwise);
            }
        }
        if phase == Phase::Begin {
            self.ways_back.insert(client, IndexMap::new());
        }
    }

    /// Each scene that is shown may turn it into an update, as the camera does.
    pub(super) fn follow_gesture(&mut self, client: ClientId, gesture: Gesture) {
        let scenes = self.shown().into_iter().flat_map(|effect| {
            let scenes = self.instances[effect].running.iter().flat_map(|version| &version.plan.scenes);
            scenes.filter_map(|scene| Some((effect.to_owned(), scene.name, scene.gesture?)))
        });
        let size = self.size;
        for (effect, scene, respond) in scenes.collect::<Vec<_>>() {
            let respond = |values: &Value| respond(Moment::new(values, size), gesture);
            let Some(before) = self.store.snapshot(&effect).cloned() else { continue };
            let Some(patch) = respond(&before.values) else { continue };
            let named = Named::in_patch(&patch);
            self.patch(&effect, patch);
            let Some(after) = self.store.snapshot(&effect) else { continue };
            for (owner, ways) in &mut self.ways_back {
                let key = (effect.clone(), scene);
                let earlier = ways.swap_remove(&key).filter(|way| way.is_open(&before.destination));
                let mut otherwise =
                    earlier.map_or_else(|| named.pick(&before.destination).json(), |way| way.otherwise);
                if *owner != client {
                    otherwise = respond(&patched(&before, &otherwise)).unwrap_or(otherwise);
                }
                ways.insert(key, WayBack { moved: named.pick(&after.destination).json(), otherwise });
            }
        }
    }

    /// A gesture that would leave the allowed range simply stops there.
    fn patch(&mut self, effect: &str, patch: Json) {
        let _ = self.perform(Command::update(effect, Method::Patch, "", patch));
    }
}

fn patched(snapshot: &Snapshot, patch: &Json) -> Value {
    let open: Gate = Arc::new(|_| Ok(()));
    Layer::from_patch(patch).lay_over(&snapshot.values, &snapshot.schema, &open)
}
