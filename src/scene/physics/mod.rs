//! What the rapier2d scenes share.
