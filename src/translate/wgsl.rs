//! WGSL, with both stages in one module.

use indexmap::IndexSet;
use naga::back::wgsl::{WriterFlags, write_string};
use naga::{Handle, Module, ShaderStage, Type, TypeInner};

use super::layout::footprint;
use super::stage::{Refusal, Stage, Written};

pub fn write(stage: &mut Stage) -> Result<Written, Refusal> {
    if stage.entry().stage == ShaderStage::Vertex {
        set_apart(&mut stage.module);
    }
    let text = write_string(&stage.module, &stage.info, WriterFlags::empty())?;
    let text = with_member_sizes(&text, &stage.module);
    let declaration = text.rsplit_once("\nfn ").and_then(|(_, last)| last.split_once('('));
    let (entry, _) = declaration.expect("the entry point comes last");
    Ok(Written { entry: entry.to_owned(), text, notes: Vec::new() })
}

/// One module of all the stages' texts. Its directives must come first.
pub fn join(texts: &[&str]) -> String {
    let whole = texts.join("\n\n");
    let is_directive = |line: &&str| line.starts_with("enable ");
    let directives: IndexSet<_> = whole.lines().filter(is_directive).collect();
    let lines = directives.into_iter().chain(whole.lines().filter(|line| !is_directive(line)));
    lines.collect::<Vec<_>>().join("\n")
}

/// The structs that naga writes, in its order.
fn declared_structs(module: &Module) -> Vec<Handle<Type>> {
    let is_predeclared = |ty| module.special_types.predeclared_types.values().any(|known| *known == ty);
    let structs = module.types.iter().filter(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }));
    structs.map(|(handle, _)| handle).filter(|&handle| !is_predeclared(handle)).collect()
}

/// Gives all that a vertex stage declares other names than the fragment stage's copies have.
fn set_apart(module: &mut Module) {
    let renamed = |name: Option<&str>| format!("{}_vs", name.unwrap_or("unnamed"));
    for handle in declared_structs(module) {
        let ty = module.types[handle].clone();
        module.types.replace(handle, Type { name: Some(renamed(ty.name.as_deref())), ..ty });
    }
    let globals = module.global_variables.iter_mut().map(|(_, global)| &mut global.name);
    for name in globals.chain(module.functions.iter_mut().map(|(_, function)| &mut function.name)) {
        *name = Some(renamed(name.as_deref()));
    }
    module.entry_points[0].name = renamed(Some(&module.entry_points[0].name));
}

/// naga 31 writes no `@align` or `@size`, so members after a gap would move. Each line of a struct is one member.
fn with_member_sizes(text: &str, module: &Module) -> String {
    let (mut structs, mut gaps) = (declared_structs(module).into_iter(), Vec::new().into_iter());
    let lines = text.lines().map(|line| {
        if line.starts_with("struct ") {
            gaps = structs.next().map(|ty| padded_sizes(module, ty)).unwrap_or_default().into_iter();
        } else if let Some(size) = gaps.next().flatten() {
            return format!("    @size({size}) {}\n", line.trim_start());
        }
        format!("{line}\n")
    });
    lines.collect()
}

/// For each member, the room up to the next, if that is more than WGSL would give it.
fn padded_sizes(module: &Module, ty: Handle<Type>) -> Vec<Option<u32>> {
    let TypeInner::Struct { members, span } = &module.types[ty].inner else { return Vec::new() };
    let nexts = members.iter().skip(1).map(|next| (next.offset, next.ty)).chain([(*span, ty)]);
    let sizes = members.iter().zip(nexts).map(|(member, (offset, next))| {
        let end = member.offset + module.types[member.ty].inner.size(module.to_ctx());
        let (alignment, _) = footprint(module, next, false);
        (offset > end.next_multiple_of(alignment)).then(|| offset - member.offset)
    });
    sizes.collect()
}
