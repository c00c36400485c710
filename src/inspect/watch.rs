//! The values that a place in the text takes.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexSet;
use naga::ScalarKind;
use serde_json::{Value as Json, json};

use super::grid::{Grid, thinned};
use super::occasion::{Focus, Occasion, picture_slot, target_size};
use super::paint::{self, UNREACHED};
use super::plot::{Legend, Plot};
use crate::diagnostic::Location;
use crate::effect::Plan;
use crate::gpu::{ProbeBuffer, Runner};
use crate::params::json_number;
use crate::picture::RawPicture;
use crate::playground::Error;
use crate::renderer::Snapshot;
use crate::shader::probe::{Miss, Place, Watch, Window};

/// Which pixel or thread to follow.
#[derive(Clone, Copy)]
pub enum Invocation {
    /// From (0, 0) at the top left of the watch's picture to (1, 1).
    At([f64; 2]),
    /// Counted row by row.
    Index(u32),
}

/// Each value that a place took for one pixel or thread.
#[derive(Default, serde::Serialize, utoipa::ToSchema)]
pub struct Trace {
    #[serde(rename = "type")]
    pub type_name: String,
    pub pass: String,
    /// In the watch's whole picture.
    pub pixel: [u32; 2],
    /// Numbers, or lists of them, in order. One that is not finite is `"NaN"`, `"Infinity"` or `"-Infinity"`.
    pub values: Vec<Json>,
    /// How many there were, which may be more than can be listed.
    pub count: u32,
}

/// What a place turns out to be.
enum Subject {
    Runs(Occasion, Watch),
    Unused(Location),
}

impl Subject {
    /// In the last call that has the place.
    fn find(snapshot: &Snapshot, place: &Place, focus: &Focus) -> Result<Self, Error> {
        const IN_VERTEX_STAGE: &str = "that runs in a vertex stage, which has no pixels; hand it on to the fragment stage and watch it there";
        let (mut tried, mut unused, mut reason) = (HashSet::new(), None, None);
        for occasion in Occasion::all(snapshot, focus)? {
            let stages = &snapshot.plan().passes[occasion.pass].stages;
            for (index, entry) in stages.iter().map(|stage| &stage.entry).enumerate() {
                if !tried.insert(Arc::as_ptr(entry)) {
                    continue;
                }
                match entry.watch(place) {
                    Ok(watch) if index == 0 => return Ok(Self::Runs(occasion, watch)),
                    Ok(_) => reason = Some(IN_VERTEX_STAGE.into()),
                    Err(Miss::NoValue(why)) => reason = reason.or(Some(why)),
                    Err(Miss::Unused(location)) => unused = Some(location),
                    Err(Miss::Elsewhere) => {}
                }
            }
        }
        match (reason, unused) {
            (Some(reason), _) => {
                Err(Error::Invalid(format!("{}:{}:{}: {reason}", place.file, place.line, place.column)))
            }
            (None, Some(location)) => Ok(Self::Unused(location)),
            (None, None) => {
                Err(Error::NotFound(format!("no pass that now runs is made from `{}`", place.file)))
            }
        }
    }
}

/// The statements that `/// @watch` follows.
pub fn marked(plan: &Plan) -> IndexSet<Place> {
    plan.passes.iter().flat_map(|pass| &pass.stages).flat_map(|stage| stage.entry.marked()).collect()
}

/// The last value at each pixel.
pub fn watch(snapshot: &mut Snapshot, place: &Place, focus: &Focus) -> Result<Plot, Error> {
    let (occasion, watch) = match Subject::find(snapshot, place, focus)? {
        Subject::Runs(occasion, watch) => (occasion, watch),
        Subject::Unused(location) => {
            let size = target_size(snapshot, picture_slot(snapshot)).expect("the picture is a target");
            let size = thinned(size, focus.within);
            let raw = RawPicture { size, channels: 1, values: vec![UNREACHED; (size[0] * size[1]) as usize] };
            return Ok(paint::values(raw, Legend { location: Some(location), ..Legend::default() }, false));
        }
    };
    let grid = Grid::of(occasion, snapshot);
    let window = grid.whole(focus.within, snapshot);
    let (buffer, mut runner) = run(snapshot, occasion, &watch, window)?;
    let channels = watch.components().min(4);
    let values = buffer.read(|_, cells| {
        let mut values = Vec::with_capacity(cells.len() * channels);
        for cell in cells {
            let numbers = watch
                .decode(&cell.words)
                .map(|number| if number.is_nan() { f32::NAN } else { number as f32 });
            values.extend(numbers.map(|number| if cell.count == 0 { UNREACHED } else { number }));
        }
        values
    })?;
    let raw = RawPicture { size: window.size, channels, values };
    let target =
        occasion.call(snapshot).writes.iter().find(|&&slot| target_size(snapshot, slot) == Some(grid.size));
    let is_colour = match target.filter(|_| channels >= 3) {
        Some(&slot) => shows_the_same(&raw, &runner.read_target(slot, None)?.raw()?, window.stride),
        None => false,
    };
    let pass = snapshot.plan().passes[occasion.pass].name.clone();
    let legend = Legend {
        location: Some(watch.location),
        type_name: watch.type_name,
        pass,
        by_thread: grid.is_wrapped,
        ..Legend::default()
    };
    Ok(paint::values(raw, legend, is_colour))
}

