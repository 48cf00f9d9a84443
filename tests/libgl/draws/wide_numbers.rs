//! Doubles and 64-bit integers give the CPU's bits, at run time and as constants.

use std::fmt::Write;

use fastrand::Rng;
use glow::HasContext;

use crate::harness::{GREEN, Gl, WIDTH, gl_tests};

const GROUP: usize = 64;
const RANDOM_PAIRS: usize = 8192;

/// An expression in the bits `a` and `b`, which are also the doubles `x` and `y` and the signed `i` and `j`, and its
/// value. That is none where GLSL leaves it undefined.
struct Operation(&'static str, fn(u64, u64) -> Option<Number>);

#[derive(Clone, Copy, Debug)]
enum Number {
    Bits(u64),
    Double(f64),
    Float(f32),
}

impl Number {
    /// One NaN is as good as another.
    fn is(self, bits: u64) -> bool {
        match self {
            Self::Bits(own) => own == bits,
            Self::Double(own) => own.to_bits() == bits || own.is_nan() && f64::from_bits(bits).is_nan(),
            Self::Float(own) => {
                u64::from(own.to_bits()) == bits || own.is_nan() && f32::from_bits(bits as u32).is_nan()
            }
        }
    }
}

/// Each row is GLSL, the same in Rust, and when it is defined.
macro_rules! operations {
    (|$a:ident, $b:ident, $x:ident, $y:ident, $i:ident, $j:ident|
     $($glsl:literal => $kind:ident($value:expr) $(if $defined:expr)?;)*) => {
        &[$(Operation($glsl, |$a, $b| {
            let ($x, $y, $i, $j) = (f64::from_bits($a), f64::from_bits($b), $a.cast_signed(), $b.cast_signed());
            let _ = ($x, $y, $i, $j);
            (true $(&& $defined)?).then(|| Number::$kind($value))
        })),*]
    };
}

fn flags(all: &[bool]) -> u64 {
    all.iter().rfold(0, |bits, &flag| bits << 1 | u64::from(flag))
}

const ON_INTEGERS: &[Operation] = operations! { |a, b, x, y, i, j|
    "a + b" => Bits(a.wrapping_add(b));
    "a - b" => Bits(a.wrapping_sub(b));
    "a * b" => Bits(a.wrapping_mul(b));
    "a / b" => Bits(a / b) if b != 0;
    "a % b" => Bits(a % b) if b != 0;
    "i / j" => Bits(i.wrapping_div(j) as u64) if j != 0;
    "i % j" => Bits((i % j) as u64) if i >= 0 && j > 0;
    "-a ^ (~a & b | 5)" => Bits(a.wrapping_neg() ^ (!a & b | 5));
    "a << (b & 63)" => Bits(a << (b & 63));
    "a >> (uint(b) & 63u)" => Bits(a >> (b & 63));
    "i >> (int(b) & 63)" => Bits((i >> (b & 63)) as u64);
    "uint(a) << (b & 31)" => Bits(((a as u32) << (b & 31)).into());
    "flags(a < b, a >= b, i > j, i <= j)" => Bits(flags(&[a < b, a >= b, i > j, i <= j]));
    "flags(a == b, i != j, bool(a), false)" => Bits(flags(&[a == b, i != j, a != 0]));
    "abs(i) + sign(j)" => Bits(i.wrapping_abs().wrapping_add(j.signum()) as u64);
    "min(a, b) - max(i, j)" => Bits(a.min(b).wrapping_sub(i.max(j) as u64));
    "int64_t(int(a)) + uint64_t(uint(b))" => Bits((a as i32 as u64).wrapping_add((b as u32).into()));
    "float(a)" => Float(a as f32);
    "float(i)" => Float(i as f32);
    "int64_t(float(i))" => Bits(i as f32 as i64 as u64) if (i as f32) < 9e18;
};

const ON_DOUBLES: &[Operation] = operations! { |a, b, x, y, i, j|
    "x + y" => Double(x + y);
    "x - y" => Double(x - y);
    "x * y" => Double(x * y);
    "x / y" => Double(x / y);
    "sqrt(x)" => Double(x.sqrt());
    "floor(x)" => Double(x.floor());
    "ceil(x)" => Double(x.ceil());
    "trunc(x)" => Double(x.trunc());
    "roundEven(x)" => Double(x.round_ties_even());
    "ldexp(x, int(b % 64) * 32 - 1000)" => Double(x * 2f64.powi((b % 64) as i32 * 32 - 1000));
    "flags(x < y, x >= y, x == y, x != y)" => Bits(flags(&[x < y, x >= y, x == y, x != y]));
    "flags(isnan(x), isinf(x), bool(x), false)" => Bits(flags(&[x.is_nan(), x.is_infinite(), x != 0.0]));
    "double(a)" => Double(a as f64);
    "double(i)" => Double(i as f64);
    "double(uint(a))" => Double((a as u32).into());
    "double(int(a))" => Double((a as i32).into());
    "double(uintBitsToFloat(uint(a)))" => Double(f32::from_bits(a as u32).into());
    "float(x)" => Float(x as f32);
    "int64_t(x)" => Bits(x as i64 as u64) if x.abs() < 9e18;
    "uint64_t(x)" => Bits(x as u64) if (0.0..1.8e19).contains(&x);
    "int(x)" => Bits(x as i64 as u64) if x.abs() < 2e9;
};

fn edges() -> Vec<u64> {
    let ordinary =
        [0.5, 1.0, 1.5, 2.5, 3.0, 0.1, 1.0 - f64::EPSILON / 2.0, 4503599627370495.5, 9007199254740992.0, 1e-42];
    let extreme = [f64::MAX, f64::MIN_POSITIVE, f64::INFINITY, f64::NAN, f32::MAX.into()];
    let integers = [0, 1, 3, (1 << 31) - 1, (1 << 32) - 1, 1 << 32, (1 << 52) - 1, (1 << 53) + 1, (1 << 63) - 1];
    let positive = ordinary.into_iter().chain(extreme).map(f64::to_bits).chain(integers);
    positive.flat_map(|bits| [bits, bits | 1 << 63]).collect()
}

/// Bits of any length, doubles of ordinary size, and neighbours, whose difference cancels.
fn random_pair(random: &mut Rng) -> [u64; 2] {
    let mut bits = || random.u64(..);
    let [a, b, choice] = [bits(), bits(), bits()];
    let [first, second] = [choice >> 8 & 63, choice >> 16 & 63];
    let ordinary = |bits: u64, size: u64| bits & 0x800F_FFFF_FFFF_FFFF | (1010 + size) << 52;
    match choice % 5 {
        0 => [a, b],
        1 => [a >> first, b >> second],
        2 => [ordinary(a, first), ordinary(b, second)],
        3 => [ordinary(a << first, second), ordinary(b << second, first)],
        _ => [a, a ^ b >> first],
    }
}

fn pairs() -> Vec<[u64; 2]> {
    let (edges, mut random) = (edges(), Rng::with_seed(64));
    let mut pairs: Vec<_> = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b])).collect();
    pairs.resize_with((pairs.len() + RANDOM_PAIRS).next_multiple_of(GROUP), || random_pair(&mut random));
    pairs
}

