// Each part of the C API, as a driver calls it. The arguments name the cases to run, and the working folder is scratch.

#include <GLES3/gl32.h>
#include <execinfo.h>
#include <glslate.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

static void expect(bool holds, int line, const char *condition) {
    if (!holds) {
        fprintf(stderr, "line %d: %s\nthe last error: %s\n", line, condition, glslate_last_error());
        exit(EXIT_FAILURE);
    }
}

#define EXPECT(...) expect(__VA_ARGS__, __LINE__, #__VA_ARGS__)
#define OK(...) EXPECT((__VA_ARGS__) == GLSLATE_STATUS_OK)
#define FAILS(status, message, ...)                                                                                    \
    EXPECT((__VA_ARGS__) == GLSLATE_STATUS_##status && has(glslate_last_error(), message))

static bool has(const char *text, const char *part) { return strstr(text, part) != NULL; }
static bool is(const char *text, const char *other) { return strcmp(text, other) == 0; }

static const char *const VERTEX =
    "#version 460 compatibility\n"
    "in vec4 corner;\n"
    "layout(std140, binding = 2) uniform Scene { float time; mat4 view; };\n"
    "out Varyings { vec4 shade; } next;\n"
    "void main() { next.shade = vec4(time + gl_BaseVertex); gl_Position = view * corner; }";
static const char *const FRAGMENT = "#version 460 compatibility\n"
                                    "layout(location = 4) uniform uvec2 scale = uvec2(5, 6);\n"
                                    "layout(binding = 3) uniform sampler2D maps[2];\n"
                                    "in Varyings { vec4 shade; } last;\n"
                                    "void main() { gl_FragColor = texture(maps[1], last.shade.xy * scale); }";

static GlslateShader compiled(const GlslateCache *cache, GlslateStage stage, const char *source) {
    GlslateShader shader;
    OK(glslate_compile(cache, stage, &source, NULL, 1, NULL, &shader));
    return shader;
}

// Frees the shaders.
static GlslateProgram linked(const GlslateCache *cache, GlslateShader *shaders, size_t count,
                             GlslateLinkOptions options) {
    GlslateProgram program;
    OK(glslate_link(cache, shaders, count, &options, &program));
    for (size_t i = 0; i < count; i++) OK(glslate_shader_free(shaders[i]));
    return program;
}

static GlslateProgram sample(const GlslateCache *cache, GlslateLinkOptions options) {
    GlslateShader shaders[] = {compiled(cache, GLSLATE_STAGE_VERTEX, VERTEX),
                               compiled(cache, GLSLATE_STAGE_FRAGMENT, FRAGMENT)};
    return linked(cache, shaders, 2, options);
}

static GlslateProgram alone(GlslateStage stage, const char *source, GlslateLinkOptions options) {
    GlslateShader shader = compiled(NULL, stage, source);
    return linked(NULL, &shader, 1, options);
}

static const GlslateLinkOptions PLAIN;

static bool last_stage_has(GlslateProgram program, GlslateTranslateOptions options, const char *part) {
    GlslateEssl essl;
    GlslateEsslCode code;
    OK(glslate_program_to_essl(program, &options, &essl));
    OK(glslate_essl_code(essl, &code));
    bool found = has(code.stages[code.stage_count - 1].source, part);
    OK(glslate_essl_free(essl));
    return found;
}

static GlslateSpirvCode spirv_of(GlslateProgram program, GlslateTranslateOptions options, GlslateSpirv *spirv) {
    GlslateSpirvCode code;
    OK(glslate_program_to_spirv(program, &options, spirv));
    OK(glslate_spirv_code(*spirv, &code));
    return code;
}

static const GlslateUniform *uniform_named(const GlslateReflection *reflection, const char *name) {
    for (size_t i = 0; i < reflection->uniform_count; i++) {
        if (is(reflection->uniforms[i].name, name)) return &reflection->uniforms[i];
    }
    expect(false, __LINE__, name);
    return NULL;
}

static void logs(void) {
    const char *strings[] = {"#version 330\nout vec4 c; void main() { c = vec4(FO", "G); }, and no more"};
    const int32_t lengths[] = {-1, 5};
    GlslateShader shader = {1};
    FAILS(COMPILE_FAILED, "0:2(36): error: `FOG` is not declared\n",
          glslate_compile(NULL, GLSLATE_STAGE_FRAGMENT, strings, lengths, 2, NULL, &shader));
    EXPECT(shader.id == 0);

    GlslateCompileOptions options = {.defines = &(GlslateDefine){"FOG", "mix(0.0, 1.0, 0.5)"}, .define_count = 1};
    const char *log;
    OK(glslate_compile(NULL, GLSLATE_STAGE_FRAGMENT, strings, lengths, 2, &options, &shader));
    OK(glslate_shader_log(shader, &log));
    EXPECT(is(log, ""));
    GlslateProgram program;
    GlslateLinkOptions captured = {.captures = (const char *[]){"nothing"}, .capture_count = 1};
    FAILS(LINK_FAILED, "error: ", glslate_link(NULL, &shader, 1, &captured, &program));
    OK(glslate_shader_free(shader));

    const char *liberty = "#version 110\nvoid main() { float one = 1; gl_FragColor = vec4(one); }";
    shader = compiled(NULL, GLSLATE_STAGE_FRAGMENT, liberty);
    OK(glslate_shader_log(shader, &log));
    EXPECT(has(log, "warning: "));
    OK(glslate_shader_free(shader));
    options = (GlslateCompileOptions){.dialect = GLSLATE_DIALECT_STRICT};
    FAILS(COMPILE_FAILED,
          "error: ", glslate_compile(NULL, GLSLATE_STAGE_FRAGMENT, &liberty, NULL, 1, &options, &shader));
}

static void bad_handles(void) {
    GlslateShader shader = compiled(NULL, GLSLATE_STAGE_VERTEX, VERTEX);
    GlslateProgram program, wrong = {shader.id};
    GlslateReflection reflection;
    FAILS(INVALID_HANDLE, "GlslateProgram is zero", glslate_program_reflection((GlslateProgram){0}, &reflection));
    FAILS(INVALID_HANDLE, "never made", glslate_program_reflection((GlslateProgram){UINT64_MAX}, &reflection));
    FAILS(INVALID_HANDLE, "another kind", glslate_program_reflection(wrong, &reflection));
    FAILS(INVALID_HANDLE, "another kind", glslate_program_free(wrong));
    FAILS(INVALID_HANDLE, "another kind", glslate_link(&(GlslateCache){shader.id}, &shader, 1, NULL, &program));
    OK(glslate_shader_free(shader));

    GlslateShader next = compiled(NULL, GLSLATE_STAGE_VERTEX, VERTEX);
    FAILS(INVALID_HANDLE, "freed", glslate_shader_free(shader));
    FAILS(INVALID_HANDLE, "freed", glslate_link(NULL, &shader, 1, NULL, &program));
    OK(glslate_shader_free(next));
}

static void bad_arguments(void) {
    GlslateShader shader;
    FAILS(INVALID_ARGUMENT, "`out`", glslate_compile(NULL, GLSLATE_STAGE_VERTEX, &VERTEX, NULL, 1, NULL, NULL));
    FAILS(INVALID_ARGUMENT, "`strings`", glslate_compile(NULL, GLSLATE_STAGE_VERTEX, NULL, NULL, 1, NULL, &shader));
    FAILS(INVALID_ARGUMENT, "`strings[i]`",
          glslate_compile(NULL, GLSLATE_STAGE_VERTEX, (const char *[]){NULL}, NULL, 1, NULL, &shader));
    FAILS(INVALID_ARGUMENT, "elements", glslate_compile(NULL, GLSLATE_STAGE_VERTEX, &VERTEX, NULL, -1, NULL, &shader));
    FAILS(INVALID_ARGUMENT, "is no GlslateStage",
          glslate_compile(NULL, GL_VERTEX_SHADER, &VERTEX, NULL, 1, NULL, &shader));

    GlslateProgram program = sample(NULL, PLAIN);
    GlslateEssl essl;
    int32_t location;
    FAILS(INVALID_ARGUMENT, "UTF-8", glslate_program_uniform_location(program, "\xff", &location));
    GlslateGlState state = {.image_formats = &(GlslateBoundImageFormat){1, GL_RGB8}, .image_format_count = 1};
    FAILS(INVALID_ARGUMENT, "0x8051 is no format",
          glslate_program_to_essl(program, &(GlslateTranslateOptions){.state = &state}, &essl));
    GlslateColorEmulation color = {.format = {GLSLATE_NUMBER_FLOAT, {32}}, .holder = GLSLATE_HOLDER_INTEGERS};
    state = (GlslateGlState){.emulation = {.colors = &color, .color_count = 1}};
    FAILS(INVALID_ARGUMENT, "normalized",
          glslate_program_to_essl(program, &(GlslateTranslateOptions){.state = &state}, &essl));
    OK(glslate_program_free(program));
}

static void reflection(void) {
    GlslateProgram program = sample(NULL, (GlslateLinkOptions){
                                              .inputs = &(GlslateInputBinding){"corner", 7},
                                              .input_count = 1,
                                              .captures = (const char *[]){"gl_SkipComponents2", "Varyings.shade"},
                                              .capture_count = 2,
                                          });
    GlslateReflection all;
    OK(glslate_program_reflection(program, &all));
    EXPECT(all.stages == (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT));
    EXPECT(all.uses.frag_color && all.uses.draw_parameters && !all.uses.point_size && !all.geometry);

    const GlslateUniform *scale = uniform_named(&all, "scale"), *maps = uniform_named(&all, "maps[0]");
    EXPECT(scale->kind == GLSLATE_UNIFORM_KIND_LOOSE && scale->location == 4 && is(scale->essl_name, "scale"));
    EXPECT(scale->initial_word_count == 2 && scale->initial_words[0] == 5 && scale->initial_words[1] == 6);
    EXPECT(maps->type.gl_type == GL_SAMPLER_2D && maps->type.array_size == 2 && maps->unit == 3);
    const GlslateUniform *view = uniform_named(&all, "view");
    EXPECT(view->location == -1 && view->block == 0 && view->layout.offset == 16 && view->layout.matrix_stride == 16);
    const GlslateBlock *scene = &all.uniform_blocks[0];
    EXPECT(is(scene->name, "Scene") && scene->binding == 2 && scene->bytes == 80 && scene->member_count == 2);
    EXPECT(all.capture_count == 2 && all.captures[0].gl_type == 0 && all.captures[1].offset == 8);
    EXPECT(all.capture_strides[0] == 24);

    int32_t corner, second_map, missing;
    OK(glslate_program_input_location(program, "corner", &corner));
    OK(glslate_program_uniform_location(program, "maps[1]", &second_map));
    OK(glslate_program_output_location(program, "missing", &missing));
    EXPECT(corner == 7 && second_map == maps->location + 1 && missing == -1);
    OK(glslate_program_free(program));
}

static void compute_reflection(void) {
    GlslateProgram program =
        alone(GLSLATE_STAGE_COMPUTE,
              "#version 430\nlayout(local_size_x = 2, local_size_y = 3) in;\n"
              "layout(std430, binding = 1) buffer Data { uint first; uint rest[]; };\n"
              "layout(binding = 2, offset = 8) uniform atomic_uint count;\n"
              "subroutine uint Step(); layout(index = 5) subroutine(Step) uint one() { return 1u; }\n"
              "layout(location = 3) subroutine uniform Step advance;\n"
              "void main() { rest[first] = atomicCounterIncrement(count) + advance(); }",
              PLAIN);
    GlslateReflection all;
    OK(glslate_program_reflection(program, &all));
    EXPECT(all.local_size[0] == 2 && all.local_size[1] == 3 && all.local_size[2] == 1);
    const GlslateBufferVariable *rest = &all.buffer_variables[1];
    EXPECT(is(rest->name, "rest[0]") && rest->type.is_array && rest->type.array_size == 0 && rest->layout.offset == 4);
    EXPECT(all.storage_blocks[0].binding == 1 && all.counter_buffers[0].binding == 2);
    EXPECT(uniform_named(&all, "count")->layout.offset == 8);
    EXPECT(is(all.subroutines[0].name, "one") && all.subroutine_uniforms[0].compatible[0] == 5);
    int32_t location;
    OK(glslate_program_subroutine_uniform_location(program, GLSLATE_STAGE_COMPUTE, "advance", &location));
    EXPECT(location == 3);
    OK(glslate_program_free(program));
}

static void pipelines_and_streams(void) {
    GlslateLinkOptions separable = {.separable = true};
    GlslateProgram whole,
        parts[] = {alone(GLSLATE_STAGE_VERTEX, VERTEX, separable), alone(GLSLATE_STAGE_FRAGMENT, FRAGMENT, separable)};
    GlslateReflection all;
    OK(glslate_link_pipeline(NULL, parts, 2, &whole));
    OK(glslate_program_reflection(whole, &all));
    EXPECT(uniform_named(&all, "gl_program1_scale")->stages == VK_SHADER_STAGE_FRAGMENT_BIT);

    GlslateProgram second,
        streams = alone(GLSLATE_STAGE_GEOMETRY,
                        "#version 440\nlayout(lines) in; layout(points, max_vertices = 2) out;\n"
                        "layout(xfb_buffer = 0, xfb_offset = 0) out float near;\n"
                        "layout(stream = 1, xfb_buffer = 1, xfb_offset = 0) out float far;\n"
                        "void main() { near = 1; EmitStreamVertex(0); far = 2; EmitStreamVertex(1); }",
                        separable);
    OK(glslate_program_reflection(streams, &all));
    EXPECT(all.geometry->input == GLSLATE_PRIMITIVE_LINES && all.other_stream_count == 1 && all.other_streams[0] == 1);
    OK(glslate_link_stream(NULL, streams, 1, &second));
    OK(glslate_program_reflection(second, &all));
    EXPECT(all.capture_count == 1 && is(all.captures[0].name, "far"));

    GlslateProgram programs[] = {whole, parts[0], parts[1], streams, second};
    for (size_t i = 0; i < 5; i++) OK(glslate_program_free(programs[i]));
}

static bool get_texture_units(void *user, uint32_t name, int32_t *value) {
    *value = *(int32_t *)user;
    return name == GL_MAX_TEXTURE_IMAGE_UNITS;
}

static void devices(void) {
    GlslateGlesDriver driver = {
        3, 1, "GL_EXT_shader_io_blocks", "Adreno (TM) 750", get_texture_units, NULL, &(int32_t){1}};
    GlslateDevice adreno, cured, old, both;
    bool on;
    OK(glslate_device_from_gles(&driver, &adreno));
    OK(glslate_device_with_quirk(adreno, GLSLATE_QUIRK_SPLIT_STRUCT_VARYINGS, false, &cured));
    OK(glslate_device_has_quirk(adreno, GLSLATE_QUIRK_SPLIT_STRUCT_VARYINGS, &on));
    EXPECT(on);
    OK(glslate_device_has_quirk(cured, GLSLATE_QUIRK_SPLIT_STRUCT_VARYINGS, &on));
    EXPECT(!on);

    GlslateProgram program = sample(NULL, PLAIN);
    GlslateEssl essl;
    FAILS(OVER_LIMIT, "GL_MAX_TEXTURE_IMAGE_UNITS, which is 1",
          glslate_program_to_essl(program, &(GlslateTranslateOptions){.device = &adreno}, &essl));
    FAILS(INVALID_ARGUMENT, "mali-g610", glslate_device_named("voodoo", &old));
    OK(glslate_device_named("es3.0", &old));
    EXPECT(last_stage_has(program, (GlslateTranslateOptions){.device = &old}, "#version 300 es"));

    GlslateProgram compute =
        alone(GLSLATE_STAGE_COMPUTE, "#version 430\nlayout(local_size_x = 1) in; void main() {}", PLAIN);
    EXPECT(last_stage_has(compute, (GlslateTranslateOptions){.device = &adreno}, "#version 310 es"));
    OK(glslate_device_narrowed(adreno, old, &both));
    FAILS(UNSUPPORTED, "compute", glslate_program_to_essl(compute, &(GlslateTranslateOptions){.device = &both}, &essl));

    OK(glslate_program_free(program));
    OK(glslate_program_free(compute));
    GlslateDevice all[] = {adreno, cured, old, both};
    for (size_t i = 0; i < 4; i++) OK(glslate_device_free(all[i]));
}

static PFN_vkVoidFunction find_nothing(VkInstance instance, const char *name) {
    (void)instance, (void)name;
    return NULL;
}

static void vulkan_device(void) {
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VkInstance instance;
    VkPhysicalDevice physical;
    EXPECT(vkCreateInstance(&create, NULL, &instance) == VK_SUCCESS);
    EXPECT(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical) >= VK_SUCCESS);
    VkPhysicalDeviceSubgroupProperties subgroups = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &subgroups};
    vkGetPhysicalDeviceProperties2(physical, &properties);

    GlslateDevice device, lesser;
    FAILS(INVALID_ARGUMENT, "Vulkan 1.1", glslate_device_from_vulkan(find_nothing, instance, physical, &device));
    OK(glslate_device_from_vulkan(vkGetInstanceProcAddr, instance, physical, &device));
    vkDestroyInstance(instance, NULL);
    uint32_t size;
    OK(glslate_device_subgroup_size(device, &size));
    EXPECT(size == subgroups.subgroupSize);

    GlslateProgram program = sample(NULL, PLAIN);
    GlslateSpirv spirv;
    OK(glslate_program_to_spirv(program, &(GlslateTranslateOptions){.device = &device}, &spirv));
    OK(glslate_device_without_vulkan_feature(device, "shaderDrawParameters", &lesser));
    FAILS(UNSUPPORTED, "shaderDrawParameters",
          glslate_program_to_spirv(program, &(GlslateTranslateOptions){.device = &lesser}, &spirv));
}

