/* A host for GLSLATE_EGL: Mesa, with habits of phones' drivers, and with some calls counted.
 *
 * It is linked against the real EGL, where a lookup finds what is not defined here.
 */
#define EGL_NO_X11
#include <EGL/egl.h>
#include <GLES3/gl32.h>
#include <dlfcn.h>
#include <string.h>

#include "mock_host.h"

#define REAL_EGL(name) ((__typeof__(&name))dlsym(dlopen("libEGL.so.1", RTLD_NOW), #name))
#define REAL_GL(name) ((__typeof__(&name))REAL_EGL(eglGetProcAddress)(#name))

GLbitfield mock_barrier, mock_barrier_by_region;
int mock_buffers, mock_programs;

static GLenum flags[8];
static int flag_count, is_lost;

void mock_raise(GLenum error) { flags[flag_count++] = error; }

void mock_lose_context(void) { is_lost = 1; }

static GLenum get_error(void) {
    if (is_lost) return GL_CONTEXT_LOST;
    return flag_count > 0 ? flags[--flag_count] : REAL_GL(glGetError)();
}

static void memory_barrier(GLbitfield bits) {
    mock_barrier = bits;
    REAL_GL(glMemoryBarrier)(bits);
}

static void memory_barrier_by_region(GLbitfield bits) {
    mock_barrier_by_region = bits;
    REAL_GL(glMemoryBarrierByRegion)(bits);
}

static void gen_buffers(GLsizei count, GLuint *names) {
    mock_buffers += count;
    REAL_GL(glGenBuffers)(count, names);
}

static void delete_buffers(GLsizei count, const GLuint *names) {
    mock_buffers -= count;
    REAL_GL(glDeleteBuffers)(count, names);
}

static GLuint create_program(void) {
    mock_programs++;
    return REAL_GL(glCreateProgram)();
}

static void delete_program(GLuint name) {
    mock_programs -= name != 0;
    REAL_GL(glDeleteProgram)(name);
}

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *name) {
    static const struct {
        const char *name;
        void *address;
    } own[] = {
        {"glGetError", get_error},
        {"glMemoryBarrier", memory_barrier},
        {"glMemoryBarrierByRegion", memory_barrier_by_region},
        {"glGenBuffers", gen_buffers},
        {"glDeleteBuffers", delete_buffers},
        {"glCreateProgram", create_program},
        {"glDeleteProgram", delete_program},
    };
    for (size_t index = 0; index < sizeof own / sizeof *own; index++) {
        if (strcmp(name, own[index].name) == 0) return own[index].address;
    }
    return REAL_EGL(eglGetProcAddress)(name);
}

/* As on Android 8 and 9. */
EGLBoolean eglInitialize(EGLDisplay display, EGLint *major, EGLint *minor) {
    EGLBoolean done = REAL_EGL(eglInitialize)(display, major, minor);
    if (done && minor) *minor = 4;
    return done;
}

const char *eglQueryString(EGLDisplay display, EGLint name) {
    const char *text = REAL_EGL(eglQueryString)(display, name);
    return text && name == EGL_VERSION ? "1.4 mock" : text;
}

/* How glibc registers the destructor of a thread_local. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *address_in_library);

static void release_thread(void *unused) {
    (void)unused;
    REAL_EGL(eglReleaseThread)();
}

/* Android's EGL releases the context of a thread that exits. */
EGLBoolean eglMakeCurrent(EGLDisplay display, EGLSurface draw, EGLSurface read, EGLContext context) {
    __cxa_thread_atexit_impl(release_thread, NULL, &is_lost);
    return REAL_EGL(eglMakeCurrent)(display, draw, read, context);
}
