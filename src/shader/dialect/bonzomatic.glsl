// The images `computeTex` and `computeTexBack`. They lie in one buffer, six numbers to a pixel.
#define uimage2D int

ivec2 imageSize(int image) { return ivec2(v2Resolution); }

bool in_image__(ivec2 at) { return all(lessThan(uvec2(at), uvec2(v2Resolution))); }

uint cell__(int image, ivec2 at) { return uint(6 * (at.y * int(v2Resolution.x) + at.x) + image); }

uvec4 imageLoad(int image, ivec2 at) {
    return in_image__(at) ? uvec4(atomic_load__(cell__(image, at), 0u), 0, 0, 1) : uvec4(0);
}

#define IMAGE_ATOMIC__(NAME, OPERATION) \
    uint NAME(int image, ivec2 at, uint value) { return in_image__(at) ? OPERATION(cell__(image, at), value) : 0u; }
IMAGE_ATOMIC__(imageAtomicAdd, atomic_add__)
IMAGE_ATOMIC__(imageAtomicMin, atomic_min__)
IMAGE_ATOMIC__(imageAtomicMax, atomic_max__)
IMAGE_ATOMIC__(imageAtomicAnd, atomic_and__)
IMAGE_ATOMIC__(imageAtomicOr, atomic_or__)
IMAGE_ATOMIC__(imageAtomicXor, atomic_xor__)
IMAGE_ATOMIC__(imageAtomicExchange, atomic_swap__)

void imageStore(int image, ivec2 at, uvec4 value) { imageAtomicExchange(image, at, value.x); }

