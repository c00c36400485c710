//! Where NaNs and infinities come from.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use utoipa::ToSchema;

use super::grid::{Grid, thinned};
use super::occasion::{Focus, Occasion, picture_slot, probed};
use super::paint;
use crate::diagnostic::Location;
use crate::effect::Phase;
use crate::gpu::{Build, ProbeBuffer, Probed};
use crate::picture::Picture;
use crate::playground::Error;
use crate::renderer::Snapshot;
use crate::shader::Entry;
use crate::shader::probe::{Finding, Operations};

/// How long a simulation is run again from its start, in search of what it has since spread.
const REPLAY_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Culprit {
    #[serde(flatten)]
    pub location: Location,
    pub pass: String,
    /// Pixels or threads, over all runs of the pass.
    pub pixels: u32,
    pub found: Finding,
    /// The step since the reset in which it happened, if that was earlier than now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<u64>,
    /// Which of the search's probes found it, and in which of their operations.
    #[serde(skip)]
    origin: (usize, Vec<u32>),
}

struct Probe {
    occasion: Occasion,
    entry: Arc<Entry>,
    operations: Operations,
}

/// The operations that make them, the earliest pass first. If none does, those that read them from memory.
pub fn find_nans(snapshot: &mut Snapshot) -> Result<Vec<Culprit>, Error> {
    search(snapshot, &probes(snapshot)?)
}

/// The picture, dimmed, with the pixels of one culprit marked.
pub fn mark_nans(snapshot: &mut Snapshot, index: usize, within: Option<u32>) -> Result<Picture, Error> {
    let probes = probes(snapshot)?;
    let culprits = search(snapshot, &probes)?;
    let mut drawn = snapshot.run(&snapshot.build().clone(), Phase::Draw, None)?;
    let picture = drawn.read_target(picture_slot(snapshot), None)?.picture()?;
    let Some(Culprit { origin: (probe, operations), step, .. }) = culprits.get(index) else {
        return match index {
            0 => Ok(paint::marked(&picture, thinned(picture.size, within), std::iter::repeat(false))),
            _ => Err(Error::NotFound(format!(
                "there is no culprit {index}; there are {}, counted from 0",
                culprits.len()
            ))),
        };
    };
    let Probe { occasion, entry, .. } = &probes[*probe];
    let window = Grid::of(*occasion, snapshot).whole(within, snapshot);
    let (build, buffer) = occasion.probe(snapshot, entry.clone(), window)?;
    match *step {
        Some(last) => drop(replay(snapshot, &build, |step| Ok((step == last).then_some(())))?),
        None => drop(occasion.run(snapshot, &build)?),
    }
    Ok(buffer.read(|_, cells| {
        let is_marked = cells.iter().map(|cell| cell.words[..2].iter().any(|word| operations.contains(word)));
        paint::marked(&picture, window.size, is_marked)
    })?)
}

/// One for each pass, in the order that they run.
fn probes(snapshot: &Snapshot) -> Result<Vec<Probe>, Error> {
    let occasions = Occasion::last_of_each_pass(Occasion::all(snapshot, &Focus::default())?);
    let probe = |occasion: Occasion| {
        let (entry, operations) = snapshot.plan().passes[occasion.pass].stages[0].entry.finding_nans()?;
        Some(Probe { occasion, entry: Arc::new(entry), operations })
    };
    Ok(occasions.filter_map(probe).collect())
}

fn search(snapshot: &mut Snapshot, probes: &[Probe]) -> Result<Vec<Culprit>, Error> {
    let is_read = |culprit: &Culprit| culprit.found == Finding::Read;
    let tallies = Tallies::new(snapshot, probes, [Phase::Step, Phase::Draw])?;
    for phase in [Phase::Step, Phase::Draw] {
        snapshot.run(&tallies.build, phase, None)?;
    }
    let mut culprits = tallies.read(None)?;
    // What the first pass to see one only reads may be left from an earlier step.
    let mut earliest = culprits.iter().take_while(|culprit| culprit.origin.0 == culprits[0].origin.0);
    if earliest.any(is_read) && snapshot.plan().resources.iter().any(|resource| resource.lasting) {
        let tallies = Tallies::new(snapshot, probes, [Phase::Reset, Phase::Step])?;
        let (start, now) = (Instant::now(), snapshot.frame);
        // An operation that still makes them, to no harm, is not what left this one.
        let is_new = |found: &Culprit| culprits.iter().all(|known| known.location != found.location);
        let mut earlier = replay(snapshot, &tallies.build, |step| {
            let found = tallies.read(Some(step))?;
            let has_appeared = found.iter().any(|found| is_read(found) || is_new(found));
            Ok((has_appeared || step >= now || start.elapsed() > REPLAY_TIME).then_some(found))
        })?;
        earlier.retain(|found| !is_read(found) && is_new(found));
        culprits.splice(0..0, earlier);
    }
    if !culprits.iter().all(is_read) {
        culprits.retain(|culprit| !is_read(culprit));
    }
    Ok(culprits)
}

/// Resets, and steps until `after` gives an answer. It is told how many steps have run.
fn replay<T>(
    snapshot: &mut Snapshot,
    build: &Arc<Build>,
    mut after: impl FnMut(u64) -> Result<Option<T>, Error>,
) -> Result<T, Error> {
    let mut runner = snapshot.run(build, Phase::Reset, None)?;
    let (step_first, mut steps) = (snapshot.plan().step_first, 0);
    if step_first {
        snapshot.run_on(&mut runner, Phase::Step, 0, None)?;
    }
    loop {
        if let Some(answer) = after(steps)? {
            return Ok(answer);
        }
        snapshot.run_on(&mut runner, Phase::Step, steps + u64::from(step_first), None)?;
        steps += 1;
    }
}

/// A build whose passes in some phases count what they find.
struct Tallies<'a> {
    build: Arc<Build>,
    probes: &'a [Probe],
    /// Each with its probe's index.
    buffers: Vec<(usize, ProbeBuffer)>,
}

impl<'a> Tallies<'a> {
    fn new(snapshot: &Snapshot, probes: &'a [Probe], phases: [Phase; 2]) -> Result<Self, Error> {
        let (mut buffers, mut passes) = (Vec::new(), Vec::new());
        for (index, Probe { occasion, entry, .. }) in
            probes.iter().enumerate().filter(|(_, probe)| phases.contains(&probe.occasion.phase))
        {
            let buffer = ProbeBuffer::new(&snapshot.build().gpu, Grid::of(*occasion, snapshot).no_cells())?;
            passes.push(Probed { pass: occasion.pass, entry: entry.clone(), buffer: buffer.clone() });
            buffers.push((index, buffer));
        }
        Ok(Self { build: probed(snapshot, &passes)?, probes, buffers })
    }

    fn read(&self, step: Option<u64>) -> Result<Vec<Culprit>, Error> {
        let mut culprits = Vec::new();
        for (index, buffer) in &self.buffers {
            let Probe { occasion, operations, .. } = &self.probes[*index];
            let pass = &self.build.plan.passes[occasion.pass].name;
            let found = buffer.read(|list, _| operations.tallies(list))?.into_iter().map(|tally| Culprit {
                location: tally.location,
                pass: pass.clone(),
                pixels: tally.invocations,
                found: tally.finding,
                step,
                origin: (*index, tally.operations),
            });
            culprits.extend(found);
        }
        culprits.sort_by_key(|culprit| (culprit.origin.0, culprit.found, Reverse(culprit.pixels)));
        Ok(culprits)
    }
}
