// glslate: translates desktop GLSL to ESSL and to SPIR-V for Vulkan. The manual is docs/c-api.md.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// - A function that can fail returns a GlslateStatus. glslate_last_error() then says why, and `*out` is zeroed.
// - A handle that a function writes to `*out` is yours, to give to the `_free` function of its kind, in any order.
//   A handle that is zero, freed or of another kind gives GLSLATE_STATUS_INVALID_HANDLE.
// - What you pass in is read during the call only. Strings are UTF-8 and end in a zero. A list is a pointer and a
//   count, and the pointer may be NULL if the count is 0.
// - Pointers in a struct that you get back belong to the handle that you asked, and last until it is freed.
// - Options may be NULL. That and a zeroed struct both mean the defaults.
// - Any thread may call any function at any time, with the same handles too.

#ifndef GLSLATE_H
#define GLSLATE_H

// cbindgen writes this file from capi/src. To update it: UPDATE_HEADER=1 cargo test --workspace --test header

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The invocations of a store pass's work group, all along x.
#define GLSLATE_PASS_GROUP_SIZE 64

// In a tessellated vertex's record: at which word of the buffer its patch's record starts.
#define GLSLATE_TESSELLATED_PATCH_WORD 1

// In that record: the first of three words for gl_TessCoord.
#define GLSLATE_TESSELLATED_COORDINATES_WORD 4

// In a replayed patch's first record: at which word the table of its tessellated vertices starts.
#define GLSLATE_PATCH_TABLE_WORD 1

// In that record: how many records the table has.
#define GLSLATE_PATCH_SLOTS_WORD 2

// The search in the table starts at `uint(u * SPREAD_U) + uint(v * SPREAD_V)`, in floats, and wraps around.
#define GLSLATE_TABLE_SPREAD_U 8191

#define GLSLATE_TABLE_SPREAD_V 1000003

// How a call ended.
typedef enum GlslateStatus {
    GLSLATE_STATUS_OK,
    // A handle is zero, freed or of another kind.
    GLSLATE_STATUS_INVALID_HANDLE,
    // A pointer is NULL, a number is not of its enum, a string is not UTF-8, or a name is unknown.
    GLSLATE_STATUS_INVALID_ARGUMENT,
    // The shader is wrong. The message is its info log.
    GLSLATE_STATUS_COMPILE_FAILED,
    // The shaders do not form a program. The message is its info log.
    GLSLATE_STATUS_LINK_FAILED,
    // The program is valid, and needs something that the device lacks.
    GLSLATE_STATUS_UNSUPPORTED,
    // The program is valid, and uses more of something than the device has.
    GLSLATE_STATUS_OVER_LIMIT,
    // A SPIR-V pass cannot do what was asked.
    GLSLATE_STATUS_PASS_FAILED,
    // The words are not a SPIR-V module.
    GLSLATE_STATUS_INVALID_SPIRV,
    // The cache has nothing under the key.
    GLSLATE_STATUS_NOT_FOUND,
    // The file system or the Vulkan driver gave an error.
    GLSLATE_STATUS_SYSTEM_ERROR,
    // A fault in glslate, worth a report. Other programs can still be translated.
    GLSLATE_STATUS_INTERNAL_ERROR,
} GlslateStatus;

// A way of writing ESSL that avoids one driver's fault. docs/devices.md describes each.
typedef enum GlslateQuirk {
    GLSLATE_QUIRK_FLATTEN_CAPTURED_BLOCKS,
    GLSLATE_QUIRK_COPY_CONSTANT_STRUCT_ARRAYS,
    GLSLATE_QUIRK_SPLIT_STRUCT_VARYINGS,
    GLSLATE_QUIRK_CONSTANT_CLIP_DISTANCE_INDICES,
    GLSLATE_QUIRK_ASSIGN_MATRIX_COLUMNS,
    GLSLATE_QUIRK_TRANSPOSE_ROW_MAJOR,
    GLSLATE_QUIRK_SIMPLE_STRUCT_ARGUMENTS,
    GLSLATE_QUIRK_ZERO_WITHOUT_LOOPS,
} GlslateQuirk;

typedef enum GlslateStage {
    GLSLATE_STAGE_VERTEX,
    GLSLATE_STAGE_TESS_CONTROL,
    GLSLATE_STAGE_TESS_EVALUATION,
    GLSLATE_STAGE_GEOMETRY,
    GLSLATE_STAGE_FRAGMENT,
    GLSLATE_STAGE_COMPUTE,
} GlslateStage;

typedef enum GlslateDialect {
    // Takes what desktop drivers take, with a warning for each liberty.
    GLSLATE_DIALECT_LENIENT,
    // Refuses what the specification refuses.
    GLSLATE_DIALECT_STRICT,
} GlslateDialect;

typedef enum GlslateCaptureMode {
    // GL_INTERLEAVED_ATTRIBS
    GLSLATE_CAPTURE_MODE_INTERLEAVED,
    // GL_SEPARATE_ATTRIBS
    GLSLATE_CAPTURE_MODE_SEPARATE,
} GlslateCaptureMode;

// Where a uniform's value lives.
typedef enum GlslateUniformKind {
    // glUniform sets it. It is a plain uniform in ESSL, and part of one block in SPIR-V.
    GLSLATE_UNIFORM_KIND_LOOSE,
    GLSLATE_UNIFORM_KIND_BLOCK_MEMBER,
    // A sampler or an image.
    GLSLATE_UNIFORM_KIND_TEXTURE,
    GLSLATE_UNIFORM_KIND_COUNTER,
} GlslateUniformKind;

typedef enum GlslatePrimitive {
    GLSLATE_PRIMITIVE_POINTS,
    GLSLATE_PRIMITIVE_LINES,
    GLSLATE_PRIMITIVE_LINES_ADJACENCY,
    GLSLATE_PRIMITIVE_LINE_STRIP,
    GLSLATE_PRIMITIVE_TRIANGLES,
    GLSLATE_PRIMITIVE_TRIANGLES_ADJACENCY,
    GLSLATE_PRIMITIVE_TRIANGLE_STRIP,
    GLSLATE_PRIMITIVE_QUADS,
    GLSLATE_PRIMITIVE_ISOLINES,
} GlslatePrimitive;

typedef enum GlslateSpacing {
    GLSLATE_SPACING_EQUAL,
    GLSLATE_SPACING_FRACTIONAL_EVEN,
    GLSLATE_SPACING_FRACTIONAL_ODD,
} GlslateSpacing;

// GL_DEPTH_TEXTURE_MODE
typedef enum GlslateDepthMode {
    GLSLATE_DEPTH_MODE_LUMINANCE,
    GLSLATE_DEPTH_MODE_INTENSITY,
    GLSLATE_DEPTH_MODE_ALPHA,
    GLSLATE_DEPTH_MODE_RED,
} GlslateDepthMode;

