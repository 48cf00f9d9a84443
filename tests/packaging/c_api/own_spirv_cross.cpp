// A host with a SPIRV-Cross of its own. Neither it nor glslate may end up calling the other's.

#include <glslate.h>

#include <cstdio>
#include <stdexcept>
#include <string>

static int own_calls = 0;

extern "C" int spvc_context_create(void **) { return -++own_calls; }
extern "C" int spvc_compiler_compile(void *, const char **) { return -++own_calls; }

namespace spirv_cross {
// These bring a vtable and type information too.
struct CompilerGLSL {
    virtual std::string compile();
};
std::string CompilerGLSL::compile() {
    ++own_calls;
    return "the host's";
}

// A linker keeps one copy of an inline function or a template, without a word.
struct Variant {
    virtual void reset() { ++own_calls; }
};
struct CompilerError : std::runtime_error {
    using std::runtime_error::runtime_error;
};
template <size_t StackSize, size_t BlockSize> struct StringStream {
    void append(const char *, size_t) { ++own_calls; }
};
template struct StringStream<4096, 4096>;
} // namespace spirv_cross

int main() {
    const char *source = "#version 430\nlayout(local_size_x = 7) in; void main() {}";
    GlslateShader shader;
    GlslateProgram program;
    GlslateEssl essl;
    GlslateEsslCode code;
    if (glslate_compile(nullptr, GLSLATE_STAGE_COMPUTE, &source, nullptr, 1, nullptr, &shader) ||
        glslate_link(nullptr, &shader, 1, nullptr, &program) || glslate_program_to_essl(program, nullptr, &essl) ||
        glslate_essl_code(essl, &code)) {
        std::fprintf(stderr, "%s\n", glslate_last_error());
        return 1;
    }
    std::printf("%s\nglslate made %d calls to the host's\n", code.stages[0].source, own_calls);

    spvc_context_create(nullptr);
    try {
        throw spirv_cross::CompilerError(spirv_cross::CompilerGLSL().compile());
    } catch (const spirv_cross::CompilerError &error) {
        std::printf("the host made %d calls to %s\n", own_calls, error.what());
    }
}