static void variants(void) {
    GlslateProgram program = sample(NULL, PLAIN);
    GlslateReflection all;
    OK(glslate_program_reflection(program, &all));
    GlslateGlState state = {0};
    GlslateTranslateOptions options = {.state = &state};
    EXPECT(!last_stage_has(program, options, "location = 2") && !last_stage_has(program, options, "glslate_Alpha"));

    GlslateAlphaTest test = {.greater = true, .steps = 255};
    GlslateSamplerEmulation sampler = {
        .slot = uniform_named(&all, "maps[0]")->descriptor.binding + 1,
        .integers = &(GlslateTexelFormat){GLSLATE_NUMBER_UNORM, {16, 16, 16, 16}},
        .min_filter = GL_LINEAR_MIPMAP_LINEAR,
        .mag_filter = GL_LINEAR,
    };
    GlslateBlend blend = {{GL_CONSTANT_COLOR, GL_ONE}, {GL_ONE, GL_ZERO}, {GL_FUNC_ADD, GL_MAX}};
    GlslateColorEmulation color = {.format = {GLSLATE_NUMBER_FLOAT, {32, 32, 32, 32}}, .blend = &blend};
    state.broadcast_color = 3;
    state.emulation = (GlslateEmulation){
        .alpha_test = &test, .samplers = &sampler, .sampler_count = 1, .colors = &color, .color_count = 1};
    const char *parts[] = {"location = 2", "glslate_AlphaReference", "usampler2D", "glslate_LevelRange",
                           "glslate_BlendColor"};
    for (size_t i = 0; i < 5; i++) expect(last_stage_has(program, options, parts[i]), __LINE__, parts[i]);
    OK(glslate_program_free(program));

    float reference;
    GlslateVectors value;
    OK(glslate_alpha_reference(&test, 0.2f, &reference));
    EXPECT(reference == 51);
    OK(glslate_level_range_vectors(&(GlslateLevelRange){{1, 2}, 3, 4}, &value));
    EXPECT(value.count == 1 && value.floats[2] == 3 && value.floats[3] == 4);
    OK(glslate_depth_clamp_vectors(&(GlslateDepthClamp){.range = {0, 1}, .near_plane = -1, .depth_bits = 2}, &value));
    EXPECT(value.count == 2 && value.floats[0] == 0.5f && value.floats[6] == 0.25f);
    OK(glslate_viewport_vectors(&(GlslateViewport){.area = {0, 0, 4, 2}}, 8, 8, &value));
    EXPECT(value.count == 3 && value.floats[0] == 0.5f && value.floats[1] == 0.25f);
}

