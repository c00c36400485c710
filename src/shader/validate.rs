//! Runs naga's validator, and puts its complaints in the user's terms.

use std::collections::HashSet;
use std::error::Error;

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::valid::{
    Capabilities, EntryPointError, ExpressionError, FunctionError, GlobalVariableError, ModuleInfo,
    TypeError, ValidationError, ValidationFlags, Validator,
};
use naga::{
    AddressSpace, Expression, Function, Handle, Module, ResourceBinding, Span, Statement, Type, TypeInner,
    WithSpan,
};

use super::ir;
use super::source_map::SourceMap;
use crate::diagnostic::{Diagnostic, Diagnostics};

/// Numbers the resources by name, since that is how they are bound and includes may reuse numbers.
pub fn renumber(module: &mut Module, group: u32) {
    let resources = module.global_variables.iter_mut().map(|(_, global)| global).filter(|global| {
        matches!(global.space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Handle)
    });
    let mut resources: Vec<_> = resources.collect();
    resources.sort_by(|a, b| a.name.cmp(&b.name));
    for (binding, global) in (0..).zip(resources) {
        global.binding = Some(ResourceBinding { group, binding });
    }
}

pub fn validate(module: &Module, source: &dyn SourceMap) -> Result<ModuleInfo, Diagnostics> {
    let capabilities = Capabilities::default()
        | Capabilities::LINEAR_INTERPOLATION
        | Capabilities::SUBGROUP
        | Capabilities::SHADER_FLOAT16;
    let mut validator = Validator::new(ValidationFlags::all(), capabilities);
    validator.validate(module).map_err(|error| describe(&error, module, source).into())
}

fn describe(error: &WithSpan<ValidationError>, module: &Module, source: &dyn SourceMap) -> Diagnostic {
    let (function, in_function) = match error.as_inner() {
        ValidationError::Function { handle, source, .. } => (Some(&module.functions[*handle]), Some(source)),
        ValidationError::EntryPoint { name, source, .. } => (
            module.entry_points.iter().find(|point| point.name == *name).map(|point| &point.function),
            if let EntryPointError::Function(source) = source { Some(source) } else { None },
        ),
        _ => (None, None),
    };
    // Both the causes and the spans run from the whole declaration down to the mistake itself.
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&error| error.source());
    let mut causes: Vec<String> = causes.map(|cause| without_handles(&cause.to_string())).collect();
    causes.drain(..usize::from(causes.len() > 1));
    causes.retain(|cause| cause != "Expression is invalid");
    let innermost = error.spans().map(|(span, _)| *span).filter(Span::is_defined).last();
    let declaration = function.and_then(|function| source.function(function.name.as_ref()?));

    let plainer =
        function.zip(in_function).and_then(|(function, error)| in_plain_words(module, function, error));
    let plainer = plainer.or_else(|| Some((missing_feature(error.as_inner())?, None)));
    let (message, statement) = plainer.unwrap_or((causes.join(": "), None));
    let elsewhere = || match error.as_inner() {
        ValidationError::Type { handle, .. } => first_use(module, *handle, source),
        _ => None,
    };
    let entry_point = || source.function(&module.entry_points.first()?.name);
    let span = statement.filter(Span::is_defined).or(innermost).or(declaration);
    let span = span.or_else(elsewhere).or_else(entry_point).unwrap_or_default();
    let mut diagnostic = source.locate(span).error(source.reword(message));
    if let ValidationError::GlobalVariable {
        source: GlobalVariableError::Alignment(AddressSpace::Uniform, ..),
        ..
    } = error.as_inner()
    {
        diagnostic.message = diagnostic.message.replace(" by:", ":");
        diagnostic = diagnostic.note(
            "a uniform holds no `bool` (use a `u32` with `@toggle`), its arrays have items of 16 bytes or a multiple, \
             and a nested struct and the member after it need `@align(16)`",
        );
    }
    diagnostic
}

fn missing_feature(error: &ValidationError) -> Option<String> {
    let ValidationError::Type { source: TypeError::MissingCapability(feature), .. } = *error else {
        return None;
    };
    Some(if feature == Capabilities::TEXTURE_EXTERNAL {
        "`texture_external` is a browser's video frame; declare a `texture_2d<f32>`, and give `textureLoad` a level of 0"
            .to_owned()
    } else {
        let names: Vec<_> = feature.iter_names().map(|(name, _)| name).collect();
        format!("this type needs the GPU feature {}, which Cutwater does not turn on", names.join(" and "))
    })
}

