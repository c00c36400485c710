//! Fills uniform buffers: the one place where values, scenes and the clock become bytes.

use super::plan::{Fill, FormulaInput, Plan};
use crate::params::{Layout, Value};
use crate::scene::{Feed, Pointer, STEP};
use crate::shader::Input;

/// Every adapter accepts uniform offsets that are a multiple of this.
pub const ALIGNMENT: usize = 256;

/// What a list's name takes to mean its length.
pub const COUNT_SUFFIX: &str = "_count";

/// A block with the numbers that some calls give it, and its place in the phase's uniform buffer.
#[derive(Debug)]
pub struct FilledBlock {
    pub block: usize,
    pub offset: usize,
    pub given: Vec<Value>,
    pub resolution: [u32; 2],
}

/// All that passes can read, at one moment.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub values: &'a Value,
    pub feed: &'a Feed,
    pub size: [u32; 2],
    pub time: f64,
    pub frame: u64,
    pub mouse: Mouse,
    pub wants_alpha: bool,
}

/// The pointer, and its last drag.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mouse {
    pub pointer: Pointer,
    /// Where it began, and where it is or ended.
    pub drag: Option<[[f32; 2]; 2]>,
    /// Whether the button has only just gone down.
    pub is_click: bool,
}

impl World<'_> {
    fn input(&self, input: Input, resolution: [u32; 2]) -> [f64; 4] {
        let [width, height] = resolution.map(f64::from);
        let pixels = |[x, y]: [f32; 2]| [f64::from(x) * width, f64::from(y) * height];
        let down = self.mouse.pointer.down;
        match input {
            Input::Time => [self.time; 4],
            Input::Milliseconds => [1000.0 * self.time; 4],
            Input::DeltaTime => [STEP; 4],
            Input::Frame => [(self.frame & i32::MAX as u64) as f64; 4],
            Input::FrameRate => [STEP.recip(); 4],
            Input::Resolution => [width, height, 1.0, 0.0],
            Input::Height => [height; 4],
            Input::Aspect => [width / height; 4],
            Input::MouseY => [pixels(self.mouse.pointer.position)[1]; 4],
            Input::Mouse => {
                let [x, y] = pixels(self.mouse.pointer.position);
                [x, y, f64::from(u8::from(down)), 0.0]
            }
            Input::ShadertoyMouse => self.mouse.drag.map_or([0.0; 4], |drag| {
                // Whole pixels, from the bottom left.
                let [[start_x, start_y], [x, y]] =
                    drag.map(pixels).map(|[x, y]| [x.floor(), (height - y).floor()]);
                let signed =
                    |number: f64, is_positive| if is_positive { number.abs() } else { -number.abs() };
                [x, y, signed(start_x, down), signed(start_y, down && self.mouse.is_click)]
            }),
            Input::Date => [2000.0, 0.0, 1.0, self.time],
            Input::WantsAlpha => [self.wants_alpha.into(); 4],
            Input::Zero => [0.0; 4],
        }
    }

    /// The number that a formula reads; not a number where there is none.
    pub(super) fn number(&self, source: &FormulaInput) -> f64 {
        let number = match source {
            FormulaInput::Side(axis) => Some(self.size[*axis].into()),
            FormulaInput::Frame => Some(self.frame as f64),
            FormulaInput::WantsAlpha => Some(self.wants_alpha.into()),
            FormulaInput::Param(path) => self.values.number_at(path.iter()),
            FormulaInput::Scene(path) => {
                self.feed.number(&path[0]).and_then(|fed| fed.number_at(path[1..].iter()))
            }
        };
        number.unwrap_or(f64::NAN)
    }

    fn param(&self, name: &str) -> Option<Value> {
        self.values.at([name]).cloned().or_else(|| {
            let Value::List(items) = self.values.at([name.strip_suffix(COUNT_SUFFIX)?])? else { return None };
            Some(Value::Number(items.len() as f64))
        })
    }
}

impl Plan {
    /// The bytes of all `uniforms`, each at its offset.
    pub fn pack(&self, uniforms: &[FilledBlock], world: &World) -> Vec<u8> {
        let mut bytes = Vec::new();
        for uniform in uniforms {
            let block = &self.blocks[uniform.block];
            bytes.resize(uniform.offset + block.size, 0);
            let mut given = uniform.given.iter();
            for (offset, layout, fill) in &block.fields {
                let value = match fill {
                    Fill::Given => given.next().cloned(),
                    Fill::Scene(name) => world.feed.number(name).cloned(),
                    Fill::Param(name) => world.param(name),
                    Fill::Input(input) => {
                        let numbers = world.input(*input, uniform.resolution);
                        Some(match layout {
                            Layout::Scalar(_) => Value::Number(numbers[0]),
                            _ => Value::Vector(numbers.into()),
                        })
                    }
                };
                if let Some(value) = value {
                    layout.pack(&value, &mut bytes[uniform.offset + offset..]);
                }
            }
        }
        bytes
    }

    /// Whether the picture can change with the clock alone.
    pub fn reads_time(&self) -> bool {
        self.reads(&[Input::Time, Input::Milliseconds, Input::Frame, Input::Date])
            || self.inputs.contains(&FormulaInput::Frame)
    }

    pub fn reads_mouse(&self) -> bool {
        self.reads(&[Input::Mouse, Input::MouseY, Input::ShadertoyMouse])
    }

    fn reads(&self, inputs: &[Input]) -> bool {
        let mut fields = self.blocks.iter().flat_map(|block| &block.fields);
        fields.any(|(_, _, fill)| matches!(fill, Fill::Input(input) if inputs.contains(input)))
    }
}
