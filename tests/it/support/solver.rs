//! A liquid solver, read as a script would read it.

use std::iter::Sum;
use std::marker::PhantomData;
use std::ops::{Deref, Div};

use super::{Json, Project, Server};

/// A paused effect whose particles are at points of type `V`.
pub struct Solver<V> {
    server: Server,
    effect: &'static str,
    space: PhantomData<V>,
}

impl<V: bytemuck::Pod> Solver<V> {
    /// `config` is the effect's table in `config.toml`.
    pub fn start(project: &Project, effect: &'static str, config: &str, params: Json) -> Self {
        project.write("config.toml", format!("[params.{effect}]\n{config}"));
        let server = project.serve(&["--effect", effect, "--paused", "--fresh"]);
        let solver = Self { server, effect, space: PhantomData };
        solver.restart(params);
        solver
    }

    #[track_caller]
    pub fn set(&self, params: Json) {
        self.patch(&format!("/api/params/{}", self.effect), params);
    }

    #[track_caller]
    pub fn restart(&self, params: Json) {
        self.set(params);
        self.post("/api/clock/reset", "");
    }

    /// A member of every item of a buffer. It fails on a NaN, which JSON spells as a string.
    pub fn vectors(&self, buffer: &str, member: &str) -> Vec<V> {
        let items = self.get(&format!("/api/buffers/{buffer}"));
        let parts = items.as_array().unwrap().iter().flat_map(|item| item[member].as_array().unwrap());
        bytemuck::pod_collect_to_vec(&parts.map(|part| part.as_f64().unwrap()).collect::<Vec<_>>())
    }

    pub fn particles(&self) -> Vec<V> {
        self.vectors("particles", "position")
    }
}

impl<V> Deref for Solver<V> {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

pub fn mean<V: Copy + Sum + Div<f64, Output = V>>(points: &[V]) -> V {
    points.iter().copied().sum::<V>() / points.len() as f64
}
