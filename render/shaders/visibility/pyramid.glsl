// The layout of the depth pyramid: the farthest depth in each square of 4, 8, 16... pixels. Its levels lie below each
// other in one buffer, in rows as long as the first level's. `DepthPyramid` in src/visibility/target.rs sizes it.

// The size of the first level.
ivec2 pyramid_size(ivec2 pixels) {
    return (pixels + 3) >> 2;
}

ivec2 level_size(ivec2 size, int level) {
    return ((size - 1) >> level) + 1;
}

// Each level has a row to spare, since its height is rounded up.
int pyramid_index(ivec2 size, int level, ivec2 texel) {
    return (2 * size.y - (2 * size.y >> level) + level + texel.y) * size.x + texel.x;
}
