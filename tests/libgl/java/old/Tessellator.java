package old;

import static org.lwjgl.opengl.GL13.*;

import java.nio.ByteBuffer;
import org.lwjgl.BufferUtils;

/** Gathers quads in client memory. Each draw sets the arrays up, and turns them off again. */
final class Tessellator {
    private static final int STRIDE = 40;
    private static final int[] ARRAYS = {GL_VERTEX_ARRAY, GL_COLOR_ARRAY, GL_TEXTURE_COORD_ARRAY, GL_NORMAL_ARRAY};

    /** The corners of each face of a cube, counter-clockwise, with a bit for each of x, y and z. */
    private static final int[][] FACES = {{0, 4, 6, 2}, {5, 1, 3, 7}, {0, 1, 5, 4}, {6, 7, 3, 2}, {1, 0, 2, 3}, {4, 5, 7, 6}};
    static final int[][] NORMALS = {{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1}};

    private final ByteBuffer bytes = BufferUtils.createByteBuffer(1 << 21);

    /** The lights are those of blocks and of the sky, from 0 to 15. */
    record Look(int tile, int grey, int blockLight, int skyLight) {}

    void face(int face, float x, float y, float z, float size, Look look) {
        for (int index = 0; index < 4; index++) {
            int corner = FACES[face][index];
            bytes.putFloat(x + size * (corner & 1)).putFloat(y + size * (corner >> 1 & 1)).putFloat(z + size * (corner >> 2));
            bytes.put((byte) look.grey).put((byte) look.grey).put((byte) look.grey).put((byte) 255);
            bytes.putFloat((look.tile + (index == 1 || index == 2 ? 1 : 0)) / (float) Textures.TILES).putFloat(index / 2);
            bytes.putShort((short) (16 * look.blockLight)).putShort((short) (16 * look.skyLight));
            // Not bytes: in a display list, Mesa converts those by an old rule that has no zero.
            for (int part : NORMALS[face]) {
                bytes.putFloat(part);
            }
        }
    }

    void draw() {
        int vertices = bytes.position() / STRIDE;
        glVertexPointer(3, GL_FLOAT, STRIDE, bytes.position(0));
        glColorPointer(4, GL_UNSIGNED_BYTE, STRIDE, bytes.position(12));
        glTexCoordPointer(2, GL_FLOAT, STRIDE, bytes.position(16));
        glClientActiveTexture(GL_TEXTURE1);
        glTexCoordPointer(2, GL_SHORT, STRIDE, bytes.position(24));
        glEnableClientState(GL_TEXTURE_COORD_ARRAY);
        glClientActiveTexture(GL_TEXTURE0);
        glNormalPointer(GL_FLOAT, STRIDE, bytes.position(28));
        for (int array : ARRAYS) {
            glEnableClientState(array);
        }

        glDrawArrays(GL_QUADS, 0, vertices);

        for (int array : ARRAYS) {
            glDisableClientState(array);
        }
        glClientActiveTexture(GL_TEXTURE1);
        glDisableClientState(GL_TEXTURE_COORD_ARRAY);
        glClientActiveTexture(GL_TEXTURE0);
        bytes.clear();
    }
}
