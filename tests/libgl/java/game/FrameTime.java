package game;

import static org.lwjgl.opengl.GL33.*;

import common.Screen;
import java.io.IOException;

/** Prints the nanoseconds that each frame of the game takes, once its shaders and the JVM are warm. */
public final class FrameTime {
    private static final int WARM_UP_FRAMES = 10;
    private static final int FRAMES = 40;

    public static void main(String[] arguments) throws IOException {
        new Screen(arguments);
        Game game = new Game();
        for (int frame = -WARM_UP_FRAMES; frame < FRAMES; frame++) {
            long start = System.nanoTime();
            game.play(frame);
            glFinish();
            if (frame >= 0) {
                System.out.println(System.nanoTime() - start);
            }
        }
        if (glGetError() != GL_NO_ERROR) {
            throw new IllegalStateException("the game raised a GL error");
        }
    }
}
