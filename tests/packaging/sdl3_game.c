/* Starts as Minecraft 26.3 does, with the library that LWJGL was given, and prints the renderer and one pixel. */
#include <GL/gl.h>
#include <SDL3/SDL.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *(*lwjgl_address)(const char *name);
#define GL(name) ((__typeof__(&name))lwjgl_address(#name))

static void require(bool condition, const char *failure) {
    if (!condition) {
        fprintf(stderr, "%s: %s\n", failure, SDL_GetError());
        exit(1);
    }
}

int main(int count, char **arguments) {
    require(count == 2, "give the library's path");
    void *library = dlopen(arguments[1], RTLD_LAZY | RTLD_LOCAL);
    require(library, "LWJGL cannot open the library");
    lwjgl_address = dlsym(library, "glXGetProcAddress");

    require(SDL_Init(SDL_INIT_VIDEO), "no video");
    require(SDL_GL_LoadLibrary(arguments[1]), "OpenGL is not supported");
    require(lwjgl_address("glGetError") == SDL_GL_GetProcAddress("glGetError"), "glGetError mismatch");

    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_FLAGS, SDL_GL_CONTEXT_FORWARD_COMPATIBLE_FLAG);
    SDL_GL_SetAttribute(SDL_GL_FRAMEBUFFER_SRGB_CAPABLE, 1);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_Window *window = SDL_CreateWindow("game", 16, 16, SDL_WINDOW_OPENGL);
    require(window, "no window");
    require(SDL_GL_CreateContext(window), "no context");

    GLubyte pixel[4];
    GL(glClearColor)(0.2f, 0.4f, 0.6f, 1);
    GL(glClear)(GL_COLOR_BUFFER_BIT);
    GL(glReadPixels)(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    require(SDL_GL_SwapWindow(window), "no swap");
    require(GL(glGetError)() == GL_NO_ERROR, "a GL error");
    printf("%s\n%d %d %d\n", GL(glGetString)(GL_RENDERER), pixel[0], pixel[1], pixel[2]);
    SDL_Quit();
}
