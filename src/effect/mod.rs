//! A manifest and its shaders to a plan of passes, as plain data.

use std::sync::Arc;

use crate::diagnostic::Diagnostics;
use crate::files::Files;
use crate::params::Schema;
use crate::shader::Compiler;

pub struct Plan {
    pub schema: Arc<Schema>,
    pub warnings: Diagnostics,
}

impl Plan {
    /// Loads a lone shader or an `effect.toml`. Needs no GPU.
    pub fn load(_path: &str, _files: &dyn Files, _compiler: &Compiler, _loop_budget: u32) -> Result<Self, Diagnostics> {
        todo!()
    }
}
