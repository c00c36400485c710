void mainImage(out vec4 color, in vec2 pixel) {
    color = vec4(AT(iChannel0).rg, AT(iChannel1).x + pixel.y / iResolution.y / 4.0, 1.0);
}
