//! What the rewrites of naga's representation stand on: the loop guard, lifted literals and probes.

mod operands;
mod writer;

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{
    AddressSpace, ArraySize, Block, Expression, Function, GlobalVariable, Handle, Module, ResourceBinding,
    Scalar, ShaderStage, Span, Statement, StorageAccess, Type, TypeInner,
};

use super::key::key;
use super::{Binding, Entry, Resource, ir};
pub use operands::{operands, operands_of, values};
pub use writer::{Global, Value, Writer, is_result};

/// A moment in a function's run. A statement is known by its place in [`ir::statements`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point {
    Start,
    BeforeValue(Value),
    AfterValue(Value),
    Before(usize),
    After(usize),
    /// The invocation is about to return from its entry point, or to be discarded.
    End {
        is_discarded: bool,
    },
}

/// What to change in a function as it is copied.
pub trait Rewrite {
    /// Writes what stands for the value `old`. The operands of `expression` are already the copy's.
    fn expression(&mut self, copy: &mut Copy, _old: Value, expression: Expression) -> Value {
        copy.writer.value(expression)
    }

    /// Writes whatever is to happen at a point.
    fn visit(&mut self, _copy: &mut Copy, _point: Point) {}
}

struct Unchanged;

impl Rewrite for Unchanged {}

/// A function on its way to a new one.
pub struct Copy<'a> {
    pub writer: Writer,
    pub original: Typed<'a>,
    /// The function's place in [`ir::functions`].
    pub index: usize,
    pub is_entry: bool,
    moved: Vec<Option<Value>>,
    /// Of the original, as far as the copy has come. A [`Point`] counts in these.
    pub statements: Vec<&'a Statement>,
}

/// Copies each function of a module with one entry point. Variables' initial values become stores, and a value that
/// naga never emits, such as a literal, is written again at each use, so that either can become anything.
pub fn apply(module: &mut Module, rewrite: &mut impl Rewrite) {
    let copies: Vec<Function> = Typed::all(module)
        .enumerate()
        .map(|(index, original)| {
            let (moved, is_entry) =
                (vec![None; original.function.expressions.len()], index == module.functions.len());
            Copy { writer: Writer::default(), original, index, is_entry, moved, statements: Vec::new() }
                .function(rewrite)
        })
        .collect();
    for (function, copy) in ir::functions_mut(module).zip(copies) {
        *function = copy;
    }
}

impl<'a> Copy<'a> {
    /// What an original value is in the copy, at a point where it is in scope.
    pub fn value(&mut self, old: Value) -> Value {
        self.operand(old, &mut Unchanged)
    }

    fn function(mut self, rewrite: &mut impl Rewrite) -> Function {
        let Function { name, arguments, result, local_variables, body, diagnostic_filter_leaf, .. } =
            self.original.function;
        let mut local_variables = local_variables.clone();
        for (handle, local) in local_variables.iter_mut() {
            if let Some(init) = local.init.take() {
                let value = self.operand(init, rewrite);
                let pointer = self.writer.value(Expression::LocalVariable(handle));
                self.writer.push(Statement::Store { pointer, value });
            }
        }
        rewrite.visit(&mut self, Point::Start);
        self.statements(body, rewrite);
        if self.is_entry && result.is_none() && !body.last().is_some_and(Statement::is_terminator) {
            rewrite.visit(&mut self, Point::End { is_discarded: false });
        }
        Function {
            name: name.clone(),
            arguments: arguments.clone(),
            result: result.clone(),
            local_variables,
            expressions: self.writer.expressions,
            named_expressions: Default::default(),
            body: self.writer.block,
            diagnostic_filter_leaf: *diagnostic_filter_leaf,
        }
    }

