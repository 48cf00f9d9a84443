// Translates a desktop GLSL 1.20 program, draws with it on OpenGL ES, and checks the pixel. It needs no window.
//
//     cc draw.c $(pkg-config --cflags --libs glslate egl glesv2) -o draw

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl32.h>
#include <glslate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// No GLES driver takes these: they have gl_Vertex, an initializer, and an `int` where a `float` belongs.
static const char *const VERTEX = "#version 120\n"
                                  "varying vec4 shade;\n"
                                  "void main() { shade = vec4(0.1, 0.2, 0.3, 0.5); gl_Position = gl_Vertex; }";
static const char *const FRAGMENT = "#version 120\n"
                                    "uniform vec4 tint = vec4(1, 1, 0, 1);\n"
                                    "varying vec4 shade;\n"
                                    "void main() { gl_FragColor = shade * tint * 2; }";
static const GLubyte EXPECTED[4] = {51, 102, 0, 255};

static void require(bool holds, const char *message) {
    if (!holds) {
        fprintf(stderr, "%s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void check(GlslateStatus status) {
    require(status == GLSLATE_STATUS_OK, glslate_last_error());
}

static EGLDisplay open_context(void) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    require(eglInitialize(display, NULL, NULL), "there is no surfaceless EGL");
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "there is no OpenGL ES 3");
    return display;
}

static void close_context(EGLDisplay display) {
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
    eglReleaseThread();
}

static bool get_integer(void *user, uint32_t name, int32_t *value) {
    (void)user;
    glGetIntegerv(name, value);
    return glGetError() == GL_NO_ERROR;
}

static bool get_indexed_integer(void *user, uint32_t name, uint32_t index, int32_t *value) {
    (void)user;
    glGetIntegeri_v(name, index, value);
    return glGetError() == GL_NO_ERROR;
}

static GlslateDevice read_device(void) {
    GLint major, minor;
    glGetIntegerv(GL_MAJOR_VERSION, &major);
    glGetIntegerv(GL_MINOR_VERSION, &minor);
    GlslateGlesDriver driver = {
        .major_version = major,
        .minor_version = minor,
        .extensions = (const char *)glGetString(GL_EXTENSIONS),
        .renderer = (const char *)glGetString(GL_RENDERER),
        .get_integer = get_integer,
        .get_indexed_integer = get_indexed_integer,
    };
    GlslateDevice device;
    check(glslate_device_from_gles(&driver, &device));
    return device;
}

static GlslateProgram link_desktop_program(void) {
    GlslateShader shaders[2];
    check(glslate_compile(NULL, GLSLATE_STAGE_VERTEX, &VERTEX, NULL, 1, NULL, &shaders[0]));
    check(glslate_compile(NULL, GLSLATE_STAGE_FRAGMENT, &FRAGMENT, NULL, 1, NULL, &shaders[1]));
    GlslateProgram program;
    check(glslate_link(NULL, shaders, 2, NULL, &program));
    glslate_shader_free(shaders[0]);
    glslate_shader_free(shaders[1]);
    return program;
}

static GLuint link_on_gles(GlslateProgram program, GlslateDevice device) {
    static const GLenum SHADER_TYPES[] = {
        [GLSLATE_STAGE_VERTEX] = GL_VERTEX_SHADER,
        [GLSLATE_STAGE_TESS_CONTROL] = GL_TESS_CONTROL_SHADER,
        [GLSLATE_STAGE_TESS_EVALUATION] = GL_TESS_EVALUATION_SHADER,
        [GLSLATE_STAGE_GEOMETRY] = GL_GEOMETRY_SHADER,
        [GLSLATE_STAGE_FRAGMENT] = GL_FRAGMENT_SHADER,
        [GLSLATE_STAGE_COMPUTE] = GL_COMPUTE_SHADER,
    };
    GlslateEssl essl;
    GlslateEsslCode code;
    check(glslate_program_to_essl(program, &(GlslateTranslateOptions){.device = &device}, &essl));
    check(glslate_essl_code(essl, &code));

    GLuint linked = glCreateProgram();
    for (size_t i = 0; i < code.stage_count; i++) {
        GLuint shader = glCreateShader(SHADER_TYPES[code.stages[i].stage]);
        glShaderSource(shader, 1, &code.stages[i].source, NULL);
        glCompileShader(shader);
        glAttachShader(linked, shader);
        glDeleteShader(shader);
    }
    glslate_essl_free(essl);

    GLint status;
    glLinkProgram(linked);
    glGetProgramiv(linked, GL_LINK_STATUS, &status);
    require(status, "the driver refused the ESSL");
    return linked;
}

// ESSL has no initializers. A whole driver has a case here for each type.
static void upload_initializers(const GlslateReflection *reflection, GLuint linked) {
    for (size_t i = 0; i < reflection->uniform_count; i++) {
        const GlslateUniform *uniform = &reflection->uniforms[i];
        if (uniform->initial_words && uniform->type.gl_type == GL_FLOAT_VEC4) {
            GLint location = glGetUniformLocation(linked, uniform->essl_name);
            glUniform4fv(location, uniform->type.array_size, (const GLfloat *)uniform->initial_words);
        }
    }
}

static void draw_one_pixel(GLuint position_location, GLubyte pixel[4]) {
    GLuint renderbuffer, framebuffer;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 1, 1);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    glViewport(0, 0, 1, 1);

    static const GLfloat CORNERS[] = {-1, -1, 3, -1, -1, 3};
    glVertexAttribPointer(position_location, 2, GL_FLOAT, GL_FALSE, 0, CORNERS);
    glEnableVertexAttribArray(position_location);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
}

int main(void) {
    EGLDisplay display = open_context();
    GlslateDevice device = read_device();
    GlslateProgram program = link_desktop_program();
    GlslateReflection reflection;
    check(glslate_program_reflection(program, &reflection));

    GLuint linked = link_on_gles(program, device);
    glUseProgram(linked);
    upload_initializers(&reflection, linked);
    GLubyte pixel[4] = {0};
    draw_one_pixel(reflection.inputs[0].location, pixel);

    glslate_program_free(program);
    glslate_device_free(device);
    close_context(display);

    printf("pixel: %d %d %d %d\n", pixel[0], pixel[1], pixel[2], pixel[3]);
    require(memcmp(pixel, EXPECTED, sizeof pixel) == 0, "that is the wrong colour");
    return EXIT_SUCCESS;
}
