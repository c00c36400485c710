//! Walks over naga's representation.

use naga::{Block, Function, Module, Span, Statement};

/// Each function after those that it calls, and the entry points last.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let helpers = module.functions.iter().map(|(_, function)| function);
    helpers.chain(module.entry_points.iter().map(|entry| &entry.function))
}

/// The blocks directly inside a statement.
pub fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Every statement at any depth, in the order written.
pub fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    fn collect<'a>(block: &'a Block, all: &mut Vec<(&'a Statement, Span)>) {
        for (statement, span) in block.span_iter() {
            all.push((statement, *span));
            blocks(statement).into_iter().for_each(|inner| collect(inner, all));
        }
    }
    let mut all = Vec::new();
    collect(block, &mut all);
    all
}
