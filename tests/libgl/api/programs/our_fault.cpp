/* The host refuses a call that the libGL has checked. A debug build stops there, and a release build goes on. */
#include <sys/resource.h>

#include "common.h"
#include "mock_host.h"

int main() {
    /* The abort is expected, so it should leave no core file. */
    const struct rlimit nothing = {0, 0};
    CHECK(setrlimit(RLIMIT_CORE, &nothing) == 0);

    new_context(EGL_NO_CONTEXT);
    glClear(GL_COLOR_BUFFER_BIT);
    CHECK(glGetError() == GL_NO_ERROR);
    puts("before");
    fflush(stdout);

    mock_raise(GL_INVALID_VALUE);
    glClear(GL_COLOR_BUFFER_BIT);
    /* The application made no mistake, so it is told of none. */
    CHECK(glGetError() == GL_NO_ERROR);
    puts("after");
}
