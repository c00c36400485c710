//! The slow work that the playground asks for, and what comes of it.

use std::sync::Arc;

use super::command::Texts;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::effect::Plan;
use crate::files::is_among;
use crate::gpu::{Build, Form, Gpu, Successor};
use crate::project::{Config, EffectFile};
use crate::scene::{MeshRequest, Model};
use crate::sound::Track;
use crate::texture::{self, Image};
use crate::video::VideoFile;

/// A later version has a greater one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub struct VersionId(pub(super) u64);

pub enum Job {
    /// List the project's effects.
    Scan,
    ReadConfig,
    /// Open the GPU again, after its loss.
    OpenGpu(Box<Successor>),
    Load {
        file: EffectFile,
        overlay: Texts,
        loop_budget: u32,
        size: [u32; 2],
    },
    /// A newer one for the same effect makes this one pointless.
    Build {
        effect: String,
        version: VersionId,
        plan: Arc<Plan>,
        gpu: Arc<Gpu>,
        form: Form,
        /// Given where a picture is running that a slow compile would hold up.
        sample: Option<Sample>,
    },
    Decode {
        effect: String,
        input: String,
        request: Request,
    },
    Frame(FrameJob),
}

/// One frame of the video that an input plays.
pub struct FrameJob {
    pub effect: String,
    pub input: String,
    pub request: texture::Request,
    pub video: Arc<VideoFile>,
    pub number: u64,
}

/// What a version will be drawn with.
pub struct Sample {
    pub size: [u32; 2],
    pub inputs: Vec<(String, Content)>,
}

pub enum Outcome {
    Scanned(Vec<EffectFile>),
    Configured(Result<Config, Diagnostic>),
    Opened(Arc<Gpu>),
    /// `read` has every path that was asked for, found or not, since a change to any may change the result.
    Loaded {
        effect: String,
        plan: Result<Arc<Plan>, Diagnostics>,
        texts: Texts,
        read: Vec<String>,
    },
    Built {
        effect: String,
        version: VersionId,
        build: Result<Arc<Build>, Diagnostic>,
    },
    /// Unasked: the plain form of a version that runs lifted.
    Rebuilt {
        effect: String,
        version: VersionId,
        build: Arc<Build>,
    },
    Decoded {
        effect: String,
        input: String,
        request: Request,
        content: Result<Decoded, Diagnostic>,
        read: Vec<String>,
    },
    Frame(FrameJob, Result<Arc<Image>, Diagnostic>),
    /// From the renderer: a version was tried, or began or ceased to fail.
    Ran {
        effect: String,
        version: VersionId,
        fault: Option<Diagnostic>,
        has_picture: bool,
    },
    /// From the renderer: what an effect's scenes find wrong.
    Noted {
        effect: String,
        diagnostics: Diagnostics,
    },
    /// From the renderer: the GPU memory that an effect keeps while it is idle.
    Measured {
        effect: String,
        bytes: u64,
    },
    Lost,
}

/// What an effect's values ask one of its inputs to hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Mesh(MeshRequest),
    Image(texture::Request),
}

impl Request {
    pub fn blank(&self) -> Content {
        match self {
            Self::Mesh(_) => Content::Mesh(Arc::default()),
            Self::Image(image) => Content::Image(Arc::new(image.blank())),
        }
    }
}

/// What a file has turned out to hold.
pub enum Decoded {
    Still(Content),
    /// Its texture changes with the clock, as a video's does.
    Track(Arc<Track>),
    Video(Arc<VideoFile>),
}

#[derive(Clone)]
pub enum Content {
    Mesh(Arc<Model>),
    Image(Arc<Image>),
    /// That effect's picture.
    Effect(String),
}

impl Content {
    pub fn mesh(&self) -> Option<Arc<Model>> {
        if let Self::Mesh(model) = self { Some(model.clone()) } else { None }
    }
}

/// Something that is loaded from files, one job at a time. Requests that come meanwhile make one more job.
#[derive(Default)]
pub struct Loading {
    is_due: bool,
    running: Option<Running>,
    /// The paths that the last job asked for.
    read: Vec<String>,
}

#[derive(Default)]
struct Running {
    /// What has changed on disk since it began. It may turn out to have read some of that.
    changed: Vec<String>,
    is_obsolete: bool,
}

impl Loading {
    /// Asks for the same thing again. A running job's result still counts, or a stream of saves would show nothing.
    pub fn refresh(&mut self) {
        self.is_due = true;
    }

    /// Asks for something else, and so drops a running job's result.
    pub fn restart(&mut self) {
        self.cancel();
        self.is_due = true;
    }

    pub fn cancel(&mut self) {
        self.is_due = false;
        self.read.clear();
        if let Some(running) = &mut self.running {
            running.is_obsolete = true;
        }
    }

    pub fn files_changed(&mut self, paths: &[String]) {
        self.is_due |= self.has_read_any(paths);
        if let Some(running) = &mut self.running {
            running.changed.extend_from_slice(paths);
        }
    }

    fn has_read_any(&self, paths: &[String]) -> bool {
        self.read.iter().any(|path| is_among(path, paths))
    }

    pub fn is_outstanding(&self) -> bool {
        self.is_due || self.running.as_ref().is_some_and(|running| !running.is_obsolete)
    }

    /// Whether a job runs whose result is no longer wanted.
    pub fn is_obsolete(&self) -> bool {
        self.running.as_ref().is_some_and(|running| running.is_obsolete)
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether a job is to start now.
    pub fn start(&mut self) -> bool {
        let starts = self.is_due && self.running.is_none();
        if starts {
            self.is_due = false;
            self.running = Some(Running::default());
        }
        starts
    }

    /// Whether the job's result is still wanted.
    pub fn finish(&mut self, read: Vec<String>) -> bool {
        let Some(running) = self.running.take().filter(|running| !running.is_obsolete) else { return false };
        self.read = read;
        self.is_due |= self.has_read_any(&running.changed);
        true
    }
}
