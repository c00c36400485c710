// Walks the cells for a round of conjugate gradients.

#include "stencil.wgsl"
#include "lib/solver/gradients.wgsl"

fn proposal(index: u32) -> Direction {
    return Direction(correction[index], effect_on(0, index, cell_of(index)));
}

@compute @workgroup_size(SUM_THREADS)
fn weigh_correction(thread: Thread) {
    let share = share_on(0, thread);
    var own = mat2x3f();
    for (var index = share.first; index < share.end; index += thread.workgroups.x * SUM_THREADS) {
        if is_liquid(index) {
            own += products_at(index, proposal(index));
        }
    }
    let sum = workgroup_sum(thread.id.x % SUM_THREADS, own);
    if thread.id.x % SUM_THREADS == 0 {
        products[thread.id.x / SUM_THREADS] = sum;
    }
}

@compute @workgroup_size(CELL_THREADS)
fn turn_direction(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        if is_liquid(index) {
            turn_at(index, proposal(index));
        }
    }
}

@compute @workgroup_size(CELL_THREADS)
fn take_stride(thread: Thread) {
    let share = share_on(0, thread);
    for (var index = share.first; index < share.end; index += share.stride) {
        if is_liquid(index) {
            stride_at(index, directions[index]);
        }
    }
}
