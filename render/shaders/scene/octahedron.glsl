// The direction for a point of the square that an octahedron unfolds to. It is not of unit length.
vec3 from_octahedron(vec2 folded) {
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    return vec3(folded + mix(vec2(-1.0), vec2(1.0), lessThan(folded, vec2(0.0))) * max(-z, 0.0), z);
}
