package old;

import static org.lwjgl.opengl.GL13.*;

import java.util.Random;
import java.util.function.IntBinaryOperator;

/** The blocks' tiles, a font, and the light map, which changes with the time of day. */
final class Textures {
    static final int GRASS = 0;
    static final int STONE = 1;
    static final int LEAVES = 2;
    static final int HIDE = 3;
    static final int TILES = 4;
    static final int LETTERS_ACROSS = 16;
    private static final int[] COLOURS = {0x5d9c3a, 0x85858a, 0x2c6b28, 0xe0a0a0};
    private static final int TEXELS = 16;
    private static final int OPAQUE = 0xff000000;

    private final Random random = new Random(1);
    final int blocks = create(TILES * TEXELS, TEXELS, GL_NEAREST, (x, y) -> blockTexel(x / TEXELS));
    final int font = create(128, 128, GL_NEAREST, (x, y) -> x % 8 < 5 && y % 8 < 7 && random.nextBoolean() ? -1 : 0);
    final int lightMap = create(TEXELS, TEXELS, GL_LINEAR, (x, y) -> 0);

    private int blockTexel(int tile) {
        return tile == LEAVES && random.nextInt(3) == 0 ? 0 : OPAQUE | COLOURS[tile] + 0x010101 * random.nextInt(30);
    }

    private static int[] paint(int width, int height, IntBinaryOperator texel) {
        int[] texels = new int[width * height];
        java.util.Arrays.setAll(texels, index -> texel.applyAsInt(index % width, index / width));
        return texels;
    }

    private static int create(int width, int height, int filter, IntBinaryOperator texel) {
        int texture = glGenTextures();
        int[] texels = paint(width, height, texel);
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, texels);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
        return texture;
    }

    /** Updates it, and leaves it enabled in the second unit. */
    void useLightMap(int frame) {
        int daylight = 14 - Math.floorMod(2 * frame, 8);
        int[] texels = paint(TEXELS, TEXELS, (block, sky) -> OPAQUE | 0x010101 * sky * daylight + 0x030100 * block);
        glActiveTexture(GL_TEXTURE1);
        glBindTexture(GL_TEXTURE_2D, lightMap);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, TEXELS, TEXELS, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, texels);
        glMatrixMode(GL_TEXTURE);
        glLoadIdentity();
        glScalef(1f / 256, 1f / 256, 1f / 256);
        glTranslatef(8, 8, 8);
        glMatrixMode(GL_MODELVIEW);
        glEnable(GL_TEXTURE_2D);
        glActiveTexture(GL_TEXTURE0);
    }

    void dropLightMap() {
        glActiveTexture(GL_TEXTURE1);
        glDisable(GL_TEXTURE_2D);
        glActiveTexture(GL_TEXTURE0);
    }
}