// What a channel's bits mean.
typedef enum GlslateNumber {
    GLSLATE_NUMBER_UNORM,
    GLSLATE_NUMBER_SNORM,
    GLSLATE_NUMBER_FLOAT,
    GLSLATE_NUMBER_INT,
    GLSLATE_NUMBER_UINT,
} GlslateNumber;

// What the driver keeps a draw buffer's texels in.
typedef enum GlslateHolder {
    // A format with the same range and precision.
    GLSLATE_HOLDER_OWN,
    // One with more of either. The shader clamps and rounds.
    GLSLATE_HOLDER_WIDER,
    // Integers, which stand for a normalized format's fractions.
    GLSLATE_HOLDER_INTEGERS,
} GlslateHolder;

// A compute shader that runs one stage for its stores, before the draw.
typedef enum GlslateStorePass {
    GLSLATE_STORE_PASS_NONE,
    GLSLATE_STORE_PASS_VERTEX,
    GLSLATE_STORE_PASS_CONTROL,
    GLSLATE_STORE_PASS_EVALUATION,
    GLSLATE_STORE_PASS_GEOMETRY,
} GlslateStorePass;

// How a program that writes gl_ViewportIndex places its primitives, on a driver with one viewport.
typedef enum GlslateViewports {
    GLSLATE_VIEWPORTS_NONE,
    // All have the driver's depth range.
    GLSLATE_VIEWPORTS_ONE_DEPTH_RANGE,
    // The driver's depth range is from 0 to 1, and the fragment shader writes the depth.
    GLSLATE_VIEWPORTS_OWN_DEPTH_RANGES,
} GlslateViewports;

// What is antialiased.
typedef enum GlslateSmoothing {
    GLSLATE_SMOOTHING_NONE,
    GLSLATE_SMOOTHING_POINTS,
    GLSLATE_SMOOTHING_LINES,
} GlslateSmoothing;

// What is stippled.
typedef enum GlslateStipple {
    GLSLATE_STIPPLE_NONE,
    GLSLATE_STIPPLE_LINES,
    GLSLATE_STIPPLE_POLYGONS,
} GlslateStipple;

// What reaches the rasterizer.
typedef enum GlslateRasterized {
    GLSLATE_RASTERIZED_UNKNOWN,
    GLSLATE_RASTERIZED_POINTS,
    GLSLATE_RASTERIZED_LINES,
    GLSLATE_RASTERIZED_TRIANGLES,
} GlslateRasterized;

// How ESSL counts samples for GL_SAMPLES_PASSED.
typedef enum GlslateCounting {
    GLSLATE_COUNTING_NONE,
    // By the shader, after early tests.
    GLSLATE_COUNTING_WHILE_DRAWING,
    // By blending: the shader's only colour is a red of 1, with the alpha of its first.
    GLSLATE_COUNTING_TALLY,
} GlslateCounting;

// How an attribute is fetched, and how the shader makes its value of that.
typedef enum GlslateFetch {
    // As floats, whose bits are taken for the declared kind.
    GLSLATE_FETCH_FLOAT_BITS,
    // As integers, likewise.
    GLSLATE_FETCH_INTEGER_BITS,
    // As integers, which become floats of the same value.
    GLSLATE_FETCH_SCALED,
    // As 32-bit integers, which stand for fractions.
    GLSLATE_FETCH_NORMALIZED,
    // GL_FIXED, as `int`.
    GLSLATE_FETCH_FIXED,
    // GL_INT_2_10_10_10_REV or its unsigned twin, as one `uint`.
    GLSLATE_FETCH_PACKED,
    // The same, where the fields stand for fractions.
    GLSLATE_FETCH_PACKED_NORMALIZED,
} GlslateFetch;

// What should become Vulkan's push constants.
typedef enum GlslatePush {
    // The uniforms outside blocks, if they fit and only constants index them.
    GLSLATE_PUSH_LOOSE_UNIFORMS,
    // The uniform block that `pushed_block` names. Indices into its arrays must be dynamically uniform.
    GLSLATE_PUSH_BLOCK,
    GLSLATE_PUSH_NOTHING,
} GlslatePush;

// Which resources get a binding for each element or member.
typedef enum GlslateSplit {
    GLSLATE_SPLIT_NONE,
    // Structs that hold resources, and arrays of such structs.
    GLSLATE_SPLIT_COMPOSITES,
    // Arrays of samplers, images and buffer blocks.
    GLSLATE_SPLIT_ARRAYS,
    GLSLATE_SPLIT_ALL,
} GlslateSplit;

// Something that was asked for, and that the code cannot do exactly.
typedef enum GlslateShortfall {
    GLSLATE_SHORTFALL_NONE,
    // It counts no samples, because its tests must come last. GLSLATE_COUNTING_TALLY can count them first.
    GLSLATE_SHORTFALL_UNCOUNTED,
    // It counts samples that may yet fail the depth or stencil test.
    GLSLATE_SHORTFALL_COUNTS_UNTESTED,
    // The fragment shader needs early tests, and its primitives cannot be cut before it.
    GLSLATE_SHORTFALL_EARLY_TESTS,
    // The triangles of one tessellated patch take their turn together.
    GLSLATE_SHORTFALL_PATCH_TURNS,
    // Lines stay one pixel wide.
    GLSLATE_SHORTFALL_THIN_LINES,
    // Stores to a multisampled image do nothing.
    GLSLATE_SHORTFALL_UNWRITTEN_SAMPLES,
} GlslateShortfall;

// What a descriptor holds, and what its `index` is.
typedef enum GlslateDescriptorSource {
    GLSLATE_DESCRIPTOR_SOURCE_LOOSE_UNIFORMS,
    // By its index in `uniform_blocks`.
    GLSLATE_DESCRIPTOR_SOURCE_UNIFORM_BLOCK,
    // By its index in `storage_blocks`.
    GLSLATE_DESCRIPTOR_SOURCE_STORAGE_BLOCK,
    // By its index in `counter_buffers`.
    GLSLATE_DESCRIPTOR_SOURCE_COUNTER_BUFFER,
    // A sampler or an image, by its index in `uniforms`.
    GLSLATE_DESCRIPTOR_SOURCE_TEXTURE,
    // The input attachment of a draw buffer that the shader blends with, by the number of both.
    GLSLATE_DESCRIPTOR_SOURCE_DRAW_BUFFER,
    // A copy of such a draw buffer, by its number.
    GLSLATE_DESCRIPTOR_SOURCE_DESTINATION_COPY,
    // The buffer in which primitives take turns, or that of a store pass's records.
    GLSLATE_DESCRIPTOR_SOURCE_EMULATION_BLOCK,
    // The buffer of a buffer image, by its slot.
    GLSLATE_DESCRIPTOR_SOURCE_BUFFER_IMAGE,
    // A buffer of transform feedback, by its binding point.
    GLSLATE_DESCRIPTOR_SOURCE_CAPTURE_BUFFER,
    // The buffer that holds shared variables.
    GLSLATE_DESCRIPTOR_SOURCE_SHARED_MEMORY,
    // The records of a draw that replays.
    GLSLATE_DESCRIPTOR_SOURCE_REPLAYED_RECORDS,
} GlslateDescriptorSource;

