/* A child of fork completes the links that it inherits and its own, and writes its own entries to the cache. */
#include <sys/wait.h>

#include <filesystem>
#include <vector>

#include "common.h"

static void poll_until_linked(GLuint program) {
    for (GLint done = GL_FALSE; !done; usleep(1000)) glGetProgramiv(program, GL_COMPLETION_STATUS_KHR, &done);
}

static void in_child(void (*work)(void)) {
    if (fork() == 0) {
        alarm(60);
        work();
        exit(0);
    }
    int status = -1;
    wait(&status);
    CHECK(status == 0);
}

static long cache_entries() {
    using std::filesystem::recursive_directory_iterator;
    return std::distance(recursive_directory_iterator(getenv("GLSLATE_CACHE_DIR")), {});
}

static std::vector<GLuint> programs;

int main() {
    alarm(120);
    new_context(EGL_NO_CONTEXT);
    CHECK(red_drawn_by(start_link(1)) == 1);
    /* Lets the writer catch up, so that only the child adds entries. */
    for (long seen = 0; seen == 0 || seen != cache_entries(); usleep(300000)) seen = cache_entries();

    long before = cache_entries();
    in_child([] {
        GLuint program = start_link(2);
        poll_until_linked(program);
        CHECK(red_drawn_by(program) == 2);
    });
    CHECK(cache_entries() > before);

    /* At the fork some of these are running, and most are queued. */
    for (int red = 10; red < 40; red++) programs.push_back(start_link(red));
    auto finish_all = [] {
        for (GLuint program : programs) poll_until_linked(program);
        CHECK(red_drawn_by(programs.back()) == 39);
    };
    in_child(finish_all);
    finish_all();
}
