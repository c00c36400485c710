//! Reports the values that one place in the text takes.

use std::num::NonZeroU32;

use naga::common::wgsl::TypeContext;
use naga::{ArraySize, BinaryOperator as Operator, ScalarKind, Statement, TypeInner};

use super::components::{Component, components};
use super::place::{Miss, Place};
use super::reader::Reader;
use super::sites::Site;
use super::{Cell, LIST, LIST_WORDS, Probe, Report, Window, add_word, word_of};
use crate::diagnostic::Location;
use crate::shader::Entry;
use crate::shader::rewrite::{Copy, Global, Point, Value, Writer};

/// What a place means in one entry point.
#[derive(Clone)]
pub struct Watch {
    /// The variable or the whole expression.
    pub location: Location,
    /// In the dialect's own words.
    pub type_name: String,
    components: Vec<Component>,
    sites: Vec<Site>,
}

impl Watch {
    pub fn components(&self) -> usize {
        self.components.len()
    }

    /// What each component holds.
    pub fn kinds(&self) -> impl Iterator<Item = ScalarKind> {
        self.components.iter().map(|component| component.scalar.kind)
    }

    /// The numbers that the words of a cell, or of an item in the list, stand for.
    pub fn decode(&self, words: &[u32]) -> impl Iterator<Item = f64> {
        self.kinds().zip(words).map(|(kind, &word)| match kind {
            ScalarKind::Float => f32::from_bits(word).into(),
            ScalarKind::Sint => word.cast_signed().into(),
            _ => word.into(),
        })
    }
}

impl Entry {
    pub fn watch(&self, place: &Place) -> Result<Watch, Miss> {
        if !self.source.source().has(&place.file) {
            return Err(Miss::Elsewhere);
        }
        let entry = self.with_whole_spans();
        let reader = Reader::new(&entry);
        let (mut sites, location) = reader.read(place)?;
        let type_of = |site: &Site| reader.sites.functions[site.function].type_of(site.value);
        let ty = type_of(&sites[0])
            .pointer_base_type()
            .map_or(type_of(&sites[0]).clone(), |base| base.inner_with(&self.module.types).clone());
        let components = components(&self.module, &ty);
        // One macro can stand for values of several types.
        sites.retain(|site| super::components::components(&self.module, type_of(site)) == components);
        Ok(Watch { location, type_name: self.type_name(&ty), components, sites })
    }

    fn type_name(&self, ty: &TypeInner) -> String {
        match *ty {
            // `gl_FragColor` is the only item of `gl_FragData`.
            TypeInner::Array { base, size: ArraySize::Constant(NonZeroU32::MIN), .. } => {
                self.type_name(&self.module.types[base].inner)
            }
            TypeInner::Scalar(_) | TypeInner::Vector { .. } | TypeInner::Matrix { .. } => {
                self.source.reword(format!("{ty:?}")).replace('`', "")
            }
            _ => {
                let known = self.module.types.iter().find(|(_, known)| known.inner == *ty);
                known.map_or_else(String::new, |(handle, _)| self.module.to_ctx().type_to_string(handle))
            }
        }
    }

    /// A copy that gives each cell its last value and their number, and can list them all. A vertex stage has none.
    pub fn watching(&self, watch: &Watch) -> Option<Self> {
        let declare = |module: &mut naga::Module| Watcher {
            watch,
            count: add_word(module, "count"),
            last: (0..watch.components().min(4)).map(|_| add_word(module, "last")).collect(),
            room: add_word(module, "room"),
        };
        self.probed(declare).map(|(entry, _)| entry)
    }
}

struct Watcher<'a> {
    watch: &'a Watch,
    count: Global,
    last: Vec<Global>,
    /// How many values this invocation may list.
    room: Global,
}

impl Probe for Watcher<'_> {
    fn visit(&mut self, copy: &mut Copy, point: Point, report: &Report) {
        if point == Point::Start && copy.is_entry {
            let writer = &mut copy.writer;
            let cell = writer.load(report.cell);
            let has_cell = writer.with_number(cell, Operator::NotEqual, 0);
            writer.when(has_cell, |writer| {
                let lists = report.setting(writer, word_of!(Window, lists));
                let room = writer.with_number(
                    lists,
                    Operator::Multiply,
                    (LIST_WORDS / self.watch.components()) as u32,
                );
                writer.store(self.room, room);
            });
        }
        let function = copy.index;
        for site in self.watch.sites.iter().filter(|site| (site.function, site.point) == (function, point)) {
            self.record(copy, site.value, report);
        }
    }

    fn finish(&mut self, writer: &mut Writer, report: &Report) {
        report.copy_to_cell(writer, word_of!(Cell, count), self.count);
        for (word, &variable) in (word_of!(Cell, words)..).zip(&self.last) {
            report.copy_to_cell(writer, word, variable);
        }
    }
}

impl Watcher<'_> {
    fn record(&self, copy: &mut Copy, old: Value, report: &Report) {
        let words: Vec<Value> =
            self.watch.components.iter().map(|part| part.bits(copy, old, report.word)).collect();
        let writer = &mut copy.writer;
        for (&variable, &word) in self.last.iter().zip(&words) {
            writer.store(variable, word);
        }
        let (earlier, room) = (writer.load(self.count), writer.load(self.room));
        let has_room = writer.binary(earlier, Operator::Less, room);
        writer.when(has_room, |writer| {
            let start = writer.with_number(earlier, Operator::Multiply, words.len() as u32);
            for (offset, &value) in (LIST..).zip(&words) {
                let pointer = report.at(writer, start, offset);
                writer.push(Statement::Store { pointer, value });
            }
        });
        writer.count(self.count, 1);
    }
}
