//! Formulas that parameters follow. They are pure functions of the time, the signals and the values that were set.

use std::collections::BTreeSet;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value as Json};

use super::conform::{expected, unknown_member};
use super::{Kind, Misfit, Number, Schema, Value, path};
use crate::diagnostic::suggestion;
use crate::formula::{Formula, Meaning, component};
use crate::sound::Signals;

/// The member of a preset, or of any other layer of values, that holds its drivers.
pub const DRIVERS_KEY: &str = "@drive";

/// In a driver's path, every item of a list.
pub const EVERY: &str = "*";

const MAX_DRIVERS: usize = 4096;
const MAX_FORMULA_BYTES: usize = 1024;

/// What a formula is given, in this order and before the signals.
const GIVEN: [&str; 3] = ["value", "index", "time"];
const CONSTANTS: [(&str, f64); 2] = [("pi", PI), ("tau", TAU)];

/// By path: a formula, a list of them for a vector, or `null` to turn off one from further down.
pub type Formulas = Arc<Map<String, Json>>;

#[derive(Debug, Default)]
pub struct Drivers {
    pub formulas: Map<String, Json>,
    /// Those among them that the schema has no room for. They do nothing until it has.
    pub misfits: Vec<Misfit>,
    /// Each after those that it reads.
    ordered: Vec<Driver>,
    given: BTreeSet<&'static str>,
}

/// The formula for one number.
#[derive(Clone, Debug)]
struct Driver {
    /// The path that it was written for, and that of the number, which may be a component of that.
    written: String,
    path: String,
    number: Number,
    formula: Formula,
    /// The paths of the formula's inputs.
    reads: Vec<String>,
    /// The names that it uses of those that it is given.
    given: Vec<&'static str>,
}

impl Drivers {
    pub fn compile(schema: &Schema, layers: &[&Formulas]) -> Self {
        let formulas = layered(schema, layers);

        // A component's own driver comes after its vector's, and so takes its place.
        let mut by_depth: Vec<_> = formulas.iter().enumerate().collect();
        by_depth.sort_by_key(|(_, (at, _))| path::segments(at).count());
        let (mut drivers, mut misfits) = (IndexMap::new(), Vec::new());
        for (count, (at, json)) in by_depth {
            let too_many = || Err(format!("an effect can have at most {MAX_DRIVERS} drivers"));
            match if count < MAX_DRIVERS { parse(schema, at, json) } else { too_many() } {
                Ok(parts) => drivers.extend(parts.into_iter().map(|driver| (driver.path.clone(), driver))),
                Err(reason) => misfits.push(Misfit::new(at, reason)),
            }
        }
        let ordered = order(drivers, &mut misfits);
        let given = ordered.iter().flat_map(|driver| driver.given.clone()).collect();
        Self { formulas, misfits, ordered, given }
    }

    /// Whether any reads `time`, or a signal, whose name begins with `start`.
    pub fn read(&self, start: &str) -> bool {
        self.given.iter().any(|name| name.starts_with(start))
    }

    /// The values that were `set`, with each driver's result in place.
    pub fn apply(&self, set: &Value, time: f64, signals: &Signals) -> Value {
        let mut given = [&[0.0, 0.0, time][..], &signals.numbers()].concat();
        let (mut driven, mut inputs) = (set.clone(), Vec::new());
        for driver in &self.ordered {
            inputs.clear();
            inputs.extend(driver.reads.iter().map(|at| number_at(&driven, at)));
            let mut drive = |at: &str, index: usize| {
                given[..2].copy_from_slice(&[number_at(set, at), index as f64]);
                // An item that is not there has no value. A result that is no number leaves the value as it was set.
                let result = driver.formula.evaluate(&inputs, &given);
                if !given[0].is_nan() && !result.is_nan() {
                    driven.set(at, Value::Number(driver.number.clamp(result)));
                }
            };
            match driver.path.split_once(EVERY) {
                Some((list, rest)) => {
                    (0..number_at(set, list) as usize)
                        .for_each(|index| drive(&format!("{list}{index}{rest}"), index));
                }
                None => {
                    drive(&driver.path, path::segments(&driver.written).find_map(path::index).unwrap_or(0))
                }
            }
        }
        driven
    }
}

/// NaN for what is not there.
fn number_at(values: &Value, at: &str) -> f64 {
    values.number_at(path::segments(at)).unwrap_or(f64::NAN)
}

