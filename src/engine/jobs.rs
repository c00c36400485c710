//! Does the slow work that a playground asks for, on whichever thread calls.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use parking_lot::Mutex;

use crate::diagnostic::{Diagnostic, Location};
use crate::effect::Plan;
use crate::files::{FileError, Files, MAX_TEXT_BYTES, Overlaid, Tracked, decode};
use crate::gpu::{Build, Gpu, Successor};
use crate::playground::{Content, Decoded, Job, Outcome, Request, Texts};
use crate::project::{Project, Watcher};
use crate::renderer::warm_up;
use crate::scene;
use crate::shader::Compiler;
use crate::sound::{Track, is_sound};
use crate::texture::Source;
use crate::video::{VideoFile, is_video};

const MAX_SOUND_BYTES: u64 = 256 << 20;

const REOPEN_PAUSE: Duration = Duration::from_secs(1);

pub struct JobRunner {
    project: Project,
    files: Arc<dyn Files>,
    compiler: Compiler,
}

impl JobRunner {
    /// With a watcher, each file is watched from just before it is first read.
    pub fn new(project: &Project, watcher: Option<Watcher>) -> Self {
        let files = Arc::new(Watched { project: project.clone(), watcher });
        Self { project: project.clone(), files, compiler: Compiler::default() }
    }

    /// Gives nothing for a build that `is_wanted` has called off.
    pub fn run(&self, job: Job, is_wanted: &(dyn Fn() -> bool + Sync)) -> Option<Outcome> {
        Some(match job {
            Job::Scan => Outcome::Scanned(self.project.effects()),
            Job::ReadConfig => Outcome::Configured(self.project.config()),
            Job::OpenGpu(successor) => Outcome::Opened(reopen(&successor)),
            Job::Load { file, overlay, loop_budget, size } => {
                let noted = Arc::new(Noted {
                    files: Overlaid { files: self.files.clone(), overlay },
                    texts: Mutex::default(),
                });
                let files = Tracked::new(noted.clone());
                let load =
                    || Plan::load_for_size(&file.path, &files, &self.compiler, Some(loop_budget), Some(size));
                let plan = contained(&file.path, load).map(Arc::new);
                let texts = std::mem::take(&mut *noted.texts.lock());
                Outcome::Loaded { effect: file.name, plan, texts, read: files.asked() }
            }
            Job::Build { effect, version, plan, gpu, form, sample } => {
                let build = Build::new(&gpu, &plan, &form, is_wanted)?;
                if let Ok(build) = &build {
                    if let Some(sample) = sample.filter(|_| build.has_slow_first_run()) {
                        warm_up(build, sample);
                    }
                    build.mark_warm();
                }
                match build {
                    Err(_) if gpu.is_lost() => Outcome::Lost,
                    build => Outcome::Built { effect, version, build: build.map(Arc::new) },
                }
            }
            Job::Decode { effect, input, request } => {
                let files = Tracked::new(self.files.clone());
                let content = decode_input(&request, &files, self.project.root());
                Outcome::Decoded { effect, input, request, content, read: files.asked() }
            }
            Job::Frame(frame) => {
                let image =
                    frame.video.frame(frame.number).and_then(|picture| frame.request.fit(picture.into()));
                let place = Location::of_file(&frame.request.source.to_string());
                let stopped = |reason| place.error(format!("the video has stopped: {reason}"));
                Outcome::Frame(frame, image.map(Arc::new).map_err(stopped))
            }
        })
    }

    /// Runs jobs side by side, and gives their outcomes in their order.
    pub fn run_all(&self, jobs: Vec<Job>) -> Vec<Outcome> {
        std::thread::scope(|scope| {
            let threads: Vec<_> =
                jobs.into_iter().map(|job| scope.spawn(|| self.run(job, &|| true))).collect();
            threads
                .into_iter()
                .filter_map(|thread| thread.join().expect("a job contains its panics"))
                .collect()
        })
    }
}

fn decode_input(request: &Request, files: &dyn Files, root: &Path) -> Result<Decoded, Diagnostic> {
    match request {
        Request::Mesh(mesh) => {
            let load = || Ok(Decoded::Still(Content::Mesh(Arc::new(scene::load_mesh(mesh, files)?))));
            contained(&mesh.name, load)
        }
        Request::Image(image)
            if let Source::Path(path) = &image.source
                && is_sound(path) =>
        {
            contained(path, || {
                let file = files.read(path, MAX_SOUND_BYTES).map_err(|error| error.to_string());
                let track = file.and_then(|file| Track::read(std::io::Cursor::new(file)));
                track
                    .map(|track| Decoded::Track(Arc::new(track)))
                    .map_err(|reason| Location::of_file(path).error(reason))
            })
        }
        Request::Image(image)
            if let Source::Path(path) = &image.source
                && is_video(path) =>
        {
            // ffmpeg does the reading, but only of what `files` would hand out, and now watches.
            let video = match files.read(path, 0) {
                Ok(_) | Err(FileError::TooLarge { .. }) => VideoFile::open(&root.join(path)),
                Err(error) => Err(error.to_string()),
            };
            video
                .map(|video| Decoded::Video(Arc::new(video)))
                .map_err(|reason| Location::of_file(path).error(reason))
        }
        Request::Image(image) => {
            let name = image.source.to_string();
            let load = || image.load(files).map_err(|reason| Location::of_file(&name).error(reason));
            Ok(Decoded::Still(Content::Image(Arc::new(contained(&name, load)?))))
        }
    }
}

/// The readers of other people's formats trust their input more than they should.
fn contained<T, E: From<Diagnostic>>(path: &str, read: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let damaged = |_| Err(Location::of_file(path).error("the file is damaged").into());
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(damaged)
}

fn reopen(successor: &Successor) -> Arc<Gpu> {
    tracing::warn!("{}", successor.reason());
    loop {
        match successor.open() {
            Ok(gpu) => return gpu,
            Err(_) => std::thread::sleep(REOPEN_PAUSE),
        }
    }
}

struct Watched {
    project: Project,
    watcher: Option<Watcher>,
}

impl Files for Watched {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        if let Some(watcher) = &self.watcher {
            watcher.follow(path);
        }
        self.project.read(path, limit)
    }

    fn is_pristine(&self, path: &str, text: &str) -> bool {
        self.project.is_pristine(path, text)
    }
}

/// Notes every text that is read, and every file that is missing. A text is read once, so a load sees one save of it.
struct Noted {
    files: Overlaid,
    texts: Mutex<Texts>,
}

impl Files for Noted {
    fn read(&self, path: &str, limit: u64) -> Result<Bytes, FileError> {
        let bytes = self.files.read(path, limit);
        if let Err(FileError::Missing(_)) = bytes {
            self.texts.lock().insert(path.to_owned(), None);
        }
        bytes
    }

    fn text(&self, path: &str) -> Result<String, FileError> {
        if let Some(Some(text)) = self.texts.lock().get(path) {
            return Ok(text.to_string());
        }
        let text = decode(&self.read(path, MAX_TEXT_BYTES)?);
        self.texts.lock().insert(path.to_owned(), Some(text.as_str().into()));
        Ok(text)
    }

    fn is_pristine(&self, path: &str, text: &str) -> bool {
        self.files.is_pristine(path, text)
    }
}
