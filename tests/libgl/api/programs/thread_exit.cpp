/* A thread exits with a context current, the host releases it, and another thread finds it as it was left. */
#include <pthread.h>

#include <thread>

#include "common.h"

int main() {
    new_context(EGL_NO_CONTEXT);
    /* Younger than any key of the libGL's, so its destructor runs after theirs. */
    pthread_key_t key;
    pthread_key_create(&key, [](void *) { glPrimitiveRestartIndex(77); });

    EGLContext context;
    std::thread([&] {
        pthread_setspecific(key, &key);
        context = new_context(EGL_NO_CONTEXT);
        glUseProgram(start_link(40));
        glPointSize(-1);
    }).join();

    make_current(context);
    CHECK(glGetError() == GL_INVALID_VALUE);
    GLint restart_index = 0;
    glGetIntegerv(GL_PRIMITIVE_RESTART_INDEX, &restart_index);
    CHECK(restart_index == 77);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    CHECK(red_of_pixel() == 40);
}
