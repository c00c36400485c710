//! The comment at the head of each file: the parameters' values, how the pass is run, and what it is given.

use serde_json::json;

use super::code::Code;
use super::language::Language;
use super::layout::Repacked;
use super::slots::Class;
use crate::diagnostic::Diagnostic;
use crate::effect::{
    Argument, Blend, Bound, Call, Contents, Cull, Fill, Pass, PassId, Phase, Plan, Raster, ResourceId,
    ResourceKind, Sampling, Schedule, Shape, SlotId, Work, World,
};
use crate::params::{Layout, Value};
use crate::shader::{self, Binding, Input};
use crate::texture::Source;

/// A longer list is written out only for the passes that read it.
const SHORT_LIST: usize = 16;

pub struct Head<'a> {
    effect: &'a str,
    plan: &'a Plan,
    world: World<'a>,
    schedule: Schedule,
    /// Each phase's uniforms.
    packed: [Vec<u8>; 3],
}

/// The first time that a pass runs.
#[derive(Clone, Copy)]
struct Run<'a> {
    phase: Phase,
    /// Those of the phase that come before it.
    before: &'a [Call],
    call: &'a Call,
}

impl<'a> Head<'a> {
    pub fn new(effect: &'a str, plan: &'a Plan, world: World<'a>) -> Result<Self, Diagnostic> {
        let schedule = plan.schedule(&world, u64::MAX)?;
        let packed = Phase::ALL.map(|phase| plan.pack(&schedule.phase(phase).uniforms, &world));
        Ok(Self { effect, plan, world, schedule, packed })
    }

    pub fn of(&self, id: PassId, code: &Code, uniforms: &[Repacked]) -> String {
        let pass = &self.plan.passes[id];
        let run = Phase::ALL.into_iter().find_map(|phase| {
            let calls = &self.schedule.phase(phase).calls;
            let first = calls.iter().position(|call| call.pass == id)?;
            Some(Run { phase, before: &calls[..first], call: &calls[first] })
        });
        let (source, [width, height]) = (&pass.stages[0].entry.location.file, self.world.size);
        let mut lines = vec![
            format!(
                "Written by `cutwater translate`: the pass `{}` of `{}`, from `{source}`.",
                pass.name, self.effect
            ),
            format!("The numbers are those for a picture of {width}x{height}, at {} s.", self.world.time),
        ];
        let mut section = |title: String, body: Vec<String>| {
            lines.extend([String::new(), title]);
            lines.extend(body.into_iter().map(|line| format!("  {line}")));
        };
        let parameters = self.parameters(pass, "", self.world.values);
        section(if parameters.is_empty() { "No parameters" } else { "Parameters" }.into(), parameters);
        section("How it runs".into(), self.work(pass, run));
        for (group, (stage, written)) in code.stages.iter().enumerate() {
            let switch =
                if group > 0 && code.language != Language::Wgsl { ", with VERTEX defined" } else { "" };
            let bindings = self.bindings(pass, group, code, &uniforms[group], run);
            let title = format!("{:?} stage: `{}`{switch}", stage.entry().stage, written.entry);
            section(title, [written.notes.clone(), bindings].concat());
        }
        lines.iter().map(|line| comment(line)).collect()
    }

    fn parameters(&self, pass: &Pass, path: &str, value: &Value) -> Vec<String> {
        match value {
            Value::Object(members) => {
                let inner = |name| format!("{path}.{name}").trim_start_matches('.').to_owned();
                members
                    .iter()
                    .flat_map(|(name, member)| self.parameters(pass, &inner(name), member))
                    .collect()
            }
            Value::List(items) if items.len() > SHORT_LIST && !self.reads_list(pass, path) => {
                vec![format!("{path}: {} items", items.len())]
            }
            Value::List(items) if !items.is_empty() => items
                .iter()
                .enumerate()
                .map(|(index, item)| format!("{path}[{index}] = {}", json!(item)))
                .collect(),
            _ => vec![format!("{path} = {}", json!(value))],
        }
    }

    fn reads_list(&self, pass: &Pass, path: &str) -> bool {
        pass.stages.iter().flat_map(|stage| &stage.bindings).any(|bound| {
            let Bound::Resource { reference, .. } = bound else { return false };
            matches!(&self.plan.resources[reference.resource].kind,
                ResourceKind::Buffer { contents: Contents::List(list), .. } if list == path)
        })
    }

