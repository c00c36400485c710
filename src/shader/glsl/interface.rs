//! What a shader declares of its dealings with the outside: uniforms, varyings and the colour that it gives.

use super::adapter::{Adapter, Meaning, Uniform, Varying, is_number, is_numeric_vector};
use super::code::{Code, code};
use super::host::MOUSE;
use super::map::comments_on;
use super::textures::Sampler;
use super::tokens::{Mistake, Token};
use super::variable::Variable;
use crate::params::{Layout, Scalar};
use crate::shader::Input;

/// What every GPU can pass between its stages.
const MAX_LOCATIONS: usize = 15;

/// What a varying holds where there is no vertex shader.
const FULL_SCREEN: &str = "vec4(frag_coord__.xy / inputs__.iResolution.xy, 0, 1)";

impl Adapter {
    pub fn uniform(&mut self, variable: Variable) -> Result<(), Mistake> {
        let Variable { base, size, name, value, .. } = variable;
        let is_annotated = comments_on(&name.span, &self.source).iter().any(|line| line.text.contains('@'));
        match (self.scope.get(&name.text), Sampler::named(base).filter(|_| size.is_none())) {
            (Some(Meaning::Texture(_)), Some(_)) => {}
            (_, Some(sampler)) => {
                self.texture(Code::from(name), &name.text, sampler);
                self.uniforms.push(Uniform::named(name));
            }
            (Some(Meaning::Input(input)), _) if !is_annotated => self.redeclare(&variable, input.clone()),
            _ if let Some(mouse) = mouse(&variable).filter(|_| !is_annotated && value.is_none()) => {
                self.redeclare(&variable, mouse);
            }
            _ => return self.parameter_uniform(variable),
        }
        Ok(())
    }

    /// Gives an input the type that the shader declares it with.
    fn redeclare(&mut self, Variable { base, size, name, .. }: &Variable, input: String) {
        let converts = is_number(base) && size.is_none();
        self.provide(&name.text, if converts { format!("{base}({input})") } else { input });
    }

    fn parameter_uniform(&mut self, variable: Variable) -> Result<(), Mistake> {
        let Variable { base, size, ty, name, value } = variable;
        let is_toggle = base == "bool" && size.is_none();
        if !(is_number(base) || is_toggle || matches!(base, "mat3" | "mat4")) {
            return Err(name.mistake("a uniform is a number, vector, `mat3`, `mat4`, `bool` or sampler"));
        }
        if size.is_some() && value.is_some() {
            return Err(name.mistake("give a uniform array its values with `/// @default(...)`"));
        }
        if self.uniforms.iter().any(|uniform| uniform.name == name.text) {
            return Err(name.mistake(format!("`{}` is already declared", name.text)));
        }
        let default = value.map(|value| {
            let constant = self.unique("default");
            self.globals.push(code!("const $ $ = $;", ty.clone(), constant.clone(), self.constant(value)));
            constant
        });
        self.members.push(code!("$ $;", if is_toggle { code!("uint") } else { ty }, name));
        let member = format!("uniforms__.{}", name.text);
        let reading = if is_toggle { format!("({member} != 0u)") } else { member };
        self.scope.insert(name.text.clone(), Meaning::Variable(reading));
        self.uniforms.push(Uniform { is_toggle, default, ..Uniform::named(name) });
        Ok(())
    }

    /// A fragment shader's first output is its colour. Nothing reads the others.
    pub fn output(&mut self, variable: Variable) -> Code {
        let (base, name) = (variable.base, variable.name);
        let declaration = self.variable(variable, false);
        let color = code!(if base == "vec3" { "vec4($, 1)" } else { "vec4($)" }, self.name(name));
        self.color.get_or_insert(color);
        declaration
    }

