// The light that a flat scene shares between its liquid and its solids.

// Toward the upper left, in the picture's coordinates, where +Y is down.
const TO_LIGHT = vec2f(-0.5, -0.866);
// How far a shadow falls on the wall behind, in picture heights.
const SHADOW_REACH = 0.022;
