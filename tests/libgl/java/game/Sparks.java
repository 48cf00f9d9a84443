package game;

import static org.lwjgl.opengl.GL33.*;

import java.io.IOException;
import org.joml.Matrix4f;

/** The volcano's particles, which transform feedback moves from one buffer to the other. */
final class Sparks {
    private static final int COUNT = 400;
    private static final int BYTES = 7 * Float.BYTES;

    private final Program move = new Program(Sparks::capture, "sparks_move.vert");
    private final Program draw = new Program("sparks.vert", "sparks.frag");
    private final int[] buffers = {glGenBuffers(), glGenBuffers()};
    private final int[] vertexArrays = {glGenVertexArrays(), glGenVertexArrays()};
    private int current;

    Sparks() throws IOException {
        for (int side = 0; side < 2; side++) {
            glBindVertexArray(vertexArrays[side]);
            glBindBuffer(GL_ARRAY_BUFFER, buffers[side]);
            glBufferData(GL_ARRAY_BUFFER, new float[COUNT * BYTES / Float.BYTES], GL_DYNAMIC_COPY);
            glVertexAttribPointer(0, 4, GL_FLOAT, false, BYTES, 0);
            glVertexAttribPointer(1, 3, GL_FLOAT, false, BYTES, 4 * Float.BYTES);
            glEnableVertexAttribArray(0);
            glEnableVertexAttribArray(1);
        }
    }

    private static void capture(int program) {
        String[] outputs = {"Next.place", "Next.velocity"};
        glTransformFeedbackVaryings(program, outputs, GL_INTERLEAVED_ATTRIBS);
    }

    void step() {
        move.use();
        glBindVertexArray(vertexArrays[current]);
        current = 1 - current;
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffers[current]);
        glEnable(GL_RASTERIZER_DISCARD);
        glBeginTransformFeedback(GL_POINTS);
        glDrawArrays(GL_POINTS, 0, COUNT);
        glEndTransformFeedback();
        glDisable(GL_RASTERIZER_DISCARD);
    }

    void draw(Matrix4f camera) {
        draw.use().set("camera", camera);
        glEnable(GL_PROGRAM_POINT_SIZE);
        glEnable(GL_POINT_SPRITE);
        glBindVertexArray(vertexArrays[current]);
        glDrawArrays(GL_POINTS, 0, COUNT);
    }
}
