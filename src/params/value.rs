//! A checked value. Copies share their parts, so a snapshot of thousands of holes costs nothing.

use std::sync::Arc;

use indexmap::IndexMap;

use super::path;
use crate::formula::component;

/// Up to this many members, comparing names is quicker than hashing one.
const FEW_MEMBERS: usize = 12;

/// Past this many changed items, a list is described as replaced.
const FEW_ITEMS: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    /// A vector, a colour, or a matrix column by column.
    Vector(Arc<[f64]>),
    Toggle(bool),
    Choice {
        index: u32,
        name: Arc<str>,
    },
    Text(Arc<str>),
    Object(Arc<IndexMap<Arc<str>, Value>>),
    List(imbl::Vector<Value>),
}

/// Where a member is in an object.
pub(super) fn position(members: &IndexMap<Arc<str>, Value>, name: &str) -> Option<usize> {
    if members.len() <= FEW_MEMBERS {
        members.keys().position(|key| **key == *name)
    } else {
        members.get_index_of(name)
    }
}

impl Value {
    /// The part at a path of member names and list indices.
    pub fn at<S: AsRef<str>>(&self, path: impl IntoIterator<Item = S>) -> Option<&Value> {
        path.into_iter().try_fold(self, |value, segment| value.part(segment.as_ref()))
    }

    /// A copy of the part at a path with slashes, which may end in a vector's component.
    pub fn get(&self, path: &str) -> Option<Value> {
        let mut parents = path::segments(path);
        let Some(last) = parents.next_back() else { return Some(self.clone()) };
        match self.at(parents)? {
            Self::Vector(numbers) => numbers.get(path::index(last)?).copied().map(Self::Number),
            parent => parent.part(last).cloned(),
        }
    }

    /// The number that a formula reads at a path, which may end in a vector's component. A list counts as its length.
    pub fn number_at<S: AsRef<str>>(&self, mut path: impl Iterator<Item = S>) -> Option<f64> {
        match (self, path.next()) {
            (Self::Vector(numbers), Some(axis)) => numbers.get(component(axis.as_ref())?).copied(),
            (_, Some(segment)) => self.part(segment.as_ref())?.number_at(path),
            (Self::List(items), None) => Some(items.len() as f64),
            (_, None) => self.number(),
        }
    }

    /// Replaces the part at a path, if it is there. An index one past a list's end appends.
    pub(super) fn set(&mut self, path: &str, value: Value) -> Option<()> {
        let mut parents = path::segments(path);
        let Some(last) = parents.next_back() else {
            *self = value;
            return Some(());
        };
        match parents.try_fold(self, Self::part_mut)? {
            Self::Vector(numbers) => *Arc::make_mut(numbers).get_mut(path::index(last)?)? = value.number()?,
            Self::List(items) if path::index(last) == Some(items.len()) => items.push_back(value),
            parent => *parent.part_mut(last)? = value,
        }
        Some(())
    }

    /// Takes an item out of the list at a path.
    pub(super) fn remove(&mut self, list: &str, index: usize) -> Option<Value> {
        match path::segments(list).try_fold(self, Self::part_mut)? {
            Self::List(items) if index < items.len() => Some(items.remove(index)),
            _ => None,
        }
    }

    pub(super) fn part(&self, segment: &str) -> Option<&Value> {
        match self {
            Self::Object(members) => Some(&members[position(members, segment)?]),
            Self::List(items) => items.get(path::index(segment)?),
            _ => None,
        }
    }

    pub(super) fn part_mut(&mut self, segment: &str) -> Option<&mut Value> {
        match self {
            Self::Object(members) => {
                position(members, segment).map(|index| &mut Arc::make_mut(members)[index])
            }
            Self::List(items) => items.get_mut(path::index(segment)?),
            _ => None,
        }
    }

