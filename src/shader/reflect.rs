//! Reads a module's declarations: how its buffers are laid out, and which parameters they make.

use std::collections::HashMap;

use indexmap::IndexMap;
use naga::{AddressSpace, ArraySize, GlobalVariable, Handle, Module, ScalarKind, Span, Type, TypeInner};

use super::annotations::{Annotations, MAX_LIST_ITEMS};
use super::inputs::is_padding;
use super::limits::MAX_VALUE_BYTES;
use super::source_map::SourceMap;
use super::{Field, Input};
use crate::diagnostic::Diagnostics;
use crate::params::{DEFAULT_MAX_ITEMS, Kind, Layout, Member, Number, Scalar, Schema, Value};

const MAX_MEMBERS: usize = 16384;

pub struct Declarations {
    pub params: Schema,
    pub buffers: Vec<(String, Layout)>,
    /// The fields of each uniform, by the variable's name.
    pub uniforms: HashMap<String, Vec<Field>>,
    pub warnings: Diagnostics,
}

pub fn reflect(module: &Module, source: &dyn SourceMap) -> Result<Declarations, Diagnostics> {
    let found = Declarations {
        params: Schema::empty(),
        buffers: Vec::new(),
        uniforms: HashMap::new(),
        warnings: source.warnings(),
    };
    let mut reflector = Reflector { module, source, found, members_read: 0 };
    let globals = &module.global_variables;
    let mut globals: Vec<_> =
        globals.iter().map(|(handle, global)| (global, globals.get_span(handle))).collect();
    // The panel lists parameters in the order written, which is not naga's.
    globals.sort_by_key(|(_, span)| span.to_range().map(|range| range.start));
    for (global, span) in globals {
        match global.space {
            AddressSpace::Uniform => reflector.uniform(global, span)?,
            AddressSpace::Storage { .. } => reflector.storage(global, span)?,
            _ if matches!(module.types[global.ty].inner, TypeInner::Image { .. }) => {
                reflector.texture(global, span)?
            }
            _ => {}
        }
    }
    Ok(reflector.found)
}

/// The name that a resource is bound by. A GLSL block has only its type's.
pub fn name_of(module: &Module, global: &GlobalVariable) -> String {
    global.name.as_ref().or(module.types[global.ty].name.as_ref()).cloned().unwrap_or_default()
}

struct Reflector<'a> {
    module: &'a Module,
    source: &'a dyn SourceMap,
    found: Declarations,
    members_read: usize,
}

/// A struct's member, or a variable that stands alone.
struct Declared {
    name: String,
    ty: Handle<Type>,
    offset: usize,
    span: Span,
}

