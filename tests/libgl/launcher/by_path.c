/* Opens the libGLX or libEGL whose path it is given, and prints the vendor. */
#include <EGL/egl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <stdio.h>

#define CALL(name, ...) ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)

int main(int count, char **arguments) {
    void *library = dlopen(arguments[count - 1], RTLD_NOW);
    if (dlsym(library, "glXGetClientString")) {
        puts(CALL(glXGetClientString, XOpenDisplay(NULL), GLX_VENDOR));
    } else {
        EGLDisplay display = CALL(eglGetDisplay, EGL_DEFAULT_DISPLAY);
        CALL(eglInitialize, display, NULL, NULL);
        puts(CALL(eglQueryString, display, EGL_VENDOR));
    }
}
