//! Refuses shaders that would exhaust the stack, the memory or the patience of naga or a driver.

use std::collections::HashMap;

use naga::valid::ModuleInfo;
use naga::{AddressSpace, ArraySize, Block, Expression, Module, Span, Statement, TypeInner};

use super::ir;
use super::parsed::SourceMap;
use super::source::Source;
use super::tokens::{Kind, Token};
use super::uniforms::PADDING;
use crate::diagnostic::{Diagnostic, Diagnostics, Location};

/// Tokens in an expression, less those in its finished brackets and arguments: a bound on its tree's depth.
const MAX_EXPRESSION_DEPTH: usize = 4096;
const MAX_CONSTANT_TOKENS: usize = 1 << 18;
/// Each `else if` counts as a level.
const MAX_BLOCK_DEPTH: usize = 256;
const MAX_CALL_DEPTH: usize = 64;
/// Drivers inline every call, so this is what they are given to compile.
const MAX_INLINED_EXPRESSIONS: usize = 250_000;
const MAX_FUNCTIONS: usize = 4096;
const MAX_ENTRY_POINTS: usize = 256;
const MAX_TYPE_DEPTH: usize = 32;
const MAX_MEMBERS: usize = 4096;
const MAX_WORKGROUP_THREADS: u64 = 1024;
const MAX_SOFTWARE_ITEMS: u32 = 1024;
/// For a uniform, an item of a list parameter, and all of a shader's local or workgroup variables.
pub const MAX_VALUE_BYTES: usize = 64 << 10;

pub fn check_text(source: &Source) -> Result<(), Diagnostics> {
    check_depth(source)?;
    check_counts(source)?;
    check_constants(source)
}

/// naga's time grows with the square of these, so they are refused before it starts.
fn check_counts(source: &Source) -> Result<(), Diagnostics> {
    // For each open block, the `else` arms since its last statement began.
    let (mut arms, mut functions, mut previous) = (vec![0], 0, "");
    for token in source.code() {
        let word = token.text(&source.text);
        let depth = arms.len() - 1;
        match word {
            "{" => arms.push(0),
            "}" if depth > 0 => arms.truncate(depth),
            "if" if previous != "else" => arms[depth] = 0,
            "else" => arms[depth] += 1,
            "fn" => functions += 1,
            _ => {}
        }
        previous = word;
        let message = if word == "else" && arms[depth] > MAX_BLOCK_DEPTH {
            nested_too_deeply()
        } else if functions > MAX_FUNCTIONS {
            format!("a shader may have at most {MAX_FUNCTIONS} functions")
        } else {
            continue;
        };
        return Err(source.locate(token.range()).error(message).into());
    }
    Ok(())
}

fn nested_too_deeply() -> String {
    format!("blocks and `else if` arms nest more than {MAX_BLOCK_DEPTH} deep here")
}

/// naga writes a constant out wherever it is named, so arrays of arrays can double with each line.
fn check_constants(source: &Source) -> Result<(), Diagnostics> {
    let code: Vec<Token> = source.code().collect();
    let mut constants = HashMap::<&str, Vec<&[Token]>>::new();
    for statement in code.split(|token| matches!(token.kind, Kind::Symbol(b';' | b'{' | b'}'))) {
        if let [keyword, name, ..] = statement
            && keyword.text(&source.text) == "const"
        {
            constants.entry(name.text(&source.text)).or_default().push(&statement[1..]);
        }
    }
    let mut sizes = ConstantSizes { text: &source.text, constants: &constants, known: HashMap::new() };
    let too_large = constants.iter().filter(|(name, _)| sizes.of(name) > MAX_CONSTANT_TOKENS);
    too_large.map(|(_, declarations)| declarations[0][0]).min_by_key(|name| name.start).map_or(Ok(()), |name| {
        let message = "this constant is too large once those that it is made of are written out; use a storage buffer";
        Err(source.locate(name.range()).error(message).into())
    })
}

struct ConstantSizes<'a> {
    text: &'a str,
    /// By name: each declaration, from the name on.
    constants: &'a HashMap<&'a str, Vec<&'a [Token]>>,
    known: HashMap<&'a str, usize>,
}

