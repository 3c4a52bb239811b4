// Stars, at most one in each cell of a grid on a cube.

uvec3 star_hash(uvec3 cell) {
    uint bits = cell.x * 0x9e3779b1u + cell.y * 0x85ebca77u + cell.z * 0xc2b2ae3du;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 12) * 0x297a2d39u;
    return uvec3(bits >> 2, bits >> 12, bits >> 22) & 1023u;
}

// A star is about a pixel wide, so that it does not flicker. It keeps its light however large the pixel is.
vec3 starlight(vec3 direction, float pixel_radians) {
    const float CELLS = 24.0;
    const float SMALLEST_RADIUS = 0.0014;
    vec3 size = abs(direction);
    int axis = size.x > max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    vec3 facing = axis == 0 ? direction.yzx : axis == 1 ? direction.zxy : direction;
    vec2 cell = floor(facing.xy / abs(facing.z) * CELLS);
    vec3 random = vec3(star_hash(uvec3(ivec2(cell + CELLS), 2 * axis + int(facing.z < 0.0)))) / 1023.0;

    vec3 star = normalize(vec3((cell + 0.2 + 0.6 * random.xy) / CELLS, sign(facing.z)));
    float radius = max(1.3 * pixel_radians, SMALLEST_RADIUS);
    float cover = max(1.0 - dot(facing - star, facing - star) / (radius * radius), 0.0);
    // Most are faint. The cells at a cube's corners are smaller, so their stars are made fainter still.
    float power = 0.012 / (1.01 - random.z) * abs(facing.z) * (SMALLEST_RADIUS * SMALLEST_RADIUS) / (radius * radius);
    vec3 color = mix(vec3(1.0, 0.85, 0.7), vec3(0.7, 0.85, 1.0), fract(37.0 * random.x));
    return color * (2.0 * power * cover * cover);
}