static void store_passes(void) {
    GlslateProgram program = alone(
        GLSLATE_STAGE_VERTEX,
        "#version 430\nbuffer Marks { int marks[]; }; void main() { marks[gl_VertexID] = 1; gl_Position = vec4(0); }",
        PLAIN);
    GlslateGlState state = {.emulation.early_storage.moves_stores = true};
    GlslateSpirv draw, pass;
    const GlslateMovedStores *moved =
        spirv_of(program, (GlslateTranslateOptions){.state = &state}, &draw).facts.moved_stores;
    EXPECT(moved && moved->record_words >= GLSLATE_RECORD_WORD_ATTRIBUTES && !moved->has_geometry_pass);
    state.emulation.early_storage.pass = GLSLATE_STORE_PASS_VERTEX;
    EXPECT(spirv_of(program, (GlslateTranslateOptions){.state = &state}, &pass).stages[0].stage ==
           GLSLATE_STAGE_COMPUTE);
    OK(glslate_spirv_free(draw));
    OK(glslate_spirv_free(pass));
    OK(glslate_program_free(program));
}

static void spirv(void) {
    GlslateProgram program = sample(NULL, PLAIN);
    GlslateSpirv plain, other;
    GlslateTranslateOptions options = {.push_constants = GLSLATE_PUSH_BLOCK, .pushed_block = "Nowhere"};
    FAILS(PASS_FAILED, "Nowhere", glslate_program_to_spirv(program, &options, &other));
    options.pushed_block = "Scene";
    options.zero_base_vertex = true;
    options.state = &(GlslateGlState){.point_size_uniform = true};
    GlslateSpirvCode pushed = spirv_of(program, options, &other),
                     code = spirv_of(program, (GlslateTranslateOptions){0}, &plain);
    OK(glslate_program_free(program));

    EXPECT(code.stage_count == 2 && code.stages[1].stage == GLSLATE_STAGE_FRAGMENT);
    EXPECT(code.stages[1].module.words[0] == 0x07230203 && code.non_indexed_vertex.word_count > 0);
    EXPECT(code.pushes_loose_uniforms && code.pushed_block == -1 && code.descriptor_count == 3);
    for (size_t i = 0; i < 3; i++) {
        bool is_block = code.descriptors[i].source == GLSLATE_DESCRIPTOR_SOURCE_UNIFORM_BLOCK;
        VkDescriptorType type =
            is_block ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        EXPECT(code.descriptors[i].descriptor_type == type);
    }
    EXPECT(pushed.pushed_block == 0 && pushed.descriptors[0].source == GLSLATE_DESCRIPTOR_SOURCE_LOOSE_UNIFORMS);
    EXPECT(pushed.non_indexed_vertex.word_count == 0);
    EXPECT(pushed.own_uniform_count == 1 && pushed.own_uniforms[0].which == GLSLATE_OWN_UNIFORM_POINT_SIZE);
    OK(glslate_spirv_free(plain));
    OK(glslate_spirv_free(other));
}

