//! Finds values in a module by where they stand in the text that naga parsed.
//!
//! naga 31 keeps a span for each operation, but none for the use of a name, and it says nothing of when a literal or a
//! variable is read. Those are taken just before the smallest operation or statement around them.

use std::cmp::Reverse;

use naga::{AddressSpace, Expression, Module, Span, Statement};

use super::components::components;
use crate::shader::ir;
use crate::shader::rewrite::{Point, Typed, Value, is_result};

/// A value, or a pointer to one, and the moment at which to take it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// Its place in [`ir::functions`].
    pub function: usize,
    pub point: Point,
    pub value: Value,
}

/// The first and the last byte of some tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull(pub usize, pub usize);

impl Hull {
    /// The length of a span, if this lies within it.
    fn within(self, span: Span) -> Option<usize> {
        span.to_range().filter(|range| range.start <= self.0 && self.1 < range.end).map(|range| range.len())
    }
}

pub struct Sites<'a> {
    pub functions: Vec<Typed<'a>>,
    statements: Vec<Vec<(&'a Statement, Span)>>,
}

impl<'a> Sites<'a> {
    pub fn new(module: &'a Module) -> Self {
        let statements = ir::functions(module).map(|function| ir::statements(&function.body)).collect();
        Self { functions: Typed::all(module).collect(), statements }
    }

    /// The smallest expression or statement around some tokens that has a value, with its span.
    pub fn around(&self, hull: Hull) -> Option<(Site, Span)> {
        // Among equal spans, a statement says best what was meant, and then the last step of the operation.
        let mut found = Vec::new();
        for (function, typed) in self.functions.iter().enumerate() {
            let expressions = &typed.function.expressions;
            for (value, _) in expressions.iter().filter(|(_, expression)| !is_result(expression)) {
                let span = expressions.get_span(value);
                if let Some(length) = hull.within(span).filter(|_| !is_conversion(typed, value)) {
                    let rank = if typed.type_of(value).pointer_space().is_some() { 3 } else { 2 };
                    found.push(((length, rank, Reverse(value.index())), (function, None, value), span));
                }
            }
            for (index, &(statement, span)) in self.statements[function].iter().enumerate() {
                let Some(length) = hull.within(span) else { continue };
                let (rank, point, value) = match *statement {
                    _ if let Some(result) = ir::result(statement) => (0, Point::After(index), result),
                    Statement::Store { pointer, value } if !is_temporary(typed, pointer) => {
                        (1, Point::After(index), assigned(typed, value, span))
                    }
                    Statement::Return { value: Some(value) } | Statement::ImageStore { value, .. } => {
                        (1, Point::Before(index), value)
                    }
                    Statement::If { condition: value, .. } | Statement::Switch { selector: value, .. }
                        if span.to_range().is_some_and(|range| range.start == hull.0) =>
                    {
                        (4, Point::Before(index), value)
                    }
                    _ => continue,
                };
                found.push(((length, rank, Reverse(index)), (function, Some(point), value), span));
            }
        }
        found.retain(|&(_, (function, _, value), _)| self.has_numbers(function, value));
        let (_, (function, point, value), span) = found.into_iter().min_by_key(|(order, ..)| *order)?;
        Some((
            point.map_or_else(|| self.made(function, value, hull), |point| Site { function, point, value }),
            span,
        ))
    }

    /// A value just as it is made, or where `hull` stands if it has no such moment.
    pub fn made(&self, function: usize, value: Value, hull: Hull) -> Site {
        let typed = &self.functions[function];
        let expression = &typed.function.expressions[value];
        let gives = |(statement, _): &(&Statement, Span)| ir::result(statement) == Some(value);
        let point = if is_result(expression) {
            self.statements[function].iter().position(gives).map(Point::After)
        } else if expression.needs_pre_emit() || typed.type_of(value).pointer_space().is_some() {
            self.use_at(function, value, hull).or_else(|| self.following(function, hull, false))
        } else {
            Some(Point::AfterValue(value))
        };
        Site { function, value, point: point.unwrap_or(Point::Start) }
    }

