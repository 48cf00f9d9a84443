package game;

import static org.lwjgl.opengl.GL33.*;

import common.Screen;
import java.io.IOException;
import java.util.function.IntConsumer;
import old.OldGame;

/** Prints the nanoseconds that each frame of a game takes, once it is warm. With -Dold=true, that is the old game. */
public final class FrameTime {
    private static final int WARM_UP_FRAMES = 10;
    private static final int FRAMES = 40;

    public static void main(String[] arguments) throws IOException {
        new Screen(arguments);
        boolean isOld = Boolean.getBoolean("old");
        IntConsumer game = isOld ? new OldGame()::play : new Game()::play;
        // The old game makes thousands of calls in a frame, which the JVM takes longer to compile.
        int scale = isOld ? 5 : 1;
        for (int frame = -WARM_UP_FRAMES * scale; frame < FRAMES * scale; frame++) {
            long start = System.nanoTime();
            game.accept(frame);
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