// A uniform of glslate's own. docs/emulation.md gives the type and the value of each.
typedef enum GlslateOwnUniform {
    GLSLATE_OWN_UNIFORM_DRAW_ID,
    GLSLATE_OWN_UNIFORM_POINT_SIZE,
    GLSLATE_OWN_UNIFORM_CLIP_PLANES,
    GLSLATE_OWN_UNIFORM_LINE_WIDTH,
    GLSLATE_OWN_UNIFORM_ALPHA_REFERENCE,
    GLSLATE_OWN_UNIFORM_VIEWPORT,
    GLSLATE_OWN_UNIFORM_VIEWPORTS,
    GLSLATE_OWN_UNIFORM_BLEND_COLOR,
    GLSLATE_OWN_UNIFORM_DEPTH_CLAMP,
    GLSLATE_OWN_UNIFORM_NUMBERING,
    GLSLATE_OWN_UNIFORM_PLANES,
    GLSLATE_OWN_UNIFORM_CAPTURE_RANGE,
    GLSLATE_OWN_UNIFORM_CAPTURE_STARTS,
    GLSLATE_OWN_UNIFORM_LINE_STIPPLE,
    GLSLATE_OWN_UNIFORM_POLYGON_STIPPLE,
    GLSLATE_OWN_UNIFORM_DEPTH_OFFSET,
    // This and the rest are about one sampler or image.
    GLSLATE_OWN_UNIFORM_LEVEL_RANGE,
    GLSLATE_OWN_UNIFORM_TEXTURE_LEVELS,
    GLSLATE_OWN_UNIFORM_NEAREST_LEVEL,
    GLSLATE_OWN_UNIFORM_FIRST_WORD,
    GLSLATE_OWN_UNIFORM_BORDER_COLOR,
} GlslateOwnUniform;

typedef enum GlslateOutcome {
    GLSLATE_OUTCOME_UNCHANGED,
    GLSLATE_OUTCOME_CHANGED,
    // The program has a shape that the pass cannot rewrite, so nothing was changed.
    GLSLATE_OUTCOME_DECLINED,
} GlslateOutcome;

// The words of the record in which a store pass finds a vertex. There must be records for whole work groups.
typedef enum GlslateRecordWord {
    // Zero if there is no such vertex.
    GLSLATE_RECORD_WORD_EXISTS,
    GLSLATE_RECORD_WORD_VERTEX,
    GLSLATE_RECORD_WORD_INSTANCE,
    GLSLATE_RECORD_WORD_PRIMITIVE,
    GLSLATE_RECORD_WORD_BASE_VERTEX,
    GLSLATE_RECORD_WORD_BASE_INSTANCE,
    GLSLATE_RECORD_WORD_DRAW,
    // The vertices of a primitive or a patch. It is read from the buffer's first record.
    GLSLATE_RECORD_WORD_CORNERS,
    // From here on, four words for each location of the program's inputs.
    GLSLATE_RECORD_WORD_ATTRIBUTES,
} GlslateRecordWord;

// What a VkInstance points to.
typedef struct VkInstance_T VkInstance_T;

// What a VkPhysicalDevice points to.
typedef struct VkPhysicalDevice_T VkPhysicalDevice_T;

typedef struct GlslateCacheOptions {
    // It is made when first needed, and processes may share it. With NULL, entries are only in memory.
    const char *folder;
    // The bound on the entries in memory; 0 for 16 MiB.
    size_t memory_bytes;
    // The bound on the entries on disk; 0 for 512 MiB.
    uint64_t disk_bytes;
} GlslateCacheOptions;

// Remembers compiles, links and translations, in memory and on disk.
typedef struct GlslateCache {
    uint64_t id;
} GlslateCache;

typedef struct GlslateDiskUsage {
    size_t entries;
    uint64_t bytes;
    // The bound on `bytes`.
    uint64_t limit;
} GlslateDiskUsage;

// Bytes of your own, as a cache gave them back.
typedef struct GlslateBlob {
    uint64_t id;
} GlslateBlob;

typedef struct GlslateBytes {
    const void *data;
    size_t size;
} GlslateBytes;

// An OpenGL ES driver's answers. The callbacks run on the calling thread, and must return normally.
typedef struct GlslateGlesDriver {
    // GL_MAJOR_VERSION, which is at least 3.
    uint32_t major_version;
    // GL_MINOR_VERSION
    uint32_t minor_version;
    // GL_EXTENSIONS: names with spaces between them. NULL for none.
    const char *extensions;
    // GL_RENDERER, which chooses the quirks. NULL for none.
    const char *renderer;
    // glGetIntegerv for one value. It returns false if the driver lacks the name. With NULL there are no limits.
    bool (*get_integer)(void *user, uint32_t name, int32_t *value);
    // The same for glGetIntegeri_v.
    bool (*get_indexed_integer)(void *user, uint32_t name, uint32_t index, int32_t *value);
    // Given to the callbacks.
    void *user;
} GlslateGlesDriver;

// The capabilities, limits and quirks of the driver that will take the translated code.
typedef struct GlslateDevice {
    uint64_t id;
} GlslateDevice;

// PFN_vkVoidFunction
typedef void (*GlslateVoidFunction)(void);

// PFN_vkGetInstanceProcAddr
typedef GlslateVoidFunction (*GlslateGetInstanceProcAddr)(struct VkInstance_T *instance, const char *name);

// A macro that is defined before the first line.
typedef struct GlslateDefine {
    const char *name;
    const char *value;
} GlslateDefine;

typedef struct GlslateCompileOptions {
    enum GlslateDialect dialect;
    const struct GlslateDefine *defines;
    size_t define_count;
    // GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS, which a counter's binding must be below. 0 for no such check.
    uint32_t counter_bindings;
    // Leaves out, unchecked, each function whose name stands nowhere else in the shader, as Iris does.
    bool drop_unnamed_functions;
} GlslateCompileOptions;

// A shader that compiled.
typedef struct GlslateShader {
    uint64_t id;
} GlslateShader;

// A SPIR-V module.
typedef struct GlslateWords {
    const uint32_t *words;
    size_t word_count;
} GlslateWords;

// The value of a specialization constant.
typedef struct GlslateSpecialization {
    uint32_t id;
    uint32_t bits;
} GlslateSpecialization;

// glBindAttribLocation
typedef struct GlslateInputBinding {
    const char *name;
    uint32_t location;
} GlslateInputBinding;

// glBindFragDataLocationIndexed
typedef struct GlslateOutputBinding {
    const char *name;
    uint32_t location;
    uint32_t index;
} GlslateOutputBinding;

