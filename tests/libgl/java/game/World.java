package game;

import static org.lwjgl.opengl.GL33.*;

import java.util.Random;
import java.util.stream.IntStream;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;

/** An island of blocks. Its chunks share one vertex buffer and are drawn by one multi-draw. */
final class World {
    static final int CHUNK = 16;
    static final int CHUNKS = 4;
    static final int SIDE = CHUNK * CHUNKS;
    private static final int HEIGHT = 31;
    private static final int SEA_LEVEL = 3;
    private static final int TEXELS = 16;

    /** Each but the air is a layer of the block texture. */
    private enum Block {
        GRASS(0x5d9c3a), DIRT(0x86603e), STONE(0x85858a), SAND(0xdccf98), WATER(0x2f62b8), WOOD(0x5c4326),
        LEAVES(0x2c6b28), AIR(0);

        final int colour;

        Block(int colour) {
            this.colour = colour;
        }
    }

    private final Block[][][] blocks = new Block[SIDE][HEIGHT][SIDE];
    private final int vertexArray = glGenVertexArrays();
    private final int[] counts = new int[CHUNKS * CHUNKS];
    private final int[] baseVertices = new int[counts.length];
    private final PointerBuffer firstIndices = BufferUtils.createPointerBuffer(counts.length);
    final int texture = paint();

    World() {
        grow();
        IntStream.Builder builder = IntStream.builder();
        float[] origins = new float[4 * counts.length];
        int quads = 0;
        for (int chunk = 0; chunk < counts.length; chunk++) {
            int x = chunk % CHUNKS * CHUNK;
            int z = chunk / CHUNKS * CHUNK;
            origins[4 * chunk] = x;
            origins[4 * chunk + 2] = z;
            baseVertices[chunk] = 4 * quads;
            int added = mesh(x, z, builder);
            counts[chunk] = 6 * added;
            quads += added;
        }

        glBindVertexArray(vertexArray);
        glBindBuffer(GL_ARRAY_BUFFER, glGenBuffers());
        glBufferData(GL_ARRAY_BUFFER, builder.build().toArray(), GL_STATIC_DRAW);
        glVertexAttribIPointer(0, 1, GL_UNSIGNED_INT, 0, 0);
        glEnableVertexAttribArray(0);

        int[] corners = {0, 1, 2, 2, 3, 0};
        int[] indices = IntStream.range(0, 6 * quads).map(index -> index / 6 * 4 + corners[index % 6]).toArray();
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, glGenBuffers());
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, indices, GL_STATIC_DRAW);

        glBindBufferBase(GL_UNIFORM_BUFFER, 2, glGenBuffers());
        glBufferData(GL_UNIFORM_BUFFER, origins, GL_STATIC_DRAW);
    }

    void draw(Program program) {
        glUniformBlockBinding(program.name, glGetUniformBlockIndex(program.name, "Chunks"), 2);
        glBindVertexArray(vertexArray);
        glMultiDrawElementsBaseVertex(GL_TRIANGLES, counts, GL_UNSIGNED_INT, firstIndices, baseVertices);
    }

    private static int groundAt(int x, int z) {
        double distance = Math.hypot(x - SIDE / 2.0, z - SIDE / 2.0);
        double hills = 1.8 * Math.sin(x * 0.23) * Math.cos(z * 0.19) + 1.2 * Math.sin((x + z) * 0.13);
        return (int) (8.5 - distance / 4.5 + hills + 11 * Math.exp(-distance * distance / 55));
    }

    private void grow() {
        for (int x = 0; x < SIDE; x++) {
            for (int z = 0; z < SIDE; z++) {
                int ground = groundAt(x, z);
                Block top = ground <= SEA_LEVEL + 1 ? Block.SAND : ground > 11 ? Block.STONE : Block.GRASS;
                for (int y = 0; y < HEIGHT; y++) {
                    Block above = y <= SEA_LEVEL ? Block.WATER : Block.AIR;
                    blocks[x][y][z] = y > ground ? above : y == ground || y > 11 ? top : Block.DIRT;
                }
            }
        }
        Random random = new Random(11);
        for (int tries = 0; tries < 48; tries++) {
            int x = 2 + random.nextInt(SIDE - 4);
            int z = 2 + random.nextInt(SIDE - 4);
            int ground = groundAt(x, z);
            if (blockAt(x, ground, z) == Block.GRASS) {
                plantTree(x, ground + 1, z);
            }
        }
    }

    private void plantTree(int x, int y, int z) {
        for (int cell = 0; cell < 27; cell++) {
            blocks[x - 1 + cell % 3][y + 3 + cell / 9][z - 1 + cell / 3 % 3] = Block.LEAVES;
        }
        for (int up = 0; up < 4; up++) {
            blocks[x][y + up][z] = Block.WOOD;
        }
    }

    private Block blockAt(int x, int y, int z) {
        boolean inside = x >= 0 && x < SIDE && y >= 0 && y < HEIGHT && z >= 0 && z < SIDE;
        return inside ? blocks[x][y][z] : Block.AIR;
    }

    /** Adds four copies of a packed word for each face that touches air, and returns the number of faces. */
    private int mesh(int originX, int originZ, IntStream.Builder vertices) {
        int[][] steps = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
        int faces = 0;
        for (int cell = 0; cell < CHUNK * CHUNK * HEIGHT; cell++) {
            int x = originX + cell % CHUNK;
            int z = originZ + cell / CHUNK % CHUNK;
            int y = cell / (CHUNK * CHUNK);
            Block block = blocks[x][y][z];
            for (int face = 0; face < steps.length && block != Block.AIR; face++) {
                if (blockAt(x + steps[face][0], y + steps[face][1], z + steps[face][2]) == Block.AIR) {
                    int word = cell | face << 13 | block.ordinal() << 16;
                    vertices.add(word).add(word).add(word).add(word);
                    faces++;
                }
            }
        }
        return faces;
    }

    private static int paint() {
        Random random = new Random(3);
        int layers = Block.AIR.ordinal();
        int[] texels = new int[TEXELS * TEXELS * layers];
        for (int texel = 0; texel < texels.length; texel++) {
            int colour = Block.values()[texel / (TEXELS * TEXELS)].colour;
            int shade = 190 + random.nextInt(66);
            for (int shift = 0; shift < 24; shift += 8) {
                texels[texel] |= (colour >> shift & 255) * shade / 255 << shift;
            }
        }
        int texture = glGenTextures();
        glBindTexture(GL_TEXTURE_2D_ARRAY, texture);
        glTexImage3D(
            GL_TEXTURE_2D_ARRAY, 0, GL_RGBA, TEXELS, TEXELS, layers, 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, texels);
        glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        glTexParameterf(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_LOD_BIAS, -0.75f);
        glGenerateMipmap(GL_TEXTURE_2D_ARRAY);
        return texture;
    }
}
