//! What `--audio` names: a file, which also plays aloud, or a device.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, anyhow};

use crate::diagnostic::{Diagnostic, Location};
use crate::playground::{Playground, Sound, Stamp};
use crate::project;
use crate::sound::{Capture, Playback, Tap, Track, is_sound};

pub fn read_track(path: &Path) -> Result<Arc<Track>> {
    let file = std::fs::File::open(path).map_err(|error| project::Error::cannot("read", path, &error))?;
    Track::read(file).map(Arc::new).map_err(|reason| anyhow!("cannot play `{}`: {reason}", path.display()))
}

pub struct Audio {
    pub name: Arc<str>,
    pub file: Option<PathBuf>,
    device: Device,
}

enum Device {
    Output(Playback),
    Input(Capture),
}

impl Audio {
    /// Has the playground listen to it.
    pub fn open(name: &str, playground: &mut Playground) -> Result<Self> {
        let path = Path::new(name);
        if !is_sound(name) && !path.is_file() {
            playground.listen(Sound::Live);
            return Ok(Self { name: name.into(), file: None, device: Device::Input(Capture::open(name)) });
        }
        let track = read_track(path)?;
        playground.listen(Sound::Track(track.clone()));
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, file: Some(path.to_owned()), device: Device::Output(Playback::open(track)) })
    }

    /// Gives the playground what has been heard, if a step is about to end by `goal`.
    pub fn feed(&self, playground: &mut Playground, goal: Stamp) {
        if let Device::Input(capture) = &self.device
            && playground.clock().steps_by(goal)
        {
            playground.hear(capture.take());
        }
    }

    /// The playground's clock stands for the wall time `clocked`.
    pub fn follow(&self, playground: &Playground, clocked: Instant) {
        if let Device::Output(playback) = &self.device {
            let clock = playground.clock().reading();
            let stands_still = clock.paused || playground.clock_waits_for_recording();
            playback.follow(clocked, clock.time, if stands_still { 0.0 } else { clock.speed });
        }
    }

    pub fn tap(&self) -> Tap {
        match &self.device {
            Device::Output(playback) => playback.tap(),
            Device::Input(capture) => capture.tap(),
        }
    }

    pub fn problem(&self) -> Option<Diagnostic> {
        let Device::Input(capture) = &self.device else { return None };
        Some(Location::of_file(&self.name).warning(format!("waiting for this sound: {}", capture.problem()?)))
    }
}