// What GL lets an application set before a link. The last binding of a name holds.
typedef struct GlslateLinkOptions {
    const struct GlslateInputBinding *inputs;
    size_t input_count;
    const struct GlslateOutputBinding *outputs;
    size_t output_count;
    // glTransformFeedbackVaryings
    const char *const *captures;
    size_t capture_count;
    enum GlslateCaptureMode capture_mode;
    // GL_PROGRAM_SEPARABLE
    bool separable;
} GlslateLinkOptions;

// A program that linked.
typedef struct GlslateProgram {
    uint64_t id;
} GlslateProgram;

// The bit `1 << stage` for each GlslateStage. These are the bits of VkShaderStageFlags.
typedef uint32_t GlslateStageMask;

// The type of a variable.
typedef struct GlslateType {
    // Of one element, such as GL_FLOAT_VEC4.
    uint32_t gl_type;
    // A matrix's columns, and otherwise 1.
    uint32_t columns;
    // The components of a vector or of a column, and otherwise 1.
    uint32_t rows;
    // GL_ARRAY_SIZE: 1 if it is no array, and 0 if a buffer's size decides.
    uint32_t array_size;
    // The name of an array ends in `[0]`, as in GL.
    bool is_array;
} GlslateType;

// An input or an output of a program.
typedef struct GlslateVariable {
    const char *name;
    struct GlslateType type;
    // The same in ESSL and SPIR-V. -1 for gl_VertexID and its kin.
    int32_t location;
    uint32_t component;
    // For dual-source blending.
    uint32_t index;
    bool per_patch;
    // Whether the array's elements are the vertices of a primitive or a patch.
    bool per_vertex;
    // Whether GL tells the application the location: that of an attribute or a colour, or one that is declared.
    bool has_public_location;
} GlslateVariable;

// An attribute with three or four 64-bit components has its first 16 bytes at `location`, and the rest at `second`.
typedef struct GlslateSecondLocation {
    uint32_t location;
    uint32_t second;
} GlslateSecondLocation;

// A value's place in a buffer, in bytes.
typedef struct GlslateMemoryLayout {
    uint32_t offset;
    uint32_t array_stride;
    uint32_t matrix_stride;
    bool row_major;
} GlslateMemoryLayout;

// A descriptor in Vulkan's set 0. Its slot, by which GL state names it for either target, is `binding + element`.
typedef struct GlslateDescriptor {
    uint32_t binding;
    uint32_t element;
} GlslateDescriptor;

// An active uniform. Structs and outer arrays are listed member by member, as in GL.
typedef struct GlslateUniform {
    const char *name;
    // What to ask the GLES driver for.
    const char *essl_name;
    struct GlslateType type;
    // -1 for block members, counters and fixed-function state.
    int32_t location;
    GlslateStageMask stages;
    enum GlslateUniformKind kind;
    // Its place in its block or its counter buffer. For a loose uniform, that is the block in SPIR-V.
    struct GlslateMemoryLayout layout;
    // A loose uniform's initializer, column by column with no padding, or NULL. Upload it after each link.
    const uint32_t *initial_words;
    size_t initial_word_count;
    // An index into `uniform_blocks`, or -1.
    int32_t block;
    // An index into `counter_buffers`, or -1.
    int32_t counter_buffer;
    // A texture's first unit from `layout(binding)`, or -1.
    int32_t unit;
    // An image's declared format, such as GL_RGBA8, or 0.
    uint32_t image_format;
    // Of a texture's first element.
    struct GlslateDescriptor descriptor;
} GlslateUniform;

// The locations from `start` up to, and without, `end`.
typedef struct GlslateLocationRange {
    uint32_t start;
    uint32_t end;
} GlslateLocationRange;

// A uniform block or a storage block, or one element of an array of them.
typedef struct GlslateBlock {
    const char *name;
    // What to ask the GLES driver for.
    const char *essl_name;
    // The GL binding point that it starts with.
    uint32_t binding;
    // The least size of its buffer.
    uint32_t bytes;
    // Indices into `uniforms` or `buffer_variables`.
    const uint32_t *members;
    size_t member_count;
    GlslateStageMask stages;
    struct GlslateDescriptor descriptor;
} GlslateBlock;

// A member of a storage block.
typedef struct GlslateBufferVariable {
    const char *name;
    struct GlslateType type;
    // An index into `storage_blocks`.
    uint32_t block;
    struct GlslateMemoryLayout layout;
    uint32_t top_level_array_size;
    uint32_t top_level_array_stride;
    GlslateStageMask stages;
} GlslateBufferVariable;

// A buffer of atomic counters. In SPIR-V it is a storage buffer.
typedef struct GlslateCounterBuffer {
    uint32_t binding;
    // The least size of the buffer.
    uint32_t bytes;
    // Indices into `uniforms`.
    const uint32_t *members;
    size_t member_count;
    GlslateStageMask stages;
    struct GlslateDescriptor descriptor;
} GlslateCounterBuffer;

typedef struct GlslateSubroutine {
    enum GlslateStage stage;
    const char *name;
    uint32_t index;
} GlslateSubroutine;

typedef struct GlslateSubroutineUniform {
    enum GlslateStage stage;
    const char *name;
    // 1 if it is no array.
    uint32_t array_size;
    uint32_t location;
    // The indices of the subroutines that it can choose.
    const uint32_t *compatible;
    size_t compatible_count;
    // The loose `uint` to set to the chosen index, as an index into `uniforms`.
    uint32_t selector;
} GlslateSubroutineUniform;

// One name in the list that transform feedback records.
typedef struct GlslateCapture {
    const char *name;
    // 0 for gl_NextBuffer and gl_SkipComponentsN.
    uint32_t gl_type;
    // The number of elements, or of skipped components.
    uint32_t size;
    uint32_t buffer;
    // Bytes from the start of a vertex.
    uint32_t offset;
    uint32_t stream;
} GlslateCapture;

// The layout of a tessellation evaluation stage.
typedef struct GlslateTessellation {
    enum GlslatePrimitive primitive;
    enum GlslateSpacing spacing;
    bool clockwise;
    bool point_mode;
} GlslateTessellation;

// The layout of a geometry stage.
typedef struct GlslateGeometry {
    enum GlslatePrimitive input;
    enum GlslatePrimitive output;
    uint32_t max_vertices;
    uint32_t invocations;
} GlslateGeometry;

// Which built-ins a program uses, of those that make GL state matter to it.
typedef struct GlslateUses {
    bool frag_color;
    // This and the next three are about what the last stage before the rasterizer writes.
    bool clip_vertex;
    bool clip_distance;
    bool point_size;
    bool viewport_index;
    // It passes gl_FrontColor or its kin between stages.
    bool legacy_colors;
    // It reads gl_BaseVertex, gl_BaseInstance or gl_DrawID.
    bool draw_parameters;
    bool point_coord;
    bool front_facing;
    bool early_fragment_tests;
    // It calls imageAtomicExchange on a float image.
    bool float_image_exchange;
    // It calls atomicCounterAdd or its kin.
    bool counter_operations;
    // It uses gl_PerVertex between two stages without declaring it again, which a separable program may not.
    bool undeclared_per_vertex;
} GlslateUses;