/// Whether a value is the colour that its pass wrote, which is then shown as the picture shows it.
fn shows_the_same(watched: &RawPicture, target: &RawPicture, stride: u32) -> bool {
    const TOLERANCE: f32 = 2.0 / 255.0;
    /// Noise may come out differently in a probe, which the driver compiles anew.
    const LEAST_SHARE: f64 = 0.75;
    let rows = target.values.chunks_exact(target.channels * target.size[0] as usize).step_by(stride as usize);
    let written = rows.flat_map(|row| row.chunks_exact(target.channels).step_by(stride as usize));
    let pairs = watched
        .values
        .chunks_exact(watched.channels)
        .zip(written)
        .filter(|(watched, _)| watched[0].is_finite());
    let is_same = |(watched, written): &(&[f32], &[f32])| {
        watched
            .iter()
            .zip(*written)
            .take(3)
            .all(|(a, b)| (a.clamp(0.0, 1.0) - b.clamp(0.0, 1.0)).abs() <= TOLERANCE)
    };
    target.channels >= 3 && pairs.clone().filter(is_same).count() as f64 >= LEAST_SHARE * pairs.count() as f64
}

pub fn trace(
    snapshot: &mut Snapshot,
    place: &Place,
    focus: &Focus,
    invocation: Invocation,
) -> Result<Trace, Error> {
    let Subject::Runs(occasion, watch) = Subject::find(snapshot, place, focus)? else {
        return Ok(Trace::default());
    };
    let grid = Grid::of(occasion, snapshot);
    let pixel = match invocation {
        Invocation::At(at) => {
            [0, 1].map(|axis| ((at[axis] * f64::from(grid.size[axis])) as u32).min(grid.size[axis] - 1))
        }
        Invocation::Index(index) => {
            grid.place(index).ok_or_else(|| Error::NotFound(format!("the pass has no thread {index}")))?
        }
    };
    let (buffer, _) = run(snapshot, occasion, &watch, grid.only(pixel))?;
    let value = |words: &[u32]| {
        let numbers = watch.kinds().zip(watch.decode(words)).map(|(kind, number)| match kind {
            ScalarKind::Float => json_number(number as f32),
            ScalarKind::Bool => json!(number != 0.0),
            _ => json!(number as i64),
        });
        let mut numbers: Vec<Json> = numbers.collect();
        if numbers.len() == 1 { numbers.remove(0) } else { numbers.into() }
    };
    let (values, count) = buffer.read(|list, cells| {
        (
            list.chunks_exact(watch.components()).take(cells[0].count as usize).map(value).collect(),
            cells[0].count,
        )
    })?;
    Ok(Trace {
        type_name: watch.type_name,
        pass: snapshot.plan().passes[occasion.pass].name.clone(),
        pixel,
        values,
        count,
    })
}

fn run(
    snapshot: &mut Snapshot,
    occasion: Occasion,
    watch: &Watch,
    window: Window,
) -> Result<(ProbeBuffer, Runner), Error> {
    let entry = snapshot.plan().passes[occasion.pass].stages[0]
        .entry
        .watching(watch)
        .expect("a pass's first stage is no vertex stage");
    let (build, buffer) = occasion.probe(snapshot, Arc::new(entry), window)?;
    if window.depth_mask != 0 {
        occasion.run(snapshot, &build)?;
    }
    Ok((buffer, occasion.run(snapshot, &build)?))
}