/// Statements that append each result for one pair.
fn statements(operations: &[Operation], qualifier: &str, [a, b]: [String; 2]) -> String {
    let mut text = format!(
        "{{ {qualifier} uint64_t a = {a}, b = {b};
        {qualifier} double x = uint64BitsToDouble(a), y = uint64BitsToDouble(b);
        {qualifier} int64_t i = int64_t(a), j = int64_t(b);\n"
    );
    operations.iter().for_each(|operation| writeln!(text, "put({});", operation.0).unwrap());
    text + "}\n"
}

unsafe fn check(gl: &Gl, operations: &[Operation], pairs: &[[u64; 2]], body: &str, invocations: usize) {
    let source = format!(
        "#version 450
        #extension GL_ARB_gpu_shader_int64 : require
        #define flags(a, b, c, d) (int(a) | int(b) << 1 | int(c) << 2 | int(d) << 3)
        layout(local_size_x = {}) in;
        layout(std430, binding = 0) buffer Pairs {{ u64vec2 pairs[]; }};
        layout(std430, binding = 1) buffer Results {{ uint64_t results[]; }};
        uint next = gl_GlobalInvocationID.x * {}u;
        void put(uint64_t value) {{ results[next++] = value; }}
        void put(int64_t value) {{ put(uint64_t(value)); }}
        void put(uint value) {{ put(uint64_t(value)); }}
        void put(int value) {{ put(uint64_t(value)); }}
        void put(double value) {{ put(doubleBitsToUint64(value)); }}
        void put(float value) {{ put(floatBitsToUint(value)); }}
        void main() {{ {body} }}",
        invocations.min(GROUP),
        operations.len()
    );
    let mut results = vec![0u64; pairs.len() * operations.len()];
    // SAFETY: the context is current, and there is room for what is read.
    unsafe {
        gl.link_and_use(gl.unlinked(&[(glow::COMPUTE_SHADER, &source)]));
        for (binding, data) in [(0, pairs.as_flattened()), (1, &results)] {
            let buffer = gl.buffer(glow::SHADER_STORAGE_BUFFER, data);
            gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, binding, Some(buffer));
        }
        gl.dispatch_compute(invocations.div_ceil(GROUP) as u32, 1, 1);
        gl.memory_barrier(glow::ALL_BARRIER_BITS);
        gl.get_buffer_sub_data(glow::SHADER_STORAGE_BUFFER, 0, bytemuck::cast_slice_mut(&mut results));
    }
    for (&[a, b], results) in pairs.iter().zip(results.chunks(operations.len())) {
        for (Operation(text, value), &bits) in operations.iter().zip(results) {
            let wanted = value(a, b);
            assert!(
                wanted.is_none_or(|wanted| wanted.is(bits)),
                "{text} of {a:#x} and {b:#x} is {bits:#x}, not {wanted:x?}"
            );
        }
    }
}