static void spirv_shaders(void) {
    GlslateProgram program =
        alone(GLSLATE_STAGE_COMPUTE, "#version 430\nlayout(local_size_x = 9) in; void main() {}", PLAIN);
    GlslateSpirv spirv;
    GlslateWords module = spirv_of(program, (GlslateTranslateOptions){0}, &spirv).stages[0].module;
    OK(glslate_program_free(program));

    GlslateShader shader;
    FAILS(INVALID_ARGUMENT, "`start`",
          glslate_compile_spirv(NULL, GLSLATE_STAGE_COMPUTE, module, "start", NULL, 0, &shader));
    FAILS(
        INVALID_ARGUMENT, "constant 8",
        glslate_compile_spirv(NULL, GLSLATE_STAGE_COMPUTE, module, "main", &(GlslateSpecialization){8, 1}, 1, &shader));
    OK(glslate_compile_spirv(NULL, GLSLATE_STAGE_COMPUTE, module, "main", NULL, 0, &shader));
    program = linked(NULL, &shader, 1, PLAIN);
    GlslateReflection all;
    OK(glslate_program_reflection(program, &all));
    EXPECT(all.is_from_spirv && all.local_size[0] == 9);
    OK(glslate_program_free(program));
    OK(glslate_spirv_free(spirv));
}