    fn work(&self, pass: &Pass, run: Option<Run>) -> Vec<String> {
        let Some(Run { phase, before, call }) = run else { return vec!["With these values, never.".into()] };
        let when = match phase {
            Phase::Reset => "at the start",
            Phase::Step => "in each step of 1/60 s",
            Phase::Draw => "for each picture",
        };
        let times = self.schedule.phase(phase).calls.iter().filter(|other| other.pass == call.pass).count();
        let mut lines = vec![match times {
            1 => format!("Once {when}."),
            _ => format!("{times} times {when}. What follows is the first; the manifest has the rest."),
        }];
        let zeroing = before.iter().rev().take_while(|call| self.plan.passes[call.pass].stages.is_empty());
        let zeroed = zeroing.flat_map(|call| &call.writes);
        lines.extend(
            zeroed.map(|&slot| format!("First fill `{}` with zeros.", self.schedule.slots[slot].name)),
        );
        let [x, y, z] = call.counts;
        let Work::Draw { raster, .. } = &pass.work else {
            let [width, height, depth] = pass.stages[0].entry.workgroup_size;
            lines.push(format!("Dispatch {x}x{y}x{z} workgroups of {width}x{height}x{depth} threads."));
            return lines;
        };
        let instances = if y == 1 { String::new() } else { format!("{y} instances of ") };
        let shape = if raster.strip { "strip" } else { "list" };
        lines.push(format!("Draw {instances}{x} vertices as a triangle {shape}, with no vertex buffer."));
        lines.extend(raster_settings(raster, call).into_iter().flatten());
        for (output, &(slot, clear)) in call.targets.iter().enumerate() {
            let cleared = clear.map(|color| format!(", cleared to {color:?}")).unwrap_or_default();
            lines.push(format!("Output {output} goes to {}{cleared}.", self.slot(slot)));
        }
        let swaps = call.swaps.iter().map(|&slot| &self.schedule.slots[slot].name);
        lines.extend(
            swaps.map(|name| format!("It reads one copy of `{name}` and writes another; then swap them.")),
        );
        lines
    }

    fn bindings(
        &self,
        pass: &Pass,
        group: usize,
        code: &Code,
        uniforms: &Repacked,
        run: Option<Run>,
    ) -> Vec<String> {
        let (planned, mut lines) = (&pass.stages[group], Vec::new());
        for (index, slot) in code.stages[group].0.slots.iter().enumerate() {
            let (binding, argument) =
                (&planned.entry.bindings[index], run.map(|run| run.call.groups[group][index]));
            let held = match (&planned.bindings[index], argument) {
                (Bound::Uniform { .. }, _) => format!("{} bytes, at these offsets", uniforms.size),
                (Bound::Sampler(sampling), _) => sampler(binding, sampling),
                (_, Some(Argument::Slot { slot, .. })) => self.slot(slot),
                (Bound::Resource { reference, .. }, _) => self.resource(reference.resource),
                (Bound::Guard, _) => unreachable!("the plan was loaded with no guard"),
            };
            lines.push(match (code.language, slot.class) {
                (Language::Glsl, Class::Sampler) => format!("Sampling {held}"),
                _ => format!("{}, `{}`: {held}", slot.label, slot.name),
            });
            if let (Bound::Uniform { block, .. }, shader::Resource::Uniform { fields, .. }) =
                (&planned.bindings[index], &binding.resource)
            {
                let bytes = run.zip(argument).and_then(|(run, argument)| match argument {
                    Argument::Uniform { offset, .. } => Some(&self.packed[run.phase as usize][offset..]),
                    _ => None,
                });
                for (field, (offset, layout, fill)) in fields.iter().zip(self.plan.fields(*block)) {
                    for (name, offset, layout) in leaves(&field.name, *offset, layout) {
                        let value = bytes.map(|bytes| format!(" = {}", layout.unpack(&bytes[offset..])));
                        let (offset, value) = (uniforms.offset(offset), value.unwrap_or_default());
                        lines.push(format!(
                            "{offset:5}  {name}: {}{value}{}",
                            type_name(layout),
                            origin(fill)
                        ));
                    }
                }
            }
        }
        lines
    }

    fn slot(&self, slot: SlotId) -> String {
        let slot = &self.schedule.slots[slot];
        match slot.shape {
            Shape::Target { size: [width, height], layers, dimension, format, mipmaps, .. } => {
                let layers = if layers > 1 { format!("x{layers}") } else { String::new() };
                let (kind, mipmaps) = (dimension.name(), if mipmaps { " with mipmaps" } else { "" });
                format!(
                    "the target `{}` ({kind}, {width}x{height}{layers}, {}{mipmaps})",
                    slot.name,
                    format.name()
                )
            }
            Shape::Buffer { bytes, .. } => format!("the buffer `{}` ({bytes} bytes)", slot.name),
            Shape::Supplied => self.resource(slot.resource),
        }
    }