    /// A number, a toggle as 0 or 1, or a choice's index.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Toggle(on) => Some(u8::from(on).into()),
            Self::Choice { index, .. } => Some(index.into()),
            _ => None,
        }
    }

    /// That, or a vector's components. Nothing for other kinds.
    pub fn numbers(&self) -> Vec<f64> {
        if let Self::Vector(numbers) = self { numbers.to_vec() } else { self.number().into_iter().collect() }
    }

    /// Equality that answers at once for parts that are shared.
    pub fn same(&self, other: &Value) -> bool {
        match (self, other) {
            (Self::Object(a), Self::Object(b)) => {
                let is_matched =
                    |(name, value): (&Arc<str>, &Value)| other.part(name).is_some_and(|b| value.same(b));
                Arc::ptr_eq(a, b) || (a.len() == b.len() && a.iter().all(is_matched))
            }
            (Self::List(a), Self::List(b)) => a.len() == b.len() && differences(a, b).next().is_none(),
            _ => self == other,
        }
    }

    /// The replacements, by path, that turn `older` into this value. An index one past a list's end appends.
    pub fn changes_since(&self, older: &Value) -> Vec<(String, Value)> {
        let mut changes = Vec::new();
        self.collect_changes(Some(older), String::new(), &mut changes);
        changes
    }

    fn collect_changes(&self, older: Option<&Value>, at: String, changes: &mut Vec<(String, Value)>) {
        match (self, older) {
            (_, Some(older)) if self.same(older) => {}
            (Self::Object(members), Some(Self::Object(before))) if members.keys().eq(before.keys()) => {
                for ((name, value), older) in members.iter().zip(before.values()) {
                    value.collect_changes(Some(older), path::join(&at, name), changes);
                }
            }
            (Self::List(items), Some(Self::List(before))) if items.len() >= before.len() => {
                let changed = differences(items, before).chain(before.len()..items.len());
                let changed: Vec<_> = changed.take(FEW_ITEMS + 1).collect();
                if changed.len() > FEW_ITEMS {
                    return changes.push((at, self.clone()));
                }
                for index in changed {
                    items[index].collect_changes(
                        before.get(index),
                        path::join(&at, &index.to_string()),
                        changes,
                    );
                }
            }
            _ => changes.push((at, self.clone())),
        }
    }
}

/// The indices that both lists have and differ at. Runs of items that they share are skipped unread.
fn differences<'a>(
    a: &'a imbl::Vector<Value>,
    b: &'a imbl::Vector<Value>,
) -> impl Iterator<Item = usize> + 'a {
    let (len, mut next) = (a.len().min(b.len()), 0);
    let (mut a, mut b) = (a.focus(), b.focus());
    std::iter::from_fn(move || {
        while next < len {
            let index = next;
            let ((run, these), (other_run, those)) = (a.chunk_at(index), b.chunk_at(index));
            let (this, that) = (&these[index - run.start], &those[index - other_run.start]);
            let is_shared = std::ptr::eq(this, that);
            next = if is_shared { run.end.min(other_run.end) } else { index + 1 };
            if !is_shared && !this.same(that) {
                return Some(index);
            }
        }
        None
    })
}

/// The number with the fewest digits that gives the same `f32` back: 0.3, not 0.30000001192092896.
pub fn widen(number: f32) -> f64 {
    let mut digits = std::io::Cursor::new([0; 32]);
    let written = serde_json::to_writer(&mut digits, &number);
    let read = written.and_then(|()| serde_json::from_slice(&digits.get_ref()[..digits.position() as usize]));
    read.unwrap_or(number.into())
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Number(number.into())
    }
}

impl<const N: usize> From<[f32; N]> for Value {
    fn from(numbers: [f32; N]) -> Self {
        Self::Vector(numbers.map(f64::from).into())
    }
}

/// JSON has no NaN or infinity, so those become the strings that JavaScript and Python read as them.
pub fn json_number(number: f32) -> serde_json::Value {
    match number {
        f32::INFINITY => "Infinity".into(),
        f32::NEG_INFINITY => "-Infinity".into(),
        _ if number.is_nan() => "NaN".into(),
        _ => widen(number).into(),
    }
}
