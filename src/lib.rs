//! A live-coding shader playground. Each module may import only those listed above it.

pub mod diagnostic;

pub mod files;

pub mod picture;

pub mod texture;

pub mod sound;

pub mod video;

pub mod formula;

pub mod params;

pub mod shader;

pub mod scene;

pub mod effect;

pub mod translate;

pub mod project;

pub mod gpu;

pub mod playground;

pub mod renderer;

pub mod inspect;

pub mod engine;

pub mod export;

pub mod stream;

pub mod control;

pub mod server;

pub mod window;

pub mod cli;