impl Reflector<'_> {
    fn uniform(&mut self, global: &GlobalVariable, span: Span) -> Result<(), Diagnostics> {
        let name = name_of(self.module, global);
        self.check_size("a uniform", global.ty, span)?;
        let alone = || vec![Declared { name: name.clone(), ty: global.ty, offset: 0, span }];
        let members = self.members(global.ty);
        // Refuses annotations that belong on a member. The blocks that GLSL's adapter makes up end in `__`.
        if members.is_some() && !name.ends_with("__") {
            self.annotations(span)?.apply(&mut Schema::empty())?;
        }
        let members = self.annotated(members.unwrap_or_else(alone))?;
        let (mut fields, is_alone) = (Vec::new(), members.len() == 1);
        for (member, annotations) in members {
            // The variable's name counts too, as in `window.size`, and is enough for an only member, as in `time.value`.
            let mut names = vec![member.name.clone(), format!("{name}_{}", member.name)];
            names.extend(is_alone.then(|| name.clone()));
            if annotations.is_empty()
                && let Some(inputs) = self.inputs(&member, &names)?
            {
                fields.extend(inputs);
                continue;
            }
            let layout = self.layout(member.ty, member.span)?;
            let mut schema = self.schema(member.ty, member.span)?;
            annotations.apply(&mut schema)?;
            self.declare(&member.name, schema)?;
            fields.push(Field { name: member.name, offset: member.offset, layout, input: None });
        }
        self.found.uniforms.insert(name, fields);
        Ok(())
    }

    /// The input that a member is by one of `names`, or the inputs of a struct that holds nothing else.
    fn inputs(&mut self, member: &Declared, names: &[String]) -> Result<Option<Vec<Field>>, Diagnostics> {
        let Declared { name, ty, offset, span } = member;
        let layout = self.layout(*ty, *span)?;
        if let input @ Some(_) = names.iter().find_map(|name| Input::named(name, &layout)) {
            return Ok(Some(vec![Field { name: name.clone(), offset: *offset, layout, input }]));
        }
        let inner = self.annotated(self.members(*ty).unwrap_or_default())?;
        let mut fields = Vec::new();
        for (part, annotations) in &inner {
            // A group of one is named by the group: `lamp.time` is the lamp's.
            let names =
                [format!("{name}_{}", part.name), if inner.len() == 1 { name } else { &part.name }.clone()];
            let Some(inputs) = self.inputs(part, &names)?.filter(|_| annotations.is_empty()) else {
                return Ok(None);
            };
            let within = |field: Field| Field {
                name: format!("{name}.{}", field.name),
                offset: offset + field.offset,
                ..field
            };
            fields.extend(inputs.into_iter().map(within));
        }
        Ok((!fields.is_empty()).then_some(fields))
    }

    /// Each member but the padding, with what its comments say.
    fn annotated(&mut self, members: Vec<Declared>) -> Result<Vec<(Declared, Annotations)>, Diagnostics> {
        let mut kept = Vec::new();
        for member in members {
            let annotations = self.annotations(member.span)?;
            if !(annotations.is_empty() && is_padding(&member.name)) {
                kept.push((member, annotations));
            }
        }
        Ok(kept)
    }

    fn storage(&mut self, global: &GlobalVariable, span: Span) -> Result<(), Diagnostics> {
        let name = name_of(self.module, global);
        let annotations = self.annotations(span)?;
        if !annotations.is_empty() {
            let TypeInner::Array { base, .. } = self.module.types[global.ty].inner else {
                let message = "in storage, only an array can be a parameter; make this a `var<uniform>`";
                return Err(self.source.locate(span).error(message).into());
            };
            self.check_size("an item of a list parameter", base, span)?;
            let mut schema = self.schema(global.ty, span)?;
            annotations.apply(&mut schema)?;
            self.declare(&name, schema)?;
        }
        self.found.buffers.push((name, self.layout(global.ty, span)?));
        Ok(())
    }

    /// It is only a parameter if the effect has nothing else for it.
    fn texture(&mut self, global: &GlobalVariable, span: Span) -> Result<(), Diagnostics> {
        let mut schema = Schema::new(Kind::File { builtin: Vec::new() }, self.source.locate(span));
        self.annotations(span)?.apply(&mut schema)?;
        self.declare(&name_of(self.module, global), schema)
    }

    fn declare(&mut self, name: &str, schema: Schema) -> Result<(), Diagnostics> {
        let location = schema.location.clone();
        let object = Schema::new(Kind::Object(IndexMap::from([(name.to_owned(), schema)])), location);
        Ok(self.found.params.merge(object)?)
    }

    fn annotations(&mut self, span: Span) -> Result<Annotations, Diagnostics> {
        self.members_read += 1;
        if self.members_read > MAX_MEMBERS {
            let message = format!("a shader may declare at most {MAX_MEMBERS} uniform and parameter members");
            return Err(self.source.locate(span).error(message).into());
        }
        Annotations::parse(&self.source.comments(span), &mut self.found.warnings)
    }

    fn check_size(&self, what: &str, ty: Handle<Type>, span: Span) -> Result<(), Diagnostics> {
        let size = self.module.types[ty].inner.size(self.module.to_ctx()) as usize;
        if size > MAX_VALUE_BYTES {
            let message = format!("{what} may hold {MAX_VALUE_BYTES} bytes, and this one holds {size}");
            return Err(self.source.locate(span).error(message).into());
        }
        Ok(())
    }

    fn members(&self, ty: Handle<Type>) -> Option<Vec<Declared>> {
        let TypeInner::Struct { members, .. } = &self.module.types[ty].inner else { return None };
        let declare = |member: &naga::StructMember| {
            let name = member.name.clone().unwrap_or_default();
            let span = self.source.member(self.module.types.get_span(ty), &name);
            Declared { name, ty: member.ty, offset: member.offset as usize, span }
        };
        Some(members.iter().map(declare).collect())
    }

    fn schema(&mut self, ty: Handle<Type>, span: Span) -> Result<Schema, Diagnostics> {
        let location = self.source.locate(span);
        let number = |scalar: naga::Scalar| Number {
            integer: scalar.kind != ScalarKind::Float,
            unsigned: scalar.kind == ScalarKind::Uint,
            ..Number::default()
        };
        let kind = match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Kind::Number(number(scalar)),
            TypeInner::Vector { size, scalar } => {
                Kind::Vector { number: number(scalar), len: size as usize, color: false }
            }
            TypeInner::Matrix { columns, rows, scalar } => {
                let (len, rows) = (columns as usize * rows as usize, rows as usize);
                let identity = (0..len).map(|index| f64::from(index / rows == index % rows)).collect();
                let kind = Kind::Vector { number: number(scalar), len, color: false };
                return Ok(Schema { default: Some(Value::Vector(identity)), ..Schema::new(kind, location) });
            }
            TypeInner::Array { base, size, .. } => {
                let (min, max) = count(size).map_or((0, DEFAULT_MAX_ITEMS), |count| (count, count));
                if max > MAX_LIST_ITEMS {
                    return Err(location
                        .error(format!("a list may hold at most {MAX_LIST_ITEMS} items"))
                        .into());
                }
                Kind::List { item: Box::new(self.schema(base, span)?), min, max }
            }
            _ => {
                let mut members = IndexMap::new();
                for (member, annotations) in self.annotated(self.members(ty).unwrap_or_default())? {
                    let mut schema = self.schema(member.ty, member.span)?;
                    annotations.apply(&mut schema)?;
                    members.insert(member.name, schema);
                }
                Kind::Object(members)
            }
        };
        Ok(Schema::new(kind, location))
    }

    fn layout(&self, ty: Handle<Type>, span: Span) -> Result<Layout, Diagnostics> {
        let message = "a buffer can hold only `f32`, `i32` and `u32`, in vectors, matrices, structs and arrays of a `const` size";
        layout(self.module, ty).ok_or_else(|| self.source.locate(span).error(message).into())
    }
}