fn parse(schema: &Schema, at: &str, json: &Json) -> Result<Vec<Driver>, String> {
    let (number, components) = drivable(schema, at)?;
    let parts: Vec<(String, &Json)> = match (json, components) {
        (Json::Array(items), Some(len)) if items.len() == len => {
            items.iter().enumerate().map(|(index, item)| (format!("{at}/{index}"), item)).collect()
        }
        (Json::String(_), Some(len)) => (0..len).map(|index| (format!("{at}/{index}"), json)).collect(),
        (_, Some(len)) => return Err(format!("expected a formula in a string, or a list of {len}")),
        (_, None) => vec![(at.to_owned(), json)],
    };
    let drivers = parts.into_iter().map(|(path, json)| {
        let text = json.as_str().ok_or("expected a formula in a string, such as \"value + sin(time)\"")?;
        if text.len() > MAX_FORMULA_BYTES {
            return Err(format!("a formula can have at most {MAX_FORMULA_BYTES} bytes"));
        }
        let mut names =
            DriverNames { schema, driven: &path, reads: Vec::new(), given: Vec::new(), unknown: None };
        let formula = Formula::parse(text, &mut |name| Meaning::Formula(names.resolve(name)))?;
        let DriverNames { reads, given, unknown: None, .. } = names else {
            return Err(names.unknown.unwrap_or_default());
        };
        Ok(Driver { written: at.to_owned(), path, number, formula, reads, given })
    });
    drivers.collect()
}

/// What the number at a path may hold, or each component of the vector there and how many it has.
fn drivable(root: &Schema, at: &str) -> Result<(Number, Option<usize>), String> {
    if at.matches(EVERY).count() > 1 {
        return Err(format!("a path can have one `{EVERY}`"));
    }
    let (mut schema, mut segments) = (root, path::segments(at).peekable());
    while !schema.resets {
        let segment = segments.next();
        let index = segment.and_then(path::index);
        schema = match (&schema.kind, segment) {
            (Kind::Object(members), Some(name)) => {
                members.get(name).ok_or_else(|| unknown_member(name, members))?
            }
            (Kind::List { item, .. }, Some(segment)) if index.is_some() || segment == EVERY => item,
            (Kind::Number(number), None) => return Ok((*number, None)),
            (kind @ Kind::Vector { len, .. }, _)
                if segment.is_none()
                    || (index.is_some_and(|index| index < *len) && segments.peek().is_none()) =>
            {
                return Ok((kind.number().unwrap_or_default(), segment.is_none().then_some(*len)));
            }
            (kind, Some(part)) => return Err(format!("there is no `{part:.100}` in {}", expected(kind))),
            (kind, None) => {
                return Err(format!(
                    "only numbers, vectors and colours can be driven, and this is {}",
                    expected(kind)
                ));
            }
        };
    }
    Err("a change to this starts the simulation again or loads the mesh again, so it cannot be driven"
        .to_owned())
}

/// Notes what a formula's names stand for.
struct DriverNames<'a> {
    schema: &'a Schema,
    /// The path of the number that the formula is for.
    driven: &'a str,
    reads: Vec<String>,
    given: Vec<&'static str>,
    /// What is wrong with the first that stands for nothing, or for two things.
    unknown: Option<String>,
}

impl DriverNames<'_> {
    fn resolve(&mut self, parts: &[&str]) -> Formula {
        let name = parts.join(".");
        let given = || GIVEN.into_iter().chain(Signals::NAMES);
        let built_in = given().enumerate().find(|(_, known)| *known == name);
        let parameter = self.schema.has_number_at(parts).then(|| self.schema.driver_path(&name));
        // A driver cannot read its own number, so there a built-in name is no clash: `time` can follow `time`.
        if let Some(path) = parameter.filter(|path| built_in.is_none() || path != self.driven) {
            if built_in.is_some() {
                let clash = format!("`{name}` is both a parameter and a name that drivers are given");
                self.unknown.get_or_insert(format!("{clash}; rename the parameter"));
            }
            self.reads.push(path);
            return Formula::Input(self.reads.len() - 1);
        }
        if let Some((index, known)) = built_in {
            self.given.push(known);
            return Formula::Index(index);
        }
        if let Some((_, number)) = CONSTANTS.iter().find(|(known, _)| *known == name) {
            return Formula::Number(*number);
        }
        let mut leaves = self.schema.names(".x");
        leaves.retain(|leaf| *leaf != name);
        let known: Vec<&str> =
            leaves.iter().map(String::as_str).chain(given().map(|name| name as &str)).collect();
        // `bass` is far from `audio.bass` by its letters.
        let ending = known.iter().find(|known| known.ends_with(&format!(".{name}")));
        let hint = suggestion(ending.unwrap_or(&name.as_str()), known.iter().copied());
        self.unknown.get_or_insert(format!("`{name}` is not a number that a driver knows{hint}"));
        Formula::Number(0.0)
    }
}

