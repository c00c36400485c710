//! Refuses modules that would exhaust the stack, the memory or the patience of naga or a driver.

use naga::valid::ModuleInfo;
use naga::{AddressSpace, Block, Handle, Module, Span, Statement, Type, TypeInner};

use super::ir;
use super::source_map::SourceMap;
use super::uniforms::PADDING;
use crate::diagnostic::{Diagnostics, Location};

/// Each `else if` counts as a level.
pub const MAX_BLOCK_DEPTH: usize = 256;
const MAX_CALL_DEPTH: usize = 64;
/// Drivers inline every call, so this is what they are given to compile.
const MAX_INLINED_EXPRESSIONS: usize = 250_000;
const MAX_ENTRY_POINTS: usize = 256;
const MAX_TYPE_DEPTH: usize = 32;
const MAX_MEMBERS: usize = 4096;
const MAX_WORKGROUP_THREADS: u64 = 1024;
/// For a uniform, an item of a list parameter, and all of a shader's local or workgroup variables.
pub const MAX_VALUE_BYTES: usize = 64 << 10;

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

pub fn nested_too_deeply() -> String {
    format!("blocks and `else if` arms nest more than {MAX_BLOCK_DEPTH} deep here")
}

fn too_deep(block: &Block, depth: usize) -> Option<Span> {
    block.span_iter().find_map(|(statement, span)| {
        let inner = |block| if depth < MAX_BLOCK_DEPTH { too_deep(block, depth + 1) } else { Some(*span) };
        ir::blocks(statement).into_iter().find_map(inner)
    })
}

/// What a driver must be able to bear of a module with one entry point.
pub fn check_entry(module: &Module, location: &Location, source: &dyn SourceMap) -> Result<(), Diagnostics> {
    let threads =
        module.entry_points[0].workgroup_size.map(u64::from).into_iter().fold(1, u64::saturating_mul);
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
    let check = |what: &str, limit: usize, values: Vec<(Handle<Type>, Span)>| {
        let size = |(ty, _): &&(Handle<Type>, Span)| module.types[*ty].inner.size(module.to_ctx()) as usize;
        let total: usize = values.iter().map(|value| size(&value)).sum();
        let Some((_, span)) = values.iter().max_by_key(size).filter(|_| total > limit) else { return Ok(()) };
        let message = format!("{what} {total} bytes, past the limit of {limit}; use a storage buffer");
        Err(Diagnostics::from(source.locate(*span).error(message)))
    };
    let own = locals.chain(globals(AddressSpace::Private));
    check("local and private variables take", MAX_VALUE_BYTES, own.collect())?;
    check("uniforms take", MAX_VALUE_BYTES - PADDING, globals(AddressSpace::Uniform).collect())?;
    check("workgroup variables take", MAX_VALUE_BYTES, globals(AddressSpace::WorkGroup).collect())?;
    for (function, info) in ir::with_info(module, info) {
        for (value, _) in function.expressions.iter() {
            // Every part of a whole that is loaded or built takes a register, however briefly.
            if let Some(ty) = info[value].ty.handle()
                && matches!(module.types[ty].inner, TypeInner::Array { .. } | TypeInner::Struct { .. })
            {
                check("this value takes", MAX_VALUE_BYTES, vec![(ty, function.expressions.get_span(value))])?;
            }
        }
    }
    Ok(())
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
