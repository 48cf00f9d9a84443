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

/* Mixes two frames, and returns the mix to a part of the window, brighter and without its blue. */
static void accumulate_and_print(void) {
    glClearAccum(0.1f, 0.1f, 0.1f, 0);
    glClearColor(0.2f, 0.6f, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_ACCUM_BUFFER_BIT);
    glAccum(GL_ACCUM, 0.5f);
    glAccum(GL_RETURN, 1);
    glClearColor(1, 0, 0, 1);
    glEnable(GL_SCISSOR_TEST);
    glScissor(8, 0, 8, 16);
    glClear(GL_COLOR_BUFFER_BIT);
    glAccum(GL_MULT, 0.5f);
    glAccum(GL_ACCUM, 0.5f);
    glColorMask(1, 1, 0, 1);
    glAccum(GL_RETURN, 2);
    GLubyte pixels[8];
    glReadPixels(7, 0, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    printf("%02x%02x%02x %02x%02x%02x\n", pixels[0], pixels[1], pixels[2], pixels[4], pixels[5], pixels[6]);
}

/* Has GL and then the X server draw the same text, and prints whether it has ink and how many pixels differ. */
static void write_and_compare(Display *display) {
    Font font = XLoadFont(display, "fixed");
    glXUseXFont(font, ' ', 96, 1000 + ' ');
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glRasterPos2f(-0.875f, -0.5f);
    glListBase(1000);
    glCallLists(2, GL_UNSIGNED_BYTE, "gF");
    GLubyte reds[16][16];
    glReadPixels(0, 0, 16, 16, GL_RED, GL_UNSIGNED_BYTE, reds);

    Pixmap pixmap = XCreatePixmap(display, DefaultRootWindow(display), 16, 16, 1);
    GC pen = XCreateGC(display, pixmap, GCFont | GCForeground, &(XGCValues){.font = font});
    XFillRectangle(display, pixmap, pen, 0, 0, 16, 16);
    XSetForeground(display, pen, 1);
    XDrawString(display, pixmap, pen, 1, 12, "gF", 2);
    XImage *image = XGetImage(display, pixmap, 0, 0, 16, 16, 1, XYPixmap);
    int ink = 0, differences = 0;
    for (int y = 0; y < 16; y++) {
        for (int x = 0; x < 16; x++) {
            ink += reds[y][x] != 0;
            differences += (reds[y][x] != 0) != (XGetPixel(image, x, 15 - y) != 0);
        }
    }
    printf("%d %d\n", ink > 20, differences);
}

int main(void) {
    Display *display = XOpenDisplay(NULL);
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 16, GLX_ACCUM_RED_SIZE, 16, None};
    XVisualInfo *visual = glXChooseVisual(display, 0, wanted);
    Window window = open_window(display, visual);
    GLXContext context = glXCreateContext(display, visual, NULL, True);
    glXMakeCurrent(display, window, context);
    draw_and_print(display, window, window, 0);
    accumulate_and_print();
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
    write_and_compare(display);

    unsigned width = 0;
    GLXPbuffer pbuffer = glXCreatePbuffer(display, config, (int[]){GLX_PBUFFER_WIDTH, 5, GLX_PBUFFER_HEIGHT, 3, None});
    glXQueryDrawable(display, pbuffer, GLX_WIDTH, &width);
    int is_refused = !create(display, config, NULL, True, (int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, 9, None});
    printf("%u %d %d\n", width, is_refused, glXGetCurrentContext() == context);
}
