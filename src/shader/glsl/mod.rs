//! Shadertoy's GLSL, adapted until naga takes it.