// The interface of a program, in the application's names. Each list is in GL's index order.
typedef struct GlslateReflection {
    GlslateStageMask stages;
    // The active inputs of the first stage.
    const struct GlslateVariable *inputs;
    size_t input_count;
    const struct GlslateSecondLocation *second_locations;
    size_t second_location_count;
    // The active outputs of the last stage.
    const struct GlslateVariable *outputs;
    size_t output_count;
    // With block members and fixed-function state.
    const struct GlslateUniform *uniforms;
    size_t uniform_count;
    // The locations that inactive uniforms declare. glUniform ignores them without an error.
    const struct GlslateLocationRange *inactive_locations;
    size_t inactive_location_count;
    // What the application's loose uniforms take of their Vulkan block.
    uint32_t loose_uniform_bytes;
    const struct GlslateBlock *uniform_blocks;
    size_t uniform_block_count;
    const struct GlslateBlock *storage_blocks;
    size_t storage_block_count;
    const struct GlslateBufferVariable *buffer_variables;
    size_t buffer_variable_count;
    const struct GlslateCounterBuffer *counter_buffers;
    size_t counter_buffer_count;
    const struct GlslateSubroutine *subroutines;
    size_t subroutine_count;
    const struct GlslateSubroutineUniform *subroutine_uniforms;
    size_t subroutine_uniform_count;
    // What transform feedback records.
    const struct GlslateCapture *captures;
    size_t capture_count;
    // Bytes from one vertex to the next, for each transform feedback buffer.
    const uint32_t *capture_strides;
    size_t capture_stride_count;
    // The vertex streams beside 0. If there are any, draw each stream with a program from glslate_link_stream.
    const uint32_t *other_streams;
    size_t other_stream_count;
    // The tessellation control stage's `vertices`, or 0.
    uint32_t patch_vertices;
    // NULL without a tessellation evaluation stage.
    const struct GlslateTessellation *tessellation;
    // NULL without a geometry stage.
    const struct GlslateGeometry *geometry;
    // Zeros without a compute stage.
    uint32_t local_size[3];
    struct GlslateUses uses;
    // Its shaders came from SPIR-V. All names here are then made up, and GL reports none of them.
    bool is_from_spirv;
} GlslateReflection;

// Which fragments pass GL_ALPHA_TEST, by how their alpha compares with the reference.
typedef struct GlslateAlphaTest {
    bool less;
    bool equal;
    bool greater;
    // For a fixed-point draw buffer, its greatest integer, and otherwise 0.
    uint16_t steps;
} GlslateAlphaTest;

// The levels that a sampler may read.
typedef struct GlslateLevelRange {
    // GL_TEXTURE_MIN_LOD and GL_TEXTURE_MAX_LOD
    float limits[2];
    // The last level, counted from the base level. It is 0 under a filter with no mipmaps.
    uint32_t last;
    // GL_TEXTURE_LOD_BIAS
    float bias;
} GlslateLevelRange;

// The value of one of glslate's own uniforms.
typedef struct GlslateVectors {
    // Four for each `vec4`.
    float floats[12];
    // How many `vec4` there are.
    size_t count;
} GlslateVectors;

// How a fragment gets its depth.
typedef struct GlslateDepthClamp {
    // glDepthRange
    float range[2];
    // The near plane in the driver's clip space: -1 or 0.
    float near_plane;
    // The factor and the units of glPolygonOffset, or zeros if it does not apply.
    float polygon_offset[2];
    // Of a fixed-point depth buffer; 0 for a float one.
    uint8_t depth_bits;
} GlslateDepthClamp;

// One of an array of viewports.
typedef struct GlslateViewport {
    // glViewportIndexedf
    float area[4];
    bool has_scissor;
    // glScissorIndexed
    int32_t scissor[4];
    // glDepthRangeIndexed
    float depth_range[2];
} GlslateViewport;

// The depth mode of a shadow sampler's texture.
typedef struct GlslateSamplerDepthMode {
    // Of the sampler's descriptor.
    uint32_t binding;
    enum GlslateDepthMode mode;
} GlslateSamplerDepthMode;

// What is bound to an image that was declared without a format.
typedef struct GlslateBoundImageFormat {
    // Of the image's descriptor.
    uint32_t binding;
    // Such as GL_RGBA8.
    uint32_t format;
} GlslateBoundImageFormat;

// The GL unit or binding point that ESSL gives an image, a storage block or a counter buffer.
typedef struct GlslateEsslBinding {
    // Of its descriptor.
    uint32_t binding;
    uint32_t unit;
} GlslateEsslBinding;

// A colour format, as the application sees it.
typedef struct GlslateTexelFormat {
    enum GlslateNumber number;
    // Of red, green, blue and alpha; 0 for a channel that it lacks.
    uint8_t bits[4];
} GlslateTexelFormat;

// The part of sampling that the shader does.
typedef struct GlslateSamplerEmulation {
    uint32_t slot;
    // The driver gives integers that stand for this normalized format. NULL if it does not.
    const struct GlslateTexelFormat *integers;
    // GL_TEXTURE_MIN_FILTER if the shader filters, and otherwise 0.
    uint32_t min_filter;
    // GL_TEXTURE_MAG_FILTER, likewise.
    uint32_t mag_filter;
    // The shader's filter stops at the edge of each face of a cube map.
    bool has_seams;
    // The axes that wrap by GL_CLAMP.
    bool clamped_axes[3];
    // In SPIR-V, the axes on which the shader's filter supplies the border colour.
    bool border_axes[3];
    // The depth to compare with is clamped, as for a fixed-point texture.
    bool clamps_reference;
    // A buffer texture is folded into a 2D texture 2,048 texels wide.
    bool is_folded;
} GlslateSamplerEmulation;

// An image whose texture the driver holds in another format than that of its unit.
typedef struct GlslateImageEmulation {
    uint32_t slot;
    // The texture's own format, such as GL_RG16F.
    uint32_t texture;
    // The format that the code declares.
    uint32_t held_as;
} GlslateImageEmulation;

// The arguments of glBlendFuncSeparate and glBlendEquationSeparate. Each pair is for the colour, and then for alpha.
typedef struct GlslateBlend {
    uint32_t source[2];
    uint32_t destination[2];
    uint32_t equations[2];
} GlslateBlend;

// A draw buffer that the shader converts, blends or combines for. The driver's own blending is off for it.
typedef struct GlslateColorEmulation {
    uint32_t draw_buffer;
    struct GlslateTexelFormat format;
    enum GlslateHolder holder;
    // NULL if blending is off.
    const struct GlslateBlend *blend;
    // The argument of glLogicOp, or 0 if that is off. As in GL, it takes the place of blending.
    uint32_t logic_op;
} GlslateColorEmulation;