unsafe fn check_at_run_time(gl: &Gl, operations: &[Operation]) {
    let (pairs, operands) = (pairs(), ["x", "y"].map(|lane| format!("pairs[gl_GlobalInvocationID.x].{lane}")));
    // SAFETY: the caller's context is current.
    unsafe { check(gl, operations, &pairs, &statements(operations, "", operands), pairs.len()) }
}

gl_tests! {
    fn integers_of_64_bits_are_the_cpus(gl) {
        check_at_run_time(gl, ON_INTEGERS);
    }

    fn doubles_are_the_cpus(gl) {
        check_at_run_time(gl, ON_DOUBLES);
    }

    fn constants_of_64_bits_are_the_cpus(gl) {
        let pairs: Vec<_> = pairs().into_iter().step_by(601).collect();
        for operations in [ON_INTEGERS, ON_DOUBLES] {
            let of_pair = |pair: &[u64; 2]| statements(operations, "const", pair.map(|bits| format!("{bits:#x}UL")));
            check(gl, operations, &pairs, &pairs.iter().map(of_pair).collect::<String>(), 1);
        }
    }

    fn doubles_come_from_arrays_and_current_values_and_are_captured(gl) {
        let vertex = "#version 410
            layout(location = 0) in dvec3 listed;
            layout(location = 1) in dvec4 current;
            uniform dvec3 factors[2];
            flat out dvec3 scaled[2];
            flat out double last;
            void main() {
                scaled = dvec3[](listed * factors[0], current.xyz * factors[1]);
                last = current.w;
                gl_Position = vec4(0, 0, 0, 1);
                gl_PointSize = 8.0;
            }";
        let fragment = "#version 410
            flat in dvec3 scaled[2];
            out vec4 color;
            void main() { color = vec4(0, scaled[0].z == 0.3LF * 3.0LF, 0, 1); }";
        let program = gl.unlinked(&[(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)]);
        gl.transform_feedback_varyings(program, &["scaled[1]", "last", "scaled[0]"], glow::INTERLEAVED_ATTRIBS);
        gl.link_and_use(program);
        gl.enable(glow::PROGRAM_POINT_SIZE);
        let location = gl.get_uniform_location(program, "factors").unwrap().0;
        let factors = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0f64];
        call!(glUniform3dv(location, 2, factors.as_ptr()));
        gl.buffer(glow::ARRAY_BUFFER, &[0.1, 0.2, 0.3f64]);
        call!(glVertexAttribLPointer(0, 3, glow::DOUBLE, 0, 0usize));
        gl.enable_vertex_attrib_array(0);
        let (current, mut read) = ([1e100, 1e-100, 0.7, 0.9f64], [0f64; 4]);
        call!(glVertexAttribL4dv(1, current.as_ptr()));
        call!(glGetVertexAttribLdv(1, glow::CURRENT_VERTEX_ATTRIB, read.as_mut_ptr()));
        assert_eq!(read, current);
        call!(glGetVertexAttribLdv(0, glow::VERTEX_ATTRIB_ARRAY_LONG, read.as_mut_ptr()));
        assert_eq!(read[0], 1.0);

        let mut captured = [0f64; 7];
        let buffer = gl.buffer(glow::TRANSFORM_FEEDBACK_BUFFER, &captured);
        gl.bind_buffer_base(glow::TRANSFORM_FEEDBACK_BUFFER, 0, Some(buffer));
        gl.begin_transform_feedback(glow::POINTS);
        gl.draw_arrays(glow::POINTS, 0, 1);
        gl.end_transform_feedback();
        gl.get_buffer_sub_data(glow::TRANSFORM_FEEDBACK_BUFFER, 0, bytemuck::cast_slice_mut(&mut captured));
        assert_eq!(captured, [1e100 * 4.0, 1e-100 * 5.0, 0.7 * 6.0, 0.9, 0.1, 0.2 * 2.0, 0.3 * 3.0]);
        assert_eq!(gl.take_pixels(), [GREEN; WIDTH]);
    }
}
