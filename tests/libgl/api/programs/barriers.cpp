/* The host's barrier names the routes by which the libGL carries out commands, and only bits that ES has. */
#include <initializer_list>

#include "common.h"
#include "mock_host.h"

static GLbitfield on_host(GLbitfield bits) {
    glMemoryBarrier(bits);
    CHECK(glGetError() == GL_NO_ERROR);
    return mock_barrier;
}

int main() {
    new_context(EGL_NO_CONTEXT);
    for (GLbitfield read_back :
         {GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT, GL_ELEMENT_ARRAY_BARRIER_BIT, GL_PIXEL_BUFFER_BARRIER_BIT}) {
        CHECK(on_host(read_back) == (read_back | GL_BUFFER_UPDATE_BARRIER_BIT));
    }
    GLbitfield commands = GL_COMMAND_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT;
    CHECK(on_host(GL_COMMAND_BARRIER_BIT) == commands);
    CHECK(on_host(GL_QUERY_BUFFER_BARRIER_BIT) == GL_BUFFER_UPDATE_BARRIER_BIT);

    GLbitfield texels = GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT;
    CHECK(on_host(GL_TEXTURE_UPDATE_BARRIER_BIT) == texels);
    CHECK(on_host(GL_FRAMEBUFFER_BARRIER_BIT) == texels);
    CHECK(on_host(GL_TEXTURE_FETCH_BARRIER_BIT) == (texels | GL_PIXEL_BUFFER_BARRIER_BIT));
    GLbitfield images = GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT;
    CHECK(on_host(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT) == (texels | images));
    CHECK(on_host(GL_SHADER_STORAGE_BARRIER_BIT) == GL_SHADER_STORAGE_BARRIER_BIT);
    CHECK(on_host(GL_ALL_BARRIER_BITS) == GL_ALL_BARRIER_BITS);

    glMemoryBarrierByRegion(GL_UNIFORM_BARRIER_BIT);
    CHECK(mock_barrier_by_region == GL_UNIFORM_BARRIER_BIT);
    glMemoryBarrierByRegion(GL_FRAMEBUFFER_BARRIER_BIT);
    CHECK(mock_barrier == texels);
    CHECK(glGetError() == GL_NO_ERROR);
    glMemoryBarrierByRegion(GL_COMMAND_BARRIER_BIT);
    CHECK(glGetError() == GL_INVALID_VALUE);
}
