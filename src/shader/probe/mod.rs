//! Copies of an entry point that report what happens inside it, through one storage buffer.
//!
//! The buffer is an array of words: a [`Window`], a list of [`LIST_WORDS`], and a [`Cell`] for each pixel or thread
//! in the window. An invocation gathers what it finds in private variables, and writes its cell as it ends.

mod components;
mod cost;
mod nan;
mod place;
mod reader;
mod sites;
mod spans;
mod token_map;
mod watch;

use bytemuck::{Pod, Zeroable};
use naga::{
    AddressSpace, AtomicFunction, BinaryOperator as Operator, Binding, BuiltIn, Expression, FunctionArgument,
    Handle, Module, Scalar, ShaderStage, Statement, Type, TypeInner, VectorSize,
};

use super::rewrite::{
    self, Copy, Global, Point, Rewrite, Value, Writer, add_atomic_words, add_global, add_type,
};
use super::{Entry, Resource};
pub use nan::{Finding, Operations};
pub use place::{Miss, Place};
pub use watch::Watch;

/// A watch lists its values there, and a search for NaNs keeps a tally for each operation.
pub const LIST_WORDS: usize = 1 << 16;

/// Which invocations have a cell. Each is first given a place in rows of `columns`, by its position or its id.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Window {
    /// How many invocations lie along the first two axes.
    pub pitch: [u32; 2],
    pub columns: u32,
    pub origin: [u32; 2],
    /// From one place that has a cell to the next.
    pub stride: u32,
    /// In cells.
    pub size: [u32; 2],
    /// All ones if the nearest fragment is to win. That is only settled on a second run.
    pub depth_mask: u32,
    /// One if each watched value goes in the list.
    pub lists: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    nearness: u32,
    /// How many values a watch saw, or how many rounds the loops made.
    pub count: u32,
    /// A watch's last value, or the operations that made an infinity or a NaN.
    pub words: [u32; 4],
}

macro_rules! word_of {
    ($record:ty, $field:ident) => {
        (std::mem::offset_of!($record, $field) / size_of::<u32>()) as u32
    };
}
use word_of;

const LIST: u32 = (size_of::<Window>() / size_of::<u32>()) as u32;
const CELL_WORDS: u32 = (size_of::<Cell>() / size_of::<u32>()) as u32;

/// What one kind of probe adds to a shader.
trait Probe {
    fn visit(&mut self, copy: &mut Copy, point: Point, report: &Report);

    /// Fills in the invocation's cell.
    fn finish(&mut self, writer: &mut Writer, report: &Report);
}

/// A shader's side of the buffer.
struct Report {
    buffer: Global,
    word: Handle<Type>,
    /// Where the invocation's cell begins; zero if it has none.
    cell: Global,
    nearness: Global,
    /// The entry point's argument that has its position or id, and the member of that.
    position: (u32, Option<u32>),
    is_fragment: bool,
}

impl Entry {
    /// `start` may declare variables for the probe.
    fn probed<P: Probe>(&self, start: impl FnOnce(&mut Module) -> P) -> Option<(Self, P)> {
        let mut finished = None;
        let entry = self.variant(|module| {
            let mut probing = Probing { report: Report::declare(module)?, probe: start(module) };
            rewrite::apply(module, &mut probing);
            finished = Some(probing.probe);
            Some((probing.report.buffer, Resource::Probe))
        });
        entry.zip(finished)
    }
}

struct Probing<P> {
    probe: P,
    report: Report,
}

impl<P: Probe> Rewrite for Probing<P> {
    fn visit(&mut self, copy: &mut Copy, point: Point) {
        let Self { probe, report } = self;
        if point == Point::Start && copy.is_entry {
            report.find_cell(&mut copy.writer);
        }
        probe.visit(copy, point, report);
        let Point::End { is_discarded } = point else { return };
        let writer = &mut copy.writer;
        let cell = writer.load(report.cell);
        let mut reports = writer.with_number(cell, Operator::NotEqual, 0);
        if is_discarded {
            // Where depth counts, it is what lies behind that shows.
            let mask = report.setting(writer, word_of!(Window, depth_mask));
            let is_flat = writer.with_number(mask, Operator::Equal, 0);
            reports = writer.binary(reports, Operator::LogicalAnd, is_flat);
        }
        writer.when(reports, |writer| {
            let (pointer, nearness) =
                (report.in_cell(writer, word_of!(Cell, nearness)), writer.load(report.nearness));
            report.atomic(writer, pointer, AtomicFunction::Max, nearness);
            probe.finish(writer, report);
        });
    }
}

impl Report {
    /// `None` for a vertex stage.
    fn declare(module: &mut Module) -> Option<Self> {
        let is_fragment = module.entry_points[0].stage == ShaderStage::Fragment;
        (is_fragment || module.entry_points[0].stage == ShaderStage::Compute).then_some(())?;
        Some(Self {
            buffer: add_atomic_words(module, "probe"),
            word: add_type(module, TypeInner::Scalar(Scalar::U32)),
            cell: add_word(module, "cell"),
            nearness: add_word(module, "nearness"),
            position: position(module, is_fragment),
            is_fragment,
        })
    }

