//! How many rounds the loops make for each pixel.

use std::sync::Arc;

use super::grid::Grid;
use super::occasion::{Focus, Occasion, picture_slot};
use super::paint;
use super::plot::{Legend, Plot};
use crate::effect::Phase;
use crate::picture::RawPicture;
use crate::playground::Error;
use crate::renderer::Snapshot;
use crate::shader::probe::Window;

/// Adds up the step and draw passes that are as large as the picture, or else the one in focus.
pub fn cost(snapshot: &mut Snapshot, focus: &Focus) -> Result<Plot, Error> {
    let mut occasions = Occasion::all(snapshot, focus)?;
    occasions.retain(|occasion| focus.pass.is_some() || occasion.phase != Phase::Reset);
    let draws_picture =
        |occasion: &&Occasion| occasion.call(snapshot).writes.contains(&picture_slot(snapshot));
    let main = occasions.iter().find(draws_picture).or(occasions.first());
    let main = Grid::of(*main.ok_or_else(|| Error::NotFound("no shader runs in a frame".into()))?, snapshot);

    let size = main.whole(focus.within, snapshot).size;
    let mut raw = RawPicture { size, channels: 1, values: vec![0.0; (size[0] * size[1]) as usize] };
    let mut names = Vec::new();
    for occasion in Occasion::last_of_each_pass(occasions) {
        let (grid, pass) = (Grid::of(occasion, snapshot), &snapshot.plan().passes[occasion.pass]);
        let Some(entry) = pass.stages[0].entry.counting_rounds().filter(|_| grid.size == main.size) else {
            continue;
        };
        names.push(pass.name.clone());
        // Hidden fragments cost as much as those in front.
        let window = Window { depth_mask: 0, ..grid.whole(focus.within, snapshot) };
        let (build, buffer) = occasion.probe(snapshot, Arc::new(entry), window)?;
        occasion.run(snapshot, &build)?;
        buffer.read(|_, cells| {
            raw.values.iter_mut().zip(cells).for_each(|(sum, cell)| *sum += cell.count as f32)
        })?;
    }
    Ok(paint::heat(
        raw,
        Legend {
            type_name: "rounds".into(),
            pass: names.join(", "),
            by_thread: main.is_wrapped,
            ..Legend::default()
        },
    ))
}
