//! Counts the rounds of all loops.

use std::collections::HashSet;

use naga::{AtomicFunction, Block, Statement};

use super::{Cell, Probe, Report, add_word, word_of};
use crate::shader::rewrite::{Copy, Global, Point, Writer};
use crate::shader::{Entry, ir};

struct Rounds {
    /// By function, the statements with which a round begins.
    starts: Vec<HashSet<usize>>,
    counter: Global,
}

impl Entry {
    /// A copy that adds its loops' rounds to each cell's count, unless it has no loop.
    pub fn counting_rounds(&self) -> Option<Self> {
        let starts: Vec<_> = ir::functions(&self.module).map(|function| starts(&function.body)).collect();
        starts.iter().find(|starts| !starts.is_empty())?;
        self.probed(|module| Rounds { starts, counter: add_word(module, "rounds") }).map(|(entry, _)| entry)
    }
}

fn starts(body: &Block) -> HashSet<usize> {
    let all = ir::statements(body);
    let starts = all.iter().filter_map(|(statement, _)| match statement {
        Statement::Loop { body, continuing, .. } => after_test(body).or(body.first()).or(continuing.first()),
        _ => None,
    });
    let starts: HashSet<*const Statement> = starts.map(std::ptr::from_ref).collect();
    (0..all.len()).filter(|&index| starts.contains(&std::ptr::from_ref(all[index].0))).collect()
}

/// naga makes a `for` or a `while` a test and then a block. A failed test is no round.
fn after_test(body: &Block) -> Option<&Statement> {
    let is_test = |statement: &Statement| {
        ir::blocks(statement).iter().any(|block| matches!(block[..], [Statement::Break]))
    };
    let mut later = body.iter().skip_while(|statement| !is_test(statement));
    later.find(|statement| matches!(statement, Statement::Block(_)))
}

impl Probe for Rounds {
    fn visit(&mut self, copy: &mut Copy, point: Point, _: &Report) {
        if matches!(point, Point::Before(statement) if self.starts[copy.index].contains(&statement)) {
            copy.writer.count(self.counter, 1);
        }
    }

    fn finish(&mut self, writer: &mut Writer, report: &Report) {
        let (pointer, rounds) = (report.in_cell(writer, word_of!(Cell, count)), writer.load(self.counter));
        report.atomic(writer, pointer, AtomicFunction::Add, rounds);
    }
}
