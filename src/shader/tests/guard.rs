use super::*;

const HELPERS: &str = "const N = 9; const TYPED: i32 = 9;
    fn reset(i: ptr<function, i32>) { *i = 0; }
    fn sum(n: i32) -> f32 { var s = 0.0; for (var k = 0; k < n; k++) { s += 1; } return s; }";

fn checked_loops(body: &str) -> Vec<String> {
    let shader = compile(&format!("{HELPERS}\n{}", fragment(body)));
    let entry = &shader.entries[0];
    assert_eq!(
        entry.loops.is_empty(),
        !entry.bindings.iter().any(|binding| matches!(binding.resource, Resource::Guard))
    );
    entry.loops.iter().map(|location| marked(location).chars().take(10).collect()).collect()
}

#[test]
fn loops_with_a_modest_bound_are_left_alone() {
    for body in [
        "for (var i = 0; i < 100; i++) { if x > 1 { continue; } x += 1; }",
        "for (var i = -N; i <= TYPED; i += 2) { for (var j = 0u; 8u > j; j++) { x += 1; } }",
        "for (var t = 0.0; t < 1.0; t += 0.01) { x += t; }",
        "for (var i = 9; i >= 0; i--) { x += 1; }",
        "for (var i = 9u; i > 0u; i--) { x += 1; }",
        "for (var i = 0; i < min(i32(x), 64); i++) { x += 1; }",
        "for (var i = 0; i < clamp(i32(x), 1, 64); i++) { x += 1; }",
        "for (var i = 0; i < 64 && x < 9; i++) { x += 1; }",
        "for (var i = 0; x < 9 && i < 64; i++) { x += 1; }",
        "var i = 0; while i < 64 { x += 1; i++; }",
        "var i = 0; loop { if i >= 64 { break; } i = i + 1; }",
        "var i = 0; loop { continuing { i++; break if i > 9; } }",
        "var n = 5; for (var i = 0; i < n * 2; i++) { x += 1; }",
        "var i: i32; for (i = 0; i < 4; i++) {} for (i = 1; i < 4; i++) {}",
        "x = sum(4) + sum(N);",
    ] {
        assert_eq!(checked_loops(body), [""; 0], "{body}");
    }
}

#[test]
fn loops_that_might_not_end_are_checked() {
    for body in [
        "loop { x += 1; }",
        "while x > 0 { x -= 1; }",
        "for (var i = 0; i < i32(x); i++) {}",
        "for (var i = i32(x); i < 9; i++) {}",
        "for (var i = 0; i < 9; i--) {}",
        "for (var i = 0; i < 9; i += 0) {}",
        "for (var i = 0; i < 9; i += i32(x)) {}",
        "for (var i = 0; i != 9; i += 2) {}",
        "for (var i = 0; i < 9 || x > 0; i++) {}",
        "for (var i = 0; i < 9; i++) { i = 0; }",
        "for (var i = 0; i < 9; i++) { reset(&i); }",
        "for (var i = 0; i < 9; i++) { let q = &i; *q -= 1; }",
        "for (var i = 9u; i >= 0u; i--) {}",
        "for (var i = 9u; i > 0u; i -= 2) {}",
        "for (var i = 0; i <= 2147483647; i++) {}",
        "for (var i = 0; i < 1000000; i++) {}",
        "for (var t = 1000.0; t < 1000.1; t += 0.00001) {}",
        "for (var i = 0u; i < min(u32(x), 4u) - 1u; i++) {}",
        "var n = 1; for (var i = 0; i < n; i++) { n++; }",
        "var i = 0; while i < 9 { if x > 0 { continue; } i++; }",
        "var i = 0; while i < 9 { if x > 0 { i++; } }",
        "var i = 0; loop { if x > 0 { continue; } if i > 9 { break; } continuing { i++; } }",
        "var i = 0; let stale = i; while stale < 9 { i++; }",
        "var i = 0; let stale = i; while i < 9 { i = stale + 1; }",
        "var i = 0; if x > 0 { i = -2000000000; } while i < 9 { i++; }",
        "x = sum(4) + sum(i32(x));",
    ] {
        assert_eq!(checked_loops(body).len(), 1, "{body}");
    }
}

#[test]
fn only_the_loops_that_need_it_are_checked() {
    let small = "for (var j = 0; j < 300; j++) { x += 1; }";
    assert_eq!(checked_loops(&format!("for (var i = 0; i < 300; i++) {{ {small} }}")), ["for (var i"]);
    assert_eq!(checked_loops(&format!("{small} while x > 0 {{ {small} x -= sum(3); }}")), ["while x > "]);
}

#[test]
fn loops_may_hold_barriers_or_be_left_only_by_return() {
    let shader = compile(
        "var<workgroup> more: u32;
        fn find(x: f32) -> vec2f { loop { if x > 0 { return vec2f(x); } } }
        @compute @workgroup_size(8) fn main() {
            while workgroupUniformLoad(&more) > 0 { workgroupBarrier(); _ = find(1); }
        }",
    );
    assert_eq!(shader.entries[0].loops.iter().map(|location| location.line).collect::<Vec<_>>(), [2, 4]);
}