impl<'a> ConstantSizes<'a> {
    /// In tokens. Only whole arguments count, since arithmetic on a constant makes nothing larger.
    fn of(&mut self, name: &'a str) -> usize {
        let Some(declarations) = self.constants.get(name) else { return 0 };
        if let Some(&size) = self.known.get(name) {
            return size;
        }
        self.known.insert(name, 0);
        let is_argument = |three: &&[Token]| {
            matches!((three[0].kind, three[2].kind), (Kind::Symbol(b'(' | b','), Kind::Symbol(b')' | b',')))
        };
        let mut size = 0;
        for tokens in declarations {
            let arguments = tokens.windows(3).filter(is_argument).map(|three| three[1].text(self.text));
            size = size.max(arguments.fold(tokens.len(), |size, name| size.saturating_add(self.of(name))));
        }
        self.known.insert(name, size);
        size
    }
}

fn check_depth(source: &Source) -> Result<(), Diagnostics> {
    let mut opened = Vec::new();
    let mut depth = 0;
    for token in source.code() {
        depth = match token.kind {
            Kind::Symbol(b'(' | b'[') => {
                opened.push(depth + 1);
                depth + 1
            }
            Kind::Symbol(b')' | b']') => opened.pop().unwrap_or_default(),
            Kind::Symbol(b',' | b';' | b'{' | b'}') => opened.last().copied().unwrap_or_default(),
            _ => depth + 1,
        };
        if depth > MAX_EXPRESSION_DEPTH {
            let message = "this expression is too long or nests too deeply; split it with `let`";
            return Err(source.locate(token.range()).error(message).into());
        }
    }
    Ok(())
}

/// What must hold before anything walks the module's types or blocks.
pub fn check_module(module: &Module, source: &dyn SourceMap) -> Result<(), Diagnostics> {
    let refuse = |span, message: String| Err(source.locate(span).error(message).into());
    if module.entry_points.len() > MAX_ENTRY_POINTS {
        return refuse(Span::UNDEFINED, format!("a file may have at most {MAX_ENTRY_POINTS} entry points"));
    }
    let mut shapes: Vec<(usize, usize)> = Vec::new();
    for (handle, ty) in module.types.iter() {
        let parts = match &ty.inner {
            TypeInner::Struct { members, .. } => {
                members.iter().map(|member| shapes[member.ty.index()]).collect()
            }
            TypeInner::Array { base, .. } => vec![shapes[base.index()]],
            _ => Vec::new(),
        };
        let depth = parts.iter().map(|(depth, _)| depth + 1).max().unwrap_or(0);
        let members = parts.iter().map(|(_, members)| members).sum::<usize>().max(1);
        if depth > MAX_TYPE_DEPTH || members > MAX_MEMBERS {
            let limits = format!("{MAX_TYPE_DEPTH} levels or {MAX_MEMBERS} members");
            return refuse(module.types.get_span(handle), format!("this type has more than {limits} in all"));
        }
        shapes.push((depth, members));
    }
    for function in ir::functions(module) {
        if let Some(span) = too_deep(&function.body, 0) {
            return refuse(span, nested_too_deeply());
        }
    }
    Ok(())
}

fn too_deep(block: &Block, depth: usize) -> Option<Span> {
    block.span_iter().find_map(|(statement, span)| {
        let inner = |block| if depth < MAX_BLOCK_DEPTH { too_deep(block, depth + 1) } else { Some(*span) };
        ir::blocks(statement).into_iter().find_map(inner)
    })
}

/// What a driver must be able to bear of a module with one entry point.
pub fn check_entry(module: &Module, location: &Location, source: &dyn SourceMap) -> Result<(), Diagnostics> {
    let threads = module.entry_points[0]
        .workgroup_size
        .iter()
        .fold(1, |all, &side| u64::from(side).saturating_mul(all));
    if threads > MAX_WORKGROUP_THREADS {
        let message =
            format!("a workgroup of {threads} threads is past the limit of {MAX_WORKGROUP_THREADS}");
        return Err(location.error(message).into());
    }
    check_calls(module, source)
}

