/* GL works in every kind of handler that runs as a thread or the process ends. Each prints its name. */
#include <pthread.h>

#include <thread>

#include "common.h"

static void use_gl(const char *handler) {
    static int shade = 0;
    shade += 10;
    CHECK(red_drawn_by(start_link(shade)) == shade);
    /* Each of these is logged once, and the logger has thread-locals too. */
    void (*const unsupported[])(void) = {
        [] { glDrawTransformFeedback(GL_POINTS, 0); },
        [] { glDrawTransformFeedbackStream(GL_POINTS, 0, 0); },
        [] { glDrawTransformFeedbackInstanced(GL_POINTS, 0, 1); },
        [] { glDrawTransformFeedbackStreamInstanced(GL_POINTS, 0, 0, 1); },
        [] { glUniformSubroutinesuiv(GL_GEOMETRY_SHADER, 0, nullptr); },
        [] { glGetSubroutineIndex(0, GL_VERTEX_SHADER, ""); },
    };
    unsupported[shade / 10 - 1]();
    CHECK(glGetError() != GL_NO_ERROR);
    puts(handler);
}

struct UsesGl {
    const char *handler;
    ~UsesGl() { use_gl(handler); }
};

int main() {
    pthread_key_t key;
    pthread_key_create(&key, [](void *) { use_gl("key"); });
    std::thread([key] {
        thread_local UsesGl local{"thread_local of a thread"};
        pthread_setspecific(key, &local);
        new_context(EGL_NO_CONTEXT);
    }).join();

    thread_local UsesGl local{"thread_local of main"};
    new_context(EGL_NO_CONTEXT);
    use_gl("main");
    static UsesGl global{"static"};
    atexit([] { use_gl("atexit"); });
}