static GlslateRewriteCode rewritten(GlslateRewrite rewrite) {
    GlslateRewriteCode code;
    OK(glslate_rewrite_code(rewrite, &code));
    return code;
}

static void passes(void) {
    GlslateProgram program = sample(NULL, PLAIN);
    GlslateSpirv spirv;
    GlslateSpirvCode code =
        spirv_of(program, (GlslateTranslateOptions){.push_constants = GLSLATE_PUSH_NOTHING}, &spirv);
    GlslateWords modules[] = {code.stages[0].module, code.stages[1].module};
    GlslateRewrite done[6];
    FAILS(INVALID_SPIRV, "header", glslate_zero_base_vertex(&(GlslateWords){modules[0].words, 2}, 1, &done[0]));
    FAILS(PASS_FAILED, "80 bytes", glslate_ubo_to_push_constants(modules, 2, "Scene", 64, &done[0]));

    OK(glslate_zero_base_vertex(modules, 2, &done[0]));
    OK(glslate_zero_base_vertex(rewritten(done[0]).modules, 2, &done[1]));
    OK(glslate_legalize_multidim_array(modules, 2, &done[2]));
    OK(glslate_ubo_to_push_constants(modules, 2, "Scene", 128, &done[3]));
    OK(glslate_split_descriptors(modules, 2, GLSLATE_SPLIT_ARRAYS, &done[4]));
    OK(glslate_flatten_xfb_blocks(modules, 2, (const char *[]){"Varyings"}, 1, (const char *[]){"Varyings.shade"}, 1,
                                  &done[5]));
    EXPECT(is(rewritten(done[5]).captures[0], "Varyings_shade"));
    for (size_t i = 0; i < 6; i++) {
        EXPECT(rewritten(done[i]).outcome == (i == 1 || i == 2 ? GLSLATE_OUTCOME_UNCHANGED : GLSLATE_OUTCOME_CHANGED));
        OK(glslate_rewrite_free(done[i]));
    }
    OK(glslate_program_free(program));
    OK(glslate_spirv_free(spirv));
}

