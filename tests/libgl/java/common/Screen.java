package common;

import static org.lwjgl.egl.EGL15.*;
import static org.lwjgl.opengl.GL33.*;

import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opengl.GL;

/** A current GL context on a pbuffer, whose frames are saved as PNG files. */
public final class Screen {
    public static final int WIDTH = 480;
    public static final int HEIGHT = 270;

    private final long display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    private final long surface;
    private final Path folder;
    private int frame;

    /**
     * The arguments are an API and a folder. With "es" the context is asked for as an Android launcher does, which
     * expects desktop GL all the same; with "desktop", as a desktop program does.
     */
    public Screen(String[] arguments) {
        boolean asLauncher = arguments[0].equals("es");
        folder = Path.of(arguments[1]);
        require(eglInitialize(display, new int[1], new int[1]), "eglInitialize");

        int[] wanted = {
            EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24,
            EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, asLauncher ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT,
            EGL_NONE
        };
        PointerBuffer configs = BufferUtils.createPointerBuffer(1);
        int[] count = new int[1];
        require(eglChooseConfig(display, wanted, configs, count) && count[0] == 1, "eglChooseConfig");
        require(eglBindAPI(asLauncher ? EGL_OPENGL_ES_API : EGL_OPENGL_API), "eglBindAPI");

        int[] version = {EGL_CONTEXT_CLIENT_VERSION, 3, EGL_NONE};
        long context = eglCreateContext(display, configs.get(0), EGL_NO_CONTEXT, version);
        int[] size = {EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE};
        surface = eglCreatePbufferSurface(display, configs.get(0), size);
        require(eglMakeCurrent(display, surface, surface, context), "eglMakeCurrent");

        require(GL.createCapabilities().OpenGL33, "finding OpenGL 3.3");
        System.out.println(glGetString(GL_RENDERER));
    }

    /** Saves the frame, and fails if drawing it raised a GL error. */
    public void present() throws IOException {
        int[] pixels = new int[WIDTH * HEIGHT];
        glReadPixels(0, 0, WIDTH, HEIGHT, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, pixels);
        int error = glGetError();
        if (error != GL_NO_ERROR) {
            throw new IllegalStateException("GL error 0x%x in frame %d".formatted(error, frame));
        }
        BufferedImage image = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        for (int row = 0; row < HEIGHT; row++) {
            image.setRGB(0, HEIGHT - 1 - row, WIDTH, 1, pixels, row * WIDTH, WIDTH);
        }
        ImageIO.write(image, "png", folder.resolve(frame++ + ".png").toFile());
        require(eglSwapBuffers(display, surface), "eglSwapBuffers");
    }

    private static void require(boolean succeeded, String step) {
        if (!succeeded) {
            throw new IllegalStateException("%s failed; the EGL error is 0x%x".formatted(step, eglGetError()));
        }
    }
}