/// naga 31 keeps no place for a type that has no name, so this is that of something which has the type.
fn first_use(module: &Module, wanted: Handle<Type>, source: &dyn SourceMap) -> Option<Span> {
    let mut holders = HashSet::from([wanted]);
    for (handle, ty) in module.types.iter() {
        match &ty.inner {
            TypeInner::Struct { members, .. } => {
                if let Some(member) = members.iter().find(|member| holders.contains(&member.ty)) {
                    return Some(source.member(module.types.get_span(handle), member.name.as_ref()?));
                }
            }
            TypeInner::Array { base, .. }
            | TypeInner::BindingArray { base, .. }
            | TypeInner::Pointer { base, .. }
                if holders.contains(base) =>
            {
                holders.insert(handle);
            }
            _ => {}
        }
    }
    let (globals, constants) = (&module.global_variables, &module.constants);
    let mut uses: Vec<_> =
        globals.iter().map(|(handle, global)| (global.ty, globals.get_span(handle))).collect();
    uses.extend(constants.iter().map(|(handle, constant)| (constant.ty, constants.get_span(handle))));
    for function in ir::functions(module) {
        let (locals, values) = (&function.local_variables, &function.expressions);
        uses.extend(locals.iter().map(|(handle, local)| (local.ty, locals.get_span(handle))));
        uses.extend(values.iter().filter_map(|(handle, value)| match *value {
            Expression::Compose { ty, .. } | Expression::ZeroValue(ty) => Some((ty, values.get_span(handle))),
            Expression::FunctionArgument(index) => {
                Some((function.arguments[index as usize].ty, values.get_span(handle)))
            }
            _ => None,
        }));
        let name = function.name.as_ref().and_then(|name| source.function(name));
        uses.extend(function.result.as_ref().map(|result| result.ty).zip(name));
    }
    uses.into_iter().find(|(ty, span)| holders.contains(ty) && span.is_defined()).map(|(_, span)| span)
}

/// The commonest mistakes, for which naga 31 names no types or marks the wrong place. Types are left for
/// [`SourceMap::reword`] to spell.
fn in_plain_words(
    module: &Module,
    function: &Function,
    error: &FunctionError,
) -> Option<(String, Option<Span>)> {
    let type_of = |expression: Handle<Expression>| {
        let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        let mut typifier = Typifier::new();
        typifier.grow(expression, &function.expressions, &context).ok()?;
        let found = &typifier[expression];
        let base = found.inner_with(&module.types).pointer_base_type();
        let inner = base.as_ref().unwrap_or(found).inner_with(&module.types);
        inner.scalar().is_some().then(|| format!("{inner:?}"))
    };
    let statements = ir::statements(&function.body);
    let find = |is_it: &dyn Fn(&Statement) -> bool| {
        Some(statements.iter().find(|(statement, _)| is_it(statement))?.1)
    };
    Some(match *error {
        FunctionError::InvalidStoreTypes { pointer, value } => (
            format!("cannot assign {} to {}", type_of(value)?, type_of(pointer)?),
            find(
                &|statement| matches!(*statement, Statement::Store { pointer: to, value: from } if (to, from) == (pointer, value)),
            ),
        ),
        FunctionError::InvalidIfType(tested) => (
            format!("a condition must be a `bool`, and this one is {}", type_of(tested)?),
            find(&|statement| matches!(*statement, Statement::If { condition, .. } if condition == tested)),
        ),
        FunctionError::InvalidReturnType { expression: None, .. } => {
            ("this function can end without returning a value".to_owned(), None)
        }
        FunctionError::Expression { source: ExpressionError::InvalidIndexType(index), .. } => {
            (format!("an index must be an integer, and this one is {}", type_of(index)?), None)
        }
        _ => return None,
    })
}

/// naga 31 names expressions and types by index, as in `[12]`, which tells a user nothing.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &&str| {
        let word = word.trim_end_matches([',', '.', ')']).trim_start_matches("Some(");
        word.strip_prefix('[')
            .and_then(|word| word.strip_suffix(']'))
            .is_some_and(|index| index.parse::<u32>().is_ok())
    };
    message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ")
}
