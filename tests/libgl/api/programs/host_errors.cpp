/* The host's faults reach the application once, and are not blamed on a later command. */
#include "common.h"
#include "mock_host.h"

int main() {
    new_context(EGL_NO_CONTEXT);
    mock_raise(GL_OUT_OF_MEMORY);
    mock_raise(GL_OUT_OF_MEMORY);

    /* This command asks the host whether it succeeded. */
    GLuint texture;
    glCreateTextures(GL_TEXTURE_2D, 1, &texture);
    glTextureStorage2D(texture, 1, GL_RGBA8, 5, 5);
    GLint width = 0;
    glGetTextureLevelParameteriv(texture, 0, GL_TEXTURE_WIDTH, &width);
    CHECK(width == 5);
    CHECK(glGetError() == GL_OUT_OF_MEMORY);
    CHECK(glGetError() == GL_NO_ERROR);

    alarm(60);
    mock_lose_context();
    CHECK(glGetError() == GL_CONTEXT_LOST);
}
