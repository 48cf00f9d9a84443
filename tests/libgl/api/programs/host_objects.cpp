/* The host's objects go when their last holder does, even if the application deletes nothing more. */
#include "common.h"
#include "mock_host.h"

/* Quads from a client array need scratch buffers for vertices and for indices. */
static void draw_quad(GLuint program) {
    static const float corners[4][2] = {{0}};
    glUseProgram(program);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, corners);
    glDrawArrays(GL_QUADS, 0, 4);
    CHECK(glGetError() == GL_NO_ERROR);
}

static void begin_feedback(GLuint program) {
    const char *recorded = "gl_Position";
    glTransformFeedbackVaryings(program, 1, &recorded, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    GLuint buffer, feedback;
    glCreateBuffers(1, &buffer);
    glNamedBufferData(buffer, 64, NULL, GL_STREAM_COPY);
    glCreateTransformFeedbacks(1, &feedback);
    glTransformFeedbackBufferBase(feedback, 0, buffer);
    glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, feedback);
    glBeginTransformFeedback(GL_POINTS);
    glDeleteBuffers(1, &buffer);
    CHECK(glGetError() == GL_NO_ERROR);
}

static void a_destroyed_context_leaves_nothing(EGLContext lasting, bool destroyed_while_current) {
    int buffers = mock_buffers, programs = mock_programs;
    EGLContext context = new_context(lasting);
    GLuint program = start_link(1);
    draw_quad(program);
    begin_feedback(program);
    glDeleteProgram(program);
    CHECK(mock_buffers > buffers && mock_programs > programs);
    if (destroyed_while_current) eglDestroyContext(display, context);
    make_current(lasting);
    if (!destroyed_while_current) eglDestroyContext(display, context);
    CHECK(mock_buffers == buffers && mock_programs == programs);
}

static void a_buffer_goes_with_its_last_holder() {
    int buffers = mock_buffers;
    GLuint buffer, array, texture;
    glCreateBuffers(1, &buffer);
    glCreateVertexArrays(1, &array);
    glVertexArrayVertexBuffer(array, 0, buffer, 0, 4);
    glCreateTextures(GL_TEXTURE_BUFFER, 1, &texture);
    glTextureBuffer(texture, GL_R8, buffer);
    glDeleteBuffers(1, &buffer);
    glDeleteTextures(1, &texture);
    CHECK(mock_buffers == buffers + 1);
    glDeleteVertexArrays(1, &array);
    CHECK(mock_buffers == buffers);
}

int main() {
    EGLContext lasting = new_context(EGL_NO_CONTEXT);
    a_destroyed_context_leaves_nothing(lasting, false);
    a_destroyed_context_leaves_nothing(lasting, true);
    a_buffer_goes_with_its_last_holder();
}