fn count(size: ArraySize) -> Option<usize> {
    match size {
        ArraySize::Constant(count) => Some(count.get() as usize),
        _ => None,
    }
}

fn layout(module: &Module, ty: Handle<Type>) -> Option<Layout> {
    let scalar = |scalar| match scalar {
        naga::Scalar::F32 => Some(Scalar::F32),
        naga::Scalar::I32 => Some(Scalar::I32),
        naga::Scalar::U32 => Some(Scalar::U32),
        _ => None,
    };
    Some(match module.types[ty].inner {
        TypeInner::Scalar(of) | TypeInner::Atomic(of) => Layout::Scalar(scalar(of)?),
        TypeInner::Vector { size, scalar: of } => Layout::Vector(scalar(of)?, size as usize),
        TypeInner::Matrix { columns, rows, scalar: naga::Scalar::F32 } => {
            Layout::Matrix { columns: columns as usize, rows: rows as usize }
        }
        TypeInner::Array { base, size: size @ (ArraySize::Constant(_) | ArraySize::Dynamic), stride } => {
            Layout::Array {
                item: Box::new(layout(module, base)?),
                stride: stride as usize,
                count: count(size),
            }
        }
        TypeInner::Struct { ref members, span } => {
            let member = |member: &naga::StructMember| {
                let name = member.name.clone().unwrap_or_default();
                Some(Member { name, offset: member.offset as usize, layout: layout(module, member.ty)? })
            };
            Layout::Struct {
                members: members.iter().map(member).collect::<Option<_>>()?,
                size: span as usize,
            }
        }
        _ => return None,
    })
}
