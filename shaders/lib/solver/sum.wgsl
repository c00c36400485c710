// Adds up one value from each thread of a workgroup, always in the same order, so that it rounds the same way.

const SUM_THREADS = 192u;
const SUM_LANES = 12u;
var<workgroup> addends: array<mat2x3f, SUM_THREADS>;
var<workgroup> lane_sums: array<mat2x3f, SUM_LANES>;

/// Every thread must call it. Only thread 0 gets the sum.
fn workgroup_sum(thread: u32, addend: mat2x3f) -> mat2x3f {
    addends[thread] = addend;
    workgroupBarrier();
    if thread < SUM_LANES {
        var lane_sum = mat2x3f();
        for (var i = 0u; i < SUM_THREADS / SUM_LANES; i++) {
            lane_sum += addends[thread + i * SUM_LANES];
        }
        lane_sums[thread] = lane_sum;
    }
    workgroupBarrier();
    var sum = mat2x3f();
    if thread == 0u {
        for (var lane = 0u; lane < SUM_LANES; lane++) {
            sum += lane_sums[lane];
        }
    }
    return sum;
}