// How the vertex, tessellation and geometry stages reach storage blocks, images and atomic counters.
typedef struct GlslateEarlyStorage {
    // Their stores and atomics are left out, for you to run in passes.
    bool moves_stores;
    // The translation is this compute shader, and not the program's own stages.
    enum GlslateStorePass pass;
    // In ESSL, they read storage blocks and images through samplers. It needs `moves_stores`.
    bool is_sampled;
    // The slots of the storage blocks whose samplers are folded into 2D textures.
    const uint32_t *folded_blocks;
    size_t folded_block_count;
} GlslateEarlyStorage;

typedef struct GlslateInputEmulation {
    uint32_t location;
    enum GlslateFetch fetch;
    // Whether the integers have signs.
    bool is_signed;
    // How many a normalized or fixed attribute has, from 1 to 4.
    uint8_t components;
} GlslateInputEmulation;

// All that one variant of a program emulates. docs/emulation.md says when to ask for which, under the same names.
typedef struct GlslateEmulation {
    const struct GlslateSamplerEmulation *samplers;
    size_t sampler_count;
    const struct GlslateImageEmulation *images;
    size_t image_count;
    // The slots of buffer images that are storage blocks.
    const uint32_t *buffer_images;
    size_t buffer_image_count;
    const struct GlslateColorEmulation *colors;
    size_t color_count;
    struct GlslateEarlyStorage early_storage;
    // NULL if the test is off.
    const struct GlslateAlphaTest *alpha_test;
    // The framebuffer has several samples.
    bool multisampled;
    // GL_SAMPLE_ALPHA_TO_ONE
    bool alpha_to_one;
    // GL_SAMPLE_ALPHA_TO_COVERAGE for this many samples, or 0.
    uint8_t alpha_to_coverage;
    // GL_DEPTH_CLAMP
    bool depth_clamp;
    enum GlslateViewports viewports;
    // GL_FIRST_VERTEX_CONVENTION, for the primitives that a geometry stage makes.
    bool first_vertex_convention;
    enum GlslateSmoothing smoothing;
    enum GlslateStipple stipple;
    // A bit for each element of gl_TexCoord that has GL_COORD_REPLACE, while point sprites are drawn.
    uint8_t replaced_coords;
    // The lines or points outline polygons that face back.
    bool faces_back;
    // A uniform is added to each vertex's depth, as the polygon offset of such outlines.
    bool offsets_depth;
    // Lets an added geometry stage clip and clamp, for a fragment shader that needs its early tests.
    enum GlslateRasterized primitives;
    // The draw is repeated in rounds, so that primitives which overlap blend in order.
    bool takes_turns;
    // Shared variables that the device has no room for may lie in a buffer.
    bool moves_shared_memory;
    // This and the next three are for ESSL.
    enum GlslateCounting counting;
    // gl_BaseVertex and gl_BaseInstance come from an `ivec2` attribute, at `bases_location`.
    bool has_bases_location;
    uint32_t bases_location;
    // The binding point of the storage block that turns, counting and shared variables use.
    uint32_t storage_binding;
    // 1D textures are 2D ones of height 1. This and the rest are for SPIR-V.
    bool one_d_as_2d;
    // A multisampled image is a sampler.
    bool samples_multisampled_images;
    // A shader that blends reads a copy of the draw buffer, and not an input attachment.
    bool reads_copies;
    // A uniform is added to gl_DrawID.
    bool offsets_draw_id;
    // The shader stores what transform feedback captures.
    bool stores_captures;
    // A geometry stage gives each primitive's first vertex the flat varyings of its last.
    bool provokes_first;
    // An added geometry stage makes lines wide.
    bool widens_lines;
    const struct GlslateInputEmulation *inputs;
    size_t input_count;
} GlslateEmulation;

// Desktop GL state that the driver below lacks, and that translated code therefore carries out.
typedef struct GlslateGlState {
    // How many draw buffers gl_FragColor is copied to. 0 counts as 1.
    uint32_t broadcast_color;
    // GL_CLAMP_VERTEX_COLOR is off.
    bool unclamped_vertex_color;
    // GL_CLAMP_FRAGMENT_COLOR
    bool clamp_fragment_color;
    // GL_VERTEX_PROGRAM_TWO_SIDE
    bool two_sided_color;
    // glShadeModel(GL_FLAT)
    bool flat_color;
    // The enabled clip planes, one bit each.
    uint8_t clip_planes;
    // The elements of gl_ClipDistance that must not clip, one bit each.
    uint8_t disabled_clip_distances;
    // glClipControl(..., GL_ZERO_TO_ONE)
    bool depth_zero_to_one;
    // glClipControl(GL_UPPER_LEFT, ...)
    bool upper_left_origin;
    // The point size comes from glPointSize, and not from the shader.
    bool point_size_uniform;
    // GL_POINT_SPRITE_COORD_ORIGIN is GL_LOWER_LEFT.
    bool point_origin_lower_left;
    // In ESSL, lookups add their sampler's GL_TEXTURE_LOD_BIAS.
    bool lod_bias;
    const struct GlslateSamplerDepthMode *depth_modes;
    size_t depth_mode_count;
    const struct GlslateBoundImageFormat *image_formats;
    size_t image_format_count;
    const struct GlslateEsslBinding *bindings;
    size_t binding_count;
    struct GlslateEmulation emulation;
} GlslateGlState;

typedef struct GlslateTranslateOptions {
    // With NULL, OpenGL ES 3.2 with no extensions, or Vulkan 1.1 with every feature but subgroups.
    const struct GlslateDevice *device;
    // Each value gives a variant of the program. NULL for GL's defaults.
    const struct GlslateGlState *state;
    // Turns each block that transform feedback records from into plain variables.
    bool flatten_captured_blocks;
    // Translates large stages side by side, on threads that end before the call does.
    bool parallel_stages;
    // gl_BaseVertex reads 0, for non-indexed draws. This and the rest are for SPIR-V.
    bool zero_base_vertex;
    enum GlslatePush push_constants;
    const char *pushed_block;
    enum GlslateSplit split_descriptors;
} GlslateTranslateOptions;

// One variant of a program, in ESSL.
typedef struct GlslateEssl {
    uint64_t id;
} GlslateEssl;

typedef struct GlslateEsslStage {
    enum GlslateStage stage;
    const char *source;
} GlslateEsslStage;

// The store passes to run before each draw. The vertex pass always runs, and comes first.
typedef struct GlslateMovedStores {
    bool has_control_pass;
    bool has_evaluation_pass;
    bool has_geometry_pass;
    // From one record to the next.
    uint32_t record_words;
    // The word of a patch's first record at which the control pass leaves four outer and two inner levels.
    uint32_t levels_word;
    // From one tessellated vertex's record to the next.
    uint32_t evaluation_words;
    // Whether the draw takes outputs from the records.
    bool replays;
    // Whether its evaluation stage does, from its patch's table.
    bool replays_evaluation;
} GlslateMovedStores;