static void cache(void) {
    GlslateCacheOptions options = {.folder = "entries", .disk_bytes = 1 << 20};
    GlslateCache cache;
    GlslateDiskUsage usage;
    OK(glslate_cache_new(&options, &cache));
    GlslateProgram program = sample(&cache, PLAIN);
    EXPECT(last_stage_has(program, (GlslateTranslateOptions){0}, "#version 320 es"));
    OK(glslate_cache_put_blob(cache, "key", 3, "binary", 6));
    OK(glslate_cache_flush(cache));
    OK(glslate_cache_disk_usage(cache, &usage));
    // Two compiles, the link, the variant, its ESSL and the blob.
    EXPECT(usage.entries == 6 && usage.limit == 1 << 20);
    OK(glslate_cache_free(cache));
    OK(glslate_program_free(program));

    GlslateBlob blob;
    GlslateBytes bytes;
    OK(glslate_cache_new(&options, &cache));
    FAILS(NOT_FOUND, "key", glslate_cache_get_blob(cache, "ke", 2, &blob));
    OK(glslate_cache_get_blob(cache, "key", 3, &blob));
    OK(glslate_cache_clear(cache));
    OK(glslate_cache_disk_usage(cache, &usage));
    OK(glslate_cache_free(cache));
    OK(glslate_blob_bytes(blob, &bytes));
    EXPECT(usage.entries == 0 && bytes.size == 6 && memcmp(bytes.data, "binary", 6) == 0);
    OK(glslate_blob_free(blob));
}

