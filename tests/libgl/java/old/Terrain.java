package old;

import static org.lwjgl.opengl.GL11.*;

/** Hills and bushes. Each chunk is a display list, which is called under its own matrix. */
final class Terrain {
    private static final int CHUNK = 16;
    private static final int CHUNKS = 6;
    static final int SIDE = CHUNK * CHUNKS;
    private static final int[] SHADES = {153, 153, 127, 255, 204, 204};

    private final int lists = glGenLists(CHUNKS * CHUNKS);

    Terrain(Tessellator tessellator) {
        for (int chunk = 0; chunk < CHUNKS * CHUNKS; chunk++) {
            for (int column = 0; column < CHUNK * CHUNK; column++) {
                addColumn(tessellator, chunk % CHUNKS * CHUNK + column % CHUNK, chunk / CHUNKS * CHUNK + column / CHUNK);
            }
            glNewList(lists + chunk, GL_COMPILE);
            tessellator.draw();
            glEndList();
        }
    }

    /** The level of the first block of air. */
    static int height(int x, int z) {
        return (int) (7 + 3 * StrictMath.sin(x / 7.0) + 3 * StrictMath.cos(z / 9.0 + x / 23.0));
    }

    private static void addColumn(Tessellator tessellator, int x, int z) {
        int top = height(x, z);
        for (int face = 0; face < SHADES.length; face++) {
            int[] way = Tessellator.NORMALS[face];
            for (int y = Math.max(height(x + way[0], z + way[2]) - way[1], 0); y < top; y++) {
                int tile = y == top - 1 && top > 4 ? Textures.GRASS : Textures.STONE;
                var look = new Tessellator.Look(tile, SHADES[face], (x + z) / 3 % 16, Math.min(y + 8, 15));
                tessellator.face(face, x % CHUNK, y, z % CHUNK, 1, look);
            }
            if ((7 * x + 13 * z) % 41 == 0) {
                var look = new Tessellator.Look(Textures.LEAVES, SHADES[face], 0, 15);
                tessellator.face(face, x % CHUNK + 0.25f, top + 0.25f, z % CHUNK + 0.25f, 2, look);
            }
        }
    }

    void draw() {
        for (int chunk = 0; chunk < CHUNKS * CHUNKS; chunk++) {
            glPushMatrix();
            glTranslatef(chunk % CHUNKS * CHUNK, 0, chunk / CHUNKS * CHUNK);
            glCallList(lists + chunk);
            glPopMatrix();
        }
    }
}
