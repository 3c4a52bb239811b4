// The direction for a point of the square that an octahedron unfolds to. It is not of unit length.
vec3 from_octahedron(vec2 folded) {
    float z = 1.0 - abs(folded.x) - abs(folded.y);
    return vec3(folded + mix(vec2(-1.0), vec2(1.0), lessThan(folded, vec2(0.0))) * max(-z, 0.0), z);
}

vec2 to_octahedron(vec3 direction) {
    vec3 n = direction / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    return n.z >= 0.0 ? n.xy : (1.0 - abs(n.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(n.xy, vec2(0.0)));
}

vec3 unpack_normal(uint word) {
    return normalize(from_octahedron(unpackSnorm2x16(word)));
}
