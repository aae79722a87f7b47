// A mesh's vertex, in the model's own metres.

struct Vertex {
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
}