// Whichever thread is first frees the program, while the others may be translating it.
static void *translate_and_free(void *shared) {
    GlslateProgram program = *(GlslateProgram *)shared;
    GlslateEssl essl;
    EXPECT(is(glslate_last_error(), ""));
    GlslateStatus status = glslate_program_to_essl(program, NULL, &essl);
    EXPECT(status == GLSLATE_STATUS_INVALID_HANDLE || glslate_essl_free(essl) == GLSLATE_STATUS_OK);
    return glslate_program_free(program) == GLSLATE_STATUS_OK ? shared : NULL;
}

static void threads(void) {
    GlslateProgram program = sample(NULL, PLAIN);
    FAILS(INVALID_HANDLE, "zero", glslate_device_free((GlslateDevice){0}));
    pthread_t threads[4];
    for (size_t i = 0; i < 4; i++) EXPECT(pthread_create(&threads[i], NULL, translate_and_free, &program) == 0);
    int frees = 0;
    for (size_t i = 0; i < 4; i++) {
        void *freed;
        pthread_join(threads[i], &freed);
        frees += freed != NULL;
    }
    EXPECT(frees == 1 && has(glslate_last_error(), "GlslateDevice is zero"));
}

static void *outermost_frame(void) {
    void *frames[256];
    return frames[backtrace(frames, 256) - 1];
}

