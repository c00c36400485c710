//! What each loop may cost, and so which of them are to be checked.

use naga::{Block, Module, Statement};

use super::bounds::{Interval, Loop, Scope};
use crate::shader::ir;

/// The worst case of some code, with all that it calls.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Infinite where it is unproved.
    pub rounds: f64,
    /// How many loops it holds, with every call written out.
    pub loops: u32,
    pub has_barrier: bool,
}

impl std::ops::AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.rounds += other.rounds;
        self.loops += other.loops;
        self.has_barrier |= other.has_barrier;
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Treatment {
    #[default]
    Untouched,
    /// Sure to end, but inside a loop that is not: its rounds count against the budget.
    Counted,
    /// Counted, and left once the budget is spent.
    Checked,
}

#[derive(Clone, Copy, Default)]
pub struct LoopFacts {
    pub cost: Cost,
    pub treatment: Treatment,
}

#[derive(Clone, Default)]
pub struct FunctionFacts {
    pub cost: Cost,
    /// How many copies of it a driver's inlining makes.
    copies: f64,
    /// In the order written.
    pub loops: Vec<LoopFacts>,
}

/// The facts of each of [`ir::functions`], or `None` if there is no loop at all.
pub fn survey(module: &Module) -> Option<Vec<FunctionFacts>> {
    let functions: Vec<_> = ir::functions(module).collect();
    let statements: Vec<_> = functions.iter().map(|function| ir::statements(&function.body)).collect();
    statements.iter().flatten().find(|(statement, _)| matches!(statement, Statement::Loop { .. }))?;

    let mut facts = vec![FunctionFacts::default(); functions.len()];
    facts.last_mut()?.copies = 1.0;
    let mut passed: Vec<Vec<Interval>> = vec![Vec::new(); functions.len()];
    let mut scopes = Vec::new();
    for (index, function) in functions.iter().enumerate().rev() {
        let scope = Scope::new(module, function, std::mem::take(&mut passed[index]));
        for (statement, _) in &statements[index] {
            let Statement::Call { function: callee, arguments, .. } = statement else { continue };
            facts[callee.index()].copies += facts[index].copies;
            let earlier = &passed[callee.index()];
            let widen = |(position, argument): (usize, _)| {
                let interval = scope.interval(argument);
                earlier.get(position).map_or(interval, |earlier| earlier.or(interval))
            };
            passed[callee.index()] = arguments.iter().copied().enumerate().map(widen).collect();
        }
        scopes.push(scope);
    }
    for (index, scope) in scopes.iter().rev().enumerate() {
        let mut loops = Vec::new();
        facts[index].cost = cost(&functions[index].body, scope, &facts, &mut loops);
        facts[index].loops = loops;
    }
    Some(facts)
}

fn cost(block: &Block, scope: &Scope, functions: &[FunctionFacts], loops: &mut Vec<LoopFacts>) -> Cost {
    let mut total = Cost::default();
    for (position, statement) in block.iter().enumerate() {
        let slot = loops.len();
        if matches!(statement, Statement::Loop { .. }) {
            loops.push(LoopFacts::default());
        }
        let mut own = Cost::default();
        ir::blocks(statement).into_iter().for_each(|inner| own += cost(inner, scope, functions, loops));
        match statement {
            Statement::Loop { body, continuing, break_if } => {
                let rounds =
                    scope.rounds(Loop { before: &block[..position], body, continuing, break_if: *break_if });
                own = Cost { rounds: rounds * (1.0 + own.rounds), loops: own.loops + 1, ..own };
                loops[slot].cost = own;
            }
            Statement::Call { function, .. } => own = functions[function.index()].cost,
            Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => own.has_barrier = true,
            _ => {}
        }
        total += own;
    }
    total
}

/// Where some code runs.
#[derive(Clone, Copy)]
struct Context {
    /// Only ever inside loops that were let off the check, together with all that they hold.
    excused: bool,
    /// At times inside a checked loop.
    counted: bool,
}

/// Decides how each loop is treated. `allowance` is the rounds that may go unchecked.
pub fn choose(module: &Module, functions: &mut [FunctionFacts], allowance: f64) {
    let mut chooser =
        Chooser { allowance, contexts: vec![Context { excused: true, counted: false }; functions.len()] };
    chooser.contexts[functions.len() - 1].excused = false;
    let bodies: Vec<_> = ir::functions(module).map(|function| &function.body).collect();
    for (index, facts) in functions.iter_mut().enumerate().rev() {
        chooser.visit(bodies[index], chooser.contexts[index], facts.copies, &mut facts.loops.iter_mut());
    }
}

struct Chooser {
    /// The rounds that may still go unchecked.
    allowance: f64,
    contexts: Vec<Context>,
}

impl Chooser {
    fn visit(
        &mut self,
        block: &Block,
        outer: Context,
        copies: f64,
        loops: &mut std::slice::IterMut<LoopFacts>,
    ) {
        for statement in block {
            let mut context = outer;
            if let Statement::Call { function, .. } = statement {
                let callee = &mut self.contexts[function.index()];
                *callee = Context {
                    excused: callee.excused && outer.excused,
                    counted: callee.counted || outer.counted,
                };
            } else if let Statement::Loop { .. } = statement
                && let Some(facts) = loops.next()
            {
                let rounds = facts.cost.rounds * copies;
                if !context.excused && rounds <= self.allowance {
                    self.allowance -= rounds;
                    context.excused = true;
                }
                facts.treatment = match context {
                    Context { excused: false, .. } => Treatment::Checked,
                    Context { counted: true, .. } => Treatment::Counted,
                    Context { counted: false, .. } => Treatment::Untouched,
                };
                context.counted |= !context.excused;
            }
            ir::blocks(statement).into_iter().for_each(|inner| self.visit(inner, context, copies, loops));
        }
    }
}