// What you would otherwise have to read the code to learn.
typedef struct GlslateFacts {
    // Whether the provoking vertex matters.
    bool has_flat_varyings;
    // Whether coarse derivatives would give wrong values.
    bool needs_fine_derivatives;
    // How deep branches and loops nest, with calls inlined. 0 for SPIR-V.
    uint32_t nesting;
    // About how many operations the largest stage has, with calls inlined. 0 for SPIR-V.
    uint32_t operations;
    // Each work group's room in the buffer for shared variables; 0 if there is no such buffer.
    uint32_t shared_slice_bytes;
    // Whether each invocation plays several, because the device's work groups are too small.
    bool folds_work_group;
    // Whether a stage has subgroup operations that are not the device's own.
    bool emulates_subgroups;
    // Whether varyings are packed, because they would not fit the device otherwise.
    bool packs_varyings;
    // NULL unless stores were left out.
    const struct GlslateMovedStores *moved_stores;
    enum GlslateShortfall shortfall;
    // The shortfall in words, for a log, or NULL.
    const char *shortfall_text;
} GlslateFacts;

typedef struct GlslateEsslCode {
    // In pipeline order. Emulation may add a stage.
    const struct GlslateEsslStage *stages;
    size_t stage_count;
    // The names to give the driver's glTransformFeedbackVaryings.
    const char *const *captures;
    size_t capture_count;
    struct GlslateFacts facts;
} GlslateEsslCode;

// One variant of a program, in SPIR-V 1.3 for Vulkan 1.1.
typedef struct GlslateSpirv {
    uint64_t id;
} GlslateSpirv;

typedef struct GlslateSpirvStage {
    enum GlslateStage stage;
    // Its entry point is "main".
    struct GlslateWords module;
} GlslateSpirvStage;

// One descriptor of set 0 that must be written before a draw.
typedef struct GlslateDescriptorSlot {
    uint32_t binding;
    uint32_t element;
    // A VkDescriptorType.
    uint32_t descriptor_type;
    GlslateStageMask stages;
    // The stages that may write to it.
    GlslateStageMask writers;
    // Whether any module declares it. If none does, any valid resource will do.
    bool is_declared;
    enum GlslateDescriptorSource source;
    uint32_t index;
    // For a texture, the element of its uniform.
    uint32_t uniform_element;
} GlslateDescriptorSlot;

// Where the code reads a uniform of glslate's own.
typedef struct GlslateOwnUniformPlace {
    enum GlslateOwnUniform which;
    // Of the sampler or image that it is about, or 0.
    uint32_t slot;
    // Bytes from the start of the block of loose uniforms.
    uint32_t offset;
} GlslateOwnUniformPlace;

typedef struct GlslateSpirvCode {
    // In pipeline order. Emulation may add a stage.
    const struct GlslateSpirvStage *stages;
    size_t stage_count;
    // The vertex stage for non-indexed draws. It has no words unless those need one of their own.
    struct GlslateWords non_indexed_vertex;
    // Every descriptor to write, in the order of binding and element.
    const struct GlslateDescriptorSlot *descriptors;
    size_t descriptor_count;
    // The size of the block of loose uniforms, with glslate's own; 0 if no stage has it.
    uint32_t loose_bytes;
    const struct GlslateOwnUniformPlace *own_uniforms;
    size_t own_uniform_count;
    // Whether that block is in push constants.
    bool pushes_loose_uniforms;
    // The index of the uniform block that is in push constants, or -1.
    int32_t pushed_block;
    // The size of a compute shader's `shared` variables, but for those that lie in a buffer.
    uint32_t shared_bytes;
    struct GlslateFacts facts;
} GlslateSpirvCode;

// What a SPIR-V pass made of a program.
typedef struct GlslateRewrite {
    uint64_t id;
} GlslateRewrite;

typedef struct GlslateRewriteCode {
    enum GlslateOutcome outcome;
    // Why the pass declined, or NULL.
    const char *reason;
    // In the order in which they were given, whatever the outcome. They can go straight to another pass.
    const struct GlslateWords *modules;
    size_t module_count;
    // From glslate_flatten_xfb_blocks: the captures under their new names.
    const char *const *captures;
    size_t capture_count;
} GlslateRewriteCode;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *glslate_version(void);

// Why this thread's last failed call failed, or "" if none has. It lasts until the thread's next failed call.
const char *glslate_last_error(void);

enum GlslateStatus glslate_cache_new(const struct GlslateCacheOptions *options, struct GlslateCache *out);

// A cache as GLSLATE_CACHE and GLSLATE_CACHE_DIR say.
enum GlslateStatus glslate_cache_from_environment(struct GlslateCache *out);

// Waits until the entries made so far are on disk. So does freeing the last of a cache and its programs.
enum GlslateStatus glslate_cache_flush(struct GlslateCache cache);

// Deletes every entry. Other files in the folder stay.
enum GlslateStatus glslate_cache_clear(struct GlslateCache cache);

enum GlslateStatus glslate_cache_disk_usage(struct GlslateCache cache, struct GlslateDiskUsage *out);

// Stores bytes of your own, such as a program binary. The key must cover all that they depend on.
enum GlslateStatus glslate_cache_put_blob(struct GlslateCache cache,
                                          const void *key,
                                          size_t key_size,
                                          const void *data,
                                          size_t size);

// What was last stored under an equal key, or GLSLATE_STATUS_NOT_FOUND.
enum GlslateStatus glslate_cache_get_blob(struct GlslateCache cache,
                                          const void *key,
                                          size_t key_size,
                                          struct GlslateBlob *out);

enum GlslateStatus glslate_cache_free(struct GlslateCache cache);

enum GlslateStatus glslate_blob_bytes(struct GlslateBlob blob, struct GlslateBytes *out);

enum GlslateStatus glslate_blob_free(struct GlslateBlob blob);

enum GlslateStatus glslate_device_from_gles(const struct GlslateGlesDriver *driver, struct GlslateDevice *out);

// A built-in profile, such as "mali-g610".
enum GlslateStatus glslate_device_named(const char *name, struct GlslateDevice *out);

// A new device with what both have, and the quirks of either.
enum GlslateStatus glslate_device_narrowed(struct GlslateDevice device,
                                           struct GlslateDevice other,
                                           struct GlslateDevice *out);

// A new device with one quirk turned on or off.
enum GlslateStatus glslate_device_with_quirk(struct GlslateDevice device,
                                             enum GlslateQuirk quirk,
                                             bool on,
                                             struct GlslateDevice *out);

enum GlslateStatus glslate_device_has_quirk(struct GlslateDevice device, enum GlslateQuirk quirk, bool *out);

// What GL_SUBGROUP_SIZE_KHR should answer.
enum GlslateStatus glslate_device_subgroup_size(struct GlslateDevice device, uint32_t *out);

