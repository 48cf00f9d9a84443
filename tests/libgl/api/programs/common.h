/* What the test programs share. Each ends with status 0 if all its checks hold. */
#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* `_exit` may be called from an exit handler too. */
#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            _exit(1);                                                       \
        }                                                                   \
    } while (0)

static EGLDisplay display;

static inline void make_current(EGLContext context) {
    CHECK(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

/* A new current context, which draws to one pixel. */
static inline EGLContext new_context(EGLContext share) {
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    CHECK(eglInitialize(display, NULL, NULL));
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, share, NULL);
    CHECK(context);
    make_current(context);

    GLuint framebuffer, color;
    glCreateRenderbuffers(1, &color);
    glNamedRenderbufferStorage(color, GL_RGBA8, 1, 1);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glViewport(0, 0, 1, 1);
    return context;
}

static inline GLubyte red_of_pixel(void) {
    GLubyte pixel[4] = {0};
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    return pixel[0];
}

/* Starts to link a program whose first triangle covers the viewport in this shade of red. */
static inline GLuint start_link(int red) {
    char fragment[100];
    snprintf(fragment, sizeof fragment, "#version 130\nvoid main() { gl_FragColor = vec4(%d) / 255; }", red);
    const char *sources[] = {
        "#version 130\nvoid main() { gl_Position = gl_Vertex + vec4(gl_VertexID % 2, gl_VertexID / 2, 0, 0) * 4"
        " - vec4(1, 1, 0, 0); }",
        fragment,
    };
    const GLenum stages[] = {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER};
    GLuint program = glCreateProgram();
    for (int stage = 0; stage < 2; stage++) {
        GLuint shader = glCreateShader(stages[stage]);
        glShaderSource(shader, 1, &sources[stage], NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    return program;
}

static inline GLubyte red_drawn_by(GLuint program) {
    glUseProgram(program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    return red_of_pixel();
}