    /// A variable or a named value as the code at `hull` reads it.
    pub fn read(&self, function: usize, value: Value, hull: Hull) -> Option<Site> {
        let point = self.use_at(function, value, hull).filter(|_| self.has_numbers(function, value))?;
        Some(Site { function, point, value })
    }

    fn use_at(&self, function: usize, value: Value, hull: Hull) -> Option<Point> {
        let typed = &self.functions[function];
        let expressions = &typed.function.expressions;
        let operations = expressions.iter().filter(|&(later, expression)| {
            (later > value || expressions[value].needs_pre_emit())
                && !(expression.needs_pre_emit()
                    || is_result(expression)
                    || typed.type_of(later).pointer_space().is_some())
        });
        let operations =
            operations.map(|(later, _)| (expressions.get_span(later), Point::BeforeValue(later)));
        let statements =
            self.statements[function].iter().enumerate().filter(|(_, (statement, _))| match **statement {
                Statement::If { condition: tested, .. } | Statement::Switch { selector: tested, .. } => {
                    tested == value || expressions[tested] == Expression::Load { pointer: value }
                }
                Statement::Emit(_) | Statement::Block(_) | Statement::Loop { .. } => false,
                _ => true,
            });
        let statements = statements.map(|(index, (_, span))| (*span, Point::Before(index)));
        let around =
            operations.chain(statements).filter_map(|(span, point)| Some((hull.within(span)?, point)));
        around.min_by_key(|(length, _)| *length).map(|(_, point)| point)
    }

    /// Before the first statement that is written after `hull`, or, for the head of a `for`, the loop around it.
    fn following(&self, function: usize, hull: Hull, may_head_a_loop: bool) -> Option<Point> {
        let follows = |(statement, span): &(&Statement, Span)| {
            let is_loop = may_head_a_loop && matches!(statement, Statement::Loop { .. });
            span.to_range().is_some_and(|range| hull.1 < if is_loop { range.end } else { range.start })
        };
        self.statements[function].iter().position(follows).map(Point::Before)
    }

    /// The variable, argument or constant whose name is declared at `name`, in each function that uses it.
    pub fn declared(&self, name: Hull) -> impl Iterator<Item = (usize, Value)> {
        self.functions.iter().enumerate().filter_map(move |(index, Typed { module, function, .. })| {
            let is_it = |(value, expression): &(Value, &Expression)| {
                let span = match **expression {
                    Expression::LocalVariable(local) if function.local_variables[local].name.is_some() => {
                        function.local_variables.get_span(local)
                    }
                    // The first uniform has become all of them together.
                    Expression::GlobalVariable(global)
                        if module.global_variables[global].space != AddressSpace::Uniform =>
                    {
                        module.global_variables.get_span(global)
                    }
                    Expression::Constant(constant) => module.constants.get_span(constant),
                    Expression::FunctionArgument(_) => function.expressions.get_span(*value),
                    _ => return false,
                };
                name.within(span).is_some()
            };
            // GLSL's arguments are copied to variables, which come after them.
            let (value, _) = function.expressions.iter().rfind(is_it)?;
            Some((index, value)).filter(|_| self.has_numbers(index, value))
        })
    }

    /// Each value that the variable or argument declared at `name` is given.
    pub fn assignments(&self, name: Hull) -> Vec<Site> {
        let mut sites = Vec::new();
        for (function, value) in self.declared(name) {
            let typed = &self.functions[function];
            let variable = &typed.function.expressions[value];
            let is_it =
                |pointer: &Value| typed.function.expressions[ir::root(typed.function, *pointer)] == *variable;
            let statements = &self.statements[function];
            let writes = (0..statements.len()).filter(|&index| match statements[index].0 {
                Statement::Store { pointer, .. } => is_it(pointer),
                Statement::Call { arguments, .. } => arguments
                    .iter()
                    .any(|argument| typed.type_of(*argument).pointer_space().is_some() && is_it(argument)),
                _ => false,
            });
            // A store to a swizzle is one for each component.
            let writes: Vec<usize> = writes.collect();
            let writes = writes
                .chunk_by(|&a, &b| statements[a].1 == statements[b].1)
                .map(|run| Point::After(run[run.len() - 1]));
            let mut points: Vec<Point> = writes.collect();
            let is_initial = match *variable {
                Expression::LocalVariable(local) => typed.function.local_variables[local].init.is_some(),
                Expression::GlobalVariable(global) => {
                    typed.module.global_variables[global].space == AddressSpace::Private && points.is_empty()
                }
                _ => points.is_empty(),
            };
            if is_initial {
                let is_local = matches!(variable, Expression::LocalVariable(_));
                points
                    .push(self.following(function, name, true).filter(|_| is_local).unwrap_or(Point::Start));
            }
            sites.extend(points.into_iter().map(|point| Site { function, point, value }));
        }
        sites
    }