pub fn check_memory(module: &Module, info: &ModuleInfo, source: &dyn SourceMap) -> Result<(), Diagnostics> {
    let globals = |space| {
        let globals = module.global_variables.iter().filter(move |(_, global)| global.space == space);
        globals.map(|(handle, global)| (global.ty, module.global_variables.get_span(handle)))
    };
    let locals = ir::functions(module).flat_map(|function| {
        let locals = &function.local_variables;
        locals.iter().map(|(handle, local)| (local.ty, locals.get_span(handle)))
    });
    let check = |what: &str,
                 limit: usize,
                 values: &mut dyn Iterator<Item = (naga::Handle<naga::Type>, Span)>| {
        let sized: Vec<_> =
            values.map(|(ty, span)| (module.types[ty].inner.size(module.to_ctx()) as usize, span)).collect();
        let total: usize = sized.iter().map(|(size, _)| size).sum();
        let Some((_, span)) = sized.iter().max_by_key(|(size, _)| size).filter(|_| total > limit) else {
            return Ok(());
        };
        let message = format!("{what} {total} bytes, past the limit of {limit}; use a storage buffer");
        Err(Diagnostics::from(source.locate(*span).error(message)))
    };
    check(
        "local and private variables take",
        MAX_VALUE_BYTES,
        &mut locals.chain(globals(AddressSpace::Private)),
    )?;
    check("uniforms take", MAX_VALUE_BYTES - PADDING, &mut globals(AddressSpace::Uniform))?;
    check("workgroup variables take", MAX_VALUE_BYTES, &mut globals(AddressSpace::WorkGroup))?;
    for (function, info) in ir::with_info(module, info) {
        for (value, _) in function.expressions.iter() {
            // Every part of a whole that is loaded or built takes a register, however briefly.
            if let Some(ty) = info[value].ty.handle()
                && matches!(module.types[ty].inner, TypeInner::Array { .. } | TypeInner::Struct { .. })
            {
                check(
                    "this value takes",
                    MAX_VALUE_BYTES,
                    &mut [(ty, function.expressions.get_span(value))].into_iter(),
                )?;
            }
        }
    }
    Ok(())
}

/// Mesa's software driver turns a variable index into a ladder of branches, and its time to compile that grows
/// faster than the square of the length: about ten seconds at the limit, with the picture frozen.
pub fn software_refusal(module: &Module, info: &ModuleInfo, source: &dyn SourceMap) -> Option<Diagnostic> {
    let items = |inner: &TypeInner| {
        let mut inner = match *inner {
            TypeInner::Pointer { base, space: AddressSpace::Function | AddressSpace::Private } => {
                &module.types[base].inner
            }
            _ => inner,
        };
        let mut items = 1;
        while let TypeInner::Array { base, size: ArraySize::Constant(count), .. } = *inner {
            (inner, items) = (&module.types[base].inner, items * count.get());
        }
        items
    };
    ir::with_info(module, info).find_map(|(function, info)| {
        let (access, _) = function.expressions.iter().find(|(_, expression)| {
            matches!(expression, Expression::Access { base, .. } if items(info[*base].ty.inner_with(&module.types)) > MAX_SOFTWARE_ITEMS)
        })?;
        let message = format!(
            "the software driver would take minutes to compile a variable index into more than {MAX_SOFTWARE_ITEMS} \
             items; use a storage buffer, or a GPU"
        );
        Some(source.locate(function.expressions.get_span(access)).error(message))
    })
}

fn check_calls(module: &Module, source: &dyn SourceMap) -> Result<(), Diagnostics> {
    // naga puts each function after those that it calls.
    let mut inlined: Vec<(usize, usize)> = Vec::new();
    for function in ir::functions(module) {
        let (mut size, mut depth) = (function.expressions.len() + 1, 0);
        for (statement, span) in ir::statements(&function.body) {
            let Statement::Call { function: callee, .. } = statement else { continue };
            let (callee_size, callee_depth) = inlined[callee.index()];
            (size, depth) = (size + callee_size, depth.max(callee_depth + 1));
            let message = if size > MAX_INLINED_EXPRESSIONS {
                format!(
                    "with every call written out, as a GPU needs, the shader passes {MAX_INLINED_EXPRESSIONS} expressions here; call from a loop"
                )
            } else if depth > MAX_CALL_DEPTH {
                format!("calls nest more than {MAX_CALL_DEPTH} deep here")
            } else {
                continue;
            };
            return Err(source.locate(span).error(message).into());
        }
        inlined.push((size, depth));
    }
    Ok(())
}
