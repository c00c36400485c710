//! Which balls are near a point: a grid over the tank, with cells one ball wide.

use glam::{UVec2, Vec2};

/// Balls that do not overlap never put this many centres in one cell.
const CELL_CAPACITY: usize = 6;

#[derive(Default)]
pub struct NeighbourGrid {
    tank: Vec2,
    cell_size: f32,
    cells: UVec2,
    /// For each cell, the last of `members` that joined it.
    last: Vec<Option<u32>>,
    /// A centre, and the member that joined its cell before it.
    members: Vec<(Vec2, Option<u32>)>,
}

impl NeighbourGrid {
    pub fn clear(&mut self, tank: Vec2, cell_size: f32) {
        self.tank = tank;
        self.cell_size = cell_size;
        self.cells = (tank / cell_size).as_uvec2() + 1;
        self.last.clear();
        self.last.resize(self.cells.element_product() as usize, None);
        self.members.clear();
    }

    /// Refuses a centre that is outside the tank or in a full cell.
    pub fn admit(&mut self, centre: Vec2) -> bool {
        let Some(cell) = self.cell(centre).filter(|&cell| self.within(cell).count() < CELL_CAPACITY) else {
            return false;
        };
        let index = self.index(cell);
        let before = self.last[index].replace(self.members.len() as u32);
        self.members.push((centre, before));
        true
    }

    /// Whether a point is in the tank and about a ball's width from every centre.
    pub fn has_room(&self, point: Vec2) -> bool {
        self.cell(point).is_some_and(|cell| {
            let (low, high) = (cell.saturating_sub(UVec2::ONE), (cell + 1).min(self.cells - 1));
            (low.y..=high.y)
                .flat_map(|y| (low.x..=high.x).flat_map(move |x| self.within(UVec2::new(x, y))))
                .all(|centre| centre.distance(point) > 0.9 * self.cell_size)
        })
    }

    fn cell(&self, point: Vec2) -> Option<UVec2> {
        (point.cmpge(Vec2::ZERO) & point.cmple(self.tank)).all().then(|| (point / self.cell_size).as_uvec2())
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * self.cells.x + cell.x) as usize
    }

    fn within(&self, cell: UVec2) -> impl Iterator<Item = Vec2> {
        let member = |index: Option<u32>| index.map(|index| self.members[index as usize]);
        std::iter::successors(member(self.last[self.index(cell)]), move |&(_, before)| member(before))
            .map(|(centre, _)| centre)
    }
}
