/* A program for OpenGL ES 2. It draws a point, and prints what it ran on and what it got. */
#include <EGL/egl.h>
#include <GLES2/gl2.h>
#include <stdio.h>

static void attach(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

int main(void) {
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    eglInitialize(display, NULL, NULL);
    EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_NONE}, count;
    EGLConfig config;
    eglChooseConfig(display, wanted, &config, 1, &count);
    EGLSurface surface = eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, 4, EGL_HEIGHT, 4, EGL_NONE});
    EGLContext context = eglCreateContext(display, config, NULL, (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE});
    eglMakeCurrent(display, surface, surface, context);

    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, "attribute vec4 place; void main() { gl_Position = place; gl_PointSize = 4.0; }");
    attach(program, GL_FRAGMENT_SHADER,
           "precision mediump float; void main() { gl_FragColor = vec4(GL_ES, __VERSION__ == 100, 0, 1); }");
    glBindAttribLocation(program, 0, "place");
    glLinkProgram(program);
    glUseProgram(program);
    GLfloat middle[2] = {0};
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, middle);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_POINTS, 0, 1);

    GLubyte corner[4];
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, corner);
    printf("%.7s, %.11s, %02x%02x%02x, %x\n", glGetString(GL_RENDERER), glGetString(GL_VERSION), corner[0], corner[1],
           corner[2], glGetError());
}