static bool note_outermost_frame(void *user, uint32_t name, int32_t *value) {
    (void)name, (void)value;
    *(void **)user = outermost_frame();
    return false;
}

// Catching a panic, or an exception of SPIRV-Cross, needs the library's unwind tables.
static void unwinding(void) {
    void *from_inside = NULL;
    GlslateDevice device;
    OK(glslate_device_from_gles(&(GlslateGlesDriver){3, .get_integer = note_outermost_frame, .user = &from_inside},
                                &device));
    EXPECT(from_inside == outermost_frame());
    OK(glslate_device_free(device));
}

static void version(void) { puts(glslate_version()); }

#define CASE(name) {#name, name}
static const struct {
    const char *name;
    void (*run)(void);
} CASES[] = {
    CASE(logs),
    CASE(bad_handles),
    CASE(bad_arguments),
    CASE(reflection),
    CASE(compute_reflection),
    CASE(pipelines_and_streams),
    CASE(devices),
    CASE(vulkan_device),
    CASE(variants),
    CASE(store_passes),
    CASE(spirv),
    CASE(spirv_shaders),
    CASE(passes),
    CASE(cache),
    CASE(threads),
    CASE(unwinding),
    CASE(version),
};

// With no arguments, it lists the cases.
int main(int count, char **arguments) {
    int ran = 0;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        if (count == 1) puts(CASES[i].name);
        for (int given = 1; given < count; given++) {
            if (is(arguments[given], CASES[i].name)) CASES[i].run(), ran++;
        }
    }
    EXPECT(ran == count - 1);
}
