// Two triangles. Each mask has a bit for each of their six corners.
vec2 corner__() { return vec2((0x32 >> gl_VertexID) & 1, (0x2c >> gl_VertexID) & 1); }

vec4 ftransform() { return vec4(2.0 * corner__() - 1.0, 0, 1); }

void isf_vertShaderInit() {
    isf_FragNormCoord = corner__();
    gl_Position = ftransform();
}

void vv_vertShaderInit() { isf_vertShaderInit(); }