enum GlslateStatus glslate_device_free(struct GlslateDevice device);

// Reads the features and limits of a physical device. It and its instance are of Vulkan 1.1 or later.
enum GlslateStatus glslate_device_from_vulkan(GlslateGetInstanceProcAddr get_instance_proc_addr,
                                              struct VkInstance_T *instance,
                                              struct VkPhysicalDevice_T *physical_device,
                                              struct GlslateDevice *out);

// A new device without one of Vulkan's features, such as "shaderClipDistance", for one that you did not enable.
enum GlslateStatus glslate_device_without_vulkan_feature(struct GlslateDevice device,
                                                         const char *feature,
                                                         struct GlslateDevice *out);

// glShaderSource and glCompileShader. A string ends at its zero if `lengths` is NULL or its length is negative, and
// need not be UTF-8. `cache` may be NULL.
enum GlslateStatus glslate_compile(const struct GlslateCache *cache,
                                   enum GlslateStage stage,
                                   const char *const *strings,
                                   const int32_t *lengths,
                                   size_t count,
                                   const struct GlslateCompileOptions *options,
                                   struct GlslateShader *out);

// glShaderBinary and glSpecializeShader. An unknown entry point or constant is an invalid argument.
// `cache` may be NULL.
enum GlslateStatus glslate_compile_spirv(const struct GlslateCache *cache,
                                         enum GlslateStage stage,
                                         struct GlslateWords module,
                                         const char *entry_point,
                                         const struct GlslateSpecialization *constants,
                                         size_t constant_count,
                                         struct GlslateShader *out);

// The compile's warnings, as an info log.
enum GlslateStatus glslate_shader_log(struct GlslateShader shader, const char **out);

enum GlslateStatus glslate_shader_free(struct GlslateShader shader);

// glLinkProgram. The program's translations go through `cache` too, which may be NULL.
enum GlslateStatus glslate_link(const struct GlslateCache *cache,
                                const struct GlslateShader *shaders,
                                size_t shader_count,
                                const struct GlslateLinkOptions *options,
                                struct GlslateProgram *out);

// Links the separable programs of a pipeline as one, given in the order of their stages. A uniform or a block NAME
// of `programs[N]` is `gl_programN_NAME` in it.
enum GlslateStatus glslate_link_pipeline(const struct GlslateCache *cache,
                                         const struct GlslateProgram *programs,
                                         size_t program_count,
                                         struct GlslateProgram *out);

// Links a program again with only one of its geometry shader's vertex streams, which becomes stream 0.
enum GlslateStatus glslate_link_stream(const struct GlslateCache *cache,
                                       struct GlslateProgram program,
                                       uint32_t stream,
                                       struct GlslateProgram *out);

// The link's warnings, as an info log.
enum GlslateStatus glslate_program_log(struct GlslateProgram program, const char **out);

enum GlslateStatus glslate_program_free(struct GlslateProgram program);

enum GlslateStatus glslate_program_reflection(struct GlslateProgram program, struct GlslateReflection *out);

// glGetUniformLocation: -1 if there is none.
enum GlslateStatus glslate_program_uniform_location(struct GlslateProgram program, const char *name, int32_t *out);

// glGetAttribLocation
enum GlslateStatus glslate_program_input_location(struct GlslateProgram program, const char *name, int32_t *out);

// glGetFragDataLocation
enum GlslateStatus glslate_program_output_location(struct GlslateProgram program, const char *name, int32_t *out);

// glGetSubroutineUniformLocation
enum GlslateStatus glslate_program_subroutine_uniform_location(struct GlslateProgram program,
                                                               enum GlslateStage stage,
                                                               const char *name,
                                                               int32_t *out);

// What glslate_AlphaReference holds for glAlphaFunc's value.
enum GlslateStatus glslate_alpha_reference(const struct GlslateAlphaTest *test, float value, float *out);

// One element of glslate_LevelRange.
enum GlslateStatus glslate_level_range_vectors(const struct GlslateLevelRange *range, struct GlslateVectors *out);

// The two elements of glslate_DepthClamp.
enum GlslateStatus glslate_depth_clamp_vectors(const struct GlslateDepthClamp *clamp, struct GlslateVectors *out);

// A viewport's three elements of glslate_Viewports, in a framebuffer of this size.
enum GlslateStatus glslate_viewport_vectors(const struct GlslateViewport *viewport,
                                            float width,
                                            float height,
                                            struct GlslateVectors *out);

// Writes every stage as ESSL. Another call, for another device or state, repeats only this last step.
enum GlslateStatus glslate_program_to_essl(struct GlslateProgram program,
                                           const struct GlslateTranslateOptions *options,
                                           struct GlslateEssl *out);

enum GlslateStatus glslate_essl_code(struct GlslateEssl essl, struct GlslateEsslCode *out);

enum GlslateStatus glslate_essl_free(struct GlslateEssl essl);

// Writes every stage as SPIR-V. Another call, for another device or state, repeats only this last step.
enum GlslateStatus glslate_program_to_spirv(struct GlslateProgram program,
                                            const struct GlslateTranslateOptions *options,
                                            struct GlslateSpirv *out);

enum GlslateStatus glslate_spirv_code(struct GlslateSpirv spirv, struct GlslateSpirvCode *out);

enum GlslateStatus glslate_spirv_free(struct GlslateSpirv spirv);

// Makes each named `in` or `out` block one variable for each member. Every pass takes all the stages of a program.
enum GlslateStatus glslate_flatten_xfb_blocks(const struct GlslateWords *modules,
                                              size_t module_count,
                                              const char *const *blocks,
                                              size_t block_count,
                                              const char *const *captures,
                                              size_t capture_count,
                                              struct GlslateRewrite *out);

// Gives each array of arrays of resources one dimension.
enum GlslateStatus glslate_legalize_multidim_array(const struct GlslateWords *modules,
                                                   size_t module_count,
                                                   struct GlslateRewrite *out);

// Gives the parts of structs or arrays of resources their own bindings.
enum GlslateStatus glslate_split_descriptors(const struct GlslateWords *modules,
                                             size_t module_count,
                                             enum GlslateSplit split,
                                             struct GlslateRewrite *out);

// Moves the uniform block of this name to push constants, of which the device has `max_bytes`.
enum GlslateStatus glslate_ubo_to_push_constants(const struct GlslateWords *modules,
                                                 size_t module_count,
                                                 const char *block,
                                                 uint32_t max_bytes,
                                                 struct GlslateRewrite *out);

// Makes each load of BaseVertex a zero.
enum GlslateStatus glslate_zero_base_vertex(const struct GlslateWords *modules,
                                            size_t module_count,
                                            struct GlslateRewrite *out);

enum GlslateStatus glslate_rewrite_code(struct GlslateRewrite rewrite, struct GlslateRewriteCode *out);

enum GlslateStatus glslate_rewrite_free(struct GlslateRewrite rewrite);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GLSLATE_H */
