//! Packets that wait for ffmpeg. When too many do, the oldest lose their pictures first, and then their sound.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::sound::StereoStep;

/// A sixtieth of a second.
pub struct Packet {
    pub picture: Option<Arc<Vec<u8>>>,
    pub sound: StereoStep,
}

pub struct Backlog {
    most_pictures: usize,
    most_packets: usize,
    queue: Mutex<Queue>,
    changed: Condvar,
}

struct Queue {
    packets: VecDeque<Packet>,
    last_taken: Instant,
    is_closed: bool,
}

impl Backlog {
    pub fn new(most_pictures: usize, most_packets: usize) -> Self {
        let most_pictures = most_pictures.min(most_packets);
        let queue =
            Mutex::new(Queue { packets: VecDeque::new(), last_taken: Instant::now(), is_closed: false });
        Self { most_pictures, most_packets, queue, changed: Condvar::new() }
    }

    /// Never waits. Gives the picture that had to go, if one did.
    pub fn push(&self, packet: Packet) -> Option<Arc<Vec<u8>>> {
        let packets = &mut self.queue.lock().packets;
        packets.push_back(packet);
        let dropped = packets.iter_mut().nth_back(self.most_pictures).and_then(|old| old.picture.take());
        if packets.len() > self.most_packets {
            packets.pop_front();
        }
        self.changed.notify_one();
        dropped
    }

    /// Waits for a packet. There is none once it is closed and empty.
    pub fn pop(&self) -> Option<Packet> {
        let mut queue = self.queue.lock();
        self.changed.wait_while(&mut queue, |queue| queue.packets.is_empty() && !queue.is_closed);
        queue.last_taken = Instant::now();
        queue.packets.pop_front()
    }

    /// Forgets the packets that have lost their pictures.
    pub fn drop_lone_sound(&self) {
        self.queue.lock().packets.retain(|packet| packet.picture.is_some());
    }

    pub fn untaken_for(&self) -> Duration {
        self.queue.lock().last_taken.elapsed()
    }

    pub fn pictures(&self) -> usize {
        self.queue.lock().packets.len().min(self.most_pictures)
    }

    pub fn close(&self) {
        self.queue.lock().is_closed = true;
        self.changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sound::STEP_SAMPLES;

    #[test]
    fn pictures_go_before_sound_and_the_oldest_first() {
        let backlog = Backlog::new(2, 4);
        let packet = |number: u8| Packet {
            picture: Some(Arc::new(vec![number])),
            sound: [[number.into(); 2]; STEP_SAMPLES],
        };
        let dropped: Vec<_> = (0..6).filter_map(|number| Some(backlog.push(packet(number))?[0])).collect();
        assert_eq!((dropped, backlog.pictures()), (vec![0, 1, 2, 3], 2));
        backlog.close();
        let kept = std::iter::from_fn(|| backlog.pop());
        let kept: Vec<_> = kept.map(|packet| (packet.sound[0][0], packet.picture.is_some())).collect();
        assert_eq!(kept, [(2, false), (3, false), (4, true), (5, true)]);
    }
}