    fn statements(&mut self, block: &'a Block, rewrite: &mut impl Rewrite) {
        for statement in block {
            let index = self.statements.len();
            self.statements.push(statement);
            rewrite.visit(self, Point::Before(index));
            match statement {
                Statement::Emit(range) => range.clone().for_each(|old| self.emit(old, rewrite)),
                _ => self.statement(statement, rewrite),
            }
            rewrite.visit(self, Point::After(index));
        }
    }

    fn emit(&mut self, old: Value, rewrite: &mut impl Rewrite) {
        rewrite.visit(self, Point::BeforeValue(old));
        self.moved[old.index()] = Some(self.operand(old, rewrite));
        rewrite.visit(self, Point::AfterValue(old));
    }

    fn statement(&mut self, original: &'a Statement, rewrite: &mut impl Rewrite) {
        let is_discarded = matches!(original, Statement::Kill);
        if is_discarded || (self.is_entry && matches!(original, Statement::Return { .. })) {
            rewrite.visit(self, Point::End { is_discarded });
        }
        let mut statement = original.clone();
        for (copy, inner) in ir::blocks_mut(&mut statement).into_iter().zip(ir::blocks(original)) {
            let outer = std::mem::take(&mut self.writer.block);
            self.statements(inner, rewrite);
            *copy = std::mem::replace(&mut self.writer.block, outer);
        }
        // After the blocks, since a loop's `break if` names a value from inside it.
        for value in values(&mut statement) {
            *value = self.operand(*value, rewrite);
        }
        self.writer.push(statement);
    }

    fn operand(&mut self, old: Value, rewrite: &mut impl Rewrite) -> Value {
        if let Some(moved) = self.moved[old.index()] {
            return moved;
        }
        let mut expression = self.original.function.expressions[old].clone();
        if is_result(&expression) {
            return *self.moved[old.index()].insert(self.writer.value(expression));
        }
        for operand in operands(&mut expression) {
            *operand = self.operand(*operand, rewrite);
        }
        rewrite.expression(self, old, expression)
    }
}

/// A function of a valid module, with the types of its values.
pub struct Typed<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    types: Typifier,
}

impl<'a> Typed<'a> {
    /// One for each of [`ir::functions`].
    pub fn all(module: &'a Module) -> impl Iterator<Item = Self> {
        ir::functions(module).map(move |function| {
            let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
            let mut types = Typifier::new();
            if let Some((last, _)) = function.expressions.iter().next_back() {
                types.grow(last, &function.expressions, &context).expect("the module is valid");
            }
            Self { module, function, types }
        })
    }

    pub fn type_of(&self, value: Value) -> &TypeInner {
        self.types.get(value, &self.module.types)
    }
}

pub fn add_type(module: &mut Module, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
}

pub fn add_global(module: &mut Module, name: &str, space: AddressSpace, ty: Handle<Type>) -> Global {
    module.global_variables.append(ir::global(name, space, ty), Span::UNDEFINED)
}

/// A storage buffer of `atomic<u32>`, of open length.
pub fn add_atomic_words(module: &mut Module, name: &str) -> Global {
    let base = add_type(module, TypeInner::Atomic(Scalar::U32));
    let words = add_type(module, TypeInner::Array { base, size: ArraySize::Dynamic, stride: 4 });
    add_global(
        module,
        name,
        AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE },
        words,
    )
}

impl Entry {
    /// This entry point after `change`, which gives the one variable that it added to be bound after the rest.
    pub(super) fn variant(
        &self,
        change: impl FnOnce(&mut Module) -> Option<(Global, Resource)>,
    ) -> Option<Self> {
        let mut entry = self.clone();
        let (added, resource) = change(&mut entry.module)?;
        let GlobalVariable { name, binding, .. } = &mut entry.module.global_variables[added];
        let group = u32::from(entry.stage == ShaderStage::Vertex);
        *binding = Some(ResourceBinding { group, binding: entry.bindings.len() as u32 });
        entry.bindings.push(Binding { name: name.clone()?, resource, location: entry.location.clone() });
        entry.key = key(&entry.module);
        Some(entry)
    }
}