/// Puts each driver after those that it reads. One that is in a circle, or reads from one, becomes a misfit.
fn order(drivers: IndexMap<String, Driver>, misfits: &mut Vec<Misfit>) -> Vec<Driver> {
    // One item's own driver also comes after that of every item.
    let needs = |driver: &Driver| -> Vec<usize> {
        let paths = driver.reads.iter().flat_map(|at| for_every_item(at).chain([at.clone()]));
        paths.chain(for_every_item(&driver.path)).filter_map(|at| drivers.get_index_of(&at)).collect()
    };
    let needs: Vec<_> = drivers.values().map(needs).collect();
    let mut readers = vec![Vec::new(); needs.len()];
    for (reader, needed) in needs.iter().enumerate() {
        needed.iter().for_each(|index| readers[*index].push(reader));
    }
    let mut waiting: Vec<_> = needs.iter().map(Vec::len).collect();
    let mut sorted: Vec<_> = (0..needs.len()).filter(|index| waiting[*index] == 0).collect();
    for rank in 0.. {
        let Some(&index) = sorted.get(rank) else { break };
        for &reader in &readers[index] {
            waiting[reader] -= 1;
            sorted.extend((waiting[reader] == 0).then_some(reader));
        }
    }
    for (driver, needed) in drivers.values().zip(&needs) {
        if let Some(&other) = needed.iter().find(|other| waiting[**other] > 0) {
            let reason = match &drivers[other].path {
                own if *own == driver.path => {
                    "this reads itself, which is a circle; `value` is what it is set to".to_owned()
                }
                other => format!(
                    "this reads `{}`, and the drivers from there on go round in a circle",
                    other.replace('/', ".")
                ),
            };
            misfits.push(Misfit::new(&driver.written, reason));
        }
    }
    sorted.into_iter().map(|index| drivers[index].clone()).collect()
}

/// The paths that have `EVERY` in place of one of this one's indices.
fn for_every_item(at: &str) -> impl Iterator<Item = String> {
    let starts = at.match_indices('/').map(|(slash, _)| at.split_at(slash + 1));
    starts.filter_map(|(list, rest)| {
        let (index, member) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        path::index(index).map(|_| format!("{list}{EVERY}{member}"))
    })
}

/// The schema's own formulas, under each of `layers` in turn.
pub(super) fn layered(schema: &Schema, layers: &[&Formulas]) -> Map<String, Json> {
    let mut formulas = schema.own_drivers();
    formulas.extend(layers.iter().flat_map(|layer| respelt(schema, layer)));
    formulas.retain(|_, json| !json.is_null());
    formulas
}

/// Those of `now` that are new or changed.
pub fn edited_drivers(before: &Map<String, Json>, now: &Map<String, Json>) -> Map<String, Json> {
    let mut edited = now.clone();
    edited.retain(|at, formula| before.get(at) != Some(formula));
    edited
}

/// The same formulas, each under its `Schema::driver_path`.
pub(super) fn respelt(schema: &Schema, formulas: &Map<String, Json>) -> Map<String, Json> {
    formulas.iter().map(|(at, json)| (schema.driver_path(at), json.clone())).collect()
}

/// The same formulas once an item has left a list: its own go with it, and those of later items move up.
pub(super) fn without_item(formulas: &Formulas, list: &str, removed: usize) -> Formulas {
    let moved = formulas.iter().filter_map(|(at, json)| {
        let mut rest =
            path::segments(at.strip_prefix(list).filter(|_| path::is_within(at, list)).unwrap_or(""));
        let at = match rest.next().and_then(path::index) {
            Some(index) if index == removed => return None,
            Some(index) if index > removed => {
                rest.fold(format!("{list}/{}", index - 1), |at, part| path::join(&at, part))
            }
            _ => at.clone(),
        };
        Some((at, json.clone()))
    });
    Arc::new(moved.collect())
}

impl Schema {
    /// The spelling that a driver is kept under: `holes/0/position/1` for `holes[0].position.y`.
    pub fn driver_path(&self, at: &str) -> String {
        let (mut schema, mut spelt) = (Some(self), String::new());
        for segment in path::segments(at) {
            let (index, inner) = match schema.map(|schema| &schema.kind) {
                Some(Kind::Object(members)) => (None, members.get(segment)),
                Some(Kind::List { item, .. }) => (path::index(segment), Some(&**item)),
                Some(Kind::Vector { .. }) => (component(segment), None),
                _ => (None, None),
            };
            spelt = path::join(&spelt, &index.map_or(segment.to_owned(), |index| index.to_string()));
            schema = inner;
        }
        spelt
    }

    /// Those that its shaders bring with them.
    fn own_drivers(&self) -> Map<String, Json> {
        fn gather(schema: &Schema, at: &str, found: &mut Map<String, Json>) {
            found.extend(schema.driver.clone().map(|json| (at.to_owned(), json)));
            match &schema.kind {
                Kind::Object(members) => {
                    members.iter().for_each(|(name, member)| gather(member, &path::join(at, name), found))
                }
                Kind::List { item, .. } => gather(item, &path::join(at, EVERY), found),
                _ => {}
            }
        }
        let mut found = Map::new();
        gather(self, "", &mut found);
        found
    }
}
