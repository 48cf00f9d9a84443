/* Draws with GLX 1.2's visuals and then with 1.3's configs, and prints what the X server shows. */
#include <GL/glx.h>
#include <X11/Xutil.h>
#include <stdio.h>

static Window open_window(Display *display, XVisualInfo *visual) {
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    Window window = XCreateWindow(display, root, 0, 0, 16, 16, 0, visual->depth, InputOutput, visual->visual,
                                  CWColormap | CWBorderPixel, &attributes);
    XMapWindow(display, window);
    return window;
}

/* A driver may show a frame from another thread, so this draws it until it is there. */
static void draw_and_print(Display *display, Window window, GLXDrawable drawable, float red) {
    unsigned long top = 0, bottom = 0;
    for (int tries = 0; tries < 1000 && top == 0; tries++) {
        glClearColor(0, 0, 1, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        glColor3f(red, 1, 0);
        glRectf(-1, 0, 1, 1);
        glXSwapBuffers(display, drawable);
        glXWaitGL();
        XImage *image = XGetImage(display, window, 0, 0, 16, 16, AllPlanes, ZPixmap);
        top = XGetPixel(image, 8, 2) & 0xFFFFFF, bottom = XGetPixel(image, 8, 13) & 0xFFFFFF;
        XDestroyImage(image);
    }
    printf("%.7s %06lx %06lx\n", glGetString(GL_RENDERER), top, bottom);
}

int main(void) {
    Display *display = XOpenDisplay(NULL);
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 16, None});
    Window window = open_window(display, visual);
    GLXContext context = glXCreateContext(display, visual, NULL, True);
    glXMakeCurrent(display, window, context);
    draw_and_print(display, window, window, 0);
    glXMakeCurrent(display, None, NULL);
    glXDestroyContext(display, context);
    XCloseDisplay(display);

    display = XOpenDisplay(NULL);
    int count;
    GLXFBConfig config = *glXChooseFBConfig(display, 0, (int[]){GLX_RED_SIZE, 8, GLX_STENCIL_SIZE, 8, None}, &count);
    window = open_window(display, glXGetVisualFromFBConfig(display, config));
    GLXWindow drawable = glXCreateWindow(display, config, window, NULL);
    PFNGLXCREATECONTEXTATTRIBSARBPROC create = (void *)glXGetProcAddress((const GLubyte *)"glXCreateContextAttribsARB");
    context = create(display, config, NULL, True, (int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, 2, None});
    glXMakeContextCurrent(display, drawable, drawable, context);
    draw_and_print(display, window, drawable, 1);

    unsigned width = 0;
    GLXPbuffer pbuffer = glXCreatePbuffer(display, config, (int[]){GLX_PBUFFER_WIDTH, 5, GLX_PBUFFER_HEIGHT, 3, None});
    glXQueryDrawable(display, pbuffer, GLX_WIDTH, &width);
    int is_refused = !create(display, config, NULL, True, (int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, 9, None});
    printf("%u %d %d\n", width, is_refused, glXGetCurrentContext() == context);
}