    /// A varying is an ordinary global, which `main` fills or hands on.
    pub fn varying(&mut self, variable: Variable) -> Result<Code, Mistake> {
        let (name, base) = (variable.name, variable.base);
        if self.varyings.iter().any(|known| known.name == name.text) {
            return Ok(Code::default());
        }
        if !self.host.is_vertex && !self.incoming.iter().any(|known| known.name == name.text) {
            if !is_number(base) || variable.size.is_some() {
                return Err(name.mistake(format!("no vertex shader gives `{}` a value", name.text)));
            }
            let value = match self.scope.get(&name.text) {
                Some(Meaning::Input(input)) => input.clone(),
                _ => FULL_SCREEN.to_owned(),
            };
            self.redeclare(&variable, value);
            return Ok(Code::default());
        }
        self.varyings.push(Varying::new(&variable)?);
        if self.varyings.iter().map(|varying| varying.parts.len()).sum::<usize>() > MAX_LOCATIONS {
            return Err(name.mistake(format!("varyings pass the limit of {MAX_LOCATIONS} vectors here")));
        }
        Ok(self.variable(variable, false))
    }

    /// The stage's real inputs or outputs, and the statements that copy between them and the varyings.
    pub fn connect_varyings(&self) -> (Code, Code) {
        let (mut declarations, mut copies) = (Code::default(), Code::default());
        let is_vertex = self.host.is_vertex;
        let all = if is_vertex { &self.varyings } else { &self.incoming };
        let parts = all.iter().flat_map(|varying| varying.parts.iter().map(move |part| (varying, part)));
        for (location, (Varying { name, ty, .. }, part)) in parts.enumerate() {
            let Some(Meaning::Variable(global)) = self.scope.get(name) else { continue };
            if self.varyings.iter().all(|declared| declared.name != *name) {
                continue;
            }
            let (own, real) = (format!("{global}{part}"), format!("varying__{location}"));
            let (direction, to, from) = if is_vertex { ("out", &real, &own) } else { ("in", &own, &real) };
            let flat = if ty.starts_with(['i', 'u']) { "flat" } else { "" };
            declarations.push(format!("layout(location = {location}) {flat} {direction} {ty} {real};"));
            copies.push(format!("{to} = {from};"));
        }
        (declarations, copies)
    }
}

impl Varying {
    fn new(Variable { base, size, name, .. }: &Variable) -> Result<Self, Mistake> {
        let (ty, columns) = match base.strip_prefix("mat").and_then(|side| side.parse().ok()) {
            Some(side) => (format!("vec{side}"), subscripts(side)),
            None if is_number(base) => ((*base).to_owned(), vec![String::new()]),
            None => {
                return Err(
                    name.mistake("a varying is a number, a vector, a square matrix or an array of them")
                );
            }
        };
        let items = size.map_or(Ok(vec![String::new()]), |size| length(size).map(subscripts))?;
        let parts = items.iter().flat_map(|item| columns.iter().map(move |column| format!("{item}{column}")));
        Ok(Self { name: name.text.clone(), ty, parts: parts.collect() })
    }
}

fn subscripts(count: usize) -> Vec<String> {
    (0..count.min(MAX_LOCATIONS + 1)).map(|index| format!("[{index}]")).collect()
}

fn length(size: &Token) -> Result<usize, Mistake> {
    match &size.inside[..] {
        [number] if let Ok(length) = number.text.parse() => Ok(length),
        _ => Err(size.mistake("write the length of a varying array as a number")),
    }
}

/// The value of a uniform that the engine would take for the pointer, and fill from the top.
fn mouse(Variable { base, size, name, .. }: &Variable) -> Option<String> {
    let layout =
        if is_numeric_vector(base) { Layout::Vector(Scalar::F32, 2) } else { Layout::Scalar(Scalar::F32) };
    match Input::named(&name.text, &layout).filter(|_| is_number(base) && size.is_none())? {
        Input::Mouse => Some(MOUSE.to_owned()),
        Input::MouseY => Some(format!("{MOUSE}.y")),
        _ => None,
    }
}
