//! Stills and clips for download, and thumbnails.
//!
//! Each is drawn by a worker: this program again, as a process with a low priority and a GPU device of its own,
//! so that neither its load nor its crash reaches the live picture. The worker reads an `Order` from its standard
//! input, and gives up as soon as that closes, which it also does if the server dies. It reports on its standard
//! error, and its standard output is a file with no name, which goes when its last handle does.

mod order;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Child, ChildStderr, ChildStdin, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use bytes::Bytes;
use futures_util::Stream;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use utoipa::ToSchema;

use crate::project::disk;
pub use order::{Order, Request};

/// The hidden command that a worker runs.
pub const WORKER_COMMAND: &str = "render-for-server";

const MAX_MESSAGE_BYTES: usize = 4096;
const CHUNK_BYTES: u64 = 256 << 10;
/// For a cancelled worker to clear up, before it is killed.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = RenderState)]
pub enum State {
    /// Compiling, and running simulations up to the first frame.
    Starting,
    Drawing,
    Done,
    Failed,
}

/// A line of a worker's report: its state, and how much of that is done.
pub type Progress = (State, f64);

#[derive(Clone, Serialize, ToSchema)]
#[schema(as = Render)]
pub struct Status {
    pub id: u64,
    /// A name for its file.
    pub name: String,
    pub state: State,
    /// How much of this state's work is done, from 0 to 1.
    progress: f64,
    /// Why it failed, or else any warnings.
    pub message: String,
}

impl Status {
    pub fn is_over(&self) -> bool {
        matches!(self.state, State::Done | State::Failed)
    }
}

/// Dropping it kills its worker and frees its file.
pub struct Render {
    pub status: watch::Receiver<Status>,
    file: Arc<Mutex<File>>,
    input: Option<ChildStdin>,
    worker: Arc<Mutex<Child>>,
}

impl Drop for Render {
    fn drop(&mut self) {
        // `follow` holds the lock only to wait for a worker that is already ending.
        if let Some(mut worker) = self.worker.try_lock() {
            let _ = worker.kill();
        }
    }
}

impl Render {
    /// `track` is the sound file that the effect hears.
    pub fn start(id: u64, order: &Order, root: &Path, track: Option<&Path>) -> io::Result<Self> {
        let file = tempfile::tempfile()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args([WORKER_COMMAND, "--"]).arg(root).args(track);
        command.stdin(Stdio::piped()).stdout(file.try_clone()?).stderr(Stdio::piped());
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, BELOW_NORMAL_PRIORITY_CLASS);
        let mut worker = command.spawn()?;
        let (mut input, report) = worker.stdin.take().zip(worker.stderr.take()).expect("both are piped");
        let worker = Arc::new(Mutex::new(worker));

        let [width, height] = order.size;
        let name = order.format.file_name(&format!("{}-{width}x{height}", order.effect));
        let (sender, status) = watch::channel(Status {
            id,
            name,
            state: State::Starting,
            progress: 0.0,
            message: String::new(),
        });
        let followed = worker.clone();
        std::thread::spawn(move || follow(&followed, report, &sender));
        input.write_all(format!("{}\n", serde_json::to_string(order)?).as_bytes())?;
        Ok(Self { status, file: Arc::new(Mutex::new(file)), input: Some(input), worker })
    }

    /// Draws a small file, and waits for it on a thread of the runtime that may block.
    pub fn draw(order: &Order, root: &Path, patience: Duration) -> anyhow::Result<Bytes> {
        let mut render = Self::start(0, order, root, None)?;
        let over = tokio::time::timeout(patience, render.status.wait_for(Status::is_over));
        let over = tokio::runtime::Handle::current().block_on(over);
        let state =
            over.ok().with_context(|| format!("it takes over {} s to draw", patience.as_secs()))??.state;
        ensure!(state == State::Done, "`cutwater render` fails for it");
        Ok(read_part(&mut render.file.lock(), 0, u64::MAX)?)
    }

    /// Answers once the worker has cleared up, or has had its time.
    pub async fn cancel(mut self) {
        self.input = None;
        let _ = tokio::time::timeout(PATIENCE, self.status.wait_for(Status::is_over)).await;
    }

    /// The file's length, and its bytes. They outlast the render.
    pub fn contents(&self) -> io::Result<(u64, impl Stream<Item = io::Result<Bytes>> + use<>)> {
        let (file, length) = (self.file.clone(), self.file.lock().metadata()?.len());
        let offsets = futures_util::stream::iter((0..length).step_by(CHUNK_BYTES as usize));
        let chunks = futures_util::StreamExt::then(offsets, move |offset| {
            let file = file.clone();
            async move {
                tokio::task::spawn_blocking(move || read_part(&mut file.lock(), offset, CHUNK_BYTES)).await?
            }
        });
        Ok((length, chunks))
    }
}

#[cfg(windows)]
const BELOW_NORMAL_PRIORITY_CLASS: u32 = 0x4000;

fn read_part(file: &mut File, offset: u64, most: u64) -> io::Result<Bytes> {
    let mut chunk = Vec::new();
    file.seek(SeekFrom::Start(offset))?;
    file.take(most).read_to_end(&mut chunk)?;
    Ok(chunk.into())
}

/// Keeps `status` up to date until the worker has ended.
fn follow(worker: &Mutex<Child>, report: ChildStderr, status: &watch::Sender<Status>) {
    let mut message = String::new();
    for line in BufReader::new(report).split(b'\n').map_while(Result::ok) {
        match serde_json::from_slice::<Progress>(&line) {
            Ok(progress) => status.send_modify(|status| (status.state, status.progress) = progress),
            Err(_) if message.len() > MAX_MESSAGE_BYTES => {}
            Err(_) => message.extend([&*String::from_utf8_lossy(&line), "\n"]),
        }
    }
    let exit = worker.lock().wait();
    // One that has crashed or was killed could not clear up.
    disk::clear_drafts(&std::env::temp_dir());
    status.send_modify(|status| {
        status.message = message.trim().trim_start_matches("error: ").to_owned();
        if exit.as_ref().is_ok_and(|exit| exit.success()) {
            (status.state, status.progress) = (State::Done, 1.0);
            return;
        }
        status.state = State::Failed;
        if status.message.is_empty() {
            let how = exit.map_or_else(|error| error.to_string(), |exit| exit.to_string());
            status.message = format!("the render was ended from outside ({how}), perhaps for want of memory");
        }
    });
}
