// Sizing a later dispatch, from the pass that makes its work.
#include "visibility/work.glsl"

// Call it after adding the items from `first` up to `end`. Atomics on one address wait for each other, so only an
// argument that grows is touched.
void grow_dispatch(uint pass, uint phase, uint first, uint end, uint items_per_group) {
    uint before = divide_up(first, items_per_group), after = divide_up(end, items_per_group);
    uint slot = 2u * pass + phase;
    if (before < min(after, DISPATCH_WIDTH)) {
        atomicMax(arguments[slot][0], min(after, DISPATCH_WIDTH));
    }
    if (divide_up(before, DISPATCH_WIDTH) < divide_up(after, DISPATCH_WIDTH)) {
        atomicMax(arguments[slot][1], divide_up(after, DISPATCH_WIDTH));
        atomicMax(arguments[slot][2], 1u);
    }
}