    fn resource(&self, id: ResourceId) -> String {
        let resource = &self.plan.resources[id];
        let mut images = self.plan.images(self.world.values);
        if let Some((_, request)) = images.find(|(image, _)| image.name == resource.name) {
            let flipped = if request.flip { ", with its bottom row first" } else { "" };
            let decoded = if request.srgb { ", as an sRGB texture" } else { "" };
            return match request.source {
                Source::None => format!("one {} texel", if request.blank == 0 { "black" } else { "white" }),
                source => format!("the image `{source}`{flipped}{decoded}"),
            };
        }
        match &resource.kind {
            ResourceKind::Buffer { contents: Contents::List(path), .. } => format!("the parameter `{path}`"),
            ResourceKind::Buffer { contents: Contents::Scene(name), .. } => format!("a scene's `{name}`"),
            ResourceKind::Buffer { .. } => format!("the buffer `{}`", resource.name),
            _ => format!("the target `{}`", resource.name),
        }
    }
}

fn raster_settings(
    &Raster { blend, cull, depth, multisample, .. }: &Raster,
    call: &Call,
) -> [Option<String>; 4] {
    let blending = match blend {
        Blend::None => None,
        Blend::Alpha => Some("Blend by straight alpha."),
        Blend::Premultiplied => Some("Blend by premultiplied alpha."),
        Blend::Add => Some("Blend by adding."),
        Blend::Max => Some("Blend by keeping the greater."),
    };
    let cleared = if call.clears_depth { ", which is cleared to 1" } else { "" };
    [
        blending.map(str::to_owned),
        (cull != Cull::None).then(|| format!("Cull {} faces.", lowercase(cull))),
        depth.then(|| format!("Test for less or equal in a depth buffer{cleared}.")),
        multisample.then(|| "Multisample it.".to_owned()),
    ]
}

fn sampler(binding: &Binding, &Sampling { filter, wrap, mipmaps }: &Sampling) -> String {
    let texture = match &binding.resource {
        shader::Resource::Sampler { texture: Some(texture) } => format!("for `{texture}`, "),
        _ => String::new(),
    };
    format!(
        "{texture}{}, {}, {} mipmaps",
        lowercase(filter),
        lowercase(wrap),
        if mipmaps { "with" } else { "no" }
    )
}

/// A field, or the members of one that is a struct, each with its dotted name and its offset.
fn leaves<'a>(name: &str, offset: usize, layout: &'a Layout) -> Vec<(String, usize, &'a Layout)> {
    let Layout::Struct { members, .. } = layout else { return vec![(name.to_owned(), offset, layout)] };
    let members = members.iter();
    members
        .flat_map(|member| leaves(&format!("{name}.{}", member.name), offset + member.offset, &member.layout))
        .collect()
}

/// As WGSL spells it.
fn type_name(layout: &Layout) -> String {
    match layout {
        Layout::Scalar(scalar) => lowercase(scalar),
        Layout::Vector(scalar, len) => format!("vec{len}<{}>", lowercase(scalar)),
        Layout::Matrix { columns, rows } => format!("mat{columns}x{rows}<f32>"),
        Layout::Array { item, count, stride } => {
            format!("array<{}, {}> ({stride} bytes each)", type_name(item), count.unwrap_or_default())
        }
        Layout::Struct { .. } => "struct".to_owned(),
    }
}

/// What fills a field, where that is not the parameter of its name.
fn origin(fill: &Fill) -> String {
    let origin = match fill {
        Fill::Param(_) | Fill::Input(Input::Zero) => return String::new(),
        Fill::Given => "from the manifest",
        Fill::Scene(_) => "from a scene",
        Fill::Input(Input::Time) => "the time in seconds",
        Fill::Input(Input::Milliseconds) => "the time in milliseconds",
        Fill::Input(Input::DeltaTime) => "a step's length in seconds",
        Fill::Input(Input::Frame) => "steps since the start",
        Fill::Input(Input::FrameRate) => "steps in a second",
        Fill::Input(Input::Resolution) => "the size in pixels",
        Fill::Input(Input::Height) => "the height in pixels",
        Fill::Input(Input::Aspect) => "the width over the height",
        Fill::Input(Input::Mouse | Input::MouseY) => "the pointer, in pixels from the top left",
        Fill::Input(Input::ShadertoyMouse) => "Shadertoy's mouse",
        Fill::Input(Input::WantsAlpha) => "1 to leave the background out",
        Fill::Input(Input::Date) => "Shadertoy's date",
    };
    format!("  ({origin})")
}

fn lowercase(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

/// In printable ASCII, so that no name can end the comment, and no old driver trips over it.
fn comment(line: &str) -> String {
    let escaped = line.chars().map(|character| match character {
        ' '..='~' => character.to_string(),
        _ => character.escape_unicode().to_string(),
    });
    format!("// {}", escaped.collect::<String>()).trim_end().to_owned() + "\n"
}
