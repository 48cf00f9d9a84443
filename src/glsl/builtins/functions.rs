//! Every built-in function but those that take a sampler or an image.

use naga::{DerivativeAxis as Axis, DerivativeControl as Control};

use super::signature::{Passing, Shape, Signature, Slot};
use super::subgroups::{Combiner, Reach, SubgroupOperation, SubgroupOperation as Sub, Swap};
use crate::glsl::extension::Extension::*;
use crate::glsl::language::feature::*;
use crate::glsl::language::{Availability, NEVER, since};
use crate::glsl::operator::BinaryOperator;
use crate::reflect::ScalarKind::{self, Bool, Double, Float, Int, Int64, Uint, Uint64};
use crate::{Stage, Stages};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicOperation {
    Load,
    Increment,
    Decrement,
    Add,
    Subtract,
    Min,
    Max,
    And,
    Or,
    Xor,
    Exchange,
    CompareSwap,
}

/// What a memory barrier orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    All,
    Counters,
    Buffers,
    Images,
    Shared,
    Group,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BuiltinFunction {
    Atomic(AtomicOperation),
    /// Component by component.
    Compare(BinaryOperator),
    Derivative(Axis, Control),
    MemoryBarrier(Memory),
    Subgroup(SubgroupOperation),

    Radians,
    Degrees,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Exp,
    Log,
    Exp2,
    Log2,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Pow,
    Sqrt,
    InverseSqrt,
    Floor,
    Ceil,
    Fract,
    Normalize,
    Abs,
    Sign,
    Trunc,
    RoundEven,
    Mod,
    Modf,
    Min,
    Max,
    Clamp,
    Mix,
    Select,
    Step,
    SmoothStep,
    IsNan,
    IsInf,
    Bitcast,
    Fma,
    Frexp,
    Ldexp,
    PackUnorm2x16,
    UnpackUnorm2x16,
    PackSnorm2x16,
    UnpackSnorm2x16,
    PackHalf2x16,
    UnpackHalf2x16,
    PackUnorm4x8,
    UnpackUnorm4x8,
    PackSnorm4x8,
    UnpackSnorm4x8,

    Length,
    Distance,
    Dot,
    Cross,
    FaceForward,
    Reflect,
    Refract,
    FixedTransform,
    MatrixCompMult,
    OuterProduct,
    Transpose,
    Determinant,
    Inverse,
    Any,
    All,
    Not,
    AddCarry,
    SubtractBorrow,
    MultiplyExtended,
    BitfieldExtract,
    BitfieldInsert,
    BitfieldReverse,
    BitCount,
    FindLsb,
    FindMsb,
    InterpolateAtCentroid,
    InterpolateAtSample,
    InterpolateAtOffset,
    Noise,
    EmitVertex,
    EndPrimitive,
    Barrier,
}

// Slots. `T` is the specification's `genType`; `V` is the same without scalars, and `S` is its scalar.
const T: Slot = Slot::new(Shape::Generic, None);
const V: Slot = Slot::new(Shape::Vector, None);
const S: Slot = Slot::new(Shape::Fixed(1), None);
const V2: Slot = Slot::new(Shape::Fixed(2), None);
const V3: Slot = Slot::new(Shape::Fixed(3), None);
const V4: Slot = Slot::new(Shape::Fixed(4), None);
const BOOLS: Slot = Slot::new(Shape::Generic, Some(Bool));
const INTS: Slot = Slot::new(Shape::Generic, Some(Int));
const UINTS: Slot = Slot::new(Shape::Generic, Some(Uint));
const DOUBLE_VALUES: Slot = Slot::new(Shape::Generic, Some(Double));
const ONE_BOOL: Slot = Slot::new(Shape::Fixed(1), Some(Bool));
const ONE_INT: Slot = Slot::new(Shape::Fixed(1), Some(Int));
const ONE_UINT: Slot = Slot::new(Shape::Fixed(1), Some(Uint));
const IVEC2: Slot = Slot::new(Shape::Fixed(2), Some(Int));
const UVEC2: Slot = Slot::new(Shape::Fixed(2), Some(Uint));
const UVEC4: Slot = Slot::new(Shape::Fixed(4), Some(Uint));
const SHORT_MASK: Slot = Slot::new(Shape::Fixed(1), Some(Uint64));
const MATRIX: Slot = Slot::new(Shape::Matrix, None);
const SQUARE: Slot = Slot::new(Shape::Square, None);
const TRANSPOSED: Slot = Slot::new(Shape::Transposed, None);
const SECOND_VECTOR: Slot = Slot::new(Shape::SecondVector, None);
const OUTER: Slot = Slot::new(Shape::Outer, None);
const VOID: Slot = Slot::new(Shape::Void, None);
const COUNTER: Slot = Slot::new(Shape::Counter, None);
const OUT_T: Slot = T.passed(Passing::Out);
const OUT_INTS: Slot = INTS.passed(Passing::Out);
const MEMORY: Slot = S.passed(Passing::Memory);
const INTERPOLANT: Slot = T.passed(Passing::Interpolant);
const STREAM: Slot = S.passed(Passing::Constant);

