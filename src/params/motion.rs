//! Moves numbers to their new values over time. Each number has a tween of its own, so a later write ends only
//! what it touches.

use std::sync::Arc;

use super::value::position;
use super::{Handle, Kind, Number, Schema, Transition, Value, path};

#[derive(Clone, Debug)]
struct Tween {
    from: f64,
    to: f64,
    /// What an ease that overshoots is held to.
    limits: Number,
    elapsed: f64,
    over: Transition,
}

impl Tween {
    /// Moves `number` on, and says whether it has further to go.
    fn advance(&mut self, seconds: f64, number: &mut f64) -> bool {
        self.elapsed += seconds;
        let is_under_way = !self.over.has_ended(self.elapsed);
        let progress = self.over.ease.progress(self.elapsed / self.over.seconds);
        *number = if is_under_way {
            self.limits.clamp(self.from + (self.to - self.from) * progress)
        } else {
            self.to
        };
        is_under_way
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Segment {
    Member(Arc<str>),
    Index(usize),
}

impl Segment {
    fn index(&self) -> Option<usize> {
        if let Self::Index(index) = self { Some(*index) } else { None }
    }
}

impl From<&str> for Segment {
    fn from(segment: &str) -> Self {
        path::index(segment).map_or_else(|| Self::Member(segment.into()), Self::Index)
    }
}

/// The tweens under way, in the shape of the values that they move.
#[derive(Clone, Debug, Default)]
pub struct Motion {
    tween: Option<Tween>,
    /// Sorted. Every frame walks all of them, which is quickest when they lie side by side.
    parts: Vec<(Segment, Motion)>,
}

impl Motion {
    pub fn is_still(&self) -> bool {
        self.tween.is_none() && self.parts.is_empty()
    }

    /// From what is shown now, which is `None` for a new list item.
    pub fn between(schema: &Schema, from: Option<&Value>, to: &Value, over: Transition) -> Self {
        let number = |from: Option<f64>, to: f64| {
            let is_extent = matches!(schema.handle, Some(Handle::Radius | Handle::Size));
            let from = from.or(is_extent.then_some(0.0)).filter(|from| *from != to);
            let tween = from.zip(schema.kind.number()).map(|(from, number)| {
                let [low, high] = number.bounds();
                let limits = Number { range: Some([low.min(from), high.max(from)]), ..number };
                Tween { from, to, limits, elapsed: 0.0, over }
            });
            Self { tween, parts: Vec::new() }
        };
        match (&schema.kind, from, to) {
            (_, Some(from), _) if from.same(to) => Self::default(),
            (_, _, Value::Number(to)) => number(from.and_then(Value::number), *to),
            (_, _, Value::Vector(to)) => Self::of_parts(to.iter().enumerate().map(|(index, to)| {
                let from = if let Some(Value::Vector(from)) = from { from.get(index).copied() } else { None };
                (Segment::Index(index), number(from, *to))
            })),
            (Kind::Object(members), _, Value::Object(to)) => {
                Self::of_parts(to.iter().filter_map(|(name, to)| {
                    let from = from.and_then(|from| from.part(name));
                    Some((
                        Segment::Member(name.clone()),
                        Self::between(members.get(&**name)?, from, to, over),
                    ))
                }))
            }
            (Kind::List { item, .. }, _, Value::List(to)) => {
                Self::of_parts(to.iter().enumerate().map(|(index, to)| {
                    let from = if let Some(Value::List(from)) = from { from.get(index) } else { None };
                    (Segment::Index(index), Self::between(item, from, to, over))
                }))
            }
            _ => Self::default(),
        }
    }

    fn of_parts(parts: impl Iterator<Item = (Segment, Self)>) -> Self {
        let mut parts: Vec<_> = parts.filter(|(_, motion)| !motion.is_still()).collect();
        parts.shrink_to_fit();
        parts.sort_by(|(a, _), (b, _)| a.cmp(b));
        Self { tween: None, parts }
    }

    /// Puts `motion` in place of whatever moved at a path.
    pub fn replace(&mut self, at: &str, motion: Self) {
        self.edit(path::segments(at), |slot| *slot = motion);
    }

    /// Follows a list from which an item was removed.
    pub fn remove_item(&mut self, list: &str, removed: usize) {
        self.edit(path::segments(list), |items| {
            let shifted = |(segment, motion)| match segment {
                Segment::Index(index) if index == removed => None,
                Segment::Index(index) if index > removed => Some((Segment::Index(index - 1), motion)),
                segment => Some((segment, motion)),
            };
            items.parts = std::mem::take(&mut items.parts).into_iter().filter_map(shifted).collect();
        });
    }

    fn edit<'a>(&mut self, mut at: impl Iterator<Item = &'a str>, change: impl FnOnce(&mut Self)) {
        let Some(segment) = at.next().map(Segment::from) else { return change(self) };
        let index = self.parts.binary_search_by(|(other, _)| other.cmp(&segment)).unwrap_or_else(|index| {
            self.parts.insert(index, (segment, Self::default()));
            index
        });
        self.parts[index].1.edit(at, change);
        if self.parts[index].1.is_still() {
            self.parts.remove(index);
        }
    }

    /// Moves on, writes the numbers into `value`, and drops the tweens that have arrived. Says whether any has.
    pub fn advance(&mut self, seconds: f64, value: &mut Value) -> bool {
        let mut has_arrivals = false;
        self.visit(value, &mut |tween, number| {
            let is_under_way = tween.advance(seconds, number);
            has_arrivals |= !is_under_way;
            is_under_way
        });
        has_arrivals
    }

    /// Writes the numbers into new `destinations`, and drops the tweens that led somewhere else.
    pub fn resume(&mut self, destinations: &mut Value) {
        self.visit(destinations, &mut |tween, number| tween.to == *number && tween.advance(0.0, number));
    }

    /// Keeps the tweens that have a number in `value` and for which `keep` holds.
    fn visit(&mut self, value: &mut Value, keep: &mut impl FnMut(&mut Tween, &mut f64) -> bool) {
        let number = if let Value::Number(number) = value { Some(number) } else { None };
        self.visit_tween(number, keep);
        match value {
            _ if self.parts.is_empty() => {}
            Value::Vector(numbers) => {
                let numbers = Arc::make_mut(numbers);
                self.parts.retain_mut(|(segment, motion)| {
                    motion.visit_tween(segment.index().and_then(|index| numbers.get_mut(index)), keep)
                });
            }
            Value::List(items) => {
                let mut items = items.focus_mut();
                self.parts.retain_mut(|(segment, motion)| {
                    motion.visit_part(segment.index().and_then(|index| items.get_mut(index)), keep)
                });
            }
            Value::Object(members) => {
                let members = Arc::make_mut(members);
                self.parts.retain_mut(|(segment, motion)| {
                    let index =
                        if let Segment::Member(name) = segment { position(members, name) } else { None };
                    motion.visit_part(index.map(|index| &mut members[index]), keep)
                });
            }
            _ => self.parts.clear(),
        }
    }

    fn visit_tween(
        &mut self,
        number: Option<&mut f64>,
        keep: &mut impl FnMut(&mut Tween, &mut f64) -> bool,
    ) -> bool {
        self.tween.take_if(|tween| !number.is_some_and(|number| keep(tween, number)));
        self.tween.is_some()
    }

    fn visit_part(
        &mut self,
        part: Option<&mut Value>,
        keep: &mut impl FnMut(&mut Tween, &mut f64) -> bool,
    ) -> bool {
        part.map(|part| self.visit(part, keep)).is_some() && !self.is_still()
    }
}