    /// What the assignment around `hull` leaves in its whole variable, or only in the part that it names.
    pub fn assigned(&self, hull: Hull, is_whole: bool) -> Option<Site> {
        let stores = self.statements.iter().enumerate().flat_map(|(function, statements)| {
            statements.iter().enumerate().filter_map(move |(index, &(statement, span))| match *statement {
                Statement::Store { pointer, value } => {
                    Some((hull.within(span)?, Reverse(index), function, pointer, value))
                }
                _ => None,
            })
        });
        let stores =
            stores.filter(|&(_, _, function, pointer, _)| !is_temporary(&self.functions[function], pointer));
        let (_, Reverse(index), function, pointer, value) = stores.min()?;
        let typed = &self.functions[function];
        let variable = ir::root(typed.function, pointer);
        let is_own = matches!(
            typed.type_of(variable).pointer_space(),
            Some(AddressSpace::Function | AddressSpace::Private)
        );
        let value = if is_whole && is_own {
            variable
        } else {
            assigned(typed, value, self.statements[function][index].1)
        };
        Some(Site { function, point: Point::After(index), value })
    }

    /// The values that a function gives a name, in order.
    pub fn named(&self, function_name: &str, name: &str) -> Vec<(usize, Value)> {
        let functions = self.functions.iter().map(|typed| typed.function).enumerate();
        let functions = functions.filter(|(_, function)| function.name.as_deref() == Some(function_name));
        let values = functions.flat_map(|(index, function)| {
            let is_argument = |value: Value| match function.expressions[value] {
                Expression::FunctionArgument(at) => {
                    function.arguments[at as usize].name.as_deref() == Some(name)
                }
                _ => false,
            };
            let named = function
                .named_expressions
                .iter()
                .filter(move |(value, known)| *known == name && !is_argument(**value));
            named.map(move |(value, _)| (index, *value))
        });
        values.filter(|&(function, value)| self.has_numbers(function, value)).collect()
    }

    fn has_numbers(&self, function: usize, value: Value) -> bool {
        let typed = &self.functions[function];
        !components(typed.module, typed.type_of(value)).is_empty()
    }
}

/// Whether naga made the variable up, as it does for `&&` and `?:`.
pub fn is_temporary(typed: &Typed, pointer: Value) -> bool {
    ir::local(typed.function, pointer)
        .is_some_and(|local| typed.function.local_variables[local].name.is_none())
}

/// Whether naga added it, to make a value fit its place: a vector is taken apart to go into a larger one.
fn is_conversion(typed: &Typed, value: Value) -> bool {
    let expressions = &typed.function.expressions;
    match expressions[value] {
        Expression::Splat { value: inner, .. }
        | Expression::As { expr: inner, .. }
        | Expression::AccessIndex { base: inner, .. } => {
            expressions.get_span(inner) == expressions.get_span(value)
        }
        _ => false,
    }
}

/// All that an assignment assigns, given one of its stores.
fn assigned(typed: &Typed, stored: Value, assignment: Span) -> Value {
    match typed.function.expressions[stored] {
        Expression::AccessIndex { base, .. } if typed.function.expressions.get_span(stored) == assignment => {
            base
        }
        _ => stored,
    }
}