const BOOL: &[ScalarKind] = &[Bool];
const INT: &[ScalarKind] = &[Int];
const UINT: &[ScalarKind] = &[Uint];
const FLOAT: &[ScalarKind] = &[Float];
const DOUBLE: &[ScalarKind] = &[Double];
const INT64: &[ScalarKind] = &[Int64];
const UINT64: &[ScalarKind] = &[Uint64];
const WIDE_INTEGER: &[ScalarKind] = &[Int64, Uint64];
const REAL: &[ScalarKind] = &[Float, Double];
const INTEGER: &[ScalarKind] = &[Int, Uint];
const DISCRETE: &[ScalarKind] = &[Int, Uint, Bool];
const NUMBER: &[ScalarKind] = &[Float, Int, Uint, Double];
const ORDERED: &[ScalarKind] = &[Float, Int, Uint, Double, Int64, Uint64];
const COMPARABLE: &[ScalarKind] = &[Float, Int, Uint, Bool, Double, Int64, Uint64];
const BALLOTED: &[ScalarKind] = &[Float, Int, Uint];
const ANY: &[ScalarKind] = &[Float, Int, Uint, Bool, Double];

const GPU_SHADER4: Availability = since(NEVER, NEVER, &[ExtGpuShader4]);
/// GLSL 1.30 added `min(int, int)` and its kin, but desktop drivers offer them in every version, and shaders rely on it.
const INTEGER_FORMS: Availability = since(110, 300, &[]);
const INTEGER_MIX: Availability = since(450, 310, &[ExtShaderIntegerMix]);
const LENIENT_ONLY: Availability = since(NEVER, NEVER, &[]);
const BIT_ENCODING: Availability = since(330, 300, &[ArbShaderBitEncoding, ArbGpuShader5]);
const PACK_UNORM: Availability = since(400, 300, &[ArbShadingLanguagePacking, ArbGpuShader5]);
const PACK_HALF: Availability = since(420, 300, &[ArbShadingLanguagePacking]);
const PACK_BYTES: Availability = since(400, 310, &[ArbShadingLanguagePacking, ArbGpuShader5]);
const DETERMINANT: Availability = since(150, 300, &[]);
const INVERSE: Availability = since(140, 300, &[]);
const DERIVATIVES: Availability = since(110, 300, &[OesStandardDerivatives]);
const DERIVATIVE_CONTROL: Availability = since(450, NEVER, &[ArbDerivativeControl]);
const STREAMS: Availability = since(400, NEVER, &[ArbGpuShader5]);
const BARRIER: Availability = since(400, 310, &[ArbTessellationShader, ArbComputeShader]);
const MEMORY_BARRIER: Availability = since(400, 310, &[ArbShaderImageLoadStore, ArbComputeShader]);
const ATOMICS: Availability = since(430, 310, &[ArbShaderStorageBufferObject, ArbComputeShader]);
const COUNTER_OPERATIONS: Availability = since(460, NEVER, &[ArbShaderAtomicCounterOps]);
const VOTE: Availability = since(460, NEVER, &[ArbShaderGroupVote]);
const ARB_BALLOT: Availability = since(NEVER, NEVER, &[ArbShaderBallot]);
const ARITHMETIC: Availability = since(NEVER, NEVER, &[KhrSubgroupArithmetic]);
const BALLOT: Availability = since(NEVER, NEVER, &[KhrSubgroupBallot]);
const CLUSTERED: Availability = since(NEVER, NEVER, &[KhrSubgroupClustered]);
const QUAD: Availability = since(NEVER, NEVER, &[KhrSubgroupQuad]);
const SHUFFLE: Availability = since(NEVER, NEVER, &[KhrSubgroupShuffle]);
const SHUFFLE_RELATIVE: Availability = since(NEVER, NEVER, &[KhrSubgroupShuffleRelative]);
const SUBGROUP_VOTE: Availability = since(NEVER, NEVER, &[KhrSubgroupVote]);

const VERTEX: Stages = Stages::of(&[Stage::Vertex]);
const FRAGMENT: Stages = Stages::of(&[Stage::Fragment]);
const GEOMETRY_STAGE: Stages = Stages::of(&[Stage::Geometry]);
const COMPUTE_STAGE: Stages = Stages::of(&[Stage::Compute]);
const QUAD_STAGES: Stages = Stages::of(&[Stage::Fragment, Stage::Compute]);
const WORK_GROUP: Stages = Stages::of(&[Stage::TessControl, Stage::Compute]);