    fn find_cell(&self, writer: &mut Writer) {
        use Operator::{Add, And, Divide, Equal, GreaterEqual, Less, LogicalAnd, Modulo, Multiply, Subtract};
        let ([x, y, z], nearness) = self.invocation(writer);
        let mut index = z;
        for (axis, along) in [(1, y), (0, x)] {
            let pitch = self.setting(writer, word_of!(Window, pitch) + axis);
            let start = writer.binary(index, Multiply, pitch);
            index = writer.binary(start, Add, along);
        }
        let [columns, stride, mask] =
            [word_of!(Window, columns), word_of!(Window, stride), word_of!(Window, depth_mask)]
                .map(|word| self.setting(writer, word));
        let (mut cell, mut conditions) = (writer.number(0), Vec::new());
        for (axis, split) in [(1, Divide), (0, Modulo)] {
            let [origin, size] = [word_of!(Window, origin), word_of!(Window, size)]
                .map(|word| self.setting(writer, word + axis));
            let place = writer.binary(index, split, columns);
            let offset = writer.binary(place, Subtract, origin);
            let (along, rest) =
                (writer.binary(offset, Divide, stride), writer.binary(offset, Modulo, stride));
            conditions.extend([writer.binary(along, Less, size), writer.with_number(rest, Equal, 0)]);
            let start = writer.binary(cell, Multiply, size);
            cell = writer.binary(start, Add, along);
        }
        let is_inside = conditions.into_iter().reduce(|all, next| writer.binary(all, LogicalAnd, next));
        writer.when(is_inside.expect("there are two axes"), |writer| {
            let offset = writer.with_number(cell, Multiply, CELL_WORDS);
            let start = writer.with_number(offset, Add, LIST + LIST_WORDS as u32);
            let pointer = self.at(writer, start, word_of!(Cell, nearness));
            let (nearness, nearest) =
                (writer.binary(nearness, And, mask), writer.value(Expression::Load { pointer }));
            let is_in_front = writer.binary(nearness, GreaterEqual, nearest);
            writer.store(self.nearness, nearness);
            writer.when(is_in_front, |writer| writer.store(self.cell, start));
        });
    }

    /// Its whole-numbered position or its id, and a number that grows as its depth shrinks.
    fn invocation(&self, writer: &mut Writer) -> ([Value; 3], Value) {
        let argument = writer.value(Expression::FunctionArgument(self.position.0));
        let position = self.position.1.map_or(argument, |member| writer.part(argument, member));
        let ([x, y, z], zero) = ([0, 1, 2].map(|axis| writer.part(position, axis)), writer.number(0));
        if !self.is_fragment {
            return ([x, y, z], zero);
        }
        let [x, y] = [x, y].map(|expr| writer.value(Expression::As { expr, target: Scalar::U32 }));
        let depth = writer.value(Expression::Bitcast { expr: z, ty: self.word });
        ([x, y, zero], writer.with_number(depth, Operator::ExclusiveOr, u32::MAX))
    }

    /// Reads a word of the window.
    fn setting(&self, writer: &mut Writer, word: u32) -> Value {
        let base = writer.value(Expression::GlobalVariable(self.buffer));
        let pointer = writer.part(base, word);
        writer.value(Expression::Load { pointer })
    }

    /// A pointer to the word `start + offset`.
    fn at(&self, writer: &mut Writer, start: Value, offset: u32) -> Value {
        let base = writer.value(Expression::GlobalVariable(self.buffer));
        let index = writer.with_number(start, Operator::Add, offset);
        writer.value(Expression::Access { base, index })
    }

    fn in_cell(&self, writer: &mut Writer, word: u32) -> Value {
        let start = writer.load(self.cell);
        self.at(writer, start, word)
    }

    fn copy_to_cell(&self, writer: &mut Writer, word: u32, variable: Global) {
        let (pointer, value) = (self.in_cell(writer, word), writer.load(variable));
        writer.push(Statement::Store { pointer, value });
    }

    fn atomic(&self, writer: &mut Writer, pointer: Value, fun: AtomicFunction, value: Value) {
        let result = Some(writer.value(Expression::AtomicResult { ty: self.word, comparison: false }));
        writer.push(Statement::Atomic { pointer, fun, value, result });
    }
}

/// A private `u32`.
fn add_word(module: &mut Module, name: &str) -> Global {
    let word = add_type(module, TypeInner::Scalar(Scalar::U32));
    add_global(module, name, AddressSpace::Private, word)
}

/// Finds the entry point's position or id among its arguments, or adds it to them.
fn position(module: &mut Module, is_fragment: bool) -> (u32, Option<u32>) {
    let (built_in, size, scalar) = match is_fragment {
        true => (BuiltIn::Position { invariant: false }, VectorSize::Quad, Scalar::F32),
        false => (BuiltIn::GlobalInvocationId, VectorSize::Tri, Scalar::U32),
    };
    let is_it = |binding: &Option<Binding>| {
        matches!(binding, Some(Binding::BuiltIn(BuiltIn::Position { .. } | BuiltIn::GlobalInvocationId)))
    };
    for (index, argument) in (0..).zip(&module.entry_points[0].function.arguments) {
        let member = match &module.types[argument.ty].inner {
            TypeInner::Struct { members, .. } => members.iter().position(|member| is_it(&member.binding)),
            _ => None,
        };
        if is_it(&argument.binding) || member.is_some() {
            return (index, member.map(|member| member as u32));
        }
    }
    let ty = add_type(module, TypeInner::Vector { size, scalar });
    let arguments = &mut module.entry_points[0].function.arguments;
    arguments.push(FunctionArgument { name: None, ty, binding: Some(Binding::BuiltIn(built_in)) });
    (arguments.len() as u32 - 1, None)
}