macro_rules! signatures {
    (@stages) => { Stages::ALL };
    (@stages $stages:ident) => { $stages };
    ($($($name:literal)|+ => {$(
        $function:ident $([$($detail:expr),*])? ($($parameter:ident),*) -> $result:ident
            for $kinds:ident, $needs:ident $(, $stages:ident)?;
    )*})*) => {
        /// The overloads of a built-in function; none if `name` is not one.
        pub(crate) fn overloads(name: &str) -> &'static [Signature] {
            match name {
                $($($name)|+ => const {
                    &[$(Signature {
                        function: BuiltinFunction::$function $(($($detail),*))?,
                        result: $result,
                        parameters: &[$($parameter),*],
                        kinds: $kinds,
                        needs: $needs,
                        stages: signatures!(@stages $($stages)?),
                    }),*]
                },)*
                _ => &[],
            }
        }
    };
}

signatures! {
    "radians" => { Radians(T) -> T for FLOAT, ALWAYS; }
    "degrees" => { Degrees(T) -> T for FLOAT, ALWAYS; }
    "sin" => { Sin(T) -> T for FLOAT, ALWAYS; }
    "cos" => { Cos(T) -> T for FLOAT, ALWAYS; }
    "tan" => { Tan(T) -> T for FLOAT, ALWAYS; }
    "asin" => { Asin(T) -> T for FLOAT, ALWAYS; }
    "acos" => { Acos(T) -> T for FLOAT, ALWAYS; }
    "exp" => { Exp(T) -> T for FLOAT, ALWAYS; }
    "log" => { Log(T) -> T for FLOAT, ALWAYS; }
    "exp2" => { Exp2(T) -> T for FLOAT, ALWAYS; }
    "log2" => { Log2(T) -> T for FLOAT, ALWAYS; }
    "atan" => {
        Atan(T) -> T for FLOAT, ALWAYS;
        Atan2(T, T) -> T for FLOAT, ALWAYS;
    }
    "sinh" => { Sinh(T) -> T for FLOAT, GLSL_130; }
    "cosh" => { Cosh(T) -> T for FLOAT, GLSL_130; }
    "tanh" => { Tanh(T) -> T for FLOAT, GLSL_130; }
    "asinh" => { Asinh(T) -> T for FLOAT, GLSL_130; }
    "acosh" => { Acosh(T) -> T for FLOAT, GLSL_130; }
    "atanh" => { Atanh(T) -> T for FLOAT, GLSL_130; }
    "pow" => { Pow(T, T) -> T for FLOAT, ALWAYS; }
    "sqrt" => { Sqrt(T) -> T for REAL, ALWAYS; }
    "inversesqrt" => { InverseSqrt(T) -> T for REAL, ALWAYS; }
    "floor" => { Floor(T) -> T for REAL, ALWAYS; }
    "ceil" => { Ceil(T) -> T for REAL, ALWAYS; }
    "fract" => { Fract(T) -> T for REAL, ALWAYS; }
    "normalize" => { Normalize(T) -> T for REAL, ALWAYS; }
    "abs" => {
        Abs(T) -> T for REAL, ALWAYS;
        Abs(T) -> T for INT, INTEGER_FORMS;
        Abs(T) -> T for INT64, WIDE_INTEGERS;
    }
    "sign" => {
        Sign(T) -> T for REAL, ALWAYS;
        Sign(T) -> T for INT, INTEGER_FORMS;
        Sign(T) -> T for INT64, WIDE_INTEGERS;
    }
    "trunc" => { Trunc(T) -> T for REAL, GLSL_130; }
    "roundEven" => { RoundEven(T) -> T for REAL, GLSL_130; }
    "round" => { RoundEven(T) -> T for REAL, INTEGERS; }
    "truncate" => { Trunc(T) -> T for FLOAT, GPU_SHADER4; }
    "mod" => {
        Mod(T, T) -> T for REAL, ALWAYS;
        Mod(V, S) -> V for REAL, ALWAYS;
    }
    "modf" => { Modf(T, OUT_T) -> T for REAL, GLSL_130; }
    "min" => {
        Min(T, T) -> T for REAL, ALWAYS;
        Min(V, S) -> V for REAL, ALWAYS;
        Min(T, T) -> T for INTEGER, INTEGER_FORMS;
        Min(V, S) -> V for INTEGER, INTEGER_FORMS;
        Min(T, T) -> T for WIDE_INTEGER, WIDE_INTEGERS;
        Min(V, S) -> V for WIDE_INTEGER, WIDE_INTEGERS;
    }
    "max" => {
        Max(T, T) -> T for REAL, ALWAYS;
        Max(V, S) -> V for REAL, ALWAYS;
        Max(T, T) -> T for INTEGER, INTEGER_FORMS;
        Max(V, S) -> V for INTEGER, INTEGER_FORMS;
        Max(T, T) -> T for WIDE_INTEGER, WIDE_INTEGERS;
        Max(V, S) -> V for WIDE_INTEGER, WIDE_INTEGERS;
    }
    "clamp" => {
        Clamp(T, T, T) -> T for REAL, ALWAYS;
        Clamp(V, S, S) -> V for REAL, ALWAYS;
        Clamp(T, T, T) -> T for INTEGER, INTEGER_FORMS;
        Clamp(V, S, S) -> V for INTEGER, INTEGER_FORMS;
        Clamp(T, T, T) -> T for WIDE_INTEGER, WIDE_INTEGERS;
        Clamp(V, S, S) -> V for WIDE_INTEGER, WIDE_INTEGERS;
    }
    "mix" => {
        Mix(T, T, T) -> T for REAL, ALWAYS;
        Mix(V, V, S) -> V for REAL, ALWAYS;
        Select(T, T, BOOLS) -> T for REAL, GLSL_130;
        Select(T, T, BOOLS) -> T for DISCRETE, INTEGER_MIX;
        Select(T, T, BOOLS) -> T for WIDE_INTEGER, WIDE_INTEGERS;
        Select(V, V, ONE_BOOL) -> V for ANY, LENIENT_ONLY;
    }
    "step" => {
        Step(T, T) -> T for REAL, ALWAYS;
        Step(S, V) -> V for REAL, ALWAYS;
    }
    "smoothstep" => {
        SmoothStep(T, T, T) -> T for REAL, ALWAYS;
        SmoothStep(S, S, V) -> V for REAL, ALWAYS;
    }
    "isnan" => { IsNan(T) -> BOOLS for REAL, GLSL_130; }
    "isinf" => { IsInf(T) -> BOOLS for REAL, GLSL_130; }
    "floatBitsToInt" => { Bitcast(T) -> INTS for FLOAT, BIT_ENCODING; }
    "floatBitsToUint" => { Bitcast(T) -> UINTS for FLOAT, BIT_ENCODING; }
    "intBitsToFloat" => { Bitcast(INTS) -> T for FLOAT, BIT_ENCODING; }
    "uintBitsToFloat" => { Bitcast(UINTS) -> T for FLOAT, BIT_ENCODING; }
    "fma" => { Fma(T, T, T) -> T for REAL, GPU_SHADER5; }
    "frexp" => { Frexp(T, OUT_INTS) -> T for REAL, BIT_FUNCTIONS; }
    "ldexp" => { Ldexp(T, INTS) -> T for REAL, BIT_FUNCTIONS; }
    "packUnorm2x16" => { PackUnorm2x16(V2) -> ONE_UINT for FLOAT, PACK_UNORM; }
    "unpackUnorm2x16" => { UnpackUnorm2x16(ONE_UINT) -> V2 for FLOAT, PACK_UNORM; }
    "packSnorm2x16" => { PackSnorm2x16(V2) -> ONE_UINT for FLOAT, PACK_HALF; }
    "unpackSnorm2x16" => { UnpackSnorm2x16(ONE_UINT) -> V2 for FLOAT, PACK_HALF; }
    "packHalf2x16" => { PackHalf2x16(V2) -> ONE_UINT for FLOAT, PACK_HALF; }
    "unpackHalf2x16" => { UnpackHalf2x16(ONE_UINT) -> V2 for FLOAT, PACK_HALF; }
    "packUnorm4x8" => { PackUnorm4x8(V4) -> ONE_UINT for FLOAT, PACK_BYTES; }
    "unpackUnorm4x8" => { UnpackUnorm4x8(ONE_UINT) -> V4 for FLOAT, PACK_BYTES; }
    "packSnorm4x8" => { PackSnorm4x8(V4) -> ONE_UINT for FLOAT, PACK_BYTES; }
    "unpackSnorm4x8" => { UnpackSnorm4x8(ONE_UINT) -> V4 for FLOAT, PACK_BYTES; }
    "packDouble2x32" => { Bitcast(UVEC2) -> S for DOUBLE, DOUBLES; }
    "unpackDouble2x32" => { Bitcast(S) -> UVEC2 for DOUBLE, DOUBLES; }
    "packInt2x32" => { Bitcast(IVEC2) -> S for INT64, WIDE_INTEGERS; }
    "unpackInt2x32" => { Bitcast(S) -> IVEC2 for INT64, WIDE_INTEGERS; }
    "packUint2x32" => { Bitcast(UVEC2) -> S for UINT64, WIDE_INTEGERS; }
    "unpackUint2x32" => { Bitcast(S) -> UVEC2 for UINT64, WIDE_INTEGERS; }
    "doubleBitsToInt64" => { Bitcast(DOUBLE_VALUES) -> T for INT64, WIDE_INTEGERS; }
    "doubleBitsToUint64" => { Bitcast(DOUBLE_VALUES) -> T for UINT64, WIDE_INTEGERS; }
    "int64BitsToDouble" => { Bitcast(T) -> DOUBLE_VALUES for INT64, WIDE_INTEGERS; }
    "uint64BitsToDouble" => { Bitcast(T) -> DOUBLE_VALUES for UINT64, WIDE_INTEGERS; }
    "length" => { Length(T) -> S for REAL, ALWAYS; }
    "distance" => { Distance(T, T) -> S for REAL, ALWAYS; }
    "dot" => { Dot(T, T) -> S for REAL, ALWAYS; }
    "cross" => { Cross(V3, V3) -> V3 for REAL, ALWAYS; }
    "faceforward" => { FaceForward(T, T, T) -> T for REAL, ALWAYS; }
    "reflect" => { Reflect(T, T) -> T for REAL, ALWAYS; }
    "refract" => { Refract(T, T, S) -> T for REAL, ALWAYS; }
    "ftransform" => { FixedTransform() -> V4 for FLOAT, FIXED_FUNCTION, VERTEX; }
    "matrixCompMult" => { MatrixCompMult(MATRIX, MATRIX) -> MATRIX for REAL, ALWAYS; }
    "outerProduct" => { OuterProduct(V, SECOND_VECTOR) -> OUTER for REAL, GLSL_120; }
    "transpose" => { Transpose(MATRIX) -> TRANSPOSED for REAL, GLSL_120; }
    "determinant" => { Determinant(SQUARE) -> S for REAL, DETERMINANT; }
    "inverse" => { Inverse(SQUARE) -> SQUARE for REAL, INVERSE; }
    "lessThan" => { Compare[BinaryOperator::Less](V, V) -> BOOLS for ORDERED, ALWAYS; }
    "lessThanEqual" => { Compare[BinaryOperator::LessEqual](V, V) -> BOOLS for ORDERED, ALWAYS; }
    "greaterThan" => { Compare[BinaryOperator::Greater](V, V) -> BOOLS for ORDERED, ALWAYS; }
    "greaterThanEqual" => { Compare[BinaryOperator::GreaterEqual](V, V) -> BOOLS for ORDERED, ALWAYS; }
    "equal" => { Compare[BinaryOperator::Equal](V, V) -> BOOLS for COMPARABLE, ALWAYS; }
    "notEqual" => { Compare[BinaryOperator::NotEqual](V, V) -> BOOLS for COMPARABLE, ALWAYS; }
    "any" => { Any(V) -> S for BOOL, ALWAYS; }
    "all" => { All(V) -> S for BOOL, ALWAYS; }
    "not" => { Not(V) -> V for BOOL, ALWAYS; }
    "uaddCarry" => { AddCarry(T, T, OUT_T) -> T for UINT, BIT_FUNCTIONS; }
    "usubBorrow" => { SubtractBorrow(T, T, OUT_T) -> T for UINT, BIT_FUNCTIONS; }
    "umulExtended" => { MultiplyExtended(T, T, OUT_T, OUT_T) -> VOID for UINT, BIT_FUNCTIONS; }
    "imulExtended" => { MultiplyExtended(T, T, OUT_T, OUT_T) -> VOID for INT, BIT_FUNCTIONS; }
    "bitfieldExtract" => { BitfieldExtract(T, ONE_INT, ONE_INT) -> T for INTEGER, BIT_FUNCTIONS; }
    "bitfieldInsert" => { BitfieldInsert(T, T, ONE_INT, ONE_INT) -> T for INTEGER, BIT_FUNCTIONS; }
    "bitfieldReverse" => { BitfieldReverse(T) -> T for INTEGER, BIT_FUNCTIONS; }
    "bitCount" => { BitCount(T) -> INTS for INTEGER, BIT_FUNCTIONS; }
    "findLSB" => { FindLsb(T) -> INTS for INTEGER, BIT_FUNCTIONS; }
    "findMSB" => { FindMsb(T) -> INTS for INTEGER, BIT_FUNCTIONS; }
    "dFdx" => { Derivative[Axis::X, Control::None](T) -> T for FLOAT, DERIVATIVES, FRAGMENT; }
    "dFdxFine" => { Derivative[Axis::X, Control::Fine](T) -> T for FLOAT, DERIVATIVE_CONTROL, FRAGMENT; }
    "dFdxCoarse" => { Derivative[Axis::X, Control::Coarse](T) -> T for FLOAT, DERIVATIVE_CONTROL, FRAGMENT; }
    "dFdy" => { Derivative[Axis::Y, Control::None](T) -> T for FLOAT, DERIVATIVES, FRAGMENT; }
    "dFdyFine" => { Derivative[Axis::Y, Control::Fine](T) -> T for FLOAT, DERIVATIVE_CONTROL, FRAGMENT; }
    "dFdyCoarse" => { Derivative[Axis::Y, Control::Coarse](T) -> T for FLOAT, DERIVATIVE_CONTROL, FRAGMENT; }
    "fwidth" => { Derivative[Axis::Width, Control::None](T) -> T for FLOAT, DERIVATIVES, FRAGMENT; }
    "fwidthFine" => { Derivative[Axis::Width, Control::Fine](T) -> T for FLOAT, DERIVATIVE_CONTROL, FRAGMENT; }
    "fwidthCoarse" => { Derivative[Axis::Width, Control::Coarse](T) -> T for FLOAT, DERIVATIVE_CONTROL, FRAGMENT; }
    "interpolateAtCentroid" => { InterpolateAtCentroid(INTERPOLANT) -> T for FLOAT, SAMPLE_INTERPOLATION, FRAGMENT; }
    "interpolateAtSample" => { InterpolateAtSample(INTERPOLANT, ONE_INT) -> T for FLOAT, SAMPLE_INTERPOLATION, FRAGMENT; }
    "interpolateAtOffset" => { InterpolateAtOffset(INTERPOLANT, V2) -> T for FLOAT, SAMPLE_INTERPOLATION, FRAGMENT; }
    "noise1" => { Noise(T) -> S for FLOAT, DESKTOP; }
    "noise2" => { Noise(T) -> V2 for FLOAT, DESKTOP; }
    "noise3" => { Noise(T) -> V3 for FLOAT, DESKTOP; }
    "noise4" => { Noise(T) -> V4 for FLOAT, DESKTOP; }
    "EmitVertex" => { EmitVertex() -> VOID for FLOAT, GEOMETRY, GEOMETRY_STAGE; }
    "EndPrimitive" => { EndPrimitive() -> VOID for FLOAT, GEOMETRY, GEOMETRY_STAGE; }
    "EmitStreamVertex" => { EmitVertex(STREAM) -> VOID for INT, STREAMS, GEOMETRY_STAGE; }
    "EndStreamPrimitive" => { EndPrimitive(STREAM) -> VOID for INT, STREAMS, GEOMETRY_STAGE; }
    "barrier" => { Barrier() -> VOID for FLOAT, BARRIER, WORK_GROUP; }
    "memoryBarrier" => { MemoryBarrier[Memory::All]() -> VOID for FLOAT, MEMORY_BARRIER; }
    "memoryBarrierAtomicCounter" => { MemoryBarrier[Memory::Counters]() -> VOID for FLOAT, COMPUTE; }
    "memoryBarrierBuffer" => { MemoryBarrier[Memory::Buffers]() -> VOID for FLOAT, COMPUTE; }
    "memoryBarrierImage" => { MemoryBarrier[Memory::Images]() -> VOID for FLOAT, COMPUTE; }
    "memoryBarrierShared" => { MemoryBarrier[Memory::Shared]() -> VOID for FLOAT, COMPUTE, COMPUTE_STAGE; }
    "groupMemoryBarrier" => { MemoryBarrier[Memory::Group]() -> VOID for FLOAT, COMPUTE, COMPUTE_STAGE; }
    "atomicAdd" => { Atomic[AtomicOperation::Add](MEMORY, S) -> S for INTEGER, ATOMICS; }
    "atomicMin" => { Atomic[AtomicOperation::Min](MEMORY, S) -> S for INTEGER, ATOMICS; }
    "atomicMax" => { Atomic[AtomicOperation::Max](MEMORY, S) -> S for INTEGER, ATOMICS; }
    "atomicAnd" => { Atomic[AtomicOperation::And](MEMORY, S) -> S for INTEGER, ATOMICS; }
    "atomicOr" => { Atomic[AtomicOperation::Or](MEMORY, S) -> S for INTEGER, ATOMICS; }
    "atomicXor" => { Atomic[AtomicOperation::Xor](MEMORY, S) -> S for INTEGER, ATOMICS; }
    "atomicExchange" => { Atomic[AtomicOperation::Exchange](MEMORY, S) -> S for INTEGER, ATOMICS; }
    "atomicCompSwap" => { Atomic[AtomicOperation::CompareSwap](MEMORY, S, S) -> S for INTEGER, ATOMICS; }
    "atomicCounter" => { Atomic[AtomicOperation::Load](COUNTER) -> S for UINT, COUNTERS; }
    "atomicCounterIncrement" => { Atomic[AtomicOperation::Increment](COUNTER) -> S for UINT, COUNTERS; }
    "atomicCounterDecrement" => { Atomic[AtomicOperation::Decrement](COUNTER) -> S for UINT, COUNTERS; }
    "atomicCounterAdd" | "atomicCounterAddARB" => { Atomic[AtomicOperation::Add](COUNTER, S) -> S for UINT, COUNTER_OPERATIONS; }
    "atomicCounterSubtract" | "atomicCounterSubtractARB" => { Atomic[AtomicOperation::Subtract](COUNTER, S) -> S for UINT, COUNTER_OPERATIONS; }
    "atomicCounterMin" | "atomicCounterMinARB" => { Atomic[AtomicOperation::Min](COUNTER, S) -> S for UINT, COUNTER_OPERATIONS; }
    "atomicCounterMax" | "atomicCounterMaxARB" => { Atomic[AtomicOperation::Max](COUNTER, S) -> S for UINT, COUNTER_OPERATIONS; }
    "atomicCounterAnd" | "atomicCounterAndARB" => { Atomic[AtomicOperation::And](COUNTER, S) -> S for UINT, COUNTER_OPERATIONS; }
    "atomicCounterOr" | "atomicCounterOrARB" => { Atomic[AtomicOperation::Or](COUNTER, S) -> S for UINT, COUNTER_OPERATIONS; }
    "atomicCounterXor" | "atomicCounterXorARB" => { Atomic[AtomicOperation::Xor](COUNTER, S) -> S for UINT, COUNTER_OPERATIONS; }
    "atomicCounterExchange" | "atomicCounterExchangeARB" => { Atomic[AtomicOperation::Exchange](COUNTER, S) -> S for UINT, COUNTER_OPERATIONS; }
    "atomicCounterCompSwap" | "atomicCounterCompSwapARB" => { Atomic[AtomicOperation::CompareSwap](COUNTER, S, S) -> S for UINT, COUNTER_OPERATIONS; }
    "anyInvocation" | "anyInvocationARB" => { Subgroup[Sub::Any](S) -> S for BOOL, VOTE; }
    "allInvocations" | "allInvocationsARB" => { Subgroup[Sub::All](S) -> S for BOOL, VOTE; }
    "allInvocationsEqual" | "allInvocationsEqualARB" => { Subgroup[Sub::AllEqual](S) -> S for BOOL, VOTE; }
    "ballotARB" => { Subgroup[Sub::Ballot](S) -> SHORT_MASK for BOOL, ARB_BALLOT; }
    "readInvocationARB" => { Subgroup[Sub::Broadcast](T, ONE_UINT) -> T for BALLOTED, ARB_BALLOT; }
    "readFirstInvocationARB" => { Subgroup[Sub::BroadcastFirst](T) -> T for BALLOTED, ARB_BALLOT; }
    "subgroupBarrier" => { Subgroup[Sub::Barrier]() -> VOID for FLOAT, SUBGROUPS; }
    "subgroupMemoryBarrier" => { MemoryBarrier[Memory::All]() -> VOID for FLOAT, SUBGROUPS; }
    "subgroupMemoryBarrierBuffer" => { MemoryBarrier[Memory::Buffers]() -> VOID for FLOAT, SUBGROUPS; }
    "subgroupMemoryBarrierImage" => { MemoryBarrier[Memory::Images]() -> VOID for FLOAT, SUBGROUPS; }
    "subgroupMemoryBarrierShared" => { MemoryBarrier[Memory::Shared]() -> VOID for FLOAT, SUBGROUPS, COMPUTE_STAGE; }
    "subgroupElect" => { Subgroup[Sub::Elect]() -> S for BOOL, SUBGROUPS; }
    "subgroupAll" => { Subgroup[Sub::All](S) -> S for BOOL, SUBGROUP_VOTE; }
    "subgroupAny" => { Subgroup[Sub::Any](S) -> S for BOOL, SUBGROUP_VOTE; }
    "subgroupAllEqual" => { Subgroup[Sub::AllEqual](T) -> ONE_BOOL for ANY, SUBGROUP_VOTE; }
    "subgroupBroadcast" => { Subgroup[Sub::Broadcast](T, ONE_UINT) -> T for ANY, BALLOT; }
    "subgroupBroadcastFirst" => { Subgroup[Sub::BroadcastFirst](T) -> T for ANY, BALLOT; }
    "subgroupBallot" => { Subgroup[Sub::Ballot](S) -> UVEC4 for BOOL, BALLOT; }
    "subgroupInverseBallot" => { Subgroup[Sub::InverseBallot](V4) -> ONE_BOOL for UINT, BALLOT; }
    "subgroupBallotBitExtract" => { Subgroup[Sub::BallotBitExtract](V4, S) -> ONE_BOOL for UINT, BALLOT; }
    "subgroupBallotBitCount" => { Subgroup[Sub::BallotBitCount(Reach::Whole)](V4) -> S for UINT, BALLOT; }
    "subgroupBallotInclusiveBitCount" => { Subgroup[Sub::BallotBitCount(Reach::Inclusive)](V4) -> S for UINT, BALLOT; }
    "subgroupBallotExclusiveBitCount" => { Subgroup[Sub::BallotBitCount(Reach::Exclusive)](V4) -> S for UINT, BALLOT; }
    "subgroupBallotFindLSB" => { Subgroup[Sub::BallotFindLsb](V4) -> S for UINT, BALLOT; }
    "subgroupBallotFindMSB" => { Subgroup[Sub::BallotFindMsb](V4) -> S for UINT, BALLOT; }
    "subgroupShuffle" => { Subgroup[Sub::Shuffle](T, ONE_UINT) -> T for ANY, SHUFFLE; }
    "subgroupShuffleXor" => { Subgroup[Sub::ShuffleXor](T, ONE_UINT) -> T for ANY, SHUFFLE; }
    "subgroupShuffleUp" => { Subgroup[Sub::ShuffleUp](T, ONE_UINT) -> T for ANY, SHUFFLE_RELATIVE; }
    "subgroupShuffleDown" => { Subgroup[Sub::ShuffleDown](T, ONE_UINT) -> T for ANY, SHUFFLE_RELATIVE; }
    "subgroupAdd" => { Subgroup[Sub::Combine(Combiner::Add, Reach::Whole)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupMul" => { Subgroup[Sub::Combine(Combiner::Multiply, Reach::Whole)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupMin" => { Subgroup[Sub::Combine(Combiner::Min, Reach::Whole)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupMax" => { Subgroup[Sub::Combine(Combiner::Max, Reach::Whole)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupAnd" => { Subgroup[Sub::Combine(Combiner::And, Reach::Whole)](T) -> T for DISCRETE, ARITHMETIC; }
    "subgroupOr" => { Subgroup[Sub::Combine(Combiner::Or, Reach::Whole)](T) -> T for DISCRETE, ARITHMETIC; }
    "subgroupXor" => { Subgroup[Sub::Combine(Combiner::Xor, Reach::Whole)](T) -> T for DISCRETE, ARITHMETIC; }
    "subgroupInclusiveAdd" => { Subgroup[Sub::Combine(Combiner::Add, Reach::Inclusive)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupInclusiveMul" => { Subgroup[Sub::Combine(Combiner::Multiply, Reach::Inclusive)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupInclusiveMin" => { Subgroup[Sub::Combine(Combiner::Min, Reach::Inclusive)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupInclusiveMax" => { Subgroup[Sub::Combine(Combiner::Max, Reach::Inclusive)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupInclusiveAnd" => { Subgroup[Sub::Combine(Combiner::And, Reach::Inclusive)](T) -> T for DISCRETE, ARITHMETIC; }
    "subgroupInclusiveOr" => { Subgroup[Sub::Combine(Combiner::Or, Reach::Inclusive)](T) -> T for DISCRETE, ARITHMETIC; }
    "subgroupInclusiveXor" => { Subgroup[Sub::Combine(Combiner::Xor, Reach::Inclusive)](T) -> T for DISCRETE, ARITHMETIC; }
    "subgroupExclusiveAdd" => { Subgroup[Sub::Combine(Combiner::Add, Reach::Exclusive)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupExclusiveMul" => { Subgroup[Sub::Combine(Combiner::Multiply, Reach::Exclusive)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupExclusiveMin" => { Subgroup[Sub::Combine(Combiner::Min, Reach::Exclusive)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupExclusiveMax" => { Subgroup[Sub::Combine(Combiner::Max, Reach::Exclusive)](T) -> T for NUMBER, ARITHMETIC; }
    "subgroupExclusiveAnd" => { Subgroup[Sub::Combine(Combiner::And, Reach::Exclusive)](T) -> T for DISCRETE, ARITHMETIC; }
    "subgroupExclusiveOr" => { Subgroup[Sub::Combine(Combiner::Or, Reach::Exclusive)](T) -> T for DISCRETE, ARITHMETIC; }
    "subgroupExclusiveXor" => { Subgroup[Sub::Combine(Combiner::Xor, Reach::Exclusive)](T) -> T for DISCRETE, ARITHMETIC; }
    "subgroupClusteredAdd" => { Subgroup[Sub::Combine(Combiner::Add, Reach::Cluster)](T, ONE_UINT) -> T for NUMBER, CLUSTERED; }
    "subgroupClusteredMul" => { Subgroup[Sub::Combine(Combiner::Multiply, Reach::Cluster)](T, ONE_UINT) -> T for NUMBER, CLUSTERED; }
    "subgroupClusteredMin" => { Subgroup[Sub::Combine(Combiner::Min, Reach::Cluster)](T, ONE_UINT) -> T for NUMBER, CLUSTERED; }
    "subgroupClusteredMax" => { Subgroup[Sub::Combine(Combiner::Max, Reach::Cluster)](T, ONE_UINT) -> T for NUMBER, CLUSTERED; }
    "subgroupClusteredAnd" => { Subgroup[Sub::Combine(Combiner::And, Reach::Cluster)](T, ONE_UINT) -> T for DISCRETE, CLUSTERED; }
    "subgroupClusteredOr" => { Subgroup[Sub::Combine(Combiner::Or, Reach::Cluster)](T, ONE_UINT) -> T for DISCRETE, CLUSTERED; }
    "subgroupClusteredXor" => { Subgroup[Sub::Combine(Combiner::Xor, Reach::Cluster)](T, ONE_UINT) -> T for DISCRETE, CLUSTERED; }
    "subgroupQuadBroadcast" => { Subgroup[Sub::QuadBroadcast](T, ONE_UINT) -> T for ANY, QUAD, QUAD_STAGES; }
    "subgroupQuadSwapHorizontal" => { Subgroup[Sub::QuadSwap(Swap::Horizontal)](T) -> T for ANY, QUAD, QUAD_STAGES; }
    "subgroupQuadSwapVertical" => { Subgroup[Sub::QuadSwap(Swap::Vertical)](T) -> T for ANY, QUAD, QUAD_STAGES; }
    "subgroupQuadSwapDiagonal" => { Subgroup[Sub::QuadSwap(Swap::Diagonal)](T) -> T for ANY, QUAD, QUAD_STAGES; }
}
